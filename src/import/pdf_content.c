/* An interpreter for the operators that place text (ISO 32000-1, 8.4.4, 8.10 and 9.3 to 9.4). Writers differ
 * in whether they draw a space or skip over it, so spaces are never taken from the text: they are found from
 * the gaps between the other glyphs. */
#include "import/pdf_content.h"

#include <math.h>
#include <string.h>

#include "import/lines.h"
#include "import/pdf_font.h"

enum { MOST_OPERANDS = 6, MOST_SAVED = 64, MOST_RUNS = 200000 };

typedef struct {
    double a, b, c, d, e, f;
} matrix;

static const matrix identity = {1, 0, 0, 1, 0, 0};

typedef struct {
    matrix transform;
    const qc_pdf_font *font;
    double size, character_spacing, word_spacing, stretch, leading, rise;
} graphics_state;

typedef struct {
    qc_pdf *pdf;
    qc_pdf_page *page;
    const qc_pdf_object *resources;
    qc_pdf_lexer lexer;
    graphics_state state, saved[MOST_SAVED];
    size_t saved_count;
    matrix text, line;
    qc_pdf_token operands[MOST_OPERANDS];
    size_t operand_count;
    qc_pdf_lexer array; /* the inside of the latest array */
} interpreter;

static matrix multiply(matrix m, matrix n) {
    return (matrix){m.a * n.a + m.b * n.c, m.a * n.b + m.b * n.d,       m.c * n.a + m.d * n.c,
                    m.c * n.b + m.d * n.d, m.e * n.a + m.f * n.c + n.e, m.e * n.b + m.f * n.d + n.f};
}

static void translate(matrix *m, double x, double y) {
    m->e += x * m->a + y * m->c;
    m->f += x * m->b + y * m->d;
}

/* Showing text */

static void add_glyph(interpreter *in, const qc_pdf_glyph *glyph, qc_pdf_run place) {
    qc_pdf_page *page = in->page;
    qc_pdf_run *run = page->runs.count ? &page->runs.items[page->runs.count - 1] : NULL;
    double gap = run ? (place.left - run->right) / place.size : 0;
    /* One space of the code font is 0.6 of its size. Anything wider may be the gap between two table cells.
     */
    bool continues = run && fabs(place.y - run->y) < 0.01 && run->monospaced == place.monospaced &&
                     gap > -0.3 && gap < 0.7;
    place.start = page->text.length;
    if (continues && gap > QC_PDF_NARROWEST_SPACE)
        qc_text_add_char(&page->text, ' ');
    size_t before = page->text.length;
    for (size_t i = 0; i < QC_COUNT(glyph->characters) && glyph->characters[i]; i++)
        qc_add_plain_character(&page->text, glyph->characters[i]);
    if (page->text.length == before || page->text.bytes[before] == ' ') {
        page->text.length = place.start;
    } else if (continues) {
        run->right = place.right;
        run->length = page->text.length - run->start;
    } else {
        place.length = page->text.length - place.start;
        QC_PUSH(in->pdf->arena, &page->runs, place);
    }
    if (page->runs.count > MOST_RUNS || page->text.length > QC_PDF_LARGEST_STREAM)
        qc_pdf_fail(in->pdf, "a page of the PDF is over the limit of %d pieces or %d MiB of text", MOST_RUNS,
                    QC_PDF_LARGEST_STREAM >> 20);
    if (place.monospaced && glyph->characters[0] == QC_PDF_UNKNOWN_CHARACTER)
        qc_pdf_fail(in->pdf,
                    "the PDF's code font does not say which characters it draws; use AMD's own file");
}

