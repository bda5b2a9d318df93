/* The code of an image on a machine, for waves with a given number of registers. Each instruction is decoded
 * and lowered when a wave first reaches it, so data among the code does no harm. Threads may share it. */
#ifndef QC_EMU_CODE_H
#define QC_EMU_CODE_H

#include <stdatomic.h>

#include "emu/loader/kernel.h"
#include "emu/machine.h"
#include "emu/shape.h"

enum { QC_SAMPLED_VGPRS = 5 };

/* What the default engine has seen at a site. It guides compiling, and never changes a result. */
typedef struct {
    _Atomic uint64_t runs;         /* outside regions, since one last took the site in */
    _Atomic uint64_t groups;       /* that launches have started here */
    _Atomic uint16_t patterns;     /* of its addresses: see codegen/transfer.h */
    _Atomic uint8_t stride;        /* likewise */
    _Atomic uint8_t compiles_paid; /* how many regions its runs have helped to pay for */
    atomic_bool seen, compiled;
    atomic_bool has_idle_lanes, meets_rare_case;
    atomic_bool drops_lanes; /* its access has left out an active lane, as out of bounds */
    /* See jit/samples.h. */
    _Atomic qc_lane_shape shapes[QC_SAMPLED_VGPRS];
    _Atomic uint8_t masks;
    atomic_bool gave_no_shape;
    atomic_bool meets_other_shape; /* than a region wanted here: see jit/shapes.h */
    /* Of the segment that starts here, since it was compiled. */
    _Atomic uint8_t retries;
    atomic_bool is_explained; /* a retry has taught the profiles something */
    atomic_bool is_unruly;    /* one has not, so nothing should be assumed of that segment again */
} qc_profile;

typedef struct qc_facts qc_facts;
typedef struct qc_code_cache qc_code_cache;

/* The instruction at one address, as it runs under one MODE. */
typedef struct qc_site {
    uint32_t mode;
    bool skipped;        /* it only advances PC: by VSKIP, or as a write to a TTMP */
    bool lacks_register; /* the refusal is that it uses a register which the waves do not have */
    bool indexed;        /* M0 is added to its VGPR numbers */
    bool
        plain; /* one part, run just as it was decoded: none of these, no refusal, no condition as a source */
    qc_variant *variants[2];
    const char *refusal; /* why it must not run, or NULL. With no parts, the word is no instruction */
    uint64_t offset;     /* in the code */
    qc_decoded decoded;
    struct qc_site *next; /* at the same address, for another MODE */
    qc_profile profile;
    const qc_facts *facts; /* NULL until the code cache needs them */
} qc_site;

/* Why code is tracked (check/track.h), as bits of a set. */
enum { QC_TRACKS_FOR_CHECKS = 1, QC_TRACKS_LANDINGS = 2 /* it has a load into LDS */ };

/* Where SGPRs are counted, the numbers from this on are special registers, which every wave has. */
enum { QC_NAMED_SGPRS = 102 };

typedef struct {
    qc_machine *machine;
    qc_register_counts registers;
    atomic_bool indexes_vgprs; /* a site may write VGPRs by number, and so beyond `registers` */
    _Atomic uint8_t tracking;  /* it grows as sites are added */
    uint64_t address, size;
    const uint8_t *bytes;
    _Atomic(qc_site *) *sites; /* for each word */
    qc_arena *arena;           /* guarded by the machine's lock */
    qc_code_cache *code_cache; /* likewise; NULL until an engine needs it */
} qc_code;

/* The machine must outlive the code, which has its own copy of the bytes. */
qc_code *qc_code_new(qc_machine *machine, const qc_image *image, qc_register_counts registers);
void qc_code_free(qc_code *code);

qc_site *qc_add_site(qc_code *code, uint64_t offset, uint32_t mode);

/* NULL if the address is not that of a word of the code. */
static inline qc_site *qc_fetch(qc_code *code, uint64_t address, uint32_t mode) {
    uint64_t offset = address - code->address;
    if (offset >= code->size || offset % 4)
        return NULL;
    qc_site *site = atomic_load_explicit(&code->sites[offset / 4], memory_order_acquire);
    while (site && site->mode != mode)
        site = site->next;
    return site ? site : qc_add_site(code, offset, mode);
}

/* The opcode's name, or both names of a dual instruction; "" if the word is no instruction. */
const char *qc_site_name(qc_arena *arena, const qc_site *site);

#endif
