/* Writes a set of generated files into a folder that may also hold the user's. A file is qcode's own only if
 * it ends in a seal, a hash of its path and contents. So one that the user wrote, edited or copied is never
 * touched. */
#ifndef QC_REPORT_HTML_FOLDER_H
#define QC_REPORT_HTML_FOLDER_H

#include "base/diagnostic.h"

typedef struct {
    const char *path; /* within the folder, without ".." */
    const char *text; /* HTML, CSS or JavaScript, by the path's ending */
} qc_site_file;
typedef QC_LIST(qc_site_file) qc_site_files;

/* Whether nothing of the user's is at a path, and no link leads it elsewhere. Otherwise it reports why. */
bool qc_site_may_write(const char *folder, const char *path, qc_diagnostics *diagnostics);
/* Writes nothing unless it may write everything. Then it removes its own files that are not in the set. */
bool qc_site_write(const char *folder, const qc_site_files *files, qc_diagnostics *diagnostics);

#endif
