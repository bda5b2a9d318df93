/* Loads, stores and atomics. In the wide form, accesses to neighbouring addresses make a group with one check
 * against the wave's window, and the group tries its ways from the quickest down: one run of memory, one
 * address, a gather or scatter, and last the run time, which does everything a lane at a time. The looped
 * form goes straight to the run time. */
#include "codegen/emitter.h"

#include <string.h>

#include "codegen/runtime.h"
#include "ir/build.h"

enum { LARGEST_GROUP = 4, MOST_WAYS = 4, RARE_DEPTH = 3 };

typedef struct {
    qc_emitter *emitter;
    qc_unit *unit;
    const qc_access *accesses; /* `taken` of them: the members, and any between that need `rare` to be set */
    size_t taken;
    qc_term rare;
    const qc_access *members[LARGEST_GROUP];
    unsigned count, size; /* of values, and the bytes of each */
    unsigned lanes;       /* 0 if the group happens once */
    bool writing;
    LLVMTypeRef element; /* as it is in memory */
    qc_llvm guard, mask, address, values[LARGEST_GROUP];
    qc_llvm offset, room, bytes; /* the address in the window; its size, or 0 if it forbids this; its start */
    qc_label done, from[MOST_WAYS];
    qc_llvm results[LARGEST_GROUP][MOST_WAYS];
    unsigned ways;
} group;

static qc_term data_of(const qc_access *access) {
    return access->loaded ? access->loaded : access->value;
}

static bool is_varying(const qc_terms *terms, const qc_access *access) {
    return qc_node_of(terms, access->guard)->varying || qc_node_of(terms, access->address)->varying ||
           qc_node_of(terms, access->loaded)->varying || qc_node_of(terms, access->value)->varying;
}

static bool is_deferred(const qc_access *access) {
    return access->kind == QC_ACCESS_STORE && !qc_is_memory(access->space);
}

static qc_llvm shape_of(const qc_emitter *emitter, const qc_access *access, unsigned count, unsigned lanes) {
    qc_access_shape shape = {(uint8_t)access->space, (uint8_t)(qc_width(emitter->terms, data_of(access)) / 8),
                             (uint8_t)count, (uint8_t)(lanes ? lanes : 1)};
    uint32_t packed = 0;
    memcpy(&packed, &shape, sizeof shape);
    return qc_i32(emitter->unit, packed);
}

/* The lanes that take part. An access that happens once counts as lane 0's. */
static qc_llvm mask_of(qc_emitter *emitter, const qc_access *access, unsigned lanes) {
    return lanes ? qc_mask_of(emitter, access->guard)
                 : qc_fit(emitter->unit, qc_value_of(emitter, access->guard), emitter->unit->i64);
}

static void call_or_fault(qc_emitter *emitter, const char *name, qc_llvm *arguments, unsigned count) {
    qc_unit *unit = emitter->unit;
    qc_llvm status = qc_call_runtime(unit, name, unit->i32, arguments, count);
    qc_label failed = qc_new_label(unit);
    qc_require(unit, qc_test_with(unit, LLVMIntEQ, status, QC_DONE), failed);
    qc_label next = qc_here(unit);
    qc_continue_at(unit, failed);
    emitter->backing->fault(emitter->backing, status);
    qc_continue_at(unit, next);
}

/* Gives a load the value that the run time left in a row. */
static void bind_row(qc_emitter *emitter, qc_term loaded, qc_llvm row, unsigned lanes) {
    if (lanes && emitter->backing->looped)
        emitter->rows[loaded] = row;
    else
        qc_bind(emitter, loaded, qc_load_row(emitter, loaded, row, (qc_lane_span){lanes, NULL}));
}

/* ---- Through the run time alone ---- */

static qc_llvm row_or_word(qc_emitter *emitter, qc_term term, unsigned lanes) {
    if (lanes)
        return qc_row_of(emitter, term);
    qc_llvm word = qc_local(emitter->unit, qc_row_element(emitter, term));
    qc_put(emitter->unit, qc_value_of(emitter, term), word);
    return word;
}

