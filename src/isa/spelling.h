/* Instruction names across generations, by corpus/spellings.txt. */
#ifndef QC_ISA_SPELLING_H
#define QC_ISA_SPELLING_H

#include "base/text.h"

typedef struct qc_spellings qc_spellings;

const qc_spellings *qc_spellings_new(qc_arena *arena);
/* A name with each word in its one common spelling. */
const char *qc_common_spelling(qc_arena *arena, const qc_spellings *spellings, const char *name);
/* Whether one name has a word that marks another kind of instruction, and the other lacks it. */
bool qc_names_differ_in_kind(const qc_spellings *spellings, const char *a, const char *b);

#endif
