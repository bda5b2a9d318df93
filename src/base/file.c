#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/guard.h"
#include "base/number.h"

static char *read_all(qc_arena *arena, int descriptor, size_t *limit, size_t *size) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return NULL;
    /* A device such as /dev/zero may never end. */
    if (S_ISCHR(status.st_mode) && *limit > QC_LARGEST_FILE)
        *limit = QC_LARGEST_FILE;
    size_t capacity = (size_t)status.st_size + 4096;
    char *bytes = (size_t)status.st_size > *limit ? NULL : qc_allocate(arena, 1, capacity);
    for (*size = 0; bytes && *size <= *limit;) {
        if (*size + 1 == capacity)
            bytes = qc_grow(arena, bytes, &capacity, 1);
        ssize_t got = TEMP_FAILURE_RETRY(read(descriptor, bytes + *size, capacity - *size - 1));
        if (got <= 0)
            return got == 0 ? bytes : NULL;
        *size += (size_t)got;
    }
    errno = EFBIG;
    return NULL;
}

static void close_descriptor(void *descriptor) {
    close(*(int *)descriptor);
}

char *qc_read_large_file(qc_arena *arena, const char *path, size_t limit, size_t *size,
                         qc_diagnostics *diagnostics) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        qc_error_in(diagnostics, path, 0, "cannot read: %s", strerror(errno));
        return NULL;
    }
    qc_cleanup cleanup;
    qc_cleanup_start(&cleanup, close_descriptor, &descriptor);
    char *bytes = read_all(arena, descriptor, &limit, size);
    if (!bytes && errno == EFBIG)
        qc_error_in(diagnostics, path, 0, "the file is over the limit of %zu MiB", limit >> 20);
    else if (!bytes)
        qc_error_in(diagnostics, path, 0, "cannot read: %s", strerror(errno));
    qc_cleanup_end(&cleanup);
    return bytes;
}

