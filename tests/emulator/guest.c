/* The library as a guest in another program: refusals lose nothing, memory may run out at any allocation, and
 * a launch can be cancelled. This program is linked with --wrap=calloc, which is where arenas get memory. */
#include <dirent.h>
#include <malloc.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "asm/llvm/assemble.h"
#include "base/file.h"
#include "qcode/qcode.h"
#include "support/folder.h"
#include "support/test.h"

static const char *const engines[] = {"native", "regions", "opcodes", "interp"};
static qc_diagnostics scratch;
static char folder[] = "/tmp/qcode-guest-XXXXXX";

/* ---- Watching the process ---- */

static atomic_long allocations, failing_allocation = -1;
static atomic_bool only_first_thread_allocates;

void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *unreliable_calloc(size_t count, size_t size) __asm__("__wrap_calloc");

void *unreliable_calloc(size_t count, size_t size) {
    if (allocations++ == failing_allocation || (only_first_thread_allocates && gettid() != getpid()))
        return NULL;
    return real_calloc(count, size);
}

enum { SLACK = 8 << 10 }; /* bytes, for what the C library and LLVM set up once */

typedef struct {
    size_t bytes, mappings, files;
} usage;

static usage measure(void) {
    usage now = {0};
    FILE *maps = fopen("/proc/self/maps", "r");
    for (int next; maps && (next = getc(maps)) != EOF;)
        now.mappings += next == '\n';
    if (maps)
        fclose(maps);
    DIR *files = opendir("/proc/self/fd");
    while (files && readdir(files))
        now.files++;
    if (files)
        closedir(files);
    struct mallinfo2 heap = mallinfo2();
    now.bytes = heap.uordblks + heap.hblkhd;
    return now;
}

/* A sanitizer has its own allocator, which looks for leaks by itself. */
static void assert_flat(const char *what, usage before) {
    usage after = measure();
    print_message("%s: %+ld bytes, %+ld mappings\n", what, (long)(after.bytes - before.bytes),
                  (long)(after.mappings - before.mappings));
    assert_int_equal(after.files, before.files);
#ifndef __SANITIZE_ADDRESS__
    assert_in_range(after.bytes, 0, before.bytes + SLACK);
    assert_in_range(after.mappings, 0, before.mappings);
#endif
}

/* ---- Code ---- */

typedef struct {
    const void *bytes;
    size_t size;
} code;

static code text(const char *string) {
    return (code){string, strlen(string)};
}

/* A code object with one kernel, which has its arguments at s[0:1] and its group's number in s2. */
static code assembled(const char *target, const char *body) {
    const char *source =
        qc_format(scratch.arena,
                  "k:\n%s.rodata\n.p2align 6\n.amdhsa_kernel k\n"
                  ".amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 8\n.amdhsa_wavefront_size32 1\n"
                  ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n.end_amdhsa_kernel\n",
                  body);
    code object = {0};
    qc_targets targets = qc_targets_load(scratch.arena, NULL);
    const qc_assembly_source assembly = {
        .path = "test.s", .text = source, .target = target, .forks = true, .known = &targets};
    object.bytes = qc_assemble(scratch.arena, &assembly, &object.size, &scratch);
    assert_non_null(object.bytes);
    return object;
}

static const char *file_with(const char *name, const char *content) {
    const char *path = qc_format(scratch.arena, "%s/%s", folder, name);
    assert_true(qc_write_remakable_file(path, content, strlen(content), &scratch));
    return path;
}

static qc_gpu *gpu_with(const char *engine, const char *jobs) {
    qc_gpu *gpu = qc_gpu_new();
    assert_int_equal(qc_gpu_set(gpu, "isa", "gfx1100"), QC_OK);
    assert_int_equal(qc_gpu_set(gpu, "engine", engine), QC_OK);
    assert_int_equal(qc_gpu_set(gpu, "jobs", jobs), QC_OK);
    return gpu;
}

static qc_module *load(qc_gpu *gpu, code object) {
    return qc_module_load(gpu, "code", object.bytes, object.size);
}

static void assert_says(const qc_gpu *gpu, const char *words) {
    if (!strstr(qc_gpu_error(gpu), words))
        fail_msg("'%s' is not in '%s'", words, qc_gpu_error(gpu));
}

/* ---- Refusals ---- */

typedef struct {
    const char *message, *isa, *corpus;
    code input;
    bool is_raw, is_slow;
} refusal;

