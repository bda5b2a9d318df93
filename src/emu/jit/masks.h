/* What a write of an SGPR does to one lane's bit of it, for following the masks that flow into EXEC. A lane
 * has bit `lane % 32` of every word. */
#ifndef QC_EMU_JIT_MASKS_H
#define QC_EMU_JIT_MASKS_H

#include "emu/jit/segment.h"

enum { QC_MOST_MASK_SOURCES = 3 };

/* Two truth tables, with a row for each value of the lane's bits in the sources. */
typedef struct {
    uint8_t may_be_set, may_be_clear;
} qc_mask_bit;

typedef struct {
    uint16_t cell, source_count, sources[QC_MOST_MASK_SOURCES];
    qc_mask_bit bits[2]; /* for the lanes below 32, and for the others */
} qc_mask_write;

/* The rows in which a source's bit is set. */
static inline unsigned qc_mask_source_rows(unsigned source) {
    return 0xf0ccaaU >> 8 * source & 0xff;
}

/* What an instruction that is alone in its segment leaves in an SGPR. Returns false if nothing is known of
 * any lane's bit. */
bool qc_describe_mask_write(const qc_segment *segment, unsigned cell, qc_mask_write *result);

#endif
