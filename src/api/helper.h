/* The work that the library has qcode-full do, because it forks workers. The
 * question goes to the program's standard input, and the answer comes from its standard output. */
#ifndef QC_API_HELPER_H
#define QC_API_HELPER_H

#include "api/session.h"
#include "base/pack.h"
#include "record/comparison.h"

#define QC_ANSWER_COMMAND "answer-library"

typedef enum { QC_ASK_PROOF, QC_ASK_DIFF, QC_ASK_TEXTS } qc_helper_job;

/* An ISA as the caller has read it, whatever has become of its file since. */
typedef struct {
    const char *argument, *path, *text;
    const char *corpus, *digest; /* both NULL if it has no folder, which the helper would read again */
} qc_sent_isa;

typedef struct {
    size_t entry;            /* its place in the manual, unless there is a text */
    const char *path, *text; /* or NULL */
} qc_sent_subject;

typedef struct {
    qc_helper_job kind;
    qc_sent_isa isas[2]; /* the second is all zeros where the first serves for both */
    /* For a proof or a diff. */
    qc_sent_subject subjects[2];
    const char *assumption; /* or NULL */
    unsigned milliseconds, jobs;
    bool solver_only;
    /* For LLVM's texts of some instructions. */
    unsigned lanes;
    qc_text code; /* for each, a byte with its size and then its bytes */
} qc_helper_request;

typedef struct {
    qc_diagnostics diagnostics;
    qc_comparisons comparisons;
    qc_strings texts; /* the assembly of each instruction, or NULL for one that LLVM does not know */
} qc_helper_reply;

void qc_pack_question(qc_packer *packer, qc_helper_request *question);
/* Appends a reply as the helper writes it. */
void qc_write_reply(qc_helper_reply *reply, qc_text *out);

/* Fills in the question's ISAs. */
void qc_send_isas(qc_arena *arena, const qc_isa *a, const qc_isa *b, qc_helper_request *question);
/* For the helper: opens them again. */
bool qc_receive_isas(qc_arena *arena, const qc_helper_request *question, const qc_isa *isas[2],
                     qc_diagnostics *diagnostics);

/* Puts the reply in `arena`, and adds its diagnostics to the call's. Returns as a qc_call does. */
bool qc_ask_helper(qc_session *session, qc_arena *arena, qc_helper_request *question, qc_helper_reply *reply);
/* For the helper: appends its reply to the bytes of a question. */
void qc_answer_library(const char *bytes, size_t size, qc_text *out);

/* Compares a pair with a question's options. With an interrupt it works in this process, and otherwise in a
 * fork. NULL on failure. */
const qc_comparison *qc_compare_as_asked(qc_arena *arena, const qc_subject *a, const qc_subject *b,
                                         const qc_helper_request *question, const qc_interrupt *in_process,
                                         qc_diagnostics *diagnostics);

#endif
