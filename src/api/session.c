#include "api/session.h"

#include <stdalign.h>
#include <stdio.h>

const char *qc_version(void) {
    return QC_VERSION;
}

typedef struct {
    size_t size;
    qc_session *made;
} session_request;

static void make_session(void *context) {
    session_request *request = context;
    qc_arena *arena = qc_arena_new(), *scratch = qc_arena_new(), *spare = qc_arena_new();
    qc_arena_adopt(arena, scratch);
    qc_arena_adopt(arena, spare);
    qc_session *session = qc_allocate(arena, 1, request->size);
    *session = (qc_session){.arena = arena,
                            .last = {.diagnostics = {.arena = scratch}, .error = ""},
                            .spare = spare,
                            .isas = {.arena = arena},
                            .decoders = {.arena = arena}};
    request->made = session;
}

/* A hook may call the library, and what it makes there must not join the arenas of the launch. So each public
 * call has an owner of its own. */
static void settle(qc_owner *arenas, bool finished) {
    if (finished)
        qc_owner_hand_over(arenas, NULL);
    else
        qc_owner_free_all(arenas);
}

void *qc_session_make(size_t size) {
    session_request request = {.size = size};
    qc_owner arenas = {0};
    qc_failure failure;
    settle(&arenas, qc_guard(&arenas, make_session, &request, &failure));
    return request.made;
}

qc_session *qc_session_new(void) {
    return qc_session_make(sizeof(qc_session));
}

void qc_session_free(qc_session *session) {
    if (session)
        qc_arena_free(session->arena);
}

void qc_session_cancel(qc_session *session) {
    if (session)
        session->interrupt.cancelled = true;
}

void qc_session_set_poll(qc_session *session, qc_poll *poll, void *context) {
    if (!session)
        return;
    session->interrupt.poll = poll;
    session->interrupt.context = context;
}

/* ---- Reports ---- */

static const char *render(const qc_diagnostics *diagnostics) {
    qc_text text = {.arena = diagnostics->arena};
    for (size_t i = 0; i < diagnostics->list.count; i++)
        qc_diagnostic_render(&diagnostics->list.items[i], &text);
    size_t without_newline = text.length ? text.length - 1 : 0;
    return qc_substring(text.arena, qc_text_string(&text), without_newline);
}

static void list_messages(qc_call_report *report) {
    const qc_diagnostics *diagnostics = &report->diagnostics;
    qc_message *messages = QC_NEW_ARRAY(diagnostics->arena, qc_message, diagnostics->list.count);
    for (size_t i = 0; i < diagnostics->list.count; i++) {
        const qc_diagnostic *found = &diagnostics->list.items[i];
        messages[i] = (qc_message){.text = found->message,
                                   .kind = qc_warning_name(found->warning.kind),
                                   .path = found->path,
                                   .line = found->line,
                                   .column = found->column,
                                   .is_error = found->severity == QC_ERROR};
    }
    report->messages = messages;
    report->message_count = diagnostics->list.count;
}

static void forget_report(qc_session *session) {
    qc_arena *scratch = session->last.diagnostics.arena;
    qc_arena_clear(scratch);
    session->last = (qc_call_report){.diagnostics = {.arena = scratch}, .error = ""};
}

static void report_abandoned(qc_session *session) {
    const char *cause = session->abandoned.failure.message;
    forget_report(session);
    session->abandoned.message = (qc_message){.text = cause, .is_error = true};
    snprintf(session->abandoned.text, sizeof session->abandoned.text, "qcode: error: %s", cause);
    session->last.result = QC_REFUSED;
    session->last.error = session->abandoned.text;
    session->last.messages = &session->abandoned.message;
    session->last.message_count = 1;
}

qc_result qc_session_result(const qc_session *session) {
    return session ? session->last.result : QC_REFUSED;
}

const char *qc_session_error(const qc_session *session) {
    return session ? session->last.error : "qcode: error: out of memory";
}