static void show_string(interpreter *in, const qc_pdf_token *string) {
    const graphics_state *state = &in->state;
    if (!state->font || (string->kind != QC_PDF_STRING && string->kind != QC_PDF_HEX_STRING))
        return;
    qc_text *codes = &in->page->string;
    qc_pdf_decode_string(string, codes);
    matrix device = multiply(in->text, state->transform);
    translate(&device, 0, state->rise);
    double size = fabs(device.d * state->size), em = device.a * state->size * state->stretch, moved = 0;
    /* The bounds also keep out what is not a number. */
    bool upright =
        fabs(device.b) < fabs(device.a) / 100 && size > 0.1 && size < 1e4 && em > 0.1 && fabs(device.f) < 1e6;
    size_t step = state->font->code_size;
    for (size_t at = 0; at + step <= codes->length && !in->pdf->failed; at += step) {
        const unsigned char *bytes = (const unsigned char *)codes->bytes + at;
        const qc_pdf_glyph *glyph = &state->font->glyphs[step == 1 ? bytes[0] : bytes[0] << 8 | bytes[1]];
        bool monospaced = state->font->monospaced;
        double left = device.e + moved * device.a, width = glyph->width * em;
        if (upright && fabs(left) < 1e6 && fabs(width) < 1e6 && glyph->characters[0] != ' ')
            add_glyph(in, glyph,
                      (qc_pdf_run){left, left + width, device.f, size,
                                   monospaced && width > 0.1 ? width : size * 0.45, monospaced, 0, 0});
        double spacing = state->character_spacing + (step == 1 && *bytes == ' ' ? state->word_spacing : 0);
        moved += (glyph->width * state->size + spacing) * state->stretch;
    }
    translate(&in->text, moved, 0);
}

static void show_array(interpreter *in) {
    for (qc_pdf_token token; (token = qc_pdf_next_token(&in->array)).kind != QC_PDF_END;)
        if (token.kind == QC_PDF_NUMBER)
            translate(&in->text, -token.number / 1000 * in->state.size * in->state.stretch, 0);
        else
            show_string(in, &token);
}

static void next_line(interpreter *in, double x, double y) {
    translate(&in->line, x, y);
    in->text = in->line;
}

/* Operators */

static void run_content(interpreter *in, size_t start);

static qc_pdf_object *named_resource(interpreter *in, const char *kind) {
    const qc_pdf_token *name = &in->operands[0];
    const qc_pdf_object *resources = qc_pdf_get(in->pdf, in->resources, kind);
    return name->kind == QC_PDF_NAME ? qc_pdf_look_up(in->pdf, resources, name->text, name->length)
                                     : &in->pdf->absent;
}

/* A form's content is stacked on its caller's in the page's buffer, so that one limit holds for them all. */
static void draw_form(interpreter *in) {
    qc_pdf *pdf = in->pdf;
    const qc_pdf_object *form = named_resource(in, "XObject");
    if (!qc_pdf_has_name(pdf, form, "Subtype", "Form") || !qc_pdf_spend(pdf, sizeof *in, 0) ||
        !qc_pdf_descend(pdf))
        return;
    const qc_pdf_object *resources = qc_pdf_get(pdf, form, "Resources"),
                        *numbers = qc_pdf_get(pdf, form, "Matrix");
    interpreter inner = {pdf, in->page, resources->count ? resources : in->resources, .state = in->state};
    if (numbers->count == 6) {
        double m[6];
        for (size_t i = 0; i < 6; i++)
            m[i] = qc_pdf_item(pdf, numbers, i)->token.number;
        inner.state.transform = multiply((matrix){m[0], m[1], m[2], m[3], m[4], m[5]}, in->state.transform);
    }
    size_t start = in->page->content.length;
    if (qc_pdf_read_stream(pdf, form, &in->page->content))
        run_content(&inner, start);
    in->page->content.length = start;
    pdf->depth--;
}

static void skip_inline_image(qc_pdf_lexer *lexer) {
    for (; lexer->end - lexer->at >= 4; lexer->at++)
        if (strchr(" \r\n", lexer->at[0]) && memcmp(lexer->at + 1, "EI", 2) == 0 &&
            strchr(" \r\n", lexer->at[3]))
            return;
    lexer->at = lexer->end;
}

static void save_state(interpreter *in) {
    if (in->saved_count == MOST_SAVED)
        qc_pdf_fail(in->pdf, "the PDF's graphics states nest deeper than the limit of %d", MOST_SAVED);
    else
        in->saved[in->saved_count++] = in->state;
}

#define OPERATOR(first, second) ((first) << 8 | (second))

