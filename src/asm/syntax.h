/* Assembly text of another syntax than LLVM's, as the commands see it. Its instructions work on channels, and
 * their operands are vectors with an element for each. */
#ifndef QC_ASM_SYNTAX_H
#define QC_ASM_SYNTAX_H

#include "isa/isa.h"

typedef struct {
    const char *name;    /* as the pseudocode has it, in lower case */
    const char *text;    /* the whole operand */
    const char *element; /* what channel i has of it, such as "V3.d[2 * i]" */
    qc_type float_type;  /* of a float that is written as its bits; otherwise none */
    uint64_t bits;
} qc_vector_operand;

typedef struct {
    qc_place place;     /* of the mnemonic */
    unsigned last_line; /* from 1 */
    size_t code_length; /* of that line, up to its comments */
    const char *mnemonic;
    const qc_entry *entry; /* or NULL */
    bool is_exact;         /* the entry is the instance for the operands' types, and they all have names */
    QC_LIST(qc_vector_operand) operands;
    qc_vector_operand guard; /* what enables a channel; all zeros if there is none */
    qc_strings modifiers;    /* the mnemonic's suffixes that the entry's name lacks */
} qc_vector_operation;

/* The operation lasts only for the call, and so does what is put in `scratch`. */
typedef void qc_operation_visitor(qc_arena *scratch, const qc_vector_operation *operation, void *context);

/* A statement with an error is reported and left out, and the rest are still read. Each function returns
 * whether there was none. The text is as qc_bytes_to_text gives it. */
typedef struct {
    const char *isa;     /* the ISA of its instructions, unless the user names another */
    const char *comment; /* starts one that runs to the end of the line */
    /* Appends the text in the standard layout. It is printed from the tree, and checked to have lost no
     * token. */
    bool (*format)(const qc_source *source, qc_text *out, qc_diagnostics *diagnostics);
    bool (*read)(const qc_source *source, const qc_isa *isa, qc_operation_visitor *visit, void *context,
                 qc_diagnostics *diagnostics);
} qc_assembly_syntax;

/* The syntax that a file's name, the start of its text or the name of its ISA shows; or NULL. The last two
 * may be NULL. */
const qc_assembly_syntax *qc_assembly_syntax_of(const char *path, const char *text, const char *isa);

#endif
