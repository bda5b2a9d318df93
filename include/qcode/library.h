/* The table of a library from `qcode build`. With it, an emulator is a loop:
 *
 *     static _Alignas(64) qc_wave wave;
 *     static qc_step_cache cache;
 *     const qc_window code = {.base = 0, .size = size, .bytes = bytes};
 *     qc_wave_start(&wave, 32);
 *     while (rdna4_library.step(&wave, 32, &code, &cache) == QC_DONE)
 *         ;
 *
 * The library keeps no state, so threads can run different waves at once. It gives the same bits in any
 * floating-point environment, and leaves that as it was. */
#ifndef QCODE_LIBRARY_H
#define QCODE_LIBRARY_H

#include <stddef.h>
#include <string.h>

#include "qcode/wave.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Opcodes ---- */

typedef enum { QC_ELEMENT_UNSIGNED, QC_ELEMENT_SIGNED, QC_ELEMENT_FLOAT, QC_ELEMENT_BFLOAT } qc_element;
enum {
    QC_USE_READ = 1,
    QC_USE_WRITTEN = 2,
    QC_USE_SCALAR = 4,  /* never in a VGPR */
    QC_USE_MASK = 8,    /* has a bit for each lane */
    QC_USE_REPEATS = 16 /* an inline constant fills every element */
};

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

/* ---- Decoded instructions ---- */

enum { QC_LONGEST_INSTRUCTION = 20 /* bytes */ };

/* A source that is no register and no constant, and gets its value when the instruction runs. */
typedef enum { QC_CONDITION_NONE, QC_CONDITION_VCCZ, QC_CONDITION_EXECZ, QC_CONDITION_SCC } qc_condition;

/* One operation. Its arrays are in the order of QC_OPERANDS. */
typedef struct {
    const qc_opcode *opcode;
    qc_instruction instruction;       /* a constant has its source code in `index`, and null has 0 there */
    uint8_t words[QC_OPERAND_COUNT];  /* the registers that each operand spans; 0 if it is unused */
    uint8_t halves[QC_OPERAND_COUNT]; /* whether it is one value of at most 16 bits */
    uint8_t conditions[QC_OPERAND_COUNT]; /* a qc_condition */
    uint8_t reads_conditions;             /* whether any operand is one */
} qc_decoded_part;

/* It does not depend on the wave's state, so it can be kept and run again. */
typedef struct {
    uint32_t size;       /* in bytes */
    uint32_t lanes;      /* of the waves that it was decoded for */
    uint32_t part_count; /* 2 in a dual instruction, whose parts both read before either writes */
    uint32_t skipped_by; /* the bit of MODE under which it does nothing, or 0 */
    uint32_t indexed_by; /* the bit of MODE under which M0 is added to its VGPR numbers, or 0 */
    uint32_t
        tied_index_bits; /* bits of M0 that must then be equal, since their operands are not known apart */
    uint8_t reserved;    /* its DPP or SDWA word has a control with no stated meaning */
    uint8_t reads_flags; /* it reads the exception flags, which qcode's arithmetic does not raise */
    uint8_t writes_ttmp; /* outside a trap handler, such an instruction does nothing */
    uint8_t has_target;  /* it is a branch or a call by a constant distance */
    int64_t target;      /* as an offset in the code, which it may lie outside */
    qc_decoded_part parts[2];
} qc_decoded;

typedef enum { QC_DECODED, QC_DECODE_UNKNOWN, QC_DECODE_CUT_OFF } qc_decode_status;

enum { QC_CACHED_INSTRUCTIONS = 4096 };

typedef struct {
    const void *library;
    uint32_t words[QC_LONGEST_INSTRUCTION / 4];
    qc_decoded decoded;
} qc_cached_instruction;

/* What `step` has decoded lately. All zeros is empty. It serves one thread, with any waves, code and
 * libraries, since each use is checked against the instruction's bytes. It is too large for a stack. */
