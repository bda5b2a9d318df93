/* The `@` lines of a corpus file are kept as they are, and the text between them is laid out piece by piece.
 * A law is a template, not yet pseudocode, and is kept too. */
#include "parse/format.h"

#include <string.h>

#include "ast/print.h"
#include "parse/parse.h"

static bool format_piece(const qc_source *piece, qc_text *out, qc_diagnostics *diagnostics) {
    const qc_body *body = qc_parse(out->arena, piece, diagnostics);
    if (!body || !qc_round_trips(piece, body, diagnostics))
        return false;
    qc_print_body(body, out);
    return true;
}

bool qc_format_file(const qc_source *file, qc_text *out, qc_diagnostics *diagnostics) {
    qc_source piece = *file;
    bool good = true, is_template = false;
    for (const char *at = file->text, *start = at;; piece.first_line++) {
        unsigned lines = 0;
        bool after_blank = false;
        for (; *at && *at != '@'; lines++) {
            size_t length = strcspn(at, "\n");
            after_blank = strspn(at, " \t") == length;
            at += length + (at[length] == '\n');
        }
        piece.text = qc_substring(out->arena, start, (size_t)(at - start));
        if (is_template)
            qc_text_add(out, piece.text);
        else
            good = format_piece(&piece, out, diagnostics) && good;
        if (!*at)
            return good;
        size_t length = strcspn(at, "\n");
        qc_text_format(out, "%s%.*s\n", after_blank && out->length && !is_template ? "\n" : "", (int)length,
                       at);
        if (qc_starts_with(at, "@law") || qc_starts_with(at, "@define") || qc_starts_with(at, "@correction"))
            is_template = qc_starts_with(at, "@law");
        start = at += length + (at[length] == '\n');
        piece.first_line += lines;
    }
}
