/* What only the C API shows of a launch: a module's life over several launches, and grids in work-items. */
#include <string.h>

#include "base/text.h"
#include "qcode/qcode.h"
#include "support/test.h"

#define OUTPUT UINT64_C(0x5000)

static const char descriptor[] = ".rodata\n.p2align 6\n.amdhsa_kernel %s\n"
                                 ".amdhsa_user_sgpr_dispatch_id 1\n.amdhsa_wavefront_size32 1\n"
                                 ".amdhsa_next_free_vgpr %u\n.amdhsa_next_free_sgpr 8\n.end_amdhsa_kernel\n";

static const char entry[] = "  - {.name: %s, .symbol: %s.kd, .kind: %s, .kernarg_segment_size: 0,\n"
                            "     .group_segment_fixed_size: 0, .private_segment_fixed_size: 0,\n"
                            "     .kernarg_segment_align: 4, .wavefront_size: 32, .sgpr_count: 8,\n"
                            "     .vgpr_count: 8, .max_flat_workgroup_size: 64}\n";

/* Appends the digit in v3 to the decimal number at OUTPUT. */
static const char append_digit[] = "s_mov_b64 s[4:5], 0x5000\n"
                                   "global_load_b32 v1, v0, s[4:5]\n"
                                   "v_mad_u32_u24 v1, v1, 10, v3\n"
                                   "global_store_b32 v0, v1, s[4:5]\n"
                                   "s_endpgm\n";

typedef struct {
    const char *name, *kind;
    const char *code; /* sets v3 */
    unsigned vgprs;
} kernel;

typedef struct {
    qc_gpu *gpu;
    uint32_t output[4];
} fixture;

static int open_gpu(void **state) {
    fixture *f = *state = test_calloc(1, sizeof *f);
    f->gpu = qc_gpu_new();
    return qc_gpu_set(f->gpu, "isa", "gfx1100") ||
           qc_gpu_map_at(f->gpu, OUTPUT, f->output, sizeof f->output, 1);
}

static int close_gpu(void **state) {
    fixture *f = *state;
    qc_gpu_free(f->gpu);
    test_free(f);
    return 0;
}

static qc_module *load_text(const fixture *f, const char *text) {
    qc_module *module = qc_module_load(f->gpu, "text", text, strlen(text));
    assert_string_equal(qc_gpu_error(f->gpu), "");
    return module;
}

static qc_module *load_kernels(const fixture *f, const kernel *kernels, size_t count) {
    qc_text text = {.arena = qc_arena_new()};
    for (size_t i = 0; i < count; i++) {
        qc_text_format(&text, ".text\n.p2align 8\n%s: %s\n%s", kernels[i].name, kernels[i].code,
                       append_digit);
        qc_text_format(&text, descriptor, kernels[i].name, kernels[i].vgprs);
    }
    qc_text_add(&text, ".amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels:\n");
    for (size_t i = 0; i < count; i++)
        qc_text_format(&text, entry, kernels[i].name, kernels[i].name, kernels[i].kind);
    qc_text_add(&text, ".end_amdgpu_metadata\n");
    qc_module *module = load_text(f, qc_text_string(&text));
    qc_arena_free(text.arena);
    return module;
}

static qc_module *load_with_init_and_fini(const fixture *f, const char *init, const char *normal) {
    const kernel kernels[] = {
        {"last", "fini", "v_mov_b32 v3, 9", 8}, {"work", "normal", normal, 8}, {"first", "init", init, 8}};
    return load_kernels(f, kernels, QC_COUNT(kernels));
}

static qc_result launch_one(qc_module *module, const char *name) {
    return qc_module_launch(module, &(qc_launch){.kernel = name, .groups = {1, 1, 1}, .threads = {1, 1, 1}});
}

static void init_and_fini_run_once(void **state) {
    fixture *f = *state;
    qc_module *module = load_with_init_and_fini(f, "v_mov_b32 v3, 1", "v_mov_b32 v3, 5");
    assert_int_equal(launch_one(module, "absent"), QC_REFUSED);
    assert_int_equal(f->output[0], 0);
    assert_int_equal(launch_one(module, NULL), QC_OK);
    assert_int_equal(launch_one(module, NULL), QC_OK);
    assert_int_equal(qc_module_finish(module), QC_OK);
    assert_int_equal(launch_one(module, NULL), QC_REFUSED);
    assert_non_null(strstr(qc_gpu_error(f->gpu), "finished"));
    qc_module_free(module);
    assert_int_equal(f->output[0], 1559);
}

static void freeing_finishes_and_keeps_the_last_error(void **state) {
    fixture *f = *state;
    qc_module *module = load_with_init_and_fini(f, "v_mov_b32 v3, 1", "v_mov_b32 v3, 5");
    assert_int_equal(launch_one(module, NULL), QC_OK);
    assert_int_equal(launch_one(module, "absent"), QC_REFUSED);
    qc_module_free(module);
    assert_int_equal(f->output[0], 159);
    assert_non_null(strstr(qc_gpu_error(f->gpu), "no kernel 'absent'"));
}

