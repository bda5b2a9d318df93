/* A file of pseudocode, or a corpus file, in the standard layout. */
#ifndef QC_ISA_FORMAT_FILE_H
#define QC_ISA_FORMAT_FILE_H

#include "base/diagnostic.h"

/* The round trip is checked first, so that output which replaces the file loses nothing. */
bool qc_format_file(const qc_source *file, qc_text *out, qc_diagnostics *diagnostics);

#endif
