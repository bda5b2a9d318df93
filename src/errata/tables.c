/* The microcode chapter against itself and against the instructions' headings. */
#include <string.h>

#include "asm/table.h"
#include "errata/audit.h"
#include "parse/parse.h"

/* ---- What the corpus knows of encodings ---- */

static void note_operand(const qc_statement *statement, qc_operand_rule *rule) {
    for (size_t i = 0; statement->kind == QC_STATEMENT_ASSIGNMENT && i < statement->assignment.targets.count;
         i++) {
        const qc_expression *target = statement->assignment.targets.items[i];
        qc_location location;
        if (target->kind == QC_EXPRESSION_NAME && qc_location_named(target->name, &location) &&
            (int)location < QC_OPERAND_COUNT)
            rule->decodes[location] = true;
    }
}

/* A row of a table follows its entry if the two agreed. */
static void renumber(const qc_manual *printed, qc_manual *corrected, qc_encoding *encoding,
                     const qc_entry *entry, unsigned number) {
    if (entry < printed->entries.items || entry >= printed->entries.items + printed->entries.count)
        return;
    corrected->entries.items[entry - printed->entries.items].opcode = number;
    for (size_t i = 0; number != entry->opcode && i < encoding->opcodes.count; i++)
        if (encoding->opcodes.items[i].opcode == entry->opcode &&
            qc_equal(encoding->opcodes.items[i].name, entry->name))
            encoding->opcodes.items[i].opcode = number;
}

static const qc_manual *corrected_tables(qc_arena *arena, const qc_isa *isa) {
    qc_diagnostics ignored = {.arena = arena};
    const qc_decoder *decoder = qc_decoder_new(arena, isa, 64, &ignored);
    qc_manual *manual = qc_copy(arena, isa->manual, sizeof *manual);
    manual->entries.items = qc_copy(arena, manual->entries.items, manual->entries.count * sizeof(qc_entry));
    manual->encodings.items =
        qc_copy(arena, manual->encodings.items, manual->encodings.count * sizeof(qc_encoding));
    for (size_t i = 0; decoder && i < decoder->formats.count; i++)
        for (size_t j = 0; j < manual->encodings.count; j++) {
            const qc_format_table *format = &decoder->formats.items[i];
            qc_encoding *encoding = &manual->encodings.items[j];
            if (!qc_equal(encoding->name, format->encoding.name))
                continue;
            encoding->fields = format->encoding.fields;
            encoding->opcodes.items =
                qc_copy(arena, encoding->opcodes.items, encoding->opcodes.count * sizeof(qc_opcode_row));
            for (unsigned number = 0; number >> format->opcode_width == 0; number++)
                if (format->opcodes[number])
                    renumber(isa->manual, manual, encoding, format->opcodes[number]->entry, number);
        }
    return manual;
}

void qc_plan_encodings(qc_arena *arena, qc_audit_plan *plan) {
    qc_diagnostics ignored = {.arena = arena};
    for (size_t i = 0; i < plan->isa->sections.count; i++) {
        qc_operand_rule rule = {.section = plan->isa->sections.items[i]};
        const qc_body *body = rule.section->kind == QC_SECTION_ENCODING
                                  ? qc_parse(arena, &rule.section->source, &ignored)
                                  : NULL;
        if (!body || body->statements.count == 0)
            continue;
        /* What is set only under a condition belongs to an extension, such as SDWA. */
        for (size_t j = 0; j < body->statements.count; j++)
            note_operand(body->statements.items[j], &rule);
        QC_PUSH(arena, &plan->operand_rules, rule);
    }
    plan->corrected_tables = corrected_tables(arena, plan->isa);
}

const qc_manual *qc_audited_tables(const qc_audit *audit) {
    return audit->reading == QC_READING_CORRECTED ? audit->plan->corrected_tables : audit->plan->isa->manual;
}

/* ---- Fields ---- */

static bool fits(const qc_field *field, unsigned value) {
    return (value & ~qc_mask(field->high - field->low + 1)) == 0;
}

static void report_fields(qc_audit *audit, const qc_encoding *encoding, qc_confidence confidence,
                          const char *message) {
    qc_report_erratum(audit,
                      (qc_erratum){QC_CHECK_FIELDS, confidence, message, message, .encoding = encoding});
}

