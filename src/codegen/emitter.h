/* The inside of qc_emit_program: terms (terms.c), accesses (accesses.c, atomics.c) and their order (emit.c).
 * A region of the JIT also emits its terms through this. */
#ifndef QC_CODEGEN_EMITTER_H
#define QC_CODEGEN_EMITTER_H

#include "codegen/address.h"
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

typedef struct qc_picks qc_picks;

typedef struct {
    qc_arena *arena;
    qc_unit *unit;
    qc_backing *backing;
    const qc_terms *terms;
    qc_lane_span span;
    qc_emitted *emitted;          /* by handle: the values that the current block can use */
    QC_LIST(qc_binding) bindings; /* the changes to `emitted`, to undo where a branch or a loop ends */
    qc_llvm *rows;                /* by handle: memory that holds a term for every lane */
    qc_llvm *masks;               /* by handle: what qc_mask_of gives, where a loop has gathered it */
    const char **hashes;          /* by handle: of the bodies of calls */
    const qc_picks **picks;       /* by handle: of the lane numbers of picks.c; NULL at first */
    qc_llvm function;             /* whose parameters a body reads */
    bool in_rare_arm;
    bool crosses_lanes; /* so what a load gives in an inactive lane could be seen, and must be 0 */
} qc_emitter;

qc_emitter qc_new_emitter(qc_arena *arena, qc_backing *backing, const qc_terms *terms);

/* A term's value for the current span. In the looped form, the term must have been staged. */
qc_llvm qc_value_of(qc_emitter *emitter, qc_term term);
/* Emits a term now if it has not been, but leaves its NaNs as they come. */
void qc_emit_term(qc_emitter *emitter, qc_term root);
void qc_bind(qc_emitter *emitter, qc_term term, qc_llvm value);
/* Forgets the values emitted since `bindings` had this count. */
void qc_unbind(qc_emitter *emitter, size_t count);
/* Computes terms now, for every lane. In the looped form, the varying ones go to `rows`. */
void qc_stage(qc_emitter *emitter, const qc_term *roots, size_t count);

/* Whether a term that others read across lanes has been staged for that. */
bool qc_is_staged_for(const qc_emitter *emitter, const qc_node *reader);
/* Whether a select goes around its first arm where no lane takes that. */
bool qc_branches(const qc_emitter *emitter, const qc_node *node);
/* The wave's size, as an i32. */
qc_llvm qc_wave_lanes(const qc_emitter *emitter);

/* A row holds single bits as i32. */
LLVMTypeRef qc_row_element(const qc_emitter *emitter, qc_term term);
qc_llvm qc_new_row(qc_emitter *emitter, qc_term term);
/* Loads or stores the lanes of a span, or with a count of 0 the one lane `first`. */
qc_llvm qc_load_row(qc_emitter *emitter, qc_term term, qc_llvm row, qc_lane_span span);
void qc_put_row(qc_emitter *emitter, qc_term term, qc_llvm row, qc_lane_span span, qc_llvm value);
/* Memory that holds a staged term for every lane, in either form. */
qc_llvm qc_row_of(qc_emitter *emitter, qc_term term);
/* In a loop, what read_lane gives, if one load from the source's row will do; and otherwise NULL. */
qc_llvm qc_load_picked(qc_emitter *emitter, qc_term source, qc_term lane);
/* A staged 1-bit term as an i64 with a bit for each lane. */
qc_llvm qc_mask_of(qc_emitter *emitter, qc_term term);

/* ---- Accesses ---- */

/* Splits the addresses of a program's loads and stores of memory, in a copy of its table. */
const qc_split_access *qc_split_accesses(qc_arena *arena, qc_program *program);
/* `splits` is NULL in the looped form. A store to one of the wave's own arrays is only checked here, since a
 * later fault must find the registers unchanged. qc_emit_deferred_stores makes it. */
void qc_emit_accesses(qc_emitter *emitter, const qc_program *program, const qc_split_access *splits);
bool qc_defers_stores(const qc_program *program);
void qc_emit_deferred_stores(qc_emitter *emitter, const qc_program *program);
void qc_emit_atomic(qc_emitter *emitter, const qc_access *access);

/* The address of the wave's qc_window for a space of memory. */
qc_llvm qc_window_of(const qc_backing *backing, qc_space space);
/* The qc_access_shape of one value. `lanes` is 0, here and below, for an access that happens once. */
qc_llvm qc_packed_shape(const qc_emitter *emitter, const qc_access *access, unsigned lanes);
/* An i64 with a bit for each lane of the guard. An access that happens once counts as lane 0's. */
qc_llvm qc_lanes_taking_part(qc_emitter *emitter, const qc_access *access, unsigned lanes);
/* The lowest lane of such a mask, or the wave's last lane if it is empty. */
qc_llvm qc_first_lane(const qc_emitter *emitter, qc_llvm mask);
/* Reports a fault unless the run time has returned QC_DONE. */
void qc_fault_unless_done(qc_emitter *emitter, qc_llvm status);
/* Gives a load the value that the run time has left in a row. */
void qc_bind_row(qc_emitter *emitter, qc_term loaded, qc_llvm row, unsigned lanes);

#endif
