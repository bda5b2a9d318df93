/* This file and eval/access.c are also compiled to bitcode for built libraries, so they use nothing else of
 * qcode. */
#include "codegen/runtime.h"

#include <string.h>

#include "eval/access.h"

static qc_status fault(qc_wave *wave, qc_access_shape shape, unsigned lane, uint64_t address, bool writing) {
    wave->fault.address = address;
    wave->fault.space = shape.space;
    wave->fault.lane = lane;
    wave->fault.size = shape.size;
    wave->fault.writing = writing;
    return QC_FAULT_MEMORY;
}

static qc_status locate(qc_wave *wave, qc_access_shape shape, unsigned lane, uint64_t address, bool writing,
                        uint8_t **bytes) {
    if (!qc_is_memory(shape.space)) {
        uint8_t *first = qc_access_in_wave(wave, (qc_space)shape.space, address, shape.size);
        for (unsigned i = 0; first && i < shape.size; i++)
            bytes[i] = first + i;
        return first ? QC_DONE : QC_FAULT_OPERAND;
    }
    if (qc_access_locate(wave, (qc_space)shape.space, address, shape.size, writing, bytes))
        return QC_DONE;
    return fault(wave, shape, lane, address, writing);
}

/* The host's bytes, if they are in the wave itself or all in the window that it has. */
static inline uint8_t *at_hand(qc_wave *wave, unsigned space, uint64_t address, unsigned size, bool writing) {
    if (!qc_is_memory(space))
        return qc_access_in_wave(wave, (qc_space)space, address, size);
    const qc_window *window = &wave->windows[space];
    uint64_t offset = address - window->base;
    bool inside = offset < window->size && window->size - offset >= size && (!writing || window->writable);
    return inside ? window->bytes + offset : NULL;
}

/* ---- Loads and stores ---- */

/* Some values for each lane of a mask. */
typedef struct {
    qc_access_shape shape;
    uint64_t mask;
    const uint64_t *addresses; /* of each lane's first value */
    uint8_t *values;
    bool in_window; /* the wave's window holds them all, and allows the access */
} batch;

static size_t held_size(unsigned size) {
    return size == 8 ? 8 : 4;
}

static size_t row_size(qc_access_shape shape) {
    return held_size(shape.size) * shape.lanes;
}

/* Whether a window holds every value of a lane whose first value is `farthest` bytes into it. */
static bool has_room(const qc_window *window, qc_access_shape shape, uint64_t farthest, bool writing) {
    uint64_t length = (uint64_t)shape.size * shape.count;
    return window->size >= length && farthest <= window->size - length && (!writing || window->writable);
}

/* The number of lanes in a mask that has lane 0 and no gap, or else 0. Such lanes take a plain loop. */
static unsigned leading_lanes(uint64_t mask) {
    return mask & (mask + 1) ? 0 : (unsigned)__builtin_popcountll(mask);
}

static bool all_in_window(const qc_wave *wave, const batch *all, bool writing) {
    if (!qc_is_memory(all->shape.space))
        return false;
    const qc_window *window = &wave->windows[all->shape.space];
    uint64_t farthest = 0;
    unsigned leading = leading_lanes(all->mask);
    for (unsigned lane = 0; lane < leading; lane++) {
        uint64_t offset = all->addresses[lane] - window->base;
        farthest = offset > farthest ? offset : farthest;
    }
    for (uint64_t rest = leading ? 0 : all->mask; rest; rest &= rest - 1) {
        uint64_t offset = all->addresses[__builtin_ctzll(rest)] - window->base;
        farthest = offset > farthest ? offset : farthest;
    }
    return has_room(window, all->shape, farthest, writing);
}

/* What is marked so is inlined for each size and direction. The host is little-endian. */
#define SPECIALISED static inline __attribute__((always_inline))

SPECIALISED void move(uint8_t *place, uint8_t *value, unsigned size, bool writing) {
    if (writing)
        memcpy(place, value, size);
    else
        memcpy(value, place, size);
}

