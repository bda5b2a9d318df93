/* Accesses to neighbouring addresses make a group, which tries its fast paths in turn and then calls a
 * mover or the run time. A fast path first checks that the active lanes agree in the high words of their
 * addresses, and then works on the low words. Its test of a pattern leaves out the displacement, so that LLVM
 * shares that test among accesses that differ only there. */
#include "codegen/transfer.h"

#include <assert.h>
#include <string.h>

#include "codegen/movers.h"

/* The values in a group that happens once. One that happens in each lane has at most QC_WIDEST_TRANSFER. */
enum { LARGEST_GROUP = 16 };
enum { MOST_PATHS = 2 * QC_PIECE_SIZES + 3, MOST_PIECES = QC_MAX_LANES / 8, CACHE_LINE = 64 };

typedef struct {
    qc_emitter *emitter;
    qc_unit *unit;
    const qc_transfer_hints *hints;

    /* The group. */
    const qc_split_access *first;
    unsigned count, size; /* of values, and the bytes of each */
    unsigned lanes;       /* 0 if all lanes have the same address and data, so that it happens once */
    bool writing;
    bool wraps;            /* as in qc_transfer_shape */
    const qc_mover *mover; /* or NULL */
    bool needs_mover;      /* for a pattern that is expected */
    LLVMTypeRef element;   /* as it is in memory */
    qc_llvm mask, base, high, low, limit, stored[QC_WIDEST_TRANSFER];

    /* The window. */
    qc_llvm start, room, bytes; /* its first address; its size, or 0 if it forbids the access; its memory */
    qc_llvm origin;             /* the offset in it at which the low word is 0 */

    /* The paths that have been emitted. */
    qc_label done, from[MOST_PATHS];
    qc_llvm results[LARGEST_GROUP][MOST_PATHS];
    unsigned path_count;
} group;

/* ---- Parts of a fast path ---- */

static qc_llvm element_at(qc_unit *unit, qc_llvm value, qc_llvm lane) {
    return qc_lanes_of(value) ? LLVMBuildExtractElement(unit->builder, value, lane, "") : value;
}

static qc_llvm lane_of(qc_unit *unit, qc_llvm value, unsigned lane) {
    return element_at(unit, value, qc_i32(unit, lane));
}

static qc_llvm intrinsic_of_two(qc_unit *unit, const char *name, qc_llvm a, qc_llvm b) {
    return qc_intrinsic_on(unit, name, (qc_llvm[]){a, b}, 2);
}

/* The masks meet as integers, since vectors of bits that come from elements of two sizes are costly to join.
 */
static void refuse_if_active(const group *task, qc_llvm condition, qc_label next_path) {
    qc_unit *unit = task->unit;
    qc_llvm lanes = qc_fit(unit, qc_pack_bits(unit, qc_spread(unit, condition, task->lanes)), unit->i64);
    qc_require(unit, qc_test_with(unit, LLVMIntEQ, qc_apply(unit, LLVMAnd, lanes, task->mask), 0), next_path);
}

/* Requires every active lane to have the high word of the given lane, and sets `origin` from that. */
static void share_high_word(group *task, qc_llvm lane, qc_label next_path) {
    qc_unit *unit = task->unit;
    qc_llvm high = element_at(unit, task->high, lane);
    if (qc_lanes_of(task->high))
        refuse_if_active(task, qc_test(unit, LLVMIntNE, task->high, high), next_path);
    high = qc_apply_with(unit, LLVMShl, qc_fit(unit, high, unit->i64), 32);
    task->origin = qc_apply(unit, LLVMAdd, task->base, high);
    if (!LLVMIsNull(task->start))
        task->origin = qc_apply(unit, LLVMSub, task->origin, task->start);
}

/* Gives each lane what the first lane of its piece has. */
static qc_llvm leaders(const group *task, qc_llvm value, unsigned piece) {
    unsigned picks[QC_MAX_LANES];
    for (unsigned lane = 0; lane < task->lanes; lane++)
        picks[lane] = lane / piece * piece;
    return qc_shuffle(task->unit, value, NULL, picks, task->lanes);
}

