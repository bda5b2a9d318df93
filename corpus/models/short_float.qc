// Conversions to and from bf16 and the small floats. A scale is the exponent of an f32 source.

@words wide size
F32  ; 32
F16  ; 16
BF16 ; 16

// ---- Widening ----

@family V_CVT_F32_BF16
@says Converts a bf16 to an f32.
D0.f32 = bf16_to_f32(S0.b16)

// RDNA4 numbers the bytes with the two bits of OPSEL reversed.
@family V_CVT_F32_{FP8,BF8}
@isa rdna
@says Converts the $1 in the byte that OPSEL selects to an f32.
D0.f32 = small_to_f32(S0.b32[OPSEL[0 : 1] * 8U +: 8].$1)

@family V_CVT_F32_{FP8,BF8}
@isa cdna
@says Converts the $1 in the byte that SDWA selects to an f32.
byte = SRC0_SEL < 4U ? SRC0_SEL[1 : 0] : 2'0U;
D0.f32 = small_to_f32(S0.b32[byte * 8U +: 8].$1)

@words pair-selection high by
@isa rdna
PK ; OPSEL[0] ; OPSEL

@words pair-selection high by
@isa cdna
PK ; SRC0_SEL[1 : 0] == 1U ; SDWA

@family V_CVT_{pair-selection}_F32_{FP8,BF8}
@says Converts the two $2 numbers in the half that ${by} selects to f32.
pair = ${high} ? S0.b32[31 : 16] : S0.b32[15 : 0];
D0[0 +: 32].f32 = small_to_f32(pair[0 +: 8].$2);
D0[32 +: 32].f32 = small_to_f32(pair[8 +: 8].$2)

@family V_CVT_SCALEF32_F32_{FP8,BF8}
@says Converts the $1 in the byte that OPSEL selects to an f32, times the scale S1.
code = S0.b32[OPSEL[1 : 0] * 8U +: 8].$1;
D0.b32 = $1_to_f32_scale(code, exponent(S1.f32))

@family V_CVT_SCALEF32_F16_{FP8,BF8}
@says Converts the $1 in the byte that OPSEL selects to an f16, times the scale S1.

// Where a pair of small floats lies in a source, and where one goes in a destination.
@words small-pair small_size from to place
FP8,BF8 ; 8 ; OPSEL[0] * 16U +: 16   ; OPSEL[3] * 16U +: 16   ; half
FP4     ; 4 ; OPSEL[1 : 0] * 8U +: 8 ; OPSEL[3 : 2] * 8U +: 8 ; byte

@family V_CVT_SCALEF32_PK_{wide}_{small-pair}
@says Converts the two $2 numbers in the ${place} that OPSEL selects to $1, times the scale S1.
pair = S0.b32[${from}];
element = lambda(i) ($2_to_$1_scale(pair[${small_size} * i +: ${small_size}].$2, exponent(S1.f32)));
D0[0 +: ${size}].$1 = element(0);
D0[${size} +: ${size}].$1 = element(1)

@family V_CVT_SCALEF32_PK32_{wide}_{FP6,BF6}
@says Converts 32 $2 numbers to $1, times the scale S1.
for i in 0 : 31 do
    all[${size} * i +: ${size}] = $2_to_$1_scale(S0[6 * i +: 6].$2, exponent(S1.f32))
endfor;
D0[0 +: 32 * ${size}] = all

// ---- Narrowing ----

@family V_CVT_PK_{FP8,BF8}_F32
@says Converts two f32 numbers to $1, and puts them in the half that OPSEL selects.
D0.b32[OPSEL[3] * 16U +: 16] = { f32_to_$1(S1.f32), f32_to_$1(S0.f32) }

@family V_CVT_SR_{FP8,BF8}_F32
@says Converts an f32 to $1 by stochastic rounding with the random bits S1, and puts it in the byte that OPSEL selects.

@family V_CVT_SR_{F16,BF16}_F32
@says Converts an f32 to $1 by stochastic rounding with the random bits S1, and puts it in the half that OPSEL selects.
narrowed = f32_to_$1_sr(S0.f32, S1.u32);
if OPSEL[3] then
    D0[31 : 16].$1 = narrowed
else
    D0[15 : 0].$1 = narrowed
endif

// A pair of f32 numbers is two sources, and a pair of shorter ones is one.
@words wide-pair low high scale
F32      ; S0.f32        ; S1.f32         ; S2
F16,BF16 ; S0[15 : 0].$2 ; S0[31 : 16].$2 ; S1

@family V_CVT_SCALEF32_PK_{small-pair}_{wide-pair}
@says Converts two $2 numbers over the scale ${scale} to $1, and puts them in the ${place} that OPSEL selects.
narrowed = lambda(x) ($2_to_$1_scale(x, exponent(${scale}.f32)));
D0.b32[${to}] = { narrowed(${high}), narrowed(${low}) }

@family V_CVT_SCALEF32_SR_{FP8,BF8}_{wide}
@says Converts one $2 over the scale S2 to $1, by stochastic rounding with S1, and puts it in the byte that OPSEL selects.
D0.b32[OPSEL[3 : 2] * 8U +: 8] = $2_to_$1_sr_scale(S0.$2, S1.u32, exponent(S2.f32))

@family V_CVT_SCALEF32_SR_PK_FP4_{wide}
@says Converts two $1 numbers over the scale S2 to fp4, by stochastic rounding from the seed S1, and puts them in the byte that OPSEL selects.
narrowed = lambda(i, random) ($1_to_fp4_sr_scale(S0[${size} * i +: ${size}].$1, random, exponent(S2.f32)));
D0.b32[OPSEL[3 : 2] * 8U +: 8] = { narrowed(1, v_prng_b32(S1.b32)), narrowed(0, S1.b32) }

@family V_CVT_SCALEF32_PK32_{FP6,BF6}_{F16,BF16}
@says Converts 32 $2 numbers over the scale S1 to $1.
for i in 0 : 31 do
    all[6 * i +: 6] = $2_to_$1_scale(S0[16 * i +: 16].$2, exponent(S1.f32))
endfor;
D0.b192 = all

@family V_CVT_SCALEF32_2XPK16_{FP6,BF6}_F32
@says Converts two rows of 16 f32 numbers over the scale S2 to $1, and interleaves them.
narrowed = lambda(x) (f32_to_$1_scale(x, exponent(S2.f32)));
for i in 0 : 15 do
    all[12 * i +: 12] = { narrowed(S1[32 * i +: 32].f32), narrowed(S0[32 * i +: 32].f32) }
endfor;
D0.b192 = all

@family V_CVT_SCALEF32_SR_PK32_{FP6,BF6}_{wide}
@says Converts 32 $2 numbers over the scale S2 to $1, by stochastic rounding from the seed S1.
random = S1.b32;
for i in 0 : 31 do
    all[6 * i +: 6] = $2_to_$1_sr_scale(S0[${size} * i +: ${size}].$2, random, exponent(S2.f32));
    random = v_prng_b32(random)
endfor;
D0.b192 = all
