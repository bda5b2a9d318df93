/* Lets one source build as OpenCL C for an AMD GPU, with no device library, and as plain C for the host; and
 * with Intel's compiler. Every kernel takes its input, its output and a number. */
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long u64;
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long i64;
typedef _Float16 f16;
typedef float f32;
typedef double f64;

#define VECTOR(type, count) type __attribute__((ext_vector_type(count)))
#define HELPER static inline __attribute__((unused))
#define CALLED static __attribute__((noinline))
#define PARAMETERS(input, output) (GLOBAL const input *in, GLOBAL output *out, u32 n)

#ifdef __OPENCL_C_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define BITS(type, value) __builtin_astype(value, type)
#define GLOBAL __global
#define CONSTANT __constant
#define SHARED __local
#endif

#ifdef __SPIR__

#define KERNEL(name, input, output) __kernel void name PARAMETERS(input, output)
#include "intel.h"

#elif defined __AMDGCN__

#define KERNEL(name, input, output)                                                                          \
    __kernel __attribute__((amdgpu_flat_work_group_size(1, 1024))) void name PARAMETERS(input, output)
#define BY_AXIS(builtin, axis) ((axis) == 0 ? builtin##_x() : (axis) == 1 ? builtin##_y() : builtin##_z())
#define local_id(axis) BY_AXIS(__builtin_amdgcn_workitem_id, axis)
#define group_id(axis) BY_AXIS(__builtin_amdgcn_workgroup_id, axis)
#define local_size(axis) BY_AXIS(__builtin_amdgcn_workgroup_size, axis)
#define global_size(axis) BY_AXIS(__builtin_amdgcn_grid_size, axis)
#define shuffle(value, lane) ((u32)__builtin_amdgcn_ds_bpermute((i32)(lane) * 4, (i32)(value)))
#define read_lane(value, lane) ((u32)__builtin_amdgcn_readlane(value, lane))
#define lane_id() __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0))
#if WAVE == 32
#define ballot(condition) ((u64)__builtin_amdgcn_ballot_w32(condition))
#else
#define ballot(condition) __builtin_amdgcn_ballot_w64(condition)
#endif

HELPER void barrier(void) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#else

#include "host.h"
#define BITS(type, value)                                                                                    \
    ((union {                                                                                                \
        __typeof__(value) from;                                                                              \
        type to;                                                                                             \
    }){value})                                                                                               \
        .to
#define GLOBAL
#define CONSTANT const
#define SHARED static
#define KERNEL(name, input, output) void name PARAMETERS(input, output)
#define WAVE host.wave_size
#define local_id(axis) host.local_id[axis]
#define group_id(axis) host.group_id[axis]
#define local_size(axis) host.threads[axis]
#define global_size(axis) (host.groups[axis] * host.threads[axis])
#define read_lane shuffle
#define lane_id() (local_id(0) % WAVE)

#endif

#define global_id(axis) (group_id(axis) * local_size(axis) + local_id(axis))
#define FOR_EACH(i) for (u32 i = global_id(0); i < n; i += global_size(0))
#ifndef ATOMIC
#define ATOMIC(operation, place, value) __atomic_fetch_##operation(place, value, __ATOMIC_RELAXED)
#endif