/* The first offset in the window at which `length` bytes do not fit. */
static qc_llvm room_for(const group *task, uint64_t length) {
    return intrinsic_of_two(task->unit, "llvm.usub.sat", task->room, qc_i64(task->unit, length - 1));
}

static qc_llvm displaced(const group *task, qc_llvm low) {
    return qc_apply_with(task->unit, LLVMAdd, low, task->first->displacement);
}

/* The host's address of `length` bytes at a low word. They must be in the window, and the last of their
 * values must start below the limit. */
static qc_llvm locate(const group *task, qc_llvm low, uint64_t length, qc_label next_path) {
    qc_unit *unit = task->unit;
    low = qc_fit(unit, low, unit->i64);
    if (LLVMIsNull(task->origin)) {
        qc_llvm end = qc_apply_with(unit, LLVMAdd, task->limit, task->size - 1);
        end = intrinsic_of_two(unit, "llvm.umin", task->room, end);
        qc_require(unit, qc_test(unit, LLVMIntULE, qc_apply_with(unit, LLVMAdd, low, length), end),
                   next_path);
        return qc_index(unit, unit->i8, task->bytes, low);
    }
    qc_llvm offset = qc_apply(unit, LLVMAdd, task->origin, low);
    qc_llvm last = qc_apply_with(unit, LLVMAdd, low, length - task->size);
    qc_require(unit, qc_test(unit, LLVMIntULT, last, task->limit), next_path);
    qc_require(unit, qc_test(unit, LLVMIntULT, offset, room_for(task, length)), next_path);
    return qc_index(unit, unit->i8, task->bytes, offset);
}

/* The address of a member of the function's qc_transfer. */
static qc_llvm transfer_member(const group *task, size_t offset) {
    qc_backing *backing = task->emitter->backing;
    if (!backing->transfer)
        backing->transfer = qc_local(task->unit, LLVMArrayType2(task->unit->i64, sizeof(qc_transfer) / 8));
    return qc_offset(task->unit, backing->transfer, offset);
}

/* Ends a path, and goes on to emit the next. */
static void finish_path(group *task, const qc_llvm *loaded, qc_label next_path) {
    qc_unit *unit = task->unit;
    assert(task->path_count < MOST_PATHS);
    if (!task->writing)
        for (unsigned i = 0; i < task->count; i++) {
            qc_llvm value = qc_fit(unit, loaded[i], qc_holder(unit, 8 * task->size));
            task->results[i][task->path_count] = qc_spread(unit, value, task->lanes);
        }
    task->from[task->path_count++] = qc_jump(unit, task->done);
    qc_continue_at(unit, next_path);
}

/* For a store. */
static void skip_if_idle(const group *task) {
    qc_label busy = qc_new_label(task->unit);
    qc_branch(task->unit, qc_test_with(task->unit, LLVMIntNE, task->mask, 0), QC_EITHER, busy, task->done);
    qc_continue_at(task->unit, busy);
}

/* ---- One address ---- */

/* For a group that happens once, or only in the first lane. */
static void try_once(group *task) {
    qc_unit *unit = task->unit;
    qc_label next_path = qc_new_label(unit);
    qc_llvm loaded[LARGEST_GROUP];
    if (task->lanes)
        qc_require(unit, qc_test_with(unit, LLVMIntULE, task->mask, 1), next_path);
    if (task->writing)
        skip_if_idle(task);
    share_high_word(task, qc_i32(unit, 0), next_path);
    qc_llvm start =
        locate(task, displaced(task, lane_of(unit, task->low, 0)), task->count * task->size, next_path);
    for (unsigned i = 0; i < task->count; i++) {
        qc_llvm place = qc_offset(unit, start, i * task->size);
        if (task->writing)
            qc_put(unit, qc_fit(unit, lane_of(unit, task->stored[i], 0), task->element), place);
        else
            loaded[i] = qc_emit_load(unit, task->element, place);
    }
    finish_path(task, loaded, next_path);
}

