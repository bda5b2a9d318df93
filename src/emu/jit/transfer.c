/* Neighbouring accesses make a group, whose ways are tried in turn. All but the last work on the low words of
 * the addresses, once the high words are seen to agree. The test of a pattern leaves the displacement out, so
 * that LLVM shares it among accesses that differ only there. */
#include "emu/jit/transfer.h"

#include <string.h>

#include "emu/jit/pattern.h"

enum { LARGEST_GROUP = 16, MOST_WAYS = 2 * QC_PIECE_SIZES + 3, MOST_PIECES = QC_MAX_LANES / 8 };
enum { CACHE_LINE = 64 };

typedef struct {
    const qc_transfer_setting *setting;
    qc_unit *unit;
    const qc_split_access *first;
    unsigned count, size; /* of values, and the bytes of each */
    unsigned lanes;       /* 0 if the group happens once */
    bool writing, wraps;
    LLVMTypeRef element; /* as it is in memory */
    qc_llvm mask, base, high, low, limit, stored[QC_WIDEST_TRANSFER];
    qc_llvm origin;      /* the offset in the window at which the low word is 0 */
    qc_llvm room, bytes; /* of the window */
    qc_label done, from[MOST_WAYS];
    qc_llvm results[LARGEST_GROUP][MOST_WAYS];
    unsigned ways;
} group;

static qc_term data_of(const qc_split_access *access) {
    return access->plain.loaded ? access->plain.loaded : access->plain.value;
}

/* ---- Parts of a way ---- */

static qc_llvm in_context(const group *task, size_t offset) {
    return qc_offset(task->unit, task->setting->context, offset);
}

static qc_llvm lane_of(qc_unit *unit, qc_llvm value, unsigned lane) {
    return qc_lanes_of(value) ? LLVMBuildExtractElement(unit->builder, value, qc_i32(unit, lane), "") : value;
}

static void refuse_if_active(const group *task, qc_llvm condition, qc_label next_way) {
    qc_unit *unit = task->unit;
    qc_llvm lanes = qc_fit(unit, qc_pack_bits(unit, qc_spread(unit, condition, task->lanes)), unit->i64);
    qc_require(unit, qc_test_with(unit, LLVMIntEQ, qc_apply(unit, LLVMAnd, lanes, task->mask), 0), next_way);
}

/* Gives each lane what the first lane of its piece has. */
static qc_llvm leaders(const group *task, qc_llvm value, unsigned piece) {
    unsigned picks[QC_MAX_LANES];
    for (unsigned lane = 0; lane < task->lanes; lane++)
        picks[lane] = lane / piece * piece;
    return qc_shuffle(task->unit, value, NULL, picks, task->lanes);
}

/* The offsets in the window at which so many bytes can start are those below this. */
static qc_llvm room_for(const group *task, uint64_t length) {
    return qc_intrinsic_on(task->unit, "llvm.usub.sat",
                           (qc_llvm[]){task->room, qc_i64(task->unit, length - 1)}, 2);
}

static qc_llvm extreme(qc_unit *unit, const char *which, qc_llvm a, qc_llvm b) {
    return qc_intrinsic_on(unit, which, (qc_llvm[]){a, b}, 2);
}

static qc_llvm displaced(const group *task, qc_llvm low) {
    return qc_apply_with(task->unit, LLVMAdd, low, task->first->displacement);
}

/* The host's address of `length` bytes at a low word, if they are in the window and below the limit. */
static qc_llvm locate(const group *task, qc_llvm low, uint64_t length, qc_label next_way) {
    qc_unit *unit = task->unit;
    low = qc_fit(unit, low, unit->i64);
    qc_llvm offset = qc_apply(unit, LLVMAdd, task->origin, low);
    if (LLVMIsNull(task->origin)) {
        qc_llvm end =
            extreme(unit, "llvm.umin", task->room, qc_apply_with(unit, LLVMAdd, task->limit, task->size - 1));
        qc_require(unit, qc_test(unit, LLVMIntULE, qc_apply_with(unit, LLVMAdd, low, length), end), next_way);
        return qc_index(unit, unit->i8, task->bytes, low);
    }
    qc_llvm last = qc_apply_with(unit, LLVMAdd, low, length - task->size);
    qc_require(unit, qc_test(unit, LLVMIntULT, last, task->limit), next_way);
    qc_require(unit, qc_test(unit, LLVMIntULT, offset, room_for(task, length)), next_way);
    return qc_index(unit, unit->i8, task->bytes, offset);
}

