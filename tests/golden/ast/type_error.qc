D0.u32 = S0.u32;
D0.u32 = S1.u32 + ~S2.f32;
SCC = 1
