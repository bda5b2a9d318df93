#include "codegen/masks.h"

#include "codegen/values.h"

/* A mask from another block, and what stands for it in this one. */
typedef struct {
    qc_llvm mask, local;
} import;

typedef struct {
    qc_unit *unit;
    qc_map widened; /* by the mask */
    QC_LIST(import) imports;
} widener;

static bool is_mask(const qc_unit *unit, qc_llvm value) {
    return LLVMIsAInstruction(value) && qc_lanes_of(value) && qc_element_of(value) == unit->i1;
}

/* A comparison of doubles fills twice the vectors that one of words does. */
static LLVMTypeRef element_for(const qc_unit *unit, qc_llvm mask) {
    if (!LLVMIsACmpInst(mask))
        return LLVMIsABinaryOperator(mask) && LLVMIsACmpInst(LLVMGetOperand(mask, 0))
                   ? element_for(unit, LLVMGetOperand(mask, 0))
                   : unit->i32;
    LLVMTypeRef compared = qc_element_of(LLVMGetOperand(mask, 0));
    return compared == unit->i64 || LLVMGetTypeKind(compared) == LLVMDoubleTypeKind ? unit->i64 : unit->i32;
}

static qc_llvm widened(widener *self, qc_llvm mask) {
    qc_llvm words = qc_map_find(&self->widened, (const void *)&mask, sizeof(qc_llvm));
    if (words)
        return words;
    LLVMPositionBuilderBefore(self->unit->builder,
                              LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(mask)));
    words = qc_cast(self->unit, LLVMSExt, mask, element_for(self->unit, mask));
    /* Otherwise LLVM would sink the comparison to its users, and keep its operands alive until then. */
    words = LLVMBuildFreeze(self->unit->builder, words, "");
    qc_map_add(&self->widened, (const void *)&mask, sizeof(qc_llvm), words);
    return words;
}

static qc_llvm imported(widener *self, qc_llvm mask, qc_llvm user) {
    for (size_t i = 0; i < self->imports.count; i++)
        if (self->imports.items[i].mask == mask)
            return self->imports.items[i].local;
    qc_llvm words = widened(self, mask);
    LLVMPositionBuilderBefore(self->unit->builder, user);
    qc_llvm local = qc_test_with(self->unit, LLVMIntSLT, words, 0);
    QC_PUSH(self->unit->arena, &self->imports, (import){mask, local});
    return local;
}

static void widen_in_block(widener *self, qc_label block) {
    self->imports.count = 0;
    for (qc_llvm user = LLVMGetFirstInstruction(block); user; user = LLVMGetNextInstruction(user)) {
        unsigned count = LLVMIsAPHINode(user) ? 0 : (unsigned)LLVMGetNumOperands(user);
        for (unsigned i = 0; i < count; i++) {
            qc_llvm operand = LLVMGetOperand(user, i);
            if (is_mask(self->unit, operand) && LLVMGetInstructionParent(operand) != block)
                LLVMSetOperand(user, i, imported(self, operand, user));
        }
    }
}

void qc_widen_masks(qc_unit *unit) {
    widener self = {.unit = unit, .widened = {.arena = unit->arena}};
    for (qc_llvm function = LLVMGetFirstFunction(unit->module); function;
         function = LLVMGetNextFunction(function))
        for (qc_label block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
            widen_in_block(&self, block);
    LLVMClearInsertionPosition(unit->builder);
}
