// Minima, maxima, medians and classes.

@correction
@isa gfx12
@op [SV]_MINIMUM_F16
@reason Of two NaNs the first is chosen, even if only the second signals.
@evidence measured: gfx1201
@witness V_MINIMUM_F16 S0=0xfe00 S1=0x7c01 => D0=0xfe00
@replaces 86bbb7f596
D0.f16 = flagged_extreme(lower_number, S0.f16, S1.f16)

@correction
@isa gfx12
@op [SV]_MINIMUM_F32
@reason Of two NaNs the first is chosen, even if only the second signals.
@evidence measured: gfx1201
@witness V_MINIMUM_F32 S0=0xffc00000 S1=0x7f800001 => D0=0xffc00000
@replaces f7b5c4d0da
D0.f32 = flagged_extreme(lower_number, S0.f32, S1.f32)

@correction
@isa gfx12
@op [SV]_MINIMUM_F64
@reason Of two NaNs the first is chosen, even if only the second signals.
@evidence measured: gfx1201
@witness V_MINIMUM_F64 S0=0xfff8000000000000 S1=0x7ff0000000000001 => D0=0xfff8000000000000
@replaces 223a95e16b
D0.f64 = flagged_extreme(lower_number, S0.f64, S1.f64)

@correction
@isa gfx12
@op [SV]_MAXIMUM_F16
@reason Of two NaNs the first is chosen, even if only the second signals.
@evidence measured: gfx1201
@witness V_MAXIMUM_F16 S0=0xfe00 S1=0x7c01 => D0=0xfe00
@replaces f6c56f3639
D0.f16 = flagged_extreme(higher_number, S0.f16, S1.f16)

@correction
@isa gfx12
@op [SV]_MAXIMUM_F32
@reason Of two NaNs the first is chosen, even if only the second signals.
@evidence measured: gfx1201
@witness V_MAXIMUM_F32 S0=0xffc00000 S1=0x7f800001 => D0=0xffc00000
@replaces 685cbcc8c9
D0.f32 = flagged_extreme(higher_number, S0.f32, S1.f32)

@correction
@isa gfx12
@op [SV]_MAXIMUM_F64
@reason Of two NaNs the first is chosen, even if only the second signals.
@evidence measured: gfx1201
@witness V_MAXIMUM_F64 S0=0xfff8000000000000 S1=0x7ff0000000000001 => D0=0xfff8000000000000
@replaces 8c8c82f9bd
D0.f64 = flagged_extreme(higher_number, S0.f64, S1.f64)

@correction
@isa cdna
@op V_MIN_F16
@reason The tests for the sign of a zero use equality, which cannot see it.
@evidence edition: RDNA3
@witness S0=0x8000 S1=0 => D0=0x8000
@replaces 4b728e84fb
D0.f16 = extreme_number(lower_number, S0.f16, S1.f16)

@correction
@isa cdna
@op V_MIN_F32
@reason The tests for the sign of a zero use equality, which cannot see it.
@evidence edition: RDNA3
@witness S0=0x80000000 S1=0 => D0=0x80000000
@replaces 3959bcf774
D0.f32 = extreme_number(lower_number, S0.f32, S1.f32)

@correction
@isa cdna
@op V_MIN_F64
@reason The tests for the sign of a zero use equality, which cannot see it.
@evidence edition: RDNA3
@witness S0=0x8000000000000000 S1=0 => D0=0x8000000000000000
@replaces c2e41e0c65
D0.f64 = extreme_number(lower_number, S0.f64, S1.f64)

@correction
@isa cdna
@op V_MAX_F16
@reason The tests for the sign of a zero use equality, which cannot see it.
@evidence edition: RDNA3
@witness S0=0x8000 S1=0 => D0=0
@replaces 64ec1c2d4d
D0.f16 = extreme_number(higher_number, S0.f16, S1.f16)

@correction
@isa cdna
@op V_MAX_F32
@reason The tests for the sign of a zero use equality, which cannot see it.
@evidence edition: RDNA3
@witness S0=0x80000000 S1=0 => D0=0
@replaces 95348e316f
D0.f32 = extreme_number(higher_number, S0.f32, S1.f32)