static void nothing_runs_after_a_fault(void **state) {
    fixture *f = *state;
    qc_module *module = load_with_init_and_fini(f, "s_trap 2", "v_mov_b32 v3, 5");
    const qc_launch launch = {.groups = {1, 1, 1}, .threads = {1, 1, 1}};
    assert_null(qc_stepper_new(module, &launch, (const uint32_t[]){0, 0, 0}, 0));
    assert_string_equal(qc_gpu_fault(f->gpu)->kernel, "first");
    assert_int_equal(launch_one(module, NULL), QC_REFUSED);
    qc_module_free(module);
    assert_int_equal(f->output[0], 0);

    module = load_with_init_and_fini(f, "v_mov_b32 v3, 1", "s_trap 2");
    assert_int_equal(launch_one(module, NULL), QC_FAULTED);
    qc_module_free(module);
    assert_int_equal(f->output[0], 1);
}

static void dispatches_are_numbered(void **state) {
    fixture *f = *state;
    qc_module *module = load_kernels(f, &(kernel){"k", "normal", "v_add_nc_u32 v3, 1, s0", 8}, 1);
    for (int i = 0; i < 3; i++)
        assert_int_equal(launch_one(module, NULL), QC_OK);
    assert_int_equal(f->output[0], 123);
}

static void shared_code_is_held_to_each_kernels_registers(void **state) {
    fixture *f = *state;
    const kernel kernels[] = {{"large", "normal", "v_mov_b32 v12, 7\nv_mov_b32 v3, v12", 16},
                              {"small", "normal", "s_branch large", 8}};
    qc_module *module = load_kernels(f, kernels, QC_COUNT(kernels));
    assert_int_equal(launch_one(module, "large"), QC_OK);
    assert_int_equal(launch_one(module, "small"), QC_FAULTED);
    assert_string_equal(qc_gpu_fault(f->gpu)->kind, "operand");
    assert_int_equal(launch_one(module, "large"), QC_OK);
    assert_int_equal(f->output[0], 77);
}

static void a_grid_may_end_in_a_partial_group(void **state) {
    fixture *f = *state;
    qc_module *module = load_text(f, "s_mov_b64 s[6:7], 0x5000\n"
                                     "v_lshlrev_b32 v1, 2, s2\n"
                                     "v_mov_b32 v2, 1\n"
                                     "global_atomic_add_u32 v1, v2, s[6:7]\n"
                                     "s_endpgm\n");
    const qc_launch launch = {.threads = {64, 1, 1}};
    const uint32_t grid[] = {133, 1, 1}, last[] = {2, 0, 0};
    assert_int_equal(qc_module_launch_grid(module, &launch, grid), QC_OK);
    assert_memory_equal(f->output, ((const uint32_t[]){64, 64, 5, 0}), sizeof f->output);
    assert_int_equal(qc_module_launch_grid(module, &launch, (const uint32_t[]){1, 0, 1}), QC_REFUSED);

    assert_null(qc_stepper_new_grid(module, &launch, grid, last, 1));
    qc_stepper *stepper = qc_stepper_new_grid(module, &launch, grid, last, 0);
    assert_non_null(stepper);
    assert_int_equal(qc_stepper_wave(stepper)->sgpr[QC_SGPR_EXEC], 0x1f);
    qc_stepper_free(stepper);
}

static void an_atomic_needs_aligned_host_bytes(void **state) {
    fixture *f = *state;
    assert_int_equal(qc_gpu_unmap(f->gpu, OUTPUT), QC_OK);
    assert_int_equal(qc_gpu_map_at(f->gpu, OUTPUT, (uint8_t *)f->output + 1, 8, 1), QC_OK);
    qc_module *module = load_text(f, "s_mov_b64 s[4:5], 0x5000\n"
                                     "v_mov_b32 v1, 1\n"
                                     "global_atomic_add_u32 v0, v1, s[4:5]\n"
                                     "s_endpgm\n");
    const qc_launch launch = {.groups = {1, 1, 1}, .threads = {1, 1, 1}};
    assert_int_equal(qc_module_launch(module, &launch), QC_FAULTED);
    assert_non_null(strstr(qc_gpu_error(f->gpu), "the host's bytes there must be aligned"));
    assert_int_equal(f->output[0], 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_gpu, close_gpu)

int main(void) {
    const struct CMUnitTest tests[] = {TEST(init_and_fini_run_once),
                                       TEST(freeing_finishes_and_keeps_the_last_error),
                                       TEST(nothing_runs_after_a_fault),
                                       TEST(dispatches_are_numbered),
                                       TEST(shared_code_is_held_to_each_kernels_registers),
                                       TEST(a_grid_may_end_in_a_partial_group),
                                       TEST(an_atomic_needs_aligned_host_bytes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
