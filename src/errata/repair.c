/* Many edits silence a check without making the text right: any name that is defined mends an undefined one.
 * So an edit must first reach a goal, which says what the text should do. The goal is the core model where
 * there is one, then whatever the check held the text against, and then another manual or a law.
 *
 * Each edit is run on the inputs that have told earlier texts from the goal. Only one that passes them all
 * goes to the prover, whose counterexample is a further such input. Last, the check itself runs on the edited
 * text. */
#include "errata/repair.h"

#include <string.h>

#include "errata/draft.h"
#include "eval/interpret.h"

enum {
    /* In requests for terms. An edit also counts for the work that does not make any. */
    WORK_ON_A_LIST = 170000, /* for each goal */
    WORK_OF_AN_EDIT = 600,
    WORK_OF_A_PROOF = 15000,
    FEWEST_EDITS = 6, /* a standard that leaves no work for so many is not pursued */
    /* A fault that has a correction is known, and usually takes more than one edit. Any other gets more work.
     */
    NEW_FAULT_FACTOR = 8,
};

typedef struct {
    const qc_subject *standard; /* to be proved equal to; or NULL */
    qc_reading reading;
    bool ignores_flags;
    bool allows_unknown; /* the standard itself has an opaque or undefined result */
    bool only_respells;
    bool is_model;
    qc_vectors rows; /* to pass */
    size_t work;
    bool is_too_hard; /* a proof got no answer, so the next would probably get none either */
} goal;

typedef struct {
    const qc_audit *audit; /* of the text as it is */
    const qc_lexicon *lexicon;
    qc_findings *findings;
    qc_edit_lists edits;
    bool has_edits;
    qc_draft *draft;
} search;

static bool is_about_text(const qc_finding *finding) {
    return !(QC_CHECK_BIT(finding->check) & (QC_TABLE_CHECKS | QC_CHECK_BIT(QC_CHECK_KNOWN)));
}

/* Its check runs given inputs, which may also set modifiers. */
static bool has_rows(const qc_finding *finding) {
    return finding->check == QC_CHECK_EXAMPLE || finding->check == QC_CHECK_MEASUREMENT;
}

/* Its check holds the text against given results, or against another text. */
static bool is_of_a_comparison(const qc_finding *finding) {
    qc_check_kind check = finding->check;
    return has_rows(finding) || check == QC_CHECK_LAW || check == QC_CHECK_COPIES ||
           check == QC_CHECK_EDITION || check == QC_CHECK_MODEL;
}

static bool is_about_a_name(const qc_finding *finding) {
    return finding->check == QC_CHECK_UNDEFINED_NAME || finding->check == QC_CHECK_NAME_CASE ||
           finding->check == QC_CHECK_SYNTAX;
}

/* ---- Reaching a goal ---- */

/* Events and the exception flags are left to the proof, which may ignore the flags. */
static qc_vector row_of(qc_arena *arena, qc_named_values inputs, const qc_state_values *outputs) {
    qc_state_values wanted = {0};
    for (size_t i = 0; i < outputs->count; i++) {
        const qc_state_name *name = &outputs->items[i].name;
        bool is_left_out = name->kind == QC_NAME_LOCATION &&
                           (name->location == QC_AT_TRAPSTS || name->location == QC_AT_EVENT);
        if (!is_left_out && name->kind != QC_NAME_BINDING)
            QC_PUSH(arena, &wanted, outputs->items[i]);
    }
    return (qc_vector){.inputs = inputs, .wanted = qc_values_as_text(arena, &wanted)};
}

/* All that the standard gives, and the memory that it leaves alone and the other side does not. */
static qc_vector row_of_counterexample(qc_arena *arena, const qc_counterexample *example) {
    qc_state_values outputs = example->outputs[1];
    outputs.capacity = outputs.count;
    for (size_t i = 0; i < example->differences.count; i++) {
        const qc_state_value *value = &example->differences.items[i].values[1];
        if (value->name.kind != QC_NAME_LOCATION && !qc_value_named(&outputs, &value->name))
            QC_PUSH(arena, &outputs, *value);
    }
    return row_of(arena, qc_values_as_text(arena, &example->inputs), &outputs);
}

