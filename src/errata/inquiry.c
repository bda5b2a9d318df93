/* Testing comes first, then decision diagrams, then Z3 with the floats uninterpreted, then Z3 with only a
 * quotient's size known, and last Z3 with everything spelt out. */
#include "errata/inquiry.h"

#include "eval/interpret.h"
#include "ir/build.h"
#include "prove/model_inputs.h"
#include "prove/testing.h"
#include "smt/diagram.h"

enum { SHRINKING_TRIES = 150 };

bool qc_inquiry_lower_again(const qc_audit *audit, qc_miter *inquiry, qc_lower_options options) {
    options.reading = audit->reading;
    options.default_modifiers = true;
    options.terms = inquiry->terms;
    inquiry->lowered[1] = qc_lower_subject(audit->arena, audit->subject, &options, NULL);
    inquiry->programs[1] = inquiry->lowered[1]->program;
    return !inquiry->lowered[1]->reason;
}

qc_miter *qc_inquiry_new(const qc_audit *audit, qc_lower_options options) {
    unsigned lanes = options.lanes ? options.lanes : audit->subject->isa->features.narrowest_wave;
    qc_miter *inquiry = QC_NEW(audit->arena, qc_miter);
    *inquiry = (qc_miter){audit->arena,
                          QC_NEW(audit->arena, qc_prove_options),
                          {audit->subject, audit->subject},
                          .terms = qc_terms_new(audit->arena, lanes)};
    if (!qc_inquiry_lower_again(audit, inquiry, options))
        return NULL;
    inquiry->lowered[0] = inquiry->lowered[1];
    inquiry->programs[0] = inquiry->programs[1];
    inquiry->enabled = inquiry->lowered[0]->enabled;
    inquiry->assumption = qc_constant(inquiry->terms, 1, 1);
    return inquiry;
}

/* Z3 takes minutes over a float division, though a branch often depends only on the quotient's size. So this
 * gives any float that agrees with two facts. Of normal operands, the quotient's exponent is the difference
 * of theirs, give or take one, if that is well in range. With a zero, infinite or NaN operand, the quotient
 * is one of those too. */
static qc_term loosen_quotient(qc_terms *terms, qc_term original, const qc_node *node, void *found) {
    (void)original;
    if (node->operation != QC_FLOAT_DIVIDE)
        return QC_NO_TERM;
    *(bool *)found = true;
    unsigned width = node->width, fraction = width == 16 ? 10 : width == 32 ? 23 : 52;
    uint64_t top = qc_mask(width - 1 - fraction);
    qc_term any = qc_undefined(terms, width), exponents[3], special[3];
    const qc_term floats[] = {node->operands[0], node->operands[1], any};
    qc_term normal = qc_constant(terms, 1, 1);
    for (size_t i = 0; i < QC_COUNT(floats); i++) {
        exponents[i] =
            qc_resize(terms, qc_extract(terms, floats[i], fraction, width - 1 - fraction), 16, false);
        qc_term is_zero = qc_binary_with(terms, QC_EQUAL, qc_extract(terms, floats[i], 0, width - 1), 0);
        special[i] = qc_or(terms, is_zero, qc_binary_with(terms, QC_EQUAL, exponents[i], top));
        qc_term above_denormal = qc_binary_with(terms, QC_SUBTRACT, exponents[i], 1);
        normal =
            i < 2 ? qc_and(terms, normal, qc_binary_with(terms, QC_BELOW, above_denormal, top - 1)) : normal;
    }
    qc_term least =
        qc_binary_with(terms, QC_ADD, qc_binary(terms, QC_SUBTRACT, exponents[0], exponents[1]), top / 2 - 1);
    normal = qc_and(terms, normal,
                    qc_binary_with(terms, QC_BELOW, qc_binary_with(terms, QC_SUBTRACT, least, 1), top - 3));
    qc_term near = qc_binary_with(terms, QC_BELOW, qc_binary(terms, QC_SUBTRACT, exponents[2], least), 3);
    qc_term sample = qc_binary_with(terms, QC_SHIFT_LEFT, qc_resize(terms, least, width, false), fraction);
    qc_term of_special = qc_select(terms, special[2], any, qc_constant(terms, width, 0));
    qc_term otherwise = qc_select(terms, qc_or(terms, special[0], special[1]), of_special, any);
    return qc_select(terms, normal, qc_select(terms, near, any, sample), otherwise);
}

static qc_answer solve(const qc_miter *inquiry, qc_term term, bool abstract) {
    return qc_solve(inquiry->arena, inquiry->terms, term,
                    (qc_solve_options){abstract, abstract, QC_AUDIT_EFFORT, QC_AUDIT_MILLISECONDS, NULL, 0});
}

static bool is_never_when_loosened(const qc_miter *inquiry, qc_term term) {
    /* An undefined value is the same in all lanes, so it cannot stand for quotients that several compute. */
    qc_term_list used = qc_reachable(inquiry->arena, inquiry->terms, &term, 1);
    for (size_t i = 0; i < used.count; i++) {
        qc_operation operation = qc_node_of(inquiry->terms, used.items[i])->operation;
        if (operation == QC_BALLOT || operation == QC_READ_LANE)
            return false;
    }
    bool divides = false;
    qc_rebuild(inquiry->terms, inquiry->terms, &term, 1, loosen_quotient, &divides);
    return divides && solve(inquiry, term, false).finding == QC_NEVER;
}

static bool is_found_by_testing(const qc_miter *inquiry, qc_term term, bool natively, qc_answer *answer) {
    qc_search *search = qc_search_new(inquiry, term);
    bool found = qc_search_next(search, natively, &answer->model);
    qc_search_free(search);
    answer->finding = found ? QC_SOMETIMES : answer->finding;
    return found;
}

