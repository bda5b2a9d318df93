/* The public API's evaluation. It uses the interpreter, which gives one value sooner than LLVM can compile.
 */
#include "qcode/eval.h"

#include <inttypes.h>

#include "api/subject.h"
#include "lower/grounds.h"

typedef struct {
    qc_held_subject *held;
    const qc_eval_input *inputs;
    uint32_t input_count, flags;
} eval_request;

static bool read_inputs(const eval_request *request, qc_named_values *values, qc_diagnostics *diagnostics) {
    for (uint32_t i = 0; i < request->input_count; i++) {
        const qc_eval_input *input = &request->inputs[i];
        if (!input->name)
            return qc_error(diagnostics, "input %u has no name", i + 1);
        const char *text =
            input->text ? input->text : qc_format(diagnostics->arena, "0x%" PRIx64, input->bits);
        QC_PUSH(diagnostics->arena, values, (qc_named_value){input->name, text});
    }
    return true;
}

const qc_eval_output *qc_show_values(qc_arena *arena, const qc_state_values *values) {
    qc_eval_output *shown = QC_NEW_ARRAY(arena, qc_eval_output, values->count);
    for (size_t i = 0; i < values->count; i++) {
        const qc_state_value *value = &values->items[i];
        shown[i] =
            (qc_eval_output){.name = qc_string(arena, qc_name_text(arena, &value->name)),
                             .hex = qc_value_hex(arena, value),
                             .type = value->type.kind == QC_TYPE_NONE ? "" : qc_type_name(arena, value->type),
                             .bits = (uint64_t)value->bits->words[1] << 32 | value->bits->words[0]};
    }
    return shown;
}

static qc_evaluation *evaluation_of(qc_session *session, const qc_state *state) {
    qc_state_values values = qc_state_results(state);
    qc_evaluation *result = qc_result_new(session, sizeof *result);
    *result = (qc_evaluation){.outputs = qc_show_values(qc_result_arena(result), &values),
                              .output_count = (uint32_t)values.count,
                              .status = state->status,
                              .support = state->lowered->support,
                              .evidence = state->lowered->evidence.level};
    return result;
}

/* A runner is half updated if its work is abandoned. So it belongs to the call's scratch while it works, and
 * goes back to its subject only afterwards. */
static void *evaluate(qc_session *session, const void *context, qc_diagnostics *diagnostics) {
    const eval_request *request = context;
    qc_named_values inputs = {0};
    if (!qc_check_flags(request->flags, QC_AS_PRINTED, diagnostics) ||
        !read_inputs(request, &inputs, diagnostics))
        return NULL;
    qc_reading reading = qc_reading_of(request->flags);
    qc_kept_runner *place = &request->held->runners[reading], taken = *place;
    *place = (qc_kept_runner){0};
    if (!taken.arena) {
        taken.arena = qc_arena_new();
        taken.runner = qc_runner_new(taken.arena, NULL, reading);
    }
    qc_arena_adopt(diagnostics->arena, taken.arena);
    bool has_no_value;
    const qc_state *state = qc_runner_run(taken.runner, diagnostics->arena, &request->held->subject, &inputs,
                                          &has_no_value, diagnostics);
    qc_arena_adopt(qc_result_arena(request->held), taken.arena);
    *place = taken;
    if (state)
        return evaluation_of(session, state);
    if (has_no_value)
        qc_session_stop(session, QC_NO_VALUE, NULL);
    return NULL;
}

const qc_evaluation *qc_eval(qc_session *session, const qc_subject *subject, const qc_eval_input *inputs,
                             uint32_t input_count, uint32_t flags) {
    if (!subject || (input_count && !inputs))
        return qc_session_lacks(session);
    eval_request request = {(qc_held_subject *)subject, inputs, input_count, flags};
    return qc_session_make_result(session, evaluate, &request);
}

static void *find_support(qc_session *session, const void *context, qc_diagnostics *diagnostics) {
    const eval_request *request = context;
    if (!qc_check_flags(request->flags, QC_AS_PRINTED, diagnostics))
        return NULL;
    const qc_subject *subject = &request->held->subject;
    const qc_lower_options options = {.reading = qc_reading_of(request->flags)};
    const qc_lowered *lowered = qc_lower_subject(diagnostics->arena, subject, &options, NULL);
    const qc_grounds grounds = qc_grounds_of_opcode(diagnostics->arena, subject, options.reading, lowered);
    const char *reason;
    qc_support *found = qc_result_new(session, sizeof *found);
    *found = (qc_support){.level = qc_support_of(lowered, &reason), .evidence = grounds.level};
    if (reason)
        found->reason = qc_string(qc_result_arena(found), reason);
    if (grounds.reason)
        found->evidence_reason = qc_string(qc_result_arena(found), grounds.reason);
    return found;
}

const qc_support *qc_find_support(qc_session *session, const qc_subject *subject, uint32_t flags) {
    if (!subject)
        return qc_session_lacks(session);
    eval_request request = {.held = (qc_held_subject *)subject, .flags = flags};
    return qc_session_make_result(session, find_support, &request);
}

const char *qc_evidence_name(qc_evidence evidence) {
    return evidence <= QC_EVIDENCE_MEASURED ? qc_evidence_word(evidence) : NULL;
}
