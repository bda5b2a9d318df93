/* Runs a function's blocks on symbolic values. Each block that control can come to next holds a path: the
 * condition for coming there, and the values so far. Paths that meet are merged. The waiting block that is
 * first in reverse postorder runs next, which unrolls loops. */
#include <llvm/Config/llvm-config.h>
#include <string.h>

#include "base/map.h"
#include "prove/llvm/lowering.h"
#include "prove/llvm/query.h"

void qc_ll_refuse(qc_ll_lowering *self, const char *format, ...) {
    if (self->source->unsupported)
        return;
    va_list arguments;
    va_start(arguments, format);
    self->source->unsupported = qc_format_list(self->arena, format, arguments);
    va_end(arguments);
}

void qc_ll_assume(qc_ll_lowering *self, const char *text) {
    qc_add_once(self->arena, &self->source->assumptions, text);
}

void qc_ll_undefined_if(qc_ll_lowering *self, qc_term condition) {
    qc_ll_also(self->terms, &self->source->undefined, qc_and(self->terms, self->reached, condition));
}

void qc_ll_wild_if(qc_ll_lowering *self, qc_term condition) {
    qc_ll_also(self->terms, &self->source->wild, qc_and(self->terms, self->reached, condition));
}

void qc_ll_require_defined(qc_ll_lowering *self, const qc_ll_scalar *scalar) {
    qc_ll_undefined_if(self, qc_or(self->terms, scalar->poison, scalar->undef));
    qc_ll_wild_if(self, scalar->loose);
}

qc_term qc_ll_choice_here(qc_ll_lowering *self, qc_ll_choice_kind kind) {
    if (!self->choices[kind]) {
        self->choices[kind] = qc_undefined(self->terms, 1);
        QC_PUSH(self->arena, &self->source->choices, (qc_ll_choice){kind, self->choices[kind]});
    }
    return self->choices[kind];
}

/* ---- Frames ---- */

typedef struct {
    qc_term reached;            /* QC_NO_TERM while no path waits here */
    const qc_ll_value **values; /* by slot; NULL for one that the path has not defined */
} path;

typedef struct {
    LLVMBasicBlockRef block;
    unsigned successors_seen;
    unsigned turns; /* how often it has run under a new condition */
    qc_term last_reached;
    bool visited;
    path waiting;
} block;

typedef struct {
    qc_ll_lowering *lowering;
    qc_map slots, blocks; /* from LLVM's pointers, to a size_t and to a block */
    size_t slot_count;
    QC_LIST(block *) postorder;
    const qc_ll_value *result; /* NULL until a path has returned */
} frame;

static void add_slot(frame *self, LLVMValueRef value) {
    size_t *slot = QC_NEW(self->lowering->arena, size_t);
    *slot = self->slot_count++;
    qc_map_add(&self->slots, (const void *)&value, sizeof(LLVMValueRef), slot);
}

static size_t slot_of(const frame *self, LLVMValueRef value) {
    return *(const size_t *)qc_map_find(&self->slots, (const void *)&value, sizeof(LLVMValueRef));
}

static block *block_of(const frame *self, LLVMBasicBlockRef key) {
    return qc_map_find(&self->blocks, (const void *)&key, sizeof(LLVMBasicBlockRef));
}

static void number_values(frame *self, LLVMValueRef function) {
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        add_slot(self, LLVMGetParam(function, i));
    for (LLVMBasicBlockRef each = LLVMGetFirstBasicBlock(function); each;
         each = LLVMGetNextBasicBlock(each)) {
        block *entry = QC_NEW(self->lowering->arena, block);
        entry->block = each;
        qc_map_add(&self->blocks, (const void *)&each, sizeof(LLVMBasicBlockRef), entry);
        for (LLVMValueRef step = LLVMGetFirstInstruction(each); step; step = LLVMGetNextInstruction(step))
            add_slot(self, step);
    }
}

static void order_blocks(frame *self, block *entry) {
    qc_arena *arena = self->lowering->arena;
    QC_LIST(block *) stack = {0};
    entry->visited = true;
    QC_PUSH(arena, &stack, entry);
    while (stack.count) {
        block *top = stack.items[stack.count - 1];
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(top->block);
        if (top->successors_seen == LLVMGetNumSuccessors(terminator)) {
            QC_PUSH(arena, &self->postorder, top);
            stack.count--;
            continue;
        }
        block *next = block_of(self, LLVMGetSuccessor(terminator, top->successors_seen++));
        if (!next->visited)
            QC_PUSH(arena, &stack, next);
        next->visited = true;
    }
}

