#include "portable.h"

KERNEL(saxpy, f32, 256, 1) {
    ITEMS(256) {
        long i = (long)group_x * 256 + x;
        if (i < n)
            out[i] = __builtin_fmaf(2.5F, in[i], out[i]);
    }
}

// Each work-item sums 16 elements, and a tree in LDS sums the work-items.
KERNEL(reduction, f32, 256, 1) {
    SHARED f32 sums[256];
    ITEMS(256) {
        f32 sum = 0;
#pragma unroll
        for (int k = 0; k < 16; k++)
            sum += in[(long)group_x * 4096 + k * 256 + x];
        sums[x] = sum;
    }
    for (u32 reach = 128; reach; reach /= 2) {
        barrier();
        ITEMS_BELOW(reach) sums[x] += sums[x + reach];
    }
    ITEMS_BELOW(1) out[group_x] = sums[0];
}

// Five points. The input has a border, and rows of n + 2.
KERNEL(stencil, f32, 64, 4) {
    ROWS(4) ITEMS(64) {
        long row = group_y * 4 + y, column = (long)group_x * 64 + x, pitch = n + 2;
        GLOBAL const f32 *centre = in + (row + 1) * pitch + column + 1;
        out[row * n + column] = 0.2F * (centre[0] + centre[-1] + centre[1] + centre[-pitch] + centre[pitch]);
    }
}

KERNEL(mandelbrot, u32, 64, 1) {
    f32 PRIVATE(re, 64), PRIVATE(im, 64), step = 0x1p-8F, height = (f32)group_y * step - 1;
    u32 PRIVATE(count, 64);
    ITEMS(64) OWN(re, x) = OWN(im, x) = OWN(count, x) = 0;
    for (u32 round = 0, going = 1; going && round < 256; round++) {
        going = 0;
        ITEMS(64) {
            f32 a = OWN(re, x), b = OWN(im, x), across = (f32)(int)(group_x * 64 + x) * step - 1.5F;
            u32 inside = __builtin_fmaf(a, a, b * b) <= 4;
            OWN(re, x) = __builtin_fmaf(a, a, across - b * b);
            OWN(im, x) = __builtin_fmaf(a + a, b, height);
            OWN(count, x) += inside;
            going |= inside;
        }
    }
    ITEMS(64) out[(long)group_y * n + (long)group_x * 64 + x] = OWN(count, x);
}

// The input is n each of x, y, z and mass.
KERNEL(n_body, f32, 64, 1) {
    f32 PRIVATE(ax, 64), PRIVATE(ay, 64), PRIVATE(az, 64);
    long first = (long)group_x * 64, count = n;
    ITEMS(64) OWN(ax, x) = OWN(ay, x) = OWN(az, x) = 0;
    for (long other = 0; other < count; other++)
        ITEMS(64) {
            f32 dx = in[other] - in[first + x], dy = in[count + other] - in[count + first + x];
            f32 dz = in[2 * count + other] - in[2 * count + first + x];
            f32 square = __builtin_fmaf(dx, dx, __builtin_fmaf(dy, dy, __builtin_fmaf(dz, dz, 0.01F)));
            f32 near = 1 / __builtin_sqrtf(square), pull = in[3 * count + other] * near * near * near;
            OWN(ax, x) = __builtin_fmaf(dx, pull, OWN(ax, x));
            OWN(ay, x) = __builtin_fmaf(dy, pull, OWN(ay, x));
            OWN(az, x) = __builtin_fmaf(dz, pull, OWN(az, x));
        }
    ITEMS(64) {
        out[first + x] = OWN(ax, x);
        out[count + first + x] = OWN(ay, x);
        out[2 * count + first + x] = OWN(az, x);
    }
}

KERNEL(hash, u32, 256, 1) {
    ITEMS(256) {
        long i = (long)group_x * 256 + x;
        u32 state = in[i];
#pragma unroll
        for (u32 round = 0; round < HASH_ROUNDS; round++) {
            state = (state ^ state >> 15) * 0x2c1b3c6d;
            state = (state << 13 | state >> 19) + round + n;
            state ^= state >> 7;
        }
        out[i] = state;
    }
}

