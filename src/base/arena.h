/* Arenas: memory that is handed out zeroed and freed all at once. An arena serves one thread at a time.
 * Allocation never returns NULL: it calls qc_out_of_memory (guard.h). */
#ifndef QC_BASE_ARENA_H
#define QC_BASE_ARENA_H

#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct qc_arena qc_arena;

qc_arena *qc_arena_new(void);
void qc_arena_free(qc_arena *arena);
/* The bytes that it holds. */
size_t qc_arena_size(const qc_arena *arena);
/* For an arena that is about to be filled with some megabytes. Faulting those in as small pages would take
 * as long as the work that fills them. */
void qc_arena_take_huge_pages(qc_arena *arena);
/* Has `release` called just before the arena is freed. An arena takes one such resource. */
void qc_arena_on_free(qc_arena *arena, void (*release)(void *resource), void *resource);

/* Takes an arena from its owner, to be freed with `parent` at the latest. Does not allocate. */
void qc_arena_adopt(qc_arena *parent, qc_arena *child);
/* Frees all that it holds, and keeps it for further use. Does not allocate. */
void qc_arena_clear(qc_arena *arena);

/* The live arenas that were made under a guard (guard.h). Threads may share it. All zeros is empty. */
typedef struct {
    pthread_mutex_t lock;
    qc_arena *newest;
} qc_owner;

/* Frees them, the newest first. */
void qc_owner_free_all(qc_owner *owner);
/* Gives them to another owner, or with NULL to none. */
void qc_owner_hand_over(qc_owner *owner, qc_owner *heir);

void *qc_allocate(qc_arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
/* The same at the start of a cache line, for what vector code works on. */
void *qc_allocate_aligned(qc_arena *arena, size_t size) __attribute__((returns_nonnull));
void *qc_copy(qc_arena *arena, const void *bytes, size_t size) __attribute__((returns_nonnull));
char *qc_string(qc_arena *arena, const char *text) __attribute__((returns_nonnull));
char *qc_substring(qc_arena *arena, const char *text, size_t length) __attribute__((returns_nonnull));
char *qc_format(qc_arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *qc_format_list(qc_arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

#define QC_NEW(arena, type) ((type *)qc_allocate(arena, 1, sizeof(type)))
#define QC_NEW_ARRAY(arena, type, count) ((type *)qc_allocate(arena, count, sizeof(type)))
#define QC_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Whether `size` bytes at an offset lie inside a whole. Nothing overflows. */
static inline bool qc_is_within(uint64_t offset, uint64_t size, uint64_t whole) {
    return offset <= whole && size <= whole - offset;
}

/* To a multiple of `unit`. */
static inline size_t qc_round_up(size_t size, size_t unit) {
    return (size + unit - 1) / unit * unit;
}

/* A growing array in an arena. All zeros is the empty list. Pushing may move the items. */
#define QC_LIST(type)                                                                                        \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

/* Appends a value, which may be a compound literal but must not itself push to the same list. */
#define QC_PUSH(arena, list, ...)                                                                            \
    do {                                                                                                     \
        if ((list)->count == (list)->capacity)                                                               \
            (list)->items = qc_grow(arena, (list)->items, &(list)->capacity, sizeof *(list)->items);         \
        (list)->items[(list)->count] = (__VA_ARGS__);                                                        \
        (list)->count++;                                                                                     \
    } while (0)

/* Returns a copy of a full array with room for more, and updates the capacity. */
void *qc_grow(qc_arena *arena, const void *items, size_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));

typedef QC_LIST(const char *) qc_strings;

#endif
