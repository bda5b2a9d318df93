/* The term IR: a graph of operations on bit-vectors of 1 to 64 bits, with no loops, in which every operation
 * is defined on every input. A term is written for one lane of a wave. It is `varying` if lanes can see
 * different values, and otherwise uniform.
 *
 * Terms are hash-consed, so two terms of one table are the same graph exactly when their handles are equal.
 * A term's operands have smaller handles than it has. A table serves one thread at a time. */
#ifndef QC_IR_TERM_H
#define QC_IR_TERM_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

/* The flags of an operation. Code tests these, and never the order of the operations. */
enum {
    QC_PLAIN = 1,        /* its value follows from its operands' values in the same lane: see evaluate.h */
    QC_IMPURE = 2,       /* it depends on the wave, on memory or on something unknown, so no body has it */
    QC_CROSSES = 4,      /* it sees its first operand in other lanes */
    QC_COMMUTES = 8,     /* in its first two operands */
    QC_COMPARES = 16,    /* it tests its operands, and gives 1 bit */
    QC_FLOAT = 32,       /* it takes or gives floats */
    QC_ROUNDS = 64,      /* by its last operand */
    QC_PASSES_NAN = 128, /* it takes and gives floats, and gives a NaN if it takes one */
    QC_REFERS = 256      /* its `value` is an older term, which is no operand but must be copied with it */
};
enum { QC_FLOAT_ARITHMETIC = QC_PLAIN | QC_FLOAT | QC_ROUNDS | QC_PASSES_NAN };

/* name, printed name, operands, flags. Operands have the result's width unless a comment says otherwise.
 *
 * Floats are IEEE 754 binary16, 32 or 64, by their width, with denormals. A rounding operand has 2 bits: 0
 * nearest even, 1 up, 2 down, 3 toward zero. Whenever a float result is a NaN it is the default NaN: the
 * sign, the exponent and the top fraction bit set. Flushing and the choice of a NaN are terms around these.
 */
