/* A fast path first checks that the active lanes agree in the high words of their addresses, and then works
 * on the low words. Its test of a pattern leaves out the displacement, so that LLVM shares that test among
 * accesses that differ only there. */
#include "codegen/paths.h"

#include <assert.h>

#include "codegen/records.h"
#include "codegen/shuffles.h"

enum { MOST_PIECES = QC_MAX_LANES / 8, CACHE_LINE = 64 };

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

/* Whether that is known while compiling. */
static bool has_all_lanes(const qc_transfer_group *task) {
    return task->mask == qc_i64(task->unit, qc_mask(task->lanes));
}

/* The masks meet as integers, since vectors of bits that come from elements of two sizes are costly to join.
 */
static void refuse_if_active(const qc_transfer_group *task, qc_llvm condition, qc_label next_path) {
    qc_unit *unit = task->unit;
    if (has_all_lanes(task)) {
        qc_require(unit, qc_test_with(unit, LLVMIntEQ, qc_any(unit, condition), 0), next_path);
        return;
    }
    qc_llvm lanes = qc_fit(unit, qc_pack_bits(unit, qc_spread(unit, condition, task->lanes)), unit->i64);
    qc_require(unit, qc_test_with(unit, LLVMIntEQ, qc_apply(unit, LLVMAnd, lanes, task->mask), 0), next_path);
}

