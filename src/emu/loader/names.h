/* C++ names: as symbols have them, as people read them, and as people type them. */
#ifndef QC_EMU_LOADER_NAMES_H
#define QC_EMU_LOADER_NAMES_H

#include "base/text.h"

/* "ns::fill<int>(int*)". A symbol that is not mangled, or is past the limits, is returned as it is. */
const char *qc_demangle(qc_arena *arena, const char *symbol);

typedef enum {
    QC_NAME_OTHER,
    QC_NAME_PART,  /* without its parameters, its template's arguments or its outer namespaces */
    QC_NAME_WHOLE, /* the symbol itself, or all that qc_demangle gives */
} qc_name_match;

/* How a name that a user typed fits a symbol. Spaces do not count. */
qc_name_match qc_match_name(const char *typed, const char *symbol);

#endif
