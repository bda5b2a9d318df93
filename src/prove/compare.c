#include "prove/compare.h"

#include <string.h>

#include "base/pool.h"
#include "prove/causes.h"

enum { QUESTIONS_FOR_A_PAIR = 8 };

qc_reading qc_first_reading(const qc_subject *a, const qc_subject *b) {
    return a->entry || b->entry ? QC_READING_PRINTED : QC_READING_CORRECTED;
}

/* Whether a model has the text that stands in for a wait or a cache control, and does nothing. */
static bool is_idle_stand_in(qc_arena *arena, const qc_subject *subject) {
    const qc_section *origin = subject->entry ? subject->entry->origin : NULL;
    return origin && origin->kind != QC_SECTION_FAMILY &&
           qc_writes_nothing(qc_check(arena, subject, &(qc_lower_options){0}, NULL));
}

/* The corrected reading speaks for the cards, so it withholds a proof that holds only of qcode's models. */
static qc_verdict judge(qc_arena *arena, const qc_subject *a, const qc_subject *b, qc_reading reading,
                        const qc_prove_options *options, qc_miters *miters, qc_diagnostics *diagnostics) {
    qc_prove_options asked = *options;
    asked.reading = reading;
    qc_verdict verdict = qc_prove_keeping(arena, a, b, &asked, miters, diagnostics);
    if (verdict.kind == QC_EQUIVALENT && is_idle_stand_in(arena, a) && is_idle_stand_in(arena, b))
        return (qc_verdict){.kind = QC_UNSUPPORTED,
                            .reason = "both change only timing or caches, which the models leave out"};
    if (reading == QC_READING_PRINTED || verdict.kind != QC_EQUIVALENT)
        return verdict;
    /* Our own models of two descriptions leave things out, such as timing. */
    if (a->printed.count + b->printed.count == 0)
        return (qc_verdict){
            .kind = QC_UNSUPPORTED,
            .reason = "neither manual gives pseudocode, though qcode's own models of the two agree"};
    if (verdict.one_side_approximates)
        return (qc_verdict){.kind = QC_UNKNOWN,
                            .reason =
                                "one side is exact and the other an approximation, whose bits on a card "
                                "qcode does not model",
                            .one_side_approximates = true};
    return verdict;
}

static qc_correction_notes notes_on(qc_arena *arena, const qc_subject *subject) {
    /* A correction also touches every instruction that calls the corrected one. */
    qc_sections corrections = qc_check(arena, subject, &(qc_lower_options){0}, NULL)->corrections;
    qc_correction_notes notes = {0};
    for (size_t i = 0; i < corrections.count; i++)
        QC_PUSH(arena, &notes,
                (qc_correction_note){qc_section_value(arena, corrections.items[i], "reason"),
                                     qc_section_value(arena, corrections.items[i], "evidence")});
    return notes;
}

/* `miters` gets those of each verdict. */
static qc_comparison judge_both(qc_arena *arena, const qc_subject *a, const qc_subject *b,
                                const qc_prove_options *options, qc_miters *miters) {
    qc_diagnostics diagnostics = {.arena = arena};
    qc_prove_options asked = *options;
    asked.answers = qc_copy(arena, &(qc_map){.arena = arena}, sizeof(qc_map));
    qc_reading reading = qc_first_reading(a, b);
    const qc_verdict first = judge(arena, a, b, reading, &asked, &miters[0], &diagnostics);
    qc_comparison comparison = {.names = {a->name, b->name}, .verdict = first};
    const qc_correction_notes a_notes = notes_on(arena, a), b_notes = notes_on(arena, b);
    bool is_touched = a_notes.count + b_notes.count > 0;
    if (reading == QC_READING_CORRECTED) {
        comparison.is_corrected = is_touched || first.one_side_approximates;
        return comparison;
    }
    bool may_be_withheld = first.one_side_approximates && first.kind == QC_EQUIVALENT;
    if (diagnostics.errors || !(is_touched || may_be_withheld))
        return comparison;
    if (first.counterexample)
        asked.likely_inputs = &first.counterexample->inputs;
    comparison.corrected = QC_NEW(arena, qc_verdict);
    *comparison.corrected = judge(arena, a, b, QC_READING_CORRECTED, &asked, &miters[1], &diagnostics);
    comparison.corrections[0] = a_notes;
    comparison.corrections[1] = b_notes;
    return comparison;
}

