// Work-items that work together: LDS, barriers, atomics and exchanges between lanes.

// case: in=small_f32 out=4 compare=f32 n=3 groups=3 threads=256 reads=3072
KERNEL(reduction, f32, f32) {
    SHARED f32 partial[256];
    u32 own = local_id(0);
    partial[own] = in[global_id(0)] / 3;
    for (u32 stride = 128; stride; stride /= 2) {
        barrier();
        if (own < stride)
            partial[own] += partial[own + stride];
    }
    if (own == 0)
        out[group_id(0)] = partial[0];
}

// case: in=words out=8 n=400 groups=2 threads=200
KERNEL(scan, u32, u64) {
    SHARED u64 sums[2][200];
    u32 own = local_id(0), side = 0;
    sums[0][own] = in[global_id(0)];
    for (u32 distance = 1; distance < 200; distance *= 2, side ^= 1) {
        barrier();
        sums[side ^ 1][own] = sums[side][own] + (own >= distance ? sums[side][own - distance] : 0);
    }
    out[global_id(0)] = sums[side][own];
}

// case: in=words out=4 n=256 groups=2 threads=128
KERNEL(bitonic_sort, i32, i32) {
    SHARED i32 items[128];
    u32 own = local_id(0);
    items[own] = in[global_id(0)];
    for (u32 run = 2; run <= 128; run *= 2)
        for (u32 distance = run / 2; distance; distance /= 2) {
            barrier();
            u32 other = own ^ distance;
            if (other > own && (items[own] > items[other]) == !(own & run)) {
                i32 held = items[own];
                items[own] = items[other];
                items[other] = held;
            }
        }
    barrier();
    out[global_id(0)] = items[own];
}

// case: in=words out=1 n=8192 groups=16 threads=64
KERNEL(histogram, u8, u32) {
    SHARED u32 bins[64];
    bins[local_id(0)] = 0;
    barrier();
    FOR_EACH(i) {
        ATOMIC(add, &bins[in[i] % 64], 1);
        ATOMIC(add, &out[64 + in[i] / 64], 1);
    }
    barrier();
    ATOMIC(add, &out[local_id(0)], bins[local_id(0)]);
}

// Only what does not depend on the order of the work-items is kept.
// case: in=words out=1 n=1024 groups=4 threads=64
KERNEL(atomics, u32, u32) {
    SHARED u64 wide;
    SHARED i32 least;
    if (local_id(0) == 0)
        wide = 0, least = 0;
    barrier();
    FOR_EACH(i) {
        u32 x = in[i], seen = 0;
        ATOMIC(max, &out[0], x >> 1);
        ATOMIC(min, (GLOBAL i32 *)&out[1], (i32)x);
        ATOMIC(xor, &out[2], x);
        ATOMIC(or, &out[3], 1U << x % 29);
        ATOMIC(sub, (GLOBAL u64 *)&out[4], (u64)x << 8);
        ATOMIC(add, &out[16 + ATOMIC(add, &out[6], 1) % 8], 1);
        ATOMIC(add, (GLOBAL u16 *)&out[7] + i % 2, (u16)x);
        ATOMIC(add, (GLOBAL f32 *)&out[24 + i % 64], (f32)(x % 16));
        ATOMIC(add, &wide, (u64)x * x);
        ATOMIC(min, &least, (i32)x / 4);
        while (!__atomic_compare_exchange_n(&out[100 + i % 64], &seen, seen + x, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            continue;
    }
    barrier();
    if (local_id(0) == 0)
        out[8 + group_id(0)] = (u32)(wide >> 20) + (u32)least;
}

// RDNA's waves of 64 lanes permute within each half, so these stay within 32 lanes.
// case: in=words out=16 n=256 groups=2 threads=128
KERNEL(shuffles, u32, u32) {
    u32 i = global_id(0), lane = lane_id(), x = in[i], sum = x;
    for (u32 distance = 16; distance; distance /= 2)
        sum += shuffle(sum, lane ^ distance);
    u64 odd = ballot(x & 1);
    out[4 * i] = sum;
    out[4 * i + 1] = shuffle(x, (lane & 32) + x % 32);
    out[4 * i + 2] = read_lane(x, WAVE - 3) + (u32)__builtin_popcountl(odd & ((1UL << lane) - 1));
    out[4 * i + 3] = (u32)(odd >> 32) ^ (u32)odd;
}

#ifdef __AMDGCN__
#define by_dpp(x, control, lane, valid) ((u32)__builtin_amdgcn_update_dpp(77, (i32)(x), control, 15, 15, 0))
#define by_swizzle(x, pattern, lane) ((u32)__builtin_amdgcn_ds_swizzle((i32)(x), pattern))
#else
HELPER u32 valid_or_77(u32 x, int valid) { return valid ? x : 77; }
#define by_dpp(x, control, lane, valid) valid_or_77(shuffle(x, (lane) % WAVE), valid)
#define by_swizzle(x, pattern, lane) shuffle(x, lane)
#endif

// case: in=words out=20 n=128 groups=1 threads=128
KERNEL(fixed_permutations, u32, u32) {
    u32 i = global_id(0), lane = lane_id(), x = in[i];
    out[5 * i] = by_dpp(x, 0x1b, lane ^ 3, 1) + x;
    out[5 * i + 1] = by_dpp(x, 0x113, lane - 3, lane % 16 >= 3);
    out[5 * i + 2] = by_dpp(x, 0x140, lane ^ 15, 1);
    out[5 * i + 3] = by_dpp(x, 0x125, (lane & ~15U) + (lane - 5) % 16, 1);
    out[5 * i + 4] = by_swizzle(x, 0x1f | 9 << 10, lane ^ 9);
}

// case: in=words out=2 n=1024 groups=1 threads=32,32
KERNEL(transpose, u16, u16) {
    SHARED u16 tile[32][33];
    tile[local_id(1)][local_id(0)] = in[local_id(1) * 32 + local_id(0)];
    barrier();
    out[local_id(1) * 32 + local_id(0)] = tile[local_id(0)][local_id(1)];
}

// case: in=f64 out=8 compare=f64 n=256 groups=2 threads=128
KERNEL(stencil, f64, f64) {
    SHARED f64 row[130];
    u32 own = local_id(0), i = global_id(0);
    row[own + 1] = in[i + 1];
    if (own < 2)
        row[own * 129] = in[i - own + own * 129];
    barrier();
    out[i] = (row[own] + row[own + 2]) * 0.25 + row[own + 1] * 0.5;
}

// Whole waves leave before the barrier, which the rest must still pass.
// case: in=words out=4 n=256 groups=1 threads=256
KERNEL(early_leavers, u32, u32) {
    SHARED u32 passed[128];
    u32 own = local_id(0);
    if (own >= 128)
        return;
    passed[own] = in[own];
    barrier();
    out[own] = passed[127 - own];
}
