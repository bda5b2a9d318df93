/* The helper's side of api/helper.h. That process has one thread, so it may fork workers. */
#include "api/helper.h"
#include "asm/llvm/disassemble.h"
#include "prove/behaviour.h"
#include "prove/diff.h"

static qc_diff_options options_of(const qc_helper_request *question) {
    return (qc_diff_options){.prove = {.solver_only = question->solver_only,
                                       .milliseconds = question->milliseconds,
                                       .forks = true},
                             .jobs = question->jobs};
}

static const qc_subject *receive_subject(qc_arena *arena, const qc_isa *isa, const qc_sent_subject *sent) {
    if (!sent->text)
        return qc_subject_of(arena, isa, &isa->manual->entries.items[sent->entry]);
    qc_source *source = QC_NEW(arena, qc_source);
    *source = (qc_source){.path = sent->path, .text = sent->text, .first_line = 1};
    return qc_subject_of_source(arena, isa, source);
}

const qc_comparison *qc_compare_as_asked(qc_arena *arena, const qc_subject *a, const qc_subject *b,
                                         const qc_helper_request *question, const qc_interrupt *in_process,
                                         qc_diagnostics *diagnostics) {
    qc_prove_options options = options_of(question).prove;
    options.forks = !in_process;
    options.interrupt = in_process;
    qc_strings assumptions = {0};
    if (question->assumption)
        QC_PUSH(arena, &assumptions, question->assumption);
    if (!qc_read_assumptions(arena, "assume", &assumptions, &options, diagnostics))
        return NULL;
    return qc_compare(arena, a, b, &options, diagnostics);
}

static void answer_proof(qc_arena *arena, const qc_helper_request *question, const qc_isa *const *isas,
                         qc_helper_reply *reply) {
    const qc_subject *a = receive_subject(arena, isas[0], &question->subjects[0]);
    const qc_subject *b = receive_subject(arena, isas[1], &question->subjects[1]);
    const qc_comparison *comparison = qc_compare_as_asked(arena, a, b, question, NULL, &reply->diagnostics);
    if (comparison)
        QC_PUSH(arena, &reply->comparisons, *comparison);
}

static void answer_texts(qc_arena *arena, const qc_helper_request *question, const qc_isa *isa,
                         qc_helper_reply *reply) {
    const uint8_t *code = (const uint8_t *)question->code.bytes;
    QC_LIST(qc_disassembly) all = {0};
    for (size_t at = 0; at < question->code.length; at += 1U + code[at])
        QC_PUSH(arena, &all, (qc_disassembly){code + at + 1, code[at], NULL});
    if (isa->target)
        qc_disassemble(arena, isa->target, question->lanes, all.items, all.count);
    for (size_t i = 0; i < all.count; i++)
        QC_PUSH(arena, &reply->texts, all.items[i].text);
}

static qc_comparisons diff_of(qc_arena *arena, const qc_isa *a, const qc_isa *b,
                              const qc_diff_options *options) {
    if (!qc_are_of_two_vendors(a, b))
        return qc_diff(arena, a, b, options);
    const qc_porting_table table = qc_diff_by_behaviour(arena, a, b, options);
    qc_comparisons comparisons = {0};
    for (size_t i = 0; i < table.rows.count; i++)
        QC_PUSH(arena, &comparisons, table.rows.items[i].comparison);
    return comparisons;
}

static void answer(qc_arena *arena, const qc_helper_request *question, qc_helper_reply *reply) {
    const qc_isa *isas[2];
    if (!qc_receive_isas(arena, question, isas, &reply->diagnostics))
        return;
    const qc_diff_options options = options_of(question);
    switch (question->kind) {
    case QC_ASK_PROOF: answer_proof(arena, question, isas, reply); break;
    case QC_ASK_DIFF: reply->comparisons = diff_of(arena, isas[0], isas[1], &options); break;
    case QC_ASK_TEXTS: answer_texts(arena, question, isas[0], reply); break;
    }
}

void qc_answer_library(const char *bytes, size_t size, qc_text *out) {
    qc_helper_request question = {0};
    qc_packer packer = qc_packer_from(out->arena, bytes, size);
    qc_pack_question(&packer, &question);
    qc_helper_reply reply = {.diagnostics = {.arena = out->arena}};
    answer(out->arena, &question, &reply);
    qc_write_reply(&reply, out);
}
