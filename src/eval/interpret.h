/* The reference interpreter: runs a program on a wave, one operation at a time. */
#ifndef QC_EVAL_INTERPRET_H
#define QC_EVAL_INTERPRET_H

#include "ir/program.h"

typedef struct qc_interpreter qc_interpreter;

/* The program must outlive the interpreter. */
qc_interpreter *qc_interpreter_new(qc_arena *arena, const qc_program *program);
/* Does what the program's native kernel does. If the program's event is QC_NEEDS_HOST and the wave has a
 * `perform` hook, that gives the status. */
qc_status qc_interpret(qc_interpreter *interpreter, qc_wave *wave, const qc_instruction *instruction);

/* Whether the last run needed an undefined or opaque value, so that its result means nothing. */
bool qc_interpreter_met_unknown(const qc_interpreter *interpreter);
/* Whether an operation gives a condition that is seldom set. A manual's own text has no hints, so every test
 * for a NaN counts. */
static inline bool qc_is_rare_case(qc_operation operation) {
    return operation == QC_RARELY || operation == QC_FLOAT_IS_NAN;
}

/* Whether the last run needed such a condition that was set, and is no constant. */
bool qc_interpreter_met_rare_case(const qc_interpreter *interpreter);
/* Has later runs also compute a term of the program's table, whose value qc_interpreter_value then gives. */
void qc_interpreter_watch(qc_interpreter *interpreter, qc_term term);
uint64_t qc_interpreter_value(qc_interpreter *interpreter, qc_term term, unsigned lane);
/* Those of some lanes, a bit for each, in which such a term is not 0. It is quicker than asking for each. */
uint64_t qc_interpreter_ballot(qc_interpreter *interpreter, qc_term term, uint64_t lanes);

/* Has later runs make the varying accesses and writes of these lanes only, a bit for each. */
void qc_interpreter_choose_lanes(qc_interpreter *interpreter, uint64_t lanes);

/* Another way to compute terms. The interpreter still checks operands, reaches memory and writes registers,
 * and qc_interpreter_value gives the engine the value of an input or a load. */
typedef struct {
    uint64_t (*compute)(void *context, qc_term term, unsigned lane);
    void (*forget)(void *context); /* a value that the engine was given has changed */
    void *context;
} qc_engine;
void qc_interpreter_use_engine(qc_interpreter *interpreter, qc_engine engine);
const qc_program *qc_interpreter_program(const qc_interpreter *interpreter);

#endif
