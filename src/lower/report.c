/* What a run tells its caller besides the program: errors, warnings, notes and assumptions. */
#include "lower/run.h"

qc_value qc_give_up(qc_run *run, const char *reason) {
    if (!run->failed)
        run->result->reason = qc_string(run->result_arena, reason);
    run->failed = true;
    return qc_integer(run, 1);
}

qc_value qc_reject(qc_run *run, const char *format, ...) {
    if (run->failed)
        return qc_integer(run, 1);
    va_list arguments;
    va_start(arguments, format);
    const char *message = qc_format_list(run->arena, format, arguments);
    va_end(arguments);
    qc_place place = run->place;
    if (run->text_place.source && place.source && place.source != run->text_place.source) {
        message = qc_format(run->arena, "%s (in %s:%u)", message, place.source->path, qc_place_line(place));
        place = run->text_place;
    }
    qc_error_at(run->diagnostics, place, "%s", message);
    return qc_give_up(run, message);
}

static size_t memory_held(const qc_run *run) {
    const qc_arena *of_terms = run->terms->arena;
    return qc_arena_size(run->arena) + qc_arena_size(run->result_arena) +
           (of_terms == run->arena || of_terms == run->result_arena ? 0 : qc_arena_size(of_terms));
}

void qc_begin_steps(qc_run *run) {
    run->first_request = run->terms->requests;
    run->first_term = run->terms->nodes.count;
    run->first_memory = memory_held(run);
}

void qc_count_step(qc_run *run) {
    if (++run->steps > QC_MOST_STEPS)
        qc_reject(run, "unrolling takes more than the limit of %d steps", QC_MOST_STEPS);
    else if (run->terms->requests - run->first_request > QC_MOST_OPERATIONS)
        qc_reject(run, "unrolling takes more than the limit of %d operations", QC_MOST_OPERATIONS);
    else if (run->terms->nodes.count - run->first_term > QC_MOST_TERMS)
        qc_reject(run, "unrolling makes more than the limit of %d terms", QC_MOST_TERMS);
    else if (run->result->program.accesses.count > QC_MOST_ACCESSES)
        qc_reject(run, "unrolling makes more than the limit of %d accesses", QC_MOST_ACCESSES);
    else if (memory_held(run) - run->first_memory > QC_MOST_LOWERING_MEMORY)
        qc_reject(run, "unrolling takes more than the limit of %d MiB", QC_MOST_LOWERING_MEMORY >> 20);
}

void qc_warn(qc_run *run, qc_warning warning, const char *message) {
    if (!run->warns || !run->frame->own_text || run->failed || run->warned.count > QC_MOST_WARNINGS)
        return;
    for (size_t i = 0; i < run->warned.count; i++)
        if (run->warned.items[i] == run->place.offset)
            return;
    QC_PUSH(run->arena, &run->warned, run->place.offset);
    if (run->warned.count > QC_MOST_WARNINGS)
        message = qc_format(run->arena, "%s. Past the limit of %d warnings, no more are shown", message,
                            QC_MOST_WARNINGS);
    qc_add_warning(run->diagnostics, run->place, warning, message);
}

void qc_add_note(qc_run *run, qc_note note) {
    if (!run->checking)
        QC_PUSH(run->result_arena, &run->result->notes, note);
}

void qc_remember(qc_run *run, qc_strings *list, const char *text) {
    qc_add_once(run->result_arena, list, text);
}

const qc_value_gap qc_unassigned_bits = {QC_GAP_UNASSIGNED_BITS, NULL,
                                         "some bits of a variable are never assigned"};

qc_value qc_unknown(qc_run *run, qc_type type, const qc_value_gap *why) {
    qc_wide bits = qc_wide_new(run->terms, type.width);
    qc_value_gap kept = {.text = ""};
    if (why && !run->checking)
        kept = (qc_value_gap){why->kind, why->name ? qc_string(run->result_arena, why->name) : NULL,
                              qc_string(run->result_arena, why->text)};
    for (unsigned i = 0; i < qc_wide_limbs(bits); i++) {
        qc_term limb = qc_undefined(run->terms, qc_wide_limb_width(bits, i));
        *qc_wide_limb(&bits, i) = limb;
        qc_add_note(run,
                    (qc_note){.kind = QC_NOTE_UNKNOWN, .place = run->text_place, .term = limb, .gap = kept});
    }
    return qc_typed(type, bits);
}

static void use_correction(qc_run *run, const qc_section *correction) {
    qc_sections *used = &run->result->corrections;
    for (size_t i = 0; i < used->count; i++)
        if (used->items[i] == correction)
            return;
    QC_PUSH(run->result_arena, used, correction);
}

static void remember_assumptions(qc_run *run, const qc_section *section) {
    static const char *const keys[] = {"assumes", "given"};
    for (size_t i = 0; i < QC_COUNT(keys); i++)
        if (qc_section_has(section, keys[i]))
            qc_remember(run, &run->result->assumptions, qc_section_value(run->arena, section, keys[i]));
}

void qc_use_definitions(qc_run *run, size_t section) {
    if (run->checking || run->used[section])
        return;
    run->used[section] = true;
    const qc_section *definitions = run->subject->isa->sections.items[section];
    remember_assumptions(run, definitions);
    qc_weigh_definitions(run->result_arena, &run->result->evidence, run->subject, definitions);
}

void qc_use_text_of(qc_run *run, const qc_subject *subject) {
    if (run->options->reading == QC_READING_CORRECTED && !subject->isa->is_core) {
        const qc_sections amendments = qc_amendments_of(run->arena, subject);
        for (size_t i = 0; i < amendments.count; i++)
            use_correction(run, amendments.items[i]);
    }
    const qc_section *origin = qc_subject_origin(subject, run->options->reading);
    if (!origin)
        return;
    if (origin == subject->correction)
        use_correction(run, origin);
    remember_assumptions(run, origin);
}

qc_origin qc_code_of(const qc_run *run, const qc_subject *subject) {
    return qc_subject_origin(subject, run->options->reading) ? QC_CODE_CORRECTION : QC_CODE_PRINTED;
}

qc_value qc_undefined_name(qc_run *run, qc_warning_kind kind, const char *name) {
    qc_value_gap *why = QC_NEW(run->arena, qc_value_gap);
    if (kind == QC_WARNING_EARLY_READ)
        *why = (qc_value_gap){QC_GAP_EARLY_READ, name,
                              qc_format(run->arena, "'%s' is read before it is assigned", name)};
    else
        why->text = qc_format(run->arena, "'%s' is never defined", name);
    if (run->frame->code != QC_CODE_PRINTED)
        return qc_reject(run, "%s", why->text);
    qc_warn(run, (qc_warning){.kind = kind, .name = name}, why->text);
    qc_value value = qc_unknown(run, qc_integer_type(QC_TYPE_BITS, 64), why);
    value.undefined = why;
    value.shapeless = true;
    return value;
}
