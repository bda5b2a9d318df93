/* The base protocol of LSP: headers, a blank line, and as many bytes as Content-Length says. */
#ifndef QC_LSP_FRAME_H
#define QC_LSP_FRAME_H

#include <jansson.h>
#include <stdio.h>

#include "base/arena.h"

enum { QC_LARGEST_MESSAGE = 64 << 20 };

/* At the end of the input there are neither bytes nor a problem. After a problem, reading can go on. */
typedef struct {
    const char *bytes;
    size_t size;
    const char *problem;
} qc_frame_read;

qc_frame_read qc_read_frame(qc_arena *arena, FILE *in);
void qc_write_frame(FILE *out, const json_t *message);

#endif
