// Atomics. Each reads a value in memory, replaces it, and returns what was there; the bindings drop that result where
// the instruction does not ask for it.

// Before RDNA3 a name outside LDS has no type, and `letter` gives it. `data` is what the lane sends.
@words atomic_integer letter new does
ADD ; u ; old + data ; Adds to
SUB ; u ; old - data ; Subtracts from
RSUB ; u ; data - old ; Puts DATA minus its value in
MIN,UMIN ; u ; data < old ? data : old ; Keeps the lesser of DATA and
MAX,UMAX ; u ; data >= old ? data : old ; Keeps the greater of DATA and
SMIN ; i ; data < old ? data : old ; Keeps the lesser, with signs, of DATA and
SMAX ; i ; data >= old ? data : old ; Keeps the greater, with signs, of DATA and
AND ; b ; old & data ; Clears the bits that DATA lacks in
OR ; b ; old | data ; Sets the bits that DATA has in
XOR ; b ; old ^ data ; Inverts the bits that DATA has in
INC ; u ; old < data ? old + 1U : 0U ; Counts up, from DATA round to 0, in
DEC ; u ; old == 0U || old > data ? data : old - 1U ; Counts down, from 0 round to DATA, in
SWAP,STOREXCHG,WRXCHG ; b ; data ; Exchanges DATA with
CSUB,SUB_CLAMP ; u ; old - (data < old ? data : old) ; Subtracts, stopping at 0, from
MSKOR ; b ; DATA2.${type} | (old & ~data) ; Clears the bits of DATA, and then sets those of DATA2, in
WRAP ; u ; old < data ? old + DATA2.${type} : old - data ; Subtracts DATA, or adds DATA2 if that would borrow, in
CMPSTORE ; b ; old == DATA2.${type} ? data : old ; Puts DATA in place of a value equal to DATA2 in
CMPST ; b ; old == data ? DATA2.${type} : old ; Puts DATA2 in place of a value equal to DATA in
CMPSWAP ; b ; old == DATA[${size} +: ${size}] ? data : old ; Puts the low half of DATA in place of a value equal to its high half in

@words atomic_type type size
B32 ; b32 ; 32
I32 ; i32 ; 32
U32 ; u32 ; 32
B64 ; b64 ; 64
I64 ; i64 ; 64
U64 ; u64 ; 64

@words atomic_size type size
    ; ${letter}32 ; 32
_X2 ; ${letter}64 ; 64

@family {mem_vector}_ATOMIC_{atomic_integer}_{atomic_type} {mem_lds}_{atomic_integer}{,_RTN}_{atomic_type}
@also {mem_vector}_ATOMIC_{atomic_integer}{atomic_size} {mem_scalar}_ATOMIC_{atomic_integer}{atomic_size}
@says ${does} ${size} bits of ${place}, in one step.
old = MEM[ADDR].${type};
data = DATA.${type};
MEM[ADDR].${type} = ${new};
D0.${type} = old

@family {mem_vector}_ATOMIC_COND_SUB_U32 {mem_lds}_COND_SUB{,_RTN}_U32
@says Subtracts from a word of ${place} unless that would borrow, in one step.

@family GLOBAL_ATOMIC_ORDERED_ADD_B64
@says Adds to a count in global memory and passes the turn on, if the word before the count says that it is DATA's turn.
turn = MEM[ADDR].u32;
count = MEM[ADDR + 4U].u32;
if turn == DATA[31 : 0] then
    MEM[ADDR].u32 = (turn + 1U) & VGT_GS_MAX_WAVE_ID;
    MEM[ADDR + 4U].u32 = count + DATA[63 : 32]
endif;
D0 = { count, turn }

// ---- Floats, whose texts are the corrections' ----

@words atomic_float does
ADD,PK_ADD ; Adds to
MIN,MIN_NUM,FMIN ; Keeps the lesser of DATA and
MAX,MAX_NUM,FMAX ; Keeps the greater of DATA and
CMPSWAP,FCMPSWAP ; Puts the low half of DATA in place of a value equal to its high half in
CMPSTORE ; Puts DATA in place of a value equal to DATA2 in
CMPST ; Puts DATA2 in place of a value equal to DATA in

@words atomic_float_type value
F16 ; a pair of f16
BF16 ; a pair of bf16
F32 ; an f32
F64 ; an f64

@words atomic_float_size value
    ; an f32
_X2 ; an f64

@family {mem_vector}_ATOMIC_{atomic_float}_{atomic_float_type} {mem_lds}_{atomic_float}{,_RTN}_{atomic_float_type}
@says ${does} ${value} of ${place}, in one step.

@family {mem_vector}_ATOMIC_{atomic_float}{atomic_float_size}
@op *_ATOMIC_F*
@says ${does} ${value} of ${place}, in one step.
