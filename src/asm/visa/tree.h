/* One statement of vISA assembly. Words and numbers keep their spelling. */
#ifndef QC_ASM_VISA_TREE_H
#define QC_ASM_VISA_TREE_H

#include "base/diagnostic.h"

typedef struct qc_visa_expression qc_visa_expression;
typedef QC_LIST(qc_visa_expression *) qc_visa_expressions;

typedef enum {
    QC_VISA_NUMBER,
    QC_VISA_TEXT,     /* a string, with its quotes */
    QC_VISA_VARIABLE, /* V1, V1(0,2), V1.32 or V1.(8*4); also a label or a word such as dword */
    QC_VISA_GROUP,
    QC_VISA_UNARY,
    QC_VISA_BINARY,
    QC_VISA_CONDITIONAL,
} qc_visa_expression_kind;

struct qc_visa_expression {
    qc_visa_expression_kind kind;
    qc_place place;            /* of its first token */
    const char *word;          /* the number, string, name or operator */
    qc_visa_expressions parts; /* an operator's operands, or a variable's subscripts */
    const char *offset;        /* of a variable, with its dot; or NULL */
    qc_visa_expression *group; /* the offset that follows a dot alone, or NULL */
};

/* <vertical;width,horizontal>, <width,horizontal> or <horizontal>. What it lacks is NULL. */
typedef struct {
    qc_visa_expression *vertical, *width, *horizontal;
} qc_visa_region;

typedef enum {
    QC_VISA_DIRECT,     /* a variable: P1, V1.0, V1(0,0)<1;1,0>, V1:d32 */
    QC_VISA_INDIRECT,   /* r[A0(0),4]<1,0>:d */
    QC_VISA_IMMEDIATE,  /* 0x10:ud, or a number or a string with no type */
    QC_VISA_ADDRESS_OF, /* &V1[64] */
    QC_VISA_MEMORY,     /* flat[V1+0x10]:a64, bti(0x1)[V1]:a32 */
    QC_VISA_LIST,       /* (L1, L2) */
} qc_visa_operand_kind;

typedef struct qc_visa_operand qc_visa_operand;
typedef QC_LIST(qc_visa_operand *) qc_visa_operands;

struct qc_visa_operand {
    qc_visa_operand_kind kind;
    qc_place place;
    const char *modifier;        /* "-", "abs", "-abs", "~" or NULL */
    qc_visa_expression *value;   /* the variable, the literal, or what stands before the brackets; or NULL */
    qc_visa_expressions address; /* in the brackets */
    qc_visa_region region;
    const char *type;          /* or a message's shape, without the colon; or NULL */
    qc_visa_expression *bytes; /* after a slash, or NULL */
    qc_visa_operands items;    /* of a list */
};

typedef struct qc_visa_attribute qc_visa_attribute;
typedef QC_LIST(qc_visa_attribute *) qc_visa_attributes;

/* key, key=, key=value, alias=<value, offset> or attrs={inner} */
struct qc_visa_attribute {
    const char *key;
    qc_place place;
    bool has_equals;
    qc_visa_expression *value, *offset;
    qc_visa_attributes inner;
};

typedef struct {
    const char *name;
    qc_visa_expression *subject; /* the name, string or version after it; or NULL */
    qc_visa_attributes attributes;
} qc_visa_directive;

typedef struct {
    const char *predicate; /* or NULL */
    bool is_negated;
    const char *control;     /* ".any", ".all" or NULL */
    const char *mnemonic;    /* with its suffixes: "cmp.lt" */
    qc_place place;          /* of the mnemonic */
    const char *mask, *size; /* each may be NULL */
    qc_visa_operands operands;
} qc_visa_instruction;

typedef enum {
    QC_VISA_EMPTY, /* a blank line, or comments alone */
    QC_VISA_DIRECTIVE,
    QC_VISA_PLACE, /* a label */
    QC_VISA_INSTRUCTION,
    QC_VISA_OPEN_SCOPE,
    QC_VISA_CLOSE_SCOPE,
} qc_visa_statement_kind;

typedef struct {
    qc_visa_statement_kind kind;
    unsigned depth; /* of the scopes around it */
    bool is_indented;
    qc_strings comments; /* all that stand on its lines */
    unsigned last_line;  /* from 1 */
    size_t code_length;  /* of that line, up to its last token */
    union {
        qc_visa_directive directive;
        const char *label; /* with its colon */
        qc_visa_instruction instruction;
    };
} qc_visa_statement;

/* NULL if the directive has none of that key. */
const qc_visa_attribute *qc_visa_attribute_of(const qc_visa_directive *directive, const char *key);

/* The statement lasts only for the call, and so does what is put in `scratch`. */
typedef void qc_visa_visitor(qc_arena *scratch, const qc_visa_statement *statement, void *context);

/* Visits each statement that has no error, and returns whether that was all of them. */
bool qc_parse_visa(const qc_source *source, qc_visa_visitor *visit, void *context,
                   qc_diagnostics *diagnostics);

/* Parsing the print gives the same tree. A statement ends with its line. */
void qc_print_visa_statement(const qc_visa_statement *statement, qc_text *out);
void qc_print_visa_operand(const qc_visa_operand *operand, qc_text *out);
void qc_print_visa_expression(const qc_visa_expression *expression, qc_text *out);

#endif
