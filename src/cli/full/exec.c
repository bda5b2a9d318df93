/* qcode exec: starts a program with qcode's HSA runtime preloaded. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/command.h"
#include "cli/full/commands.h"
#include "cli/full/gpu_reports.h"
#include "emu/scheduler/dispatch.h"
#include "hsa/settings.h"

static void set_variable(const char *name, const char *value) {
    if ((value ? setenv(name, value, 1) : unsetenv(name)) != 0)
        qc_out_of_memory();
}

/* Adds an item to the end of a list such as PATH. */
static void extend_variable(qc_arena *arena, const char *name, const char *item) {
    const char *old = getenv(name);
    set_variable(name, old && *old ? qc_format(arena, "%s:%s", old, item) : item);
}

/* The program may change its folder before it first uses the GPU. */
static const char *absolute(qc_arena *arena, const char *path) {
    char whole[PATH_MAX];
    return realpath(path, whole) ? qc_string(arena, whole) : path;
}

/* ---- The GPU ---- */

/* Where execvp will find the program, or NULL. */
static const char *path_of_program(const qc_cli *cli) {
    const char *name = cli->arguments.items[0], *path = getenv("PATH");
    qc_strings folders = qc_split(cli->arena, path && !strchr(name, '/') ? path : "", ":");
    for (size_t i = 0; i < folders.count; i++) {
        const char *found = qc_format(cli->arena, "%s/%s", folders.items[i], name);
        if (access(found, X_OK) == 0)
            return found;
    }
    return access(name, X_OK) == 0 ? name : NULL;
}

static const char *value_of(const qc_cli *cli, const char *option) {
    const char *value = qc_cli_value(cli, option, NULL);
    if (!value)
        return NULL;
    if (qc_equal(option, "check"))
        return "1";
    bool is_isa_file = qc_equal(option, "isa") && (strchr(value, '/') || qc_ends_with(value, ".isa"));
    return is_isa_file || qc_equal(option, "corpus") ? absolute(cli->arena, value) : value;
}

/* Tries the options on a GPU here, so that errors come before the program starts. */
static bool pass_options(qc_cli *cli, qc_gpu *gpu) {
    qc_result result = QC_OK;
    for (size_t i = 0; result == QC_OK && i < QC_COUNT(qc_exec_settings); i++) {
        const char *value = value_of(cli, qc_exec_settings[i].option);
        result = qc_gpu_set(gpu, qc_exec_settings[i].option, value);
        set_variable(qc_exec_settings[i].variable, value);
    }
    if (result != QC_OK || !qc_gpu_device(gpu, path_of_program(cli))) {
        qc_cli_report_refusal(cli, gpu);
        return false;
    }
    uint64_t stack = 0;
    if (!qc_cli_number(cli, "stack", 0, QC_MOST_SCRATCH, &stack))
        return false;
    /* Otherwise each process chooses its own GPU, and gives the warnings for that. */
    if (qc_cli_flag(cli, "isa"))
        qc_cli_pass_on_warnings(cli, gpu);
    set_variable(QC_STACK_VARIABLE, qc_format(cli->arena, "%u", (unsigned)stack));
    return true;
}

/* ---- The program ---- */

/* The loader would only warn of a missing file, and the program would then use a real card. */
static const char *find_part(qc_cli *cli, const char *name, const char *to_installed) {
    const char *path = qc_find_part(name, to_installed, &cli->diagnostics);
    if (!path || access(path, R_OK) == 0)
        return path;
    qc_error_in(&cli->diagnostics, path, 0, "cannot read this part of qcode: %s. Install qcode again",
                strerror(errno));
    return NULL;
}

/* HIP's library names its own folder as the place of AMD's runtime, so only preloading comes before that. */
static bool preload_runtime(qc_cli *cli) {
    const char *runtime = find_part(cli, QC_HSA_FILE, ".");
    const char *library = find_part(cli, QC_LIBRARY_FILE, QC_HELPERS_TO_LIBDIR);
    if (!runtime || !library)
        return false;
    if (strchr(runtime, ':'))
        return qc_error_in(&cli->diagnostics, runtime, 0,
                           "Linux cannot preload a library whose path has a colon. Install qcode elsewhere");
    set_variable(QC_LIBRARY_VARIABLE, library);
    /* A space would end the path in LD_PRELOAD. */
    if (strchr(runtime, ' ')) {
        size_t length = strlen(runtime) - strlen("/" QC_HSA_FILE);
        extend_variable(cli->arena, "LD_LIBRARY_PATH", qc_substring(cli->arena, runtime, length));
        runtime = QC_HSA_FILE;
    }
    extend_variable(cli->arena, "LD_PRELOAD", runtime);
    return true;
}

/* Returns only on failure. */
static qc_exit become_program(qc_cli *cli) {
    qc_strings command = cli->arguments;
    QC_PUSH(cli->arena, &command, NULL);
    signal(SIGXFSZ, SIG_DFL);
    execvp(command.items[0], (char *const *)command.items);
    qc_error_in(&cli->diagnostics, command.items[0], 0, "cannot run it: %s", strerror(errno));
    return QC_EXIT_BAD_INPUT;
}

/* ---- Under --check ----
 * The status depends on all the program's processes, so this one stays, and stands in for the program. */

/* The signals are blocked. One from the terminal has reached the child already. */
static int wait_and_pass_on_signals(pid_t child, const sigset_t *signals) {
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t sent;
        if (sigwaitinfo(signals, &sent) > 0 && sent.si_signo != SIGCHLD && sent.si_code != SI_KERNEL)
            kill(child, sent.si_signo);
    }
    return status;
}

static void die_by(int number) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* the program has left its own */
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
}

static qc_exit watch_program(qc_cli *cli) {
    static const int numbers[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < QC_COUNT(numbers); i++)
        sigaddset(&signals, numbers[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &before);
    /* The file has a path, since the program may close what it inherits. */
    int bugs = memfd_create("bugs", MFD_CLOEXEC);
    set_variable(QC_BUGS_VARIABLE, qc_format(cli->arena, "/proc/%d/fd/%d", (int)getpid(), bugs));
    pid_t child = bugs >= 0 ? fork() : -1;
    if (child < 0) {
        qc_error(&cli->diagnostics, "cannot start the program: %s", strerror(errno));
        return QC_EXIT_BAD_INPUT;
    }
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sigprocmask(SIG_SETMASK, &before, NULL);
        return become_program(cli);
    }
    int status = wait_and_pass_on_signals(child, &signals);
    if (WIFSIGNALED(status))
        die_by(WTERMSIG(status));
    if (WEXITSTATUS(status) == 0 && lseek(bugs, 0, SEEK_END) > 0)
        return QC_EXIT_FOUND;
    exit(WEXITSTATUS(status));
}

qc_exit qc_cli_exec(qc_cli *cli) {
    qc_gpu *gpu = qc_gpu_new();
    bool is_ready = pass_options(cli, gpu) && preload_runtime(cli);
    qc_gpu_free(gpu);
    if (!is_ready)
        return QC_EXIT_BAD_INPUT;
    qc_cli_print_diagnostics(&cli->diagnostics);
    return qc_cli_flag(cli, "check") ? watch_program(cli) : become_program(cli);
}