static void refuse(qc_gpu *gpu, const refusal *kind) {
    assert_int_equal(qc_gpu_set(gpu, "isa", kind->isa), QC_OK);
    assert_int_equal(qc_gpu_set(gpu, "corpus", kind->corpus), QC_OK);
    if (kind->is_raw)
        assert_null(qc_module_load_raw(gpu, "code", kind->input.bytes, kind->input.size));
    else
        assert_null(load(gpu, kind->input));
    assert_says(gpu, kind->message);
}

static void refused_loads_leave_the_process_flat(void **state) {
    (void)state;
    code good = assembled("gfx1100", "s_endpgm\n");
    file_with("broken.qc", "@define\nx = (\n");
    const refusal kinds[] = {
        {"the code is empty", "gfx1100", NULL, text(""), false, false},
        {"is not an imported ISA", "nonesuch", NULL, good, false, false},
        {"bad.isa", file_with("bad.isa", "qcode-isa 1\nnonsense\n"), NULL, good, false, false},
        {"nowhere", "gfx1100", "nowhere", good, false, true},
        {"nowhere", NULL, "nowhere", good, false, true},
        {"broken.qc", "gfx1100", folder, good, false, true},
        {"neither an ELF code object nor assembly", "gfx1100", NULL, {"\0\0\0", 3}, false, false},
        {"code: error", "gfx1100", NULL, {good.bytes, 100}, false, false},
        {"not for rdna3", "gfx1100", NULL, assembled("gfx1200", "s_endpgm\n"), false, false},
        {"no .amdgcn_target", NULL, NULL, text("s_endpgm\n"), false, false},
        {"needs the option 'isa'", NULL, NULL, good, true, false},
        {"code:1: error: invalid instruction", "gfx1100", NULL, text("s_nonsense\n"), false, true},
        /* LLVM ends the process on this one. */
        {"Size expression must be absolute", "gfx1100", NULL, text("k: s_endpgm\n.size k, end - k\n"), false,
         true},
    };
    qc_gpu *gpu = qc_gpu_new();
    for (size_t i = 0; i < QC_COUNT(kinds); i++) {
        int rounds = kinds[i].is_slow && !test_is_exhaustive() ? 8 : 1000;
        for (int round = 0; round < 4; round++)
            refuse(gpu, &kinds[i]);
        usage before = measure();
        for (int round = 0; round < rounds; round++)
            refuse(gpu, &kinds[i]);
        assert_flat(kinds[i].message, before);
    }
    qc_gpu_free(gpu);
}

static void refused_launches_leave_the_process_flat(void **state) {
    (void)state;
    qc_gpu *gpu = gpu_with(NULL, NULL);
    qc_module *module = load(gpu, assembled("gfx1100", "s_endpgm\n"));
    const qc_launch one = {.groups = {1, 1, 1}, .threads = {1, 1, 1}};
    qc_launch unknown = one;
    unknown.kernel = "nonesuch";
    usage before = {0};
    for (int round = 0; round < 1004; round++) {
        if (round == 4)
            before = measure();
        assert_int_equal(qc_module_launch(module, &unknown), QC_REFUSED);
        assert_int_equal(qc_module_launch(module, &(qc_launch){0}), QC_REFUSED);
        assert_null(qc_stepper_new(module, &one, (const uint32_t[]){0, 0, 0}, 5));
    }
    assert_flat("launches", before);
    qc_gpu_free(gpu);
}

/* ---- Running out of memory ---- */

enum { GROUPS = 8, ROUNDS = 300 };

/* Each group stores the sum of 1 to ROUNDS, plus its number. */
static const char sums[] = "s_load_b64 s[6:7], s[0:1], 0\n"
                           "v_mov_b32 v1, s2\n"
                           "s_mov_b32 s5, 300\n"
                           "again: v_add_nc_u32 v1, s5, v1\n"
                           "s_sub_u32 s5, s5, 1\n"
                           "s_cmp_lg_u32 s5, 0\n"
                           "s_cbranch_scc1 again\n"
                           "v_lshlrev_b32 v0, 2, s2\n"
                           "global_store_b32 v0, v1, s[6:7]\n"
                           "s_endpgm\n";

/* Makes a call, and if memory runs out, which it does only once, makes it again. */
#define RETRY(gpu, succeeds)                                                                                 \
    do {                                                                                                     \
        if (!(succeeds)) {                                                                                   \
            assert_string_equal(qc_gpu_error(gpu), "qcode: error: out of memory");                           \
            assert_true(succeeds);                                                                           \
        }                                                                                                    \
    } while (0)

static qc_result launch_sums(qc_module *module, uint32_t *out) {
    const qc_argument address = {(const void *)&out, sizeof out};
    return qc_module_launch(module, &(qc_launch){.groups = {GROUPS, 1, 1},
                                                 .threads = {1, 1, 1},
                                                 .arguments = &address,
                                                 .argument_count = 1});
}

