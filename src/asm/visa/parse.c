/* Statements. Each is read, visited and forgotten, so a file of any length takes the memory of one line. */
#include <string.h>
#include <strings.h>

#include "asm/visa/cursor.h"
#include "base/number.h"

enum { MOST_ERRORS = 100, WIDEST_EXECUTION = 32 };

/* Whether a word is in a list such as " a b ". */
static bool is_among(qc_arena *arena, const char *word, const char *list) {
    return strstr(list, qc_format(arena, " %s ", word)) != NULL;
}

/* ---- Directives ---- */

const qc_visa_attribute *qc_visa_attribute_of(const qc_visa_directive *directive, const char *key) {
    for (size_t i = 0; i < directive->attributes.count; i++)
        if (qc_equal(directive->attributes.items[i]->key, key))
            return directive->attributes.items[i];
    return NULL;
}

/* setting = NAME ["=" [expression]] */
static qc_visa_attribute *setting(qc_visa_cursor *p) {
    qc_visa_attribute *read = QC_NEW(p->arena, qc_visa_attribute);
    read->place = qc_visa_peek(p, 0)->place;
    read->key = qc_visa_expect_kind(p, QC_VISA_NAME, "the name of an attribute");
    read->has_equals = qc_visa_accept(p, "=");
    if (read->has_equals && !qc_visa_at(p, QC_VISA_END))
        read->value = qc_visa_read_expression(p);
    return read;
}

/* attribute = "alias" "=" "<" shift "," shift ">" | "attrs" "=" "{" setting {"," setting} "}"
 *           | NAME "=" expression */
static qc_visa_attribute *attribute(qc_visa_cursor *p, const char *keys) {
    qc_visa_attribute *read = QC_NEW(p->arena, qc_visa_attribute);
    *read = (qc_visa_attribute){.place = qc_visa_peek(p, 0)->place, .has_equals = true};
    if (!is_among(p->arena, qc_visa_peek(p, 0)->text, keys))
        qc_visa_expected(p, qc_format(p->arena, "an attribute (%.*s)", (int)strlen(keys) - 2, keys + 1));
    read->key = qc_visa_take(p);
    qc_visa_expect(p, "=");
    if (qc_equal(read->key, "alias")) {
        qc_visa_expect(p, "<");
        read->value = qc_visa_read_shift(p);
        qc_visa_expect(p, ",");
        read->offset = qc_visa_read_shift(p);
        qc_visa_expect(p, ">");
    } else if (qc_equal(read->key, "attrs")) {
        qc_visa_expect(p, "{");
        do {
            qc_visa_attribute *inner = setting(p);
            QC_PUSH(p->arena, &read->inner, inner);
        } while (qc_visa_accept(p, ","));
        qc_visa_expect(p, "}");
    } else {
        /* Otherwise a missing value would take the next attribute's name. */
        if (qc_visa_is_ahead(p, 1, "="))
            qc_visa_expected(p, qc_format(p->arena, "a value for %s", read->key));
        read->value = qc_visa_read_expression(p);
    }
    return read;
}

/* A name or a string, with nothing attached. */
static qc_visa_expression *subject(qc_visa_cursor *p, qc_visa_token_kind kind, const char *what) {
    qc_visa_expression *read = QC_NEW(p->arena, qc_visa_expression);
    read->kind = kind == QC_VISA_NAME     ? QC_VISA_VARIABLE
                 : kind == QC_VISA_STRING ? QC_VISA_TEXT
                                          : QC_VISA_NUMBER;
    read->place = qc_visa_peek(p, 0)->place;
    read->word = qc_visa_expect_kind(p, kind, what);
    return read;
}

/* variable-directive = NAME {attribute} */
static void variable_directive(qc_visa_cursor *p, qc_visa_directive *read, const char *keys) {
    if (qc_visa_is_ahead(p, 1, "="))
        qc_visa_expected(p, "the name of a variable");
    read->subject = subject(p, QC_VISA_NAME, "the name of a variable");
    while (!qc_visa_at(p, QC_VISA_END)) {
        qc_visa_attribute *next = attribute(p, keys);
        if (qc_visa_attribute_of(read, next->key))
            qc_visa_fail(p, next->place, "%s is given twice", next->key);
        QC_PUSH(p->arena, &read->attributes, next);
    }
}

