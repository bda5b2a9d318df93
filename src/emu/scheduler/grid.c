/* Threads take groups in order of their numbers, so a group that waits for an earlier one is never stuck
 * behind it. A fault stops only the groups after it, which makes the report the same for any number of
 * threads. Cancelling counts as a fault of each group that it stops.
 *
 * A thread runs one group at a time. If that spins and the device has room, the thread gathers later groups
 * beside it, and gives them all short turns until they have ended. */
#include "emu/scheduler/grid.h"

#include <assert.h>
#include <fenv.h>
#include <sched.h>

#include "base/headroom.h"
#include "base/job.h"
#include "emu/scheduler/progress.h"

enum { LARGEST_BATCH = 16, LEAST_BATCHES = 128 /* for each thread, before any has two groups */ };

typedef struct {
    const qc_dispatch *dispatch;
    uint64_t batch;          /* the groups that a thread takes at once */
    uint64_t earlier_groups; /* of the kernel, in other launches */
    _Alignas(64) _Atomic uint64_t next;
    _Alignas(64) _Atomic uint64_t end; /* the number of groups, or of the first that has faulted */
    atomic_bool abandoned;             /* by some thread, which stops them all */
    _Atomic int64_t room;              /* for resident groups, beyond one on each thread */
    qc_mutex lock;                     /* for a fault */
    qc_arena *arena;
    const qc_fault *fault;
    qc_owner *owner; /* of the threads' arenas */
} grid;

typedef struct {
    grid *shared;
    pthread_t id;
    bool abandoned;
    qc_failure failure;
} thread;

const qc_fault qc_cancellation = {0};

const qc_fault *qc_copy_fault(qc_arena *arena, const qc_fault *fault) {
    qc_fault *copy = qc_copy(arena, fault, sizeof *fault);
    copy->kernel = qc_string(arena, fault->kernel);
    copy->instruction = qc_string(arena, fault->instruction);
    copy->message = qc_string(arena, fault->message);
    copy->file = fault->file ? qc_string(arena, fault->file) : NULL;
    return copy;
}

static void record_fault(grid *shared, uint64_t number, const qc_fault *fault) {
    qc_lock(&shared->lock);
    if (number < shared->end) {
        shared->end = number;
        shared->fault = fault == &qc_cancellation ? fault : qc_copy_fault(shared->arena, fault);
    }
    qc_unlock(&shared->lock);
}

static bool is_wanted(const grid *shared, uint64_t number) {
    return number < shared->end && !shared->abandoned;
}

/* Once a group has ended, the lower tiers have seen the whole kernel, and can tell what the rest will cost.
 */
static uint64_t foresight_after(const grid *shared, uint64_t groups) {
    const qc_dispatch *dispatch = shared->dispatch;
    uint64_t done = shared->earlier_groups + groups, in_all = 0;
    if (__builtin_mul_overflow(dispatch->group_count, dispatch->expected_launches, &in_all))
        in_all = UINT64_MAX;
    return done && in_all > groups ? (in_all - groups) / done : 0;
}

static void add_counts(qc_tier_counts *counts, const qc_worker *worker) {
    for (qc_tier tier = 0; tier < QC_TIER_COUNT; tier++)
        counts->steps[tier] += worker->steps[tier];
    counts->retries += worker->retries;
}

/* ---- One thread's groups ---- */

typedef QC_LIST(qc_group *) group_list;

typedef struct {
    grid *shared;
    qc_arena *arena;
    uint64_t next, end; /* the rest of its batch */
    group_list groups;  /* all that it has borrowed */
} runner;

static bool take_number(runner *self, uint64_t *number) {
    grid *shared = self->shared;
    if (self->next == self->end) {
        self->next = atomic_fetch_add(&shared->next, shared->batch);
        self->end = self->next + shared->batch;
    }
    *number = self->next++;
    return is_wanted(shared, *number);
}

static qc_group *add_group(runner *self) {
    qc_group *group = qc_group_borrow(self->arena, self->shared->dispatch);
    group->worker.compiles_in_background = self->shared->dispatch->compiles_in_background;
    group->worker.foresight = foresight_after(self->shared, 0);
    QC_PUSH(self->arena, &self->groups, group);
    return group;
}

/* Returns whether the group needs another turn. */
static bool give_turn(grid *shared, qc_group *group) {
    if (!is_wanted(shared, group->number))
        return false;
    if (qc_must_stop(group->worker.interrupt)) {
        record_fault(shared, group->number, &qc_cancellation);
        return false;
    }
    qc_group_state state = qc_group_turn(group, QC_MOST_THREADS);
    if (state == QC_GROUP_FAULTED)
        record_fault(shared, group->number, &group->fault);
    return state == QC_GROUP_RUNS;
}

/* Starts one more group beside the thread's first `resident`, if one is left and there is room. */
static bool admit(runner *self, size_t resident) {
    uint64_t number = 0;
    if (atomic_fetch_sub(&self->shared->room, 1) <= 0 || !take_number(self, &number)) {
        self->shared->room++;
        return false;
    }
    qc_group_start(resident < self->groups.count ? self->groups.items[resident] : add_group(self), number);
    return true;
}