SPECIALISED void copy_value(qc_window window, batch all, unsigned member, unsigned lane, unsigned size,
                            bool writing) {
    uint8_t *place = window.bytes + (all.addresses[lane] - window.base) + member * size;
    move(place, all.values + held_size(size) * (member * all.shape.lanes + lane), size, writing);
}

SPECIALISED void copy_in_window(qc_window window, batch all, unsigned size, bool writing) {
    unsigned leading = leading_lanes(all.mask);
    for (unsigned i = 0; i < all.shape.count; i++) {
        for (unsigned lane = 0; lane < leading; lane++)
            copy_value(window, all, i, lane, size, writing);
        for (uint64_t rest = leading ? 0 : all.mask; rest; rest &= rest - 1)
            copy_value(window, all, i, (unsigned)__builtin_ctzll(rest), size, writing);
    }
}

/* For a value that may be in another window, or in two. */
static qc_status copy_by_bytes(qc_wave *wave, qc_access_shape shape, unsigned lane, uint64_t address,
                               uint8_t *value, bool writing) {
    uint8_t *bytes[8];
    qc_status status = locate(wave, shape, lane, address, writing, bytes);
    if (status != QC_DONE)
        return status;
    uint64_t bits = 0;
    if (writing) {
        memcpy(&bits, value, shape.size);
        qc_access_write(bytes, shape.size, bits);
    } else {
        bits = qc_access_read(bytes, shape.size);
        memcpy(value, &bits, shape.size);
    }
    return QC_DONE;
}

SPECIALISED qc_status copy(qc_wave *wave, batch all, unsigned size, bool writing) {
    if (all.in_window) {
        copy_in_window(wave->windows[all.shape.space], all, size, writing);
        return QC_DONE;
    }
    for (unsigned i = 0; i < all.shape.count; i++)
        for (uint64_t rest = all.mask; rest; rest &= rest - 1) {
            unsigned lane = (unsigned)__builtin_ctzll(rest);
            uint64_t address = all.addresses[lane] + i * size;
            uint8_t *value = all.values + held_size(size) * (i * all.shape.lanes + lane);
            uint8_t *place = at_hand(wave, all.shape.space, address, size, writing);
            if (place) {
                move(place, value, size, writing);
                continue;
            }
            qc_status status = copy_by_bytes(wave, all.shape, lane, address, value, writing);
            if (status != QC_DONE)
                return status;
        }
    return QC_DONE;
}

SPECIALISED qc_status copy_any_size(qc_wave *wave, const batch *all, bool writing) {
    switch (all->shape.size) {
    case 1: return copy(wave, *all, 1, writing);
    case 2: return copy(wave, *all, 2, writing);
    case 4: return copy(wave, *all, 4, writing);
    default: return copy(wave, *all, 8, writing);
    }
}

/* The usual lengths, as constants, need no call of the C library. */
static inline void clear_rows(uint8_t *values, qc_access_shape shape) {
    enum { SHORT_ROW = 4 * 32, LONG_ROW = 4 * 64 };
    size_t length = row_size(shape) * shape.count;
    if (length == SHORT_ROW)
        memset(values, 0, SHORT_ROW);
    else if (length == LONG_ROW)
        memset(values, 0, LONG_ROW);
    else
        memset(values, 0, length);
}

static qc_status copy_batch(qc_wave *wave, const batch *all, bool writing) {
    if (writing)
        return copy_any_size(wave, all, true);
    clear_rows(all->values, all->shape);
    return copy_any_size(wave, all, false);
}

static qc_status copy_lanes(qc_wave *wave, batch all, bool writing) {
    all.in_window = all_in_window(wave, &all, writing);
    return copy_batch(wave, &all, writing);
}

/* Moves a row of words in one piece, if just its first so many lanes take part, and each lane's word follows
 * the one before. Returns false, having done nothing, otherwise. */
