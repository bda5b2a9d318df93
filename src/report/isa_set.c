/* A member is read in three steps, each dearer than the last: its text, its manual, and its corpus. A cached
 * diff is found after the first, and a name after the second. */
#include "report/isa_set.h"

#include <string.h>

#include "asm/text.h"
#include "base/file.h"
#include "isa/choice.h"
#include "isa/library.h"
#include "isa/opcodes.h"

enum { MOST_SUGGESTIONS = 5, FURTHEST_SUGGESTION = 4 };

static qc_lazy_isa *new_member(qc_arena *arena, const char *name) {
    const qc_lazy_isa member = {.name = qc_string(arena, name),
                                .path = qc_library_find(arena, name),
                                .counterparts = {.arena = arena}};
    return qc_copy(arena, &member, sizeof member);
}

qc_isa_set *qc_isa_set_new(qc_arena *arena, const char *corpus_folder) {
    qc_isa_set *isas = QC_NEW(arena, qc_isa_set);
    qc_strings names = qc_library_names(arena);
    *isas = (qc_isa_set){.arena = arena,
                         .corpus_folder = corpus_folder,
                         .is_core = names.count == 0,
                         .others = {.arena = arena}};
    isas->targets = qc_targets_load(arena, corpus_folder);
    names = isas->is_core ? qc_core_names(arena) : names;
    for (int own = 0; own < 2; own++)
        for (size_t i = names.count; i-- > 0;)
            if ((qc_target_of_isa(&isas->targets, names.items[i]) == NULL) == own)
                QC_PUSH(arena, &isas->members, new_member(arena, names.items[i]));
    return isas;
}

qc_lazy_isa *qc_isa_set_member(qc_isa_set *isas, const char *given, qc_diagnostics *diagnostics) {
    const char *name = qc_choose_isa(diagnostics->arena, &isas->targets, given, diagnostics);
    if (!name) {
        qc_lazy_isa *failed = new_member(isas->arena, given);
        failed->failed = true;
        return failed;
    }
    for (size_t i = 0; i < isas->members.count; i++)
        if (qc_equal(isas->members.items[i]->name, qc_lower_case(diagnostics->arena, name)))
            return isas->members.items[i];
    qc_lazy_isa *other = qc_map_get(&isas->others, name);
    if (!other) {
        other = new_member(isas->arena, name);
        qc_map_put(&isas->others, other->name, other);
    }
    return other;
}

/* Of a member that has a path. */
static const char *member_text(qc_isa_set *isas, qc_lazy_isa *member, qc_diagnostics *diagnostics) {
    if (!member->text && !member->failed) {
        member->text = qc_read_text(isas->arena, member->path, diagnostics);
        member->failed = !member->text;
    }
    return member->text;
}

const qc_manual *qc_member_manual(qc_isa_set *isas, qc_lazy_isa *member, qc_diagnostics *diagnostics) {
    if (member->manual || member->failed)
        return member->manual;
    if (member->path) {
        const char *text = member_text(isas, member, diagnostics);
        member->manual = text ? qc_manual_read(isas->arena, member->path, text, diagnostics) : NULL;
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

/* ---- What the cache holds ---- */

/* Whether a member is one of the set's core models, and has not been opened. */
static bool is_unopened_model(const qc_isa_set *isas, const qc_lazy_isa *member) {
    return isas->is_core && !member->manual && !member->failed && !qc_map_get(&isas->others, member->name);
}

/* NULL if the member cannot be read. */
static const char *member_digest(qc_isa_set *isas, qc_lazy_isa *member, qc_diagnostics *diagnostics) {
    if (member->digest)
        return member->digest;
    if (member->path && !isas->corpus_folder) {
        if (member_text(isas, member, diagnostics))
            member->digest = qc_isa_file_digest(isas->arena, member->path, member->text);
    } else if (is_unopened_model(isas, member) && !isas->corpus_folder) {
        member->digest = qc_core_digest(isas->arena, member->name);
    } else if (qc_member_isa(isas, member, diagnostics)) {
        member->digest = qc_isa_digest(isas->arena, member->isa);
    }
    return member->digest;
}

static void file_finding(qc_map *by_name, const char *op, const qc_finding *finding) {
    if (!qc_map_get(by_name, op))
        qc_map_put(by_name, op, QC_NEW(by_name->arena, qc_findings));
    qc_findings *findings = qc_map_get(by_name, op);
    QC_PUSH(by_name->arena, findings, *finding);
}

/* NULL if the cache has none. */
static qc_map *read_errata(qc_arena *arena, const char *digest) {
    qc_errata errata;
    if (!qc_read_cached_errata(arena, digest, "", &errata))
        return NULL;
    qc_map *by_name = QC_NEW(arena, qc_map);
    by_name->arena = arena;
    for (size_t i = 0; i < errata.findings.count; i++) {
        const qc_finding *finding = &errata.findings.items[i];
        /* A correction that no check found is shown as the correction that it is. */
        if (finding->check == QC_CHECK_KNOWN)
            continue;
        if (finding->ops.count == 0)
            file_finding(by_name, finding->op, finding);
        for (size_t j = 0; j < finding->ops.count; j++)
            file_finding(by_name, finding->ops.items[j], finding);
    }
    return by_name;
}

bool qc_member_is_checked(qc_isa_set *isas, qc_lazy_isa *member) {
    qc_diagnostics ignored = {.arena = isas->arena};
    if (!member->errata)
        member->errata = read_errata(isas->arena, member_digest(isas, member, &ignored));
    return member->errata != NULL;
}

qc_findings qc_member_errata(qc_isa_set *isas, qc_lazy_isa *member, const char *op) {
    const qc_findings *findings = qc_member_is_checked(isas, member) ? qc_map_get(member->errata, op) : NULL;
    return findings ? *findings : (qc_findings){0};
}

/* A manual with a member's names, if not its texts. NULL on failure. */
static const qc_manual *member_names(qc_isa_set *isas, qc_lazy_isa *member, qc_diagnostics *diagnostics) {
    if (!is_unopened_model(isas, member))
        return qc_member_manual(isas, member, diagnostics);
    qc_manual *table = QC_NEW(isas->arena, qc_manual);
    return qc_opcodes_read(isas->arena, member->name + strlen("core-"), table, diagnostics) ? table : NULL;
}

/* Only a diff's answer is kept. A language server outlives many commands, and one of them may make the diff.
 */
const qc_counterparts *qc_member_counterparts(qc_isa_set *isas, qc_lazy_isa *from, qc_lazy_isa *to,
                                              qc_diagnostics *diagnostics) {
    qc_counterparts *known = qc_map_get(&from->counterparts, to->name);
    if (known && known->judged)
        return known;
    if (!member_digest(isas, from, diagnostics) || !member_digest(isas, to, diagnostics))
        return NULL;
    qc_counterparts found = {.from = from->name, .to = to->name};
    if (!qc_counterparts_by_cache(isas->arena, from->digest, to->digest, &found)) {
        if (known)
            return known;
        const qc_manual *names = member_names(isas, to, diagnostics);
        if (!names)
            return NULL;
        qc_counterparts_by_name(isas->arena, from->isa, names, &found);
    }
    known = qc_copy(isas->arena, &found, sizeof found);
    qc_map_put(&from->counterparts, to->name, known);
    return known;
}
