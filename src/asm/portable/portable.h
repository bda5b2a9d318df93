/* The decoder proper. This one code runs in qcode and in every built library, so it needs nothing but memcpy
 * and memset. All that it knows of an ISA is in tables, which hold no pointers and no padding, so that a
 * library can keep them as plain bytes. asm/table.h makes them from the manual and the corpus. */
#ifndef QC_ASM_PORTABLE_PORTABLE_H
#define QC_ASM_PORTABLE_PORTABLE_H

#include "ir/location.h"
#include "qcode/library.h"

/* ---- Source codes ---- */

/* An operand's code is the hardware's 9-bit source code, continued by these. */
enum { QC_CODE_NONE = -1, QC_CODE_VGPR = 256, QC_CODE_ACCVGPR = 512, QC_CODE_IMMEDIATE = 1024 };

typedef enum {
    QC_SOURCE_RESERVED,
    QC_SOURCE_SGPR,
    QC_SOURCE_NULL,
    QC_SOURCE_INTEGER,
    QC_SOURCE_FLOAT,
    QC_SOURCE_ADDRESS,
    QC_SOURCE_CONDITION,
    QC_SOURCE_LITERAL
} qc_source_kind;

/* What one code below QC_CODE_VGPR means. */
typedef struct {
    uint64_t value; /* the SGPR's number, the integer, the f64, the address or the qc_condition */
    uint32_t kind;  /* a qc_source_kind */
    uint32_t f16, bf16, f32;
} qc_source_code;

/* The operand that a code below QC_CODE_VGPR gives. A condition's value is left at 0. */
qc_operand qc_source_operand(const qc_source_code *source, uint32_t code, qc_operand_type type,
                             uint32_t literal);
uint32_t qc_condition_value(qc_condition condition, const qc_wave *wave, unsigned lanes);

/* Copies a part's instruction, and applies what depends on the wave: conditions as sources, and the VGPR
 * index. Gives QC_FAULT_OPERAND if the index leads out of a register file, and QC_ILLEGAL_INSTRUCTION if M0
 * parts the instruction's `tied_index_bits`. */
qc_status qc_prepare_part(const qc_decoded *decoded, unsigned part, const qc_wave *wave,
                          qc_instruction *instruction);

/* ---- Rules ---- */

#define QC_PROPERTIES(PROPERTY)                                                                              \
    PROPERTY(CODE)                                                                                           \
    PROPERTY(WORDS)   /* registers; 0 if the operand is unused */                                            \
    PROPERTY(HALF)    /* it is one value of at most 16 bits */                                               \
    PROPERTY(SCALAR)  /* it cannot be a VGPR */                                                              \
    PROPERTY(IS_F16)  /* whatever its signature says */                                                      \
    PROPERTY(REPEATS) /* an inline constant fills every element */

#define QC_SETTINGS(SETTING)                                                                                 \
    SETTING(M0_CODE)      /* the ISA's at first. If a rule moves it, the old code is the null register */    \
    SETTING(BRANCHES)     /* by DISTANCE */                                                                  \
    SETTING(DISTANCE)     /* in bytes, from the next instruction */                                          \
    SETTING(EXTRA_WORDS)  /* after the format's own */                                                       \
    SETTING(IS_PREFIX)    /* it only gives operands and fields to the next instruction */                    \
    SETTING(TAKES_PREFIX) /* it may follow a prefix */                                                       \
    SETTING(ILLEGAL)      /* it is no instruction after all */                                               \
    SETTING(READS_FLAGS)  /* this and the next two are as in qc_decoded */                                   \
    SETTING(RESERVED)                                                                                        \
    SETTING(TIED_INDEX_BITS)                                                                                 \
    SETTING(LANES)    /* the wave's size, for rules to read */                                               \
    SETTING(PREFIXED) /* whether it follows a prefix, for rules to read */

