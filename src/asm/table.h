/* The inside of a decoder: the manual's formats as the corpus corrects them, each with its rules and opcodes,
 * and the same again as the portable decoder's tables. */
#ifndef QC_ASM_TABLE_H
#define QC_ASM_TABLE_H

#include <stdatomic.h>

#include "asm/decode.h"
#include "asm/rule.h"
#include "lower/lower.h"

enum { QC_MOST_RULES = 64 };

typedef struct qc_format_table qc_format_table;

/* Finding a shape means checking the pseudocode, so it waits for the first use, as the operands' types do. */
typedef struct {
    qc_opcode opcode;
    const qc_entry *entry;
    const qc_format_table *format;
    unsigned field; /* the value of OP, which is the entry's opcode unless the corpus corrects that */
    atomic_int state;
    qc_shape shape;
} qc_opcode_slot;

struct qc_format_table {
    qc_encoding encoding;
    unsigned words;
    uint32_t mask, value;                          /* the fixed bits, which are all in the first word */
    unsigned opcode_low, opcode_width, opcode_top; /* as in qc_format_layout */
    qc_opcode_slot **opcodes;                      /* by the value of OP */
    qc_sections rules;                             /* those that have any text */
    size_t first_rule;                             /* where they start among the decoder's */
    const qc_format_table *partner;                /* decodes the second operation from the same bits */
    bool is_partner;
};

struct qc_decoder {
    const qc_isa *isa;
    unsigned lanes;
    QC_LIST(qc_format_table) formats; /* those with more fixed bits first */
    qc_decode_rules rules;
    QC_LIST(qc_opcode_slot *) opcodes; /* by the numbers that the tables give them */
    QC_LIST(uint32_t) opcode_numbers;  /* the tables' `opcodes` */
    qc_decode_tables tables;           /* which are the same for every wave size */
};

/* The format that holds one of the manual's entries, and the value of OP there. NULL if none does, or if
 * `decoder` is NULL. */
const qc_format_table *qc_format_holding(const qc_decoder *decoder, const qc_entry *entry, unsigned *number);

/* ---- Shapes ---- */

/* The public types of an entry's operands, in the order of QC_OPERANDS. */
void qc_operand_types(const qc_isa *isa, const qc_entry *entry, const qc_signature *signature,
                      qc_operand_type types[static QC_OPERAND_COUNT]);
void qc_set_operand_types(qc_opcode *opcode, const qc_operand_type types[static QC_OPERAND_COUNT]);

/* Works a shape out, for waves of any size that the ISA has. */
qc_shape qc_find_shape(const qc_decoder *decoder, const qc_opcode_slot *slot, unsigned lanes);
/* The shape in the decoder's waves, which the slot keeps. Safe to call from several threads. */
const qc_shape *qc_shape_of(const qc_decoder *decoder, qc_opcode_slot *slot);

#endif
