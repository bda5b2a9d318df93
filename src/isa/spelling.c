/* Names and words are wrapped in "_", so that a plain search finds only whole words. */
#include "isa/spelling.h"

#include <string.h>

#include "base/embedded.h"

struct qc_spellings {
    qc_strings from, to;
    qc_strings kinds;
};

const qc_spellings *qc_spellings_new(qc_arena *arena) {
    qc_spellings *spellings = QC_NEW(arena, qc_spellings);
    qc_strings lines = qc_split(arena, qc_embedded_text("spellings.txt"), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        if (lines.items[i][0] == '#')
            continue;
        qc_strings words = qc_split(arena, lines.items[i], " ");
        if (qc_equal(words.items[0], "!")) {
            QC_PUSH(arena, &spellings->kinds, qc_format(arena, "_%s_", words.items[1]));
            continue;
        }
        QC_PUSH(arena, &spellings->from, qc_format(arena, "_%s_", words.items[0]));
        QC_PUSH(arena, &spellings->to, words.count > 1 ? qc_format(arena, "_%s_", words.items[1]) : "_");
    }
    return spellings;
}

bool qc_names_differ_in_kind(const qc_spellings *spellings, const char *a, const char *b) {
    for (size_t i = 0; i < spellings->kinds.count; i++)
        if (!strstr(a, spellings->kinds.items[i]) != !strstr(b, spellings->kinds.items[i]))
            return true;
    return false;
}

const char *qc_common_spelling(qc_arena *arena, const qc_spellings *spellings, const char *name) {
    const char *text = qc_format(arena, "_%s_", name);
    for (size_t i = 0; i < spellings->from.count; i++) {
        const char *from = spellings->from.items[i], *at = strstr(text, from);
        if (at)
            text = qc_format(arena, "%.*s%s%s", (int)(at - text), text, spellings->to.items[i],
                             at + strlen(from));
    }
    return strlen(text) < 2 ? "" : qc_substring(arena, text + 1, strlen(text) - 2);
}
