/* The inside of qc_build_library: what it learns of each entry (plan.c), the manifest (manifest.c), the
 * table and the header (table.c), and the files (build.c). */
#ifndef QC_CODEGEN_LIBRARY_PLAN_H
#define QC_CODEGEN_LIBRARY_PLAN_H

#include <jansson.h>

#include "asm/table.h"
#include "codegen/library/build.h"
#include "codegen/library/step.h"
#include "codegen/unit.h"
#include "lower/lower.h"

enum { QC_DIGEST_LENGTH = 20 };

#define QC_DECODER_SYMBOL "qc_own_decoder"

typedef struct {
    qc_location field;
    uint32_t value;
} qc_field_default;

/* What an entry's handler for the widest wave does. */
typedef struct {
    bool corrected;
    qc_operand_use operands[QC_OPERAND_COUNT];
    qc_strings reads, writes;         /* the names of locations and spaces */
    QC_LIST(qc_field_default) fields; /* that it reads */
} qc_entry_effects;

/* What a worker has learnt of an entry. */
typedef struct {
    qc_opcode opcode;                                  /* without its names and handlers */
    char digests[QC_WAVE_SIZES][QC_DIGEST_LENGTH + 1]; /* equal for equal programs; "" for no handler */
    size_t terms[QC_WAVE_SIZES];
    qc_grounds evidence;
    const char *reason;        /* why a wave size has no handler, or NULL */
    qc_entry_effects *effects; /* NULL if none has */
} qc_survey;

typedef struct {
    const qc_entry *entry;
    qc_survey survey;
} qc_planned;

typedef struct {
    qc_arena *arena;
    qc_library_options options;  /* with a name */
    QC_LIST(qc_planned) entries; /* in the table's order */
    const qc_source_code *sources;
    const qc_decoder *decoder; /* of the whole ISA; or NULL */
    const char *no_decoder;    /* why there is none */
    json_t *manifest;          /* the caller releases it */
} qc_plan;

/* Chooses the entries, and lowers each to fill in the rest. */
bool qc_make_plan(qc_plan *plan, qc_diagnostics *diagnostics);
bool qc_builds_size(const qc_library_options *options, unsigned size);
/* NULL if the entry was not chosen. */
const qc_planned *qc_find_planned(const qc_plan *plan, const qc_entry *entry);
/* Of a plan whose entries have been surveyed. NULL, with an error, if a name is not UTF-8. */
json_t *qc_make_manifest(const qc_plan *plan, qc_diagnostics *diagnostics);

char *qc_handler_symbol(qc_arena *arena, const qc_plan *plan, const char *digest);
/* Defines the library's one public symbol, and the data of its decoder. */
void qc_add_table(qc_unit *unit, const qc_plan *plan);
char *qc_library_header(const qc_plan *plan);

#endif
