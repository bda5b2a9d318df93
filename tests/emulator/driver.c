/* What qcode/driver.h adds: placed modules, and tasks that run beside the GPU's other calls. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

#include "qcode/qcode.h"
#include "support/test.h"

#define WORDS UINT64_C(0x5000)
#define LATE UINT64_C(0x9000)

/* Group n waits until word n + 1 is set, and sets word n to one more. The id is in s2. */
static const char chain[] = "s_mov_b64 s[4:5], 0x5000\n"
                            "v_lshlrev_b32 v1, 2, s2\n"
                            "wait: global_load_b32 v2, v1, s[4:5] offset:4 glc\n"
                            "s_waitcnt 0\n"
                            "v_cmp_eq_u32 vcc_lo, 0, v2\n"
                            "s_cbranch_vccnz wait\n"
                            "v_add_nc_u32 v2, 1, v2\n"
                            "global_store_b32 v1, v2, s[4:5]\n"
                            "s_endpgm\n";

typedef struct {
    qc_gpu *gpu;
    _Atomic uint32_t words[64];
} fixture;

static int open_gpu(void **state) {
    fixture *f = *state = test_calloc(1, sizeof *f);
    f->gpu = qc_gpu_new();
    return qc_gpu_set(f->gpu, "isa", "core-rdna3") ||
           qc_gpu_map_at(f->gpu, WORDS, f->words, sizeof f->words, 1);
}

static int close_gpu(void **state) {
    fixture *f = *state;
    qc_gpu_free(f->gpu);
    test_free(f);
    return 0;
}

static qc_module *load(const fixture *f, const char *text) {
    qc_module *module = qc_module_load(f->gpu, "k.s", text, strlen(text));
    assert_non_null(module);
    return module;
}

static qc_task *make_task(qc_module *module, uint32_t groups, qc_task_options options) {
    return qc_task_new(module, &(qc_launch){.groups = {groups, 1, 1}, .threads = {1, 1, 1}}, NULL, &options);
}

static qc_result run(qc_task *task) {
    qc_task_run(task);
    return qc_task_finish(task);
}

static void *run_on_thread(void *task) {
    qc_task_run(task);
    return NULL;
}

static void groups_wait_for_later_ones_if_they_fit(void **state) {
    fixture *f = *state;
    qc_module *module = load(f, chain);
    for (int is_cooperative = 0; is_cooperative < 2; is_cooperative++)
        for (const char *const *jobs = (const char *[]){"1", "3", NULL}; *jobs; jobs++) {
            memset(f->words, 0, sizeof f->words);
            f->words[40] = 1;
            qc_gpu_set(f->gpu, "jobs", *jobs);
            qc_task_options options = {.resident_waves = 40, .is_cooperative = is_cooperative};
            assert_int_equal(run(make_task(module, 40, options)), QC_OK);
            assert_int_equal(f->words[0], 41);
        }
    assert_null(make_task(module, 41, (qc_task_options){.resident_waves = 40, .is_cooperative = 1}));
    assert_non_null(strstr(qc_gpu_error(f->gpu), "can have 40 such groups, not 41"));
    memset(f->words, 0, sizeof f->words);
    f->words[4] = 1;
    qc_gpu_set(f->gpu, "max-steps", "400000");
    assert_int_equal(run(make_task(module, 4, (qc_task_options){.resident_waves = 3})), QC_FAULTED);
    assert_string_equal(qc_gpu_fault(f->gpu)->kind, "steps");
}

static qc_host_answer wait_for_word(const char *name, qc_wave *wave, const qc_instruction *instruction,
                                    void *context) {
    (void)wave;
    fixture *f = context;
    if (strcmp(name, "S_SENDMSG") != 0 || instruction->simm16 != 1)
        return QC_HOST_DECLINES;
    f->words[0] = 1;
    return f->words[1] ? QC_HOST_DONE : QC_HOST_WAITS;
}

static void the_gpu_is_used_while_a_task_runs(void **state) {
    fixture *f = *state;
    qc_module *module = load(f, "s_sendmsg 1\n v_mov_b32 v1, 0x9000\n v_mov_b32 v2, 0\n"
                                "global_store_b32 v[1:2], v1, off\n s_sendmsg 2\n s_endpgm");
    qc_task *task = make_task(module, 1, (qc_task_options){.on_host = wait_for_word, .context = f});
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, run_on_thread, task), 0);
    while (!f->words[0])
        sched_yield();
    uint32_t late = 0;
    assert_int_equal(qc_gpu_map_at(f->gpu, LATE, &late, sizeof late, 1), QC_OK);
    /* Another launch sets the word that the first one waits for. */
    f->words[2] = 1;
    assert_int_equal(run(make_task(load(f, chain), 2, (qc_task_options){.resident_waves = 2})), QC_OK);
    pthread_join(thread, NULL);
    assert_int_equal(qc_task_finish(task), QC_FAULTED);
    assert_string_equal(qc_gpu_fault(f->gpu)->kind, "unsupported");
    assert_int_equal(late, LATE);
}

static void a_task_is_cancelled_before_or_while_it_runs(void **state) {
    fixture *f = *state;
    qc_module *module = load(f, "s_sendmsg 1\n s_endpgm");
    qc_task_options options = {.on_host = wait_for_word, .context = f};
    assert_int_equal(qc_task_finish(make_task(module, 1, options)), QC_CANCELLED);
    qc_task *task = make_task(module, 1, options);
    qc_task_cancel(task);
    assert_int_equal(run(task), QC_CANCELLED);
    assert_int_equal(f->words[0], 0);
    task = make_task(module, 1, options);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, run_on_thread, task), 0);
    while (!f->words[0])
        sched_yield();
    qc_task_cancel(task);
    pthread_join(thread, NULL);
    assert_int_equal(qc_task_finish(task), QC_CANCELLED);
}

static void a_placed_module_uses_the_copy_that_is_mapped(void **state) {
    fixture *f = *state;
    static const char text[] = "s_mov_b32 s4, counter@abs32@lo\n s_mov_b32 s5, counter@abs32@hi\n"
                               "v_mov_b32 v1, 10\n global_atomic_add_u32 v0, v1, s[4:5]\n s_endpgm\n"
                               ".data\n .globl counter\n counter: .long 5\n .size counter, 4\n";
    const uint64_t address = UINT64_C(0x700000000);
    assert_null(qc_module_load_at(f->gpu, "k.s", text, strlen(text), address + 4));
    qc_module *module = qc_module_load_at(f->gpu, "k.s", text, strlen(text), address);
    const qc_layout *layout = qc_module_layout(module);
    uint32_t copy[1024];
    assert_true(layout->size <= sizeof copy && layout->symbol_count == 1);
    const qc_data_symbol *counter = layout->symbols;
    assert_true(strcmp(counter->name, "counter") == 0 && counter->size == 4 && counter->is_writable);
    memcpy(copy, layout->bytes, layout->size);
    assert_int_equal(qc_gpu_map_at(f->gpu, address, copy, layout->size, 1), QC_OK);
    assert_int_equal(run(make_task(module, 2, (qc_task_options){0})), QC_OK);
    assert_int_equal(copy[(counter->address - address) / 4], 25);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(groups_wait_for_later_ones_if_they_fit, open_gpu, close_gpu),
        cmocka_unit_test_setup_teardown(the_gpu_is_used_while_a_task_runs, open_gpu, close_gpu),
        cmocka_unit_test_setup_teardown(a_task_is_cancelled_before_or_while_it_runs, open_gpu, close_gpu),
        cmocka_unit_test_setup_teardown(a_placed_module_uses_the_copy_that_is_mapped, open_gpu, close_gpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
