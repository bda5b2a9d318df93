/* The runs over an instruction. The first measures its operands and finds its errors. The second makes its
 * program, or records its types. */
#include <string.h>

#include "ir/idioms.h"
#include "lower/amd/amd.h"

void qc_fix(qc_lower_options *options, qc_location location, uint64_t value) {
    options->fixed[location] = true;
    options->values[location] = value;
}

void qc_fix_fields(qc_lower_options *options, const qc_instruction *instruction) {
    for (qc_location field = 0, operand; field < QC_LOCATION_COUNT; field++)
        if (qc_locations[field].kind == QC_LOCATION_FIELD && !qc_is_number_of(field, &operand))
            qc_fix(options, field, qc_field_read(instruction, field));
}

const char *qc_support_name(qc_level support) {
    static const char *const names[] = {"none", "host", "approximate", "exact"};
    return names[support];
}

const qc_value_gap *qc_gap_in(const qc_lowered *lowered) {
    qc_arena *scratch = qc_arena_new();
    const qc_value_gap *why = NULL;
    qc_term_list used = qc_program_terms(scratch, &lowered->program);
    for (size_t i = 0; i < used.count && !why; i++) {
        qc_operation operation = qc_node_of(lowered->program.terms, used.items[i])->operation;
        for (size_t j = 0; (operation == QC_UNDEFINED || operation == QC_OPAQUE) && j < lowered->notes.count;
             j++)
            if (lowered->notes.items[j].kind == QC_NOTE_UNKNOWN &&
                lowered->notes.items[j].term == used.items[i])
                why = &lowered->notes.items[j].gap;
    }
    qc_arena_free(scratch);
    return why;
}

const char *qc_unknown_in(const qc_lowered *lowered) {
    const qc_value_gap *gap = qc_gap_in(lowered);
    return gap ? gap->text : NULL;
}

bool qc_writes_nothing(const qc_lowered *checked) {
    const qc_signature *signature = &checked->signature;
    return !checked->reason && !signature->writes && !signature->stores && checked->support != QC_LEVEL_HOST;
}

qc_level qc_support_of(const qc_lowered *lowered, const char **reason) {
    *reason = lowered->reason ? lowered->reason : qc_unknown_in(lowered);
    return *reason ? QC_LEVEL_NONE : lowered->support;
}

static bool uses_correction(const qc_run *run) {
    return run->options->reading == QC_READING_CORRECTED && run->subject->correction;
}

/* Whether the corpus says what the instruction does in either reading, so that its text is not run. */
static bool has_stand_in(const qc_subject *subject) {
    return qc_definition_for(subject, "INSTEAD_OF_TEXT") != NULL;
}

/* The condition has operands of its own, so that the views it takes do not change what the text means. */
static void run_condition(qc_run *run) {
    qc_signature *signature = &run->result->signature, own = *signature;
    if (!run->checking && run->options->condition_operands)
        memcpy(signature->operands, run->options->condition_operands, sizeof signature->operands);
    run->place = run->text_place = run->options->condition->place; /* so that a lone field counts as read */
    run->in_condition = true;
    qc_origin code = run->frame->code;
    run->frame->code = QC_CODE_PRINTED; /* it is the user's, whoever wrote the text */
    qc_term holds = qc_truth(run, qc_evaluate_expression(run, run->options->condition));
    run->frame->code = code;
    run->in_condition = false;
    if (signature->writes != own.writes || signature->stores != own.stores)
        qc_reject(run, "an assumption must change nothing");
    if (run->checking)
        return;
    run->result->condition = holds;
    *signature = own;
    memset(run->machine, 0, sizeof run->machine);
}

static void run_text(qc_run *run) {
    qc_frame text;
    run->stack_start = (uintptr_t)__builtin_frame_address(0);
    qc_begin_steps(run);
    run->outlines = (qc_map){.arena = run->arena};
    run->callees = (qc_map){.arena = run->arena};
    run->path = run->result->enabled = qc_constant(run->terms, 1, 1);
    qc_frame_init(run, &run->corpus, NULL, QC_CODE_CORPUS);
    qc_frame_init(run, &text, NULL, qc_code_of(run, run->subject));
    text.own_text = true;
    run->branches.value = qc_integer(run, 0);
    run->frame = &run->corpus;
    if (run->measuring) {
        qc_begin_signature(run);
    } else if (!run->checking) {
        run->result->enabled = qc_truth(run, qc_setting(run, "LANE_ENABLED"));
        qc_term saturates = qc_truth(run, qc_setting(run, "SATURATES"));
        run->saturates = qc_is(run->terms, saturates, 0) ? QC_NO_TERM : saturates;
        if (run->options->counts)
            qc_call_hook(run, "count_instruction", NULL, 0);
    }
    run->frame = &text;
    if (run->options->condition)
        run_condition(run);
    if (has_stand_in(run->subject))
        qc_call_hook(run, "INSTEAD_OF_TEXT", NULL, 0);
    else
        qc_run_body(run, run->result->body);
    qc_report_unread(run, 0);
    if (run->warns && !run->subject->entry && qc_writes_nothing(run->result))
        qc_warning_at(run->diagnostics, (qc_place){.source = run->subject->printed.items[0]},
                      QC_WARNING_NO_EFFECT, "this text writes nothing: a result goes to %s",
                      qc_result_places);
    run->frame = &run->corpus;
    run->text_place = (qc_place){0};
    if (run->measuring) {
        qc_finish_signature(run);
    } else if (!run->checking && !run->failed) {
        qc_finish_writes(run);
        qc_finish_accesses(run);
        qc_replace_idioms(run->result_arena, &run->result->program);
    }
}

