/* Tells pseudocode from the other things that the manuals set in the code font (docs/syntax.md).
 *
 * Failing to parse is no evidence, since pseudocode with a typo does that too. So each other notation needs
 * marks of its own, more of them than one slip can make, and most are ruled out by any token that only
 * pseudocode has. The text is read once, line by line, to count the marks. */
#include <ctype.h>
#include <string.h>

#include "parse/parse.h"
#include "parse/rules.h"

typedef struct {
    unsigned lines, tokens;
    unsigned instructions;  /* lines such as  v_op v0, v1  */
    unsigned mappings;      /* lines such as  OP(1) => 2  */
    unsigned conditions;    /* lines that compare and do nothing */
    unsigned dimensions;    /* 4x8) */
    unsigned c_marks;       /* ) {   for (   ++ */
    unsigned informalities; /* each kind counts once on a line */
    bool full_stop, sentence, formal;
} marks;

typedef struct {
    const qc_token *tokens; /* without the comment */
    size_t count;
} line;

static bool touches(const qc_token *a, const qc_token *b) {
    return a->text + a->length == b->text;
}

static bool is_word(const qc_token *token) {
    return token->kind == QC_TOKEN_NAME || token->kind == QC_TOKEN_INTEGER || token->kind == QC_TOKEN_FLOAT;
}

static bool is_operator(const qc_token *token, qc_operator operation) {
    return token->kind == QC_TOKEN_OPERATOR && token->operation == operation;
}

static bool is_assignment(const qc_token *token) {
    return token->kind == QC_TOKEN_ASSIGN || token->kind == QC_TOKEN_COMPOUND_ASSIGN;
}

static bool has_character(const qc_token *token, int (*test)(int)) {
    for (size_t i = 0; i < token->length; i++)
        if (test((unsigned char)token->text[i]))
            return true;
    return false;
}

/* A type, a typed integer, or a keyword that neither C nor an outline uses. */
static bool is_formal(qc_arena *arena, const qc_token *before, const qc_token *token) {
    qc_type type;
    switch (token->kind) {
    case QC_TOKEN_TYPE:
    case QC_TOKEN_THEN:
    case QC_TOKEN_DECLARE:
    case QC_TOKEN_LAMBDA:
    case QC_TOKEN_EVAL: return true;
    case QC_TOKEN_INTEGER:
    case QC_TOKEN_FLOAT:
        return memchr(token->text, '\'', token->length) || strchr("UL", token->text[token->length - 1]);
    case QC_TOKEN_NAME:
        return before->kind == QC_TOKEN_DOT &&
               qc_type_from_suffix(qc_substring(arena, token->text, token->length), &type);
    default: return false;
    }
}

static bool is_dimension(const qc_token *token) {
    size_t rows = strspn(token->text, "0123456789");
    return token->kind == QC_TOKEN_BAD_NUMBER && token->text[rows] == 'x' &&
           rows + 1 + strspn(token->text + rows + 1, "0123456789") == token->length;
}

static bool is_c_mark(const qc_token *before, const qc_token *token) {
    return (before->kind == QC_TOKEN_CLOSE_PARENTHESIS && token->kind == QC_TOKEN_OPEN_BRACE) ||
           (before->kind == QC_TOKEN_FOR && token->kind == QC_TOKEN_OPEN_PARENTHESIS) ||
           (before->kind == QC_TOKEN_SEMICOLON && token->kind == QC_TOKEN_CLOSE_BRACE) ||
           (is_operator(before, QC_OPERATOR_PLUS) && is_operator(token, QC_OPERATOR_PLUS));
}

static bool is_full_stop(const qc_token *before, const qc_token *token) {
    return token->kind == QC_TOKEN_DOT && touches(before, token) &&
           (!token->text[1] || isspace((unsigned char)token->text[1]));
}

/* Whether a dot after this token is more likely to have lost its suffix than to end a sentence: the manuals'
 * operands and temporaries are named in one letter case. */
static bool takes_suffix(const qc_token *token) {
    return token->kind == QC_TOKEN_CLOSE_BRACKET ||
           (token->kind == QC_TOKEN_NAME &&
            !(has_character(token, islower) && has_character(token, isupper)));
}

static int bracket_step(const qc_token *token) {
    qc_token_kind kind = token->kind;
    return (kind == QC_TOKEN_OPEN_PARENTHESIS || kind == QC_TOKEN_OPEN_BRACKET ||
            kind == QC_TOKEN_OPEN_BRACE) -
           (kind == QC_TOKEN_CLOSE_PARENTHESIS || kind == QC_TOKEN_CLOSE_BRACKET ||
            kind == QC_TOKEN_CLOSE_BRACE);
}

/* Words side by side, a comma outside brackets, a label, and a call that is assigned to. */
static unsigned count_informalities(line l) {
    unsigned adjacent = 0;
    bool comma = false, colon = false, takes_colon = false, assigned_call = false;
    int depth = bracket_step(l.tokens);
    for (const qc_token *token = l.tokens + 1; token < l.tokens + l.count; token++) {
        const qc_token *before = token - 1;
        depth += bracket_step(token);
        adjacent += is_word(before) && is_word(token);
        takes_colon |= before->kind == QC_TOKEN_QUESTION || qc_token_is_keyword(before);
        comma |= !depth && token->kind == QC_TOKEN_COMMA;
        colon |= !depth && token->kind == QC_TOKEN_COLON && !takes_colon;
        assigned_call |= before->kind == QC_TOKEN_CLOSE_PARENTHESIS && is_assignment(token);
    }
    if (l.tokens->kind == QC_TOKEN_FOR) /* whose `i in 0` is three words */
        return 0;
    /* One slip can put two pairs of words side by side; three are prose. */
    return (adjacent > 2 ? 2U : adjacent > 0) + (!depth && (comma || colon)) + assigned_call;
}

