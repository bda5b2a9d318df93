/* The part of portable.h for Intel's OpenCL compiler. Only the text of its assembly is tested, and no kernel
 * runs, so what that compiler lacks is replaced by something of the same shape. */
#define WAVE 32
#define local_id(axis) ((u32)get_local_id(axis))
#define group_id(axis) ((u32)get_group_id(axis))
#define local_size(axis) ((u32)get_local_size(axis))
#define global_size(axis) ((u32)get_global_size(axis))
#define shuffle(value, lane) intel_sub_group_shuffle((u32)(value), lane)
#define read_lane(value, lane) sub_group_broadcast((u32)(value), lane)
#define lane_id() get_sub_group_local_id()
#define ballot(condition) ((u64)sub_group_reduce_add((u32)(condition) << lane_id()))
#define barrier() work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define __int128 long
#define __builtin_elementwise_add_sat add_sat
#define __builtin_elementwise_sub_sat sub_sat
#define __builtin_elementwise_min min
#define __builtin_elementwise_max max
#define __builtin_elementwise_fma(a, b, c) ((a) * (b) + (c))
#define __builtin_issubnormal(x) (!isnormal((f32)(x)))
#define __builtin_frexpf frexp
#define __builtin_ldexp ldexp
#define __builtin_ldexpf ldexp

HELPER __attribute__((overloadable)) GLOBAL u32 *word_at(GLOBAL void *place) {
    return place;
}

HELPER __attribute__((overloadable)) SHARED u32 *word_at(SHARED void *place) {
    return place;
}

#define ATOMIC(operation, place, value) atomic_##operation(word_at(place), (u32)(value))
#define __atomic_compare_exchange_n(place, seen, value, ...)                                                 \
    (atomic_cmpxchg(place, *(seen), value) == *(seen))
