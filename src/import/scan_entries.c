/* Reads the instruction chapter. An entry runs from its heading to the next. In it, each unbroken run of code
 * lines is a block, and the rest is the description or, after the word "Notes", the notes. */
#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

#include "base/map.h"
#include "base/number.h"
#include "import/scan.h"

/* A box of code holds about 105 characters. A line may have been wrapped if the next word would pass this. */
enum { FULL_CODE_LINE = 100, HEADING_GAP = 4 };

bool qc_is_entry_heading(const qc_line *line) {
    size_t length = qc_name_length(line->text), gap = strspn(line->text + length, " ");
    const char *opcode = line->text + length + gap;
    size_t digits = strspn(opcode, "0123456789");
    return !line->code && line->indent <= 1 && memchr(line->text, '_', length) && gap >= HEADING_GAP &&
           digits && digits <= 6 && !opcode[digits];
}

/* Blocks */

static bool starts_with_closing_word(const char *text) {
    return qc_starts_with(text, "end") || qc_starts_with(text, "els") || qc_starts_with(text, "//");
}

static bool may_be_statement(const char *text) {
    static const char *const keywords[] = {"if ", "for ", "while ", "return", "declare "};
    for (size_t i = 0; i < QC_COUNT(keywords); i++)
        if (qc_starts_with(text, keywords[i]))
            return true;
    /* Assembly has no punctuation to show, but starts with a name such as s_nop. */
    return strpbrk(text, "=;(") || strstr(text, "//") || !isalpha((unsigned char)*text) || text[1] == '_';
}

/* The typesetter sets the rest of an over-long line at the box's margin. */
static bool is_wrapped(const qc_line *before, const qc_line *line, unsigned margin) {
    size_t width = before->indent - margin + strlen(before->text) + 1 + strcspn(line->text, " ");
    if (line->indent != margin || width <= FULL_CODE_LINE || starts_with_closing_word(line->text))
        return false;
    /* Joining a statement to a comment would lose it, so only plain words continue one. */
    if (strstr(before->text, "//"))
        return !qc_ends_with(before->text, ".") && !may_be_statement(line->text);
    return !qc_ends_with(before->text, ";") && !qc_ends_with(before->text, " then") &&
           !qc_ends_with(before->text, " do");
}

static const char *block_text(qc_arena *arena, const qc_line *lines, size_t count) {
    unsigned margin = UINT_MAX;
    for (size_t i = 0; i < count; i++)
        margin = lines[i].indent < margin ? lines[i].indent : margin;
    qc_text text = {.arena = arena};
    for (size_t i = 0; i < count; i++) {
        if (i && is_wrapped(&lines[i - 1], &lines[i], margin)) {
            bool at_hyphen = qc_ends_with(lines[i - 1].text, "-") && !qc_ends_with(lines[i - 1].text, " -");
            qc_text_add(&text, at_hyphen ? "" : " ");
        } else if (i) {
            /* In text with no page numbers, a gap is far more often a page break than a blank line. */
            qc_text_add(&text, lines[i].after_gap && !lines[i].starts_page && lines[i].page ? "\n\n" : "\n");
        }
        for (unsigned column = margin; column < lines[i].indent; column++)
            qc_text_add_char(&text, ' ');
        qc_text_add(&text, lines[i].text);
    }
    return qc_text_string(&text);
}

static bool is_label(const qc_line *line, const char *label) {
    size_t length = strlen(label);
    return strncasecmp(line->text, label, length) == 0 &&
           (!line->text[length] || qc_equal(line->text + length, ":"));
}

static void read_body(qc_arena *arena, qc_entry *entry, const qc_line *lines, size_t count) {
    qc_text description = {.arena = arena}, notes = {.arena = arena};
    bool in_notes = false, in_examples = false;
    const qc_line *last_prose = NULL;
    for (size_t i = 0, end; i < count; i = end) {
        const qc_line *before = last_prose;
        last_prose = NULL;
        end = i + 1;
        if (lines[i].code) {
            while (end < count && lines[end].code)
                end++;
            qc_block_role role = in_examples ? QC_BLOCK_EXAMPLE : in_notes ? QC_BLOCK_NOTE : QC_BLOCK_CODE;
            QC_PUSH(arena, &entry->blocks, (qc_block){role, {.text = block_text(arena, lines + i, end - i)}});
        } else if (is_label(&lines[i], "Notes")) {
            in_notes = true;
            in_examples = false;
        } else if (is_label(&lines[i], "Functional examples")) {
            in_examples = true;
        } else {
            qc_add_prose(in_notes ? &notes : &description, before, &lines[i]);
            last_prose = &lines[i];
        }
    }
    entry->description = qc_text_string(&description);
    entry->notes = qc_text_string(&notes);
}

