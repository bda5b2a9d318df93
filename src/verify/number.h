/* Register values as people type and read them. */
#ifndef QC_VERIFY_NUMBER_H
#define QC_VERIFY_NUMBER_H

#include "ast/type.h"
#include "isa/location.h"

typedef struct {
    uint32_t words[QC_WIDEST_OPERAND / 32];
} qc_number_bits;

/* Reads hex, binary, decimal or a float. A float takes `type` if that is a float type, and otherwise the IEEE
 * format of its width. A negative integer is extended to `width` bits. Returns why it cannot, or NULL. */
const char *qc_number_read(const char *text, qc_type type, unsigned width, qc_number_bits *bits);
/* The bits up to the highest that is set. */
unsigned qc_number_width(const qc_number_bits *bits);
/* "0x" and a digit for every four of `width` bits. */
const char *qc_number_hex(qc_arena *arena, const qc_number_bits *bits, unsigned width);
/* The shortest decimal that reads back as this float, or "inf", "qNaN", "sNaN", with its sign. */
const char *qc_float_text(qc_arena *arena, qc_type type, uint64_t bits);

/* The floats that a register in hex holds, lowest first, or NULL if the type is no float. */
const char *qc_floats_in(qc_arena *arena, qc_type type, const char *hex);

#endif
