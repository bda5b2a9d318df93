/* Native handlers as the back end of a runner. */
#ifndef QC_CODEGEN_BACK_END_H
#define QC_CODEGEN_BACK_END_H

#include "eval/runner.h"

extern const qc_back_end qc_native_back_end;

#endif
