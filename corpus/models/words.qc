// What the words in instructions' names mean, for the scalar and the vector families alike.

@words integer
I16
U16
I32
U32

@words float
F16
F32
F64

@words signedness letter cast a_signed
I ; i ; I ; a signed
U ; u ; U ; an unsigned

@words sum sign does
ADD ; + ; Adds S1 to S0
SUB ; - ; Subtracts S1 from S0

// The vector unit also has each difference with its sources exchanged.
@words vector-sum first sign second does
ADD    ; S0 ; + ; S1 ; Adds S1 to S0
SUB    ; S0 ; - ; S1 ; Subtracts S1 from S0
SUBREV ; S1 ; - ; S0 ; Subtracts S0 from S1

@words extreme of_integers of_floats which
MIN ; lesser  ; lower_number  ; smaller
MAX ; greater ; higher_number ; larger

@words shift sign direction
LSHL ; << ; left
LSHR ; >> ; right

// The highest bit of a value of this size, and the bits of a source that count places in one.
@words size top places
16 ; 15 ; 3 : 0
32 ; 31 ; 4 : 0
64 ; 63 ; 5 : 0

// N1 and NOT0 invert the first operand, and N2 and NOT1 the second.
@words logic before between after gives
AND            ;    ; &   ;   ; the bits that are set in both
OR             ;    ; |   ;   ; the bits that are set in either
XOR            ;    ; ^   ;   ; the bits that differ
NAND           ; ~( ; &   ; ) ; the bits that are not set in both
NOR            ; ~( ; |   ; ) ; the bits that are set in neither
XNOR           ; ~( ; ^   ; ) ; the bits that agree
AND_NOT0,ANDN1 ; ~  ; &   ;   ; the bits that are set only in the second
OR_NOT0,ORN1   ; ~  ; |   ;   ; the bits that are clear in the first or set in the second
AND_NOT1,ANDN2 ;    ; & ~ ;   ; the bits that are set only in the first
OR_NOT1,ORN2   ;    ; | ~ ;   ; the bits that are set in the first or clear in the second

@words integer-relation relation is
EQ    ; == ; equals
LG,NE ; != ; differs from
LT    ; <  ; is less than
LE    ; <= ; is at most
GT    ; >  ; is greater than
GE    ; >= ; is at least

// The family that uses these gives the type as its third choice.
@words float-relation holds when
EQ  ; S0.$3 == S1.$3                     ; S0 equals S1
LT  ; S0.$3 < S1.$3                      ; S0 is less than S1
LE  ; S0.$3 <= S1.$3                     ; S0 is at most S1
GT  ; S0.$3 > S1.$3                      ; S0 is greater than S1
GE  ; S0.$3 >= S1.$3                     ; S0 is at least S1
LG  ; S0.$3 <> S1.$3                     ; S0 is less or greater than S1
NEQ ; S0.$3 != S1.$3                     ; S0 differs from S1, or either is a NaN
NLT ; !(S0.$3 < S1.$3)                   ; S0 is at least S1, or either is a NaN
NLE ; !(S0.$3 <= S1.$3)                  ; S0 is greater than S1, or either is a NaN
NGT ; !(S0.$3 > S1.$3)                   ; S0 is at most S1, or either is a NaN
NGE ; !(S0.$3 >= S1.$3)                  ; S0 is less than S1, or either is a NaN
NLG ; !(S0.$3 <> S1.$3)                  ; S0 equals S1, or either is a NaN
O   ; !is_nan(S0.$3) && !is_nan(S1.$3)   ; neither source is a NaN
U   ; is_nan(S0.$3) || is_nan(S1.$3)     ; either source is a NaN

@define
@source the usual meaning of each word
lesser = lambda(a, b) (a < b ? a : b);
greater = lambda(a, b) (a >= b ? a : b);
distance = lambda(a, b) (a > b ? a - b : b - a);
// A value of the type of `like`, with its lowest `count` bits set.
low_ones = lambda(like, count) ((as(like, 1) << count) - as(like, 1));
// Counted from the top. It is -1 if there is none.
highest_set_bit = lambda(x) (x == 0U ? -1 : 32'I(leading_zeros(x)))
