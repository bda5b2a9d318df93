/* Numbers as people type them, on a command line or in a file. Reading does not depend on the locale. */
#ifndef QC_BASE_NUMBER_H
#define QC_BASE_NUMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { QC_WIDEST_NUMBER = 1024 };

typedef struct {
    uint32_t words[QC_WIDEST_NUMBER / 32]; /* the least significant first */
} qc_number_bits;

/* A binary format with a sign, an exponent and a fraction, as in IEEE 754. */
typedef struct {
    unsigned width, fraction;
} qc_float_shape;

/* Each may have a sign. A leading zero does not mean octal. */
typedef enum {
    QC_NOT_A_NUMBER,
    QC_FORM_BITS,    /* 0x2a, 0b101 */
    QC_FORM_DECIMAL, /* 42 */
    QC_FORM_REAL,    /* 1.5, 1.5f, 1e3, 0x1.8p3, inf, nan */
} qc_number_form;

typedef enum {
    QC_NUMBER_OK,
    QC_NUMBER_MALFORMED,
    QC_NUMBER_NOT_WHOLE,
    QC_NUMBER_TOO_LARGE, /* in magnitude */
    QC_NUMBER_TOO_SMALL, /* a float that is not zero rounds to zero */
} qc_number_status;

qc_number_form qc_number_form_of(const char *text);

/* Reads a size, a count or an index: decimal, 0x or 0b, with no sign. Returns whether the whole text is such
 * a number, and in the range. */
bool qc_read_whole_number(const char *text, uint64_t least, uint64_t most, uint64_t *number);
/* Reads the decimal digits that a text starts with, as in the middle of "v[12:13]", and moves past them.
 * Returns whether there are any, and their value is at most `most`. If it is more, *number is UINT_MAX. */
bool qc_take_decimal(const char **text, unsigned most, unsigned *number);
/* Reads the digits that a text starts with, decimal or after 0x or 0b, and moves past them. Returns how many
 * bits the value has, and sets the words that hold those, least significant first. It stops early once it has
 * used all `count` words, so give one more than a valid number needs. */
unsigned qc_take_wide_number(const char **text, uint64_t *words, size_t count);
/* Reads an integer as LLVM's assembler does: with an optional sign, and in octal after a leading zero.
 * Returns whether the whole text is one of at most 64 bits. */
bool qc_read_assembly_integer(const char *text, int64_t *number);
/* Reads an integer in any notation, such as -1, 0xff or 1e3. A negative one must fit in `width` bits, and
 * becomes their two's complement. A positive one may have up to QC_WIDEST_NUMBER bits. */
qc_number_status qc_read_integer(const char *text, unsigned width, qc_number_bits *bits);
/* Reads a value in any notation, and rounds it once, to nearest even. The format has up to 64 bits. */
qc_number_status qc_read_float(const char *text, qc_float_shape format, uint64_t *bits);
/* Reads a finite value. Returns whether the whole text is one, and in the range. */
bool qc_read_double(const char *text, double least, double most, double *number);

/* The bits up to the highest that is set. */
unsigned qc_number_width(const qc_number_bits *bits);
long qc_float_bias(qc_float_shape format);

#endif
