/* A call of another instruction, such as v_max_f32(a, b). An instruction is more than its text: the corpus
 * gives it bindings and float rules by its name and format. So while the callee runs, its own sections hold,
 * and they too see the arguments as S0, S1 and S2. */
#include "lower/amd/amd.h"

static bool is_corrected(const qc_run *run, const qc_subject *subject) {
    return run->options->reading == QC_READING_CORRECTED && subject->correction;
}

static const qc_callee *find_callee(qc_run *run, const qc_entry *entry) {
    const char *key = qc_format(run->arena, "%s %s", entry->name, entry->format);
    qc_callee *callee = qc_map_get(&run->callees, key);
    if (callee)
        return callee;
    const qc_isa *isa = run->subject->isa;
    callee = QC_NEW(run->arena, qc_callee);
    callee->subject = qc_subject_of(run->result_arena, isa, entry);
    callee->covers = qc_known_sections(run->arena, isa, run->options->reading);
    if (is_corrected(run, callee->subject) || callee->subject->printed.count > 0)
        callee->body = qc_subject_parse(run->arena, callee->subject, run->options->reading, run->diagnostics);
    qc_map_put(&run->callees, key, callee);
    return callee;
}

/* The bits of a float after the input flush of one instruction. NULL stands for the subject itself. */
static qc_term flushed_by(qc_run *run, const qc_callee *instruction, qc_value value) {
    const qc_callee *present = run->callee;
    run->callee = instruction;
    qc_term bits = qc_flushed(run, qc_typed(value.type, value.bits)).bits.low;
    run->callee = present;
    return bits;
}

/* A float that one instruction has flushed still needs another's flush, unless the two have the same rule. */
static qc_value handed_over(qc_run *run, qc_value value, const qc_callee *from, const qc_callee *to) {
    if (run->checking || !qc_type_is_float(value.type))
        return value;
    if (value.origin) {
        qc_value origin = handed_over(run, *value.origin, from, to);
        value.origin = qc_copy(run->arena, &origin, sizeof origin);
        value.flushed &= origin.flushed;
    } else if (value.flushed) {
        value.flushed = flushed_by(run, from, value) == flushed_by(run, to, value);
    }
    return value;
}

qc_value qc_refuse_callee(qc_run *run, const char *need) {
    return qc_give_up(run, qc_format(run->arena, "it calls %s, which needs %s, and a call gives only values",
                                     run->callee->subject->name, need));
}

qc_value qc_missing_operand(qc_run *run, const char *name) {
    qc_value_gap *why = QC_NEW(run->arena, qc_value_gap);
    why->text =
        qc_format(run->arena, "%s reads %s, which its call does not give", run->callee->subject->name, name);
    qc_value value = qc_unknown(run, qc_integer_type(QC_TYPE_BITS, 64), why);
    value.undefined = why;
    value.shapeless = true;
    return value;
}

bool qc_read_for_callee(qc_run *run, qc_location location, qc_value *value) {
    qc_location operand;
    bool is_number = qc_is_number_of(location, &operand);
    /* The number only says which operand is meant: amd/vgpr.c makes sure that no result depends on it. */
    if (run->names_register && is_number && qc_has_role(operand, QC_ROLE_PASSED)) {
        *value = qc_term_value(run, QC_TYPE_BITS, qc_input(run->terms, location, 0, false));
        return true;
    }
    if (is_number || (qc_is_operand(location) && !qc_has_role(location, QC_ROLE_MASK))) {
        *value = qc_refuse_callee(run, qc_locations[location].name);
        return true;
    }
    if (!qc_is_modifier(location))
        return false;
    /* A call is one step of the caller's arithmetic. */
    if (qc_has_role(location, QC_ROLE_SHAPES_STEPS) && !run->result->signature.text_reads[location])
        return false;
    qc_value initial = qc_integer(run, qc_default_of(run, location));
    *value = qc_convert(run, initial, qc_integer_type(QC_TYPE_BITS, qc_locations[location].width));
    return true;
}

qc_value qc_call_instruction(qc_run *run, const qc_entry *entry, const qc_value *arguments, size_t count) {
    if (count > QC_MOST_SOURCES)
        return qc_reject(run, "an instruction has at most %d sources", QC_MOST_SOURCES);
    qc_callee callee = *find_callee(run, entry);
    if (!callee.body)
        return qc_give_up(run,
                          qc_format(run->arena, "it calls %s, which has no usable pseudocode", entry->name));
    qc_use_text_of(run, callee.subject);
    if (!run->checking)
        qc_weaken(&run->result->evidence,
                  qc_grounds_of_text(run->result_arena, callee.subject, run->options->reading));

    const qc_callee *caller = run->callee;
    callee.frame = QC_NEW(run->arena, qc_frame);
    qc_frame_init(run, callee.frame, NULL, qc_code_of(run, callee.subject));
    qc_variable *operands[QC_MOST_SOURCES + 1];
    for (qc_location operand = 0; operand < QC_COUNT(operands); operand++) {
        operands[operand] = qc_add_parameter(run, callee.frame, qc_locations[operand].name, (qc_value){0});
        operands[operand]->passed = true;
    }
    for (size_t i = 0; i < count; i++)
        operands[i]->value = handed_over(run, qc_number(run, arguments[i]), caller, &callee);

    run->callee = &callee;
    qc_run_frame(run, callee.frame, callee.body);
    run->callee = caller;
    if (run->failed)
        return qc_integer(run, 1);
    for (size_t i = 0; i < count; i++)
        if (!operands[i]->used)
            qc_warn_of_waste(run, qc_format(run->arena, "%s never reads argument %zu", entry->name, i + 1));
    return handed_over(run, operands[QC_RESULT_OPERAND]->value, &callee, caller);
}
