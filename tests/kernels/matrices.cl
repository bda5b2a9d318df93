// Products of two 32 x 32 matrices of small whole numbers, which every order of summing gives exactly.

// case: in=small_f32 out=4 compare=f32 n=1024 groups=4,4 threads=8,8
KERNEL(tiled_product, f32, f32) {
    SHARED f32 a[8][8], b[8][8];
    u32 x = local_id(0), y = local_id(1);
    f32 sum = 0;
    for (u32 tile = 0; tile < 32; tile += 8) {
        a[y][x] = in[global_id(1) * 32 + tile + x];
        b[y][x] = in[1024 + (tile + y) * 32 + global_id(0)];
        barrier();
        for (u32 k = 0; k < 8; k++)
            sum = __builtin_fmaf(a[y][k], b[k][x], sum);
        barrier();
    }
    out[global_id(1) * 32 + global_id(0)] = sum;
}

// A lane holds DEPTH elements of a row of A and of a column of B, from FIRST_K on, and the elements of that column
// of the result in the rows that ROW gives.
#if defined(__GFX11__)
#define DEPTH 16
#define FIRST_K(lane, depth) 0
#define ROW(lane, i) ((i) * (WAVE / 16) + (lane) / 16)
#define WMMA(name) WITH_WAVE(__builtin_amdgcn_wmma_##name##_w, WAVE, )
#elif defined(__GFX12__)
#define DEPTH (256 / WAVE)
#define FIRST_K(lane, depth) ((lane) / 16 * (depth))
#define ROW(lane, i) ((lane) / 16 % 2 * 8 + (lane) / 32 * 4 + (i))
#define WMMA(name) WITH_WAVE(__builtin_amdgcn_wmma_##name##_w, WAVE, _gfx12)
#elif defined(__GFX9__)
#define DEPTH 4
#define FIRST_K(lane, depth) ((lane) / 16 * (depth))
#define ROW(lane, i) ((lane) / 16 * 4 + (i))
#endif
#define JOIN(start, wave, end) start##wave##end
#define WITH_WAVE(start, wave, end) JOIN(start, wave, end)

// RDNA2 has no matrix unit, and multiplies as the host does.
#ifdef DEPTH
#define PRODUCT(element, convert, result, depth, step, multiply)                                             \
    u32 lane = lane_id();                                                                                    \
    for (u32 tile = local_id(0) / WAVE; tile < 4; tile += 64 / WAVE) {                                       \
        u32 top = tile / 2 * 16, column = tile % 2 * 16 + lane % 16;                                         \
        VECTOR(result, 256 / WAVE) c = 1;                                                                    \
        for (u32 start = 0; start < 32; start += step) {                                                     \
            VECTOR(element, depth) a, b;                                                                     \
            for (u32 i = 0, k = start + FIRST_K(lane, depth); i < depth; i++, k++) {                         \
                a[i] = convert(in[(top + lane % 16) * 32 + k]);                                              \
                b[i] = convert(in[1024 + k * 32 + column]);                                                  \
            }                                                                                                \
            c = multiply;                                                                                    \
        }                                                                                                    \
        for (u32 i = 0; i < 256 / WAVE; i++)                                                                 \
            out[(top + ROW(lane, i)) * 32 + column] = (f32)c[i];                                             \
    }
#else
#define PRODUCT(...)                                                                                         \
    FOR_EACH(i) {                                                                                            \
        out[i] = 1;                                                                                          \
        for (u32 k = 0; k < 32; k++)                                                                         \
            out[i] += in[i / 32 * 32 + k] * in[1024 + k * 32 + i % 32];                                      \
    }
#endif

#define TO_BF16(x) (i16)(BITS(u32, x) >> 16)

// RDNA3 loses a unit in the last place where terms have opposite signs, so these have none below zero.
// case: in=positive_f32 out=4 compare=f32 n=1024 groups=1 threads=64
KERNEL(matrix_unit_f16, f32, f32) {
#ifdef WMMA
    PRODUCT(half, (half), f32, DEPTH, 16, WMMA(f32_16x16x16_f16)(a, b, c))
#else
    PRODUCT(half, (half), f32, 4, 16, __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0))
#endif
}

// case: in=positive_f32 out=4 compare=f32 n=1024 groups=1 threads=64
KERNEL(matrix_unit_bf16, f32, f32) {
#ifdef WMMA
    PRODUCT(i16, TO_BF16, f32, DEPTH, 16, WMMA(f32_16x16x16_bf16)(a, b, c))
#else
    PRODUCT(i16, TO_BF16, f32, 4, 16, __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(a, b, c, 0, 0, 0))
#endif
}

#ifdef WMMA
#if DEPTH == 4
typedef i32 packed_bytes;
#else
typedef VECTOR(i32, DEPTH / 4) packed_bytes;
#endif
#endif

// case: in=small_f32 out=4 compare=f32 n=1024 groups=1 threads=64
KERNEL(matrix_unit_i8, f32, f32) {
#ifdef WMMA
    PRODUCT(i8, (i8), i32, DEPTH, 16,
            WMMA(i32_16x16x16_iu8)(1, BITS(packed_bytes, a), 1, BITS(packed_bytes, b), c, 0))
#elif defined(__gfx90a__)
    PRODUCT(i8, (i8), i32, 4, 16, __builtin_amdgcn_mfma_i32_16x16x16i8(BITS(i32, a), BITS(i32, b), c, 0, 0, 0))
#else
    PRODUCT(i8, (i8), i32, 8, 32, __builtin_amdgcn_mfma_i32_16x16x32_i8(BITS(i64, a), BITS(i64, b), c, 0, 0, 0))
#endif
}
