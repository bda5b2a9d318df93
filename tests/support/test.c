#include "support/test.h"

#include <stdlib.h>
#include <unistd.h>

const char *test_shared_file(qc_arena *arena, const char *relative_path) {
    const char *folder = getenv("QCODE_SHARED");
    const char *path = qc_format(arena, "%s/%s", folder ? folder : "../shared", relative_path);
    if (access(path, R_OK) != 0) {
        print_message("skipped: %s is absent\n", path);
        skip();
    }
    return path;
}