/* Ends a way, and goes on to the next. */
static void finish_way(group *task, const qc_llvm *loaded, qc_label next_way) {
    unsigned lanes = qc_lanes_of(task->low) | qc_lanes_of(task->high);
    for (unsigned i = 0; !task->writing && i < task->count; i++)
        task->results[i][task->ways] = qc_spread(
            task->unit, qc_fit(task->unit, loaded[i], qc_holder(task->unit, 8 * task->size)), lanes);
    task->from[task->ways++] = qc_jump(task->unit, task->done);
    qc_continue_at(task->unit, next_way);
}

/* ---- Ways ---- */

static void try_one_address(group *task) {
    qc_unit *unit = task->unit;
    qc_label next_way = qc_new_label(unit);
    qc_llvm loaded[LARGEST_GROUP];
    qc_llvm start = locate(task, displaced(task, task->low), task->count * task->size, next_way);
    for (unsigned i = 0; i < task->count; i++)
        loaded[i] = qc_emit_load(unit, task->element, qc_offset(unit, start, i * task->size));
    finish_way(task, loaded, next_way);
}

/* One of the values of each lane of a piece, whose lanes are `step` elements apart. */
static qc_llvm load_piece(const group *task, qc_llvm start, unsigned piece, unsigned step, unsigned member) {
    qc_unit *unit = task->unit;
    unsigned picks[QC_MAX_LANES];
    if (step <= 1) {
        LLVMTypeRef type = qc_shaped(task->element, step * piece);
        return qc_spread(unit, qc_emit_load(unit, type, qc_offset(unit, start, member * task->size)), piece);
    }
    for (unsigned lane = 0; lane < piece; lane++)
        picks[lane] = lane * step + member;
    return qc_shuffle(unit, qc_emit_load(unit, qc_shaped(task->element, step * piece), start), NULL, picks,
                      piece);
}

/* Memory between the active lanes may be another thread's, so it is never written back. */
static void store_pieces(const group *task, const qc_llvm *starts, unsigned piece, bool masked) {
    qc_unit *unit = task->unit;
    unsigned picks[QC_WIDEST_TRANSFER * QC_MAX_LANES], owners[QC_COUNT(picks)], length = task->count * piece;
    for (unsigned i = 0; i < length; i++) {
        picks[i] = i % task->count * piece + i / task->count;
        owners[i] = i / task->count;
    }
    qc_llvm guard = masked ? qc_unpack_bits(unit, task->mask, task->lanes) : NULL;
    for (unsigned first = 0; first < task->lanes; first += piece) {
        qc_llvm parts[QC_WIDEST_TRANSFER];
        for (unsigned i = 0; i < QC_WIDEST_TRANSFER; i++)
            parts[i] = qc_slice(unit, task->stored[i % task->count], first, piece);
        qc_llvm joined = qc_join(unit, parts, task->count == 3 ? 4 : task->count);
        qc_llvm run = qc_fit(unit, qc_shuffle(unit, joined, NULL, picks, length), task->element);
        if (!masked) {
            qc_put(unit, run, starts[first / piece]);
            continue;
        }
        qc_llvm arguments[] = {run, starts[first / piece],
                               qc_shuffle(unit, qc_slice(unit, guard, first, piece), NULL, owners, length)};
        qc_intrinsic(unit, "llvm.masked.store", (LLVMTypeRef[]){LLVMTypeOf(run), unit->pointer}, 2, arguments,
                     3);
    }
}

