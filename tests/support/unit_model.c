#include "support/unit_model.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static const uint32_t SIGN = 0x80000000, INFINITE = 0x7f800000, INVALID = 0xffc00000, ONE = 0x3f800000;

static void read_table(const json_t *tables, const char *name, unit_row *rows, size_t count) {
    for (size_t i = 0; i < count; i++) {
        json_int_t n[4] = {0};
        json_unpack(json_array_get(json_object_get(tables, name), i), "[IIII]", &n[0], &n[1], &n[2], &n[3]);
        rows[i] = (unit_row){n[0], n[1], n[2], n[3]};
    }
}

unit_tables unit_read_tables(const json_t *tables) {
    unit_tables all = {0};
#define READ(name) read_table(tables, #name, all.name, sizeof all.name / sizeof(unit_row))
    READ(rcp), READ(rsq), READ(sqrt), READ(exp), READ(log), READ(log_above_one), READ(log_below_one);
    READ(sin), READ(cos);
    return all;
}

/* ---- Steps ---- */

static int64_t two(int64_t power) {
    return (int64_t)1 << (power & 63);
}

static int64_t nearest(int64_t v, int64_t n) {
    return (v + two(n - 1) - 1 + (v >> n & 1)) >> n;
}

static int64_t upward(int64_t v, int64_t n) {
    return (v + two(n) - 1) >> n;
}

static int64_t to_24_bits(int64_t product, int n) {
    return product < two(n + 24) ? nearest(product, n) : 2 * nearest(product, n + 1);
}

static int64_t length(int64_t v) {
    return v ? 64 - __builtin_clzll((uint64_t)v) : 0;
}

static int64_t nibbles(int64_t bits) {
    return bits < 0 ? 0 : bits / 4 * 4;
}

static int64_t cleared(int64_t v, int64_t bits) {
    return bits > 0 ? v & -two(bits) : v;
}

typedef enum { DOWN, UP, NEXT } packing;

static uint32_t pack(int64_t v, int64_t fraction_bits, packing way) {
    if (v == 0)
        return 0;
    int64_t extra = length(v) - 24, top = extra > 0 ? v >> extra : v * two(-extra);
    bool steps = way == NEXT || (way == UP && cleared(v, extra) != v);
    return (uint32_t)((length(v) - fraction_bits + 125) * two(23) + top + steps);
}