/* Gives a turn to each of the first `resident` groups, and moves those that go on to the front. Returns their
 * number. */
static size_t run_round(runner *self, size_t resident) {
    qc_group **groups = self->groups.items;
    size_t kept = 0;
    for (size_t i = 0; i < resident; i++) {
        qc_group *group = groups[i];
        group->takes_short_turns = true;
        if (give_turn(self->shared, group)) {
            groups[i] = groups[kept];
            groups[kept++] = group;
        }
        group->takes_short_turns = false;
    }
    return kept;
}

/* Goes on with the thread's first group. After each round in which no group has ended, their number doubles.
 */
static void run_together(runner *self) {
    enum { TURNS_BETWEEN_YIELDS = 1024 }; /* of waves */
    size_t resident = 1, turns = 0;
    while (resident) {
        size_t left = run_round(self, resident);
        size_t wanted = left == resident ? 2 * left : left;
        self->shared->room += (int64_t)(resident - left);
        resident = left;
        while (resident < wanted && admit(self, resident))
            resident++;
        turns += resident * self->shared->dispatch->wave_count;
        if (turns >= TURNS_BETWEEN_YIELDS) {
            turns = 0;
            sched_yield(); /* what they wait for may be on a thread that has no core */
        }
    }
    self->shared->room--; /* the thread keeps its own place */
}

static void run_group(runner *self, uint64_t number) {
    const qc_task_options *options = &self->shared->dispatch->options;
    qc_group *group = self->groups.items[0];
    qc_group_start(group, number);
    qc_progress progress = {0};
    bool needs_others = options->is_cooperative;
    while (!needs_others && give_turn(self->shared, group))
        needs_others = options->resident_waves && qc_is_spinning(group, &progress);
    if (needs_others)
        run_together(self);
}

static void run_groups(void *context) {
    grid *shared = context;
    runner self = {.shared = shared, .arena = qc_arena_new()};
    add_group(&self);
    for (uint64_t number; take_number(&self, &number);) {
        run_group(&self, number);
        self.groups.items[0]->worker.foresight = foresight_after(shared, number + 1);
    }
    shared->room++;
    for (size_t i = 0; i < self.groups.count; i++) {
        add_counts(&shared->dispatch->code->machine->counts, &self.groups.items[i]->worker);
        qc_group_give_back(self.groups.items[i]);
    }
    qc_arena_free(self.arena);
}

/* ---- Threads ---- */

static void *work(void *context) {
    thread *self = context;
    grid *shared = self->shared;
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    self->abandoned = !qc_guard(shared->owner, run_groups, shared, &self->failure);
    fesetenv(&callers);
    if (self->abandoned)
        shared->abandoned = true;
    return NULL;
}

/* Under a limit on memory, the threads' stacks and heaps get at most half of what is left. */
static unsigned thread_count(const qc_dispatch *dispatch, unsigned jobs) {
    enum { STACK_AND_HEAP = 72 << 20 };
    if (dispatch->observer || dispatch->checker || dispatch->group_count == 1)
        return 1;
    uint64_t count = jobs ? jobs : qc_core_count();
    uint64_t affordable = 1 + qc_headroom() / 2 / STACK_AND_HEAP;
    if (count > affordable)
        count = affordable;
    return (unsigned)(count < dispatch->group_count ? count : dispatch->group_count);
}

const qc_fault *qc_run_grid(qc_arena *arena, const qc_dispatch *dispatch, unsigned jobs) {
    grid shared = {
        .dispatch = dispatch, .end = dispatch->group_count, .arena = arena, .owner = qc_current_owner()};
    qc_site *entry = qc_fetch(dispatch->code, dispatch->entry, dispatch->start.mode);
    if (entry)
        shared.earlier_groups = atomic_fetch_add(&entry->profile.groups, dispatch->group_count);
    jobs = thread_count(dispatch, jobs);
    assert(jobs > 0);
    uint64_t share = dispatch->group_count / jobs / LEAST_BATCHES;
    shared.batch = share < LARGEST_BATCH ? share + 1 : LARGEST_BATCH;
    shared.room = (int64_t)(dispatch->options.resident_waves / dispatch->wave_count) - jobs;
    thread *threads = QC_NEW_ARRAY(arena, thread, jobs);
    for (unsigned i = 0; i < jobs; i++)
        threads[i].shared = &shared;
    /* The calling thread is the first, so the grid is run even if no other can be started. */
    unsigned started = 1;
    while (started < jobs && pthread_create(&threads[started].id, NULL, work, &threads[started]) == 0)
        started++;
    shared.room += jobs - started;
    work(&threads[0]);
    for (unsigned i = 1; i < started; i++)
        qc_join_polling(threads[i].id, dispatch->interrupt);
    for (unsigned i = 0; i < started; i++)
        if (threads[i].abandoned)
            qc_abandon(&threads[i].failure);
    return shared.fault;
}
