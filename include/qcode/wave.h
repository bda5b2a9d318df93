/* The machine that qcode's kernels run on: one wave's registers, one decoded instruction, and the caller's
 * memory. It is the same for every ISA. */
#ifndef QCODE_WAVE_H
#define QCODE_WAVE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    QC_MAX_LANES = 64,
    QC_SGPR_COUNT = 128,
    QC_VGPR_COUNT = 512,
    QC_FIRST_ACCVGPR = 256, /* CDNA's a0 */
    /* Scalar registers are numbered as RDNA encodes them. CDNA encodes M0 as 124. */
    QC_SGPR_VCC = 106,
    QC_SGPR_TTMP = 108,
    QC_TTMP_COUNT = 16,
    QC_SGPR_M0 = 125,
    QC_SGPR_EXEC = 126,
    QC_DEFAULT_MODE = 0x3f0 /* nearest even, denormals kept, DX10_CLAMP, IEEE */
};

/* What a kernel returns. After a fault, no register has changed. */
typedef enum {
    QC_DONE,
    QC_END_PROGRAM,
    QC_BARRIER,        /* the wave must wait until its whole workgroup has arrived */
    QC_BARRIER_SIGNAL, /* the wave has arrived at a split barrier, and goes on */
    QC_BARRIER_WAIT,   /* the wave must wait for the split barrier */
    QC_TRAP,
    QC_HALT,
    QC_NEEDS_HOST, /* the instruction acts outside the shader core, and no hook took it */
    QC_ILLEGAL_INSTRUCTION,
    QC_FAULT_MEMORY, /* see the wave's `fault` */
    QC_FAULT_OPERAND /* a register beyond its file, or of the wrong file */
} qc_status;

/* How well an opcode is supported. */
typedef enum {
    QC_LEVEL_NONE,        /* there is no kernel; the manifest says why */
    QC_LEVEL_HOST,        /* the kernel calls the wave's `perform` hook */
    QC_LEVEL_APPROXIMATE, /* the same bits on every host, but not always a card's */
    QC_LEVEL_EXACT
} qc_level;

/* ---- Instructions ---- */

typedef enum { QC_FILE_CONSTANT, QC_FILE_SGPR, QC_FILE_VGPR } qc_file;

/* Consecutive registers, or a constant. Writes to a constant are dropped: all zeros is the null register. */
typedef struct {
    uint32_t file;  /* a qc_file */
    uint32_t index; /* of the first register */
    uint64_t value; /* of a constant, as bits of the operand's type; a wider operand repeats it */
} qc_operand;

#define QC_OPERANDS(OPERAND)                                                                                 \
    OPERAND(S0, s0) /* the sources of an ALU instruction */                                                  \
    OPERAND(S1, s1)                                                                                          \
    OPERAND(S2, s2)                                                                                          \
    OPERAND(D0, d0)           /* its destination, or where a load or an atomic returns its data */           \
    OPERAND(VCC, vcc)         /* the lane mask that is read: VCC, or the SGPRs that a VOP3 form names */     \
    OPERAND(VCC_OUT, vcc_out) /* the carry mask that is written, likewise */                                 \
    OPERAND(VADDR, vaddr)     /* a lane's address, or a buffer's index and offset */                         \
    OPERAND(SBASE, sbase)     /* a scalar base address, or a buffer resource */                              \
    OPERAND(SOFFSET, soffset) /* a scalar offset */                                                          \
    OPERAND(DATA, data)       /* what a store or an atomic sends */                                          \
    OPERAND(DATA2, data2)     /* the second data of an LDS instruction */                                    \
    OPERAND(SCALE_A, scale_a) /* the block scales of a scaled matrix product */                              \
    OPERAND(SCALE_B, scale_b)
enum { QC_OPERAND_COUNT = 13 };

