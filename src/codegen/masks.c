/* Each mask gets its words, just after it. Whatever else uses a mask then tests the signs of those words,
 * which the host's blends do by themselves. */
#include "codegen/masks.h"

#include "codegen/values.h"

typedef struct {
    qc_unit *unit;
    qc_map widened;        /* by the mask */
    QC_LIST(qc_llvm) phis; /* whose words lack their incoming values */
} widener;

static bool is_mask(const qc_unit *unit, qc_llvm value) {
    return qc_lanes_of(value) && qc_element_of(value) == unit->i1;
}

/* Whether an instruction makes a mask of other masks. */
static bool is_logic(const qc_unit *unit, qc_llvm instruction) {
    if (!is_mask(unit, instruction))
        return false;
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor:
    case LLVMSelect:
    case LLVMShuffleVector:
    case LLVMInsertElement:
    case LLVMFreeze:
    case LLVMPHI: return true;
    default: return false;
    }
}

static qc_llvm resized(qc_unit *unit, qc_llvm words, LLVMTypeRef element) {
    return LLVMBuildIntCast2(unit->builder, words, qc_shaped(element, qc_lanes_of(words)), true, "");
}

/* A comparison of doubles fills twice the vectors that one of words does. */
static LLVMTypeRef element_for(const qc_unit *unit, qc_llvm mask) {
    if (!LLVMIsACmpInst(mask))
        return unit->i32;
    LLVMTypeRef compared = qc_element_of(LLVMGetOperand(mask, 0));
    return compared == unit->i64 || LLVMGetTypeKind(compared) == LLVMDoubleTypeKind ? unit->i64 : unit->i32;
}

static qc_llvm words_of(widener *self, qc_llvm mask);

static qc_llvm shuffled_as(qc_unit *unit, qc_llvm shuffle, const qc_llvm *sources) {
    unsigned count = LLVMGetNumMaskElements(shuffle), *picks = QC_NEW_ARRAY(unit->arena, unsigned, count);
    for (unsigned i = 0; i < count; i++)
        if (LLVMGetMaskValue(shuffle, i) != LLVMGetUndefMaskElem())
            picks[i] = (unsigned)LLVMGetMaskValue(shuffle, i);
    return qc_shuffle(unit, sources[0], sources[1], picks, count);
}

/* Gives the operands that are masks as words of one size, which is 64 bits only if all have that. Leaves the
 * builder at the instruction. */
static void widen_operands(widener *self, qc_llvm logic, qc_llvm *operands) {
    qc_unit *unit = self->unit;
    unsigned count = (unsigned)LLVMGetNumOperands(logic);
    bool has_words = false, has_doubles = false, is_widened[3] = {0};
    for (unsigned i = 0; i < count; i++) {
        operands[i] = LLVMGetOperand(logic, i);
        is_widened[i] = is_mask(unit, operands[i]);
        if (!is_widened[i] || LLVMIsConstant(operands[i]))
            continue;
        operands[i] = words_of(self, operands[i]);
        has_words |= qc_element_of(operands[i]) == unit->i32;
        has_doubles |= qc_element_of(operands[i]) == unit->i64;
    }
    LLVMPositionBuilderBefore(unit->builder, logic);
    for (unsigned i = 0; i < count; i++)
        if (is_widened[i])
            operands[i] = resized(unit, operands[i], has_doubles && !has_words ? unit->i64 : unit->i32);
}

static qc_llvm widen_logic(widener *self, qc_llvm logic) {
    qc_unit *unit = self->unit;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(logic);
    qc_llvm operands[3] = {0};
    widen_operands(self, logic, operands);
    switch (opcode) {
    case LLVMFreeze: return LLVMBuildFreeze(unit->builder, operands[0], "");
    case LLVMShuffleVector: return shuffled_as(unit, logic, operands);
    case LLVMInsertElement:
        return LLVMBuildInsertElement(unit->builder, operands[0],
                                      resized(unit, operands[1], qc_element_of(operands[0])), operands[2],
                                      "");
    case LLVMSelect:
        if (qc_lanes_of(operands[0]))
            operands[0] = qc_test_with(unit, LLVMIntSLT, operands[0], 0);
        return qc_choose(unit, operands[0], operands[1], operands[2]);
    default: return qc_apply(unit, opcode, operands[0], operands[1]);
    }
}

