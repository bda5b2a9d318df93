/* Z3 works in the calling thread. The others are processes, whose script and answer are files in memory. A
 * second thread waits for them, and interrupts Z3 when one has answered. */
#include "smt/race.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/guard.h"

enum { WAIT_MILLISECONDS = 5, MOST_ARGUMENTS = 5 };
#define RIVAL_MEMORY ((rlim_t)3 << 30)

typedef struct {
    qc_method method;
    bool is_for_arithmetic; /* it works on integers, which helps only with products and quotients */
    const char *command[MOST_ARGUMENTS];
} solver;

static const solver solvers[] = {
    {QC_METHOD_CVC5, true, {"cvc5", "--lang=smt2", "--solve-bv-as-int=sum"}},
    {QC_METHOD_CVC5, false, {"cvc5", "--lang=smt2", "--fp-exp"}},
    {QC_METHOD_BITWUZLA, false, {"bitwuzla"}},
};

typedef struct {
    pid_t process; /* 0 if it is not running */
    int output;    /* or -1 */
} rival;

typedef struct {
    rival rivals[QC_COUNT(solvers)];
    qc_budget budget;
    qc_interrupt over; /* cancelled once there is an answer, or no more time */
    atomic_bool z3_has_ended;
    int winner; /* or -1 */
    pthread_t watcher;
    bool is_watching;
} race;

static bool is_allowed(qc_arena *arena, const solver *which) {
    const char *allowed = getenv("QCODE_SOLVERS");
    if (!allowed)
        return true;
    qc_strings names = qc_split(arena, qc_lower_case(arena, allowed), ", ");
    return qc_contains(&names, which->command[0]);
}

/* Whether it multiplies or divides, and has no float arithmetic. */
static bool is_arithmetic(qc_arena *arena, const qc_terms *terms, qc_term condition) {
    qc_term_list used = qc_reachable(arena, terms, &condition, 1);
    bool found = false;
    for (size_t i = 0; i < used.count; i++) {
        qc_operation operation = qc_node_of(terms, used.items[i])->operation;
        if (qc_has_flag(operation, QC_ROUNDS))
            return false;
        found |= operation == QC_MULTIPLY || operation == QC_DIVIDE || operation == QC_REMAINDER;
    }
    return found;
}

static pid_t spawn(const solver *which, int input, int output) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    pid_t process = 0;
    if (posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) != 0 ||
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) != 0 ||
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) != 0 ||
        posix_spawnp(&process, which->command[0], &actions, NULL, (char *const *)which->command, environ) !=
            0)
        process = 0;
    posix_spawn_file_actions_destroy(&actions);
    return process;
}

/* The limit on its time ends a solver that outlives this process. */
static void start(rival *started, const solver *which, const qc_text *script, qc_budget budget) {
    int input = memfd_create("question", MFD_CLOEXEC);
    if (input < 0)
        return;
    started->output = memfd_create("answer", MFD_CLOEXEC);
    if (started->output >= 0 && pwrite(input, script->bytes, script->length, 0) == (ssize_t)script->length)
        started->process = spawn(which, input, started->output);
    close(input);
    if (!started->process)
        return;
    rlim_t seconds = (rlim_t)qc_milliseconds_left(budget) / 1000 + 2;
    prlimit(started->process, RLIMIT_CPU, &(struct rlimit){seconds, seconds}, NULL);
    prlimit(started->process, RLIMIT_AS, &(struct rlimit){RIVAL_MEMORY, RIVAL_MEMORY}, NULL);
    prlimit(started->process, RLIMIT_CORE, &(struct rlimit){0, 0}, NULL);
}

/* An answer counts only as the first line, so not after an error in the script. */
static bool has_said(const rival *asked, const char *line) {
    char first[8] = {0};
    return pread(asked->output, first, sizeof first - 1, 0) > 0 && qc_starts_with(first, line);
}

static void *watch(void *context) {
    race *self = context;
    for (bool any_runs = true; !self->over.cancelled && (any_runs || !self->z3_has_ended);) {
        poll(NULL, 0, WAIT_MILLISECONDS);
        any_runs = false;
        for (int i = 0; i < (int)QC_COUNT(solvers); i++) {
            rival *each = &self->rivals[i];
            if (each->process && waitpid(each->process, NULL, WNOHANG) != 0) {
                each->process = 0;
                if (has_said(each, "sat\n") || has_said(each, "unsat\n"))
                    self->winner = i;
            }
            any_runs |= each->process != 0;
        }
        if (self->winner >= 0 || qc_is_spent(self->budget))
            self->over.cancelled = true;
    }
    return NULL;
}

static void stop_watching(race *self) {
    if (self->is_watching)
        pthread_join(self->watcher, NULL);
    self->is_watching = false;
}

static void end_race(void *context) {
    race *self = context;
    self->over.cancelled = true;
    stop_watching(self);
    for (size_t i = 0; i < QC_COUNT(solvers); i++) {
        const rival *each = &self->rivals[i];
        if (each->process) {
            kill(each->process, SIGKILL);
            TEMP_FAILURE_RETRY(waitpid(each->process, NULL, 0));
        }
        if (each->output >= 0)
            close(each->output);
    }
}

/* The reply to get-value has the values in order, each as #b and bits or as #x and hex digits. */
static qc_race_result read_answer(qc_arena *arena, const race *self, size_t count) {
    const rival *winner = &self->rivals[self->winner];
    qc_race_result result = {{.finding = QC_NEVER}, solvers[self->winner].method, NULL};
    if (has_said(winner, "unsat\n"))
        return result;
    enum { ROOM_FOR_VALUE = 128 };
    char *text = qc_allocate(arena, count + 2, ROOM_FOR_VALUE);
    const char *next = pread(winner->output, text, (count + 1) * ROOM_FOR_VALUE, 0) > 0 ? text : "";
    uint64_t *values = QC_NEW_ARRAY(arena, uint64_t, count + 1);
    for (size_t i = 0; i < count && (next = strchr(next, '#')) && next[1]; i++, next++)
        values[i] = strtoull(next + 2, NULL, next[1] == 'b' ? 2 : 16);
    result.answer.finding = QC_PERHAPS;
    result.values = values;
    return result;
}

qc_race_result qc_race(qc_arena *arena, const qc_terms *terms, qc_term condition, qc_term_list watched,
                       qc_budget budget) {
    qc_text script = {.arena = arena};
    qc_solve_export_watching(terms, condition, watched, &script);
    bool suits_integers = is_arithmetic(arena, terms, condition);
    race self = {.budget = budget, .winner = -1};
    for (size_t i = 0; i < QC_COUNT(solvers); i++)
        self.rivals[i].output = -1;
    qc_cleanup cleanup;
    qc_cleanup_start(&cleanup, end_race, &self);
    for (size_t i = 0; i < QC_COUNT(solvers); i++)
        if ((suits_integers || !solvers[i].is_for_arithmetic) && is_allowed(arena, &solvers[i]))
            start(&self.rivals[i], &solvers[i], &script, budget);
    self.is_watching = pthread_create(&self.watcher, NULL, watch, &self) == 0;
    const qc_solve_options limits = {.interrupt = self.is_watching ? &self.over : budget.interrupt,
                                     .deadline = budget.deadline};
    qc_race_result result = {qc_solve(arena, terms, condition, limits), QC_METHOD_Z3, NULL};
    if (result.answer.finding == QC_UNDECIDED) {
        self.z3_has_ended = true;
        stop_watching(&self);
        if (self.winner >= 0)
            result = read_answer(arena, &self, watched.count);
    }
    qc_cleanup_end(&cleanup);
    return result;
}
