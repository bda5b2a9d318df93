/* Builds a decoder. Each of the manual's encodings that has rules becomes a format: the corpus corrects its
 * fields, its rules are compiled, and the entries are filed by opcode. */
#include "asm/table.h"

#include <stdlib.h>
#include <string.h>

#include "asm/sources.h"
#include "base/number.h"
#include "parse/parse.h"

typedef struct {
    qc_arena *arena;
    qc_decoder *decoder;
    qc_diagnostics *diagnostics;
    qc_sections sections; /* the @encoding ones, in the order of the files */
    const qc_body **bodies;
} builder;

static bool refuse(const builder *b, const qc_section *section, const qc_directive *directive,
                   const char *form) {
    return qc_error_in(b->diagnostics, section->source.path, directive->line, "expected '@%s %s'",
                       directive->key, form);
}

static bool read_number(const char *text, unsigned limit, unsigned *number) {
    uint64_t value = 0;
    bool fits = qc_read_whole_number(text, 0, UINT32_MAX, &value) && value < limit;
    *number = (unsigned)value;
    return fits;
}

static bool parse_sections(builder *b) {
    b->bodies = QC_NEW_ARRAY(b->arena, const qc_body *, b->sections.count);
    for (size_t i = 0; i < b->sections.count; i++) {
        b->bodies[i] = qc_parse(b->arena, &b->sections.items[i]->source, b->diagnostics);
        if (!b->bodies[i])
            return false;
    }
    return true;
}

static void drop_field(qc_encoding *encoding, const char *name) {
    size_t kept = 0;
    for (size_t i = 0; i < encoding->fields.count; i++)
        if (!qc_equal(encoding->fields.items[i].name, name))
            encoding->fields.items[kept++] = encoding->fields.items[i];
    encoding->fields.count = kept;
}

static bool correct_fields(const builder *b, qc_encoding *encoding, const qc_section *section) {
    for (size_t i = 0; i < section->directives.count; i++) {
        const qc_directive *directive = &section->directives.items[i];
        for (size_t j = 0; qc_equal(directive->key, "drop") && j < directive->words.count; j++)
            drop_field(encoding, directive->words.items[j]);
        if (!qc_equal(directive->key, "field"))
            continue;
        qc_strings words = qc_split(b->arena, directive->value, " \t:");
        qc_field field = {.description = ""};
        if (words.count != 3 || !read_number(words.items[1], QC_LONGEST_INSTRUCTION_BITS, &field.high) ||
            !read_number(words.items[2], field.high + 1, &field.low))
            return refuse(b, section, directive, "NAME HIGH:LOW");
        field.name = words.items[0];
        drop_field(encoding, field.name);
        QC_PUSH(b->arena, &encoding->fields, field);
    }
    return true;
}

static bool lay_out(const builder *b, qc_format_table *format) {
    bool fits = true;
    for (size_t i = 0; i < format->encoding.fields.count; i++) {
        const qc_field *field = &format->encoding.fields.items[i];
        format->words = field->high / 32 + 1 > format->words ? field->high / 32 + 1 : format->words;
        fits &= !field->fixed || field->high < 32;
        if (field->fixed && fits) {
            format->mask |= UINT32_MAX >> (31 - field->high) & UINT32_MAX << field->low;
            format->value |= field->value << field->low;
        }
    }
    const qc_field *opcode = qc_encoding_field(&format->encoding, "OP");
    format->opcode_low = opcode ? opcode->low : 0;
    format->opcode_width = opcode ? opcode->high - opcode->low + 1 : 0;
    const qc_field *top = qc_encoding_field(&format->encoding, "OP_TOP");
    if (top) {
        format->opcode_top = top->low + 1;
        format->opcode_width++;
    }
    if (!fits || !format->mask || format->opcode_width > QC_WIDEST_OPCODE)
        return qc_error_in(
            b->diagnostics, b->decoder->isa->path, 0,
            "encoding %s needs fixed bits, all in its first word, and an OP of at most %d bits",
            format->encoding.name, QC_WIDEST_OPCODE);
    format->opcodes = QC_NEW_ARRAY(b->arena, qc_opcode_slot *, (size_t)1 << format->opcode_width);
    return true;
}