static void run_operator(interpreter *in, const qc_pdf_token *operator) {
    graphics_state *state = &in->state;
    const qc_pdf_token *given = in->operands;
    matrix numbers = {given[0].number, given[1].number, given[2].number,
                      given[3].number, given[4].number, given[5].number};
    const unsigned char *name = (const unsigned char *)operator->text;
    switch (operator->length > 2 ? 0 : OPERATOR(name[0], operator->length == 2 ? name[1] : 0)) {
    case OPERATOR('q', 0): save_state(in); break;
    case OPERATOR('Q', 0): *state = in->saved_count ? in->saved[--in->saved_count] : *state; break;
    case OPERATOR('c', 'm'): state->transform = multiply(numbers, state->transform); break;
    case OPERATOR('D', 'o'): draw_form(in); break;
    case OPERATOR('I', 'D'): skip_inline_image(&in->lexer); break;
    case OPERATOR('B', 'T'): in->text = in->line = identity; break;
    case OPERATOR('T', 'm'): in->text = in->line = numbers; break;
    case OPERATOR('T', 'c'): state->character_spacing = numbers.a; break;
    case OPERATOR('T', 'w'): state->word_spacing = numbers.a; break;
    case OPERATOR('T', 'z'): state->stretch = numbers.a / 100; break;
    case OPERATOR('T', 'L'): state->leading = numbers.a; break;
    case OPERATOR('T', 's'): state->rise = numbers.a; break;
    case OPERATOR('T', 'f'):
        state->font = qc_pdf_load_font(in->pdf, named_resource(in, "Font"));
        state->size = numbers.b;
        break;
    case OPERATOR('T', 'D'): state->leading = -numbers.b; __attribute__((fallthrough));
    case OPERATOR('T', 'd'): next_line(in, numbers.a, numbers.b); break;
    case OPERATOR('T', '*'): next_line(in, 0, -state->leading); break;
    case OPERATOR('T', 'j'): show_string(in, &given[0]); break;
    case OPERATOR('T', 'J'): show_array(in); break;
    case OPERATOR('"', 0):
        state->word_spacing = numbers.a;
        state->character_spacing = numbers.b;
        given += 2;
        __attribute__((fallthrough));
    case OPERATOR('\'', 0):
        next_line(in, 0, -state->leading);
        show_string(in, given);
        break;
    default: break;
    }
}

/* Runs the page's content buffer from `start`. The arena keeps these bytes in place even if the buffer grows.
 */
static void run_content(interpreter *in, size_t start) {
    const char *content = qc_text_string(&in->page->content);
    in->lexer = (qc_pdf_lexer){content + start, content + in->page->content.length};
    for (qc_pdf_token token;
         !in->pdf->failed && (token = qc_pdf_next_token(&in->lexer)).kind != QC_PDF_END;) {
        if (token.kind == QC_PDF_KEYWORD) {
            run_operator(in, &token);
            while (in->operand_count)
                in->operands[--in->operand_count] = (qc_pdf_token){0};
        } else if (token.kind == QC_PDF_ARRAY) {
            in->array.at = in->array.end = in->lexer.at;
        } else if (token.kind == QC_PDF_CLOSE && in->array.at) {
            in->array.end = token.text;
        } else if (in->operand_count < MOST_OPERANDS) {
            in->operands[in->operand_count++] = token;
        }
    }
}

bool qc_pdf_run_page(qc_pdf *pdf, const qc_pdf_object *contents, const qc_pdf_object *resources,
                     qc_pdf_page *page) {
    page->runs.count = page->text.length = page->content.length = 0;
    if (contents->token.kind == QC_PDF_DICTIONARY)
        qc_pdf_read_stream(pdf, contents, &page->content);
    for (size_t i = 0; contents->token.kind == QC_PDF_ARRAY && i < contents->count && !pdf->failed; i++) {
        qc_pdf_read_stream(pdf, qc_pdf_item(pdf, contents, i), &page->content);
        qc_text_add_char(&page->content, '\n');
    }
    interpreter in = {pdf, page, resources, .state = {.transform = identity, .stretch = 1}};
    run_content(&in, 0);
    return !pdf->failed;
}