/* name, member, C type, bits, default. Bit i of a per-source field is for source i. */
#define QC_FIELDS(FIELD)                                                                                     \
    FIELD(ABS, abs, uint8_t, 3, 0)                                                                           \
    FIELD(NEG, neg, uint8_t, 3, 0)                                                                           \
    FIELD(NEG_HI, neg_hi, uint8_t, 3, 0)                                                                     \
    FIELD(OMOD, omod, uint8_t, 2, 0)                                                                         \
    FIELD(CLAMP, clamp, uint8_t, 1, 0)                                                                       \
    FIELD(OPSEL, opsel, uint8_t, 4, 0) /* bit 3 is for the destination */                                    \
    FIELD(OPSEL_HI, opsel_hi, uint8_t, 3, 7)                                                                 \
    FIELD(EXTENSION, extension, uint8_t, 2, 0) /* a qc_extension: which of the next fields count */          \
    FIELD(DPP_CTRL, dpp_ctrl, uint32_t, 24, 0) /* DPP16's control, or DPP8's eight selectors */              \
    FIELD(ROW_MASK, row_mask, uint8_t, 4, 15)                                                                \
    FIELD(BANK_MASK, bank_mask, uint8_t, 4, 15)                                                              \
    FIELD(BOUND_CTRL, bound_ctrl, uint8_t, 1, 0)                                                             \
    FIELD(FI, fi, uint8_t, 1, 0)                                                                             \
    FIELD(SRC0_SEL, src0_sel, uint8_t, 3, 6)                                                                 \
    FIELD(SRC1_SEL, src1_sel, uint8_t, 3, 6)                                                                 \
    FIELD(SEXT, sext, uint8_t, 2, 0)                                                                         \
    FIELD(DST_SEL, dst_sel, uint8_t, 3, 6)                                                                   \
    FIELD(DST_UNUSED, dst_unused, uint8_t, 2, 0)                                                             \
    FIELD(CBSZ, cbsz, uint8_t, 3, 0)                                                                         \
    FIELD(ABID, abid, uint8_t, 4, 0)                                                                         \
    FIELD(BLGP, blgp, uint8_t, 3, 0)                                                                         \
    FIELD(SIMM32, simm32, uint32_t, 32, 0) /* the literal of FMAAK, FMAMK and SETREG_IMM32 */                \
    FIELD(OFFSET, offset, uint32_t, 32, 0) /* extended to 32 bits; for LDS, {OFFSET1, OFFSET0} */            \
    FIELD(SIMM16, simm16, uint16_t, 16, 0)                                                                   \
    FIELD(OFFEN, offen, uint8_t, 1, 0)                                                                       \
    FIELD(IDXEN, idxen, uint8_t, 1, 0)                                                                       \
    FIELD(HAS_SBASE, has_sbase, uint8_t, 1, 0) /* a global or scratch access names an SGPR address */        \
    FIELD(RETURNS, returns, uint8_t, 1, 1)     /* a buffer, flat or scalar atomic returns the old value */   \
    FIELD(FORMAT, format, uint8_t, 7, 0)       /* of a typed buffer access; on CDNA, {NFMT, DFMT} */         \
    FIELD(TO_LDS, to_lds, uint8_t, 1, 0)       /* a buffer load goes to LDS */                               \
    FIELD(GDS, gds, uint8_t, 1, 0)                                                                           \
    FIELD(ATTR, attr, uint8_t, 6, 0)                                                                         \
    FIELD(ATTR_CHAN, attr_chan, uint8_t, 2, 0)

typedef enum { QC_EXTENSION_NONE, QC_EXTENSION_DPP16, QC_EXTENSION_DPP8, QC_EXTENSION_SDWA } qc_extension;

#define QC_OPERAND_MEMBER(name, member) qc_operand member;
#define QC_FIELD_MEMBER(name, member, type, bits, initial) type member;
typedef struct qc_instruction {
    QC_OPERANDS(QC_OPERAND_MEMBER)
    QC_FIELDS(QC_FIELD_MEMBER)
} qc_instruction;

