/* The loop of alu_loop.s and of its twin here. Vector types keep the compiler from losing registers to
 * arrays. */
#include <stdint.h>
#include <string.h>

typedef float singles __attribute__((ext_vector_type(LANES)));
typedef uint32_t words __attribute__((ext_vector_type(LANES)));

void alu_loop(uint32_t *out, uint32_t rounds) {
    words lanes, sums = 0, mixes = 0;
    for (uint32_t lane = 0; lane < LANES; lane++)
        lanes[lane] = lane;
    singles values = __builtin_convertvector(lanes, singles);
    for (uint32_t round = 0; round < rounds; round++) {
        values = __builtin_elementwise_fma(values, (singles)0x1.fffep-1F, (singles)1.0F);
        sums += lanes;
        mixes ^= sums;
    }
    memcpy(out, &values, sizeof values);
    memcpy(out + LANES, &mixes, sizeof mixes);
}
