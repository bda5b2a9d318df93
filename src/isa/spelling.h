/* Instruction names across generations, by the tables of corpus/tables/spellings.qc. These hold for every
 * ISA, so any that was opened with the same corpus serves. */
#ifndef QC_ISA_SPELLING_H
#define QC_ISA_SPELLING_H

#include "isa/isa.h"

/* A name with each word in its one common spelling. */
const char *qc_common_spelling(qc_arena *arena, const qc_isa *isa, const char *name);
/* Whether one name has a word that marks another kind of instruction, and the other lacks it. */
bool qc_names_differ_in_kind(const qc_isa *isa, const char *a, const char *b);

#endif