const qc_message *qc_session_message(const qc_session *session, uint32_t number) {
    return session && number < session->last.message_count ? &session->last.messages[number] : NULL;
}

/* ---- Calls ---- */

typedef struct {
    qc_session *session;
    qc_call *call;
    void *context;
} attempt;

static void make_attempt(void *context) {
    const attempt *self = context;
    qc_call_report *report = &self->session->last;
    bool succeeded = self->call(self->session, self->context, &report->diagnostics);
    if (succeeded) {
        report->result = QC_OK;
        report->error = "";
    } else if (!*report->error) {
        report->error = render(&report->diagnostics);
    }
    if (report->diagnostics.list.count)
        list_messages(report);
}

bool qc_session_finishes(qc_session *session, qc_owner *owner, qc_call *call, void *context) {
    if (session->is_busy) {
        session->last.result = QC_REFUSED;
        session->last.error = "qcode: error: a hook or a poll may not use the GPU or session that runs it";
        return true;
    }
    forget_report(session);
    session->last.result = QC_REFUSED;
    qc_interrupt_start(&session->interrupt);
    session->is_busy = true;
    bool finished =
        qc_guard(owner, make_attempt, &(attempt){session, call, context}, &session->abandoned.failure);
    session->is_busy = false;
    if (!finished)
        report_abandoned(session);
    return finished;
}

qc_result qc_session_call(qc_session *session, qc_call *call, void *context) {
    if (!session)
        return QC_REFUSED;
    qc_owner arenas = {0};
    settle(&arenas, qc_session_finishes(session, &arenas, call, context));
    return session->last.result;
}

bool qc_session_stop(qc_session *session, qc_result result, const char *error) {
    session->last.result = result;
    session->last.error = error ? error : "";
    return false;
}

bool qc_session_stop_cancelled(qc_session *session) {
    return qc_session_stop(session, QC_CANCELLED, "qcode: the call was cancelled");
}

static bool refuse_null(qc_session *session, void *context, qc_diagnostics *diagnostics) {
    (void)session;
    (void)context;
    return qc_error(diagnostics, "an argument of the call is NULL");
}

const void *qc_session_lacks(qc_session *session) {
    if (qc_session_result(session) == QC_OK)
        qc_session_call(session, refuse_null, NULL);
    return NULL;
}

bool qc_check_flags(uint32_t flags, uint32_t known, qc_diagnostics *diagnostics) {
    return !(flags & ~known) || qc_error(diagnostics, "the call takes no flag 0x%x", flags & ~known);
}

/* ---- Results ---- */

typedef struct {
    qc_arena *arena;
    alignas(max_align_t) char bytes[];
} result_header;

void *qc_result_new(qc_session *session, size_t size) {
    qc_arena *arena = qc_arena_new();
    qc_arena_adopt(session->last.diagnostics.arena, arena);
    result_header *header = qc_allocate(arena, 1, sizeof *header + size);
    header->arena = arena;
    return header->bytes;
}

qc_arena *qc_result_arena(const void *result) {
    const char *start = (const char *)result - offsetof(result_header, bytes);
    return ((const result_header *)start)->arena;
}

typedef struct {
    qc_maker *make;
    const void *request, *result;
} result_request;

static bool make_result(qc_session *session, void *context, qc_diagnostics *diagnostics) {
    result_request *self = context;
    self->result = self->make(session, self->request, diagnostics);
    return self->result != NULL;
}

const void *qc_session_make_result(qc_session *session, qc_maker *make, const void *request) {
    result_request self = {make, request, NULL};
    if (qc_session_call(session, make_result, &self) != QC_OK)
        return NULL;
    qc_arena_adopt(session->arena, qc_result_arena(self.result));
    return self.result;
}

void qc_free(const void *result) {
    if (result)
        qc_arena_free(qc_result_arena(result));
}
