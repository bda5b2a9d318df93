/* Workers lower every chosen entry once, and send back a survey of it. */
#include "codegen/library/plan.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "asm/sources.h"
#include "base/file.h"
#include "base/pack.h"
#include "base/pool.h"
#include "ir/build.h"
#include "lower/grounds.h"
#include "lower/lower.h"

/* ---- The choice of entries ---- */

static int by_format_and_opcode(const void *left, const void *right) {
    const qc_entry *a = ((const qc_planned *)left)->entry, *b = ((const qc_planned *)right)->entry;
    int order = strcmp(a->format, b->format);
    if (order)
        return order;
    if (a->opcode != b->opcode)
        return a->opcode < b->opcode ? -1 : 1;
    return strcmp(a->name, b->name);
}

const qc_planned *qc_find_planned(const qc_plan *plan, const qc_entry *entry) {
    return bsearch(&(qc_planned){.entry = entry}, plan->entries.items, plan->entries.count,
                   sizeof(qc_planned), by_format_and_opcode);
}

/* An ISA whose encodings the rules cannot read still has its handlers. */
static void open_decoder(qc_plan *plan) {
    const qc_isa *isa = plan->options.isa;
    if (isa->manual->encodings.count == 0) {
        plan->no_decoder = qc_format(plan->arena, "%s has no encoding tables", isa->name);
        return;
    }
    qc_diagnostics problems = {.arena = plan->arena};
    plan->decoder = qc_decoder_new(plan->arena, isa, isa->features.narrowest_wave, &problems);
    if (plan->decoder)
        return;
    qc_text why = {.arena = plan->arena};
    qc_diagnostic_render(&problems.list.items[0], &why);
    plan->no_decoder = qc_substring(plan->arena, why.bytes, strcspn(qc_text_string(&why), "\n"));
}

static bool decodes_entry(const qc_decoder *decoder, const qc_entry *entry) {
    for (size_t i = 0; i < decoder->opcodes.count; i++)
        if (decoder->opcodes.items[i]->entry == entry)
            return true;
    return false;
}

/* `matched` has an element for each pattern. */
static void offer_entry(qc_plan *plan, const qc_entry *entry, bool *matched) {
    const qc_strings *patterns = &plan->options.patterns;
    bool wanted = patterns->count == 0;
    for (size_t i = 0; i < patterns->count; i++)
        if (fnmatch(patterns->items[i], entry->name, FNM_CASEFOLD) == 0)
            wanted = matched[i] = true;
    if (wanted)
        QC_PUSH(plan->arena, &plan->entries, (qc_planned){.entry = entry});
}

/* Besides the manual's entries, there are those that the corpus adds for the decoder. */
static bool choose_entries(qc_plan *plan, qc_diagnostics *diagnostics) {
    const qc_isa *isa = plan->options.isa;
    const qc_strings *patterns = &plan->options.patterns;
    bool *matched = QC_NEW_ARRAY(plan->arena, bool, patterns->count), good = true;
    for (size_t i = 0; i < isa->manual->entries.count; i++)
        offer_entry(plan, &isa->manual->entries.items[i], matched);
    for (size_t i = 0; i < isa->added.count; i++)
        if (plan->decoder && decodes_entry(plan->decoder, &isa->added.items[i]))
            offer_entry(plan, &isa->added.items[i], matched);
    for (size_t j = 0; j < patterns->count; j++)
        if (!matched[j])
            good = qc_error(diagnostics, "no opcode of %s matches '%s'", isa->name, patterns->items[j]);
    if (!good || !plan->entries.count)
        return good && qc_error(diagnostics, "%s has no instructions", isa->name);
    qsort(plan->entries.items, plan->entries.count, sizeof(qc_planned), by_format_and_opcode);
    return true;
}

/* ---- One entry ---- */

/* Two entries share a handler if their listings and their usual modifiers agree. A name counts where the host
 * may be told it, and the wave's size where there are lanes. */
static void survey_program(qc_arena *arena, const qc_lowered *lowered, unsigned size, qc_survey *survey) {
    const qc_program *program = &lowered->program;
    qc_term_list terms = qc_program_terms(arena, program);
    qc_text key = {.arena = arena};
    bool varying = false;
    for (size_t i = 0; i < terms.count; i++) {
        const qc_node *node = qc_node_of(program->terms, terms.items[i]);
        qc_location at = node->operation == QC_INPUT ? qc_input_location(node) : QC_AT_EVENT;
        varying |= node->varying;
        if (qc_is_modifier(at))
            qc_text_format(&key, "%u %d\n", lowered->signature.defaults[at],
                           lowered->signature.text_reads[at]);
    }
    for (size_t i = 0; i < program->writes.count; i++) {
        varying |= program->writes.items[i].varying;
        survey->opcode.sets_pc |= program->writes.items[i].location == QC_AT_PC;
        if (program->writes.items[i].location == QC_AT_EVENT)
            qc_text_format(&key, "%s\n", program->name);
    }
    qc_text_format(&key, "%u\n", varying ? program->terms->lanes : 0);
    qc_program_print(program, &key);
    memcpy(survey->digests[size], qc_sha256(arena, key.bytes, key.length), QC_DIGEST_LENGTH);
    survey->terms[size] = terms.count;
}