KERNEL(histogram, u32, 256, 1) {
    SHARED u32 bins[256];
    ITEMS(256) bins[x] = 0;
    barrier();
    for (u32 k = 0; k < 64; k++)
        ITEMS_IN_TURN(256) COUNT_IN_GROUP(&bins[in[((long)group_x * 64 + k) * 256 + x] & 255]);
    barrier();
    ITEMS_IN_TURN(256) __atomic_fetch_add(&out[x], bins[x], __ATOMIC_RELAXED);
}

// Each workgroup sorts 512 keys.
KERNEL(bitonic_sort, u32, 256, 1) {
    SHARED u32 keys[512];
    long first = (long)group_x * 512;
    ITEMS(256) keys[x] = in[first + x], keys[x + 256] = in[first + x + 256];
    for (u32 size = 2; size <= 512; size *= 2)
        for (u32 gap = size / 2; gap; gap /= 2) {
            barrier();
            ITEMS(256) {
                u32 low = 2 * x - (x & (gap - 1)), a = keys[low], b = keys[low + gap];
                u32 swaps = (a > b) == !(low & size);
                keys[low] = swaps ? b : a;
                keys[low + gap] = swaps ? a : b;
            }
        }
    barrier();
    ITEMS(256) out[first + x] = keys[x], out[first + x + 256] = keys[x + 256];
}

// The input is two matrices of n by n.
KERNEL(tiled_product, f32, 16, 16) {
    SHARED f32 a[16][16], b[16][16];
    f32 PRIVATE(sum, 256);
    long size = n, top = group_y * 16, left = group_x * 16;
    ROWS(16) ITEMS(16) OWN(sum, y * 16 + x) = 0;
    for (long tile = 0; tile < size; tile += 16) {
        ROWS(16) ITEMS(16) {
            a[y][x] = in[(top + y) * size + tile + x];
            b[y][x] = in[(size + tile + y) * size + left + x];
        }
        barrier();
        ROWS(16) ITEMS(16) {
#pragma unroll
            for (int k = 0; k < 16; k++)
                OWN(sum, y * 16 + x) = __builtin_fmaf(a[y][k], b[k][x], OWN(sum, y * 16 + x));
        }
        barrier();
    }
    ROWS(16) ITEMS(16) out[(top + y) * size + left + x] = OWN(sum, y * 16 + x);
}

// The input is two f16 matrices of n by n, the second by columns. A wave makes one tile of the product.
#ifdef __AMDGCN__
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef half half4 __attribute__((ext_vector_type(4)));
typedef half half8 __attribute__((ext_vector_type(8)));

#ifdef __GFX12__
KERNEL(matrix_unit, f32, 32, 1) {
    enum { SUMS = 8 };
#else
KERNEL(matrix_unit, f32, 64, 1) {
    enum { SUMS = 4 };
#endif
    f32 __attribute__((ext_vector_type(SUMS))) c = 0;
    u32 lane = __builtin_amdgcn_workitem_id_x(), column = group_x * 16 + lane % 16;
    GLOBAL const half4 *a = (GLOBAL const half4 *)in + (group_y * 16 + lane % 16) * n / 4 + lane / 16;
    GLOBAL const half4 *b = (GLOBAL const half4 *)in + (n + column) * n / 4 + lane / 16;
    for (u32 k = 0; k < n / 4; k += 4)
#ifdef __GFX12__
        c = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12((half8)(a[k], a[k + 2]), (half8)(b[k], b[k + 2]), c);
#else
        c = __builtin_amdgcn_mfma_f32_16x16x16f16(a[k], b[k], c, 0, 0, 0);
#endif
    for (u32 i = 0; i < SUMS; i++)
        out[(group_y * 16 + lane / 16 * SUMS + i) * n + column] = c[i];
}
#endif