// clang-format off
#define QC_OPERATIONS(OPERATION) \
    OPERATION(CONSTANT, "constant", 0, 0) /* `value` */ \
    OPERATION(INPUT, "input", 0, QC_IMPURE) /* a word of a location, as it was at the start */ \
    OPERATION(UNDEFINED, "undefined", 0, QC_IMPURE) /* any uniform value, its own for each `value`; runs as 0 */ \
    OPERATION(LANE, "lane", 0, QC_IMPURE) /* the lane's number, in 32 bits */ \
    OPERATION(NOT, "not", 1, QC_PLAIN) \
    OPERATION(AND, "and", 2, QC_PLAIN | QC_COMMUTES) \
    OPERATION(OR, "or", 2, QC_PLAIN | QC_COMMUTES) \
    OPERATION(XOR, "xor", 2, QC_PLAIN | QC_COMMUTES) \
    OPERATION(ADD, "add", 2, QC_PLAIN | QC_COMMUTES) \
    OPERATION(SUBTRACT, "subtract", 2, QC_PLAIN) \
    OPERATION(MULTIPLY, "multiply", 2, QC_PLAIN | QC_COMMUTES) \
    OPERATION(DIVIDE, "divide", 2, QC_PLAIN) /* unsigned; all ones for a zero divisor */ \
    OPERATION(REMAINDER, "remainder", 2, QC_PLAIN) /* unsigned; the dividend for a zero divisor */ \
    OPERATION(SHIFT_LEFT, "shift_left", 2, QC_PLAIN) /* an amount past the width shifts everything out */ \
    OPERATION(SHIFT_RIGHT, "shift_right", 2, QC_PLAIN) \
    OPERATION(SHIFT_SIGNED, "shift_signed", 2, QC_PLAIN) \
    OPERATION(COUNT_ONES, "count_ones", 1, QC_PLAIN) \
    OPERATION(LEADING_ZEROS, "leading_zeros", 1, QC_PLAIN) /* the width, for 0 */ \
    OPERATION(REVERSE, "reverse", 1, QC_PLAIN) \
    OPERATION(EQUAL, "equal", 2, QC_PLAIN | QC_COMPARES | QC_COMMUTES) \
    OPERATION(BELOW, "below", 2, QC_PLAIN | QC_COMPARES) /* unsigned */ \
    OPERATION(LESS, "less", 2, QC_PLAIN | QC_COMPARES) /* signed */ \
    OPERATION(SELECT, "select", 3, QC_PLAIN) /* a 1-bit condition, the value if set, the value if clear */ \
    OPERATION(RARELY, "rarely", 1, QC_PLAIN) /* its 1-bit operand, with the hint that it is seldom set */ \
    OPERATION(EXTRACT, "extract", 1, QC_PLAIN) /* bits of a wider operand, from bit `value` up */ \
    OPERATION(CONCATENATE, "concatenate", 2, QC_PLAIN) /* the high part, the low part */ \
    OPERATION(ZERO_EXTEND, "zero_extend", 1, QC_PLAIN) \
    OPERATION(SIGN_EXTEND, "sign_extend", 1, QC_PLAIN) \
    OPERATION(FLOAT_ADD, "float_add", 3, QC_FLOAT_ARITHMETIC | QC_COMMUTES) \
    OPERATION(FLOAT_MULTIPLY, "float_multiply", 3, QC_FLOAT_ARITHMETIC | QC_COMMUTES) \
    OPERATION(FLOAT_DIVIDE, "float_divide", 3, QC_FLOAT_ARITHMETIC) \
    OPERATION(FLOAT_FMA, "float_fma", 4, QC_FLOAT_ARITHMETIC | QC_COMMUTES) \
    OPERATION(FLOAT_SQRT, "float_sqrt", 2, QC_FLOAT_ARITHMETIC) \
    OPERATION(FLOAT_INTEGRAL, "float_integral", 2, QC_FLOAT_ARITHMETIC) /* keeps the sign of a zero */ \
    OPERATION(FLOAT_CONVERT, "float_convert", 2, QC_FLOAT_ARITHMETIC) /* from another float width */ \
    /* Between floats and 32-bit integers. To an integer, they truncate and saturate, and a NaN gives 0. */ \
    OPERATION(FLOAT_FROM_SIGNED, "float_from_signed", 2, QC_PLAIN | QC_FLOAT | QC_ROUNDS) \
    OPERATION(FLOAT_FROM_UNSIGNED, "float_from_unsigned", 2, QC_PLAIN | QC_FLOAT | QC_ROUNDS) \
    OPERATION(FLOAT_TO_SIGNED, "float_to_signed", 1, QC_PLAIN | QC_FLOAT) \
    OPERATION(FLOAT_TO_UNSIGNED, "float_to_unsigned", 1, QC_PLAIN | QC_FLOAT) \
    OPERATION(FLOAT_EQUAL, "float_equal", 2, QC_PLAIN | QC_FLOAT | QC_COMPARES | QC_COMMUTES) \
    OPERATION(FLOAT_LESS, "float_less", 2, QC_PLAIN | QC_FLOAT | QC_COMPARES) \
    OPERATION(FLOAT_IS_NAN, "float_is_nan", 1, QC_PLAIN | QC_FLOAT | QC_COMPARES) \
    /* Uniform, with a bit for each lane: that lane's 1-bit operand. */ \
    OPERATION(BALLOT, "ballot", 1, QC_IMPURE | QC_CROSSES) \
    /* The lane's own bit of a uniform operand that has a bit for each lane. */ \
    OPERATION(LANE_BIT, "lane_bit", 1, QC_IMPURE) \
    /* The first operand as another lane sees it. The second operand is that lane's 32-bit number, modulo \
     * the wave size. The result is uniform if that number is. */ \
    OPERATION(READ_LANE, "read_lane", 2, QC_IMPURE | QC_CROSSES) \
    /* 8, 16, 32 or 64 bits at a 64-bit address: see program.h. */ \
    OPERATION(LOAD, "load", 1, QC_IMPURE) \
    OPERATION(ARGUMENTS, "arguments", 2, 0) /* no value: an argument, then the others or QC_NO_TERM */ \
    OPERATION(PARAMETER, "parameter", 0, 0) /* argument number `value`, inside a function's body */ \
    /* Applies to ARGUMENTS the function whose body is the term `value`. */ \
    OPERATION(CALL, "call", 1, QC_REFERS) \
    /* An entry of the table `value`, of up to 32 bits. The table is ARGUMENTS, with a constant \
     * for each value of the operand. */ \
    OPERATION(LOOKUP, "lookup", 1, QC_PLAIN | QC_REFERS) \
    /* Applies to ARGUMENTS an unknown function, its own for each `value`. It runs as 0. */ \
    OPERATION(OPAQUE, "opaque", 1, QC_IMPURE)
