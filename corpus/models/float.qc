// Float arithmetic, in the scalar and the vector unit. A half of a dual instruction does what the plain one does.

@words unit
S,V,V_DUAL

// ---- Sums and products ----

@family {unit}_{vector-sum}_{float}
@says ${does} as $3 numbers.
D0.$3 = ${first}.$3 ${sign} ${second}.$3

@family {unit}_MUL_{float}
@says Multiplies two $2 numbers.
D0.$2 = S0.$2 * S1.$2

@family V_{,DUAL_}MUL_{DX9_ZERO,LEGACY}_F32
@says Multiplies two f32 numbers as Direct3D 9 does: zero times anything is +0.
D0.f32 = S0.f32 == 0.0F || S1.f32 == 0.0F ? 0.0F : S0.f32 * S1.f32

@family V_MULLIT_F32
@says Multiplies S0 by S1 for lighting, and gives the lowest finite number unless S2 is positive.

@words fused factor addend does
FMA   ; S1     ; S2     ; Multiplies S0 by S1 and adds S2
FMAC  ; S1     ; D0     ; Adds the product of S0 and S1 to the destination
FMAAK ; S1     ; SIMM32 ; Multiplies S0 by S1 and adds a literal
FMAMK ; SIMM32 ; S1     ; Multiplies S0 by a literal and adds S1

@family {unit}_{fused}_{float}
@says ${does}, as a fused multiply-add of $3 numbers that rounds once.
D0.$3 = fma(S0.$3, ${factor}.$3, ${addend}.$3)

@family V_FMA{,C}_{DX9_ZERO,LEGACY}_F32
@says A fused multiply-add of f32 numbers in which, as in Direct3D 9, zero times anything is +0.

@family V_FMA_LEGACY_F16
@says A fused multiply-add of f16 numbers. A result in the low half clears the high half.
D0 = in_legacy_half(fma(S0.f16, S1.f16, S2.f16))

@words unfused factor addend does
MAD   ; S1     ; S2     ; Multiplies S0 by S1 and adds S2
MAC   ; S1     ; D0     ; Adds the product of S0 and S1 to the destination
MADAK ; S1     ; SIMM32 ; Multiplies S0 by S1 and adds a literal
MADMK ; SIMM32 ; S1     ; Multiplies S0 by a literal and adds S1

@family V_{unfused}_{F16,F32}
@says ${does} as $2 numbers, rounding twice and flushing denormals.
product = S0.$2 * ${factor}.$2;
D0.$2 = product + ${addend}.$2

@family V_{unfused}_F16
@op V_MAD?K_*
@says ${does} as f16 numbers, rounding twice and flushing denormals. It clears the high half.
product = S0.f16 * ${factor}.f16;
D0.b32 = bits(product + ${addend}.f16)

@words older-unfused addend
MAD_LEGACY ; S2
MAC        ; D0

@family V_{older-unfused}_F16
@says Adds the product of S0 and S1 to ${addend} as f16 numbers, rounding twice. A result in the low half clears the high half.
product = S0.f16 * S1.f16;
sum = product + ${addend}.f16;
D0 = OPSEL[3] ? { sum, D0[15 : 0] } : 32'B(bits(sum))

@family V_MAD_LEGACY_F32
@says Multiplies and adds f32 numbers, rounding twice and flushing denormals. Zero times anything is +0.
product = dx9_factor(S0.f32, S1.f32) * dx9_factor(S1.f32, S0.f32);
D0.f32 = product + S2.f32

@family V_FMA_MIX_F32
@says A fused multiply-add to an f32, in which OPSEL_HI says which sources are f16.
half = lambda(word, high) (high ? f16_to_f32(word[31 : 16].f16) : f16_to_f32(word[15 : 0].f16));
source = lambda(i) (OPSEL_HI[i] ? half(S[i], OPSEL[i]) : S[i].f32);
D0.f32 = fma(source(0), source(1), source(2))

@family V_MAD_MIX_F32
@says A fused multiply-add to an f32, in which OPSEL_HI says which sources are f16.

@family V_{FMA,MAD}_MIX{mask-half}_F16
@says A fused multiply-add to the ${which} f16 of the destination, in which OPSEL_HI says which sources are f16.

// ---- Dot products ----

@family V_DOT2_F32_{F16,BF16}
@says Adds the dot product of two pairs of $1 numbers to an f32.

@family V_DOT2_{F16,BF16}_{F16,BF16}
@says Adds the dot product of two pairs of $1 numbers to another $1.

@family V_DOT4_F32_{FP8,BF8}_{FP8,BF8}
@says Adds the dot product of four $1 and four $2 numbers to an f32.

@family V_{,DUAL_}DOT2{ACC,C}_F32_{F16,BF16}
@says Adds the dot product of two pairs of $3 numbers to the f32 in the destination.

@family V_DOT2{dot-addend}_F32_F16
@isa cdna gfx10
@says Adds the dot product of two pairs of f16 numbers to the f32 in ${to}.
product = lambda(low) (f16_to_f32(S0[low +: 16].f16) * f16_to_f32(S1[low +: 16].f16));
D0.f32 = ${addend}.f32 + product(0) + product(16)

// ---- Choosing ----

@define
@isa gfx11
@source the manuals' order of NaNs
// Of two NaNs that do not signal, the first wins.
number_or_nan = lambda(a, b) (is_nan(b) ? a : b)

@define
@isa gfx12
@source IEEE 754's minimumNumber and maximumNumber
extreme_number = lambda(choose, a, b) (
    if isSignalNAN(a) || isSignalNAN(b) then
        TRAPSTS.INVALID = 1
    endif;
    if !rarely(is_nan(a) || is_nan(b)) then
        return choose(a, b)
    endif;
    !is_nan(a) ? a : !is_nan(b) ? b : quieted(a))

