/* What a region needs to know of an instruction before it emits any: where control goes, and what is read and
 * written. It is all read off the instruction's program. */
#ifndef QC_EMU_JIT_FACTS_H
#define QC_EMU_JIT_FACTS_H

#include "emu/jit/masks.h"

typedef enum {
    QC_SITE_JOINED,  /* its program becomes part of a segment */
    QC_SITE_CALLED,  /* it is large or odd, so the region calls a handler for it */
    QC_SITE_FOREIGN, /* the region ends before it */
} qc_site_kind;

typedef enum {
    QC_FLOW_NEXT,
    QC_FLOW_JUMP,     /* to the decoded target */
    QC_FLOW_BRANCH,   /* there, or to the next instruction */
    QC_FLOW_COMPUTED, /* anywhere */
    QC_FLOW_BARRIER,  /* back to the caller with `event`, and later on to the next instruction */
    QC_FLOW_END,
} qc_flow;

struct qc_facts {
    qc_site_kind kind;
    qc_flow flow;
    qc_status event;    /* that it returns */
    uint32_t next_mode; /* MODE after it */
    size_t size;        /* in terms */
    bool lane_local;    /* no effect depends on an inactive lane */
    bool loads;
    bool stores; /* or makes an atomic */
    bool atomic;
    bool has_rare_case;
    bool rounds; /* it has float arithmetic */
    bool has_call;
    bool has_floats, has_doubles;
    bool reads_pc;
    bool reads_barriers;
    bool reads_state; /* that is in no register */
    bool writes_exec;
    bool is_idle_at_target, is_idle_at_next; /* a branch goes that way only if EXEC is 0 */
    unsigned mask_write_count;
    qc_mask_write mask_writes[4]; /* some of its writes of SGPRs */
    qc_cells reads, writes;
    qc_cells sets_active; /* that it is sure to write in the active lanes */
    qc_cells sets_all;    /* that it is sure to write in every lane */
};

const qc_facts *qc_facts_of(qc_code *code, qc_arena *arena, qc_site *site);

#endif
