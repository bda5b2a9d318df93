d0.u32 = isnan(s0.f32)
