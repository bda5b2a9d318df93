#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sha2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *read_all(qc_arena *arena, int descriptor, size_t *size) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return NULL;
    size_t capacity = (size_t)status.st_size + 4096;
    char *bytes = status.st_size > QC_LARGEST_FILE ? NULL : qc_allocate(arena, 1, capacity);
    for (*size = 0; bytes && *size <= QC_LARGEST_FILE;) {
        if (*size + 1 == capacity)
            bytes = qc_grow(arena, bytes, &capacity, 1);
        ssize_t got = read(descriptor, bytes + *size, capacity - *size - 1);
        if (got <= 0)
            return got == 0 ? bytes : NULL;
        *size += (size_t)got;
    }
    errno = EFBIG;
    return NULL;
}

char *qc_read_file(qc_arena *arena, const char *path, size_t *size, qc_diagnostics *diagnostics) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    char *bytes = descriptor < 0 ? NULL : read_all(arena, descriptor, size);
    if (!bytes && errno == EFBIG)
        qc_error_in(diagnostics, path, 0, "the file is over the limit of %d MiB", QC_LARGEST_FILE >> 20);
    else if (!bytes)
        qc_error_in(diagnostics, path, 0, "cannot read: %s", strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return bytes;
}

char *qc_bytes_to_text(char *bytes, size_t size, const char *path, qc_diagnostics *diagnostics) {
    if (memchr(bytes, '\0', size)) {
        qc_error_in(diagnostics, path, 0,
                    "not UTF-8 text: it holds NUL bytes (if it is UTF-16, save it as UTF-8)");
        return NULL;
    }
    char *text = qc_starts_with(bytes, "\xef\xbb\xbf") ? bytes + 3 : bytes;
    char *out = strchr(text, '\r');
    if (!out)
        return text;
    for (const char *in = out; *in; in++)
        if (*in != '\r' || in[1] != '\n')
            *out++ = (char)(*in == '\r' ? '\n' : *in);
    *out = '\0';
    return text;
}

char *qc_read_text(qc_arena *arena, const char *path, qc_diagnostics *diagnostics) {
    size_t size = 0;
    char *bytes = qc_read_file(arena, path, &size, diagnostics);
    return bytes ? qc_bytes_to_text(bytes, size, path, diagnostics) : NULL;
}

static bool write_all(const char *path, const void *bytes, size_t size, bool durable) {
    FILE *file = fopen(path, "wbe");
    if (!file)
        return false;
    bool written = (size == 0 || fwrite(bytes, 1, size, file) == size) && fflush(file) == 0 &&
                   (!durable || fdatasync(fileno(file)) == 0);
    int cause = errno;
    if (fclose(file) != 0)
        return false;
    errno = cause;
    return written;
}

static bool replace(qc_arena *arena, const char *path, const void *bytes, size_t size) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    /* Renaming over a device or a pipe would remove it. */
    if (exists && !S_ISREG(status.st_mode))
        return write_all(path, bytes, size, false);
    char resolved[4096];
    const char *target = exists && realpath(path, resolved) ? resolved : path;
    const char *temporary = qc_format(arena, "%s.%d.tmp", target, gettid());
    if (write_all(temporary, bytes, size, true) && (!exists || chmod(temporary, status.st_mode) == 0) &&
        rename(temporary, target) == 0)
        return true;
    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

bool qc_write_file(const char *path, const void *bytes, size_t size, qc_diagnostics *diagnostics) {
    return replace(diagnostics->arena, path, bytes, size) ||
           qc_error_in(diagnostics, path, 0, "cannot write: %s", strerror(errno));
}

bool qc_make_folder(const char *path, qc_diagnostics *diagnostics) {
    char *prefix = qc_format(diagnostics->arena, "%s/", path);
    for (char *slash = strchr(prefix + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(prefix, 0777) != 0 && errno != EEXIST)
            return qc_error_in(diagnostics, prefix, 0, "cannot make the folder: %s", strerror(errno));
        *slash = '/';
    }
    return true;
}

char *qc_sha256(qc_arena *arena, const void *bytes, size_t size) {
    return SHA256Data(bytes, size, qc_allocate(arena, 1, SHA256_DIGEST_STRING_LENGTH));
}