/* ---- Runs ---- */

/* Loads one of the values of each lane of a piece, whose lanes are `step` elements apart. */
static qc_llvm load_piece(const group *task, qc_llvm start, unsigned piece, unsigned step, unsigned member) {
    qc_unit *unit = task->unit;
    LLVMTypeRef type = qc_shaped(task->element, step * piece);
    if (step <= 1)
        return qc_spread(unit, qc_emit_load(unit, type, qc_offset(unit, start, member * task->size)), piece);
    unsigned picks[QC_MAX_LANES];
    for (unsigned lane = 0; lane < piece; lane++)
        picks[lane] = lane * step + member;
    return qc_shuffle(unit, qc_emit_load(unit, type, start), NULL, picks, piece);
}

static void load_runs(const group *task, const qc_llvm *starts, unsigned piece, unsigned stride,
                      qc_llvm *loaded) {
    unsigned pieces = task->lanes / piece;
    for (unsigned member = 0; member < task->count; member++) {
        qc_llvm parts[MOST_PIECES];
        for (unsigned i = 0; i < pieces; i++)
            parts[i] = load_piece(task, starts[i], piece, stride / task->size, member);
        loaded[member] = qc_join(task->unit, parts, pieces);
    }
}

/* Memory between the active lanes may be another thread's, so it is never read and written back. */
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
        qc_llvm written = qc_shuffle(unit, qc_slice(unit, guard, first, piece), NULL, owners, length);
        qc_masked_intrinsic(unit, "llvm.masked.store", (LLVMTypeRef[]){LLVMTypeOf(run), unit->pointer},
                            (qc_llvm[]){run, starts[first / piece], written}, 2);
    }
}

static void store_runs(const group *task, const qc_llvm *starts, unsigned piece, qc_label next_path) {
    qc_unit *unit = task->unit;
    bool has_masks = unit->cpu->masks_run(task->count, task->size);
    qc_label partial = has_masks ? qc_new_label(unit) : next_path, whole = qc_new_label(unit);
    qc_llvm all_active = qc_test_with(unit, LLVMIntEQ, task->mask, qc_mask(task->lanes));
    qc_branch(unit, all_active, QC_EITHER, whole, partial);
    if (has_masks) {
        qc_continue_at(unit, partial);
        store_pieces(task, starts, piece, true);
        qc_jump(unit, task->done);
    }
    qc_continue_at(unit, whole);
    store_pieces(task, starts, piece, false);
}

/* Whether there is a fast path for runs with this stride, which is 0 for one address in each piece. */
static bool can_run(const group *task, unsigned piece, unsigned stride) {
    unsigned step = stride / task->size;
    if (stride % task->size || (step > 1 && task->mover))
        return false;
    if (!task->writing)
        return step <= 1 || (step >= task->count && step <= QC_WIDEST_TRANSFER);
    /* Pieces may overlap, and all lanes must then store one value before any stores the next. */
    return step == task->count && (step == 1 || piece == task->lanes);
}

/* Speculative loads from one base register share a single bounds check, on the largest displacement. */
static qc_llvm locate_run(const group *task, qc_llvm low, unsigned piece, unsigned stride,
                          qc_label next_path) {
    const qc_split_access *first = task->first;
    bool shares_check = first->reach && (task->count == 1 || task->wraps);
    unsigned in_lane = shares_check ? task->size : task->count * task->size;
    uint64_t length = (piece - 1) * stride + (in_lane > stride ? in_lane : stride);
    if (!shares_check)
        return locate(task, displaced(task, low), length, next_path);
    return qc_offset(task->unit, locate(task, low, first->reach + length, next_path), first->displacement);
}

/* Waves run one after another, so an access moves through memory in steps that the host does not foresee.
 * This guesses that the next step is as long as the last. */
