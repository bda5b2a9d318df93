/* Turns a file into lines, scans them, and then judges the result: a manual says in three places what it
 * should hold (its footers, its table of contents and its opcode tables), and what was read is held against
 * each. */
#include "import/import.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "base/map.h"
#include "import/layout.h"
#include "import/pdf.h"
#include "import/scan.h"
#include "isa/opcodes.h"
#include "isa/target.h"

#define GET_WHOLE "import the whole manual"

typedef struct {
    qc_arena *arena;
    const char *path;
    qc_diagnostics *diagnostics;
    bool is_pdf, ends_in_mid_line;
    qc_lines lines;
    qc_outline outline;
    qc_manual *manual;
} importer;

#define FAIL(state, ...) qc_error_in((state)->diagnostics, (state)->path, 0, __VA_ARGS__)

static void warn(const importer *state, const char *message) {
    qc_source source = {.path = state->path};
    qc_warning_at(state->diagnostics, (qc_place){.source = &source}, QC_WARNING_PARTIAL_MANUAL, "%s",
                  message);
}

static bool read_lines(importer *state, const char *bytes, size_t size, const char *encoding) {
    state->is_pdf = qc_is_pdf(bytes, size);
    if (state->is_pdf) {
        if (!qc_pdf_read(state->arena, state->path, bytes, size, &state->lines, state->diagnostics))
            return false;
    } else {
        const char *text =
            qc_encoded_to_text(state->arena, bytes, size, encoding, state->path, state->diagnostics);
        if (!text || !qc_layout_read(state->arena, state->path, text, &state->lines, state->diagnostics))
            return false;
        state->ends_in_mid_line = *text && !qc_ends_with(text, "\n") && !qc_ends_with(text, "\f");
    }
    qc_lines_remove_furniture(state->arena, &state->lines);
    for (size_t i = 0; i < state->lines.list.count; i++)
        if (state->lines.list.items[i].code)
            return true;
    qc_layout_mark_code(&state->lines);
    return true;
}

/* The first mention of an ISA, such as "RDNA3.5" or "CDNA 3", as a name. */
static const char *named_isa(qc_arena *arena, const char *text) {
    for (const char *at = text; (at = strstr(at, "DNA")); at++) {
        const char *version = at + 3 + (at[3] == ' ');
        if (at == text || !isupper((unsigned char)at[-1]) || !isdigit((unsigned char)*version))
            continue;
        int length = version[1] == '.' && isdigit((unsigned char)version[2]) ? 3 : 1;
        return qc_format(arena, "%cdna%.*s", tolower((unsigned char)at[-1]), length, version);
    }
    return NULL;
}

/* Some titles name a product, such as "AMD Instinct MI300", and leave the ISA to the text. */
static const char *find_name(const importer *state) {
    const char *name = named_isa(state->arena, state->lines.title);
    for (size_t i = 0; !name && i < state->lines.list.count; i++)
        name = named_isa(state->arena, state->lines.list.items[i].text);
    return name ? name : "";
}

/* AMD's older manuals set their instructions in a table with this header. Markdown puts bars between cells.
 */
static bool is_older_manual(const importer *state) {
    bool names_amd = *state->manual->name || state->outline.instructions.count, has_tables = false;
    for (size_t i = 0; i < state->lines.list.count; i++) {
        const char *text = state->lines.list.items[i].text;
        names_amd |= strstr(text, "AMD ") != NULL;
        if (!strstr(text, "Opcode "))
            continue;
        qc_strings cells = qc_split(state->arena, text, " |");
        has_tables |=
            cells.count == 3 && qc_equal(cells.items[1], "Name") && qc_equal(cells.items[2], "Description");
    }
    return names_amd && has_tables;
}

