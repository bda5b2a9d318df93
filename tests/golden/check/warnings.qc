unread = S0.u32;
D0.u32 = (S0.u32 << 32) + S1.u16[20] + MISSING;
S2.u32 + 1
