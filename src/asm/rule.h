/* The rules of @encoding sections (docs/decoding.md): a small part of the pseudocode's syntax, run on plain
 * integers. A rule reads an instruction's bit fields and fills in slots, from which the operands are made. */
#ifndef QC_ASM_RULE_H
#define QC_ASM_RULE_H

#include "ast/ast.h"
#include "ir/location.h"
#include "isa/manual.h"

/* An operand's code is the hardware's 9-bit source code, continued by these. */
enum { QC_CODE_NONE = -1, QC_CODE_VGPR = 256, QC_CODE_ACCVGPR = 512, QC_CODE_IMMEDIATE = 1024 };

#define QC_PROPERTIES(PROPERTY)                                                                              \
    PROPERTY(CODE)                                                                                           \
    PROPERTY(WORDS)   /* registers; 0 if the operand is unused */                                            \
    PROPERTY(HALF)    /* it is one value of at most 16 bits */                                               \
    PROPERTY(SCALAR)  /* it cannot be a VGPR */                                                              \
    PROPERTY(IS_F16)  /* whatever its signature says */                                                      \
    PROPERTY(REPEATS) /* an inline constant fills every element */

#define QC_SETTINGS(SETTING)                                                                                 \
    SETTING(M0_CODE)      /* 124 or 125; the other is the null register */                                   \
    SETTING(BRANCHES)     /* by SIMM16 words from the next instruction */                                    \
    SETTING(EXTRA_WORDS)  /* after the format's own */                                                       \
    SETTING(IS_PREFIX)    /* it only gives operands and fields to the next instruction */                    \
    SETTING(TAKES_PREFIX) /* */                                                                              \
    SETTING(ILLEGAL)      /* */                                                                              \
    SETTING(READS_FLAGS)  /* it reads the exception flags, which arithmetic does not raise */                \
    SETTING(RESERVED)     /* its DPP or SDWA word has a control with no stated meaning */                    \
    SETTING(LANES)        /* this and the next are for rules to read */                                      \
    SETTING(PREFIXED)

#define QC_PROPERTY_NAME(name) QC_PROPERTY_##name,
#define QC_SETTING_NAME(name) QC_SETTING_##name,
typedef enum { QC_PROPERTIES(QC_PROPERTY_NAME) QC_PROPERTY_COUNT } qc_property;
typedef enum { QC_SETTINGS(QC_SETTING_NAME) QC_SETTING_COUNT } qc_setting_name;

enum { QC_INSTRUCTION_WORDS = QC_LONGEST_INSTRUCTION_BITS / 32 + 1 };

/* What rules read and write. */
typedef struct {
    uint32_t words[QC_INSTRUCTION_WORDS]; /* zero past the end of the code */
    bool extended;                        /* the word after the format's own was read as DPP or SDWA */
    int64_t operands[QC_OPERAND_COUNT][QC_PROPERTY_COUNT];
    int64_t fields[QC_LOCATION_COUNT];
    int64_t settings[QC_SETTING_COUNT];
} qc_slots;

typedef struct qc_decode_rule qc_decode_rule;

/* What the names in a rule are looked up in. */
typedef struct {
    const qc_encoding *encoding;
    unsigned words;          /* of the format, without a literal or an extension */
    const qc_manual *manual; /* for the extensions' fields */
} qc_rule_scope;

/* NULL, with a diagnostic, if the text is not a rule or names what the scope lacks. */
const qc_decode_rule *qc_rule_compile(qc_arena *arena, const qc_rule_scope *scope, const qc_body *body,
                                      qc_diagnostics *diagnostics);
void qc_rule_run(const qc_decode_rule *rule, qc_slots *slots);

/* NULL if there is no such field. Of two with one name, the later. */
const qc_field *qc_encoding_field(const qc_encoding *encoding, const char *name);
/* At most 32 bits, from the first QC_INSTRUCTION_WORDS - 1 words or from the whole of the last. */
uint32_t qc_instruction_bits(const uint32_t *words, unsigned low, unsigned width);

#endif