typedef struct {
    qc_cached_instruction entries[QC_CACHED_INSTRUCTIONS];
} qc_step_cache;

/* ---- The table ---- */

typedef struct {
    const char *isa;
    const qc_opcode *opcodes; /* by format, then by opcode */
    uint32_t count;
    uint32_t m0_code;     /* the source code of M0 */
    uint32_t has_decoder; /* if the ISA has no encoding tables, every instruction is unknown */

    /* Runs the instruction at the wave's PC, as `decode` and then `execute` do. If that is not wholly in
     * `code`, or PC is no multiple of 4, gives QC_FAULT_MEMORY. `cache` may be NULL. */
    qc_status (*step)(qc_wave *wave, unsigned lanes, const qc_window *code, qc_step_cache *cache);
    /* Decodes the instruction at `offset` of `size` bytes. On failure there are no parts, and decoded->size
     * is what a listing should skip. It knows every opcode of the ISA, also those that have no kernel here.
     */
    qc_decode_status (*decode)(const void *code, size_t size, size_t offset, unsigned lanes,
                               qc_decoded *decoded);
    /* Runs a decoded instruction, whose address is the wave's PC. With QC_DONE and the three barrier statuses
     * it is complete: PC is at the next one, and `clock` has counted it. With any other, PC stays. One that
     * has no parts or no kernel, or is `reserved` or `reads_flags`, gives QC_ILLEGAL_INSTRUCTION. */
    qc_status (*execute)(qc_wave *wave, const qc_decoded *decoded);
    /* What qc_decode_operand calls. */
    int (*operand)(const qc_wave *wave, unsigned lanes, qc_operand_type type, uint32_t code, uint32_t literal,
                   qc_operand *operand);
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

/* ---- The parts of `step`, for an emulator that has a decoder of its own ---- */

/* Turns the 9-bit code of a source, or the 7-bit code of a scalar destination, into an operand. SCC, VCCZ and
 * EXECZ become constants with the values that they have in the wave now. Returns 0 for a code that is no
 * operand: a reserved one, or one that announces DPP or SDWA. */
static inline int qc_decode_operand(const qc_library *library, const qc_wave *wave, unsigned lanes,
                                    qc_operand_type type, uint32_t code, uint32_t literal,
                                    qc_operand *operand) {
    return library->operand(wave, lanes, type, code, literal, operand);
}

/* CDNA's VGPR indexing. M0 has the index in its low byte, and from bit 12 a bit for each of S0, S1, S2 and
 * D0, whose sizes are `words`. An operand that would leave its file gets a number that every kernel refuses.
 */
static inline qc_status qc_index_operands(uint32_t m0, const uint8_t words[4], qc_instruction *instruction) {
    qc_operand *const operands[] = {&instruction->s0, &instruction->s1, &instruction->s2, &instruction->d0};
    qc_status status = QC_DONE;
    for (unsigned i = 0; i < 4; i++) {
        if (operands[i]->file != QC_FILE_VGPR || !(m0 >> (12 + i) & 1))
            continue;
        if (operands[i]->index % QC_FIRST_ACCVGPR + (m0 & 0xff) + words[i] <= QC_FIRST_ACCVGPR) {
            operands[i]->index += m0 & 0xff;
        } else {
            operands[i]->index = QC_VGPR_COUNT;
            status = QC_FAULT_OPERAND;
        }
    }
    return status;
}

/* CDNA only: indexes the operands while S_SET_GPR_IDX_ON's mode is on, taking each for one register. Call it
 * on a copy of each vector ALU instruction, just before the kernel. */
static inline void qc_index_vgprs(const qc_wave *wave, qc_instruction *instruction) {
    const uint8_t words[] = {1, 1, 1, 1};
    if (wave->mode >> 27 & 1)
        qc_index_operands(wave->sgpr[QC_SGPR_M0], words, instruction);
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
