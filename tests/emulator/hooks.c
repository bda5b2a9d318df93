/* The public API's hooks and poll, and launches from the words RSRC1 and RSRC2. */
#include <string.h>

#include "qcode/qcode.h"
#include "support/test.h"

static qc_gpu *gpu_for(const char *isa) {
    qc_gpu *gpu = qc_gpu_new();
    assert_int_equal(qc_gpu_set(gpu, "isa", isa), QC_OK);
    assert_int_equal(qc_gpu_set(gpu, "fork", "1"), QC_OK);
    return gpu;
}

static qc_module *load(qc_gpu *gpu, const char *text) {
    qc_module *module = qc_module_load(gpu, "k.s", text, strlen(text));
    if (!module)
        fail_msg("%s", qc_gpu_error(gpu));
    return module;
}

static qc_launch launch_of(uint32_t groups, uint32_t threads) {
    return (qc_launch){.groups = {groups, 1, 1}, .threads = {threads, 1, 1}};
}

/* ---- Hooks ---- */

typedef struct {
    qc_gpu *gpu;
    qc_access_event accesses[16];
    unsigned access_count, instruction_count, stop_at;
    qc_register_change last_change;
    uint64_t v2;
    qc_result reentry;
} record;

static int note_access(const qc_access_event *event, void *context) {
    record *seen = context;
    assert_in_range(seen->access_count, 0, QC_COUNT(seen->accesses) - 1);
    seen->accesses[seen->access_count++] = *event;
    return 0;
}

static int note_instruction(const qc_instruction_event *event, void *context) {
    record *seen = context;
    if (strcmp(event->instruction->name, "GLOBAL_ATOMIC_ADD_U32") == 0 && event->change_count) {
        seen->last_change = event->changes[event->change_count - 1];
        assert_string_equal(seen->last_change.name, "v2");
        assert_int_equal(qc_event_read(event, "v2", 0, &seen->v2), QC_OK);
    }
    seen->reentry = qc_gpu_unmap(seen->gpu, 0x1000);
    return ++seen->instruction_count == seen->stop_at;
}

static const char accesses[] = "s_mov_b64 s[2:3], 0x1000\n"
                               "s_load_b32 s4, s[2:3], 4\n"
                               "v_mov_b32 v1, 0\n"
                               "v_add_nc_u32 v3, 5, v0\n"
                               "global_atomic_add_u32 v2, v1, v3, s[2:3] glc\n"
                               "s_mov_b32 exec_lo, 2\n"
                               "global_load_u8 v4, v0, s[2:3] offset:4\n"
                               "scratch_store_b16 off, v3, off offset:6\n"
                               "s_endpgm\n";

static void assert_access(const qc_access_event *got, qc_access_event wanted) {
    const uint64_t found[] = {got->space,     (uint64_t)got->lane, got->size,   got->reads, got->writes,
                              got->is_atomic, got->address,        got->loaded, got->stored};
    const uint64_t right[] = {wanted.space,   (uint64_t)wanted.lane, wanted.size,
                              wanted.reads,   wanted.writes,         wanted.is_atomic,
                              wanted.address, wanted.loaded,         wanted.stored};
    for (size_t i = 0; i < QC_COUNT(found); i++)
        assert_int_equal(found[i], right[i]);
}

static void hooks_get_each_access_and_instruction(void **state) {
    (void)state;
    qc_gpu *gpu = gpu_for("gfx1100");
    uint32_t words[] = {100, 0xaabbccdd};
    record seen = {.gpu = gpu};
    qc_gpu_map_at(gpu, 0x1000, words, sizeof words, 1);
    qc_gpu_on_access(gpu, note_access, &seen);
    qc_gpu_on_instruction(gpu, note_instruction, &seen, QC_WITH_CHANGES);
    qc_launch launch = launch_of(1, 2);
    launch.stack_size = 16;
    qc_module *module = load(gpu, accesses);
    assert_int_equal(qc_module_launch(module, &launch), QC_OK);
    assert_string_equal(qc_gpu_error(gpu), "");
    assert_int_equal(seen.reentry, QC_REFUSED);
    assert_int_equal(seen.instruction_count, 9);
    const qc_access_event wanted[] = {
        {NULL, QC_SPACE_GLOBAL, -1, 4, 1, 0, 0, 0x1004, 0xaabbccdd, 0},
        {NULL, QC_SPACE_GLOBAL, 0, 4, 1, 1, 1, 0x1000, 100, 105},
        {NULL, QC_SPACE_GLOBAL, 1, 4, 1, 1, 1, 0x1000, 105, 111},
        {NULL, QC_SPACE_GLOBAL, 1, 1, 1, 0, 0, 0x1005, 0xcc, 0},
        {NULL, QC_SPACE_SCRATCH, 1, 2, 0, 1, 0, 16 + 6, 0, 6},
    };
    assert_int_equal(seen.access_count, QC_COUNT(wanted));
    for (size_t i = 0; i < QC_COUNT(wanted); i++)
        assert_access(&seen.accesses[i], wanted[i]);
    assert_int_equal(seen.v2, 100);
    assert_int_equal(seen.last_change.lane, 1);
    assert_int_equal(seen.last_change.after, 105);

    qc_gpu_on_access(gpu, NULL, NULL);
    qc_gpu_on_instruction(gpu, NULL, NULL, 0);
    assert_int_equal(qc_module_launch(module, &launch), QC_OK);
    assert_int_equal(seen.instruction_count, 9);
    qc_gpu_free(gpu);
}

