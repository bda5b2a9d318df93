/* The float instructions and intrinsics of the language reference, with its rules on NaNs, denormals and
 * fast-math flags. Of the results that it allows, `bits` follows a card's, so that most proofs are short. */
#include "prove/llvm/lowering.h"
#include "prove/llvm/query.h"

static qc_term never(qc_terms *terms) {
    return qc_constant(terms, 1, 0);
}

void qc_ll_apply_flags(qc_terms *terms, LLVMFastMathFlags flags, qc_ll_scalar *scalar) {
    if (!qc_ll_is_float(scalar->type))
        return;
    if (flags & LLVMFastMathNoNaNs)
        qc_ll_also(terms, &scalar->poison, qc_ll_is_nan(terms, scalar->type, scalar->bits));
    if (flags & LLVMFastMathNoInfs)
        qc_ll_also(terms, &scalar->poison, qc_ll_is_infinite(terms, scalar->type, scalar->bits));
    if (flags & LLVMFastMathNoSignedZeros)
        qc_ll_also(terms, &scalar->any_sign, qc_ll_is_float_zero(terms, scalar->bits));
}

qc_term qc_ll_may_signal(qc_terms *terms, const qc_ll_scalar *scalar) {
    return qc_select(terms, scalar->any_payload, scalar->signals,
                     qc_ll_is_signalling(terms, scalar->type, scalar->bits));
}

static qc_term is_either_zero(qc_terms *terms, const qc_ll_scalar *scalar) {
    return qc_and(terms, scalar->any_sign, qc_not(terms, scalar->any_payload));
}

/* ---- Denormals ---- */

static qc_ll_denormals denormals_of(const qc_ll_lowering *self, qc_ll_type type) {
    const qc_ll_float_mode *mode = &self->entry->floats;
    if (type.kind == QC_LL_BFLOAT) /* it is computed as a float */
        return (qc_ll_denormals){mode->single.flushes_inputs || mode->others.flushes_inputs,
                                 mode->single.flushes_outputs || mode->others.flushes_outputs};
    return type.width == 32 ? mode->single : mode->others;
}

static qc_term signed_zero(qc_terms *terms, qc_ll_type type, qc_term a) {
    return qc_binary_with(terms, QC_AND, a, qc_ll_format(type).sign);
}

static qc_term flushed(qc_terms *terms, qc_ll_type type, qc_term a) {
    return qc_select(terms, qc_ll_is_below_normal(terms, type, a), signed_zero(terms, type, a), a);
}

static qc_term flushed_input(qc_ll_lowering *self, qc_ll_type type, qc_term a) {
    if (!denormals_of(self, type).flushes_inputs)
        return a;
    return qc_select(self->terms, qc_ll_choice_here(self, QC_LL_KEEPS_DENORMALS), a,
                     flushed(self->terms, type, a));
}

/* An operand as arithmetic sees it. */
static qc_ll_scalar operand(qc_ll_lowering *self, const qc_ll_element *element, unsigned index) {
    qc_ll_scalar x = element->x[index];
    if (denormals_of(self, x.type).flushes_inputs)
        qc_ll_also(self->terms, &x.loose, qc_ll_is_denormal(self->terms, x.type, x.bits));
    x.bits = flushed_input(self, x.type, x.bits);
    qc_ll_apply_flags(self->terms, element->step->flags, &x);
    return x;
}

/* A result with the same operation at twice the scale, or QC_NO_TERM if it is exact when it is tiny. */
typedef struct {
    qc_term bits, doubled;
} rounded;

/* IEEE 754 calls a result tiny if it would be below the least normal with an unbounded exponent. That shows
 * at twice the scale. Sets `*loose` where flushing makes a difference. */
static qc_term flushed_output(qc_ll_lowering *self, qc_ll_type type, rounded result, qc_term *loose) {
    qc_terms *terms = self->terms;
    if (!denormals_of(self, type).flushes_outputs)
        return result.bits;
    qc_float_format format = qc_ll_format(type);
    qc_term bits = flushed(terms, type, result.bits);
    qc_term is_least = qc_binary_with(terms, QC_EQUAL, qc_ll_magnitude(terms, result.bits),
                                      (uint64_t)1 << format.fraction_bits);
    /* A bfloat is computed as a float, which may be flushed before it would round up. */
    if (type.kind == QC_LL_BFLOAT)
        qc_ll_also(terms, loose, is_least);
    if (result.doubled) {
        qc_term exponent = qc_extract(terms, result.doubled, format.fraction_bits, format.exponent_bits);
        qc_term is_tiny = qc_and(terms, is_least, qc_binary_with(terms, QC_BELOW, exponent, 2));
        bits = qc_select(terms, is_tiny, signed_zero(terms, type, result.bits), bits);
    }
    qc_ll_also(terms, loose, qc_differ(terms, bits, result.bits));
    return qc_select(terms, qc_ll_choice_here(self, QC_LL_KEEPS_DENORMALS), result.bits, bits);
}