static void check_declaration(qc_visa_cursor *p, const qc_visa_directive *read) {
    const qc_visa_attribute *kind = qc_visa_attribute_of(read, "v_type"),
                            *type = qc_visa_attribute_of(read, "type");
    if (!kind)
        qc_visa_expected(p, "v_type=");
    else if (!is_among(p->arena, kind->value->word, " G A P S T "))
        qc_visa_fail(p, kind->value->place, "v_type is G, A, P, S or T");
    else if (type && !qc_is_visa_type(type->value->word))
        qc_visa_fail(p, type->value->place, "'%.40s' is no type", type->value->word);
    else if (!type && qc_equal(kind->value->word, "G"))
        qc_visa_expected(p, "type=");
    else if (!qc_visa_attribute_of(read, "num_elts") && is_among(p->arena, kind->value->word, " G A P "))
        qc_visa_expected(p, "num_elts=");
}

/* directive = ".version" FLOAT | (".kernel" | ".function" | ".global_function" | ".funcdecl") (NAME | STRING)
 *           | ".kernel_attr" setting | (".decl" | ".input" | ".implicit...") variable-directive */
static qc_visa_directive directive(qc_visa_cursor *p) {
    qc_place place = qc_visa_peek(p, 0)->place;
    qc_visa_directive read = {.name = qc_visa_take(p)};
    if (qc_equal(read.name, ".version")) {
        read.subject = subject(p, QC_VISA_FLOAT, "a version such as 4.1");
    } else if (is_among(p->arena, read.name, " .kernel .function .global_function .funcdecl ")) {
        read.subject = subject(p, qc_visa_at(p, QC_VISA_STRING) ? QC_VISA_STRING : QC_VISA_NAME, "a name");
    } else if (qc_equal(read.name, ".kernel_attr")) {
        qc_visa_attribute *only = setting(p);
        QC_PUSH(p->arena, &read.attributes, only);
    } else if (qc_equal(read.name, ".decl")) {
        variable_directive(p, &read, " v_type type num_elts align alias v_name attrs ");
        check_declaration(p, &read);
    } else if (qc_equal(read.name, ".input") || qc_starts_with(read.name, ".implicit")) {
        variable_directive(p, &read, " offset size attrs ");
    } else {
        qc_visa_fail(p, place, "'%.40s' is no directive", read.name);
    }
    return read;
}

/* ---- Instructions ---- */

/* predicate = "(" ["!"] NAME [".any" | ".all"] ")" */
static void predicate(qc_visa_cursor *p, qc_visa_instruction *read) {
    read->is_negated = qc_visa_accept(p, "!");
    read->predicate = qc_visa_expect_kind(p, QC_VISA_NAME, "a predicate");
    if (qc_visa_is_ahead(p, 0, ".any") || qc_visa_is_ahead(p, 0, ".all"))
        read->control = qc_visa_take(p);
    qc_visa_expect(p, ")");
}

/* mnemonic = NAME {SUFFIX} | ".file" | ".loc" */
static const char *mnemonic(qc_visa_cursor *p) {
    if (qc_visa_is_ahead(p, 0, ".file") || qc_visa_is_ahead(p, 0, ".loc"))
        return qc_visa_take(p);
    qc_text text = {.arena = p->arena};
    qc_text_add(&text, qc_visa_expect_kind(p, QC_VISA_NAME, "an instruction, a directive or a label"));
    while (qc_visa_at(p, QC_VISA_SUFFIX))
        qc_text_add(&text, qc_visa_take(p));
    return qc_text_string(&text);
}

/* execution-size = "(" [NAME ","] INTEGER ")" */
static void execution_size(qc_visa_cursor *p, qc_visa_instruction *read) {
    if (!qc_visa_accept(p, "("))
        qc_visa_expected(p, "an execution size such as (M1, 16)");
    if (qc_visa_at(p, QC_VISA_NAME)) {
        if (qc_visa_first_channel(qc_visa_peek(p, 0)->text) < 0)
            qc_visa_expected(p, "a mask from M1 to M8, or from M1_NM to M8_NM");
        read->mask = qc_visa_take(p);
        qc_visa_expect(p, ",");
    }
    uint64_t size = 0;
    if (!qc_read_whole_number(qc_visa_peek(p, 0)->text, 1, WIDEST_EXECUTION, &size) || (size & (size - 1)))
        qc_visa_expected(p, "1, 2, 4, 8, 16 or 32 channels");
    read->size = qc_visa_take(p);
    qc_visa_expect(p, ")");
}

