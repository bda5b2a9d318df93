#include "codegen/values.h"

#include <assert.h>
#include <llvm/Config/llvm-config.h>
#include <string.h>

#include "codegen/host.h"
#include "qcode/wave.h"

enum { MOST_ELEMENTS = 16 * QC_MAX_LANES, MOST_ARGUMENTS = 10 };

LLVMTypeRef qc_holder(const qc_unit *unit, unsigned width) {
    return width == 1 ? unit->i1 : width <= 32 ? unit->i32 : unit->i64;
}

unsigned qc_lanes_of(qc_llvm value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 0;
}

LLVMTypeRef qc_shaped(LLVMTypeRef element, unsigned lanes) {
    return lanes ? LLVMVectorType(element, lanes) : element;
}

LLVMTypeRef qc_element_of(qc_llvm value) {
    return qc_lanes_of(value) ? LLVMGetElementType(LLVMTypeOf(value)) : LLVMTypeOf(value);
}

qc_llvm qc_spread(qc_unit *unit, qc_llvm value, unsigned lanes) {
    if (qc_lanes_of(value) || !lanes)
        return value;
    qc_llvm poison = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(value), lanes));
    qc_llvm first = LLVMBuildInsertElement(unit->builder, poison, value, qc_i64(unit, 0), "");
    return LLVMBuildShuffleVector(unit->builder, first, poison, LLVMConstNull(qc_shaped(unit->i32, lanes)),
                                  "");
}

void qc_match_shapes(qc_unit *unit, qc_llvm *values, unsigned count) {
    unsigned lanes = 0;
    for (unsigned i = 0; i < count && !lanes; i++)
        lanes = qc_lanes_of(values[i]);
    for (unsigned i = 0; i < count; i++)
        values[i] = qc_spread(unit, values[i], lanes);
}

qc_llvm qc_i32(const qc_unit *unit, uint64_t number) {
    return LLVMConstInt(unit->i32, (uint32_t)number, false);
}

qc_llvm qc_i64(const qc_unit *unit, uint64_t number) {
    return LLVMConstInt(unit->i64, number, false);
}

qc_llvm qc_like(qc_unit *unit, qc_llvm value, uint64_t number) {
    LLVMTypeRef element = qc_element_of(value);
    qc_llvm scalar = LLVMConstInt(element, number & qc_mask(LLVMGetIntTypeWidth(element)), false);
    return qc_spread(unit, scalar, qc_lanes_of(value));
}

qc_llvm qc_steps(LLVMTypeRef element, unsigned lanes, uint64_t step) {
    qc_llvm numbers[QC_MAX_LANES];
    for (unsigned i = 0; i < lanes; i++)
        numbers[i] = LLVMConstInt(element, i * step, false);
    return LLVMConstVector(numbers, lanes);
}

bool qc_constant_lanes(qc_llvm words, unsigned *numbers) {
    for (unsigned i = 0; i < qc_lanes_of(words); i++) {
        qc_llvm word = LLVMIsConstant(words) ? LLVMGetAggregateElement(words, i) : NULL;
        if (!word || !LLVMIsAConstantInt(word))
            return false;
        numbers[i] = (unsigned)LLVMConstIntGetZExtValue(word);
    }
    return true;
}

qc_llvm qc_apply(qc_unit *unit, LLVMOpcode opcode, qc_llvm a, qc_llvm b) {
    qc_llvm pair[] = {a, b};
    qc_match_shapes(unit, pair, 2);
    return LLVMBuildBinOp(unit->builder, opcode, pair[0], pair[1], "");
}

qc_llvm qc_apply_with(qc_unit *unit, LLVMOpcode opcode, qc_llvm a, uint64_t b) {
    return qc_apply(unit, opcode, a, qc_like(unit, a, b));
}

qc_llvm qc_either(qc_unit *unit, qc_llvm so_far, qc_llvm next) {
    return so_far ? qc_apply(unit, LLVMOr, so_far, next) : next;
}

qc_llvm qc_test(qc_unit *unit, LLVMIntPredicate predicate, qc_llvm a, qc_llvm b) {
    qc_llvm pair[] = {a, b};
    qc_match_shapes(unit, pair, 2);
    return LLVMBuildICmp(unit->builder, predicate, pair[0], pair[1], "");
}

