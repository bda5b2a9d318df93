/* Threads take groups in order of their numbers, so a group that waits for an earlier one is never stuck
 * behind it. A fault stops only the groups after it, which makes the report the same for any number of
 * threads. */
#include "emu/grid.h"

#include <fenv.h>
#include <sched.h>

#include "emu/compile/catalogue.h"
#include "emu/group.h"

enum { LARGEST_BATCH = 16, LEAST_BATCHES = 128 /* for each thread, before any has two groups */ };

typedef struct {
    const qc_dispatch *dispatch;
    uint64_t batch; /* the groups that a thread takes at once */
    _Alignas(64) _Atomic uint64_t next;
    _Alignas(64) _Atomic uint64_t end; /* the number of groups, or of the first that has faulted */
    pthread_mutex_t lock;              /* for a fault */
    qc_arena *arena;
    const qc_fault *fault;
} grid;

const qc_fault *qc_copy_fault(qc_arena *arena, const qc_fault *fault) {
    qc_fault *copy = qc_copy(arena, fault, sizeof *fault);
    copy->kernel = qc_string(arena, fault->kernel);
    copy->instruction = qc_string(arena, fault->instruction);
    copy->message = qc_string(arena, fault->message);
    return copy;
}

static void record_fault(grid *shared, uint64_t number, const qc_fault *fault) {
    pthread_mutex_lock(&shared->lock);
    if (number < shared->end) {
        shared->end = number;
        shared->fault = qc_copy_fault(shared->arena, fault);
    }
    pthread_mutex_unlock(&shared->lock);
}

static void run_group(grid *shared, qc_group *group, uint64_t number) {
    qc_group_start(group, number);
    qc_group_state state = QC_GROUP_RUNS;
    while (state == QC_GROUP_RUNS && number < shared->end)
        state = qc_group_turn(group, QC_MOST_THREADS);
    if (state == QC_GROUP_FAULTED)
        record_fault(shared, number, &group->fault);
}

static void *work(void *context) {
    grid *shared = context;
    qc_arena *arena = qc_arena_new();
    qc_group *group = qc_group_new(arena, shared->dispatch);
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    for (uint64_t first; (first = atomic_fetch_add(&shared->next, shared->batch)) < shared->end;)
        for (uint64_t number = first; number < first + shared->batch && number < shared->end; number++)
            run_group(shared, group, number);
    fesetenv(&callers);
    qc_arena_free(arena);
    return NULL;
}

static unsigned core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}

const qc_fault *qc_run_grid(qc_arena *arena, const qc_dispatch *dispatch, unsigned jobs) {
    grid shared = {.dispatch = dispatch,
                   .end = dispatch->group_count,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .arena = arena};
    jobs = dispatch->observer ? 1 : jobs ? jobs : core_count();
    uint64_t share = dispatch->group_count / jobs / LEAST_BATCHES;
    shared.batch = share < LARGEST_BATCH ? share + 1 : LARGEST_BATCH;
    pthread_t *threads = QC_NEW_ARRAY(arena, pthread_t, jobs);
    unsigned started = 0;
    /* The calling thread works too, so the grid is run even if no other can be started. */
    while (started + 1 < jobs && started + 1 < dispatch->group_count &&
           pthread_create(&threads[started], NULL, work, &shared) == 0)
        started++;
    work(&shared);
    while (started)
        pthread_join(threads[--started], NULL);
    qc_free_replaced_regions(dispatch->code->catalogue);
    return shared.fault;
}
