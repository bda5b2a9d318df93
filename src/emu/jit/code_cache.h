/* The regions of one piece of code: those compiled in this process, and those that the disk cache had.
 * Threads may share a code cache. */
#ifndef QC_EMU_JIT_CODE_CACHE_H
#define QC_EMU_JIT_CODE_CACHE_H

#include "base/cache.h"
#include "base/job.h"
#include "codegen/jit.h"
#include "emu/code.h"
#include "emu/jit/runtime.h"

typedef struct qc_compiled qc_compiled;
typedef struct qc_entry_point qc_entry_point;

/* A place where a region can be started. */
struct qc_entry_point {
    qc_region *region;
    uint32_t number, mode;
    uint32_t tracking;              /* as in qc_graph */
    uint64_t length;                /* the most instructions that run between two backward branches */
    const uint64_t *live_cells;     /* see qc_cells_read_from */
    _Atomic(qc_entry_point *) next; /* at the same address, for another MODE */
    qc_compiled *owner;
};

/* Asks whether a region would pay. */
typedef struct {
    qc_site *start; /* where waves start, or NULL */
    qc_site *hot;
    uint64_t foresight; /* as in qc_worker */
} qc_region_request;

enum { QC_MOST_ORDERS = 32 };

struct qc_code_cache {
    qc_code *code;
    /* A list for each word of the code, with the newest entry point for each MODE. */
    _Atomic(qc_entry_point *) *entry_points;
    /* In the lower tiers since the last region, in about instructions; and that at the last request. */
    _Atomic uint64_t work, work_considered;
    atomic_bool is_starting_job; /* guards the next two while the job is not running */
    qc_job job;
    qc_region_request request;
    /* Set while the job compiles handlers. Another thread may then write `request` and clear this, which has
     * the job consider it next. */
    atomic_bool job_takes_request;
    /* A ring of the variants that want handlers. A thread that is starting a job adds to it, and the job
     * takes. */
    qc_variant *orders[QC_MOST_ORDERS];
    _Atomic unsigned orders_added, orders_taken;
    qc_mutex lock; /* guards the rest, and the sites' facts */
    qc_arena *arena;
    const char *key;      /* in the cache, or NULL if that is not used */
    qc_cache_place place; /* of the key, once a region has been considered */
    qc_jit *jit;          /* NULL until there is a region */
    QC_LIST(qc_compiled *) regions;
    unsigned serial;
    bool broken; /* a compile has failed, so no other is tried */
};

/* An eager code cache compiles whatever it is asked about, with all that can follow, and uses no cache.
 * The caller holds the machine's lock. */
qc_code_cache *qc_code_cache_new(qc_code *code, bool eager);
void qc_code_cache_free(qc_code_cache *code_cache);
/* Frees the regions whose entry points have all been replaced, unless one is being compiled. No thread may be
 * running the code. Takes NULL, as the next two do. */
void qc_free_replaced_regions(qc_code_cache *code_cache);
/* Whether there is work in the background. */
bool qc_is_compiling(const qc_code_cache *code_cache);
void qc_wait_for_compiler(qc_code_cache *code_cache);

/* Compiles a region around a site if the lower tiers will have spent about as long there as that takes. Each
 * site pays for a few regions at most, so compiling always comes to an end. Does nothing while another thread
 * compiles. An error goes to `diagnostics`. */
void qc_consider_region(qc_code_cache *code_cache, qc_region_request request, qc_diagnostics *diagnostics);
/* Does the same in a job, if one can be started. */
void qc_consider_in_background(qc_code_cache *code_cache, qc_region_request request);

/* Asks a job for a variant's handler. Whether that ever comes is left open. */
void qc_order_handler(qc_code_cache *code_cache, qc_variant *variant);

#endif
