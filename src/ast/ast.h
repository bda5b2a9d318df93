/* The syntax tree. It keeps all that printing needs: parentheses, semicolons, comments and the spelling
 * of literals. Checking adds to each expression, and never changes what is printed. view.h shows every node
 * in one form. */
#ifndef QC_AST_AST_H
#define QC_AST_AST_H

#include "ast/type.h"
#include "base/diagnostic.h"

/* No path from a parsed body to a leaf has more statements and expressions than this, so walks may recurse.
 */
enum { QC_DEEPEST_TREE = 500 };

/* The two ways to write a tree: qcode's own (docs/language.md), and one like C (docs/visa.md). */
typedef enum { QC_DIALECT_PLAIN, QC_DIALECT_C } qc_dialect;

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
    qc_dialect dialect;
    bool braced; /* it stands in braces, which end the life of what it declares */
} qc_body;

enum { QC_IS_COMPARISON = 1, QC_IS_LOGICAL = 2, QC_IS_SHIFT = 4 };

/* name, spelling, binding strength of the binary form (0 for none; higher binds tighter), flags */
#define QC_OPERATORS(OPERATOR)                                                                               \
    OPERATOR(LOGICAL_OR, "||", 1, QC_IS_LOGICAL)                                                             \
    OPERATOR(LOGICAL_AND, "&&", 2, QC_IS_LOGICAL)                                                            \
    OPERATOR(OR, "|", 3, 0)                                                                                  \
    OPERATOR(XOR, "^", 4, 0)                                                                                 \
    OPERATOR(AND, "&", 5, 0)                                                                                 \
    OPERATOR(EQUAL, "==", 6, QC_IS_COMPARISON)                                                               \
    OPERATOR(NOT_EQUAL, "!=", 6, QC_IS_COMPARISON)                                                           \
    OPERATOR(LESS_OR_GREATER, "<>", 6, QC_IS_COMPARISON)                                                     \
    OPERATOR(LESS, "<", 7, QC_IS_COMPARISON)                                                                 \
    OPERATOR(LESS_EQUAL, "<=", 7, QC_IS_COMPARISON)                                                          \
    OPERATOR(GREATER, ">", 7, QC_IS_COMPARISON)                                                              \
    OPERATOR(GREATER_EQUAL, ">=", 7, QC_IS_COMPARISON)                                                       \
    OPERATOR(SHIFT_LEFT, "<<", 8, QC_IS_SHIFT)                                                               \
    OPERATOR(SHIFT_RIGHT, ">>", 8, QC_IS_SHIFT)                                                              \
    OPERATOR(PLUS, "+", 9, 0)                                                                                \
    OPERATOR(MINUS, "-", 9, 0)                                                                               \
    OPERATOR(TIMES, "*", 10, 0)                                                                              \
    OPERATOR(DIVIDE, "/", 10, 0)                                                                             \
    OPERATOR(REMAINDER, "%", 10, 0)                                                                          \
    OPERATOR(POWER, "**", 11, 0)                                                                             \
    OPERATOR(LOGICAL_NOT, "!", 0, 0)                                                                         \
    OPERATOR(COMPLEMENT, "~", 0, 0)

#define QC_OPERATOR_NAME(name, spelling, strength, flags) QC_OPERATOR_##name,
typedef enum { QC_OPERATORS(QC_OPERATOR_NAME) } qc_operator;

/* name, the word that users see */
#define QC_EXPRESSION_KINDS(KIND)                                                                            \
    KIND(NUMBER, "number")                                                                                   \
    KIND(STRING, "string")                                                                                   \
    KIND(NAME, "name")                                                                                       \
    KIND(GROUP, "group")             /* (operand) */                                                         \
    KIND(UNARY, "unary")             /* + - ! ~ */                                                           \
    KIND(BINARY, "binary")           /* left op right */                                                     \
    KIND(CONDITIONAL, "conditional") /* condition ? then : otherwise */                                      \
    KIND(CALL, "call")               /* name(arguments) */                                                   \
    KIND(CAST, "cast")               /* 32'U(operand) */                                                     \
    KIND(MEMBER, "member")           /* base.u32, or base.FIELD */                                           \
    KIND(INDEX, "index")             /* base[first] */                                                       \
    KIND(SLICE, "slice")             /* base[first : second] */                                              \
    KIND(PART, "part")               /* base[first +: second] */                                             \
    KIND(CONCATENATION, "concatenation")                                                                     \
    KIND(LAMBDA, "lambda")