/* ---- Operands ---- */

static bool shape_of(qc_ll_lowering *self, LLVMValueRef value, qc_ll_shape *shape) {
    if (qc_ll_shape_of(self->arena, self->entry->layout, LLVMTypeOf(value), shape))
        return true;
    qc_ll_refuse(self, "the type %s", qc_ll_type_name(self->arena, LLVMTypeOf(value)));
    return false;
}

static qc_ll_scalar scalar_constant(qc_ll_lowering *self, LLVMValueRef constant, qc_ll_type type) {
    if (LLVMIsPoison(constant))
        return qc_ll_poison(self->terms, type);
    if (LLVMIsUndef(constant))
        return qc_ll_undef(self->terms, type);
    if (LLVMIsAConstantFP(constant)) {
        LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(constant));
        constant = LLVMConstBitCast(constant, LLVMIntTypeInContext(context, type.width));
    }
    uint64_t bits = 0;
    if (LLVMIsAConstantInt(constant))
        bits = LLVMConstIntGetZExtValue(constant);
    else if (LLVMIsAGlobalValue(constant))
        qc_ll_refuse(self, "the address of the global @%s", qc_ll_name(constant));
    else if (!LLVMIsAConstantPointerNull(constant))
        qc_ll_refuse(self, "the constant expression %.100s", qc_ll_printed(self->arena, constant));
    return qc_ll_plain(self->terms, type, qc_constant(self->terms, type.width, bits));
}

static void add_constant(qc_ll_lowering *self, LLVMValueRef constant, const qc_ll_shape *shape,
                         qc_ll_value *value) {
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(constant));
    if (kind != LLVMVectorTypeKind && kind != LLVMArrayTypeKind && kind != LLVMStructTypeKind) {
        QC_PUSH(self->arena, value, scalar_constant(self, constant, shape->items[value->count]));
        return;
    }
    if (LLVMIsAConstantExpr(constant)) {
        qc_ll_refuse(self, "the constant expression %.100s", qc_ll_printed(self->arena, constant));
        return;
    }
    for (unsigned i = 0; !self->source->unsupported; i++) {
        LLVMValueRef element = LLVMGetAggregateElement(constant, i);
        if (!element)
            break;
        add_constant(self, element, shape, value);
    }
}

/* NULL if it is refused. */
static const qc_ll_value *value_of(const frame *self, const path *here, LLVMValueRef operand) {
    qc_ll_lowering *lowering = self->lowering;
    if (LLVMIsAInstruction(operand) || LLVMIsAArgument(operand))
        return here->values[slot_of(self, operand)];
    qc_ll_value *value = QC_NEW(lowering->arena, qc_ll_value);
    qc_ll_shape shape;
    if (LLVMGetValueKind(operand) == LLVMMetadataAsValueValueKind)
        return value;
    if (shape_of(lowering, operand, &shape))
        add_constant(lowering, operand, &shape, value);
    return lowering->source->unsupported ? NULL : value;
}

/* ---- Paths ---- */

/* A value that only one of two paths defines is not used after they meet. */
static const qc_ll_value *merged(qc_ll_lowering *self, qc_term condition, const qc_ll_value *then,
                                 const qc_ll_value *otherwise) {
    if (then == otherwise)
        return then;
    if (!then || !otherwise)
        return NULL;
    qc_ll_value *value = QC_NEW(self->arena, qc_ll_value);
    for (size_t i = 0; i < then->count; i++)
        QC_PUSH(self->arena, value,
                qc_ll_choose(self->terms, condition, &then->items[i], &otherwise->items[i]));
    return value;
}

static const qc_ll_value *phi_value(const frame *self, const path *here, LLVMValueRef phi,
                                    LLVMBasicBlockRef from) {
    qc_ll_lowering *lowering = self->lowering;
    unsigned i = 0;
    while (LLVMGetIncomingBlock(phi, i) != from)
        i++;
    const qc_ll_value *incoming = value_of(self, here, LLVMGetIncomingValue(phi, i));
    if (!incoming || !LLVMCanValueUseFastMathFlags(phi))
        return incoming;
    qc_ll_value *value = QC_NEW(lowering->arena, qc_ll_value);
    for (size_t k = 0; k < incoming->count; k++) {
        QC_PUSH(lowering->arena, value, incoming->items[k]);
        qc_ll_apply_flags(lowering->terms, LLVMGetFastMathFlags(phi), &value->items[k]);
    }
    return value;
}

