/* The files of corpus/, the public headers, and the style and script of HTML pages, built into the program.
 */
#ifndef QC_BASE_EMBEDDED_H
#define QC_BASE_EMBEDDED_H

#include <stddef.h>

typedef struct {
    const char *path; /* relative to corpus/, or else to the top of the project */
    const char *text;
} qc_embedded_file;

/* Sorted by path. */
extern const qc_embedded_file qc_embedded_files[];
extern const size_t qc_embedded_file_count;

/* NULL if there is no such file. */
const char *qc_embedded_text(const char *path);

#endif
