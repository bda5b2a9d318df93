/* Reading a manual costs far less than giving it its corpus, so a search by name stops at the first step. */
#include "report/isa_set.h"

#include <string.h>

#include "asm/text.h"
#include "base/file.h"
#include "errata/errata.h"
#include "isa/library.h"
#include "prove/record.h"

enum { MOST_SUGGESTIONS = 5, FURTHEST_SUGGESTION = 4 };

static qc_lazy_isa *new_member(qc_arena *arena, const char *name) {
    const qc_lazy_isa member = {.name = qc_string(arena, name), .path = qc_library_find(arena, name)};
    return qc_copy(arena, &member, sizeof member);
}

qc_isa_set *qc_isa_set_new(qc_arena *arena, const char *corpus_folder) {
    qc_isa_set *isas = QC_NEW(arena, qc_isa_set);
    qc_strings names = qc_library_names(arena);
    *isas = (qc_isa_set){.arena = arena, .corpus_folder = corpus_folder, .is_core = names.count == 0};
    isas->targets = qc_targets_load(arena, corpus_folder);
    names = isas->is_core ? qc_core_names(arena) : names;
    for (int own = 0; own < 2; own++)
        for (size_t i = names.count; i-- > 0;)
            if ((qc_target_of_isa(&isas->targets, names.items[i]) == NULL) == own)
                QC_PUSH(arena, &isas->members, new_member(arena, names.items[i]));
    return isas;
}

qc_lazy_isa *qc_isa_set_member(qc_isa_set *isas, const char *name) {
    const qc_target *target = qc_target_named(&isas->targets, name);
    name = target && target->isa && !qc_library_find(isas->arena, name) ? target->isa : name;
    for (size_t i = 0; i < isas->members.count; i++)
        if (qc_equal(isas->members.items[i]->name, qc_lower_case(isas->arena, name)))
            return isas->members.items[i];
    return new_member(isas->arena, name);
}

const qc_manual *qc_member_manual(qc_isa_set *isas, qc_lazy_isa *member, qc_diagnostics *diagnostics) {
    if (member->manual || member->failed)
        return member->manual;
    if (member->path) {
        member->text = qc_read_text(isas->arena, member->path, diagnostics);
        member->manual =
            member->text ? qc_manual_read(isas->arena, member->path, member->text, diagnostics) : NULL;
    } else {
        member->isa = qc_isa_open(isas->arena, member->name, isas->corpus_folder, diagnostics);
        member->manual = member->isa ? member->isa->manual : NULL;
    }
    member->failed = !member->manual;
    return member->manual;
}

const qc_isa *qc_member_isa(qc_isa_set *isas, qc_lazy_isa *member, qc_diagnostics *diagnostics) {
    if (!qc_member_manual(isas, member, diagnostics) || member->isa || member->failed)
        return member->isa;
    qc_isa *isa = (qc_isa *)qc_isa_from_manual(isas->arena, member->manual, isas->corpus_folder, diagnostics);
    if (isa) {
        isa->argument = member->name;
        isa->path = member->path;
        isa->text = member->text;
    }
    member->failed = !isa;
    return member->isa = isa;
}

const qc_decoder *qc_member_decoder(qc_isa_set *isas, qc_lazy_isa *member) {
    qc_diagnostics ignored = {.arena = isas->arena};
    if (!member->decoder && member->manual->encodings.count)
        member->decoder = qc_decoder_new(isas->arena, member->isa, 64, &ignored);
    return member->decoder;
}

qc_lazy_isa *qc_isa_set_find(qc_isa_set *isas, const char *op, qc_diagnostics *diagnostics) {
    qc_arena *scratch = qc_arena_new();
    const char *name = qc_bare_mnemonic(scratch, op);
    qc_lazy_isa *found = NULL;
    for (size_t i = 0; i < isas->members.count && !found; i++) {
        const qc_manual *manual = qc_member_manual(isas, isas->members.items[i], diagnostics);
        for (size_t j = 0; manual && j < manual->entries.count && !found; j++)
            found = qc_equal(manual->entries.items[j].name, name) ? isas->members.items[i] : NULL;
    }
    qc_arena_free(scratch);
    return found;
}

qc_strings qc_isa_set_suggestions(qc_isa_set *isas, const char *op, qc_diagnostics *diagnostics) {
    const char *name = qc_bare_mnemonic(isas->arena, op);
    qc_strings near = {0};
    size_t best = FURTHEST_SUGGESTION;
    for (size_t i = 0; i < isas->members.count; i++) {
        const qc_manual *manual = qc_member_manual(isas, isas->members.items[i], diagnostics);
        for (size_t j = 0; manual && j < manual->entries.count; j++) {
            const char *other = manual->entries.items[j].name;
            /* A part of a name is as good a clue as a name with two slips. */
            size_t distance = qc_edit_distance(other, name);
            distance = distance > 2 && strstr(other, name) ? 2 : distance;
            near.count = distance < best ? 0 : near.count;
            best = distance < best ? distance : best;
            if (distance == best && near.count < MOST_SUGGESTIONS && !qc_contains(&near, other))
                QC_PUSH(isas->arena, &near, other);
        }
    }
    return near;
}

static const char *kept_text(qc_arena *arena, const json_t *record, const char *key) {
    const char *text = qc_record_text(record, key);
    return qc_string(arena, text ? text : "");
}

static void file_finding(qc_map *by_name, const json_t *finding) {
    qc_arena *arena = by_name->arena;
    qc_erratum_summary erratum = {kept_text(arena, finding, "check"), kept_text(arena, finding, "confidence"),
                                  kept_text(arena, finding, "message"),
                                  kept_text(arena, json_object_get(finding, "witness"), "command"),
                                  json_is_true(json_object_get(finding, "corrected"))};
    const json_t *ops = json_object_get(finding, "ops");
    for (size_t i = 0; i < (ops ? json_array_size(ops) : 1); i++) {
        const char *op = ops ? json_string_value(json_array_get(ops, i)) : qc_record_text(finding, "op");
        if (!qc_map_get(by_name, op))
            qc_map_put(by_name, qc_string(arena, op), QC_NEW(arena, qc_errata_list));
        qc_errata_list *list = qc_map_get(by_name, op);
        QC_PUSH(arena, list, erratum);
    }
}

qc_errata_list qc_member_errata(qc_isa_set *isas, qc_lazy_isa *member, const char *op) {
    if (!member->errata) {
        member->errata = qc_copy(isas->arena, &(qc_map){.arena = isas->arena}, sizeof(qc_map));
        json_t *findings = qc_cached_errata(member->isa);
        /* A correction that no check found is shown as the correction that it is. */
        for (size_t i = 0; i < json_array_size(findings); i++)
            if (!qc_erratum_is_known(json_array_get(findings, i)))
                file_finding(member->errata, json_array_get(findings, i));
        json_decref(findings);
    }
    const qc_errata_list *list = qc_map_get(member->errata, op);
    return list ? *list : (qc_errata_list){0};
}