@correction
@isa cdna
@op V_MAX_F64
@reason The tests for the sign of a zero use equality, which cannot see it.
@evidence edition: RDNA3
@witness S0=0x8000000000000000 S1=0 => D0=0
@replaces 6b7c43cd45
D0.f64 = extreme_number(higher_number, S0.f64, S1.f64)

// The packed forms and the medians call these.
@amendment first-quiet-nan
@isa first-nan-wins
@op V_M@(IN|AX)_F16 V_M@(IN|AX)3_F@(16|32)
@reason Of two quiet NaNs the text gives the second. The card gives the first.
@evidence inferred: from rocjitsu's notes on gfx950, which do not name the two-operand f32 and f64 forms
@witness V_MAX3_F32 S0=0x7fc00005 S1=0x7fc00006 S2=0x7fc00007 => D0=0x7fc00005
@witness V_MIN_F16 S0=0x7e05 S1=0xfe06 => D0=0x7e05
number_or_nan = lambda(a, b) (is_nan(b) ? a : b);
v_min_f32 = lambda(a, b) (extreme_number(lower_number, a, b));
v_max_f32 = lambda(a, b) (extreme_number(higher_number, a, b))

@correction
@op V_MED3_NUM_F16
@reason Finding the largest operand by equality confuses -0 with +0.
@evidence measured: gfx1201
@witness S0=0x8000 S1=0 S2=0x8000 => D0=0x8000
@replaces 3eb3d5a2aa
if !rarely(is_nan(S0.f16) || is_nan(S1.f16) || is_nan(S2.f16)) then
    D0.f16 = middle_number(S0.f16, S1.f16, S2.f16)
else
    D0.f16 = v_min3_num_f16(S0.f16, S1.f16, S2.f16)
endif

@correction
@op V_MED3_NUM_F32
@reason Finding the largest operand by equality confuses -0 with +0.
@evidence measured: gfx1201
@witness S0=0x80000000 S1=0 S2=0x80000000 => D0=0x80000000
@replaces 5c973fe846
if !rarely(is_nan(S0.f32) || is_nan(S1.f32) || is_nan(S2.f32)) then
    D0.f32 = middle_number(S0.f32, S1.f32, S2.f32)
else
    D0.f32 = v_min3_num_f32(S0.f32, S1.f32, S2.f32)
endif

@correction
@op V_MED3_F16
@reason Finding the largest operand by equality confuses -0 with +0.
@evidence inferred: RDNA4 as measured
@witness S0=0x8000 S1=0 S2=0x8000 => D0=0x8000
@replaces 9d9f250e7c
if !rarely(is_nan(S0.f16) || is_nan(S1.f16) || is_nan(S2.f16)) then
    D0.f16 = middle_number(S0.f16, S1.f16, S2.f16)
else
    D0.f16 = v_min3_f16(S0.f16, S1.f16, S2.f16)
endif

@correction
@op V_MED3_F32
@reason Finding the largest operand by equality confuses -0 with +0.
@evidence inferred: RDNA4 as measured
@witness S0=0x80000000 S1=0 S2=0x80000000 => D0=0x80000000
@replaces ad6978517a 1236d71936
if !rarely(is_nan(S0.f32) || is_nan(S1.f32) || is_nan(S2.f32)) then
    D0.f32 = middle_number(S0.f32, S1.f32, S2.f32)
else
    D0.f32 = v_min3_f32(S0.f32, S1.f32, S2.f32)
endif

@correction
@isa rdna3
@op V_CMP_CLASS_F64
@reason The test for an infinity has the exponent field of 1.0.
@evidence edition: RDNA3.5
@witness S0=1.0 S1=0x100 EXEC=1 => D0=1
@replaces 6d5bffd099
D0.u64[laneId] = S1.u32[float_class(S0.f64)]

@correction
@isa rdna3
@op V_CMPX_CLASS_F64
@reason The test for an infinity has the exponent field of 1.0.
@evidence edition: RDNA3.5
@witness S0=1.0 S1=0x100 EXEC=1 => EXEC=1
@replaces 5d70a1b700
EXEC.u64[laneId] = S1.u32[float_class(S0.f64)]
