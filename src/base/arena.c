/* A chain of zeroed chunks that double in size, with a bump pointer in the newest. */
#include "base/arena.h"

#include <assert.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/guard.h"
#include "base/headroom.h"

enum { FIRST_CHUNK = 8 << 10, LARGEST_CHUNK = 1 << 20, HUGE_PAGE = 2 << 20 };
enum { LARGE_ALLOCATION = 64 << 10 }; /* smaller ones are not worth the system calls that check headroom */

#define LARGEST_ALLOCATION ((size_t)1 << 47) /* all the addresses that a process has */

typedef struct chunk {
    struct chunk *next;
    bool is_huge; /* it is a mapping of HUGE_PAGE bytes, and does not come from calloc */
    alignas(max_align_t) char bytes[];
} chunk;

struct qc_arena {
    chunk *chunks;
    char *free_space;
    size_t free_size, next_size, size;
    void (*release)(void *resource);
    void *resource;
    qc_owner *owner; /* or NULL */
    qc_arena *newer, *older;
    qc_owner children;
};

/* ---- Owners ---- */

static void join(qc_arena *arena, qc_owner *owner) {
    arena->owner = owner;
    if (!owner)
        return;
    pthread_mutex_lock(&owner->lock);
    arena->newer = NULL;
    arena->older = owner->newest;
    if (arena->older)
        arena->older->newer = arena;
    owner->newest = arena;
    pthread_mutex_unlock(&owner->lock);
}

static void leave(qc_arena *arena) {
    qc_owner *owner = arena->owner;
    if (!owner)
        return;
    pthread_mutex_lock(&owner->lock);
    if (arena->older)
        arena->older->newer = arena->newer;
    if (arena->newer)
        arena->newer->older = arena->older;
    else
        owner->newest = arena->older;
    pthread_mutex_unlock(&owner->lock);
}

void qc_owner_free_all(qc_owner *owner) {
    while (owner->newest)
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): an arena leaves its owner before it is freed */
        qc_arena_free(owner->newest);
}

void qc_owner_hand_over(qc_owner *owner, qc_owner *heir) {
    qc_arena *arena = owner->newest;
    while (arena && arena->older)
        arena = arena->older;
    while (arena) {
        qc_arena *newer = arena->newer;
        join(arena, heir);
        arena = newer;
    }
    owner->newest = NULL;
}

/* ---- Arenas ---- */

static void *zeroed(size_t size) {
    bool is_large = size >= LARGE_ALLOCATION;
    if (is_large)
        qc_reserve_headroom(size);
    void *memory = calloc(1, size);
    if (is_large)
        qc_release_headroom(size);
    if (!memory)
        qc_out_of_memory();
    return memory;
}

/* A huge page must be aligned, so twice the size is mapped and then trimmed. Where the system gives no huge
 * page, this is as good as any other memory. */