static float as_float(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* ---- f32, of normal numbers ---- */

static int64_t inverse(const unit_row *table, int64_t index, int k) {
    unit_row row = table[index >> 18];
    int64_t f = index & 0x3ffff, line = upward(to_24_bits(row.b * f, 14 - k), 1 + k);
    int64_t square = (f >> 1) * (f >> 1) >> 10,
            curvature = nearest(two(20) * row.c - row.d * (4 * f + 1), 12 - k);
    return 0x3e800000 + nearest((8 * row.a - line) * two(6 + k) + to_24_bits(curvature * square, 23), 11 + k);
}

static int64_t root(const unit_row *table, int64_t index) {
    unit_row row = table[index >> 19];
    int64_t f = index & 0x7ffff, line = to_24_bits(row.b * f, 16) >> 1, square = (f >> 2) * (f >> 2) >> 10;
    int64_t curvature = nearest(two(19) * row.c - row.d * (2 * f + 1), 11);
    return ONE + nearest(128 * (8 * row.a + line) - to_24_bits(curvature * square, 23), 12);
}

static uint32_t power(const unit_tables *tables, uint32_t x) {
    if ((x & INFINITE) >> 23 < 103)
        return ONE;
    if (as_float(x) >= 128 || as_float(x) < -126)
        return x & SIGN ? 0 : INFINITE;
    int64_t u = (int64_t)ldexp(as_float(x & ~SIGN), 29);
    u = x & SIGN ? -u - 1 : u;
    unit_row row = tables->exp[u >> 24 & 31];
    int64_t f = u & 0xffffff, g = f >> 6, line = to_24_bits(row.b * f, 23) >> 1;
    int64_t curve = to_24_bits(nearest(128 * row.c + row.d * g, 7) * (g * g >> 12), 23);
    return (uint32_t)(two(23) * ((u >> 29) + 126) + nearest(256 * (row.a + line) + curve, 13));
}

static uint32_t logarithm(const unit_tables *tables, uint32_t x) {
    int64_t k = llabs((int64_t)x - ONE), z = nibbles(18 - length(k));
    if (x == ONE)
        return 0;
    if (x > ONE && k < 0x40000) {
        unit_row row = tables->log_above_one[(k >= two(16)) + (k >= two(17))];
        int64_t curvature = nearest(two(22) * row.c - row.d * (2 * k + 1), 22), wide = k * two(z);
        return pack(row.a + 4 * (row.b * wide >> 13) - to_24_bits(curvature * (wide * k >> 12), 23), 35 + z,
                    NEXT);
    }
    if (x < ONE && k <= 0x40000) {
        unit_row row = tables->log_below_one[k >= two(17)];
        int64_t curve = nearest(two(22) * row.c + row.d * (k - 1), 22) * cleared(k * k, 12 - z);
        return SIGN |
               pack(row.a + 4 * cleared(2 * row.b * k, 14 - z) + two(16 - z) * upward(curve, 38 - z), 50, UP);
    }
    int64_t f = x & 0x3ffff, index = x >> 18 & 31;
    unit_row row = tables->log[index == 1 && f >= two(17) ? 32 : index];
    int64_t curve = to_24_bits(nearest(two(22) * row.c - row.d * (2 * f + 1), 22) * (f * f >> 12), 23);
    int64_t v = two(35) * ((int64_t)(x >> 23) - 127) + 32 * (row.a + (row.b * f >> 16)) - curve;
    return v < 0 ? SIGN | pack(-v, 35, UP) : pack(v, 35, DOWN);
}

static int64_t to_multiple(int64_t h, int n) {
    int64_t rounded = cleared(h + two(n - 1), n);
    return rounded >> (20 + n) == h >> (20 + n) ? rounded : rounded - two(n);
}

static uint32_t octant(const unit_tables *tables, bool of_cosine, int64_t t, int64_t r) {
    if (of_cosine ? t - r < 46592 : t == 0)
        return of_cosine ? ONE : 0;
    int64_t i = (t - r) >> 24, f = t - two(24) * i, h = f - r, g = h >> 7;
    unit_row row = of_cosine ? tables->cos[i] : tables->sin[i];
    int64_t curvature = of_cosine
                            ? nearest(-two(24) * (row.c + row.d) + row.d * cleared(two(24) - 1 - h, 6), 17)
                            : nearest(-two(24) * row.c - row.d * cleared(h, 6), 17);
    int64_t curve = curvature * (g * g >> 10);
    if (!of_cosine && i == 1)
        return pack(256 * row.a + 16 * (row.b * to_multiple(h, 2) >> 20) - nearest(curve, 23), 34, DOWN);
    if (!of_cosine && i == 0) {
        int64_t z = nibbles(24 - length(f)), y = nibbles(25 - length(f)), j = z < 10 ? z : 10;
        int64_t u = two(y) * f - (r && (two(z) * f & 0xfffff) == 0);
        return pack(4 * (row.b * u >> (18 + y - z)) - nearest(curvature * (g * g >> (10 - j)), 23 + j - z),
                    34 + z, DOWN);
    }
    int64_t line = to_24_bits(llabs(row.b) * to_multiple(h, 4), 21),
            less = curve - two(curve >= two(47) ? 23 : 22);
    return pack(8 * row.a + (row.b < 0 ? -line : line) - 2 * upward(less < 0 ? 0 : less, 29), 29, DOWN);
}

static uint32_t sine(const unit_tables *tables, bool is_cosine, uint32_t x) {
    if ((x & ~SIGN) == INFINITE)
        return INVALID;
    if (!is_cosine && (x & ~SIGN) < 0x39c00000) {
        float product = as_float(x) * as_float(0x40c90fd5);
        memcpy(&x, &product, sizeof x);
        return x;
    }
    double size = as_float(x & ~SIGN);
    int64_t phase = (int64_t)((size - floor(size)) * 0x1p31), q = phase >> 29, w = phase & (two(29) - 1),
            r = w >> 28;
    uint32_t magnitude = octant(tables, (is_cosine + q + r) & 1, r ? two(29) - w : w, r);
    bool is_negative = is_cosine ? q == 1 || q == 2 : (q >= 2) != (x >= SIGN);
    return magnitude && is_negative ? SIGN | magnitude : magnitude;
}

uint32_t unit_single(const unit_tables *tables, unit_function function, uint32_t x) {
    uint32_t sign = x & SIGN, size = x & ~SIGN;
    int64_t e = (int64_t)(size >> 23) - 127, m = x & 0x7fffff, index = m + two(23) * (e & 1);
    if (size > INFINITE)
        return x | 0x400000;
    if (function == UNIT_SIN || function == UNIT_COS)
        return sine(tables, function == UNIT_COS, x);
    if (function == UNIT_EXP)
        return power(tables, x);
    if (e == -127)
        return function == UNIT_LOG ? SIGN | INFINITE : function == UNIT_SQRT ? sign : sign | INFINITE;
    if (function == UNIT_RCP) {
        int64_t bits = inverse(tables->rcp, m, 0) - e * two(23);
        return bits < two(23) ? sign : sign | (uint32_t)bits;
    }
    if (sign)
        return INVALID;
    if (size == INFINITE)
        return function == UNIT_RSQ ? 0 : INFINITE;
    if (function == UNIT_LOG)
        return logarithm(tables, x);
    if (function == UNIT_RSQ)
        return (uint32_t)(inverse(tables->rsq, index, 1) - (e >> 1) * two(23));
    return (uint32_t)(root(tables->sqrt, index) + (e >> 1) * two(23));
}

/* ---- f64, of (1 + m / 2^52) 2^e ---- */

static int64_t double_curve(unit_row row, int64_t f, int u, int v) {
    return to_24_bits((two(u) * row.c - nearest(row.d * ((f >> 4) + 1), v)) * ((f >> 7) * (f >> 7) >> 10),
                      23);
}

static double double_inverse(const unit_tables *tables, int64_t m, int e) {
    if (m == two(52) - 1)
        return isinf(ldexp(1, -e - 1)) ? INFINITY : nextafter(ldexp(1, -e - 1), INFINITY);
    if (m < two(23))
        return m == 0 || isinf(ldexp(1, -e)) ? ldexp(1, -e) : nextafter(ldexp(1, -e), 0);
    int64_t i = m >> 47, f = m >> 23 & 0xffffff;
    unit_row row = tables->rcp[i];
    int64_t line = row.b * f >= two(44) ? nearest(row.b * f, 21) : (row.b * f + 0x17ffff) >> 21;
    return ldexp((double)(512 * row.a + (i ? 256 : 0) - 64 * line + double_curve(row, f, 8, 12)), -35 - e);
}

static double double_inverse_root(const unit_tables *tables, int64_t m, int e) {
    int half = e >> 1;
    if (!(e & 1) && m < two(23))
        return m == 0 ? ldexp(1, -half) : nextafter(ldexp(1, -half), 0);
    int64_t i = m >> 47, f = m >> 23 & 0xffffff;
    unit_row row = tables->rsq[(e & 1 ? 32 : 0) + i];
    int64_t product = row.b * (i == 31 ? f & ~0x30 : f);
    int64_t line = (product + (product >= two(43) ? 0x17ffff : 0x1bffff)) >> 21;
    return ldexp((double)(1024 * row.a + (i ? 512 : 0) - 128 * line + double_curve(row, f, 9, 11)),
                 -36 - half);
}

static double double_root(const unit_tables *tables, int64_t m, int e) {
    int64_t i = m >> 48, f = m >> 24 & 0xffffff;
    unit_row row = tables->sqrt[(e & 1 ? 16 : 0) + i];
    int64_t line = row.b * f >= two(45) ? nearest(row.b * f, 22) : (row.b * f + two(20)) >> 22;
    int64_t sum = two(35) + 1024 * row.a + (i == 15 ? 0 : 512) + 128 * line - double_curve(row, f, 8, 11);
    return ldexp((double)sum, (e >> 1) - 35);
}

uint64_t unit_double(const unit_tables *tables, unit_function function, uint64_t x) {
    double value;
    memcpy(&value, &x, sizeof value);
    if (isnan(value))
        return x | (uint64_t)two(51);
    if (function != UNIT_RCP && value < 0)
        return 0xfff8000000000000;
    int e = 0;
    int64_t m = isfinite(value) ? (int64_t)ldexp(frexp(fabs(value), &e), 53) - two(52) : 0;
    if (value == 0 || isinf(value))
        value = function == UNIT_SQRT ? value : 1 / value;
    else if (function == UNIT_RCP)
        value = copysign(double_inverse(tables, m, e - 1), value);
    else if (function == UNIT_RSQ)
        value = double_inverse_root(tables, m, e - 1);
    else
        value = double_root(tables, m, e - 1);
    memcpy(&x, &value, sizeof x);
    return x;
}
