/* Asks Z3 whether a 1-bit term can be set in some lane.
 *
 * Every input term is free by itself: nothing says that two operands overlap, or that a uniform and a varying
 * read of one word agree. A load reads its space as it was before the instruction, so two loads of one
 * address agree. That is true of an atomic's load only until an earlier lane or access has written there:
 * compare two programs' atomics access by access.
 *
 * In a sequence, registers are numbered and never overlap. Its loads are abstract, unless it has been through
 * qc_forward_stores, which makes them exact. */
#ifndef QC_SMT_SOLVE_H
#define QC_SMT_SOLVE_H

#include "base/budget.h"
#include "eval/memory.h"
#include "ir/program.h"

typedef struct {
    bool abstract_floats;  /* the magnitude of a float result is an unknown function */
    bool abstract_calls;   /* each called body is an unknown function */
    unsigned effort;       /* Z3's rlimit, which does not depend on the machine's load; 0 is no limit */
    unsigned milliseconds; /* of processor time; 0 is no limit. Z3 can overrun it, unless it is isolated */
    const qc_interrupt *interrupt; /* or NULL. Once it is cancelled, a question is undecided */
    int64_t deadline;              /* as in a qc_budget */
} qc_solve_options;

typedef enum {
    QC_UNDECIDED,
    QC_NEVER,     /* unsat */
    QC_SOMETIMES, /* sat: the model sets the term, for some meaning of its opaque functions */
    QC_PERHAPS,   /* sat only with something abstracted, which shows nothing; the model is a guess */
} qc_answer_kind;

typedef struct {
    qc_term term; /* an input or an undefined term */
    uint64_t lanes[QC_MAX_LANES];
} qc_model_value;

typedef struct {
    qc_space space;
    uint64_t address;
    uint8_t value;
} qc_model_byte;

/* What a model leaves out does not matter. */
typedef struct {
    unsigned lane;
    QC_LIST(qc_model_value) values;
    QC_LIST(qc_model_byte) bytes; /* may repeat */
} qc_model;

typedef struct {
    qc_answer_kind finding;
    const char *reason; /* why it is undecided */
    qc_model model;
} qc_answer;

/* Each call has a Z3 context of its own, so the answer does not depend on earlier calls. */
qc_answer qc_solve(qc_arena *arena, const qc_terms *terms, qc_term condition, qc_solve_options options);
/* The same in a child process, which is killed when its time is up and may grow by `memory` bytes (0 is no
 * limit). See base/pool.h. */
qc_answer qc_solve_isolated(qc_arena *arena, const qc_terms *terms, qc_term condition,
                            qc_solve_options options, size_t memory);
/* Appends the question as a script in standard SMT-LIB 2.6. */
void qc_solve_export(const qc_terms *terms, qc_term condition, qc_solve_options options, qc_text *out);
/* The same with nothing abstract, and ending in a request for the values of some terms in the chosen lane. */
void qc_solve_export_watching(const qc_terms *terms, qc_term condition, qc_term_list watched, qc_text *out);

/* Puts a model's inputs and bytes in place. The caller has pointed the instruction's operands at registers
 * that do not overlap; the model may give them other numbers. Words and bytes that do not exist are left out.
 */
void qc_model_apply(const qc_model *model, const qc_terms *terms, qc_wave *wave, qc_instruction *instruction,
                    qc_memory *memory);

#endif
