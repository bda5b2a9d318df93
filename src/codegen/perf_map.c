/* A line is a start, a size and a name: see tools/perf/Documentation/jit-interface.txt in Linux. An object's
 * functions share one section, so the address of one gives those of all. */
#include "codegen/perf_map.h"

#include <fcntl.h>
#include <inttypes.h>
#include <llvm-c/Core.h>
#include <llvm-c/Object.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool qc_wants_perf_map(void) {
    const char *setting = secure_getenv("QCODE_PERF_MAP");
    return setting && *setting && !qc_equal(setting, "0");
}

/* Anyone may put a file in /tmp, so it must be the user's own. */
static int open_map(void) {
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    struct stat status;
    if (file < 0 || (fstat(file, &status) == 0 && status.st_uid == geteuid() && status.st_nlink == 1))
        return file;
    close(file);
    return -1;
}

static void write_lines(int file, LLVMBinaryRef binary, const char *symbol, uintptr_t address,
                        const char *name) {
    LLVMSectionIteratorRef section = LLVMObjectFileCopySectionIterator(binary);
    LLVMSymbolIteratorRef at = LLVMObjectFileCopySymbolIterator(binary);
    for (; !LLVMObjectFileIsSymbolIteratorAtEnd(binary, at); LLVMMoveToNextSymbol(at))
        if (qc_equal(LLVMGetSymbolName(at), symbol)) {
            address -= LLVMGetSymbolAddress(at);
            LLVMMoveToContainingSection(section, at);
        }
    LLVMDisposeSymbolIterator(at);
    at = LLVMObjectFileCopySymbolIterator(binary);
    for (; !LLVMObjectFileIsSymbolIteratorAtEnd(binary, at); LLVMMoveToNextSymbol(at)) {
        if (!LLVMGetSymbolSize(at) || !LLVMGetSectionContainsSymbol(section, at))
            continue;
        bool is_main = qc_equal(LLVMGetSymbolName(at), symbol);
        dprintf(file, "%" PRIx64 " %" PRIx64 " qcode %s%s%s\n", address + LLVMGetSymbolAddress(at),
                LLVMGetSymbolSize(at), name, is_main ? "" : ": ", is_main ? "" : LLVMGetSymbolName(at));
    }
    LLVMDisposeSymbolIterator(at);
    LLVMDisposeSectionIterator(section);
}

void qc_add_to_perf_map(qc_object object, const char *symbol, uintptr_t address, const char *name) {
    int file = open_map();
    if (file < 0)
        return;
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(object.bytes, object.size, "", false);
    char *message = NULL;
    LLVMBinaryRef binary = LLVMCreateBinary(buffer, NULL, &message);
    if (binary) {
        write_lines(file, binary, symbol, address, name);
        LLVMDisposeBinary(binary);
    }
    LLVMDisposeMessage(message);
    LLVMDisposeMemoryBuffer(buffer);
    close(file);
}
