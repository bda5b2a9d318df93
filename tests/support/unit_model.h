/* The cards' transcendental unit in plain 64-bit integers, step by step as its model was published. The
 * corpus reaches the same bits by shorter ways. Denormals are kept where MODE can keep them, and NaNs are
 * quieted. */
#ifndef QC_TESTS_SUPPORT_UNIT_MODEL_H
#define QC_TESTS_SUPPORT_UNIT_MODEL_H

#include <jansson.h>
#include <stdint.h>

typedef struct {
    int64_t a, b, c, d;
} unit_row;

typedef struct {
    unit_row rcp[32], rsq[64], sqrt[32], exp[32], log[33], log_above_one[3], log_below_one[2], sin[16],
        cos[16];
} unit_tables;

/* From the "tables" of transcendental_tables.json. */
unit_tables unit_read_tables(const json_t *tables);

typedef enum { UNIT_RCP, UNIT_RSQ, UNIT_SQRT, UNIT_EXP, UNIT_LOG, UNIT_SIN, UNIT_COS } unit_function;

uint32_t unit_single(const unit_tables *tables, unit_function function, uint32_t x);
/* For the first three functions. */
uint64_t unit_double(const unit_tables *tables, unit_function function, uint64_t x);

#endif
