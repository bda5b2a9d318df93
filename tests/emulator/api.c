/* The public API from C. The machine code is what llvm-mc gives for the lines
 * beside it. */
#include <string.h>

#include "qcode/qcode.h"
#include "support/test.h"

/* Stores each work-item's id plus s2 at s[0:1], four words to a group whose number is in s3. */
static const uint32_t raw_code[] = {
    0x84038403,             /* s_lshl_b32 s3, s3, 4 */
    0x4a020002,             /* v_add_nc_u32_e32 v1, s2, v0 */
    0x30000082,             /* v_lshlrev_b32_e32 v0, 2, v0 */
    0x4a000003,             /* v_add_nc_u32_e32 v0, s3, v0 */
    0xdc6a0000, 0x00000100, /* global_store_b32 v0, v1, s[0:1] */
    0xbfb00000,             /* s_endpgm */
};

static const char exchange[] = "v_lshlrev_b32 v1, 2, v0\n"
                               "ds_store_b32 v1, v0\n"
                               "s_barrier\n"
                               "v_xor_b32 v1, 128, v1\n"
                               "ds_load_b32 v2, v1\n"
                               "s_endpgm\n";

static int open_gpu(void **state) {
    *state = qc_gpu_new();
    return (int)qc_gpu_set(*state, "isa", "gfx1100");
}

static int close_gpu(void **state) {
    qc_gpu_free(*state);
    return 0;
}

static qc_result launch_raw(qc_module *module, const uint32_t *out, uint32_t groups) {
    const uint32_t sgprs[] = {(uint32_t)(uintptr_t)out, (uint32_t)((uintptr_t)out >> 32), 100};
    const qc_registers registers = {sgprs, 3, QC_GROUP_ID_X, QC_DEFAULT_MODE};
    return qc_module_launch(
        module, &(qc_launch){.groups = {groups, 1, 1}, .threads = {4, 1, 1}, .registers = &registers});
}

static void runs_raw_code_on_host_memory(void **state) {
    uint32_t out[8] = {0};
    qc_module *module = qc_module_load_raw(*state, "raw", raw_code, sizeof raw_code);
    assert_non_null(module);
    assert_int_equal(qc_gpu_map(*state, out, sizeof out, 1), QC_OK);
    assert_int_equal(launch_raw(module, out, 2), QC_OK);
    assert_memory_equal(out, ((const uint32_t[]){100, 101, 102, 103, 100, 101, 102, 103}), sizeof out);
    assert_null(qc_gpu_fault(*state));
    qc_module_free(module);
}

static void stays_inside_mapped_ranges(void **state) {
    uint32_t out[8] = {0};
    qc_module *module = qc_module_load_raw(*state, "raw", raw_code, sizeof raw_code);
    assert_int_equal(qc_gpu_map(*state, out, 6 * sizeof *out, 1), QC_OK);
    assert_int_equal(launch_raw(module, out, 2), QC_FAULTED);
    const qc_fault *fault = qc_gpu_fault(*state);
    assert_string_equal(fault->kind, "memory");
    assert_string_equal(fault->instruction, "GLOBAL_STORE_B32");
    assert_string_equal(fault->message, qc_gpu_error(*state));
    assert_int_equal(fault->address, (uintptr_t)&out[6]);
    assert_int_equal(fault->group[0], 1);
    assert_int_equal(fault->lane, 2);
    assert_int_equal(out[6], 0);

    assert_int_equal(launch_raw(module, out, 1), QC_OK);
    assert_int_equal(qc_gpu_unmap(*state, (uintptr_t)out), QC_OK);
    assert_int_equal(launch_raw(module, out, 1), QC_FAULTED);
    assert_int_equal(qc_gpu_map(*state, out, sizeof out, 0), QC_OK);
    assert_int_equal(launch_raw(module, out, 1), QC_FAULTED);
    assert_non_null(strstr(qc_gpu_error(*state), "read-only"));
}

