/* Opens libqcode.so, and keeps it usable until the process is gone.
 *
 * Kernels still run during exit: HIP waits for them in a handler of its own, and the destructors of a
 * program's globals launch more. Those handlers are older than LLVM, which is loaded in hsa_init, so exit
 * would destroy LLVM's static objects first. The runtime is preloaded, so it stands in for the function that
 * registers destructors, and drops those of the libraries that came with libqcode.so. */
#include <dlfcn.h>
#include <stdatomic.h>

#include "hsa/runtime.h"

enum { MOST_LIBRARIES = 32 };

static _Thread_local bool is_opening;
static _Atomic(void *) kept_libraries[MOST_LIBRARIES]; /* by their __dso_handle */

static bool is_kept(void *library) {
    for (size_t i = 0; library && i < MOST_LIBRARIES; i++) {
        if (!kept_libraries[i] && is_opening)
            kept_libraries[i] = library;
        if (kept_libraries[i] == library)
            return true;
    }
    return false;
}

typedef int registrar(void (*destroy)(void *), void *object, void *library);
registrar qc_hsa_at_exit QC_HSA_NAMED(__cxa_atexit);

int qc_hsa_at_exit(void (*destroy)(void *), void *object, void *library) {
    static _Atomic(registrar *) next;
    if (!next)
        next = __extension__(registrar *) dlsym(RTLD_NEXT, "__cxa_atexit");
    return is_kept(library) ? 0 : next(destroy, object, library);
}

bool qc_hsa_open_library(const char *path, qc_hsa_api *api) {
    is_opening = true;
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    is_opening = false;
    bool is_whole = library != NULL;
#define FIND(name)                                                                                           \
    is_whole = is_whole && (api->name = __extension__(__typeof__(api->name)) dlsym(library, "qc_" #name));
    QC_HSA_IMPORTS(FIND)
    if (!is_whole)
        qc_hsa_fail(HSA_STATUS_ERROR, "cannot load the emulator: %s", dlerror());
    return is_whole;
}
