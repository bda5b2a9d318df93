/* Memory pools. All are the host's memory, and coherent. They differ in what
 * they say of themselves, which HIP goes by. */
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "hsa/memory.h"

enum { POOL_LOCATION = 17, POOL_BEST_GRANULE }; /* attributes that are newer than Debian 12's headers */

enum {
    KERNARG = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT,
    FINE = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED,
    COARSE = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED,
};

typedef struct {
    uint64_t owner;
    hsa_amd_segment_t segment;
    uint32_t flags;
} pool_kind;

/* By their handles, from 1. */
static const pool_kind pools[] = {
    [QC_HSA_HOST_FINE_POOL] = {QC_HSA_CPU, HSA_AMD_SEGMENT_GLOBAL, FINE},
    {QC_HSA_CPU, HSA_AMD_SEGMENT_GLOBAL, FINE | KERNARG},
    {QC_HSA_CPU, HSA_AMD_SEGMENT_GLOBAL, COARSE},
    {QC_HSA_GPU, HSA_AMD_SEGMENT_GLOBAL, COARSE},
    {QC_HSA_GPU, HSA_AMD_SEGMENT_GLOBAL, FINE},
    {QC_HSA_GPU, HSA_AMD_SEGMENT_GROUP, 0},
};

static _Atomic uint64_t taken[QC_HSA_GPU + 1]; /* bytes, from each agent's pools */

static const pool_kind *kind_of(hsa_amd_memory_pool_t pool) {
    bool exists = qc_hsa.device && pool.handle != 0 && pool.handle < QC_HSA_COUNT(pools);
    return exists ? &pools[pool.handle] : NULL;
}

/* Some programs take all of a GPU's memory, so it has only half of the host's. */
static uint64_t memory_of(uint64_t agent) {
    static _Atomic uint64_t pages;
    if (!pages)
        pages = (uint64_t)sysconf(_SC_PHYS_PAGES);
    return (agent == QC_HSA_GPU ? pages / 2 : pages) * QC_HSA_PAGE;
}

uint64_t qc_hsa_free_device_memory(void) {
    return memory_of(QC_HSA_GPU) - taken[QC_HSA_GPU];
}

static uint64_t whole_pages(size_t size) {
    return (size + QC_HSA_PAGE - 1) / QC_HSA_PAGE * QC_HSA_PAGE;
}

hsa_status_t qc_hsa_charge(hsa_amd_memory_pool_t pool, size_t size) {
    const pool_kind *kind = kind_of(pool);
    if (!kind)
        return (hsa_status_t)HSA_STATUS_ERROR_INVALID_MEMORY_POOL;
    uint64_t whole = memory_of(kind->owner);
    if (kind->segment != HSA_AMD_SEGMENT_GLOBAL || size > whole)
        return HSA_STATUS_ERROR_INVALID_ALLOCATION;
    uint64_t before = taken[kind->owner];
    do {
        if (whole_pages(size) > whole - before)
            return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    } while (!atomic_compare_exchange_weak(&taken[kind->owner], &before, before + whole_pages(size)));
    return HSA_STATUS_SUCCESS;
}

void qc_hsa_refund(hsa_amd_memory_pool_t pool, size_t size) {
    taken[pools[pool.handle].owner] -= whole_pages(size);
}

/* ---- Attributes ---- */

hsa_status_t hsa_amd_agent_iterate_memory_pools(hsa_agent_t agent,
                                                hsa_status_t (*callback)(hsa_amd_memory_pool_t, void *),
                                                void *data) {
    hsa_status_t status = callback ? qc_hsa_check_agent(agent) : HSA_STATUS_ERROR_INVALID_ARGUMENT;
    for (uint64_t handle = 1; !status && handle < QC_HSA_COUNT(pools); handle++)
        if (pools[handle].owner == agent.handle)
            status = callback((hsa_amd_memory_pool_t){handle}, data);
    return status;
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t memory_pool,
                                          hsa_amd_memory_pool_info_t attribute, void *value) {
    const pool_kind *kind = kind_of(memory_pool);
    if (!kind)
        return (hsa_status_t)HSA_STATUS_ERROR_INVALID_MEMORY_POOL;
    bool is_global = kind->segment == HSA_AMD_SEGMENT_GLOBAL;
    uint64_t size = is_global ? memory_of(kind->owner) : qc_hsa.device->lds_size;
    const qc_hsa_fact facts[] = {
        QC_HSA_NUMBER(HSA_AMD_MEMORY_POOL_INFO_SEGMENT, uint32_t, kind->segment),
        QC_HSA_NUMBER(HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, uint32_t, kind->flags),
        QC_HSA_NUMBER(HSA_AMD_MEMORY_POOL_INFO_SIZE, size_t, size),
        QC_HSA_NUMBER(HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE, size_t, is_global ? size : 0),
        QC_HSA_NUMBER(HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED, bool, is_global),
        QC_HSA_NUMBER(HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE, size_t, QC_HSA_PAGE),
        QC_HSA_NUMBER(HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT, size_t, QC_HSA_PAGE),
        QC_HSA_NUMBER(HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL, bool, is_global),
        QC_HSA_NUMBER(POOL_LOCATION, uint32_t, kind->owner == QC_HSA_GPU),
        QC_HSA_NUMBER(POOL_BEST_GRANULE, size_t, QC_HSA_PAGE),
    };
    return QC_HSA_ANSWER(facts, attribute, value);
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent, hsa_amd_memory_pool_t memory_pool,
                                                hsa_amd_agent_memory_pool_info_t attribute, void *value) {
    const pool_kind *kind = kind_of(memory_pool);
    hsa_status_t status =
        kind ? qc_hsa_check_agent(agent) : (hsa_status_t)HSA_STATUS_ERROR_INVALID_MEMORY_POOL;
    if (status)
        return status;
    /* HIP offers printf and malloc only over a link that has atomics. */
    static const hsa_amd_memory_pool_link_info_t link = {.atomic_support_32bit = true,
                                                         .atomic_support_64bit = true,
                                                         .coherent_support = true,
                                                         .link_type = HSA_AMD_LINK_INFO_TYPE_PCIE,
                                                         .numa_distance = 20};
    uint32_t hops = kind->owner != agent.handle;
    bool is_in_reach = !hops || kind->segment == HSA_AMD_SEGMENT_GLOBAL;
    const qc_hsa_fact facts[] = {
        QC_HSA_NUMBER(HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, uint32_t,
                      is_in_reach ? HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT
                                  : HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED),
        QC_HSA_NUMBER(HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS, uint32_t, hops),
        {HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO, hops * (uint32_t)sizeof link, 0, &link},
    };
    return QC_HSA_ANSWER(facts, attribute, value);
}

