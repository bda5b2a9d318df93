/* The standard streams are files in memory, so neither process can block the other. */
#include "base/command.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/guard.h"

enum { STREAMS = 3 };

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

/* An installed program is in its own folder. In a build folder, it is beside the library. */
static const char *program_path(qc_arena *arena, qc_diagnostics *diagnostics) {
    const char *folder = own_folder(arena);
    if (!folder) {
        qc_error(diagnostics, "the library cannot find the qcode program without /proc/self/maps");
        return NULL;
    }
    const char *beside = qc_format(arena, "%s/qcode", folder);
    struct stat status;
    if (stat(beside, &status) == 0 && S_ISREG(status.st_mode))
        return beside;
    return qc_format(arena, "%s/" QC_LIBDIR_TO_BINDIR "/qcode", folder);
}

static void close_streams(void *streams) {
    const int *files = streams;
    for (int i = 0; i < STREAMS; i++)
        if (files[i] >= 0)
            close(files[i]);
}

/* Returns 0, or the number of an error. */
static int open_streams(int *streams, const char *input) {
    for (int i = 0; i < STREAMS; i++) {
        streams[i] = memfd_create("qcode", MFD_CLOEXEC);
        if (streams[i] < 0)
            return errno;
    }
    size_t length = strlen(input);
    ssize_t written = pwrite(streams[STDIN_FILENO], input, length, 0);
    if (written < 0)
        return errno;
    return (size_t)written == length ? 0 : ENOSPC;
}

/* Returns 0, or the number of an error. */
static int spawn_and_wait(const char *const *command, const int *streams) {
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
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    pid_t child = 0;
    if (!error)
        error = posix_spawn(&child, command[0], &actions, &attributes, (char *const *)command, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (!error)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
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

bool qc_run_program(qc_arena *arena, const char *const *words, const char *input, qc_command_output *result,
                    qc_diagnostics *diagnostics) {
    const char *program = program_path(arena, diagnostics);
    if (!program)
        return false;
    qc_strings command = {0};
    QC_PUSH(arena, &command, program);
    for (size_t i = 0; words[i]; i++)
        QC_PUSH(arena, &command, words[i]);
    QC_PUSH(arena, &command, NULL);
    int streams[STREAMS] = {-1, -1, -1};
    qc_cleanup cleanup;
    qc_cleanup_start(&cleanup, close_streams, streams);
    int error = open_streams(streams, input);
    if (!error)
        error = spawn_and_wait(command.items, streams);
    if (!error)
        *result = (qc_command_output){read_stream(arena, streams[STDOUT_FILENO]),
                                      read_stream(arena, streams[STDERR_FILENO])};
    qc_cleanup_end(&cleanup);
    return !error ||
           qc_error_in(diagnostics, program, 0, "the library cannot run this program: %s", strerror(error));
}
