/* The public API's proofs: comparisons made here or by the helper, in the header's layout. */
#include "qcode/prove.h"

#include <fenv.h>
#include <mpfr.h>
#include <string.h>

#include "api/helper.h"
#include "api/proving.h"
#include "api/subject.h"
#include "prove/compare.h"
#include "report/verdict.h"

static const qc_verdict_kind kinds[] = {
    [QC_PROOF_UNKNOWN] = QC_UNKNOWN,     [QC_PROOF_EQUIVALENT] = QC_EQUIVALENT,
    [QC_PROOF_DIFFERENT] = QC_DIFFERENT, [QC_PROOF_UNSUPPORTED] = QC_UNSUPPORTED,
    [QC_PROOF_ADDED] = QC_ADDED,         [QC_PROOF_REMOVED] = QC_REMOVED};

const char *qc_proof_verdict_name(qc_proof_verdict verdict) {
    return qc_verdict_name((size_t)verdict < QC_COUNT(kinds) ? kinds[verdict] : QC_UNKNOWN);
}

qc_proof_verdict qc_public_verdict(qc_verdict_kind kind) {
    for (qc_proof_verdict each = 0; each < QC_COUNT(kinds); each++)
        if (kinds[each] == kind)
            return each;
    return QC_PROOF_UNKNOWN;
}

/* ---- Results ---- */

static const qc_proof_counterexample *show_counterexample(qc_arena *arena, const qc_counterexample *example) {
    qc_proof_counterexample *shown = QC_NEW(arena, qc_proof_counterexample);
    const qc_eval_output *values = qc_show_values(arena, &example->inputs);
    qc_eval_input *inputs = QC_NEW_ARRAY(arena, qc_eval_input, example->inputs.count);
    for (size_t i = 0; i < example->inputs.count; i++)
        inputs[i] = (qc_eval_input){values[i].name, values[i].hex, values[i].bits};
    const char **differences = QC_NEW_ARRAY(arena, const char *, example->differences.count);
    for (size_t i = 0; i < example->differences.count; i++)
        differences[i] = qc_name_text(arena, &example->differences.items[i].values[0].name);
    *shown = (qc_proof_counterexample){.inputs = inputs,
                                       .differences = differences,
                                       .input_count = (uint32_t)example->inputs.count,
                                       .difference_count = (uint32_t)example->differences.count};
    for (unsigned side = 0; side < 2; side++) {
        shown->outputs[side] = qc_show_values(arena, &example->outputs[side]);
        shown->output_counts[side] = (uint32_t)example->outputs[side].count;
    }
    return shown;
}

static const qc_proof_cause *show_causes(qc_arena *arena, const qc_causes *causes) {
    qc_proof_cause *shown = QC_NEW_ARRAY(arena, qc_proof_cause, causes->count);
    for (size_t i = 0; i < causes->count; i++) {
        const qc_cause *cause = &causes->items[i];
        shown[i] = (qc_proof_cause){
            cause->name, cause->about, {cause->sides[0], cause->sides[1]}, cause->is_ordinary};
    }
    return shown;
}

static const qc_proof_reading *show_verdict(qc_arena *arena, const qc_verdict *verdict, uint32_t flags) {
    qc_proof_reading *shown = QC_NEW(arena, qc_proof_reading);
    *shown = (qc_proof_reading){.verdict = qc_public_verdict(verdict->kind),
                                .flags = flags,
                                .method = qc_method_name(verdict->method),
                                .reason = verdict->reason,
                                .equal_when = qc_conditions_text(arena, verdict->equal_when),
                                .assumes = verdict->assumes.items,
                                .assumption_count = (uint32_t)verdict->assumes.count,
                                .causes = show_causes(arena, &verdict->causes),
                                .cause_count = (uint32_t)verdict->causes.count,
                                .causes_complete = verdict->has_all_causes};
    if (verdict->evidence) {
        shown->evidence = qc_evidence_word(verdict->evidence->level);
        shown->evidence_reason = verdict->evidence->reason;
    }
    if (verdict->counterexample)
        shown->counterexample = show_counterexample(arena, verdict->counterexample);
    return shown;
}

