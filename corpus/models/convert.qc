// Conversions between the integers, f16, f32 and f64. Those of the shorter floats are in short_float.qc.

// ---- One value ----

@family {S,V}_CVT_{float}_{integer}
@says Converts an integer of type $3 to an $2.
D0.$2 = $3_to_$2(S0.$3)

@family {S,V}_CVT_{integer}_{float}
@says Converts an $3 to an integer of type $2, truncating and saturating. A NaN gives 0.
D0.$2 = $3_to_$2(S0.$3)

@family {S,V}_CVT_{float}_{float}
@says Converts an $3 to an $2.
D0.$2 = $3_to_$2(S0.$3)

@family S_CVT_HI_F32_F16
@says Converts the f16 in the high half of S0 to an f32.
D0.f32 = f16_to_f32(S0[31 : 16].f16)

@family V_CVT_{signedness}32_{I16,U16}
@says Extends ${a_signed} 16-bit number to a word.
D0.${letter}32 = 32'${cast}(S0.$2)

@family V_CVT_{FLOOR,FLR}_I32_F32
@says Converts an f32 to a signed integer, rounding down and saturating.

@family V_CVT_{NEAREST,RPI}_I32_F32
@says Converts an f32 to the nearest signed integer, rounding a tie up and saturating.

@family V_CVT_F32_UBYTE{0,1,2,3}
@says Converts byte $1 of S0, unsigned, to an f32.
D0.f32 = u32_to_f32(S0[8 * $1 +: 8])

@family V_CVT_OFF_F32_I4
@says Converts a signed 4-bit number of sixteenths to an f32, for an offset in a pixel.
D0.f32 = CVT_OFF_TABLE[S0.b32[3 : 0]]

@words normalised kind range
I16 ; snorm ; -1 to 1 onto the signed 16-bit integers
U16 ; unorm ; 0 to 1 onto the unsigned 16-bit integers

@family V_CVT_NORM_{normalised}_F16
@says Normalises an f16: maps ${range}.
D0.$1 = f16_to_${kind}(S0.f16)

// ---- Two values into one register, with that of S1 on top ----

@family V_CVT_PK{,_}NORM_{normalised}_{F16,F32}
@says Normalises two $3 numbers and packs them: maps ${range}.
D0.b32 = { $3_to_${kind}(S1.$3), $3_to_${kind}(S0.$3) }

@family V_CVT_PK_{I16,U16}_{I32,U32}
@says Saturates two $2 numbers to $1, and packs them.
D0.b32 = { $2_to_$1(S1.$2), $2_to_$1(S0.$2) }

@family V_CVT_PK_{I16,U16}_F32
@says Converts two f32 numbers to $1, truncating and saturating, and packs them.
D0.b32 = { v_cvt_$1_f32(S1.f32), v_cvt_$1_f32(S0.f32) }

@family {S,V}_CVT_PK{,_}RTZ_F16_F32
@says Converts two f32 numbers to f16, rounding toward zero, and packs them.
D0.b32 = { half_toward_zero(S1.f32), half_toward_zero(S0.f32) }

@define
@op V_CVT_PK_F16_F32
@source the manual's text for this instruction
rounding = lambda(x) (NEAREST)

@family V_CVT_PK_{F16,BF16}_F32
@says Converts two f32 numbers to the nearest $1, and packs them.
D0.b32 = { f32_to_$1(S1.f32), f32_to_$1(S0.f32) }

// ---- Bytes ----

@words byte-holder holder what
PK      ; S2 ; a copy of S2
PKACCUM ; D0 ; the destination

@family V_CVT_{byte-holder}_U8_F32
@says Converts an f32 to an unsigned byte, saturating, and puts it in byte S1 of ${what}.
word = ${holder}.b32;
word[S1.u32[1 : 0] * 8U +: 8] = f32_to_u8(S0.f32);
D0.b32 = word

@family V_SAT_PK_U8_I16
@says Saturates the two signed halves of S0 to unsigned bytes, and packs them.
byte = lambda(n) (8'U(clamp_integer(n, 16'0, 16'255)));
D0.b16 = { byte(S0[31 : 16].i16), byte(S0[15 : 0].i16) }

// RDNA2's result is a whole word.
@define
@isa gfx10
@op V_SAT_PK_U8_I16
@source the manual's text for this instruction
KEEPS_OTHER_HALF = 1'0U

@words byte-range least most a_signed
I8 ; -128 ; 127 ; a signed
U8 ; 0    ; 255 ; an unsigned

@family V_ASHR_PK_{byte-range}_I32
@says Shifts two signed words right by S2 modulo 32, saturates each to ${a_signed} byte, and packs them.
byte = lambda(n) (8'B(clamp_integer(n >> S2[4 : 0], ${least}, ${most})));
D0[15 : 0] = { byte(S1.i32), byte(S0.i32) }
