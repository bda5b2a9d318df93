/* An engine runs one wave until something happens that concerns its workgroup. All engines leave the same
 * bits in memory and in every register that will be read, and stop at the same instruction. */
#ifndef QC_EMU_ENGINE_H
#define QC_EMU_ENGINE_H

#include "base/cache.h"
#include "base/interrupt.h"
#include "emu/code.h"
#include "emu/jit/runtime.h"
#include "eval/interpret.h"
#include "qcode/driver.h"

typedef struct qc_observer qc_observer;
typedef struct qc_tiers qc_tiers;
typedef struct qc_tracker qc_tracker;

/* What one thread has to itself during a launch. */
typedef struct qc_worker {
    qc_arena *arena;
    qc_code *code;
    const char *refusal;     /* set with QC_ILLEGAL_INSTRUCTION where the site does not say why */
    qc_observer *observer;   /* or NULL; only the reference engine tells it anything */
    qc_interrupt *interrupt; /* or NULL */
    qc_task_options options; /* for the host's hook, and the clock */
    QC_LIST(qc_interpreter *) interpreters; /* by the variant's number */
    uint64_t pause;                         /* the clock from which a backward branch ends the wave's turn */
    qc_tiers *tiers;                        /* the default engine's; NULL at first */
    bool keeps_counters;                    /* see check/track.h */
    qc_tracker *tracker;                    /* NULL at first */
    /* For the default engine. It expects the work so far to be done `foresight` times more. */
    uint64_t foresight;
    bool compiles_in_background;
    qc_tier tier; /* of the last instruction outside regions */
    uint64_t steps[QC_TIER_COUNT], retries;
} qc_worker;

typedef struct {
    const char *name;
    /* Runs instructions from wave->pc, adding 1 to wave->clock for each that gives QC_DONE, and returns
     * QC_DONE once the clock is at `until`, or where qc_ends_turn says. Any other status is returned at once,
     * with PC at the instruction that gave it. An address outside the code and a site with a refusal give
     * QC_ILLEGAL_INSTRUCTION. */
    qc_status (*run)(qc_worker *worker, qc_wave *wave, uint64_t until);
    /* May be NULL. Sweeps `count` waves that lie `stride` bytes apart and have the same PC and MODE, and
     * returns how far that got, which has no current wave if nothing ran. The next call must be `run` on the
     * current wave, which goes on with its turn. */
    qc_wave_sweep (*sweep)(qc_worker *worker, qc_wave *first, unsigned count, size_t stride, uint64_t until);
} qc_wave_engine;

extern const qc_wave_engine qc_reference_engine; /* interprets one instruction at a time */
extern const qc_wave_engine qc_opcode_engine;    /* calls a native kernel for each instruction */
/* These two need the host's default floating-point environment, and memory that stays mapped. */
extern const qc_wave_engine qc_region_engine; /* compiles all that it can into regions, at once */
extern const qc_wave_engine qc_tiered_engine; /* moves from each of those to the next as code gets hot */

/* The default engine for NULL. Returns NULL, with an error, for an unknown name. */
const qc_wave_engine *qc_engine_named(const char *name, qc_diagnostics *diagnostics);

/* The words of a qc_cells with what a wave may read from an address on before it has written it; or NULL if
 * that is not known. It lasts until the launch ends. */
const uint64_t *qc_cells_read_from(const qc_worker *worker, uint64_t address, uint32_t mode);

/* ---- For engines ---- */

/* Runs one variant's program. */
typedef qc_status qc_performer(qc_worker *worker, qc_variant *variant, qc_wave *wave,
                               const qc_instruction *instruction);
qc_performer qc_perform_interpreted, qc_perform_compiled;

/* Gives a variant a handler, unless it has one. `cache` is any place in the disk cache, or all zeros for
 * none. A job may call this. */
void qc_compile_handler(qc_machine *machine, qc_variant *variant, qc_cache_place cache,
                        qc_diagnostics *diagnostics);
/* Likewise gives an expandable variant its expanded handler. */
bool qc_expand_handler(qc_machine *machine, qc_variant *variant, qc_cache_place cache,
                       qc_diagnostics *diagnostics);
/* Runs that handler for the plain site at an offset in the code, and leaves PC and the clock alone. */
qc_status qc_call_expanded(qc_code *code, qc_wave *wave, uint64_t offset, uint32_t mode);

/* Runs the site at the wave's PC, which may be NULL, as `run` does one instruction. */
qc_status qc_step(qc_worker *worker, qc_wave *wave, const qc_site *site, qc_performer *perform);

/* For a wave at a backward branch. A region looks only at the clock, since its turns are short. */
static inline bool qc_is_turn_over(const qc_worker *worker, const qc_wave *wave) {
    return qc_must_stop(worker->interrupt) || wave->clock >= worker->pause;
}

/* For a wave that has just run the instruction at `address`. A turn ends only at a backward branch, since
 * that is where a region can stop at no cost. */
static inline bool qc_ends_turn(const qc_worker *worker, const qc_wave *wave, uint64_t address) {
    return wave->pc <= address && qc_is_turn_over(worker, wave);
}

#endif