/* Formats */

/* The formats that a heading names: "VOP3 & VOP3SD Instructions" two, and "VOPD X-Instructions" VOPDX. */
static qc_strings heading_formats(qc_arena *arena, const char *title) {
    qc_strings words = qc_split(arena, qc_upper_case(arena, title), " &,"), formats = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (formats.count && qc_equal(word + 1, "-INSTRUCTIONS") && isupper((unsigned char)*word))
            formats.items[0] = qc_format(arena, "%s%c", formats.items[0], *word);
        else if (qc_name_length(word) == strlen(word) && !qc_equal(word, "INSTRUCTIONS"))
            QC_PUSH(arena, &formats, word);
    }
    if (!formats.count)
        QC_PUSH(arena, &formats, "UNKNOWN");
    return formats;
}

/* Has the keys "FORMAT", "FORMAT NAME" and "NAME", each with its format's name. */
static qc_map index_encodings(qc_arena *arena, const qc_manual *manual) {
    qc_map index = {.arena = arena};
    for (size_t i = 0; i < manual->encodings.count; i++) {
        const qc_encoding *encoding = &manual->encodings.items[i];
        qc_map_put(&index, encoding->name, encoding->name);
        for (size_t j = 0; j < encoding->opcodes.count; j++) {
            const char *key = qc_format(arena, "%s %s", encoding->name, encoding->opcodes.items[j].name);
            qc_map_put(&index, key, encoding->name);
            qc_map_put(&index, strchr(key, ' ') + 1, encoding->name);
        }
    }
    return index;
}

static bool mentions(const qc_line *lines, size_t count, const char *name) {
    enum { LONGEST_INTRODUCTION = 100 };
    for (size_t i = 0; i < count && i < LONGEST_INTRODUCTION; i++)
        for (const char *at = lines[i].text; (at = strstr(at, name)); at++)
            if (qc_name_length(at) == strlen(name))
                return true;
    return false;
}

/* A heading that names no encoding, such as "LDS & GDS", stands for the one whose table lists its entries. */
static void set_formats(qc_arena *arena, const qc_map *index, qc_strings named, qc_entry *entries,
                        size_t count) {
    const char *usual = qc_map_get(index, named.items[0]);
    for (size_t i = 0; i < count && !usual; i++)
        usual = qc_map_get(index, entries[i].name);
    for (qc_entry *entry = entries; entry < entries + count; entry++) {
        const char *other = named.count == 2
                                ? qc_map_get(index, qc_format(arena, "%s %s", named.items[1], entry->name))
                                : NULL;
        entry->format = other ? other : usual ? usual : named.items[0];
    }
}

/* Without opcode tables, the section's introduction lists the opcodes of its second format, and
 * the corpus's table of headings has what the chapter does not say. */
static void set_formats_without_tables(const qc_rows *headings, const qc_chapter *section,
                                       size_t introduction, qc_strings named, qc_entry *entries,
                                       size_t count) {
    for (qc_entry *entry = entries; entry < entries + count; entry++) {
        qc_strings format;
        if (qc_rows_find(headings, named.items[0], entry->name, &format))
            entry->format = format.items[0];
        else
            entry->format =
                named.items[named.count == 2 && mentions(section->lines, introduction, entry->name)];
    }
}

static size_t next_heading(const qc_chapter *section, size_t from) {
    while (from < section->count && !qc_is_entry_heading(&section->lines[from]))
        from++;
    return from;
}

void qc_scan_entries(qc_arena *arena, const qc_chapters *sections, const qc_rows *headings,
                     qc_manual *manual) {
    qc_map index = index_encodings(arena, manual);
    for (size_t i = 0; i < sections->count; i++) {
        const qc_chapter *section = &sections->items[i];
        size_t first = manual->entries.count, introduction = next_heading(section, 0);
        for (size_t start = introduction, end; start < section->count; start = end) {
            const qc_line *heading = &section->lines[start];
            size_t length = qc_name_length(heading->text);
            qc_entry entry = {.name = qc_substring(arena, heading->text, length),
                              .section = section->number,
                              .page = heading->page};
            const char *opcode = heading->text + length + strspn(heading->text + length, " ");
            qc_take_decimal(&opcode, UINT_MAX, &entry.opcode);
            end = next_heading(section, start + 1);
            read_body(arena, &entry, heading + 1, end - start - 1);
            QC_PUSH(arena, &manual->entries, entry);
        }
        size_t count = manual->entries.count - first;
        qc_strings named = heading_formats(arena, section->title);
        if (count && index.count)
            set_formats(arena, &index, named, manual->entries.items + first, count);
        else if (count)
            set_formats_without_tables(headings, section, introduction, named, manual->entries.items + first,
                                       count);
    }
}