qc_llvm qc_test_with(qc_unit *unit, LLVMIntPredicate predicate, qc_llvm a, uint64_t b) {
    return qc_test(unit, predicate, a, qc_like(unit, a, b));
}

qc_llvm qc_choose(qc_unit *unit, qc_llvm condition, qc_llvm then, qc_llvm otherwise) {
    if (LLVMIsAConstantInt(condition) && !qc_lanes_of(condition))
        return LLVMIsNull(condition) ? otherwise : then;
    qc_llvm values[] = {then, otherwise, condition};
    qc_match_shapes(unit, values, 3);
    return LLVMBuildSelect(unit->builder, condition, values[0], values[1], "");
}

qc_llvm qc_cast(qc_unit *unit, LLVMOpcode opcode, qc_llvm value, LLVMTypeRef element) {
    return LLVMBuildCast(unit->builder, opcode, value, qc_shaped(element, qc_lanes_of(value)), "");
}

qc_llvm qc_fit(qc_unit *unit, qc_llvm value, LLVMTypeRef element) {
    return LLVMBuildIntCast2(unit->builder, value, qc_shaped(element, qc_lanes_of(value)), false, "");
}

qc_llvm qc_intrinsic(qc_unit *unit, const char *name, LLVMTypeRef *types, unsigned type_count,
                     qc_llvm *arguments, unsigned count) {
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    assert(id);
    qc_llvm function = LLVMGetIntrinsicDeclaration(unit->module, id, types, type_count);
    return LLVMBuildCall2(unit->builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
}

qc_llvm qc_intrinsic_on(qc_unit *unit, const char *name, qc_llvm *arguments, unsigned count) {
    LLVMTypeRef type = LLVMTypeOf(arguments[0]);
    return qc_intrinsic(unit, name, &type, 1, arguments, count);
}

qc_llvm qc_masked_intrinsic(qc_unit *unit, const char *name, LLVMTypeRef types[2], qc_llvm arguments[3],
                            unsigned mask) {
    /* Before LLVM 22 the alignment is an argument, in front of the mask. */
    qc_llvm all[4];
    unsigned count = 0;
    for (unsigned i = 0; i < 3; i++) {
        if (i == mask && LLVM_VERSION_MAJOR < 22)
            all[count++] = qc_i32(unit, 1);
        all[count++] = arguments[i];
    }
    return qc_intrinsic(unit, name, types, 2, all, count);
}

LLVMTypeRef qc_type_of_call(LLVMTypeRef result, const qc_llvm *arguments, unsigned count) {
    LLVMTypeRef types[MOST_ARGUMENTS];
    assert(count <= MOST_ARGUMENTS);
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(arguments[i]);
    return LLVMFunctionType(result, types, count, false);
}

qc_llvm qc_call_runtime(qc_unit *unit, const char *name, LLVMTypeRef result, qc_llvm *arguments,
                        unsigned count) {
    LLVMTypeRef type = qc_type_of_call(result, arguments, count);
    qc_llvm function = qc_unit_function(unit, name, type);
    return LLVMBuildCall2(unit->builder, type, function, arguments, count, "");
}

qc_llvm qc_shuffle(qc_unit *unit, qc_llvm a, qc_llvm b, const unsigned *picks, unsigned count) {
    qc_llvm numbers[MOST_ELEMENTS];
    assert(count <= MOST_ELEMENTS);
    for (unsigned i = 0; i < count; i++)
        numbers[i] = qc_i32(unit, picks[i]);
    return LLVMBuildShuffleVector(unit->builder, a, b ? b : LLVMGetPoison(LLVMTypeOf(a)),
                                  LLVMConstVector(numbers, count), "");
}

static qc_llvm consecutive(qc_unit *unit, qc_llvm a, qc_llvm b, unsigned first, unsigned count) {
    unsigned picks[MOST_ELEMENTS];
    for (unsigned i = 0; i < count; i++)
        picks[i] = first + i;
    return qc_shuffle(unit, a, b, picks, count);
}

qc_llvm qc_slice(qc_unit *unit, qc_llvm value, unsigned first, unsigned count) {
    return qc_lanes_of(value) > count ? consecutive(unit, value, NULL, first, count) : value;
}

qc_llvm qc_join(qc_unit *unit, qc_llvm *parts, unsigned count) {
    assert(count > 0);
    for (; count > 1; count /= 2)
        for (unsigned i = 0; i < count; i += 2)
            parts[i / 2] = consecutive(unit, parts[i], parts[i + 1], 0, 2 * qc_lanes_of(parts[i]));
    return parts[0];
}

qc_llvm qc_pair_words(qc_unit *unit, qc_llvm high, qc_llvm low) {
    unsigned picks[2 * QC_MAX_LANES] = {0}, lanes = qc_lanes_of(low);
    for (unsigned i = 0; i < 2 * lanes; i++)
        picks[i] = i % 2 * lanes + i / 2;
    qc_llvm words = qc_shuffle(unit, low, high, picks, 2 * lanes);
    return LLVMBuildBitCast(unit->builder, words, qc_shaped(unit->i64, lanes), "");
}

qc_llvm qc_pack_bits(qc_unit *unit, qc_llvm bits) {
    qc_llvm mask = unit->cpu->pack_bits ? unit->cpu->pack_bits(unit, bits) : NULL;
    if (mask)
        return mask;
    return LLVMBuildBitCast(unit->builder, bits, LLVMIntTypeInContext(unit->context, qc_lanes_of(bits)), "");
}

qc_llvm qc_unpack_bits(qc_unit *unit, qc_llvm mask, unsigned lanes) {
    if (unit->cpu->unpack_bits)
        return unit->cpu->unpack_bits(unit, mask, lanes);
    mask = qc_fit(unit, mask, LLVMIntTypeInContext(unit->context, lanes));
    return LLVMBuildBitCast(unit->builder, mask, qc_shaped(unit->i1, lanes), "");
}

qc_llvm qc_any(qc_unit *unit, qc_llvm condition) {
    if (!qc_lanes_of(condition))
        return condition;
    for (unsigned half = qc_lanes_of(condition) / 2; half >= unit->cpu->lanes; half /= 2)
        condition =
            qc_apply(unit, LLVMOr, qc_slice(unit, condition, 0, half), qc_slice(unit, condition, half, half));
    return qc_test_with(unit, LLVMIntNE, qc_pack_bits(unit, condition), 0);
}

qc_llvm qc_local(qc_unit *unit, LLVMTypeRef type) {
    qc_label here = qc_here(unit), entry = LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(here));
    LLVMPositionBuilder(unit->builder, entry, LLVMGetFirstInstruction(entry));
    qc_llvm room = LLVMBuildAlloca(unit->builder, type, "");
    if (LLVMGetAlignment(room) > 4 * unit->cpu->lanes)
        LLVMSetAlignment(room, 4 * unit->cpu->lanes);
    qc_continue_at(unit, here);
    return room;
}

