/* Looks for conditions under which two that differ are proved to agree. */
#ifndef QC_PROVE_CONDITIONS_H
#define QC_PROVE_CONDITIONS_H

#include "prove/miter.h"

/* Those of record/verdict.h, which hold in all of the miters; or 0. */
unsigned qc_find_equal_when(const qc_miters *miters);

#endif