static qc_term twice(qc_terms *terms, qc_ll_type type, qc_term a) {
    return qc_ll_arithmetic(terms, QC_FLOAT_ADD, type, (qc_term[]){a, a});
}

static rounded calculate(const qc_ll_lowering *self, qc_operation operation, qc_ll_type type, qc_term a,
                         qc_term b, qc_term c) {
    qc_terms *terms = self->terms;
    rounded result = {.bits = qc_ll_arithmetic(terms, operation, type, (qc_term[]){a, b, c})};
    if (!denormals_of(self, type).flushes_outputs || operation == QC_FLOAT_SQRT)
        return result;
    if (operation == QC_FLOAT_ADD) {
        result.doubled = twice(terms, type, result.bits);
        return result;
    }
    if (operation != QC_FLOAT_DIVIDE) { /* the smaller factor cannot overflow */
        qc_term in_order = qc_binary(terms, QC_BELOW, qc_ll_magnitude(terms, a), qc_ll_magnitude(terms, b));
        qc_term smaller = qc_select(terms, in_order, a, b);
        b = qc_select(terms, in_order, b, a);
        a = smaller;
    }
    const qc_term doubled[] = {twice(terms, type, a), b, c ? twice(terms, type, c) : QC_NO_TERM};
    result.doubled = qc_ll_arithmetic(terms, operation, type, doubled);
    return result;
}

/* ---- Results ---- */

/* A NaN in another type keeps its sign and the top of its payload. */
static qc_term passed_nan(qc_terms *terms, const qc_ll_scalar *x, qc_ll_type type) {
    qc_float_format from = qc_ll_format(x->type), to = qc_ll_format(type);
    if (from.fraction_bits == to.fraction_bits)
        return qc_ll_quieted(terms, type, x->exact);
    qc_term payload = qc_resize(terms, qc_extract(terms, x->exact, 0, from.fraction_bits), 64, false);
    payload = qc_binary_with(terms, QC_SHIFT_LEFT, payload, 64 - from.fraction_bits);
    payload = qc_resize(terms, qc_extract(terms, payload, 64 - to.fraction_bits, to.fraction_bits),
                        type.width, false);
    qc_term nan = qc_binary_with(terms, QC_OR, payload, to.default_nan & ~to.sign);
    return qc_ll_with_sign(terms, nan, qc_ll_top_bit(terms, x->exact));
}

static qc_term likely_nan(qc_ll_lowering *self, qc_ll_type type, const qc_ll_scalar *x, size_t count) {
    qc_terms *terms = self->terms;
    qc_term nan = qc_constant(terms, type.width, qc_ll_format(type).default_nan);
    for (size_t i = count; i-- > 0;) {
        qc_term is_nan = qc_ll_is_nan(terms, x[i].type, x[i].bits);
        if (i == 0 && count > 1) {
            qc_term yields = qc_and(terms, qc_ll_choice_here(self, QC_LL_PASSES_SECOND_NAN),
                                    qc_ll_is_nan(terms, x[1].type, x[1].bits));
            is_nan = qc_and(terms, is_nan, qc_not(terms, yields));
        }
        nan = qc_select(terms, is_nan, passed_nan(terms, &x[i], type), nan);
    }
    return qc_select(terms, qc_ll_choice_here(self, QC_LL_FLIPS_NAN), qc_ll_negated(terms, nan), nan);
}

/* The result of an operation on floats, which has been flushed. */
static qc_ll_scalar result_of(qc_ll_lowering *self, const qc_ll_element *element, qc_term bits,
                              const qc_ll_scalar *x, size_t count) {
    qc_terms *terms = self->terms;
    LLVMFastMathFlags flags = element->step->flags;
    qc_ll_scalar result = qc_ll_derived(terms, element->type, bits, x, count);
    result.any_sign = result.any_payload = qc_ll_is_nan(terms, result.type, bits);
    result.exact = qc_select(terms, result.any_payload, likely_nan(self, result.type, x, count), bits);
    result.origin = qc_constant(terms, result.type.width, 0);
    for (size_t i = 0; i < count; i++)
        qc_ll_also(terms, &result.signals, qc_ll_may_signal(terms, &x[i]));
    result.contracts = flags & LLVMFastMathAllowContract;
    qc_ll_apply_flags(terms, flags, &result);
    return result;
}

