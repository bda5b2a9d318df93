/* An assumption about a sequence is pseudocode in which registers have the names that assembly gives them. */
#ifndef QC_PROVE_PAIR_ASSUME_H
#define QC_PROVE_PAIR_ASSUME_H

#include "ir/sequence.h"
#include "isa/isa.h"

/* 1 bit: whether it holds in a lane of the state that a sequence has. QC_NO_TERM, with a diagnostic, if it is
 * faulty. */
qc_term qc_read_register_assumption(const qc_sequence *start, const qc_isa *isa, const char *text,
                                    qc_diagnostics *diagnostics);

#endif