static void take_edge(frame *self, const path *here, LLVMBasicBlockRef from, LLVMBasicBlockRef to,
                      qc_term condition) {
    qc_ll_lowering *lowering = self->lowering;
    qc_term reached = qc_and(lowering->terms, here->reached, condition);
    if (qc_is(lowering->terms, reached, 0))
        return;
    lowering->steps += (unsigned)(self->slot_count / 256); /* for the copy */
    const qc_ll_value **values = (const qc_ll_value **)qc_copy(lowering->arena, (const void *)here->values,
                                                               self->slot_count * sizeof(qc_ll_value *));
    for (LLVMValueRef phi = LLVMGetFirstInstruction(to); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi))
        values[slot_of(self, phi)] = phi_value(self, here, phi, from);
    path *waiting = &block_of(self, to)->waiting;
    if (!waiting->reached) {
        *waiting = (path){reached, values};
        return;
    }
    for (size_t i = 0; i < self->slot_count; i++)
        waiting->values[i] = merged(lowering, reached, values[i], waiting->values[i]);
    qc_ll_also(lowering->terms, &waiting->reached, reached);
}

static LLVMValueRef case_value(LLVMValueRef instruction, unsigned successor) {
#if LLVM_VERSION_MAJOR >= 22
    return LLVMGetSwitchCaseValue(instruction, successor);
#else
    return LLVMGetOperand(instruction, 2 * successor);
#endif
}

static void run_branch(frame *self, const path *here, LLVMValueRef branch) {
    qc_terms *terms = self->lowering->terms;
    LLVMBasicBlockRef from = LLVMGetInstructionParent(branch);
    bool is_switch = LLVMIsASwitchInst(branch) != NULL;
    qc_term to_first = qc_constant(terms, 1, 1);
    if (is_switch || LLVMIsConditional(branch)) {
        const qc_ll_value *tested =
            value_of(self, here, is_switch ? LLVMGetOperand(branch, 0) : LLVMGetCondition(branch));
        if (!tested)
            return;
        qc_ll_require_defined(self->lowering, tested->items);
        for (unsigned i = 1; i < LLVMGetNumSuccessors(branch); i++) {
            uint64_t wanted = is_switch ? LLVMConstIntGetZExtValue(case_value(branch, i)) : 0;
            qc_term matches = qc_binary_with(terms, QC_EQUAL, tested->items->bits, wanted);
            take_edge(self, here, from, LLVMGetSuccessor(branch, i), matches);
            to_first = qc_and(terms, to_first, qc_not(terms, matches));
        }
    }
    take_edge(self, here, from, LLVMGetSuccessor(branch, 0), to_first);
}

static void run_return(frame *self, const path *here, LLVMValueRef instruction) {
    if (!LLVMGetNumOperands(instruction))
        return;
    const qc_ll_value *value = value_of(self, here, LLVMGetOperand(instruction, 0));
    self->result = self->result ? merged(self->lowering, here->reached, value, self->result) : value;
}

static void run_step(const frame *self, path *here, LLVMValueRef instruction) {
    qc_ll_lowering *lowering = self->lowering;
    qc_ll_step step = {.instruction = instruction, .flags = lowering->entry->floats.flags};
    step.count = LLVMIsACallInst(instruction) ? LLVMGetNumArgOperands(instruction)
                                              : (unsigned)LLVMGetNumOperands(instruction);
    qc_ll_value *operands = QC_NEW_ARRAY(lowering->arena, qc_ll_value, step.count + 1);
    for (unsigned i = 0; i < step.count; i++) {
        const qc_ll_value *operand = value_of(self, here, LLVMGetOperand(instruction, i));
        if (!operand)
            return;
        operands[i] = *operand;
    }
    if (!shape_of(lowering, instruction, &step.shape))
        return;
    if (LLVMCanValueUseFastMathFlags(instruction))
        step.flags |= LLVMGetFastMathFlags(instruction);
    step.operands = operands;
    memset(lowering->choices, 0, sizeof lowering->choices);
    qc_ll_value *result = &operands[step.count];
    *result = qc_ll_instruction(lowering, &step);
    here->values[slot_of(self, instruction)] = result;
}

