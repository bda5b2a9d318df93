result = S0.u32 + S1.u32
