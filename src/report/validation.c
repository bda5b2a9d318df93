#include "report/validation.h"

#include <inttypes.h>

static void add_bits(const qc_named_bits *bits, qc_text *out) {
    qc_text_format(out, "0x%" PRIx64, bits->bits);
    if (bits->number)
        qc_text_format(out, " (%s)", bits->number);
}

static void add_list(const char *label, const qc_named_bits_list *list, qc_text *out) {
    qc_text_format(out, "  %-10s", label);
    for (size_t i = 0; i < list->count; i++) {
        qc_text_format(out, "%s%s = ", i ? ", " : "", list->items[i].name);
        add_bits(&list->items[i], out);
    }
    qc_text_add(out, "\n");
}

static void describe_miscompile(const qc_miscompile *it, qc_text *out) {
    add_list("on", &it->inputs, out);
    add_list("registers", &it->registers, out);
    qc_text_format(out, "  lane %-5u%s is ", it->lane, it->actual.name);
    add_bits(&it->actual, out);
    if (it->expected.name) {
        qc_text_add(out, ", and should be ");
        add_bits(&it->expected, out);
    } else {
        qc_text_add(out, " by a store that the IR does not make");
    }
    qc_text_add(out, "\n");
}

static void describe(const qc_validation *it, bool with_assumptions, qc_text *out) {
    qc_text_format(out, "@%s: %s", it->function, qc_validation_name(it->kind));
    if (it->method != QC_METHOD_NONE)
        qc_text_format(out, " (%s)", qc_method_name(it->method));
    if (it->reason && !it->counterexample)
        qc_text_format(out, ": %s", it->reason);
    qc_text_add(out, "\n");
    if (it->counterexample)
        describe_miscompile(it->counterexample, out);
    for (size_t i = 0; with_assumptions && i < it->assumes.count; i++)
        qc_text_format(out, "  %-10s%s\n", i ? "" : "assumes", it->assumes.items[i]);
}

void qc_describe_validations(const qc_validations *validations, bool with_assumptions, qc_text *out) {
    size_t counts[QC_UNSUPPORTED + 1] = {0};
    for (size_t i = 0; i < validations->count; i++) {
        describe(&validations->items[i], with_assumptions, out);
        counts[validations->items[i].kind]++;
    }
    if (validations->count < 2)
        return;
    qc_text_format(out, "%zu functions", validations->count);
    const char *separator = ": ";
    for (qc_verdict_kind kind = QC_EQUIVALENT; kind <= QC_UNSUPPORTED; kind++)
        if (counts[kind]) {
            qc_text_format(out, "%s%zu %s", separator, counts[kind], qc_validation_name(kind));
            separator = ", ";
        }
    qc_text_add(out, "\n");
}
