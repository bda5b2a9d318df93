/* AMD's virtual memory: addresses are reserved, memory is made with no address, and the one is mapped into
 * the other. The memory is a file of Linux's in RAM, so it can be at several addresses, and in several
 * processes. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hsa/memory.h"

/* A handle points to one. HIP takes a handle for the address of that much memory, so each lies at the start
 * of so many addresses of its own. */
typedef struct {
    int file;
    size_t size;
    hsa_amd_memory_pool_t pool; /* that it was taken from, or 0 if it was imported */
    unsigned users;             /* its handle, and its mappings */
} backing;

typedef struct {
    uint32_t permissions; /* an hsa_access_permission_t, or 0 */
    hsa_agent_t agent;
} access_request;

/* A reservation, or with a backing a mapping. */
typedef struct stretch {
    char *base;
    size_t size;
    backing *memory;
    uint32_t permissions[QC_HSA_GPU + 1]; /* by the agent */
    struct stretch *next;
} stretch;

static stretch *reservations, *mappings;

hsa_status_t qc_hsa_reserve(void **base, size_t size, uint64_t hint, uint64_t flags)
    QC_HSA_NAMED(hsa_amd_vmem_address_reserve);
hsa_status_t qc_hsa_reserve_aligned(void **base, size_t size, uint64_t hint, uint64_t alignment,
                                    uint64_t flags) QC_HSA_NAMED(hsa_amd_vmem_address_reserve_align);
hsa_status_t qc_hsa_unreserve(char *base, size_t size) QC_HSA_NAMED(hsa_amd_vmem_address_free);
hsa_status_t qc_hsa_create_backing(hsa_amd_memory_pool_t pool, size_t size, uint32_t type, uint64_t flags,
                                   backing **made) QC_HSA_NAMED(hsa_amd_vmem_handle_create);
hsa_status_t qc_hsa_release_backing(backing *memory) QC_HSA_NAMED(hsa_amd_vmem_handle_release);
hsa_status_t qc_hsa_export_backing(int *file, const backing *memory, uint64_t flags)
    QC_HSA_NAMED(hsa_amd_vmem_export_shareable_handle);
hsa_status_t qc_hsa_import_backing(int file, backing **made)
    QC_HSA_NAMED(hsa_amd_vmem_import_shareable_handle);
hsa_status_t qc_hsa_map_backing(char *base, size_t size, size_t offset, backing *memory, uint64_t flags)
    QC_HSA_NAMED(hsa_amd_vmem_map);
hsa_status_t qc_hsa_unmap_backing(char *base, size_t size) QC_HSA_NAMED(hsa_amd_vmem_unmap);
hsa_status_t qc_hsa_set_access(char *base, size_t size, const access_request *requests, size_t count)
    QC_HSA_NAMED(hsa_amd_vmem_set_access);
hsa_status_t qc_hsa_get_access(char *address, uint32_t *permissions, hsa_agent_t agent)
    QC_HSA_NAMED(hsa_amd_vmem_get_access);

/* The link to a list's first stretch that overlaps some bytes; or else the last link, which holds NULL. */
static stretch **find(stretch **link, const char *base, size_t size) {
    while (*link && ((*link)->base >= base + size || base >= (*link)->base + (*link)->size))
        link = &(*link)->next;
    return link;
}

static bool add(stretch **list, stretch record) {
    stretch *added = malloc(sizeof *added);
    if (!added)
        return false;
    *added = record;
    added->next = *list;
    *list = added;
    return true;
}

static void drop(stretch **link) {
    stretch *dropped = *link;
    *link = dropped->next;
    free(dropped);
}

static hsa_status_t unlock_with(hsa_status_t status) {
    qc_hsa_unlock();
    return status;
}

/* ---- Addresses ---- */

