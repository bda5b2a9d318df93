/* Runs a kernel that was built for the host. The work-items of a group are coroutines. */
#ifndef QC_TESTS_KERNELS_HOST_H
#define QC_TESTS_KERNELS_HOST_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t groups[3], threads[3], wave_size;
    uint32_t group_id[3], local_id[3];
} host_state;

extern host_state host;

typedef void host_kernel(const void *in, void *out, uint32_t n);

void host_run(host_kernel *kernel, const uint32_t *groups, const uint32_t *threads, uint32_t wave_size,
              const void *in, void *out, uint32_t n);
/* The offset of the first element that differs, or -1. Elements are floats of `width` bytes, of which any two
 * NaNs agree; a width of 1 compares bytes. */
long host_compare(const uint8_t *a, const uint8_t *b, size_t size, size_t width);

/* Every work-item of the group that has not returned must reach each of these. */
void barrier(void);
uint32_t shuffle(uint32_t value, uint32_t lane);
uint64_t ballot(int condition);

#endif
