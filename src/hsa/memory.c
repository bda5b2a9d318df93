/* Addresses are handed out in order, from a stretch where Linux puts nothing unasked, and come round again
 * only when it is used up. So a kernel that uses a freed buffer faults, and reports name the same addresses
 * each time. A buffer's gap is mapped for the host, so that neighbours share one of Linux's limited mappings.
 */
#include "hsa/memory.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>

#define FIRST_ADDRESS UINT64_C(0x200000000000)
#define END_ADDRESS UINT64_C(0x300000000000)
/* HIP's device heap needs its blocks of 2 MiB to be aligned to that, as AMD's driver has them. */
enum { GAP = 256 << 10, HUGE_PAGE = 2 << 20 };
enum { REMEMBERED = 4096 };

typedef struct retired {
    char *base;
    size_t size;
    struct retired *next;
} retired;

static uintptr_t next_address = FIRST_ADDRESS;
static void *blocks; /* a search tree */
static unsigned running_kernels;
static retired *retired_bytes;
static retired released[REMEMBERED]; /* a ring of the latest */
static size_t release_count;

/* ---- Bytes ---- */

static uintptr_t round_up(uintptr_t number, size_t unit) {
    return (number + unit - 1) / unit * unit;
}

static size_t with_gap(size_t size) {
    return round_up(size + GAP, GAP);
}

char *qc_hsa_take_bytes(size_t size, size_t alignment) {
    if (size > (END_ADDRESS - FIRST_ADDRESS) / 2 || alignment > (END_ADDRESS - FIRST_ADDRESS) / 4)
        return NULL;
    if (alignment < HUGE_PAGE)
        alignment = size >= HUGE_PAGE || alignment > GAP ? HUGE_PAGE : GAP;
    for (unsigned laps = 0; laps < 2;) {
        uintptr_t address = round_up(next_address, alignment);
        next_address = address + with_gap(size);
        if (next_address > END_ADDRESS) {
            next_address = FIRST_ADDRESS;
            laps++;
            continue;
        }
        char *base = mmap((void *)address, with_gap(size), PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
        if (base != MAP_FAILED)
            return base;
        if (errno != EEXIST)
            break;
    }
    return NULL;
}

void qc_hsa_trim_bytes(char *base, size_t size, size_t kept) {
    munmap(base + with_gap(kept), with_gap(size) - with_gap(kept));
    if (next_address == (uintptr_t)base + with_gap(size))
        next_address = (uintptr_t)base + with_gap(kept);
}

void qc_hsa_release_bytes(char *base, size_t size) {
    if (!running_kernels) {
        munmap(base, with_gap(size));
        return;
    }
    madvise(base, with_gap(size), MADV_DONTNEED);
    retired *record = malloc(sizeof *record);
    if (!record)
        return; /* the addresses are lost, but not the memory */
    *record = (retired){base, size, retired_bytes};
    retired_bytes = record;
}

bool qc_hsa_was_freed(uintptr_t address) {
    for (size_t i = 0; i < REMEMBERED; i++)
        if (address - (uintptr_t)released[i].base < released[i].size)
            return true;
    return false;
}

void qc_hsa_note_kernel_start(void) {
    running_kernels++;
}

void qc_hsa_note_kernel_end(void) {
    running_kernels--;
    while (retired_bytes && !running_kernels) {
        retired *record = retired_bytes;
        retired_bytes = record->next;
        qc_hsa_release_bytes(record->base, record->size);
        free(record);
    }
}

/* ---- Blocks ---- */

/* Blocks that overlap are equal. */
static int compare_blocks(const void *a, const void *b) {
    const qc_hsa_block *left = a, *right = b;
    if ((uintptr_t)left->base + left->size <= (uintptr_t)right->base)
        return -1;
    return (uintptr_t)right->base + right->size <= (uintptr_t)left->base;
}

qc_hsa_block *qc_hsa_find_block(const void *base, size_t size) {
    const qc_hsa_block key = {.base = (char *)base, .size = size};
    qc_hsa_block **node = tfind(&key, &blocks, compare_blocks);
    return node ? *node : NULL;
}

bool qc_hsa_map(qc_hsa_block block, bool is_writable) {
    if (qc_hsa.api.gpu_map(qc_hsa.gpu, block.base, block.size, is_writable) != QC_OK) {
        qc_hsa_fail_as_gpu(HSA_STATUS_ERROR);
        return false;
    }
    qc_hsa_block *record = malloc(sizeof *record);
    if (record) {
        *record = block;
        if (tsearch(record, &blocks, compare_blocks))
            return true;
    }
    free(record);
    qc_hsa.api.gpu_unmap(qc_hsa.gpu, (uintptr_t)block.base);
    return false;
}

void qc_hsa_unmap(qc_hsa_block *block) {
    qc_hsa.api.gpu_unmap(qc_hsa.gpu, (uintptr_t)block->base);
    tdelete(block, &blocks, compare_blocks);
    free(block);
}

void *qc_hsa_allocate(qc_hsa_block block) {
    block.base = qc_hsa_take_bytes(block.size, 0);
    if (!block.base || qc_hsa_map(block, true))
        return block.base;
    qc_hsa_release_bytes(block.base, block.size);
    return NULL;
}

void qc_hsa_free(qc_hsa_block *block) {
    qc_hsa_block freed = *block;
    qc_hsa_unmap(block);
    released[release_count++ % REMEMBERED] = (retired){freed.base, freed.size, NULL};
    qc_hsa_release_bytes(freed.base, freed.size);
}
