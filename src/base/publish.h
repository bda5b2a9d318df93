/* Replaces several files of one folder together. Wherever the process is killed, their names all give the
 * old contents or all give the new, and the folder's other files are never touched. */
#ifndef QC_BASE_PUBLISH_H
#define QC_BASE_PUBLISH_H

#include "base/diagnostic.h"

typedef struct {
    qc_arena *arena;
    const char *folder;
    const char *staging; /* where the caller writes the new files. No tool takes this path for an option */
    int lock;
} qc_publication;

/* Makes the folder, waits for any other publication into it, and clears up after one that was killed. */
bool qc_publication_open(qc_arena *arena, const char *folder, qc_publication *publication,
                         qc_diagnostics *diagnostics);
/* Moves the staged files of these names into the folder. */
bool qc_publish(const qc_publication *publication, const qc_strings *names, qc_diagnostics *diagnostics);
/* Follows every successful open. Removes whatever is still staged. */
void qc_publication_close(const qc_publication *publication);

#endif
