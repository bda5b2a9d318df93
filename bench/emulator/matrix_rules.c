/* The matrix units' rules for f16 factors, as corpus/prelude/dot_product.qc states them. The inputs are
 * finite, so the cases of infinities and NaNs are left out, in the baseline's favour. */
#include <stdint.h>
#include <string.h>

typedef struct {
    int units, field, negative; /* units * 2 ** (field - 54) */
} term;

static int greater(int a, int b) {
    return a > b ? a : b;
}

static int shifted(int units, int gap) {
    return units >> (gap < 31 ? gap : 31);
}

static int with_sign(int negative, int units) {
    return (units ^ -negative) + negative;
}

static term product(int a, int b) {
    int a_field = greater(a >> 10 & 31, 1), b_field = greater(b >> 10 & 31, 1);
    int units = ((a & 0x7fff) - ((a_field - 1) << 10)) * ((b & 0x7fff) - ((b_field - 1) << 10)) << 4;
    return (term){units, units ? a_field + b_field : -1000, (a ^ b) >> 15};
}

/* Here `field` is the exponent of the top bit of 24. */
static term addend(float c) {
    uint32_t bits;
    memcpy(&bits, &c, sizeof bits);
    int field = greater((int)(bits >> 23 & 255), 1);
    return (term){(int)(bits & 0x7fffffff) - ((field - 1) << 23), field - 127, (int)(bits >> 31)};
}

static float scaled(double total, int grid) {
    uint64_t bits = (uint64_t)(grid + 1023) << 52;
    double scale;
    memcpy(&scale, &bits, sizeof scale);
    return (float)(total * scale);
}

static float rdna4_step(const uint16_t *a, const uint16_t *b, float c) {
    term old = addend(c);
    int tops[2], sums[2];
    for (int word = 0; word < 2; word++) {
        term x = product(a[2 * word], b[2 * word]), y = product(a[2 * word + 1], b[2 * word + 1]);
        tops[word] = greater(x.field, y.field);
        sums[word] = shifted(with_sign(x.negative, x.units), tops[word] - x.field) +
                     shifted(with_sign(y.negative, y.units), tops[word] - y.field);
    }
    int grid = greater(greater(tops[0], tops[1]) - 54, old.field - 26), gap = grid - (old.field - 26);
    int vanishes = shifted(old.units << 3, gap) == 0 && grid > -126;
    int total = vanishes ? 0 : shifted(with_sign(old.negative, old.units << 3), gap);
    total += shifted(sums[0], grid + 54 - tops[0]) + shifted(sums[1], grid + 54 - tops[1]);
    return scaled(total, grid);
}

static float cdna4_step(const uint16_t *a, const uint16_t *b, float c) {
    term old = addend(c), terms[8];
    int top = -1000, units = 0;
    for (int i = 0; i < 8; i++) {
        terms[i] = product(a[i], b[i]);
        top = greater(top, terms[i].field);
    }
    for (int i = 0; i < 8; i++)
        units += with_sign(terms[i].negative, shifted(terms[i].units, top - terms[i].field));
    int most = greater(top - 30, old.field), gap = most - (top - 30);
    int high = shifted(units, gap) + shifted(with_sign(old.negative, old.units << 1), most - old.field);
    int low = (gap < 8 ? (int)((unsigned)units << (8 - gap)) : shifted(units, gap - 8)) & 255;
    int lost = (high ^ high >> 31) >> 24 | (most == -126);
    for (int i = 1; i <= 4; i *= 2)
        lost |= lost >> i;
    return scaled(high * 256.0 + (low & ~lost), most - 32);
}

#define MATRIX_PRODUCT(isa, depth)                                                                           \
    void isa##_product(const uint16_t *in, float *out, uint32_t n) {                                         \
        for (uint32_t row = 0; row < n; row++)                                                               \
            for (uint32_t column = 0; column < n; column++) {                                                \
                float c = 0;                                                                                 \
                for (uint32_t k = 0; k < n; k += (depth))                                                    \
                    c = isa##_step(in + row * n + k, in + (n + column) * n + k, c);                          \
                out[row * n + column] = c;                                                                   \
            }                                                                                                \
    }
MATRIX_PRODUCT(rdna4, 4)
MATRIX_PRODUCT(cdna4, 8)
