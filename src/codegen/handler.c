/* A handler checks its operands, finds their registers, and is then the program itself:
 *
 *   premises -> operands -> float environment -> program -> exit -> the host's `perform` hook
 *
 * Whether the float environment matters is known only once the program has been emitted, so its block is
 * filled in last. */
#include "codegen/handler.h"

#include <assert.h>
#include <string.h>

#include "codegen/emit.h"
#include "codegen/host.h"
#include "codegen/operations.h"
#include "ir/build.h"
#include "ir/expand.h"

enum { ROW_BYTES = 4 * QC_MAX_LANES, MOST_WORDS = QC_WIDEST_OPERAND / 32, MOST_SPREAD_WORDS = 2 };
/* In terms times host vectors. Past it, the wide form takes long to compile and overflows the registers. */
enum { LARGEST_WIDE_PROGRAM = 2800, TERMS_FOR_AN_ACCESS = 30 };

typedef struct {
    unsigned words, read_words; /* that must exist, and that are read by lane */
    bool has_high_word;         /* and in wave64 a second word must exist, where a handler is shared */
    bool no_sgpr, no_vgpr;
    qc_llvm file, index;
    /* In the looped form: where it is read, what a lane's number is masked with there, and where it is
     * written. */
    qc_llvm rows, lane_mask, written_rows;
    qc_llvm vectors[MOST_WORDS]; /* in the wide form */
} operand;

typedef struct {
    qc_backing backing; /* first, so that its functions can find the rest */
    const qc_program *program;
    const qc_high_words *shared;
    qc_llvm instruction, event;
    operand operands[QC_OPERAND_COUNT];
    bool may_be_quiet; /* every float operation has a quiet form, and no hook can run */
    qc_label exit;
    qc_llvm status; /* a phi at `exit` */
} handler;

static LLVMTypeRef type_of(const qc_unit *unit, bool is_shared) {
    LLVMTypeRef parameters[] = {unit->pointer, unit->pointer, unit->i32};
    return LLVMFunctionType(unit->i32, parameters, is_shared ? 3 : 2, false);
}

LLVMTypeRef qc_handler_type(const qc_unit *unit) {
    return type_of(unit, false);
}

/* Ends the block with a call of a handler that has the current function's wave and instruction. `lanes` is
 * NULL unless that handler is shared. */
static void hand_on(qc_unit *unit, const char *symbol, qc_llvm lanes) {
    qc_llvm caller = LLVMGetBasicBlockParent(qc_here(unit));
    LLVMTypeRef type = type_of(unit, lanes != NULL);
    qc_llvm callee = qc_unit_function(unit, symbol, type);
    LLVMSetVisibility(callee, LLVMHiddenVisibility);
    qc_llvm arguments[] = {LLVMGetParam(caller, 0), LLVMGetParam(caller, 1), lanes};
    qc_llvm status = LLVMBuildCall2(unit->builder, type, callee, arguments, LLVMCountParamTypes(type), "");
    LLVMSetTailCall(status, true);
    LLVMBuildRet(unit->builder, status);
}

/* ---- Operands ---- */

static bool is_high_word(const handler *self, qc_location location, unsigned word, bool writing) {
    return self->shared && word == 1 && (writing ? self->shared->written : self->shared->read)[location];
}

static qc_llvm is_wave64(const handler *self) {
    return qc_test_with(self->backing.unit, LLVMIntEQ, self->backing.lanes, 64);
}

static void note_use(handler *self, qc_location location, unsigned word, bool varying, bool writing) {
    if (!qc_is_operand(location))
        return;
    operand *use = &self->operands[location];
    if (is_high_word(self, location, word, writing)) {
        use->has_high_word = true;
        return;
    }
    use->words = word < use->words ? use->words : word + 1;
    use->no_vgpr |= !varying;
    use->no_sgpr |= varying && writing;
    if (varying && !writing) {
        use->read_words = word < use->read_words ? use->read_words : word + 1;
    }
}

