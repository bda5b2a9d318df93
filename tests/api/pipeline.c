/* The public API's sessions: trees, values, decoding and proofs. This program is linked with --wrap=calloc,
 * which is where arenas get memory. */
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "qcode/qcode.h"
#include "support/test.h"

static qc_session *session;
static const qc_isa *rdna3, *rdna4;
static atomic_long allocations, failing_allocation = -1, forks;

void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *unreliable_calloc(size_t count, size_t size) __asm__("__wrap_calloc");

void *unreliable_calloc(size_t count, size_t size) {
    return allocations++ == failing_allocation ? NULL : real_calloc(count, size);
}

static void count_fork(void) {
    forks++;
}

static int open_session(void **state) {
    (void)state;
    session = qc_session_new();
    rdna3 = qc_open_isa(session, "core-rdna3", NULL);
    rdna4 = qc_open_isa(session, "core-rdna4", NULL);
    return !rdna3 || !rdna4;
}

static int close_session(void **state) {
    (void)state;
    qc_session_free(session);
    return 0;
}

static const qc_subject *text(const char *code) {
    return qc_open_text(session, rdna4, "mine.qc", code);
}

static void assert_refused(const void *result, const char *words) {
    assert_null(result);
    assert_int_equal(qc_session_result(session), QC_REFUSED);
    if (!strstr(qc_session_error(session), words))
        fail_msg("'%s' is not in '%s'", words, qc_session_error(session));
}

static void a_failure_passes_through_later_calls(void **state) {
    (void)state;
    const qc_isa *isa = qc_open_isa(session, "rdna9", NULL);
    const qc_subject *subject = qc_open_instruction(session, isa, "v_add_f32");
    assert_refused(qc_prove_pair(session, subject, subject, NULL), "'rdna9' is not an imported ISA");
    assert_ptr_equal(qc_open_isa(session, "core-rdna4", NULL), rdna4);
    assert_refused(qc_tree_new(session, NULL, 0, 0), "is NULL");
    assert_null(qc_open_isa(NULL, "core-rdna4", NULL));
}

static void messages_have_places(void **state) {
    (void)state;
    assert_refused(text("D0.u32 = 1U;\r\nD0.u32 = (S0"), "mine.qc:2:");
    const qc_message *message = qc_session_message(session, 0);
    assert_true(message->is_error);
    assert_int_equal(message->line, 2);
    assert_string_equal(message->path, "mine.qc");
    assert_refused(text("D0.u32 = 1U // \xff"), "UTF-8");
    assert_non_null(text("\xef\xbb\xbf"
                         "DO = S0.u32"));
    assert_false(qc_session_message(session, 0)->is_error);
    assert_non_null(qc_session_message(session, 0)->kind);
    assert_null(qc_session_message(session, 9));
}

static void a_tree_outlives_its_subject(void **state) {
    (void)state;
    const qc_subject *subject = text("if S0.u32 > 1U then\n D0.u32 = 32'U(EXEC.u1) endif");
    const qc_tree_node *root = qc_tree_new(session, subject, 64, 0);
    qc_free(subject);
    const qc_tree_node *arm = &root->children[0].children[0], *condition = &arm->children[0];
    assert_string_equal(condition->role, "condition");
    assert_string_equal(condition->text, ">");
    assert_string_equal(condition->children[0].type, "u32");
    assert_int_equal(condition->children[1].column, 13);
    assert_string_equal(qc_tree_print(session, &root->children[0], QC_TREE_PSEUDOCODE),
                        "if S0.u32 > 1U then\n    D0.u32 = 32'U(EXEC.u1)\nendif\n");
    assert_non_null(strstr(qc_tree_print(session, arm, QC_TREE_TYPES), "cast 32'U : u32"));
    assert_refused(qc_tree_print(session, arm, QC_TREE_PSEUDOCODE), "'arm'");
    qc_free(root);

    subject = text("D0.u32 = S0.u32; D0.u32 = S0.f32 << 1U");
    assert_refused(qc_tree_new(session, subject, 0, 0), "mine.qc:1:");
    assert_string_equal(qc_tree_new(session, subject, 0, QC_DESPITE_ERRORS)->children[0].children[1].type,
                        "u32");
    assert_true(qc_session_message(session, 0)->is_error);
    assert_refused(qc_tree_new(session, subject, 48, 0), "48");
    assert_refused(qc_tree_new(session, subject, 0, QC_WITH_TEXT), "flag");
}

