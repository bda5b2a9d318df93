/* A hash of what an instruction does on some fixed inputs. Equivalent instructions have equal fingerprints,
 * so they point to the pairs that are worth a proof. */
#ifndef QC_PROVE_FINGERPRINT_H
#define QC_PROVE_FINGERPRINT_H

#include "isa/subject.h"

/* 0 if the reading has no program, is too large to be worth running, or has no effect. */
uint64_t qc_fingerprint(const qc_subject *subject, qc_reading reading);

#endif
