// The modifiers of packed math. OPSEL and OPSEL_HI choose the half of a source that feeds the low and the high
// result, and NEG and NEG_HI negate them.

@define
@format VOP3P
@source the manuals' prose on packed math; measured for the dot products' accumulator
modify_source = lambda(value, index, element, count) (
    negates = is_float(element) && !text_reads("NEG");
    if index == 3 || count > 2 then
        return value
    elsif count == 1 then
        return negates ? each_element(value, element, 1, lambda(x) (with_sign_modifiers(x, NEG_HI[index], NEG[index]))) : value
    endif;
    low = as(element, value[0 +: width(element)]);
    high = as(element, value[width(element) +: width(element)]);
    first = selects_half(index) ? high : low;
    second = text_reads("OPSEL") || OPSEL_HI[index] ? high : low;
    negates ? { NEG_HI[index] ? -second : second, NEG[index] ? -first : first } : { second, first });

finish_result = lambda(value, index, element, count, old) (
    is_float(element) && count <= 2 ? each_element(value, element, count, clamped) : value)

// In the mixed forms, OPSEL_HI says which sources are f16, and NEG_HI is ABS.
@define
@op V_FMA_MIX* V_MAD_MIX*
@source the manuals' descriptions of these instructions
@reads OPSEL OPSEL_HI
DEFAULT_OPSEL_HI = 0;
S.read = lambda(i, width) (i == 0 ? S0.b32 : i == 1 ? S1.b32 : S2.b32);
mixed_source = lambda(i) (OPSEL_HI[i] ? f16_to_f32(S[i][OPSEL[i] ? 16 : 0 +: 16]) : flushed(S[i].f32));
modify_source = lambda(value, index, element, count) (
    signs = OPSEL_HI[index] ? 0x80008000U : 0x80000000U;
    index == 3 ? value : (NEG_HI[index] ? value & ~signs : value) ^ (NEG[index] ? signs : 0U))

@define
@op V_FMA_MIXHI_F16 V_MAD_MIXHI_F16
finish_result = lambda(value, index, element, count, old) ({ clamped(value[31 : 16].f16), value[15 : 0] })
