/* Emits a program into the function that a unit's builder is in. Where registers live is the business of a
 * `qc_backing`: a handler's finds them through a decoded instruction, and one that compiles many instructions
 * together can keep them in LLVM values.
 *
 * Code has one of two forms. In the wide form, a varying value is a vector of the whole wave, or a scalar if
 * all lanes are known to agree. In the looped form, which is several times smaller, it is one host vector
 * inside a loop over the wave. */
#ifndef QC_CODEGEN_EMIT_H
#define QC_CODEGEN_EMIT_H

#include "codegen/values.h"
#include "ir/program.h"

/* The lanes that a vector stands for. */
typedef struct {
    unsigned count;
    qc_llvm first; /* an i32; NULL in the wide form, and outside loops */
} qc_lane_span;

typedef struct qc_backing qc_backing;
struct qc_backing {
    qc_unit *unit;
    qc_llvm wave; /* the qc_wave, for memory windows and for accesses to its own arrays */
    bool looped;
    /* For a wave64 program in the looped form, an i32 that is 32 where it serves wave32 (ir/wave_sizes.h),
     * and otherwise 64; or NULL. */
    qc_llvm lanes;
    /* For an expansion (ir/expand.h), its `is_rare`; or QC_NO_TERM. If any lane sets that, nothing is written
     * and `fault` ends the code. An expansion's terms are emitted in the order of their handles. */
    qc_term is_rare;
    /* The windows of LDS and scratch start at 0, may be written, and are reached by no other thread. */
    bool owns_local_memory;
    qc_llvm transfer; /* a qc_transfer for the run time; if NULL, one is put in the frame when it is needed */
    /* The value of an input as it was before the program, in the holder of its width. It may be asked for
     * more than once, in any block, and always before the first write to those lanes or to anything uniform.
     */
    qc_llvm (*read)(qc_backing *backing, const qc_node *input, qc_lane_span span);
    /* Makes a write. `guard` is an i1 and `value` an i32; in a varying write, either may be a vector. */
    void (*write)(qc_backing *backing, const qc_write *write, qc_llvm guard, qc_llvm value,
                  qc_lane_span span);
    /* Ends the current block, in which an access has failed with the i32 `status`. Nothing has been written
     * to a register by then. */
    void (*fault)(qc_backing *backing, qc_llvm status);
    bool uses_floats; /* set once the code needs the host's default floating-point environment */
};

/* Leaves the builder in the block where all went well. */
void qc_emit_program(qc_backing *backing, const qc_program *given);

/* Those that happen under no rare condition. The others have no fast paths, and cost little to compile. */
size_t qc_count_usual_accesses(const qc_program *program);

#endif
