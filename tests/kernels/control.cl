// Branches, calls and private memory.

// case: in=words out=4
KERNEL(collatz, u32, u32) {
    FOR_EACH(i) {
        u32 steps = 0;
        for (u64 x = in[i] % 200 + 1; x != 1; steps++)
            x = x % 2 ? 3 * x + 1 : x / 2;
        out[i] = steps;
    }
}

// case: in=words out=4
KERNEL(nested_exits, u32, u32) {
    FOR_EACH(i) {
        u32 x = in[i], sum = 0;
        for (u32 a = 0; a < (x & 7); a++) {
            if (x >> (a + 3) & 1)
                continue;
            for (u32 b = a; b < 9; b++) {
                sum = sum * 31 + b;
                if (sum % 11 == 0)
                    goto done;
                if (sum % 3 == 0)
                    break;
            }
            switch (sum % 7) {
            case 0: sum += 100;
            case 1: sum ^= x; break;
            case 4: sum <<= 2; break;
            case 6: continue;
            default: sum--;
            }
            sum += a;
        }
        sum = ~sum;
    done:
        out[i] = sum;
    }
}

// case: in=words out=8
KERNEL(private_sort, u16, u32) {
    FOR_EACH(i) {
        u16 items[12];
        u8 seen[37] = {0};
        for (u32 k = 0; k < 12; k++) {
            u32 at = k;
            for (; at > 0 && items[at - 1] > in[12 * i + k]; at--)
                items[at] = items[at - 1];
            items[at] = in[12 * i + k];
            seen[in[12 * i + k] % 37]++;
        }
        out[2 * i] = (u32)items[i % 12] << 16 | items[5];
        out[2 * i + 1] = seen[i % 37];
    }
}

// case: in=words out=8 n=70
KERNEL(large_private_array, u32, u64) {
    FOR_EACH(i) {
        u64 table[600];
        for (u32 k = 0; k < 600; k += 50)
            table[k + i % 50] = (u64)in[i] * (k + 1);
        out[i] = table[in[i] % 12 * 50 + i % 50] + table[550 + i % 50];
    }
}

typedef VECTOR(u32, 32) u32x32;

// The array stays in registers, which are then indexed: by relative moves, or by CDNA's indexing mode.
// case: in=words out=8
KERNEL(indexed_registers, u32, u32) {
    FOR_EACH(i) {
        u32x32 row;
        for (u32 k = 0; k < 32; k++)
            row[k] = in[i + k];
        row[(n + 3) % 32] = i;
        row[in[i] % 32] += 5;
        out[2 * i] = row[(n + group_id(0)) % 32];
        out[2 * i + 1] = row[i % 32];
    }
}

typedef struct {
    u64 total;
    f32 parts[20];
    u8 flag;
} record;

CALLED record make_record(u32 seed) {
    record made = {seed, {0}, (u8)seed};
    for (u32 k = 0; k < 20; k++)
        made.parts[k] = (f32)(seed >> k);
    return made;
}

CALLED u64 fold_record(record given, u32 which, u64 *also) {
    *also += given.flag;
    return given.total + (u64)given.parts[which % 20];
}

// case: in=words out=8
KERNEL(calls_with_structures, u32, u64) {
    FOR_EACH(i) {
        u64 extra = 1, folded = in[i] % 3 ? fold_record(make_record(in[i]), i, &extra) : 7;
        out[i] = folded * extra;
    }
}

CALLED u32 count_paths(u32 across, u32 down) {
    return across && down ? count_paths(across - 1, down) * 3 + (count_paths(across, down - 1) ^ down) : 1;
}

// case: in=words out=4 stack=1024
KERNEL(recursion, u32, u32) {
    FOR_EACH(i) out[i] = count_paths(in[i] % 4, in[i] / 4 % 3);
}

#ifndef __SPIR__ // Intel's compiler crashes on pointers to functions
#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
CALLED u32 twice(u32 x) { return 2 * x; }
CALLED u32 with_own_id(u32 x) { return x + local_id(0) + 1000 * group_id(0) + local_size(0); }
CALLED u32 reversed(u32 x) { return __builtin_bitreverse32(x); }

// case: in=words out=4
KERNEL(indirect_calls, u32, u32) {
    FOR_EACH(i) out[i] = (in[i] % 3 == 0 ? twice : in[i] % 3 == 1 ? with_own_id : reversed)(in[i]);
}
#endif

CALLED u32 bump(u32 *anywhere, u32 amount) {
    return *anywhere += amount;
}

// One flat access reaches global memory, LDS and scratch, in different lanes.
// case: in=words out=8 n=192 groups=2 threads=96
KERNEL(generic_pointers, u32, u32) {
    SHARED u32 shared[96];
    u32 i = global_id(0), own[2] = {1, 2};
    shared[local_id(0)] = 3;
    out[2 * i] = 4;
    u32 *places[3] = {&own[i % 2], &shared[local_id(0)], &out[2 * i]};
    u32 result = bump(places[in[i] % 3], in[i]);
    out[2 * i + 1] = result + own[0] * 3 + own[1] * 5 + shared[local_id(0)] * 7;
}

// case: out=12 groups=3,2,4 threads=5,3,7 n=2520
KERNEL(three_dimensions, u32, u32) {
    u32 i = (global_id(2) * global_size(1) + global_id(1)) * global_size(0) + global_id(0);
    for (u32 axis = 0; axis < 3; axis++)
        out[3 * i + axis] = local_id(axis) | group_id(axis) << 8 | local_size(axis) << 16 | global_size(axis) << 24;
}