/* A uniform load is made once, whichever lanes ask for it, so each lane's place in its row is as good. */
static qc_llvm first_lane_of(qc_emitter *emitter, qc_term loaded, qc_llvm row, qc_llvm mask) {
    qc_unit *unit = emitter->unit;
    qc_llvm nonzero = qc_apply_with(unit, LLVMOr, mask, (uint64_t)1 << (emitter->terms->lanes - 1));
    qc_llvm lane = qc_intrinsic_on(unit, "llvm.cttz", (qc_llvm[]){nonzero, LLVMConstAllOnes(unit->i1)}, 2);
    return qc_index(unit, qc_row_element(emitter, loaded), row, lane);
}

static void access_slowly(qc_emitter *emitter, const qc_access *access, const char *function) {
    unsigned lanes = is_varying(emitter->terms, access) ? emitter->terms->lanes : 0;
    qc_llvm mask = mask_of(emitter, access, lanes), addresses = row_or_word(emitter, access->address, lanes);
    qc_llvm arguments[] = {emitter->backing->wave, shape_of(emitter, access, 1, lanes), mask, addresses,
                           NULL};
    if (!function) {
        call_or_fault(emitter, "qc_runtime_check", arguments, 4);
        return;
    }
    qc_llvm row = arguments[4] =
        access->loaded ? qc_new_row(emitter, access->loaded) : row_or_word(emitter, access->value, lanes);
    if (is_deferred(access))
        qc_call_runtime(emitter->unit, function, emitter->unit->i32, arguments, 5);
    else
        call_or_fault(emitter, function, arguments, 5);
    if (access->loaded && lanes && !qc_node_of(emitter->terms, access->loaded)->varying)
        bind_row(emitter, access->loaded, first_lane_of(emitter, access->loaded, row, mask), 0);
    else if (access->loaded)
        bind_row(emitter, access->loaded, row, lanes);
}

void qc_emit_deferred_store(qc_emitter *emitter, const qc_access *access) {
    if (is_deferred(access))
        access_slowly(emitter, access, "qc_runtime_store");
}

/* ---- Atomics ---- */

static void add_input(qc_emitter *emitter, qc_term_list *inputs, qc_term term) {
    qc_term values[QC_MOST_ARGUMENTS] = {term};
    bool is_list = qc_node_of(emitter->terms, term)->operation == QC_ARGUMENTS;
    unsigned count = is_list ? qc_arguments_of(emitter->terms, term, values) : 1;
    for (unsigned i = 0; i < count; i++)
        QC_PUSH(emitter->arena, inputs, values[i]);
}

