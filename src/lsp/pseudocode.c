/* Hover, definitions and completion in pseudocode. Names are found among the tokens, so they work in text
 * that does not parse; types come from the tree. */
#include <string.h>

#include "ast/print.h"
#include "eval/json.h"
#include "lsp/services.h"
#include "parse/token.h"
#include "report/reference.h"

enum { LONGEST_ECHO = 80, FUNCTION_ITEM = 3, VARIABLE_ITEM = 6 };

typedef struct {
    const qc_piece *piece;
    size_t offset;
    QC_LIST(qc_token) tokens; /* of the piece, ending in QC_TOKEN_END */
    size_t index;             /* of the token at the cursor */
    const char *name;         /* that token, if it is a name and no suffix or field; or NULL */
} cursor;

static bool find_cursor(const qc_request *request, cursor *at) {
    const qc_document *document = request->document;
    *at = (cursor){0};
    for (size_t i = 0; i < document->pieces.count && !at->piece; i++)
        if (qc_offset_of_spot(document, document->pieces.items[i].source, request->spot, &at->offset))
            at->piece = &document->pieces.items[i];
    if (!at->piece)
        return false;
    qc_lexer lexer = qc_lexer_start(request->arena, at->piece->source);
    do
        QC_PUSH(request->arena, &at->tokens, qc_lexer_next(&lexer));
    while (at->tokens.items[at->tokens.count - 1].kind != QC_TOKEN_END);
    while (at->index + 2 < at->tokens.count && at->tokens.items[at->index + 1].place.offset <= at->offset)
        at->index++;
    const qc_token *token = &at->tokens.items[at->index];
    if (token->kind == QC_TOKEN_NAME && at->offset - token->place.offset <= token->place.length &&
        !(at->index && token[-1].kind == QC_TOKEN_DOT))
        at->name = qc_substring(request->arena, token->text, token->length);
    return true;
}

static const qc_definition *definition_at(const cursor *at) {
    const qc_subject *subject = at->piece->subject;
    if (!subject || !at->name)
        return NULL;
    const qc_definition *definition = qc_definition_for(subject, at->name);
    char reader[128];
    snprintf(reader, sizeof reader, "%s.read", at->name);
    return definition ? definition : qc_definition_for(subject, reader);
}

static const qc_entry *instruction_at(const cursor *at) {
    return at->name && at->piece->subject ? qc_isa_find(at->piece->subject->isa, at->name) : NULL;
}

/* ---- Hover ---- */

typedef struct {
    size_t offset;
    const qc_expression *innermost;
} expression_search;

static void note_if_around(qc_expression *expression, void *context) {
    expression_search *search = context;
    if (search->offset - expression->place.offset < expression->place.length &&
        expression->typing != QC_UNREACHED)
        search->innermost = expression;
}

static void write_definition(const qc_subject *subject, const qc_definition *definition, qc_page *page) {
    qc_arena *arena = page->out->arena;
    const qc_section *section = subject->isa->sections.items[definition->section];
    const char *source = qc_section_value(arena, section, "source"),
               *assumes = qc_section_value(arena, section, "assumes");
    qc_place place = definition->statement->place;
    page->markup->block(page, qc_substring(arena, place.source->text + place.offset, place.length), true);
    if (source)
        page->markup->item(page, "source", source);
    if (assumes)
        page->markup->item(page, "assumes", assumes);
}

json_t *qc_pseudocode_hover(const qc_request *request) {
    cursor at;
    if (!find_cursor(request, &at) || at.tokens.items[at.index].kind == QC_TOKEN_COMMENT)
        return NULL;
    qc_text text = {.arena = request->arena}, echo = text;
    qc_page page = {.markup = request->workspace->hover_markup, .out = &text};
    expression_search search = {.offset = at.offset};
    if (at.piece->body)
        qc_visit_body(at.piece->body, note_if_around, &search);
    if (search.innermost) {
        qc_print_expression(search.innermost, &echo);
        page.markup->block(&page,
                           qc_format(request->arena, "%s : %s",
                                     echo.length > LONGEST_ECHO ? "..." : qc_text_string(&echo),
                                     qc_typing_name(request->arena, search.innermost)),
                           true);
    }
    const qc_definition *definition = definition_at(&at);
    const qc_entry *entry = instruction_at(&at);
    if (definition) {
        write_definition(at.piece->subject, definition, &page);
    } else if (entry) {
        const qc_subject *callee = qc_subject_of(request->arena, at.piece->subject->isa, entry);
        qc_page_prose(&page, entry->description);
        page.markup->block(&page, qc_subject_text(request->arena, callee, QC_READING_CORRECTED), true);
    }
    qc_place place = search.innermost ? search.innermost->place : at.tokens.items[at.index].place;
    return text.length ? qc_hover_json(&page, qc_place_range(request->document, place)) : NULL;
}