static const qc_proof_reading *basis_of(const qc_proof *proof) {
    static const qc_proof_verdict decisive[] = {QC_PROOF_DIFFERENT, QC_PROOF_UNKNOWN};
    for (size_t i = 0; i < QC_COUNT(decisive); i++) {
        if (proof->corrected && proof->corrected->verdict == decisive[i])
            return proof->corrected;
        if (proof->printed && proof->printed->verdict == decisive[i])
            return proof->printed;
    }
    return proof->corrected ? proof->corrected : proof->printed;
}

/* `first` is the reading that the comparison's own verdict is on. */
static qc_proof show_comparison(qc_arena *arena, const qc_comparison *comparison, qc_reading first,
                                const char *const *labels) {
    qc_text report = {.arena = arena};
    qc_describe_comparison(comparison, labels, &report);
    qc_proof proof = {
        .a = comparison->names[0], .b = comparison->names[1], .report = qc_text_string(&report)};
    if (first == QC_READING_PRINTED)
        proof.printed = show_verdict(arena, &comparison->verdict, QC_AS_PRINTED);
    else
        proof.corrected = show_verdict(arena, &comparison->verdict, 0);
    if (comparison->corrected)
        proof.corrected = show_verdict(arena, comparison->corrected, 0);
    proof.basis = basis_of(&proof);
    proof.verdict = proof.basis->verdict;
    return proof;
}

/* ---- Questions ---- */

bool qc_take_timeout(double seconds, unsigned *milliseconds, qc_diagnostics *diagnostics) {
    enum { LONGEST_SECONDS = 100000 };
    if (!(seconds <= (double)LONGEST_SECONDS))
        return qc_error(diagnostics, "the timeout is at most %d seconds", LONGEST_SECONDS);
    *milliseconds = QC_DEFAULT_MILLISECONDS;
    if (seconds < 0)
        *milliseconds = 0;
    else if (seconds > 0)
        *milliseconds = seconds < 0.001 ? 1 : (unsigned)(seconds * 1000);
    return true;
}

static bool take_options(const qc_proof_options *options, qc_helper_request *question,
                         qc_diagnostics *diagnostics) {
    enum { MOST_JOBS = 1024 };
    if (!qc_take_timeout(options ? options->timeout : 0, &question->milliseconds, diagnostics))
        return false;
    if (!options)
        return true;
    if (options->jobs > MOST_JOBS)
        return qc_error(diagnostics, "there are at most %d jobs, not %u", MOST_JOBS, options->jobs);
    if (options->assume && question->kind == QC_ASK_DIFF)
        return qc_error(diagnostics, "a diff takes no assumption");
    question->assumption = options->assume;
    question->jobs = options->jobs;
    question->solver_only = options->solver_only;
    return true;
}

static qc_sent_subject send_subject(const qc_subject *subject) {
    if (subject->entry)
        return (qc_sent_subject){.entry = (size_t)(subject->entry - subject->isa->manual->entries.items)};
    const qc_source *source = subject->printed.items[0];
    return (qc_sent_subject){.path = source->path, .text = source->text};
}

typedef struct {
    const qc_subject *a, *b;
    const qc_proof_options *options;
} pair_request;

static const qc_comparison *compare_in_helper(qc_session *session, qc_arena *arena,
                                              const pair_request *request, qc_helper_request *question) {
    question->subjects[0] = send_subject(request->a);
    question->subjects[1] = send_subject(request->b);
    qc_send_isas(session->last.diagnostics.arena, request->a->isa, request->b->isa, question);
    qc_helper_reply reply;
    return qc_ask_helper(session, arena, question, &reply) ? &reply.comparisons.items[0] : NULL;
}

typedef struct {
    void (*work)(void *context);
    void *context;
    qc_owner *owner;
    bool is_finished;
    qc_failure failure;
} proving_thread;

static void *work_under_guard(void *context) {
    proving_thread *self = context;
    fesetenv(FE_DFL_ENV);
    self->is_finished = qc_guard(self->owner, self->work, self->context, &self->failure);
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
    return NULL;
}

