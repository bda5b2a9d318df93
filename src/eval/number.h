/* Register values as people type and read them. */
#ifndef QC_EVAL_NUMBER_H
#define QC_EVAL_NUMBER_H

#include "ast/type.h"
#include "base/number.h"
#include "ir/location.h"

_Static_assert(sizeof(qc_number_bits) * 8 >= QC_WIDEST_OPERAND, "a number holds any operand");

/* Reads a register of `width` bits, whose elements have `type`. A whole number gives the register's bits. One
 * with a point or an exponent is a float of a float type, the IEEE float as wide as a type of plain bits, or
 * the whole number that it equals for an integer type. Returns why it cannot be read, or NULL. */
const char *qc_number_read(const char *text, qc_type type, unsigned width, qc_number_bits *bits);
/* Reads an integer of up to 64 bits, such as a lane or an address. */
bool qc_read_small_number(const char *text, uint64_t *value);
/* Whether a decimal whole number is so small that, as a float's bits, it is a denormal or, negated, a NaN.
 * Whoever types 2 or -1 for a float rarely means these. */
bool qc_is_unlikely_as_bits(const char *text, qc_type type);
/* "0x" and a digit for every four of `width` bits. */
const char *qc_number_hex(qc_arena *arena, const qc_number_bits *bits, unsigned width);
/* The shortest decimal that reads back as this float, or "inf", "qNaN", "sNaN", with its sign. */
const char *qc_float_text(qc_arena *arena, qc_type type, uint64_t bits);

#endif
