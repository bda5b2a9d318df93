/* A porter's table: the instructions of an ISA that has instances, each beside those of another vendor's ISA
 * that behave like it (docs/visa.md). */
#ifndef QC_RECORD_PORTING_H
#define QC_RECORD_PORTING_H

#include "record/comparison.h"

typedef struct {
    qc_comparison comparison; /* its counterexamples name the sources as the instance does */
    qc_strings sources;       /* the instance's sources, in the order that the other instruction takes them */
} qc_porting_row;

typedef struct {
    unsigned typed_side; /* which of a comparison's two names is the instance's */
    QC_LIST(qc_porting_row) rows;
} qc_porting_table;

#endif
