#include "record/finding.h"

#include <strings.h>

#include "base/cache.h"

static const char *const confidence_names[] = {
    [QC_CONFIDENCE_LOW] = "low", [QC_CONFIDENCE_MEDIUM] = "medium", [QC_CONFIDENCE_HIGH] = "high"};

const char *qc_check_name(qc_check_kind check) {
#define CHECK_NAME(constant, name) name,
    static const char *const names[] = {QC_CHECKS(CHECK_NAME)};
    return names[check];
}

const char *qc_check_names(qc_arena *arena, qc_check_set checks) {
    qc_text names = {.arena = arena};
    for (qc_check_kind check = 0; check < QC_CHECK_COUNT; check++)
        if (checks & QC_CHECK_BIT(check))
            qc_text_format(&names, "%s%s", names.length ? " " : "", qc_check_name(check));
    return qc_text_string(&names);
}

const char *qc_confidence_name(qc_confidence confidence) {
    return confidence_names[confidence];
}

bool qc_confidence_named(const char *name, qc_confidence *confidence) {
    for (qc_confidence each = 0; each < QC_COUNT(confidence_names); each++)
        if (strcasecmp(confidence_names[each], name) == 0) {
            *confidence = each;
            return true;
        }
    return false;
}

bool qc_finding_concerns(const qc_finding *finding, const char *op) {
    return qc_equal(finding->op, op) || qc_contains(&finding->ops, op);
}

/* ---- Packing ---- */

static void pack_named_value(qc_packer *packer, qc_named_value *value) {
    qc_pack_string(packer, &value->name);
    qc_pack_string(packer, &value->value);
}

static void pack_named_values(qc_packer *packer, qc_named_values *values) {
    QC_PACK_LIST(packer, values, pack_named_value);
}

static void pack_witness(qc_packer *packer, qc_witness *witness) {
    QC_PACK_OPTIONAL(packer, witness->inputs, pack_named_values);
    pack_named_values(packer, &witness->floats);
    QC_PACK_OPTIONAL(packer, witness->outputs, pack_named_values);
    QC_PACK_OPTIONAL(packer, witness->wanted, pack_named_values);
    qc_pack_string(packer, &witness->command);
    qc_pack_string(packer, &witness->other_command);
    qc_pack_string(packer, &witness->law);
    qc_pack_string(packer, &witness->llvm);
}

static void pack_finding(qc_packer *packer, qc_finding *finding) {
    qc_pack_string(packer, &finding->id);
    qc_pack_string(packer, &finding->isa);
    qc_pack_string(packer, &finding->op);
    qc_pack_strings(packer, &finding->ops);
    qc_pack_string(packer, &finding->format);
    qc_pack_string(packer, &finding->section);
    QC_PACK(packer, finding->page);
    QC_PACK(packer, finding->check);
    QC_PACK(packer, finding->confidence);
    qc_pack_string(packer, &finding->message);
    QC_PACK(packer, finding->line);
    qc_pack_string(packer, &finding->text);
    pack_witness(packer, &finding->witness);
    QC_PACK(packer, finding->corrected);
    qc_pack_string(packer, &finding->correction);
}

static void pack_question(qc_packer *packer, qc_open_question *question) {
    qc_pack_string(packer, &question->op);
    QC_PACK(packer, question->checks);
    qc_pack_string(packer, &question->reason);
}

void qc_pack_errata(qc_packer *packer, qc_errata *errata) {
    QC_PACK_LIST(packer, &errata->findings, pack_finding);
    QC_PACK_LIST(packer, &errata->undecided, pack_question);
}

/* ---- The cache ---- */

static const char *cache_key(qc_arena *arena, const char *digest, const char *variant) {
    return qc_format(arena, "%s %s", digest, variant);
}

bool qc_read_cached_errata(qc_arena *arena, const char *digest, const char *variant, qc_errata *errata) {
    size_t size;
    const char *bytes = qc_cache_read(arena, "errata", cache_key(arena, digest, variant), &size);
    if (!bytes)
        return false;
    qc_packer packer = qc_packer_from(arena, bytes, size);
    *errata = (qc_errata){0};
    qc_pack_errata(&packer, errata);
    return true;
}

void qc_write_cached_errata(const char *digest, const char *variant, qc_errata *errata) {
    qc_text bytes = {.arena = qc_arena_new()};
    qc_packer packer = qc_packer_to(&bytes);
    qc_pack_errata(&packer, errata);
    qc_cache_write("errata", cache_key(bytes.arena, digest, variant), bytes.bytes, bytes.length);
    qc_arena_free(bytes.arena);
}
