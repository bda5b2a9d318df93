/* Test values that favour the edges, where two definitions of an operation most often part. */
#ifndef QC_EVAL_SAMPLE_H
#define QC_EVAL_SAMPLE_H

#include "base/random.h"

enum { QC_INTEGER_EDGES = 24, QC_FLOAT_EDGES = 40 };

/* Fixed lists, plainest first. An integer has 1 to 64 bits, and a float 16, 32 or 64. */
uint64_t qc_integer_edge(unsigned width, unsigned index);
uint64_t qc_float_edge(unsigned width, unsigned index);

/* An edge, a neighbour of one, a value with few bits set, or any value. */
uint64_t qc_sample_integer(qc_random *random, unsigned width);
uint64_t qc_sample_float(qc_random *random, unsigned width);
/* For bits of unknown type: either of those, or two samples of half the width. A 32-bit sample may also be
 * the high word of a 64-bit float. */
uint64_t qc_sample(qc_random *random, unsigned width);

#endif
