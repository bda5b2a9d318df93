/* A small seeded generator (SplitMix64), the same on every host. */
#ifndef QC_BASE_RANDOM_H
#define QC_BASE_RANDOM_H

#include <stdint.h>

typedef struct {
    uint64_t state;
} qc_random;

/* Scrambles 64 bits, one to one. */
static inline uint64_t qc_mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

static inline uint64_t qc_random_next(qc_random *random) {
    return qc_mix(random->state += 0x9e3779b97f4a7c15U);
}

/* A number from 0 to bound - 1. */
static inline unsigned qc_random_below(qc_random *random, unsigned bound) {
    return (unsigned)(qc_random_next(random) % bound);
}

#endif
