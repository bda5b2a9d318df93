/* An instruction against its other printings: its copy in another encoding, and those in other manuals.
 *
 * Generations differ in their modifiers, registers and memory, which says nothing about the text. So another
 * manual's text agrees if it does the same either in its own ISA or when it is read as this one's. */
#include "errata/audit.h"
#include "ir/build.h"
#include "prove/miter.h"

void qc_plan_editions(qc_arena *arena, qc_audit_plan *plan) {
    const qc_isas *others = &plan->options->others;
    plan->namesakes = QC_NEW_ARRAY(arena, qc_map, others->count);
    for (size_t i = 0; i < others->count; i++) {
        const qc_manual *manual = others->items[i]->manual;
        plan->namesakes[i].arena = arena;
        for (size_t j = 0; j < manual->entries.count; j++)
            qc_map_put(&plan->namesakes[i],
                       qc_common_spelling(arena, plan->isa, manual->entries.items[j].name),
                       &manual->entries.items[j]);
    }
}

static bool is_same_text(const qc_audit *audit, const qc_subject *a, const qc_subject *b) {
    if (audit->reading == QC_READING_CORRECTED && (a->correction || b->correction))
        return qc_equal(qc_subject_text(audit->arena, a, audit->reading),
                        qc_subject_text(audit->arena, b, audit->reading));
    return qc_equal(qc_subject_hash(audit->arena, a), qc_subject_hash(audit->arena, b));
}

/* The other's text, read as the subject's own. NULL if it is not at home here. */
static const qc_subject *transplant(const qc_audit *audit, const qc_subject *other) {
    qc_source *source = QC_NEW(audit->arena, qc_source);
    *source = (qc_source){other->isa->path, qc_subject_text(audit->arena, other, audit->reading), 1, 0};
    const qc_subject *guest = qc_subject_with_text(audit, source);
    const qc_lowered *checked =
        qc_check(audit->arena, guest, &(qc_lower_options){.reading = audit->reading}, NULL);
    return checked->reason ? NULL : guest;
}

/* A text that uses a name which this ISA lacks has undefined results. No input then shows a difference, so a
 * proof would take all its time and settle nothing. */
static bool is_defined(const qc_audit *audit, const qc_subject *guest) {
    const qc_lower_options options = {.reading = audit->reading, .default_modifiers = true};
    return !qc_unknown_in(qc_lower_subject(audit->arena, guest, &options, NULL));
}

static void report_difference(qc_audit *audit, qc_erratum erratum, const qc_verdict *verdict) {
    const qc_counterexample *example = verdict->counterexample;
    qc_take_counterexample(audit, example, &erratum)->other_command = example->commands[1];
    qc_report_erratum(audit, erratum);
}

void qc_audit_copies(qc_audit *audit) {
    const qc_subject *subject = audit->subject;
    const qc_subject *last =
        qc_subject_of(audit->arena, subject->isa, qc_isa_find(subject->isa, subject->name));
    if (last->entry == subject->entry || is_same_text(audit, subject, last) ||
        !qc_has_text(subject, audit->reading) || !qc_has_text(last, audit->reading))
        return;
    qc_diagnostics ignored = {.arena = audit->arena};
    qc_verdict verdict = qc_audit_proof(audit, last, &ignored);
    qc_erratum erratum = {QC_CHECK_COPIES, QC_CONFIDENCE_HIGH, NULL,
                          qc_format(audit->arena, "the %s and %s copies of the pseudocode differ",
                                    subject->format, last->format),
                          .standard = last};
    if (verdict.kind == QC_DIFFERENT) {
        report_difference(audit, erratum, &verdict);
    } else if (verdict.kind != QC_EQUIVALENT) {
        erratum.confidence = QC_CONFIDENCE_MEDIUM;
        erratum.message =
            qc_format(audit->arena, "%s as text, and cannot be proved the same", erratum.message);
        qc_report_erratum(audit, erratum);
    }
}

static bool is_described_alike(const qc_subject *subject, const qc_subject *other) {
    return qc_equal(subject->name, other->name) && *subject->entry->description &&
           qc_equal(subject->entry->description, other->entry->description);
}

/* The same name counts most, then the same description, and then the same architecture. */
static unsigned closeness(const qc_subject *subject, const qc_subject *other) {
    return 4U * qc_equal(subject->name, other->name) + 2U * is_described_alike(subject, other) +
           (qc_isa_has_wave(subject->isa, 32) == qc_isa_has_wave(other->isa, 32));
}

qc_subjects qc_other_printings(const qc_audit *audit) {
    const qc_audit_plan *plan = audit->plan;
    const char *name = audit->subject->name, *spelling = qc_common_spelling(audit->arena, plan->isa, name);
    qc_subjects found = {0};
    for (size_t i = 0; i < plan->options->others.count; i++) {
        const qc_isa *isa = plan->options->others.items[i];
        const qc_entry *entry = qc_isa_find(isa, name);
        entry = entry ? entry : qc_map_get(&plan->namesakes[i], spelling);
        const qc_subject *other = entry ? qc_subject_of(audit->arena, isa, entry) : NULL;
        if (!other || other->printed.count == 0)
            continue;
        QC_PUSH(audit->arena, &found, other);
        for (size_t at = found.count - 1;
             at > 0 && closeness(audit->subject, found.items[at - 1]) < closeness(audit->subject, other);
             at--) {
            found.items[at] = found.items[at - 1];
            found.items[at - 1] = other;
        }
    }
    return found;
}

