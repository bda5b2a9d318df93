/* Sends each instruction to its meaning, and has those that only move scalars about: select, freeze, and the
 * operations on vectors and aggregates. */
#include <string.h>

#include "prove/llvm/lowering.h"
#include "prove/llvm/query.h"

qc_ll_value qc_ll_single(qc_ll_lowering *self, qc_ll_scalar scalar) {
    qc_ll_value value = {0};
    QC_PUSH(self->arena, &value, scalar);
    return value;
}

qc_ll_value qc_ll_each(qc_ll_lowering *self, const qc_ll_step *step, qc_ll_operation *operation,
                       int variant) {
    qc_ll_value result = {0};
    for (size_t i = 0; i < step->shape.count; i++) {
        qc_ll_element element = {.step = step, .variant = variant, .type = step->shape.items[i]};
        for (unsigned k = 0; k < step->count && k < QC_COUNT(element.x); k++)
            element.x[k] = step->operands[k].items[step->operands[k].count == 1 ? 0 : i];
        QC_PUSH(self->arena, &result, operation(self, &element));
    }
    return result;
}

void qc_ll_forbid_escape(qc_ll_lowering *self, const qc_ll_scalar *scalar) {
    if (!qc_is(self->terms, scalar->in_alloca, 0))
        qc_ll_refuse(self, "the address of an alloca as a value");
}

/* ---- Choosing ---- */

/* A result that depends on which scalar a condition or an index picks. */
static qc_ll_scalar picked_by(qc_terms *terms, qc_ll_scalar result, const qc_ll_scalar *picker) {
    qc_ll_also(terms, &result.poison, picker->poison);
    qc_ll_also(terms, &result.loose, picker->loose);
    if (result.ideal)
        qc_ll_also(terms, &result.loose_beyond, picker->loose);
    return result;
}

static qc_ll_scalar select_one(qc_ll_lowering *self, const qc_ll_element *element) {
    const qc_ll_scalar *x = element->x;
    qc_ll_scalar result = picked_by(self->terms, qc_ll_choose(self->terms, x[0].bits, &x[1], &x[2]), &x[0]);
    qc_ll_apply_flags(self->terms, element->step->flags, &result);
    return result;
}

static bool only_leaves_the_function(const qc_ll_lowering *self, LLVMValueRef instruction) {
    LLVMUseRef use = LLVMGetFirstUse(instruction);
    if (!use || LLVMGetNextUse(use) || self->depth)
        return false;
    return LLVMIsAReturnInst(LLVMGetUser(use)) != NULL;
}

/* All uses of a frozen value see the same bits, so it counts as any value only if it has no other use. */
static qc_ll_scalar freeze(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_terms *terms = self->terms;
    qc_ll_scalar result = element->x[0];
    qc_term is_arbitrary = qc_or(terms, result.poison, result.undef);
    result.poison = result.undef = qc_constant(terms, 1, 0);
    if (only_leaves_the_function(self, element->step->instruction))
        result.undef = is_arbitrary;
    qc_ll_also(terms, &result.loose, is_arbitrary);
    result.ideal = QC_NO_TERM;
    return result;
}

static qc_ll_scalar first_operand(qc_ll_lowering *self, const qc_ll_element *element) {
    (void)self;
    return element->x[0];
}

/* ---- Vectors and aggregates ---- */

static qc_term names_element(qc_terms *terms, const qc_ll_scalar *index, size_t element) {
    return qc_binary_with(terms, QC_EQUAL, qc_resize(terms, index->bits, 64, false), element);
}

static qc_ll_scalar checked_index(qc_terms *terms, qc_ll_scalar index, size_t count) {
    qc_term exists = qc_binary_with(terms, QC_BELOW, qc_resize(terms, index.bits, 64, false), count);
    qc_ll_also(terms, &index.poison, qc_or(terms, index.undef, qc_not(terms, exists)));
    return index;
}

static qc_ll_value extract_element(qc_ll_lowering *self, const qc_ll_step *step) {
    const qc_ll_value *vector = &step->operands[0];
    qc_ll_scalar index = checked_index(self->terms, step->operands[1].items[0], vector->count);
    qc_ll_scalar result = vector->items[0];
    for (size_t i = 1; i < vector->count; i++)
        result = qc_ll_choose(self->terms, names_element(self->terms, &index, i), &vector->items[i], &result);
    return qc_ll_single(self, picked_by(self->terms, result, &index));
}

