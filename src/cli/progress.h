/* A progress bar on standard error, drawn only on a terminal. */
#ifndef QC_CLI_PROGRESS_H
#define QC_CLI_PROGRESS_H

#include <stddef.h>

/* The bar goes away when `done` reaches `total`. */
void qc_cli_progress(const char *stage, size_t done, size_t total);

#endif