hsa_status_t qc_hsa_reserve_aligned(void **base, size_t size, uint64_t hint, uint64_t alignment,
                                    uint64_t flags) {
    (void)hint, (void)flags;
    if (!base || !size || size % QC_HSA_PAGE || alignment & (alignment - 1))
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    qc_hsa_lock();
    *base = qc_hsa_take_bytes(size, alignment);
    if (*base && add(&reservations, (stretch){.base = *base, .size = size}))
        return unlock_with(HSA_STATUS_SUCCESS);
    if (*base)
        qc_hsa_release_bytes(*base, size);
    return unlock_with(HSA_STATUS_ERROR_OUT_OF_RESOURCES);
}

hsa_status_t qc_hsa_reserve(void **base, size_t size, uint64_t hint, uint64_t flags) {
    return qc_hsa_reserve_aligned(base, size, hint, 0, flags);
}

hsa_status_t qc_hsa_unreserve(char *base, size_t size) {
    qc_hsa_lock();
    stretch **link = find(&reservations, base, size);
    if (!*link || (*link)->base != base || (*link)->size != size || *find(&mappings, base, size))
        return unlock_with(HSA_STATUS_ERROR_INVALID_ARGUMENT);
    drop(link);
    qc_hsa_release_bytes(base, size);
    return unlock_with(HSA_STATUS_SUCCESS);
}

/* ---- Memory ---- */

static void destroy(backing memory) {
    if (memory.file >= 0)
        close(memory.file);
    if (memory.pool.handle)
        qc_hsa_refund(memory.pool, memory.size);
}

static hsa_status_t keep(backing memory, bool is_good, backing **made) {
    qc_hsa_lock();
    *made = is_good ? (backing *)qc_hsa_take_bytes(memory.size, 0) : NULL;
    qc_hsa_unlock();
    if (!*made) {
        destroy(memory);
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    }
    **made = memory;
    return HSA_STATUS_SUCCESS;
}

static void release(backing *memory) {
    if (--memory->users)
        return;
    destroy(*memory);
    qc_hsa_release_bytes((char *)memory, memory->size);
}

hsa_status_t qc_hsa_create_backing(hsa_amd_memory_pool_t pool, size_t size, uint32_t type, uint64_t flags,
                                   backing **made) {
    (void)type, (void)flags;
    bool is_valid = made && size && size % QC_HSA_PAGE == 0;
    hsa_status_t status = is_valid ? qc_hsa_charge(pool, size) : HSA_STATUS_ERROR_INVALID_ARGUMENT;
    if (status)
        return status;
    int file = memfd_create("qcode", MFD_CLOEXEC);
    return keep((backing){file, size, pool, 1}, file >= 0 && ftruncate(file, (off_t)size) == 0, made);
}

hsa_status_t qc_hsa_release_backing(backing *memory) {
    if (!memory)
        return HSA_STATUS_ERROR_INVALID_ALLOCATION;
    qc_hsa_lock();
    release(memory);
    return unlock_with(HSA_STATUS_SUCCESS);
}

