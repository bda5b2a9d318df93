/* Each worker has a socket. It is sent an item's number, and answers with a length and that many bytes. The
 * caller polls the sockets, kills a worker whose time is up, and starts another when there is more to do. */
#include "base/pool.h"

#include <errno.h>
#include <malloc.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/budget.h"
#include "base/guard.h"
#include "base/headroom.h"

enum { EXIT_NO_MEMORY = 99, KEPT_MEMORY = 64 << 20 /* bytes */ };

/* In place of a length: a qc_failure follows, and the worker ends. */
static const size_t abandoned = SIZE_MAX;

typedef struct {
    pid_t process; /* 0 if there is none */
    int socket;
    bool busy;
    size_t item;
    int64_t deadline;
    size_t length, received; /* `received` counts the bytes of `length` too */
    char *bytes;
} worker;

typedef struct {
    qc_arena *arena;
    const qc_pool *pool;
    worker *workers;
    size_t worker_count, ended;
    qc_pool_result *results;
} pool_run;

static size_t processor_count(void) {
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? (size_t)CPU_COUNT(&set) : 1;
}

static bool send_all(int socket, const void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t sent = send(socket, (const char *)bytes + done, length - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent < 0 ? 0 : (size_t)sent;
    }
    return true;
}

/* ---- In a worker ---- */

/* The limit is on top of what is mapped already, since shared libraries alone take hundreds of megabytes. */
static void limit_memory(size_t bytes) {
    bytes += qc_mapped_size();
    setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes});
}

/* LLVM and GMP abort when memory runs out. */
static void explain_abort(int number) {
    (void)number;
    /* NOLINTNEXTLINE(bugprone-signal-handler): POSIX lets a handler read errno */
    if (errno == ENOMEM)
        _exit(EXIT_NO_MEMORY);
}

typedef struct {
    const qc_pool *pool;
    int socket;
} service;

static void serve_items(void *context) {
    const service *given = context;
    int socket = given->socket;
    size_t item;
    while (TEMP_FAILURE_RETRY(recv(socket, &item, sizeof item, MSG_WAITALL)) == sizeof item) {
        qc_text out = {.arena = qc_arena_new()};
        given->pool->work(given->pool->context, item, &out);
        if (!send_all(socket, &out.length, sizeof out.length) || !send_all(socket, out.bytes, out.length))
            break;
        qc_arena_free(out.arena);
    }
}

static _Noreturn void serve(const qc_pool *pool, int socket, pid_t parent) {
    static const int fatal[] = {SIGINT, SIGTERM, SIGSEGV, SIGBUS, SIGILL, SIGFPE};
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(EXIT_FAILURE);
    for (size_t i = 0; i < QC_COUNT(fatal); i++)
        if (signal(fatal[i], SIG_DFL) == SIG_IGN) /* the caller's handlers are not the worker's */
            signal(fatal[i], SIG_IGN);
    signal(SIGABRT, explain_abort);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    /* Items free and take the same memory over and over, and each page that went back would fault again. */
    mallopt(M_MMAP_THRESHOLD, KEPT_MEMORY / 4);
    mallopt(M_TRIM_THRESHOLD, KEPT_MEMORY);
    if (pool->memory)
        limit_memory(pool->memory);
    qc_owner arenas = {0}; /* they go with the process */
    qc_failure failure;
    if (!qc_guard(&arenas, serve_items, &(service){pool, socket}, &failure) &&
        send_all(socket, &abandoned, sizeof abandoned))
        send_all(socket, &failure, sizeof failure);
    _exit(EXIT_SUCCESS);
}

/* ---- In the caller ---- */

/* Returns 0, or the number of an error. */
static int start(const pool_run *run, worker *started) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    fflush(NULL); /* or a worker that calls exit would write what is buffered again */
    pid_t parent = getpid(), process = fork();
    int error = process < 0 ? errno : 0;
    if (process == 0) {
        close(ends[0]);
        serve(run->pool, ends[1], parent);
    }
    close(ends[1]);
    if (process < 0)
        close(ends[0]);
    else
        *started = (worker){.process = process, .socket = ends[0]};
    return error;
}

/* Returns the status that waitpid gives. */
static int stop(worker *stopped) {
    int status = 0;
    kill(stopped->process, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(stopped->process, &status, 0));
    close(stopped->socket);
    stopped->process = 0;
    return status;
}

static void end_item(pool_run *run, worker *ending, qc_pool_result result) {
    ending->busy = false;
    run->results[ending->item] = result;
    run->ended++;
    if (run->pool->progress)
        run->pool->progress(run->pool->context, ending->item, &run->results[ending->item], run->ended);
}

static void end_crashed(pool_run *run, worker *crashed) {
    int status = stop(crashed);
    const char *reason = WIFSIGNALED(status)
                             ? qc_format(run->arena, "the worker died: %s", strsignal(WTERMSIG(status)))
                         : WEXITSTATUS(status) == EXIT_NO_MEMORY
                             ? "the worker failed: out of memory"
                             : qc_format(run->arena, "the worker exited with status %d", WEXITSTATUS(status));
    end_item(run, crashed, (qc_pool_result){.status = QC_POOL_CRASHED, .reason = reason});
}