static void store_runs(const group *task, const qc_llvm *starts, unsigned piece, qc_label next_way) {
    qc_unit *unit = task->unit;
    bool has_masks = unit->cpu->masks_run(task->count, task->size);
    qc_label partial = has_masks ? qc_new_label(unit) : next_way, whole = qc_new_label(unit);
    qc_branch(unit, qc_test_with(unit, LLVMIntEQ, task->mask, qc_mask(task->lanes)), QC_EITHER, whole,
              partial);
    if (has_masks) {
        qc_continue_at(unit, partial);
        store_pieces(task, starts, piece, true);
        qc_jump(unit, task->done);
    }
    qc_continue_at(unit, whole);
    store_pieces(task, starts, piece, false);
}

static bool can_run(const group *task, unsigned piece, unsigned stride) {
    unsigned step = stride / task->size;
    if (stride % task->size)
        return false;
    /* Where pieces overlap, all lanes must store one value before any stores the next. */
    return task->writing ? step == task->count && (step == 1 || piece == task->lanes)
                         : step <= 1 || (step >= task->count && step <= 4);
}

static qc_llvm locate_run(const group *task, qc_llvm low, unsigned piece, unsigned stride,
                          qc_label next_way) {
    const qc_split_access *first = task->first;
    unsigned each = task->count * task->size;
    if (!first->reach || (task->count > 1 && !task->wraps))
        return locate(task, displaced(task, low), (piece - 1) * stride + (each > stride ? each : stride),
                      next_way);
    uint64_t length = first->reach + (piece - 1) * stride + (task->size > stride ? task->size : stride);
    return qc_offset(task->unit, locate(task, low, length, next_way), first->displacement);
}

/* Waves run one after another, so an access moves through memory in steps that the host does not foresee. The
 * step that it last took in this wave, from one round of a loop or one workgroup to the next, is the guess.
 */
static void prefetch(const group *task, const qc_llvm *starts, unsigned pieces, unsigned length) {
    qc_unit *unit = task->unit;
    size_t slot = task->setting->slot % QC_WINDOW_SLOTS * sizeof(uint64_t[QC_WAVE_SLOTS]);
    qc_llvm wave = qc_cast(unit, LLVMPtrToInt, task->setting->emitter->backing->wave, unit->i64);
    wave = qc_apply_with(unit, LLVMUDiv, wave, sizeof(uint32_t[QC_VGPR_COUNT][QC_MAX_LANES]));
    qc_llvm place = qc_index(unit, unit->i64, in_context(task, offsetof(qc_region_context, last_runs) + slot),
                             qc_apply_with(unit, LLVMAnd, wave, QC_WAVE_SLOTS - 1));
    qc_llvm now = qc_cast(unit, LLVMPtrToInt, starts[0], unit->i64);
    qc_llvm step = qc_apply(unit, LLVMSub, now, qc_emit_load(unit, unit->i64, place));
    qc_put(unit, now, place);
    for (unsigned i = 0; i < pieces; i++) {
        qc_llvm ahead = qc_index(unit, unit->i8, starts[i], step);
        for (unsigned line = 0; line < length; line += CACHE_LINE) {
            qc_llvm arguments[] = {qc_offset(unit, ahead, line), qc_i32(unit, 0), qc_i32(unit, 3),
                                   qc_i32(unit, 1)};
            qc_intrinsic_on(unit, "llvm.prefetch", arguments, 4);
        }
    }
}

static void try_runs(group *task, unsigned piece, unsigned stride) {
    qc_unit *unit = task->unit;
    qc_label next_way = qc_new_label(unit);
    qc_llvm starts[MOST_PIECES] = {0}, loaded[LARGEST_GROUP], parts[MOST_PIECES], steps[QC_MAX_LANES];
    unsigned pieces = task->lanes / piece;
    for (unsigned lane = 0; lane < task->lanes; lane++)
        steps[lane] = qc_i32(unit, lane % piece * stride);
    qc_llvm expected =
        qc_apply(unit, LLVMAdd, leaders(task, task->low, piece), LLVMConstVector(steps, task->lanes));
    refuse_if_active(task, qc_test(unit, LLVMIntNE, task->low, expected), next_way);
    for (unsigned i = 0; i < pieces; i++)
        starts[i] = locate_run(task, lane_of(unit, task->low, i * piece), piece, stride, next_way);
    if (task->first->plain.space == QC_SPACE_GLOBAL && stride)
        prefetch(task, starts, pieces, piece * stride);
    if (task->writing)
        store_runs(task, starts, piece, next_way);
    for (unsigned member = 0; !task->writing && member < task->count; member++) {
        for (unsigned i = 0; i < pieces; i++)
            parts[i] = load_piece(task, starts[i], piece, stride / task->size, member);
        loaded[member] = qc_join(unit, parts, pieces);
    }
    finish_way(task, loaded, next_way);
}