static const qc_lowered *lower_for(goal *aim, qc_arena *arena, const qc_subject *subject, unsigned lanes) {
    /* Only a proof's inputs are sure to leave the modifiers alone. */
    const qc_lower_options options = {
        .reading = aim->reading, .lanes = lanes, .default_modifiers = aim->standard};
    const qc_lowered *lowered = qc_lower_subject(arena, subject, &options, NULL);
    aim->work += lowered->program.terms->requests;
    return lowered;
}

/* The state after a run, or NULL if it has no meaning. `*lowered` is NULL, or kept from the subject's last
 * run. */
static qc_state *run_on(goal *aim, qc_arena *arena, const qc_subject *subject, const qc_named_values *inputs,
                        const qc_lowered **lowered) {
    qc_diagnostics ignored = {.arena = arena};
    unsigned lanes = qc_inputs_wave_size(subject->isa, inputs, &ignored);
    if (!*lowered || (*lowered)->program.terms->lanes != lanes)
        *lowered = lower_for(aim, arena, subject, lanes);
    qc_state *state = (*lowered)->reason ? NULL : qc_state_new(arena, subject, *lowered, inputs, &ignored);
    if (!state)
        return NULL;
    qc_interpreter *interpreter = qc_interpreter_new(arena, &(*lowered)->program);
    state->status = qc_interpret(interpreter, state->wave, &state->instruction);
    return state->status < QC_FAULT_MEMORY && !qc_interpreter_met_unknown(interpreter) ? state : NULL;
}

static bool passes_rows(goal *aim, qc_arena *arena, const qc_subject *subject) {
    const qc_lowered *lowered = NULL;
    for (size_t i = 0; i < aim->rows.count; i++) {
        const qc_vector *row = &aim->rows.items[i];
        const qc_state *state = run_on(aim, arena, subject, &row->inputs, &lowered);
        const char *mismatch =
            state ? qc_vector_mismatch(row, state, &(qc_diagnostics){.arena = arena}) : NULL;
        if (!mismatch || *mismatch)
            return false;
    }
    if (!lowered)
        lowered = lower_for(aim, arena, subject, 0);
    /* No input shows that an undefined result differs, so its proof would only take long. */
    return !lowered->reason && (aim->only_respells || aim->allows_unknown || !qc_unknown_in(lowered));
}

/* A counterexample becomes one of the goal's rows. */
static qc_verdict_kind prove_against(const search *self, goal *aim, const qc_subject *subject) {
    /* Most edits are wrong, and a hasty proof shows that sooner. */
    qc_audit audit = qc_side_audit(self->audit, QC_HASTY);
    audit.subject = subject;
    audit.reading = aim->reading;
    audit.ignores_flags = aim->ignores_flags;
    qc_diagnostics ignored = {.arena = audit.arena};
    qc_verdict verdict = qc_audit_proof(&audit, aim->standard, &ignored);
    audit.patience = QC_PATIENT;
    if (verdict.kind == QC_UNKNOWN)
        verdict = qc_audit_proof(&audit, aim->standard, &ignored);
    aim->work += WORK_OF_A_PROOF;
    aim->is_too_hard |= verdict.kind == QC_UNKNOWN;
    if (verdict.kind == QC_DIFFERENT)
        QC_PUSH(audit.arena, &aim->rows, row_of_counterexample(audit.arena, verdict.counterexample));
    return verdict.kind;
}

/* ---- The checks' own word ---- */

static qc_errata check_again(const search *self, const qc_subject *subject, qc_check_kind check) {
    qc_audit audit = *self->audit;
    audit.subject = subject;
    return qc_audit_again(&audit, check).found;
}

static bool adds_findings(const search *self, const qc_subject *original, const qc_errata *after,
                          qc_check_kind check) {
    if (after->findings.count == 0)
        return false;
    const qc_errata before = check_again(self, original, check);
    for (size_t i = 0; i < after->findings.count; i++)
        if (!qc_has_finding(&before.findings, after->findings.items[i].id))
            return true;
    return false;
}

/* The quick checks of names and operands must find nothing new in a repaired text. */
static bool is_well_formed(const search *self, const qc_subject *edited) {
    static const qc_check_kind checks[] = {QC_CHECK_SYNTAX, QC_CHECK_MISSING_OPERAND};
    for (size_t i = 0; i < QC_COUNT(checks); i++) {
        const qc_errata after = check_again(self, edited, checks[i]);
        if (adds_findings(self, self->audit->subject, &after, checks[i]))
            return false;
    }
    return true;
}

