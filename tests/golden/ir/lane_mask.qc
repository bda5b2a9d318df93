// options: --wave 64
VCC.u64[laneId] = S0.u32 < S1.u32
