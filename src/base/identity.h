/* What tells one build of qcode, and of the libraries that its results depend on, from another. */
#ifndef QC_BASE_IDENTITY_H
#define QC_BASE_IDENTITY_H

#include "base/text.h"

/* A hash of qcode's sources, compiler and flags, which the build makes. */
extern const char qc_build_digest[];

/* Appends bytes that change with qcode's sources and compiler, and with LLVM, Z3 and MPFR. They are the same
 * in every program and library of one build, whether or not it has loaded those, and whatever else it has. */
void qc_add_identity(qc_text *out);
/* Appends the build ID of the loaded library whose soname is the path's last part, or else of the file that
 * the loader would take: that one, unless LD_LIBRARY_PATH leads to another. */
void qc_add_library_identity(qc_text *out, const char *path);

#endif
