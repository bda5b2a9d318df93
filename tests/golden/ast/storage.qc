// options: --isa core-rdna3
MEM[S0.u64].b16 = MEM[S0.u64 + 2].u8;
D0.b32 = WAVE_MODE.IEEE ? VGPR[0][SRC1] : SGPR[M0.u32]
