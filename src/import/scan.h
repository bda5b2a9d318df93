/* The scanner: from a manual's lines to its entries and encodings. */
#ifndef QC_IMPORT_SCAN_H
#define QC_IMPORT_SCAN_H

#include "import/lines.h"
#include "isa/manual.h"
#include "isa/table.h"

/* A numbered heading and the lines up to the next one. */
typedef struct {
    const char *number; /* "16.7.1" */
    const char *title;
    unsigned page;
    const qc_line *lines;
    size_t count;
} qc_chapter;

typedef QC_LIST(qc_chapter) qc_chapters;

/* The sections of the two chapters that matter. */
typedef struct {
    qc_chapters instructions, encodings;
    const char *last_listed; /* the number of the last of them in the table of contents, or NULL */
} qc_outline;

/* Fills in an outline that starts as all zeros. */
void qc_scan_outline(qc_arena *arena, const qc_lines *lines, qc_outline *outline);
/* Adds the encodings. False, with an error, if a table cannot be read. */
bool qc_scan_encodings(qc_arena *arena, const qc_chapters *sections, qc_manual *manual, const char *path,
                       qc_diagnostics *diagnostics);
/* Adds the entries. It comes second, because the opcode tables say which format each entry has. */
void qc_scan_entries(qc_arena *arena, const qc_chapters *sections, const qc_rows *headings,
                     qc_manual *manual);

/* The length of the upper-case name, such as V_ADD_F32, that `text` starts with. */
size_t qc_name_length(const char *text);
/* Whether a line is an entry's heading: a name at the left and an opcode at the right. */
bool qc_is_entry_heading(const qc_line *line);

#endif
