/* Flattens types to scalars, and carries the marks of a scalar through choices and changes of shape. */
#include "prove/llvm/value.h"

#include "prove/llvm/format.h"

static bool scalar_type_of(LLVMTypeRef type, qc_ll_type *scalar) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMIntegerTypeKind:
        *scalar = (qc_ll_type){.kind = QC_LL_INTEGER, .width = LLVMGetIntTypeWidth(type)};
        return scalar->width <= 64;
    case LLVMHalfTypeKind: *scalar = (qc_ll_type){.kind = QC_LL_FLOAT, .width = 16}; return true;
    case LLVMBFloatTypeKind: *scalar = (qc_ll_type){.kind = QC_LL_BFLOAT, .width = 16}; return true;
    case LLVMFloatTypeKind: *scalar = (qc_ll_type){.kind = QC_LL_FLOAT, .width = 32}; return true;
    case LLVMDoubleTypeKind: *scalar = (qc_ll_type){.kind = QC_LL_FLOAT, .width = 64}; return true;
    case LLVMPointerTypeKind: {
        unsigned space = LLVMGetPointerAddressSpace(type);
        bool is_narrow = space == QC_LL_LOCAL || space == QC_LL_PRIVATE;
        *scalar = (qc_ll_type){.kind = QC_LL_POINTER, .width = is_narrow ? 32 : 64, .space = space};
        return is_narrow || space == QC_LL_FLAT || space == QC_LL_GLOBAL || space == QC_LL_CONSTANT;
    }
    default: return false;
    }
}

typedef struct {
    qc_arena *arena;
    LLVMTargetDataRef layout;
    qc_ll_shape *shape;
    unsigned visits; /* empty structures add no scalars, so those alone would not bound the work */
} flattener;

static bool flatten(flattener *self, LLVMTypeRef type, uint64_t offset) {
    if (++self->visits > 4 * QC_LL_MOST_SCALARS)
        return false;
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMStructTypeKind) {
        if (LLVMIsOpaqueStruct(type) || !LLVMTypeIsSized(type))
            return false;
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            if (!flatten(self, LLVMStructGetTypeAtIndex(type, i),
                         offset + 8 * LLVMOffsetOfElement(self->layout, type, i)))
                return false;
        return true;
    }
    if (kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind) {
        LLVMTypeRef element = LLVMGetElementType(type);
        if (!LLVMTypeIsSized(element))
            return false;
        bool is_array = kind == LLVMArrayTypeKind;
        uint64_t count = is_array ? LLVMGetArrayLength2(type) : LLVMGetVectorSize(type);
        uint64_t stride = is_array ? 8 * LLVMABISizeOfType(self->layout, element)
                                   : LLVMSizeOfTypeInBits(self->layout, element);
        for (uint64_t i = 0; i < count; i++) {
            if (!flatten(self, element, offset + i * stride))
                return false;
            if (!is_array && self->shape->count)
                self->shape->items[self->shape->count - 1].element = (unsigned)i + 1;
        }
        return true;
    }
    qc_ll_type scalar;
    if (!scalar_type_of(type, &scalar) || self->shape->count == QC_LL_MOST_SCALARS)
        return false;
    scalar.offset = offset;
    QC_PUSH(self->arena, self->shape, scalar);
    return true;
}

bool qc_ll_shape_of(qc_arena *arena, LLVMTargetDataRef layout, LLVMTypeRef type, qc_ll_shape *shape) {
    *shape = (qc_ll_shape){0};
    flattener self = {arena, layout, shape, 0};
    return LLVMGetTypeKind(type) == LLVMVoidTypeKind || flatten(&self, type, 0);
}

const char *qc_ll_type_name(qc_arena *arena, LLVMTypeRef type) {
    char *printed = LLVMPrintTypeToString(type);
    const char *name = qc_format(arena, "%.100s", printed);
    LLVMDisposeMessage(printed);
    return name;
}

qc_ll_scalar qc_ll_plain(qc_terms *terms, qc_ll_type type, qc_term bits) {
    qc_term never = qc_constant(terms, 1, 0);
    return (qc_ll_scalar){.type = type,
                          .bits = bits,
                          .exact = bits,
                          .poison = never,
                          .undef = never,
                          .loose = never,
                          .any_sign = never,
                          .any_payload = never,
                          .signals = never,
                          .origin = bits,
                          .in_alloca = never};
}

qc_ll_scalar qc_ll_poison(qc_terms *terms, qc_ll_type type) {
    qc_ll_scalar scalar = qc_ll_plain(terms, type, qc_constant(terms, type.width, 0));
    scalar.poison = qc_constant(terms, 1, 1);
    return scalar;
}

qc_ll_scalar qc_ll_undef(qc_terms *terms, qc_ll_type type) {
    qc_ll_scalar scalar = qc_ll_plain(terms, type, qc_constant(terms, type.width, 0));
    scalar.undef = scalar.loose = qc_constant(terms, 1, 1);
    return scalar;
}

qc_ll_scalar qc_ll_derived(qc_terms *terms, qc_ll_type type, qc_term bits, const qc_ll_scalar *operands,
                           size_t count) {
    qc_ll_scalar result = qc_ll_plain(terms, type, bits);
    for (size_t i = 0; i < count; i++) {
        qc_ll_also(terms, &result.poison, operands[i].poison);
        qc_ll_also(terms, &result.loose, operands[i].loose);
    }
    return result;
}

