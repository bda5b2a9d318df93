/* Emits the checks that speculation leaves in a segment (speculate.h). They are gathered as their
 * instructions are emitted, and tested together, just before the segment's first effect. Scalars can be
 * tested sooner. */
#ifndef QC_EMU_JIT_CHECKS_H
#define QC_EMU_JIT_CHECKS_H

#include "codegen/emitter.h"

typedef struct qc_checks qc_checks;

/* `all` has every check of the segment, and `active` is the lane's bit of EXEC. `shares_floats` says that the
 * float result of an inactive lane may be read. */
qc_checks *qc_checks_new(qc_emitter *emitter, qc_term_list all, qc_term active, bool shares_floats);
void qc_add_check(qc_checks *self, qc_term check);
/* Whether a check has been added and not yet tested. */
bool qc_has_open_checks(const qc_checks *self);
/* Goes to `retry` if one of those is set. */
void qc_test_checks(qc_checks *self, qc_label retry);
/* The same for those that are scalars. A branch at once costs less than keeping one for later. */
void qc_test_scalar_checks(qc_checks *self, qc_label retry);
/* Instead of that, for an emitter of strips (strips.h), whose checks are all varying: an i64 with a bit for
 * each lane of the strip, active or not, in which one is set. NULL if there are none. */
qc_llvm qc_failing_in_strip(qc_checks *self);

#endif