/* Returns the number of terms. */
static size_t note_uses(handler *self) {
    qc_arena *scratch = qc_arena_new();
    /* The operands that only a test for rare cases reads are noted as if it were written. */
    qc_program program = *self->program;
    program.writes.capacity = program.writes.count;
    QC_PUSH(scratch, &program.writes, (qc_write){.guard = self->backing.is_rare});
    qc_term_list terms = qc_program_terms(scratch, &program);
    for (size_t i = 0; i < terms.count; i++) {
        const qc_node *node = qc_node_of(self->program->terms, terms.items[i]);
        self->may_be_quiet = self->may_be_quiet && qc_has_quiet_form(self->program->terms, node);
        if (node->operation == QC_INPUT)
            note_use(self, qc_input_location(node), qc_input_word(node), node->varying, false);
    }
    for (size_t i = 0; i < self->program->writes.count; i++) {
        const qc_write *write = &self->program->writes.items[i];
        self->may_be_quiet &= write->location != QC_AT_EVENT;
        note_use(self, write->location, write->word, write->varying, true);
    }
    qc_arena_free(scratch);
    return terms.count;
}

static qc_llvm operand_member(const handler *self, qc_location location, size_t member) {
    return qc_offset(self->backing.unit, self->instruction, qc_locations[location].offset + member);
}

static qc_llvm is_in(const handler *self, const operand *use, qc_file file) {
    return qc_test_with(self->backing.unit, LLVMIntEQ, use->file, file);
}

static qc_llvm fits_in(const handler *self, const operand *use, qc_file file) {
    qc_unit *unit = self->backing.unit;
    unsigned count = file == QC_FILE_VGPR ? QC_VGPR_COUNT : QC_SGPR_COUNT;
    if (file == QC_FILE_VGPR ? use->no_vgpr : use->no_sgpr)
        return LLVMConstNull(unit->i1);
    qc_llvm last = qc_i32(unit, count - use->words);
    if (use->has_high_word && use->words == 1)
        last = qc_apply(unit, LLVMSub, last, qc_fit(unit, is_wave64(self), unit->i32));
    return qc_apply(unit, LLVMAnd, is_in(self, use, file), qc_test(unit, LLVMIntULE, use->index, last));
}

static qc_llvm register_address(const handler *self, const operand *use, qc_file file, unsigned word) {
    qc_unit *unit = self->backing.unit;
    size_t array = file == QC_FILE_VGPR ? offsetof(qc_wave, vgpr) : offsetof(qc_wave, sgpr);
    size_t size = file == QC_FILE_VGPR ? ROW_BYTES : 4;
    qc_llvm bytes = qc_apply_with(unit, LLVMMul, qc_fit(unit, use->index, unit->i64), size);
    return qc_offset(unit, qc_index(unit, unit->i8, self->backing.wave, bytes), array + word * size);
}

/* Of an operand that is not in a VGPR. */
static qc_llvm read_scalar(const handler *self, qc_location location, unsigned word) {
    qc_unit *unit = self->backing.unit;
    const operand *use = &self->operands[location];
    qc_llvm constant = operand_member(self, location, offsetof(qc_operand, value) + word % 2 * 4);
    qc_llvm sgpr = register_address(self, use, QC_FILE_SGPR, word);
    return qc_emit_load(unit, unit->i32, qc_choose(unit, is_in(self, use, QC_FILE_SGPR), sgpr, constant));
}

static void check_operand(handler *self, qc_location location, qc_label refused) {
    qc_unit *unit = self->backing.unit;
    operand *use = &self->operands[location];
    use->file = qc_emit_load(unit, unit->i32, operand_member(self, location, offsetof(qc_operand, file)));
    use->index = qc_emit_load(unit, unit->i32, operand_member(self, location, offsetof(qc_operand, index)));
    qc_llvm usual = fits_in(self, use, use->no_vgpr ? QC_FILE_SGPR : QC_FILE_VGPR);
    qc_label other = qc_new_label(unit), good = qc_new_label(unit);
    qc_branch(unit, usual, QC_LIKELY, good, other);
    qc_continue_at(unit, other);
    qc_llvm allowed =
        qc_apply(unit, LLVMOr, is_in(self, use, QC_FILE_CONSTANT), fits_in(self, use, QC_FILE_SGPR));
    qc_branch(unit, allowed, QC_LIKELY, good, refused);
    qc_continue_at(unit, good);
}

