/* All that the lowering knows of AMD's machine in particular. The other files of src/lower name no location
 * and no register file: they ask here what part each location plays. */
#ifndef QC_LOWER_AMD_AMD_H
#define QC_LOWER_AMD_AMD_H

#include "lower/run.h"

/* ---- roles.c ---- */

enum {
    QC_ROLE_PASSED = 1 << 0,   /* it goes through the layer, and a call of an instruction gives or takes it */
    QC_ROLE_WRITABLE = 1 << 1, /* an operand that a text may assign to */
    QC_ROLE_SCALAR = 1 << 2,   /* an operand that is the same in every lane, in any instruction */
    QC_ROLE_MASK = 1 << 3,     /* an operand that is a lane mask in any instruction, and in a callee too */
    QC_ROLE_LANE_SWITCH = 1 << 4, /* the mask of the lanes that run */
    QC_ROLE_COUNTER = 1 << 5,     /* the program counter */
    QC_ROLE_MODIFIER = 1 << 6,    /* a field that the layer applies */
    QC_ROLE_SHAPES_STEPS =
        1 << 7, /* a modifier that acts on each step of arithmetic, and so on callees too */
};

/* A call's arguments are the first locations, in order. */
enum { QC_MOST_SOURCES = 3 };
#define QC_RESULT_OPERAND QC_AT_D0

/* Whether a location has any of some roles. */
bool qc_has_role(qc_location location, unsigned roles);
/* Whether a location is the register number of an operand, and if so of which. */
bool qc_is_number_of(qc_location location, qc_location *operand);
/* The location that takes what the text writes to this one. It is usually the same. */
qc_location qc_written_as(qc_location location);
/* The value that the assembler gives a field that is left out. */
uint32_t qc_default_of(qc_run *run, qc_location field);
/* The name of a result that is spelt so in some letter case, or NULL. */
const char *qc_result_named(const char *name);
/* The places that results go to, for a message. */
extern const char qc_result_places[];

/* ---- vgpr.c ---- */

/* Whether an expression is a register of some lane, by its number: VGPR[lane][number]. */
bool qc_is_lane_register(qc_run *run, const qc_expression *expression);
qc_value qc_read_lane_register(qc_run *run, qc_expression *expression);
void qc_write_lane_register(qc_run *run, qc_expression *expression, qc_value value);

#endif
