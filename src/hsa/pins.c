/* Locked memory: the program's own bytes, which kernels reach at their host addresses. Pins may overlap each
 * other and allocations, and the GPU's ranges may not. So a pin maps only what no block covers yet, and such
 * a block stays for as long as any pin overlaps it. */
#include <stdlib.h>
#include <sys/mman.h>

#include "hsa/memory.h"

static qc_hsa_pin *pins;

const qc_hsa_pin *qc_hsa_find_pin(const void *base, size_t size) {
    uintptr_t start = (uintptr_t)base;
    for (const qc_hsa_pin *pin = pins; pin; pin = pin->next)
        if ((uintptr_t)pin->base < start + size && start < (uintptr_t)pin->base + pin->size)
            return pin;
    return NULL;
}

static bool map_gaps(char *start, char *end) {
    if (start >= end)
        return true;
    size_t size = (size_t)(end - start);
    const qc_hsa_block *block = qc_hsa_find_block(start, size);
    if (!block)
        return qc_hsa_map((qc_hsa_block){.base = start, .size = size, .kind = QC_HSA_LOCKED}, true);
    return map_gaps(start, block->base) && map_gaps(block->base + block->size, end);
}

static void unmap_unpinned(char *start, char *end) {
    qc_hsa_block *block = start < end ? qc_hsa_find_block(start, (size_t)(end - start)) : NULL;
    if (!block)
        return;
    unmap_unpinned(start, block->base);
    unmap_unpinned(block->base + block->size, end);
    if (block->kind == QC_HSA_LOCKED && !qc_hsa_find_pin(block->base, block->size))
        qc_hsa_unmap(block);
}

/* msync fails if any of the pages is not mapped, and otherwise does nothing with this flag. */
static bool is_in_process(char *base, size_t size) {
    size_t offset = (uintptr_t)base % QC_HSA_PAGE;
    return size <= SIZE_MAX / 2 && msync(base - offset, size + offset, MS_ASYNC) == 0;
}

hsa_status_t hsa_amd_memory_lock_to_pool(void *host_ptr, size_t size, hsa_agent_t *agents, int num_agent,
                                         hsa_amd_memory_pool_t pool, uint32_t flags, void **agent_ptr) {
    (void)agents, (void)num_agent, (void)flags;
    if (!qc_hsa.device)
        return HSA_STATUS_ERROR_NOT_INITIALIZED;
    if (!host_ptr || !size || !agent_ptr || !is_in_process(host_ptr, size))
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    qc_hsa_pin *pin = malloc(sizeof *pin);
    if (!pin)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    qc_hsa_lock();
    *pin = (qc_hsa_pin){host_ptr, size, pool, pins};
    bool is_mapped = map_gaps(pin->base, pin->base + size);
    if (is_mapped) {
        pins = pin;
        *agent_ptr = host_ptr;
    } else {
        unmap_unpinned(pin->base, pin->base + size);
        free(pin);
    }
    qc_hsa_unlock();
    return is_mapped ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

hsa_status_t hsa_amd_memory_lock(void *host_ptr, size_t size, hsa_agent_t *agents, int num_agent,
                                 void **agent_ptr) {
    return hsa_amd_memory_lock_to_pool(host_ptr, size, agents, num_agent,
                                       (hsa_amd_memory_pool_t){QC_HSA_HOST_FINE_POOL}, 0, agent_ptr);
}

/* The call does not say which of several pins at one address has ended, so it ends the smallest. */
hsa_status_t hsa_amd_memory_unlock(void *host_ptr) {
    qc_hsa_lock();
    qc_hsa_pin **smallest = NULL;
    for (qc_hsa_pin **link = &pins; *link; link = &(*link)->next)
        if ((*link)->base == host_ptr && (!smallest || (*link)->size < (*smallest)->size))
            smallest = link;
    if (smallest) {
        qc_hsa_pin *pin = *smallest;
        *smallest = pin->next;
        unmap_unpinned(pin->base, pin->base + pin->size);
        free(pin);
    }
    qc_hsa_unlock();
    return smallest ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_ARGUMENT;
}