/* The same for an operation that rounds, and so may be approximated if it has one of some flags. */
static qc_ll_scalar rounded_result(qc_ll_lowering *self, const qc_ll_element *element, rounded plain,
                                   const qc_ll_scalar *x, size_t count, LLVMFastMathFlags loosening) {
    qc_term loose =
        qc_constant(self->terms, 1, (element->step->flags & (loosening | LLVMFastMathAllowReassoc)) != 0);
    qc_ll_scalar result =
        result_of(self, element, flushed_output(self, element->type, plain, &loose), x, count);
    qc_ll_also(self->terms, &result.loose, loose);
    return result;
}

/* With `contract` on both, an operation may be fused with the one before it in ways that are not listed. */
static LLVMFastMathFlags if_contracting(const qc_ll_scalar *x, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (x[i].contracts)
            return LLVMFastMathAllowContract;
    return 0;
}

static void keep_sign_of_zero(qc_terms *terms, qc_ll_scalar *result, const qc_ll_scalar *x) {
    qc_ll_also(terms, &result->any_sign, is_either_zero(terms, x));
}

/* For an operation whose zeros may depend on the signs of its operands' zeros. */
static void loosen_zero(qc_terms *terms, qc_ll_scalar *result, const qc_ll_scalar *x, size_t count) {
    for (size_t i = 0; i < count; i++)
        qc_ll_also(terms, &result->loose,
                   qc_and(terms, is_either_zero(terms, &x[i]), qc_ll_is_float_zero(terms, result->bits)));
}

/* `operation` is QC_FLOAT_DIVIDE or QC_FLOAT_SQRT for a tolerance that is followed, which it is only where
 * the result is normal. */
static void apply_fpmath(const qc_ll_lowering *self, const qc_ll_element *element, qc_operation operation,
                         const qc_ll_scalar *x, qc_ll_scalar *result) {
    qc_terms *terms = self->terms;
    LLVMValueRef ulps = qc_ll_node_operand(qc_ll_metadata(element->step->instruction, "fpmath"), 0);
    if (!ulps)
        return;
    qc_ll_type type = result->type;
    result->loose_beyond = result->loose;
    result->loose = qc_constant(terms, 1, 1);
    if (type.width == 64 || (operation != QC_FLOAT_DIVIDE && operation != QC_FLOAT_SQRT))
        return;
    qc_term wide[2] = {0};
    for (unsigned i = 0; i + 1 < qc_operations[operation].operand_count; i++)
        wide[i] = qc_ll_widen(terms, type, x[i].bits, 64);
    LLVMBool loses_bits;
    result->ulps = LLVMConstRealGetDouble(ulps, &loses_bits);
    result->ideal = qc_ll_compute(terms, operation, 64, wide, QC_ROUND_NEAREST);
    qc_float_format format = qc_ll_format(type);
    qc_term exponent = qc_extract(terms, result->bits, format.fraction_bits, format.exponent_bits);
    qc_term is_middling = qc_binary_with(terms, QC_BELOW, qc_binary_with(terms, QC_SUBTRACT, exponent, 2),
                                         qc_mask(format.exponent_bits) - 3);
    qc_ll_also(terms, &result->loose_beyond, qc_not(terms, is_middling));
}

/* ---- Arithmetic ---- */

static qc_ll_scalar negated(qc_terms *terms, qc_ll_scalar x) {
    x.bits = qc_ll_negated(terms, x.bits);
    x.exact = qc_ll_negated(terms, x.exact);
    if (x.factors[0])
        x.factors[0] = qc_ll_negated(terms, x.factors[0]);
    if (x.ideal)
        x.ideal = qc_ll_negated(terms, x.ideal);
    return x;
}

static rounded choose_rounded(qc_terms *terms, qc_term condition, rounded then, rounded otherwise) {
    qc_term doubled =
        then.doubled ? qc_select(terms, condition, then.doubled, otherwise.doubled) : QC_NO_TERM;
    return (rounded){qc_select(terms, condition, then.bits, otherwise.bits), doubled};
}

