/* Threads take groups in order of their numbers, so a group that waits for an earlier one is never stuck
 * behind it. A fault stops only the groups after it, which makes the report the same for any number of
 * threads. Cancelling counts as a fault of each group that it stops. */
#include "emu/scheduler/grid.h"

#include <assert.h>
#include <fenv.h>

#include "base/headroom.h"
#include "base/job.h"
#include "emu/jit/code_cache.h"
#include "emu/scheduler/group.h"

enum { LARGEST_BATCH = 16, LEAST_BATCHES = 128 /* for each thread, before any has two groups */ };

typedef struct {
    const qc_dispatch *dispatch;
    uint64_t batch;          /* the groups that a thread takes at once */
    uint64_t earlier_groups; /* of the kernel, in other launches */
    _Alignas(64) _Atomic uint64_t next;
    _Alignas(64) _Atomic uint64_t end; /* the number of groups, or of the first that has faulted */
    atomic_bool abandoned;             /* by some thread, which stops them all */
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

static void run_group(grid *shared, qc_group *group, uint64_t number) {
    qc_group_start(group, number);
    qc_group_state state = QC_GROUP_RUNS;
    while (state == QC_GROUP_RUNS && is_wanted(shared, number)) {
        if (qc_must_stop(group->worker.interrupt))
            record_fault(shared, number, &qc_cancellation);
        else
            state = qc_group_turn(group, QC_MOST_THREADS);
    }
    if (state == QC_GROUP_FAULTED)
        record_fault(shared, number, &group->fault);
}

static void run_groups(void *context) {
    grid *shared = context;
    qc_arena *arena = qc_arena_new();
    qc_group *group = qc_group_borrow(arena, shared->dispatch);
    group->worker.compiles_in_background = shared->dispatch->compiles_in_background;
    group->worker.foresight = foresight_after(shared, 0);
    for (uint64_t first; is_wanted(shared, first = atomic_fetch_add(&shared->next, shared->batch));)
        for (uint64_t number = first; number < first + shared->batch && is_wanted(shared, number); number++) {
            run_group(shared, group, number);
            group->worker.foresight = foresight_after(shared, number + 1);
        }
    add_counts(&shared->dispatch->code->machine->counts, &group->worker);
    qc_group_give_back(group);
    qc_arena_free(arena);
}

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
    if (dispatch->observer || dispatch->group_count == 1)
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
    thread *threads = QC_NEW_ARRAY(arena, thread, jobs);
    for (unsigned i = 0; i < jobs; i++)
        threads[i].shared = &shared;
    /* The calling thread is the first, so the grid is run even if no other can be started. */
    unsigned started = 1;
    while (started < jobs && pthread_create(&threads[started].id, NULL, work, &threads[started]) == 0)
        started++;
    work(&threads[0]);
    for (unsigned i = 1; i < started; i++)
        qc_join_polling(threads[i].id, dispatch->interrupt);
    for (unsigned i = 0; i < started; i++)
        if (threads[i].abandoned)
            qc_abandon(&threads[i].failure);
    qc_free_replaced_regions(dispatch->code->code_cache);
    return shared.fault;
}