static void read_vectors(handler *self, qc_location location) {
    qc_unit *unit = self->backing.unit;
    operand *use = &self->operands[location];
    unsigned lanes = self->program->terms->lanes;
    qc_llvm values[MOST_WORDS][2];
    qc_label from[] = {qc_new_label(unit), qc_new_label(unit)}, joined = qc_new_label(unit);
    qc_branch(unit, is_in(self, use, QC_FILE_VGPR), QC_LIKELY, from[0], from[1]);
    qc_continue_at(unit, from[0]);
    for (unsigned word = 0; word < use->read_words; word++)
        values[word][0] =
            qc_emit_load(unit, qc_shaped(unit->i32, lanes), register_address(self, use, QC_FILE_VGPR, word));
    qc_jump(unit, joined);
    qc_continue_at(unit, from[1]);
    for (unsigned word = 0; word < use->read_words; word++)
        values[word][1] = qc_spread(unit, read_scalar(self, location, word), lanes);
    qc_jump(unit, joined);
    qc_continue_at(unit, joined);
    for (unsigned word = 0; word < use->read_words; word++)
        use->vectors[word] = qc_merge(unit, values[word], from, 2);
}

static qc_llvm new_rows(qc_unit *unit, unsigned words) {
    return qc_local(unit, LLVMArrayType2(qc_shaped(unit->i32, QC_MAX_LANES), words));
}

/* A scalar fills just one host vector of each row, which every round of a loop then reads. Doing that for a
 * VGPR too costs less than a branch. The run time fills the rows of a long operand. */
static void find_rows(handler *self, qc_location location) {
    qc_unit *unit = self->backing.unit;
    operand *use = &self->operands[location];
    qc_llvm room = new_rows(unit, use->read_words);
    if (use->read_words > MOST_SPREAD_WORDS) {
        qc_llvm arguments[] = {self->backing.wave, operand_member(self, location, 0),
                               qc_i32(unit, use->read_words), room};
        use->rows = qc_call_runtime(unit, "qc_runtime_rows", unit->pointer, arguments, 4);
        return;
    }
    for (unsigned word = 0; word < use->read_words; word++)
        qc_put(unit, qc_spread(unit, read_scalar(self, location, word), unit->cpu->lanes),
               qc_offset(unit, room, word * ROW_BYTES));
    qc_llvm is_vgpr = is_in(self, use, QC_FILE_VGPR);
    use->rows = qc_choose(unit, is_vgpr, register_address(self, use, QC_FILE_VGPR, 0), room);
    /* Bit 1 of a file that has been checked says whether it is the VGPRs. LLVM would turn a mask that comes
     * from a comparison into a choice in every round. */
    _Static_assert(QC_FILE_VGPR == 2 && QC_FILE_SGPR < 2 && QC_FILE_CONSTANT < 2, "see above");
    use->lane_mask =
        qc_apply_with(unit, LLVMMul, qc_apply_with(unit, LLVMLShr, use->file, 1), QC_MAX_LANES - 1);
}

/* What goes to the null register goes to the frame, so that a loop needs no test. */
static void find_written_rows(handler *self, qc_location location) {
    qc_unit *unit = self->backing.unit;
    operand *use = &self->operands[location];
    use->written_rows = qc_choose(unit, is_in(self, use, QC_FILE_VGPR),
                                  register_address(self, use, QC_FILE_VGPR, 0), new_rows(unit, use->words));
}

/* ---- The backing ---- */

static qc_llvm member_address(const handler *self, qc_location location, unsigned word) {
    const qc_location_info *info = &qc_locations[location];
    qc_llvm holder = info->kind == QC_LOCATION_FIELD ? self->instruction : self->backing.wave;
    return qc_offset(self->backing.unit, holder, qc_word_offset(location, word));
}