#define QC_EXPRESSION_KIND_NAME(name, word) QC_EXPRESSION_##name,
typedef enum { QC_EXPRESSION_KINDS(QC_EXPRESSION_KIND_NAME) } qc_expression_kind;

/* What typing found of an expression. */
typedef enum {
    QC_UNREACHED, /* it is never run, or the tree has not been typed */
    QC_TYPED,
    QC_GENERIC, /* its type differs between the passes of a loop or the calls of a lambda */
} qc_typing;

/* How a call is written. The C dialect has operators whose meaning is a helper's. */
typedef enum {
    QC_CALL_LISTED,  /* name(arguments) */
    QC_CALL_WORD,    /* name */
    QC_CALL_INFIX,   /* a name b */
    QC_CALL_TEST,    /* a is odd, which calls is_odd */
    QC_CALL_POINTEE, /* *a */
    QC_CALL_ADDRESS, /* &a */
} qc_call_form;

struct qc_expression {
    qc_expression_kind kind;
    qc_dialect dialect;
    qc_typing typing;
    qc_type type; /* if generic, that of the last run */
    const char
        *respelt;    /* of a name or a call: the defined name, in another letter case, that it is read as */
    unsigned height; /* 1 for a leaf */
    qc_place place;  /* the whole expression */
    qc_comments comments; /* before its first token, inside a statement */
    union {
        struct {
            const char *spelling;
            qc_type type;
            const uint64_t *words; /* its bits, least significant word first, zero above the type's width */
            bool lacks_prefix;     /* it is hexadecimal, and has no 0x */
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
            qc_call_form form;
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
            bool after_comma; /* it shares its base's brackets, as in base[a, b] */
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

/* ++ and --, which are compound assignments of 1. */
typedef enum { QC_NO_STEP, QC_STEP_BEFORE, QC_STEP_AFTER } qc_step_form;

struct qc_statement {
    qc_statement_kind kind;
    qc_dialect dialect;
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
            qc_step_form step;
        } assignment;
        struct {
            const char *name;
            qc_type type;
            const char *spelling, *length_spelling; /* of the type, and of an array's length */
            qc_expression *value;                   /* or NULL */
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
            bool is_for;                /* C's for (start; condition; step) */
            qc_statement *start, *step; /* either may be NULL */
        } while_loop;
    };
};

const char *qc_operator_spelling(qc_operator operation);
unsigned qc_operator_strength(qc_operator operation);
bool qc_operator_is(qc_operator operation, unsigned flags);

/* Whether it is an index, a slice or a part. */
bool qc_is_subscript(const qc_expression *expression);
/* Whether it is base.FIELD, and no view as a type. */
bool qc_is_field(const qc_expression *expression);
/* Where a member or a subscript keeps what it is applied to; or NULL for any other expression. */
qc_expression **qc_base_of(qc_expression *expression);
/* The name that a name stands for once it is checked. */
const char *qc_name_meant(const qc_expression *name);
/* Its type's name, "generic" or "unreached". */
const char *qc_typing_name(qc_arena *arena, const qc_expression *expression);

/* Calls `visit` on every expression, each before those inside it, in the order of the text. */
typedef void qc_visitor(qc_expression *expression, void *context);
void qc_visit_body(const qc_body *body, qc_visitor *visit, void *context);
void qc_visit_expression(qc_expression *expression, qc_visitor *visit, void *context);

/* Calls `visit` on every statement, each before those inside it. It does not enter lambdas. */
typedef void qc_statement_visitor(const qc_statement *statement, void *context);
void qc_visit_statements(const qc_body *body, qc_statement_visitor *visit, void *context);

/* What one lane does in a text of the C dialect: the inside of a lone `for`, and of a lone `if` in that. Any
 * other body is returned as it is. */
const qc_body *qc_lane_body(const qc_body *body);

/* Whether two trees are the same, apart from places and what checking adds. */
bool qc_body_equal(const qc_body *a, const qc_body *b);

#endif
