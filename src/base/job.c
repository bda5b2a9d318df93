/* Threads are detached, so a forked child has none to join. */
#include "base/job.h"

#include <assert.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/headroom.h"

enum { ROOM_FOR_JOB = 1 << 30 }; /* under a limit on memory, a job must not take what its caller needs */

/* Forking and exiting concern the whole process, so this does too. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    unsigned running;
    unsigned holds; /* forks and exits that are under way, during which no job starts */
    bool has_handlers;
} jobs = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

/* Returns with the lock held. */
static void hold_jobs(void) {
    pthread_mutex_lock(&jobs.lock);
    jobs.holds++;
    while (jobs.running)
        pthread_cond_wait(&jobs.changed, &jobs.lock);
}

static void resume_in_parent(void) {
    jobs.holds--;
    pthread_mutex_unlock(&jobs.lock);
}

/* The threads that were waiting do not exist here. */
static void resume_in_child(void) {
    jobs.holds = 0;
    pthread_cond_init(&jobs.changed, NULL);
    pthread_mutex_unlock(&jobs.lock);
}

static void hold_for_good(void) {
    hold_jobs();
    pthread_mutex_unlock(&jobs.lock);
}

/* The C library's hook for C++'s thread_local destructors, which exit runs before any other handler. */
int qc_at_thread_exit(void (*function)(void *), void *argument,
                      void *in_library) __asm__("__cxa_thread_atexit_impl");

static void hold_at_thread_exit(void *unused) {
    (void)unused;
    hold_for_good();
}

/* A job may make static objects at any time, and exit would destroy them before it ran an older handler. */
__attribute__((constructor)) static void watch_main_thread(void) {
    if (gettid() == getpid())
        qc_at_thread_exit(hold_at_thread_exit, NULL, &jobs);
}

static void add_handlers(void) {
    jobs.has_handlers =
        atexit(hold_for_good) == 0 && pthread_atfork(hold_jobs, resume_in_parent, resume_in_child) == 0;
}

static void *run(void *context) {
    qc_job *job = context;
    if (!qc_guard(job->owner, job->work, job->context, &job->failure))
        job->was_abandoned = true;
    pthread_mutex_lock(&jobs.lock);
    jobs.running--;
    job->is_running = false;
    pthread_cond_broadcast(&jobs.changed);
    pthread_mutex_unlock(&jobs.lock);
    return NULL;
}

static bool start_thread(qc_job *job) {
    sigset_t all, callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, run, job) == 0;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    if (started)
        pthread_detach(thread);
    return started;
}

bool qc_job_start(qc_job *job, void (*work)(void *context), void *context) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    assert(!job->is_running);
    qc_job_check(job);
    if (qc_headroom() < ROOM_FOR_JOB)
        return false;
    pthread_once(&once, add_handlers);
    job->work = work;
    job->context = context;
    job->owner = qc_current_owner();
    pthread_mutex_lock(&jobs.lock);
    bool started = jobs.has_handlers && !jobs.holds && start_thread(job);
    jobs.running += started;
    job->is_running = started;
    pthread_mutex_unlock(&jobs.lock);
    return started;
}

void qc_job_wait(qc_job *job) {
    if (!job->is_running)
        return;
    pthread_mutex_lock(&jobs.lock);
    while (job->is_running)
        pthread_cond_wait(&jobs.changed, &jobs.lock);
    pthread_mutex_unlock(&jobs.lock);
}

void qc_job_check(const qc_job *job) {
    if (job->was_abandoned)
        qc_abandon(&job->failure);
}

bool qc_has_core_for_job(void) {
    pthread_mutex_lock(&jobs.lock);
    unsigned running = jobs.running;
    pthread_mutex_unlock(&jobs.lock);
    return running == 0 || running + 1 < qc_core_count();
}

unsigned qc_core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}