// clang-format on

#define QC_OPERATION_NAME(name, text, operands, flags) QC_##name,
typedef enum { QC_OPERATIONS(QC_OPERATION_NAME) } qc_operation;

typedef struct {
    const char *name;
    unsigned operand_count, flags;
} qc_operation_info;
extern const qc_operation_info qc_operations[];

/* Whether an operation has any of some flags. */
static inline bool qc_has_flag(qc_operation operation, unsigned flags) {
    return (qc_operations[operation].flags & flags) != 0;
}

typedef uint32_t qc_term;
enum { QC_NO_TERM = 0, QC_MOST_OPERANDS = 4, QC_MOST_ARGUMENTS = 32 };
enum { QC_ROUND_NEAREST, QC_ROUND_UP, QC_ROUND_DOWN, QC_ROUND_TO_ZERO };

typedef struct {
    qc_operation operation;
    unsigned char width;
    bool varying;
    qc_term operands[QC_MOST_OPERANDS]; /* QC_NO_TERM after the last */
    uint64_t value;
    uint64_t zeros, ones; /* the bits that are known, whatever the inputs */
} qc_node;

typedef struct {
    qc_arena *arena;
    unsigned lanes;         /* 32 or 64 */
    QC_LIST(qc_node) nodes; /* by handle; making a term may move them */
    qc_term *slots;         /* the hash table */
    size_t slot_count;
    uint64_t undefined_count, load_count; /* for their serial numbers */
    uint64_t requests;                    /* for a term, new or not: a measure of work */
} qc_terms;

qc_terms *qc_terms_new(qc_arena *arena, unsigned lanes);
/* A table with the same terms under the same handles, to add to while other threads read the original. */
qc_terms *qc_terms_copy(qc_arena *arena, const qc_terms *terms);

static inline const qc_node *qc_node_of(const qc_terms *terms, qc_term term) {
    return &terms->nodes.items[term];
}

static inline unsigned qc_width(const qc_terms *terms, qc_term term) {
    return terms->nodes.items[term].width;
}

static inline bool qc_is_varying(const qc_terms *terms, qc_term term) {
    return terms->nodes.items[term].varying;
}

/* The lowest `width` bits set. */
static inline uint64_t qc_mask(unsigned width) {
    return width >= 64 ? UINT64_MAX : ((uint64_t)1 << width) - 1;
}

/* The low `width` bits as a signed number. */
static inline int64_t qc_signed(uint64_t bits, unsigned width) {
    uint64_t sign = (uint64_t)1 << (width - 1);
    return (int64_t)(((bits & qc_mask(width)) ^ sign) - sign);
}

/* The term with exactly this operation, width, operands and value, not simplified. `varying` is read only
 * for an input or a load; the known bits are worked out. Asserts that the widths fit the operation. */
qc_term qc_intern(qc_terms *terms, qc_node node);

/* Every term that the roots reach, operands first. The bodies of calls are not entered. */
typedef QC_LIST(qc_term) qc_term_list;
qc_term_list qc_reachable(qc_arena *arena, const qc_terms *terms, const qc_term *roots, size_t count);

/* Unpacks ARGUMENTS, or QC_NO_TERM, into room for QC_MOST_ARGUMENTS and returns how many there are. */
unsigned qc_arguments_of(const qc_terms *terms, qc_term list, qc_term *arguments);

#endif
