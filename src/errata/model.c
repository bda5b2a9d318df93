/* An instruction against the text that the families of the core models give its name. */
#include "errata/audit.h"
#include "isa/mnemonic.h"

const qc_subject *qc_modelled(const qc_audit *audit) {
    const qc_isa *model = audit->plan->model;
    const qc_subject *subject = audit->subject;
    if (subject->entry->origin)
        return NULL;
    const qc_entry *entry =
        &model->manual->entries.items[subject->entry - subject->isa->manual->entries.items];
    return entry->blocks.count ? qc_subject_of(audit->arena, model, entry) : NULL;
}

/* Whether the subject's text agrees with the model once the instructions that it calls are the model's. A
 * fault in one of those has a finding of its own. */
static bool agrees_but_for_callees(const qc_audit *audit, const qc_subject *modelled) {
    qc_subject *guest = qc_copy(audit->arena, audit->subject, sizeof *guest);
    guest->isa = modelled->isa;
    guest->correction = guest->stale = NULL;
    guest->entry = qc_copy(audit->arena, guest->entry, sizeof *guest->entry);
    qc_audit hasty = qc_side_audit(audit, QC_HASTY);
    hasty.subject = guest;
    return qc_audit_proof(&hasty, modelled, &(qc_diagnostics){.arena = audit->arena}).kind == QC_EQUIVALENT;
}

/* The command names a built-in model, which may lack an instruction that is new in this manual. */
static bool can_be_run(const qc_audit *audit, const qc_subject *modelled) {
    const qc_strings names = qc_core_names(audit->arena);
    if (!qc_contains(&names, modelled->isa->argument))
        return false;
    const qc_isa *built_in =
        qc_isa_open(audit->arena, modelled->isa->argument, NULL, &(qc_diagnostics){.arena = audit->arena});
    return built_in && qc_isa_find(built_in, modelled->name);
}

/* A proof is unsupported if either side has no meaning. It is a finding only if the model has one. */
static void report_meaningless(qc_audit *audit, const qc_subject *modelled) {
    const qc_lower_options options = {0};
    const char *reason, *ignored;
    qc_level own = qc_support_of(qc_lower_subject(audit->arena, audit->subject, &options, NULL), &reason);
    qc_level model = qc_support_of(qc_lower_subject(audit->arena, modelled, &options, NULL), &ignored);
    if (own != QC_LEVEL_NONE || model == QC_LEVEL_NONE || model == QC_LEVEL_HOST)
        return;
    const char *message =
        qc_format(audit->arena, "qcode's core model has a meaning, and it has none: %s", reason);
    qc_report_erratum(audit,
                      (qc_erratum){QC_CHECK_MODEL, QC_CONFIDENCE_MEDIUM, NULL, message, .entry = NULL});
}

/* A text that a correction replaces is known to differ, and is reported as that. The others are read with
 * the corrections of what they call, as the model's are. */
void qc_audit_model(qc_audit *audit) {
    const qc_subject *subject = audit->subject, *modelled = qc_modelled(audit);
    if (!modelled || (subject->correction && audit->reading == QC_READING_PRINTED))
        return;
    if (!qc_has_text(subject, audit->reading))
        return;
    qc_audit corrected = *audit;
    corrected.reading = QC_READING_CORRECTED;
    if (!subject->correction && qc_called_instructions(audit).count &&
        agrees_but_for_callees(&corrected, modelled))
        return;
    const qc_verdict verdict = qc_audit_proof(&corrected, modelled, &(qc_diagnostics){.arena = audit->arena});
    if (verdict.kind == QC_UNKNOWN)
        qc_report_undecided(audit, QC_CHECK_MODEL, verdict.reason);
    if (verdict.kind == QC_UNSUPPORTED)
        report_meaningless(audit, modelled);
    if (verdict.kind != QC_DIFFERENT)
        return;

    /* The hardware may have changed since the model was written. */
    qc_erratum erratum = {QC_CHECK_MODEL, QC_CONFIDENCE_MEDIUM,
                          .message = "it differs from qcode's core model"};
    qc_witness *witness = qc_take_counterexample(&corrected, verdict.counterexample, &erratum);
    if (can_be_run(audit, modelled))
        witness->other_command = verdict.counterexample->commands[1];
    qc_report_erratum(audit, erratum);
}
