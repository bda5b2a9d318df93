/* AMDGPU assembly as LLVM writes it, read as text: it needs no assembler and no encoding tables. What an
 * ISA's syntax is comes from corpus/assembly.txt. */
#ifndef QC_ASM_TEXT_H
#define QC_ASM_TEXT_H

#include "isa/subject.h"

/* One instruction, or one half of a dual one. */
typedef struct {
    const char *mnemonic;
    size_t start, end; /* the bytes of the line that it spans */
    qc_strings operands;
    qc_strings modifiers; /* what follows the last operand, such as "offset:16" and "clamp" */
} qc_operation_text;

typedef struct {
    QC_LIST(qc_operation_text) operations;
    bool takes_comment; /* the line does not end inside a block comment, or run on into the next */
} qc_assembly_line;

/* What the lines so far have left open. Start one as `{.arena = arena}`. */
typedef struct {
    qc_arena *arena;
    bool in_comment, in_metadata, is_listing;
    qc_strings macros;
} qc_assembly_reader;

/* Labels, directives, comments, macros and llvm-objdump's headings have no operations. */
qc_assembly_line qc_read_assembly_line(qc_assembly_reader *reader, const char *line);
/* The GPU that a text's .amdgcn_target names, or NULL. */
const char *qc_assembly_target(qc_arena *arena, const char *text);

/* The lines of corpus/assembly.txt, as words. */
typedef QC_LIST(qc_strings) qc_syntax;
qc_syntax qc_syntax_new(qc_arena *arena);
/* The words after the patterns of the first line of a kind that fits an instruction, or none. */
qc_strings qc_syntax_rule(const qc_syntax *syntax, const char *kind, const qc_subject *subject);

/* In upper case, and without _e32, _e64, _dpp or _sdwa. */
const char *qc_bare_mnemonic(qc_arena *arena, const char *mnemonic);
/* The instruction that a mnemonic means: by its name, by LLVM's other name for it, or among those that the
 * corpus adds. NULL if there is none. */
const qc_subject *qc_mnemonic_subject(qc_arena *arena, const qc_syntax *syntax, const qc_isa *isa,
                                      const char *mnemonic);

#endif
