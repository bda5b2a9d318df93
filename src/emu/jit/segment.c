#include "emu/jit/segment.h"

#include "asm/join.h"

qc_segment qc_new_segment(qc_arena *arena, const qc_code *code, const qc_site *first) {
    qc_terms *terms = qc_terms_new(arena, code->machine->lanes);
    qc_sequence *sequence = qc_sequence_new(arena, terms);
    qc_sequence_set(sequence, QC_CELL_MODE, qc_constant(terms, 32, first->mode));
    qc_term active = qc_unary(terms, QC_LANE_BIT, qc_sequence_mask(sequence, QC_SGPR_EXEC));
    return (qc_segment){.sequence = sequence,
                        .terms = terms,
                        .code_address = code->address,
                        .first_offset = first->offset,
                        .active = active,
                        .has_own_corpus = !code->machine->isa->corpus_folder};
}

bool qc_is_plain_branch(const qc_site *site) {
    const qc_program *program = &site->variants[0]->lowered->program;
    for (size_t i = 0; i < program->writes.count; i++)
        if (program->writes.items[i].location != QC_AT_PC)
            return false;
    return site->decoded.has_target;
}

static qc_term address_of(const qc_segment *segment, const qc_site *site) {
    qc_terms *terms = segment->terms;
    if (qc_is_plain_branch(site))
        return qc_constant(terms, 64, segment->code_address + site->offset);
    qc_term low = qc_input(terms, QC_AT_PC, 0, false), high = qc_input(terms, QC_AT_PC, 1, false);
    qc_term start = qc_binary(terms, QC_CONCATENATE, high, low);
    return qc_binary_with(terms, QC_ADD, start, site->offset - segment->first_offset);
}

qc_effects qc_join_site(qc_segment *segment, const qc_site *site) {
    const qc_program *programs[QC_COUNT(site->variants)] = {0};
    for (unsigned i = 0; i < site->decoded.part_count; i++)
        programs[i] = &site->variants[i]->lowered->program;
    return qc_join_decoded(segment->sequence, &site->decoded, programs, address_of(segment, site),
                           QC_NO_TERM);
}
