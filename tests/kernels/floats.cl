// Floating point, on every kind of bit pattern.

// case: in=f32 out=4 compare=f32 n=million
KERNEL(divide_f32, f32, f32) {
    FOR_EACH(i) out[i] = in[2 * i] / in[2 * i + 1];
}

// case: in=f32 out=4 compare=f32 n=million
KERNEL(root_f32, f32, f32) {
    FOR_EACH(i) out[i] = __builtin_sqrtf(i % 16 ? __builtin_fabsf(in[i]) : in[i]);
}

// case: in=f64 out=8 compare=f64 n=million
KERNEL(divide_f64, f64, f64) {
    FOR_EACH(i) out[i] = in[2 * i] / in[2 * i + 1];
}

// case: in=f64 out=8 compare=f64 n=million
KERNEL(root_f64, f64, f64) {
    FOR_EACH(i) out[i] = __builtin_sqrt(i % 16 ? __builtin_fabs(in[i]) : in[i]);
}

#define ARITHMETIC(type, suffix)                                                                             \
    FOR_EACH(i) {                                                                                            \
        type a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];                                            \
        GLOBAL type *to = out + 10 * i;                                                                      \
        to[0] = a + b;                                                                                       \
        to[1] = -a * __builtin_fabs##suffix(b);                                                              \
        to[2] = __builtin_fma##suffix(a, b, -c);                                                             \
        to[3] = __builtin_floor##suffix(a);                                                                  \
        to[4] = __builtin_ceil##suffix(b);                                                                   \
        to[5] = __builtin_trunc##suffix(c);                                                                  \
        to[6] = __builtin_rint##suffix(a);                                                                   \
        to[7] = a < b ? c : !(a <= c) ? b : (type)0.5;                                                       \
        to[8] = a == a && b == b ? __builtin_fmax##suffix(a, b) + (type)0 : c;                               \
        to[9] = __builtin_copysign##suffix(a, c) * (type)4;                                                  \
    }

// case: in=f32 out=40 compare=f32 n=2000
KERNEL(arithmetic_f32, f32, f32){ARITHMETIC(f32, f)}

// case: in=f64 out=80 compare=f64 n=2000
KERNEL(arithmetic_f64, f64, f64){ARITHMETIC(f64, )}

// case: in=f16 out=20 compare=f16 n=2000
KERNEL(arithmetic_f16, f16, f16){ARITHMETIC(f16, f16)}

// case: in=f16 out=4 compare=f16 n=4000
KERNEL(divide_and_root_f16, f16, f16) {
    FOR_EACH(i) {
        out[2 * i] = in[2 * i] / in[2 * i + 1];
        out[2 * i + 1] = __builtin_sqrtf16(in[i]);
    }
}

typedef VECTOR(f16, 4) f16x4;
typedef VECTOR(f32, 4) f32x4;

// case: in=f16 out=16 compare=f16
KERNEL(packed_f16, f16x4, f16x4) {
    FOR_EACH(i) {
        f16x4 a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];
        out[2 * i] = a * b.yxwz - c;
        out[2 * i + 1] = __builtin_elementwise_fma(-a.xxzw, b, c.wzyx) + (f16)1;
    }
}

// case: in=f32 out=16 compare=f32
KERNEL(packed_f32, f32x4, f32x4) {
    FOR_EACH(i) out[i] = __builtin_elementwise_fma(in[2 * i], in[2 * i + 1].yxwz, in[i] * 2.5f) - in[i].xxyy;
}

// case: in=f16 out=8 compare=f32
KERNEL(mixed_precision, f16, f32) {
    FOR_EACH(i) {
        f32 wide = __builtin_fmaf(in[3 * i], in[3 * i + 1], 0.1f);
        out[2 * i] = wide;
        out[2 * i + 1] = (f16)(wide + (f32)in[3 * i + 2]);
    }
}

// case: in=words out=64 compare=f64 n=2000
KERNEL(to_floats, u64, f64) {
    FOR_EACH(i) {
        u64 a = in[i] >> (i % 64);
        GLOBAL f64 *to = out + 8 * i;
        to[0] = (f64)a;
        to[1] = (f64)(i64)-a;
        to[2] = (f32)a;
        to[3] = (f32)(i64)-a;
        to[4] = (f64)(f32)(u32)a - (f64)(f32)(i32)a + (f32)(u8)(a >> 8);
        to[5] = (f16)(i16)a;
        to[6] = (f32)BITS(f64, in[i] & 0xc7ffffffffffffff | 0x3000000000000000);
        to[7] = (f16)((f64)(i32)a / 65536);
    }
}

// case: in=f32 out=40 n=2000
KERNEL(to_integers, f32, i64) {
    FOR_EACH(i) {
        f32 a = in[i], size = __builtin_fabsf(a);
        GLOBAL i64 *to = out + 5 * i;
        to[0] = size < 0x1p31f ? (i32)a : -1;
        to[1] = size < 0x1p32f ? (u32)size : 1;
        to[2] = size < 0x1p63f ? (i64)a : -2;
        to[3] = size < 0x1p60f ? (i64)(u64)((f64)size * 3.3) : -3;
        to[4] = __builtin_isnan(a) + 2 * !!__builtin_isinf(a) + 4 * __builtin_isnormal(a) +
                8 * __builtin_issubnormal((f16)a) + 16 * __builtin_isfinite((f64)a * 1e290);
    }
}

// case: in=f32 out=24 compare=f64 n=2000
KERNEL(exponents, f32, f64) {
    FOR_EACH(i) {
        f32 a = in[i];
        i32 exponent = 0;
        out[3 * i] = __builtin_frexpf(a, &exponent);
        out[3 * i + 1] = __builtin_ldexpf(a, (i32)(i % 301) - 150);
        out[3 * i + 2] = __builtin_ldexp(a, __builtin_isfinite(a) ? exponent * 8 : 0);
    }
}

// case: out=4 groups=2,3 threads=8,4 n=192
KERNEL(mandelbrot, u32, u32) {
    f32 cx = (f32)global_id(0) / 6 - 2, cy = (f32)global_id(1) / 8 - 0.7f, x = 0, y = 0;
    u32 steps = 0;
    for (; steps < 60 && x * x + y * y <= 4; steps++) {
        f32 next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
    }
    out[global_id(1) * global_size(0) + global_id(0)] = steps;
}

// case: in=small_f32 out=16 compare=f32 n=48
KERNEL(n_body, f32x4, f32x4) {
    FOR_EACH(i) {
        f32x4 force = 0;
        for (u32 j = 0; j < n; j++) {
            f32x4 d = in[j] - in[i];
            f32 square = d.x * d.x + d.y * d.y + d.z * d.z + 0.01f;
            force += d * (in[j].w / (square * __builtin_sqrtf(square)));
        }
        out[i] = force;
    }
}
