/* From machine code to what the emulator runs: an opcode and a complete qc_instruction. The decoder is built
 * from the manual's encoding tables and corpus/encodings/ (docs/decoding.md). Its result, qc_decoded, is the
 * public one of qcode/library.h, in which an opcode has its names and operand types but no handlers. */
#ifndef QC_ASM_DECODE_H
#define QC_ASM_DECODE_H

#include "asm/portable/portable.h"
#include "isa/isa.h"

typedef struct qc_decoder qc_decoder;

/* For waves of 32 or 64 lanes. Threads may share the decoder. NULL on failure. */
const qc_decoder *qc_decoder_new(qc_arena *arena, const qc_isa *isa, unsigned lanes,
                                 qc_diagnostics *diagnostics);
/* Decodes the instruction at `offset` of `size` bytes of code. On failure there are no parts, and
 * decoded->size is what a listing should skip. */
qc_decode_status qc_decode(const qc_decoder *decoder, const uint8_t *code, size_t size, size_t offset,
                           qc_decoded *decoded);
/* The manual's entry for a part that qc_decode gave, or one that the corpus adds. qc_subject_of takes either.
 */
const qc_entry *qc_part_entry(const qc_decoded_part *part);

/* Says what a failure was, with the offset and the value of the word there. */
const char *qc_decode_failure(qc_arena *arena, qc_decode_status status, const uint8_t *code, size_t size,
                              size_t offset);
/* Says why a `reserved` instruction cannot be run. NULL for any other. */
const char *qc_reserved_control(qc_arena *arena, const qc_decoded *decoded);

#endif
