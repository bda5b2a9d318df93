/* The reference interpreter: runs a program on a wave, one operation and one lane at a time. */
#ifndef QC_IR_INTERPRET_H
#define QC_IR_INTERPRET_H

#include "ir/program.h"

typedef struct qc_interpreter qc_interpreter;

/* The program must outlive the interpreter. */
qc_interpreter *qc_interpreter_new(qc_arena *arena, const qc_program *program);
/* Does what the program's native kernel does. If the program's event is QC_NEEDS_HOST and the wave has a
 * `perform` hook, that gives the status. */
qc_status qc_interpret(qc_interpreter *interpreter, qc_wave *wave, const qc_instruction *instruction);

/* Makes undefined and opaque terms run as these bits, to find out whether a result depends on them. */
void qc_interpreter_fill_unknowns(qc_interpreter *interpreter, uint64_t bits);
/* Has later runs also compute a term of the program's table, whose value qc_interpreter_value then gives. */
void qc_interpreter_watch(qc_interpreter *interpreter, qc_term term);
uint64_t qc_interpreter_value(qc_interpreter *interpreter, qc_term term, unsigned lane);

#endif
