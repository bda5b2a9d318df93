/* The syntax tree. It keeps all that printing needs: parentheses, semicolons, comments and the spelling
 * of literals. Checking fills in each expression's type. */
#ifndef QC_AST_AST_H
#define QC_AST_AST_H

#include "ast/type.h"
#include "base/diagnostic.h"

/* No path from a parsed body to a leaf has more statements and expressions than this, so walks may recurse.
 */
enum { QC_DEEPEST_TREE = 500 };

typedef struct qc_expression qc_expression;
typedef struct qc_statement qc_statement;
typedef QC_LIST(qc_expression *) qc_expressions;

typedef struct {
    const char *text; /* as written, with its slashes */
    bool own_line;    /* false if it follows code on the same line */
    bool blank_before;
} qc_comment;
typedef QC_LIST(qc_comment) qc_comments;

typedef struct {
    QC_LIST(qc_statement *) statements;
    qc_comments closing_comments; /* after the last statement */
} qc_body;

/* name, spelling, binding strength of the binary form (0 for none; higher binds tighter) */
#define QC_OPERATORS(OPERATOR)                                                                               \
    OPERATOR(LOGICAL_OR, "||", 1)                                                                            \
    OPERATOR(LOGICAL_AND, "&&", 2)                                                                           \
    OPERATOR(OR, "|", 3)                                                                                     \
    OPERATOR(XOR, "^", 4)                                                                                    \
    OPERATOR(AND, "&", 5)                                                                                    \
    OPERATOR(EQUAL, "==", 6)                                                                                 \
    OPERATOR(NOT_EQUAL, "!=", 6)                                                                             \
    OPERATOR(LESS_OR_GREATER, "<>", 6)                                                                       \
    OPERATOR(LESS, "<", 7)                                                                                   \
    OPERATOR(LESS_EQUAL, "<=", 7)                                                                            \
    OPERATOR(GREATER, ">", 7)                                                                                \
    OPERATOR(GREATER_EQUAL, ">=", 7)                                                                         \
    OPERATOR(SHIFT_LEFT, "<<", 8)                                                                            \
    OPERATOR(SHIFT_RIGHT, ">>", 8)                                                                           \
    OPERATOR(PLUS, "+", 9)                                                                                   \
    OPERATOR(MINUS, "-", 9)                                                                                  \
    OPERATOR(TIMES, "*", 10)                                                                                 \
    OPERATOR(DIVIDE, "/", 10)                                                                                \
    OPERATOR(REMAINDER, "%", 10)                                                                             \
    OPERATOR(POWER, "**", 11)                                                                                \
    OPERATOR(LOGICAL_NOT, "!", 0)                                                                            \
    OPERATOR(COMPLEMENT, "~", 0)

#define QC_OPERATOR_NAME(name, spelling, strength) QC_OPERATOR_##name,
typedef enum { QC_OPERATORS(QC_OPERATOR_NAME) } qc_operator;

typedef enum {
    QC_EXPRESSION_NUMBER,
    QC_EXPRESSION_STRING,
    QC_EXPRESSION_NAME,
    QC_EXPRESSION_GROUP,       /* (operand) */
    QC_EXPRESSION_UNARY,       /* + - ! ~ */
    QC_EXPRESSION_BINARY,      /* left op right */
    QC_EXPRESSION_CONDITIONAL, /* condition ? then : otherwise */
    QC_EXPRESSION_CALL,        /* name(arguments) */
    QC_EXPRESSION_CAST,        /* 32'U(operand) */
    QC_EXPRESSION_MEMBER,      /* base.u32, or base.FIELD */
    QC_EXPRESSION_INDEX,       /* base[first] */
    QC_EXPRESSION_SLICE,       /* base[first : second] */
    QC_EXPRESSION_PART,        /* base[first +: second] */
    QC_EXPRESSION_CONCATENATION,
    QC_EXPRESSION_LAMBDA,
} qc_expression_kind;

struct qc_expression {
    qc_expression_kind kind;
    qc_type type;
    unsigned height;      /* 1 for a leaf */
    qc_place place;       /* the whole expression */
    qc_comments comments; /* before its first token, inside a statement */
    union {
        struct {
            const char *spelling;
            qc_type type;
            const uint64_t *words; /* its bits, least significant word first, zero above the type's width */
        } number;
        const char *string; /* between the quotes */
        const char *name;
        qc_expression *group;
        struct {
            qc_operator operation;
            qc_expression *operand;
        } unary;
        struct {
            qc_operator operation;
            qc_expression *left, *right;
        } binary;
        struct {
            qc_expression *condition, *then, *otherwise;
        } conditional;
        struct {
            const char *name;
            qc_expressions arguments;
        } call;
        struct {
            qc_type type;
            qc_expression *operand;
            const char *spelling; /* of the type */
        } cast;
        struct {
            qc_expression *base;
            const char *name;
            qc_type type; /* that the name spells; QC_TYPE_NONE for a field */
        } member;
        struct {
            qc_expression *base, *first, *second;
        } subscript;
        qc_expressions parts; /* most significant first */
        struct {
            qc_strings parameters;
            qc_body body; /* its value is that of `return`, or of a closing expression statement */
        } lambda;
    };
};

typedef enum {
    QC_STATEMENT_EMPTY, /* a semicolon alone */
    QC_STATEMENT_EXPRESSION,
    QC_STATEMENT_ASSIGNMENT,
    QC_STATEMENT_DECLARATION,
    QC_STATEMENT_IF,
    QC_STATEMENT_FOR,
    QC_STATEMENT_WHILE,
    QC_STATEMENT_BREAK,
    QC_STATEMENT_RETURN,
    QC_STATEMENT_EVAL, /* eval "a formula" */
} qc_statement_kind;

typedef struct {
    qc_expression *condition; /* NULL for `else` */
    qc_place place;           /* of the keyword */
    qc_body body;
} qc_arm;

struct qc_statement {
    qc_statement_kind kind;
    qc_place place;       /* the whole statement */
    qc_comments comments; /* before it; the first may stand at the end of the line above */
    bool blank_before, semicolon;
    union {
        qc_expression *expression; /* of an expression, `return` or `eval` statement */
        struct {
            qc_expressions targets; /* several in a = b = value */
            bool compound;          /* += and its kin */
            qc_operator operation;
            qc_expression *value;
        } assignment;
        struct {
            const char *name;
            qc_type type;
            const char *spelling, *length_spelling; /* of the type, and of an array's length */
        } declaration;
        QC_LIST(qc_arm) arms;
        struct {
            const char *name;
            qc_expression *first, *last;
            qc_body body;
        } for_loop;
        struct {
            qc_expression *condition;
            qc_body body;
        } while_loop;
    };
};

const char *qc_operator_spelling(qc_operator operation);
unsigned qc_operator_strength(qc_operator operation);

/* Calls `visit` on every expression, each before those inside it, in the order of the text. */
typedef void qc_visitor(qc_expression *expression, void *context);
void qc_visit_body(const qc_body *body, qc_visitor *visit, void *context);
void qc_visit_expression(qc_expression *expression, qc_visitor *visit, void *context);

/* Whether two trees are the same, apart from places and checked types. */
bool qc_body_equal(const qc_body *a, const qc_body *b);

#endif
