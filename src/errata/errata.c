/* Runs each family of checks on each instruction, as items of a pool. An item that finds something in the
 * printed reading runs again in the corrected one, and what is gone there counts as corrected. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/cache.h"
#include "base/file.h"
#include "base/pool.h"
#include "errata/audit.h"
#include "eval/json.h"
#include "isa/library.h"
#include "prove/record.h"

enum { LONGEST_ITEM_MILLISECONDS = 300000 };
static const size_t worker_memory = (size_t)3 << 30;

typedef enum {
    EACH_ENTRY,
    EACH_TEXT, /* of the entries of one name, those whose pseudocode differs */
    WHOLE_MANUAL,
} scope;

typedef struct {
    void (*run)(qc_audit *audit);
    scope scope;
    const char *checks;
} family;

static const family families[] = {
    {qc_audit_names, EACH_ENTRY, "syntax undefined-name name-case slice-range shift-range unused-value"},
    {qc_audit_operands, EACH_ENTRY, "missing-operand unused-operand whole-mask"},
    {qc_audit_widths, EACH_TEXT, "overflow promotion"},
    {qc_audit_paths, EACH_TEXT, "dead-branch unwritten-output unassigned"},
    {qc_audit_copies, EACH_TEXT, "copies"},
    {qc_audit_laws, EACH_TEXT, "law"},
    {qc_audit_editions, EACH_TEXT, "edition"},
    {qc_audit_tables, WHOLE_MANUAL, "opcode-table fields"},
    {qc_audit_llvm, WHOLE_MANUAL, "llvm-opcode llvm-field"},
    {qc_audit_examples, EACH_ENTRY, "example"},
    {qc_audit_vectors, EACH_TEXT, "measurement"},
    {qc_audit_known, EACH_TEXT, "known"},
};

typedef struct {
    const family *family;
    const qc_subject *subject;
} item;

typedef struct {
    qc_arena *arena;
    qc_audit_plan plan;
    QC_LIST(item) items;
} survey;

/* ---- Choosing the work ---- */

static bool is_chosen(const qc_strings *patterns, const char *name) {
    for (size_t i = 0; i < patterns->count; i++)
        if (fnmatch(patterns->items[i], name, FNM_CASEFOLD | FNM_EXTMATCH) == 0)
            return true;
    return patterns->count == 0;
}

static bool has_chosen(const qc_strings *patterns, const qc_strings *names) {
    for (size_t i = 0; i < names->count; i++)
        if (is_chosen(patterns, names->items[i]))
            return true;
    return false;
}

/* A filter that matches nothing would pass for a clean manual. */
static bool check_filter(const qc_strings *patterns, const qc_strings *names, const char *what,
                         qc_diagnostics *diagnostics) {
    for (size_t i = 0; i < patterns->count; i++)
        if (!has_chosen(&(qc_strings){&patterns->items[i], 1, 1}, names))
            return qc_error(diagnostics, "'%s' matches %s", patterns->items[i], what);
    return true;
}

static bool check_filters(const survey *work, qc_diagnostics *diagnostics) {
    const qc_manual *manual = work->plan.isa->manual;
    qc_strings names = {0};
    qc_text checks = {.arena = work->arena};
    for (size_t i = 0; i < manual->entries.count; i++)
        QC_PUSH(work->arena, &names, manual->entries.items[i].name);
    for (size_t i = 0; i < manual->encodings.count; i++) {
        const qc_encoding *encoding = &manual->encodings.items[i];
        QC_PUSH(work->arena, &names, encoding->name);
        for (size_t j = 0; j < encoding->opcodes.count; j++)
            QC_PUSH(work->arena, &names, encoding->opcodes.items[j].name);
    }
    for (size_t i = 0; i < QC_COUNT(families); i++)
        qc_text_format(&checks, " %s", families[i].checks);
    qc_strings check_names = qc_split(work->arena, checks.bytes, " ");
    return check_filter(&work->plan.options->ops, &names, "no instruction or encoding", diagnostics) &&
           check_filter(&work->plan.options->checks, &check_names,
                        qc_format(work->arena, "no check. There are:%s", checks.bytes), diagnostics);
}

static bool repeats_text(qc_arena *arena, const qc_subject *subject) {
    const qc_entry *last = qc_isa_find(subject->isa, subject->name);
    return last && last != subject->entry &&
           qc_equal(qc_subject_hash(arena, subject),
                    qc_subject_hash(arena, qc_subject_of(arena, subject->isa, last)));
}

