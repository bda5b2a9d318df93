/* An atomic is a loop over the active lanes, in which every term is a scalar. */
#include "codegen/emitter.h"

#include "codegen/runtime.h"

static void add_input(qc_emitter *emitter, qc_term_list *inputs, qc_term term) {
    qc_term values[QC_MOST_ARGUMENTS] = {term};
    bool is_list = qc_node_of(emitter->terms, term)->operation == QC_ARGUMENTS;
    unsigned count = is_list ? qc_arguments_of(emitter->terms, term, values) : 1;
    for (unsigned i = 0; i < count; i++)
        QC_PUSH(emitter->arena, inputs, values[i]);
}

/* An address of LDS has 32 bits, and its row is half as long for that. */
static qc_term narrow_address(const qc_terms *terms, const qc_access *access) {
    const qc_node *node = qc_node_of(terms, access->address);
    bool is_word = node->operation == QC_ZERO_EXTEND && qc_width(terms, node->operands[0]) == 32;
    return is_word ? node->operands[0] : access->address;
}

static qc_llvm address_of(qc_emitter *emitter, const qc_access *access) {
    return qc_fit(emitter->unit, qc_value_of(emitter, narrow_address(emitter->terms, access)),
                  emitter->unit->i64);
}

/* The guard, the narrow address, and the terms at which the new value stops depending on the old. */
static qc_term_list atomic_inputs(qc_emitter *emitter, const qc_access *access) {
    qc_term_list order = qc_reachable(emitter->arena, emitter->terms, &access->value, 1), inputs = {0};
    bool *depends = QC_NEW_ARRAY(emitter->arena, bool, emitter->terms->nodes.count);
    depends[access->loaded] = true;
    QC_PUSH(emitter->arena, &inputs, access->guard);
    QC_PUSH(emitter->arena, &inputs, narrow_address(emitter->terms, access));
    for (size_t i = 0; i < order.count; i++) {
        const qc_node *node = qc_node_of(emitter->terms, order.items[i]);
        bool *dependent = &depends[order.items[i]];
        if (node->operation == QC_LOAD)
            continue;
        for (unsigned j = 0; j < QC_MOST_OPERANDS; j++)
            *dependent |= depends[node->operands[j]];
        for (unsigned j = 0; *dependent && j < QC_MOST_OPERANDS && node->operands[j]; j++)
            if (!depends[node->operands[j]])
                add_input(emitter, &inputs, node->operands[j]);
    }
    if (!depends[access->value])
        QC_PUSH(emitter->arena, &inputs, access->value);
    return inputs;
}

/* Repeats until no other thread has come between the read and the write. Returns the old value. */
static qc_llvm exchange_in_lane(qc_emitter *emitter, const qc_access *access, qc_llvm lane) {
    qc_unit *unit = emitter->unit;
    qc_llvm shape = qc_packed_shape(emitter, access, 0);
    qc_llvm atomic = qc_local(unit, LLVMArrayType2(unit->i64, sizeof(qc_atomic) / 8));
    qc_llvm arguments[] = {emitter->backing->wave, shape, lane, address_of(emitter, access), atomic};
    qc_fault_unless_done(emitter, qc_call_runtime(unit, "qc_runtime_begin_atomic", unit->i32, arguments, 5));
    qc_label again = qc_new_label(unit);
    qc_jump(unit, again);
    qc_continue_at(unit, again);
    qc_llvm old = qc_emit_load(unit, qc_row_element(emitter, access->loaded), atomic);
    qc_bind(emitter, access->loaded, old);
    qc_llvm value = qc_fit(unit, qc_value_of(emitter, access->value), unit->i64);
    qc_llvm written =
        qc_call_runtime(unit, "qc_runtime_end_atomic", unit->i32, (qc_llvm[]){shape, value, atomic}, 3);
    qc_require(unit, qc_test_with(unit, LLVMIntNE, written, 0), again);
    return old;
}

/* An LDS that no other thread reaches, so that an atomic there is a plain load and store. */
typedef struct {
    qc_llvm bytes; /* NULL if the access is to any other memory */
    qc_llvm end;   /* the first address at which the access does not fit */
} private_window;