static bool is_identical(const qc_audit *audit, const qc_subject *other) {
    const qc_prove_options options = {.reading = audit->reading};
    qc_diagnostics ignored = {.arena = audit->arena};
    for (unsigned lanes = qc_isa_has_wave(audit->subject->isa, 32) && qc_isa_has_wave(other->isa, 32) ? 32
                                                                                                      : 64;
         lanes <= 64; lanes *= 2) {
        const qc_miter *miter = qc_miter_new(audit->arena, audit->subject, other, lanes, &options, &ignored);
        if (miter->lowered[0]->reason || miter->lowered[1]->reason ||
            !qc_is(miter->terms, qc_miter_question(miter, 0).may_differ, 0))
            return false;
    }
    return true;
}

/* The guest may be NULL. An input that tells it from the subject shows the texts' own difference, where
 * another might show only that of the generations. */
static qc_verdict compare_with(const qc_audit *audit, const qc_subject *other, const qc_subject *guest) {
    qc_diagnostics ignored = {.arena = audit->arena};
    qc_audit hasty = *audit, guided = *audit;
    hasty.patience = QC_HASTY;
    if (guest) {
        const qc_verdict at_home = qc_audit_proof(&hasty, guest, &ignored);
        if (at_home.kind == QC_EQUIVALENT)
            return at_home;
        guided.likely_inputs = at_home.counterexample ? &at_home.counterexample->inputs : NULL;
    }
    return qc_audit_proof(&guided, other, &ignored);
}

/* Each try is cheaper than the next, and the last gives a counterexample that both manuals can replay. */
static bool finds_agreement(const qc_audit *audit, const qc_subjects *others, qc_verdict *verdicts) {
    const qc_audit hasty = qc_side_audit(audit, QC_HASTY);
    for (size_t i = 0; i < others->count; i++)
        if (is_same_text(audit, audit->subject, others->items[i]))
            return true;
    qc_subjects guests = {0};
    for (size_t i = 0; i < others->count; i++) {
        const qc_subject *guest = transplant(audit, others->items[i]);
        if ((guest && is_identical(audit, guest)) || is_identical(audit, others->items[i]))
            return true;
        QC_PUSH(audit->arena, &guests, guest && is_defined(audit, guest) ? guest : NULL);
    }
    bool has_example = false;
    for (size_t i = 0; i < others->count; i++) {
        /* The closest speaks for all that have its text, and for all that have another name. */
        bool repeats = has_example && !qc_equal(audit->subject->name, others->items[i]->name);
        for (size_t j = 0; j < i; j++)
            repeats |= is_same_text(audit, others->items[j], others->items[i]);
        verdicts[i].kind = QC_UNSUPPORTED;
        if (repeats)
            continue;
        verdicts[i] = compare_with(has_example ? &hasty : audit, others->items[i], guests.items[i]);
        has_example |= verdicts[i].kind == QC_DIFFERENT;
        if (verdicts[i].kind == QC_EQUIVALENT)
            return true;
    }
    return false;
}

/* The words of a name that another lacks, each after a space. */
static const char *words_only_in(qc_arena *arena, const char *name, const char *other) {
    const qc_strings words = qc_split(arena, name, "_"), others = qc_split(arena, other, "_");
    qc_text text = {.arena = arena};
    for (size_t i = 0; i < words.count; i++)
        if (!qc_contains(&others, words.items[i]))
            qc_text_format(&text, " %s", words.items[i]);
    return qc_text_string(&text);
}

/* What a difference may share with those of other instructions, or NULL. A generation that adds an output, or
 * that changes a word of the names, does so for a whole family. */
static const char *convention_of(const qc_audit *audit, const qc_subject *other,
                                 const qc_counterexample *example) {
    qc_arena *arena = audit->arena;
    for (size_t i = 0; i < example->differences.count; i++) {
        const qc_state_name *name = &example->differences.items[i].values[0].name;
        bool here = qc_value_named(&example->outputs[0], name),
             there = qc_value_named(&example->outputs[1], name);
        if (here != there && name->kind == QC_NAME_LOCATION && qc_is_operand(name->location))
            return qc_format(arena, "only %s writes %s in these instructions",
                             here ? "this manual" : "the other manual", qc_locations[name->location].name);
    }
    const char *own = words_only_in(arena, audit->subject->name, other->name);
    const char *theirs = words_only_in(arena, other->name, audit->subject->name);
    if (!*own && !*theirs)
        return NULL;
    return qc_format(arena,
                     "these instructions changed along with their names, which have%s here and%s elsewhere",
                     *own ? own : " nothing", *theirs ? theirs : " nothing");
}

void qc_audit_editions(qc_audit *audit) {
    qc_subjects others = audit->subject->printed.count ? qc_other_printings(audit) : (qc_subjects){0};
    qc_verdict *verdicts = QC_NEW_ARRAY(audit->arena, qc_verdict, others.count);
    if (finds_agreement(audit, &others, verdicts))
        return;
    for (size_t i = 0; i < others.count; i++) {
        if (verdicts[i].kind != QC_DIFFERENT)
            continue;
        /* The hardware may have changed, so a difference is never sure to be a mistake. */
        const qc_subject *other = others.items[i];
        report_difference(
            audit,
            (qc_erratum){
                QC_CHECK_EDITION,
                is_described_alike(audit->subject, other) ? QC_CONFIDENCE_MEDIUM : QC_CONFIDENCE_LOW, NULL,
                qc_format(audit->arena, "no other manual agrees, and %s:%s differs", other->isa->name,
                          other->name),
                .standard = other, .convention = convention_of(audit, other, verdicts[i].counterexample)},
            &verdicts[i]);
        return;
    }
    if (others.count && verdicts[0].kind == QC_UNKNOWN)
        qc_report_undecided(audit, QC_CHECK_EDITION, verdicts[0].reason);
}
