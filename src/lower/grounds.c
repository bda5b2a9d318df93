#include "lower/grounds.h"

qc_grounds qc_grounds_of_opcode(qc_arena *arena, const qc_subject *subject, qc_reading reading,
                                const qc_lowered *lowered) {
    /* Fixing modifiers can only take doubts away. */
    if (lowered->evidence.level >= QC_EVIDENCE_PRINTED || !lowered->reads_modifiers)
        return lowered->evidence;
    const qc_lower_options options = {
        .reading = reading, .lanes = lowered->program.terms->lanes, .default_modifiers = true};
    return qc_lower_subject(arena, subject, &options, NULL)->evidence;
}