/* ---- Definitions ---- */

/* The parameter that the name means in the innermost lambda around the cursor, or NULL. */
static const qc_token *parameter_at(const cursor *at) {
    const qc_token *tokens = at->tokens.items;
    for (size_t i = at->index; i-- > 0;) {
        const qc_token *found = NULL;
        size_t end = i + 1;
        if (tokens[i].kind != QC_TOKEN_LAMBDA)
            continue;
        for (int depth = 0, groups = 0; groups < 2 && tokens[end].kind != QC_TOKEN_END; end++) {
            depth += (tokens[end].kind == QC_TOKEN_OPEN_PARENTHESIS) -
                     (tokens[end].kind == QC_TOKEN_CLOSE_PARENTHESIS);
            groups += depth == 0 && tokens[end].kind == QC_TOKEN_CLOSE_PARENTHESIS;
            found = groups == 0 && qc_token_is(&tokens[end], at->name) ? &tokens[end] : found;
        }
        if (found && end > at->index)
            return found;
    }
    return NULL;
}

/* A variable starts at its first mention: in a corpus file, the first in its own definition. */
static const qc_token *variable_at(const cursor *at, bool in_corpus) {
    const qc_body *body = at->piece->body;
    size_t from = 0;
    for (size_t i = 0; in_corpus && body && i < body->statements.count; i++) {
        const qc_statement *statement = body->statements.items[i];
        if (at->offset - statement->place.offset < statement->place.length &&
            statement->kind == QC_STATEMENT_ASSIGNMENT &&
            statement->assignment.value->kind == QC_EXPRESSION_LAMBDA)
            from = statement->place.offset;
    }
    for (size_t i = 0; i <= at->index; i++) {
        const qc_token *token = &at->tokens.items[i];
        if (token->place.offset >= from && qc_token_is(token, at->name) &&
            !(i && token[-1].kind == QC_TOKEN_DOT))
            return i < at->index || token[1].kind == QC_TOKEN_ASSIGN ? token : NULL;
    }
    return NULL;
}

json_t *qc_pseudocode_definition(const qc_request *request) {
    cursor at;
    if (!find_cursor(request, &at) || !at.name)
        return NULL;
    const qc_document *document = request->document;
    const qc_definition *definition = definition_at(&at);
    const qc_entry *entry = instruction_at(&at);
    const qc_token *token = parameter_at(&at);
    qc_location location;
    if (!token && !definition && !entry && !qc_location_named(at.name, &location))
        token = variable_at(&at, document->kind == QC_DOCUMENT_CORPUS);
    if (token)
        return json_pack("{ss so}", "uri", document->uri, "range", qc_place_range(document, token->place));
    if (definition)
        return qc_location_json(request, definition->statement->place.source->path,
                                qc_place_line(definition->statement->place));
    const qc_source *text = entry && entry->blocks.count ? &entry->blocks.items[0].source : NULL;
    return text ? qc_location_json(request, text->path, text->first_line) : NULL;
}

/* ---- Completion ---- */

static void add_item(json_t *items, const char *name, int kind) {
    json_array_append_new(items, json_pack("{so si}", "label", qc_json_text(name), "kind", kind));
}

json_t *qc_pseudocode_completion(const qc_request *request) {
    cursor at;
    const qc_subject *subject = find_cursor(request, &at) ? at.piece->subject : NULL;
    json_t *items = json_array();
    for (qc_location location = 0; location < QC_LOCATION_COUNT; location++)
        add_item(items, qc_locations[location].name, VARIABLE_ITEM);
    for (size_t i = 0; subject && i < subject->isa->definitions.capacity; i++) {
        const char *name = subject->isa->definitions.slots[i].key;
        qc_location location;
        const qc_definition *definition = name && !strchr(name, '.') && !qc_location_named(name, &location)
                                              ? qc_definition_for(subject, name)
                                              : NULL;
        if (definition)
            add_item(items, name,
                     definition->value->kind == QC_EXPRESSION_LAMBDA ? FUNCTION_ITEM : VARIABLE_ITEM);
    }
    return items;
}
