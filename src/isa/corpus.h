/* The corpus: the project's own pseudocode and data (docs/corpus.md). A corpus file is a row of sections.
 * A section is a run of `@key value` lines, the first of which gives its kind, and the text below them. */
#ifndef QC_ISA_CORPUS_H
#define QC_ISA_CORPUS_H

#include "base/diagnostic.h"

typedef struct {
    const char *key, *value;
    qc_strings words; /* of the value */
    unsigned line;
} qc_directive;

/* name, first directive, whether its text is pseudocode, the other directives that it may have */
#define QC_SECTION_KINDS(KIND)                                                                               \
    KIND(DEFINE, "define", true,                                                                             \
         " isa format op except source evidence measured assumes given operand reads ")                      \
    KIND(DECLARE, "declare", true, " has gpu ")                                                              \
    KIND(PROBE, "probe", true, " open ")                                                                     \
    KIND(CAUSE, "cause", false, " isa format op except names about says ")                                   \
    KIND(QUESTION, "question", false, " isa format op except doubtful asks code ")                           \
    KIND(LAW, "law", false, " isa format op except match says given confidence ")                            \
    KIND(CORRECTION, "correction", true,                                                                     \
         " isa format op except replaces reason evidence measured witness assumes given operand reads ")     \
    KIND(AMENDMENT, "amendment", true, " isa op except reason evidence measured witness assumes given ")     \
    KIND(ENCODING, "encoding", true, " isa format op except reason field drop promotes partner code ")       \
    KIND(INSTRUCTION, "instruction", true, " isa reason evidence ")                                          \
    KIND(FAMILY, "family", false,                                                                            \
         " also isa format op except says evidence measured assumes given operand reads ")                   \
    KIND(WORDS, "words", false, " isa ")                                                                     \
    KIND(TABLE, "table", false, " isa source ")

#define QC_SECTION_KIND_NAME(name, text, has_code, keys) QC_SECTION_##name,
typedef enum { QC_SECTION_KINDS(QC_SECTION_KIND_NAME) } qc_section_kind;

typedef struct qc_section {
    qc_section_kind kind;
    QC_LIST(qc_directive) directives;
    qc_strings formats, ops, exceptions; /* the patterns of @format, @op and @except */
    QC_LIST(uint64_t) op_pairs;          /* of each of `ops`, by qc_pairs_in_pattern */
    qc_source source;                    /* the text below the directives */
    bool from_user;
} qc_section;

typedef QC_LIST(const qc_section *) qc_sections;

/* Whether a line is a directive. A row of a table may start with a pattern such as @(A|B), and is none. */
bool qc_is_directive(const char *line);
/* Whether a directive is the first of a section, and if so of which kind. */
bool qc_starts_section(const char *directive, qc_section_kind *kind);
bool qc_section_has_code(qc_section_kind kind);

/* Appends the sections of one file's text. */
bool qc_corpus_read(qc_arena *arena, const char *path, const char *text, qc_sections *sections,
                    qc_diagnostics *diagnostics);
/* Appends the built-in sections, and then those of the .qc files under `folder`, which may be NULL. */
bool qc_corpus_load(qc_arena *arena, const char *folder, qc_sections *sections, qc_diagnostics *diagnostics);
/* Appends the built-in sections of corpus/models, which qc_corpus_load leaves out: a manual needs none. */
bool qc_corpus_load_models(qc_arena *arena, qc_sections *sections, qc_diagnostics *diagnostics);

/* The values of all of a section's directives with a key, joined by spaces, or NULL if there is none. */
const char *qc_section_value(qc_arena *arena, const qc_section *section, const char *key);
/* Whether a section has such a directive. */
bool qc_section_has(const qc_section *section, const char *key);
/* Whether a name fits the shell patterns of the directives with a key. With no such directive, all fit. */
bool qc_section_selects(const qc_section *section, const char *key, const char *name);
/* By @format, @op and @except. */
bool qc_section_covers(const qc_section *section, const char *format, const char *op);
/* The same as qc_section_covers, and faster. `absent` is the complement of qc_pairs_in_name(op), or 0. */
bool qc_section_covers_without(const qc_section *section, const char *format, const char *op,
                               uint64_t absent);

#endif
