// Helpers on integers.

@define
@source the names as the manuals' prose explains them
clamp_integer = lambda(n, least, most) (n < least ? least : n > most ? most : n);
bitCount = lambda(x) (32'I(count_ones(x)));

// Extends the low n bits of x over x's own width. No bits give 0.
signext_from_bit = signextFromBit = lambda(x, n) (
    spare = 32'U(n) >= width(x) ? 0U : width(x) - 32'U(n);
    signed = width(x) <= 32 ? 32'I(x) << spare << (32 - width(x)) >> (32 - width(x)) : 64'I(x) << spare;
    n == 0 ? cast(signed, 0) : signed >> spare);

i4_to_i32 = lambda(x) (32'I(x.i4));
i8_to_i32 = lambda(x) (32'I(x.i8));
i16_to_i32 = lambda(x) (32'I(x.i16));
u4_to_u32 = lambda(x) (32'U(x.u4));
u8_to_u32 = lambda(x) (32'U(x.u8));
u16_to_u32 = lambda(x) (32'U(x.u16));
i32_to_i16 = lambda(x) (16'I(clamp_integer(x.i32, -32768, 32767)));
u32_to_u16 = lambda(x) (16'U(x.u32 > 0xffffU ? 0xffffU : x.u32));

// Bit { a, b, c } of an 8-bit table, for each bit of the operands.
by_truth_table = lambda(table, a, b, c) (
    entry = lambda(i) (as(a, table[i].i1));
    choose = lambda(by, if_set, if_clear) (if_clear ^ (by & (if_set ^ if_clear)));
    pair = lambda(i) (choose(c, entry(i + 1), entry(i)));
    choose(a, choose(b, pair(6), pair(4)), choose(b, pair(2), pair(0))));

// The number of the lowest set bit, or -1.
lowest_set_bit = lambda(x) (x == 0 ? -1 : 32'I(leading_zeros(x[0 : width(x) - 1])))

@define
@isa rdna
@source these manuals call the instructions by their older names
s_ff1_i32_b32 = lambda(x) (lowest_set_bit(x.b32));
s_ff1_i32_b64 = lambda(x) (lowest_set_bit(x.b64))

@define
@source the names as the manuals' prose explains them
nop = v_nop = lambda() (;)
