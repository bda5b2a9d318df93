/* Reading and writing whole files. Every failure is a diagnostic that names the file and the cause. */
#ifndef QC_BASE_FILE_H
#define QC_BASE_FILE_H

#include "base/diagnostic.h"

enum { QC_LARGEST_FILE = 256 << 20 };

/* The bytes of a file, followed by a NUL that `size` does not count. NULL on failure. */
char *qc_read_file(qc_arena *arena, const char *path, size_t *size, qc_diagnostics *diagnostics);
/* For data that may be larger than QC_LARGEST_FILE. */
char *qc_read_large_file(qc_arena *arena, const char *path, size_t limit, size_t *size,
                         qc_diagnostics *diagnostics);
/* Bytes as text: without a byte order mark, and with every line ending in "\n" alone. A NUL byte is an
 * error. The change is made in place. */
char *qc_bytes_to_text(char *bytes, size_t size, const char *path, qc_diagnostics *diagnostics);
/* Reads one of qcode's own formats, such as an ISA file. These are UTF-8, and a stray byte is kept. */
char *qc_read_text(qc_arena *arena, const char *path, qc_diagnostics *diagnostics);
/* These two read text that a user supplies: qc_decode_text, and then qc_bytes_to_text. */
char *qc_encoded_to_text(qc_arena *arena, const char *bytes, size_t size, const char *encoding,
                         const char *path, qc_diagnostics *diagnostics);
char *qc_read_encoded_text(qc_arena *arena, const char *path, const char *encoding,
                           qc_diagnostics *diagnostics);

/* Refuses a folder, a read-only file, and a file in a folder that is missing or cannot be changed. */
bool qc_may_write(const char *path, qc_diagnostics *diagnostics);
/* Whether both are names of one regular file, which need not exist yet. */
bool qc_would_overwrite(qc_arena *arena, const char *output, const char *other);
/* Replaces a file in one step: a reader sees the old contents or the new, never a part. A process that is
 * killed leaves PATH.qcode-tmp, which the next write of that file takes away. A read-only file is refused.
 * A device, a pipe or a stream such as /dev/stdout is written where it stands. */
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
