#include "prove/assumptions.h"

#include "parse/parse.h"

bool qc_read_assumptions(qc_arena *arena, const char *path, const qc_strings *expressions,
                         qc_prove_options *options, qc_diagnostics *diagnostics) {
    if (expressions->count == 0)
        return true;
    qc_text all = {.arena = arena};
    for (size_t i = 0; i < expressions->count; i++) {
        if (!qc_parse_expression(arena, &(qc_source){path, expressions->items[i], 1, 0}, diagnostics))
            return false;
        qc_text_format(&all, expressions->count == 1 ? "%s%s" : "%s(%s)", i ? " && " : "",
                       expressions->items[i]);
    }
    const qc_source source = {path, all.bytes, 1, 0};
    options->assumption = qc_parse_expression(arena, qc_copy(arena, &source, sizeof source), diagnostics);
    return options->assumption != NULL;
}

void qc_add_assumption(qc_arena *arena, qc_verdict *verdict, const char *text) {
    qc_add_once(arena, &verdict->assumes, text);
}

static bool has_vector_side(const qc_miter *miter) {
    return miter->lowered[0]->signature.vector || miter->lowered[1]->signature.vector;
}

static void list_modifiers(const qc_miter *miter, qc_verdict *verdict) {
    qc_arena *arena = miter->arena;
    const qc_given_modifiers *given = &miter->options->given;
    if (!has_vector_side(miter) && !miter->lowered[0]->reads_modifiers && !miter->lowered[1]->reads_modifiers)
        return;
    qc_text text = {.arena = arena};
    qc_text_add(&text, "default modifiers");
    const char *separator = ", except ";
    for (qc_location field = 0; field < QC_LOCATION_COUNT; field++) {
        if (!miter->is_free[field] && !given->has[field])
            continue;
        qc_text_format(&text, "%s%s", separator, qc_locations[field].name);
        if (given->has[field])
            qc_text_format(&text, "=0x%x", given->values[field]);
        separator = ", ";
    }
    qc_add_assumption(arena, verdict, text.bytes);
}

static void list_wave_sizes(const qc_miter *miter, size_t count, qc_verdict *verdict) {
    bool skips_wave32 = count == 1 && (qc_isa_has_wave(miter->subjects[0]->isa, 32) ||
                                       qc_isa_has_wave(miter->subjects[1]->isa, 32));
    if (has_vector_side(miter) || skips_wave32)
        qc_add_assumption(miter->arena, verdict, count == 2 ? "the same wave size on both sides" : "wave64");
}

static void list_state(const qc_miter *miter, qc_verdict *verdict) {
    qc_arena *arena = miter->arena;
    if (miter->forced_mode && qc_miter_reads(miter, QC_AT_MODE))
        qc_add_assumption(arena, verdict, "MODE.IEEE=1, since only one side has the bit");
    if (miter->one_lane)
        qc_add_assumption(arena, verdict, "one active lane stands for the scalar side");
    for (qc_location operand = 0; (int)operand < QC_OPERAND_COUNT; operand++) {
        const qc_operand_use *a = &miter->lowered[0]->signature.operands[operand];
        const qc_operand_use *b = &miter->lowered[1]->signature.operands[operand];
        if (miter->uniform[operand] && (a->read || b->read))
            qc_add_assumption(arena, verdict,
                              qc_format(arena, "%s is the same in every lane", qc_locations[operand].name));
        if (qc_miter_float_type(miter, operand).width)
            qc_add_assumption(arena, verdict, "no exception flags but those that the texts write");
    }
}

/* A file says less about itself than an instruction's entry does, so the verdict says how it was read. */
static void list_file(const qc_miter *miter, unsigned side, qc_verdict *verdict) {
    qc_arena *arena = miter->arena;
    const qc_subject *subject = miter->subjects[side];
    const qc_lowered *lowered = miter->lowered[side];
    qc_add_assumption(
        arena, verdict,
        qc_format(arena, "a file is read as a %s instruction of %s", subject->format, subject->isa->name));
    for (qc_location field = 0; field < QC_LOCATION_COUNT; field++)
        if (miter->is_free[field] && !lowered->signature.text_reads[field])
            qc_add_assumption(
                arena, verdict,
                qc_format(arena, "%s acts on a file as on such an instruction", qc_locations[field].name));
    for (size_t i = 0; i < lowered->program.writes.count; i++) {
        qc_location at = lowered->program.writes.items[i].location;
        if (at == QC_AT_EXEC || ((int)at < QC_OPERAND_COUNT && lowered->signature.operands[at].mask))
            qc_add_assumption(
                arena, verdict,
                "of a lane mask, a file's active lanes write their own bits and the rest are cleared");
    }
    for (size_t i = 0; i < lowered->program.accesses.count; i++)
        if (lowered->program.accesses.items[i].kind == QC_ACCESS_ATOMIC)
            qc_add_assumption(arena, verdict,
                              "a file's load and store of the same bytes are one atomic step");
}