/* The core models that stand in for a manual which cannot be imported. Not every manual names its ISA. */
static const char *older_models(const importer *state) {
    qc_diagnostics ignored = {.arena = state->arena};
    qc_rows manuals = {0};
    qc_table_load(state->arena, QC_TABLE_MANUALS, NULL, &manuals, &ignored);
    qc_strings importable = {0}, isas = qc_tabled_isas(state->arena);
    for (size_t i = 0; i < manuals.count; i++)
        QC_PUSH(state->arena, &importable, manuals.items[i].items[0]);
    qc_targets targets = qc_targets_load(state->arena, NULL);
    bool is_named = qc_contains(&isas, state->manual->name) && !qc_contains(&importable, state->manual->name);
    qc_text models = {.arena = state->arena};
    for (size_t i = 0; i < isas.count; i++) {
        const char *isa = isas.items[i];
        if (is_named ? qc_equal(isa, state->manual->name) : !qc_contains(&importable, isa))
            qc_text_format(&models, "%score-%s for %s", models.length ? ", and " : "", isa,
                           qc_target_of_isa(&targets, isa)->name);
    }
    return qc_text_string(&models);
}

static bool explain_no_entries(const importer *state) {
    const qc_lines *lines = &state->lines;
    const char *first = lines->list.count ? lines->list.items[0].text : "";
    bool is_amd = *state->manual->name || state->outline.instructions.count;
    for (size_t i = 0; i < lines->list.count && *lines->title; i++)
        is_amd |= strstr(lines->list.items[i].text, "Advanced Micro Devices") != NULL;
    if (!lines->list.count)
        return FAIL(state, state->is_pdf
                               ? "the PDF has no text: it is a scan, or its letters were turned into "
                                 "drawings; use AMD's own file"
                               : "the file has no text (pdftotext gives none for a scan); use AMD's own PDF");
    if (qc_starts_with(first, "qcode-isa "))
        return FAIL(state, "this is already an ISA file: give its path wherever a command takes an ISA");
    if (*first == '<')
        return FAIL(state, "this is a web page, not a manual: download the PDF that it links to");
    if (is_older_manual(state))
        return FAIL(state,
                    "this is an older AMD manual, with its instructions in tables and in another "
                    "dialect of pseudocode; qcode reads RDNA3, CDNA3 and later. Use a core model, which "
                    "needs no manual: %s",
                    older_models(state));
    if (state->outline.instructions.count)
        return FAIL(state, "the instruction chapter has no entry with its name at the left and its opcode at "
                           "the right; import the PDF, or text made by 'pdftotext -layout'");
    if (is_amd && (*lines->title || state->outline.encodings.count))
        return FAIL(state, "the chapter 'Instructions' is missing: the file is cut off or is another part of "
                           "the manual; " GET_WHOLE);
    return FAIL(state, "this is not an AMD GPU instruction set manual: it has no chapter 'Instructions'; "
                       "qcode reads those for RDNA3, CDNA3 and later");
}

static bool has_section(const qc_chapters *sections, const char *number) {
    for (size_t i = 0; i < sections->count; i++)
        if (qc_equal(sections->items[i].number, number))
            return true;
    return false;
}

/* Pages may be left out between chapters, and in chapters that are not imported. */
static bool check_page_order(const importer *state, const qc_chapters *sections) {
    const qc_line *last = &state->lines.list.items[state->lines.list.count - 1];
    for (size_t i = 0; i < sections->count; i++) {
        const qc_chapter *section = &sections->items[i];
        for (const qc_line *line = section->lines; line <= last && line <= section->lines + section->count;
             line++)
            if (line->after_missing_page && !qc_starts_with(line->text, "Chapter "))
                return FAIL(state, "pages are missing or out of order after page %u; " GET_WHOLE,
                            line[-1].page);
    }
    return true;
}

static bool check_pages(const importer *state) {
    const qc_lines *lines = &state->lines;
    const qc_outline *outline = &state->outline;
    if (!check_page_order(state, &outline->encodings) || !check_page_order(state, &outline->instructions))
        return false;
    if (lines->last_page < lines->page_count && (lines->first_page == 1 || lines->ends_in_mid_page))
        return FAIL(state, "the manual is cut off after page %u of %u; " GET_WHOLE, lines->last_page,
                    lines->page_count);
    if (outline->last_listed && !has_section(&outline->instructions, outline->last_listed) &&
        !has_section(&outline->encodings, outline->last_listed))
        return FAIL(state, "the manual is cut off before section %s of its table of contents; " GET_WHOLE,
                    outline->last_listed);
    return true;
}

