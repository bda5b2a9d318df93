/* Loads and stores a run of records, each of which is one lane's 2 or 4 words. The shuffles are spelt out,
 * since LLVM makes several times as many of one large transposition. */
#ifndef QC_CODEGEN_RECORDS_H
#define QC_CODEGEN_RECORDS_H

#include "codegen/values.h"

/* `members` has `count` vectors of i32, each of `lanes`, which is a power of two from 8 up. */
void qc_load_records(qc_unit *unit, qc_llvm start, unsigned lanes, unsigned count, qc_llvm *members);
void qc_store_records(qc_unit *unit, qc_llvm start, unsigned lanes, unsigned count, const qc_llvm *members);

#endif
