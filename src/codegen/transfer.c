/* Accesses to neighbouring addresses make a group, which tries its fast paths in turn and then calls a mover
 * or the run time. */
#include "codegen/paths.h"

#include <assert.h>
#include <string.h>

/* ---- The slow path ---- */

static qc_llvm packed_shape(const qc_transfer_group *task) {
    qc_transfer_shape shape = {.access = {.space = (uint8_t)task->first->space,
                                          .size = (uint8_t)task->size,
                                          .count = (uint8_t)task->count,
                                          .lanes = task->lanes ? (uint8_t)task->lanes : 1},
                               .writing = task->writing,
                               .speculative = task->first->speculative,
                               .wraps = task->wraps,
                               .has_high_words = qc_lanes_of(task->high) != 0};
    uint64_t packed = 0;
    memcpy(&packed, &shape, sizeof shape);
    return qc_i64(task->unit, packed);
}

static void use_runtime(qc_transfer_group *task) {
    qc_unit *unit = task->unit;
    const qc_backing *backing = task->emitter->backing;
    LLVMTypeRef row = qc_shaped(qc_holder(unit, 8 * task->size), task->lanes);
    /* What a segment always loads so can stay where it is put, for code that wants it in memory. */
    bool keeps_rows = !task->writing && task->mover && task->path_count == 0 && task->hints->retry;
    qc_llvm values = keeps_rows ? qc_local(unit, LLVMArrayType2(row, task->count))
                                : qc_transfer_member(task, offsetof(qc_transfer, room));
    qc_put(unit, values, qc_transfer_member(task, offsetof(qc_transfer, values)));
    qc_put(unit, qc_displaced(task, task->low), qc_transfer_member(task, offsetof(qc_transfer, low)));
    qc_llvm base = task->base;
    if (qc_lanes_of(task->high))
        qc_put(unit, task->high, qc_transfer_member(task, offsetof(qc_transfer, high)));
    else
        base = qc_apply(unit, LLVMAdd, base,
                        qc_apply_with(unit, LLVMShl, qc_fit(unit, task->high, unit->i64), 32));
    qc_llvm rows[QC_LARGEST_GROUP], loaded[QC_LARGEST_GROUP];
    for (unsigned i = 0; i < task->count; i++) {
        rows[i] = qc_index(unit, row, values, qc_i32(unit, i));
        if (task->writing)
            qc_put(unit, task->stored[i], rows[i]);
        if (keeps_rows)
            task->emitter->rows[task->first[i].loaded] = rows[i];
    }
    qc_llvm window = qc_own_window(task) ? qc_own_window(task) : LLVMConstNull(unit->pointer);
    qc_put(unit, window, qc_transfer_member(task, offsetof(qc_transfer, window)));
    qc_llvm arguments[] = {backing->wave, backing->transfer, packed_shape(task), task->mask,
                           base,          task->limit};
    const char *function = task->mover ? task->mover->symbol : "qc_runtime_transfer";
    qc_llvm status = qc_call_runtime(unit, function, unit->i32, arguments, QC_COUNT(arguments));
    if (task->hints->retry)
        qc_require(unit, qc_test_with(unit, LLVMIntEQ, status, QC_DONE), task->hints->retry);
    else
        qc_fault_unless_done(task->emitter, status);
    if (!task->writing)
        for (unsigned i = 0; i < task->count; i++)
            loaded[i] = qc_emit_load(unit, row, rows[i]);
    qc_finish_path(task, loaded, task->done);
}

/* ---- Groups ---- */

static unsigned size_of(const qc_terms *terms, const qc_split_access *access) {
    return qc_width(terms, access->loaded ? access->loaded : access->value) / 8;
}

static bool differ_only_by_constants(const qc_split_access *a, const qc_split_access *b) {
    return a->kind == b->kind && a->space == b->space && a->guard == b->guard && a->base == b->base &&
           a->high == b->high && a->low == b->low && a->shift == b->shift && a->limit == b->limit &&
           a->speculative == b->speculative;
}

