/* Reading a manual costs far less than giving it its corpus, so a search by name stops at the first step. */
#include "report/isa_set.h"

#include <string.h>

#include "asm/text.h"
#include "base/file.h"
#include "errata/errata.h"
#include "isa/library.h"
#include "prove/record.h"

enum { MOST_SUGGESTIONS = 5, FURTHEST_SUGGESTION = 4 };

static qc_volume *new_volume(qc_arena *arena, const char *name) {
    const qc_volume volume = {.name = qc_string(arena, name), .path = qc_library_find(arena, name)};
    return qc_copy(arena, &volume, sizeof volume);
}

qc_shelf *qc_shelf_new(qc_arena *arena, const char *corpus_folder) {
    qc_shelf *shelf = QC_NEW(arena, qc_shelf);
    qc_strings names = qc_library_names(arena);
    *shelf = (qc_shelf){.arena = arena, .corpus_folder = corpus_folder, .is_core = names.count == 0};
    shelf->targets = qc_targets_load(arena, corpus_folder);
    names = shelf->is_core ? qc_core_names(arena) : names;
    for (int own = 0; own < 2; own++)
        for (size_t i = names.count; i-- > 0;)
            if ((qc_target_of_isa(&shelf->targets, names.items[i]) == NULL) == own)
                QC_PUSH(arena, &shelf->volumes, new_volume(arena, names.items[i]));
    return shelf;
}

qc_volume *qc_shelf_volume(qc_shelf *shelf, const char *name) {
    const qc_gpu_target *target = qc_target_named(&shelf->targets, name);
    name = target && target->isa && !qc_library_find(shelf->arena, name) ? target->isa : name;
    for (size_t i = 0; i < shelf->volumes.count; i++)
        if (qc_equal(shelf->volumes.items[i]->name, qc_lower(shelf->arena, name)))
            return shelf->volumes.items[i];
    return new_volume(shelf->arena, name);
}

const qc_manual *qc_volume_manual(qc_shelf *shelf, qc_volume *volume, qc_diagnostics *diagnostics) {
    if (volume->manual || volume->failed)
        return volume->manual;
    if (volume->path) {
        volume->text = qc_read_text(shelf->arena, volume->path, diagnostics);
        volume->manual =
            volume->text ? qc_manual_read(shelf->arena, volume->path, volume->text, diagnostics) : NULL;
    } else {
        volume->isa = qc_isa_open(shelf->arena, volume->name, shelf->corpus_folder, diagnostics);
        volume->manual = volume->isa ? volume->isa->manual : NULL;
    }
    volume->failed = !volume->manual;
    return volume->manual;
}

const qc_isa *qc_volume_isa(qc_shelf *shelf, qc_volume *volume, qc_diagnostics *diagnostics) {
    if (!qc_volume_manual(shelf, volume, diagnostics) || volume->isa || volume->failed)
        return volume->isa;
    qc_isa *isa =
        (qc_isa *)qc_isa_from_manual(shelf->arena, volume->manual, shelf->corpus_folder, diagnostics);
    if (isa) {
        isa->argument = volume->name;
        isa->path = volume->path;
        isa->text = volume->text;
    }
    volume->failed = !isa;
    return volume->isa = isa;
}

const qc_decoder *qc_volume_decoder(qc_shelf *shelf, qc_volume *volume) {
    qc_diagnostics ignored = {.arena = shelf->arena};
    if (!volume->decoder && volume->manual->encodings.count)
        volume->decoder = qc_decoder_new(shelf->arena, volume->isa, 64, &ignored);
    return volume->decoder;
}

qc_volume *qc_shelf_find(qc_shelf *shelf, const char *op, qc_diagnostics *diagnostics) {
    qc_arena *scratch = qc_arena_new();
    const char *name = qc_bare_mnemonic(scratch, op);
    qc_volume *found = NULL;
    for (size_t i = 0; i < shelf->volumes.count && !found; i++) {
        const qc_manual *manual = qc_volume_manual(shelf, shelf->volumes.items[i], diagnostics);
        for (size_t j = 0; manual && j < manual->entries.count && !found; j++)
            found = qc_equal(manual->entries.items[j].name, name) ? shelf->volumes.items[i] : NULL;
    }
    qc_arena_free(scratch);
    return found;
}

qc_strings qc_shelf_suggestions(qc_shelf *shelf, const char *op, qc_diagnostics *diagnostics) {
    const char *name = qc_bare_mnemonic(shelf->arena, op);
    qc_strings near = {0};
    size_t best = FURTHEST_SUGGESTION;
    for (size_t i = 0; i < shelf->volumes.count; i++) {
        const qc_manual *manual = qc_volume_manual(shelf, shelf->volumes.items[i], diagnostics);
        for (size_t j = 0; manual && j < manual->entries.count; j++) {
            const char *other = manual->entries.items[j].name;
            /* A part of a name is as good a clue as a name with two slips. */
            size_t distance = qc_edit_distance(other, name);
            distance = distance > 2 && strstr(other, name) ? 2 : distance;
            near.count = distance < best ? 0 : near.count;
            best = distance < best ? distance : best;
            if (distance == best && near.count < MOST_SUGGESTIONS && !qc_contains(&near, other))
                QC_PUSH(shelf->arena, &near, other);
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
    qc_erratum erratum = {kept_text(arena, finding, "check"), kept_text(arena, finding, "confidence"),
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

qc_errata_list qc_volume_errata(qc_shelf *shelf, qc_volume *volume, const char *op) {
    if (!volume->errata) {
        volume->errata = qc_copy(shelf->arena, &(qc_map){.arena = shelf->arena}, sizeof(qc_map));
        json_t *findings = qc_cached_errata(volume->isa);
        /* A correction that no check found is shown as the correction that it is. */
        for (size_t i = 0; i < json_array_size(findings); i++)
            if (!qc_erratum_is_known(json_array_get(findings, i)))
                file_finding(volume->errata, json_array_get(findings, i));
        json_decref(findings);
    }
    const qc_errata_list *list = qc_map_get(volume->errata, op);
    return list ? *list : (qc_errata_list){0};
}