/* An id may hash the very words that an edit changes, so the fault must not come back under another.
 * But a law may tie the text to another with the same fault, so one that equals the model may break that. */
static bool mends_one(const search *self, const goal *aim, const qc_subject *original,
                      const qc_subject *edited, const qc_finding *finding) {
    const qc_errata after = check_again(self, edited, finding->check);
    bool is_concerned = qc_finding_concerns(finding, edited->name);
    for (size_t i = 0; is_concerned && i < after.undecided.count; i++)
        if (after.undecided.items[i].checks & QC_CHECK_BIT(finding->check))
            return false;
    const char *id = qc_format(self->audit->arena, "%s%s", edited->name, finding->id + strlen(finding->op));
    if (qc_has_finding(&after.findings, id))
        return false;
    return (aim->is_model && finding->check == QC_CHECK_LAW) ||
           !adds_findings(self, original, &after, finding->check);
}

/* The instances of an entry share its text, so an edit must suit them all. */
static bool mends(const search *self, const goal *aim, const qc_subjects *edited, const qc_finding *finding) {
    for (size_t i = 0; i < edited->count; i++) {
        bool is_another_encoding = !qc_equal(edited->items[i]->format, finding->format);
        if (!is_another_encoding &&
            !mends_one(self, aim, self->draft->originals.items[i], edited->items[i], finding))
            return false;
    }
    return true;
}

/* Gives the edit to each finding that it mends. Returns whether there was one. */
static bool give_repair(const search *self, const goal *aim, const qc_edit *edit, const qc_subjects *edited) {
    const qc_audit *audit = self->audit;
    qc_repair *repair = NULL;
    for (size_t i = 0; i < self->findings->count; i++) {
        qc_finding *finding = &self->findings->items[i];
        if (finding->repair || (aim->only_respells && !is_about_a_name(finding)) ||
            !mends(self, aim, edited, finding))
            continue;
        if (!repair) {
            repair = QC_NEW(audit->arena, qc_repair);
            *repair = (qc_repair){edit->kind, qc_patch_of(audit->arena, audit->subject, edit),
                                  edit->source ? qc_subject_label(audit->arena, edit->source) : NULL,
                                  aim->is_model};
        }
        finding->repair = repair;
        qc_blame_line(audit, edit->line, finding);
    }
    return repair != NULL;
}

/* ---- The search ---- */

static size_t most_work(const search *self) {
    return self->audit->subject->correction ? WORK_ON_A_LIST : WORK_ON_A_LIST * NEW_FAULT_FACTOR;
}

static bool try_edit(const search *self, goal *aim, const qc_edit *edit) {
    qc_arena *scratch = qc_arena_new();
    const qc_subjects edited = qc_edit_draft(scratch, self->draft, edit);
    const qc_subject *subject = edited.items[0];
    aim->work += WORK_OF_AN_EDIT;
    bool repairs = passes_rows(aim, scratch, subject) && is_well_formed(self, subject) &&
                   (!aim->standard || prove_against(self, aim, subject) == QC_EQUIVALENT) &&
                   give_repair(self, aim, edit, &edited);
    qc_arena_free(scratch);
    return repairs;
}

static bool try_edits(const search *self, goal *aim, const qc_edits *edits) {
    aim->work = 0;
    for (size_t i = 0; i < edits->count && aim->work < most_work(self) && !aim->is_too_hard; i++)
        if ((edits->items[i].respells || !aim->only_respells) && try_edit(self, aim, &edits->items[i]))
            return true;
    return false;
}

/* The lines that the findings name, or that their witnesses depend on. */
static qc_line_numbers suspect_lines(const search *self) {
    qc_line_numbers lines = {0};
    for (size_t i = 0; i < self->findings->count; i++) {
        const qc_finding *finding = &self->findings->items[i];
        if (finding->text)
            QC_PUSH(self->audit->arena, &lines, finding->line);
        for (size_t j = 0; j < finding->lines.count; j++)
            QC_PUSH(self->audit->arena, &lines, finding->lines.items[j]);
    }
    return lines;
}