static void a_hook_stops_the_launch_at_once(void **state) {
    (void)state;
    qc_gpu *gpu = gpu_for("gfx1100");
    qc_module *module = load(gpu, "s_nop 0\ns_barrier\ns_endpgm");
    const qc_launch launch = launch_of(2, 64);
    for (unsigned stop = 1; stop <= 13; stop++) {
        record seen = {.gpu = gpu, .stop_at = stop};
        qc_gpu_on_instruction(gpu, note_instruction, &seen, 0);
        assert_int_equal(qc_module_launch(module, &launch), stop <= 12 ? QC_CANCELLED : QC_OK);
        assert_int_equal(seen.instruction_count, stop <= 12 ? stop : 12);
    }
    qc_gpu_free(gpu);
}

static int stop_on_third(void *polls) {
    return ++*(unsigned *)polls == 3;
}

/* Group 1 never ends. With two threads, the caller's may be left with nothing to do but wait. */
static void a_poll_stops_an_endless_launch(void **state) {
    (void)state;
    static const char *const engines[] = {"native", "regions", "opcodes", "interp"};
    qc_gpu *gpu = gpu_for("gfx1100");
    for (size_t i = 0; i < 2 * QC_COUNT(engines); i++) {
        unsigned polls = 0;
        qc_gpu_set(gpu, "engine", engines[i / 2]);
        qc_gpu_set(gpu, "jobs", i % 2 ? "2" : "1");
        qc_gpu_set_poll(gpu, stop_on_third, &polls);
        qc_module *module =
            load(gpu, "top: s_add_u32 s5, s5, 1\n s_cmp_lt_u32 s5, 20000\n s_cbranch_scc1 top\n"
                      "s_cmp_eq_u32 s2, 1\n s_cbranch_scc1 top\n s_endpgm");
        const qc_launch launch = launch_of(2, 1);
        assert_int_equal(qc_module_launch(module, &launch), QC_CANCELLED);
        assert_int_equal(polls, 3);
    }
    qc_gpu_free(gpu);
}

/* ---- Resources ---- */

/* The fields are those of LLVM's "User Guide for AMDGPU Backend". */
enum { DENORMALS = 0xf << 16, IEEE = 1 << 23, ROUND_UP = 1 << 12 };
enum { SCRATCH = 1, USER_SGPRS = 1, GROUP_X = 1 << 7, GROUP_Z = 1 << 9, ITEM_Y = 1 << 11, LDS_BLOCKS = 15 };

static qc_stepper *start(qc_module *module, uint32_t rsrc1, uint32_t rsrc2) {
    const uint32_t data[] = {11, 22, 33, 44};
    assert_int_equal(qc_module_set_resources(module, &(qc_resources){rsrc1, rsrc2, data, 4}), QC_OK);
    const qc_launch launch = {.groups = {5, 6, 7}, .threads = {2, 2, 2}};
    return qc_stepper_new(module, &launch, (const uint32_t[]){2, 3, 4}, 0);
}

static void resources_give_the_first_state(void **state) {
    (void)state;
    static const struct {
        const char *isa;
        uint32_t s3, s4, ttmp7, mode, lds;
    } wanted[] = {{"gfx1100", 2, 4, 0, 0x2f1, 2048},
                  {"gfx1201", 0, 0, 4 << 16 | 3, 0xf1, 2048},
                  {"gfx950", 2, 4, 0x3002, 0x2f1, 3840}};
    for (size_t i = 0; i < QC_COUNT(wanted); i++) {
        qc_gpu *gpu = gpu_for(wanted[i].isa);
        qc_module *module = load(gpu, "s_endpgm");
        qc_stepper *stepper = start(module, DENORMALS | IEEE | ROUND_UP,
                                    3 << USER_SGPRS | GROUP_X | GROUP_Z | ITEM_Y | 3 << LDS_BLOCKS);
        assert_non_null(stepper);
        const qc_wave *wave = qc_stepper_wave(stepper);
        assert_memory_equal(wave->sgpr, ((const uint32_t[]){11, 22, 33, wanted[i].s3, wanted[i].s4, 0}), 24);
        assert_int_equal(wave->sgpr[QC_SGPR_TTMP + 7], wanted[i].ttmp7);
        assert_int_equal(wave->vgpr[0][7], 1 << 10 | 1);
        assert_int_equal(wave->mode, wanted[i].mode);
        assert_int_equal(wave->lds_size, wanted[i].lds);
        assert_int_equal(wave->scratch_size, 0);
        qc_stepper_free(stepper);
        stepper = start(module, 0, SCRATCH);
        assert_int_equal(qc_stepper_wave(stepper)->scratch_size, 4096);
        qc_stepper_free(stepper);
        qc_gpu_free(gpu);
    }
}

