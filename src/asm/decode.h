/* From machine code to what the emulator runs: an entry of the manual and a complete qc_instruction. The
 * decoder is built from the manual's encoding tables and corpus/encodings/ (docs/decoding.md). */
#ifndef QC_ASM_DECODE_H
#define QC_ASM_DECODE_H

#include "ir/location.h"
#include "isa/isa.h"

enum { QC_LONGEST_INSTRUCTION = 20 /* bytes */ };

/* A constant operand keeps its source code in `index`; the null register has 0 there. The last three are
 * not constant at all: their `value` is 0 until qc_resolve_conditions fills it in. */
enum {
    QC_SOURCE_SHARED_BASE = 235,
    QC_SOURCE_SHARED_LIMIT,
    QC_SOURCE_PRIVATE_BASE,
    QC_SOURCE_PRIVATE_LIMIT,
    QC_SOURCE_VCCZ = 251,
    QC_SOURCE_EXECZ,
    QC_SOURCE_SCC,
    QC_SOURCE_LITERAL = 255
};

/* One operation. A dual instruction has two, which both read their sources before either writes. */
typedef struct {
    const qc_entry *entry; /* the manual's, or one that the corpus adds; qc_subject_of takes either */
    qc_instruction instruction;
    uint8_t words[QC_OPERAND_COUNT]; /* the registers that each operand spans; 0 if it is unused, and null */
    bool halves[QC_OPERAND_COUNT];   /* whether it is one value of at most 16 bits */
    bool reads_conditions;           /* a source is SCC, VCCZ or EXECZ */
} qc_decoded_part;

typedef struct {
    unsigned size; /* in bytes */
    unsigned part_count;
    qc_decoded_part parts[2];
    bool reserved;    /* its DPP or SDWA word has a control with no stated meaning */
    bool reads_flags; /* it reads the exception flags */
    bool has_target;  /* it is a branch or a call by a constant distance */
    int64_t target;   /* as an offset in the code, which it may lie outside */
} qc_decoded;

typedef enum { QC_DECODED, QC_DECODE_UNKNOWN, QC_DECODE_CUT_OFF } qc_decode_status;

typedef struct qc_decoder qc_decoder;

/* For waves of 32 or 64 lanes. Threads may share the decoder. NULL on failure. */
const qc_decoder *qc_decoder_new(qc_arena *arena, const qc_isa *isa, unsigned lanes,
                                 qc_diagnostics *diagnostics);
/* Decodes the instruction at `offset` of `size` bytes of code. On failure there are no parts, and
 * decoded->size is what a listing should skip. */
qc_decode_status qc_decode(const qc_decoder *decoder, const uint8_t *code, size_t size, size_t offset,
                           qc_decoded *decoded);
/* Says what a failure was, with the offset and the value of the word there. */
const char *qc_decode_failure(qc_arena *arena, qc_decode_status status, const uint8_t *code, size_t size,
                              size_t offset);

/* Says why a `reserved` instruction cannot be run. NULL for any other. */
const char *qc_reserved_control(qc_arena *arena, const qc_decoded *decoded);

/* Gives the sources that name SCC, VCCZ or EXECZ their present values. Call it on a copy of the instruction
 * before each run of a part that `reads_conditions`. */
void qc_resolve_conditions(qc_instruction *instruction, const qc_wave *wave, unsigned lanes);

#endif
