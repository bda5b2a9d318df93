#include "base/compiled.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

qc_compiled_format qc_compiled_format_of(const void *bytes, size_t size) {
    static const char *const magics[] = {
        [QC_COMPILED_ELF] = "\177ELF",
        [QC_COMPILED_ARCHIVE] = "!<arch>\n",
        [QC_COMPILED_BUNDLE] = "__CLANG_OFFLOAD_BUNDLE__",
        [QC_COMPILED_COMPRESSED_BUNDLE] = "CCOB",
        [QC_COMPILED_OFFLOAD_BINARY] = "\x10\xff\x10\xad",
    };
    for (qc_compiled_format format = QC_COMPILED_ELF; format < QC_COUNT(magics); format++)
        if (size >= strlen(magics[format]) && memcmp(bytes, magics[format], strlen(magics[format])) == 0)
            return format;
    return QC_NOT_COMPILED;
}

bool qc_is_elf(const void *bytes, size_t size) {
    return qc_compiled_format_of(bytes, size) == QC_COMPILED_ELF;
}

bool qc_is_compiled_file(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    char start[32];
    ssize_t size = pread(descriptor, start, sizeof start, 0);
    close(descriptor);
    return size > 0 && qc_compiled_format_of(start, (size_t)size) != QC_NOT_COMPILED;
}

char *qc_read_code_file(qc_arena *arena, const char *path, size_t *size, qc_diagnostics *diagnostics) {
    size_t limit = qc_is_compiled_file(path) ? QC_LARGEST_COMPILED_FILE : QC_LARGEST_FILE;
    return qc_read_large_file(arena, path, limit, size, diagnostics);
}