static void end_abandoned(pool_run *run, worker *failed) {
    qc_failure failure;
    if (TEMP_FAILURE_RETRY(recv(failed->socket, &failure, sizeof failure, MSG_WAITALL)) != sizeof failure) {
        end_crashed(run, failed);
        return;
    }
    stop(failed);
    const char *reason = qc_format(run->arena, "the worker failed: %s", failure.message);
    end_item(run, failed, (qc_pool_result){.status = QC_POOL_CRASHED, .reason = reason});
}

static void assign(pool_run *run, worker *idle, size_t item) {
    int error = idle->process ? 0 : start(run, idle);
    idle->item = item;
    if (error) {
        const char *reason = qc_format(run->arena, "cannot start a worker: %s", strerror(error));
        end_item(run, idle, (qc_pool_result){.status = QC_POOL_NOT_STARTED, .reason = reason});
        return;
    }
    idle->busy = true;
    idle->received = 0;
    int64_t sharers = (int64_t)((run->worker_count - 1) / processor_count() + 1);
    idle->deadline =
        run->pool->milliseconds ? qc_milliseconds_now() + run->pool->milliseconds * sharers : INT64_MAX;
    if (!send_all(idle->socket, &item, sizeof item))
        end_crashed(run, idle);
}

static void receive(pool_run *run, worker *from) {
    const size_t header = sizeof from->length;
    ssize_t count = from->received < header ? recv(from->socket, (char *)&from->length + from->received,
                                                   header - from->received, 0)
                                            : recv(from->socket, from->bytes + (from->received - header),
                                                   from->length - (from->received - header), 0);
    if (count <= 0) {
        if (count == 0 || errno != EINTR)
            end_crashed(run, from);
        return;
    }
    from->received += (size_t)count;
    if (from->received == header && from->length == abandoned) {
        end_abandoned(run, from);
        return;
    }
    if (from->received == header)
        from->bytes = qc_allocate(run->arena, 1, from->length + 1);
    if (from->received >= header && from->received - header == from->length)
        end_item(run, from,
                 (qc_pool_result){.status = QC_POOL_DONE, .bytes = from->bytes, .length = from->length});
}

static void wait_for_workers(pool_run *run, struct pollfd *polls) {
    int64_t now = qc_milliseconds_now(), wait = 1000;
    for (size_t i = 0; i < run->worker_count; i++) {
        const worker *next = &run->workers[i];
        polls[i] = (struct pollfd){.fd = next->busy ? next->socket : -1, .events = POLLIN};
        if (next->busy && next->deadline - now < wait)
            wait = next->deadline > now ? next->deadline - now : 0;
    }
    if (poll(polls, run->worker_count, (int)wait) < 0)
        return;
    now = qc_milliseconds_now();
    for (size_t i = 0; i < run->worker_count; i++) {
        worker *next = &run->workers[i];
        if (polls[i].revents) {
            receive(run, next);
        } else if (next->busy && now >= next->deadline) {
            stop(next);
            const char *reason =
                qc_format(run->arena, "timed out after %g s", run->pool->milliseconds / 1000.0);
            end_item(run, next, (qc_pool_result){.status = QC_POOL_TIMED_OUT, .reason = reason});
        }
    }
}

static void stop_all(void *context) {
    const pool_run *run = context;
    for (size_t i = 0; i < run->worker_count; i++)
        if (run->workers[i].process)
            stop(&run->workers[i]);
}

/* ---- Without workers ---- */

typedef struct {
    const qc_pool *pool;
    size_t item;
    qc_text out;
} own_item;

static void do_own_item(void *context) {
    own_item *own = context;
    own->out.arena = qc_arena_new();
    own->pool->work(own->pool->context, own->item, &own->out);
}

static qc_pool_result *run_in_process(qc_arena *arena, const qc_pool *pool, size_t count) {
    qc_pool_result *results = QC_NEW_ARRAY(arena, qc_pool_result, count);
    for (size_t item = 0; item < count; item++) {
        own_item own = {.pool = pool, .item = item};
        qc_failure failure;
        if (qc_guard(NULL, do_own_item, &own, &failure)) {
            results[item].bytes = qc_copy(arena, qc_text_string(&own.out), own.out.length + 1);
            results[item].length = own.out.length;
            qc_arena_free(own.out.arena);
        } else {
            results[item] =
                (qc_pool_result){.status = QC_POOL_CRASHED, .reason = qc_string(arena, failure.message)};
        }
        if (pool->progress)
            pool->progress(pool->context, item, &results[item], item + 1);
    }
    return results;
}

qc_pool_result *qc_pool_run(qc_arena *arena, const qc_pool *pool, size_t count) {
    if (pool->in_process)
        return run_in_process(arena, pool, count);
    size_t jobs = pool->jobs ? pool->jobs : processor_count();
    pool_run run = {.arena = arena, .pool = pool, .worker_count = jobs < count ? jobs : count};
    run.workers = QC_NEW_ARRAY(arena, worker, run.worker_count);
    run.results = QC_NEW_ARRAY(arena, qc_pool_result, count);
    struct pollfd *polls = QC_NEW_ARRAY(arena, struct pollfd, run.worker_count);
    qc_cleanup workers;
    qc_cleanup_start(&workers, stop_all, &run);
    for (size_t next = 0; run.ended < count;) {
        for (size_t i = 0; i < run.worker_count; i++)
            while (!run.workers[i].busy && next < count)
                assign(&run, &run.workers[i], next++);
        if (run.ended < count)
            wait_for_workers(&run, polls);
    }
    qc_cleanup_end(&workers);
    return run.results;
}
