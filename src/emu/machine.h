/* A machine is an ISA made ready to run waves of one size: its decoder, the programs of the instructions met
 * so far, and what its engine has compiled. Threads may share it, and all code for that ISA does. */
#ifndef QC_EMU_MACHINE_H
#define QC_EMU_MACHINE_H

#include <stdatomic.h>

#include "asm/decode.h"
#include "base/guard.h"
#include "emu/start.h"
#include "lower/lower.h"

typedef struct qc_tap qc_tap;

/* What an opcode does with given modifiers and MODE, for any operands and immediates. */
typedef struct {
    size_t number; /* from 0, within the machine */
    const qc_subject *subject;
    const qc_lowered *lowered;
    const char *refusal; /* why it must not run, or NULL */
    bool writes_pc;      /* it then always does, and otherwise PC is for the emulator to advance */
    bool has_rare_case, reads_clock;
    uint64_t size;                /* in terms, without the bodies of calls */
    uint64_t weight;              /* about how many terms one run interprets */
    _Atomic uint64_t interpreted; /* the sum of that so far */
    _Atomic(qc_kernel *) handler; /* for the engine; NULL until it has compiled one */
    bool is_expandable;           /* see ir/expand.h */
    atomic_bool is_expanded;      /* `handler` is then the expansion's, which regions call */
    atomic_bool is_ordered;       /* a job has been asked for its handler */
    qc_mutex lock;                /* held while a handler is made */
    _Atomic bool has_run;         /* set only if the machine tracks fidelity */
    _Atomic(const qc_tap *) tap;  /* see check/tap.h; NULL until it is needed */
} qc_variant;

typedef struct qc_jit qc_jit;

typedef enum { QC_TIER_INTERPRETER, QC_TIER_HANDLERS, QC_TIER_REGIONS, QC_TIER_COUNT } qc_tier;

enum { QC_MOST_COUNTERS = 8 };

/* What qc_statistics reports, for one machine. */
typedef struct {
    _Atomic uint64_t steps[QC_TIER_COUNT], retries;
    _Atomic uint64_t handlers_compiled, handlers_loaded, regions_compiled, regions_loaded;
    _Atomic uint64_t compiling_nanoseconds;
} qc_tier_counts;

typedef struct {
    const qc_isa *isa;
    unsigned lanes;
    qc_reading reading;
    const qc_decoder *decoder;
    const qc_start_rules *start_rules;
    const char *cpu; /* that native code is for, as in qc_host_target */
    bool writes_perf_map;
    /* Each variant that runs is marked, by qc_step. Regions do not mark, so they may hold only what has
     * already run here: none comes from the disk cache, and none is compiled eagerly. */
    bool tracks_fidelity;
    bool checks; /* all its code is tracked for the checker: see check/checker.h */
    qc_tier_counts counts;
    qc_mutex lock; /* guards the rest */
    qc_arena *arena;
    const char *identity; /* of all that its native code depends on; NULL until a code cache needs it */
    qc_map variants, signatures, symbols;
    const char *counters[QC_MOST_COUNTERS]; /* the names of those that taps have met, and then NULL */
    qc_jit *jit;                            /* of the variants' handlers; NULL until there is one */
    /* Blocks of waves that launches have finished with, by the logarithm of their number: scheduler/group.h.
     */
    struct qc_member *spare_waves[6];
} qc_machine;

/* NULL on failure. */
qc_machine *qc_machine_new(const qc_isa *isa, unsigned lanes, qc_reading reading, const char *cpu,
                           qc_diagnostics *diagnostics);
void qc_machine_free(qc_machine *machine);

/* The calling thread's processor time, for `compiling_nanoseconds`. */
uint64_t qc_thread_nanoseconds(void);

/* The caller holds the lock. */
qc_variant *qc_variant_of(qc_machine *machine, const qc_decoded_part *part, uint32_t mode);
/* A variant that runs another program in the place of `original`'s, and has no opcode of its own. Each
 * variant can have one. The caller holds the lock, and the program's terms last as long as the machine. */
qc_variant *qc_derived_variant(qc_machine *machine, const qc_variant *original, const qc_program *program);

#endif
