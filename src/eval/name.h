/* The names of `qcode eval` (docs/commands.md), and the values that they hold. A name says nothing of one
 * instruction: eval/state.h gives it a meaning there. */
#ifndef QC_EVAL_NAME_H
#define QC_EVAL_NAME_H

#include "asm/registers.h"
#include "ast/type.h"
#include "base/number.h"
#include "base/text.h"
#include "ir/program.h"

typedef enum {
    QC_NAME_LOCATION, /* S0, S0[7], MODE */
    QC_NAME_BINDING,  /* any other word, such as RETURN_DATA */
    QC_NAME_REGISTER, /* SGPR[3], VGPR[7][3] */
    QC_NAME_SPACE,    /* LDS[0x10] */
    QC_NAME_MEMORY,   /* MEM[0x10]: every memory alike */
    QC_NAME_WAVE,
    QC_NAME_LANE_ID,
} qc_name_kind;

/* Beside the lanes' numbers. */
enum { QC_EVERY_LANE = QC_MAX_LANES, QC_OWN_LANE, QC_NO_SUCH_LANE };

/* What a kind has no use for is zero. */
typedef struct {
    qc_name_kind kind;
    unsigned lane; /* in brackets after a location or a binding; otherwise QC_OWN_LANE */
    qc_location location;
    qc_register_range registers;
    qc_space space;
    uint64_t address;
    const char *word; /* of a binding, in upper case */
} qc_state_name;

qc_state_name qc_location_name(qc_location location, unsigned lane);
qc_state_name qc_register_name(qc_register_file file, unsigned number, unsigned lane);
/* With `any_memory` it is MEM, and the space does not matter. */
qc_state_name qc_memory_name(qc_space space, uint64_t address, bool any_memory);
/* WAVE or laneId. */
qc_state_name qc_plain_name(qc_name_kind kind);
bool qc_names_equal(const qc_state_name *a, const qc_state_name *b);

/* In any letter case. False if the text is no name, whatever the instruction. */
bool qc_read_name(qc_arena *arena, const char *text, qc_state_name *name);
const char *qc_name_text(qc_arena *arena, const qc_state_name *name);

typedef struct {
    qc_state_name name;
    unsigned width; /* in bits */
    qc_type type;   /* by which it is best shown, or none */
    const qc_number_bits *bits;
} qc_state_value;
typedef QC_LIST(qc_state_value) qc_state_values;

/* Keeps the bits that the width's hex digits hold. */
qc_state_value qc_sized_value(qc_arena *arena, qc_state_name name, const qc_number_bits *bits,
                              unsigned width);
/* A value that is only as wide as its number. */
qc_state_value qc_small_value(qc_arena *arena, qc_state_name name, uint32_t number);
/* NULL if the name is absent. */
const qc_state_value *qc_value_named(const qc_state_values *values, const qc_state_name *name);
/* Whether two are written alike: the same bits, in as many digits. */
bool qc_values_equal(const qc_state_value *a, const qc_state_value *b);
const char *qc_value_hex(qc_arena *arena, const qc_state_value *value);
/* The floats that it holds, lowest first, or NULL if its type is no float. */
const char *qc_value_floats(qc_arena *arena, const qc_state_value *value);

/* A name and a value as a user writes them. */
typedef struct {
    const char *name, *value;
} qc_named_value;
typedef QC_LIST(qc_named_value) qc_named_values;

qc_named_values qc_values_as_text(qc_arena *arena, const qc_state_values *values);
/* The floats of those that hold some. */
qc_named_values qc_values_as_floats(qc_arena *arena, const qc_state_values *values);
/* The value of the first with a name, or NULL. */
const char *qc_text_named(const qc_named_values *values, const char *name);

#endif
