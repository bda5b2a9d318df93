/* Opens ISAs and finds their instructions. Trees, values, decoding and proofs all start here.
 *
 *     qc_session *session = qc_session_new();
 *     const qc_isa *isa = qc_open_isa(session, "core-rdna4", NULL);
 *     const qc_isa_info *info = qc_list_isa(session, isa);
 *     for (uint32_t i = 0; info && i < info->entry_count; i++)
 *         if (strcmp(info->entries[i].name, "S_MAX_I32") == 0)
 *             printf("%s %u\n", info->entries[i].format, info->entries[i].opcode);
 *     if (!qc_open_instruction(session, isa, "s_max_i33"))
 *         puts(qc_session_error(session));
 *     qc_session_free(session);
 *
 * It prints:
 *
 *     SOP2 20
 *     qcode: error: core-rdna4 has no instruction 's_max_i33'. Did you mean S_MAX_I32?
 *
 * A session serves one thread at a time. Separate ones share nothing. A call that fails gives NULL. So does
 * one that is given the NULL of an earlier failure, and it keeps that error: check once, after a row of
 * calls. What a call gives belongs to the session, and lasts until qc_free or qc_session_free. */
#ifndef QCODE_ISA_H
#define QCODE_ISA_H

#include "qcode/common.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct qc_session qc_session;
typedef struct qc_isa qc_isa;
/* An instruction of an ISA, or pseudocode of the caller's own. */
typedef struct qc_subject qc_subject;

/* ---- Sessions ---- */

/* NULL if there is no memory. */
QC_PUBLIC qc_session *qc_session_new(void);
QC_PUBLIC void qc_session_free(qc_session *session);
/* Frees a subject or a result before its session ends. It takes NULL, but not an ISA or a part of a result.
 */
QC_PUBLIC void qc_free(const void *result);

/* Makes the proof or diff that is under way give QC_CANCELLED soon. It has no effect on later calls. Unlike
 * the other functions, it may be called from any thread, and from a signal handler. */
QC_PUBLIC void qc_session_cancel(qc_session *session);
/* Has long calls ask whether to go on. NULL ends that. */
QC_PUBLIC void qc_session_set_poll(qc_session *session, qc_poll *poll, void *context);

/* ---- How the last call went. Each of these lasts until the next call. ---- */

typedef struct {
    const char *text;
    const char *kind;      /* of a warning: a stable word such as "undefined-name"; or NULL */
    const char *path;      /* or NULL */
    uint32_t line, column; /* from 1, in characters; 0 if unknown */
    int is_error;
} qc_message;

QC_PUBLIC qc_result qc_session_result(const qc_session *session);
/* Why it failed, as the command line would print it; or "". */
QC_PUBLIC const char *qc_session_error(const qc_session *session);
/* Its errors and warnings, by their number from 0. NULL after the last. */
QC_PUBLIC const qc_message *qc_session_message(const qc_session *session, uint32_t number);

/* ---- ISAs ---- */

/* Opens an imported manual, a core model, an ISA file, or the ISA of a GPU such as "gfx1100". `corpus` is a
 * folder as for --corpus, or NULL. A session reads each ISA once, and keeps it to its end. */
QC_PUBLIC const qc_isa *qc_open_isa(qc_session *session, const char *name, const char *corpus);

/* One heading of a manual. An instruction with two encodings has two. */
typedef struct {
    const char *name, *format; /* "V_ADD_F32", "VOP2" */
    const char *description;   /* paragraphs, one on each line; or "" */
    uint32_t opcode;
} qc_isa_entry;

typedef struct {
    const char *name, *title;
    const qc_isa_entry *entries; /* in the manual's order */
    uint32_t entry_count;
    uint32_t narrowest_wave; /* 32 or 64 lanes */
} qc_isa_info;

QC_PUBLIC const qc_isa_info *qc_list_isa(qc_session *session, const qc_isa *isa);

/* ---- Subjects ---- */

/* The name may be in any letter case. With _e32 it means the short encoding. */
QC_PUBLIC const qc_subject *qc_open_instruction(qc_session *session, const qc_isa *isa, const char *name);
/* Parses UTF-8 text as a vector instruction of the ISA, as the command line does a .qc file. A syntax error
 * fails this call, and a type error the calls that use the subject. `name` is for messages, and may be NULL.
 */
QC_PUBLIC const qc_subject *qc_open_text(qc_session *session, const qc_isa *isa, const char *name,
                                         const char *text);

/* A flag of the calls that take a subject: use the manual's own text, without qcode's corrections. */
enum { QC_AS_PRINTED = 1 };

#ifdef __cplusplus
}
#endif

#endif
