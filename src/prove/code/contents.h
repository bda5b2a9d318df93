/* Registers have no types, but the instruction that computed a value says whether it is a float. */
#ifndef QC_PROVE_CODE_CONTENTS_H
#define QC_PROVE_CODE_CONTENTS_H

#include "emu/machine.h"
#include "ir/sequence.h"

typedef enum {
    QC_HOLDS_BITS,
    QC_HOLDS_F16,
    QC_HOLDS_BF16,
    QC_HOLDS_F32,
    QC_HOLDS_F64_LOW,
    QC_HOLDS_F64_HIGH,
} qc_contents;

/* Adds to `floats` those that a part of an instruction has written, and the inputs that it has taken as
 * floats. `written` says which cells no longer hold their inputs. */
void qc_note_floats(qc_terms *terms, qc_map *floats, const qc_decoded_part *part, const qc_lowered *lowered,
                    const qc_effects *effects, const bool *written);
/* What a term of 16 or 32 bits holds. A float stays one when it is moved, chosen or has its sign changed. */
qc_contents qc_contents_of(qc_terms *terms, const qc_map *floats, qc_term value);
/* None for bits, and f64 for either of its words. */
qc_type qc_contents_type(qc_contents contents);

#endif
