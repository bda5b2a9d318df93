/* Edits of whole lines: one of a relative's is added, or takes the place of one that is like it; or a line is
 * left out. */
#include <assert.h>
#include <string.h>

#include "errata/edits.h"

/* A line that is added can undo a faulty one, so every replacement comes first. */
enum { REPLACING = 0, REMOVING = 150, ADDING = 200, GUESSED_PLACE = ADDING + 20, LEAST_LIKENESS = 50 };

typedef struct {
    const qc_editor *editor;
    qc_map made; /* what the edits so far do, as text */
    qc_edits edits;
} maker;

/* A line of a relative, and how dear it is to use. */
typedef struct {
    const qc_wording *from;
    const qc_code_line *line;
    unsigned cost;
} loan;

static const qc_word *last_word(const qc_code_line *line) {
    return &line->words.items[line->words.count - 1];
}

static size_t end_of(const qc_code_line *line) {
    return last_word(line)->offset + last_word(line)->length;
}

static bool ends_in_semicolon(const qc_code_line *line) {
    return qc_equal(last_word(line)->text, ";");
}

static bool has_word(const qc_code_line *line, const char *text) {
    for (size_t i = 0; i < line->words.count; i++)
        if (qc_equal(line->words.items[i].text, text))
            return true;
    return false;
}

/* The share of their words that two lines have in common, in hundredths. */
static size_t likeness(const qc_code_line *a, const qc_code_line *b) {
    if (qc_equal(a->key, b->key))
        return 101;
    assert(a->words.count > 0);
    size_t shared = 0;
    for (size_t i = 0; i < a->words.count; i++)
        shared += has_word(b, a->words.items[i].text);
    for (size_t i = 0; i < b->words.count; i++)
        shared += has_word(a, b->words.items[i].text);
    return 100 * shared / (a->words.count + b->words.count);
}

/* Without its indentation, its comment and a closing semicolon. */
static const char *code_of(qc_arena *arena, const loan *lent) {
    size_t start = lent->line->words.items[0].offset;
    size_t end = ends_in_semicolon(lent->line) ? last_word(lent->line)->offset : end_of(lent->line);
    return qc_substring(arena, lent->from->text + start, end - start);
}

static const char *indentation_of(const qc_editor *editor, const qc_code_line *line) {
    return qc_substring(editor->arena, editor->own->text + line->start,
                        line->words.items[0].offset - line->start);
}

static void add_edit(maker *self, qc_edit edit, qc_splice splice) {
    qc_arena *arena = self->editor->arena;
    const char *what =
        qc_format(arena, "%zu %zu %zu %s", edit.splices.count, splice.offset, splice.length, splice.text);
    if (qc_map_get(&self->made, what))
        return;
    qc_map_put(&self->made, what, self);
    QC_PUSH(arena, &edit.splices, splice);
    QC_PUSH(arena, &self->edits, edit);
}

static void add_before(maker *self, const loan *lent, const qc_code_line *next, unsigned cost) {
    qc_arena *arena = self->editor->arena;
    const char *text = qc_format(arena, "%s%s;\n", indentation_of(self->editor, next), code_of(arena, lent));
    add_edit(self, (qc_edit){QC_EDIT_ADDED_LINE, next->number, .source = lent->from->subject, .cost = cost},
             (qc_splice){next->start, 0, text});
}

/* The line above may have been the last statement of its body, with no semicolon. */
static void add_after(maker *self, const loan *lent, const qc_code_line *above, unsigned cost) {
    qc_arena *arena = self->editor->arena;
    size_t end = end_of(above) + strcspn(self->editor->own->text + end_of(above), "\n");
    const char *indentation = qc_substring(arena, lent->from->text + lent->line->start,
                                           lent->line->words.items[0].offset - lent->line->start);
    const char *text = qc_format(arena, "\n%s%s%s", indentation, code_of(arena, lent),
                                 ends_in_semicolon(lent->line) ? ";" : "");
    qc_edit edit = {QC_EDIT_ADDED_LINE, above->number + 1, .source = lent->from->subject, .cost = cost};
    add_edit(self, edit, (qc_splice){end, 0, text});
    if (ends_in_semicolon(above))
        return;
    QC_PUSH(arena, &edit.splices, (qc_splice){end_of(above), 0, ";"});
    add_edit(self, edit, (qc_splice){end, 0, text});
}

