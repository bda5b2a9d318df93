/* Gathers a reference. What an instruction reads and writes comes from its program, not from its text, so it
 * includes what helpers and EXEC add. */
#include "report/reference.h"

#include "ir/build.h"

static qc_strings names_of(qc_arena *arena, const bool *locations, const bool *stores) {
    qc_strings names = {0};
    for (qc_location at = 0; at < QC_LOCATION_COUNT; at++) {
        const char *name = qc_locations[at == QC_AT_VCC_OUT ? QC_AT_VCC : at].name;
        if (locations[at] && !qc_contains(&names, name))
            QC_PUSH(arena, &names, name);
    }
    for (qc_space space = 0; space < QC_ALL_SPACES; space++)
        if (stores[space])
            QC_PUSH(arena, &names, qc_space_name(space));
    return names;
}

static void find_effects(qc_arena *arena, const qc_program *program, qc_reference *reference) {
    bool read[QC_LOCATION_COUNT] = {0}, written[QC_LOCATION_COUNT] = {0};
    bool loaded[QC_ALL_SPACES] = {0}, stored[QC_ALL_SPACES] = {0};
    qc_term_list used = qc_program_terms(arena, program);
    for (size_t i = 0; i < used.count; i++) {
        const qc_node *node = qc_node_of(program->terms, used.items[i]);
        if (node->operation == QC_INPUT)
            read[qc_input_location(node)] = true;
    }
    for (size_t i = 0; i < program->writes.count; i++)
        written[program->writes.items[i].location] = true;
    for (size_t i = 0; i < program->accesses.count; i++) {
        const qc_access *access = &program->accesses.items[i];
        loaded[access->space] |= access->kind != QC_ACCESS_STORE;
        stored[access->space] |= access->kind != QC_ACCESS_LOAD;
    }
    reference->reads = names_of(arena, read, loaded);
    reference->writes = names_of(arena, written, stored);
}

static qc_correction correction_of(qc_arena *arena, const qc_section *section) {
    qc_correction correction = {section->source.text,
                                qc_section_value(arena, section, "reason"),
                                qc_section_value(arena, section, "evidence"),
                                {0}};
    for (size_t i = 0; i < section->directives.count; i++)
        if (qc_equal(section->directives.items[i].key, "witness"))
            QC_PUSH(arena, &correction.witnesses, section->directives.items[i].value);
    return correction;
}

static void find_helpers(qc_arena *arena, const qc_strings *names, qc_reference *reference) {
    for (size_t i = 0; i < names->count; i++) {
        const qc_definition *definition = qc_definition_for(reference->subject, names->items[i]);
        if (!definition)
            continue;
        const qc_section *section = reference->subject->isa->sections.items[definition->section];
        const char *source = qc_section_value(arena, section, "source");
        QC_PUSH(arena, &reference->helpers,
                (qc_helper){definition->name, source ? source : qc_section_value(arena, section, "evidence"),
                            section->source.path, qc_place_line(definition->statement->place)});
    }
}

qc_reference *qc_reference_of(qc_arena *arena, qc_isa_set *isas, qc_lazy_isa *member,
                              const qc_subject *subject) {
    const qc_lowered *lowered =
        qc_lower_subject(arena, subject, &(qc_lower_options){.default_modifiers = true}, NULL);
    qc_reference *reference = QC_NEW(arena, qc_reference);
    *reference = (qc_reference){
        .subject = subject,
        .description = subject->entry ? subject->entry->description : "",
        .notes = subject->entry ? subject->entry->notes : "",
        .pseudocode = qc_subject_text(arena, subject, QC_READING_PRINTED),
        .diagrams = qc_diagrams_of(arena, subject->isa, qc_member_decoder(isas, member), subject->name),
        .errata = qc_member_errata(isas, member, subject->name),
        .signature = lowered->signature,
        .evidence = lowered->evidence,
        .assumptions = lowered->assumptions};
    reference->support = qc_support_of(lowered, &reference->reason);
    if (subject->correction)
        reference->correction = correction_of(arena, subject->correction);
    find_effects(arena, &lowered->program, reference);
    find_helpers(arena, &lowered->helpers, reference);
    return reference;
}

qc_relations qc_relations_of(qc_isa_set *isas, qc_lazy_isa *member, qc_diagnostics *diagnostics) {
    qc_relations relations = {0};
    for (size_t i = 0; member->isa->is_core == isas->is_core && i < isas->members.count; i++) {
        if (isas->members.items[i] == member)
            continue;
        const qc_counterparts *known =
            qc_member_counterparts(isas, member, isas->members.items[i], diagnostics);
        /* Names say nothing across vendors. The other's manual has been read unless a diff is cached. */
        const qc_manual *other = isas->members.items[i]->manual;
        if (known && (!other || other->dialect == member->isa->manual->dialect))
            QC_PUSH(diagnostics->arena, &relations, known);
    }
    return relations;
}

void qc_add_counterparts(qc_arena *arena, qc_reference *reference, const qc_relations *relations) {
    bool is_listed = qc_map_get(&reference->subject->isa->entries, reference->subject->name) != NULL;
    for (size_t i = 0; is_listed && i < relations->count; i++)
        QC_PUSH(arena, &reference->counterparts,
                qc_counterpart_of(relations->items[i], reference->subject->name));
}
