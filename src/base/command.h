/* Runs the qcode program from the library, for work that could end or hang the process. Unlike a fork, this
 * is safe in a host that has threads. */
#ifndef QC_BASE_COMMAND_H
#define QC_BASE_COMMAND_H

#include "base/diagnostic.h"

typedef struct {
    qc_text output, errors;
} qc_command_output;

/* Runs the qcode that was built or installed with this code, and waits for it. `words` are its arguments and
 * end in NULL, and `input` is its standard input. The exit status is not given, since the host may have
 * reaped the process: the output must show that it is whole. Returns false if the program cannot be started.
 */
bool qc_run_program(qc_arena *arena, const char *const *words, const char *input, qc_command_output *result,
                    qc_diagnostics *diagnostics);

#endif
