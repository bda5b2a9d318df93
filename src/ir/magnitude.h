/* A bound on the size of a float, whatever the inputs. */
#ifndef QC_IR_MAGNITUDE_H
#define QC_IR_MAGNITUDE_H

#include "ir/term.h"

/* A number that the magnitude of a term, read as a float, never exceeds. It is finite only if the term is
 * never an infinity or a NaN. */
double qc_largest_magnitude(const qc_terms *terms, qc_term term);

#endif