SPECIALISED bool copy_run(qc_wave *wave, batch all, unsigned lanes, bool writing) {
    if (all.shape.size != 4 || all.mask != UINT64_MAX >> (64 - lanes))
        return false;
    uint64_t strays = 0;
    for (unsigned lane = 0; lane < lanes; lane++)
        strays |= all.addresses[lane] ^ (all.addresses[0] + 4 * lane);
    if (strays)
        return false;
    uint8_t *place = at_hand(wave, all.shape.space, all.addresses[0], 4 * lanes, writing);
    if (!place)
        return false;
    if (!writing && lanes < all.shape.lanes)
        clear_rows(all.values, all.shape);
    move(place, all.values, 4 * lanes, writing);
    return true;
}

SPECIALISED qc_status copy_row(qc_wave *wave, batch all, bool writing) {
    if (copy_run(wave, all, 1, writing) || copy_run(wave, all, 32, writing) ||
        copy_run(wave, all, 64, writing))
        return QC_DONE;
    return copy_lanes(wave, all, writing);
}

qc_status qc_runtime_load(qc_wave *wave, qc_access_shape shape, uint64_t mask, const uint64_t *addresses,
                          void *values) {
    if (mask)
        return copy_row(wave, (batch){shape, mask, addresses, values, false}, false);
    clear_rows(values, shape);
    return QC_DONE;
}

qc_status qc_runtime_store(qc_wave *wave, qc_access_shape shape, uint64_t mask, const uint64_t *addresses,
                           const void *values) {
    if (mask)
        return copy_row(wave, (batch){shape, mask, addresses, (uint8_t *)values, false}, true);
    return QC_DONE;
}

/* ---- Split addresses ---- */

static uint64_t high_word(const qc_transfer *transfer, qc_transfer_shape shape, unsigned lane) {
    return shape.has_high_words ? (uint64_t)transfer->high[lane] << 32 : 0;
}

/* For a group in which some low word reaches the limit, or wraps. */
static qc_status transfer_each_value(qc_wave *wave, qc_transfer *transfer, qc_transfer_shape shape,
                                     uint64_t mask, uint64_t base, uint64_t limit) {
    uint64_t addresses[QC_MAX_LANES];
    for (unsigned i = 0; i < shape.access.count; i++) {
        batch one = {shape.access, 0, addresses, transfer->values + i * row_size(shape.access), false};
        one.shape.count = 1;
        uint32_t step = i * shape.access.size, low_step = shape.wraps ? step : 0;
        for (uint64_t rest = mask; rest; rest &= rest - 1) {
            unsigned lane = (unsigned)__builtin_ctzll(rest);
            uint32_t low = transfer->low[lane] + low_step;
            addresses[lane] = base + (step - low_step) + (high_word(transfer, shape, lane) | low);
            one.mask |= (uint64_t)(low < limit) << lane;
        }
        if (shape.speculative && one.mask != mask)
            return QC_FAULT_MEMORY;
        qc_status status = copy_lanes(wave, one, shape.writing);
        if (status != QC_DONE)
            return status;
    }
    return QC_DONE;
}

/* A single pass over the lanes makes their addresses, and checks them against the limit and the window. */
static qc_status transfer_group(qc_wave *wave, qc_transfer *transfer, qc_transfer_shape shape, uint64_t mask,
                                uint64_t base, uint64_t limit) {
    const qc_window window = wave->windows[shape.access.space];
    uint64_t addresses[QC_MAX_LANES], highest_low = 0, farthest = 0;
    for (uint64_t rest = mask; rest; rest &= rest - 1) {
        unsigned lane = (unsigned)__builtin_ctzll(rest);
        uint64_t low = transfer->low[lane], address = base + (high_word(transfer, shape, lane) | low);
        uint64_t offset = address - window.base;
        addresses[lane] = address;
        highest_low = low > highest_low ? low : highest_low;
        farthest = offset > farthest ? offset : farthest;
    }
    if (shape.wraps)
        highest_low += (shape.access.count - 1U) * shape.access.size;
    if (highest_low >= limit)
        return transfer_each_value(wave, transfer, shape, mask, base, limit);
    batch all = {shape.access, mask, addresses, transfer->values, false};
    all.in_window = has_room(&window, shape.access, farthest, shape.writing);
    return copy_batch(wave, &all, shape.writing);
}

