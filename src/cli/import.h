/* What `import` shares with `fetch`. */
#ifndef QC_CLI_IMPORT_H
#define QC_CLI_IMPORT_H

#include "cli/cli.h"
#include "isa/manual.h"

/* Puts a manual in the library and says so. */
bool qc_cli_store_manual(qc_cli *cli, qc_arena *arena, const qc_manual *manual);

#endif
