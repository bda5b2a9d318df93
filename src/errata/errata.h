/* Finds what is wrong with a manual, by general checks on its printed text (docs/errata.md).
 *
 * A finding is a JSON record:
 *   id          stable: it depends on what is wrong, not on where it stands or what else was found
 *   isa, op     `op` is an instruction, or an encoding for a finding about its fields
 *   ops         all instructions, where one finding speaks for several; otherwise absent
 *   format, section, page   `page` is null where the manual has none
 *   check       such as "dead-branch". "known" marks a correction that no check found
 *   confidence  "high", "medium" or "low"
 *   message     one sentence
 *   line, text  the line of the pseudocode, from 1, and that line; null if no one line is at fault
 *   witness     `command` reproduces it. Where an input shows it, `in` has that input, `out` what the text
 *               gives, `want` what it should give, and `floats` the inputs that are floats, in decimal.
 *               `other_command` runs what it disagrees with
 *   corrected   whether the corrected reading passes the check; `correction` then gives the reason, if any
 */
#ifndef QC_ERRATA_ERRATA_H
#define QC_ERRATA_ERRATA_H

#include <jansson.h>

#include "isa/subject.h"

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

/* An object with two arrays: `findings`, in the manual's order with the known ones last, and `undecided`, the
 * questions that got no answer, each with `op`, `check` and `reason`. It is the same for any number of jobs.
 * NULL, with a diagnostic, for a bad law, vector file or filter. */
json_t *qc_errata(const qc_isa *isa, const qc_errata_options *options, qc_diagnostics *diagnostics);
/* The array of findings of the last whole run on the printed reading, or NULL. It checks nothing. */
json_t *qc_cached_errata(const qc_isa *isa);

/* The imported manuals but this one. One that cannot be opened is left out. */
qc_isas qc_other_manuals(qc_arena *arena, const qc_isa *isa);
/* Whether a finding is about an instruction. */
bool qc_erratum_concerns(const json_t *finding, const char *op);
bool qc_erratum_is_known(const json_t *finding);

#endif