static bool add_format(const builder *b, const qc_encoding *encoding) {
    qc_format_table format = {.encoding = {.name = encoding->name},
                              .first_rule = b->decoder->rules.roots.count};
    for (size_t i = 0; i < encoding->fields.count; i++)
        QC_PUSH(b->arena, &format.encoding.fields, encoding->fields.items[i]);
    QC_LIST(size_t) chosen = {0};
    bool named = false;
    for (size_t i = 0; i < b->sections.count; i++) {
        const qc_section *section = b->sections.items[i];
        if (!qc_section_selects(section, "format", encoding->name))
            continue;
        if (!correct_fields(b, &format.encoding, section))
            return false;
        named |= qc_section_has(section, "format");
        if (b->bodies[i]->statements.count)
            QC_PUSH(b->arena, &chosen, i);
    }
    if (!named) /* an extension, or a format that the corpus does not know */
        return true;
    if (chosen.count > QC_MOST_RULES)
        return qc_error(b->diagnostics, "format %s has more than %d rules", encoding->name, QC_MOST_RULES);
    if (!lay_out(b, &format))
        return false;
    const qc_rule_scope scope = {&format.encoding, format.words, b->decoder->isa};
    for (size_t i = 0; i < chosen.count; i++) {
        if (!qc_add_rule(b->arena, &b->decoder->rules, &scope, b->bodies[chosen.items[i]], b->diagnostics))
            return false;
        QC_PUSH(b->arena, &format.rules, b->sections.items[chosen.items[i]]);
    }
    QC_PUSH(b->arena, &b->decoder->formats, format);
    return true;
}

static int by_fixed_bits(const void *a, const void *b) {
    const qc_format_table *first = a, *second = b;
    int order = __builtin_popcount(second->mask) - __builtin_popcount(first->mask);
    return order ? order : strcmp(first->encoding.name, second->encoding.name);
}

static qc_format_table *format_named(const builder *b, const char *name) {
    for (size_t i = 0; i < b->decoder->formats.count; i++)
        if (qc_equal(b->decoder->formats.items[i].encoding.name, name))
            return &b->decoder->formats.items[i];
    return NULL;
}

static void file_entry(const builder *b, qc_format_table *format, unsigned number, const qc_entry *entry) {
    if (!format || number >> format->opcode_width || format->opcodes[number])
        return;
    qc_opcode_slot *slot = QC_NEW(b->arena, qc_opcode_slot);
    slot->opcode = (qc_opcode){.name = entry->name, .format = entry->format, .opcode = entry->opcode};
    slot->entry = entry;
    slot->format = format;
    slot->field = number;
    format->opcodes[number] = slot;
}

/* Files a format's entries again: those that `from` also has go to their opcode there plus an offset. */
static void promote(const builder *b, qc_format_table *format, const qc_format_table *from, unsigned offset) {
    qc_map firsts = {.arena = b->arena};
    for (size_t i = 0; i >> from->opcode_width == 0; i++)
        if (from->opcodes[i])
            qc_map_put(&firsts, from->opcodes[i]->entry->name, from->opcodes[i]->entry);
    format->opcodes = QC_NEW_ARRAY(b->arena, qc_opcode_slot *, (size_t)1 << format->opcode_width);
    const qc_manual *manual = b->decoder->isa->manual;
    for (size_t i = 0; i < manual->entries.count; i++) {
        const qc_entry *entry = &manual->entries.items[i];
        if (!qc_equal(entry->format, format->encoding.name))
            continue;
        const qc_entry *first = qc_map_get(&firsts, entry->name);
        file_entry(b, format, first ? first->opcode + offset : entry->opcode, entry);
    }
}

/* Applies @partner and @promotes, which do nothing where the ISA lacks the format that they name. */
static bool relate_formats(const builder *b, qc_format_table *format, const qc_section *section) {
    for (size_t i = 0; i < section->directives.count; i++) {
        const qc_directive *directive = &section->directives.items[i];
        bool pairs = qc_equal(directive->key, "partner"), promotes = qc_equal(directive->key, "promotes");
        if ((!pairs && !promotes) || !qc_section_selects(section, "format", format->encoding.name))
            continue;
        unsigned offset = 0;
        if (directive->words.count != (pairs ? 1 : 2) ||
            (promotes && !read_number(directive->words.items[1], 1U << QC_WIDEST_OPCODE, &offset)))
            return refuse(b, section, directive, pairs ? "FORMAT" : "FORMAT OFFSET");
        qc_format_table *other = format_named(b, directive->words.items[0]);
        if (other && promotes) {
            promote(b, format, other, offset);
        } else if (other) {
            format->partner = other;
            other->is_partner = true;
        }
    }
    return true;
}