static void list_items(survey *work) {
    const qc_isa *isa = work->plan.isa;
    const qc_errata_options *options = work->plan.options;
    bool wanted[QC_COUNT(families)];
    for (size_t i = 0; i < QC_COUNT(families); i++) {
        qc_strings checks = qc_split(work->arena, families[i].checks, " ");
        /* What is known is what all the checks leave over. */
        wanted[i] = has_chosen(&options->checks, &checks) || is_chosen(&options->checks, "known");
        if (wanted[i] && families[i].scope == WHOLE_MANUAL)
            QC_PUSH(work->arena, &work->items, (item){&families[i], NULL});
    }
    for (size_t i = 0; i < isa->manual->entries.count; i++) {
        if (!is_chosen(&options->ops, isa->manual->entries.items[i].name))
            continue;
        const qc_subject *subject = qc_subject_of(work->arena, isa, &isa->manual->entries.items[i]);
        bool repeats = repeats_text(work->arena, subject);
        for (size_t j = 0; j < QC_COUNT(families); j++)
            if (wanted[j] &&
                (families[j].scope == EACH_ENTRY || (families[j].scope == EACH_TEXT && !repeats)))
                QC_PUSH(work->arena, &work->items, (item){&families[j], subject});
    }
}

/* ---- One item ---- */

static qc_audit run_family(qc_arena *arena, const qc_audit_plan *plan, const item *task, qc_reading reading) {
    qc_audit audit = {arena,
                      plan,
                      reading,
                      task->subject,
                      json_array(),
                      json_array(),
                      .is_recheck = reading != plan->options->reading};
    task->family->run(&audit);
    return audit;
}

static bool has_member(const json_t *records, const char *key, const char *value) {
    for (size_t i = 0; i < json_array_size(records); i++)
        if (qc_equal(qc_record_text(json_array_get(records, i), key), value))
            return true;
    return false;
}

/* A law may fail through the other instruction that it names. */
static bool is_touched_by_corrections(qc_arena *arena, const item *task) {
    const qc_subject *subject = task->subject;
    return !subject || task->family->run == qc_audit_laws ||
           qc_check(arena, subject, &(qc_lower_options){0}, NULL)->corrections.count > 0;
}

static void mark_corrected(const qc_audit *printed, const item *task) {
    qc_audit corrected = run_family(printed->arena, printed->plan, task, QC_READING_CORRECTED);
    const qc_section *correction = task->subject ? task->subject->correction : NULL;
    const char *reason = correction ? qc_section_value(printed->arena, correction, "reason") : NULL;
    for (size_t i = 0; i < json_array_size(printed->findings); i++) {
        json_t *finding = json_array_get(printed->findings, i);
        /* Where the recheck gets no answer, only a correction of this very instruction counts. */
        bool unanswered = has_member(corrected.undecided, "check", qc_record_text(finding, "check"));
        if (has_member(corrected.findings, "id", qc_record_text(finding, "id")) ||
            (unanswered && !correction))
            continue;
        json_object_set_new(finding, "corrected", json_true());
        if (reason)
            json_object_set_new(finding, "correction", qc_json_text(reason));
    }
    json_decref(corrected.findings);
    json_decref(corrected.undecided);
}

static void do_item(void *context, size_t index, qc_text *out) {
    const survey *work = context;
    const item *task = &work->items.items[index];
    qc_audit audit = run_family(out->arena, &work->plan, task, work->plan.options->reading);
    if (audit.reading == QC_READING_PRINTED && json_array_size(audit.findings) &&
        is_touched_by_corrections(out->arena, task))
        mark_corrected(&audit, task);
    json_t *both = json_pack("[oo]", audit.findings, audit.undecided);
    char *text = json_dumps(both, JSON_COMPACT);
    qc_text_add(out, text);
    free(text);
    json_decref(both);
}

static void report_progress(void *context, size_t index, const qc_pool_result *result, size_t ended) {
    const survey *work = context;
    (void)index;
    (void)result;
    if (work->plan.options->progress)
        work->plan.options->progress(work->plan.options->context, ended, work->items.count);
}

/* ---- Gathering ---- */

bool qc_erratum_is_known(const json_t *finding) {
    return qc_equal(qc_record_text(finding, "check"), "known");
}

static bool concerns_chosen(const json_t *finding, const qc_strings *patterns) {
    const json_t *ops = json_object_get(finding, "ops");
    for (size_t i = 0; i < json_array_size(ops); i++)
        if (is_chosen(patterns, json_string_value(json_array_get(ops, i))))
            return true;
    return is_chosen(patterns, qc_record_text(finding, "op"));
}

bool qc_erratum_concerns(const json_t *finding, const char *op) {
    return concerns_chosen(finding, &(qc_strings){&op, 1, 1});
}

static json_t *select_findings(const survey *work, const json_t *all) {
    const qc_errata_options *options = work->plan.options;
    json_t *findings = json_array();
    qc_map seen = {.arena = work->arena}, explained = {.arena = work->arena};
    for (int known = 0; known < 2; known++)
        for (size_t i = 0; i < json_array_size(all); i++) {
            json_t *finding = json_array_get(all, i);
            const char *id = qc_record_text(finding, "id"), *op = qc_record_text(finding, "op");
            if (qc_erratum_is_known(finding) != known || qc_map_get(&seen, id) ||
                (known && qc_map_get(&explained, op)))
                continue;
            qc_map_put(&seen, id, id);
            if (json_object_get(finding, "correction"))
                qc_map_put(&explained, op, op);
            if (is_chosen(&options->checks, qc_record_text(finding, "check")) &&
                concerns_chosen(finding, &options->ops))
                json_array_append(findings, finding);
        }
    return findings;
}

