/* Waves take turns whose ends do not depend on time, so a group runs the same way every time, and a wave that
 * spins on another does not starve it. LDS and scratch are made or cleared when they are first touched, since
 * most kernels have none.
 *
 * S_BARRIER is a signal and then a wait. A wait ends the turn even if the barrier has completed, so that the
 * waves go through each stretch between barriers in their order. As on the cards, a wave that has ended is
 * not waited for. */
#include "emu/scheduler/group.h"

#include <assert.h>
#include <string.h>

#include "emu/check/checker.h"
#include "emu/jit/segment.h"
#include "emu/observer.h"
#include "emu/scheduler/fault.h"

/* ---- Memory ---- */

static void open_lds(qc_group *group) {
    const qc_dispatch *dispatch = group->dispatch;
    if (group->lds)
        memset(group->lds, 0, dispatch->lds_size);
    else
        group->lds = qc_allocate_aligned(group->worker.arena, dispatch->lds_size);
    for (unsigned i = 0; !group->uses_lds && i < dispatch->wave_count; i++)
        group->members[i].wave.windows[QC_SPACE_LDS] = (qc_window){0, dispatch->lds_size, group->lds, true};
    group->uses_lds = true;
}

static uint64_t wave_scratch_size(const qc_dispatch *dispatch) {
    return (uint64_t)dispatch->scratch_size * dispatch->code->machine->lanes;
}

static int find(void *context, qc_space space, uint64_t address, qc_window *window) {
    qc_member *member = context;
    qc_group *group = member->group;
    const qc_dispatch *dispatch = group->dispatch;
    switch (space) {
    case QC_SPACE_GLOBAL: return qc_find_global(dispatch, address, window);
    case QC_SPACE_LDS:
        if (!group->uses_lds)
            open_lds(group);
        *window = (qc_window){0, dispatch->lds_size, group->lds, true};
        return address < window->size;
    case QC_SPACE_SCRATCH:
        if (!member->scratch)
            member->scratch = qc_allocate(group->worker.arena, wave_scratch_size(dispatch), 1);
        else if (!member->scratch_cleared)
            memset(member->scratch, 0, wave_scratch_size(dispatch));
        *window = (qc_window){0, wave_scratch_size(dispatch), member->scratch, true};
        member->scratch_cleared = true;
        return address < window->size;
    case QC_SPACE_GDS:
    case QC_SPACE_COUNT: break;
    }
    return false;
}

/* ---- The first state of a wave ---- */

/* Fills in the work-items' ids. Returns the lanes that have a work-item. */
static uint64_t plan_lanes(const qc_group *group, unsigned number, uint32_t ids[][QC_MAX_LANES]) {
    const uint32_t *threads = group->threads;
    unsigned lanes = group->dispatch->code->machine->lanes, lane = 0;
    uint32_t count = threads[0] * threads[1] * threads[2];
    memset(ids, 0, group->dispatch->start.id_vgprs * sizeof *ids);
    for (uint32_t item = number * lanes; lane < lanes && item < count; item++) {
        const uint32_t id[] = {item % threads[0], item / threads[0] % threads[1],
                               item / threads[0] / threads[1]};
        qc_start_lane(&group->dispatch->start, id, lane++, ids);
    }
    return qc_mask(lane);
}

static void plan_wave(qc_group *group, unsigned number) {
    const qc_dispatch *dispatch = group->dispatch;
    qc_member *member = &group->members[number];
    qc_wave *wave = &member->wave;
    char *scalars = (char *)wave + offsetof(qc_wave, sgpr);
    memset(scalars, 0, sizeof member->first_scalars);
    wave->pc = dispatch->entry;
    wave->mode = dispatch->start.mode;
    wave->status = dispatch->start.status;
    wave->lds_size = dispatch->lds_size;
    wave->scratch_size = dispatch->scratch_size;
    memcpy(wave->sgpr, dispatch->user_sgprs, dispatch->user_sgpr_count * sizeof *wave->sgpr);
    qc_start_wave(&dispatch->start, number, group->wave_count, wave->sgpr);
    uint64_t active = plan_lanes(group, number, member->first_ids);
    memcpy(wave->sgpr + QC_SGPR_EXEC, &active, sizeof active);
    memcpy(member->first_scalars, scalars, sizeof member->first_scalars);
}