static void assert_sums(const uint32_t *out) {
    for (uint32_t i = 0; i < GROUPS; i++)
        assert_int_equal(out[i], ROUNDS * (ROUNDS + 1) / 2 + i);
}

static bool steps_twice(qc_module *module) {
    const qc_argument address = {&(uint64_t){0}, 8};
    const qc_launch launch = {
        .groups = {4, 1, 1}, .threads = {1, 1, 1}, .arguments = &address, .argument_count = 1};
    qc_stepper *stepper = qc_stepper_new(module, &launch, (const uint32_t[]){3, 0, 0}, 0);
    bool stepped = stepper != NULL;
    for (int i = 0; stepped && i < 2; i++)
        stepped = qc_stepper_step(stepper) == QC_OK;
    if (stepped)
        assert_int_equal(qc_stepper_wave(stepper)->vgpr[1][0], 3);
    qc_stepper_free(stepper);
    return stepped;
}

static void use_a_gpu(code object, const char *corpus, const char *engine) {
    uint32_t out[GROUPS] = {0};
    qc_gpu *gpu = qc_gpu_new();
    if (!gpu)
        gpu = qc_gpu_new();
    RETRY(gpu, qc_gpu_set(gpu, "engine", engine) == QC_OK);
    RETRY(gpu, qc_gpu_set(gpu, "corpus", corpus) == QC_OK);
    RETRY(gpu, qc_gpu_set(gpu, "jobs", "2") == QC_OK);
    RETRY(gpu, qc_gpu_map(gpu, out, sizeof out, 1) == QC_OK);
    qc_module *module = load(gpu, object);
    if (!module) {
        assert_string_equal(qc_gpu_error(gpu), "qcode: error: out of memory");
        module = load(gpu, object);
    }
    RETRY(gpu, launch_sums(module, out) == QC_OK);
    assert_sums(out);
    RETRY(gpu, steps_twice(module));
    qc_gpu_free(gpu);
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    code object = assembled("gfx1100", sums);
    const char *corpus = qc_format(scratch.arena, "%s/corpus", folder);
    assert_true(qc_make_folder(corpus, &scratch));
    file_with("corpus/mine.qc", "@define\nMINE = 1\n");
    for (size_t i = 0; i < QC_COUNT(engines); i++) {
        use_a_gpu(object, corpus, engines[i]);
        allocations = 0;
        use_a_gpu(object, corpus, engines[i]);
        long count = allocations, stride = count / (test_is_exhaustive() ? 2000 : 16) + 1;
        usage before = measure();
        for (long failing = (long)i; failing < count; failing += stride) {
            allocations = 0;
            failing_allocation = failing;
            use_a_gpu(object, corpus, engines[i]);
        }
        failing_allocation = -1;
        print_message("%ld allocations, of which one in %ld failed\n", count, stride);
        assert_flat(engines[i], before);
    }
}

static void another_thread_may_run_out(void **state) {
    (void)state;
    uint32_t out[GROUPS] = {0};
    qc_gpu *gpu = gpu_with(NULL, "3");
    qc_module *module = load(gpu, assembled("gfx1100", sums));
    assert_int_equal(qc_gpu_map(gpu, out, sizeof out, 1), QC_OK);
    qc_stepper *stepper = qc_stepper_new(module, &(qc_launch){.groups = {1, 1, 1}, .threads = {1, 1, 1}},
                                         (const uint32_t[]){0, 0, 0}, 0);
    only_first_thread_allocates = true;
    qc_result result = launch_sums(module, out);
    only_first_thread_allocates = false;
    assert_int_equal(result, QC_REFUSED);
    assert_says(gpu, "out of memory");

    assert_int_equal(launch_sums(module, out), QC_OK);
    assert_sums(out);
    assert_int_equal(qc_stepper_step(stepper), QC_REFUSED);
    assert_says(gpu, "make a new stepper");
    qc_stepper_free(stepper);
    qc_gpu_free(gpu);
}

/* ---- Cancelling ---- */

static _Atomic(qc_gpu *) running;

static void cancel_running(int number) {
    (void)number;
    qc_gpu_cancel(running); /* NOLINT(bugprone-signal-handler): it is async-signal-safe */
}

/* The timer repeats, since a cancel before the launch does nothing. With NULL, stops it. */
static void keep_cancelling(qc_gpu *gpu, long microseconds) {
    if (gpu)
        running = gpu;
    signal(SIGALRM, cancel_running);
    const struct timeval period = {0, microseconds};
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
}