static qc_llvm read_member(const handler *self, qc_location location, unsigned word) {
    qc_unit *unit = self->backing.unit;
    size_t size = qc_locations[location].size;
    LLVMTypeRef type = size == 1 ? unit->i8 : size == 2 ? unit->i16 : unit->i32;
    qc_llvm value = qc_fit(unit, qc_emit_load(unit, type, member_address(self, location, word)), unit->i32);
    unsigned width = qc_location_word_width(location);
    return width < 32 ? qc_apply_with(unit, LLVMAnd, value, qc_mask(width)) : value;
}

/* The lanes of a span, in a VGPR that a sequence names by its number. */
static qc_llvm lanes_of_vgpr(const handler *self, unsigned number, qc_lane_span span) {
    qc_unit *unit = self->backing.unit;
    qc_llvm row = member_address(self, QC_AT_VGPR, number);
    return span.first ? qc_index(unit, unit->i32, row, span.first) : row;
}

static qc_llvm read_uniform(const handler *self, const qc_node *input) {
    qc_unit *unit = self->backing.unit;
    qc_location location = qc_input_location(input);
    unsigned word = qc_input_word(input);
    qc_llvm value = qc_is_operand(location)
                        ? read_scalar(self, location, word)
                        : qc_fit(unit, read_member(self, location, word), qc_holder(unit, input->width));
    if (is_high_word(self, location, word, false))
        return qc_apply(unit, LLVMMul, value, qc_apply_with(unit, LLVMUDiv, self->backing.lanes, 64));
    return value;
}

static qc_llvm read_input(qc_backing *backing, const qc_node *input, qc_lane_span span) {
    const handler *self = (const handler *)backing;
    qc_unit *unit = backing->unit;
    qc_location location = qc_input_location(input);
    unsigned word = qc_input_word(input);
    if (location == QC_AT_EVENT)
        return qc_i32(unit, QC_DONE);
    if (location == QC_AT_VGPR)
        return qc_emit_load(unit, qc_shaped(unit->i32, span.count), lanes_of_vgpr(self, word, span));
    if (!qc_is_operand(location) || !input->varying)
        return read_uniform(self, input);
    const operand *use = &self->operands[location];
    if (!backing->looped)
        return use->vectors[word];
    qc_llvm first = use->lane_mask ? qc_apply(unit, LLVMAnd, span.first, use->lane_mask) : span.first;
    first = qc_fit(unit, first, unit->i64);
    qc_llvm row = qc_offset(unit, use->rows, word * ROW_BYTES);
    return qc_emit_load(unit, qc_shaped(unit->i32, span.count), qc_index(unit, unit->i32, row, first));
}

static void write_operand(const handler *self, const qc_write *write, qc_llvm guard, qc_llvm value,
                          qc_lane_span span) {
    qc_unit *unit = self->backing.unit;
    const operand *use = &self->operands[write->location];
    if (write->varying && span.first) {
        qc_llvm row = qc_offset(unit, use->written_rows, write->word * ROW_BYTES);
        qc_llvm lanes = qc_index(unit, unit->i32, row, qc_fit(unit, span.first, unit->i64));
        qc_put_where(unit, guard, qc_spread(unit, value, span.count), lanes);
        return;
    }
    qc_file file = write->varying ? QC_FILE_VGPR : QC_FILE_SGPR;
    qc_label done = qc_new_label(unit);
    qc_require(unit, is_in(self, use, file), done);
    qc_put_where(unit, guard, qc_spread(unit, value, write->varying ? span.count : 0),
                 register_address(self, use, file, write->word));
    qc_jump(unit, done);
    qc_continue_at(unit, done);
}

static void write_output(qc_backing *backing, const qc_write *write, qc_llvm guard, qc_llvm value,
                         qc_lane_span span) {
    handler *self = (handler *)backing;
    qc_unit *unit = backing->unit;
    if (is_high_word(self, write->location, write->word, true))
        guard = qc_apply(unit, LLVMAnd, guard, is_wave64(self));
    if (write->location == QC_AT_EVENT)
        self->event = qc_choose(unit, guard, value, self->event);
    else if (write->location == QC_AT_VGPR)
        qc_put_where(unit, guard, qc_spread(unit, value, span.count), lanes_of_vgpr(self, write->word, span));
    else if (qc_is_operand(write->location))
        write_operand(self, write, guard, value, span);
    else
        qc_put_where(unit, guard, value, member_address(self, write->location, write->word));
}