static void takes_the_callers_kernarg_segment(void **state) {
    static const char text[] = "s_load_b64 s[2:3], s[0:1], 8\n"
                               "v_mov_b32 v1, 7\n"
                               "global_store_b32 v0, v1, s[2:3]\n"
                               "s_endpgm\n";
    uint32_t out = 0;
    uint64_t segment[] = {0, 0x5000};
    qc_module *module = qc_module_load(*state, "text", text, strlen(text));
    assert_int_equal(qc_gpu_map_at(*state, 0x5000, &out, sizeof out, 1), QC_OK);
    assert_int_equal(qc_gpu_map_at(*state, 0x1000, segment, sizeof segment, 0), QC_OK);
    const qc_launch launch = {.groups = {1, 1, 1}, .threads = {1, 1, 1}, .kernarg_address = 0x1000};
    assert_int_equal(qc_module_launch(module, &launch), QC_OK);
    assert_int_equal(out, 7);
}

static uint64_t read_register(qc_stepper *stepper, const char *name, uint32_t lane) {
    uint64_t value = 0;
    assert_int_equal(qc_stepper_read(stepper, name, lane, &value), QC_OK);
    return value;
}

static void steps_a_wave_through_a_barrier(void **state) {
    qc_module *module = qc_module_load(*state, "exchange", exchange, strlen(exchange));
    const qc_launch launch = {.groups = {2, 3, 1}, .threads = {60, 1, 1}};
    assert_null(qc_stepper_new(module, &launch, (const uint32_t[]){0, 0, 0}, 2));
    qc_stepper *stepper = qc_stepper_new(module, &launch, (const uint32_t[]){1, 2, 0}, 1);
    assert_non_null(stepper);
    assert_int_equal(read_register(stepper, "s3", 0), 2);
    assert_int_equal(read_register(stepper, "exec", 0), 0x0fffffff);
    uint64_t start = read_register(stepper, "pc", 0), ignored;
    assert_int_equal(qc_stepper_step(stepper), QC_OK);
    assert_int_equal(read_register(stepper, "pc", 0), start + 4);
    assert_int_equal(read_register(stepper, "v1", 3), 35 * 4);
    qc_stepper_wave(stepper)->vgpr[1][3] = 41 * 4;
    for (int i = 0; i < 4; i++)
        assert_int_equal(qc_stepper_step(stepper), QC_OK);
    assert_int_equal(read_register(stepper, "v2", 2), 2);
    assert_int_equal(read_register(stepper, "v2", 3), 9);
    assert_int_equal(qc_stepper_step(stepper), QC_ENDED);
    assert_int_equal(qc_stepper_step(stepper), QC_ENDED);
    assert_int_equal(qc_stepper_read(stepper, "v2", 32, &ignored), QC_REFUSED);
    assert_int_equal(qc_stepper_read(stepper, "s999", 0, &ignored), QC_REFUSED);
    qc_stepper_free(stepper);
}

static void refuses_bad_calls(void **state) {
    char bytes[16] = {0};
    assert_int_equal(qc_gpu_set(*state, "speed", "1"), QC_REFUSED);
    assert_int_equal(qc_gpu_set(*state, "jobs", "0"), QC_REFUSED);
    assert_int_equal(qc_gpu_map(*state, bytes + 4, 8, 1), QC_OK);
    assert_string_equal(qc_gpu_error(*state), "");
    assert_int_equal(qc_gpu_map(*state, bytes, 5, 1), QC_REFUSED);
    assert_int_equal(qc_gpu_map(*state, bytes + 11, 1, 1), QC_REFUSED);
    assert_int_equal(qc_gpu_map(*state, bytes, 4, 1), QC_OK);
    assert_int_equal(qc_gpu_map_at(*state, UINT64_MAX - 3, bytes, 8, 1), QC_REFUSED);
    assert_int_equal(qc_gpu_unmap(*state, (uintptr_t)bytes + 1), QC_REFUSED);
    qc_module *module = qc_module_load_raw(*state, "raw", raw_code, sizeof raw_code);
    assert_int_equal(qc_module_launch(module, &(qc_launch){0}), QC_REFUSED);
    assert_int_equal(qc_gpu_set(*state, "isa", NULL), QC_OK);
    assert_null(qc_module_load_raw(*state, "raw", raw_code, sizeof raw_code));
    assert_non_null(strstr(qc_gpu_error(*state), "'isa'"));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_gpu, close_gpu)

int main(void) {
    const struct CMUnitTest tests[] = {TEST(runs_raw_code_on_host_memory), TEST(stays_inside_mapped_ranges),
                                       TEST(takes_the_callers_kernarg_segment),
                                       TEST(steps_a_wave_through_a_barrier), TEST(refuses_bad_calls)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
