/* The paths through a text: branches that never run, and outputs or variables that some path leaves out. */
#include <string.h>

#include "errata/inquiry.h"
#include "ir/build.h"

/* ---- Dead branches ---- */

typedef struct {
    qc_place place; /* that the notes give */
    qc_place shown, whole;
    bool is_else;
} branch;

typedef struct {
    qc_arena *arena;
    QC_LIST(branch) list;
} branches;

static void add_arms(const qc_statement *statement, void *context) {
    branches *found = context;
    qc_place test = statement->place;
    for (size_t i = 0; statement->kind == QC_STATEMENT_IF && i < statement->arms.count; i++) {
        const qc_arm *arm = &statement->arms.items[i];
        qc_place whole = arm->place;
        uint32_t end = i + 1 < statement->arms.count ? arm[1].place.offset
                                                     : statement->place.offset + statement->place.length;
        whole.length = end - whole.offset;
        /* An `else` is known by the test before it. */
        test = arm->condition ? arm->condition->place : test;
        QC_PUSH(found->arena, &found->list, (branch){arm->place, test, whole, !arm->condition});
    }
}

static void add_choices(qc_expression *expression, void *context) {
    branches *found = context;
    for (int is_else = 0; expression->kind == QC_EXPRESSION_CONDITIONAL && is_else < 2; is_else++) {
        qc_place place = (is_else ? expression->conditional.otherwise : expression->conditional.then)->place;
        QC_PUSH(found->arena, &found->list,
                (branch){place, expression->conditional.condition->place, place, is_else});
    }
}

/* QC_NO_TERM if the lowering never came there. */
static qc_term when_taken(const qc_miter *inquiry, qc_place place) {
    qc_term taken = QC_NO_TERM;
    for (size_t i = 0; i < inquiry->lowered[0]->notes.count; i++) {
        const qc_note *note = &inquiry->lowered[0]->notes.items[i];
        if (note->kind == QC_NOTE_ARM && qc_is_same_place(note->place, place))
            taken = taken ? qc_or(inquiry->terms, taken, note->term) : note->term;
    }
    return taken;
}

static bool is_dead(qc_audit *audit, qc_miter **inquiries, qc_place place) {
    for (unsigned i = 0; i < 2; i++) {
        /* A manual with one wave size may share its text with those that have both, so both are tried. */
        if (!inquiries[i])
            inquiries[i] =
                qc_inquiry_new(audit, (qc_lower_options){.lanes = 96 - inquiries[0]->terms->lanes});
        qc_term taken = inquiries[i] ? when_taken(inquiries[i], place) : QC_NO_TERM;
        qc_answer answer = taken ? qc_inquire(inquiries[i], taken) : (qc_answer){.finding = QC_SOMETIMES};
        if (answer.finding == QC_UNDECIDED)
            qc_report_undecided(audit, QC_CHECK_DEAD_BRANCH, answer.reason);
        if (answer.finding != QC_NEVER)
            return false;
    }
    return true;
}

static void find_dead_branches(qc_audit *audit, qc_miter *inquiry) {
    qc_miter *inquiries[2] = {inquiry, NULL};
    branches all = {.arena = audit->arena}, dead = all;
    qc_visit_statements(inquiry->lowered[0]->body, add_arms, &all);
    qc_visit_body(inquiry->lowered[0]->body, add_choices, &all);
    for (size_t i = 0; i < all.list.count; i++) {
        const branch *arm = &all.list.items[i];
        /* A helper with no arguments asks about the machine, and qcode's own may have a fixed answer. */
        const char *test = qc_text_at(audit->arena, arm->shown);
        bool is_covered = strstr(test, "()") != NULL;
        for (size_t j = 0; j < dead.list.count; j++)
            is_covered |= qc_is_inside(arm->place, dead.list.items[j].whole);
        if (is_covered || !is_dead(audit, inquiries, arm->place))
            continue;
        QC_PUSH(audit->arena, &dead.list, *arm);
        /* What a macro leaves behind, such as a test of two literals, is dead on purpose. */
        bool is_constant = qc_is(inquiry->terms, when_taken(inquiry, arm->place), 0);
        /* So is the arm for another instance, after a test such as `src0 is signed`. */
        if (is_constant && audit->subject->entry->generic && strstr(test, " is "))
            continue;
        qc_report_erratum(
            audit, (qc_erratum){
                       QC_CHECK_DEAD_BRANCH, is_constant ? QC_CONFIDENCE_MEDIUM : QC_CONFIDENCE_HIGH,
                       qc_format(audit->arena, "%d %s", arm->is_else, qc_tokens_at(audit->arena, arm->shown)),
                       qc_format(audit->arena, "a branch can never run: where it is tested, `%s` is %s", test,
                                 arm->is_else ? "always true" : "never true"),
                       .place = arm->place});
    }
}