qc_llvm qc_constant_data(qc_unit *unit, qc_llvm value) {
    qc_llvm data = LLVMAddGlobal(unit->module, LLVMTypeOf(value), "");
    LLVMSetInitializer(data, value);
    LLVMSetGlobalConstant(data, true);
    LLVMSetLinkage(data, LLVMPrivateLinkage);
    return data;
}

qc_llvm qc_offset(qc_unit *unit, qc_llvm pointer, size_t bytes) {
    return bytes ? qc_index(unit, unit->i8, pointer, qc_i64(unit, bytes)) : pointer;
}

qc_llvm qc_index(qc_unit *unit, LLVMTypeRef element, qc_llvm pointer, qc_llvm index) {
    return LLVMBuildGEP2(unit->builder, element, pointer, &index, 1, "");
}

qc_llvm qc_emit_load(qc_unit *unit, LLVMTypeRef type, qc_llvm pointer) {
    qc_llvm value = LLVMBuildLoad2(unit->builder, type, pointer, "");
    LLVMSetAlignment(value, 1);
    return value;
}

void qc_put(qc_unit *unit, qc_llvm value, qc_llvm pointer) {
    LLVMSetAlignment(LLVMBuildStore(unit->builder, value, pointer), 1);
}

void qc_put_where(qc_unit *unit, qc_llvm guard, qc_llvm value, qc_llvm pointer) {
    if (LLVMIsAConstantInt(guard) && !LLVMIsNull(guard)) {
        qc_put(unit, value, pointer);
    } else if (!unit->cpu->blends_stores && qc_lanes_of(guard)) {
        LLVMTypeRef types[] = {LLVMTypeOf(value), unit->pointer};
        qc_masked_intrinsic(unit, "llvm.masked.store", types, (qc_llvm[]){value, pointer, guard}, 2);
    } else {
        /* The load is volatile, or LLVM would make a masked store of this after all. */
        qc_llvm old = qc_emit_load(unit, LLVMTypeOf(value), pointer);
        LLVMSetVolatile(old, qc_lanes_of(guard) != 0);
        qc_put(unit, qc_choose(unit, guard, value, old), pointer);
    }
}

