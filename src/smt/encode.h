/* Terms as Z3 formulas. For use inside this folder. */
#ifndef QC_SMT_ENCODE_H
#define QC_SMT_ENCODE_H

#include <z3.h>

#include "eval/interpret.h"
#include "smt/solve.h"

typedef struct {
    qc_space space;
    Z3_ast address, value;
} qc_byte_read;

/* The caller sets the members up to `concrete`, and zeroes the rest. */
typedef struct {
    qc_arena *arena;
    Z3_context z3;
    const qc_terms *terms;
    qc_solve_options options;
    bool portable;            /* no operator that only Z3 has */
    const bool *crosses;      /* by handle: whether a varying input is read from more than one lane */
    Z3_model empty;           /* works out formulas that have no variables */
    qc_interpreter *concrete; /* if set, gives inputs, loads and unknowns their values */

    struct qc_encoded *slots;
    size_t slot_count, count;
    QC_LIST(Z3_ast) definitions; /* always satisfiable, and to be asserted with the formula */
    QC_LIST(qc_byte_read) reads;
    bool uses_floats, uses_functions, abstracted;
} qc_encoder;

/* Abandons the work (guard.h), with Z3's own words for the error. */
_Noreturn void qc_z3_fail(Z3_context z3, Z3_error_code error);
/* A context whose errors go to qc_z3_fail, with a model of nothing. */
Z3_context qc_z3_open(Z3_model *empty);
void qc_z3_close(Z3_context z3, Z3_model empty);

/* A term as a lane sees it. A 1-bit result may be a Boolean. */
Z3_ast qc_encode(qc_encoder *encoder, qc_term term, Z3_ast lane);
/* Operations flagged QC_PLAIN: the first takes those without QC_FLOAT, and the second those with it. */
Z3_ast qc_encode_integer(const qc_encoder *encoder, const qc_node *node, const Z3_ast *operands);
Z3_ast qc_encode_float(qc_encoder *encoder, const qc_node *node, const Z3_ast *operands);

/* The bits of a lane's number. */
static inline unsigned qc_lane_width(const qc_encoder *encoder) {
    return (unsigned)__builtin_ctz(encoder->terms->lanes);
}

Z3_ast qc_z3_number(Z3_context z3, unsigned width, uint64_t value);
/* A Boolean or a bit-vector, as a bit-vector and as a Boolean. */
Z3_ast qc_z3_bits(Z3_context z3, Z3_ast value);
Z3_ast qc_z3_truth(Z3_context z3, Z3_ast value);
/* Truncates or extends with zeros. */
Z3_ast qc_z3_resize(Z3_context z3, Z3_ast value, unsigned width);
Z3_ast qc_z3_and(Z3_context z3, Z3_ast a, Z3_ast b);
Z3_ast qc_z3_or(Z3_context z3, Z3_ast a, Z3_ast b);
/* Whether a formula has a constant value in a model. `complete` gives values to variables that have none. */
bool qc_z3_value(Z3_context z3, Z3_model model, Z3_ast formula, bool complete, uint64_t *value);
/* Applies the unknown function that has this name and these widths. With no arguments, it is a variable. */
Z3_ast qc_z3_unknown(qc_encoder *encoder, const char *name, unsigned width, const Z3_ast *arguments,
                     unsigned count);

#endif
