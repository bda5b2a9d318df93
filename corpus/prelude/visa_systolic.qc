// One repeat of a systolic product, with a depth of 8. In each channel S1 holds its column of the second matrix, as
// eight registers. Channel n of S2 holds word n of the row of the first.

@define
@isa visa
@op DPAS?(W).*
@source the page of DPAS
@given DPAS has a systolic depth of 8 and a repeat count of 1
@operand S1 u32x8
factor_of = lambda(like, packed, index) (
    x = as(like, packed[index * width(like) +: width(like)]);
    !is_float(x) ? 32'I(x) : width(x) == 32 ? as(x, bits(x) & ~0x1fffU) : 32'F(x));

systolic_sum = lambda(sum) (
    widest = width(COLUMN_TYPE) > width(ROW_TYPE) ? width(COLUMN_TYPE) : width(ROW_TYPE);
    row = 256'0U;
    for word in 0 : 7 do
        row[word * 32 +: 32] = read_lane(S2.b32, word)
    endfor;
    for k in 0 : (widest < 4 ? 64 : 256 / widest) - 1 do
        sum = multiply_add(factor_of(COLUMN_TYPE, S1, k), factor_of(ROW_TYPE, row, k), sum)
    endfor;
    sum)

@define
@isa visa
@op DPAS?(W).@(hf|bf|tf32).*
@source the page of DPAS, which does not say where a float sum is rounded
rounding = lambda(x) (
    approximate();
    NEAREST)

@define
@isa visa
@op DPAS?(W).hf.*
COLUMN_TYPE = ROW_TYPE = 16'0.0

@define
@isa visa
@op DPAS?(W).bf.*
COLUMN_TYPE = ROW_TYPE = LIKE_BF16

@define
@isa visa
@op DPAS?(W).tf32.*
COLUMN_TYPE = ROW_TYPE = 0.0F

@define
@isa visa
@op DPAS?(W).u8.*
COLUMN_TYPE = 8'0U

@define
@isa visa
@op DPAS?(W).s8.*
COLUMN_TYPE = 8'0

@define
@isa visa
@op DPAS?(W).u4.*
COLUMN_TYPE = 4'0U

@define
@isa visa
@op DPAS?(W).s4.*
COLUMN_TYPE = 4'0

@define
@isa visa
@op DPAS?(W).u2.*
COLUMN_TYPE = 2'0U

@define
@isa visa
@op DPAS?(W).s2.*
COLUMN_TYPE = 2'0

@define
@isa visa
@op DPAS?(W).*.u8
ROW_TYPE = 8'0U

@define
@isa visa
@op DPAS?(W).*.s8
ROW_TYPE = 8'0

@define
@isa visa
@op DPAS?(W).*.u4
ROW_TYPE = 4'0U

@define
@isa visa
@op DPAS?(W).*.s4
ROW_TYPE = 4'0

@define
@isa visa
@op DPAS?(W).*.u2
ROW_TYPE = 2'0U

@define
@isa visa
@op DPAS?(W).*.s2
ROW_TYPE = 2'0