static void leave(qc_backing *backing, qc_llvm status) {
    handler *self = (handler *)backing;
    qc_label from = qc_jump(backing->unit, self->exit);
    LLVMAddIncoming(self->status, &status, &from, 1);
}

/* ---- The frame around a program ---- */

/* Fields lie side by side, so one comparison covers eight bytes of them. */
static qc_llvm premises_hold(const handler *self, const qc_specialisation *specialisation) {
    qc_unit *unit = self->backing.unit;
    uint64_t masks[sizeof(qc_instruction) / 8] = {0}, values[QC_COUNT(masks)] = {0};
    qc_llvm differences = qc_i64(unit, 0);
    for (size_t i = 0; i < specialisation->premises.count; i++) {
        qc_premise premise = specialisation->premises.items[i];
        const qc_location_info *info = &qc_locations[premise.location];
        uint64_t mask = premise.mask & qc_mask(info->width);
        if (info->kind == QC_LOCATION_FIELD) {
            masks[info->offset / 8] |= mask << (info->offset % 8 * 8);
            values[info->offset / 8] |= (premise.value & mask) << (info->offset % 8 * 8);
            continue;
        }
        qc_llvm wrong = qc_apply_with(unit, LLVMXor, read_member(self, premise.location, 0), premise.value);
        differences = qc_apply(unit, LLVMOr, differences,
                               qc_fit(unit, qc_apply_with(unit, LLVMAnd, wrong, mask), unit->i64));
    }
    for (size_t i = 0; i < QC_COUNT(masks); i++) {
        if (!masks[i])
            continue;
        qc_llvm fields = qc_emit_load(unit, unit->i64, qc_offset(unit, self->instruction, 8 * i));
        qc_llvm wrong =
            qc_apply_with(unit, LLVMAnd, qc_apply_with(unit, LLVMXor, fields, values[i]), masks[i]);
        differences = qc_apply(unit, LLVMOr, differences, wrong);
    }
    return qc_test_with(unit, LLVMIntEQ, differences, 0);
}

static void check_premises(const handler *self, const qc_specialisation *specialisation) {
    qc_unit *unit = self->backing.unit;
    qc_label special = qc_new_label(unit), other = qc_new_label(unit);
    qc_branch(unit, premises_hold(self, specialisation), QC_LIKELY, special, other);
    qc_continue_at(unit, other);
    qc_llvm lanes = self->shared ? self->backing.lanes : qc_i32(unit, self->program->terms->lanes);
    assert(specialisation->general_is_shared || !self->shared);
    hand_on(unit, specialisation->general, specialisation->general_is_shared ? lanes : NULL);
    qc_continue_at(unit, special);
}

static void check_operands(handler *self) {
    qc_unit *unit = self->backing.unit;
    qc_label start = qc_here(unit), refused = qc_new_label(unit);
    qc_continue_at(unit, refused);
    LLVMBuildRet(unit->builder, qc_i32(unit, QC_FAULT_OPERAND));
    qc_continue_at(unit, start);
    for (unsigned i = 0; i < QC_OPERAND_COUNT; i++)
        if (self->operands[i].words)
            check_operand(self, (qc_location)i, refused);
}

static void offer_to_host(const handler *self, qc_llvm status) {
    qc_unit *unit = self->backing.unit;
    qc_llvm wave = self->backing.wave;
    qc_llvm perform =
        qc_emit_load(unit, unit->pointer, qc_offset(unit, wave, offsetof(qc_wave, host.perform)));
    qc_llvm wanted = qc_test_with(unit, LLVMIntEQ, status, QC_NEEDS_HOST);
    qc_label plain = qc_new_label(unit);
    qc_require(unit, qc_apply(unit, LLVMAnd, wanted, LLVMBuildIsNotNull(unit->builder, perform, "")), plain);
    qc_llvm arguments[] = {
        qc_emit_load(unit, unit->pointer, qc_offset(unit, wave, offsetof(qc_wave, host.context))),
        LLVMBuildGlobalString(unit->builder, self->program->name ? self->program->name : "", ""), wave,
        self->instruction};
    LLVMTypeRef types[] = {unit->pointer, unit->pointer, unit->pointer, unit->pointer};
    LLVMBuildRet(unit->builder, LLVMBuildCall2(unit->builder, LLVMFunctionType(unit->i32, types, 4, false),
                                               perform, arguments, 4, ""));
    qc_continue_at(unit, plain);
}

