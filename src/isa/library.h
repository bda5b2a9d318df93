/* The user's library of imported ISAs. Names are kept in lower case and found in any case. */
#ifndef QC_ISA_LIBRARY_H
#define QC_ISA_LIBRARY_H

#include "base/home.h"
#include "isa/manual.h"

/* The names of the imported ISAs, sorted. */
qc_strings qc_library_names(qc_arena *arena);
/* The ISA file of an imported ISA, or NULL if there is none of that name. */
const char *qc_library_find(qc_arena *arena, const char *name);

/* Whether an ISA may be imported under this name: it is safe as a file name and not a core model's. */
bool qc_library_check_name(const char *name, qc_diagnostics *diagnostics);
/* Whether storing a manual would lose nothing: its name is free, or is that of the same manual or of a part
 * of it. */
bool qc_library_check_replacement(qc_arena *arena, const qc_manual *manual, qc_diagnostics *diagnostics);
/* Writes the manual's ISA file in one step, replacing any of that name. Returns its path, or NULL. */
const char *qc_library_store(qc_arena *arena, const qc_manual *manual, qc_diagnostics *diagnostics);

#endif
