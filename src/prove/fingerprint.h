/* A hash of what an instruction does on some fixed inputs. Equivalent instructions have equal fingerprints,
 * so they point to the pairs that are worth a proof. */
#ifndef QC_PROVE_FINGERPRINT_H
#define QC_PROVE_FINGERPRINT_H

#include "isa/subject.h"

/* `fingerprints` gets one for each reading. It is 0 if the reading has no program, gives an undefined
 * value, is too large to be worth running, or has no effect. */
void qc_fingerprints(const qc_subject *subject, uint64_t fingerprints[static 2]);
/* That of the corrected reading alone. */
uint64_t qc_fingerprint(const qc_subject *subject);

#endif
