/* The premises cover only the bits that the general program reads, so an integer add keeps its fast path in
 * any rounding mode. */
#include "codegen/specialise.h"

#include "ir/build.h"

static void note_read(const qc_terms *terms, qc_term term, uint32_t bits, uint32_t *read) {
    const qc_node *node = qc_node_of(terms, term);
    if (node->operation == QC_INPUT)
        read[qc_input_location(node)] |= bits;
}

/* Of each location that has one word, the bits that can reach an effect. */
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
    }
    for (size_t i = 0; i < program->accesses.count; i++) {
        note_read(terms, program->accesses.items[i].guard, UINT32_MAX, read);
        note_read(terms, program->accesses.items[i].value, UINT32_MAX, read);
    }
}

const qc_program *qc_specialise(qc_arena *arena, const qc_subject *subject, qc_reading reading,
                                const qc_lowered *general, qc_specialisation *specialisation) {
    uint32_t read[QC_LOCATION_COUNT] = {0};
    const qc_signature *signature = &general->signature;
    qc_lower_options options = {
        .reading = reading, .lanes = general->program.terms->lanes, .signature = signature};
    find_read_bits(arena, &general->program, read);
    for (qc_location at = 0; at < QC_LOCATION_COUNT; at++) {
        bool usual = at == QC_AT_MODE ? signature->vector || read[at] != UINT32_MAX
                                      : qc_is_modifier(at) && !signature->text_reads[at];
        if (!usual || !read[at])
            continue;
        uint32_t value = at == QC_AT_MODE ? QC_DEFAULT_MODE : signature->defaults[at];
        qc_fix(&options, at, value);
        QC_PUSH(arena, &specialisation->premises, (qc_premise){at, read[at], value});
    }
    const qc_lowered *special =
        specialisation->premises.count ? qc_lower_subject(arena, subject, &options, NULL) : NULL;
    if (special && !special->reason)
        return &special->program;
    specialisation->premises.count = 0;
    return &general->program;
}
