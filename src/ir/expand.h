/* The fast form of a program in which every lane combines many values of other lanes, as a matrix product
 * does. Three rewrites make it, none of which knows what the program computes:
 *
 *   - Calls are inlined.
 *   - Rare cases are assumed away, and their conditions gathered into one.
 *   - An operation whose operands all come from the same other lane is done before the lanes are crossed:
 *     f(read_lane(x, i)) is read_lane(f(x), i). A factor is so unpacked once, however many lanes use it. */
#ifndef QC_IR_EXPAND_H
#define QC_IR_EXPAND_H

#include "ir/program.h"

typedef struct {
    /* In a table of its own. Its terms are numbered so that neighbours seldom wait for each other. */
    qc_program program;
    /* Unless this bit is set in some lane, the program does just what the original does. */
    qc_term is_rare;
} qc_expansion;

/* Whether a program is of that kind. It then has no access, and writes only VGPRs. */
bool qc_is_expandable(const qc_program *program);
qc_expansion qc_expand(qc_arena *arena, const qc_program *program);

#endif
