/* Downloading a manual over HTTP or HTTPS. */
#ifndef QC_CLI_FETCH_DOWNLOAD_H
#define QC_CLI_FETCH_DOWNLOAD_H

#include "base/text.h"

enum { QC_LARGEST_DOWNLOAD = 64 << 20, QC_DOWNLOAD_TRIES = 3 };

typedef struct {
    const char *address;
    unsigned patience; /* seconds to wait for a connection, or for data that has stopped coming */
    void (*progress)(void *context, size_t done, size_t total); /* may be NULL; total is 0 if unknown */
    void *context;
} qc_download;

/* Follows redirects, though never from HTTPS to HTTP, and tries again after a fault that may pass. Returns
 * NULL with the file in `body`, or else what went wrong, in the body's arena. */
const char *qc_download_file(const qc_download *download, qc_text *body);

#endif