static bool leaves_block(qc_llvm instruction) {
    for (LLVMUseRef use = LLVMGetFirstUse(instruction); use; use = LLVMGetNextUse(use))
        if (LLVMGetInstructionParent(LLVMGetUser(use)) != LLVMGetInstructionParent(instruction))
            return true;
    return false;
}

static qc_llvm widen(widener *self, qc_llvm mask) {
    qc_unit *unit = self->unit;
    if (LLVMIsAPHINode(mask)) {
        QC_PUSH(unit->arena, &self->phis, mask);
        LLVMPositionBuilderBefore(unit->builder, mask);
        return LLVMBuildPhi(unit->builder, qc_shaped(unit->i32, qc_lanes_of(mask)), "");
    }
    if (is_logic(unit, mask))
        return widen_logic(self, mask);
    LLVMPositionBuilderBefore(unit->builder, LLVMGetNextInstruction(mask));
    bool is_used_later = leaves_block(mask);
    qc_llvm words = resized(unit, mask, element_for(unit, mask));
    /* Otherwise LLVM would sink the comparison to its users, and keep its operands alive until then. */
    return is_used_later ? LLVMBuildFreeze(unit->builder, words, "") : words;
}

/* For a mask that an instruction makes. */
static qc_llvm words_of(widener *self, qc_llvm mask) {
    qc_llvm words = qc_map_find(&self->widened, (const void *)&mask, sizeof(qc_llvm));
    if (!words) {
        words = widen(self, mask);
        qc_map_add(&self->widened, (const void *)&mask, sizeof(qc_llvm), words);
    }
    return words;
}

static void complete_phi(widener *self, qc_llvm phi) {
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        qc_label from = LLVMGetIncomingBlock(phi, i);
        qc_llvm value = LLVMGetIncomingValue(phi, i);
        if (!LLVMIsConstant(value))
            value = words_of(self, value);
        LLVMPositionBuilderBefore(self->unit->builder, LLVMGetBasicBlockTerminator(from));
        value = resized(self->unit, value, self->unit->i32);
        LLVMAddIncoming(words_of(self, phi), &value, &from, 1);
    }
}

/* A comparison in the user's own block is as good as it is. */
static void serve(widener *self, qc_llvm user) {
    qc_unit *unit = self->unit;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(user); i++) {
        qc_llvm mask = LLVMGetOperand(user, i);
        if (!LLVMIsAInstruction(mask) || !is_mask(unit, mask))
            continue;
        if (!is_logic(unit, mask) && LLVMGetInstructionParent(mask) == LLVMGetInstructionParent(user))
            continue;
        qc_llvm words = words_of(self, mask);
        LLVMPositionBuilderBefore(unit->builder, user);
        if (LLVMIsASExtInst(user))
            LLVMReplaceAllUsesWith(user, resized(unit, words, qc_element_of(user)));
        else
            LLVMSetOperand(user, i, qc_test_with(unit, LLVMIntSLT, words, 0));
    }
}

void qc_widen_masks(qc_unit *unit) {
    widener self = {.unit = unit, .widened = {.arena = unit->arena}};
    QC_LIST(qc_llvm) instructions = {0};
    for (qc_llvm function = LLVMGetFirstFunction(unit->module); function;
         function = LLVMGetNextFunction(function))
        for (qc_label block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
            for (qc_llvm at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
                QC_PUSH(unit->arena, &instructions, at);
    /* Taking the logic in its order keeps the recursion shallow. */
    for (size_t i = 0; i < instructions.count; i++) {
        if (is_logic(unit, instructions.items[i]))
            words_of(&self, instructions.items[i]);
        else
            serve(&self, instructions.items[i]);
    }
    for (size_t i = 0; i < self.phis.count; i++)
        complete_phi(&self, self.phis.items[i]);
    LLVMClearInsertionPosition(unit->builder);
}
