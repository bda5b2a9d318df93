/* vISA assembly as one qc_assembly_syntax: how its files are known, and its round trip. */
#include "asm/syntax.h"

#include <string.h>
#include <strings.h>

#include "asm/visa/operations.h"
#include "asm/visa/scan.h"
#include "asm/visa/tree.h"

typedef struct {
    const char *start, *end;
    qc_visa_token_kind kind;
} piece;

/* The next comment, or the next token of code. The ends of lines are passed over. */
static piece next_piece(const char *text, bool comments) {
    piece next = {.end = text};
    for (;;) {
        next.start = next.end;
        next.end = qc_scan_visa_token(next.start, &next.kind);
        if (*next.start == ':') /* which may end a label, and start no type */
            next.end = next.start + 1;
        bool is_layout = next.kind == QC_VISA_BLANK || next.kind == QC_VISA_END;
        if (*next.start == '\0' || (!is_layout && (next.kind == QC_VISA_COMMENT) == comments))
            return next;
    }
}

static bool is_spelt(piece token, const char *text, size_t length) {
    return (size_t)(token.end - token.start) == length && memcmp(token.start, text, length) == 0;
}

/* Comments are compared apart from the code, since one inside a statement moves to its end. */
static bool has_same_tokens(const qc_source *source, const char *print, bool comments,
                            qc_diagnostics *diagnostics) {
    for (piece old = {.end = source->text}, new = {.end = print};;) {
        old = next_piece(old.end, comments);
        new = next_piece(new.end, comments);
        if (!is_spelt(old, new.start, (size_t)(new.end - new.start)))
            return qc_error_at(diagnostics, (qc_place){source, (uint32_t)(old.start - source->text), 0},
                               "internal error: the print differs from the text here");
        if (*old.start == '\0')
            return true;
    }
}

static void print_statement(qc_arena *scratch, const qc_visa_statement *statement, void *out) {
    (void)scratch;
    qc_print_visa_statement(statement, out);
}

static bool format(const qc_source *source, qc_text *out, qc_diagnostics *diagnostics) {
    size_t start = out->length;
    if (!qc_parse_visa(source, print_statement, out, diagnostics))
        return false;
    const char *print = qc_text_string(out) + start;
    return has_same_tokens(source, print, false, diagnostics) &&
           has_same_tokens(source, print, true, diagnostics);
}

static bool has_extension(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && (strcasecmp(dot, ".visaasm") == 0 || strcasecmp(dot, ".isaasm") == 0);
}

/* LLVM's assembler has a .version too, which takes a string. */
static bool starts_with_version(const char *text) {
    piece first = next_piece(text, false);
    return is_spelt(first, ".version", strlen(".version")) &&
           next_piece(first.end, false).kind == QC_VISA_FLOAT;
}

const qc_assembly_syntax *qc_assembly_syntax_of(const char *path, const char *text, const char *isa) {
    static const qc_assembly_syntax visa = {"visa", "//", format, qc_read_visa_operations};
    bool fits =
        has_extension(path) || (text && starts_with_version(text)) || (isa && strcasecmp(isa, visa.isa) == 0);
    return fits ? &visa : NULL;
}
