/* The premises cover only the bits that the general program reads, so an integer add keeps its fast path in
 * any rounding mode. */
#include "codegen/library/specialise.h"

#include "ir/build.h"

static void note_read(const qc_terms *terms, qc_term term, uint32_t bits, uint32_t *read) {
    const qc_node *node = qc_node_of(terms, term);
    if (node->operation == QC_INPUT)
        read[qc_input_location(node)] |= bits;
}

/* Of each location that has one word, the bits that can reach an effect. If MODE is written they all can,
 * since a write of the value that it is fixed at would be dropped. */
static void find_read_bits(qc_arena *arena, const qc_program *program, uint32_t *read) {
    const qc_terms *terms = program->terms;
    qc_term_list used = qc_program_terms(arena, program);
    for (size_t i = 0; i < used.count; i++) {
        const qc_node *node = qc_node_of(terms, used.items[i]);
        uint64_t bits = node->operation == QC_EXTRACT ? qc_mask(node->width) << node->value : UINT64_MAX;
        for (unsigned j = 0; j < QC_MOST_OPERANDS; j++)
            note_read(terms, node->operands[j], (uint32_t)bits, read);
    }
    for (size_t i = 0; i < program->writes.count; i++) {
        note_read(terms, program->writes.items[i].guard, UINT32_MAX, read);
        note_read(terms, program->writes.items[i].value, UINT32_MAX, read);
        if (program->writes.items[i].location == QC_AT_MODE)
            read[QC_AT_MODE] = UINT32_MAX;
    }
    for (size_t i = 0; i < program->accesses.count; i++) {
        note_read(terms, program->accesses.items[i].guard, UINT32_MAX, read);
        note_read(terms, program->accesses.items[i].value, UINT32_MAX, read);
    }
}

static bool is_common(qc_location modifier) {
    return modifier >= QC_AT_ABS && modifier <= QC_AT_OPSEL_HI && modifier != QC_AT_OMOD;
}

/* Fixes what the general program reads at the usual values. A scalar instruction that takes MODE as a whole
 * has nothing to gain from that. */
static qc_specialisation fix_usual(qc_arena *arena, const uint32_t *read, bool fixes_common,
                                   qc_lower_options *options) {
    const qc_signature *signature = options->signature;
    qc_specialisation result = {0};
    for (qc_location at = 0; at < QC_LOCATION_COUNT; at++) {
        bool usual = at == QC_AT_MODE ? signature->vector || read[at] != UINT32_MAX
                                      : qc_is_modifier(at) && !signature->text_reads[at] &&
                                            (fixes_common || !is_common(at));
        if (!usual || !read[at])
            continue;
        uint32_t value = at == QC_AT_MODE ? QC_DEFAULT_MODE : signature->defaults[at];
        qc_fix(options, at, value);
        QC_PUSH(arena, &result.premises, (qc_premise){at, read[at], value});
    }
    return result;
}

qc_chain qc_specialise(qc_arena *arena, const qc_subject *subject, qc_reading reading,
                       const qc_lowered *general) {
    uint32_t read[QC_LOCATION_COUNT] = {0};
    qc_chain chain = {0};
    find_read_bits(arena, &general->program, read);
    for (unsigned link = 0; link + 1 < QC_LONGEST_CHAIN; link++) {
        qc_lower_options options = {
            .reading = reading, .lanes = general->program.terms->lanes, .signature = &general->signature};
        qc_specialisation usual = fix_usual(arena, read, link == 0, &options);
        if (!usual.premises.count ||
            (chain.count && usual.premises.count == chain.specialisations[0].premises.count))
            break;
        const qc_lowered *special = qc_lower_subject(arena, subject, &options, NULL);
        if (special->reason)
            break;
        chain.programs[chain.count] = &special->program;
        chain.specialisations[chain.count++] = usual;
    }
    chain.programs[chain.count++] = &general->program;
    return chain;
}

void qc_add_chain(qc_unit *fast, qc_unit *behind, const char *symbol, const qc_chain *chain) {
    const char *name = symbol;
    for (unsigned i = 0; i < chain->count; i++) {
        qc_specialisation link = chain->specialisations[i];
        link.general = qc_format(fast->arena, "%s_%u", symbol, i + 1);
        qc_add_handler(i ? behind : fast, name, chain->programs[i], link.premises.count ? &link : NULL);
        name = link.general;
    }
}