qc_answer qc_inquire(const qc_miter *inquiry, qc_term term) {
    qc_answer answer = {.finding = QC_NEVER};
    if (qc_is(inquiry->terms, term, 0) || is_found_by_testing(inquiry, term, false, &answer))
        return answer;
    if (qc_diagrams_rule_out(inquiry->terms, term, QC_AUDIT_EFFORT / 8))
        return answer;
    answer = solve(inquiry, term, true);
    if (answer.finding == QC_NEVER || answer.finding == QC_SOMETIMES ||
        is_found_by_testing(inquiry, term, true, &answer))
        return answer;
    if (is_never_when_loosened(inquiry, term))
        return (qc_answer){.finding = QC_NEVER};
    return solve(inquiry, term, false);
}

/* ---- Witnesses ---- */

typedef struct {
    const qc_miter *inquiry;
    qc_term term;
    qc_showing showing;
    qc_interpreter *interpreters[2];
} trial;

static qc_state *run_side(const trial *test, qc_arena *arena, unsigned side, const qc_state_values *inputs) {
    const qc_miter *inquiry = test->inquiry;
    qc_state *state = qc_state_of_values(arena, inquiry->subjects[side], inquiry->lowered[side], inputs);
    if (state)
        state->status = qc_interpret(test->interpreters[side], state->wave, &state->instruction);
    return state && state->status < QC_FAULT_MEMORY ? state : NULL;
}

static bool outputs_differ(const qc_state *a, const qc_state *b) {
    const qc_state_values first = qc_state_results(a), second = qc_state_results(b);
    for (size_t i = 0; i < first.count; i++) {
        const qc_state_value *other = qc_value_named(&second, &first.items[i].name);
        if (!other || !qc_values_equal(&first.items[i], other))
            return true;
    }
    return first.count != second.count;
}

static bool shows(const qc_state_values *inputs, void *context) {
    const trial *test = context;
    qc_arena *scratch = qc_arena_new();
    const qc_state *state = run_side(test, scratch, 0, inputs);
    bool shown = state != NULL;
    switch (test->showing) {
    case QC_SHOW_TERM_SET:
        shown = shown && qc_interpreter_value(test->interpreters[0], test->term, state->lane);
        break;
    case QC_SHOW_UNDEFINED_RESULT: shown = shown && qc_interpreter_met_unknown(test->interpreters[0]); break;
    case QC_SHOW_SIDES_PART: {
        const qc_state *other = shown ? run_side(test, scratch, 1, inputs) : NULL;
        shown = other && !qc_interpreter_met_unknown(test->interpreters[0]) && outputs_differ(state, other);
        break;
    }
    }
    qc_arena_free(scratch);
    return shown;
}

static const qc_named_values *outputs_of(const qc_audit *audit, const qc_state *state) {
    const qc_state_values results = qc_state_results(state);
    return qc_witness_values(audit, &results);
}

static qc_witness *describe_run(const qc_audit *audit, const trial *test, const qc_state_values *inputs) {
    qc_witness *witness = qc_witness_new(audit, qc_values_as_text(audit->arena, inputs));
    const qc_state *state = run_side(test, audit->arena, 0, inputs);
    if (!qc_interpreter_met_unknown(test->interpreters[0])) {
        for (size_t i = 0; i < inputs->count; i++)
            inputs->items[i].type = qc_state_type(state, &inputs->items[i].name);
        witness->floats = qc_values_as_floats(audit->arena, inputs);
        witness->outputs = outputs_of(audit, state);
    }
    if (test->showing == QC_SHOW_SIDES_PART)
        witness->wanted = outputs_of(audit, run_side(test, audit->arena, 1, inputs));
    return witness;
}

static qc_witness *witness_of(const qc_audit *audit, trial *test, const qc_model *model) {
    bool masks[QC_OPERAND_COUNT];
    for (size_t i = 0; i < QC_OPERAND_COUNT; i++)
        masks[i] = test->inquiry->lowered[0]->signature.operands[i].mask;
    for (qc_model_extent extent = QC_MODEL_AS_LANE_ZERO; extent <= QC_MODEL_WHOLE_WAVE; extent++) {
        qc_state_values inputs =
            qc_model_inputs(audit->arena, test->inquiry->terms, model, extent, masks, NULL);
        if (!shows(&inputs, test))
            continue;
        qc_shrink_inputs(audit->arena, &inputs, run_side(test, audit->arena, 0, &inputs), SHRINKING_TRIES,
                         shows, test);
        return describe_run(audit, test, &inputs);
    }
    return NULL;
}

qc_witness *qc_find_witness(qc_audit *audit, const qc_miter *inquiry, qc_check_kind check, qc_term term,
                            qc_showing showing) {
    term = qc_and(inquiry->terms, term, inquiry->enabled);
    qc_answer answer = qc_inquire(inquiry, term);
    if (answer.finding == QC_NEVER)
        return NULL;
    trial test = {inquiry, term, showing, {0}};
    for (unsigned side = 0; side < 2; side++)
        test.interpreters[side] = qc_interpreter_new(audit->arena, &inquiry->programs[side]);
    if (showing == QC_SHOW_TERM_SET)
        qc_interpreter_watch(test.interpreters[0], test.term);
    qc_witness *witness = answer.finding == QC_UNDECIDED ? NULL : witness_of(audit, &test, &answer.model);
    if (!witness)
        qc_report_undecided(audit, check,
                            answer.finding == QC_UNDECIDED ? answer.reason
                                                           : "the input that was found did not replay");
    return witness;
}