static void list_side(const qc_miter *miter, unsigned side, qc_verdict *verdict) {
    qc_arena *arena = miter->arena;
    const qc_subject *subject = miter->subjects[side];
    const qc_lowered *lowered = miter->lowered[side];
    if (!subject->entry)
        list_file(miter, side, verdict);
    if (subject->isa->features.mode_vskip && lowered->signature.vector)
        qc_add_assumption(arena, verdict, "MODE's VSKIP and GPR_IDX_EN are clear");
    if (subject->stale && !subject->correction)
        qc_add_assumption(arena, verdict,
                          qc_format(arena, "%s of %s is right as printed, since its correction is stale",
                                    subject->name, subject->isa->name));
    if (!subject->printed.count)
        qc_add_assumption(arena, verdict,
                          qc_format(arena,
                                    "%s of %s does only what qcode's model of it says, which has no timing",
                                    subject->name, subject->isa->name));
    for (size_t i = 0; i < lowered->notes.count; i++) {
        const qc_note *note = &lowered->notes.items[i];
        if (note->kind == QC_NOTE_UNKNOWN && qc_node_of(miter->terms, note->term)->operation == QC_OPAQUE)
            qc_add_assumption(arena, verdict, "an opaque function is the same on both sides");
    }
    for (size_t i = 0; i < lowered->assumptions.count; i++)
        qc_add_assumption(arena, verdict, lowered->assumptions.items[i]);
    for (size_t i = 0; i < lowered->program.accesses.count; i++) {
        qc_space space = lowered->program.accesses.items[i].space;
        if (qc_is_memory(space))
            qc_add_assumption(arena, verdict, "no access faults");
        else if (space != QC_SPACE_HARDWARE)
            qc_add_assumption(arena, verdict,
                              "a register that is reached by its number is not also used by name");
    }
    if (lowered->support == QC_LEVEL_APPROXIMATE)
        qc_add_assumption(arena, verdict, "approximations are computed as qcode does, on both sides");
}

/* A user's text claims nothing about a card, so it counts only for the doubts of what it calls. */
static void weigh_side(const qc_miter *miter, unsigned side, qc_verdict *verdict) {
    qc_grounds grounds = miter->lowered[side]->evidence;
    if (grounds.reason)
        grounds.reason = qc_format(miter->arena, "%s: %s",
                                   qc_subject_label(miter->arena, miter->subjects[side]), grounds.reason);
    if (miter->subjects[side]->entry || grounds.level < QC_EVIDENCE_PRINTED)
        qc_add_evidence(miter->arena, verdict, grounds);
}

static void list_helpers(const qc_miter *const *miters, size_t count, qc_verdict *verdict) {
    qc_text text = {.arena = miters[0]->arena};
    qc_strings listed = {0};
    for (size_t i = 0; i < count * 2; i++) {
        const qc_strings *called = &miters[i / 2]->lowered[i % 2]->helpers;
        for (size_t j = 0; j < called->count; j++) {
            if (qc_contains(&listed, called->items[j]))
                continue;
            qc_text_add(&text, listed.count ? ", " : "helpers as the prelude defines them: ");
            qc_text_add(&text, called->items[j]);
            QC_PUSH(text.arena, &listed, called->items[j]);
        }
    }
    if (listed.count)
        qc_add_assumption(text.arena, verdict, text.bytes);
}

void qc_list_assumptions(const qc_miter *const *miters, size_t count, qc_verdict *verdict) {
    qc_arena *arena = miters[0]->arena;
    list_modifiers(miters[0], verdict);
    list_wave_sizes(miters[0], count, verdict);
    for (size_t i = 0; i < count; i++) {
        list_state(miters[i], verdict);
        for (unsigned side = 0; side < 2; side++) {
            list_side(miters[i], side, verdict);
            weigh_side(miters[i], side, verdict);
        }
    }
    list_helpers(miters, count, verdict);
    const qc_expression *assumption = miters[0]->options->assumption;
    if (assumption)
        qc_add_assumption(arena, verdict,
                          qc_format(arena, "in every active lane, %s", assumption->place.source->text));
}
