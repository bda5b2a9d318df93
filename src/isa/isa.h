/* An ISA ready for use: a manual or a core model, with the part of the corpus that holds for it. It does not
 * change once open, so threads may share it. */
#ifndef QC_ISA_ISA_H
#define QC_ISA_ISA_H

#include "ast/ast.h"
#include "base/map.h"
#include "isa/features.h"
#include "isa/table.h"
#include "isa/target.h"

/* A helper or a binding: `name = value` in a @define section. */
typedef struct qc_definition {
    const char *name;
    qc_expression *value;
    const qc_statement *statement;
    size_t section;             /* its place in the ISA's `sections` */
    struct qc_definition *next; /* the one of that name to use where this one does not hold */
} qc_definition;

typedef struct qc_isa {
    const qc_manual *manual;
    const char *name, *path;
    const char *argument; /* what a command line calls it: its name or its path */
    const char *text;     /* of its ISA file, or NULL */
    bool is_core;
    bool is_always_amended; /* its printed reading too has the amendments */
    qc_features features;
    const qc_target *target;   /* the GPU that stands for it, or NULL */
    const char *corpus_folder; /* the user's, or NULL */
    qc_sections sections;      /* those for this ISA; of two that hold for an instruction, the later wins */
    QC_LIST(size_t) operand_sections; /* the places of the @define sections with @operand or @reads */
    QC_LIST(size_t) amendments;       /* the places of the @amendment sections */
    qc_map definitions;               /* name to qc_definition */
    qc_map entries;                   /* name to the qc_entry that a bare name means: its last encoding */
    QC_LIST(qc_entry) added;          /* by the corpus's @instruction sections; of two, the earlier wins */
    qc_rows tables[QC_TABLE_COUNT];
} qc_isa;

/* The names of the built-in core models. */
qc_strings qc_core_names(qc_arena *arena);
/* Opens an imported manual, a core model or an ISA file. `corpus_folder` may be NULL. NULL on failure. */
const qc_isa *qc_isa_open(qc_arena *arena, const char *name, const char *corpus_folder,
                          qc_diagnostics *diagnostics);
/* From the text of an ISA file, which must last as long as the arena, as must its `path`. `argument` is what
 * a command line calls it. */
const qc_isa *qc_isa_from_text(qc_arena *arena, const char *argument, const char *path, const char *text,
                               const char *corpus_folder, qc_diagnostics *diagnostics);
const qc_isa *qc_isa_from_manual(qc_arena *arena, const qc_manual *manual, const char *corpus_folder,
                                 qc_diagnostics *diagnostics);

/* A model with an ISA's own entries, whose texts are their families'. It is called as the built-in one is. */
const qc_isa *qc_isa_as_model(qc_arena *arena, const qc_isa *isa, qc_diagnostics *diagnostics);

/* Whether its waves may have so many lanes. Where nothing says otherwise, they have features.narrowest_wave.
 */
bool qc_isa_has_wave(const qc_isa *isa, uint64_t lanes);
/* The same as qc_isa_has_wave, with an error that gives the sizes. */
bool qc_isa_require_wave(const qc_isa *isa, uint64_t lanes, qc_diagnostics *diagnostics);

/* Whether code for a GPU is code of this ISA. */
bool qc_isa_has_target(const qc_isa *isa, const qc_target *target);
/* Likewise, with an error about the file of code at `path`. */
bool qc_isa_require_target(const qc_isa *isa, const qc_target *target, const char *path,
                           qc_diagnostics *diagnostics);

/* A copy of an ISA with those of some further sections that are for it. They win over its own. */
const qc_isa *qc_isa_extended(qc_arena *arena, const qc_isa *isa, const qc_sections *sections,
                              qc_diagnostics *diagnostics);

/* A copy of an ISA for code that says sramecc-, as its GPU runs with ECC off. */
const qc_isa *qc_isa_without_ecc(qc_arena *arena, const qc_isa *isa, qc_diagnostics *diagnostics);

/* A hash of all that an ISA's meaning depends on besides the program itself: its file and the user's corpus.
 */
const char *qc_isa_digest(qc_arena *arena, const qc_isa *isa);
/* The digest that a file would have if it were opened with no corpus folder. */
const char *qc_isa_file_digest(qc_arena *arena, const char *path, const char *text);
/* Likewise for one of qc_core_names. */
const char *qc_core_digest(qc_arena *arena, const char *name);

#endif