/* A lower-case mnemonic with an underscore, then nothing or a space and operands. */
static bool is_instruction(line l) {
    const qc_token *first = l.tokens, *second = first + 1;
    if (first->kind != QC_TOKEN_NAME || !memchr(first->text, '_', first->length) ||
        has_character(first, isupper))
        return false;
    int depth = 0;
    for (size_t i = 0; i < l.count; i++) {
        if (is_assignment(&l.tokens[i]))
            return false;
        depth += bracket_step(&l.tokens[i]);
    }
    return l.count == 1 ||
           (!depth && (is_word(second) || second->kind == QC_TOKEN_OPEN_BRACE) && !touches(first, second));
}

static bool is_mapping(line l) {
    for (size_t i = 3; i + 1 < l.count; i++)
        if (l.tokens[i].kind == QC_TOKEN_ASSIGN)
            return l.tokens[1].kind == QC_TOKEN_OPEN_PARENTHESIS &&
                   l.tokens[i - 1].kind == QC_TOKEN_CLOSE_PARENTHESIS && l.tokens[i].text[1] == '>';
    return false;
}

static bool is_condition(line l) {
    if (l.count < 3 || l.tokens[0].kind != QC_TOKEN_NAME || l.tokens[1].kind != QC_TOKEN_OPERATOR)
        return false;
    for (size_t i = 0; i < l.count; i++)
        if (is_assignment(&l.tokens[i]) || l.tokens[i].kind == QC_TOKEN_SEMICOLON)
            return false;
    return qc_operator_is(l.tokens[1].operation, QC_IS_COMPARISON);
}

static void mark_line(marks *found, line l) {
    if (!l.count)
        return;
    found->lines++;
    found->instructions += is_instruction(l);
    found->mappings += is_mapping(l);
    found->conditions += is_condition(l);
    found->informalities += count_informalities(l);
}

static marks find_marks(qc_arena *arena, const qc_source *source) {
    marks found = {0};
    QC_LIST(qc_token) tokens = {0};
    qc_lexer lexer = qc_lexer_start(arena, source);
    qc_token before = {.text = ""};
    for (qc_token token; (token = qc_lexer_next(&lexer)).kind != QC_TOKEN_END;) {
        if (token.line_breaks) {
            mark_line(&found, (line){tokens.items, tokens.count});
            tokens.count = 0;
        }
        if (token.kind == QC_TOKEN_COMMENT)
            continue;
        QC_PUSH(arena, &tokens, token);
        found.tokens++;
        found.dimensions += is_dimension(&before) && token.kind == QC_TOKEN_CLOSE_PARENTHESIS;
        found.c_marks += is_c_mark(&before, &token);
        found.full_stop |= is_full_stop(&before, &token);
        found.sentence |= is_full_stop(&before, &token) && !takes_suffix(&before);
        found.formal |= is_formal(arena, &before, &token);
        before = token;
    }
    mark_line(&found, (line){tokens.items, tokens.count});
    return found;
}

static qc_notation judge(const marks *found) {
    if (found->dimensions >= 2 || found->mappings * 2 > found->lines)
        return QC_NOTATION_FORMULA;
    if (found->conditions == found->lines && (found->lines >= 2 || found->full_stop))
        return QC_NOTATION_FORMULA;
    if (found->formal)
        return QC_NOTATION_PSEUDOCODE;
    if (found->instructions * 2 > found->lines)
        return QC_NOTATION_ASSEMBLY;
    if (found->c_marks >= 2)
        return QC_NOTATION_C;
    return found->informalities >= 2 || found->sentence ? QC_NOTATION_SKETCH : QC_NOTATION_PSEUDOCODE;
}

qc_notation qc_notation_of(const char *text) {
    if (strnlen(text, QC_LONGEST_TEXT + 1) > QC_LONGEST_TEXT)
        return QC_NOTATION_PSEUDOCODE; /* for the parser to refuse */
    qc_arena *arena = qc_arena_new();
    qc_source source = {.text = text};
    marks found = find_marks(arena, &source);
    qc_notation notation = judge(&found);
    /* What parses is pseudocode, except for a mnemonic alone, which would parse as a name. */
    if (notation != QC_NOTATION_PSEUDOCODE && found.tokens > 1 &&
        qc_parse(arena, &source, &(qc_diagnostics){.arena = arena}))
        notation = QC_NOTATION_PSEUDOCODE;
    qc_arena_free(arena);
    return notation;
}

qc_notation qc_notation_in(qc_dialect dialect, const char *text) {
    return dialect == QC_DIALECT_C ? qc_c_notation_of(text) : qc_notation_of(text);
}

const char *qc_notation_name(qc_notation notation) {
    switch (notation) {
    case QC_NOTATION_PSEUDOCODE: break;
    case QC_NOTATION_FORMULA: return "formula";
    case QC_NOTATION_C: return "C";
    case QC_NOTATION_ASSEMBLY: return "assembly";
    case QC_NOTATION_SKETCH: return "sketch";
    case QC_NOTATION_PROSE: return "prose";
    }
    return "pseudocode";
}