static void values_agree_with_the_host(void **state) {
    (void)state;
    const qc_subject *subject = text("D0.u64 = S0.u64 * 64'U(S1.u32)");
    for (uint64_t i = 1, a = 1; i < 100; i++, a = a * 6364136223846793005U + 1) {
        const qc_eval_input inputs[] = {{"S0", NULL, a}, {"s1", NULL, i * i * i}};
        const qc_evaluation *result = qc_eval(session, subject, inputs, 2, 0);
        assert_int_equal(result->output_count, 1);
        assert_int_equal(result->outputs[0].bits, a * i * i * i);
        assert_string_equal(result->outputs[0].type, "b64");
        qc_free(result);
    }
    assert_refused(qc_eval(session, subject, &(qc_eval_input){"S9", "1", 0}, 1, 0), "S9");
    subject = text("declare x : 32'U; if S0.u32 == 1U then x = 7U endif; D0.u32 = x");
    assert_null(qc_eval(session, subject, NULL, 0, 0));
    assert_int_equal(qc_session_result(session), QC_NO_VALUE);
    assert_int_equal(qc_eval(session, subject, &(qc_eval_input){"S0", "1", 0}, 1, 0)->outputs[0].bits, 7);
}

/* The words are what llvm-mc gives for the lines beside them. */
static void decoding_goes_on_after_bad_bytes(void **state) {
    (void)state;
    const uint32_t words[] = {
        0xca100101, 0x01000102, /* v_dual_mov_b32 v1, v1 :: v_dual_mov_b32 v0, v2 */
        0xffffffff,             /* no instruction */
        0xbfa0fffc,             /* s_branch -4 */
        0xdc6a0000,             /* half of a global_store_b32 */
    };
    const qc_isa *isa = qc_open_isa(session, "gfx1101", NULL);
    const qc_machine_code *code = qc_decode_code(session, isa, 0, words, sizeof words, QC_WITH_TEXT);
    assert_int_equal(code->count, 4);
    const qc_machine_instruction *dual = &code->instructions[0], *branch = &code->instructions[2];
    assert_string_equal(dual->text, "v_dual_mov_b32 v1, v1 :: v_dual_mov_b32 v0, v2");
    assert_int_equal(dual->op_count, 2);
    assert_int_equal(dual->ops[1].fields->s0.index, 2);
    assert_string_equal(dual->ops[1].operands[1].value, "v2");
    assert_non_null(code->instructions[1].problem);
    assert_true(branch->has_target && branch->target == 0 && branch->offset == 12 && !branch->problem);
    assert_non_null(code->instructions[3].problem);
    assert_int_equal(qc_decode_code(session, isa, 64, NULL, 0, QC_WITH_TEXT)->count, 0);
}

static void a_counterexample_replays(void **state) {
    (void)state;
    const qc_subject *sides[] = {qc_open_instruction(session, rdna3, "v_max_f32"),
                                 qc_open_instruction(session, rdna4, "v_max_num_f32")};
    for (int isolated = 0; isolated < 2; isolated++) {
        const qc_proof *proof =
            qc_prove_pair(session, sides[0], sides[1], &(qc_proof_options){.isolated = isolated});
        assert_int_equal(proof->verdict, QC_PROOF_DIFFERENT);
        assert_non_null(strstr(proof->report, "core-rdna4:V_MAX_NUM_F32"));
        const qc_proof_counterexample *example = proof->basis->counterexample;
        assert_int_not_equal(example->outputs[0][0].bits, example->outputs[1][0].bits);
        for (unsigned side = 0; side < 2; side++) {
            const qc_evaluation *result =
                qc_eval(session, sides[side], example->inputs, example->input_count, proof->basis->flags);
            assert_string_equal(result->outputs[0].hex, example->outputs[side][0].hex);
        }
        const qc_proof_options faulty = {.assume = "S0.u32 <", .isolated = isolated};
        assert_refused(qc_prove_pair(session, sides[0], sides[1], &faulty), "assume:1:");
        assert_int_equal(qc_session_message(session, 0)->line, 1);
    }
}

static int stop_on_third(void *polls) {
    return ++*(unsigned *)polls == 3;
}

