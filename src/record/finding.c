#include "record/finding.h"

#include <string.h>
#include <strings.h>

#include "base/cache.h"
#include "base/file.h"
#include "base/map.h"

enum { ID_DIGITS = 6, FEWEST_IN_A_CONVENTION = 3 };

static const char *const confidence_names[] = {
    [QC_CONFIDENCE_LOW] = "low", [QC_CONFIDENCE_MEDIUM] = "medium", [QC_CONFIDENCE_HIGH] = "high"};

const char *qc_finding_id(qc_arena *arena, const char *op, qc_check_kind check, const char *key) {
    return qc_format(arena, "%s/%s/%.*s", op, qc_check_name(check), ID_DIGITS,
                     qc_sha256(arena, key, strlen(key)));
}

const char *qc_edit_name(qc_edit_kind kind) {
#define EDIT_NAME(constant, name) name,
    static const char *const names[] = {QC_EDITS(EDIT_NAME)};
    return names[kind];
}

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

const qc_entry *qc_entry_of_finding(const qc_isa *isa, const qc_finding *finding) {
    const qc_manual *manual = isa->manual;
    for (size_t i = 0; i < manual->entries.count; i++)
        if (qc_equal(manual->entries.items[i].name, finding->op) &&
            qc_equal(manual->entries.items[i].format, finding->format))
            return &manual->entries.items[i];
    return NULL;
}

/* ---- Conventions ---- */

/* A finding that is sure, or that has a repair, is a mistake at its own place, however many are like it. */
const char *qc_convention_id(qc_arena *arena, const qc_finding *finding) {
    if (!finding->convention || finding->repair || finding->confidence == QC_CONFIDENCE_HIGH)
        return NULL;
    return qc_finding_id(arena, "ALL", finding->check, finding->convention);
}

static qc_finding fold(qc_arena *arena, const qc_findings *alike) {
    qc_finding whole = alike->items[0];
    whole.id = qc_convention_id(arena, &whole);
    for (size_t i = 0; i < alike->count; i++) {
        const qc_finding *member = &alike->items[i];
        QC_PUSH(arena, &whole.ids, member->id);
        qc_add_once(arena, &whole.ops, member->op);
        whole.corrected &= member->corrected;
        if (member->confidence > whole.confidence)
            whole.confidence = member->confidence;
    }
    if (!whole.corrected)
        whole.correction = NULL;
    if (!qc_equal(whole.message, whole.convention))
        whole.message = qc_format(arena, "%s%s In %s, %s", whole.convention,
                                  qc_ends_with(whole.convention, ".") ? "" : ".", whole.op, whole.message);
    return whole;
}

qc_findings qc_fold_conventions(qc_arena *arena, const qc_findings *findings) {
    qc_map by_id = {.arena = arena};
    const qc_findings **groups = QC_NEW_ARRAY(arena, const qc_findings *, findings->count);
    for (size_t i = 0; i < findings->count; i++) {
        const char *id = qc_convention_id(arena, &findings->items[i]);
        if (!id)
            continue;
        if (!qc_map_get(&by_id, id))
            qc_map_put(&by_id, id, QC_NEW(arena, qc_findings));
        qc_findings *group = qc_map_get(&by_id, id);
        QC_PUSH(arena, group, findings->items[i]);
        groups[i] = group;
    }
    qc_findings folded = {0};
    for (size_t i = 0; i < findings->count; i++) {
        if (!groups[i] || groups[i]->count < FEWEST_IN_A_CONVENTION)
            QC_PUSH(arena, &folded, findings->items[i]);
        else if (qc_equal(groups[i]->items[0].id, findings->items[i].id))
            QC_PUSH(arena, &folded, fold(arena, groups[i]));
    }
    return folded;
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

static void pack_line_number(qc_packer *packer, unsigned *line) {
    QC_PACK(packer, *line);
}

static void pack_repair(qc_packer *packer, qc_repair *repair) {
    QC_PACK(packer, repair->kind);
    qc_pack_string(packer, &repair->patch);
    qc_pack_string(packer, &repair->source);
    QC_PACK(packer, repair->equals_model);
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
    QC_PACK_LIST(packer, &finding->lines, pack_line_number);
    pack_witness(packer, &finding->witness);
    QC_PACK_OPTIONAL(packer, finding->repair, pack_repair);
    qc_pack_string(packer, &finding->convention);
    qc_pack_strings(packer, &finding->ids);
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
