/* Waves take turns whose ends do not depend on time, so a group runs the same way every time, and a wave that
 * spins on another does not starve it. LDS and scratch are cleared when they are first touched, since most
 * kernels have none.
 *
 * S_BARRIER is a signal and then a wait. As on the cards, a wave that has ended is not waited for. */
#include "emu/group.h"

#include <string.h>

#include "emu/fault.h"
#include "emu/observer.h"

enum { TURN = 1 << 16 /* instructions */ };

/* ---- Memory ---- */

static int offer_cleared(uint8_t *bytes, uint64_t size, bool *cleared, uint64_t address, qc_window *window) {
    if (address >= size)
        return false;
    if (!*cleared)
        memset(bytes, 0, size);
    *cleared = true;
    *window = (qc_window){0, size, bytes, true};
    return true;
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
        return offer_cleared(group->lds, dispatch->lds_size, &group->lds_cleared, address, window);
    case QC_SPACE_SCRATCH:
        return offer_cleared(member->scratch, wave_scratch_size(dispatch), &member->scratch_cleared, address,
                             window);
    case QC_SPACE_GDS:
    case QC_SPACE_COUNT: break;
    }
    return false;
}

qc_group *qc_group_new(qc_arena *arena, const qc_dispatch *dispatch) {
    qc_group *group = QC_NEW(arena, qc_group);
    char *room = qc_allocate(arena, dispatch->wave_count * sizeof(qc_member) + _Alignof(qc_member), 1);
    *group = (qc_group){.dispatch = dispatch,
                        .worker = {.arena = arena, .code = dispatch->code, .observer = dispatch->observer},
                        .members = (qc_member *)(room + -(uintptr_t)room % _Alignof(qc_member)),
                        .lds = qc_allocate(arena, dispatch->lds_size, 1)};
    for (unsigned i = 0; i < dispatch->wave_count; i++) {
        group->members[i].group = group;
        group->members[i].scratch = qc_allocate(arena, wave_scratch_size(dispatch), 1);
    }
    return group;
}

/* ---- The first state of a wave ---- */

static void start_sgprs(const qc_group *group, unsigned number, qc_wave *wave) {
    const qc_dispatch *dispatch = group->dispatch;
    const qc_traits *traits = &dispatch->code->machine->traits;
    const uint32_t *id = group->id;
    uint32_t *next = wave->sgpr + dispatch->user_sgpr_count, *ttmp = wave->sgpr + QC_SGPR_TTMP;
    memcpy(wave->sgpr, dispatch->user_sgprs, dispatch->user_sgpr_count * sizeof *next);
    for (unsigned axis = 0; axis < 3 && !traits->ids_in_ttmps; axis++)
        if (dispatch->system_sgprs >> axis & 1)
            *next++ = id[axis];
    if (dispatch->system_sgprs & QC_GROUP_INFO)
        *next =
            dispatch->wave_count | (traits->ids_in_ttmps ? 0 : (uint32_t)(number == 0) << 31 | number << 20);
    if (traits->ids_in_ttmps) {
        enum { HAS_Y_AND_Z = 1 << 30 };
        ttmp[7] = id[2] << 16 | id[1];
        ttmp[8] = HAS_Y_AND_Z | number << 25;
        ttmp[9] = id[0];
    }
    if (traits->debug_ttmps) {
        memcpy(ttmp + 6, &dispatch->packet.base, sizeof dispatch->packet.base);
        memcpy(ttmp + 8, id, sizeof group->id);
        ttmp[11] = number;
    }
}

/* v0 has the three ids of a work-item, in 10 bits each. */
static void start_lanes(const qc_dispatch *dispatch, unsigned number, qc_wave *wave) {
    const uint32_t *threads = dispatch->threads;
    unsigned lanes = dispatch->code->machine->lanes, first = number * lanes;
    uint32_t x = first % threads[0], y = first / threads[0] % threads[1], z = first / threads[0] / threads[1];
    uint64_t active = 0;
    for (unsigned lane = 0; lane < lanes && z < threads[2]; lane++) {
        wave->vgpr[0][lane] = x | y << 10 | z << 20;
        active |= (uint64_t)1 << lane;
        x = x + 1 < threads[0] ? x + 1 : 0;
        y = x ? y : y + 1 < threads[1] ? y + 1 : 0;
        z += x == 0 && y == 0;
    }
    memcpy(wave->sgpr + QC_SGPR_EXEC, &active, sizeof active);
}

