/* Starting the runtime, and what all its parts share. The GPU and the threads last until the process ends. */
#include "hsa/runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hsa/process.h"
#include "hsa/settings.h"

qc_hsa_runtime qc_hsa = {.lock = PTHREAD_MUTEX_INITIALIZER};

static char bugs_path[64];
static unsigned users; /* calls of hsa_init that no hsa_shut_down has matched */

void qc_hsa_lock(void) {
    pthread_mutex_lock(&qc_hsa.lock);
}

void qc_hsa_unlock(void) {
    pthread_mutex_unlock(&qc_hsa.lock);
}

bool qc_hsa_start_thread(pthread_t *thread, void *(*run)(void *context), void *context) {
    sigset_t blocked, callers;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV); /* the program's handler may want to show a crash of its own callback */
    pthread_sigmask(SIG_SETMASK, &blocked, &callers);
    bool started = pthread_create(thread, NULL, run, context) == 0;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return started;
}

/* ---- Errors ---- */

hsa_status_t qc_hsa_fail(hsa_status_t status, const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "qcode: error: %s\n", text);
    return status;
}

static void print_report(const char *message) {
    fprintf(stderr, "%s: error: %s\n", program_invocation_name, message);
}

hsa_status_t qc_hsa_fail_as_gpu(hsa_status_t status) {
    const qc_fault *fault = qc_hsa.api.gpu_fault(qc_hsa.gpu);
    if (fault)
        print_report(fault->message);
    else
        fprintf(stderr, "%s\n", qc_hsa.api.gpu_error(qc_hsa.gpu));
    return status;
}

/* If the file cannot be reached, only this process's own status can say that there is a bug. */
static void mark_bug(void) {
    int file = open(bugs_path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0 || write(file, "!", 1) != 1) {
        qc_hsa_fail(HSA_STATUS_ERROR, "cannot tell 'qcode exec' of the bug, so the program ends here: %s",
                    strerror(errno));
        _exit(1);
    }
    close(file);
}

void qc_hsa_report_bugs(void) {
    static uint32_t reported;
    uint32_t before = reported;
    for (const qc_bug *bug; (bug = qc_hsa.api.gpu_bug(qc_hsa.gpu, reported)); reported++)
        print_report(bug->message);
    if (before == 0 && reported != 0)
        mark_bug();
}

hsa_status_t hsa_status_string(hsa_status_t status, const char **status_string) {
#define STATUS(name, meaning)                                                                                \
    {                                                                                                        \
        HSA_STATUS_##name, "HSA_STATUS_" #name ": " meaning                                                  \
    }
    static const struct {
        int status;
        const char *text;
    } texts[] = {
        STATUS(SUCCESS, "done"),
        STATUS(INFO_BREAK, "a callback ended the iteration"),
        STATUS(ERROR, "the call failed, and qcode has printed why"),
        STATUS(ERROR_INVALID_ARGUMENT, "an argument is not valid"),
        STATUS(ERROR_INVALID_QUEUE_CREATION, "there can be no such queue"),
        STATUS(ERROR_INVALID_ALLOCATION, "there can be no such allocation"),
        STATUS(ERROR_INVALID_AGENT, "there is no such agent"),
        STATUS(ERROR_INVALID_SIGNAL, "there is no such signal"),
        STATUS(ERROR_INVALID_QUEUE, "there is no such queue"),
        STATUS(ERROR_OUT_OF_RESOURCES, "out of memory or of threads"),
        STATUS(ERROR_INVALID_PACKET_FORMAT, "a packet cannot be run"),
        STATUS(ERROR_NOT_INITIALIZED, "hsa_init has not been called"),
        STATUS(ERROR_INVALID_ISA, "there is no such ISA"),
        STATUS(ERROR_INVALID_CODE_OBJECT, "the code object cannot be loaded"),
        STATUS(ERROR_INVALID_CODE_OBJECT_READER, "there is no such reader"),
        STATUS(ERROR_INVALID_EXECUTABLE, "there is no such executable"),
        STATUS(ERROR_INVALID_EXECUTABLE_SYMBOL, "there is no such symbol"),
        STATUS(ERROR_FROZEN_EXECUTABLE, "the executable is frozen"),
        STATUS(ERROR_INVALID_SYMBOL_NAME, "no symbol has that name"),
        STATUS(ERROR_INVALID_FILE, "the file cannot be read"),
        STATUS(ERROR_EXCEPTION, "a kernel trapped, or could not go on"),
        STATUS(ERROR_INVALID_MEMORY_POOL, "there is no such memory pool"),
        STATUS(ERROR_ILLEGAL_INSTRUCTION, "a kernel ran an illegal instruction"),
        STATUS(ERROR_MEMORY_FAULT, "a kernel used memory that it may not"),
    };
    for (size_t i = 0; status_string && i < QC_HSA_COUNT(texts); i++)
        if (texts[i].status == (int)status) {
            *status_string = texts[i].text;
            return HSA_STATUS_SUCCESS;
        }
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

/* ---- Attributes ---- */

hsa_status_t qc_hsa_answer(const char *function, const qc_hsa_fact *facts, size_t count, uint32_t attribute,
                           void *value) {
    if (!value)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    for (const qc_hsa_fact *fact = facts; fact < facts + count; fact++)
        if (fact->attribute == attribute) {
            memcpy(value, fact->bytes ? fact->bytes : &fact->number, fact->size);
            return HSA_STATUS_SUCCESS;
        }
    return qc_hsa_fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "qcode's HSA runtime lacks attribute 0x%x of %s",
                       attribute, function);
}

