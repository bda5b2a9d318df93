/* Parses objects and follows references (ISO 32000-1, 7.3 and 7.5.7). Work, memory and depth are all counted,
 * so a loop of references or a small file that unfolds without end meets a limit. */
#include "import/pdf_object.h"

#include <string.h>

bool qc_pdf_fail(qc_pdf *pdf, const char *format, ...) {
    if (pdf->failed)
        return false;
    pdf->failed = true;
    va_list arguments;
    va_start(arguments, format);
    const char *message = qc_format_list(pdf->arena, format, arguments);
    va_end(arguments);
    return qc_error_in(pdf->diagnostics, pdf->path, 0, "%s", message);
}

bool qc_pdf_damaged(qc_pdf *pdf, const char *cause) {
    return qc_pdf_fail(pdf, "the PDF is damaged: %s; download it again", cause);
}

bool qc_pdf_spend(qc_pdf *pdf, size_t work, size_t kept) {
    pdf->work += work;
    pdf->kept += kept;
    if (pdf->work > QC_PDF_MOST_WORK)
        return qc_pdf_fail(pdf, "the PDF unfolds to more than the limit of %d MiB", QC_PDF_MOST_WORK >> 20);
    if (pdf->kept > QC_PDF_MOST_KEPT)
        return qc_pdf_fail(pdf, "the PDF's objects and text are over the limit of %d MiB",
                           QC_PDF_MOST_KEPT >> 20);
    return !pdf->failed;
}

bool qc_pdf_descend(qc_pdf *pdf) {
    if (pdf->failed || pdf->depth == QC_PDF_DEEPEST)
        return qc_pdf_fail(pdf, "the PDF's objects form a loop, or nest deeper than the limit of %d",
                           QC_PDF_DEEPEST);
    pdf->depth++;
    return true;
}

/* Parsing */

/* Takes the "0 R" that makes a number a reference. */
static bool take_reference(qc_pdf_lexer *lexer) {
    qc_pdf_lexer ahead = *lexer;
    if (qc_pdf_next_token(&ahead).kind != QC_PDF_NUMBER)
        return false;
    qc_pdf_token keyword = qc_pdf_next_token(&ahead);
    if (!qc_pdf_token_is(&keyword, QC_PDF_KEYWORD, "R"))
        return false;
    *lexer = ahead;
    return true;
}

static qc_pdf_object parse_value(qc_pdf *pdf, qc_pdf_lexer *lexer) {
    qc_pdf_object value = {.token = qc_pdf_next_token(lexer)};
    if (value.token.kind == QC_PDF_END)
        qc_pdf_damaged(pdf, "an object is cut off");
    if (value.token.kind == QC_PDF_NUMBER && take_reference(lexer))
        value.token.kind = QC_PDF_REFERENCE;
    if ((value.token.kind != QC_PDF_ARRAY && value.token.kind != QC_PDF_DICTIONARY) || !qc_pdf_descend(pdf))
        return value;
    QC_LIST(qc_pdf_object) items = {0};
    /* A list that doubles takes up to four times its items' size. */
    while (qc_pdf_spend(pdf, 0, 3 * sizeof value)) {
        qc_pdf_object item = parse_value(pdf, lexer);
        if (item.token.kind == QC_PDF_CLOSE)
            break;
        QC_PUSH(pdf->arena, &items, item);
    }
    pdf->depth--;
    value.items = items.items;
    value.count = items.count;
    return value;
}

qc_pdf_object *qc_pdf_parse(qc_pdf *pdf, qc_pdf_lexer *lexer) {
    const char *start = lexer->at;
    qc_pdf_object value = parse_value(pdf, lexer);
    if (!qc_pdf_spend(pdf, (size_t)(lexer->at - start), sizeof value))
        return &pdf->absent;
    return qc_copy(pdf->arena, &value, sizeof value);
}

qc_pdf_object *qc_pdf_parse_at(qc_pdf *pdf, size_t offset, size_t number) {
    const char *start = pdf->bytes + (offset < pdf->size ? offset : pdf->size);
    qc_pdf_lexer lexer = {start, pdf->bytes + pdf->size};
    qc_pdf_token found = qc_pdf_next_token(&lexer);
    qc_pdf_next_token(&lexer);
    qc_pdf_token keyword = qc_pdf_next_token(&lexer);
    if (!qc_pdf_token_is(&keyword, QC_PDF_KEYWORD, "obj") ||
        (number != SIZE_MAX && qc_pdf_index(&found) != number))
        qc_pdf_damaged(pdf, "an object is not where the cross-reference table says");
    qc_pdf_object *object = qc_pdf_parse(pdf, &lexer);
    keyword = qc_pdf_next_token(&lexer);
    if (qc_pdf_spend(pdf, (size_t)(lexer.at - start), 0) &&
        qc_pdf_token_is(&keyword, QC_PDF_KEYWORD, "stream")) {
        lexer.at += lexer.at < lexer.end && *lexer.at == '\r';
        object->stream = lexer.at + (lexer.at < lexer.end && *lexer.at == '\n');
    }
    return object;
}