/* `whole` says that no worker was lost, so that another run would give the same. */
static json_t *compute(survey *work, bool *whole) {
    list_items(work);
    const qc_pool pool = {
        work->plan.options->jobs, LONGEST_ITEM_MILLISECONDS, worker_memory, do_item, report_progress, work};
    const qc_pool_result *results = qc_pool_run(work->arena, &pool, work->items.count);
    json_t *all = json_array(), *undecided = json_array();
    *whole = true;
    for (size_t i = 0; i < work->items.count; i++) {
        const item *task = &work->items.items[i];
        if (results[i].status != QC_POOL_DONE) {
            qc_audit lost = {.subject = task->subject, .undecided = undecided};
            qc_report_undecided(&lost, task->family->checks, results[i].reason);
            *whole = false;
            continue;
        }
        json_t *both = json_loads(results[i].bytes, 0, NULL);
        json_array_extend(all, json_array_get(both, 0));
        json_array_extend(undecided, json_array_get(both, 1));
        json_decref(both);
    }
    json_t *result = json_pack("{so so}", "findings", select_findings(work, all), "undecided", undecided);
    json_decref(all);
    return result;
}

/* ---- The cache ---- */

static json_t *read_cached(qc_arena *arena, const char *key) {
    size_t size;
    const char *text = qc_cache_read(arena, "errata", key, &size);
    return text ? json_loadb(text, size, 0, NULL) : NULL;
}

static void write_cached(const char *key, const json_t *value) {
    char *text = json_dumps(value, JSON_COMPACT);
    qc_cache_write("errata", key, text, strlen(text));
    free(text);
}

json_t *qc_cached_errata(const qc_isa *isa) {
    qc_arena *arena = qc_arena_new();
    json_t *findings = read_cached(arena, qc_isa_digest(arena, isa));
    qc_arena_free(arena);
    return findings;
}

/* Commands name an ISA as the user did, so that is part of the key. */
static const char *cache_key(qc_arena *arena, const qc_isa *isa, const qc_errata_options *options) {
    qc_text key = {.arena = arena};
    qc_text_format(&key, "%d %s %s", options->reading, qc_isa_digest(arena, isa), isa->argument);
    for (size_t i = 0; i < options->others.count; i++)
        qc_text_format(&key, " %s %s", qc_isa_digest(arena, options->others.items[i]),
                       options->others.items[i]->argument);
    return key.bytes;
}

static json_t *cached_or_computed(survey *work) {
    const qc_isa *isa = work->plan.isa;
    const qc_errata_options *options = work->plan.options;
    bool whole, caches = !options->uncached && !options->ops.count && !options->checks.count &&
                         !options->vectors.count;
    const char *key = caches ? cache_key(work->arena, isa, options) : NULL;
    json_t *result = caches ? read_cached(work->arena, key) : NULL;
    if (result)
        return result;
    result = compute(work, &whole);
    if (caches && whole)
        write_cached(key, result);
    if (caches && options->reading == QC_READING_PRINTED)
        write_cached(qc_isa_digest(work->arena, isa), json_object_get(result, "findings"));
    return result;
}

static bool prepare(survey *work, qc_diagnostics *diagnostics) {
    const qc_errata_options *options = work->plan.options;
    for (size_t i = 0; i < options->vectors.count; i++) {
        qc_vectors vectors = {0};
        if (!qc_vectors_read(work->arena, options->vectors.items[i], options->encoding, &vectors,
                             diagnostics))
            return false;
        QC_PUSH(work->arena, &work->plan.vectors, vectors);
    }
    qc_plan_editions(work->arena, &work->plan);
    qc_plan_encodings(work->arena, &work->plan);
    return check_filters(work, diagnostics) &&
           qc_read_laws(work->arena, work->plan.isa, &work->plan.laws, diagnostics);
}

json_t *qc_errata(const qc_isa *isa, const qc_errata_options *options, qc_diagnostics *diagnostics) {
    survey work = {qc_arena_new(), {.isa = isa, .options = options}, {0}};
    json_t *result = prepare(&work, diagnostics) ? cached_or_computed(&work) : NULL;
    qc_free_laws(&work.plan.laws);
    qc_arena_free(work.arena);
    return result;
}

qc_isas qc_other_manuals(qc_arena *arena, const qc_isa *isa) {
    qc_isas others = {0};
    qc_diagnostics ignored = {.arena = arena};
    qc_strings names = qc_library_names(arena);
    for (size_t i = 0; i < names.count; i++) {
        const qc_isa *other = qc_isa_open(arena, names.items[i], isa->corpus_folder, &ignored);
        if (other && !qc_equal(other->path, isa->path))
            QC_PUSH(arena, &others, other);
    }
    return others;
}