/* Each 16 lanes load one block of words, and pick from it. */
static void try_near(group *task) {
    qc_unit *unit = task->unit;
    qc_label next_way = qc_new_label(unit);
    qc_llvm low = displaced(task, task->low), starts[MOST_PIECES], parts[MOST_PIECES], loaded[LARGEST_GROUP];
    qc_llvm blocks = qc_apply_with(unit, LLVMAnd, low, ~(uint64_t)(QC_NEAR_BYTES - 1));
    qc_llvm within = qc_apply(unit, LLVMSub, low, leaders(task, blocks, 16));
    qc_llvm stray = qc_apply_with(unit, LLVMAnd, within, ~(uint64_t)(QC_NEAR_BYTES - 4));
    refuse_if_active(task, qc_test_with(unit, LLVMIntNE, stray, 0), next_way);
    for (unsigned i = 0; i < task->lanes / 16; i++)
        starts[i] =
            locate(task, lane_of(unit, blocks, 16 * i), QC_NEAR_BYTES + 4 * (task->count - 1), next_way);
    qc_llvm picks = qc_apply_with(unit, LLVMLShr, within, 2);
    for (unsigned member = 0; member < task->count; member++) {
        for (unsigned i = 0; i < task->lanes / 16; i++) {
            qc_llvm arguments[] = {load_piece(task, starts[i], 16, 1, member),
                                   qc_slice(unit, picks, 16 * i, 16)};
            parts[i] = unit->cpu->permute_words(unit, arguments[0], arguments[1]);
        }
        loaded[member] = qc_join(unit, parts, task->lanes / 16);
    }
    finish_way(task, loaded, next_way);
}

/* The host gathers nothing narrower than 4 bytes, takes signed 32-bit indices, and scatters lanes in order.
 */
static void try_each_lane(group *task) {
    qc_unit *unit = task->unit;
    qc_label next_way = qc_new_label(unit);
    qc_llvm zero = qc_i64(unit, 0), loaded[LARGEST_GROUP];
    uint64_t each = task->count * task->size;
    qc_llvm lowest = extreme(unit, "llvm.smax", qc_apply(unit, LLVMSub, zero, task->origin), zero);
    qc_llvm end = qc_apply(unit, LLVMSub, room_for(task, each + (task->size < 4 ? 3 : 0)), task->origin);
    end = extreme(unit, "llvm.smin", end, qc_apply_with(unit, LLVMSub, task->limit, each - task->size));
    qc_require(unit, qc_test(unit, LLVMIntSGT, end, lowest), next_way);
    qc_llvm span = extreme(unit, "llvm.umin", qc_apply(unit, LLVMSub, end, lowest), qc_i64(unit, INT32_MAX));
    qc_llvm indices = qc_apply(unit, LLVMSub, displaced(task, task->low), qc_fit(unit, lowest, unit->i32));
    refuse_if_active(task, qc_test(unit, LLVMIntUGE, indices, qc_fit(unit, span, unit->i32)), next_way);
    qc_llvm start = qc_index(unit, unit->i8, task->bytes, qc_apply(unit, LLVMAdd, task->origin, lowest));
    qc_llvm guard = qc_unpack_bits(unit, task->mask, task->lanes);
    for (unsigned i = 0; i < task->count; i++) {
        qc_llvm places = qc_index(unit, unit->i8, qc_offset(unit, start, i * task->size), indices);
        if (task->writing)
            qc_intrinsic(unit, "llvm.masked.scatter",
                         (LLVMTypeRef[]){LLVMTypeOf(task->stored[i]), LLVMTypeOf(places)}, 2,
                         (qc_llvm[]){task->stored[i], places, guard}, 3);
        else
            loaded[i] =
                qc_fit(unit, qc_gather(unit, qc_holder(unit, 8 * task->size), places, guard), task->element);
    }
    finish_way(task, loaded, next_way);
}

