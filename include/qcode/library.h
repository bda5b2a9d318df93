/* The table of a library from `qcode build`, and what an emulator needs around its kernels.
 *
 * To run an instruction: find its qc_opcode, fill a qc_instruction from the machine code, and call the kernel
 * for the wave's size. Kernels keep no state, so threads can run different waves at once. A kernel gives the
 * same bits in any floating-point environment, and leaves that as it was. */
#ifndef QCODE_LIBRARY_H
#define QCODE_LIBRARY_H

#include <stddef.h>
#include <string.h>

#include "qcode/wave.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The table ---- */

typedef enum { QC_ELEMENT_UNSIGNED, QC_ELEMENT_SIGNED, QC_ELEMENT_FLOAT, QC_ELEMENT_BFLOAT } qc_element;
enum { QC_USE_READ = 1, QC_USE_WRITTEN = 2, QC_USE_SCALAR = 4 /* never in a VGPR */, QC_USE_MASK = 8 };

typedef struct {
    uint8_t words;   /* registers, in the library's widest wave; 0 if the operand is not used */
    uint8_t use;     /* QC_USE_ flags */
    uint8_t element; /* a qc_element */
    uint8_t bits;    /* of one element, or 64 if it has more */
} qc_operand_type;

#define QC_OPERAND_TYPE_MEMBER(name, member) qc_operand_type member;
typedef struct {
    const char *name, *format;  /* as the manual has them: "V_ADD_F32", "VOP2" */
    qc_kernel *wave32, *wave64; /* NULL if there is none */
    uint32_t opcode;
    uint16_t level;   /* a qc_level */
    uint16_t sets_pc; /* the kernel moves `pc` on, whether or not it branches; otherwise the caller does */
    QC_OPERANDS(QC_OPERAND_TYPE_MEMBER)
} qc_opcode;

typedef struct {
    const char *isa;
    const qc_opcode *opcodes; /* by format, then by opcode */
    uint32_t count;
    uint32_t m0_code; /* the scalar operand code of M0; the other of 124 and 125 is the null register */
} qc_library;

