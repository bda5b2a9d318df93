/* A question names opcodes by patterns, and gives assembly with holes in it. LLVM assembles each line, so
 * that a card is given only code that a compiler could write. qcode then decodes it, to learn the registers
 * and fields. */
#include <string.h>
#include <strings.h>

#include "asm/llvm/assemble.h"
#include "emu/loader/image.h"
#include "isa/pattern.h"
#include "measure/plan.h"

/* The assembler reports only so many errors at once. Each line is assembled into a slot of its own. */
enum { LINES_IN_BATCH = 32, SLOT_BYTES = 32 };

typedef struct {
    const qc_subject *subject;
    const qc_lowered *lowered; /* with default modifiers */
} opcode;

typedef QC_LIST(opcode) opcodes;
typedef QC_LIST(qc_trial *) trials;

static bool is_chosen(const qc_strings *patterns, const char *name) {
    return patterns->count == 0 || qc_any_pattern_fits(patterns, name);
}

/* ---- Assembly ---- */

static const char *registers(qc_arena *arena, char file, unsigned first, unsigned count) {
    if (count == 1)
        return qc_format(arena, "%c%u", file, first);
    return qc_format(arena, "%c[%u:%u]", file, first, first + count - 1);
}

/* NULL if the instruction has no such operand. */
static const char *operand_text(const qc_probe_plan *plan, const qc_signature *signature, qc_location at) {
    static const struct {
        unsigned sgpr, vgpr;
    } firsts[QC_OPERAND_COUNT] = {
        [QC_AT_D0] = {0, 0},         [QC_AT_S0] = {4, 32},       [QC_AT_S1] = {6, 64},
        [QC_AT_S2] = {8, 80},        [QC_AT_VADDR] = {8, 96},    [QC_AT_SOFFSET] = {10, 98},
        [QC_AT_SBASE] = {12, 100},   [QC_AT_DATA] = {4, 104},    [QC_AT_DATA2] = {6, 108},
        [QC_AT_SCALE_A] = {10, 110}, [QC_AT_SCALE_B] = {11, 111}};
    const qc_operand_use *use = &signature->operands[at];
    if (at == QC_AT_VCC || at == QC_AT_VCC_OUT)
        return plan->lanes == 32 ? "vcc_lo" : "vcc";
    if (use->words == 0)
        return NULL;
    if (use->scalar || use->mask)
        return registers(plan->arena, 's', QC_FIRST_PROBED_SGPR + firsts[at].sgpr, use->words);
    return registers(plan->arena, 'v', firsts[at].vgpr, use->words);
}

/* As an ALU instruction takes them. */
static void add_operands(const qc_probe_plan *plan, const qc_signature *signature, qc_text *out) {
    static const qc_location order[] = {QC_AT_D0, QC_AT_VCC_OUT, QC_AT_S0, QC_AT_S1, QC_AT_S2};
    const char *separator = "";
    for (size_t i = 0; i < QC_COUNT(order); i++) {
        if (signature->operands[order[i]].words == 0)
            continue;
        qc_text_format(out, "%s%s", separator, operand_text(plan, signature, order[i]));
        separator = ", ";
    }
}

/* False for a hole that means nothing for this instruction. */
static bool fill_hole(const qc_probe_plan *plan, const opcode *op, const char *hole, qc_text *out) {
    const qc_signature *signature = &op->lowered->signature;
    const char *text = NULL;
    qc_location at;
    if (strcasecmp(hole, "operands") == 0) {
        add_operands(plan, signature, out);
        return true;
    }
    if (strcasecmp(hole, "op") == 0)
        text = qc_lower_case(plan->arena, op->subject->name);
    else if (qc_location_named(qc_upper_case(plan->arena, hole), &at) && qc_is_operand(at))
        text = operand_text(plan, signature, at);
    if (text)
        qc_text_add(out, text);
    return text != NULL;
}

static const char *filled(const qc_probe_plan *plan, const opcode *op, const char *pattern) {
    qc_text code = {.arena = plan->arena};
    for (const char *open; (open = strchr(pattern, '{'));) {
        const char *close = strchr(open, '}');
        qc_text_add_bytes(&code, pattern, (size_t)(open - pattern));
        if (!close ||
            !fill_hole(plan, op, qc_substring(plan->arena, open + 1, (size_t)(close - open - 1)), &code))
            return NULL;
        pattern = close + 1;
    }
    qc_text_add(&code, pattern);
    return qc_text_string(&code);
}

/* Takes the lines that the assembler refuses out of a batch. False if it fails in another way. */
static bool drop_refused(const qc_probe_plan *plan, trials *batch, const qc_diagnostics *errors) {
    size_t kept = 0;
    for (size_t i = 0; i < batch->count; i++) {
        bool is_refused = false;
        for (size_t j = 0; j < errors->list.count; j++)
            is_refused |= errors->list.items[j].line == 2 * i + 1;
        if (!is_refused)
            batch->items[kept++] = batch->items[i];
    }
    if (kept == batch->count)
        return qc_error(plan->diagnostics, "cannot assemble for %s: %s", plan->options->gpu->name,
                        qc_first_error(errors));
    batch->count = kept;
    return true;
}

