// The layer around a vISA instruction: which channels run, source modifiers, conversion to the result's type, and
// saturation. A modifier acts only where the instruction's page allows it.

@define
@isa visa
@source the chapters on data types and operands
IS_VECTOR = 1'1U;
LANE_ENABLED = EXEC[laneId];
SAT = CLAMP;
RESULT_TYPE = element_of("D0");

// As in C, a narrow integer is read as an int. A bf is computed in single precision, and so is an hf for a wider result.
promoted = lambda(x) (
    if !is_float(x) then
        return width(x) < 32 ? 32'I(x) : x
    endif;
    is_mixed = is_float(RESULT_TYPE) && width(RESULT_TYPE) > 16;
    width(x) == 16 && (!is_ieee(x) || is_mixed) ? 32'F(x) : x);

// For a logic instruction, NEG stands for the modifier "not".
modified_source = lambda(x, index) (
    if takes("logic-modifiers") then
        return NEG[index] ? ~promoted(x) : promoted(x)
    elsif !takes("arithmetic-modifiers") then
        return promoted(x)
    elsif is_float(x) then
        return promoted(with_sign_modifiers(x, ABS[index], NEG[index]))
    elsif !ABS[index] && !NEG[index] then
        return promoted(x)
    endif;
    wrapped(promoted(x), with_sign_modifiers(exact(x), ABS[index], NEG[index])));

is_own_channel = lambda(channel) (
    is_constant(channel == laneId) ? channel == laneId : 1'0U);
in_channel = lambda(x, channel) (
    is_own_channel(channel) ? x : read_lane(x, channel));
source_element = lambda(like, register, index, channel) (
    modified_source(as(like, in_channel(register, channel)), index));

saturates = lambda(like) (
    (takes("saturation") || (takes("float-saturation") && is_float(like))) ? CLAMP : 1'0U);
result_from = lambda(x) (
    if !is_float(RESULT_TYPE) && !is_float(x) && saturates(RESULT_TYPE) then
        return saturated(RESULT_TYPE, x)
    endif;
    convert_value(RESULT_TYPE, x));

require_own_channel = lambda(channel) (
    if !is_own_channel(channel) then
        unsupported("it writes an element that is not its own channel's")
    endif);

// A narrow result leaves the rest of its register alone.
put_result = lambda(channel, x) (
    require_own_channel(channel);
    D0[0 +: width(RESULT_TYPE)] = bits(result_from(x)));

put_flag = lambda(channel, x) (
    require_own_channel(channel);
    VCC[laneId] = x != 0);

finish_result = lambda(value, index, element, count, old) (
    is_float(element) && index == 3 && saturates(element) ? each_element(value, element, count, clamped) :
    value)

@define
@isa visa
@format HOST
INSTEAD_OF_TEXT = lambda() (
    needs_host())

@define
@isa visa
@op SRND.*
@source the page's notes
LANE_ENABLED = 1'1U

// The result has 64 bits, whose halves a program finds in two registers.
@define
@isa visa
@op MADW.ud*
@source the page's description
@operand D0 u64
RESULT_TYPE = 0ULL

@define
@isa visa
@op MADW.d*
@source the page's description
@operand D0 i64
RESULT_TYPE = 0LL

// A predicate is moved whole, with a bit for each channel.
@define
@isa visa
@op MOV.bool MOV.*.bool
@source the page's notes
source_element = lambda(like, register, index, channel) (
    32'U(ballot(register[0])))
