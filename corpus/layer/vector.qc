// The modifiers of the vector ALU. Sources go through half selection, ABS and NEG, and results through OMOD,
// CLAMP and half selection. A field that the pseudocode reads itself has that meaning alone.

@define
@source the manuals' prose on modifiers, and captures from gfx1100 and gfx1201
// Applies `change` to each element of a value.
each_element = lambda(value, element, count, change) (
    for i in 0 : count - 1 do
        value[i * width(element) +: width(element)] = change(as(element, value[i * width(element) +: width(element)]))
    endfor;
    value);

with_sign_modifiers = lambda(x, absolute, negate) (
    x = absolute ? abs(x) : x;
    negate ? -x : x);

output_modified = lambda(x) (
    if !omod_is_active(x) || !is_finite(x) then
        return x
    endif;
    step = OMOD == 3U ? -1 : 32'I(OMOD);
    if is_below_normal(x) then
        return as(x, 0)
    elsif exponent(x) + step == 0 then
        return signed_zero(x)
    elsif exponent(x) + step >= top_exponent(x) then
        return omod_overflow(x, sign(x))
    endif;
    as(x, bits(x) + (as(bits(x), step) << fraction_bits(x))));
omod_overflow = lambda(like, negative) (overflow_value(like, negative));

clamped = lambda(x) (
    if !CLAMP || text_reads("CLAMP") then
        return x
    elsif is_nan(x) then
        return CLAMPS_NANS ? as(x, 0) : x
    endif;
    one = power_of_two(x, 0);
    sign(x) ? as(x, 0) : bits(x) > bits(one) ? one : x);

KEEPS_OTHER_HALF = 1'1U;
selects_half = lambda(index) (!text_reads("OPSEL") && OPSEL[index]);

alu_source = lambda(value, index, element, count) (
    if is_half(element, count) && selects_half(index) then
        value = { value[15 : 0], value[31 : 16] }
    endif;
    if is_float(element) && index < 3 && !text_reads("NEG") then
        value = each_element(value, element, count, lambda(x) (with_sign_modifiers(x, ABS[index], NEG[index])))
    endif;
    value);

alu_result = lambda(value, index, element, count, old) (
    if is_float(element) && index == 3 then
        value = each_element(value, element, count, lambda(x) (clamped(count == 1 ? output_modified(x) : x)))
    endif;
    if !is_half(element, count) then
        return value
    elsif !KEEPS_OTHER_HALF then
        return 32'B(value[15 : 0])
    endif;
    selects_half(index) ? { value[15 : 0], old[15 : 0] } : { old[31 : 16], value[15 : 0] })

@define
@format VOP1 VOP2 VOPC VOP3 VOP3SD VOP3A VOP3B VOPD* VINTERP
omod_is_active = lambda(x) (OMOD != 0U && !text_reads("OMOD") && omod_applies(x));
modify_source = lambda(value, index, element, count) (alu_source(value, index, element, count));
finish_result = lambda(value, index, element, count, old) (alu_result(value, index, element, count, old))

// CDNA's older 16-bit instructions clear the high half, in either encoding.
@define
@isa cdna
@except V_MAD_[FIU]16 V_FMA_F16 V_DIV_FIXUP_F16 V_M??3_* V_ADD_I16 V_SUB_I16 V_MAD_MIX* V_BITOP3_* V_ASHR_PK_* V_CVT_SCALE* V_CVT_SR_*
@source the manual's notes on these instructions, and what LLVM relies on
KEEPS_OTHER_HALF = 1'0U

// The integer instructions on which CLAMP saturates.
@define
@op V_@(ADD|SUB|SUBREV)?(_NC)_[IU]@(16|32) V_@(ADD|SUB|SUBREV)_CO?(_CI)_U32 V_@(ADDC|SUBB|SUBBREV)_CO_U32
@op V_MAD?(_CO|_LEGACY)_[IU][0-9]* V_MUL_[IU]32_[IU]24 V_?(M|Q|MQ)SAD_* V_PK_@(ADD|SUB|MAD)_[IU]16 V_DOT?*_[IU]32_*
@source the manuals' notes, and the instructions on which LLVM's assembler takes clamp
SATURATES = CLAMP
