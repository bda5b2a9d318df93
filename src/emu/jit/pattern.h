/* Samples how the addresses of an access lie across the lanes, so that a region can have the right fast paths
 * (codegen/transfer.h). */
#ifndef QC_EMU_JIT_PATTERN_H
#define QC_EMU_JIT_PATTERN_H

#include "emu/code.h"
#include "eval/interpret.h"

/* Adds the pattern of the instruction that an interpreter has just run. */
void qc_note_pattern(qc_interpreter *interpreter, qc_profile *profile);

#endif