/* A manual may list a few opcodes that it does not describe, but never the whole end of its instruction
 * chapter. */
static bool check_against_tables(const importer *state) {
    const qc_manual *manual = state->manual;
    qc_map described = {.arena = state->arena};
    for (size_t i = 0; i < manual->entries.count; i++)
        qc_map_put(
            &described,
            qc_format(state->arena, "%s %s", manual->entries.items[i].format, manual->entries.items[i].name),
            manual);
    size_t rows = 0, missing = 0;
    const char *example = NULL, *last_format = manual->entries.items[manual->entries.count - 1].format;
    bool lacks_end = false;
    for (size_t i = 0; i < manual->encodings.count; i++) {
        const qc_encoding *encoding = &manual->encodings.items[i];
        for (size_t j = 0; j < encoding->opcodes.count; j++, rows++) {
            if (qc_map_get(&described,
                           qc_format(state->arena, "%s %s", encoding->name, encoding->opcodes.items[j].name)))
                continue;
            missing++;
            example = encoding->opcodes.items[j].name;
            lacks_end |= j + 1 == encoding->opcodes.count && qc_equal(encoding->name, last_format);
        }
    }
    if (!missing)
        return true;
    const char *message =
        qc_format(state->arena, "the opcode tables list %s%s, for which the instruction chapter has no entry",
                  example, missing > 1 ? qc_format(state->arena, " and %zu more", missing - 1) : "");
    if (missing > rows / 50 || (lacks_end && !state->lines.page_count))
        return FAIL(state, "%s: part of the manual is missing; " GET_WHOLE, message);
    warn(state, message);
    return true;
}

static void warn_of_excerpt(const importer *state) {
    const qc_manual *manual = state->manual;
    const qc_entry *first = &manual->entries.items[0],
                   *last = &manual->entries.items[manual->entries.count - 1];
    if (!manual->encodings.count)
        warn(state, qc_format(state->arena,
                              "this is a part of a manual, from %s in section %s to %s in section %s. "
                              "Without the chapter 'Microcode Formats' it has no encodings, and nothing "
                              "shows whether it is complete; to decode or run machine code, " GET_WHOLE,
                              first->name, first->section, last->name, last->section));
    else if (state->lines.last_page < state->lines.page_count)
        warn(state, qc_format(state->arena, "this is a part of a manual, which ends at page %u of %u",
                              state->lines.last_page, state->lines.page_count));
    else if (state->ends_in_mid_line && !state->lines.page_count)
        warn(state, "the text has no page numbers and its last line has no ending, so it may be cut off");
}

qc_manual *qc_import(qc_arena *arena, const char *path, const char *bytes, size_t size, const char *encoding,
                     const char *corpus_folder, qc_diagnostics *diagnostics) {
    qc_manual *manual = QC_NEW(arena, qc_manual);
    importer state = {.arena = arena, .path = path, .diagnostics = diagnostics, .manual = manual};
    manual->sha256 = qc_sha256(arena, bytes, size);
    qc_rows headings;
    if (!qc_table_load(arena, QC_TABLE_HEADINGS, corpus_folder, &headings, diagnostics) ||
        !read_lines(&state, bytes, size, encoding))
        return NULL;
    manual->title = state.lines.title;
    manual->date = state.lines.date;
    manual->name = manual->like = find_name(&state);
    qc_scan_outline(arena, &state.lines, &state.outline);
    /* What kind of file it is, and whether it is whole, says more than the table that it breaks off in. */
    qc_diagnostics table_errors = {.arena = arena};
    bool tables_read = qc_scan_encodings(arena, &state.outline.encodings, manual, path, &table_errors);
    qc_scan_entries(arena, &state.outline.instructions, &headings, manual);
    if (!(manual->entries.count ? check_pages(&state) : explain_no_entries(&state)))
        return NULL;
    if (!(tables_read ? check_against_tables(&state) : FAIL(&state, "%s", qc_first_error(&table_errors))))
        return NULL;
    warn_of_excerpt(&state);
    return manual;
}