/* A sum in which either product may be fused. Sets `*loose` where that makes a difference. */
static rounded contracted_sum(qc_ll_lowering *self, qc_ll_type type, const qc_ll_scalar *x, rounded plain,
                              qc_term *loose) {
    qc_terms *terms = self->terms;
    rounded chosen = {0};
    for (unsigned i = 0; i < 2; i++) {
        if (!x[i].factors[0])
            continue;
        rounded fused = calculate(self, QC_FLOAT_FMA, type, x[i].factors[0], x[i].factors[1], x[1 - i].bits);
        qc_ll_also(terms, loose, qc_differ(terms, fused.bits, plain.bits));
        if (chosen.bits)
            fused = choose_rounded(terms, qc_ll_choice_here(self, QC_LL_CONTRACTS_SECOND), fused, chosen);
        chosen = fused;
    }
    if (!chosen.bits)
        return plain;
    return choose_rounded(terms, qc_ll_choice_here(self, QC_LL_DOES_NOT_CONTRACT), plain, chosen);
}

/* A sum is -0 only if both its terms are. */
static qc_term is_either_zero_sum(qc_terms *terms, const qc_ll_scalar *x) {
    qc_term some_is_free = never(terms), both_may_be_negative = qc_constant(terms, 1, 1);
    for (unsigned i = 0; i < 2; i++) {
        qc_term is_free = is_either_zero(terms, &x[i]);
        qc_term is_negative = qc_binary_with(terms, QC_EQUAL, x[i].bits, qc_ll_format(x[i].type).sign);
        qc_ll_also(terms, &some_is_free, is_free);
        both_may_be_negative = qc_and(terms, both_may_be_negative, qc_or(terms, is_free, is_negative));
    }
    return qc_and(terms, some_is_free, both_may_be_negative);
}

static qc_ll_scalar sum(qc_ll_lowering *self, const qc_ll_element *element, const qc_ll_scalar *x) {
    qc_terms *terms = self->terms;
    rounded bits = calculate(self, QC_FLOAT_ADD, element->type, x[0].bits, x[1].bits, QC_NO_TERM);
    qc_term loose = never(terms);
    if (element->step->flags & LLVMFastMathAllowContract)
        bits = contracted_sum(self, element->type, x, bits, &loose);
    qc_ll_scalar result = rounded_result(self, element, bits, x, 2, 0);
    qc_ll_also(terms, &result.loose, loose);
    qc_ll_also(terms, &result.any_sign, is_either_zero_sum(terms, x));
    apply_fpmath(self, element, QC_FLOAT_ADD, x, &result);
    return result;
}

static qc_ll_scalar product(qc_ll_lowering *self, const qc_ll_element *element, const qc_ll_scalar *x) {
    rounded bits = calculate(self, QC_FLOAT_MULTIPLY, element->type, x[0].bits, x[1].bits, QC_NO_TERM);
    qc_ll_scalar result = rounded_result(self, element, bits, x, 2, if_contracting(x, 2));
    for (unsigned i = 0; i < 2; i++) {
        keep_sign_of_zero(self->terms, &result, &x[i]);
        result.factors[i] = result.contracts ? x[i].bits : QC_NO_TERM;
    }
    apply_fpmath(self, element, QC_FLOAT_MULTIPLY, x, &result);
    return result;
}

static qc_ll_scalar quotient(qc_ll_lowering *self, const qc_ll_element *element, const qc_ll_scalar *x) {
    rounded bits = calculate(self, QC_FLOAT_DIVIDE, element->type, x[0].bits, x[1].bits, QC_NO_TERM);
    LLVMFastMathFlags loosening = LLVMFastMathAllowReciprocal | LLVMFastMathApproxFunc | if_contracting(x, 2);
    qc_ll_scalar result = rounded_result(self, element, bits, x, 2, loosening);
    keep_sign_of_zero(self->terms, &result, &x[0]);
    qc_ll_also(self->terms, &result.loose, is_either_zero(self->terms, &x[1]));
    apply_fpmath(self, element, QC_FLOAT_DIVIDE, x, &result);
    return result;
}

qc_ll_scalar qc_ll_float_arithmetic(qc_ll_lowering *self, const qc_ll_element *element) {
    if (element->variant == LLVMFNeg) {
        qc_ll_scalar result = negated(self->terms, element->x[0]);
        qc_ll_apply_flags(self->terms, element->step->flags, &result);
        return result;
    }
    const qc_ll_scalar x[] = {operand(self, element, 0), operand(self, element, 1)};
    switch (element->variant) {
    case LLVMFAdd: return sum(self, element, x);
    case LLVMFSub: return sum(self, element, (qc_ll_scalar[]){x[0], negated(self->terms, x[1])});
    case LLVMFMul: return product(self, element, x);
    default: return quotient(self, element, x);
    }
}