/* The guard, the address, and the terms at which the new value stops depending on the old. */
static qc_term_list atomic_inputs(qc_emitter *emitter, const qc_access *access) {
    qc_term_list order = qc_reachable(emitter->arena, emitter->terms, &access->value, 1), inputs = {0};
    bool *depends = QC_NEW_ARRAY(emitter->arena, bool, emitter->terms->nodes.count);
    depends[access->loaded] = true;
    QC_PUSH(emitter->arena, &inputs, access->guard);
    QC_PUSH(emitter->arena, &inputs, access->address);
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
    qc_llvm shape = shape_of(emitter, access, 1, 0);
    qc_llvm atomic = qc_local(unit, LLVMArrayType2(unit->i64, sizeof(qc_atomic) / 8));
    qc_llvm arguments[] = {emitter->backing->wave, shape, lane, qc_value_of(emitter, access->address),
                           atomic};
    call_or_fault(emitter, "qc_runtime_begin_atomic", arguments, 5);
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

/* Returns the old value. */
static qc_llvm update_in_lane(qc_emitter *emitter, const qc_access *access, qc_llvm lane,
                              const qc_llvm *window) {
    qc_unit *unit = emitter->unit;
    if (!window)
        return exchange_in_lane(emitter, access, lane);
    qc_label slow = qc_new_label(unit), done = qc_new_label(unit), from[2];
    LLVMTypeRef element = LLVMIntTypeInContext(unit->context, qc_width(emitter->terms, access->loaded));
    qc_llvm address = qc_value_of(emitter, access->address), olds[2];
    qc_require(unit, qc_test(unit, LLVMIntULT, address, window[1]), slow);
    qc_llvm place = qc_index(unit, unit->i8, window[0], address);
    size_t bound = emitter->bindings.count;
    olds[0] = qc_fit(unit, qc_emit_load(unit, element, place), qc_row_element(emitter, access->loaded));
    qc_bind(emitter, access->loaded, olds[0]);
    qc_put(unit, qc_fit(unit, qc_value_of(emitter, access->value), element), place);
    qc_unbind(emitter, bound);
    from[0] = qc_jump(unit, done);
    qc_continue_at(unit, slow);
    olds[1] = exchange_in_lane(emitter, access, lane);
    from[1] = qc_jump(unit, done);
    qc_continue_at(unit, done);
    return qc_merge(unit, olds, from, 2);
}

/* Fills in the bytes of an LDS that the wave owns, and the first address at which the access does not fit. */
static const qc_llvm *own_window(qc_emitter *emitter, const qc_access *access, qc_llvm *window) {
    qc_unit *unit = emitter->unit;
    if (!emitter->backing->owns_lds || access->space != QC_SPACE_LDS)
        return NULL;
    qc_llvm lds = qc_offset(unit, emitter->backing->wave, offsetof(qc_wave, windows[QC_SPACE_LDS]));
    qc_llvm sizes[] = {qc_emit_load(unit, unit->i64, qc_offset(unit, lds, offsetof(qc_window, size))),
                       qc_i64(unit, qc_width(emitter->terms, access->loaded) / 8 - 1)};
    window[0] = qc_emit_load(unit, unit->pointer, qc_offset(unit, lds, offsetof(qc_window, bytes)));
    window[1] = qc_intrinsic_on(unit, "llvm.usub.sat", sizes, 2);
    return window;
}

/* A loop over the active lanes, in which every term is a scalar. */
static void emit_atomic(qc_emitter *emitter, const qc_access *access) {
    qc_unit *unit = emitter->unit;
    qc_term_list inputs = atomic_inputs(emitter, access);
    qc_stage(emitter, inputs.items, inputs.count);
    unsigned lanes = is_varying(emitter->terms, access) ? emitter->terms->lanes : 0;
    qc_llvm *rows = QC_NEW_ARRAY(emitter->arena, qc_llvm, inputs.count),
            olds = qc_new_row(emitter, access->loaded);
    for (size_t i = 0; i < inputs.count; i++)
        if (emitter->rows[inputs.items[i]] || qc_lanes_of(qc_value_of(emitter, inputs.items[i])))
            rows[i] = qc_row_of(emitter, inputs.items[i]);
    qc_put(unit, LLVMConstNull(qc_shaped(qc_row_element(emitter, access->loaded), lanes)), olds);
    qc_llvm mask = mask_of(emitter, access, lanes), room[2];
    const qc_llvm *window = own_window(emitter, access, room);
    qc_label test = qc_new_label(unit), done = qc_new_label(unit), before = qc_jump(unit, test);
    qc_continue_at(unit, test);
    qc_llvm rest = qc_merge(unit, &mask, &before, 1);
    qc_require(unit, qc_test_with(unit, LLVMIntNE, rest, 0), done);
    qc_llvm lowest = qc_intrinsic_on(unit, "llvm.cttz", (qc_llvm[]){rest, LLVMConstAllOnes(unit->i1)}, 2);
    qc_lane_span lane = {0, qc_fit(unit, lowest, unit->i32)};
    size_t bound = emitter->bindings.count;
    for (size_t i = 0; i < inputs.count; i++)
        if (rows[i])
            qc_bind(emitter, inputs.items[i], qc_load_row(emitter, inputs.items[i], rows[i], lane));
    qc_put_row(emitter, access->loaded, olds, lane, update_in_lane(emitter, access, lane.first, window));
    qc_unbind(emitter, bound);
    qc_llvm others = qc_apply(unit, LLVMAnd, rest, qc_apply_with(unit, LLVMSub, rest, 1));
    qc_label last = qc_jump(unit, test);
    LLVMAddIncoming(rest, &others, &last, 1);
    qc_continue_at(unit, done);
    bind_row(emitter, access->loaded, olds, lanes);
}

/* ---- Groups ---- */

static qc_term without_displacement(const qc_terms *terms, qc_term address, uint64_t *displacement) {
    const qc_node *node = qc_node_of(terms, address);
    *displacement = 0;
    for (unsigned i = 0; node->operation == QC_ADD && i < 2; i++)
        if (qc_is_constant(terms, node->operands[i], displacement))
            return node->operands[1 - i];
    return address;
}

/* The rare condition that a guard needs, or QC_NO_TERM. */
static qc_term rare_part(const qc_terms *terms, qc_term guard, unsigned depth) {
    const qc_node *node = qc_node_of(terms, guard);
    if (node->operation != QC_AND || depth == 0)
        return node->operation == QC_RARELY ? guard : QC_NO_TERM;
    qc_term found = rare_part(terms, node->operands[0], depth - 1);
    return found ? found : rare_part(terms, node->operands[1], depth - 1);
}

static bool is_next_member(const group *task, const qc_access *next) {
    const qc_terms *terms = task->emitter->terms;
    const qc_access *first = task->accesses;
    uint64_t start = 0, displacement = 0;
    return task->count < LARGEST_GROUP && next->guard == first->guard &&
           without_displacement(terms, next->address, &displacement) ==
               without_displacement(terms, first->address, &start) &&
           displacement == start + task->count * task->size;
}

static void find_members(group *task, size_t most) {
    const qc_terms *terms = task->emitter->terms;
    const qc_access *first = task->accesses;
    for (; task->taken < most; task->taken++) {
        const qc_access *next = &first[task->taken];
        qc_term rare = rare_part(terms, next->guard, RARE_DEPTH);
        if (next->kind != first->kind || next->space != first->space ||
            qc_width(terms, data_of(next)) != 8 * task->size)
            return;
        if (is_next_member(task, next))
            task->members[task->count++] = next;
        else if (rare && (task->rare ? rare == task->rare : task->writing || rare < first->loaded))
            task->rare = rare; /* being the older term, it cannot depend on the group's loads */
        else
            return;
    }
}

static qc_llvm window_member(const group *task, LLVMTypeRef type, size_t member) {
    size_t window = offsetof(qc_wave, windows) + task->accesses->space * sizeof(qc_window);
    return qc_emit_load(task->unit, type,
                        qc_offset(task->unit, task->emitter->backing->wave, window + member));
}

static void read_window(group *task) {
    qc_unit *unit = task->unit;
    task->offset =
        qc_apply(unit, LLVMSub, task->address, window_member(task, unit->i64, offsetof(qc_window, base)));
    task->room = window_member(task, unit->i64, offsetof(qc_window, size));
    task->bytes = window_member(task, unit->pointer, offsetof(qc_window, bytes));
    if (task->writing) {
        qc_llvm writable = window_member(task, unit->i64, offsetof(qc_window, writable));
        task->room = qc_choose(unit, qc_test_with(unit, LLVMIntNE, writable, 0), task->room, qc_i64(unit, 0));
    }
}

/* Whether some bytes at an offset leave the window. */
static qc_llvm outside(const group *task, qc_llvm offset, uint64_t length) {
    qc_llvm arguments[] = {task->room, qc_i64(task->unit, length - 1)};
    return qc_test(task->unit, LLVMIntUGE, offset,
                   qc_intrinsic_on(task->unit, "llvm.usub.sat", arguments, 2));
}

static void refuse_if(const group *task, qc_llvm condition, qc_label next_way) {
    qc_require(task->unit, LLVMBuildNot(task->unit->builder, condition, ""), next_way);
}

/* Masks meet as integers: without AVX-512, vectors of bits from elements of two sizes are costly to join. */
static void refuse_if_active(const group *task, qc_llvm condition, qc_label next_way) {
    qc_unit *unit = task->unit;
    qc_llvm failing =
        qc_apply(unit, LLVMAnd, qc_fit(unit, qc_pack_bits(unit, condition), unit->i64), task->mask);
    refuse_if(task, qc_test_with(unit, LLVMIntNE, failing, 0), next_way);
}

static qc_llvm active_lanes(const group *task) {
    return qc_lanes_of(task->guard) ? qc_unpack_bits(task->unit, task->mask, task->lanes) : task->guard;
}

/* Ends a way, whose loads are in `values`, and goes on to the next. */
static void finish_way(group *task, qc_label next_way) {
    for (unsigned i = 0; !task->writing && i < task->count; i++) {
        qc_llvm value = qc_fit(task->unit, task->values[i], qc_holder(task->unit, 8 * task->size));
        task->results[i][task->ways] = qc_spread(task->unit, value, qc_lanes_of(task->address));
    }
    task->from[task->ways++] = qc_jump(task->unit, task->done);
    qc_continue_at(task->unit, next_way);
}

static qc_llvm first_offset(const group *task) {
    return qc_lanes_of(task->offset)
               ? LLVMBuildExtractElement(task->unit->builder, task->offset, qc_i32(task->unit, 0), "")
               : task->offset;
}

static void try_one_address(group *task) {
    qc_unit *unit = task->unit;
    qc_label next_way = qc_new_label(unit);
    qc_llvm offset = first_offset(task);
    if (qc_lanes_of(task->offset))
        refuse_if_active(task, qc_test(unit, LLVMIntNE, task->offset, offset), next_way);
    refuse_if(task, outside(task, offset, task->count * task->size), next_way);
    if (task->writing)
        qc_require(unit, task->guard, next_way);
    for (unsigned i = 0; i < task->count; i++) {
        qc_llvm place = qc_offset(unit, qc_index(unit, unit->i8, task->bytes, offset), i * task->size);
        if (task->writing)
            qc_put(unit, qc_fit(unit, task->values[i], task->element), place);
        else
            task->values[i] = qc_emit_load(unit, task->element, place);
    }
    finish_way(task, next_way);
}

static void load_run(group *task, qc_llvm start) {
    unsigned picks[QC_MAX_LANES];
    qc_llvm run = qc_emit_load(task->unit, qc_shaped(task->element, task->lanes * task->count), start);
    for (unsigned i = 0; i < task->count; i++) {
        for (unsigned lane = 0; lane < task->lanes; lane++)
            picks[lane] = lane * task->count + i;
        task->values[i] = qc_shuffle(task->unit, run, NULL, picks, task->lanes);
    }
}

/* Memory between the active lanes may be another thread's, so it is never written back. */
static void store_run(group *task, qc_llvm start, qc_label next_way) {
    qc_unit *unit = task->unit;
    unsigned picks[LARGEST_GROUP * QC_MAX_LANES];
    qc_llvm parts[LARGEST_GROUP];
    bool masked = !unit->cpu->blends_stores && task->count == 1 && qc_lanes_of(task->guard);
    if (!masked)
        qc_require(unit, qc_test_with(unit, LLVMIntEQ, task->mask, qc_mask(task->lanes)), next_way);
    for (unsigned i = 0; i < LARGEST_GROUP; i++)
        parts[i] =
            qc_spread(unit, qc_fit(unit, task->values[i < task->count ? i : 0], task->element), task->lanes);
    for (unsigned i = 0; i < task->count * task->lanes; i++)
        picks[i] = i % task->count * task->lanes + i / task->count;
    qc_llvm joined = qc_join(unit, parts, task->count == 3 ? 4 : task->count);
    qc_llvm run = qc_shuffle(unit, joined, NULL, picks, task->count * task->lanes);
    qc_put_where(unit, masked ? task->guard : LLVMConstAllOnes(unit->i1), run, start);
}

static void try_one_run(group *task) {
    qc_unit *unit = task->unit;
    qc_label next_way = qc_new_label(unit);
    uint64_t stride = task->count * task->size;
    qc_llvm offset = first_offset(task);
    qc_llvm expected = qc_apply(unit, LLVMAdd, offset, qc_steps(unit->i64, task->lanes, stride));
    refuse_if_active(task, qc_test(unit, LLVMIntNE, task->offset, expected), next_way);
    refuse_if(task, outside(task, offset, stride * task->lanes), next_way);
    qc_llvm start = qc_index(unit, unit->i8, task->bytes, offset);
    if (task->writing)
        store_run(task, start, next_way);
    else
        load_run(task, start);
    finish_way(task, next_way);
}

/* The host gathers nothing narrower than 4 bytes. A scatter writes its lanes in order. */
static void try_each_lane(group *task) {
    qc_unit *unit = task->unit;
    qc_label next_way = qc_new_label(unit);
    LLVMTypeRef holder = qc_holder(unit, 8 * task->size);
    refuse_if_active(task, outside(task, task->offset, task->count * task->size + (task->size < 4 ? 3 : 0)),
                     next_way);
    for (unsigned i = 0; i < task->count; i++) {
        qc_llvm places = qc_index(unit, unit->i8, qc_offset(unit, task->bytes, i * task->size), task->offset);
        if (task->writing) {
            qc_llvm arguments[] = {task->values[i], places, active_lanes(task)};
            qc_match_shapes(unit, arguments, 3);
            LLVMTypeRef types[] = {LLVMTypeOf(arguments[0]), LLVMTypeOf(places)};
            qc_masked_intrinsic(unit, "llvm.masked.scatter", types, arguments, 2);
        } else {
            task->values[i] =
                qc_fit(unit, qc_gather(unit, holder, places, active_lanes(task)), task->element);
        }
    }
    finish_way(task, next_way);
}

static void use_runtime(group *task) {
    qc_emitter *emitter = task->emitter;
    qc_backing *backing = emitter->backing;
    qc_unit *unit = task->unit;
    if (!backing->spare_addresses) {
        backing->spare_addresses = qc_local(unit, qc_shaped(unit->i64, QC_MAX_LANES));
        backing->spare_values = qc_local(unit, qc_shaped(unit->i64, LARGEST_GROUP * QC_MAX_LANES));
    }
    qc_term data = data_of(task->accesses);
    LLVMTypeRef row = qc_shaped(qc_row_element(emitter, data), task->lanes);
    qc_llvm mask = task->mask, rows[LARGEST_GROUP];
    qc_put(unit, qc_spread(unit, task->address, task->lanes), backing->spare_addresses);
    for (unsigned i = 0; i < task->count; i++) {
        rows[i] = qc_index(unit, row, backing->spare_values, qc_i32(unit, i));
        if (task->writing)
            qc_put(unit, qc_spread(unit, task->values[i], task->lanes), rows[i]);
    }
    qc_llvm arguments[] = {backing->wave, shape_of(emitter, task->accesses, task->count, task->lanes), mask,
                           backing->spare_addresses, backing->spare_values};
    call_or_fault(emitter, task->writing ? "qc_runtime_store" : "qc_runtime_load", arguments, 5);
    for (unsigned i = 0; !task->writing && i < task->count; i++)
        task->values[i] = qc_lanes_of(task->address) || !task->lanes
                              ? qc_emit_load(unit, row, rows[i])
                              : qc_emit_load(unit, qc_row_element(emitter, data),
                                             first_lane_of(emitter, data, rows[i], mask));
    finish_way(task, task->done);
}

static group new_group(qc_emitter *emitter, const qc_access *accesses, size_t most) {
    unsigned width = qc_width(emitter->terms, data_of(accesses));
    group task = {.emitter = emitter,
                  .unit = emitter->unit,
                  .accesses = accesses,
                  .size = width / 8,
                  .writing = accesses->kind == QC_ACCESS_STORE,
                  .element = LLVMIntTypeInContext(emitter->unit->context, width),
                  .address = qc_value_of(emitter, accesses->address)};
    find_members(&task, most);
    for (unsigned i = 0; task.writing && i < task.count; i++) {
        task.values[i] = qc_value_of(emitter, task.members[i]->value);
        task.lanes |= qc_lanes_of(task.values[i]);
    }
    task.guard = qc_value_of(emitter, accesses->guard);
    task.lanes |= qc_lanes_of(task.guard) | qc_lanes_of(task.address);
    task.mask = mask_of(emitter, accesses, task.lanes);
    return task;
}

static void emit_members(group *task) {
    qc_unit *unit = task->unit;
    bool spread = qc_lanes_of(task->address);
    task->done = qc_new_label(unit);
    read_window(task);
    if (spread)
        try_one_run(task);
    if (!task->writing || !task->lanes)
        try_one_address(task);
    if (spread && (!task->writing || (unit->cpu->narrowest_scatter && task->size >= 4)))
        try_each_lane(task);
    size_t bound = task->emitter->bindings.count;
    use_runtime(task);
    qc_unbind(task->emitter, bound);
    for (unsigned i = 0; !task->writing && i < task->count; i++)
        task->values[i] = qc_merge(unit, task->results[i], task->from, task->ways);
    for (unsigned i = 0; !task->writing && i < task->count; i++) {
        qc_llvm value = task->values[i];
        if (task->emitter->crosses_lanes &&
            qc_node_of(task->emitter->terms, task->members[i]->loaded)->varying)
            value = qc_choose(unit, task->guard, value, qc_like(unit, value, 0));
        qc_bind(task->emitter, task->members[i]->loaded, value);
    }
}

static void access_alone(qc_emitter *emitter, const qc_access *access) {
    qc_stage(emitter, (qc_term[]){access->address, access->value, access->guard}, 3);
    access_slowly(emitter, access,
                  access->loaded        ? "qc_runtime_load"
                  : is_deferred(access) ? NULL
                                        : "qc_runtime_store");
}

/* Where the rare condition holds in some lane, every access is made by itself, in order. */
static void emit_with_rare_accesses(group *task) {
    qc_emitter *emitter = task->emitter;
    qc_unit *unit = task->unit;
    qc_label starts[] = {qc_new_label(unit), qc_new_label(unit)}, joined = qc_new_label(unit), from[2];
    qc_llvm *loaded = QC_NEW_ARRAY(emitter->arena, qc_llvm, 2 * task->taken);
    qc_branch(unit, qc_any(unit, qc_value_of(emitter, task->rare)), QC_UNLIKELY, starts[0], starts[1]);
    for (unsigned way = 0; way < 2; way++) {
        size_t bound = emitter->bindings.count;
        qc_continue_at(unit, starts[way]);
        for (size_t i = 0; way == 0 && i < task->taken; i++)
            access_alone(emitter, &task->accesses[i]);
        if (way == 1)
            emit_members(task);
        for (size_t i = 0; !task->writing && i < task->taken; i++) {
            qc_term term = task->accesses[i].loaded;
            unsigned lanes = qc_node_of(emitter->terms, term)->varying ? emitter->terms->lanes : 0;
            loaded[2 * i + way] = qc_spread(unit, qc_value_of(emitter, term), lanes);
        }
        qc_unbind(emitter, bound);
        from[way] = qc_jump(unit, joined);
    }
    qc_continue_at(unit, joined);
    for (size_t i = 0; !task->writing && i < task->taken; i++)
        qc_bind(emitter, task->accesses[i].loaded, qc_merge(unit, &loaded[2 * i], from, 2));
}

size_t qc_emit_accesses(qc_emitter *emitter, const qc_access *accesses, size_t count) {
    if (accesses->kind == QC_ACCESS_ATOMIC) {
        emit_atomic(emitter, accesses);
    } else if (emitter->backing->looped || !qc_is_memory(accesses->space) ||
               rare_part(emitter->terms, accesses->guard, RARE_DEPTH)) {
        access_alone(emitter, accesses);
    } else {
        group task = new_group(emitter, accesses, count);
        (task.rare ? emit_with_rare_accesses : emit_members)(&task);
        return task.taken;
    }
    return 1;
}
