// Kernels of other kinds than those of kernels.cl, written after the emulator had been tuned for those.
#include "portable.h"

typedef unsigned char u8;

// An n by n matrix, through a padded tile of LDS.
KERNEL(transpose, f32, 32, 8) {
    SHARED f32 tile[32][33];
    long size = n, top = group_y * 32, left = group_x * 32;
    for (int k = 0; k < 32; k += 8)
        ROWS(8) ITEMS(32) tile[y + k][x] = in[(top + y + k) * size + left + x];
    barrier();
    for (int k = 0; k < 32; k += 8)
        ROWS(8) ITEMS(32) out[(left + y + k) * size + top + x] = tile[x][y + k];
}

// A sparse matrix times a vector of n integers. A row has room for 16 pairs of a column and a value, after the
// vector, and its first word also says how many it uses.
KERNEL(sparse_product, u32, 128, 1) {
    ITEMS_IN_TURN(128) {
        long row = (long)group_x * 128 + x;
        GLOBAL const u32 *pairs = in + n + row * 32;
        u32 sum = 0;
        for (u32 k = 0, count = 4 + (pairs[0] >> 16) % 13; k < count; k++)
            sum += pairs[2 * k + 1] * in[pairs[2 * k] & (n - 1)];
        out[row] = sum;
    }
}

// Each workgroup makes the running sums of 256 numbers, in eight doubling steps.
KERNEL(scan, u32, 256, 1) {
    SHARED u32 sums[2][256];
    ITEMS(256) sums[0][x] = in[(long)group_x * 256 + x];
    for (u32 step = 0; step < 8; step++) {
        int reach = 1 << step;
        barrier();
        ITEMS(256) {
            u32 sum = sums[step & 1][x];
            if ((int)x >= reach)
                sum += sums[step & 1][x - reach];
            sums[~step & 1][x] = sum;
        }
    }
    ITEMS(256) out[(long)group_x * 256 + x] = sums[0][x];
}

static inline u8 lower(u8 a, u8 b) { return a < b ? a : b; }
static inline u8 higher(u8 a, u8 b) { return a < b ? b : a; }
static inline u8 middle(u8 a, u8 b, u8 c) { return higher(lower(a, b), lower(higher(a, b), c)); }

// The median of each 3 by 3 pixels of an image of bytes. The input has a border, and rows of n + 2.
KERNEL(median, u8, 64, 4) {
    ROWS(4) ITEMS(64) {
        long row = group_y * 4 + y, column = (long)group_x * 64 + x;
        u8 low[3], mid[3], high[3];
#pragma unroll
        for (int k = 0; k < 3; k++) {
            GLOBAL const u8 *at = in + (row + k) * (n + 2) + column;
            low[k] = lower(lower(at[0], at[1]), at[2]);
            mid[k] = middle(at[0], at[1], at[2]);
            high[k] = higher(higher(at[0], at[1]), at[2]);
        }
        out[row * n + column] = middle(higher(higher(low[0], low[1]), low[2]), middle(mid[0], mid[1], mid[2]),
                                       lower(lower(high[0], high[1]), high[2]));
    }
}

// Each work-item takes the CRC-32 of 16 words, with a table that its group first builds.
KERNEL(checksum, u32, 256, 1) {
    SHARED u32 table[256];
    u32 PRIVATE(sum, 256);
    ITEMS(256) {
        u32 entry = x;
#pragma unroll
        for (int bit = 0; bit < 8; bit++)
            entry = entry >> 1 ^ (entry & 1 ? 0xedb88320 : 0);
        table[x] = entry;
        OWN(sum, x) = ~0U;
    }
    barrier();
    for (long k = 0; k < 16; k++)
        ITEMS(256) {
            u32 state = OWN(sum, x) ^ in[((long)group_x * 16 + k) * 256 + x];
#pragma unroll
            for (int byte = 0; byte < 4; byte++)
                state = state >> 8 ^ table[state & 255];
            OWN(sum, x) = state;
        }
    ITEMS(256) out[(long)group_x * 256 + x] = ~OWN(sum, x);
}