static bool decode_batch(qc_probe_plan *plan, const qc_decoder *decoder, const trials *batch,
                         const void *object, size_t size) {
    const qc_image *image =
        qc_image_load(plan->arena, "the questions' code", object, size, 0, plan->diagnostics);
    for (size_t i = 0; image && i < batch->count; i++) {
        qc_trial *trial = batch->items[i];
        const uint8_t *code = image->bytes + image->code.offset;
        if (image->code.size < batch->count * SLOT_BYTES ||
            qc_decode(decoder, code, image->code.size, i * SLOT_BYTES, &trial->decoded) != QC_DECODED ||
            trial->decoded.part_count != 1)
            return qc_error_in(plan->diagnostics, trial->question->source.path,
                               trial->question->directives.items[0].line,
                               "'%s' is not one instruction that qcode decodes", trial->code);
        memcpy(trial->words, code + i * SLOT_BYTES, trial->decoded.size);
        trial->entry = qc_part_entry(&trial->decoded.parts[0]);
        QC_PUSH(plan->arena, &plan->trials, trial);
    }
    return image != NULL;
}

static bool assemble_batch(qc_probe_plan *plan, const qc_decoder *decoder, trials batch) {
    while (batch.count) {
        qc_text text = {.arena = plan->arena};
        for (size_t i = 0; i < batch.count; i++)
            qc_text_format(&text, "%s\n.balign %d\n", batch.items[i]->code, SLOT_BYTES);
        const qc_assembly_source source = {
            "questions", qc_text_string(&text), plan->options->gpu->name, plan->lanes,
            true,        plan->options->targets};
        qc_diagnostics errors = {.arena = plan->arena};
        size_t size;
        const void *object = qc_assemble(plan->arena, &source, &size, &errors);
        if (object)
            return decode_batch(plan, decoder, &batch, object, size);
        if (!drop_refused(plan, &batch, &errors))
            return false;
    }
    return true;
}

/* ---- Questions ---- */

static bool is_in_doubt(const opcode *op) {
    return op->lowered->evidence.level < QC_EVIDENCE_PRINTED;
}

static void add_opcode(qc_probe_plan *plan, opcodes *all, const qc_entry *entry) {
    const qc_isa *isa = plan->options->isa;
    if (qc_isa_find(isa, entry->name) != entry || !is_chosen(&plan->options->opcodes, entry->name))
        return;
    opcode op = {.subject = qc_subject_of(plan->arena, isa, entry)};
    op.lowered =
        qc_lower_subject(plan->arena, op.subject, &(qc_lower_options){.default_modifiers = true}, NULL);
    if (op.lowered->support <= QC_LEVEL_HOST)
        return;
    QC_PUSH(plan->arena, all, op);
    if (is_in_doubt(&op))
        QC_PUSH(plan->arena, &plan->doubtful, entry->name);
}

static void add_candidates(const qc_probe_plan *plan, const qc_section *question, const opcode *op,
                           trials *candidates) {
    if (!qc_section_covers(question, op->subject->format, op->subject->name) ||
        (qc_section_has(question, "doubtful") && !is_in_doubt(op)))
        return;
    for (size_t i = 0; i < question->directives.count; i++) {
        const qc_directive *directive = &question->directives.items[i];
        const char *code = qc_equal(directive->key, "code") ? filled(plan, op, directive->value) : NULL;
        if (!code)
            continue;
        qc_trial *trial = QC_NEW(plan->arena, qc_trial);
        *trial = (qc_trial){.question = question, .code = code};
        QC_PUSH(plan->arena, candidates, trial);
    }
}

bool qc_find_trials(qc_probe_plan *plan) {
    const qc_isa *isa = plan->options->isa;
    const qc_decoder *decoder = qc_decoder_new(plan->arena, isa, plan->lanes, plan->diagnostics);
    if (!decoder)
        return false;
    opcodes all = {0};
    for (size_t i = 0; i < isa->manual->entries.count; i++)
        add_opcode(plan, &all, &isa->manual->entries.items[i]);
    for (size_t i = 0; i < isa->added.count; i++)
        add_opcode(plan, &all, &isa->added.items[i]);
    trials candidates = {0};
    for (size_t i = 0; i < isa->sections.count; i++) {
        const qc_section *question = isa->sections.items[i];
        if (question->kind != QC_SECTION_QUESTION ||
            !is_chosen(&plan->options->questions, qc_question_name(question)))
            continue;
        if (!*qc_question_name(question) || !qc_section_has(question, "code"))
            return qc_error_in(plan->diagnostics, question->source.path, question->directives.items[0].line,
                               "a question needs a name after @question, and a @code line");
        for (size_t j = 0; j < all.count; j++)
            add_candidates(plan, question, &all.items[j], &candidates);
    }
    for (size_t first = 0; first < candidates.count; first += LINES_IN_BATCH) {
        size_t rest = candidates.count - first, count = rest < LINES_IN_BATCH ? rest : LINES_IN_BATCH;
        if (!assemble_batch(plan, decoder, (trials){.items = candidates.items + first, .count = count}))
            return false;
    }
    return true;
}
