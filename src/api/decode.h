/* A decoded instruction as the public API shows it, in listings and in events. */
#ifndef QC_API_DECODE_H
#define QC_API_DECODE_H

#include "asm/decode.h"
#include "qcode/decode.h"

/* It has no `problem` and no `text`. */
qc_machine_instruction qc_show_decoded(qc_arena *arena, const qc_decoded *decoded, uint64_t offset);

#endif