/* The variant says whether the product may be rounded by itself. */
static qc_ll_scalar multiply_add(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_terms *terms = self->terms;
    qc_ll_type type = element->type;
    const qc_ll_scalar x[] = {operand(self, element, 0), operand(self, element, 1),
                              operand(self, element, 2)};
    rounded bits = calculate(self, QC_FLOAT_FMA, type, x[0].bits, x[1].bits, x[2].bits);
    qc_term loose = never(terms);
    if (element->variant) {
        rounded first = calculate(self, QC_FLOAT_MULTIPLY, type, x[0].bits, x[1].bits, QC_NO_TERM);
        qc_term addend = flushed_input(self, type, flushed_output(self, type, first, &loose));
        rounded split = calculate(self, QC_FLOAT_ADD, type, addend, x[2].bits, QC_NO_TERM);
        qc_ll_also(terms, &loose, qc_differ(terms, split.bits, bits.bits));
        bits = choose_rounded(terms, qc_ll_choice_here(self, QC_LL_SPLITS_FMULADD), split, bits);
    }
    qc_ll_scalar result = rounded_result(self, element, bits, x, 3, 0);
    qc_ll_also(terms, &result.loose, loose);
    loosen_zero(terms, &result, x, 3);
    apply_fpmath(self, element, QC_FLOAT_FMA, x, &result);
    return result;
}

static qc_ll_scalar square_root(qc_ll_lowering *self, const qc_ll_element *element) {
    const qc_ll_scalar x = operand(self, element, 0);
    rounded bits = calculate(self, QC_FLOAT_SQRT, element->type, x.bits, QC_NO_TERM, QC_NO_TERM);
    qc_ll_scalar result =
        rounded_result(self, element, bits, &x, 1, LLVMFastMathApproxFunc | if_contracting(&x, 1));
    keep_sign_of_zero(self->terms, &result, &x);
    apply_fpmath(self, element, QC_FLOAT_SQRT, &x, &result);
    return result;
}

enum { ROUND_HALF_AWAY = QC_ROUND_TO_ZERO + 1 };

static qc_term round_half_away(qc_terms *terms, qc_ll_type type, qc_term a) {
    qc_float_format format = qc_ll_format(type);
    qc_term one = qc_constant(terms, type.width, (uint64_t)format.bias << format.fraction_bits);
    qc_term whole = qc_ll_integral(terms, type, a, QC_ROUND_TO_ZERO);
    qc_term rest = qc_ll_arithmetic(terms, QC_FLOAT_ADD, type, (qc_term[]){a, qc_ll_negated(terms, whole)});
    qc_term is_short = qc_or(terms, qc_ll_is_nan(terms, type, rest),
                             qc_binary_with(terms, QC_BELOW, qc_ll_magnitude(terms, rest),
                                            (uint64_t)(format.bias - 1) << format.fraction_bits));
    qc_term step = qc_select(terms, is_short, qc_constant(terms, type.width, 0), one);
    step = qc_ll_with_sign(terms, step, qc_ll_top_bit(terms, a));
    return qc_ll_arithmetic(terms, QC_FLOAT_ADD, type, (qc_term[]){whole, step});
}

/* The variant is the rounding. */
static qc_ll_scalar integral(qc_ll_lowering *self, const qc_ll_element *element) {
    const qc_ll_scalar x = operand(self, element, 0);
    qc_term bits = element->variant == ROUND_HALF_AWAY
                       ? round_half_away(self->terms, x.type, x.bits)
                       : qc_ll_integral(self->terms, x.type, x.bits, (unsigned)element->variant);
    qc_ll_scalar result = result_of(self, element, bits, &x, 1);
    keep_sign_of_zero(self->terms, &result, &x);
    return result;
}

static qc_ll_scalar scale(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_terms *terms = self->terms;
    qc_ll_scalar x = operand(self, element, 0);
    const qc_ll_scalar *power = &element->x[1];
    qc_ll_also(terms, &x.poison, power->poison);
    qc_ll_also(terms, &x.loose, power->loose);
    rounded bits = {.bits = qc_ll_scale(terms, x.type, x.bits, power->bits)};
    if (denormals_of(self, x.type).flushes_outputs) {
        qc_term wide = qc_resize(terms, power->bits, power->type.width > 32 ? 64 : 32, true);
        bits.doubled = qc_ll_scale(terms, x.type, x.bits, qc_binary_with(terms, QC_ADD, wide, 1));
    }
    qc_ll_scalar result = rounded_result(self, element, bits, &x, 1, 0);
    keep_sign_of_zero(terms, &result, &x);
    return result;
}

