/* An HSA runtime whose one GPU is qcode's emulator. `qcode exec` preloads it under the name of AMD's, so
 * AMD's own HIP runtime calls it. It follows the "HSA Runtime Programmer's Reference Manual" 1.2, and the
 * comments in AMD's hsa_ext_amd.h.
 *
 * It links only the C library, and opens libqcode.so in hsa_init. So a process that never uses the GPU loads
 * no LLVM, and one that does has by then chosen its own libstdc++. HSA's functions take no context, so its
 * state is global. */
#ifndef QC_HSA_RUNTIME_H
#define QC_HSA_RUNTIME_H

#pragma GCC visibility push(default)
#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa_ext_amd.h>
#pragma GCC visibility pop
#include <pthread.h>

#include "qcode/check.h"
#include "qcode/driver.h"

/* Exports a function under a name that older headers do not declare, and newer ones declare with types of
 * their own. */
#define QC_HSA_NAMED(name) __asm__(#name) __attribute__((visibility("default")))

/* The standard has some functions in several memory orders, most under an older name too. These export a
 * static function under such names: signal_load as hsa_signal_load_relaxed, and so on. */
// clang-format off
#define QC_HSA_IN_ORDER(function, order) \
    extern __typeof__(function) hsa_##function##_##order __attribute__((alias(#function)));
#define QC_HSA_IN_LOAD_ORDERS(function) \
    QC_HSA_IN_ORDER(function, relaxed) QC_HSA_IN_ORDER(function, scacquire) QC_HSA_IN_ORDER(function, acquire)
#define QC_HSA_IN_STORE_ORDERS(function) \
    QC_HSA_IN_ORDER(function, relaxed) QC_HSA_IN_ORDER(function, screlease) QC_HSA_IN_ORDER(function, release)
#define QC_HSA_IN_ALL_ORDERS(function) \
    QC_HSA_IN_LOAD_ORDERS(function) QC_HSA_IN_ORDER(function, screlease) QC_HSA_IN_ORDER(function, release) \
    QC_HSA_IN_ORDER(function, scacq_screl) QC_HSA_IN_ORDER(function, acq_rel)
// clang-format on

#define QC_HSA_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* ---- The emulator ---- */

// clang-format off
#define QC_HSA_IMPORTS(IMPORT) \
    IMPORT(gpu_new) IMPORT(gpu_set) IMPORT(gpu_error) IMPORT(gpu_fault) IMPORT(gpu_device) \
    IMPORT(gpu_message) IMPORT(gpu_bug) IMPORT(gpu_map) IMPORT(gpu_unmap) \
    IMPORT(module_load_at) IMPORT(module_layout) IMPORT(module_kernel) IMPORT(module_free) \
    IMPORT(task_new) IMPORT(task_run) IMPORT(task_cancel) IMPORT(task_finish)
// clang-format on

#define QC_HSA_POINTER(name) __typeof__(qc_##name) *(name);
typedef struct {
    QC_HSA_IMPORTS(QC_HSA_POINTER)
} qc_hsa_api;

/* All but what the lock guards is set once, by the first hsa_init. */
typedef struct {
    qc_hsa_api api;
    const qc_device *device;
    uint32_t compute_units, extra_stack;
    pthread_mutex_t lock; /* guards calls of the GPU, and the runtime's tables */
    qc_gpu *gpu;
} qc_hsa_runtime;

extern qc_hsa_runtime qc_hsa;

enum { QC_HSA_CPU = 1, QC_HSA_GPU }; /* the agents' handles */
enum { QC_HSA_WAVES_IN_UNIT = 32, QC_HSA_LARGEST_QUEUE = 1 << 17, QC_HSA_PAGE = 4096 };

void qc_hsa_lock(void);
void qc_hsa_unlock(void);
/* Opens the library at a path, and fills in `api`. */
bool qc_hsa_open_library(const char *path, qc_hsa_api *api);
/* Starts a thread that takes none of the program's signals. */
bool qc_hsa_start_thread(pthread_t *thread, void *(*run)(void *context), void *context);

/* ---- Errors ---- */

/* Prints "qcode: error: " and a line. Returns the status. */
hsa_status_t qc_hsa_fail(hsa_status_t status, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Prints why the GPU's last call failed, and returns the status. The caller holds the lock. */
hsa_status_t qc_hsa_fail_as_gpu(hsa_status_t status);
/* Prints the bugs that are new, and tells `qcode exec` of them. The caller holds the lock. */
void qc_hsa_report_bugs(void);

/* ---- Attributes ---- */

/* The value of an attribute: the low `size` bytes of `number`, or else so many of `bytes`. */
typedef struct {
    uint32_t attribute, size;
    uint64_t number;
    const void *bytes;
} qc_hsa_fact;

#define QC_HSA_NUMBER(attribute, type, number) {attribute, sizeof(type), number, NULL}
#define QC_HSA_BYTES(attribute, object) {attribute, sizeof(object), 0, &(object)}

/* Answers a call of a function such as hsa_agent_get_info from an array of facts. */
#define QC_HSA_ANSWER(facts, attribute, value)                                                               \
    qc_hsa_answer(__func__, facts, QC_HSA_COUNT(facts), attribute, value)
hsa_status_t qc_hsa_answer(const char *function, const qc_hsa_fact *facts, size_t count, uint32_t attribute,
                           void *value);

/* HSA_STATUS_SUCCESS for either agent, once the runtime has started. */
hsa_status_t qc_hsa_check_agent(hsa_agent_t agent);

#endif
