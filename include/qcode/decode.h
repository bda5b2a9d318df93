/* Decodes machine code, as `qcode decode` does.
 *
 *     const uint32_t words[] = {0x4a020002, 0xbfb00000};
 *     qc_session *session = qc_session_new();
 *     const qc_isa *isa = qc_open_isa(session, "gfx1100", NULL);
 *     const qc_machine_code *code = qc_decode_code(session, isa, 32, words, sizeof words, QC_WITH_TEXT);
 *     for (uint64_t i = 0; code && i < code->count; i++)
 *         printf("%s: %s\n", code->instructions[i].name, code->instructions[i].text);
 *     qc_session_free(session);
 *
 * It prints:
 *
 *     V_ADD_NC_U32: v_add_nc_u32_e32 v1, s2, v0
 *     S_ENDPGM: s_endpgm
 */
#ifndef QCODE_DECODE_H
#define QCODE_DECODE_H

#include "qcode/isa.h"
#include "qcode/wave.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An operand, or a field that is not at its default. */
typedef struct {
    const char *name;  /* "D0", "S0", "OFFSET"... */
    const char *value; /* "v[2:3]", "vcc_lo", "null", or hex */
} qc_machine_operand;

/* One operation. A dual instruction has two. */
typedef struct {
    const char *name, *format; /* "V_ADD_F32", "VOP2" */
    uint32_t opcode;
    uint32_t operand_count;
    const qc_machine_operand *operands;
    const qc_instruction *fields; /* the same as numbers: see qcode/wave.h */
} qc_machine_op;

typedef struct {
    uint64_t offset; /* from the start of the code */
    uint32_t size;   /* in bytes */
    uint32_t op_count;
    const qc_machine_op *ops;
    const char *name;    /* of its operation, or both with " :: " between; "" if there is none */
    const char *problem; /* why the bytes are no instruction, or one with no stated meaning; or NULL */
    const char *text;    /* LLVM's assembly, if it was asked for and LLVM knows the bytes; or NULL */
    int64_t target;      /* the offset that a branch or a call leads to */
    int has_target;
} qc_machine_instruction;

typedef struct {
    const qc_machine_instruction *instructions;
    uint64_t count;
} qc_machine_code;

/* A flag: also ask LLVM for the text, which costs the start of a program. */
enum { QC_WITH_TEXT = 2 };

/* Decodes all the bytes, for waves of 32 or 64 lanes, or with 0 the ISA's narrowest. Bytes that are no
 * instruction do not fail the call: they get a `problem`, and decoding goes on after them. */
QC_PUBLIC const qc_machine_code *qc_decode_code(qc_session *session, const qc_isa *isa, uint32_t lanes,
                                                const void *bytes, uint64_t size, uint32_t flags);

#ifdef __cplusplus
}
#endif

#endif
