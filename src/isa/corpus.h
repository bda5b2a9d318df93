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

typedef struct {
    const char *kind; /* "define", "correction"... */
    QC_LIST(qc_directive) directives;
    qc_strings formats, ops, exceptions; /* the patterns of @format, @op and @except */
    qc_source source;                    /* the text below the directives */
    bool from_user;
} qc_section;

typedef QC_LIST(const qc_section *) qc_sections;

/* Appends the sections of one file's text. */
bool qc_corpus_read(qc_arena *arena, const char *path, const char *text, qc_sections *sections,
                    qc_diagnostics *diagnostics);
/* Appends the built-in sections, and then those of the .qc files under `folder`, which may be NULL. */
bool qc_corpus_load(qc_arena *arena, const char *folder, qc_sections *sections, qc_diagnostics *diagnostics);

/* The values of all of a section's directives with a key, joined by spaces, or NULL if there is none. */
const char *qc_section_value(qc_arena *arena, const qc_section *section, const char *key);
/* Whether a section has such a directive. */
bool qc_section_has(const qc_section *section, const char *key);
/* Whether a name fits the shell patterns of the directives with a key. With no such directive, all fit. */
bool qc_section_selects(const qc_section *section, const char *key, const char *name);
/* By @format, @op and @except. */
bool qc_section_covers(const qc_section *section, const char *format, const char *op);

#endif