static void pursue(search *self, goal *aim) {
    if (!self->has_edits) {
        const qc_line_numbers suspects = suspect_lines(self);
        self->edits = qc_edits_of(self->audit, self->lexicon, &suspects);
        self->has_edits = true;
    }
    for (size_t i = 0; i < QC_COUNT(self->edits.lists); i++)
        if (try_edits(self, aim, &self->edits.lists[i]))
            return;
}

/* Pursues a goal that has a standard, unless the text already equals that. Returns whether it does. */
static bool pursue_standard(search *self, goal *aim) {
    qc_arena *arena = self->audit->arena;
    const qc_lowered *standard = lower_for(aim, arena, aim->standard, 0);
    if (standard->reason || aim->work * FEWEST_EDITS > most_work(self))
        return false;
    aim->allows_unknown = qc_unknown_in(standard);
    /* The findings' own witnesses are the first rows. With those, a faulty text seldom needs a proof. */
    for (size_t i = 0; i < self->findings->count; i++) {
        const qc_finding *finding = &self->findings->items[i];
        if (!finding->witness.inputs || has_rows(finding))
            continue;
        const qc_state *state = run_on(aim, arena, aim->standard, finding->witness.inputs, &standard);
        const qc_state_values results = state ? qc_state_results(state) : (qc_state_values){0};
        if (results.count)
            QC_PUSH(arena, &aim->rows, row_of(arena, *finding->witness.inputs, &results));
    }
    const qc_subject *unedited = qc_edit_draft(arena, self->draft, &(qc_edit){0}).items[0];
    if (passes_rows(aim, arena, unedited) && prove_against(self, aim, unedited) == QC_EQUIVALENT)
        return true;
    pursue(self, aim);
    return false;
}

/* The model has the last word where there is one. A text that equals it is not the one to change when it
 * differs from another text. If the text cannot be brought to equal it, a few examples say too little; and so
 * does any check of a fault whose correction is known, and is more than one edit. */
static void aim_at_check(search *self, const qc_finding *finding, const qc_subject *modelled,
                         bool equals_model) {
    if (finding->check == QC_CHECK_MODEL || !is_of_a_comparison(finding))
        return;
    if (modelled && (has_rows(finding) != equals_model || finding->corrected))
        return;
    const qc_audit audit = qc_audit_again(self->audit, finding->check);
    goal aim = {qc_map_get(&audit.standards, finding->id), audit.reading, audit.ignores_flags,
                .rows = audit.rows};
    if (aim.standard && modelled && aim.standard->entry == modelled->entry)
        return;
    if (aim.standard)
        pursue_standard(self, &aim);
    else if (aim.rows.count)
        pursue(self, &aim);
}

static bool has_fault_in_the_text(const search *self) {
    for (size_t i = 0; i < self->findings->count; i++)
        if (!self->findings->items[i].repair && !is_of_a_comparison(&self->findings->items[i]))
            return true;
    return false;
}

/* A fault in the text itself, such as a lost bracket, may have kept every comparison from being made. A text
 * that has a meaning has been held against its laws already. */
static void aim_at_what_was_not_compared(search *self) {
    const qc_audit *audit = self->audit;
    if (!has_fault_in_the_text(self))
        return;
    const qc_subjects printings = qc_other_printings(audit);
    if (printings.count)
        pursue_standard(self, &(goal){printings.items[0], audit->reading, .ignores_flags = false});
    if (passes_rows(&(goal){.reading = audit->reading}, audit->arena, audit->subject))
        return;
    const qc_subjects sides = qc_sides_of_laws(audit);
    for (size_t i = 0; i < sides.count && has_fault_in_the_text(self); i++)
        pursue_standard(self, &(goal){sides.items[i], audit->reading, .ignores_flags = true});
}

