/* Reading and writing whole files. Every failure is a diagnostic that names the file and the cause. */
#ifndef QC_BASE_FILE_H
#define QC_BASE_FILE_H

#include "base/diagnostic.h"

enum { QC_LARGEST_FILE = 256 << 20 };

/* The bytes of a file, followed by a NUL that `size` does not count. NULL on failure. */
char *qc_read_file(qc_arena *arena, const char *path, size_t *size, qc_diagnostics *diagnostics);
/* Bytes as text: without a byte order mark, and with every line ending in "\n" alone. A NUL byte is an
 * error. The change is made in place. */
char *qc_bytes_to_text(char *bytes, size_t size, const char *path, qc_diagnostics *diagnostics);
char *qc_read_text(qc_arena *arena, const char *path, qc_diagnostics *diagnostics);

/* Replaces a file in one step: a reader sees the old contents or the new, never a part. A process that is
 * killed leaves PATH.qcode-tmp, which the next write of that file takes away. */
bool qc_write_file(const char *path, const void *bytes, size_t size, qc_diagnostics *diagnostics);
/* Likewise, without waiting for the disk: for one of many files that can be made again. */
bool qc_write_remakable_file(const char *path, const void *bytes, size_t size, qc_diagnostics *diagnostics);
/* Makes an empty file that no other caller gets until the descriptor is closed. It waits for one who has it,
 * and replaces a file that a dead process left. Rename or remove it before closing. -1, with errno, on
 * failure.
 */
int qc_claim_file(const char *path);
/* Makes a folder and its parents. */
bool qc_make_folder(const char *path, qc_diagnostics *diagnostics);

/* SHA-256 as 64 lower-case hex digits. */
char *qc_sha256(qc_arena *arena, const void *bytes, size_t size);

#endif