static private_window find_private_window(const qc_emitter *emitter, const qc_access *access) {
    qc_unit *unit = emitter->unit;
    private_window window = {0};
    if (!emitter->backing->owns_local_memory || access->space != QC_SPACE_LDS)
        return window;
    qc_llvm lds = qc_window_of(emitter->backing, QC_SPACE_LDS);
    qc_llvm size = qc_emit_load(unit, unit->i64, qc_offset(unit, lds, offsetof(qc_window, size)));
    qc_llvm after_first = qc_i64(unit, qc_access_size(emitter->terms, access) - 1);
    window.bytes = qc_emit_load(unit, unit->pointer, qc_offset(unit, lds, offsetof(qc_window, bytes)));
    window.end = qc_intrinsic_on(unit, "llvm.usub.sat", (qc_llvm[]){size, after_first}, 2);
    return window;
}

/* An atomic whose inputs have been computed. */
typedef struct {
    qc_emitter *emitter;
    const qc_access *access;
    qc_term_list inputs;
    qc_llvm *rows; /* of the inputs that vary, after the guard */
    qc_llvm olds;  /* a row */
} staged_atomic;

static void bind_lane(const staged_atomic *self, qc_lane_span lane) {
    for (size_t i = 0; i < self->inputs.count; i++)
        if (self->rows[i])
            qc_bind(self->emitter, self->inputs.items[i],
                    qc_load_row(self->emitter, self->inputs.items[i], self->rows[i], lane));
}

/* For a lane that is bound. */
static void update_privately(const staged_atomic *self, private_window window, qc_lane_span lane) {
    qc_emitter *emitter = self->emitter;
    qc_unit *unit = emitter->unit;
    const qc_access *access = self->access;
    qc_llvm place = qc_index(unit, unit->i8, window.bytes, address_of(emitter, access));
    LLVMTypeRef element = LLVMIntTypeInContext(unit->context, qc_width(emitter->terms, access->loaded));
    qc_llvm old = qc_fit(unit, qc_emit_load(unit, element, place), qc_row_element(emitter, access->loaded));
    qc_bind(emitter, access->loaded, old);
    qc_put(unit, qc_fit(unit, qc_value_of(emitter, access->value), element), place);
    qc_put_row(emitter, access->loaded, self->olds, lane, old);
}

/* Takes the whole wave, several lanes to a round, with no test. */
static void update_all_lanes(const staged_atomic *self, private_window window) {
    enum { LANES_IN_ROUND = 4 };
    qc_emitter *emitter = self->emitter;
    qc_unit *unit = emitter->unit;
    qc_label round = qc_new_label(unit), done = qc_new_label(unit), before = qc_jump(unit, round);
    qc_continue_at(unit, round);
    qc_llvm first = qc_merge(unit, (qc_llvm[]){qc_i64(unit, 0)}, &before, 1);
    for (unsigned i = 0; i < LANES_IN_ROUND; i++) {
        qc_lane_span lane = {0, qc_apply_with(unit, LLVMAdd, first, i)};
        size_t bound = emitter->bindings.count;
        bind_lane(self, lane);
        update_privately(self, window, lane);
        qc_unbind(emitter, bound);
    }
    qc_llvm next = qc_apply_with(unit, LLVMAdd, first, LANES_IN_ROUND);
    qc_label last = qc_here(unit);
    LLVMAddIncoming(first, &next, &last, 1);
    qc_branch(unit, qc_test_with(unit, LLVMIntNE, next, emitter->terms->lanes), QC_LIKELY, round, done);
    qc_continue_at(unit, done);
}

/* Does so and goes to `done`, if every lane takes part and is in the window. */
static void try_all_lanes(const staged_atomic *self, private_window window, qc_label done) {
    qc_emitter *emitter = self->emitter;
    qc_unit *unit = emitter->unit;
    qc_llvm addresses = qc_value_of(emitter, narrow_address(emitter->terms, self->access));
    qc_llvm fits = qc_test(unit, LLVMIntULT, addresses, qc_fit(unit, window.end, qc_element_of(addresses)));
    qc_llvm is_ready = qc_apply(unit, LLVMAnd, qc_value_of(emitter, self->access->guard), fits);
    qc_label all = qc_new_label(unit), some = qc_new_label(unit);
    qc_branch(unit, qc_any(unit, LLVMBuildNot(unit->builder, is_ready, "")), QC_EITHER, some, all);
    qc_continue_at(unit, all);
    update_all_lanes(self, window);
    qc_jump(unit, done);
    qc_continue_at(unit, some);
}