static void prefetch(const group *task, const qc_llvm *starts, unsigned pieces, unsigned length) {
    qc_unit *unit = task->unit;
    qc_llvm now = qc_cast(unit, LLVMPtrToInt, starts[0], unit->i64);
    qc_llvm step = qc_apply(unit, LLVMSub, now, qc_emit_load(unit, unit->i64, task->hints->last_run));
    qc_put(unit, now, task->hints->last_run);
    for (unsigned i = 0; i < pieces; i++) {
        qc_llvm ahead = qc_index(unit, unit->i8, starts[i], step);
        for (unsigned line = 0; line < length; line += CACHE_LINE) {
            /* For reading, into every level of the cache, as data. */
            qc_llvm arguments[] = {qc_offset(unit, ahead, line), qc_i32(unit, 0), qc_i32(unit, 3),
                                   qc_i32(unit, 1)};
            qc_intrinsic_on(unit, "llvm.prefetch", arguments, 4);
        }
    }
}

static void try_runs(group *task, unsigned piece, unsigned stride) {
    qc_unit *unit = task->unit;
    qc_label next_path = qc_new_label(unit);
    qc_llvm starts[MOST_PIECES] = {0}, loaded[LARGEST_GROUP], steps[QC_MAX_LANES];
    unsigned pieces = task->lanes / piece;
    for (unsigned lane = 0; lane < task->lanes; lane++)
        steps[lane] = qc_i32(unit, lane % piece * stride);
    qc_llvm expected =
        qc_apply(unit, LLVMAdd, leaders(task, task->low, piece), LLVMConstVector(steps, task->lanes));
    refuse_if_active(task, qc_test(unit, LLVMIntNE, task->low, expected), next_path);
    for (unsigned i = 0; i < pieces; i++)
        starts[i] = locate_run(task, lane_of(unit, task->low, i * piece), piece, stride, next_path);
    if (task->hints->last_run && task->first->space == QC_SPACE_GLOBAL && stride)
        prefetch(task, starts, pieces, piece * stride);
    if (task->writing)
        store_runs(task, starts, piece, next_path);
    else
        load_runs(task, starts, piece, stride, loaded);
    finish_path(task, loaded, next_path);
}

/* ---- Blocks ---- */

static bool can_pick_near(const group *task) {
    return !task->writing && task->size == 4 && task->unit->cpu->permute_words;
}

/* Each 16 lanes load one block of words, and pick from it. */
static void try_near(group *task) {
    qc_unit *unit = task->unit;
    qc_label next_path = qc_new_label(unit);
    qc_llvm starts[MOST_PIECES], parts[MOST_PIECES], loaded[LARGEST_GROUP];
    unsigned pieces = task->lanes / 16;
    qc_llvm low = displaced(task, task->low);
    qc_llvm blocks = qc_apply_with(unit, LLVMAnd, low, ~(uint64_t)(QC_NEAR_BYTES - 1));
    qc_llvm within = qc_apply(unit, LLVMSub, low, leaders(task, blocks, 16));
    qc_llvm stray = qc_apply_with(unit, LLVMAnd, within, ~(uint64_t)(QC_NEAR_BYTES - 4));
    refuse_if_active(task, qc_test_with(unit, LLVMIntNE, stray, 0), next_path);
    for (unsigned i = 0; i < pieces; i++)
        starts[i] =
            locate(task, lane_of(unit, blocks, 16 * i), QC_NEAR_BYTES + 4 * (task->count - 1), next_path);
    qc_llvm picks = qc_apply_with(unit, LLVMLShr, within, 2);
    for (unsigned member = 0; member < task->count; member++) {
        for (unsigned i = 0; i < pieces; i++) {
            qc_llvm block = load_piece(task, starts[i], 16, 1, member);
            parts[i] = unit->cpu->permute_words(unit, block, qc_slice(unit, picks, 16 * i, 16));
        }
        loaded[member] = qc_join(unit, parts, pieces);
    }
    finish_path(task, loaded, next_path);
}

/* ---- Gathers and scatters ---- */

/* Requires the active lanes to be in the window, and returns a pointer to which each lane adds its index. The
 * host takes signed 32-bit indices, so the pointer is 2^31 bytes past the lowest low word in the window. */
