/* The attributes and metadata that promise something of a value. */
#include <stdlib.h>
#include <string.h>

#include "prove/llvm/lowering.h"
#include "prove/llvm/query.h"

static qc_term is_in_range(qc_terms *terms, qc_term a, uint64_t low, uint64_t high) {
    return qc_binary_with(terms, QC_BELOW, qc_binary_with(terms, QC_SUBTRACT, a, low), high - low);
}

/* The C API has no reader for a range, so it is printed as "range(i32 LOW, HIGH)" on a function of its own.
 */
static void read_range(LLVMContextRef context, LLVMAttributeRef attribute, uint64_t *low, uint64_t *high) {
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", context);
    LLVMValueRef function =
        LLVMAddFunction(module, "f", LLVMFunctionType(LLVMInt64TypeInContext(context), NULL, 0, false));
    LLVMAddAttributeAtIndex(function, LLVMAttributeReturnIndex, attribute);
    char *printed = LLVMPrintValueToString(function), *rest = strstr(printed, "range(");
    if (rest) {
        *low = (uint64_t)strtoll(rest + strcspn(rest, " "), &rest, 10);
        *high = (uint64_t)strtoll(rest + 1, NULL, 10);
    }
    LLVMDisposeMessage(printed);
    LLVMDisposeModule(module);
}

typedef struct {
    bool has_range, not_null, no_undef;
    uint64_t low, high, alignment, excluded_classes;
} promises;

static void keep(qc_ll_lowering *self, const promises *promised, qc_ll_value *value) {
    qc_terms *terms = self->terms;
    value->items = qc_copy(self->arena, value->items, value->count * sizeof *value->items);
    value->capacity = value->count;
    for (size_t i = 0; i < value->count; i++) {
        qc_ll_scalar *x = &value->items[i];
        if (promised->has_range)
            qc_ll_also(terms, &x->poison,
                       qc_not(terms, is_in_range(terms, x->bits, promised->low, promised->high)));
        if (promised->not_null)
            qc_ll_also(terms, &x->poison, qc_ll_is_zero(terms, x->bits));
        if (promised->alignment)
            qc_ll_also(terms, &x->poison,
                       qc_not(terms, qc_ll_is_zero(terms, qc_binary_with(terms, QC_AND, x->bits,
                                                                         promised->alignment - 1))));
        if (promised->excluded_classes) {
            qc_term mask = qc_constant(terms, 32, promised->excluded_classes);
            qc_ll_also(terms, &x->poison, qc_ll_is_in_class(terms, x->type, x->exact, mask));
        }
        if (promised->no_undef)
            qc_ll_undefined_if(self, qc_or(terms, x->poison, x->undef));
    }
}

static uint64_t number_of(LLVMValueRef holder, unsigned index, const char *name) {
    LLVMAttributeRef attribute = qc_ll_attribute(holder, index, name);
    return attribute ? LLVMGetEnumAttributeValue(attribute) : 0;
}

void qc_ll_apply_attributes(qc_ll_lowering *self, LLVMValueRef holder, unsigned index, qc_ll_value *value) {
    static const char *const unsupported[] = {"byval", "inalloca", "preallocated", "swifterror", "nest"};
    if (!value->count)
        return;
    for (size_t i = 0; i < QC_COUNT(unsupported); i++)
        if (qc_ll_attribute(holder, index, unsupported[i]))
            qc_ll_refuse(self, "the attribute %s", unsupported[i]);
    bool is_dereferenceable = number_of(holder, index, "dereferenceable") != 0;
    promises promised = {.not_null = qc_ll_attribute(holder, index, "nonnull") ||
                                     (is_dereferenceable && value->items->type.space == QC_LL_FLAT),
                         .no_undef = qc_ll_attribute(holder, index, "noundef") || is_dereferenceable,
                         .alignment = number_of(holder, index, "align"),
                         .excluded_classes = number_of(holder, index, "nofpclass")};
    LLVMAttributeRef range = qc_ll_attribute(holder, index, "range");
    promised.has_range = range != NULL;
    if (range)
        read_range(LLVMGetTypeContext(LLVMTypeOf(holder)), range, &promised.low, &promised.high);
    keep(self, &promised, value);
}

static uint64_t node_number(LLVMValueRef node, unsigned index) {
    LLVMValueRef number = qc_ll_node_operand(node, index);
    return number && LLVMIsAConstantInt(number) ? LLVMConstIntGetZExtValue(number) : 0;
}

void qc_ll_apply_metadata(qc_ll_lowering *self, LLVMValueRef instruction, qc_ll_value *value) {
    qc_terms *terms = self->terms;
    if (!value->count || !LLVMHasMetadata(instruction))
        return;
    LLVMValueRef ranges = qc_ll_metadata(instruction, "range");
    for (size_t i = 0; ranges && i < value->count; i++) {
        qc_ll_scalar *x = &value->items[i];
        qc_term inside = qc_constant(terms, 1, 0);
        for (unsigned k = 0; qc_ll_node_operand(ranges, k); k += 2)
            qc_ll_also(terms, &inside,
                       is_in_range(terms, x->bits, node_number(ranges, k), node_number(ranges, k + 1)));
        qc_ll_also(terms, &x->poison, qc_not(terms, inside));
    }
    const promises promised = {.not_null = qc_ll_metadata(instruction, "nonnull") != NULL,
                               .no_undef = qc_ll_metadata(instruction, "noundef") != NULL,
                               .alignment = node_number(qc_ll_metadata(instruction, "align"), 0),
                               .excluded_classes = node_number(qc_ll_metadata(instruction, "nofpclass"), 0)};
    keep(self, &promised, value);
}