static void start_wave(qc_group *group, unsigned number) {
    const qc_dispatch *dispatch = group->dispatch;
    qc_member *member = &group->members[number];
    qc_wave *wave = &member->wave;
    memset(wave->vgpr, 0, dispatch->vgpr_count * sizeof wave->vgpr[0]);
    memset(wave->vgpr + QC_FIRST_ACCVGPR, 0, dispatch->accumulator_count * sizeof wave->vgpr[0]);
    memset((char *)wave + sizeof wave->vgpr, 0, sizeof *wave - sizeof wave->vgpr);
    member->scratch_cleared = member->ended = member->arrived = member->released = member->waiting = false;
    wave->pc = dispatch->entry;
    wave->mode = dispatch->mode;
    wave->lds_size = dispatch->lds_size;
    wave->scratch_size = dispatch->scratch_size;
    wave->host = (qc_host){.find = find, .context = member};
    start_sgprs(group, number, wave);
    start_lanes(dispatch, number, wave);
}

void qc_group_start(qc_group *group, uint64_t number) {
    const qc_dispatch *dispatch = group->dispatch;
    for (unsigned axis = 0; axis < 3; number /= dispatch->groups[axis++])
        group->id[axis] = (uint32_t)(number % dispatch->groups[axis]);
    group->live = dispatch->wave_count;
    group->arrivals = 0;
    group->lds_cleared = false;
    for (unsigned i = 0; i < dispatch->wave_count; i++)
        start_wave(group, i);
}

/* ---- The barrier ---- */

static void pass_instruction(qc_group *group, qc_wave *wave) {
    wave->pc += qc_fetch(group->worker.code, wave->pc, wave->mode)->decoded.size;
    wave->clock++;
}

static void wait_for_barrier(qc_group *group, qc_member *member) {
    member->waiting = !member->released;
    member->released = false;
    if (!member->waiting)
        pass_instruction(group, &member->wave);
}

static void set_arrived(qc_group *group, qc_member *member, bool arrived) {
    group->arrivals += (unsigned)arrived - member->arrived;
    member->arrived = arrived;
    if (group->arrivals == 0 || group->arrivals < group->live)
        return;
    group->arrivals = 0;
    for (qc_member *each = group->members; each < group->members + group->dispatch->wave_count; each++) {
        each->arrived = false;
        each->released = true;
        if (each->waiting)
            wait_for_barrier(group, each);
    }
}

/* ---- Running ---- */

/* Returns false for a status that is a fault. */
static bool handle(qc_group *group, qc_member *member, qc_status status) {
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

bool qc_group_run_wave(qc_group *group, unsigned wave, uint64_t steps) {
    const qc_dispatch *dispatch = group->dispatch;
    qc_member *member = &group->members[wave];
    if (dispatch->observer) {
        memcpy(dispatch->observer->group, group->id, sizeof group->id);
        dispatch->observer->wave = wave;
    }
    uint64_t end = steps ? member->wave.clock + steps : UINT64_MAX;
    group->worker.pause = member->wave.clock + TURN;
    while (!member->ended && !member->waiting && member->wave.clock < end) {
        if (member->wave.clock >= dispatch->most_steps)
            return qc_report_steps(group, wave);
        /* As S_GET_BARRIER_STATE gives it: valid, the members, the signals. */
        member->wave.barriers = 1 | group->live << 4 | group->arrivals << 16;
        qc_status status = dispatch->engine->run(&group->worker, &member->wave,
                                                 end < dispatch->most_steps ? end : dispatch->most_steps);
        if (!handle(group, member, status))
            return qc_report_status(group, wave, status);
        if (status == QC_DONE && member->wave.clock < dispatch->most_steps)
            break;
    }
    return true;
}

qc_group_state qc_group_turn(qc_group *group, unsigned resting) {
    unsigned count = group->dispatch->wave_count, first_waiting = count;
    for (unsigned i = 0; i < count; i++)
        if (i != resting && !qc_group_run_wave(group, i, 0))
            return QC_GROUP_FAULTED;
    for (unsigned i = count; i-- > 0;) {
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
