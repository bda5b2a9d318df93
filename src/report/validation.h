/* The validator's verdicts in words. */
#ifndef QC_REPORT_VALIDATION_H
#define QC_REPORT_VALIDATION_H

#include "record/validation.h"

/* A line for each function, its counterexample, and for several a count of each verdict. */
void qc_describe_validations(const qc_validations *validations, bool with_assumptions, qc_text *out);

#endif
