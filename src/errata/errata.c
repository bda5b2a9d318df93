/* Runs each family of checks on each instruction, as items of a pool. An item that finds something in the
 * printed reading runs again in the corrected one, and what is gone there counts as corrected. Then the
 * findings that are left go to the search for repairs. */
#include <fnmatch.h>

#include "base/pool.h"
#include "errata/repair.h"
#include "isa/instance.h"
#include "isa/library.h"
#include "prove/compare.h"

enum { LONGEST_ITEM_MILLISECONDS = 300000 };

typedef enum {
    EACH_ENTRY,
    EACH_TEXT, /* of the entries of one name, those whose pseudocode differs */
    WHOLE_MANUAL,
} scope;

typedef struct {
    void (*run)(qc_audit *audit);
    scope scope;
    qc_check_set checks;
} family;

#define HAS(check) QC_CHECK_BIT(QC_CHECK_##check)
static const family families[] = {
    {qc_audit_names, EACH_ENTRY,
     HAS(SYNTAX) | HAS(UNDEFINED_NAME) | HAS(NAME_CASE) | HAS(SLICE_RANGE) | HAS(SHIFT_RANGE) |
         HAS(UNUSED_VALUE)},
    {qc_audit_operands, EACH_ENTRY, HAS(MISSING_OPERAND) | HAS(UNUSED_OPERAND) | HAS(WHOLE_MASK)},
    {qc_audit_widths, EACH_TEXT, HAS(OVERFLOW) | HAS(PROMOTION)},
    {qc_audit_paths, EACH_TEXT,
     HAS(DEAD_BRANCH) | HAS(UNWRITTEN_OUTPUT) | HAS(UNASSIGNED) | HAS(CONSTANT_RESULT)},
    {qc_audit_copies, EACH_TEXT, HAS(COPIES)},
    {qc_audit_laws, EACH_TEXT, HAS(LAW)},
    {qc_audit_editions, EACH_TEXT, HAS(EDITION)},
    {qc_audit_model, EACH_TEXT, HAS(MODEL)},
    {qc_audit_tables, WHOLE_MANUAL, HAS(OPCODE_TABLE) | HAS(FIELDS)},
    {qc_audit_llvm, WHOLE_MANUAL, HAS(LLVM_OPCODE) | HAS(LLVM_FIELD)},
    {qc_audit_examples, EACH_ENTRY, HAS(EXAMPLE)},
    {qc_audit_vectors, EACH_TEXT, HAS(MEASUREMENT)},
    {qc_audit_known, EACH_TEXT, HAS(KNOWN)},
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
        if (fnmatch(patterns->items[i], name, FNM_CASEFOLD | FNM_EXTMATCH) == 0 ||
            qc_is_instance_of(name, patterns->items[i]))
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
    for (size_t i = 0; i < manual->entries.count; i++)
        QC_PUSH(work->arena, &names, manual->entries.items[i].name);
    for (size_t i = 0; i < manual->encodings.count; i++) {
        const qc_encoding *encoding = &manual->encodings.items[i];
        QC_PUSH(work->arena, &names, encoding->name);
        for (size_t j = 0; j < encoding->opcodes.count; j++)
            QC_PUSH(work->arena, &names, encoding->opcodes.items[j].name);
    }
    qc_strings check_names = {0};
    for (qc_check_kind check = 0; check < QC_CHECK_COUNT; check++)
        QC_PUSH(work->arena, &check_names, qc_check_name(check));
    const char *checks = qc_check_names(work->arena, ~(qc_check_set)0);
    return check_filter(&work->plan.options->ops, &names, "no instruction or encoding", diagnostics) &&
           check_filter(&work->plan.options->checks, &check_names,
                        qc_format(work->arena, "no check. There are: %s", checks), diagnostics);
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
    qc_check_set chosen = 0;
    for (qc_check_kind check = 0; check < QC_CHECK_COUNT; check++)
        if (is_chosen(&options->checks, qc_check_name(check)))
            chosen |= QC_CHECK_BIT(check);
    /* The model says how much a difference between editions weighs. */
    if (chosen & HAS(EDITION))
        chosen |= HAS(MODEL);
    bool wanted[QC_COUNT(families)];
    for (size_t i = 0; i < QC_COUNT(families); i++) {
        /* What is known is what all the checks leave over. */
        wanted[i] = chosen & (families[i].checks | HAS(KNOWN));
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

static qc_audit new_audit(qc_arena *arena, const qc_audit_plan *plan, qc_reading reading,
                          const qc_subject *subject) {
    return (qc_audit){arena, plan, reading, subject, .standards = {.arena = arena}};
}

qc_audit qc_audit_again(const qc_audit *like, qc_check_kind check) {
    qc_audit audit = new_audit(like->arena, like->plan, like->reading, like->subject);
    audit.wants_no_witness = true;
    for (size_t i = 0; i < QC_COUNT(families); i++)
        if (families[i].checks & QC_CHECK_BIT(check))
            families[i].run(&audit);
    return audit;
}

/* A law may fail through the other instruction that it names. */
static bool is_touched_by_corrections(qc_arena *arena, const item *task) {
    const qc_subject *subject = task->subject;
    return !subject || task->family->run == qc_audit_laws ||
           qc_check(arena, subject, &(qc_lower_options){0}, NULL)->corrections.count > 0;
}

/* An instruction's own correction, or else the first of an instruction that it calls, or else any other that
 * it uses; or NULL. */
static const qc_section *nearest_correction(const qc_audit *audit) {
    const qc_subject *subject = audit->subject;
    if (!subject || subject->correction)
        return subject ? subject->correction : NULL;
    const qc_subjects called = qc_called_instructions(audit);
    for (size_t i = 0; i < called.count; i++)
        if (called.items[i]->correction)
            return called.items[i]->correction;
    const qc_sections used = qc_check(audit->arena, subject, &(qc_lower_options){0}, NULL)->corrections;
    return used.count ? used.items[0] : NULL;
}

static void mark_corrected(const qc_audit *printed, const item *task) {
    const qc_section *correction = nearest_correction(printed);
    qc_audit corrected = new_audit(printed->arena, printed->plan, QC_READING_CORRECTED, task->subject);
    corrected = qc_side_audit(&corrected, correction ? QC_CURSORY : QC_HASTY);
    task->family->run(&corrected);
    const char *reason = correction ? qc_section_value(printed->arena, correction, "reason") : NULL;
    qc_check_set unanswered = 0;
    for (size_t i = 0; i < corrected.found.undecided.count; i++)
        unanswered |= corrected.found.undecided.items[i].checks;
    for (size_t i = 0; i < printed->found.findings.count; i++) {
        qc_finding *finding = &printed->found.findings.items[i];
        /* Where the recheck gets no answer, only a correction that this very text uses counts. */
        if (qc_has_finding(&corrected.found.findings, finding->id) ||
            (unanswered & QC_CHECK_BIT(finding->check) && !correction))
            continue;
        finding->corrected = true;
        if (!finding->correction)
            finding->correction = reason;
    }
}

static void do_item(void *context, size_t index, qc_text *out) {
    const survey *work = context;
    const item *task = &work->items.items[index];
    qc_audit audit = new_audit(out->arena, &work->plan, work->plan.options->reading, task->subject);
    task->family->run(&audit);
    if (audit.reading == QC_READING_PRINTED && audit.found.findings.count &&
        is_touched_by_corrections(out->arena, task))
        mark_corrected(&audit, task);
    qc_packer packer = qc_packer_to(out);
    qc_pack_errata(&packer, &audit.found);
}

static void report_progress(void *context, size_t index, const qc_pool_result *result, size_t ended) {
    const survey *work = context;
    (void)index;
    (void)result;
    if (work->plan.options->progress)
        work->plan.options->progress(work->plan.options->context, ended, work->items.count);
}

/* ---- Gathering ---- */

static bool is_wanted(const qc_finding *finding, const qc_errata_options *options) {
    return is_chosen(&options->checks, qc_check_name(finding->check)) &&
           (is_chosen(&options->ops, finding->op) || has_chosen(&options->ops, &finding->ops));
}

/* The instructions in which a check other than the model has found something that can change a result. Those
 * checks say what is wrong, where the model says only that something is. */
static qc_map faulty_instructions(qc_arena *arena, const qc_findings *all) {
    const qc_check_set aside = HAS(MODEL) | HAS(KNOWN) | HAS(NAME_CASE) | HAS(PROMOTION) | QC_TABLE_CHECKS;
    qc_map faulty = {.arena = arena};
    for (size_t i = 0; i < all->count; i++) {
        const qc_finding *finding = &all->items[i];
        /* A finding of the editions gains confidence from the model's, and so takes its place. */
        bool stands_in = finding->confidence > QC_CONFIDENCE_LOW || finding->check == QC_CHECK_EDITION;
        if (stands_in && !(QC_CHECK_BIT(finding->check) & aside))
            qc_map_put(&faulty, finding->op, finding);
    }
    return faulty;
}

/* Generations differ, so editions that disagree say little by themselves. The core model is a third opinion:
 * the text is suspect if it differs from that too, and otherwise only if a correction makes the editions
 * agree. */
static void weigh_edition(const survey *work, const qc_findings *all, qc_finding *finding) {
    const qc_isa *isa = work->plan.isa;
    const qc_audit audit = {work->arena, &work->plan,
                            .subject = qc_subject_of(work->arena, isa, qc_entry_of_finding(isa, finding))};
    if (qc_has_finding(all, qc_finding_id(work->arena, finding->op, QC_CHECK_MODEL, ""))) {
        finding->confidence = QC_CONFIDENCE_MEDIUM;
        finding->convention = NULL;
        finding->message =
            qc_format(work->arena, "%s. It also differs from qcode's core model", finding->message);
        return;
    }
    if (qc_modelled(&audit) && !finding->corrected)
        finding->confidence = QC_CONFIDENCE_LOW;
    if (!finding->convention)
        finding->convention = finding->correction;
}

static qc_findings select_findings(const survey *work, const qc_findings *all) {
    qc_findings findings = {0};
    const qc_map faulty = faulty_instructions(work->arena, all);
    qc_map seen = {.arena = work->arena};
    for (int known = 0; known < 2; known++)
        for (size_t i = 0; i < all->count; i++) {
            const qc_finding *finding = &all->items[i];
            if ((finding->check == QC_CHECK_KNOWN) != known || qc_map_get(&seen, finding->id))
                continue;
            if (finding->check == QC_CHECK_MODEL && qc_map_get(&faulty, finding->op))
                continue;
            qc_map_put(&seen, finding->id, finding);
            /* A correction that a check has found is not listed again as known. Amendments have other ids. */
            if (finding->correction)
                qc_map_put(&seen, qc_finding_id(work->arena, finding->op, QC_CHECK_KNOWN, ""), finding);
            if (!is_wanted(finding, work->plan.options))
                continue;
            QC_PUSH(work->arena, &findings, *finding);
            if (finding->check == QC_CHECK_EDITION)
                weigh_edition(work, all, &findings.items[findings.count - 1]);
        }
    return findings;
}

static void add_result(qc_arena *arena, const item *task, const qc_pool_result *result, qc_errata *errata) {
    if (result->status != QC_POOL_DONE) {
        const char *op = task->subject ? qc_string(arena, task->subject->name) : NULL;
        QC_PUSH(arena, &errata->undecided, (qc_open_question){op, task->family->checks, result->reason});
        return;
    }
    qc_errata found = {0};
    qc_packer packer = qc_packer_from(arena, result->bytes, result->length);
    qc_pack_errata(&packer, &found);
    for (size_t i = 0; i < found.findings.count; i++)
        QC_PUSH(arena, &errata->findings, found.findings.items[i]);
    for (size_t i = 0; i < found.undecided.count; i++)
        QC_PUSH(arena, &errata->undecided, found.undecided.items[i]);
}

/* Returns whether no worker was lost, so that another run would give the same. */
static bool compute(survey *work, qc_errata *errata) {
    list_items(work);
    const qc_pool pool = {.jobs = work->plan.options->jobs,
                          .milliseconds = LONGEST_ITEM_MILLISECONDS,
                          .memory = QC_WORKER_MEMORY,
                          .work = do_item,
                          .progress = report_progress,
                          .context = work};
    const qc_pool_result *results = qc_pool_run(work->arena, &pool, work->items.count);
    bool whole = true;
    for (size_t i = 0; i < work->items.count; i++) {
        add_result(work->arena, &work->items.items[i], &results[i], errata);
        whole &= results[i].status == QC_POOL_DONE;
    }
    errata->findings = select_findings(work, &errata->findings);
    qc_merge_instances(work->arena, work->plan.isa, &errata->findings);
    return qc_repair_all(work->arena, &work->plan, pool, &errata->findings) && whole;
}

/* ---- The cache ---- */

/* Commands name an ISA as the user did, so that is part of the variant. */
static const char *cache_variant(qc_arena *arena, const qc_isa *isa, const qc_errata_options *options) {
    qc_text variant = {.arena = arena};
    qc_text_format(&variant, "%d %s", options->reading, isa->argument);
    for (size_t i = 0; i < options->others.count; i++)
        qc_text_format(&variant, " %s %s", qc_isa_digest(arena, options->others.items[i]),
                       options->others.items[i]->argument);
    return variant.bytes;
}

static qc_errata *cached_or_computed(survey *work) {
    const qc_isa *isa = work->plan.isa;
    const qc_errata_options *options = work->plan.options;
    qc_errata *errata = QC_NEW(work->arena, qc_errata);
    if (options->uncached || options->ops.count || options->checks.count || options->vectors.count) {
        compute(work, errata);
        return errata;
    }
    const char *digest = qc_isa_digest(work->arena, isa);
    const char *variant = cache_variant(work->arena, isa, options);
    if (qc_read_cached_errata(work->arena, digest, variant, errata))
        return errata;
    if (compute(work, errata))
        qc_write_cached_errata(digest, variant, errata);
    if (options->reading == QC_READING_PRINTED)
        qc_write_cached_errata(digest, "", errata);
    return errata;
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
    work->plan.model = qc_isa_as_model(work->arena, work->plan.isa, diagnostics);
    return work->plan.model && check_filters(work, diagnostics) &&
           qc_plan_laws(work->arena, &work->plan, diagnostics);
}

qc_errata *qc_find_errata(qc_arena *arena, const qc_isa *isa, const qc_errata_options *options,
                          qc_diagnostics *diagnostics) {
    survey work = {arena, {.isa = isa, .options = options}, {0}};
    qc_errata *errata = prepare(&work, diagnostics) ? cached_or_computed(&work) : NULL;
    qc_free_laws(&work.plan.laws);
    return errata;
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