static qc_ll_value insert_element(qc_ll_lowering *self, const qc_ll_step *step) {
    const qc_ll_value *vector = &step->operands[0];
    qc_ll_scalar index = checked_index(self->terms, step->operands[2].items[0], vector->count);
    qc_ll_value result = {0};
    for (size_t i = 0; i < vector->count; i++) {
        qc_ll_scalar element = qc_ll_choose(self->terms, names_element(self->terms, &index, i),
                                            step->operands[1].items, &vector->items[i]);
        QC_PUSH(self->arena, &result, picked_by(self->terms, element, &index));
    }
    return result;
}

static qc_ll_value shuffle(qc_ll_lowering *self, const qc_ll_step *step) {
    qc_ll_value result = {0};
    size_t count = step->operands[0].count;
    for (unsigned i = 0; i < step->shape.count; i++) {
        int from = LLVMGetMaskValue(step->instruction, i);
        if (from == LLVMGetUndefMaskElem())
            QC_PUSH(self->arena, &result, qc_ll_poison(self->terms, step->shape.items[i]));
        else
            QC_PUSH(self->arena, &result, step->operands[(size_t)from / count].items[(size_t)from % count]);
    }
    return result;
}

/* How many scalars of an aggregate come before the member that the instruction names. */
static size_t member_position(const qc_ll_lowering *self, LLVMValueRef instruction) {
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    size_t position = 0;
    for (unsigned level = 0; level < LLVMGetNumIndices(instruction); level++) {
        unsigned index = LLVMGetIndices(instruction)[level];
        bool is_structure = LLVMGetTypeKind(type) == LLVMStructTypeKind;
        for (unsigned i = 0; i < index; i++) {
            qc_ll_shape shape;
            qc_ll_shape_of(self->arena, self->entry->layout,
                           is_structure ? LLVMStructGetTypeAtIndex(type, i) : LLVMGetElementType(type),
                           &shape);
            position += shape.count;
        }
        type = is_structure ? LLVMStructGetTypeAtIndex(type, index) : LLVMGetElementType(type);
    }
    return position;
}

static qc_ll_value extract_member(const qc_ll_lowering *self, const qc_ll_step *step) {
    qc_ll_value result = {0};
    size_t position = member_position(self, step->instruction);
    for (size_t i = 0; i < step->shape.count; i++)
        QC_PUSH(self->arena, &result, step->operands[0].items[position + i]);
    return result;
}

static qc_ll_value insert_member(const qc_ll_lowering *self, const qc_ll_step *step) {
    qc_ll_value result = {0};
    size_t position = member_position(self, step->instruction);
    for (size_t i = 0; i < step->shape.count; i++) {
        bool is_inside = i >= position && i - position < step->operands[1].count;
        QC_PUSH(self->arena, &result,
                is_inside ? step->operands[1].items[i - position] : step->operands[0].items[i]);
    }
    return result;
}

static qc_ll_value bit_cast(qc_ll_lowering *self, const qc_ll_step *step) {
    const qc_ll_value *from = &step->operands[0];
    if (from->count == step->shape.count && from->items->type.kind == step->shape.items->kind)
        return *from;
    return qc_ll_regroup(self->arena, self->terms, from, &step->shape);
}

/* ---- Calls ---- */

static qc_ll_value assume(qc_ll_lowering *self, const qc_ll_step *step, int variant) {
    (void)variant;
    if (LLVMGetNumOperandBundles(step->instruction))
        qc_ll_refuse(self, "llvm.assume with an operand bundle");
    qc_ll_require_defined(self, step->operands[0].items);
    qc_ll_undefined_if(self, qc_not(self->terms, step->operands[0].items->bits));
    return (qc_ll_value){0};
}

static qc_ll_value do_nothing(qc_ll_lowering *self, const qc_ll_step *step, int variant) {
    (void)self;
    (void)step;
    (void)variant;
    return (qc_ll_value){0};
}

static const qc_ll_intrinsic other_intrinsics[] = {
    {"assume", .whole = assume},
    {"donothing", .whole = do_nothing},
    {"sideeffect", .whole = do_nothing},
    {"experimental.noalias.scope.decl", .whole = do_nothing},
    {"amdgcn.sched.barrier", .whole = do_nothing},
    {"amdgcn.sched.group.barrier", .whole = do_nothing},
    {"expect", .operation = first_operand},
    {"arithmetic.fence", .operation = first_operand},
    {0},
};