/* An access that nobody has watched is taken to be a run, or else scattered. */
static void try_patterns(group *task) {
    unsigned patterns = task->setting->profile->patterns, stride = task->setting->profile->stride;
    bool scattered = !patterns || patterns & QC_PATTERN_SCATTERED;
    patterns = patterns ? patterns : QC_PATTERN_RUN;
    stride = stride ? stride : task->count * task->size;
    for (unsigned way = 0; way < 2 * QC_PIECE_SIZES; way++) {
        bool runs = way % 2 == 0;
        unsigned piece = qc_piece_lanes(way / 2, task->lanes);
        if (!(patterns >> way / 2 & (runs ? QC_PATTERN_RUN : QC_PATTERN_SAME)))
            continue;
        if (can_run(task, piece, runs ? stride : 0))
            try_runs(task, piece, runs ? stride : 0);
        else
            scattered = true;
    }
    if (patterns & QC_PATTERN_NEAR && !task->writing && task->size == 4 && task->unit->cpu->permute_words)
        try_near(task);
    else
        scattered |= (patterns & QC_PATTERN_NEAR) != 0;
    if (scattered && (!task->writing || (task->unit->cpu->narrowest_scatter && task->size >= 4)))
        try_each_lane(task);
}

static void use_runtime(group *task) {
    qc_unit *unit = task->unit;
    /* One address for all lanes is loaded once, for lane 0. */
    unsigned lanes = qc_lanes_of(task->low);
    qc_llvm mask = lanes ? task->mask : qc_fit(unit, qc_test_with(unit, LLVMIntNE, task->mask, 0), unit->i64);
    LLVMTypeRef row = qc_shaped(qc_holder(unit, 8 * task->size), lanes);
    qc_llvm rows[LARGEST_GROUP], loaded[LARGEST_GROUP];
    qc_put(unit, displaced(task, task->low), in_context(task, offsetof(qc_region_context, low)));
    qc_put(unit, qc_spread(unit, task->high, lanes), in_context(task, offsetof(qc_region_context, high)));
    for (unsigned i = 0; i < task->count; i++) {
        rows[i] = qc_index(unit, row, in_context(task, offsetof(qc_region_context, values)), qc_i32(unit, i));
        if (task->writing)
            qc_put(unit, task->stored[i], rows[i]);
    }
    qc_transfer_shape shape = {{(uint8_t)task->first->plain.space, (uint8_t)task->size, (uint8_t)task->count,
                                lanes ? (uint8_t)lanes : 1},
                               task->setting->slot % QC_WINDOW_SLOTS,
                               task->writing,
                               task->first->speculative,
                               task->wraps};
    uint64_t packed = 0;
    memcpy(&packed, &shape, sizeof shape);
    qc_llvm arguments[] = {task->setting->emitter->backing->wave,
                           task->setting->context,
                           qc_i64(unit, packed),
                           mask,
                           task->base,
                           task->limit};
    qc_llvm good = qc_call_runtime(unit, "qc_region_transfer", unit->i32, arguments, 6);
    qc_require(unit, qc_test_with(unit, LLVMIntNE, good, 0), task->setting->failed);
    for (unsigned i = 0; !task->writing && i < task->count; i++)
        loaded[i] = qc_emit_load(unit, row, rows[i]);
    finish_way(task, loaded, task->done);
}

/* ---- Groups ---- */

/* A workgroup's windows of LDS and scratch may always be written. */
static void read_window(group *task) {
    qc_unit *unit = task->unit;
    qc_space space = task->first->plain.space;
    size_t slot = task->writing * QC_WINDOW_SLOTS + task->setting->slot % QC_WINDOW_SLOTS;
    qc_llvm window = space == QC_SPACE_GLOBAL
                         ? in_context(task, offsetof(qc_region_context, windows) + slot * sizeof(qc_window))
                         : qc_offset(unit, task->setting->emitter->backing->wave,
                                     offsetof(qc_wave, windows) + space * sizeof(qc_window));
    qc_llvm high = qc_apply_with(unit, LLVMShl, qc_fit(unit, lane_of(unit, task->high, 0), unit->i64), 32);
    task->origin = qc_apply(unit, LLVMAdd, task->base, high);
    if (space == QC_SPACE_GLOBAL) /* the others start at 0 */
        task->origin = qc_apply(unit, LLVMSub, task->origin, qc_emit_load(unit, unit->i64, window));
    task->room = qc_emit_load(unit, unit->i64, qc_offset(unit, window, offsetof(qc_window, size)));
    task->bytes = qc_emit_load(unit, unit->pointer, qc_offset(unit, window, offsetof(qc_window, bytes)));
}

