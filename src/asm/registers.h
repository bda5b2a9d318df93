/* The names of registers, in their two spellings. Assembly has v3, s[4:5] and vcc_lo, and here also v3[7] for
 * one lane. Pseudocode has SGPR[5], HARDWARE[4], and VGPR[7][3] with the lane first. Letter case never
 * matters. */
#ifndef QC_ASM_REGISTERS_H
#define QC_ASM_REGISTERS_H

#include "base/diagnostic.h"
#include "ir/location.h"

enum { QC_ALL_LANES = QC_MAX_LANES };

typedef enum {
    QC_REGISTERS_SGPR,     /* numbered as in qc_wave, so VCC, the TTMPs, M0 and EXEC are among them */
    QC_REGISTERS_VGPR,     /* AccVGPRs start at QC_FIRST_ACCVGPR */
    QC_REGISTERS_HARDWARE, /* only in pseudocode */
    QC_REGISTERS_STATE,    /* only in assembly: `first` is a qc_location, such as QC_AT_SCC */
} qc_register_file;

/* Consecutive 32-bit registers. */
typedef struct {
    qc_register_file file;
    unsigned first, count;
    unsigned lane; /* of VGPRs, or QC_ALL_LANES. Other files ignore it */
} qc_register_range;

/* The registers of an operand that is no constant. */
qc_register_range qc_operand_registers(const qc_operand *operand, unsigned words);
bool qc_registers_overlap(qc_register_range a, qc_register_range b);

/* One word of a range. A range of VGPRs must have a lane. */
uint32_t *qc_register_word(const qc_wave *wave, qc_register_range range, unsigned word);
/* The value of a range of one or two words. */
uint64_t qc_register_value(const qc_wave *wave, qc_register_range range);

/* ---- Assembly ---- */

const char *qc_assembly_name(qc_arena *arena, qc_register_range range);
/* Reads the name that a text starts with, and moves past it. The wave's size gives that of vcc and exec, and
 * limits the lane. */
bool qc_take_assembly_name(const char **text, unsigned lanes, qc_register_range *range);
/* Reads a text that is one name and nothing else. */
bool qc_parse_assembly_name(const char *text, unsigned lanes, qc_register_range *range);

typedef struct {
    QC_LIST(qc_register_range) ranges;
    bool spaces[QC_SPACE_COUNT];
} qc_register_list;

/* Reads names with commas between them, such as "v2,s[4:5],vcc,scc,exec,lds". Besides registers, it takes
 * global, lds, scratch and gds. */
bool qc_parse_register_list(qc_arena *arena, const char *text, unsigned lanes, qc_register_list *list,
                            qc_diagnostics *diagnostics);

/* ---- Pseudocode, which names one word at a time ---- */

const char *qc_pseudocode_name(qc_arena *arena, qc_register_range range);
bool qc_parse_pseudocode_name(const char *text, qc_register_range *range);

#endif
