/* A decoded operation as names and values, for listings and traces. */
#ifndef QC_ASM_DESCRIBE_H
#define QC_ASM_DESCRIBE_H

#include "asm/decode.h"

typedef struct {
    const char *name, *value;
} qc_described;

typedef QC_LIST(qc_described) qc_description;

/* The operands that are used, as "v[2:3]", "vcc_lo", "null" or hex, and the fields that are not at their
 * defaults. */
qc_description qc_describe(qc_arena *arena, const qc_decoded_part *part);

#endif
