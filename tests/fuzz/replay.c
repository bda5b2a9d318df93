/* fuzz_replay TARGET FILE...: runs a target on files without libFuzzer, and says which it accepts. */
#include <stdio.h>

#include "base/file.h"
#include "targets.h"

static fuzz_target *find_target(const char *name) {
#define TRY_TARGET(target)                                                                                   \
    if (qc_equal(name, #target))                                                                             \
        return fuzz_##target;
    FUZZ_TARGETS(TRY_TARGET)
    return NULL;
}

int main(int count, char **words) {
    fuzz_target *target = count > 2 ? find_target(words[1]) : NULL;
    if (!target) {
        fputs("usage: fuzz_replay TARGET FILE...\n", stderr);
        return 2;
    }
    qc_arena *arena = qc_arena_new();
    qc_diagnostics diagnostics = {.arena = arena};
    for (int i = 2; i < count; i++) {
        size_t size = 0;
        const char *bytes = qc_read_file(arena, words[i], &size, &diagnostics);
        printf("%s %s\n",
               !bytes                          ? "unreadable"
               : fuzz_run(target, bytes, size) ? "accepted"
                                               : "refused",
               words[i]);
    }
    qc_arena_free(arena);
    return diagnostics.errors ? 2 : 0;
}