/* Plans the waves again if this group has another size than the last. */
static void plan_size(qc_group *group) {
    const qc_dispatch *dispatch = group->dispatch;
    uint32_t threads[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t left = dispatch->grid[axis] - group->id[axis] * dispatch->threads[axis];
        threads[axis] = left < dispatch->threads[axis] ? left : dispatch->threads[axis];
    }
    if (memcmp(threads, group->threads, sizeof threads) == 0)
        return;
    memcpy(group->threads, threads, sizeof threads);
    unsigned lanes = dispatch->code->machine->lanes;
    group->wave_count = (threads[0] * threads[1] * threads[2] + lanes - 1) / lanes;
    for (unsigned i = 0; i < group->wave_count; i++)
        plan_wave(group, i);
    for (unsigned i = group->wave_count; i < dispatch->wave_count; i++)
        group->members[i].ended = true;
}

/* The members are all zeros. */
static qc_group *make_group(qc_arena *arena, const qc_dispatch *dispatch, qc_member *members) {
    const qc_features *features = &dispatch->code->machine->isa->features;
    qc_group *group = QC_NEW(arena, qc_group);
    *group = (qc_group){.dispatch = dispatch,
                        .worker = {.arena = arena,
                                   .code = dispatch->code,
                                   .observer = dispatch->observer,
                                   .keeps_counters = true,
                                   .interrupt = dispatch->interrupt,
                                   .options = dispatch->options},
                        .members = members,
                        .barrier_valid = 1U << features->barrier_valid_bit % 32,
                        .barrier_members_bit = features->barrier_members_bit % 32,
                        .barrier_signals_bit = features->barrier_signals_bit % 32,
                        .scalars_size = sizeof group->members->first_scalars};
    for (qc_member *member = group->members; member < group->members + dispatch->wave_count; member++) {
        member->group = group;
        member->wave.host = (qc_host){.find = find, .context = member};
    }
    return group;
}

qc_group *qc_group_new(qc_arena *arena, const qc_dispatch *dispatch) {
    return make_group(arena, dispatch, qc_allocate_aligned(arena, dispatch->wave_count * sizeof(qc_member)));
}

static unsigned block_order(const qc_dispatch *dispatch) {
    unsigned order = 0;
    while (1U << order < dispatch->wave_count)
        order++;
    assert(order < QC_COUNT(dispatch->code->machine->spare_waves));
    return order;
}

qc_group *qc_group_borrow(qc_arena *arena, const qc_dispatch *dispatch) {
    qc_machine *machine = dispatch->code->machine;
    unsigned order = block_order(dispatch);
    qc_lock(&machine->lock);
    qc_member *members = machine->spare_waves[order];
    if (members)
        machine->spare_waves[order] = members->next_spare;
    else
        members = qc_allocate_aligned(machine->arena, sizeof(qc_member) << order);
    qc_unlock(&machine->lock);
    return make_group(arena, dispatch, members);
}

_Static_assert(offsetof(qc_member, wave.vgpr) == 0, "a member is its VGPRs and then the rest");

void qc_group_give_back(const qc_group *group) {
    const qc_dispatch *dispatch = group->dispatch;
    qc_machine *machine = dispatch->code->machine;
    qc_register_counts counts = dispatch->code->registers;
    if (dispatch->code->indexes_vgprs)
        counts = (qc_register_counts){.vgprs = QC_VGPR_COUNT};
    for (qc_member *member = group->members; member < group->members + dispatch->wave_count; member++) {
        qc_wave *wave = &member->wave;
        memset(wave->vgpr, 0, counts.vgprs * sizeof *wave->vgpr);
        memset(wave->vgpr[QC_FIRST_ACCVGPR], 0, counts.accumulators * sizeof *wave->vgpr);
        memset((char *)member + sizeof wave->vgpr, 0, sizeof *member - sizeof wave->vgpr);
    }
    unsigned order = block_order(dispatch);
    qc_lock(&machine->lock);
    group->members->next_spare = machine->spare_waves[order];
    machine->spare_waves[order] = group->members;
    qc_unlock(&machine->lock);
}