#define QC_PROPERTY_NAME(name) QC_PROPERTY_##name,
#define QC_SETTING_NAME(name) QC_SETTING_##name,
#define QC_FIELD_SLOT_NAME(name, member, type, bits, initial) QC_FIELD_SLOT_##name,
typedef enum { QC_PROPERTIES(QC_PROPERTY_NAME) QC_PROPERTY_COUNT } qc_property;
typedef enum { QC_SETTINGS(QC_SETTING_NAME) QC_SETTING_COUNT } qc_setting_name;
enum { QC_FIELDS(QC_FIELD_SLOT_NAME) QC_FIELD_SLOT_COUNT };

/* Rules write numbered slots: the properties of each operand, then the fields, then the settings. */
enum {
    QC_FIRST_FIELD_SLOT = QC_OPERAND_COUNT * QC_PROPERTY_COUNT,
    QC_FIRST_SETTING_SLOT = QC_FIRST_FIELD_SLOT + QC_FIELD_SLOT_COUNT,
    QC_SLOT_COUNT = QC_FIRST_SETTING_SLOT + QC_SETTING_COUNT
};

/* How many words rules can reach: those of the longest format, and one more. */
enum { QC_INSTRUCTION_WORDS = 9 };

typedef enum {
    QC_RULE_NUMBER,
    QC_RULE_BITS,           /* of the format's own words */
    QC_RULE_LITERAL_BITS,   /* of the next word, which then belongs to the instruction */
    QC_RULE_EXTENSION_BITS, /* of the next word, which then belongs to the instruction and is no literal */
    QC_RULE_SLOT,
    QC_RULE_SIGN_EXTEND,
    QC_RULE_EQUAL,
    QC_RULE_NOT_EQUAL,
    QC_RULE_LESS,
    QC_RULE_GREATER_EQUAL,
    QC_RULE_PLUS,
    QC_RULE_MINUS,
    QC_RULE_TIMES,
    QC_RULE_CHOICE,  /* first ? second : third */
    QC_RULE_ASSIGN,  /* gives `first` to a slot, and has its value */
    QC_RULE_SEQUENCE /* first, and then second */
} qc_rule_kind;

typedef struct {
    int64_t number;                /* a value, or a slot */
    uint32_t first, second, third; /* other nodes */
    uint16_t low;                  /* with `width`, the bits that are read or assigned */
    uint8_t width;                 /* 0 if it is unknown, or a whole slot is assigned */
    uint8_t kind;                  /* a qc_rule_kind */
} qc_rule_node;

/* ---- Instructions ---- */

typedef struct {
    uint32_t mask, value; /* the fixed bits, which are all in the first word */
    uint32_t words;
    uint32_t opcode_low, opcode_width;
    uint32_t opcode_top; /* 1 plus the place of the opcode's top bit, if it lies apart from the rest; or 0 */
    uint32_t first_opcode; /* in the tables' `opcodes` */
    uint32_t first_rule;   /* in the tables' `rules` */
    uint32_t partner;      /* 1 plus the format that decodes a second operation from the same bits, or 0 */
    uint32_t is_partner;
} qc_format_layout;

typedef struct {
    const qc_source_code *sources; /* by code */
    const qc_rule_node *nodes;
    const uint32_t *rules;           /* the first node of each */
    const qc_format_layout *formats; /* those with more fixed bits first */
    const uint32_t *opcodes;         /* for each value of each format's OP: 1 plus an opcode's number, or 0 */
    uint32_t format_count;
    uint32_t m0_code;
} qc_decode_tables;

/* What decoding needs of an opcode, in waves of one size. */
typedef struct {
    uint64_t rules; /* a bit for each of the format's rules that covers it */
    qc_operand_type operands[QC_OPERAND_COUNT];
    uint32_t halves;                 /* a bit for each operand that is one value of at most 16 bits */
    uint32_t skipped_by, indexed_by; /* as in qc_decoded */
} qc_shape;

typedef struct qc_code_reader qc_code_reader;
struct qc_code_reader {
    const qc_decode_tables *tables;
    unsigned lanes;
    /* Gives an opcode by its number, and its shape. */
    const qc_opcode *(*find_opcode)(const qc_code_reader *reader, uint32_t number, const qc_shape **shape);
};

/* Does what `decode` in qc_library says. */
qc_decode_status qc_read_instruction(const qc_code_reader *reader, const uint8_t *code, size_t size,
                                     size_t offset, qc_decoded *decoded);

#endif