static void endless_launches_stop_in_every_engine(void **state) {
    (void)state;
    const struct {
        const char *source;
        uint32_t groups;
    } endless[] = {
        {"top: v_add_f32 v1, 1.0, v1\n s_branch top\n", 4},
        {"top: s_barrier\n s_branch top\n", 4},
        {"s_getpc_b64 s[6:7]\n s_setpc_b64 s[6:7]\n", 4},
        {"s_endpgm\n", 1 << 23},
    };
    /* Assembling forks, which a sanitizer's allocator does not survive while a compiler's thread ends. */
    code ending = assembled("gfx1100", sums), objects[QC_COUNT(endless)];
    for (size_t j = 0; j < QC_COUNT(endless); j++)
        objects[j] = assembled("gfx1100", endless[j].source);
    for (size_t i = 0; i < QC_COUNT(engines); i++) {
        qc_gpu *gpu = gpu_with(engines[i], "2");
        for (size_t j = 0; j < QC_COUNT(endless); j++) {
            qc_module *module = load(gpu, objects[j]);
            const qc_launch launch = {.groups = {endless[j].groups, 60000, 1}, .threads = {128, 1, 1}};
            keep_cancelling(gpu, j ? 60000 : 300000);
            qc_result result = qc_module_launch(module, &launch);
            keep_cancelling(NULL, 0);
            assert_int_equal(result, QC_CANCELLED);
            assert_says(gpu, "cancelled");
            assert_null(qc_gpu_fault(gpu));
        }
        uint32_t out[GROUPS] = {0};
        assert_int_equal(qc_gpu_map(gpu, out, sizeof out, 1), QC_OK);
        qc_module *module = load(gpu, ending);
        qc_gpu_cancel(gpu);
        assert_int_equal(launch_sums(module, out), QC_OK);
        assert_sums(out);
        qc_gpu_free(gpu);
    }
}

/* The second wave spins until the word at s[6:7] is set, and only then comes to the barrier. */
static const char late_wave[] = "s_load_b64 s[6:7], s[0:1], 0\n"
                                "v_readfirstlane_b32 s5, v0\n"
                                "s_cmp_eq_u32 s5, 0\n"
                                "s_cbranch_scc1 meet\n"
                                "spin: s_load_b32 s5, s[6:7], 0\n"
                                "s_cmp_eq_u32 s5, 0\n"
                                "s_cbranch_scc1 spin\n"
                                "meet: s_barrier\n"
                                "s_endpgm\n";

static void a_cancelled_step_can_be_taken_again(void **state) {
    (void)state;
    uint32_t flag = 0, *pointer = &flag;
    const qc_argument address = {(const void *)&pointer, sizeof pointer};
    qc_gpu *gpu = gpu_with(NULL, NULL);
    assert_int_equal(qc_gpu_map(gpu, &flag, sizeof flag, 0), QC_OK);
    const qc_launch launch = {
        .groups = {1, 1, 1}, .threads = {64, 1, 1}, .arguments = &address, .argument_count = 1};
    qc_stepper *stepper =
        qc_stepper_new(load(gpu, assembled("gfx1100", late_wave)), &launch, (const uint32_t[]){0, 0, 0}, 0);
    for (int i = 0; i < 4; i++)
        assert_int_equal(qc_stepper_step(stepper), QC_OK);
    keep_cancelling(gpu, 30000);
    qc_result result = qc_stepper_step(stepper);
    keep_cancelling(NULL, 0);
    assert_int_equal(result, QC_CANCELLED);
    flag = 1;
    assert_int_equal(qc_stepper_step(stepper), QC_OK);
    assert_int_equal(qc_stepper_step(stepper), QC_ENDED);
    qc_stepper_free(stepper);
    qc_gpu_free(gpu);
}

int main(int count, char **words) {
    (void)count;
    /* glibc would count the blocks in its threads' caches as in use. */
    if (!getenv("GLIBC_TUNABLES")) {
        setenv("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0", true);
        execv("/proc/self/exe", words);
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(refused_loads_leave_the_process_flat),
                                       cmocka_unit_test(refused_launches_leave_the_process_flat),
                                       cmocka_unit_test(any_allocation_may_fail),
                                       cmocka_unit_test(another_thread_may_run_out),
                                       cmocka_unit_test(endless_launches_stop_in_every_engine),
                                       cmocka_unit_test(a_cancelled_step_can_be_taken_again)};
    if (!mkdtemp(folder))
        return EXIT_FAILURE;
    scratch.arena = qc_arena_new();
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    test_remove_folder(folder);
    qc_arena_free(scratch.arena);
    return failed;
}