/* ---- What is left out ---- */

static void find_unwritten(qc_audit *audit, const qc_miter *inquiry, qc_location output) {
    qc_term written = qc_constant(inquiry->terms, 1, 0);
    const qc_note *first = NULL;
    bool has_cases = audit->subject->entry->generic != NULL; /* a declared result is meant for every lane */
    for (size_t i = 0; i < inquiry->lowered[0]->notes.count; i++) {
        const qc_note *note = &inquiry->lowered[0]->notes.items[i];
        if (note->kind != QC_NOTE_WRITE || note->location != output || !note->place.source)
            continue;
        first = first ? first : note;
        has_cases |= !qc_is_same_place(first->place, note->place) && first->term != note->term;
        written = qc_or(inquiry->terms, written, note->term);
    }
    /* What only a helper writes is not the text's output. */
    if (first && output != QC_AT_D0 &&
        !strstr(qc_text_at(audit->arena, first->place), qc_locations[output].name))
        return;
    /* The correction of an instance says itself which lanes have a result. */
    if (audit->subject->entry->generic && qc_subject_origin(audit->subject, audit->reading))
        return;
    /* Text that names its lanes writes only some of them. */
    if (!first || inquiry->lowered[0]->signature.by_number[QC_AT_D0])
        return;
    qc_witness *witness = qc_find_witness(audit, inquiry, QC_CHECK_UNWRITTEN_OUTPUT,
                                          qc_not(inquiry->terms, written), QC_SHOW_TERM_SET);
    if (!witness)
        return;
    const char *name = qc_locations[output].name;
    const char *message = qc_format(audit->arena, "%s is left unwritten on some inputs", name);
    /* One write under one condition is how a conditional move is written. */
    qc_erratum erratum = {QC_CHECK_UNWRITTEN_OUTPUT,
                          has_cases ? QC_CONFIDENCE_HIGH : QC_CONFIDENCE_LOW,
                          name,
                          message,
                          .witness = witness,
                          .convention = message};
    QC_PUSH(audit->arena, &erratum.outputs, name);
    qc_report_erratum(audit, erratum);
}

/* A key is hashed into an id, so users' baselines depend on its every letter. NULL for a value that is
 * undefined for another cause than a missing assignment. */
static const char *key_of_gap(qc_arena *arena, const qc_value_gap *gap) {
    switch (gap->kind) {
    case QC_GAP_EARLY_READ: return qc_format(arena, "'%s' is read before it is assigned", gap->name);
    case QC_GAP_SOME_PATHS: return qc_format(arena, "'%s' is not assigned on every path", gap->name);
    case QC_GAP_ONLY_DECLARED:
        return qc_format(arena, "'%s' is declared, but not assigned on every path", gap->name);
    case QC_GAP_UNASSIGNED_BITS: return "some bits of a variable are never assigned";
    case QC_GAP_LONG_LOOP: return "a loop may not end";
    case QC_GAP_OTHER: break;
    }
    return NULL;
}

/* Two lowerings differ only in their undefined values, so they part exactly where one reaches a result. */
static void find_unassigned(qc_audit *audit, qc_miter *inquiry) {
    const qc_value_gap *why = qc_gap_in(inquiry->lowered[0]);
    const char *key = why ? key_of_gap(audit->arena, why) : NULL;
    if (!key || !qc_inquiry_lower_again(audit, inquiry, (qc_lower_options){0}))
        return;
    qc_witness *witness = qc_find_witness(audit, inquiry, QC_CHECK_UNASSIGNED,
                                          qc_miter_question(inquiry, 0).differs, QC_SHOW_UNDEFINED_RESULT);
    if (witness)
        qc_report_erratum(
            audit, (qc_erratum){QC_CHECK_UNASSIGNED, QC_CONFIDENCE_HIGH, key,
                                qc_format(audit->arena, "a result is undefined, because %s", why->text),
                                .witness = witness});
}

void qc_audit_paths(qc_audit *audit) {
    static const qc_location outputs[] = {QC_AT_D0, QC_AT_VCC, QC_AT_SCC};
    qc_miter *inquiry = audit->subject->printed.count ? qc_inquiry_new(audit, (qc_lower_options){0}) : NULL;
    if (!inquiry)
        return;
    find_dead_branches(audit, inquiry);
    for (size_t i = 0; i < QC_COUNT(outputs); i++)
        find_unwritten(audit, inquiry, outputs[i]);
    qc_find_constant_result(audit, inquiry);
    find_unassigned(audit, inquiry);
}
