// Packed math: one operation on each of two elements. The sources' elements are `a`, `b` and `c`.

@words packed-integer value does
ADD    ; a + b         ; Adds two pairs of $2 numbers
SUB    ; a - b         ; Subtracts one pair of $2 numbers from another
MUL_LO ; a * b         ; Multiplies two pairs of $2 numbers, and keeps the low halves
MIN    ; lesser(a, b)  ; Gives the two minima of two pairs of $2 numbers
MAX    ; greater(a, b) ; Gives the two maxima of two pairs of $2 numbers

@family V_PK_{packed-integer}_{I16,U16}
@says ${does}.
for i in 0 : 1 do
    a = S0[16 * i +: 16].$2;
    b = S1[16 * i +: 16].$2;
    pair[16 * i +: 16].$2 = ${value}
endfor;
D0.b32 = pair

@family V_PK_MAD_{I16,U16}
@says Multiplies two pairs of $1 numbers and adds a third.
for i in 0 : 1 do
    product = S0[16 * i +: 16].$1 * S1[16 * i +: 16].$1;
    pair[16 * i +: 16].$1 = product + S2[16 * i +: 16].$1
endfor;
D0.b32 = pair

@words packed-shift type sign how
LSHLREV_B16 ; u16 ; << ; left
LSHRREV_B16 ; u16 ; >> ; right, bringing in zeros,
ASHRREV_I16 ; i16 ; >> ; right, keeping its sign,

@family V_PK_{packed-shift}
@says Shifts each half of S1 ${how} by that half of S0 modulo 16.
for i in 0 : 1 do
    pair[16 * i +: 16] = S1[16 * i +: 16].${type} ${sign} S0.b32[16 * i +: 4]
endfor;
D0.b32 = pair

@words packed-float value does
ADD                 ; a + b          ; Adds two pairs of f$2 numbers
MUL                 ; a * b          ; Multiplies two pairs of f$2 numbers
MIN,MIN_NUM,MINIMUM ; v_$1_f$2(a, b) ; Gives the two minima of two pairs of f$2 numbers
MAX,MAX_NUM,MAXIMUM ; v_$1_f$2(a, b) ; Gives the two maxima of two pairs of f$2 numbers

@words packed-size both
16 ; b32
32 ; b64

@family V_PK_{packed-float}_F{packed-size}
@says ${does}.
for i in 0 : 1 do
    a = S0[$2 * i +: $2].f$2;
    b = S1[$2 * i +: $2].f$2;
    pair[$2 * i +: $2].f$2 = ${value}
endfor;
D0.${both} = pair

@words packed-ternary function third does
FMA      ; fma            ; S2 ; Multiplies two pairs of f$2 numbers and adds a third, rounding each once
FMAC     ; fma            ; D0 ; Adds the products of two pairs of f$2 numbers to the destination, rounding each once
MINIMUM3 ; v_minimum3_f16 ; S2 ; Gives the two minima of three pairs of f16 numbers. A NaN beats a number
MAXIMUM3 ; v_maximum3_f16 ; S2 ; Gives the two maxima of three pairs of f16 numbers. A NaN beats a number

@family V_PK_{packed-ternary}_F{packed-size}
@says ${does}.
for i in 0 : 1 do
    a = S0[$2 * i +: $2].f$2;
    b = S1[$2 * i +: $2].f$2;
    c = ${third}[$2 * i +: $2].f$2;
    pair[$2 * i +: $2].f$2 = ${function}(a, b, c)
endfor;
D0.${both} = pair

@family V_PK_MOV_B32
@says Copies a word of S0 and a word of S1, which OPSEL selects, to a pair of registers.

@family V_PACK_B32_F16
@says Packs two f16 numbers into a word, with S1 on top.