static bool may_be_read(const uint64_t *read, unsigned cell) {
    return !read || read[cell / 64] >> cell % 64 & 1;
}

/* Lists the SGPRs that must be set. If the kernel may use any state, the whole of it is copied, and only the
 * SGPRs with the group's id are left. */
static void choose_set(qc_group *group, const uint64_t *read) {
    const qc_start_moves *ids = &group->dispatch->start.for_groups;
    group->copies_scalars = may_be_read(read, QC_REGION_CELLS);
    group->set_count = 0;
    for (unsigned sgpr = 0; sgpr < QC_SGPR_COUNT; sgpr++) {
        bool has_id = false;
        for (size_t i = 0; i < ids->count; i++)
            has_id |= ids->items[i].sgpr == sgpr;
        if (group->copies_scalars ? has_id : may_be_read(read, QC_CELL_SGPR + sgpr))
            group->set[group->set_count++] = (uint8_t)sgpr;
    }
}

/* Lists the VGPRs that must start as 0: those that the kernel can write, less any that it is known not to
 * read. An index can lead past those that it has, and what it leaves there must not reach the next group. */
static void choose_cleared(qc_group *group, const uint64_t *read, bool indexes_vgprs) {
    qc_register_counts counts = group->dispatch->code->registers;
    group->read_cells = read;
    group->indexes_vgprs = indexes_vgprs;
    group->cleared_count = 0;
    for (unsigned i = group->dispatch->start.id_vgprs; i < QC_VGPR_COUNT; i++) {
        bool is_own = i < counts.vgprs || i - QC_FIRST_ACCVGPR < counts.accumulators;
        bool is_in_reach = indexes_vgprs && (i < QC_FIRST_ACCVGPR || counts.accumulators);
        if ((is_own || is_in_reach) && may_be_read(read, i))
            group->cleared[group->cleared_count++] = (uint16_t)i;
    }
}

_Static_assert(offsetof(qc_wave, pc) == offsetof(qc_wave, sgpr) + sizeof(uint32_t[QC_SGPR_COUNT]),
               "the other state follows the SGPRs");

static void start_wave(qc_member *member, const qc_group *group) {
    qc_wave *wave = &member->wave;
    if (group->copies_scalars)
        memcpy((char *)wave + offsetof(qc_wave, sgpr), member->first_scalars, group->scalars_size);
    else
        memcpy((char *)wave + offsetof(qc_wave, pc), member->first_scalars + QC_SGPR_COUNT,
               offsetof(qc_wave, hardware) - offsetof(qc_wave, pc));
    wave->windows[QC_SPACE_SCRATCH].size = 0;
    member->scratch_cleared = member->ended = member->arrived = member->released = member->waiting = false;
}

/* A register is set in all waves at once, so that what is the same for them is looked up once. */
static void start_waves(const qc_group *group) {
    qc_member *first = group->members, *end = first + group->wave_count;
    size_t row_size = sizeof(uint32_t) * group->dispatch->code->machine->lanes;
    for (qc_member *member = first; member < end; member++)
        start_wave(member, group);
    for (unsigned i = 0; i < group->set_count; i++) {
        unsigned sgpr = group->set[i];
        uint32_t id_bits = group->id_bits[sgpr];
        for (qc_member *member = first; member < end; member++)
            member->wave.sgpr[sgpr] = member->first_scalars[sgpr] | id_bits;
    }
    for (unsigned i = 0; i < group->dispatch->start.id_vgprs; i++)
        for (qc_member *member = first; member < end; member++)
            memcpy(member->wave.vgpr[i], member->first_ids[i], row_size);
    unsigned stale = group->started ? group->cleared_count : 0; /* a new group's waves are all zeros */
    for (unsigned i = 0; i < stale; i++)
        for (qc_member *member = first; member < end; member++)
            memset(member->wave.vgpr[group->cleared[i]], 0, row_size);
}