static void run_block(frame *self, block *current) {
    qc_ll_lowering *lowering = self->lowering;
    path here = current->waiting;
    current->waiting = (path){0};
    current->turns += here.reached != current->last_reached;
    current->last_reached = here.reached;
    if (current->turns > QC_LL_MOST_TURNS + 1) {
        qc_ll_also(lowering->terms, &lowering->source->beyond, here.reached);
        return;
    }
    LLVMValueRef instruction = LLVMGetFirstInstruction(current->block);
    for (; instruction && !lowering->source->unsupported; instruction = LLVMGetNextInstruction(instruction)) {
        lowering->reached = here.reached;
        if (++lowering->steps > QC_LL_MOST_STEPS)
            qc_ll_refuse(lowering, "more than %d instructions, with loops unrolled", QC_LL_MOST_STEPS);
        else if (LLVMIsABranchInst(instruction) || LLVMIsASwitchInst(instruction))
            run_branch(self, &here, instruction);
        else if (LLVMIsAReturnInst(instruction))
            run_return(self, &here, instruction);
        else if (LLVMIsAUnreachableInst(instruction))
            qc_ll_undefined_if(lowering, here.reached);
        else if (LLVMIsATerminatorInst(instruction))
            qc_ll_refuse(lowering, "the terminator %.40s", qc_ll_printed(lowering->arena, instruction));
        else if (!LLVMIsAPHINode(instruction))
            run_step(self, &here, instruction);
    }
}

static block *next_block(const frame *self) {
    for (size_t i = self->postorder.count; i-- > 0;)
        if (self->postorder.items[i]->waiting.reached)
            return self->postorder.items[i];
    return NULL;
}

/* A function in which no path returns gives poison. */
static qc_ll_value result_of(const frame *self, LLVMValueRef function) {
    qc_ll_lowering *lowering = self->lowering;
    qc_ll_value result = {0};
    qc_ll_shape shape;
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    if (!qc_ll_shape_of(lowering->arena, lowering->entry->layout, type, &shape))
        qc_ll_refuse(lowering, "the type %s", qc_ll_type_name(lowering->arena, type));
    if (lowering->source->unsupported)
        return result;
    for (size_t i = 0; i < shape.count; i++)
        QC_PUSH(lowering->arena, &result,
                self->result ? self->result->items[i] : qc_ll_poison(lowering->terms, shape.items[i]));
    qc_ll_apply_attributes(lowering, function, LLVMAttributeReturnIndex, &result);
    return result;
}

qc_ll_value qc_ll_run_body(qc_ll_lowering *self, LLVMValueRef function, const qc_ll_value *arguments) {
    frame body = {.lowering = self, .slots = {.arena = self->arena}, .blocks = {.arena = self->arena}};
    number_values(&body, function);
    block *entry = block_of(&body, LLVMGetEntryBasicBlock(function));
    order_blocks(&body, entry);
    qc_term reached = self->reached;
    entry->waiting = (path){reached, QC_NEW_ARRAY(self->arena, const qc_ll_value *, body.slot_count)};
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        qc_ll_value *argument = qc_copy(self->arena, &arguments[i], sizeof *arguments);
        qc_ll_apply_attributes(self, function, i + 1, argument);
        entry->waiting.values[i] = argument;
    }
    for (block *next = entry; next && !self->source->unsupported; next = next_block(&body))
        run_block(&body, next);
    self->reached = reached;
    return result_of(&body, function);
}

qc_ll_source qc_ll_lower(const qc_ll_entry *entry) {
    qc_term never = qc_constant(entry->terms, 1, 0);
    qc_ll_source source = {.undefined = entry->impossible, .wild = never, .beyond = never};
    qc_ll_lowering self = {.arena = entry->arena, .terms = entry->terms, .entry = entry, .source = &source};
    self.reached = qc_constant(self.terms, 1, 1);
    source.result = qc_ll_run_body(&self, entry->function, entry->arguments);
    for (size_t i = 0; i < source.result.count; i++)
        qc_ll_forbid_escape(&self, &source.result.items[i]);
    return source;
}
