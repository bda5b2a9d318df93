/* One way through a routine, or several that have been merged. For use by execute.c. */
#ifndef QC_PROVE_CODE_PATH_H
#define QC_PROVE_CODE_PATH_H

#include "ir/sequence.h"

typedef struct {
    uint64_t offset;         /* of its next instruction */
    qc_sequence state;       /* whose log is not used */
    qc_term_list conditions; /* uniform bits, oldest first, which are all set exactly when it is taken */
    qc_term exit, target;    /* as in qc_execution, once it has finished */
} qc_path;

/* 1 bit: whether the path is taken. */
qc_term qc_path_taken(const qc_path *path);
/* The same for an effect with a guard of its own, and with that guard. */
qc_term qc_path_guard(const qc_path *path, qc_term guard);
/* A uniform bit, or a constant if the path's conditions plainly settle it. */
qc_term qc_path_settle(const qc_path *path, qc_term condition);

void qc_path_require(qc_path *path, qc_term condition);
qc_path *qc_path_copy(const qc_path *path);
/* Makes `into` stand for both. No input may take both. */
void qc_path_merge(qc_path *into, const qc_path *other);

#endif
