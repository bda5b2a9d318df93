/* Makes terms, simplifying as it goes: a result has the value of what was asked for on every input. */
#ifndef QC_IR_BUILD_H
#define QC_IR_BUILD_H

#include "ir/location.h"
#include "ir/term.h"

/* Any operation. Everything below is short for a call of this. */
qc_term qc_make(qc_terms *terms, qc_node node);

qc_term qc_constant(qc_terms *terms, unsigned width, uint64_t value);
qc_term qc_input(qc_terms *terms, qc_location location, unsigned word, bool varying);
qc_term qc_undefined(qc_terms *terms, unsigned width);
qc_term qc_lane(qc_terms *terms);

/* These two work out the result's width. */
qc_term qc_unary(qc_terms *terms, qc_operation operation, qc_term a);
qc_term qc_binary(qc_terms *terms, qc_operation operation, qc_term a, qc_term b);
/* With a constant of a's width as the second operand. */
qc_term qc_binary_with(qc_terms *terms, qc_operation operation, qc_term a, uint64_t b);
qc_term qc_not(qc_terms *terms, qc_term a);
qc_term qc_differ(qc_terms *terms, qc_term a, qc_term b);
qc_term qc_and(qc_terms *terms, qc_term a, qc_term b);
qc_term qc_or(qc_terms *terms, qc_term a, qc_term b);
qc_term qc_select(qc_terms *terms, qc_term condition, qc_term then, qc_term otherwise);
qc_term qc_extract(qc_terms *terms, qc_term a, unsigned low, unsigned width);
/* Truncates or extends. */
qc_term qc_resize(qc_terms *terms, qc_term a, unsigned width, bool is_signed);
/* A term as one lane sees it, and whether a 1-bit term is set in any lane. Both are uniform. */
qc_term qc_in_lane(qc_terms *terms, qc_term a, unsigned lane);
qc_term qc_any_lane(qc_terms *terms, qc_term condition);
qc_term qc_arguments(qc_terms *terms, const qc_term *arguments, size_t count);

bool qc_is_constant(const qc_terms *terms, qc_term term, uint64_t *value);
bool qc_is(const qc_terms *terms, qc_term term, uint64_t value);

static inline qc_location qc_input_location(const qc_node *input) {
    return (qc_location)(input->value >> 16);
}

static inline unsigned qc_input_word(const qc_node *input) {
    return (unsigned)(input->value & 0xffff);
}

/* A load's `value` has its space in the low byte, and above that its serial number: see program.h. */
static inline qc_space qc_load_space(const qc_node *load) {
    return (qc_space)(load->value & 0xff);
}

static inline uint64_t qc_load_serial(const qc_node *load) {
    return load->value >> 8;
}

/* A load like the given one, with a serial number that no other in the table has. */
qc_term qc_distinct_load(qc_terms *terms, qc_node load);

/* Replaces each root by a copy in `to`, which may be `from`. `replace` sees each node as it would be made,
 * with operands already copied, and returns a term of `to` for it, or QC_NO_TERM to have it made. It may be
 * NULL, and does not see the bodies of calls. */
typedef qc_term qc_replacer(qc_terms *to, qc_term original, const qc_node *node, void *context);
void qc_rebuild(qc_terms *to, const qc_terms *from, qc_term *roots, size_t count, qc_replacer *replace,
                void *context);

/* Copies as qc_rebuild does, but one root at a time, and keeps the copies between them. */
typedef struct {
    qc_arena *arena;
    qc_terms *to;
    const qc_terms *from;
    qc_replacer *replace;
    void *context;
    size_t count;    /* of the terms that can be copied: those that `from` had at first */
    qc_term *copies; /* by handle. A caller may set one in advance, and its operands are then not visited */
    qc_term *bodies; /* likewise, for the terms in the bodies of calls; NULL until there is one */
} qc_copier;

qc_copier qc_new_copier(qc_arena *arena, qc_terms *to, const qc_terms *from, qc_replacer *replace,
                        void *context);
/* QC_NO_TERM stays as it is. */
qc_term qc_copy_term(qc_copier *copier, qc_term root);

#endif
