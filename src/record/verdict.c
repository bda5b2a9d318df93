#include "record/verdict.h"

#include <stdlib.h>
#include <string.h>

const char *qc_verdict_name(qc_verdict_kind kind) {
    static const char *const names[] = {[QC_EQUIVALENT] = "equivalent", [QC_DIFFERENT] = "different",
                                        [QC_UNKNOWN] = "unknown",       [QC_UNSUPPORTED] = "unsupported",
                                        [QC_ADDED] = "added",           [QC_REMOVED] = "removed"};
    return names[kind];
}

const char *qc_method_name(qc_method method) {
    static const char *const names[] = {[QC_METHOD_NONE] = "none",
                                        [QC_METHOD_IDENTICAL_IR] = "identical IR",
                                        [QC_METHOD_TESTING] = "testing",
                                        [QC_METHOD_DIAGRAMS] = "decision diagrams",
                                        [QC_METHOD_Z3_ABSTRACT] = "z3, floats uninterpreted",
                                        [QC_METHOD_Z3] = "z3",
                                        [QC_METHOD_CVC5] = "cvc5",
                                        [QC_METHOD_BITWUZLA] = "bitwuzla",
                                        [QC_METHOD_EVERY_INPUT] = "trying every input"};
    return names[method];
}

const char *qc_conditions_text(qc_arena *arena, unsigned conditions) {
    static const struct {
        unsigned condition;
        const char *text;
    } names[] = {{QC_IGNORE_FLAGS, "ignoring exception flags"},
                 {QC_NO_NANS, "no NaN input"},
                 {QC_NO_ZEROS, "no zeros"},
                 {QC_NO_DENORMALS, "no denormals"},
                 {QC_EXCHANGE_SOURCES, "operands exchanged (S0 and S1)"},
                 {QC_EXCHANGE_DATA, "operands exchanged (DATA and DATA2)"},
                 {QC_ONLY_WAVE32, "wave32"}};
    qc_text text = {.arena = arena};
    for (size_t i = 0; i < QC_COUNT(names); i++)
        if (conditions & names[i].condition)
            qc_text_format(&text, "%s%s", text.length ? " and " : "", names[i].text);
    return text.bytes;
}

static int by_importance(const void *first, const void *second) {
    const qc_cause *a = first, *b = second;
    if (a->is_ordinary != b->is_ordinary)
        return a->is_ordinary ? -1 : 1;
    return strcmp(a->name, b->name);
}

void qc_sort_causes(qc_causes *causes) {
    if (causes->count)
        qsort(causes->items, causes->count, sizeof *causes->items, by_importance);
}

/* ---- The other direction ---- */

static qc_counterexample *reversed_example(qc_arena *arena, const qc_counterexample *example) {
    if (!example)
        return NULL;
    qc_counterexample *reversed = QC_NEW(arena, qc_counterexample);
    reversed->inputs = example->inputs;
    for (unsigned side = 0; side < 2; side++) {
        reversed->outputs[side] = example->outputs[!side];
        reversed->commands[side] = example->commands[!side];
        reversed->resources[side] = example->resources[!side];
    }
    for (size_t i = 0; i < example->differences.count; i++) {
        const qc_difference *old = &example->differences.items[i];
        QC_PUSH(arena, &reversed->differences,
                (qc_difference){{old->values[1], old->values[0]}, {old->writers[1], old->writers[0]}});
    }
    return reversed;
}

qc_verdict qc_reversed_verdict(qc_arena *arena, qc_verdict verdict) {
    qc_verdict reversed = verdict;
    if (verdict.kind == QC_ADDED || verdict.kind == QC_REMOVED)
        reversed.kind = verdict.kind == QC_ADDED ? QC_REMOVED : QC_ADDED;
    reversed.counterexample = reversed_example(arena, verdict.counterexample);
    reversed.causes = (qc_causes){0};
    for (size_t i = 0; i < verdict.causes.count; i++) {
        const qc_cause *old = &verdict.causes.items[i];
        QC_PUSH(arena, &reversed.causes,
                (qc_cause){old->name,
                           old->about,
                           {old->sides[1], old->sides[0]},
                           old->is_ordinary,
                           reversed_example(arena, old->example)});
    }
    return reversed;
}

