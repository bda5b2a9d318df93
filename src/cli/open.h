/* The arguments and options that several commands share: ISAs, subjects, readings and engines. */
#ifndef QC_CLI_OPEN_H
#define QC_CLI_OPEN_H

#include "cli/cli.h"
#include "eval/json.h"
#include "eval/runner.h"

#define QC_CORPUS_OPTION                                                                                     \
    {"corpus", 0, "DIR", "read a folder of helpers, bindings and corrections over the built-in ones"}
#define QC_PRINTED_OPTION {"printed", 0, NULL, "use the manual's own text, without corrections"}
#define QC_ISA_OPTION {"isa", 0, "ISA", "the ISA that a .qc file belongs to (default core-rdna4)"}
#define QC_ENGINE_OPTION {"engine", 0, "NAME", "native (the default), interp or z3"}

/* Each returns NULL, with a diagnostic, on failure. */
const qc_isa *qc_cli_isa(qc_cli *cli, const char *name);
/* A file of pseudocode, as an instruction of `isa`; or if that is NULL, of --isa or the default. */
qc_subject *qc_cli_file_subject(qc_cli *cli, const char *path, const qc_isa *isa);
/* ISA:OPCODE, or a file of pseudocode, of which it also gives the warnings that `check` would. */
qc_subject *qc_cli_subject(qc_cli *cli, const char *name);
/* The first two arguments, likewise. Without --isa, a file is read in the ISA of the other subject. */
bool qc_cli_subject_pair(qc_cli *cli, const qc_subject **a, const qc_subject **b);

/* Gives the warnings that `check` would, and leaves any error to whatever lowers the file next. */
void qc_cli_warn_of_file(qc_cli *cli, const qc_subject *subject);
/* Appends the shell patterns of an option, which may be repeated and may list several. `noun` is what one
 * names. */
bool qc_cli_patterns(qc_cli *cli, const char *option, const char *noun, qc_strings *patterns);
qc_reading qc_cli_reading(const qc_cli *cli);
/* Whether --engine names the interpreter. */
bool qc_cli_interprets(const qc_cli *cli);
/* Whether an argument names a file of bare pseudocode. */
bool qc_cli_is_pseudocode_file(const qc_cli *cli, const char *name);

#endif
