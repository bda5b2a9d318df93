/* The public API's proofs of two pieces of assembly. */
#include <string.h>

#include "api/proving.h"
#include "base/encoding.h"
#include "base/file.h"
#include "prove/pair/pair.h"
#include "report/sequences.h"

static qc_named_lanes show_value(const qc_wave_value *value) {
    return (qc_named_lanes){value->name, value->text, value->lanes,
                            value->wave_lanes ? value->wave_lanes : 1};
}

static const qc_sequence_counterexample *show_example(qc_arena *arena, const qc_sequence_example *example) {
    qc_sequence_counterexample *shown = QC_NEW(arena, qc_sequence_counterexample);
    qc_named_lanes *inputs = QC_NEW_ARRAY(arena, qc_named_lanes, example->inputs.count);
    for (size_t i = 0; i < example->inputs.count; i++)
        inputs[i] = show_value(&example->inputs.items[i]);
    shown->inputs = inputs;
    shown->input_count = (uint32_t)example->inputs.count;
    shown->output_count = (uint32_t)example->differences.count;
    for (unsigned side = 0; side < 2; side++) {
        qc_named_lanes *outputs = QC_NEW_ARRAY(arena, qc_named_lanes, example->differences.count);
        for (size_t i = 0; i < example->differences.count; i++)
            outputs[i] = show_value(&example->differences.items[i].values[side]);
        shown->outputs[side] = outputs;
        shown->parts_at[side] = example->parts_at[side].text;
        shown->lines[side] = example->parts_at[side].line;
    }
    return shown;
}

static qc_sequence_proof show_verdict(qc_arena *arena, const qc_sequence_verdict *result) {
    qc_text report = {.arena = arena};
    qc_describe_sequences(result, &report);
    const qc_verdict *verdict = &result->verdict;
    return (qc_sequence_proof){
        .verdict = qc_public_verdict(verdict->kind),
        .method = qc_method_name(verdict->method),
        .reason = verdict->reason,
        .counterexample = result->example ? show_example(arena, result->example) : NULL,
        .assumes = verdict->assumes.items,
        .assumption_count = (uint32_t)verdict->assumes.count,
        .evidence = verdict->evidence ? qc_evidence_word(verdict->evidence->level) : NULL,
        .evidence_reason = verdict->evidence ? verdict->evidence->reason : NULL,
        .report = qc_text_string(&report)};
}

typedef struct {
    const qc_assembly *given[2];
    qc_sequence_options options;
} request;

typedef struct {
    qc_arena *arena;
    qc_assembly_side sides[2];
    qc_pair_options options;
    qc_diagnostics *diagnostics;
    const qc_sequence_verdict *verdict;
} proving;

static bool read_side(qc_session *session, const request *asked, unsigned side, proving *self) {
    qc_diagnostics *diagnostics = self->diagnostics;
    const qc_assembly *given = asked->given[side];
    static const char *const names[] = {"a.s", "b.s"};
    const char *path = given->name ? given->name : names[side];
    const char *text =
        qc_bytes_to_text(qc_string(diagnostics->arena, given->text), strlen(given->text), path, diagnostics);
    self->sides[side] =
        (qc_assembly_side){.path = path, .text = text, .gpu = given->gpu, .function = given->function};
    if (!text || !qc_choose_gpu(self->sides, side, diagnostics))
        return false;
    const qc_targets targets = qc_targets_load(diagnostics->arena, asked->options.corpus);
    self->sides[side].isa = qc_session_isa(session, self->sides[side].gpu, asked->options.corpus, &targets);
    return self->sides[side].isa != NULL;
}

static void prove(void *context) {
    proving *self = context;
    self->verdict = qc_prove_sequences(self->arena, self->sides, &self->options, self->diagnostics);
}

static void *prove_assembly(qc_session *session, const void *context, qc_diagnostics *diagnostics) {
    const request *asked = context;
    const qc_sequence_options *options = &asked->options;
    qc_sequence_proof *proof = qc_result_new(session, sizeof *proof);
    proving work = {.arena = qc_result_arena(proof),
                    .options = {.lanes = options->lanes,
                                .outputs = options->outputs,
                                .mode = options->mode,
                                .any_nan = options->any_nan,
                                .unroll = options->unroll,
                                .solver_only = options->solver_only,
                                .interrupt = &session->interrupt},
                    .diagnostics = diagnostics};
    if (options->assume)
        QC_PUSH(diagnostics->arena, &work.options.assumptions, options->assume);
    if (!qc_take_timeout(options->timeout, &work.options.milliseconds, diagnostics) ||
        !read_side(session, asked, 0, &work) || !read_side(session, asked, 1, &work) ||
        !qc_prove_on_thread(session, prove, &work) || !work.verdict)
        return NULL;
    *proof = show_verdict(work.arena, work.verdict);
    return proof;
}

const qc_sequence_proof *qc_prove_assembly(qc_session *session, const qc_assembly *a, const qc_assembly *b,
                                           const qc_sequence_options *options) {
    if (!a || !b || !a->text || !b->text)
        return qc_session_lacks(session);
    const request asked = {{a, b}, options ? *options : (qc_sequence_options){0}};
    return qc_session_make_result(session, prove_assembly, &asked);
}