static qc_llvm locate_lanes(const group *task, qc_llvm *indices, qc_label next_path) {
    const uint64_t bias = (uint64_t)1 << 31;
    qc_unit *unit = task->unit;
    /* A gather reads past a value that is narrower than its elements. */
    unsigned last = task->size;
    if (!task->writing && last < unit->cpu->narrowest_gather)
        last = unit->cpu->narrowest_gather;
    uint64_t others = (task->count - 1) * task->size;
    qc_llvm zero = qc_i64(unit, 0);
    qc_llvm lowest = intrinsic_of_two(unit, "llvm.smax", qc_apply(unit, LLVMSub, zero, task->origin), zero);
    /* The arithmetic is signed, and a host may give one window for all addresses. */
    qc_llvm room =
        intrinsic_of_two(unit, "llvm.umin", room_for(task, others + last), qc_i64(unit, INT64_MAX / 2));
    qc_llvm end = qc_apply(unit, LLVMSub, room, task->origin);
    end = intrinsic_of_two(unit, "llvm.smin", end, qc_apply_with(unit, LLVMSub, task->limit, others));
    qc_require(unit, qc_test(unit, LLVMIntSGT, end, lowest), next_path);
    qc_llvm middle = qc_apply_with(unit, LLVMAdd, lowest, bias);
    qc_llvm greatest = qc_apply_with(unit, LLVMSub, qc_apply(unit, LLVMSub, end, middle), 1);
    *indices = qc_apply(unit, LLVMSub, displaced(task, task->low), qc_fit(unit, middle, unit->i32));
    refuse_if_active(task, qc_test(unit, LLVMIntSGT, *indices, qc_fit(unit, greatest, unit->i32)), next_path);
    return qc_index(unit, unit->i8, task->bytes, qc_apply(unit, LLVMAdd, task->origin, middle));
}

static qc_llvm places_of(const group *task, qc_llvm start, qc_llvm indices, unsigned member) {
    return qc_index(task->unit, task->unit->i8, qc_offset(task->unit, start, member * task->size), indices);
}

static void gather(const group *task, qc_llvm start, qc_llvm indices, qc_llvm *loaded) {
    qc_unit *unit = task->unit;
    qc_llvm guard = qc_unpack_bits(unit, task->mask, task->lanes);
    for (unsigned i = 0; i < task->count; i++) {
        qc_llvm held =
            qc_gather(unit, qc_holder(unit, 8 * task->size), places_of(task, start, indices, i), guard);
        loaded[i] = qc_fit(unit, held, task->element);
    }
}

static void scatter(const group *task, qc_llvm start, qc_llvm indices) {
    qc_unit *unit = task->unit;
    qc_llvm guard = qc_unpack_bits(unit, task->mask, task->lanes);
    for (unsigned i = 0; i < task->count; i++) {
        qc_llvm places = places_of(task, start, indices, i);
        LLVMTypeRef types[] = {LLVMTypeOf(task->stored[i]), LLVMTypeOf(places)};
        qc_masked_intrinsic(unit, "llvm.masked.scatter", types, (qc_llvm[]){task->stored[i], places, guard},
                            2);
    }
}

/* For a CPU that cannot scatter these values. LLVM would emit a branch and a store for every lane. */
static void scatter_in_loops(const group *task, qc_llvm start, qc_llvm indices) {
    qc_unit *unit = task->unit;
    LLVMTypeRef holder = qc_holder(unit, 8 * task->size);
    qc_llvm index_row = transfer_member(task, offsetof(qc_transfer, low));
    qc_llvm value_row = transfer_member(task, offsetof(qc_transfer, values));
    qc_put(unit, indices, index_row);
    for (unsigned i = 0; i < task->count; i++) {
        qc_put(unit, task->stored[i], value_row);
        qc_lane_loop loop = qc_begin_lane_loop(unit, task->mask);
        qc_llvm index = qc_emit_load(unit, unit->i32, qc_index(unit, unit->i32, index_row, loop.lane));
        qc_llvm value = qc_emit_load(unit, holder, qc_index(unit, holder, value_row, loop.lane));
        qc_put(unit, qc_fit(unit, value, task->element), places_of(task, start, index, i));
        qc_end_lane_loop(unit, loop);
    }
}