/* An instruction with null operands, VCC as both masks, and no modifiers. */
static inline void qc_instruction_init(qc_instruction *instruction) {
    const qc_operand null = {QC_FILE_CONSTANT, 0, 0}, vcc = {QC_FILE_SGPR, QC_SGPR_VCC, 0};
#define QC_OPERAND_INIT(name, member) instruction->member = null;
#define QC_FIELD_INIT(name, member, type, bits, initial) instruction->member = initial;
    QC_OPERANDS(QC_OPERAND_INIT)
    QC_FIELDS(QC_FIELD_INIT)
    instruction->vcc = instruction->vcc_out = vcc;
}

/* ---- Memory ---- */

/* A lane's scratch starts at its number times the wave's `scratch_size`. */
typedef enum { QC_SPACE_GLOBAL, QC_SPACE_LDS, QC_SPACE_SCRATCH, QC_SPACE_GDS, QC_SPACE_COUNT } qc_space;

/* A run of addresses that is also a run of host bytes. */
typedef struct {
    uint64_t base, size;
    uint8_t *bytes;
    uint64_t writable;
} qc_window;

typedef struct qc_wave qc_wave;

typedef struct {
    /* Gives the window that holds an address and returns non-zero, or returns 0 for a fault. The wave keeps
     * the last window of each space, so clear its `windows` when one stops being valid. */
    int (*find)(void *context, qc_space space, uint64_t address, qc_window *window);
    /* Carries out an instruction of support level `host`. May be NULL. */
    qc_status (*perform)(void *context, const char *name, qc_wave *wave, const qc_instruction *instruction);
    void *context;
} qc_host;

/* ---- Waves ---- */

/* name, member, C type, bits, default: the state that is not in a register file. */
#define QC_STATES(STATE)                                                                                     \
    STATE(PC, pc, uint64_t, 64, 0) /* the address of this instruction; only one that branches changes it */  \
    STATE(SCC, scc, uint32_t, 1, 0)                                                                          \
    STATE(MODE, mode, uint32_t, 32, QC_DEFAULT_MODE)                                                         \
    STATE(STATUS, status, uint32_t, 32, 0)                                                                   \
    STATE(TRAPSTS, trapsts, uint32_t, 32, 0) /* exception flags */                                           \
    STATE(BARRIERS, barriers, uint32_t, 32, 0)                                                               \
    STATE(LDS_SIZE, lds_size, uint32_t, 32, 0x10000)         /* bytes */                                     \
    STATE(SCRATCH_SIZE, scratch_size, uint32_t, 32, 0x10000) /* bytes for each lane */                       \
    STATE(TBA, tba, uint64_t, 64, 0)                                                                         \
    STATE(CLOCK, clock, uint64_t, 64, 0)

/* The upper halves of the flat addresses that reach LDS and scratch. */
enum { QC_SHARED_APERTURE = 0x10000, QC_PRIVATE_APERTURE = 0x20000 };

struct qc_wave {
    uint32_t vgpr[QC_VGPR_COUNT][QC_MAX_LANES]; /* fastest when the wave is aligned to 64 bytes */
    uint32_t sgpr[QC_SGPR_COUNT];
    QC_STATES(QC_FIELD_MEMBER)
    uint32_t hardware[64]; /* by their number, the hardware registers that have no member above */
    qc_host host;
    qc_window windows[QC_SPACE_COUNT];
    struct {
        uint64_t address;
        uint32_t space, lane, size, writing;
    } fault;
    /* While this is 0, an atomic on global memory faults unless both its address and the host's bytes are
     * aligned to its size. Otherwise it runs anywhere, and other threads can then come between its parts. */
    uint32_t unaligned_atomics;
};

/* Runs one instruction on a wave. */
typedef qc_status qc_kernel(qc_wave *wave, const qc_instruction *instruction);

#ifdef __cplusplus
}
#endif

#endif