/* Mostly the group is the next along x, which takes no division. */
static void find_id(qc_group *group, uint64_t number) {
    const uint32_t *groups = group->dispatch->groups;
    bool is_next = group->started && number == group->number + 1 && group->id[0] + 1 < groups[0];
    group->number = number;
    if (is_next) {
        group->id[0]++;
        return;
    }
    for (unsigned axis = 0; axis < 3; number /= groups[axis++])
        group->id[axis] = (uint32_t)(number % groups[axis]);
}

void qc_group_start(qc_group *group, uint64_t number) {
    const qc_dispatch *dispatch = group->dispatch;
    find_id(group, number);
    const uint64_t *read = qc_cells_read_from(&group->worker, dispatch->entry, dispatch->start.mode);
    bool indexes_vgprs = dispatch->code->indexes_vgprs;
    if (read != group->read_cells || indexes_vgprs != group->indexes_vgprs || !group->started) {
        choose_cleared(group, read, indexes_vgprs);
        choose_set(group, read);
    }
    plan_size(group);
    qc_start_group(&dispatch->start, group->id, group->id_bits);
    start_waves(group);
    group->started = true;
    group->live = group->wave_count;
    group->arrivals = 0;
    if (group->uses_lds)
        open_lds(group);
    if (dispatch->checker)
        qc_check_group(dispatch, &group->worker, number, &group->members->wave, group->wave_count,
                       sizeof *group->members);
}

/* ---- The barrier ---- */

static inline void pass_instruction(qc_group *group, qc_wave *wave) {
    wave->pc += qc_fetch(group->worker.code, wave->pc, wave->mode)->decoded.size;
    wave->clock++;
}

static inline void wait_for_barrier(qc_group *group, qc_member *member) {
    member->waiting = !member->released;
    member->released = false;
    if (!member->waiting)
        pass_instruction(group, &member->wave);
}

static void release_all(qc_group *group) {
    group->arrivals = 0;
    for (qc_member *each = group->members; each < group->members + group->dispatch->wave_count; each++) {
        each->arrived = false;
        each->released = true;
        if (each->waiting)
            wait_for_barrier(group, each);
    }
}

static inline void set_arrived(qc_group *group, qc_member *member, bool arrived) {
    group->arrivals += (unsigned)arrived - member->arrived;
    member->arrived = arrived;
    if (group->arrivals != 0 && group->arrivals >= group->live)
        release_all(group);
}

/* ---- Running ---- */

/* Returns false for a status that is a fault. */
static inline __attribute__((always_inline)) bool handle(qc_group *group, qc_member *member,
                                                         qc_status status) {
    switch (status) {
    case QC_DONE: return true;
    case QC_END_PROGRAM:
        member->ended = true;
        group->live--;
        set_arrived(group, member, false);
        return true;
    case QC_BARRIER:
        set_arrived(group, member, true);
        wait_for_barrier(group, member);
        return true;
    case QC_BARRIER_SIGNAL:
        set_arrived(group, member, true);
        pass_instruction(group, &member->wave);
        return true;
    case QC_BARRIER_WAIT: wait_for_barrier(group, member); return true;
    case QC_TRAP:
    case QC_HALT:
    case QC_NEEDS_HOST:
    case QC_ILLEGAL_INSTRUCTION:
    case QC_FAULT_MEMORY:
    case QC_FAULT_OPERAND: break;
    }
    return false;
}

