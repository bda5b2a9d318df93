/* The inside of qc_emit_program: terms (terms.c), accesses (accesses.c) and their order (emit.c). */
#ifndef QC_CODEGEN_EMITTER_H
#define QC_CODEGEN_EMITTER_H

#include "codegen/emit.h"
#include "codegen/host.h"

typedef struct {
    qc_llvm raw;   /* right, except that a NaN may be any NaN */
    qc_llvm exact; /* NULL until something needs it */
} qc_emitted;

typedef struct {
    qc_term term;
    qc_emitted before;
} qc_binding;

typedef struct {
    qc_arena *arena;
    qc_unit *unit;
    qc_backing *backing;
    const qc_terms *terms;
    qc_lane_span span;
    qc_emitted *emitted;          /* by handle: the values that the current block can use */
    QC_LIST(qc_binding) bindings; /* the changes to `emitted`, to undo where a branch or a loop ends */
    qc_llvm *rows;                /* by handle: memory that holds a term for every lane */
    const char **hashes;          /* by handle: of the bodies of calls */
    qc_llvm function;             /* whose parameters a body reads */
    bool in_rare_arm;
    bool crosses_lanes; /* so what a load gives in an inactive lane could be seen, and must be 0 */
} qc_emitter;

qc_emitter qc_new_emitter(qc_arena *arena, qc_backing *backing, const qc_terms *terms);

/* A term's value for the current span. In the looped form, the term must have been staged. */
qc_llvm qc_value_of(qc_emitter *emitter, qc_term term);
void qc_bind(qc_emitter *emitter, qc_term term, qc_llvm value);
/* Forgets the values emitted since `bindings` had this count. */
void qc_unbind(qc_emitter *emitter, size_t count);
/* Computes terms now, for every lane. In the looped form, the varying ones go to `rows`. */
void qc_stage(qc_emitter *emitter, const qc_term *roots, size_t count);

/* A row holds single bits as i32. */
LLVMTypeRef qc_row_element(const qc_emitter *emitter, qc_term term);
qc_llvm qc_new_row(qc_emitter *emitter, qc_term term);
/* Loads or stores the lanes of a span, or with a count of 0 the one lane `first`. */
qc_llvm qc_load_row(qc_emitter *emitter, qc_term term, qc_llvm row, qc_lane_span span);
void qc_put_row(qc_emitter *emitter, qc_term term, qc_llvm row, qc_lane_span span, qc_llvm value);
/* Memory that holds a staged term for every lane, in either form. */
qc_llvm qc_row_of(qc_emitter *emitter, qc_term term);
/* A staged 1-bit term as an i64 with a bit for each lane. */
qc_llvm qc_mask_of(qc_emitter *emitter, qc_term term);

/* The code between these two runs for every lane. They do nothing in the wide form. */
size_t qc_begin_lanes(qc_emitter *emitter);
void qc_end_lanes(qc_emitter *emitter, size_t begun);

/* Makes the first of some accesses, and any neighbours that can go with it. Returns how many it made. A store
 * to one of the wave's own arrays is only checked, since a later fault must find the registers unchanged. */
size_t qc_emit_accesses(qc_emitter *emitter, const qc_access *accesses, size_t count);
/* Makes the access if it is such a store. */
void qc_emit_deferred_store(qc_emitter *emitter, const qc_access *access);

#endif