qc_ll_scalar qc_ll_choose(qc_terms *terms, qc_term condition, const qc_ll_scalar *then,
                          const qc_ll_scalar *otherwise) {
    uint64_t settled;
    if (qc_is_constant(terms, condition, &settled))
        return settled ? *then : *otherwise;
#define CHOOSE(member) .member = qc_select(terms, condition, then->member, otherwise->member)
    return (qc_ll_scalar){.type = then->type,
                          CHOOSE(bits),
                          CHOOSE(exact),
                          CHOOSE(poison),
                          CHOOSE(undef),
                          CHOOSE(loose),
                          CHOOSE(any_sign),
                          CHOOSE(any_payload),
                          CHOOSE(signals),
                          CHOOSE(origin),
                          CHOOSE(in_alloca),
                          .contracts = then->contracts || otherwise->contracts};
#undef CHOOSE
}

qc_ll_scalar qc_ll_as_integer(qc_terms *terms, const qc_ll_scalar *scalar) {
    const qc_ll_type type = {.kind = QC_LL_INTEGER, .width = scalar->type.width};
    qc_ll_scalar result = qc_ll_derived(terms, type, scalar->exact, scalar, 1);
    result.undef = scalar->undef;
    qc_ll_also(terms, &result.loose, qc_or(terms, scalar->any_sign, scalar->any_payload));
    return result;
}

/* The bits of a value from `low` up, as one scalar. */
static qc_ll_scalar gather(qc_terms *terms, const qc_ll_value *value, unsigned low, qc_ll_type type) {
    qc_ll_scalar result = qc_ll_plain(terms, type, QC_NO_TERM);
    result.undef = qc_constant(terms, 1, 1);
    unsigned start = 0, high = low + type.width;
    for (size_t i = 0; i < value->count; start += value->items[i++].type.width) {
        unsigned end = start + value->items[i].type.width;
        if (end <= low || start >= high)
            continue;
        qc_ll_scalar part = qc_ll_as_integer(terms, &value->items[i]);
        unsigned from = start > low ? start : low, to = end < high ? end : high;
        qc_term bits = qc_extract(terms, part.bits, from - start, to - from);
        result.bits = result.bits ? qc_binary(terms, QC_CONCATENATE, bits, result.bits) : bits;
        qc_ll_also(terms, &result.poison, part.poison);
        qc_ll_also(terms, &result.loose, part.loose);
        result.undef = qc_and(terms, result.undef, part.undef);
    }
    result.exact = result.origin = result.bits;
    return result;
}

qc_ll_value qc_ll_regroup(qc_arena *arena, qc_terms *terms, const qc_ll_value *value,
                          const qc_ll_shape *shape) {
    qc_ll_value result = {0};
    unsigned low = 0;
    for (size_t i = 0; i < shape->count; low += shape->items[i++].width)
        QC_PUSH(arena, &result, gather(terms, value, low, shape->items[i]));
    return result;
}

/* The language reference measures the error in the units of the last place at the ideal result. */
static qc_term is_within_tolerance(qc_terms *terms, const qc_ll_scalar *scalar, qc_term actual) {
    const qc_ll_type wide = {.kind = QC_LL_FLOAT, .width = 64};
    const qc_float_format format = qc_ll_format(wide);
    qc_term negated = qc_binary_with(terms, QC_XOR, scalar->ideal, format.sign);
    qc_term widened = qc_ll_widen(terms, scalar->type, actual, 64);
    qc_term error = qc_ll_compute(terms, QC_FLOAT_ADD, 64, (qc_term[]){widened, negated}, QC_ROUND_NEAREST);
    double share = scalar->ulps / (double)((uint64_t)1 << qc_ll_format(scalar->type).fraction_bits);
    qc_term factors[] = {qc_binary_with(terms, QC_AND, scalar->ideal, format.infinity),
                         qc_ll_double(terms, share)};
    qc_term most = qc_ll_compute(terms, QC_FLOAT_MULTIPLY, 64, factors, QC_ROUND_NEAREST);
    qc_term is_near = qc_not(
        terms, qc_binary(terms, QC_BELOW, qc_ll_magnitude(terms, most), qc_ll_magnitude(terms, error)));
    return qc_and(terms, qc_ll_is_finite(terms, scalar->type, scalar->bits), is_near);
}

static qc_term allows_float(qc_terms *terms, const qc_ll_scalar *scalar, qc_term actual) {
    qc_term same_sign =
        qc_binary(terms, QC_EQUAL, qc_ll_top_bit(terms, actual), qc_ll_top_bit(terms, scalar->bits));
    qc_term same_magnitude =
        qc_binary(terms, QC_EQUAL, qc_ll_magnitude(terms, actual), qc_ll_magnitude(terms, scalar->bits));
    qc_term is_quiet = qc_extract(terms, actual, qc_ll_format(scalar->type).fraction_bits - 1, 1);
    qc_term is_such_a_nan =
        qc_and(terms, qc_ll_is_nan(terms, scalar->type, actual), qc_or(terms, is_quiet, scalar->signals));
    qc_term allowed = qc_and(terms, qc_or(terms, same_sign, scalar->any_sign),
                             qc_select(terms, scalar->any_payload, is_such_a_nan, same_magnitude));
    if (scalar->ideal)
        qc_ll_also(terms, &allowed, is_within_tolerance(terms, scalar, actual));
    return allowed;
}

qc_term qc_ll_allows(qc_terms *terms, const qc_ll_scalar *scalar, qc_term actual) {
    qc_term allowed = qc_binary(terms, QC_EQUAL, scalar->bits, actual);
    if (scalar->ideal || !qc_is(terms, scalar->any_sign, 0) || !qc_is(terms, scalar->any_payload, 0))
        qc_ll_also(terms, &allowed, allows_float(terms, scalar, actual));
    return qc_or(terms, qc_or(terms, scalar->poison, scalar->undef), allowed);
}

qc_term qc_ll_may_allow_more(const qc_ll_scalar *scalar) {
    return scalar->ideal ? scalar->loose_beyond : scalar->loose;
}
