/* A helper's first argument names the caller's build. */
#include "base/command.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/guard.h"
#include "base/identity.h"

#define BUILD_OPTION "--caller="

enum { STREAMS = 3, WAIT_MILLISECONDS = 10 };

static void close_file(void *file) {
    fclose(file);
}

/* The folder of the file that holds this code, or NULL. The kernel's path for it is absolute, whatever name
 * it was loaded by and wherever the host has moved since. */
static const char *own_folder(qc_arena *arena) {
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return NULL;
    qc_cleanup cleanup;
    qc_cleanup_start(&cleanup, close_file, maps);
    const char *folder = NULL;
    char line[PATH_MAX + 128];
    while (!folder && fgets(line, sizeof line, maps)) {
        char *rest = line;
        uintptr_t start = strtoumax(rest, &rest, 16);
        uintptr_t end = strtoumax(rest + 1, &rest, 16);
        const char *path = strchr(rest, '/');
        if (path && (uintptr_t)own_folder - start < end - start)
            folder = qc_substring(arena, path, (size_t)(strrchr(path, '/') - path));
    }
    qc_cleanup_end(&cleanup);
    return folder;
}

const char *qc_find_part(const char *name, const char *to_installed, qc_diagnostics *diagnostics) {
    qc_arena *arena = diagnostics->arena;
    const char *folder = own_folder(arena);
    if (!folder) {
        qc_error(diagnostics, "cannot find %s without /proc/self/maps", name);
        return NULL;
    }
    const char *path = qc_format(arena, "%s/%s", folder, name);
    return access(path, F_OK) == 0 ? path : qc_format(arena, "%s/%s/%s", folder, to_installed, name);
}

/* The list is empty on failure. */
static qc_strings helper_command(const char *name, const char *to_helpers, const char *const *words,
                                 qc_diagnostics *diagnostics) {
    qc_arena *arena = diagnostics->arena;
    qc_strings command = {0};
    const char *path = qc_find_part(name, to_helpers, diagnostics);
    if (!path)
        return command;
    QC_PUSH(arena, &command, path);
    QC_PUSH(arena, &command, qc_format(arena, BUILD_OPTION "%s", qc_build_digest));
    for (size_t i = 0; words[i]; i++)
        QC_PUSH(arena, &command, words[i]);
    QC_PUSH(arena, &command, NULL);
    return command;
}

static bool report_not_started(const char *path, int error, qc_diagnostics *diagnostics) {
    const char *advice =
        error == ENOENT ? ". It is built and installed with the rest, so install qcode again" : "";
    return qc_error_in(diagnostics, path, 0, "cannot run this part of qcode: %s%s", strerror(error), advice);
}

void qc_exec_helper(const char *name, const char *const *words, qc_diagnostics *diagnostics) {
    qc_strings command = helper_command(name, QC_BINDIR_TO_HELPERS, words, diagnostics);
    if (!command.count)
        return;
    execv(command.items[0], (char *const *)command.items);
    report_not_started(command.items[0], errno, diagnostics);
}

bool qc_check_caller(char *const *words, qc_diagnostics *diagnostics) {
    if (!words[0] || !words[1] || !qc_starts_with(words[1], BUILD_OPTION))
        return qc_error_in(diagnostics, words[0], 0, "this is a part of qcode. Run 'qcode COMMAND'");
    if (!qc_equal(words[1] + strlen(BUILD_OPTION), qc_build_digest))
        return qc_error_in(diagnostics, words[0], 0,
                           "this part of qcode is from another build than its caller. Install qcode again");
    return true;
}

/* ---- For the library ----
 * The standard streams are files in memory, so neither process can block the other. */

static void close_streams(void *streams) {
    const int *files = streams;
    for (int i = 0; i < STREAMS; i++)
        if (files[i] >= 0)
            close(files[i]);
}

/* Returns 0, or the number of an error. */
static int open_streams(int *streams, const void *input, size_t length) {
    for (int i = 0; i < STREAMS; i++) {
        streams[i] = memfd_create("qcode", MFD_CLOEXEC);
        if (streams[i] < 0)
            return errno;
    }
    ssize_t written = pwrite(streams[STDIN_FILENO], input, length, 0);
    if (written < 0)
        return errno;
    return (size_t)written == length ? 0 : ENOSPC;
}

/* The descriptor only ends each wait early, so it does no harm if the kernel gives none. */
static void wait_for(pid_t child, qc_interrupt *interrupt, int *status) {
    struct pollfd ended = {.fd = (int)syscall(SYS_pidfd_open, child, 0), .events = POLLIN};
    while (waitpid(child, status, WNOHANG) == 0) {
        if (qc_must_stop(interrupt))
            kill(child, SIGKILL);
        poll(&ended, 1, WAIT_MILLISECONDS);
    }
    if (ended.fd >= 0)
        close(ended.fd);
}

/* Returns 0, or the number of an error. */
static int spawn_and_wait(const char *const *command, const int *streams, qc_interrupt *interrupt,
                          int *status) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = 0;
    for (int i = 0; !error && i < STREAMS; i++)
        error = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    /* A host that ignores SIGCHLD must not keep the program from learning how its own workers end. */
    posix_spawnattr_t attributes;
    sigset_t defaults;
    sigemptyset(&defaults);
    sigaddset(&defaults, SIGCHLD);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &defaults);
    /* In a process group of its own, the program leaves it to the host what Ctrl-C does. */
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
    pid_t child = 0;
    if (!error)
        error = posix_spawnp(&child, command[0], &actions, &attributes, (char *const *)command, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (!error)
        wait_for(child, interrupt, status);
    return error;
}

static qc_text read_stream(qc_arena *arena, int stream) {
    qc_text text = {.arena = arena};
    lseek(stream, 0, SEEK_SET);
    char bytes[4096];
    for (ssize_t count; (count = read(stream, bytes, sizeof bytes)) > 0;)
        qc_text_add_bytes(&text, bytes, (size_t)count);
    return text;
}

int qc_run_and_wait(qc_arena *arena, const char *const *command, const void *input, size_t size,
                    qc_interrupt *interrupt, qc_command_output *result) {
    int streams[STREAMS] = {-1, -1, -1}, status = 0;
    qc_cleanup cleanup;
    qc_cleanup_start(&cleanup, close_streams, streams);
    int error = open_streams(streams, input, size);
    if (!error)
        error = spawn_and_wait(command, streams, interrupt, &status);
    if (!error)
        *result = (qc_command_output){read_stream(arena, streams[STDOUT_FILENO]),
                                      read_stream(arena, streams[STDERR_FILENO]), status};
    qc_cleanup_end(&cleanup);
    return error;
}

bool qc_run_program(qc_arena *arena, const char *const *words, const void *input, size_t size,
                    qc_interrupt *interrupt, qc_command_output *result, qc_diagnostics *diagnostics) {
    qc_strings command = helper_command(QC_FULL_PROGRAM, QC_LIBDIR_TO_HELPERS, words, diagnostics);
    if (!command.count)
        return false;
    int error = qc_run_and_wait(arena, command.items, input, size, interrupt, result);
    return !error || report_not_started(command.items[0], error, diagnostics);
}
