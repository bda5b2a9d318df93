/* How the addresses of an access lie across the lanes. */
#ifndef QC_EMU_JIT_PATTERN_H
#define QC_EMU_JIT_PATTERN_H

#include "emu/code.h"
#include "eval/interpret.h"

/* Adds the pattern of the run that an interpreter has just made. */
void qc_note_pattern(qc_interpreter *interpreter, qc_profile *profile);

#endif
