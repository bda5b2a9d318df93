/* Adds decoded instructions to a sequence (ir/sequence.h). What lies outside an instruction's pseudocode is
 * applied here in terms, as qc_prepare_part and a library's `step` apply it to a wave: conditions as sources,
 * CDNA's VGPR index and VSKIP, and writes of TTMPs. */
#ifndef QC_ASM_JOIN_H
#define QC_ASM_JOIN_H

#include "asm/decode.h"
#include "ir/sequence.h"

/* `programs` has one for each part. A program that was lowered for one MODE needs the sequence's to be that
 * constant. `address` and `reached` are as in qc_placed_instruction.
 *
 * While the bit of MODE that turns on the VGPR index is not known to be clear, each VGPR operand is a choice
 * among some hundreds of registers. */
qc_effects qc_join_decoded(qc_sequence *sequence, const qc_decoded *decoded,
                           const qc_program *const *programs, qc_term address, qc_term reached);

#endif