static chunk *new_huge_chunk(void) {
    qc_reserve_headroom(2 * HUGE_PAGE);
    char *room = mmap(NULL, 2 * HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    qc_release_headroom(2 * HUGE_PAGE);
    if (room == MAP_FAILED)
        qc_out_of_memory();
    size_t before = -(uintptr_t)room % HUGE_PAGE;
    if (before)
        munmap(room, before);
    munmap(room + before + HUGE_PAGE, HUGE_PAGE - before);
    chunk *huge = (chunk *)(room + before);
    madvise(huge, HUGE_PAGE, MADV_HUGEPAGE);
    huge->is_huge = true;
    return huge;
}

qc_arena *qc_arena_new(void) {
    qc_arena *arena = zeroed(sizeof *arena);
    arena->next_size = FIRST_CHUNK;
    join(arena, qc_current_owner());
    return arena;
}

void qc_arena_on_free(qc_arena *arena, void (*release)(void *resource), void *resource) {
    assert(!arena->release);
    arena->release = release;
    arena->resource = resource;
}

void qc_arena_adopt(qc_arena *parent, qc_arena *child) {
    leave(child);
    join(child, &parent->children);
}

void qc_arena_clear(qc_arena *arena) {
    qc_owner_free_all(&arena->children);
    if (arena->release)
        arena->release(arena->resource);
    arena->release = NULL;
    while (arena->chunks) {
        chunk *next = arena->chunks->next;
        if (arena->chunks->is_huge)
            munmap(arena->chunks, HUGE_PAGE);
        else
            free(arena->chunks);
        arena->chunks = next;
    }
    arena->free_size = arena->size = 0;
    arena->next_size = FIRST_CHUNK;
}

void qc_arena_free(qc_arena *arena) {
    if (!arena)
        return;
    leave(arena);
    qc_arena_clear(arena);
    free(arena);
}

size_t qc_arena_size(const qc_arena *arena) {
    return arena->size;
}

static char *add_chunk(qc_arena *arena, chunk *added, size_t size) {
    added->next = arena->chunks;
    arena->chunks = added;
    arena->size += size;
    return added->bytes;
}

static char *add_plain_chunk(qc_arena *arena, size_t size) {
    return add_chunk(arena, zeroed(sizeof(chunk) + size), size);
}

static void renew_free_space(qc_arena *arena) {
    if (arena->next_size == HUGE_PAGE) {
        arena->free_space = add_chunk(arena, new_huge_chunk(), HUGE_PAGE);
        arena->free_size = HUGE_PAGE - sizeof(chunk);
        return;
    }
    arena->free_space = add_plain_chunk(arena, arena->next_size);
    arena->free_size = arena->next_size;
    if (arena->next_size < LARGEST_CHUNK)
        arena->next_size *= 2;
}

void qc_arena_take_huge_pages(qc_arena *arena) {
    arena->next_size = HUGE_PAGE;
}

#ifdef __SANITIZE_ADDRESS__
enum { SEPARATES_OBJECTS = true }; /* a chunk for each object lets the sanitizer see overruns */
#else
enum { SEPARATES_OBJECTS = false };
#endif

void *qc_allocate(qc_arena *arena, size_t count, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > LARGEST_ALLOCATION)
        qc_out_of_memory();
    if (SEPARATES_OBJECTS)
        return add_plain_chunk(arena, total);
    total = total ? (total + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1) : alignof(max_align_t);
    if (total > arena->free_size) {
        if (total > arena->next_size / 2)
            return add_plain_chunk(arena, total);
        renew_free_space(arena);
    }
    void *memory = arena->free_space;
    arena->free_space += total;
    arena->free_size -= total;
    return memory;
}

void *qc_allocate_aligned(qc_arena *arena, size_t size) {
    enum { CACHE_LINE = 64 };
    char *room = qc_allocate(arena, size / CACHE_LINE + 2, CACHE_LINE);
    return room + -(uintptr_t)room % CACHE_LINE;
}

void *qc_copy(qc_arena *arena, const void *bytes, size_t size) {
    void *copy = qc_allocate(arena, 1, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

void *qc_grow(qc_arena *arena, const void *items, size_t *capacity, size_t item_size) {
    size_t old = *capacity;
    size_t doubled = old ? old * 2 : 4;
    void *grown = qc_allocate(arena, doubled, item_size);
    *capacity = doubled;
    return old ? memcpy(grown, items, old * item_size) : grown;
}

char *qc_substring(qc_arena *arena, const char *text, size_t length) {
    char *copy = qc_allocate(arena, 1, length + 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *qc_string(qc_arena *arena, const char *text) {
    return qc_substring(arena, text, strlen(text));
}

char *qc_format_list(qc_arena *arena, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *text = qc_allocate(arena, 1, size);
    vsnprintf(text, size, format, arguments);
    return text;
}

char *qc_format(qc_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = qc_format_list(arena, format, arguments);
    va_end(arguments);
    return text;
}
