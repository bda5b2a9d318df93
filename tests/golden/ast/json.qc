// options: --json
if S0.u32 == 0x10U then D0.b128 = 128'0x10000000000000002 else d0.f32 = 1.0F endif
