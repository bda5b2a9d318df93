/* The ISAs that the reference consults when none is named: the imported manuals, or if there are none the
 * core models. Each is read only when it is needed, and no further than it is needed. */
#ifndef QC_REPORT_ISA_SET_H
#define QC_REPORT_ISA_SET_H

#include "asm/decode.h"

/* A finding of `qcode errata`, in short. */
typedef struct {
    const char *check, *confidence, *message, *command;
    bool corrected;
} qc_erratum;
typedef QC_LIST(qc_erratum) qc_errata_list;

typedef struct {
    const char *name; /* as qc_isa_open takes it */
    const char *path; /* or NULL for a core model */
    const char *text;
    const qc_manual *manual;
    const qc_isa *isa;
    const qc_decoder *decoder;
    qc_map *errata; /* an instruction's name to its qc_errata_list */
    bool failed;
} qc_volume;

typedef struct {
    qc_arena *arena;
    const char *corpus_folder;
    bool is_core;
    QC_LIST(qc_volume *) volumes; /* RDNA from the newest, CDNA likewise, and then the user's own names */
    qc_targets targets;
} qc_shelf;

qc_shelf *qc_shelf_new(qc_arena *arena, const char *corpus_folder);
/* The volume for what qc_isa_open takes, or for a GPU such as gfx1100. It need not be on the shelf. */
qc_volume *qc_shelf_volume(qc_shelf *shelf, const char *name);

/* Each returns NULL on failure, which is reported once. */
const qc_manual *qc_volume_manual(qc_shelf *shelf, qc_volume *volume, qc_diagnostics *diagnostics);
const qc_isa *qc_volume_isa(qc_shelf *shelf, qc_volume *volume, qc_diagnostics *diagnostics);
/* Of an open ISA. NULL if it has no encoding tables. */
const qc_decoder *qc_volume_decoder(qc_shelf *shelf, qc_volume *volume);

/* What the last whole run of `qcode errata` on an open ISA found in an instruction. It checks nothing. */
qc_errata_list qc_volume_errata(qc_shelf *shelf, qc_volume *volume, const char *op);

/* The first volume that has an instruction, or NULL. */
qc_volume *qc_shelf_find(qc_shelf *shelf, const char *op, qc_diagnostics *diagnostics);
/* Up to five names on the shelf that are spelt most nearly like this one. */
qc_strings qc_shelf_suggestions(qc_shelf *shelf, const char *op, qc_diagnostics *diagnostics);

#endif