/* A variable by its name alone is a predicate. */
static void check_vector(qc_visa_cursor *p, const qc_visa_operand *operand) {
    if (operand->kind == QC_VISA_IMMEDIATE && !operand->type)
        qc_visa_fail(p, operand->place, "this literal needs a type, such as ':d'");
    else if (operand->kind == QC_VISA_DIRECT && operand->value->parts.count && !operand->region.horizontal)
        qc_visa_fail(p, operand->place, "this variable needs a region, such as '<1>' or '<1;1,0>'");
}

/* instruction = [predicate] mnemonic [execution-size] {operand} */
static qc_visa_instruction instruction(qc_visa_cursor *p) {
    qc_visa_instruction read = {0};
    if (qc_visa_accept(p, "("))
        predicate(p, &read);
    read.place = qc_visa_peek(p, 0)->place;
    read.mnemonic = mnemonic(p);
    qc_visa_form form = qc_visa_form_of(read.mnemonic);
    bool has_mask = qc_visa_is_ahead(p, 0, "(") && qc_visa_first_channel(qc_visa_peek(p, 1)->text) >= 0;
    if (has_mask || !form.may_lack_size)
        execution_size(p, &read);
    while (!qc_visa_at(p, QC_VISA_END)) {
        qc_visa_operand *next = qc_visa_read_operand(p);
        if (form.vectors)
            check_vector(p, next);
        QC_PUSH(p->arena, &read.operands, next);
    }
    if (form.vectors && read.operands.count != form.vectors)
        qc_visa_fail(p, read.place, "%.40s takes %u operands, not %zu", read.mnemonic, form.vectors,
                     read.operands.count);
    return read;
}

/* ---- The whole ---- */

typedef struct {
    qc_place openings[QC_VISA_DEEPEST];
    unsigned depth; /* which counts on past the limit */
} scopes;

static void open_scope(qc_visa_cursor *p, scopes *open, qc_place place) {
    if (open->depth < QC_VISA_DEEPEST)
        open->openings[open->depth] = place;
    else
        qc_visa_fail(p, place, "the nesting is over the limit of %d", QC_VISA_DEEPEST);
    open->depth++;
}

/* statement = [directive | LABEL | instruction | "{" | "}"] */
static void statement(qc_visa_cursor *p, scopes *open, qc_visa_statement *read) {
    qc_place place = qc_visa_peek(p, 0)->place;
    read->depth = open->depth;
    if (qc_visa_at(p, QC_VISA_END)) {
        read->kind = QC_VISA_EMPTY;
    } else if (qc_visa_at(p, QC_VISA_LABEL)) {
        read->kind = QC_VISA_PLACE;
        read->label = qc_visa_take(p);
    } else if (qc_visa_accept(p, "{")) {
        read->kind = QC_VISA_OPEN_SCOPE;
        open_scope(p, open, place);
    } else if (qc_visa_accept(p, "}")) {
        read->kind = QC_VISA_CLOSE_SCOPE;
        if (open->depth == 0)
            qc_visa_fail(p, place, "this brace closes no scope");
        else
            read->depth = --open->depth;
    } else if (qc_visa_at(p, QC_VISA_SUFFIX) && !qc_visa_is_ahead(p, 0, ".file") &&
               !qc_visa_is_ahead(p, 0, ".loc")) {
        read->kind = QC_VISA_DIRECTIVE;
        read->directive = directive(p);
    } else {
        read->kind = QC_VISA_INSTRUCTION;
        read->instruction = instruction(p);
    }
    if (!qc_visa_at(p, QC_VISA_END))
        qc_visa_expected(p, "the end of the line");
}

bool qc_parse_visa(const qc_source *source, qc_visa_visitor *visit, void *context,
                   qc_diagnostics *diagnostics) {
    qc_visa_cursor p = {.source = source, .diagnostics = diagnostics, .arena = qc_arena_new()};
    scopes open = {0};
    size_t errors = 0;
    qc_visa_statement read;
    while (errors < MOST_ERRORS && qc_visa_next_statement(&p, &read)) {
        statement(&p, &open, &read);
        if (p.failed)
            errors++;
        else
            visit(p.arena, &read, context);
        qc_arena_clear(p.arena);
    }
    qc_arena_free(p.arena);
    if (errors == MOST_ERRORS)
        return qc_error_in(diagnostics, source->path, read.last_line,
                           "the limit of %d errors is reached, and the rest is not read", MOST_ERRORS);
    if (open.depth)
        return qc_error_at(diagnostics, open.openings[open.depth < QC_VISA_DEEPEST ? open.depth - 1 : 0],
                           "this scope is never closed");
    return errors == 0;
}