/* The exponent of an infinity or a NaN is unspecified. */
static qc_ll_value split_exponent(qc_ll_lowering *self, const qc_ll_step *step, int variant) {
    qc_terms *terms = self->terms;
    size_t count = step->operands->count;
    qc_ll_value result = {QC_NEW_ARRAY(self->arena, qc_ll_scalar, 2 * count), 2 * count, 2 * count};
    for (size_t i = 0; i < count; i++) {
        const qc_ll_element element = {step, variant, step->shape.items[i], {step->operands->items[i]}};
        const qc_ll_scalar x = operand(self, &element, 0);
        qc_float_format format = qc_ll_format(x.type);
        qc_term is_denormal = qc_ll_is_denormal(terms, x.type, x.bits);
        qc_term shift = qc_select(terms, is_denormal, qc_constant(terms, 32, format.fraction_bits),
                                  qc_constant(terms, 32, 0));
        qc_term raised = qc_ll_scale(terms, x.type, x.bits, qc_constant(terms, 32, format.fraction_bits));
        qc_term normal = qc_select(terms, is_denormal, raised, x.bits);
        qc_term is_special = qc_not(terms, qc_ll_is_finite(terms, x.type, x.bits));
        qc_term stays = qc_or(terms, is_special, qc_ll_is_float_zero(terms, x.bits));
        qc_term fraction =
            qc_binary_with(terms, QC_OR, qc_binary_with(terms, QC_AND, normal, ~format.infinity),
                           (uint64_t)(format.bias - 1) << format.fraction_bits);
        result.items[i] = result_of(self, &element, qc_select(terms, stays, x.bits, fraction), &x, 1);
        keep_sign_of_zero(terms, &result.items[i], &x);
        qc_term exponent = qc_resize(
            terms, qc_extract(terms, normal, format.fraction_bits, format.exponent_bits), 32, false);
        exponent = qc_binary_with(terms, QC_ADD, qc_binary(terms, QC_SUBTRACT, exponent, shift),
                                  (uint64_t)(1 - format.bias));
        exponent = qc_select(terms, stays, qc_constant(terms, 32, 0), exponent);
        qc_ll_type type = step->shape.items[count + i];
        result.items[count + i] =
            qc_ll_derived(terms, type, qc_resize(terms, exponent, type.width, true), &x, 1);
        qc_ll_also(terms, &result.items[count + i].loose, is_special);
    }
    return result;
}

/* This one operation must flush, and must quiet a NaN unless the function turns IEEE mode off. */
static qc_ll_scalar canonicalize(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_terms *terms = self->terms;
    const qc_ll_float_mode *mode = &self->entry->floats;
    qc_ll_denormals own = element->type.width == 32 ? mode->single : mode->others;
    qc_ll_scalar x = operand(self, element, 0);
    if (own.flushes_inputs || own.flushes_outputs) {
        x.bits = flushed(terms, x.type, element->x->bits);
        x.loose = element->x->loose;
    }
    qc_term nan = qc_constant(terms, x.type.width, qc_ll_format(x.type).default_nan);
    qc_term bits = qc_select(terms, qc_ll_is_nan(terms, x.type, x.bits), nan, x.bits);
    qc_ll_scalar result = result_of(self, element, bits, &x, 1);
    if (mode->quiets_nans)
        result.signals = never(terms);
    keep_sign_of_zero(terms, &result, &x);
    return result;
}

/* ---- Signs, order and classes ---- */

/* The variant says whether the sign comes from a second operand. */
static qc_ll_scalar set_sign(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_terms *terms = self->terms;
    qc_ll_scalar result = element->x[0];
    qc_term sign = never(terms);
    if (element->variant) {
        qc_ll_scalar other = element->x[1];
        qc_ll_apply_flags(terms, element->step->flags, &other);
        sign = qc_ll_top_bit(terms, other.exact);
        qc_ll_also(terms, &result.poison, other.poison);
        qc_ll_also(terms, &result.loose, qc_or(terms, other.loose, other.any_sign));
    }
    result.bits = qc_ll_with_sign(terms, result.bits, sign);
    result.exact = qc_ll_with_sign(terms, result.exact, sign);
    result.any_sign = result.undef = never(terms);
    result.ideal = result.factors[0] = result.factors[1] = QC_NO_TERM;
    qc_ll_apply_flags(terms, element->step->flags, &result);
    return result;
}

enum { HIGHER = 1, PASSES_NANS = 2, OF_2008 = 4 };