static void try_each_lane(group *task) {
    qc_label next_path = qc_new_label(task->unit);
    qc_llvm indices = NULL, loaded[LARGEST_GROUP];
    share_high_word(task, qc_first_lane(task->emitter, task->mask), next_path);
    qc_llvm start = locate_lanes(task, &indices, next_path);
    unsigned narrowest = task->unit->cpu->narrowest_scatter;
    if (!task->writing)
        gather(task, start, indices, loaded);
    else if (narrowest && task->size >= narrowest)
        scatter(task, start, indices);
    else
        scatter_in_loops(task, start, indices);
    finish_path(task, loaded, next_path);
}

/* ---- Choosing the paths ---- */

/* Tries runs if that pattern is expected. Returns false if it is, but has no fast path. */
static bool try_expected_runs(group *task, unsigned pattern, unsigned size, unsigned stride) {
    unsigned piece = qc_piece_lanes(size, task->lanes);
    if (!(task->hints->patterns & pattern << size))
        return true;
    if (!can_run(task, piece, stride))
        return false;
    try_runs(task, piece, stride);
    return true;
}

/* These paths take the address of each piece's first lane, whether or not that lane is active. Returns
 * whether every expected pattern got one. */
static bool try_regular_patterns(group *task) {
    qc_unit *unit = task->unit;
    qc_label next_path = qc_new_label(unit);
    unsigned stride = task->hints->stride ? task->hints->stride : task->count * task->size;
    bool all = true;
    share_high_word(task, qc_i32(unit, 0), next_path);
    for (unsigned size = 0; size < QC_PIECE_SIZES; size++) {
        all &= try_expected_runs(task, QC_PATTERN_RUN, size, stride);
        all &= try_expected_runs(task, QC_PATTERN_SAME, size, 0);
    }
    if (task->hints->patterns & QC_PATTERN_NEAR) {
        if (can_pick_near(task))
            try_near(task);
        else
            all = false;
    }
    qc_jump(unit, next_path);
    qc_continue_at(unit, next_path);
    return all;
}

/* Lane 0 alone fits every other pattern. */
static void try_patterns(group *task) {
    unsigned patterns = task->hints->patterns;
    if (patterns == QC_PATTERN_FIRST_LANE) {
        try_once(task);
        return;
    }
    patterns &= ~(unsigned)QC_PATTERN_FIRST_LANE;
    bool scattered = patterns & QC_PATTERN_SCATTERED;
    /* Where addresses vary so much, a mover does about as well alone. */
    bool is_mixed = task->mover && task->hints->is_profiled && scattered;
    if (patterns != QC_PATTERN_SCATTERED && !is_mixed && !try_regular_patterns(task))
        scattered = true;
    if (scattered && task->mover)
        task->needs_mover = true;
    else if (scattered)
        try_each_lane(task);
}

static qc_llvm window_member(const group *task, qc_llvm window, LLVMTypeRef type, size_t offset) {
    return qc_emit_load(task->unit, type, qc_offset(task->unit, window, offset));
}

static qc_llvm own_window(const group *task) {
    return task->first->space == QC_SPACE_GLOBAL ? task->hints->window : NULL;
}

static void read_window(group *task) {
    qc_unit *unit = task->unit;
    const qc_backing *backing = task->emitter->backing;
    qc_space space = task->first->space;
    bool is_local = space != QC_SPACE_GLOBAL && backing->owns_local_memory;
    qc_llvm window = own_window(task) ? own_window(task) : qc_window_of(backing, space);
    task->start =
        is_local ? qc_i64(unit, 0) : window_member(task, window, unit->i64, offsetof(qc_window, base));
    task->room = window_member(task, window, unit->i64, offsetof(qc_window, size));
    task->bytes = window_member(task, window, unit->pointer, offsetof(qc_window, bytes));
    if (task->writing && !is_local && !own_window(task)) {
        qc_llvm writable = window_member(task, window, unit->i64, offsetof(qc_window, writable));
        task->room = qc_choose(unit, qc_test_with(unit, LLVMIntNE, writable, 0), task->room, qc_i64(unit, 0));
    }
}