/* Takes the lanes of a mask up to the first that is outside the window. Returns those that are left. The loop
 * has no call, so it needs few registers and one branch that is taken. */
static qc_llvm update_in_window(const staged_atomic *self, private_window window, qc_llvm mask) {
    qc_emitter *emitter = self->emitter;
    qc_unit *unit = emitter->unit;
    qc_label round = qc_new_label(unit), done = qc_new_label(unit), from[3] = {qc_here(unit)};
    qc_branch(unit, qc_test_with(unit, LLVMIntNE, mask, 0), QC_LIKELY, round, done);
    qc_continue_at(unit, round);
    qc_llvm rest = qc_merge(unit, &mask, from, 1);
    qc_llvm number = qc_intrinsic_on(unit, "llvm.cttz", (qc_llvm[]){rest, LLVMConstAllOnes(unit->i1)}, 2);
    qc_lane_span lane = {0, qc_fit(unit, number, unit->i32)};
    size_t bound = emitter->bindings.count;
    bind_lane(self, lane);
    qc_llvm address = address_of(emitter, self->access);
    from[1] = qc_here(unit);
    qc_require(unit, qc_test(unit, LLVMIntULT, address, window.end), done);
    update_privately(self, window, lane);
    qc_unbind(emitter, bound);
    qc_llvm others = qc_apply(unit, LLVMAnd, rest, qc_apply_with(unit, LLVMSub, rest, 1));
    from[2] = qc_here(unit);
    LLVMAddIncoming(rest, &others, &from[2], 1);
    qc_branch(unit, qc_test_with(unit, LLVMIntNE, others, 0), QC_LIKELY, round, done);
    qc_continue_at(unit, done);
    return qc_merge(unit, (qc_llvm[]){qc_i64(unit, 0), rest, qc_i64(unit, 0)}, from, 3);
}

void qc_emit_atomic(qc_emitter *emitter, const qc_access *access) {
    qc_unit *unit = emitter->unit;
    qc_term_list inputs = atomic_inputs(emitter, access);
    qc_stage(emitter, inputs.items, inputs.count);
    unsigned lanes = qc_access_is_varying(emitter->terms, access) ? emitter->terms->lanes : 0;
    staged_atomic self = {emitter, access, inputs, QC_NEW_ARRAY(emitter->arena, qc_llvm, inputs.count),
                          qc_new_row(emitter, access->loaded)};
    for (size_t i = 1; i < inputs.count; i++)
        if (emitter->rows[inputs.items[i]] || qc_lanes_of(qc_value_of(emitter, inputs.items[i])))
            self.rows[i] = qc_row_of(emitter, inputs.items[i]);
    qc_put(unit, LLVMConstNull(qc_shaped(qc_row_element(emitter, access->loaded), lanes)), self.olds);
    private_window window = find_private_window(emitter, access);
    qc_label done = qc_new_label(unit);
    if (window.bytes && lanes)
        try_all_lanes(&self, window, done);
    size_t bound_for_all = emitter->bindings.count;
    qc_llvm mask = qc_lanes_taking_part(emitter, access, lanes);
    if (window.bytes)
        mask = update_in_window(&self, window, mask);
    qc_lane_loop loop = qc_begin_lane_loop(unit, mask);
    qc_lane_span lane = {0, qc_fit(unit, loop.lane, unit->i32)};
    size_t bound = emitter->bindings.count;
    bind_lane(&self, lane);
    qc_put_row(emitter, access->loaded, self.olds, lane, exchange_in_lane(emitter, access, lane.first));
    qc_unbind(emitter, bound);
    qc_end_lane_loop(unit, loop);
    qc_unbind(emitter, bound_for_all);
    qc_jump(unit, done);
    qc_continue_at(unit, done);
    qc_bind_row(emitter, access->loaded, self.olds, lanes);
}
