D0.u32 = S0.u8 + S1.u8;
SCC = (S0.u16 & S1.u16) < -S2.i64