static qc_term ordered_extreme(qc_terms *terms, qc_ll_type type, qc_term a, qc_term b, bool higher) {
    qc_term first_wins = higher ? qc_ll_compare(terms, QC_FLOAT_LESS, type, b, a)
                                : qc_ll_compare(terms, QC_FLOAT_LESS, type, a, b);
    return qc_select(terms, qc_ll_compare(terms, QC_FLOAT_EQUAL, type, a, b),
                     qc_binary(terms, higher ? QC_AND : QC_OR, a, b), qc_select(terms, first_wins, a, b));
}

/* Versions of the language reference disagree on the zeros and the signalling NaNs of minnum and maxnum, so
 * both readings are allowed. */
static qc_ll_scalar extreme(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_terms *terms = self->terms;
    qc_ll_type type = element->type;
    const qc_ll_scalar x[] = {operand(self, element, 0), operand(self, element, 1)};
    qc_term a = x[0].bits, b = x[1].bits,
            nan = qc_constant(terms, type.width, qc_ll_format(type).default_nan);
    qc_term a_is_nan = qc_ll_is_nan(terms, type, a), b_is_nan = qc_ll_is_nan(terms, type, b);
    qc_term bits = ordered_extreme(terms, type, a, b, element->variant & HIGHER), loose = never(terms);
    if (element->variant & PASSES_NANS)
        bits = qc_select(terms, qc_or(terms, a_is_nan, b_is_nan), nan, bits);
    else
        bits = qc_select(terms, a_is_nan, b, qc_select(terms, b_is_nan, a, bits));
    if (element->variant & OF_2008) {
        loose = qc_or(terms, qc_ll_may_signal(terms, &x[0]), qc_ll_may_signal(terms, &x[1]));
        bits = qc_select(terms, qc_and(terms, loose, qc_ll_choice_here(self, QC_LL_SIGNAL_WINS)), nan, bits);
    }
    qc_ll_scalar result =
        result_of(self, element, flushed_output(self, type, (rounded){.bits = bits}, &loose), x, 2);
    qc_ll_also(terms, &result.loose, loose);
    if (element->variant & OF_2008)
        qc_ll_also(terms, &result.any_sign,
                   qc_and(terms, qc_ll_is_float_zero(terms, qc_or(terms, a, b)), qc_differ(terms, a, b)));
    loosen_zero(terms, &result, x, 2);
    return result;
}

/* A predicate has a bit for each of equal, greater, less and unordered. */
qc_ll_scalar qc_ll_float_comparison(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_terms *terms = self->terms;
    const qc_ll_scalar x[] = {operand(self, element, 0), operand(self, element, 1)};
    qc_ll_type type = x->type;
    qc_term a = x[0].bits, b = x[1].bits, holds = never(terms);
    bool is_unordered = element->variant & LLVMRealUNO;
    int ordered = (is_unordered ? ~element->variant : element->variant) & LLVMRealORD;
    const qc_term relations[] = {qc_ll_compare(terms, QC_FLOAT_EQUAL, type, a, b),
                                 qc_ll_compare(terms, QC_FLOAT_LESS, type, b, a),
                                 qc_ll_compare(terms, QC_FLOAT_LESS, type, a, b)};
    for (unsigned i = 0; i < QC_COUNT(relations); i++)
        if (ordered >> i & 1)
            qc_ll_also(terms, &holds, relations[i]);
    return qc_ll_derived(terms, element->type, is_unordered ? qc_not(terms, holds) : holds, x, 2);
}

static qc_ll_scalar classify(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_terms *terms = self->terms;
    const qc_ll_scalar *x = element->x;
    qc_term bits = qc_select(terms, x->any_payload, qc_ll_quieted(terms, x->type, x->bits), x->bits);
    qc_ll_scalar result =
        qc_ll_derived(terms, element->type, qc_ll_is_in_class(terms, x->type, bits, x[1].bits), x, 2);
    qc_ll_also(terms, &result.loose,
               qc_or(terms, is_either_zero(terms, x), qc_and(terms, x->any_payload, x->signals)));
    return result;
}

/* ---- Conversions ---- */

static qc_ll_scalar to_integer(qc_ll_lowering *self, const qc_ll_element *element, bool is_signed,
                               bool saturates) {
    qc_terms *terms = self->terms;
    qc_ll_scalar x = element->x[0];
    unsigned width = element->type.width;
    qc_ll_apply_flags(terms, element->step->flags, &x);
    qc_ll_truncation whole = qc_ll_to_integer(terms, x.type, x.bits, width, is_signed);
    qc_ll_scalar result = qc_ll_derived(terms, element->type, whole.bits, &x, 1);
    if (!saturates) {
        qc_ll_also(terms, &result.poison,
                   qc_or(terms, whole.nan, qc_or(terms, whole.too_low, whole.too_high)));
        return result;
    }
    uint64_t most = qc_mask(width) >> is_signed;
    qc_term bits = qc_select(terms, whole.too_high, qc_constant(terms, width, most), whole.bits);
    bits = qc_select(terms, whole.too_low, qc_constant(terms, width, ~most), bits);
    result.bits = result.exact = qc_select(terms, whole.nan, qc_constant(terms, width, 0), bits);
    return result;
}