/* A run of the whole text, to start. `start` has what all runs of it share. */
static qc_run *new_run(const qc_run *start) {
    qc_run *run = qc_copy(start->arena, start, sizeof *start);
    run->result->support = QC_LEVEL_EXACT;
    qc_use_text_of(run, run->subject);
    return run;
}

static void measure(const qc_run *start, bool warns) {
    qc_run *run = new_run(start);
    run->checking = run->measuring = true;
    run->warns = warns;
    run->terms = qc_terms_new(run->arena, run->result->program.terms->lanes);
    run_text(run);
}

/* It changes nothing of the result but the tree. After an error, it types the text as far as that. */
static void record_types(qc_run start) {
    qc_lowered *result = start.result, copy = {.body = result->body, .signature = result->signature};
    qc_diagnostics repeated = {.arena = start.arena};
    if (result->reason)
        start.diagnostics = &repeated;
    start.result = &copy;
    qc_run *run = new_run(&start);
    run->checking = run->typing = true;
    run->terms = qc_terms_new(run->arena, result->program.terms->lanes);
    run_text(run);
    if (!result->reason)
        result->reason = copy.reason;
}

static void make_program(const qc_run *start) {
    qc_run *run = new_run(start);
    run->terms = run->result->program.terms;
    run->used = QC_NEW_ARRAY(run->arena, bool, run->subject->isa->sections.count);
    run_text(run);
}

/* Parses the text. The run's `arena` is new. */
static qc_run begin(qc_arena *arena, const qc_subject *subject, const qc_lower_options *options, bool checks,
                    qc_diagnostics *diagnostics) {
    qc_arena *scratch = qc_arena_new();
    if (!diagnostics)
        diagnostics = qc_copy(scratch, &(qc_diagnostics){.arena = scratch}, sizeof *diagnostics);
    unsigned lanes = options->lanes ? options->lanes : subject->isa->features.narrowest_wave;
    qc_lowered *result = QC_NEW(arena, qc_lowered);
    result->program = (qc_program){.name = subject->name,
                                   .terms = options->terms ? options->terms : qc_terms_new(arena, lanes)};
    qc_run start = {.arena = scratch,
                    .result_arena = arena,
                    .subject = subject,
                    .options = options,
                    .diagnostics = diagnostics,
                    .result = result,
                    .covers = qc_known_sections(scratch, subject->isa, options->reading)};
    /* A syntax error that a correction mends must not stop a comparison of the corrected readings. */
    bool is_known_fault = !checks && subject->correction && !uses_correction(&start);
    qc_diagnostics faults = {.arena = scratch};
    if (options->body)
        result->body = options->body;
    else if (has_stand_in(subject) && !checks)
        result->body = QC_NEW(arena, qc_body);
    else
        result->body =
            qc_subject_parse(arena, subject, options->reading, is_known_fault ? &faults : diagnostics);
    if (faults.errors)
        result->reason = qc_format(arena, "its pseudocode has a syntax error: %s", qc_first_error(&faults));
    else if (!result->body)
        result->reason = "its pseudocode has a syntax error";
    else if (!uses_correction(&start) && subject->printed.count == 0 && !has_stand_in(subject))
        result->reason = "it has no pseudocode";
    if (options->signature)
        result->signature = *options->signature;
    return start;
}

static qc_lowered *finish(const qc_run *start, bool has_program) {
    qc_lowered *result = start->result;
    if (result->reason || !has_program) {
        result->program = (qc_program){.name = start->subject->name, .terms = result->program.terms};
        result->timing = (qc_timing){0};
        result->enabled = qc_constant(result->program.terms, 1, 1);
    }
    if (result->reason)
        result->support = QC_LEVEL_NONE;
    qc_arena_free(start->arena);
    return result;
}

qc_lowered *qc_check(qc_arena *arena, const qc_subject *subject, const qc_lower_options *options,
                     qc_diagnostics *diagnostics) {
    const qc_run start = begin(arena, subject, options, true, diagnostics);
    if (start.result->reason)
        return finish(&start, false);
    if (options->types)
        qc_forget_types(start.result->body);
    measure(&start, true);
    if (options->types)
        record_types(start);
    return finish(&start, false);
}

qc_lowered *qc_lower_subject(qc_arena *arena, const qc_subject *subject, const qc_lower_options *options,
                             qc_diagnostics *diagnostics) {
    const qc_run start = begin(arena, subject, options, false, diagnostics);
    start.result->evidence = qc_grounds_of_text(arena, subject, options->reading);
    if (!start.result->reason && !options->signature)
        measure(&start, false);
    if (!start.result->reason)
        make_program(&start);
    return finish(&start, true);
}