/* ---- Starting ---- */

static bool configure_gpu(void) {
    for (size_t i = 0; i < QC_HSA_COUNT(qc_exec_settings); i++) {
        const char *value = getenv(qc_exec_settings[i].variable);
        if (value && qc_hsa.api.gpu_set(qc_hsa.gpu, qc_exec_settings[i].option, value) != QC_OK)
            return false;
    }
    char program[PATH_MAX];
    qc_hsa.device = qc_hsa.api.gpu_device(qc_hsa.gpu, realpath("/proc/self/exe", program));
    const qc_message *warning = qc_hsa.api.gpu_message(qc_hsa.gpu, 0);
    if (qc_hsa.device && warning && !getenv(QC_ISA_VARIABLE))
        fprintf(stderr, "qcode: warning: %s\n", warning->text);
    return qc_hsa.device != NULL;
}

/* HIP gives printf a packet for each wave that the device can hold, so there is a unit for each core that may
 * be running a group. RDNA's units come in pairs. */
static uint32_t count_units(void) {
    enum { FEWEST_UNITS = 32 };
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    return cores > FEWEST_UNITS ? (uint32_t)(cores + cores % 2) : FEWEST_UNITS;
}

static hsa_status_t start(void) {
    const char *library = getenv(QC_LIBRARY_VARIABLE), *stack = getenv(QC_STACK_VARIABLE);
    if (!library || !stack)
        return qc_hsa_fail(HSA_STATUS_ERROR, "start the program with 'qcode exec', and keep the variables "
                                             "QCODE_EXEC_* in its environment");
    const char *bugs = getenv(QC_BUGS_VARIABLE);
    snprintf(bugs_path, sizeof bugs_path, "%s", bugs ? bugs : "");
    if (!qc_hsa_open_library(library, &qc_hsa.api))
        return HSA_STATUS_ERROR;
    qc_hsa.gpu = qc_hsa.api.gpu_new();
    /* Many programs ignore HIP's errors, and would end as if their kernels had run. */
    if (!configure_gpu()) {
        qc_hsa_fail_as_gpu(HSA_STATUS_ERROR);
        fflush(NULL);
        _exit(2);
    }
    qc_hsa.compute_units = count_units();
    qc_hsa.extra_stack = (uint32_t)strtoul(stack, NULL, 10);
    qc_hsa_watch_process();
    return HSA_STATUS_SUCCESS;
}

// NOLINTBEGIN(readability-redundant-declaration): AMD's header gives these two no prototype
hsa_status_t hsa_init(void), hsa_shut_down(void);
// NOLINTEND(readability-redundant-declaration)

hsa_status_t hsa_init(void) {
    qc_hsa_lock();
    hsa_status_t status = qc_hsa.device ? HSA_STATUS_SUCCESS : start();
    users += status == HSA_STATUS_SUCCESS;
    qc_hsa_unlock();
    return status;
}

hsa_status_t hsa_shut_down(void) {
    qc_hsa_lock();
    bool is_in_use = users > 0;
    users -= is_in_use;
    qc_hsa_unlock();
    return is_in_use ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_NOT_INITIALIZED;
}