static void note_effects(qc_arena *arena, const qc_lowered *lowered, qc_entry_effects *effects) {
    const qc_program *program = &lowered->program;
    effects->corrected = lowered->corrections.count > 0;
    memcpy(effects->operands, lowered->signature.operands, sizeof effects->operands);
    qc_term_list terms = qc_program_terms(arena, program);
    for (size_t i = 0; i < terms.count; i++) {
        const qc_node *node = qc_node_of(program->terms, terms.items[i]);
        if (node->operation != QC_INPUT)
            continue;
        qc_location at = qc_input_location(node);
        if (qc_locations[at].kind == QC_LOCATION_FIELD)
            QC_PUSH(arena, &effects->fields, (qc_field_default){at, lowered->signature.defaults[at]});
        else
            qc_add_once(arena, &effects->reads, qc_locations[at].name);
    }
    for (size_t i = 0; i < program->accesses.count; i++) {
        const qc_access *access = &program->accesses.items[i];
        if (access->loaded)
            qc_add_once(arena, &effects->reads, qc_space_name(access->space));
        if (access->value)
            qc_add_once(arena, &effects->writes, qc_space_name(access->space));
    }
    for (size_t i = 0; i < program->writes.count; i++)
        qc_add_once(arena, &effects->writes, qc_locations[program->writes.items[i].location].name);
}

static void pack_field(qc_packer *packer, qc_field_default *field) {
    QC_PACK(packer, *field);
}

static void pack_effects(qc_packer *packer, qc_entry_effects *effects) {
    QC_PACK(packer, effects->corrected);
    QC_PACK(packer, effects->operands);
    qc_pack_strings(packer, &effects->reads);
    qc_pack_strings(packer, &effects->writes);
    QC_PACK_LIST(packer, &effects->fields, pack_field);
}

static void pack_survey(qc_packer *packer, qc_survey *survey) {
    QC_PACK(packer, survey->opcode);
    QC_PACK(packer, survey->digests);
    QC_PACK(packer, survey->terms);
    QC_PACK(packer, survey->evidence.level);
    qc_pack_string(packer, &survey->evidence.reason);
    qc_pack_string(packer, &survey->reason);
    QC_PACK_OPTIONAL(packer, survey->effects, pack_effects);
}

bool qc_builds_size(const qc_library_options *options, unsigned size) {
    return options->lanes ? options->lanes == 32U << size : size == 1 || qc_isa_has_wave(options->isa, 32);
}

/* Of the wave sizes that have a handler, the level is the least, and the rest describes the widest. */
static void survey_entry(void *context, size_t item, qc_text *out) {
    const qc_plan *plan = context;
    const qc_entry *entry = plan->entries.items[item].entry;
    const qc_subject *subject = qc_subject_of(out->arena, plan->options.isa, entry);
    qc_survey survey = {.opcode = {.opcode = entry->opcode}};
    const qc_lowered *described = NULL;
    qc_level least = QC_LEVEL_NONE;
    bool is_first = true;
    for (unsigned size = 0; size < QC_WAVE_SIZES; size++) {
        if (!qc_builds_size(&plan->options, size))
            continue;
        qc_lower_options options = {.reading = plan->options.reading, .lanes = 32U << size};
        const qc_lowered *lowered = qc_lower_subject(out->arena, subject, &options, NULL);
        if (is_first)
            survey.evidence = qc_grounds_of_opcode(out->arena, subject, options.reading, lowered);
        is_first = false;
        const char *why = NULL;
        qc_level support = qc_support_of(lowered, &why);
        survey.reason = why ? why : survey.reason;
        if (support == QC_LEVEL_NONE)
            continue;
        described = lowered;
        least = least == QC_LEVEL_NONE || support < least ? support : least;
        survey.opcode.level = (uint16_t)least;
        survey_program(out->arena, lowered, size, &survey);
    }
    if (described) {
        qc_operand_type types[QC_OPERAND_COUNT];
        qc_operand_types(plan->options.isa, entry, &described->signature, types);
        qc_set_operand_types(&survey.opcode, types);
        survey.effects = QC_NEW(out->arena, qc_entry_effects);
        note_effects(out->arena, described, survey.effects);
    }
    qc_packer packer = qc_packer_to(out);
    pack_survey(&packer, &survey);
}

static void report_progress(void *context, size_t item, const qc_pool_result *result, size_t ended) {
    const qc_plan *plan = context;
    (void)item, (void)result;
    if (plan->options.progress)
        plan->options.progress("reading", ended, plan->entries.count);
}

bool qc_make_plan(qc_plan *plan, qc_diagnostics *diagnostics) {
    const qc_library_options *options = &plan->options;
    plan->sources = qc_read_source_codes(plan->arena, options->isa, diagnostics);
    if (!plan->sources)
        return false;
    open_decoder(plan);
    if (!choose_entries(plan, diagnostics))
        return false;
    qc_pool pool = {
        .jobs = options->jobs, .work = survey_entry, .progress = report_progress, .context = plan};
    const qc_pool_result *results = qc_pool_run(plan->arena, &pool, plan->entries.count);
    for (size_t i = 0; i < plan->entries.count; i++) {
        qc_planned *planned = &plan->entries.items[i];
        if (results[i].status != QC_POOL_DONE)
            return qc_error(diagnostics, "cannot lower %s: %s", planned->entry->name, results[i].reason);
        qc_packer packer = qc_packer_from(plan->arena, results[i].bytes, results[i].length);
        pack_survey(&packer, &planned->survey);
    }
    plan->manifest = qc_make_manifest(plan, diagnostics);
    return plan->manifest != NULL;
}