qc_status qc_runtime_transfer(qc_wave *wave, qc_transfer *transfer, qc_transfer_shape shape, uint64_t mask,
                              uint64_t base, uint64_t limit) {
    if (!mask)
        return QC_DONE;
    bool once = shape.access.lanes == 1;
    qc_status status = transfer_group(wave, transfer, shape, once ? 1 : mask, base, limit);
    if (status != QC_DONE && once && !shape.speculative)
        wave->fault.lane = (unsigned)__builtin_ctzll(mask);
    const qc_window *used = &wave->windows[shape.access.space];
    if (transfer->window && (!shape.writing || used->writable))
        *transfer->window = *used;
    return status;
}

/* ---- The rest ---- */

qc_status qc_runtime_check(qc_wave *wave, qc_access_shape shape, uint64_t mask, const uint64_t *addresses) {
    for (; mask; mask &= mask - 1)
        if (!qc_access_in_wave(wave, (qc_space)shape.space, addresses[__builtin_ctzll(mask)], shape.size))
            return QC_FAULT_OPERAND;
    return QC_DONE;
}

qc_status qc_runtime_begin_atomic(qc_wave *wave, qc_access_shape shape, uint32_t lane, uint64_t address,
                                  qc_atomic *atomic) {
    atomic->word = shape.size >= 4 ? at_hand(wave, shape.space, address, shape.size, true) : NULL;
    if (atomic->word && (((uintptr_t)atomic->word | address) & (shape.size - 1U)) == 0) {
        atomic->old = shape.size == 4 ? __atomic_load_n((uint32_t *)atomic->word, __ATOMIC_RELAXED)
                                      : __atomic_load_n((uint64_t *)atomic->word, __ATOMIC_RELAXED);
        return QC_DONE;
    }
    atomic->word = NULL;
    qc_status status = locate(wave, shape, lane, address, true, atomic->bytes);
    if (status != QC_DONE)
        return status;
    if (qc_access_is_misaligned(wave, (qc_space)shape.space, address, shape.size, atomic->bytes))
        return fault(wave, shape, lane, address, true);
    atomic->old = qc_access_read(atomic->bytes, shape.size);
    return QC_DONE;
}

uint32_t qc_runtime_end_atomic(qc_access_shape shape, uint64_t value, qc_atomic *atomic) {
    if (atomic->word) {
        uint64_t old = atomic->old;
        atomic->old = shape.size == 4 ? __sync_val_compare_and_swap((uint32_t *)atomic->word, (uint32_t)old,
                                                                    (uint32_t)value)
                                      : __sync_val_compare_and_swap((uint64_t *)atomic->word, old, value);
        return atomic->old == old;
    }
    if (qc_access_exchange(atomic->bytes, shape.size, atomic->old, value))
        return 1;
    atomic->old = qc_access_read(atomic->bytes, shape.size);
    return 0;
}

const void *qc_runtime_rows(const qc_wave *wave, const qc_operand *operand, uint32_t words,
                            uint32_t (*rows)[QC_MAX_LANES]) {
    if (operand->file == QC_FILE_VGPR)
        return wave->vgpr[operand->index];
    for (unsigned word = 0; word < words; word++) {
        uint32_t value = operand->file == QC_FILE_SGPR ? wave->sgpr[operand->index + word]
                                                       : (uint32_t)(operand->value >> (word % 2 * 32));
        for (unsigned lane = 0; lane < QC_MAX_LANES; lane++)
            rows[word][lane] = value;
    }
    return rows;
}
