/* A reply is followed by its length, which shows that the helper lived to write all of it. */
#include "api/helper.h"

#include <string.h>

#include "base/command.h"

static void pack_isa(qc_packer *packer, qc_sent_isa *isa) {
    qc_pack_string(packer, &isa->argument);
    qc_pack_string(packer, &isa->path);
    qc_pack_string(packer, &isa->text);
    qc_pack_string(packer, &isa->corpus);
    qc_pack_string(packer, &isa->digest);
}

static void pack_subject(qc_packer *packer, qc_sent_subject *subject) {
    QC_PACK(packer, subject->entry);
    qc_pack_string(packer, &subject->path);
    qc_pack_string(packer, &subject->text);
}

void qc_pack_question(qc_packer *packer, qc_helper_request *question) {
    QC_PACK(packer, question->kind);
    for (unsigned side = 0; side < 2; side++) {
        pack_isa(packer, &question->isas[side]);
        pack_subject(packer, &question->subjects[side]);
    }
    qc_pack_string(packer, &question->assumption);
    QC_PACK(packer, question->milliseconds);
    QC_PACK(packer, question->jobs);
    QC_PACK(packer, question->solver_only);
    QC_PACK(packer, question->lanes);
    qc_text *code = &question->code;
    QC_PACK(packer, code->length);
    if (code->length)
        qc_pack_bytes(packer, qc_pack_room(packer, (void *)&code->bytes, code->length, 1), code->length);
}

static void pack_diagnostic(qc_packer *packer, qc_diagnostic *diagnostic) {
    QC_PACK(packer, diagnostic->severity);
    QC_PACK(packer, diagnostic->warning.kind);
    qc_pack_string(packer, &diagnostic->warning.name);
    qc_pack_string(packer, &diagnostic->warning.meant);
    QC_PACK(packer, diagnostic->warning.width);
    qc_pack_string(packer, &diagnostic->message);
    qc_pack_string(packer, &diagnostic->path);
    QC_PACK(packer, diagnostic->line);
    QC_PACK(packer, diagnostic->column);
    qc_pack_string(packer, &diagnostic->line_text);
    QC_PACK(packer, diagnostic->caret);
    QC_PACK(packer, diagnostic->length);
}

static void pack_reply(qc_packer *packer, qc_helper_reply *reply) {
    QC_PACK_LIST(packer, &reply->diagnostics.list, pack_diagnostic);
    QC_PACK(packer, reply->diagnostics.errors);
    qc_pack_comparisons(packer, &reply->comparisons);
    qc_pack_strings(packer, &reply->texts);
}

void qc_write_reply(qc_helper_reply *reply, qc_text *out) {
    qc_packer packer = qc_packer_to(out);
    pack_reply(&packer, reply);
    size_t length = out->length;
    qc_text_add_bytes(out, &length, sizeof length);
}

/* ---- ISAs ---- */

static qc_sent_isa send_isa(qc_arena *arena, const qc_isa *isa) {
    const char *digest = isa->corpus_folder ? qc_isa_digest(arena, isa) : NULL;
    return (qc_sent_isa){isa->argument, isa->path, isa->text, isa->corpus_folder, digest};
}

void qc_send_isas(qc_arena *arena, const qc_isa *a, const qc_isa *b, qc_helper_request *question) {
    question->isas[0] = send_isa(arena, a);
    if (b != a)
        question->isas[1] = send_isa(arena, b);
}

static const qc_isa *receive_isa(qc_arena *arena, const qc_sent_isa *sent, qc_diagnostics *diagnostics) {
    const qc_isa *isa =
        qc_isa_from_text(arena, sent->argument, sent->path, sent->text, sent->corpus, diagnostics);
    if (!isa || !sent->corpus || qc_equal(qc_isa_digest(arena, isa), sent->digest))
        return isa;
    qc_error_in(diagnostics, sent->corpus, 0,
                "this folder has changed since %s was opened. Open it again in a new session",
                sent->argument);
    return NULL;
}

bool qc_receive_isas(qc_arena *arena, const qc_helper_request *question, const qc_isa *isas[2],
                     qc_diagnostics *diagnostics) {
    isas[0] = isas[1] = receive_isa(arena, &question->isas[0], diagnostics);
    if (isas[0] && question->isas[1].text)
        isas[1] = receive_isa(arena, &question->isas[1], diagnostics);
    return isas[1] != NULL;
}

/* ---- Asking ---- */

static bool is_whole(const qc_text *output) {
    size_t length = 0;
    if (output->length < sizeof length)
        return false;
    memcpy(&length, output->bytes + output->length - sizeof length, sizeof length);
    return length == output->length - sizeof length;
}

static bool report_silence(const qc_text *errors, qc_diagnostics *diagnostics) {
    const char *said = qc_text_string(errors);
    return qc_error(diagnostics, "%s ended with no answer%s%.*s", QC_FULL_PROGRAM, *said ? ": " : "",
                    (int)strcspn(said, "\n"), said);
}

bool qc_ask_helper(qc_session *session, qc_arena *arena, qc_helper_request *question,
                   qc_helper_reply *reply) {
    static const char *const words[] = {QC_ANSWER_COMMAND, NULL};
    qc_diagnostics *diagnostics = &session->last.diagnostics;
    qc_text input = {.arena = diagnostics->arena};
    qc_packer packer = qc_packer_to(&input);
    qc_pack_question(&packer, question);
    qc_command_output said;
    if (!qc_run_program(diagnostics->arena, words, input.bytes, input.length, &session->interrupt, &said,
                        diagnostics))
        return false;
    if (qc_is_cancelled(&session->interrupt))
        return qc_session_stop_cancelled(session);
    if (!is_whole(&said.output))
        return report_silence(&said.errors, diagnostics);
    size_t length = said.output.length - sizeof length;
    *reply = (qc_helper_reply){0};
    packer = qc_packer_from(arena, qc_copy(arena, said.output.bytes, length), length);
    pack_reply(&packer, reply);
    /* The report outlives a result that the caller frees, so its diagnostics are unpacked once more. */
    qc_diagnostics theirs = {0};
    packer = qc_packer_from(diagnostics->arena, said.output.bytes, length);
    QC_PACK_LIST(&packer, &theirs.list, pack_diagnostic);
    for (size_t i = 0; i < theirs.list.count; i++)
        QC_PUSH(diagnostics->arena, &diagnostics->list, theirs.list.items[i]);
    diagnostics->errors += reply->diagnostics.errors;
    return reply->diagnostics.errors == 0;
}