static const qc_ll_intrinsic *find_intrinsic(const char *name) {
    const qc_ll_intrinsic *const tables[] = {qc_ll_integer_intrinsics, qc_ll_float_intrinsics,
                                             qc_ll_memory_intrinsics, other_intrinsics};
    for (size_t i = 0; i < QC_COUNT(tables); i++)
        for (const qc_ll_intrinsic *each = tables[i]; each->name; each++)
            if (qc_equal(each->name, name))
                return each;
    return NULL;
}

/* An intrinsic's name without its types is the shortest start of it that LLVM takes for the same one. */
static const char *base_name(qc_arena *arena, LLVMValueRef intrinsic) {
    const char *name = qc_ll_name(intrinsic);
    size_t start = strlen("llvm."), end = start + strcspn(name + start, ".");
    while (name[end] &&
           LLVMLookupIntrinsicID(qc_substring(arena, name, end), end) != LLVMGetIntrinsicID(intrinsic))
        end += 1 + strcspn(name + end + 1, ".");
    return qc_substring(arena, name + start, end - start);
}

/* A reduction of integers, or a minimum or maximum of floats, is its operation on each element in turn. */
static bool reduce(qc_ll_lowering *self, const qc_ll_step *step, qc_ll_value *result) {
    static const struct {
        const char *name, *intrinsic;
        int opcode; /* where there is no intrinsic */
    } reductions[] = {{"add", NULL, LLVMAdd},
                      {"mul", NULL, LLVMMul},
                      {"and", NULL, LLVMAnd},
                      {"or", NULL, LLVMOr},
                      {"xor", NULL, LLVMXor},
                      {"smin", .intrinsic = "smin"},
                      {"smax", .intrinsic = "smax"},
                      {"umin", .intrinsic = "umin"},
                      {"umax", .intrinsic = "umax"},
                      {"fmin", .intrinsic = "minnum"},
                      {"fmax", .intrinsic = "maxnum"},
                      {"fminimum", .intrinsic = "minimum"},
                      {"fmaximum", .intrinsic = "maximum"}};
    if (!qc_starts_with(step->name, "vector.reduce."))
        return false;
    for (size_t i = 0; i < QC_COUNT(reductions); i++) {
        if (!qc_equal(step->name + strlen("vector.reduce."), reductions[i].name))
            continue;
        qc_ll_intrinsic how = {.operation = qc_ll_integer_arithmetic, .variant = reductions[i].opcode};
        if (reductions[i].intrinsic)
            how = *find_intrinsic(reductions[i].intrinsic);
        qc_ll_element element = {step, how.variant, step->shape.items[0], {step->operands->items[0]}};
        for (size_t k = 1; k < step->operands->count; k++) {
            element.x[1] = step->operands->items[k];
            element.x[0] = how.operation(self, &element);
        }
        *result = qc_ll_single(self, element.x[0]);
        return true;
    }
    return false;
}

static qc_ll_value call_intrinsic(qc_ll_lowering *self, const qc_ll_step *step) {
    const qc_ll_intrinsic *intrinsic = find_intrinsic(step->name);
    if (intrinsic && intrinsic->whole)
        return intrinsic->whole(self, step, intrinsic->variant);
    if (intrinsic)
        return qc_ll_each(self, step, intrinsic->operation, intrinsic->variant);
    qc_ll_value result = {0};
    if (!reduce(self, step, &result) && !qc_ll_amdgcn_intrinsic(self, step, &result))
        qc_ll_refuse(self, "the intrinsic llvm.%s", step->name);
    return result;
}

static qc_ll_value call_function(qc_ll_lowering *self, const qc_ll_step *step, LLVMValueRef callee) {
    qc_ll_value result = {0};
    LLVMTypeRef type = LLVMGlobalGetValueType(callee);
    if (LLVMIsDeclaration(callee))
        qc_ll_refuse(self, "a call of @%s, which the file does not define", qc_ll_name(callee));
    else if (LLVMGetCalledFunctionType(step->instruction) != type || LLVMIsFunctionVarArg(type) ||
             LLVMGetInstructionCallConv(step->instruction) != LLVMGetFunctionCallConv(callee))
        qc_ll_refuse(self, "a call of @%s with other arguments than its own", qc_ll_name(callee));
    else if (self->depth == QC_LL_DEEPEST_CALL)
        qc_ll_refuse(self, "calls more than %d deep", QC_LL_DEEPEST_CALL);
    if (self->source->unsupported)
        return result;
    for (unsigned i = 1; i <= step->count; i++)
        self->calls_noalias |= qc_ll_attribute(callee, i, "noalias") != NULL;
    self->depth++;
    result = qc_ll_run_body(self, callee, step->operands);
    self->depth--;
    for (size_t i = 0; i < result.count; i++)
        qc_ll_apply_flags(self->terms, step->flags, &result.items[i]);
    return result;
}

