/* What qcode keeps of a manual: its instructions and encodings as printed, with no meaning attached yet.
 * An ISA file (docs/formats.md) is this structure as text. */
#ifndef QC_ISA_MANUAL_H
#define QC_ISA_MANUAL_H

#include "ast/ast.h"

enum {
    QC_ISA_FILE_VERSION = 2, /* the newest. A file is written in the oldest that can hold it */
    QC_LONGEST_INSTRUCTION_BITS = 256,
    QC_LONGEST_OPCODE_NAME = 100,
    QC_WIDEST_OPCODE = 12,
    QC_MOST_ENCODINGS = 1000,
    QC_MOST_FIELDS = 64,
    QC_MOST_ENTRY_WORDS = 64 /* of an entry's operands, of its type maps, and of the words of each */
};

/* Where in an entry a block in the code font stands. Whether it is pseudocode is decided by reading it. */
typedef enum {
    QC_BLOCK_CODE,    /* in the body of the entry */
    QC_BLOCK_NOTE,    /* under the entry's notes */
    QC_BLOCK_EXAMPLE, /* under the entry's functional examples */
} qc_block_role;

typedef struct {
    qc_block_role role;
    qc_source source; /* the text, with its relative indentation, and its place in the ISA file */
} qc_block;

typedef enum { QC_OPERAND_RESULT, QC_OPERAND_SOURCE, QC_OPERAND_FIELD } qc_operand_kind;

typedef struct {
    const char *name; /* as the manual spells it */
    qc_operand_kind kind;
    qc_strings words;        /* in lower case: the types that it may have, or a field's named values */
    const char *description; /* or "" */
    qc_type type;            /* in an instance (isa/instance.h), its one type; otherwise none */
} qc_entry_operand;

/* Any of these types of result may go with any of these types of source. */
typedef struct {
    qc_strings results, sources;
} qc_type_map;

/* What a manual declares of an instruction whose operands may have several types. */
typedef struct {
    const char *alias;  /* another name, or "" */
    const char *syntax; /* of its assembly, or "" */
    QC_LIST(qc_type_map) maps;
    qc_strings takes; /* such as "saturation" */
} qc_entry_form;

/* One heading of the instruction chapter. An instruction with two encodings has two entries. */
typedef struct {
    const char *name;   /* upper case */
    const char *format; /* from the section's heading: SOP2, VOP3, VOPDX, DS, GLOBAL, VBUFFER... */
    unsigned opcode;
    const char *section;     /* such as "16.7", or "" */
    unsigned page;           /* as printed, or 0 */
    const char *description; /* paragraphs, one on each line, or "" */
    const char *notes;       /* in the same form as the description */
    QC_LIST(qc_block) blocks;
    const struct qc_section *origin;    /* in a core model, the section that its text came from; or NULL */
    qc_dialect dialect;                 /* of its blocks */
    QC_LIST(qc_entry_operand) operands; /* none where the text alone shows them */
    qc_entry_form *form;                /* or NULL */
    const char *generic;                /* the name of the entry that this is an instance of, or NULL */
} qc_entry;

typedef struct {
    const char *name;
    unsigned high, low;      /* bit positions in the instruction */
    const char *description; /* or "" */
    bool fixed;              /* the table gives the value that the field must have */
    unsigned value;
} qc_field;

typedef struct {
    const char *name;
    unsigned opcode;
} qc_opcode_row;

/* One format of the microcode chapter, named as entries' formats are. Formats that share a table of fields
 * (VOPDX and VOPDY; FLAT, GLOBAL and SCRATCH) each have a copy, with their own fixed values. */
typedef struct {
    const char *name; /* as the chapter has it, in upper case: SOP2, VOP3SD, VOP3A, DPP16... */
    const char *section;
    unsigned page;
    const char *description; /* the prose around the tables, or "" */
    QC_LIST(qc_field) fields;
    QC_LIST(qc_opcode_row) opcodes;
} qc_encoding;

typedef struct {
    const char *name; /* what users call the ISA: "rdna3.5" */
    const char *like; /* the ISA whose bindings and float rules it takes; its own name by default */
    const char *title, *date;
    const char *sha256; /* of the imported file, or "" */
    qc_dialect dialect; /* of all its entries */
    QC_LIST(qc_entry) entries;
    QC_LIST(qc_encoding) encodings;
} qc_manual;

/* An entry's form, which is made if it has none. */
qc_entry_form *qc_form_of(qc_arena *arena, qc_entry *entry);
const char *qc_operand_kind_name(qc_operand_kind kind);

/* Reads the text of an ISA file, as qc_read_text gives it.
 * `path` is for diagnostics and the blocks' places. NULL on failure. */
qc_manual *qc_manual_read(qc_arena *arena, const char *path, const char *text, qc_diagnostics *diagnostics);
/* Appends the text of the manual's ISA file. */
void qc_manual_write(const qc_manual *manual, qc_text *out);

#endif