char *qc_read_file(qc_arena *arena, const char *path, size_t *size, qc_diagnostics *diagnostics) {
    return qc_read_large_file(arena, path, QC_LARGEST_FILE, size, diagnostics);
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

char *qc_encoded_to_text(qc_arena *arena, const char *bytes, size_t size, const char *encoding,
                         const char *path, qc_diagnostics *diagnostics) {
    char *text = qc_decode_text(arena, bytes, size, encoding, path, diagnostics);
    return text ? qc_bytes_to_text(text, strlen(text), path, diagnostics) : NULL;
}

char *qc_read_encoded_text(qc_arena *arena, const char *path, const char *encoding,
                           qc_diagnostics *diagnostics) {
    size_t size = 0;
    const char *bytes = qc_read_file(arena, path, &size, diagnostics);
    return bytes ? qc_encoded_to_text(arena, bytes, size, encoding, path, diagnostics) : NULL;
}

static bool is_same_inode(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_file_at(int descriptor, const char *path) {
    struct stat opened, named;
    return fstat(descriptor, &opened) == 0 && lstat(path, &named) == 0 && is_same_inode(&opened, &named);
}

static void close_keeping_errno(int descriptor) {
    int cause = errno;
    close(descriptor);
    errno = cause;
}

/* The name changes hands only under the lock of the file that has it, and a lock dies with its process. */
int qc_claim_file(const char *path) {
    for (;;) {
        int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        bool is_new = descriptor >= 0;
        if (!is_new && errno != EEXIST)
            return -1;
        if (!is_new)
            descriptor = open(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (descriptor < 0 && errno == ENOENT)
            continue;
        if (descriptor < 0)
            return -1;
        bool locked = TEMP_FAILURE_RETRY(flock(descriptor, LOCK_EX)) == 0;
        bool is_held = locked && is_file_at(descriptor, path);
        if (is_held && is_new)
            return descriptor;
        bool failed = !locked || (is_held && unlink(path) != 0);
        close_keeping_errno(descriptor);
        if (failed)
            return -1;
    }
}

static bool write_all(int descriptor, const char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, bytes + done, size - done));
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

static bool write_in_place(const char *path, const void *bytes, size_t size) {
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool written = write_all(descriptor, bytes, size);
    close_keeping_errno(descriptor);
    return written;
}

/* The descriptor that a name such as /dev/fd/3 stands for, or the standard stream that already goes to this
 * file. Otherwise -1. */
static int open_stream(const char *path) {
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    uint64_t number;
    for (size_t i = 0; i < QC_COUNT(folders); i++)
        if (qc_starts_with(path, folders[i]) &&
            qc_read_whole_number(path + strlen(folders[i]), 0, INT_MAX, &number))
            return (int)number;
    struct stat named, opened;
    if (stat(path, &named) != 0)
        return -1;
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
        if (fstat(stream, &opened) == 0 && is_same_inode(&named, &opened))
            return stream;
    return -1;
}

/* Root may write any file, so the mode is asked too. */
static bool is_read_only(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    return !(status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) || access(path, W_OK) != 0;
}

bool qc_may_write(const char *path, qc_diagnostics *diagnostics) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return qc_error_in(diagnostics, path, 0, "cannot write there: that is a folder");
    if (exists && (!S_ISREG(status.st_mode) || open_stream(path) >= 0))
        return true;
    if (is_read_only(path))
        return qc_error_in(diagnostics, path, 0,
                           "cannot write there: the file is read-only. Remove it, or choose another name");
    char resolved[PATH_MAX];
    char *target = qc_string(diagnostics->arena, exists && realpath(path, resolved) ? resolved : path);
    return access(dirname(target), W_OK) == 0 ||
           qc_error_in(diagnostics, path, 0, "cannot write there: %s", strerror(errno));
}

bool qc_would_overwrite(qc_arena *arena, const char *output, const char *other) {
    struct stat a, b;
    if (stat(output, &a) == 0)
        return S_ISREG(a.st_mode) && stat(other, &b) == 0 && is_same_inode(&a, &b);
    return qc_equal(basename(qc_string(arena, output)), basename(qc_string(arena, other))) &&
           stat(dirname(qc_string(arena, output)), &a) == 0 &&
           stat(dirname(qc_string(arena, other)), &b) == 0 && is_same_inode(&a, &b);
}

static bool replace(const char *path, const void *bytes, size_t size, bool durable) {
    /* Opening a stream's file again would lose the place that it has reached, as after ">>". */
    int stream = open_stream(path);
    if (stream >= 0)
        return fflush(stdout) == 0 && write_all(stream, bytes, size);
    struct stat status;
    bool exists = stat(path, &status) == 0;
    /* Renaming over a device or a pipe would remove it. */
    if (exists && !S_ISREG(status.st_mode))
        return write_in_place(path, bytes, size);
    char resolved[PATH_MAX],
        temporary[PATH_MAX + 16]; /* a name that is cut short is still too long to open */
    const char *target = exists && realpath(path, resolved) ? resolved : path;
    snprintf(temporary, sizeof temporary, "%s.qcode-tmp", target);
    int descriptor = qc_claim_file(temporary);
    if (descriptor < 0)
        return false;
    /* Its owner must be able to open it, to wait for the lock, so a mode that forbids that comes last. */
    bool replaced = (!exists || fchmod(descriptor, status.st_mode | S_IWUSR) == 0) &&
                    write_all(descriptor, bytes, size) && (!durable || fdatasync(descriptor) == 0) &&
                    rename(temporary, target) == 0;
    int cause = errno;
    if (!replaced)
        unlink(temporary);
    else if (exists && !(status.st_mode & S_IWUSR))
        fchmod(descriptor, status.st_mode);
    close(descriptor);
    errno = cause;
    return replaced;
}

static bool write_file(const char *path, const void *bytes, size_t size, bool durable,
                       qc_diagnostics *diagnostics) {
    if (is_read_only(path) && !qc_may_write(path, diagnostics))
        return false;
    return replace(path, bytes, size, durable) ||
           qc_error_in(diagnostics, path, 0, "cannot write: %s", strerror(errno));
}

bool qc_write_file(const char *path, const void *bytes, size_t size, qc_diagnostics *diagnostics) {
    return write_file(path, bytes, size, true, diagnostics);
}

bool qc_write_remakable_file(const char *path, const void *bytes, size_t size, qc_diagnostics *diagnostics) {
    return write_file(path, bytes, size, false, diagnostics);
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
    struct sha256_ctx state;
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_init(&state);
    sha256_update(&state, size, bytes);
    sha256_digest(&state, sizeof digest, digest);
    char *hex = qc_allocate(arena, 1, BASE16_ENCODE_LENGTH(sizeof digest) + 1);
    base16_encode_update(hex, sizeof digest, digest);
    return hex;
}
