/* Finds what is wrong with a manual, by general checks on its printed text (docs/errata.md). */
#ifndef QC_ERRATA_ERRATA_H
#define QC_ERRATA_ERRATA_H

#include "isa/subject.h"
#include "record/finding.h"

typedef QC_LIST(const qc_isa *) qc_isas;

/* All zeros but for `reading` is every check on every instruction, with no other witness than LLVM. */
typedef struct {
    qc_reading reading;
    qc_strings ops;       /* shell patterns; none means all */
    qc_strings checks;    /* likewise */
    qc_isas others;       /* the manuals to compare with */
    qc_strings vectors;   /* paths of files of measurements */
    const char *encoding; /* of those files, or NULL for UTF-8 */
    unsigned jobs;        /* 0 is one for each processor */
    bool uncached;
    /* Called as the work goes on. May be NULL. */
    void (*progress)(void *context, size_t ended, size_t total);
    void *context;
} qc_errata_options;

/* The result is the same for any number of jobs. NULL, with a diagnostic, for a bad law, vector file or
 * filter. It forks, as base/pool.h does. */
qc_errata *qc_find_errata(qc_arena *arena, const qc_isa *isa, const qc_errata_options *options,
                          qc_diagnostics *diagnostics);

/* The imported manuals but this one. One that cannot be opened is left out. */
qc_isas qc_other_manuals(qc_arena *arena, const qc_isa *isa);

#endif