/* Takes the access after the group's last into the group, if it is for the bytes that follow. */
static bool add_member(qc_transfer_group *task) {
    const qc_split_access *first = task->first, *next = &first[task->count];
    if (!differ_only_by_constants(first, next) || size_of(task->emitter->terms, next) != task->size)
        return false;
    uint64_t step = task->count * task->size;
    uint64_t offset_step = next->offset - first->offset;
    uint32_t displacement_step = next->displacement - first->displacement;
    bool wraps = offset_step == 0;
    bool follows = wraps ? displacement_step == step : offset_step == step && displacement_step == 0;
    if (!follows || (task->count > 1 && wraps != task->wraps))
        return false;
    task->wraps = wraps;
    task->count++;
    return true;
}

static const qc_mover *find_mover(const qc_transfer_group *task) {
    if (!task->unit->has_movers || !task->lanes)
        return NULL;
    for (const qc_mover *mover = qc_movers; mover->symbol; mover++)
        if (mover->writing == task->writing && mover->size == task->size &&
            (mover->count == 0 || mover->count == task->count))
            return mover;
    return NULL;
}

static void form_group(qc_transfer_group *task, size_t available) {
    qc_emitter *emitter = task->emitter;
    qc_unit *unit = task->unit;
    const qc_split_access *first = task->first;
    task->high = qc_value_of(emitter, first->high);
    task->low = qc_value_of(emitter, first->low);
    task->shift = first->shift ? qc_value_of(emitter, first->shift) : qc_i32(unit, 0);
    task->base = qc_apply_with(unit, LLVMAdd, qc_value_of(emitter, first->base), first->offset);
    task->limit = qc_i64(unit, (uint64_t)1 << 32);
    if (first->limit)
        task->limit = qc_fit(unit, qc_value_of(emitter, first->limit), unit->i64);
    task->mask = qc_mask_of(emitter, first->guard);
    task->lanes = qc_lanes_of(task->high) | qc_lanes_of(task->low);
    size_t most = task->lanes || task->writing ? QC_WIDEST_TRANSFER : QC_LARGEST_GROUP;
    while (task->count < available && task->count < most)
        if (!add_member(task))
            break;
    if (task->writing) {
        for (unsigned i = 0; i < task->count; i++) {
            task->stored[i] = qc_value_of(emitter, first[i].value);
            task->lanes |= qc_lanes_of(task->stored[i]);
        }
        for (unsigned i = 0; i < task->count; i++)
            task->stored[i] = qc_spread(unit, task->stored[i], task->lanes);
    }
    task->low = qc_spread(unit, task->low, task->lanes);
    task->mover = find_mover(task);
}

size_t qc_emit_transfers(qc_emitter *emitter, const qc_transfer_hints *hints, const qc_split_access *accesses,
                         size_t count) {
    assert(!emitter->backing->looped && qc_is_memory(accesses->space));
    assert(hints->retry || !accesses->speculative);
    qc_unit *unit = emitter->unit;
    unsigned size = size_of(emitter->terms, accesses);
    qc_transfer_group task = {.emitter = emitter,
                              .unit = unit,
                              .hints = hints,
                              .first = accesses,
                              .count = 1,
                              .size = size,
                              .writing = accesses->kind == QC_ACCESS_STORE,
                              .element = LLVMIntTypeInContext(unit->context, 8 * size),
                              .done = qc_new_label(unit)};
    form_group(&task, count);
    qc_try_fast_paths(&task);
    /* With no call to come back from, a series of loads is straight code whose tests LLVM can share. */
    if (accesses->speculative && hints->is_profiled && task.path_count && !task.needs_mover) {
        qc_jump(unit, hints->retry);
        qc_continue_at(unit, task.done);
    } else {
        use_runtime(&task);
    }
    if (!task.writing)
        for (unsigned i = 0; i < task.count; i++)
            qc_bind(emitter, accesses[i].loaded, qc_merge(unit, task.results[i], task.from, task.path_count));
    return task.count;
}
