/* AMDGPU assembly as LLVM writes it, read as text: it needs no assembler and no encoding tables. */
#ifndef QC_ASM_TEXT_H
#define QC_ASM_TEXT_H

#include "isa/mnemonic.h"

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

/* What follows each use of a directive such as ".amdgcn_target", without comments. */
qc_strings qc_assembly_directives(qc_arena *arena, const char *text, const char *name);
/* The first of those, or NULL. */
const char *qc_assembly_directive(qc_arena *arena, const char *text, const char *name);
/* The parts of a text's .amdgcn_target, if it has one: the GPU, and then features such as "xnack-". */
qc_strings qc_assembly_target_id(qc_arena *arena, const char *text);
/* The GPU that a text's .amdgcn_target names, or NULL. */
const char *qc_assembly_target(qc_arena *arena, const char *text);

#endif
