/* The inside of a decoder: the manual's formats as the corpus corrects them, each with its rules and opcodes.
 */
#ifndef QC_ASM_TABLE_H
#define QC_ASM_TABLE_H

#include <stdatomic.h>

#include "asm/decode.h"
#include "asm/rule.h"

enum { QC_MOST_RULES = 64 };

/* What decoding needs of an operand's signature. */
typedef struct {
    qc_type element;
    uint8_t words;
    bool half, scalar;
} qc_operand_shape;

typedef struct {
    qc_operand_shape operands[QC_OPERAND_COUNT];
    uint64_t rules; /* a bit for each of the format's rules that covers the entry */
} qc_shape;

/* Finding a shape means checking the pseudocode, so it waits for the first use. */
typedef struct {
    const qc_entry *entry;
    atomic_int state;
    qc_shape shape;
} qc_opcode_slot;

typedef struct {
    const qc_section *section;
    const qc_decode_rule *rule;
} qc_format_rule;

typedef struct qc_format_table {
    qc_encoding encoding;
    unsigned words;
    uint32_t mask, value; /* the fixed bits, which are all in the first word */
    unsigned opcode_low, opcode_width;
    qc_opcode_slot **opcodes; /* by number */
    QC_LIST(qc_format_rule) rules;
    const struct qc_format_table *partner; /* decodes the second operation from the same bits */
    bool is_partner;
} qc_format_table;

struct qc_decoder {
    const qc_isa *isa;
    unsigned lanes;
    QC_LIST(qc_format_table) formats; /* those with more fixed bits first */
};

/* Safe to call from several threads. */
qc_shape qc_shape_of(const qc_decoder *decoder, const qc_format_table *format, qc_opcode_slot *opcode);

#endif