bool qc_prove_on_thread(qc_session *session, void (*work)(void *context), void *context) {
    proving_thread self = {work, context, .owner = qc_current_owner()};
    pthread_t thread;
    int error = pthread_create(&thread, NULL, work_under_guard, &self);
    if (error)
        return qc_error(&session->last.diagnostics, "cannot start a thread for the proof: %s",
                        strerror(error));
    qc_join_polling(thread, &session->interrupt);
    if (!self.is_finished)
        qc_abandon(&self.failure);
    return !qc_is_cancelled(&session->interrupt) || qc_session_stop_cancelled(session);
}

typedef struct {
    qc_session *session;
    qc_arena *arena;
    const pair_request *request;
    const qc_helper_request *question;
    const qc_comparison *comparison;
} comparing;

static void compare(void *context) {
    comparing *self = context;
    self->comparison = qc_compare_as_asked(self->arena, self->request->a, self->request->b, self->question,
                                           &self->session->interrupt, &self->session->last.diagnostics);
}

static const qc_comparison *compare_here(qc_session *session, qc_arena *arena, const pair_request *request,
                                         const qc_helper_request *question) {
    comparing work = {session, arena, request, question, NULL};
    return qc_prove_on_thread(session, compare, &work) ? work.comparison : NULL;
}

static void *prove_pair(qc_session *session, const void *context, qc_diagnostics *diagnostics) {
    const pair_request *request = context;
    qc_helper_request question = {.kind = QC_ASK_PROOF};
    if (!take_options(request->options, &question, diagnostics))
        return NULL;
    qc_proof *proof = qc_result_new(session, sizeof *proof);
    qc_arena *arena = qc_result_arena(proof);
    const qc_comparison *comparison = request->options && request->options->isolated
                                          ? compare_in_helper(session, arena, request, &question)
                                          : compare_here(session, arena, request, &question);
    if (!comparison)
        return NULL;
    const char *labels[] = {qc_subject_label(diagnostics->arena, request->a),
                            qc_subject_label(diagnostics->arena, request->b)};
    *proof = show_comparison(arena, comparison, qc_first_reading(request->a, request->b), labels);
    return proof;
}

const qc_proof *qc_prove_pair(qc_session *session, const qc_subject *a, const qc_subject *b,
                              const qc_proof_options *options) {
    if (!a || !b)
        return qc_session_lacks(session);
    return qc_session_make_result(session, prove_pair, &(pair_request){a, b, options});
}

typedef struct {
    const qc_isa *a, *b;
    const qc_proof_options *options;
} diff_request;

static const char *label_of(qc_arena *arena, const qc_isa *isa, const char *name) {
    return name ? qc_format(arena, "%s:%s", isa->name, name) : isa->name;
}

static void *diff_isas(qc_session *session, const void *context, qc_diagnostics *diagnostics) {
    const diff_request *request = context;
    qc_helper_request question = {.kind = QC_ASK_DIFF};
    qc_send_isas(diagnostics->arena, request->a, request->b, &question);
    qc_proof_list *list = qc_result_new(session, sizeof *list);
    qc_arena *arena = qc_result_arena(list);
    qc_helper_reply reply;
    if (!take_options(request->options, &question, diagnostics) ||
        !qc_ask_helper(session, arena, &question, &reply))
        return NULL;
    qc_proof *proofs = QC_NEW_ARRAY(arena, qc_proof, reply.comparisons.count);
    for (size_t i = 0; i < reply.comparisons.count; i++) {
        const qc_comparison *comparison = &reply.comparisons.items[i];
        const char *labels[] = {label_of(diagnostics->arena, request->a, comparison->names[0]),
                                label_of(diagnostics->arena, request->b, comparison->names[1])};
        proofs[i] = show_comparison(arena, comparison, QC_READING_PRINTED, labels);
    }
    *list = (qc_proof_list){proofs, (uint32_t)reply.comparisons.count};
    return list;
}

const qc_proof_list *qc_diff_isas(qc_session *session, const qc_isa *a, const qc_isa *b,
                                  const qc_proof_options *options) {
    if (!a || !b)
        return qc_session_lacks(session);
    return qc_session_make_result(session, diff_isas, &(diff_request){a, b, options});
}
