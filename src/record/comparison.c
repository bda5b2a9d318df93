#include "record/comparison.h"

#include "base/cache.h"

const qc_verdict *qc_final_verdict(const qc_comparison *comparison) {
    return comparison->corrected ? comparison->corrected : &comparison->verdict;
}

const qc_verdict *qc_differing_verdict(const qc_comparison *comparison) {
    if (qc_final_verdict(comparison)->kind == QC_DIFFERENT)
        return qc_final_verdict(comparison);
    return comparison->verdict.kind == QC_DIFFERENT ? &comparison->verdict : NULL;
}

bool qc_comparison_has(const qc_comparison *comparison, qc_verdict_kind kind) {
    return comparison->verdict.kind == kind || qc_final_verdict(comparison)->kind == kind;
}

bool qc_comparison_is_undecided(const qc_comparison *comparison) {
    return qc_comparison_has(comparison, QC_UNKNOWN) || qc_final_verdict(comparison)->kind == QC_UNSUPPORTED;
}

qc_outcome qc_outcome_of(const qc_comparison *comparison) {
    qc_verdict_kind final = qc_final_verdict(comparison)->kind;
    if (comparison->verdict.kind == QC_DIFFERENT)
        return final == QC_EQUIVALENT ? QC_OUTCOME_ERRATUM : QC_OUTCOME_DIFFERENT;
    switch (final) {
    case QC_DIFFERENT: return QC_OUTCOME_CARDS_DIFFER;
    case QC_ADDED: return QC_OUTCOME_ADDED;
    case QC_REMOVED: return QC_OUTCOME_REMOVED;
    case QC_EQUIVALENT:
    case QC_UNKNOWN:
    case QC_UNSUPPORTED: break;
    }
    if (qc_comparison_has(comparison, QC_UNKNOWN))
        return QC_OUTCOME_UNKNOWN;
    if (final == QC_UNSUPPORTED)
        return QC_OUTCOME_UNSUPPORTED;
    if (qc_is_renamed(comparison))
        return QC_OUTCOME_RENAMED;
    return QC_OUTCOME_EQUIVALENT;
}

bool qc_outcome_differs(qc_outcome outcome) {
    return outcome == QC_OUTCOME_DIFFERENT || outcome == QC_OUTCOME_CARDS_DIFFER;
}

bool qc_is_renamed(const qc_comparison *comparison) {
    return comparison->paired_by == QC_PAIRED_BY_BEHAVIOUR || comparison->paired_by == QC_PAIRED_BY_SPELLING;
}

bool qc_encoding_changed(const qc_comparison *comparison) {
    const qc_opcode_numbers *a = &comparison->encodings[0], *b = &comparison->encodings[1];
    if (comparison->paired_by == QC_NOT_PAIRED)
        return false;
    if (a->count != b->count)
        return true;
    for (size_t i = 0; i < a->count; i++)
        if (a->items[i].opcode != b->items[i].opcode || !qc_equal(a->items[i].format, b->items[i].format))
            return true;
    return false;
}

qc_comparison qc_reversed_comparison(qc_arena *arena, const qc_comparison *comparison) {
    qc_comparison reversed = *comparison;
    for (unsigned side = 0; side < 2; side++) {
        reversed.names[side] = comparison->names[!side];
        reversed.corrections[side] = comparison->corrections[!side];
        reversed.encodings[side] = comparison->encodings[!side];
    }
    reversed.verdict = qc_reversed_verdict(arena, comparison->verdict);
    if (comparison->corrected) {
        reversed.corrected = QC_NEW(arena, qc_verdict);
        *reversed.corrected = qc_reversed_verdict(arena, *comparison->corrected);
    }
    return reversed;
}

qc_comparisons qc_reversed_diff(qc_arena *arena, const qc_comparisons *diff) {
    qc_comparisons reversed = {0};
    for (size_t i = 0; i < diff->count; i++)
        QC_PUSH(arena, &reversed, qc_reversed_comparison(arena, &diff->items[i]));
    return reversed;
}

/* ---- Packing ---- */

static void pack_correction(qc_packer *packer, qc_correction_note *correction) {
    qc_pack_string(packer, &correction->reason);
    qc_pack_string(packer, &correction->evidence);
}

static void pack_encoding(qc_packer *packer, qc_opcode_number *encoding) {
    qc_pack_string(packer, &encoding->format);
    QC_PACK(packer, encoding->opcode);
}

void qc_pack_comparison(qc_packer *packer, qc_comparison *comparison) {
    qc_pack_string(packer, &comparison->topic);
    qc_pack_verdict(packer, &comparison->verdict);
    QC_PACK(packer, comparison->is_corrected);
    QC_PACK_OPTIONAL(packer, comparison->corrected, qc_pack_verdict);
    QC_PACK(packer, comparison->paired_by);
    for (unsigned side = 0; side < 2; side++) {
        qc_pack_string(packer, &comparison->names[side]);
        QC_PACK_LIST(packer, &comparison->corrections[side], pack_correction);
        QC_PACK_LIST(packer, &comparison->encodings[side], pack_encoding);
    }
}

void qc_pack_comparisons(qc_packer *packer, qc_comparisons *comparisons) {
    QC_PACK_LIST(packer, comparisons, qc_pack_comparison);
}

/* ---- The cache ---- */

static const char *cache_key(qc_arena *arena, const char *a, const char *b, const char *variant) {
    return qc_format(arena, "%s %s %s", a, b, variant);
}

bool qc_read_cached_diff(qc_arena *arena, const char *a, const char *b, const char *variant,
                         qc_comparisons *diff) {
    size_t size;
    const char *bytes = qc_cache_read(arena, "diff", cache_key(arena, a, b, variant), &size);
    if (!bytes)
        return false;
    qc_packer packer = qc_packer_from(arena, bytes, size);
    *diff = (qc_comparisons){0};
    qc_pack_comparisons(&packer, diff);
    return true;
}

void qc_write_cached_diff(const char *a, const char *b, const char *variant, qc_comparisons *diff) {
    qc_text bytes = {.arena = qc_arena_new()};
    qc_packer packer = qc_packer_to(&bytes);
    qc_pack_comparisons(&packer, diff);
    qc_cache_write("diff", cache_key(bytes.arena, a, b, variant), bytes.bytes, bytes.length);
    qc_arena_free(bytes.arena);
}
