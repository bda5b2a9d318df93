/* The `@` lines of a corpus file are kept as they are, and the text between them is laid out piece by piece.
 * Laws and tables are not pseudocode, and are kept too. */
#include "isa/format_file.h"

#include <string.h>

#include "ast/print.h"
#include "isa/corpus.h"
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
    bool good = true, is_kept = false;
    for (const char *at = file->text, *start = at;; piece.first_line++) {
        unsigned lines = 0;
        bool after_blank = false;
        for (; *at && !qc_is_directive(at); lines++) {
            size_t length = strcspn(at, "\n");
            after_blank = strspn(at, " \t") == length;
            at += length + (at[length] == '\n');
        }
        piece.text = qc_substring(out->arena, start, (size_t)(at - start));
        if (is_kept)
            qc_text_add(out, piece.text);
        else
            good = format_piece(&piece, out, diagnostics) && good;
        if (!*at)
            return good;
        size_t length = strcspn(at, "\n");
        qc_text_format(out, "%s%.*s\n", after_blank && out->length && !is_kept ? "\n" : "", (int)length, at);
        qc_section_kind kind;
        if (qc_starts_section(at, &kind))
            is_kept = !qc_section_has_code(kind);
        start = at += length + (at[length] == '\n');
        piece.first_line += lines;
    }
}