static void repair_findings(const qc_audit *audit, const qc_lexicon *lexicon, qc_findings *findings) {
    search self = {audit, lexicon, findings, .draft = qc_draft_of(audit->arena, audit->subject)};
    const qc_subject *modelled = qc_modelled(audit);
    /* What the text calls is read with its corrections, as the model's callees are. */
    bool equals_model =
        modelled && pursue_standard(&self, &(goal){modelled, QC_READING_CORRECTED, .is_model = true});
    qc_check_set pursued = 0;
    for (size_t i = 0; i < findings->count; i++) {
        const qc_finding *finding = &findings->items[i];
        /* All the examples make one goal. */
        if (!finding->repair && !(pursued & QC_CHECK_BIT(finding->check)))
            aim_at_check(&self, finding, modelled, equals_model);
        pursued |= QC_CHECK_BIT(finding->check);
    }
    if (!equals_model)
        aim_at_what_was_not_compared(&self);
    /* With nothing else to go by, a name that is almost a known one was meant to be that. */
    goal respelling = {.reading = audit->reading, .only_respells = true};
    if (equals_model)
        respelling = (goal){modelled, QC_READING_CORRECTED, .only_respells = true, .is_model = true};
    for (size_t i = 0; i < findings->count; i++) {
        const qc_finding *finding = &findings->items[i];
        /* A guess at an undefined name would have reached the model, had it been right. */
        bool is_ruled_out = finding->check == QC_CHECK_UNDEFINED_NAME && modelled && !equals_model;
        if (!finding->repair && is_about_a_name(finding) && !is_ruled_out)
            pursue(&self, &respelling);
    }
}

/* ---- All instructions, as items of a pool ---- */

typedef struct {
    const qc_subject *subject;
    qc_errata errata;
    bool is_suspect; /* some finding has more than low confidence */
} job;

typedef struct {
    const qc_audit_plan *plan;
    const qc_lexicon *lexicon;
    QC_LIST(job *) list;
} workload;

/* A correction is the project's own text, and no vendor's to patch. */
static void add_to_job(qc_arena *arena, workload *all, qc_map *by_name, const qc_finding *finding) {
    const qc_isa *isa = all->plan->isa;
    const qc_subject *subject = qc_subject_of(arena, isa, qc_entry_of_finding(isa, finding));
    if (subject->printed.count == 0 ||
        (subject->correction && all->plan->options->reading == QC_READING_CORRECTED))
        return;
    /* The two encodings of an instruction usually have one text. */
    const char *key = qc_format(arena, "%s %s", subject->name, qc_subject_hash(arena, subject));
    job *found = qc_map_get(by_name, key);
    if (!found) {
        found = QC_NEW(arena, job);
        qc_map_put(by_name, key, found);
    }
    /* The checks of a text run on its last entry, so that one has the standards to reach. */
    if (!found->subject || subject->entry > found->subject->entry)
        found->subject = subject;
    QC_PUSH(arena, &found->errata.findings, *finding);
    if (!found->is_suspect && finding->confidence > QC_CONFIDENCE_LOW)
        QC_PUSH(arena, &all->list, found);
    found->is_suspect |= finding->confidence > QC_CONFIDENCE_LOW;
}

static void do_job(void *context, size_t index, qc_text *out) {
    const workload *all = context;
    job *task = all->list.items[index];
    const qc_audit audit = {out->arena, all->plan, all->plan->options->reading, task->subject,
                            .patience = QC_PATIENT};
    repair_findings(&audit, all->lexicon, &task->errata.findings);
    qc_packer packer = qc_packer_to(out);
    qc_pack_errata(&packer, &task->errata);
}

bool qc_repair_all(qc_arena *arena, const qc_audit_plan *plan, qc_pool limits, qc_findings *findings) {
    workload all = {.plan = plan};
    qc_map by_name = {.arena = arena}, by_id = by_name;
    for (size_t i = 0; i < findings->count; i++) {
        qc_map_put(&by_id, findings->items[i].id, &findings->items[i]);
        if (is_about_text(&findings->items[i]))
            add_to_job(arena, &all, &by_name, &findings->items[i]);
    }
    if (all.list.count == 0)
        return true;
    all.lexicon = qc_lexicon_of(arena, plan->isa);
    const qc_pool pool = {limits.jobs, limits.milliseconds, limits.memory, do_job, .context = &all};
    const qc_pool_result *results = qc_pool_run(arena, &pool, all.list.count);
    bool whole = true;
    for (size_t i = 0; i < all.list.count; i++) {
        whole &= results[i].status == QC_POOL_DONE;
        if (results[i].status != QC_POOL_DONE)
            continue;
        qc_errata repaired = {0};
        qc_packer packer = qc_packer_from(arena, results[i].bytes, results[i].length);
        qc_pack_errata(&packer, &repaired);
        for (size_t j = 0; j < repaired.findings.count; j++)
            *(qc_finding *)qc_map_get(&by_id, repaired.findings.items[j].id) = repaired.findings.items[j];
    }
    return whole;
}
