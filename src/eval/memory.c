/* Small pages, since lanes scatter, in a list sorted by space and address. Each keeps its initial bytes. */
#include "eval/memory.h"

#include <assert.h>
#include <stdalign.h>
#include <string.h>

#include "base/random.h"

enum { PAGE_SIZE = 256 };

typedef struct {
    alignas(8) uint8_t bytes[PAGE_SIZE];
    uint8_t initial[PAGE_SIZE];
    qc_space space;
    uint64_t base;
} page;

struct qc_memory {
    qc_arena *arena;
    uint64_t seed;
    QC_LIST(page *) pages; /* the first `used`, then spare ones */
    size_t used;
};

qc_memory *qc_memory_new(qc_arena *arena, uint64_t seed) {
    qc_memory *memory = QC_NEW(arena, qc_memory);
    *memory = (qc_memory){.arena = arena, .seed = seed};
    return memory;
}

void qc_memory_reset(qc_memory *memory, uint64_t seed) {
    memory->seed = seed;
    memory->used = 0;
}

/* The eight untouched bytes around an address. */
static uint64_t filling(const qc_memory *memory, qc_space space, uint64_t address) {
    return memory->seed ? qc_mix(qc_mix(memory->seed) + address / 8 * QC_SPACE_COUNT + space) : 0;
}

/* The page of an address, or NULL. `*index` is where it stands or belongs. */
static page *search(const qc_memory *memory, qc_space space, uint64_t address, size_t *index) {
    uint64_t base = address - address % PAGE_SIZE;
    size_t low = 0, high = memory->used;
    while (low < high) {
        page *middle = memory->pages.items[ *index = (low + high) / 2];
        if (middle->space == space && middle->base == base)
            return middle;
        if (middle->space != space ? middle->space < space : middle->base < base)
            low = *index + 1;
        else
            high = *index;
    }
    *index = low;
    return NULL;
}

static page *page_of(qc_memory *memory, qc_space space, uint64_t address) {
    size_t index;
    page *found = search(memory, space, address, &index);
    if (found)
        return found;
    if (memory->used == memory->pages.count)
        QC_PUSH(memory->arena, &memory->pages, QC_NEW(memory->arena, page));
    page **pages = memory->pages.items, *added = pages[memory->used];
    memmove(pages + index + 1, pages + index, (memory->used++ - index) * sizeof *pages);
    pages[index] = added;
    added->space = space;
    added->base = address - address % PAGE_SIZE;
    for (unsigned i = 0; i < PAGE_SIZE; i += 8) {
        uint64_t bits = filling(memory, space, added->base + i);
        memcpy(added->bytes + i, &bits, sizeof bits);
    }
    memcpy(added->initial, added->bytes, PAGE_SIZE);
    return added;
}

static int find(void *context, qc_space space, uint64_t address, qc_window *window) {
    page *found = page_of(context, space, address);
    *window = (qc_window){found->base, PAGE_SIZE, found->bytes, true};
    return 1;
}

void qc_memory_attach(qc_memory *memory, qc_wave *wave) {
    wave->host = (qc_host){.find = find, .context = memory};
    memset(wave->windows, 0, sizeof wave->windows);
    wave->unaligned_atomics = true; /* in this memory no access faults, as a proof assumes */
}

void qc_memory_set(qc_memory *memory, qc_space space, uint64_t address, unsigned size, uint64_t value) {
    for (unsigned i = 0; i < size; i++, address++) {
        page *found = page_of(memory, space, address);
        found->bytes[address % PAGE_SIZE] = found->initial[address % PAGE_SIZE] = (uint8_t)(value >> (8 * i));
    }
}

uint64_t qc_memory_get(const qc_memory *memory, qc_space space, uint64_t address, unsigned size) {
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++, address++) {
        size_t index;
        const page *found = search(memory, space, address, &index);
        uint64_t byte = found ? found->bytes[address % PAGE_SIZE]
                              : filling(memory, space, address) >> (address % 8 * 8) & 0xff;
        value |= byte << (8 * i);
    }
    return value;
}

qc_memory_changes qc_memory_changed(qc_arena *arena, const qc_memory *memory) {
    qc_memory_changes changes = {0};
    for (size_t i = 0; i < memory->used; i++) {
        const page *next = memory->pages.items[i];
        if (memcmp(next->bytes, next->initial, PAGE_SIZE) == 0)
            continue;
        for (unsigned j = 0; j < PAGE_SIZE; j++)
            if (next->bytes[j] != next->initial[j])
                QC_PUSH(arena, &changes,
                        (qc_memory_change){next->space, next->base + j, next->initial[j], next->bytes[j]});
    }
    return changes;
}

/* Finds the lowest byte in the pages of `a` that `b` has otherwise. */
static bool find_difference(const qc_memory *a, const qc_memory *b, qc_memory_change *first) {
    for (size_t i = 0, index; i < a->used; i++) {
        const page *next = a->pages.items[i], *other = search(b, next->space, next->base, &index);
        if (other && memcmp(next->bytes, other->bytes, PAGE_SIZE) == 0)
            continue;
        for (unsigned j = 0; j < PAGE_SIZE; j++) {
            *first = (qc_memory_change){next->space, next->base + j, next->bytes[j],
                                        (uint8_t)qc_memory_get(b, next->space, next->base + j, 1)};
            if (first->before != first->after)
                return true;
        }
    }
    return false;
}

bool qc_memory_equal(const qc_memory *a, const qc_memory *b, qc_memory_change *first) {
    assert(a->seed == b->seed);
    qc_memory_change x = {0}, y = {0};
    bool in_a = find_difference(a, b, &x), in_b = find_difference(b, a, &y);
    if (in_b && (!in_a || (x.space != y.space ? y.space < x.space : y.address < x.address)))
        x = (qc_memory_change){y.space, y.address, y.after, y.before};
    if (first)
        *first = x;
    return !in_a && !in_b;
}
