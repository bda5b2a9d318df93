/* Publishing a set of files, in a process that is killed before each of its renames in turn. */
#include "base/publish.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "support/folder.h"
#include "support/test.h"

static const char *names[] = {"x.h", "libx.a", "x.json"};
static qc_diagnostics diagnostics;
static char top[] = "/tmp/qcode-publish-XXXXXX";
static int renames_left = -1, fatal_signal;

/* Takes the place of the C library's. */
int rename_or_die(const char *from, const char *to) __asm__("rename");

int rename_or_die(const char *from, const char *to) {
    if (renames_left-- == 0)
        raise(fatal_signal);
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

static const char *in(const char *folder, const char *name) {
    return qc_format(diagnostics.arena, "%s/%s", folder, name);
}

static bool put(const char *folder, const char *name, const char *text) {
    return qc_write_remakable_file(in(folder, name), text, strlen(text), &diagnostics);
}

static const char *content(const char *folder, const char *name) {
    const char *text = qc_read_text(diagnostics.arena, in(folder, name), &diagnostics);
    return text ? text : "absent";
}

static bool publish(const char *folder, const char *text, int renames) {
    qc_publication publication;
    if (!qc_publication_open(diagnostics.arena, folder, &publication, &diagnostics))
        return false;
    for (size_t i = 0; i < QC_COUNT(names); i++)
        put(publication.staging, names[i], text);
    renames_left = renames;
    bool good = qc_publish(&publication, &(qc_strings){names, QC_COUNT(names), 0}, &diagnostics);
    qc_publication_close(&publication);
    return good;
}

static bool is_killed_while_publishing(const char *folder, int renames, int signal_number) {
    pid_t child = fork();
    if (child == 0) {
        fatal_signal = signal_number;
        _exit(!publish(folder, "new", renames));
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == signal_number));
    return status != 0;
}

/* The old set lacks the first file. */
static const char *old_folder(void) {
    static int count;
    const char *folder = qc_format(diagnostics.arena, "%s/%d", top, count++);
    assert_true(qc_make_folder(in(folder, "notes"), &diagnostics) && put(folder, "notes/mine", "mine"));
    assert_int_equal(symlink("nowhere", in(folder, "my-link")), 0);
    assert_true(put(folder, names[1], "old") && put(folder, names[2], "old"));
    return folder;
}

static const char *state_of(const char *folder) {
    assert_string_equal(content(folder, "notes/mine"), "mine");
    return qc_format(diagnostics.arena, "%s %s %s", content(folder, names[0]), content(folder, names[1]),
                     content(folder, names[2]));
}

static unsigned count_entries(const char *folder, int type) {
    DIR *listing = opendir(folder);
    unsigned count = 0;
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        count += entry->d_type == type;
    if (listing)
        closedir(listing);
    return count;
}

static void a_kill_leaves_all_old_or_all_new(void **state) {
    (void)state;
    unsigned old = 0, new = 0;
    for (int renames = 0;; renames++) {
        const char *folder = old_folder();
        if (!is_killed_while_publishing(folder, renames, SIGKILL))
            break;
        const char *left = state_of(folder);
        bool is_new = qc_equal(left, "new new new");
        assert_string_equal(left, is_new ? "new new new" : "absent old old");
        old += !is_new;
        new += is_new;

        /* The next one, though it publishes nothing, leaves the same contents as plain files. */
        qc_publication next;
        assert_true(qc_publication_open(diagnostics.arena, folder, &next, &diagnostics));
        qc_publication_close(&next);
        assert_string_equal(state_of(folder), left);
        assert_int_equal(count_entries(folder, DT_REG), 2 + is_new);
        assert_int_equal(count_entries(folder, DT_LNK), 1);
        assert_int_equal(count_entries(folder, DT_DIR), 3);
    }
    assert_true(old >= 3 && new >= 3);
}

static void a_signal_that_can_wait_leaves_plain_files(void **state) {
    (void)state;
    const char *folder = old_folder();
    assert_true(is_killed_while_publishing(folder, 2, SIGTERM));
    assert_string_equal(state_of(folder), "new new new");
    assert_int_equal(count_entries(folder, DT_LNK), 1);
}

static void a_name_that_cannot_be_replaced_stops_all(void **state) {
    (void)state;
    const char *folder = old_folder();
    assert_int_equal(mkdir(in(folder, names[0]), 0777), 0);
    diagnostics = (qc_diagnostics){.arena = diagnostics.arena};
    assert_false(publish(folder, "new", -1));
    assert_string_equal(qc_first_error(&diagnostics), "cannot write: it is not a regular file");
    assert_string_equal(state_of(folder), "absent old old");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_kill_leaves_all_old_or_all_new),
                                       cmocka_unit_test(a_signal_that_can_wait_leaves_plain_files),
                                       cmocka_unit_test(a_name_that_cannot_be_replaced_stops_all)};
    if (!mkdtemp(top))
        return EXIT_FAILURE;
    diagnostics.arena = qc_arena_new();
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    test_remove_folder(top);
    qc_arena_free(diagnostics.arena);
    return failed;
}
