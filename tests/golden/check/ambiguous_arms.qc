// options: --json
D0.f32 = SCC ? S0.f32 : 1
