/* The types of the pseudocode, and the rules that combine them (docs/language.md). */
#ifndef QC_AST_TYPE_H
#define QC_AST_TYPE_H

#include <stdbool.h>

#include "base/arena.h"

enum { QC_WIDEST_TYPE = 4096, QC_LONGEST_ARRAY = 1024 };

typedef enum {
    QC_TYPE_NONE, /* of a call that returns nothing */
    QC_TYPE_BITS, /* behaves as unsigned */
    QC_TYPE_UNSIGNED,
    QC_TYPE_SIGNED,
    QC_TYPE_FLOAT,
    QC_TYPE_STRING,
    QC_TYPE_FUNCTION,
    /* Only expressions have these three, never values. */
    QC_TYPE_STORAGE,   /* it has elements and no value of its own: MEM in MEM[address] */
    QC_TYPE_RECORD,    /* it has fields and no value of its own: WAVE_MODE in WAVE_MODE.IEEE */
    QC_TYPE_UNDEFINED, /* of a name that is never defined, and of whatever takes its type from one */
} qc_type_kind;

typedef struct {
    qc_type_kind kind;
    unsigned short width;    /* in bits; of one element, in an array */
    unsigned short fraction; /* of a float: its stored fraction bits, which tell f16 from bf16 */
    unsigned short count;    /* of an array's elements, or 0 */
} qc_type;

static inline qc_type qc_integer_type(qc_type_kind kind, unsigned width) {
    return (qc_type){.kind = kind, .width = (unsigned short)width};
}

static inline bool qc_type_is_integer(qc_type type) {
    return !type.count &&
           (type.kind == QC_TYPE_BITS || type.kind == QC_TYPE_UNSIGNED || type.kind == QC_TYPE_SIGNED);
}

static inline bool qc_type_is_float(qc_type type) {
    return !type.count && type.kind == QC_TYPE_FLOAT;
}

bool qc_type_equal(qc_type a, qc_type b);
/* The type that a suffix names: "u32", "i24", "b1024", "f16", "bf16", "fp8", "bf6", or "u" for "u32".
 * False if the name is not a type. */
bool qc_type_from_suffix(const char *suffix, qc_type *type);
/* The type that a cast names, from its width and its letters: B, U, I, F or BF. */
bool qc_type_from_cast(unsigned width, const char *letters, qc_type *type);
/* As a suffix spells it, with "[N]" after an array. */
const char *qc_type_name(qc_arena *arena, qc_type type);

/* The type in which two numbers are compared or combined. */
qc_type qc_type_common(qc_type a, qc_type b);
/* Integer arithmetic is done in at least 32 bits. */
qc_type qc_type_promoted(qc_type type);

#endif
