/* Lets a kernel build as OpenCL C for an AMD GPU, and as C that vectorises on the host.
 *
 * A kernel is the code of one workgroup. ITEMS is a step that every work-item takes: on the GPU each takes
 * its own, and on the host it is a loop over them, as an OpenCL compiler for CPUs would make it. */
typedef unsigned int u32;
typedef float f32;

enum { HASH_ROUNDS = 20 }; /* for a kernel of 200 to 300 instructions */

#ifdef __AMDGCN__

#define GLOBAL __global
#define SHARED __local
#define KERNEL(name, type, width, height)                                                                    \
    __kernel __attribute__((reqd_work_group_size(width, height, 1))) void name(                              \
        GLOBAL const type *restrict in, GLOBAL type *restrict out, u32 n)
#define group_x __builtin_amdgcn_workgroup_id_x()
#define group_y __builtin_amdgcn_workgroup_id_y()
#define ITEMS(width) for (u32 x = __builtin_amdgcn_workitem_id_x(), once = 1; once; once = 0)
#define ITEMS_BELOW(count) ITEMS(count) if (x < (count))
#define ITEMS_IN_TURN ITEMS
#define ROWS(height) for (u32 y = __builtin_amdgcn_workitem_id_y(), once = 1; once; once = 0)
#define PRIVATE(name, count) name
#define OWN(name, item) name
#define COUNT_IN_GROUP(place) __atomic_fetch_add(place, 1, __ATOMIC_RELAXED)
#define barrier()                                                                                            \
    (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(),                    \
     __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))

#else

#define GLOBAL
#define SHARED
#define KERNEL(name, type, width, height)                                                                    \
    static inline void name##_group(const type *restrict in, type *restrict out, u32 n, u32 group_x,         \
                                    u32 group_y);                                                            \
    void name(const type *in, type *out, u32 n, u32 columns, u32 rows) {                                     \
        for (u32 row = 0; row < rows; row++)                                                                 \
            for (u32 column = 0; column < columns; column++)                                                 \
                name##_group(in, out, n, column, row);                                                       \
    }                                                                                                        \
    static inline void name##_group(const type *restrict in, type *restrict out, u32 n, u32 group_x,         \
                                    u32 group_y)
#define PRAGMA(text) _Pragma(#text)
#define ITEMS_BELOW(count) PRAGMA(clang loop vectorize(assume_safety)) for (int x = 0; x < (int)(count); x++)
#define ITEMS(width) PRAGMA(clang loop interleave_count(width < 64 ? 1 : 4)) ITEMS_BELOW(width)
#define ITEMS_IN_TURN(width) for (int x = 0; x < (width); x++)
#define ROWS(height) for (int y = 0; y < (height); y++)
#define PRIVATE(name, count) name[count]
#define OWN(name, item) name[item]
#define COUNT_IN_GROUP(place) ++*(place)
#define barrier()

#endif
