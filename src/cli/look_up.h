/* What the commands of the reference share: the set of ISAs, and an instruction by its name alone. */
#ifndef QC_CLI_LOOK_UP_H
#define QC_CLI_LOOK_UP_H

#include "cli/open.h"
#include "report/reference.h"

#define QC_NEWEST_ISA_OPTION                                                                                 \
    {"isa", 0, "ISA", "the ISA or GPU (default: the newest manual that has the name)"}

/* The set of ISAs, or with --isa just those ISAs. Says so when it holds core models for want of a manual. */
qc_isa_set *qc_cli_isa_set(qc_cli *cli);
/* For OPCODE, ISA:OPCODE or a .qc file. NULL, with a diagnostic, on failure. */
qc_reference *qc_cli_reference(qc_cli *cli, const char *name);

#endif