/* A line goes where its neighbours are. Failing that, it is tried at the start and at the end. */
static void add_insertions(maker *self, const loan *lent) {
    const qc_wording *own = self->editor->own;
    bool is_first = lent->line == lent->from->lines.items;
    bool is_last = lent->line == &lent->from->lines.items[lent->from->lines.count - 1];
    for (size_t i = 0; i < own->lines.count; i++) {
        const qc_code_line *line = &own->lines.items[i];
        size_t as_next = is_last ? 0 : likeness(line, lent->line + 1);
        size_t as_above = is_first ? 0 : likeness(line, lent->line - 1);
        if (as_above >= LEAST_LIKENESS)
            add_after(self, lent, line, lent->cost + ADDING + (unsigned)(101 - as_above));
        if (as_next >= LEAST_LIKENESS)
            add_before(self, lent, line, lent->cost + ADDING + (unsigned)(101 - as_next));
    }
    if (own->lines.count == 0) {
        const char *text = qc_format(self->editor->arena, "%s\n", code_of(self->editor->arena, lent));
        add_edit(self, (qc_edit){QC_EDIT_ADDED_LINE, 1, .source = lent->from->subject, .cost = lent->cost},
                 (qc_splice){0, 0, text});
        return;
    }
    add_before(self, lent, &own->lines.items[0], lent->cost + (is_first ? ADDING : GUESSED_PLACE));
    add_after(self, lent, &own->lines.items[own->lines.count - 1],
              lent->cost + (is_last ? ADDING : GUESSED_PLACE));
}

static void add_replacements(maker *self, const loan *lent) {
    const qc_wording *own = self->editor->own;
    for (size_t i = 0; i < own->lines.count; i++) {
        const qc_code_line *line = &own->lines.items[i];
        size_t alike = likeness(line, lent->line);
        bool starts_alike = qc_equal(line->words.items[0].text, lent->line->words.items[0].text);
        if ((alike < LEAST_LIKENESS && !starts_alike) || qc_has_line(lent->from, line->key))
            continue;
        size_t start = line->words.items[0].offset;
        size_t end = ends_in_semicolon(line) ? last_word(line)->offset : end_of(line);
        const qc_edit edit = {QC_EDIT_REPLACED_LINE, line->number, .source = lent->from->subject,
                              .cost = lent->cost + REPLACING + (unsigned)(101 - alike)};
        add_edit(self, edit, (qc_splice){start, end - start, code_of(self->editor->arena, lent)});
    }
}

static bool is_statement(const qc_code_line *line) {
    for (size_t i = 0; i < line->words.count; i++)
        if (line->words.items[i].assigns)
            return true;
    return ends_in_semicolon(line) && line->words.count > 2;
}

/* Another manual's names, or the model's, may mean nothing to the readers of this one. */
static bool is_at_home(const qc_lexicon *lexicon, const qc_code_line *line) {
    for (size_t i = 0; i < line->words.count; i++) {
        const qc_word *word = &line->words.items[i];
        if (word->role <= QC_WORD_CALLED && !qc_uses_of(lexicon, word->role, word->text))
            return false;
    }
    return true;
}

static size_t count_lines_like(const qc_wording *wording, const qc_code_line *line) {
    size_t count = 0;
    for (size_t i = 0; i < wording->lines.count; i++)
        count += qc_equal(wording->lines.items[i].key, line->key);
    return count;
}

static void borrow_lines(maker *self, const qc_wording *relative, unsigned cost) {
    const qc_editor *editor = self->editor;
    for (size_t i = 0; i < relative->lines.count; i++) {
        const loan lent = {relative, &relative->lines.items[i], cost};
        if (count_lines_like(editor->own, lent.line) >= count_lines_like(relative, lent.line) ||
            !is_at_home(editor->lexicon, lent.line))
            continue;
        if (is_statement(lent.line))
            add_insertions(self, &lent);
        add_replacements(self, &lent);
    }
}

static void add_removal(maker *self, const qc_code_line *line) {
    const char *text = self->editor->own->text;
    size_t start = line->start, end = end_of(line) + strcspn(text + end_of(line), "\n");
    if (text[end] == '\n')
        end++;
    add_edit(self, (qc_edit){QC_EDIT_REMOVED_LINE, line->number, .cost = REMOVING},
             (qc_splice){start, end - start, ""});
}

qc_edits qc_line_edits(const qc_editor *editor) {
    maker self = {editor, .made = {.arena = editor->arena}};
    for (size_t i = 0; i < editor->relatives.count; i++)
        if (editor->relatives.items[i]->word_count <= QC_MOST_EDITED_WORDS)
            borrow_lines(&self, editor->relatives.items[i], 2 * (unsigned)i);
    for (size_t i = 0; i < editor->own->lines.count; i++)
        if (editor->own->lines.count > 1 && is_statement(&editor->own->lines.items[i]))
            add_removal(&self, &editor->own->lines.items[i]);
    return self.edits;
}
