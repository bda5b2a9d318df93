/* Each work-item runs until its next barrier, in turn. Lanes exchange values through an array between two. */
#include "host.h"

#include <stdbool.h>
#include <string.h>
#include <ucontext.h>

enum { MOST_THREADS = 1024, STACK_SIZE = 64 << 10 };

host_state host;

static struct {
    host_kernel *kernel;
    const void *in;
    void *out;
    uint32_t n, current, count;
    ucontext_t scheduler, contexts[MOST_THREADS];
    bool ended[MOST_THREADS];
    uint32_t offered[MOST_THREADS];
    char stacks[MOST_THREADS][STACK_SIZE];
} group;

void barrier(void) {
    swapcontext(&group.contexts[group.current], &group.scheduler);
}

static const uint32_t *offer(uint32_t value) {
    barrier();
    group.offered[group.current] = value;
    barrier();
    return group.offered + group.current / host.wave_size * host.wave_size;
}

uint32_t shuffle(uint32_t value, uint32_t lane) {
    return offer(value)[lane];
}

uint64_t ballot(int condition) {
    const uint32_t *wave = offer(condition != 0);
    uint64_t mask = 0;
    for (uint32_t lane = 0; lane < host.wave_size; lane++)
        mask |= (uint64_t)wave[lane] << lane;
    return mask;
}

static void work_item(void) {
    group.kernel(group.in, group.out, group.n);
    group.ended[group.current] = true;
}

static void split(uint32_t number, const uint32_t *sizes, uint32_t *id) {
    for (int axis = 0; axis < 3; number /= sizes[axis++])
        id[axis] = number % sizes[axis];
}

static void run_group(void) {
    for (uint32_t i = 0; i < group.count; i++) {
        getcontext(&group.contexts[i]);
        group.contexts[i].uc_stack = (stack_t){.ss_sp = group.stacks[i], .ss_size = STACK_SIZE};
        group.contexts[i].uc_link = &group.scheduler;
        makecontext(&group.contexts[i], work_item, 0);
        group.ended[i] = false;
    }
    for (bool any = true; any;) {
        any = false;
        for (group.current = 0; group.current < group.count; group.current++) {
            if (group.ended[group.current])
                continue;
            split(group.current, host.threads, host.local_id);
            swapcontext(&group.scheduler, &group.contexts[group.current]);
            any = true;
        }
    }
}

void host_run(host_kernel *kernel, const uint32_t *groups, const uint32_t *threads, uint32_t wave_size,
              const void *in, void *out, uint32_t n) {
    memcpy(host.groups, groups, sizeof host.groups);
    memcpy(host.threads, threads, sizeof host.threads);
    host.wave_size = wave_size;
    group.kernel = kernel;
    group.in = in;
    group.out = out;
    group.n = n;
    group.count = threads[0] * threads[1] * threads[2];
    for (uint32_t number = 0; number < groups[0] * groups[1] * groups[2]; number++) {
        split(number, groups, host.group_id);
        run_group();
    }
}

static bool is_nan(const uint8_t *bytes, size_t width) {
    uint64_t bits = 0, infinity = width == 2 ? 0x7c00 : width == 4 ? 0x7f800000 : 0x7ff0000000000000;
    memcpy(&bits, bytes, width);
    return (bits & ~((uint64_t)1 << (8 * width - 1))) > infinity;
}

long host_compare(const uint8_t *a, const uint8_t *b, size_t size, size_t width) {
    for (size_t at = 0; at < size; at += width)
        if (memcmp(a + at, b + at, width) != 0 && !(is_nan(a + at, width) && is_nan(b + at, width)))
            return (long)at;
    return -1;
}
