/* The corpus's tables (docs/corpus.md): @table sections, whose lines are rows of words. */
#ifndef QC_ISA_TABLE_H
#define QC_ISA_TABLE_H

#include "isa/corpus.h"

/* name, name in the corpus, whether @isa may restrict it, columns, what a row looks like.
 *
 * The columns have a letter each: p a shell pattern, n a name (kept in upper case), h a SHA-256 (kept in
 * lower case), o operands or fields, f a field with an optional formula, b a bit of a buffer resource, w any
 * word. After `?` the rest may be left out, and before `*` a column repeats. */
#define QC_TABLES(TABLE)                                                                                     \
    TABLE(OPERANDS, "operands", true, "pp?o*", "FORMAT NAME [OPERAND...]")                                   \
    TABLE(ADDRESSES, "addresses", true, "ppwo*", "FORMAT NAME HELPERS PART...")                              \
    TABLE(SHORTHANDS, "shorthands", true, "ppw*", "FORMAT NAME PSEUDOCODE")                                  \
    TABLE(ALIASES, "aliases", true, "nn*", "NAME NAME...")                                                   \
    TABLE(MODIFIERS, "modifiers", true, "pp?f*", "FORMAT WORD [FIELD[=FORMULA]...]")                         \
    TABLE(OPERAND_MODIFIERS, "operand-modifiers", true, "ppf", "FORMAT OPERAND FIELD")                       \
    TABLE(PARTS, "parts", true, "w", "WORD")                                                                 \
    TABLE(INSTANCES, "instances", true, "pww*", "NAME SUFFIX TYPE...")                                       \
    TABLE(RESOURCE, "resource", true, "wbb", "NAME HIGH LOW")                                                \
    TABLE(SPELLINGS, "spellings", false, "n?n", "WORD [WORD]")                                               \
    TABLE(DISTINCTIONS, "distinctions", false, "n", "WORD")                                                  \
    TABLE(HEADINGS, "headings", false, "ppn", "HEADING NAME FORMAT")                                         \
    TABLE(MANUALS, "manuals", false, "whw", "ISA SHA256 ADDRESS")

enum { QC_RESOURCE_BITS = 128 };

#define QC_TABLE_NAME(name, text, by_isa, columns, form) QC_TABLE_##name,
typedef enum { QC_TABLES(QC_TABLE_NAME) QC_TABLE_COUNT } qc_table;

typedef QC_LIST(qc_strings) qc_rows;

/* Appends the rows of a text that holds nothing else. */
bool qc_rows_read(qc_arena *arena, qc_table table, const qc_source *source, qc_rows *rows,
                  qc_diagnostics *diagnostics);
/* Appends the rows of the @table sections among some: the user's first, and then in the order of the files.
 */
bool qc_tables_read(qc_arena *arena, const qc_sections *sections, qc_rows tables[static QC_TABLE_COUNT],
                    qc_diagnostics *diagnostics);
/* Reads a table that no ISA restricts, from the built-in corpus and a folder, which may be NULL. */
bool qc_table_load(qc_arena *arena, qc_table table, const char *corpus_folder, qc_rows *rows,
                   qc_diagnostics *diagnostics);

/* Finds the first row whose two patterns fit, and gives the words after them. `rest` is empty if none does.
 */
bool qc_rows_find(const qc_rows *rows, const char *first, const char *second, qc_strings *rest);

#endif
