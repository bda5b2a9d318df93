/* Puts edits in order, and applies them. */
#include "errata/edits.h"

#include <stdlib.h>
#include <string.h>

enum { OUTSIDE_COST = 40, CONTEXT_LINES = 3 };

static int by_cost(const void *a, const void *b) {
    const qc_edit *x = a, *y = b;
    if (x->cost != y->cost)
        return x->cost < y->cost ? -1 : 1;
    return x->serial < y->serial ? -1 : 1;
}

static bool is_suspect(const qc_line_numbers *suspects, unsigned line) {
    for (size_t i = 0; i < suspects->count; i++)
        if (suspects->items[i] == line)
            return true;
    return suspects->count == 0;
}

static qc_edits in_order(qc_edits edits, const qc_line_numbers *suspects) {
    for (size_t i = 0; i < edits.count; i++) {
        qc_edit *edit = &edits.items[i];
        edit->serial = i;
        if (is_suspect(suspects, edit->line))
            continue;
        /* A misspelt or missing assignment is on no line that the result depends on, so only a tie is broken.
         */
        edit->cost += edit->respells || edit->kind == QC_EDIT_ADDED_LINE ? 1 : OUTSIDE_COST;
    }
    if (edits.count)
        qsort(edits.items, edits.count, sizeof *edits.items, by_cost);
    return edits;
}

qc_edit_lists qc_edits_of(const qc_audit *audit, const qc_lexicon *lexicon, const qc_line_numbers *suspects) {
    qc_editor editor = {audit->arena, lexicon, qc_wording_of(audit->arena, audit->subject), .parses = false};
    if (editor.own->word_count > QC_MOST_EDITED_WORDS)
        return (qc_edit_lists){0};
    editor.parses = qc_subject_parse(audit->arena, audit->subject, QC_READING_PRINTED,
                                     &(qc_diagnostics){.arena = audit->arena});
    editor.relatives = qc_relatives_of(audit, lexicon, editor.own);
    const qc_edits of_words = in_order(qc_word_edits(&editor), suspects);
    qc_edits likely = {0}, unlikely = {0};
    for (size_t i = 0; i < of_words.count; i++) {
        qc_edits *list = of_words.items[i].cost <= QC_LIKELY_COST ? &likely : &unlikely;
        QC_PUSH(audit->arena, list, of_words.items[i]);
    }
    return (qc_edit_lists){{likely, in_order(qc_line_edits(&editor), suspects), unlikely}};
}

const char *qc_edited(qc_arena *arena, const qc_edit *edit, const char *part, size_t offset) {
    qc_text text = {.arena = arena};
    size_t length = strlen(part), done = 0;
    for (size_t i = 0; i < edit->splices.count; i++) {
        const qc_splice *splice = &edit->splices.items[i];
        if (splice->offset < offset || splice->offset > offset + length)
            continue;
        size_t start = splice->offset - offset;
        qc_text_add_bytes(&text, part + done, start - done);
        qc_text_add(&text, splice->text);
        done = start + splice->length < length ? start + splice->length : length;
    }
    qc_text_add(&text, part + done);
    return qc_text_string(&text);
}

/* ---- Patches ---- */

/* With the blank ones, but none after a closing line break. */
static qc_strings lines_of(qc_arena *arena, const char *text) {
    qc_strings lines = {0};
    for (char *rest = qc_string(arena, text); rest && *rest;)
        QC_PUSH(arena, &lines, strsep(&rest, "\n"));
    return lines;
}

static void add_lines(qc_text *patch, char mark, const qc_strings *lines, size_t from, size_t to) {
    for (size_t i = from; i < to; i++)
        qc_text_format(patch, "%c%s\n", mark, lines->items[i]);
}

/* What lies between the `head` and the `tail` lines that the two share. */
static void add_changes(qc_text *patch, const qc_strings *old, const qc_strings *new, size_t head,
                        size_t tail) {
    if (old->count != new->count) {
        add_lines(patch, '-', old, head, old->count - tail);
        add_lines(patch, '+', new, head, new->count - tail);
        return;
    }
    for (size_t i = head; i < old->count - tail; i++) {
        bool is_same = qc_equal(old->items[i], new->items[i]);
        add_lines(patch, is_same ? ' ' : '-', old, i, i + 1);
        if (!is_same)
            add_lines(patch, '+', new, i, i + 1);
    }
}

static void add_hunk(qc_text *patch, const qc_strings *old, const qc_strings *new) {
    size_t shorter = old->count < new->count ? old->count : new->count, head = 0, tail = 0;
    while (head < shorter && qc_equal(old->items[head], new->items[head]))
        head++;
    while (head + tail < shorter &&
           qc_equal(old->items[old->count - 1 - tail], new->items[new->count - 1 - tail]))
        tail++;
    size_t first = head > CONTEXT_LINES ? head - CONTEXT_LINES : 0;
    size_t left_off = tail > CONTEXT_LINES ? tail - CONTEXT_LINES : 0;
    qc_text_format(patch, "@@ -%zu,%zu +%zu,%zu @@\n", first + 1, old->count - left_off - first, first + 1,
                   new->count - left_off - first);
    add_lines(patch, ' ', old, first, head);
    add_changes(patch, old, new, head, tail);
    add_lines(patch, ' ', old, old->count - tail, old->count - left_off);
}

const char *qc_patch_of(qc_arena *arena, const qc_subject *subject, const qc_edit *edit) {
    const qc_entry *entry = subject->entry;
    const char *name = qc_printed_name(entry);
    qc_text patch = {.arena = arena};
    qc_text_format(&patch, "--- %s/%s\t%s", subject->isa->name, name, entry->format);
    if (*entry->section)
        qc_text_format(&patch, ", section %s", entry->section);
    if (entry->page)
        qc_text_format(&patch, ", page %u", entry->page);
    qc_text_format(&patch, "\n+++ %s/%s\trepaired\n", subject->isa->name, name);
    const char *text = qc_subject_text(arena, subject, QC_READING_PRINTED);
    const qc_strings old = lines_of(arena, text), new = lines_of(arena, qc_edited(arena, edit, text, 0));
    add_hunk(&patch, &old, &new);
    return qc_text_string(&patch);
}
