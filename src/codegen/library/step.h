/* The functions behind a built library's table (qcode/library.h), and the data that they run on. They are
 * part of the run time's bitcode, and table.c defines the data in each library. */
#ifndef QC_CODEGEN_LIBRARY_STEP_H
#define QC_CODEGEN_LIBRARY_STEP_H

#include "asm/portable/portable.h"

enum { QC_WAVE_SIZES = 2 /* 32 << size lanes */ };

/* The places of an opcode's row and shapes. */
typedef struct {
    uint32_t row, shapes[QC_WAVE_SIZES];
} qc_opcode_places;

typedef struct {
    qc_decode_tables tables;
    const qc_opcode_places *places; /* by the numbers that the tables give opcodes */
    const qc_opcode *rows;          /* the library's own, and then those that only its decoder knows */
    const qc_shape *shapes;
    uint32_t decodes[QC_WAVE_SIZES]; /* whether it has shapes for a wave size */
} qc_built_decoder;

extern const qc_built_decoder qc_own_decoder;

qc_status qc_built_step(qc_wave *wave, unsigned lanes, const qc_window *code, qc_step_cache *cache);
qc_decode_status qc_built_decode(const void *code, size_t size, size_t offset, unsigned lanes,
                                 qc_decoded *decoded);
qc_status qc_built_execute(qc_wave *wave, const qc_decoded *decoded);
int qc_built_operand(const qc_wave *wave, unsigned lanes, qc_operand_type type, uint32_t code,
                     uint32_t literal, qc_operand *operand);

#endif
