/* The disk cache's limit on size, and what it knows a library by. */
#include "base/cache.h"

#include <dlfcn.h>
#include <ftw.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/identity.h"
#include "support/folder.h"
#include "support/test.h"

static qc_arena *arena;
static char home[] = "/tmp/qcode-cache-XXXXXX";
static size_t disk_bytes;

static int add_size(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)path, (void)walk;
    disk_bytes += kind == FTW_F ? (size_t)status->st_blocks * 512 : 0;
    return 0;
}

static size_t size_of_entries(void) {
    disk_bytes = 0;
    assert_int_equal(nftw(qc_format(arena, "%s/cache/things", home), add_size, 4, 0), 0);
    return disk_bytes;
}

static bool has_entry(const char *key) {
    size_t size = 0;
    return qc_cache_read(arena, "things", key, &size) != NULL;
}

static void stays_under_its_limit_and_keeps_what_is_used(void **state) {
    (void)state;
    enum { LIMIT = 4 << 20 };
    static char bytes[LIMIT];
    qc_diagnostics diagnostics = {.arena = arena};
    const char *manual = qc_format(arena, "%s/cache/manuals/one.pdf", home);
    assert_true(qc_make_folder(qc_format(arena, "%s/cache/manuals", home), &diagnostics));
    assert_true(qc_write_file(manual, bytes, sizeof bytes, &diagnostics));
    setenv("QCODE_CACHE_MIB", "4", true);
    qc_cache_write("things", "used", "a", 1);
    qc_cache_write("things", "unused", "b", 1);
    for (size_t i = 0; i < 300; i++) {
        qc_cache_write("things", qc_format(arena, "%zu", i), bytes, i % 50 ? i * 7919 % 40000 : 900000);
        assert_true(has_entry("used"));
        assert_in_range(size_of_entries(), 1, LIMIT);
    }
    assert_in_range(size_of_entries(), LIMIT / 2, LIMIT);
    assert_true(has_entry("299"));
    assert_false(has_entry("unused"));
    qc_cache_write("things", "too large", bytes, sizeof bytes);
    assert_false(has_entry("too large"));
    assert_int_equal(access(manual, F_OK), 0);
}

/* Returns the path of a library whose soname is its file's name. */
static const char *make_library(const char *folder, const char *name, int value, const char *build_id) {
    const char *path = qc_format(arena, "%s/%s/%s", home, folder, name);
    const char *command = qc_format(arena,
                                    "mkdir -p %s/%s && echo 'int value = %d;' | "
                                    "cc -shared -x c - -Wl,-soname,%s,--build-id=%s -o %s",
                                    home, folder, value, name, build_id, path);
    assert_int_equal(system(command), 0); /* NOLINT(bugprone-command-processor): the text is the test's own */
    return path;
}

static const char *identity_of(const char *path) {
    qc_text identity = {.arena = arena};
    qc_add_library_identity(&identity, path);
    return qc_sha256(arena, identity.bytes, identity.length);
}

static void a_library_is_the_same_loaded_or_not(void **state) {
    (void)state;
    const char *path = make_library("usual", "libsame.so.1", 1, "sha1");
    const char *on_disk = identity_of(path);
    qc_cache_write("things", "before", "a", 1);
    assert_non_null(dlopen(path, RTLD_NOW));
    assert_string_equal(identity_of(path), on_disk);
    assert_true(has_entry("before"));

    make_library("usual", "libsame.so.1", 2, "sha1");
    assert_string_equal(identity_of(path), on_disk); /* this process still runs the old one */
}

static void a_changed_library_is_another(void **state) {
    (void)state;
    const char *styles[] = {"sha1", "none"};
    for (size_t i = 0; i < QC_COUNT(styles); i++) {
        const char *name = qc_format(arena, "lib%s.so.1", styles[i]);
        const char *path = make_library("usual", name, 1, styles[i]);
        const char *first = identity_of(path);
        assert_string_equal(identity_of(path), first);
        make_library("usual", name, 2, styles[i]);
        const char *upgraded = identity_of(path);
        assert_string_not_equal(upgraded, first);
        assert_non_null(dlopen(make_library("elsewhere", name, 3, styles[i]), RTLD_NOW));
        assert_string_not_equal(identity_of(path), upgraded);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(stays_under_its_limit_and_keeps_what_is_used),
                                       cmocka_unit_test(a_library_is_the_same_loaded_or_not),
                                       cmocka_unit_test(a_changed_library_is_another)};
    if (!mkdtemp(home))
        return EXIT_FAILURE;
    setenv("QCODE_HOME", home, true);
    arena = qc_arena_new();
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    test_remove_folder(home);
    qc_arena_free(arena);
    return failed;
}