/* No solver shows in any reasonable time that 64-bit products distribute over a split operand. */
static void a_hard_proof_times_out_or_is_cancelled(void **state) {
    (void)state;
    const qc_subject *a = text("D0.u64 = S0.u64 * S1.u64");
    const qc_subject *b = text("D0.u64 = (S0.u64 & S2.u64) * S1.u64 + (S0.u64 & ~S2.u64) * S1.u64");
    for (int isolated = 0; isolated < 2; isolated++) {
        const qc_proof *proof =
            qc_prove_pair(session, a, b, &(qc_proof_options){.timeout = 0.05, .isolated = isolated});
        assert_int_equal(proof->verdict, QC_PROOF_UNKNOWN);
        assert_non_null(strstr(proof->basis->reason, "timed out"));
        assert_null(proof->printed);
        unsigned polls = 0;
        qc_session_set_poll(session, stop_on_third, &polls);
        assert_null(qc_prove_pair(session, a, b, &(qc_proof_options){.timeout = -1, .isolated = isolated}));
        assert_int_equal(qc_session_result(session), QC_CANCELLED);
        qc_session_set_poll(session, NULL, NULL);
    }
}

/* One of each call. Returns false as soon as memory has run out. */
static bool use_everything(qc_session *own) {
    const qc_isa *isa = qc_open_isa(own, "core-rdna4", NULL);
    const qc_subject *a = qc_open_text(own, isa, NULL, "D0.u32 = S0.u32 + S1.u32 - (S0.u32 & S1.u32)");
    if (!a || !qc_list_isa(own, isa) || !qc_tree_print(own, qc_tree_new(own, a, 0, 0), QC_TREE_TYPES))
        return false;
    const qc_evaluation *result = qc_eval(own, a, &(qc_eval_input){"S1", "9", 0}, 1, 0);
    if (!result)
        return false;
    assert_int_equal(result->outputs[0].bits, 9);
    const qc_proof_options options = {.solver_only = 1};
    const qc_proof *proof = qc_prove_pair(own, a, qc_open_instruction(own, isa, "v_or_b32"), &options);
    if (proof && proof->verdict == QC_PROOF_UNKNOWN) {
        assert_non_null(strstr(proof->basis->reason, "out of memory"));
        return true;
    }
    assert_true(!proof || proof->verdict == QC_PROOF_EQUIVALENT);
    return proof != NULL;
}

static size_t bytes_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static void memory_may_run_out_at_any_allocation(void **state) {
    (void)state;
    enum { SLACK = 64 << 10 };
    qc_session *first = qc_session_new();
    allocations = 0;
    assert_true(use_everything(first));
    qc_session_free(first);
    long count = allocations, step = test_is_exhaustive() ? 1 : 1 + count / 25;
    size_t before = bytes_in_use();
    for (long failing = 0; failing < count; failing += step) {
        qc_session *own = qc_session_new();
        allocations = 0;
        failing_allocation = failing;
        if (!use_everything(own))
            assert_string_equal(qc_session_error(own), "qcode: error: out of memory");
        failing_allocation = -1;
        assert_true(use_everything(own));
        qc_session_free(own);
    }
    print_message("%ld allocations, %+ld bytes\n", count, (long)(bytes_in_use() - before));
    assert_in_range(bytes_in_use(), 0, before + SLACK);
}

static void freed_results_leave_nothing(void **state) {
    (void)state;
    const qc_subject *add = qc_open_instruction(session, rdna4, "v_add_f32");
    size_t before = 0;
    for (int i = 0; i < 1000; i++) {
        if (i == 10)
            before = bytes_in_use();
        const qc_subject *own = text("D0.u32 = S0.u32");
        qc_free(qc_eval(session, add, NULL, 0, 0));
        qc_free(qc_tree_new(session, own, 0, 0));
        qc_free(own);
        assert_null(qc_open_instruction(session, rdna4, "no"));
    }
    assert_in_range(bytes_in_use(), 0, before + 4096);
}

static void nothing_has_forked(void **state) {
    (void)state;
    assert_int_equal(forks, 0);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

int main(void) {
    pthread_atfork(count_fork, NULL, NULL);
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_failure_passes_through_later_calls),
                                       cmocka_unit_test(messages_have_places),
                                       cmocka_unit_test(a_tree_outlives_its_subject),
                                       cmocka_unit_test(values_agree_with_the_host),
                                       cmocka_unit_test(decoding_goes_on_after_bad_bytes),
                                       cmocka_unit_test(a_counterexample_replays),
                                       cmocka_unit_test(a_hard_proof_times_out_or_is_cancelled),
                                       cmocka_unit_test(memory_may_run_out_at_any_allocation),
                                       cmocka_unit_test(freed_results_leave_nothing),
                                       cmocka_unit_test(nothing_has_forked)};
    return cmocka_run_group_tests(tests, open_session, close_session);
}