static bool add_entries(const builder *b) {
    const qc_isa *isa = b->decoder->isa;
    for (size_t i = 0; i < isa->manual->entries.count; i++) {
        const qc_entry *entry = &isa->manual->entries.items[i];
        file_entry(b, format_named(b, entry->format), entry->opcode, entry);
    }
    for (size_t i = 0; i < b->decoder->formats.count; i++)
        for (size_t j = 0; j < b->sections.count; j++)
            if (!relate_formats(b, &b->decoder->formats.items[i], b->sections.items[j]))
                return false;
    /* The manual's own entry for an opcode wins over one that the corpus adds. */
    for (size_t i = 0; i < isa->added.count; i++) {
        const qc_entry *entry = &isa->added.items[i];
        file_entry(b, format_named(b, entry->format), entry->opcode, entry);
    }
    return true;
}

/* ---- The portable tables ---- */

/* Also numbers the format's opcodes. */
static qc_format_layout flatten_format(const builder *b, const qc_format_table *format) {
    qc_decoder *decoder = b->decoder;
    const qc_format_layout layout = {
        .mask = format->mask,
        .value = format->value,
        .words = format->words,
        .opcode_low = format->opcode_low,
        .opcode_width = format->opcode_width,
        .opcode_top = format->opcode_top,
        .first_opcode = (uint32_t)decoder->opcode_numbers.count,
        .first_rule = (uint32_t)format->first_rule,
        .partner = format->partner ? (uint32_t)(format->partner - decoder->formats.items) + 1 : 0,
        .is_partner = format->is_partner};
    for (size_t field = 0; field >> format->opcode_width == 0; field++) {
        uint32_t number = 0;
        if (format->opcodes[field]) {
            QC_PUSH(b->arena, &decoder->opcodes, format->opcodes[field]);
            number = (uint32_t)decoder->opcodes.count;
        }
        QC_PUSH(b->arena, &decoder->opcode_numbers, number);
    }
    return layout;
}

static bool flatten(const builder *b) {
    qc_decoder *decoder = b->decoder;
    qc_format_layout *layouts = QC_NEW_ARRAY(b->arena, qc_format_layout, decoder->formats.count);
    for (size_t i = 0; i < decoder->formats.count; i++)
        layouts[i] = flatten_format(b, &decoder->formats.items[i]);
    decoder->tables =
        (qc_decode_tables){.sources = qc_read_source_codes(b->arena, decoder->isa, b->diagnostics),
                           .nodes = decoder->rules.nodes.items,
                           .rules = decoder->rules.roots.items,
                           .formats = layouts,
                           .opcodes = decoder->opcode_numbers.items,
                           .format_count = (uint32_t)decoder->formats.count,
                           .m0_code = decoder->isa->features.m0_code};
    return decoder->tables.sources != NULL;
}

const qc_decoder *qc_decoder_new(qc_arena *arena, const qc_isa *isa, unsigned lanes,
                                 qc_diagnostics *diagnostics) {
    if (!qc_isa_require_wave(isa, lanes, diagnostics))
        return NULL;
    qc_decoder *decoder = QC_NEW(arena, qc_decoder);
    *decoder = (qc_decoder){.isa = isa, .lanes = lanes};
    builder b = {.arena = arena,
                 .decoder = decoder,
                 .diagnostics = diagnostics,
                 .sections = qc_encoding_sections(arena, isa)};
    if (!parse_sections(&b))
        return NULL;
    for (size_t i = 0; i < isa->manual->encodings.count; i++)
        if (!add_format(&b, &isa->manual->encodings.items[i]))
            return NULL;
    if (decoder->formats.count == 0) {
        qc_error(diagnostics,
                 "%s has no encoding tables, which decoding needs. Use a whole manual, a core model or a "
                 "GPU's name",
                 isa->name);
        return NULL;
    }
    qsort(decoder->formats.items, decoder->formats.count, sizeof *decoder->formats.items, by_fixed_bits);
    return add_entries(&b) && flatten(&b) ? decoder : NULL;
}

const qc_format_table *qc_format_holding(const qc_decoder *decoder, const qc_entry *entry, unsigned *number) {
    for (size_t i = 0; decoder && i < decoder->formats.count; i++) {
        const qc_format_table *format = &decoder->formats.items[i];
        for (unsigned field = 0; field >> format->opcode_width == 0; field++)
            if (format->opcodes[field] && format->opcodes[field]->entry == entry) {
                *number = field;
                return format;
            }
    }
    return NULL;
}
