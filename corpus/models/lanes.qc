// Instructions that move data between lanes, and the interpolation of pixel parameters.

// ---- Between lanes ----

@family V_READFIRSTLANE_B32
@says Copies the lowest enabled lane to an SGPR, or lane 0 if none is enabled.
enabled = EXEC[0 +: wave_size()];
D0.b32 = read_lane(S0.b32, enabled == 0U ? 0U : 32'U(lowest_set_bit(enabled)))

@family V_READLANE_B32
@says Copies lane S1 to an SGPR, whether it is enabled or not.
D0.b32 = read_lane(S0.b32, S1.u32 & (wave_size() - 1U))

@family V_WRITELANE_B32
@says Copies a scalar to lane S1, whether it is enabled or not.
VGPR[S1.u32 & (wave_size() - 1U)][VDST] = S0.b32

@words row-choice row
16  ; its own row of 16
X16 ; the neighbouring row of 16

@family V_PERMLANE{row-choice}_B32
@says Gives each lane the value of a lane in ${row}. S1 and S2 hold a 4-bit selector for each column.

@family V_PERMLANE{row-choice}_VAR_B32
@says Gives each lane the value of lane S1 in ${row}.

@family V_PERMLANE64_B32
@says Gives each lane the value of its twin in the other half of a wave64. It does nothing in a wave32.
twin = read_lane(S0.b32, 32'U(laneId) ^ 32U);
D0.b32 = WAVE64 ? twin : D0.b32

@family V_PERMLANE{16,32}_SWAP_B32
@says Exchanges each even row of $1 lanes in the source with the odd row after it in the destination.

// ---- Interpolation, from RDNA3 on. Lanes 0, 1 and 2 of each quad hold P0, P10 and P20. ----

@family {LDS,DS}_PARAM_LOAD
@says Loads the three parameters of an attribute from LDS into the lanes of each quad.

@family {LDS,DS}_DIRECT_LOAD
@says Loads one value from the LDS address in M0 into every lane of the enabled quads.

@family V_INTERP_P10_F32
@says The first step of an interpolation: P0 plus P10 times the coordinate S1.
D0.f32 = fma(from_quad(S0.b32, 1U).f32, S1.f32, from_quad(S2.b32, 0U).f32)

@family V_INTERP_P2_F32
@says The second step of an interpolation: S2 plus P20 times the coordinate S1.
D0.f32 = fma(from_quad(S0.b32, 2U).f32, S1.f32, S2.f32)

@family V_INTERP_P10{,_RTZ}_F16_F32
@says The first step of an interpolation of f16 parameters: P0 plus P10 times the coordinate S1, as an f32.
D0.f32 = first_half_step(S0.b32, S1.f32, S2.b32)

@family V_INTERP_P2{,_RTZ}_F16_F32
@says The second step of an interpolation of f16 parameters: S2 plus P20 times the coordinate S1.
D0.f16 = second_half_step(S0.b32, S1.f32, S2.f32)

// ---- Interpolation on RDNA2, straight from LDS. ----

@define
@isa gfx10
@op V_INTERP_*
@source the manual's section on LDS parameter reads
@assumes parameters lie in LDS as on RDNA3, and each step rounds once
P0 = parameter_word(0U);
P10 = parameter_word(1U);
P20 = parameter_word(2U);
// OPSEL[0] selects the high half of each parameter.
parameter_half = lambda(word) (32'F(flushed(word[OPSEL[0] * 16U +: 16].f16)));
selects_half = lambda(index) (index == 3 && OPSEL[3])

@family V_INTERP_MOV_F32
@says Loads a parameter of an attribute from LDS: P10, P20 or P0, as S0 is 0, 1 or 2.
D0.b32 = parameter_word(S0.u32[1] ? 0U : S0.u32[0] + 1U)

@family V_INTERP_P1_F32
@says The first step of an interpolation from LDS: P0 plus P10 times the coordinate S0.
D0.f32 = fma(P10.f32, S0.f32, P0.f32)

@family V_INTERP_P2_F32
@isa gfx10
@says The second step of an interpolation from LDS: the destination plus P20 times the coordinate S0.
D0.f32 = fma(P20.f32, S0.f32, D0.f32)

@words base-parameter base where
LL ; P0     ; LDS
LV ; S2.b32 ; S2

@family V_INTERP_P1{base-parameter}_F16
@says The first step of an interpolation of f16 parameters: P0 from ${where}, plus P10 times the coordinate S0, as an f32.
D0.f32 = fma(parameter_half(P10), S0.f32, parameter_half(${base}))

@family V_INTERP_P2_F16
@says The second step of an interpolation of f16 parameters from LDS: S2 plus P20 times the coordinate S0.
D0.f16 = 16'F(fma(parameter_half(P20), S0.f32, S2.f32))