qc_llvm qc_gather(qc_unit *unit, LLVMTypeRef element, qc_llvm pointers, qc_llvm guard) {
    unsigned lanes = qc_lanes_of(pointers);
    LLVMTypeRef types[] = {qc_shaped(element, lanes), LLVMTypeOf(pointers)};
    qc_llvm arguments[] = {pointers, qc_spread(unit, guard, lanes), LLVMConstNull(types[0])};
    return qc_masked_intrinsic(unit, "llvm.masked.gather", types, arguments, 1);
}

qc_label qc_new_label(qc_unit *unit) {
    return LLVMAppendBasicBlockInContext(unit->context, LLVMGetBasicBlockParent(qc_here(unit)), "");
}

qc_label qc_here(const qc_unit *unit) {
    return LLVMGetInsertBlock(unit->builder);
}

void qc_continue_at(qc_unit *unit, qc_label label) {
    LLVMPositionBuilderAtEnd(unit->builder, label);
}

void qc_branch(qc_unit *unit, qc_llvm condition, qc_odds odds, qc_label then, qc_label otherwise) {
    static const char kind[] = "prof", weights[] = "branch_weights";
    qc_llvm branch = LLVMBuildCondBr(unit->builder, condition, then, otherwise);
    if (odds == QC_EITHER)
        return;
    LLVMMetadataRef parts[] = {LLVMMDStringInContext2(unit->context, weights, sizeof weights - 1),
                               LLVMValueAsMetadata(qc_i32(unit, odds == QC_LIKELY ? 2000 : 1)),
                               LLVMValueAsMetadata(qc_i32(unit, odds == QC_LIKELY ? 1 : 2000))};
    LLVMSetMetadata(branch, LLVMGetMDKindIDInContext(unit->context, kind, sizeof kind - 1),
                    LLVMMetadataAsValue(unit->context, LLVMMDNodeInContext2(unit->context, parts, 3)));
}

void qc_require(qc_unit *unit, qc_llvm condition, qc_label otherwise) {
    qc_label next = qc_new_label(unit);
    qc_branch(unit, condition, QC_LIKELY, next, otherwise);
    qc_continue_at(unit, next);
}

qc_label qc_jump(qc_unit *unit, qc_label label) {
    LLVMBuildBr(unit->builder, label);
    return qc_here(unit);
}

qc_llvm qc_merge(qc_unit *unit, qc_llvm *values, qc_label *from, unsigned count) {
    qc_llvm merged = LLVMBuildPhi(unit->builder, LLVMTypeOf(values[0]), "");
    LLVMAddIncoming(merged, values, from, count);
    return merged;
}

qc_lane_loop qc_begin_lane_loop(qc_unit *unit, qc_llvm mask) {
    qc_label test = qc_new_label(unit), before = qc_jump(unit, test);
    qc_continue_at(unit, test);
    qc_lane_loop loop = {.rest = qc_merge(unit, &mask, &before, 1), .done = qc_new_label(unit)};
    qc_require(unit, qc_test_with(unit, LLVMIntNE, loop.rest, 0), loop.done);
    loop.lane = qc_intrinsic_on(unit, "llvm.cttz", (qc_llvm[]){loop.rest, LLVMConstAllOnes(unit->i1)}, 2);
    return loop;
}

void qc_end_lane_loop(qc_unit *unit, qc_lane_loop loop) {
    qc_llvm others = qc_apply(unit, LLVMAnd, loop.rest, qc_apply_with(unit, LLVMSub, loop.rest, 1));
    qc_label last = qc_jump(unit, LLVMGetInstructionParent(loop.rest));
    LLVMAddIncoming(loop.rest, &others, &last, 1);
    qc_continue_at(unit, loop.done);
}
