/* What `import` shares with `fetch`. */
#ifndef QC_CLI_IMPORT_H
#define QC_CLI_IMPORT_H

#include "cli/cli.h"
#include "isa/manual.h"

#define QC_REPLACE_OPTION {"replace", 0, NULL, "replace another manual that has the same name"}

/* Puts a manual in the library and says so. */
bool qc_cli_store_manual(qc_cli *cli, qc_arena *arena, const qc_manual *manual);

#endif