/* Runs a wave until its turn ends, or its clock is at `end`. */
static inline __attribute__((always_inline)) bool run_wave(qc_group *group, unsigned wave, uint64_t end) {
    const qc_dispatch *dispatch = group->dispatch;
    qc_member *member = &group->members[wave];
    if (dispatch->observer) {
        memcpy(dispatch->observer->group, group->id, sizeof group->id);
        dispatch->observer->wave = wave;
    }
    while (!member->ended && !member->waiting && member->wave.clock < end) {
        if (member->wave.clock >= dispatch->most_steps)
            return qc_report_steps(group, wave);
        member->wave.barriers = group->barrier_valid | group->live << group->barrier_members_bit |
                                group->arrivals << group->barrier_signals_bit;
        qc_status status = dispatch->engine->run(&group->worker, &member->wave,
                                                 end < dispatch->most_steps ? end : dispatch->most_steps);
        if (!handle(group, member, status))
            return qc_report_status(group, wave, status);
        if (status == QC_BARRIER || status == QC_BARRIER_WAIT ||
            (status == QC_DONE && member->wave.clock < dispatch->most_steps))
            break;
    }
    return true;
}

static inline void start_turn(qc_group *group, unsigned wave) {
    enum { SHORT_TURN = 1 << 10 };
    bool is_cancelled = qc_is_cancelled(group->dispatch->interrupt);
    uint64_t turn = group->takes_short_turns ? SHORT_TURN : QC_TURN;
    group->worker.pause = group->members[wave].wave.clock + (is_cancelled ? 0 : turn);
}

bool qc_group_step_wave(qc_group *group, unsigned wave) {
    start_turn(group, wave);
    return run_wave(group, wave, group->members[wave].wave.clock + 1);
}

/* Whether all waves are at one instruction, and the barrier is as it was at the start. */
static bool is_in_step(const qc_group *group) {
    const qc_wave *first = &group->members->wave;
    if (group->live != group->wave_count || group->arrivals)
        return false;
    for (const qc_member *each = group->members; each < group->members + group->wave_count; each++)
        if (each->waiting || each->released || each->wave.pc != first->pc || each->wave.mode != first->mode)
            return false;
    return true;
}

/* Has the engine run as many turns as it can by itself. Returns the wave whose turn it has begun, or a number
 * that none has if there is none. */
static unsigned sweep(qc_group *group) {
    const qc_dispatch *dispatch = group->dispatch;
    qc_member *members = group->members;
    if (!dispatch->engine->sweep || group->takes_short_turns || !is_in_step(group))
        return dispatch->wave_count;
    qc_wave_sweep swept = dispatch->engine->sweep(&group->worker, &members->wave, group->wave_count,
                                                  sizeof *members, dispatch->most_steps);
    if (!swept.current)
        return dispatch->wave_count;
    unsigned current = (unsigned)((qc_member *)swept.current - members);
    if (swept.stop == QC_STOP_AT_END) {
        for (unsigned i = 0; i < current; i++)
            members[i].ended = true;
        group->live -= current;
    } else {
        for (unsigned i = 0; i < current; i++)
            handle(group, &members[i], QC_BARRIER);
    }
    for (unsigned i = current + 1; swept.passed && i < group->wave_count; i++)
        pass_instruction(group, &members[i].wave);
    return current;
}

qc_group_state qc_group_turn(qc_group *group, unsigned resting) {
    unsigned count = group->dispatch->wave_count, first_waiting = count;
    unsigned begun = resting < count ? count : sweep(group);
    for (unsigned i = begun < count ? begun : 0; i < count; i++) {
        if (i != begun)
            start_turn(group, i);
        if (i != resting && !run_wave(group, i, UINT64_MAX))
            return QC_GROUP_FAULTED;
    }
    for (unsigned i = group->live ? count : 0; i-- > 0;) {
        if (group->members[i].waiting)
            first_waiting = i;
        else if (!group->members[i].ended)
            return QC_GROUP_RUNS;
    }
    if (first_waiting == count)
        return QC_GROUP_ENDED;
    qc_report_barrier(group, first_waiting);
    return QC_GROUP_FAULTED;
}