static bool comes_later(const qc_isa *a, const qc_isa *b) {
    int order = strcmp(a->name, b->name);
    return (order ? order : strcmp(a->path, b->path)) > 0;
}

/* Causes are sought in the reading that runs, or else in the printed one. */
static qc_comparison judge_and_explain(qc_arena *arena, const qc_subject *a, const qc_subject *b,
                                       const qc_prove_options *options) {
    qc_miters miters[2];
    if (!options->finds_causes || options->assumption || !a->entry || !b->entry)
        return judge_both(arena, a, b, options, miters);
    /* The search treats its two sides differently, so it takes them in a fixed order. */
    if (comes_later(a->isa, b->isa)) {
        const qc_comparison turned = judge_and_explain(arena, b, a, options);
        return qc_reversed_comparison(arena, &turned);
    }
    qc_comparison comparison = judge_both(arena, a, b, options, miters);
    if (comparison.corrected && comparison.corrected->kind == QC_DIFFERENT)
        qc_find_causes(&miters[1], comparison.corrected);
    else if (comparison.verdict.kind == QC_DIFFERENT)
        qc_find_causes(&miters[0], &comparison.verdict);
    return comparison;
}

/* ---- Many pairs ---- */

typedef struct {
    const qc_pair *pairs;
    const qc_diff_options *options;
    size_t total;
} batch;

/* Packing also parts the record from the miters and the solver's memory, which are then freed. */
static void compare_pair(void *context, size_t item, qc_text *out) {
    const batch *work = context;
    const qc_pair *pair = &work->pairs[item];
    qc_comparison comparison = judge_and_explain(out->arena, pair->a, pair->b,
                                                 pair->options ? pair->options : &work->options->prove);
    qc_packer packer = qc_packer_to(out);
    qc_pack_comparison(&packer, &comparison);
}

static void report_progress(void *context, size_t item, const qc_pool_result *result, size_t ended) {
    const batch *work = context;
    (void)item;
    (void)result;
    if (work->options->progress)
        work->options->progress(work->options->context, ended, work->total);
}

void qc_compare_pairs(qc_arena *arena, qc_pair *pairs, size_t count, const qc_diff_options *options) {
    unsigned limit = options->prove.milliseconds;
    batch work = {pairs, options, count};
    const qc_pool pool = {.jobs = options->jobs,
                          .milliseconds = limit ? limit * QUESTIONS_FOR_A_PAIR + QC_DEFAULT_MILLISECONDS : 0,
                          .memory = QC_WORKER_MEMORY,
                          .work = compare_pair,
                          .progress = report_progress,
                          .context = &work,
                          .in_process = !options->prove.forks};
    const qc_pool_result *results = qc_pool_run(arena, &pool, count);
    for (size_t i = 0; i < count; i++) {
        qc_comparison *comparison = &pairs[i].comparison;
        *comparison = (qc_comparison){0};
        if (results[i].status == QC_POOL_DONE) {
            qc_packer packer = qc_packer_from(arena, results[i].bytes, results[i].length);
            qc_pack_comparison(&packer, comparison);
            continue;
        }
        comparison->names[0] = qc_string(arena, pairs[i].a->name);
        comparison->names[1] = qc_string(arena, pairs[i].b->name);
        comparison->verdict = (qc_verdict){.kind = QC_UNKNOWN, .reason = results[i].reason};
    }
}

qc_comparison *qc_compare(qc_arena *arena, const qc_subject *a, const qc_subject *b,
                          const qc_prove_options *options, qc_diagnostics *diagnostics) {
    qc_diff_options asked = {.prove = *options};
    asked.prove.finds_causes = true;
    asked.prove.reading = qc_first_reading(a, b);
    if (!qc_check_claim(a, b, &asked.prove, diagnostics))
        return NULL;
    qc_warn_if_stale(a, diagnostics);
    qc_warn_if_stale(b, diagnostics);
    qc_pair pair = {.a = a, .b = b};
    qc_compare_pairs(arena, &pair, 1, &asked);
    return qc_copy(arena, &pair.comparison, sizeof pair.comparison);
}
