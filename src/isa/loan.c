/* A lent definition takes the very place of the subject's own in its name's chain. So an instruction that the
 * subject calls gets it too, unless that has a definition to itself. */
#include "isa/loan.h"

/* The place of a section that holds for every instruction. The layer has some. */
static size_t widest_section(const qc_isa *isa) {
    size_t place = 0;
    for (; place + 1 < isa->sections.count; place++) {
        const qc_section *section = isa->sections.items[place];
        if (section->kind == QC_SECTION_DEFINE && !section->formats.count && !section->ops.count &&
            !section->exceptions.count)
            break;
    }
    return place;
}

/* A copy of a chain with `lent` in the place of `own`, or at its end if `own` is NULL. */
static qc_definition *chain_with(qc_arena *arena, const qc_isa *isa, const qc_definition *chain,
                                 const qc_definition *own, const qc_definition *lent) {
    qc_definition *first = NULL, **link = &first;
    for (; chain && chain != own; chain = chain->next) {
        *link = qc_copy(arena, chain, sizeof *chain);
        link = &(*link)->next;
    }
    qc_definition *placed = *link = qc_copy(arena, lent, sizeof *lent);
    placed->section = own ? own->section : widest_section(isa);
    placed->next = own ? own->next : NULL;
    return first;
}

const qc_subject *qc_subject_with_loan(qc_arena *arena, const qc_subject *subject, qc_reading reading,
                                       const qc_definitions *lent) {
    const qc_map *own = &subject->isa->definitions;
    qc_isa *isa = qc_copy(arena, subject->isa, sizeof *isa);
    isa->definitions.arena = arena;
    isa->definitions.slots = qc_copy(arena, own->slots, own->capacity * sizeof *own->slots);
    signed char *known = qc_known_sections(arena, isa, reading);
    for (size_t i = 0; i < lent->count; i++) {
        const char *name = lent->items[i]->name;
        const qc_definition *replaced = qc_definition_with(subject, name, known);
        qc_map_put(&isa->definitions, name,
                   chain_with(arena, isa, qc_map_get(own, name), replaced, lent->items[i]));
    }
    qc_subject *borrower = qc_copy(arena, subject, sizeof *subject);
    borrower->isa = isa;
    return borrower;
}
