/* Floats for the ALU references: exact values in MPFR, and the cards' rules for rounding them. */
#ifndef QC_TESTS_SUPPORT_ALU_REAL_H
#define QC_TESTS_SUPPORT_ALU_REAL_H

#include "support/alu.h"

#include <mpfr.h>

/* Enough for any product of two doubles plus a third. */
enum { ALU_EXACT = 4300 };

typedef struct {
    int fraction, bias;
    uint64_t sign, infinity, quiet;
} alu_format;

alu_format alu_format_of(unsigned width);
int alu_exponent(uint64_t bits, unsigned width);
/* The sign of a NaN is kept, and its payload lost. */
double alu_decode(uint64_t bits, unsigned width);
/* The format must hold the value. Any NaN becomes the default one. */
uint64_t alu_encode(double value, unsigned width);

/* These are for the case's result format. */
mpfr_rnd_t alu_rounding(const alu_case *c);
bool alu_keeps_outputs(const alu_case *c);
uint64_t alu_overflow(const alu_case *c, bool negative);
/* Changes `exact`. */
uint64_t alu_round(const alu_case *c, mpfr_ptr exact, mpfr_rnd_t rounding);
uint64_t alu_round_double(const alu_case *c, double exact);
/* A NaN of any width, in the result's format. */
uint64_t alu_pass(const alu_case *c, uint64_t nan, unsigned width);

#endif
