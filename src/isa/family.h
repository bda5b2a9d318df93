/* Families (docs/models.md): one text and one description for all the instructions that a pattern names. */
#ifndef QC_ISA_FAMILY_H
#define QC_ISA_FAMILY_H

#include "isa/isa.h"

enum { QC_MOST_FAMILY_CHOICES = 9, QC_MOST_FAMILY_NAMES = 10000, QC_LONGEST_FAMILY_TEXT = 1 << 20 };

/* Gives each entry that has no blocks the text, description and origin of its family among the ISA's
 * sections. An entry that no family names is left as it is. */
bool qc_apply_families(qc_arena *arena, const qc_isa *isa, qc_entry *entries, size_t count,
                       qc_diagnostics *diagnostics);

#endif
