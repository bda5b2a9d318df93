/* Reads simple fonts and Identity-H composite fonts (ISO 32000-1, 9.6, 9.7 and 9.10). Characters come from
 * the ToUnicode map. Without one, they come from a simple font's /Encoding (9.6.6).
 */
#include "import/pdf_font.h"

#include <string.h>

#include "base/encoding.h"

static size_t glyph_count(const qc_pdf_font *font) {
    return (size_t)1 << (8 * font->code_size);
}

static float to_ems(const qc_pdf_object *width) {
    return (float)(width->token.number / 1000);
}

static void set_widths(qc_pdf *pdf, qc_pdf_font *font, size_t first, const qc_pdf_object *widths) {
    for (size_t i = 0; i < widths->count && first < glyph_count(font) && i < glyph_count(font) - first; i++)
        font->glyphs[first + i].width = to_ems(qc_pdf_item(pdf, widths, i));
    qc_pdf_spend(pdf, widths->count, 0);
}

/* The array has runs of "FIRST [WIDTH...]" and of "FIRST LAST WIDTH". */
static void set_composite_widths(qc_pdf *pdf, qc_pdf_font *font, const qc_pdf_object *runs) {
    for (size_t at = 0; at < runs->count && !pdf->failed;) {
        size_t code = qc_pdf_index(&qc_pdf_item(pdf, runs, at++)->token);
        const qc_pdf_object *second = qc_pdf_item(pdf, runs, at++);
        if (second->token.kind == QC_PDF_ARRAY) {
            set_widths(pdf, font, code, second);
            continue;
        }
        float width = to_ems(qc_pdf_item(pdf, runs, at++));
        for (; code <= qc_pdf_index(&second->token) && code < glyph_count(font) && qc_pdf_spend(pdf, 1, 0);
             code++)
            font->glyphs[code].width = width;
    }
}

/* The other encodings, and those built into fonts, are known only where they agree with ASCII. */
static void apply_base_encoding(qc_pdf *pdf, qc_pdf_font *font, const qc_pdf_object *encoding) {
    if (encoding->token.kind == QC_PDF_DICTIONARY)
        encoding = qc_pdf_get(pdf, encoding, "BaseEncoding");
    const char *name = "ASCII";
    if (qc_pdf_token_is(&encoding->token, QC_PDF_NAME, "WinAnsiEncoding"))
        name = "WINDOWS-1252";
    else if (qc_pdf_token_is(&encoding->token, QC_PDF_NAME, "MacRomanEncoding"))
        name = "MACINTOSH";
    uint32_t characters[256];
    if (!qc_encoding_table(name, characters)) {
        qc_pdf_fail(pdf, "a font of the PDF is in %s, which this system's iconv lacks", name);
        return;
    }
    for (size_t code = 0; code < QC_COUNT(characters); code++)
        font->glyphs[code].characters[0] = characters[code];
}

/* Of the glyph names, only a letter's own is understood. */
static void apply_differences(qc_pdf *pdf, qc_pdf_font *font, const qc_pdf_object *differences) {
    for (size_t i = 0, code = SIZE_MAX; i < differences->count && qc_pdf_spend(pdf, 1, 0); i++) {
        const qc_pdf_token *token = &qc_pdf_item(pdf, differences, i)->token;
        if (token->kind == QC_PDF_NUMBER)
            code = qc_pdf_index(token);
        else if (code < glyph_count(font))
            font->glyphs[code++].characters[0] =
                token->length == 1 ? (unsigned char)*token->text : QC_PDF_UNKNOWN_CHARACTER;
    }
}

/* Character maps */

typedef struct {
    qc_pdf *pdf;
    qc_pdf_font *font;
    qc_pdf_lexer lexer;
    qc_text bytes;
} map_reader;

static size_t to_code(map_reader *map, const qc_pdf_token *token) {
    qc_pdf_decode_string(token, &map->bytes);
    size_t code = 0;
    for (size_t i = 0; i < map->bytes.length; i++)
        code = code << 8 | (unsigned char)map->bytes.bytes[i];
    return code;
}

/* The token is UTF-16. `step` is added to its last character. */
static void map_code(map_reader *map, size_t code, const qc_pdf_token *token, size_t step) {
    if (!qc_pdf_spend(map->pdf, token->length + 1, 0) || code >= glyph_count(map->font))
        return;
    qc_pdf_decode_string(token, &map->bytes);
    const unsigned char *bytes = (const unsigned char *)map->bytes.bytes;
    qc_pdf_glyph *glyph = &map->font->glyphs[code];
    *glyph = (qc_pdf_glyph){.width = glyph->width};
    size_t count = 0;
    for (size_t i = 0; i + 1 < map->bytes.length && count < QC_COUNT(glyph->characters); i += 2) {
        uint32_t unit = (uint32_t)bytes[i] << 8 | bytes[i + 1];
        if (count && unit >> 10 == 0xdc00 >> 10)
            glyph->characters[count - 1] =
                0x10000 + ((glyph->characters[count - 1] & 0x3ff) << 10 | (unit & 0x3ff));
        else
            glyph->characters[count++] = unit;
    }
    if (count)
        glyph->characters[count - 1] += (uint32_t)step;
}

