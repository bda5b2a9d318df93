#include "cli/progress.h"

#include <stdio.h>
#include <unistd.h>

void qc_cli_progress(const char *stage, size_t done, size_t total) {
    static const char full[] = "##############################";
    const int width = sizeof full - 1;
    if (!isatty(STDERR_FILENO))
        return;
    if (done >= total)
        fputs("\r\033[K", stderr);
    else
        fprintf(stderr, "\r%s [%-*.*s] %zu/%zu\033[K", stage, width, (int)(done * (sizeof full - 1) / total),
                full, done, total);
}