/* ---- Packing ---- */

static void pack_value(qc_packer *packer, qc_state_value *value) {
    QC_PACK(packer, value->name.kind);
    QC_PACK(packer, value->name.lane);
    QC_PACK(packer, value->name.location);
    QC_PACK(packer, value->name.registers);
    QC_PACK(packer, value->name.space);
    QC_PACK(packer, value->name.address);
    qc_pack_string(packer, &value->name.word);
    QC_PACK(packer, value->width);
    QC_PACK(packer, value->type);
    qc_number_bits *bits = qc_pack_room(packer, (void *)&value->bits, 1, sizeof *bits);
    qc_pack_bytes(packer, bits->words, (value->width + 31) / 32 * sizeof bits->words[0]);
}

static void pack_values(qc_packer *packer, qc_state_values *values) {
    QC_PACK_LIST(packer, values, pack_value);
}

static void pack_writer(qc_packer *packer, qc_writer *writer) {
    QC_PACK(packer, writer->line);
    qc_pack_string(packer, &writer->text);
}

static void pack_difference(qc_packer *packer, qc_difference *difference) {
    for (unsigned side = 0; side < 2; side++) {
        pack_value(packer, &difference->values[side]);
        QC_PACK_LIST(packer, &difference->writers[side], pack_writer);
    }
}

static void pack_field(qc_packer *packer, qc_resource_field *field) {
    qc_pack_string(packer, &field->name);
    QC_PACK(packer, field->value);
}

static void pack_counterexample(qc_packer *packer, qc_counterexample *example) {
    pack_values(packer, &example->inputs);
    for (unsigned side = 0; side < 2; side++) {
        pack_values(packer, &example->outputs[side]);
        qc_pack_string(packer, &example->commands[side]);
        QC_PACK_LIST(packer, &example->resources[side], pack_field);
    }
    QC_PACK_LIST(packer, &example->differences, pack_difference);
}

void qc_add_evidence(qc_arena *arena, qc_verdict *verdict, qc_grounds grounds) {
    if (verdict->evidence && verdict->evidence->level <= grounds.level)
        return;
    if (grounds.reason)
        grounds.reason = qc_string(arena, grounds.reason);
    verdict->evidence = qc_copy(arena, &grounds, sizeof grounds);
}

static void pack_grounds(qc_packer *packer, qc_grounds *grounds) {
    QC_PACK(packer, grounds->level);
    qc_pack_string(packer, &grounds->reason);
}

static void pack_cause(qc_packer *packer, qc_cause *cause) {
    qc_pack_string(packer, &cause->name);
    qc_pack_string(packer, &cause->about);
    for (unsigned side = 0; side < 2; side++)
        qc_pack_string(packer, &cause->sides[side]);
    QC_PACK(packer, cause->is_ordinary);
    QC_PACK_OPTIONAL(packer, cause->example, pack_counterexample);
}

void qc_pack_verdict(qc_packer *packer, qc_verdict *verdict) {
    QC_PACK(packer, verdict->kind);
    QC_PACK(packer, verdict->method);
    qc_pack_string(packer, &verdict->reason);
    qc_pack_strings(packer, &verdict->assumes);
    QC_PACK_OPTIONAL(packer, verdict->evidence, pack_grounds);
    QC_PACK(packer, verdict->equal_when);
    QC_PACK_OPTIONAL(packer, verdict->counterexample, pack_counterexample);
    QC_PACK(packer, verdict->one_side_approximates);
    QC_PACK_LIST(packer, &verdict->causes, pack_cause);
    QC_PACK(packer, verdict->has_all_causes);
}
