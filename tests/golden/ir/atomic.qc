D0.u32 = MEM[S0.u64].u32;
MEM[S0.u64].u32 = D0.u32 + S1.u32