/* The variant says whether it is signed. */
static qc_ll_scalar to_saturated_integer(qc_ll_lowering *self, const qc_ll_element *element) {
    return to_integer(self, element, element->variant, true);
}

static qc_ll_scalar from_integer(const qc_ll_lowering *self, const qc_ll_element *element, bool is_signed) {
    qc_terms *terms = self->terms;
    const qc_ll_scalar *x = element->x;
    qc_term bits = qc_ll_from_integer(terms, element->type, x->bits, is_signed);
    qc_ll_scalar result = qc_ll_derived(terms, element->type, bits, x, 1);
    if (!is_signed && LLVMGetNNeg(element->step->instruction))
        qc_ll_also(terms, &result.poison, qc_ll_top_bit(terms, x->bits));
    qc_ll_apply_flags(terms, element->step->flags, &result);
    return result;
}

static qc_ll_scalar to_other_float(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_terms *terms = self->terms;
    const qc_ll_scalar x = operand(self, element, 0);
    qc_ll_type type = element->type;
    bool narrows = element->variant == LLVMFPTrunc;
    rounded bits = {.bits = qc_ll_convert(terms, x.type, type, x.bits)};
    if (narrows && type.kind == QC_LL_FLOAT && denormals_of(self, type).flushes_outputs)
        bits.doubled = qc_ll_convert(terms, x.type, type, twice(terms, x.type, x.bits));
    qc_ll_scalar result = rounded_result(self, element, bits, &x, 1, narrows ? LLVMFastMathApproxFunc : 0);
    if (narrows && x.contracts) /* the operation before may leave its rounding to this one */
        result.loose = qc_constant(terms, 1, 1);
    keep_sign_of_zero(terms, &result, &x);
    for (unsigned i = 0; !narrows && i < 2 && x.factors[i]; i++)
        result.factors[i] = qc_ll_widen(terms, x.type, x.factors[i], type.width);
    result.contracts |= x.contracts;
    return result;
}

qc_ll_scalar qc_ll_float_cast(qc_ll_lowering *self, const qc_ll_element *element) {
    switch (element->variant) {
    case LLVMFPToUI: return to_integer(self, element, false, false);
    case LLVMFPToSI: return to_integer(self, element, true, false);
    case LLVMUIToFP: return from_integer(self, element, false);
    case LLVMSIToFP: return from_integer(self, element, true);
    default: return to_other_float(self, element);
    }
}

const qc_ll_intrinsic qc_ll_float_intrinsics[] = {
    {"fma", multiply_add, .variant = false},
    {"fmuladd", multiply_add, .variant = true},
    {"sqrt", .operation = square_root},
    {"floor", integral, .variant = QC_ROUND_DOWN},
    {"ceil", integral, .variant = QC_ROUND_UP},
    {"trunc", integral, .variant = QC_ROUND_TO_ZERO},
    {"rint", integral, .variant = QC_ROUND_NEAREST},
    {"nearbyint", integral, .variant = QC_ROUND_NEAREST},
    {"roundeven", integral, .variant = QC_ROUND_NEAREST},
    {"round", integral, .variant = ROUND_HALF_AWAY},
    {"ldexp", .operation = scale},
    {"frexp", .whole = split_exponent},
    {"canonicalize", .operation = canonicalize},
    {"fabs", set_sign, .variant = false},
    {"copysign", set_sign, .variant = true},
    {"minnum", extreme, .variant = OF_2008},
    {"maxnum", extreme, .variant = OF_2008 | HIGHER},
    {"minimum", extreme, .variant = PASSES_NANS},
    {"maximum", extreme, .variant = PASSES_NANS | HIGHER},
    {"minimumnum", extreme, .variant = 0},
    {"maximumnum", extreme, .variant = HIGHER},
    {"is.fpclass", .operation = classify},
    {"amdgcn.class", .operation = classify},
    {"fptoui.sat", to_saturated_integer, .variant = false},
    {"fptosi.sat", to_saturated_integer, .variant = true},
    {0},
};