/* The unit's function that calls a handler, its third argument, in the default floating-point environment. It
 * stands apart so that the handlers themselves need no frame. */
static qc_llvm unflushed_caller(qc_unit *unit, LLVMTypeRef type, bool is_shared) {
    qc_llvm function = qc_unit_function(unit, is_shared ? "call_shared_unflushed" : "call_unflushed", type);
    if (!LLVMIsDeclaration(function))
        return function;
    LLVMSetLinkage(function, LLVMInternalLinkage);
    qc_unit_add_attribute(unit, function, "noinline");
    qc_label resume = qc_here(unit);
    qc_continue_at(unit, LLVMAppendBasicBlockInContext(unit->context, function, ""));
    qc_llvm saved = unit->cpu->environment->enter(unit);
    qc_llvm arguments[] = {LLVMGetParam(function, 0), LLVMGetParam(function, 1), LLVMGetLastParam(function)};
    qc_llvm status = LLVMBuildCall2(unit->builder, type_of(unit, is_shared), LLVMGetParam(function, 2),
                                    arguments, is_shared ? 3 : 2, "");
    LLVMBuildRet(unit->builder, unit->cpu->environment->leave(unit, saved, status));
    qc_continue_at(unit, resume);
    return function;
}

/* For a caller that flushes denormals, the handler calls itself again in the default environment. */
static void require_denormals(const handler *self) {
    qc_unit *unit = self->backing.unit;
    qc_label kept = qc_new_label(unit), flushed = qc_new_label(unit);
    qc_branch(unit, unit->cpu->quiet->keeps_denormals(unit), QC_LIKELY, kept, flushed);
    qc_continue_at(unit, flushed);
    qc_llvm arguments[] = {self->backing.wave, self->instruction, LLVMGetBasicBlockParent(kept),
                           self->backing.lanes};
    unsigned count = self->shared ? 4 : 3;
    LLVMTypeRef type = qc_type_of_call(unit->i32, arguments, count);
    qc_llvm caller = unflushed_caller(unit, type, self->shared != NULL);
    qc_llvm status = LLVMBuildCall2(unit->builder, type, caller, arguments, count, "");
    LLVMSetTailCall(status, true);
    LLVMBuildRet(unit->builder, status);
    qc_continue_at(unit, kept);
}

static void emit_body(handler *self) {
    qc_unit *unit = self->backing.unit;
    qc_label environment = qc_here(unit), body = qc_new_label(unit);
    self->exit = qc_new_label(unit);
    qc_continue_at(unit, self->exit);
    qc_llvm status = self->status = LLVMBuildPhi(unit->builder, unit->i32, "");
    qc_continue_at(unit, body);
    for (unsigned i = 0; i < QC_OPERAND_COUNT; i++) {
        if (self->backing.looped && self->operands[i].no_sgpr)
            find_written_rows(self, (qc_location)i);
        if (!self->operands[i].read_words)
            continue;
        if (self->backing.looped)
            find_rows(self, (qc_location)i);
        else
            read_vectors(self, (qc_location)i);
    }
    qc_emit_program(&self->backing, self->program);
    leave(&self->backing, self->event);
    qc_continue_at(unit, environment);
    qc_llvm saved = NULL;
    if (self->backing.uses_floats && unit->quiet_floats)
        require_denormals(self);
    else if (self->backing.uses_floats)
        saved = unit->cpu->environment->enter(unit);
    qc_jump(unit, body);
    qc_continue_at(unit, self->exit);
    if (saved)
        status = unit->cpu->environment->leave(unit, saved, status);
    if (self->event != qc_i32(unit, QC_DONE))
        offer_to_host(self, status);
    LLVMBuildRet(unit->builder, status);
}