static bool is_next_member(group *task, const qc_terms *terms, const qc_split_access *next) {
    const qc_split_access *first = task->first;
    uint64_t step = (uint64_t)task->count * task->size;
    bool wraps = next->offset == first->offset;
    if (next->plain.kind != first->plain.kind || next->plain.space != first->plain.space ||
        next->plain.guard != first->plain.guard || next->base != first->base || next->high != first->high ||
        next->low != first->low || next->limit != first->limit || next->speculative != first->speculative ||
        qc_width(terms, data_of(next)) != 8 * task->size || (task->count > 1 && wraps != task->wraps) ||
        next->offset - first->offset != (wraps ? 0 : step) ||
        next->displacement - first->displacement != (wraps ? step : 0))
        return false;
    task->wraps = wraps;
    return true;
}

static void start_group(group *task, size_t available) {
    qc_emitter *emitter = task->setting->emitter;
    qc_unit *unit = task->unit;
    const qc_split_access *first = task->first;
    task->high = qc_value_of(emitter, first->high);
    task->low = qc_value_of(emitter, first->low);
    task->base = qc_apply_with(unit, LLVMAdd, qc_value_of(emitter, first->base), first->offset);
    task->limit = first->limit ? qc_fit(unit, qc_value_of(emitter, first->limit), unit->i64)
                               : qc_i64(unit, (uint64_t)1 << 32);
    task->mask = qc_mask_of(emitter, first->plain.guard);
    if (task->writing || qc_lanes_of(task->high) || qc_lanes_of(task->low))
        task->lanes = emitter->terms->lanes;
    task->low = qc_spread(unit, task->low, task->lanes);
    size_t most = task->lanes ? QC_WIDEST_TRANSFER : LARGEST_GROUP;
    while (task->count < available && task->count < most &&
           is_next_member(task, emitter->terms, &first[task->count]))
        task->count++;
    for (unsigned i = 0; task->writing && i < task->count; i++)
        task->stored[i] = qc_spread(unit, qc_value_of(emitter, first[i].plain.value), task->lanes);
}

size_t qc_emit_transfers(const qc_transfer_setting *setting, const qc_split_access *accesses, size_t count) {
    qc_emitter *emitter = setting->emitter;
    qc_unit *unit = emitter->unit;
    unsigned width = qc_width(emitter->terms, data_of(accesses));
    group task = {.setting = setting,
                  .unit = unit,
                  .first = accesses,
                  .count = 1,
                  .size = width / 8,
                  .writing = accesses->plain.kind == QC_ACCESS_STORE,
                  .element = LLVMIntTypeInContext(unit->context, width),
                  .done = qc_new_label(unit)};
    start_group(&task, count);
    qc_label last_way = qc_new_label(unit);
    if (qc_lanes_of(task.high))
        refuse_if_active(&task, qc_test(unit, LLVMIntNE, task.high, lane_of(unit, task.high, 0)), last_way);
    read_window(&task);
    (task.lanes ? try_patterns : try_one_address)(&task);
    qc_jump(unit, last_way);
    qc_continue_at(unit, last_way);
    /* With no call to come back from, a run of loads is straight code whose tests LLVM can share. */
    if (accesses->speculative && task.ways && setting->profile->patterns) {
        qc_jump(unit, setting->failed);
        qc_continue_at(unit, task.done);
    } else {
        use_runtime(&task);
    }
    for (unsigned i = 0; !task.writing && i < task.count; i++)
        qc_bind(emitter, accesses[i].plain.loaded, qc_merge(unit, task.results[i], task.from, task.ways));
    return task.count;
}
