/* From an instruction's name to its entry. LLVM ends a mnemonic with _e32 for an instruction's first encoding
 * and _e64 for its last, and then with _dpp or _sdwa. Letter case never matters. */
#ifndef QC_ISA_MNEMONIC_H
#define QC_ISA_MNEMONIC_H

#include "isa/subject.h"

/* In upper case, and without those suffixes. */
const char *qc_bare_mnemonic(qc_arena *arena, const char *mnemonic);

/* The manual's entry for a name, with or without _e32 or _e64; or NULL. A bare name means the last encoding.
 */
const qc_entry *qc_isa_find(const qc_isa *isa, const char *op);
/* The same as qc_isa_find, with an error that suggests near names. */
const qc_entry *qc_isa_require(const qc_isa *isa, const char *op, qc_diagnostics *diagnostics);
/* The name by which qc_isa_find gives this entry. */
const char *qc_entry_mnemonic(qc_arena *arena, const qc_isa *isa, const qc_entry *entry);

/* The instruction that a mnemonic of assembly text means: by its name, by LLVM's other name for it, or among
 * those that the corpus adds. NULL if there is none. */
const qc_subject *qc_mnemonic_subject(qc_arena *arena, const qc_isa *isa, const char *mnemonic);

#endif
