// What the names in the vISA pages stand for. A call in their dialect looks for c.NAME before NAME.

@define
@isa visa
@source the chapter on the execution model
exec_size = wave_size();
CHANNEL_SIZE_IN_BITS = width(RESULT_TYPE);
// The text runs only in channels that are enabled.
ChEn.read = EM.read = lambda(channel, size) (
    is_own_channel(channel) ? 1'1U : EXEC[channel]);
Pred.read = lambda(channel, size) (
    VCC[channel]);

S3 = DATA;
src0.read = src0.chan.read = lambda(channel, size) (
    source_element(element_of("S0"), S0, 0, channel));
src1.read = src1.chan.read = lambda(channel, size) (
    source_element(element_of("S1"), S1, 1, channel));
src2.read = src2.chan.read = lambda(channel, size) (
    source_element(element_of("S2"), S2, 2, channel));
src3.read = src3.chan.read = lambda(channel, size) (
    source_element(element_of("DATA"), DATA, 3, channel));
dst.read = dst.chan.read = lambda(channel, size) (
    require_own_channel(channel);
    as(RESULT_TYPE, D0));
dst.put = dst.chan.put = lambda(channel, x) (
    put_result(channel, x));

// A second result is one bit in each channel.
D1 = VCC[laneId];
carry.put = borrow.put = preddst.put = P.put = lambda(channel, x) (
    put_flag(channel, x));
carry.read = borrow.read = preddst.read = P.read = lambda(channel, size) (
    VCC[channel]);

// With no channel, an operand only gives its type to `is` and to sizeof.
whole_operand = lambda(like) (
    undefined(like, "an operand is read with no channel"));
src0 = whole_operand(element_of("S0"));
src1 = whole_operand(element_of("S1"));
src2 = whole_operand(element_of("S2"));
src3 = whole_operand(element_of("DATA"));
dst = whole_operand(RESULT_TYPE);

BooleanFuncCtrl = BOOLEANFUNCCTRL = SIMM16[7 : 0]

@define
@isa visa
@source the pages' descriptions
c.undefined = lambda() (
    undefined(0, "the page says so"));
c.sizeof = lambda(x) (
    (width(x) + 7) / 8);
c.is_unsigned = lambda(x) (
    !is_signed(x) && !is_float(x));
c.is_predicate = lambda(x) (
    width(x) == 1);
// Each channel has an element of its own.
c.is_scalar = lambda(x) (
    1'0U);
c.is_even = lambda(x) (
    is_float(x) ? isEven(x) : !x[0]);
c.is_odd = lambda(x) (
    is_float(x) ? !isEven(x) : x[0]);
c.carry = lambda(x) (
    as(bits(x), x) != exact(x));
c.overflow = lambda(x) (
    !fits_in(RESULT_TYPE, x));
c.abs = lambda(x) (
    is_float(x) ? abs(x) : wrapped(x, abs(exact(exact(x)))));
c.rel_op = relation = lambda(a, b) (compared(RELATION, a, b));
c.min = lambda(a, b) (
    least_of(a, b));
c.max = lambda(a, b) (
    greatest_of(a, b));
c.exp = lambda(x) (
    exp2(x));
c.log = lambda(x) (
    log2(x));
c.pow = lambda(x, y) (
    real_power(x, y));
c.ieee_sqrt = lambda(x) (
    sqrt(x));
c.invm = lambda(a, b) (
    a / b);
c.rsqtm = lambda(x) (
    power_of_two(x, 0) / sqrt(x));
c.stochasticRounding = lambda(x, random) (
    rounded_at_random(x, random))

@define
@isa visa
@op CMP.eq.*
RELATION = lambda(a, b) (
    a == b)

@define
@isa visa
@op CMP.ne.*
RELATION = lambda(a, b) (
    a != b)

@define
@isa visa
@op CMP.gt.*
RELATION = lambda(a, b) (
    a > b)

@define
@isa visa
@op CMP.ge.*
RELATION = lambda(a, b) (
    a >= b)

@define
@isa visa
@op CMP.lt.*
RELATION = lambda(a, b) (
    a < b)

@define
@isa visa
@op CMP.le.*
RELATION = lambda(a, b) (
    a <= b)

// The pages promise no correct rounding for these, so qcode gives the nearest value to each step and calls it approximate.
@define
@isa visa
@op @(DIV|INV|INVM|RSQRT|RSQTM|SQRT).*
@source the pages of DIV and SQRTM
rounding = lambda(x) (
    approximate();
    NEAREST)

// The integer types of FCVT hold floats.
@define
@isa visa
@op FCVT.*
@source the page's description
result_from = lambda(x) (
    reformatted(RESULT_TYPE, x))

// vISA has nothing like FP16_OVFL, so a diff with another vendor's ISA takes that bit to be clear.
@define
@isa visa
@op *.hf *.hf.*
COMPARED_WHEN = "!MODE[23]"

// A diff with another vendor's ISA leaves these out, since each only pairs two instructions that it has already.
@define
@format VOPD*
REPEATS_ANOTHER = 1