static qc_ll_value call(qc_ll_lowering *self, qc_ll_step *step) {
    LLVMValueRef callee = LLVMGetCalledValue(step->instruction);
    if (!LLVMIsAFunction(callee)) {
        qc_ll_refuse(self, LLVMIsAInlineAsm(callee) ? "inline assembly" : "an indirect call");
        return (qc_ll_value){0};
    }
    qc_ll_value *operands = qc_copy(self->arena, step->operands, (step->count + 1) * sizeof *operands);
    for (unsigned i = 0; i < step->count; i++)
        qc_ll_apply_attributes(self, step->instruction, i + 1, &operands[i]);
    step->operands = operands;
    unsigned id = LLVMGetIntrinsicID(callee);
    step->name = id ? base_name(self->arena, callee) : NULL;
    qc_ll_value result = id ? call_intrinsic(self, step) : call_function(self, step, callee);
    qc_ll_apply_attributes(self, step->instruction, LLVMAttributeReturnIndex, &result);
    qc_ll_apply_metadata(self, step->instruction, &result);
    return result;
}

static qc_ll_value refuse_instruction(qc_ll_lowering *self, LLVMValueRef instruction) {
    const char *text = qc_ll_printed(self->arena, instruction), *equals = strstr(text, " = ");
    text = equals && *text == '%' ? equals + strlen(" = ") : text;
    qc_ll_refuse(self, "the instruction %.*s", (int)strcspn(text, " "), text);
    return (qc_ll_value){0};
}

qc_ll_value qc_ll_instruction(qc_ll_lowering *self, qc_ll_step *step) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(step->instruction);
    switch (opcode) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMURem:
    case LLVMSRem:
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr:
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor: return qc_ll_each(self, step, qc_ll_integer_arithmetic, (int)opcode);
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMPtrToInt:
    case LLVMIntToPtr: return qc_ll_each(self, step, qc_ll_integer_cast, (int)opcode);
    case LLVMFNeg:
    case LLVMFAdd:
    case LLVMFSub:
    case LLVMFMul:
    case LLVMFDiv: return qc_ll_each(self, step, qc_ll_float_arithmetic, (int)opcode);
    case LLVMFPToUI:
    case LLVMFPToSI:
    case LLVMUIToFP:
    case LLVMSIToFP:
    case LLVMFPTrunc:
    case LLVMFPExt: return qc_ll_each(self, step, qc_ll_float_cast, (int)opcode);
    case LLVMICmp: return qc_ll_each(self, step, qc_ll_integer_comparison, 0);
    case LLVMFCmp:
        return qc_ll_each(self, step, qc_ll_float_comparison, (int)LLVMGetFCmpPredicate(step->instruction));
    case LLVMSelect: return qc_ll_each(self, step, select_one, 0);
    case LLVMFreeze: return qc_ll_each(self, step, freeze, 0);
    case LLVMAddrSpaceCast: return qc_ll_each(self, step, qc_ll_cast_address_space, 0);
    case LLVMBitCast: return bit_cast(self, step);
    case LLVMExtractElement: return extract_element(self, step);
    case LLVMInsertElement: return insert_element(self, step);
    case LLVMShuffleVector: return shuffle(self, step);
    case LLVMExtractValue: return extract_member(self, step);
    case LLVMInsertValue: return insert_member(self, step);
    case LLVMAlloca: return qc_ll_allocate(self, step, 0);
    case LLVMGetElementPtr: return qc_ll_element_address(self, step, 0);
    case LLVMLoad: return qc_ll_load(self, step, 0);
    case LLVMStore: return qc_ll_store_value(self, step, 0);
    case LLVMCall: return call(self, step);
    default: return refuse_instruction(self, step->instruction);
    }
}
