/* qcode's helper programs. `qcode` hands them the commands that need a large library, as git does with its
 * own. The library runs one for work that could end or hang the process, which unlike a fork is safe in a
 * host that has threads. A helper is found from the caller's own file, and serves only a caller of its own
 * build. */
#ifndef QC_BASE_COMMAND_H
#define QC_BASE_COMMAND_H

#include "base/diagnostic.h"
#include "base/interrupt.h"

#define QC_FULL_PROGRAM "qcode-full"     /* links LLVM and Z3 */
#define QC_FETCH_PROGRAM "qcode-fetch"   /* links libcurl */
#define QC_BROWSE_PROGRAM "qcode-browse" /* links ncurses */

/* The path of another of qcode's files, which may be missing. In a build folder it is beside the caller. Once
 * they are installed, `to_installed` leads from the one folder to the other. NULL on failure. */
const char *qc_find_part(const char *name, const char *to_installed, qc_diagnostics *diagnostics);

/* For `qcode`: replaces this process by a helper. `words` are a command and its arguments, and end in NULL.
 * It returns only on failure. */
void qc_exec_helper(const char *name, const char *const *words, qc_diagnostics *diagnostics);

typedef struct {
    qc_text output, errors;
    int status; /* as waitpid gives it; 0 if the host has reaped the process */
} qc_command_output;

/* Runs any program, which is looked for in PATH, as qc_run_program runs qcode-full. Returns 0, or the number
 * of the error that kept it from starting. */
int qc_run_and_wait(qc_arena *arena, const char *const *command, const void *input, size_t size,
                    qc_interrupt *interrupt, qc_command_output *result);

/* For the library: runs qcode-full on such words, and waits for it. `input` is its standard input. The host
 * may have reaped the process, so the exit status shows nothing: the output must show that it is whole. The
 * interrupt, which may be NULL, kills it. Returns false if the program cannot be started. */
bool qc_run_program(qc_arena *arena, const char *const *words, const void *input, size_t size,
                    qc_interrupt *interrupt, qc_command_output *result, qc_diagnostics *diagnostics);

/* For a helper: whether the words of its main come from a caller of its own build. The caller's own words
 * then start at the third. */
bool qc_check_caller(char *const *words, qc_diagnostics *diagnostics);

#endif