/* ---- The slow path ---- */

static qc_llvm packed_shape(const group *task) {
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

static void use_runtime(group *task) {
    qc_unit *unit = task->unit;
    const qc_backing *backing = task->emitter->backing;
    qc_llvm values = transfer_member(task, offsetof(qc_transfer, values));
    qc_put(unit, displaced(task, task->low), transfer_member(task, offsetof(qc_transfer, low)));
    qc_llvm base = task->base;
    if (qc_lanes_of(task->high))
        qc_put(unit, task->high, transfer_member(task, offsetof(qc_transfer, high)));
    else
        base = qc_apply(unit, LLVMAdd, base,
                        qc_apply_with(unit, LLVMShl, qc_fit(unit, task->high, unit->i64), 32));
    LLVMTypeRef row = qc_shaped(qc_holder(unit, 8 * task->size), task->lanes);
    qc_llvm rows[LARGEST_GROUP], loaded[LARGEST_GROUP];
    for (unsigned i = 0; i < task->count; i++) {
        rows[i] = qc_index(unit, row, values, qc_i32(unit, i));
        if (task->writing)
            qc_put(unit, task->stored[i], rows[i]);
    }
    qc_llvm window = own_window(task) ? own_window(task) : LLVMConstNull(unit->pointer);
    qc_put(unit, window, transfer_member(task, offsetof(qc_transfer, window)));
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
    finish_path(task, loaded, task->done);
}

/* ---- Groups ---- */

static unsigned size_of(const qc_terms *terms, const qc_split_access *access) {
    return qc_width(terms, access->loaded ? access->loaded : access->value) / 8;
}

static bool differ_only_by_constants(const qc_split_access *a, const qc_split_access *b) {
    return a->kind == b->kind && a->space == b->space && a->guard == b->guard && a->base == b->base &&
           a->high == b->high && a->low == b->low && a->limit == b->limit && a->speculative == b->speculative;
}

/* Takes the access after the group's last into the group, if it is for the bytes that follow. */
static bool add_member(group *task) {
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

static const qc_mover *find_mover(const group *task) {
    if (!task->unit->has_movers || !task->lanes)
        return NULL;
    for (const qc_mover *mover = qc_movers; mover->symbol; mover++)
        if (mover->writing == task->writing && mover->size == task->size &&
            (mover->count == 0 || mover->count == task->count))
            return mover;
    return NULL;
}

static void form_group(group *task, size_t available) {
    qc_emitter *emitter = task->emitter;
    qc_unit *unit = task->unit;
    const qc_split_access *first = task->first;
    task->high = qc_value_of(emitter, first->high);
    task->low = qc_value_of(emitter, first->low);
    task->base = qc_apply_with(unit, LLVMAdd, qc_value_of(emitter, first->base), first->offset);
    task->limit = qc_i64(unit, (uint64_t)1 << 32);
    if (first->limit)
        task->limit = qc_fit(unit, qc_value_of(emitter, first->limit), unit->i64);
    task->mask = qc_mask_of(emitter, first->guard);
    task->lanes = qc_lanes_of(task->high) | qc_lanes_of(task->low);
    size_t most = task->lanes || task->writing ? QC_WIDEST_TRANSFER : LARGEST_GROUP;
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
    group task = {.emitter = emitter,
                  .unit = unit,
                  .hints = hints,
                  .first = accesses,
                  .count = 1,
                  .size = size,
                  .writing = accesses->kind == QC_ACCESS_STORE,
                  .element = LLVMIntTypeInContext(unit->context, 8 * size),
                  .done = qc_new_label(unit)};
    form_group(&task, count);
    if (hints->patterns) {
        read_window(&task);
        if (task.lanes)
            try_patterns(&task);
        else
            try_once(&task);
    }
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
