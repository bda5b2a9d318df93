/* The search goes from cheap to dear: the operands that the text uses, then a run, then a proof. */
#include "prove/equivalents.h"

#include "prove/fingerprint.h"

static bool may_equal(const qc_subject *candidate, const qc_signature *wanted, uint64_t fingerprint) {
    qc_arena *scratch = qc_arena_new();
    const qc_signature *signature = &qc_check(scratch, candidate, &(qc_lower_options){0}, NULL)->signature;
    bool alike = signature->vector == wanted->vector && signature->stores == wanted->stores &&
                 signature->operands[QC_AT_D0].words == wanted->operands[QC_AT_D0].words;
    qc_arena_free(scratch);
    return alike && qc_fingerprint(candidate) == fingerprint;
}

qc_comparisons qc_find_equivalents(qc_arena *arena, const qc_subject *subject, const qc_diff_options *options,
                                   qc_diagnostics *diagnostics) {
    qc_comparisons comparisons = {0};
    const qc_isa *isa = subject->isa;
    const qc_lowered *lowered =
        qc_lower_subject(arena, subject, &(qc_lower_options){.default_modifiers = true}, diagnostics);
    const char *reason;
    qc_support_of(lowered, &reason);
    if (qc_writes_nothing(lowered))
        reason = "it writes nothing";
    uint64_t fingerprint = reason ? 0 : qc_fingerprint(subject);
    if (!fingerprint) {
        if (!diagnostics->errors)
            qc_error_in(diagnostics, subject->name, 0, "cannot search for this: %s",
                        reason ? reason : "it is too large");
        return comparisons;
    }
    QC_LIST(qc_pair) pairs = {0};
    for (size_t i = 0; i < isa->manual->entries.count; i++) {
        const qc_entry *entry = &isa->manual->entries.items[i];
        const qc_subject *candidate =
            entry == qc_map_get(&isa->entries, entry->name) ? qc_subject_of(arena, isa, entry) : NULL;
        if (candidate && may_equal(candidate, &lowered->signature, fingerprint))
            QC_PUSH(arena, &pairs, (qc_pair){.a = subject, .b = candidate});
    }
    qc_diff_options brief = *options;
    brief.prove.brief = true;
    qc_compare_pairs(arena, pairs.items, pairs.count, &brief);
    for (size_t i = 0; i < pairs.count; i++)
        QC_PUSH(arena, &comparisons, pairs.items[i].comparison);
    return comparisons;
}
