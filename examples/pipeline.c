/* Parses a text, prints its types, proves it equal to an instruction, and runs a kernel that has that
 * instruction. pipeline.py does the same in Python.
 *
 *     cc pipeline.c $(pkg-config --cflags --libs qcode)
 */
#include <qcode/qcode.h>
#include <stdio.h>
#include <string.h>

static const char kernel[] = "s_load_b64 s[2:3], s[0:1], 0\n"
                             "v_lshlrev_b32 v1, v0, 3\n"
                             "v_lshlrev_b32 v0, 2, v0\n"
                             "s_waitcnt lgkmcnt(0)\n"
                             "global_store_b32 v0, v1, s[2:3]\n"
                             "s_endpgm\n";

static void print_types(qc_session *session, const qc_tree_node *node) {
    if (node->type && node->child_count) {
        const char *text = qc_tree_print(session, node, QC_TREE_PSEUDOCODE);
        printf("%s : %s\n", text ? text : "?", node->type);
    }
    for (uint32_t i = 0; i < node->child_count; i++)
        print_types(session, &node->children[i]);
}

static int parse_and_prove(qc_session *session) {
    const qc_isa *isa = qc_open_isa(session, "core-rdna3", NULL);
    const qc_subject *mine = qc_open_text(session, isa, "mine.qc", "D0.u32 = S1.u32 << S0[4 : 0]");
    const qc_tree_node *root = qc_tree_new(session, mine, 0, 0);
    if (!root)
        return 0;
    print_types(session, root);
    const qc_proof *proof =
        qc_prove_pair(session, mine, qc_open_instruction(session, isa, "v_lshlrev_b32"), NULL);
    if (proof)
        puts(qc_proof_verdict_name(proof->verdict));
    return proof != NULL;
}

static int run(qc_gpu *gpu) {
    uint32_t out[4] = {0}, *address = out;
    if (qc_gpu_set(gpu, "isa", "gfx1100") != QC_OK || qc_gpu_map(gpu, out, sizeof out, 1) != QC_OK)
        return 0;
    qc_module *module = qc_module_load(gpu, "shifts.s", kernel, strlen(kernel));
    const qc_argument argument = {(const void *)&address, sizeof address};
    const qc_launch launch = {
        .groups = {1, 1, 1}, .threads = {4, 1, 1}, .arguments = &argument, .argument_count = 1};
    if (qc_module_launch(module, &launch) != QC_OK)
        return 0;
    printf("%u %u %u %u\n", out[0], out[1], out[2], out[3]);
    return 1;
}

int main(void) {
    qc_session *session = qc_session_new();
    qc_gpu *gpu = qc_gpu_new();
    const char *error = NULL;
    if (!parse_and_prove(session))
        error = qc_session_error(session);
    else if (!run(gpu))
        error = qc_gpu_error(gpu);
    if (error)
        fprintf(stderr, "%s\n", error);
    qc_gpu_free(gpu);
    qc_session_free(session);
    return error != NULL;
}
