/* What the files of this folder share. cpus.c puts it all in the tables of host.h. */
#ifndef QC_CODEGEN_X86_X86_H
#define QC_CODEGEN_X86_X86_H

#include "codegen/host.h"

extern const qc_float_environment qc_x86_environment;
extern const qc_quiet_floats qc_avx512_quiet_floats;

qc_llvm qc_x86_to_half(qc_unit *unit, qc_llvm single, unsigned mode);

#endif
