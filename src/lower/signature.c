/* Works out each operand's size and type from the views that the text takes of it while it is checked.
 * Where the text does not show them, the corpus states them with @operand. */
#include <string.h>

#include "base/number.h"
#include "lower/amd/amd.h"

qc_value qc_sight(qc_run *run, qc_value value, bool writing) {
    qc_signature *signature = &run->result->signature;
    if (!qc_is_operand(value.location)) {
        qc_location operand;
        if (qc_is_number_of(value.location, &operand))
            signature->by_number[operand] = true;
        signature->text_reads[value.location] |= run->helper_depth == 0 && !writing && run->text_place.source;
        return value;
    }
    qc_operand_use *use = &signature->operands[value.location];
    qc_inferred_use *seen = &run->inferred_uses[value.location];
    *(writing ? &use->written : &use->read) = true;
    if (value.extent == QC_WIDEST_OPERAND && value.type.width == QC_WIDEST_OPERAND && !writing) {
        unsigned width = use->mask ? 64 : seen->stated ? use->words * 32 : (seen->extent + 31) / 32 * 32;
        value = qc_convert(run, value, qc_integer_type(QC_TYPE_BITS, width ? width : 32));
        value.extent = value.type.width;
    }
    if ((unsigned)value.low + value.extent > seen->extent)
        seen->extent = (unsigned)value.low + value.extent;
    if (qc_type_is_float(value.type) && value.type.width >= 16 && seen->float_view.kind == QC_TYPE_NONE)
        seen->float_view = value.type;
    use->integer |= value.type.kind == QC_TYPE_UNSIGNED || value.type.kind == QC_TYPE_SIGNED;
    seen->half_view |= value.extent == 16;
    seen->wide_view |= value.extent == 64;
    return value;
}

static void state_elements(qc_run *run, qc_location operand, qc_type element, unsigned count) {
    qc_operand_use *use = &run->result->signature.operands[operand];
    use->element = element;
    use->count = count;
    use->words = (element.width * count + 31) / 32;
    run->inferred_uses[operand].stated = true;
}

/* "f16", "f16x2"; "f16x16/8" gives the count in wave32 and in wave64. */
static bool state_type(qc_run *run, qc_location operand, const char *word) {
    qc_operand_use *use = &run->result->signature.operands[operand];
    const char *rest = strchrnul(word, 'x');
    if (!qc_type_from_suffix(qc_substring(run->arena, word, (size_t)(rest - word)), &use->element))
        return false;
    unsigned count = 1, in_wave64;
    if (*rest == 'x') {
        rest++;
        qc_take_decimal(&rest, QC_WIDEST_OPERAND, &count);
    }
    if (*rest == '/') {
        rest++;
        qc_take_decimal(&rest, QC_WIDEST_OPERAND, &in_wave64);
        if (run->terms->lanes == 64)
            count = in_wave64;
    }
    if (count < 1 || count > QC_WIDEST_OPERAND || count * use->element.width > QC_WIDEST_OPERAND)
        return false;
    state_elements(run, operand, use->element, count);
    return true;
}

/* @operand NAME... [TYPE] [scalar] [mask], or @reads FIELD... */
static bool apply_directive(qc_run *run, const qc_directive *directive) {
    qc_signature *signature = &run->result->signature;
    bool named[QC_OPERAND_COUNT] = {0};
    for (size_t i = 0; i < directive->words.count; i++) {
        const char *word = directive->words.items[i];
        qc_location location;
        bool is_location = qc_location_named(word, &location);
        if (qc_equal(directive->key, "reads") || (is_location && !qc_is_operand(location))) {
            if (!is_location || !qc_equal(directive->key, "reads"))
                return false;
            signature->text_reads[location] = true;
        } else if (is_location) {
            named[location] = true;
        }
        for (qc_location operand = 0; !is_location && qc_is_operand(operand); operand++)
            if (named[operand] && qc_equal(word, "scalar"))
                signature->operands[operand].scalar = true;
            else if (named[operand] && qc_equal(word, "mask"))
                signature->operands[operand].mask = true;
            else if (named[operand] && !state_type(run, operand, word))
                return false;
    }
    return true;
}

static void apply_section(qc_run *run, const qc_section *section) {
    for (size_t i = 0; i < section->directives.count; i++) {
        const qc_directive *directive = &section->directives.items[i];
        if ((!qc_equal(directive->key, "operand") && !qc_equal(directive->key, "reads")) ||
            apply_directive(run, directive))
            continue;
        qc_error_in(run->diagnostics, section->source.path, directive->line, "cannot understand '@%s %s'",
                    directive->key, directive->value);
        qc_give_up(run, "the corpus has a bad directive");
    }
}

void qc_begin_signature(qc_run *run) {
    const qc_isa *isa = run->subject->isa;
    qc_signature *signature = &run->result->signature;
    signature->vector = qc_known(run, qc_setting(run, "IS_VECTOR"), "IS_VECTOR");
    for (qc_location operand = 0; qc_is_operand(operand); operand++) {
        signature->operands[operand].scalar = !signature->vector || qc_has_role(operand, QC_ROLE_SCALAR);
        signature->operands[operand].mask = qc_has_role(operand, QC_ROLE_MASK);
        qc_type declared = qc_declared_type(run->subject, operand);
        if (declared.kind != QC_TYPE_NONE)
            state_elements(run, operand, declared, 1);
    }
    for (size_t i = 0; i < isa->operand_sections.count; i++)
        if (qc_section_holds_for(run->subject, isa->operand_sections.items[i], run->covers))
            apply_section(run, isa->sections.items[isa->operand_sections.items[i]]);
    const qc_section *origin = qc_subject_origin(run->subject, run->options->reading);
    if (origin)
        apply_section(run, origin);
    for (qc_location field = 0; field < QC_LOCATION_COUNT; field++)
        signature->defaults[field] = qc_default_of(run, field);
}

static void infer_type(qc_operand_use *use, const qc_inferred_use *seen) {
    unsigned extent = seen->extent < QC_WIDEST_OPERAND ? seen->extent : QC_WIDEST_OPERAND;
    use->words = (extent + 31) / 32;
    use->element = seen->float_view;
    if (use->element.kind == QC_TYPE_NONE)
        use->element = qc_integer_type(QC_TYPE_BITS, seen->wide_view && use->words == 2 ? 64
                                                     : seen->half_view && extent <= 16  ? 16
                                                                                        : 32);
    use->count = (extent + use->element.width - 1U) / use->element.width;
}

void qc_finish_signature(qc_run *run) {
    qc_operand_use *operands = run->result->signature.operands;
    for (qc_location operand = 0; qc_is_operand(operand); operand++) {
        qc_operand_use *use = &operands[operand];
        if (!use->read && !use->written)
            *use = (qc_operand_use){.scalar = use->scalar};
        else if (use->mask)
            *use = (qc_operand_use){use->read,
                                    use->written,
                                    true,
                                    true,
                                    run->terms->lanes / 32,
                                    qc_integer_type(QC_TYPE_BITS, run->terms->lanes),
                                    1,
                                    false};
        else if (!run->inferred_uses[operand].stated)
            infer_type(use, &run->inferred_uses[operand]);
    }
    for (qc_location operand = 0; qc_is_operand(operand); operand++) {
        qc_location output = qc_written_as(operand);
        if (output != operand && operands[operand].written) {
            operands[output] = operands[operand];
            operands[output].read = operands[operand].written = false;
        }
    }
}
