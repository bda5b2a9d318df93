/* Each bit is labelled with its fields, and a cell is a run of bits with one label. */
#include "report/diagram.h"

#include <string.h>

#include "asm/table.h"

static const char *binary(qc_arena *arena, const qc_field *field) {
    qc_text digits = {.arena = arena};
    for (unsigned bit = field->high - field->low + 1; bit-- > 0;)
        qc_text_add_char(&digits, bit < 32 && field->value >> bit & 1 ? '1' : '0');
    return qc_text_string(&digits);
}

static qc_cell cell_at(qc_arena *arena, const qc_encoding *encoding, unsigned opcode, unsigned bit) {
    qc_cell cell = {"", "", bit, bit};
    for (size_t i = 0; i < encoding->fields.count; i++) {
        const qc_field *field = &encoding->fields.items[i];
        if (bit < field->low || bit > field->high)
            continue;
        if (qc_equal(field->name, "OP"))
            return (qc_cell){field->name, qc_format(arena, "%u", opcode), bit, bit};
        cell.name = *cell.name ? qc_format(arena, "%s/%s", cell.name, field->name) : field->name;
        cell.value = field->fixed ? binary(arena, field) : cell.value;
    }
    return cell;
}

static qc_diagram draw(qc_arena *arena, const qc_encoding *encoding, unsigned opcode) {
    qc_diagram diagram = {.format = encoding->name, .opcode = opcode};
    unsigned top = 0;
    for (size_t i = 0; i < encoding->fields.count; i++)
        top = encoding->fields.items[i].high > top ? encoding->fields.items[i].high : top;
    for (unsigned count = 0; encoding->fields.count && count <= (top | 31); count++) {
        qc_cell cell = cell_at(arena, encoding, opcode, count ^ 31);
        qc_cell *last = count % 32 ? &diagram.cells.items[diagram.cells.count - 1] : NULL;
        if (last && qc_equal(last->name, cell.name))
            last->low = cell.low;
        else
            QC_PUSH(arena, &diagram.cells, cell);
    }
    return diagram;
}

static qc_diagram diagram_of(qc_arena *arena, const qc_isa *isa, const qc_decoder *decoder,
                             const qc_entry *entry) {
    unsigned number;
    const qc_format_table *format = qc_format_holding(decoder, entry, &number);
    if (format)
        return draw(arena, &format->encoding, number);
    for (size_t i = 0; i < isa->manual->encodings.count; i++)
        if (qc_equal(isa->manual->encodings.items[i].name, entry->format))
            return draw(arena, &isa->manual->encodings.items[i], entry->opcode);
    return (qc_diagram){.format = entry->format, .opcode = entry->opcode};
}

qc_diagrams qc_diagrams_of(qc_arena *arena, const qc_isa *isa, const qc_decoder *decoder, const char *name) {
    qc_diagrams diagrams = {0};
    for (size_t i = 0; i < isa->manual->entries.count; i++)
        if (qc_equal(isa->manual->entries.items[i].name, name))
            QC_PUSH(arena, &diagrams, diagram_of(arena, isa, decoder, &isa->manual->entries.items[i]));
    return diagrams;
}

const char *qc_diagram_text(qc_arena *arena, const qc_diagram *diagram) {
    qc_text out = {.arena = arena}, numbers = out, rule = out, labels = out;
    for (size_t i = 0; i < diagram->cells.count; i++) {
        const qc_cell *cell = &diagram->cells.items[i];
        const char *label = !*cell->value                ? cell->name
                            : qc_equal(cell->name, "OP") ? qc_format(arena, "OP=%s", cell->value)
                                                         : cell->value;
        const char *high = qc_format(arena, "%u", cell->high),
                   *low = cell->high == cell->low ? "" : qc_format(arena, " %u", cell->low);
        size_t width = (cell->high - cell->low) * 2 + 1, least = strlen(high) + strlen(low);
        least = strlen(label) > least ? strlen(label) : least;
        width = least > width ? least : width;
        int before = (int)(width - strlen(label)) / 2;
        qc_text_format(&numbers, " %s%*s", high, (int)(width - strlen(high)), low);
        qc_text_format(&labels, "|%*s%-*s", before, "", (int)width - before, label);
        for (size_t column = 0; column <= width; column++)
            qc_text_add_char(&rule, column ? '-' : '+');
        if (cell->low % 32)
            continue;
        qc_text_format(&out, "%s\n%s+\n%s|\n%s+\n", qc_text_string(&numbers), qc_text_string(&rule),
                       qc_text_string(&labels), qc_text_string(&rule));
        numbers = rule = labels = (qc_text){.arena = arena};
    }
    return qc_text_string(&out);
}

const char *qc_diagram_list(qc_arena *arena, const qc_diagram *diagram) {
    qc_text out = {.arena = arena};
    for (size_t i = 0; i < diagram->cells.count; i++) {
        const qc_cell *cell = &diagram->cells.items[i];
        if (!*cell->name)
            continue;
        const char *bits = qc_format(arena, cell->high == cell->low ? "%u" : "%u:%u", cell->high, cell->low);
        qc_text_format(&out, "%-9s %s%s%s\n", bits, cell->name, *cell->value ? " = " : "", cell->value);
    }
    return qc_text_string(&out);
}
