/* References for the ALU instructions, written from their descriptions and the measured float rules and never
 * from pseudocode. A row gives one element's result for the instructions whose names fit its patterns. */
#ifndef QC_TESTS_SUPPORT_ALU_H
#define QC_TESTS_SUPPORT_ALU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/random.h"

__extension__ typedef __int128 alu_number;

typedef struct {
    char kind; /* 'B', 'I', 'U' or 'F', as in an instruction's name; 0 for no operand */
    unsigned width;
} alu_type;

enum {
    ALU_FLAG = 1 << 0,      /* the case's `flag` goes to SCC, or to a lane mask */
    ALU_NONZERO = 1 << 1,   /* a scalar form sets SCC to whether the result is not zero */
    ALU_SATURATES = 1 << 2, /* under CLAMP */
    ALU_PAIRS = 1 << 3,     /* it is applied to S0 and to S1, for the two halves of the result */
    ALU_RAW = 1 << 4,       /* the sources are not flushed */
    ALU_FLUSHES = 1 << 5,   /* whatever MODE says */
    ALU_APPROXIMATE = 1 << 6,
    ALU_ROUNDS = 1 << 7, /* a sweep of every input is made in each rounding mode */
    ALU_MIXED = 1 << 8,  /* it reads the packed modifiers itself */
    ALU_TABLE = 1 << 9,  /* OMOD, ABS and NEG are a truth table */
};

typedef struct {
    const char *name; /* without its prefix, such as S_ or V_PK_ */
    bool is_rdna4, is_cdna;
    bool tie_clears_scc, last_nan_wins; /* in a maximum */
    unsigned flags;
    alu_type result, types[3];
    uint32_t mode;
    unsigned omod, clamp, abs, neg, neg_hi, opsel, opsel_hi, lane;
    int64_t leaning;  /* of an approximation: how many numbers it is further from 0 than the nearest */
    alu_number in[3]; /* integers by their value, and floats as bits */
    bool flag;        /* SCC or the lane's bit of VCC: before, and then after */
} alu_case;

/* `shape` has a letter for the result and then for each source: T for the last type in the name, R for the
 * first, h, w and q for 16, 32 and 64 bits, s and i for a signed 16 and 32, f for an f32, and - for no
 * result. `from` says where each source is: 0 to 2 for S0 to S2, d for D0, k for the literal and i for
 * SIMM16. */
typedef struct {
    const char *patterns;
    alu_number (*compute)(alu_case *c);
    const char *shape, *from;
    unsigned flags;
} alu_row;

/* Each ends with a row of zeros. The first row that fits is used. */
extern const alu_row alu_integer_rows[], alu_float_rows[];

/* Whether a name fits one of the shell patterns between the bars. */
bool alu_fits(const char *patterns, const char *name);
bool alu_named(const alu_case *c, const char *part);
/* Whether the comparison that the case's name spells holds. `order` is below, at or above 0. */
bool alu_relation(const alu_case *c, int order, bool unordered);

/* A float that is often at an edge, or makes one together with `previous`. */
uint64_t alu_random_float(qc_random *random, unsigned width, uint64_t previous);
uint64_t alu_flush_input(const alu_case *c, uint64_t bits, unsigned width);
/* OMOD and CLAMP, on a float result. */
uint64_t alu_modify_output(const alu_case *c, uint64_t bits);

#endif
