/* The rules of @encoding sections (docs/decoding.md): a small part of the pseudocode's syntax, compiled for
 * the portable decoder. A rule reads an instruction's bit fields and fills in slots, from which the operands
 * are made. */
#ifndef QC_ASM_RULE_H
#define QC_ASM_RULE_H

#include "asm/portable/portable.h"
#include "isa/isa.h"

/* All the rules of a decoder. */
typedef struct {
    QC_LIST(qc_rule_node) nodes;
    QC_LIST(uint32_t) roots;                 /* the first node of each rule */
    QC_LIST(const qc_encoding *) extensions; /* the tables, such as DPP's, whose fields they read */
} qc_decode_rules;

/* What the names in a rule are looked up in. */
typedef struct {
    const qc_encoding *encoding;
    unsigned words;    /* of the format, without a literal or an extension */
    const qc_isa *isa; /* for the extensions' fields, and for numbers that the corpus defines */
} qc_rule_scope;

/* Fails if the text is not a rule, or names what the scope lacks. */
bool qc_add_rule(qc_arena *arena, qc_decode_rules *rules, const qc_rule_scope *scope, const qc_body *body,
                 qc_diagnostics *diagnostics);

/* NULL if there is no such field. Of two with one name, the later. */
const qc_field *qc_encoding_field(const qc_encoding *encoding, const char *name);

#endif
