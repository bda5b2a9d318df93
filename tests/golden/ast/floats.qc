wide = 64'F(S0.f16) * 2.0F;
D0.f32 = isNAN(wide) ? 0 : 32'F(wide)
