/* Importing a manual, from a PDF or from layout text. docs/import.md says what is accepted. */
#ifndef QC_IMPORT_IMPORT_H
#define QC_IMPORT_IMPORT_H

#include "isa/manual.h"

/* Reads the bytes of a file, which are followed by a NUL. Text is in `encoding`, or in UTF-8 for NULL. The
 * corpus folder may be NULL. The manual's name and `like` are the ISA that the text names, or "". A file that
 * is not a whole manual gives NULL and an error that names the cause, or, where it is a usable part of one, a
 * warning. */
qc_manual *qc_import(qc_arena *arena, const char *path, const char *bytes, size_t size, const char *encoding,
                     const char *corpus_folder, qc_diagnostics *diagnostics);

#endif
