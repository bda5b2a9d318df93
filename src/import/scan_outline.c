/* Finds the instruction and microcode chapters by their titles, and cuts them into sections. Pages taken out
 * of a manual may start below the chapter's heading, and then the sections' own titles decide. */
#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "import/scan.h"

typedef struct {
    qc_arena *arena;
    qc_outline *outline;
    unsigned chapter;      /* 0 before the first heading */
    qc_chapters *sections; /* where this chapter's sections go, or NULL */
    unsigned listed[2];    /* the two chapters' numbers in the table of contents */
} outliner;

size_t qc_name_length(const char *text) {
    size_t length = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    return isupper((unsigned char)*text) && length <= QC_LONGEST_OPCODE_NAME ? length : 0;
}

/* Reads "16.7.1. " and returns how many numbers it has. */
static unsigned read_numbering(const char *text, const char **title) {
    unsigned depth = 0;
    for (size_t digits; (digits = strspn(text, "0123456789")) && text[digits] == '.'; depth++)
        text += digits + 1;
    *title = text + strspn(text, " ");
    return *text == ' ' ? depth : 0;
}

static unsigned chapter_of(const char *numbering) {
    unsigned chapter;
    qc_take_decimal(&numbering, UINT_MAX, &chapter);
    return chapter;
}

static bool is_contents_line(const char *title) {
    return strstr(title, ". . .") || strstr(title, ".....");
}

static void read_contents_line(outliner *state, const char *text, const char *title, unsigned depth) {
    unsigned chapter = chapter_of(text);
    if (depth == 1 && qc_starts_with(title, "Instructions"))
        state->listed[0] = chapter;
    if (depth == 1 && qc_starts_with(title, "Microcode Formats"))
        state->listed[1] = chapter;
    if (depth > 1 && (chapter == state->listed[0] || chapter == state->listed[1]))
        state->outline->last_listed = qc_substring(state->arena, text, strcspn(text, " ") - 1);
}

static void start_chapter(outliner *state, unsigned chapter, const char *title) {
    state->chapter = chapter;
    state->sections = strcasecmp(title, "Instructions") == 0        ? &state->outline->instructions
                      : strcasecmp(title, "Microcode Formats") == 0 ? &state->outline->encodings
                                                                    : NULL;
    if (state->sections)
        state->sections->count = 0;
}

/* Returns whether the line is a heading. */
static bool read_heading(outliner *state, const qc_line *line) {
    bool is_chapter = qc_starts_with(line->text, "Chapter ");
    const char *text = line->text + (is_chapter ? strlen("Chapter ") : 0), *title;
    unsigned depth = read_numbering(text, &title);
    unsigned chapter = depth ? chapter_of(text) : 0;
    if (depth && is_contents_line(title))
        read_contents_line(state, text, title, depth);
    if (!depth || is_contents_line(title) || line->code || line->indent > 1)
        return false;
    if (is_chapter && depth == 1 && line->after_gap) {
        start_chapter(state, chapter, title);
        return true;
    }
    if (depth > 1 && !state->chapter && qc_ends_with(title, "Instructions"))
        start_chapter(state, chapter, "Instructions");
    if (depth > 1 && !state->chapter && (qc_ends_with(title, "Formats") || qc_ends_with(title, "Format")))
        start_chapter(state, chapter, "Microcode Formats");
    if (depth < 2 || chapter != state->chapter || !state->sections)
        return false;
    const char *number = qc_substring(state->arena, text, strcspn(text, " ") - 1);
    QC_PUSH(state->arena, state->sections, (qc_chapter){number, title, line->page, line + 1, 0});
    return true;
}

void qc_scan_outline(qc_arena *arena, const qc_lines *lines, qc_outline *outline) {
    outliner state = {.arena = arena, .outline = outline};
    for (size_t i = 0; i < lines->list.count; i++)
        if (!read_heading(&state, &lines->list.items[i]) && state.sections && state.sections->count)
            state.sections->items[state.sections->count - 1].count++;
}