static void map_range(map_reader *map, size_t first) {
    qc_pdf_token token = qc_pdf_next_token(&map->lexer);
    size_t last = to_code(map, &token);
    token = qc_pdf_next_token(&map->lexer);
    if (token.kind == QC_PDF_ARRAY)
        while ((token = qc_pdf_next_token(&map->lexer)).kind == QC_PDF_HEX_STRING)
            map_code(map, first++, &token, 0);
    else
        for (size_t code = first; code <= last && code < glyph_count(map->font) && !map->pdf->failed; code++)
            map_code(map, code, &token, code - first);
}

static void read_character_map(qc_pdf *pdf, qc_pdf_font *font, const qc_pdf_object *stream) {
    qc_arena *scratch = qc_arena_new();
    qc_text data = {.arena = scratch};
    qc_pdf_read_stream(pdf, stream, &data);
    const char *text = qc_text_string(&data);
    map_reader map = {pdf, font, {text, text + data.length}, {.arena = scratch}};
    bool in_characters = false, in_ranges = false;
    for (qc_pdf_token token; !pdf->failed && (token = qc_pdf_next_token(&map.lexer)).kind != QC_PDF_END;) {
        if (token.kind == QC_PDF_KEYWORD) {
            in_characters = qc_pdf_token_is(&token, QC_PDF_KEYWORD, "beginbfchar");
            in_ranges = qc_pdf_token_is(&token, QC_PDF_KEYWORD, "beginbfrange");
        } else if (in_ranges) {
            map_range(&map, to_code(&map, &token));
        } else if (in_characters) {
            qc_pdf_token target = qc_pdf_next_token(&map.lexer);
            map_code(&map, to_code(&map, &token), &target, 0);
        }
    }
    qc_arena_free(scratch);
}

/* Fonts */

static bool is_monospaced(qc_pdf *pdf, const qc_pdf_object *dictionary) {
    static const char *const names[] = {"Mono", "mono", "Courier", "Consol", "mplus1mn", "mplus-1mn"};
    const qc_pdf_token *name = &qc_pdf_get(pdf, dictionary, "BaseFont")->token;
    for (size_t i = 0; i < QC_COUNT(names) && name->kind == QC_PDF_NAME && qc_pdf_spend(pdf, name->length, 0);
         i++)
        if (memmem(name->text, name->length, names[i], strlen(names[i])))
            return true;
    return false;
}

const qc_pdf_font *qc_pdf_load_font(qc_pdf *pdf, qc_pdf_object *dictionary) {
    if (dictionary->token.kind != QC_PDF_DICTIONARY)
        qc_pdf_damaged(pdf, "a font is missing");
    if (dictionary->font || pdf->failed)
        return dictionary->font;
    bool composite = qc_pdf_has_name(pdf, dictionary, "Subtype", "Type0");
    qc_pdf_font *font = QC_NEW(pdf->arena, qc_pdf_font);
    *font = (qc_pdf_font){is_monospaced(pdf, dictionary), composite ? 2 : 1, NULL};
    if (!qc_pdf_spend(pdf, 0, glyph_count(font) * sizeof(qc_pdf_glyph)))
        return NULL;
    const qc_pdf_object *descendant = qc_pdf_item(pdf, qc_pdf_get(pdf, dictionary, "DescendantFonts"), 0);
    const qc_pdf_object *given_width = qc_pdf_get(pdf, descendant, "DW");
    /* The standard fonts come without widths. Courier's is exact, and the other a fair guess. */
    float width = given_width->token.kind == QC_PDF_NUMBER ? to_ems(given_width)
                  : composite                              ? 1
                  : font->monospaced                       ? 0.6F
                                                           : 0.5F;
    font->glyphs = QC_NEW_ARRAY(pdf->arena, qc_pdf_glyph, glyph_count(font));
    for (size_t code = 0; code < glyph_count(font); code++)
        font->glyphs[code] = (qc_pdf_glyph){width, {QC_PDF_UNKNOWN_CHARACTER}};
    set_composite_widths(pdf, font, qc_pdf_get(pdf, descendant, "W"));
    set_widths(pdf, font, qc_pdf_get_index(pdf, dictionary, "FirstChar"),
               qc_pdf_get(pdf, dictionary, "Widths"));
    const qc_pdf_object *encoding = qc_pdf_get(pdf, dictionary, "Encoding");
    if (!composite)
        apply_base_encoding(pdf, font, encoding);
    apply_differences(pdf, font, qc_pdf_get(pdf, encoding, "Differences"));
    const qc_pdf_object *map = qc_pdf_get(pdf, dictionary, "ToUnicode");
    if (map->stream)
        read_character_map(pdf, font, map);
    dictionary->font = pdf->failed ? NULL : font;
    return dictionary->font;
}
