/* A session runs public calls, keeps the report of the last one, and owns the ISAs that it has opened and the
 * results that it has given. Each GPU has one inside. */
#ifndef QC_API_SESSION_H
#define QC_API_SESSION_H

#include "base/guard.h"
#include "base/interrupt.h"
#include "isa/isa.h"
#include "qcode/isa.h"

/* How a call went. Everything in it is static, or in the arena of its diagnostics. */
typedef struct {
    qc_diagnostics diagnostics;
    qc_result result;
    const char *error;
    const qc_message *messages; /* one for each diagnostic */
    size_t message_count;
} qc_call_report;

struct qc_session {
    qc_arena *arena;
    qc_call_report last;
    qc_arena *spare; /* the scratch of work that must leave that report alone */
    struct {         /* the report of a call that was abandoned, which must need no memory */
        qc_failure failure;
        qc_message message;
        char text[sizeof(qc_failure) + 32];
    } abandoned;
    bool is_busy; /* a call is under way, so another can only come from a hook or a poll */
    qc_interrupt interrupt;
    qc_map isas, decoders;
};

/* Makes an object of `size` bytes whose first member is a session. NULL if there is no memory. */
void *qc_session_make(size_t size);

/* The work of a public call. Returns false after an error in the diagnostics, or after qc_session_stop. The
 * diagnostics' arena lasts until the next call, and serves for scratch. */
typedef bool qc_call(qc_session *session, void *context, qc_diagnostics *diagnostics);

/* Every public call that can fail goes through here. It forgets the last report, does the work under a guard,
 * and keeps the new report. If the work is abandoned, the arenas that it made are freed. */
qc_result qc_session_call(qc_session *session, qc_call *call, void *context);
/* As qc_session_call, but the arenas that the work makes join `owner`. If it is abandoned, the function
 * returns false and leaves them to the caller. */
bool qc_session_finishes(qc_session *session, qc_owner *owner, qc_call *call, void *context);
/* Ends the work with another result than QC_REFUSED. A NULL `error` stands for the diagnostics. Returns
 * false.
 */
bool qc_session_stop(qc_session *session, qc_result result, const char *error);
/* Stops with QC_CANCELLED. */
bool qc_session_stop_cancelled(qc_session *session);
/* For a call that was given NULL: keeps the earlier failure, or makes one if there was none. Returns NULL. */
const void *qc_session_lacks(qc_session *session);

/* Whether a call's flags are all among those that it knows. */
bool qc_check_flags(uint32_t flags, uint32_t known, qc_diagnostics *diagnostics);

/* The work of a call that gives a result from qc_result_new, or NULL where a qc_call returns false. */
typedef void *qc_maker(qc_session *session, const void *request, qc_diagnostics *diagnostics);
/* Does such work as qc_session_call does, and hands its result to the caller. */
const void *qc_session_make_result(qc_session *session, qc_maker *make, const void *request);
/* `size` zeroed bytes in an arena of their own, where the result's parts go too. Until the work has returned
 * it, it belongs to the call's scratch. */
void *qc_result_new(qc_session *session, size_t size);
qc_arena *qc_result_arena(const void *result);

/* Opens an ISA once. `name` may be a GPU's among `targets`. NULL on failure. */
const qc_isa *qc_session_isa(qc_session *session, const char *name, const char *corpus,
                             const qc_targets *targets);
/* One of those ISAs as qc_isa_without_ecc gives it, kept likewise. */
const qc_isa *qc_session_without_ecc(qc_session *session, const qc_isa *isa);

#endif
