/* The public API's ISAs and subjects. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "api/subject.h"
#include "base/encoding.h"
#include "base/file.h"
#include "isa/choice.h"
#include "isa/mnemonic.h"
#include "lower/lower.h"

const qc_isa *qc_session_isa(qc_session *session, const char *name, const char *corpus,
                             const qc_targets *targets) {
    qc_diagnostics *diagnostics = &session->last.diagnostics;
    name = qc_choose_isa(diagnostics->arena, targets, name, diagnostics);
    if (!name)
        return NULL;
    const char *key = qc_format(diagnostics->arena, "%s\n%s", name, corpus ? corpus : "");
    const qc_isa *isa = qc_map_get(&session->isas, key);
    if (isa)
        return isa;
    qc_arena *arena = qc_arena_new();
    isa = qc_isa_open(arena, name, corpus ? qc_string(arena, corpus) : NULL, diagnostics);
    if (isa) {
        qc_map_put(&session->isas, qc_string(arena, key), isa);
        qc_arena_adopt(session->arena, arena);
        return isa;
    }
    qc_arena_free(arena);
    return NULL;
}

const qc_isa *qc_session_without_ecc(qc_session *session, const qc_isa *isa) {
    qc_diagnostics *diagnostics = &session->last.diagnostics;
    const char *key = qc_format(diagnostics->arena, "\n%p:sramecc-", (const void *)isa);
    const qc_isa *copy = qc_map_get(&session->isas, key);
    if (copy)
        return copy;
    copy = qc_isa_without_ecc(session->arena, isa, diagnostics);
    if (copy)
        qc_map_put(&session->isas, qc_string(session->arena, key), copy);
    return copy;
}

typedef struct {
    const char *name, *corpus;
    const qc_isa *isa;
} isa_request;

static bool open_isa(qc_session *session, void *context, qc_diagnostics *diagnostics) {
    isa_request *request = context;
    /* A proof reads the folder again, and the caller may have moved to another by then. */
    char absolute[PATH_MAX];
    const char *corpus = request->corpus && realpath(request->corpus, absolute) ? absolute : request->corpus;
    qc_targets targets = qc_targets_load(diagnostics->arena, corpus);
    request->isa = qc_session_isa(session, request->name, corpus, &targets);
    return request->isa != NULL;
}

const qc_isa *qc_open_isa(qc_session *session, const char *name, const char *corpus) {
    if (!name)
        return qc_session_lacks(session);
    isa_request request = {.name = name, .corpus = corpus};
    return qc_session_call(session, open_isa, &request) == QC_OK ? request.isa : NULL;
}

static void *list_isa(qc_session *session, const void *isa, qc_diagnostics *diagnostics) {
    (void)diagnostics;
    const qc_isa *listed = isa;
    const qc_manual *manual = listed->manual;
    qc_isa_info *info = qc_result_new(session, sizeof *info);
    qc_isa_entry *entries = QC_NEW_ARRAY(qc_result_arena(info), qc_isa_entry, manual->entries.count);
    for (size_t i = 0; i < manual->entries.count; i++) {
        const qc_entry *entry = &manual->entries.items[i];
        entries[i] = (qc_isa_entry){entry->name, entry->format, entry->description, entry->opcode};
    }
    *info = (qc_isa_info){.name = listed->name,
                          .title = manual->title ? manual->title : "",
                          .entries = entries,
                          .entry_count = (uint32_t)manual->entries.count,
                          .narrowest_wave = listed->features.narrowest_wave};
    return info;
}

const qc_isa_info *qc_list_isa(qc_session *session, const qc_isa *isa) {
    return isa ? qc_session_make_result(session, list_isa, isa) : qc_session_lacks(session);
}

/* ---- Subjects ---- */

typedef struct {
    const qc_isa *isa;
    const char *name, *text;
} subject_request;

static void *open_instruction(qc_session *session, const void *context, qc_diagnostics *diagnostics) {
    const subject_request *request = context;
    const qc_entry *entry = qc_isa_require(request->isa, request->name, diagnostics);
    if (!entry)
        return NULL;
    qc_held_subject *held = qc_result_new(session, sizeof *held);
    held->subject = *qc_subject_of(qc_result_arena(held), request->isa, entry);
    return held;
}

const qc_subject *qc_open_instruction(qc_session *session, const qc_isa *isa, const char *name) {
    if (!isa || !name)
        return qc_session_lacks(session);
    return qc_session_make_result(session, open_instruction, &(subject_request){isa, name, NULL});
}

static void *open_text(qc_session *session, const void *context, qc_diagnostics *diagnostics) {
    const subject_request *request = context;
    qc_held_subject *held = qc_result_new(session, sizeof *held);
    qc_arena *arena = qc_result_arena(held);
    qc_source *source = QC_NEW(arena, qc_source);
    *source = (qc_source){.path = qc_string(arena, request->name ? request->name : "text"), .first_line = 1};
    source->text =
        qc_encoded_to_text(arena, request->text, strlen(request->text), "UTF-8", source->path, diagnostics);
    if (!source->text)
        return NULL;
    held->subject = *qc_subject_of_source(arena, request->isa, source);
    /* A type error may depend on the wave's size, so it is left for the call that knows that. */
    qc_diagnostics found = {.arena = diagnostics->arena};
    const qc_lowered *checked = qc_check(found.arena, &held->subject, &(qc_lower_options){0}, &found);
    if (!checked->body || !found.errors)
        *diagnostics = found;
    return checked->body ? held : NULL;
}

const qc_subject *qc_open_text(qc_session *session, const qc_isa *isa, const char *name, const char *text) {
    if (!isa || !text)
        return qc_session_lacks(session);
    return qc_session_make_result(session, open_text, &(subject_request){isa, name, text});
}
