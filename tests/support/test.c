#include "support/test.h"

#include <stdlib.h>
#include <unistd.h>

#include "isa/library.h"

const char *test_shared_file(qc_arena *arena, const char *relative_path) {
    const char *folder = getenv("QCODE_SHARED");
    const char *path = qc_format(arena, "%s/%s", folder ? folder : "../shared", relative_path);
    if (access(path, R_OK) != 0) {
        print_message("skipped: %s is absent\n", path);
        skip();
    }
    return path;
}

void test_require_manual(const char *isa) {
    qc_arena *arena = qc_arena_new();
    bool imported = qc_library_find(arena, isa) != NULL;
    qc_arena_free(arena);
    if (!imported) {
        print_message("skipped: the manual of %s is not imported\n", isa);
        skip();
    }
}

const char *test_isa_at_hand(qc_arena *arena, const char *isa) {
    return qc_library_find(arena, isa) ? isa : qc_format(arena, "core-%s", isa);
}

bool test_is_exhaustive(void) {
    const char *value = getenv("QCODE_EXHAUSTIVE");
    return value && qc_equal(value, "1");
}

int test_make_arena(void **state) {
    *state = qc_arena_new();
    return 0;
}

int test_free_arena(void **state) {
    qc_arena_free(*state);
    return 0;
}