static void resources_are_checked(void **state) {
    (void)state;
    qc_gpu *gpu = gpu_for("gfx1100");
    qc_module *module = load(gpu, "v_mov_b32 v8, 0\ns_endpgm");
    assert_null(start(module, 0, 5 << USER_SGPRS));
    assert_non_null(strstr(qc_gpu_error(gpu), "counts 5 user SGPRs, but there are 4"));
    qc_launch launch = launch_of(1, 1);
    assert_int_equal(qc_module_set_resources(module, &(qc_resources){0}), QC_OK);
    assert_int_equal(qc_module_launch(module, &launch), QC_FAULTED);
    assert_string_equal(qc_gpu_fault(gpu)->kind, "operand");
    assert_int_equal(qc_module_set_resources(module, &(qc_resources){.rsrc1 = 1}), QC_OK);
    assert_int_equal(qc_module_launch(module, &launch), QC_OK);
    launch.kernarg_address = 0x1000;
    assert_int_equal(qc_module_launch(module, &launch), QC_REFUSED);
    assert_int_equal(qc_module_set_resources(module, NULL), QC_OK);
    assert_int_equal(qc_module_launch(module, &launch), QC_OK);
    qc_gpu_free(gpu);
}

static void a_failed_load_passes_through_later_calls(void **state) {
    (void)state;
    qc_gpu *gpu = qc_gpu_new();
    qc_module *module = qc_module_load(gpu, "empty", "", 0);
    const qc_launch launch = launch_of(1, 1);
    assert_int_equal(qc_module_launch(module, &launch), QC_REFUSED);
    assert_null(qc_module_kernel(module, NULL));
    qc_stepper *stepper = qc_stepper_new(module, &launch, (const uint32_t[]){0, 0, 0}, 0);
    assert_int_equal(qc_stepper_step(stepper), QC_REFUSED);
    assert_int_equal(qc_module_finish(module), QC_REFUSED);
    assert_non_null(strstr(qc_gpu_error(gpu), "the code is empty"));
    qc_gpu_free(gpu);
}

/* Launches share their waves' memory. The reader reaches v20 by an index, and the writers each in their way.
 */
static void no_register_outlives_its_launch(void **state) {
    (void)state;
    static const char *const writers[] = {"v_mov_b32 v20, 7\n s_mov_b32 s50, 7\n s_endpgm",
                                          "s_mov_b32 m0, 19\n v_movreld_b32 v1, 7\n s_endpgm"};
    qc_gpu *gpu = gpu_for("gfx1100");
    const qc_resources eight_vgprs = {0};
    uint32_t out = 1;
    qc_gpu_map_at(gpu, 0x1000, &out, sizeof out, 1);
    const qc_launch launch = launch_of(1, 1);
    for (size_t i = 0; i < QC_COUNT(writers); i++) {
        qc_module *writer = load(gpu, writers[i]);
        qc_module *reader =
            load(gpu, "s_mov_b32 m0, 19\n v_movrels_b32 v2, v1\n v_or_b32 v2, s50, v2\n"
                      "s_mov_b64 s[2:3], 0x1000\n global_store_b32 v0, v2, s[2:3]\n s_endpgm");
        qc_module_set_resources(writer, i ? &eight_vgprs : NULL);
        qc_module_set_resources(reader, &eight_vgprs);
        assert_int_equal(qc_module_launch(writer, &launch), QC_OK);
        assert_int_equal(qc_module_launch(reader, &launch), QC_OK);
        assert_int_equal(out, 0);
    }
    qc_gpu_free(gpu);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(hooks_get_each_access_and_instruction),
                                       cmocka_unit_test(a_hook_stops_the_launch_at_once),
                                       cmocka_unit_test(a_poll_stops_an_endless_launch),
                                       cmocka_unit_test(resources_give_the_first_state),
                                       cmocka_unit_test(resources_are_checked),
                                       cmocka_unit_test(no_register_outlives_its_launch),
                                       cmocka_unit_test(a_failed_load_passes_through_later_calls)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