/* ---- Allocating ---- */

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t memory_pool, size_t size, uint32_t flags,
                                          void **ptr) {
    (void)flags; /* they concern caches and physical pages */
    hsa_status_t status = size && ptr ? qc_hsa_charge(memory_pool, size) : HSA_STATUS_ERROR_INVALID_ARGUMENT;
    if (status)
        return status;
    qc_hsa_lock();
    *ptr = qc_hsa_allocate((qc_hsa_block){.size = size, .kind = QC_HSA_ALLOCATED, .pool = memory_pool});
    qc_hsa_unlock();
    if (*ptr)
        return HSA_STATUS_SUCCESS;
    qc_hsa_refund(memory_pool, size);
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

hsa_status_t hsa_amd_memory_pool_free(void *ptr) {
    qc_hsa_lock();
    qc_hsa_block *block = qc_hsa_find_block(ptr, 1);
    bool is_allocation = block && block->base == ptr && block->kind == QC_HSA_ALLOCATED;
    if (is_allocation) {
        qc_hsa_refund(block->pool, block->size);
        qc_hsa_free(block);
    }
    qc_hsa_unlock();
    return is_allocation || !ptr ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_ALLOCATION;
}

/* Both agents can already reach every block. */
hsa_status_t hsa_amd_agents_allow_access(uint32_t num_agents, const hsa_agent_t *agents,
                                         const uint32_t *flags, const void *ptr) {
    (void)flags;
    qc_hsa_lock();
    bool is_valid = num_agents && agents && qc_hsa_find_block(ptr, 1);
    qc_hsa_unlock();
    return is_valid ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

/* The caller holds the lock. */
static hsa_amd_pointer_info_t describe_pointer(const void *pointer) {
    const qc_hsa_block *block = qc_hsa_find_block(pointer, 1);
    if (!block)
        return (hsa_amd_pointer_info_t){.type = HSA_EXT_POINTER_TYPE_UNKNOWN};
    if (block->kind == QC_HSA_LOCKED) {
        const qc_hsa_pin *pin = qc_hsa_find_pin(pointer, 1);
        if (!pin)
            return (hsa_amd_pointer_info_t){.type = HSA_EXT_POINTER_TYPE_UNKNOWN};
        return (hsa_amd_pointer_info_t){.type = HSA_EXT_POINTER_TYPE_LOCKED,
                                        .agentBaseAddress = pin->base,
                                        .hostBaseAddress = pin->base,
                                        .sizeInBytes = pin->size,
                                        .agentOwner = {QC_HSA_CPU},
                                        .global_flags =
                                            kind_of(pin->pool) ? kind_of(pin->pool)->flags : FINE};
    }
    const pool_kind *kind = kind_of(block->pool);
    return (hsa_amd_pointer_info_t){.type = HSA_EXT_POINTER_TYPE_HSA,
                                    .agentBaseAddress = block->base,
                                    .hostBaseAddress = block->base,
                                    .sizeInBytes = block->size,
                                    .agentOwner = {kind ? kind->owner : QC_HSA_GPU},
                                    .global_flags = kind ? kind->flags : COARSE};
}

hsa_status_t hsa_amd_pointer_info(const void *ptr, hsa_amd_pointer_info_t *info, void *(*alloc)(size_t),
                                  uint32_t *num_agents_accessible, hsa_agent_t **accessible) {
    if (!ptr || !info || info->size < sizeof info->size)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    qc_hsa_lock();
    hsa_amd_pointer_info_t found = describe_pointer(ptr);
    qc_hsa_unlock();
    found.size = info->size < sizeof found ? info->size : sizeof found;
    memcpy(info, &found, found.size);
    if (!alloc || !num_agents_accessible || !accessible)
        return HSA_STATUS_SUCCESS;
    static const hsa_agent_t both[] = {{QC_HSA_CPU}, {QC_HSA_GPU}};
    *accessible = alloc(sizeof both);
    if (!*accessible)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    memcpy(*accessible, both, sizeof both);
    *num_agents_accessible = found.type == HSA_EXT_POINTER_TYPE_UNKNOWN ? 0 : QC_HSA_COUNT(both);
    return HSA_STATUS_SUCCESS;
}