@family {unit}_{extreme}{,_NUM}_{float}
@says Gives the ${which} of two $4 numbers, with -0 below +0. A number beats a NaN.
D0.$4 = extreme_number(${of_floats}, S0.$4, S1.$4)

@family V_{extreme}_{float}
@isa cdna
@says Gives the ${which} of two $2 numbers, with -0 below +0. A number beats a NaN.

@family {unit}_{extreme}IMUM_{float}
@says Gives the ${which} of two $3 numbers, with -0 below +0. A NaN beats a number.

@words chained-float first second gives
MIN3           ; min     ; min     ; the minimum of three $3 numbers. A number beats a NaN
MAX3           ; max     ; max     ; the maximum of three $3 numbers. A number beats a NaN
MINMAX         ; min     ; max     ; the larger of S2 and the minimum of S0 and S1, as $3 numbers. A number beats a NaN
MAXMIN         ; max     ; min     ; the smaller of S2 and the maximum of S0 and S1, as $3 numbers. A number beats a NaN
MINIMUM3       ; minimum ; minimum ; the minimum of three $3 numbers. A NaN beats a number
MAXIMUM3       ; maximum ; maximum ; the maximum of three $3 numbers. A NaN beats a number
MINIMUMMAXIMUM ; minimum ; maximum ; the larger of S2 and the minimum of S0 and S1, as $3 numbers. A NaN beats a number
MAXIMUMMINIMUM ; maximum ; minimum ; the smaller of S2 and the maximum of S0 and S1, as $3 numbers. A NaN beats a number

@family V_{chained-float}{,_NUM}_{F16,F32}
@says Gives ${gives}.
chosen = v_${first}$2_$3(S0.$3, S1.$3);
D0.$3 = v_${second}$2_$3(chosen, S2.$3)

@family V_MED3{,_NUM}_{F16,F32}
@says Gives the median of three $2 numbers, or their minimum if one is a NaN.

// ---- Whole numbers, and the parts of a float ----

@words whole mode direction
TRUNC ; TOWARD_ZERO ; toward zero
FLOOR ; DOWNWARD    ; down
CEIL  ; UPWARD      ; up

@family {S,V}_{whole}_{float}
@says Rounds an $3 ${direction}, to a whole number.
D0.$3 = integral(S0.$3, ${mode})

@family {S,V}_RNDNE_{float}
@says Rounds an $2 to the nearest whole number, and a tie to the even one.

@family V_FRACT_{float}
@says Gives the fractional part of an $1: how far it lies above its floor.

@family V_FREXP_MANT_{float}
@says Gives the significand of an $1, from one half up to one, as C's frexp does.

@family V_FREXP_EXP_{I16,I32}_{float}
@says Gives the exponent of an $2, as C's frexp does.

@family V_LDEXP_{float}
@says Scales an $1 by 2 to the power S1, rounding once.

// ---- Transcendentals and division ----

@words function gives
RCP,RCP_IFLAG  ; the reciprocal of an $3
RSQ            ; the reciprocal square root of an $3
SQRT           ; the square root of an $3
EXP,EXP_LEGACY ; 2 to the power of an $3
LOG,LOG_LEGACY ; the logarithm to base 2 of an $3
SIN            ; the sine of an $3 angle in turns
COS            ; the cosine of an $3 angle in turns

@family {V}_{function}_{float}
@says Approximates ${gives}.

@family {V}_S_{function}_{float}
@says Approximates ${gives}, once for the wave, in scalar registers.

@family V_TRIG_PREOP_F64
@says Gives piece S1 of the bits of 2 over pi that reduce the angle S0.

@family V_DIV_SCALE_{float}
@says The first step of a division: scales S0, which is the denominator S1 or the numerator S2, away from denormals.

@family V_DIV_FMAS_{float}
@says The last fused multiply-add of a division, which undoes V_DIV_SCALE's scaling in the lanes of VCC.

@family V_DIV_FIXUP{,_LEGACY}_{float}
@says Finishes the quotient S0 of S2 over S1, by giving it its sign and handling zeros, infinities and NaNs.

// ---- Cube maps. S0, S1 and S2 are the x, y and z of a direction. ----

@define
@op V_CUBE*
@source OpenGL's table of cube map faces. Of axes that tie, the later is the major one
by_major_axis = lambda(x, y, z, if_x, if_y, if_z) (
    abs(z) >= abs(x) && abs(z) >= abs(y) ? if_z : abs(y) >= abs(x) ? if_y : if_x)

@words cube if_x if_y if_z gives
ID ; x < 0.0F ? 1.0F : 0.0F ; y < 0.0F ? 3.0F : 2.0F ; z < 0.0F ? 5.0F : 4.0F ; the number of the face
SC ; x < 0.0F ? z : -z      ; x                      ; z < 0.0F ? -x : x      ; the unscaled s coordinate on the face
TC ; -y                     ; y < 0.0F ? -z : z      ; -y                     ; the unscaled t coordinate on the face

@family V_CUBE{cube}_F32
@says Gives ${gives} of a cube map that a direction points at.
x = S0.f32;
y = S1.f32;
z = S2.f32;
D0.f32 = by_major_axis(x, y, z, ${if_x}, ${if_y}, ${if_z})

@family V_CUBEMA_F32
@says Gives twice the major axis of a direction, for a cube map.
x = S0.f32;
y = S1.f32;
z = S2.f32;
D0.f32 = by_major_axis(x, y, z, x, y, z) * 2.0F