/* `is_rare` is as in qc_backing. */
static qc_llvm add_handler(qc_unit *unit, const char *symbol, const qc_handler_plan *plan, qc_term is_rare) {
    assert(plan->looped || !plan->shared);
    const qc_program *program = plan->program;
    qc_llvm function = qc_unit_function(unit, symbol, type_of(unit, plan->shared != NULL));
    handler self = {.backing = {.unit = unit,
                                .wave = LLVMGetParam(function, 0),
                                .lanes = plan->shared ? LLVMGetParam(function, 2) : NULL,
                                .is_rare = is_rare,
                                .read = read_input,
                                .write = write_output,
                                .fault = leave},
                    .program = program,
                    .shared = plan->shared,
                    .instruction = LLVMGetParam(function, 1),
                    .event = qc_i32(unit, QC_DONE),
                    .may_be_quiet = unit->cpu->quiet && unit->effort == QC_EFFORT_FULL};
    size_t size = (note_uses(&self) + TERMS_FOR_AN_ACCESS * qc_count_usual_accesses(program)) *
                  program->terms->lanes / unit->cpu->lanes;
    self.backing.looped =
        plan->looped || is_rare || unit->effort != QC_EFFORT_FULL || size > LARGEST_WIDE_PROGRAM;
    qc_continue_at(unit, LLVMAppendBasicBlockInContext(unit->context, function, ""));
    if (plan->specialisation)
        check_premises(&self, plan->specialisation);
    check_operands(&self);
    unit->quiet_floats = self.may_be_quiet;
    emit_body(&self);
    unit->quiet_floats = false;
    return function;
}

qc_llvm qc_add_planned_handler(qc_unit *unit, const char *symbol, const qc_handler_plan *plan) {
    return add_handler(unit, symbol, plan, QC_NO_TERM);
}

void qc_add_entry_point(qc_unit *unit, const char *symbol, const char *shared, unsigned lanes) {
    qc_llvm function = qc_unit_function(unit, symbol, qc_handler_type(unit));
    qc_continue_at(unit, LLVMAppendBasicBlockInContext(unit->context, function, ""));
    hand_on(unit, shared, qc_i32(unit, lanes));
}

qc_llvm qc_add_handler(qc_unit *unit, const char *symbol, const qc_program *program,
                       const qc_specialisation *specialisation) {
    return add_handler(unit, symbol, &(qc_handler_plan){.program = program, .specialisation = specialisation},
                       QC_NO_TERM);
}

static qc_llvm add_part(qc_unit *unit, const char *symbol, const qc_program *program, qc_term is_rare) {
    qc_llvm function = add_handler(unit, symbol, &(qc_handler_plan){.program = program}, is_rare);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    return function;
}

qc_llvm qc_add_expanded_handler(qc_unit *unit, const char *symbol, const qc_program *program) {
    const qc_expansion expansion = qc_expand(unit->arena, program);
    if (qc_is(expansion.program.terms, expansion.is_rare, 0))
        return add_handler(unit, symbol, &(qc_handler_plan){.program = &expansion.program},
                           expansion.is_rare);
    qc_llvm usual =
        add_part(unit, qc_format(unit->arena, "%s.usual", symbol), &expansion.program, expansion.is_rare);
    qc_llvm rare = add_part(unit, qc_format(unit->arena, "%s.rare", symbol), program, QC_NO_TERM);

    LLVMTypeRef type = qc_handler_type(unit);
    qc_llvm function = qc_unit_function(unit, symbol, type);
    qc_llvm arguments[] = {LLVMGetParam(function, 0), LLVMGetParam(function, 1)};
    qc_continue_at(unit, LLVMAppendBasicBlockInContext(unit->context, function, ""));
    qc_llvm status = LLVMBuildCall2(unit->builder, type, usual, arguments, 2, "");
    qc_label again = qc_new_label(unit);
    qc_require(unit, qc_test_with(unit, LLVMIntEQ, status, QC_DONE), again);
    LLVMBuildRet(unit->builder, status);
    qc_continue_at(unit, again);
    LLVMBuildRet(unit->builder, LLVMBuildCall2(unit->builder, type, rare, arguments, 2, ""));
    return function;
}