/* References */

static qc_pdf_object *load(qc_pdf *pdf, size_t number);

/* Parses every object of an object stream that has not been replaced by a later one. */
static void unpack(qc_pdf *pdf, size_t container) {
    const qc_pdf_object *stream = load(pdf, container);
    qc_text data = {.arena = pdf->arena};
    if (!qc_pdf_read_stream(pdf, stream, &data) || !qc_pdf_spend(pdf, 0, 2 * data.capacity))
        return;
    size_t first = qc_pdf_get_index(pdf, stream, "First");
    if (first >= data.length)
        return;
    for (qc_pdf_lexer header = {data.bytes, data.bytes + first}; header.at < header.end && !pdf->failed;) {
        qc_pdf_token token = qc_pdf_next_token(&header);
        size_t number = qc_pdf_index(&token);
        token = qc_pdf_next_token(&header);
        size_t offset = qc_pdf_index(&token);
        if (number >= pdf->slots.count || offset >= data.length - first)
            continue;
        qc_pdf_slot *slot = &pdf->slots.items[number];
        if (slot->where == QC_PDF_IN_STREAM && slot->place == container && !slot->object)
            slot->object =
                qc_pdf_parse(pdf, &(qc_pdf_lexer){data.bytes + first + offset, data.bytes + data.length});
    }
}

static qc_pdf_object *load(qc_pdf *pdf, size_t number) {
    if (number >= pdf->slots.count || !qc_pdf_descend(pdf))
        return &pdf->absent;
    qc_pdf_slot *slot = &pdf->slots.items[number];
    if (!slot->object && slot->where == QC_PDF_IN_FILE)
        slot->object = qc_pdf_parse_at(pdf, slot->place, number);
    if (!slot->object && slot->where == QC_PDF_IN_STREAM) {
        unpack(pdf, slot->place);
        if (!slot->object)
            qc_pdf_damaged(pdf, "an object is missing from its object stream");
    }
    qc_pdf_object *object = slot->object ? slot->object : &pdf->absent;
    if (object->token.kind == QC_PDF_REFERENCE)
        object = load(pdf, qc_pdf_index(&object->token));
    pdf->depth--;
    return object;
}

qc_pdf_object *qc_pdf_item(qc_pdf *pdf, const qc_pdf_object *array, size_t index) {
    if (index >= array->count || pdf->failed)
        return &pdf->absent;
    qc_pdf_object *item = &array->items[index];
    if (item->token.kind == QC_PDF_REFERENCE)
        item = load(pdf, qc_pdf_index(&item->token));
    /* A null value is the same as none (7.3.9). */
    return qc_pdf_token_is(&item->token, QC_PDF_KEYWORD, "null") ? &pdf->absent : item;
}

qc_pdf_object *qc_pdf_look_up(qc_pdf *pdf, const qc_pdf_object *dictionary, const char *key, size_t length) {
    if (dictionary->token.kind != QC_PDF_DICTIONARY || !qc_pdf_spend(pdf, dictionary->count, 0))
        return &pdf->absent;
    for (size_t i = 0; i < dictionary->count; i += 2) {
        const qc_pdf_token *name = &dictionary->items[i].token;
        if (name->length == length && memcmp(name->text, key, length) == 0)
            return qc_pdf_item(pdf, dictionary, i + 1);
    }
    return &pdf->absent;
}

qc_pdf_object *qc_pdf_get(qc_pdf *pdf, const qc_pdf_object *dictionary, const char *key) {
    return qc_pdf_look_up(pdf, dictionary, key, strlen(key));
}

size_t qc_pdf_get_index(qc_pdf *pdf, const qc_pdf_object *dictionary, const char *key) {
    return qc_pdf_index(&qc_pdf_get(pdf, dictionary, key)->token);
}

bool qc_pdf_has_name(qc_pdf *pdf, const qc_pdf_object *dictionary, const char *key, const char *name) {
    return qc_pdf_token_is(&qc_pdf_get(pdf, dictionary, key)->token, QC_PDF_NAME, name);
}