static void check_fields(qc_audit *audit, const qc_encoding *encoding) {
    qc_arena *arena = audit->arena;
    for (size_t i = 0; i < encoding->fields.count; i++) {
        const qc_field *field = &encoding->fields.items[i];
        if (field->fixed && !fits(field, field->value))
            report_fields(audit, encoding, QC_CONFIDENCE_HIGH,
                          qc_format(arena, "the value %#x does not fit the field %s [%u:%u]", field->value,
                                    field->name, field->high, field->low));
        /* The corpus adds other names for the same bits, on purpose. */
        for (size_t j = 0; j < i && (*field->description || audit->reading == QC_READING_PRINTED); j++) {
            const qc_field *other = &encoding->fields.items[j];
            if (field->low > other->high || other->low > field->high)
                continue;
            bool repeats =
                qc_equal(field->name, other->name) && field->low == other->low && field->high == other->high;
            report_fields(audit, encoding, repeats ? QC_CONFIDENCE_LOW : QC_CONFIDENCE_HIGH,
                          repeats
                              ? qc_format(arena, "the field %s is listed twice", field->name)
                              : qc_format(arena, "the fields %s [%u:%u] and %s [%u:%u] overlap", other->name,
                                          other->high, other->low, field->name, field->high, field->low));
        }
    }
}

/* ---- Opcodes ---- */

static void report_opcode(qc_audit *audit, const qc_entry *entry, qc_confidence confidence,
                          const char *message) {
    qc_report_erratum(audit,
                      (qc_erratum){QC_CHECK_OPCODE_TABLE, confidence, message, message, .entry = entry});
}

static void check_heading(qc_audit *audit, const qc_encoding *encoding, const qc_entry *entry,
                          qc_map *by_number) {
    qc_arena *arena = audit->arena;
    const qc_opcode_row *row = NULL;
    for (size_t i = 0; i < encoding->opcodes.count; i++)
        if (qc_equal(encoding->opcodes.items[i].name, entry->name) && (!row || row->opcode != entry->opcode))
            row = &encoding->opcodes.items[i];
    if (row && row->opcode != entry->opcode)
        report_opcode(audit, entry, QC_CONFIDENCE_HIGH,
                      qc_format(arena, "its heading has opcode %u, but the %s table has %u", entry->opcode,
                                encoding->name, row->opcode));
    if (!row && encoding->opcodes.count)
        report_opcode(audit, entry, QC_CONFIDENCE_MEDIUM,
                      qc_format(arena, "the %s table has no row for it", encoding->name));
    const qc_field *field = qc_encoding_field(encoding, "OP");
    if (field && !fits(field, entry->opcode))
        report_opcode(audit, entry, QC_CONFIDENCE_HIGH,
                      qc_format(arena, "opcode %u does not fit the field OP [%u:%u] of %s", entry->opcode,
                                field->high, field->low, encoding->name));
    const char *number = qc_format(arena, "%u", entry->opcode);
    const qc_entry *twin = qc_map_get(by_number, number);
    if (twin)
        report_opcode(audit, entry, QC_CONFIDENCE_HIGH,
                      qc_format(arena, "%s has the same %s opcode, %s", twin->name, encoding->name, number));
    qc_map_put(by_number, number, entry);
}

static void check_opcodes(qc_audit *audit, const qc_manual *manual, const qc_encoding *encoding) {
    qc_map by_number = {.arena = audit->arena}, by_name = by_number;
    for (size_t i = 0; i < manual->entries.count; i++) {
        const qc_entry *entry = &manual->entries.items[i];
        if (!qc_equal(entry->format, encoding->name))
            continue;
        check_heading(audit, encoding, entry, &by_number);
        qc_map_put(&by_name, entry->name, entry);
    }
    for (size_t i = 0; i < encoding->opcodes.count; i++) {
        const qc_opcode_row *row = &encoding->opcodes.items[i];
        const qc_entry absent = {row->name, encoding->name, .section = encoding->section,
                                 .page = encoding->page};
        if (!qc_map_get(&by_name, row->name))
            report_opcode(audit, &absent, QC_CONFIDENCE_MEDIUM,
                          qc_format(audit->arena, "the %s table gives it opcode %u, but it has no entry",
                                    encoding->name, row->opcode));
    }
}

void qc_audit_tables(qc_audit *audit) {
    const qc_manual *manual = qc_audited_tables(audit);
    for (size_t i = 0; i < manual->encodings.count; i++) {
        check_fields(audit, &manual->encodings.items[i]);
        check_opcodes(audit, manual, &manual->encodings.items[i]);
    }
}