/* NULL if there is no such opcode. */
static inline const qc_opcode *qc_find_opcode(const qc_library *library, const char *format,
                                              uint32_t opcode) {
    for (uint32_t low = 0, high = library->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        const qc_opcode *found = &library->opcodes[middle];
        int order = strcmp(found->format, format);
        if (order == 0 && found->opcode == opcode)
            return found;
        if (order < 0 || (order == 0 && found->opcode < opcode))
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

/* The first opcode with an upper-case name, or NULL. It reads the whole table. */
static inline const qc_opcode *qc_find_name(const qc_library *library, const char *name) {
    for (uint32_t i = 0; i < library->count; i++)
        if (strcmp(library->opcodes[i].name, name) == 0)
            return &library->opcodes[i];
    return NULL;
}

/* ---- Operands ---- */

/* The inline constants 0.5, -0.5, 1, -1, 2, -2, 4, -4 and 1/(2 pi), by their number from 0. */
static inline uint64_t qc_inline_float(qc_operand_type type, uint32_t number) {
    const int is_half = type.bits == 16 && type.element == QC_ELEMENT_FLOAT;
    const unsigned bits = type.bits == 64 ? 64 : is_half || type.element == QC_ELEMENT_BFLOAT ? 16 : 32;
    const unsigned fraction = bits == 64 ? 52 : bits == 32 ? 23 : is_half ? 10 : 7;
    const uint64_t bias = (1U << (bits - fraction - 2)) - 1;
    if (number == 8)
        return bits == 64 ? 0x3fc45f306dc9c882 : bits == 32 ? 0x3e22f983 : is_half ? 0x3118 : 0x3e22;
    return (uint64_t)(number % 2) << (bits - 1) | (bias - 1 + number / 2) << fraction;
}

/* The value of a source code that is an inline constant or the literal. Returns 0 for any other code. */
static inline int qc_constant_value(qc_operand_type type, uint32_t code, uint32_t literal, uint64_t *value) {
    if (code >= 128 && code <= 208)
        *value = code <= 192 ? code - 128 : (uint64_t)192 - code;
    else if (code >= 240 && code <= 248)
        *value = qc_inline_float(type, code - 240);
    else if (code == 255 && type.bits == 64 && type.element == QC_ELEMENT_FLOAT)
        *value = (uint64_t)literal << 32;
    else if (code == 255)
        *value = type.element == QC_ELEMENT_SIGNED ? (uint64_t)(int64_t)(int32_t)literal : literal;
    else
        return 0;
    if (type.words == 1)
        *value = (uint32_t)*value;
    else if (type.words > 2 && type.bits < 64 && code != 255) /* every element of a matrix */
        *value = type.bits == 16 ? (uint16_t)*value * (UINT64_MAX / 0xffff) : (uint32_t)*value * 0x100000001U;
    return 1;
}

/* Turns the 9-bit code of a source, or the 7-bit code of a scalar destination, into an operand. SCC, VCCZ and
 * EXECZ become constants with the values that they have in the wave now. Returns 0 for a code that is no
 * operand: a reserved one, or one that announces DPP or SDWA. */
static inline int qc_decode_operand(const qc_library *library, const qc_wave *wave, unsigned lanes,
                                    qc_operand_type type, uint32_t code, uint32_t literal,
                                    qc_operand *operand) {
    const qc_operand null = {QC_FILE_CONSTANT, 0, 0};
    *operand = null;
    if (code >= 256 || code < 124 || code == 126 || code == 127 || code == library->m0_code) {
        operand->file = code >= 256 ? QC_FILE_VGPR : QC_FILE_SGPR;
        operand->index = code == library->m0_code ? (uint32_t)QC_SGPR_M0 : code % 256;
    } else if (code >= 235 && code <= 238) { /* the first and last addresses of the apertures */
        uint64_t aperture = code < 237 ? QC_SHARED_APERTURE : QC_PRIVATE_APERTURE;
        operand->value = aperture << 32 | (code % 2 ? 0 : UINT32_MAX);
    } else if (code == 251 || code == 252) {
        const uint32_t *mask = &wave->sgpr[code == 251 ? QC_SGPR_VCC : QC_SGPR_EXEC];
        operand->value = !mask[0] && (lanes == 32 || !mask[1]);
    } else if (code == 253) {
        operand->value = wave->scc & 1;
    } else if (code >= 128) {
        return qc_constant_value(type, code, literal, &operand->value);
    }
    return code < 512;
}

/* CDNA only: adds M0's index to the VGPR operands that S_SET_GPR_IDX_ON chose, while that mode is on. Call it
 * on a copy of each vector ALU instruction, just before the kernel. */
static inline void qc_index_vgprs(const qc_wave *wave, qc_instruction *instruction) {
    qc_operand *const operands[] = {&instruction->s0, &instruction->s1, &instruction->s2, &instruction->d0};
    const uint32_t m0 = wave->sgpr[QC_SGPR_M0];
    for (unsigned i = 0; i < 4 && wave->mode >> 27 & 1; i++)
        if (m0 >> (12 + i) & 1 && operands[i]->file == QC_FILE_VGPR)
            operands[i]->index += m0 & 0xff;
}

/* Runs the two halves of a VOPD instruction so that each reads the registers as they were before both. */
static inline qc_status qc_run_dual(qc_wave *wave, qc_kernel *x_kernel, const qc_instruction *x,
                                    qc_kernel *y_kernel, const qc_instruction *y) {
    uint32_t before[QC_MAX_LANES], after[QC_MAX_LANES];
    if (x->d0.file != QC_FILE_VGPR || x->d0.index >= QC_VGPR_COUNT || x->d0.index == y->d0.index)
        return QC_FAULT_OPERAND;
    uint32_t *destination = wave->vgpr[x->d0.index];
    memcpy(before, destination, sizeof before);
    qc_status status = x_kernel(wave, x);
    memcpy(after, destination, sizeof after);
    memcpy(destination, before, sizeof before);
    if (status == QC_DONE)
        status = y_kernel(wave, y);
    if (status == QC_DONE)
        memcpy(destination, after, sizeof after);
    return status;
}

/* ---- Waves ---- */

/* Zeroes a wave, gives its state the defaults, and makes all its lanes active. */
static inline void qc_wave_start(qc_wave *wave, unsigned lanes) {
    memset(wave, 0, sizeof *wave);
#define QC_STATE_INIT(name, member, type, bits, initial) wave->member = initial;
    QC_STATES(QC_STATE_INIT)
    wave->sgpr[QC_SGPR_EXEC] = UINT32_MAX;
    wave->sgpr[QC_SGPR_EXEC + 1] = lanes == 64 ? UINT32_MAX : 0;
}

#ifdef __cplusplus
}
#endif

#endif