hsa_status_t qc_hsa_export_backing(int *file, const backing *memory, uint64_t flags) {
    (void)flags;
    if (!file || !memory)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    *file = fcntl(memory->file, F_DUPFD_CLOEXEC, 0);
    return *file >= 0 ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

hsa_status_t qc_hsa_import_backing(int file, backing **made) {
    struct stat about;
    if (!made || fstat(file, &about) != 0 || !S_ISREG(about.st_mode))
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    int copy = fcntl(file, F_DUPFD_CLOEXEC, 0);
    return keep((backing){.file = copy, .size = (size_t)about.st_size, .users = 1}, copy >= 0, made);
}

/* ---- Mappings ---- */

hsa_status_t qc_hsa_map_backing(char *base, size_t size, size_t offset, backing *memory, uint64_t flags) {
    /* HIP passes the offset in the reservation here, and AMD's runtime maps from the start whatever it is. */
    (void)offset, (void)flags;
    qc_hsa_lock();
    const stretch *home = *find(&reservations, base, 1);
    bool fits = home && size && size <= (size_t)(home->base + home->size - base);
    if (!memory || !fits || size > memory->size || *find(&mappings, base, size))
        return unlock_with(HSA_STATUS_ERROR_INVALID_ARGUMENT);
    if (!add(&mappings, (stretch){.base = base, .size = size, .memory = memory}))
        return unlock_with(HSA_STATUS_ERROR_OUT_OF_RESOURCES);
    if (mmap(base, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, memory->file, 0) == MAP_FAILED) {
        drop(&mappings);
        return unlock_with(HSA_STATUS_ERROR_INVALID_ARGUMENT);
    }
    memory->users++;
    return unlock_with(HSA_STATUS_SUCCESS);
}

/* Whether some bytes are exactly those of one or more mappings. */
static bool is_whole_mappings(const char *base, size_t size) {
    const char *next = base;
    while (next < base + size) {
        const stretch *mapping = *find(&mappings, next, 1);
        if (!mapping || mapping->base != next)
            return false;
        next += mapping->size;
    }
    return size && next == base + size;
}

static bool set_gpu_access(stretch *mapping, uint32_t permissions) {
    if (mapping->permissions[QC_HSA_GPU] == permissions)
        return true;
    if (mapping->permissions[QC_HSA_GPU])
        qc_hsa_unmap(qc_hsa_find_block(mapping->base, 1));
    qc_hsa_block block = {.base = mapping->base, .size = mapping->size, .kind = QC_HSA_VIRTUAL};
    bool is_done = !permissions || qc_hsa_map(block, permissions & HSA_ACCESS_PERMISSION_WO);
    mapping->permissions[QC_HSA_GPU] = is_done ? permissions : 0;
    return is_done;
}

hsa_status_t qc_hsa_unmap_backing(char *base, size_t size) {
    qc_hsa_lock();
    if (!is_whole_mappings(base, size))
        return unlock_with(HSA_STATUS_ERROR_INVALID_ALLOCATION);
    for (stretch **link; *(link = find(&mappings, base, size));) {
        set_gpu_access(*link, 0);
        release((*link)->memory);
        drop(link);
    }
    void *blank = mmap(base, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
    return unlock_with(blank == MAP_FAILED ? HSA_STATUS_ERROR_OUT_OF_RESOURCES : HSA_STATUS_SUCCESS);
}

static hsa_status_t grant(stretch *mapping, access_request request) {
    hsa_status_t status = qc_hsa_check_agent(request.agent);
    if (status)
        return status;
    if (request.agent.handle == QC_HSA_GPU && !set_gpu_access(mapping, request.permissions))
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    mapping->permissions[request.agent.handle] = request.permissions;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t qc_hsa_set_access(char *base, size_t size, const access_request *requests, size_t count) {
    qc_hsa_lock();
    if (!requests || !is_whole_mappings(base, size))
        return unlock_with(HSA_STATUS_ERROR_INVALID_ALLOCATION);
    hsa_status_t status = HSA_STATUS_SUCCESS;
    for (stretch *mapping = *find(&mappings, base, size); mapping;
         mapping = *find(&mapping->next, base, size))
        for (size_t i = 0; !status && i < count; i++)
            status = grant(mapping, requests[i]);
    return unlock_with(status);
}

hsa_status_t qc_hsa_get_access(char *address, uint32_t *permissions, hsa_agent_t agent) {
    hsa_status_t status = permissions ? qc_hsa_check_agent(agent) : HSA_STATUS_ERROR_INVALID_ARGUMENT;
    if (status)
        return status;
    qc_hsa_lock();
    const stretch *mapping = *find(&mappings, address, 1);
    if (!mapping)
        return unlock_with(HSA_STATUS_ERROR_INVALID_ALLOCATION);
    *permissions = mapping->permissions[agent.handle];
    return unlock_with(HSA_STATUS_SUCCESS);
}