/* Requires every active lane to have the high word of the given lane, and sets `origin` from that. */
static void share_high_word(qc_transfer_group *task, qc_llvm lane, qc_label next_path) {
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
static qc_llvm leaders(const qc_transfer_group *task, qc_llvm value, unsigned piece) {
    unsigned picks[QC_MAX_LANES];
    for (unsigned lane = 0; lane < task->lanes; lane++)
        picks[lane] = lane / piece * piece;
    return qc_shuffle(task->unit, value, NULL, picks, task->lanes);
}

/* The first offset in the window at which `length` bytes do not fit. */
static qc_llvm room_for(const qc_transfer_group *task, uint64_t length) {
    return intrinsic_of_two(task->unit, "llvm.usub.sat", task->room, qc_i64(task->unit, length - 1));
}

static qc_llvm shifted(const qc_transfer_group *task, qc_llvm low) {
    return LLVMIsNull(task->shift) ? low : qc_apply(task->unit, LLVMAdd, low, task->shift);
}

qc_llvm qc_displaced(const qc_transfer_group *task, qc_llvm low) {
    return qc_apply_with(task->unit, LLVMAdd, shifted(task, low), task->first->displacement);
}

/* What the start of a lane's last value must be below. Unless the group wraps, all have the first's low word.
 */
static qc_llvm limit_of_last(const qc_transfer_group *task) {
    return qc_apply_with(task->unit, LLVMAdd, task->limit, task->wraps ? 0 : (task->count - 1) * task->size);
}

/* The host's address of `length` bytes at a low word. They must be in the window, and the last of their
 * values must start below the limit. */
static qc_llvm locate(const qc_transfer_group *task, qc_llvm low, uint64_t length, qc_label next_path) {
    qc_unit *unit = task->unit;
    low = qc_fit(unit, low, unit->i64);
    if (LLVMIsNull(task->origin)) {
        qc_llvm end = qc_apply_with(unit, LLVMAdd, limit_of_last(task), task->size - 1);
        end = intrinsic_of_two(unit, "llvm.umin", task->room, end);
        qc_require(unit, qc_test(unit, LLVMIntULE, qc_apply_with(unit, LLVMAdd, low, length), end),
                   next_path);
        return qc_index(unit, unit->i8, task->bytes, low);
    }
    qc_llvm offset = qc_apply(unit, LLVMAdd, task->origin, low);
    qc_llvm last = qc_apply_with(unit, LLVMAdd, low, length - task->size);
    qc_require(unit, qc_test(unit, LLVMIntULT, last, limit_of_last(task)), next_path);
    qc_require(unit, qc_test(unit, LLVMIntULT, offset, room_for(task, length)), next_path);
    return qc_index(unit, unit->i8, task->bytes, offset);
}

qc_llvm qc_transfer_member(const qc_transfer_group *task, size_t offset) {
    qc_backing *backing = task->emitter->backing;
    if (!backing->transfer)
        backing->transfer = qc_local(task->unit, LLVMArrayType2(task->unit->i64, sizeof(qc_transfer) / 8));
    return qc_offset(task->unit, backing->transfer, offset);
}

void qc_finish_path(qc_transfer_group *task, const qc_llvm *loaded, qc_label next_path) {
    qc_unit *unit = task->unit;
    assert(task->path_count < QC_MOST_PATHS);
    if (!task->writing)
        for (unsigned i = 0; i < task->count; i++) {
            qc_llvm value = qc_fit(unit, loaded[i], qc_holder(unit, 8 * task->size));
            task->results[i][task->path_count] = qc_spread(unit, value, task->lanes);
        }
    task->from[task->path_count++] = qc_jump(unit, task->done);
    qc_continue_at(unit, next_path);
}

/* For a store. */
static void skip_if_idle(const qc_transfer_group *task) {
    qc_label busy = qc_new_label(task->unit);
    qc_branch(task->unit, qc_test_with(task->unit, LLVMIntNE, task->mask, 0), QC_EITHER, busy, task->done);
    qc_continue_at(task->unit, busy);
}

/* ---- One address ---- */

/* For a group that happens once, or only in the first lane. */
static void try_once(qc_transfer_group *task) {
    qc_unit *unit = task->unit;
    qc_label next_path = qc_new_label(unit);
    qc_llvm loaded[QC_LARGEST_GROUP];
    if (task->lanes)
        qc_require(unit, qc_test_with(unit, LLVMIntULE, task->mask, 1), next_path);
    if (task->writing)
        skip_if_idle(task);
    share_high_word(task, qc_i32(unit, 0), next_path);
    qc_llvm start =
        locate(task, qc_displaced(task, lane_of(unit, task->low, 0)), task->count * task->size, next_path);
    for (unsigned i = 0; i < task->count; i++) {
        qc_llvm place = qc_offset(unit, start, i * task->size);
        if (task->writing)
            qc_put(unit, qc_fit(unit, lane_of(unit, task->stored[i], 0), task->element), place);
        else
            loaded[i] = qc_emit_load(unit, task->element, place);
    }
    qc_finish_path(task, loaded, next_path);
}

/* ---- Runs ---- */

/* Each lane of a run has `step` elements, of which the first `used` are loaded. */
typedef struct {
    LLVMTypeRef element;
    unsigned step, used;
} spacing;

/* The elements that the last lane does not use may lie past the window's end. So the last vector's second
 * half is read from that much further back. */
static qc_llvm load_spaced(qc_unit *unit, spacing run, qc_llvm start, unsigned lanes, unsigned member,
                           bool is_last) {
    unsigned half = run.step * lanes / 2, slack = is_last ? run.step - run.used : 0, picks[QC_MAX_LANES];
    for (unsigned lane = 0; lane < lanes; lane++)
        picks[lane] = lane * run.step + member + (lane < lanes / 2 ? 0 : slack);
    if (slack == 0)
        return qc_shuffle(unit, qc_emit_load(unit, qc_shaped(run.element, 2 * half), start), NULL, picks,
                          lanes);
    LLVMTypeRef type = qc_shaped(run.element, half);
    qc_llvm first = qc_emit_load(unit, type, start);
    qc_llvm second = qc_emit_load(unit, type, qc_index(unit, run.element, start, qc_i64(unit, half - slack)));
    return qc_shuffle(unit, first, second, picks, lanes);
}

/* Loads one element for each lane of a piece. */
static qc_llvm load_piece(qc_unit *unit, spacing run, qc_llvm start, unsigned piece, unsigned member) {
    if (run.step <= 1) {
        qc_llvm place = qc_index(unit, run.element, start, qc_i64(unit, member));
        return qc_spread(unit, qc_emit_load(unit, qc_shaped(run.element, run.step * piece), place), piece);
    }
    unsigned lanes = piece < unit->cpu->lanes ? piece : unit->cpu->lanes;
    assert(lanes > 0);
    qc_llvm parts[MOST_PIECES];
    for (unsigned i = 0; i < piece / lanes; i++) {
        qc_llvm place = qc_index(unit, run.element, start, qc_i64(unit, i * lanes * run.step));
        parts[i] = load_spaced(unit, run, place, lanes, member, i + 1 == piece / lanes);
    }
    return qc_join(unit, parts, piece / lanes);
}

/* The bytes of the largest element that divides both a value and the stride. */
static unsigned grain_of(const qc_transfer_group *task, unsigned stride) {
    unsigned grain = 1U << __builtin_ctz(stride | task->size);
    assert(grain > 0);
    return grain;
}

/* A value that is not aligned with the stride is put together from smaller elements. */
static qc_llvm load_member(const qc_transfer_group *task, qc_llvm start, unsigned piece, unsigned stride,
                           unsigned member) {
    qc_unit *unit = task->unit;
    unsigned grain = grain_of(task, stride);
    if (grain == task->size)
        return load_piece(unit, (spacing){task->element, stride / grain, task->count}, start, piece, member);
    LLVMTypeRef element = LLVMIntTypeInContext(unit->context, 8 * grain),
                holder = qc_holder(unit, 8 * task->size);
    qc_llvm value = LLVMConstNull(holder);
    for (unsigned at = 0; at < task->size; at += grain) {
        qc_llvm place = qc_offset(unit, start, member * task->size + at);
        qc_llvm part =
            qc_fit(unit, load_piece(unit, (spacing){element, stride / grain, 1}, place, piece, 0), holder);
        value = qc_apply(unit, LLVMOr, value, qc_apply_with(unit, LLVMShl, part, 8 * at));
    }
    return value;
}

static bool is_run_of_records(const qc_transfer_group *task, unsigned stride) {
    return task->size == 4 && (task->count == 2 || task->count == 4) && stride == 4 * task->count;
}

static void load_runs(const qc_transfer_group *task, const qc_llvm *starts, unsigned piece, unsigned stride,
                      qc_llvm *loaded) {
    unsigned pieces = task->lanes / piece;
    qc_llvm parts[QC_WIDEST_TRANSFER][MOST_PIECES], members[QC_WIDEST_TRANSFER] = {0};
    for (unsigned i = 0; i < pieces; i++) {
        if (is_run_of_records(task, stride))
            qc_load_records(task->unit, starts[i], piece, task->count, members);
        else
            for (unsigned member = 0; member < task->count; member++)
                members[member] = load_member(task, starts[i], piece, stride, member);
        for (unsigned member = 0; member < task->count; member++)
            parts[member][i] = members[member];
    }
    for (unsigned member = 0; member < task->count; member++)
        loaded[member] = qc_join(task->unit, parts[member], pieces);
}

/* Memory between the active lanes may be another thread's, so it is never read and written back. */
static void store_pieces(const qc_transfer_group *task, const qc_llvm *starts, unsigned piece, bool masked) {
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

static void store_runs(const qc_transfer_group *task, const qc_llvm *starts, unsigned piece,
                       qc_label next_path) {
    qc_unit *unit = task->unit;
    bool has_masks = unit->cpu->masks_run(task->count, task->size) && (task->count == 1 || !task->mover);
    qc_label partial = has_masks ? qc_new_label(unit) : next_path, whole = qc_new_label(unit);
    qc_llvm all_active = qc_test_with(unit, LLVMIntEQ, task->mask, qc_mask(task->lanes));
    qc_branch(unit, all_active, QC_EITHER, whole, partial);
    if (has_masks) {
        qc_continue_at(unit, partial);
        store_pieces(task, starts, piece, true);
        qc_jump(unit, task->done);
    }
    qc_continue_at(unit, whole);
    if (is_run_of_records(task, task->count * task->size))
        qc_store_records(unit, starts[0], piece, task->count, task->stored);
    else
        store_pieces(task, starts, piece, false);
}

/* Whether there is a fast path for runs with this stride, which is 0 for one address in each piece. */
static bool can_run(const qc_transfer_group *task, unsigned piece, unsigned stride) {
    unsigned step = stride / task->size;
    if (stride % task->size)
        return !task->writing && task->count == 1 && stride / grain_of(task, stride) <= QC_WIDEST_TRANSFER;
    if (step > 1 && task->count > 1 && task->mover && !is_run_of_records(task, stride))
        return false;
    if (!task->writing)
        return step <= 1 || (step >= task->count && step <= QC_WIDEST_TRANSFER);
    /* Pieces may overlap, and all lanes must then store one value before any stores the next. */
    return step == task->count && (step == 1 || piece == task->lanes);
}

/* Speculative loads from one base register share a single bounds check, on the largest displacement. */
static qc_llvm locate_run(const qc_transfer_group *task, qc_llvm low, unsigned piece, unsigned stride,
                          qc_label next_path) {
    const qc_split_access *first = task->first;
    bool shares_check = first->reach && (task->count == 1 || task->wraps);
    unsigned in_lane = shares_check ? task->size : task->count * task->size;
    uint64_t length = (piece - 1) * stride + in_lane;
    if (!shares_check)
        return locate(task, qc_displaced(task, low), length, next_path);
    return qc_offset(task->unit, locate(task, shifted(task, low), first->reach + length, next_path),
                     first->displacement);
}

/* Waves run one after another, so an access moves through memory in steps that the host does not foresee.
 * This guesses that the next step is as long as the last. */
static void prefetch(const qc_transfer_group *task, const qc_llvm *starts, unsigned pieces, unsigned length) {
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

static void try_runs(qc_transfer_group *task, unsigned piece, unsigned stride) {
    qc_unit *unit = task->unit;
    qc_label next_path = qc_new_label(unit);
    qc_llvm starts[MOST_PIECES] = {0}, loaded[QC_LARGEST_GROUP], steps[QC_MAX_LANES];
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
    qc_finish_path(task, loaded, next_path);
}

/* ---- Blocks ---- */

static bool can_pick_near(const qc_transfer_group *task) {
    return !task->writing && task->size == 4 && task->unit->cpu->permute_words;
}

/* Each 16 lanes load one block of words, and pick from it. */
static void try_near(qc_transfer_group *task) {
    qc_unit *unit = task->unit;
    qc_label next_path = qc_new_label(unit);
    qc_llvm starts[MOST_PIECES], parts[MOST_PIECES], loaded[QC_LARGEST_GROUP];
    unsigned pieces = task->lanes / 16;
    qc_llvm low = qc_displaced(task, task->low);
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
            qc_llvm block = load_piece(unit, (spacing){task->element, 1, 1}, starts[i], 16, member);
            parts[i] = unit->cpu->permute_words(unit, block, qc_slice(unit, picks, 16 * i, 16));
        }
        loaded[member] = qc_join(unit, parts, pieces);
    }
    qc_finish_path(task, loaded, next_path);
}

/* ---- Known offsets ---- */

/* Emits nothing unless shuffles.h can do the work. The host vectors start at a multiple of their size from
 * the shift, so that accesses which differ by a constant use the same ones. */
static void try_known_offsets(qc_transfer_group *task) {
    qc_unit *unit = task->unit;
    uint32_t extra = task->first->displacement % (4 * unit->cpu->lanes);
    bool may_write = task->first->space == QC_SPACE_LDS && task->emitter->backing->owns_local_memory &&
                     has_all_lanes(task);
    qc_word_places words;
    if (task->size != 4 || (task->writing && !may_write) ||
        !qc_find_word_places(unit, task->low, extra, task->count, &words))
        return;
    qc_label next_path = qc_new_label(unit);
    qc_llvm loaded[QC_LARGEST_GROUP];
    share_high_word(task, qc_i32(unit, 0), next_path);
    qc_llvm start = locate(task, qc_displaced(task, qc_i32(unit, -extra)), 4 * words.length, next_path);
    for (unsigned i = 0; i < task->count; i++) {
        if (task->writing)
            qc_store_shuffled(unit, &words, start, i, task->stored[i]);
        else
            loaded[i] = qc_load_shuffled(unit, &words, start, i);
    }
    qc_finish_path(task, loaded, next_path);
}

/* ---- Gathers and scatters ---- */

/* Requires the active lanes to be in the window, and returns a pointer to which each lane adds its index. The
 * host takes signed 32-bit indices, so the pointer is 2^31 bytes past the lowest low word in the window. */
static qc_llvm locate_lanes(const qc_transfer_group *task, qc_llvm *indices, qc_label next_path) {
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
    *indices = qc_apply(unit, LLVMSub, qc_displaced(task, task->low), qc_fit(unit, middle, unit->i32));
    refuse_if_active(task, qc_test(unit, LLVMIntSGT, *indices, qc_fit(unit, greatest, unit->i32)), next_path);
    return qc_index(unit, unit->i8, task->bytes, qc_apply(unit, LLVMAdd, task->origin, middle));
}

static qc_llvm places_of(const qc_transfer_group *task, qc_llvm start, qc_llvm indices, unsigned member) {
    return qc_index(task->unit, task->unit->i8, qc_offset(task->unit, start, member * task->size), indices);
}

static void gather(const qc_transfer_group *task, qc_llvm start, qc_llvm indices, qc_llvm *loaded) {
    qc_unit *unit = task->unit;
    qc_llvm guard = qc_unpack_bits(unit, task->mask, task->lanes);
    for (unsigned i = 0; i < task->count; i++) {
        qc_llvm held =
            qc_gather(unit, qc_holder(unit, 8 * task->size), places_of(task, start, indices, i), guard);
        loaded[i] = qc_fit(unit, held, task->element);
    }
}

static void scatter(const qc_transfer_group *task, qc_llvm start, qc_llvm indices) {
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
static void scatter_in_loops(const qc_transfer_group *task, qc_llvm start, qc_llvm indices) {
    qc_unit *unit = task->unit;
    LLVMTypeRef holder = qc_holder(unit, 8 * task->size);
    qc_llvm index_row = qc_transfer_member(task, offsetof(qc_transfer, low));
    qc_llvm value_row = qc_transfer_member(task, offsetof(qc_transfer, room));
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

static void try_each_lane(qc_transfer_group *task) {
    qc_label next_path = qc_new_label(task->unit);
    qc_llvm indices = NULL, loaded[QC_LARGEST_GROUP];
    share_high_word(task, qc_first_lane(task->emitter, task->mask), next_path);
    qc_llvm start = locate_lanes(task, &indices, next_path);
    unsigned narrowest = task->unit->cpu->narrowest_scatter;
    if (!task->writing)
        gather(task, start, indices, loaded);
    else if (narrowest && task->size >= narrowest)
        scatter(task, start, indices);
    else
        scatter_in_loops(task, start, indices);
    qc_finish_path(task, loaded, next_path);
}

/* ---- Choosing the paths ---- */

/* Tries runs if that pattern is expected. Returns false if it is, but has no fast path. */
static bool try_expected_runs(qc_transfer_group *task, unsigned pattern, unsigned size, unsigned stride) {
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
static bool try_regular_patterns(qc_transfer_group *task) {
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
static void try_patterns(qc_transfer_group *task) {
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
        try_known_offsets(task);
    scattered |= (patterns & QC_PATTERN_RAGGED) != 0;
    if (scattered && task->mover)
        task->needs_mover = true;
    else if (scattered)
        try_each_lane(task);
}

static qc_llvm window_member(const qc_transfer_group *task, qc_llvm window, LLVMTypeRef type, size_t offset) {
    return qc_emit_load(task->unit, type, qc_offset(task->unit, window, offset));
}

qc_llvm qc_own_window(const qc_transfer_group *task) {
    return task->first->space == QC_SPACE_GLOBAL ? task->hints->window : NULL;
}

static void read_window(qc_transfer_group *task) {
    qc_unit *unit = task->unit;
    const qc_backing *backing = task->emitter->backing;
    qc_space space = task->first->space;
    bool is_local = space != QC_SPACE_GLOBAL && backing->owns_local_memory;
    qc_llvm window = qc_own_window(task) ? qc_own_window(task) : qc_window_of(backing, space);
    task->start =
        is_local ? qc_i64(unit, 0) : window_member(task, window, unit->i64, offsetof(qc_window, base));
    task->room = window_member(task, window, unit->i64, offsetof(qc_window, size));
    task->bytes = window_member(task, window, unit->pointer, offsetof(qc_window, bytes));
    if (task->writing && !is_local && !qc_own_window(task)) {
        qc_llvm writable = window_member(task, window, unit->i64, offsetof(qc_window, writable));
        task->room = qc_choose(unit, qc_test_with(unit, LLVMIntNE, writable, 0), task->room, qc_i64(unit, 0));
    }
}

void qc_try_fast_paths(qc_transfer_group *task) {
    if (!task->hints->patterns)
        return;
    read_window(task);
    if (task->lanes)
        try_patterns(task);
    else
        try_once(task);
}
