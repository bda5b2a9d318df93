#include "isa/spelling.h"

#include <string.h>

/* The first place where a word stands between two underscores, or NULL. */
static const char *find_word(const char *text, const char *word) {
    size_t length = strlen(word);
    for (const char *at = text; *at && (at = strstr(at + 1, word));)
        if (at[-1] == '_' && at[length] == '_')
            return at;
    return NULL;
}

bool qc_names_differ_in_kind(const qc_isa *isa, const char *a, const char *b) {
    const qc_rows *rows = &isa->tables[QC_TABLE_DISTINCTIONS];
    for (size_t i = 0; i < rows->count; i++)
        if (!find_word(a, rows->items[i].items[0]) != !find_word(b, rows->items[i].items[0]))
            return true;
    return false;
}

const char *qc_common_spelling(qc_arena *arena, const qc_isa *isa, const char *name) {
    const qc_rows *rows = &isa->tables[QC_TABLE_SPELLINGS];
    const char *text = qc_format(arena, "_%s_", name);
    for (size_t i = 0; i < rows->count; i++) {
        const qc_strings *row = &rows->items[i];
        const char *at = find_word(text, row->items[0]);
        if (!at)
            continue;
        const char *after = at + strlen(row->items[0]);
        if (row->count == 1)
            text = qc_format(arena, "%.*s%s", (int)(at - text), text, after + 1);
        else
            text = qc_format(arena, "%.*s%s%s", (int)(at - text), text, row->items[1], after);
    }
    return strlen(text) < 2 ? "" : qc_substring(arena, text + 1, strlen(text) - 2);
}
