/* The ISAs that the reference consults when none is named: the imported manuals, or if there are none the
 * core models. Each is read only when it is needed, and no further than it is needed. */
#ifndef QC_REPORT_ISA_SET_H
#define QC_REPORT_ISA_SET_H

#include "asm/decode.h"
#include "record/counterpart.h"
#include "record/finding.h"

typedef struct {
    const char *name; /* as qc_isa_open takes it */
    const char *path; /* or NULL for a core model */
    const char *text, *digest;
    const qc_manual *manual;
    const qc_isa *isa;
    const qc_decoder *decoder;
    qc_map *errata;      /* an instruction's name to its qc_findings */
    qc_map counterparts; /* another member's name to the qc_counterparts there */
    bool failed;
} qc_lazy_isa;

typedef struct {
    qc_arena *arena;
    const char *corpus_folder;
    bool is_core;
    QC_LIST(qc_lazy_isa *) members; /* RDNA from the newest, CDNA likewise, and then the user's own names */
    qc_map others;                  /* those that were asked for by name and are not in the set */
    qc_targets targets;
} qc_isa_set;

qc_isa_set *qc_isa_set_new(qc_arena *arena, const char *corpus_folder);
/* The member for what qc_isa_open takes, or for a GPU such as gfx1100. It need not be in the set. A GPU
 * that has no ISA gives an error, and a member that has failed. */
qc_lazy_isa *qc_isa_set_member(qc_isa_set *isas, const char *given, qc_diagnostics *diagnostics);

/* Each returns NULL on failure, which is reported once. */
const qc_manual *qc_member_manual(qc_isa_set *isas, qc_lazy_isa *member, qc_diagnostics *diagnostics);
const qc_isa *qc_member_isa(qc_isa_set *isas, qc_lazy_isa *member, qc_diagnostics *diagnostics);
/* Of an open ISA. NULL if it has no encoding tables. */
const qc_decoder *qc_member_decoder(qc_isa_set *isas, qc_lazy_isa *member);

/* Whether the cache holds a whole run of `qcode errata` on an open ISA. */
bool qc_member_is_checked(qc_isa_set *isas, qc_lazy_isa *member);
/* What the last whole run of `qcode errata` on an open ISA found in an instruction. It checks nothing. */
qc_findings qc_member_errata(qc_isa_set *isas, qc_lazy_isa *member, const char *op);
/* What is known of an open ISA's instructions in another. It proves nothing: it uses a diff that the cache
 * holds, and failing that the names. NULL if the other cannot be read. */
const qc_counterparts *qc_member_counterparts(qc_isa_set *isas, qc_lazy_isa *from, qc_lazy_isa *to,
                                              qc_diagnostics *diagnostics);

/* The first member that has an instruction, or NULL. */
qc_lazy_isa *qc_isa_set_find(qc_isa_set *isas, const char *op, qc_diagnostics *diagnostics);
/* Up to five names in the set that are spelt most nearly like this one. */
qc_strings qc_isa_set_suggestions(qc_isa_set *isas, const char *op, qc_diagnostics *diagnostics);

#endif
