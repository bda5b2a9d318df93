/* This file and eval/access.c are also compiled to bitcode for built libraries, so they use nothing else of
 * qcode. */
#include "codegen/runtime.h"

#include <string.h>

#include "eval/access.h"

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
    wave->fault.address = address;
    wave->fault.space = shape.space;
    wave->fault.lane = lane;
    wave->fault.size = shape.size;
    wave->fault.writing = writing;
    return QC_FAULT_MEMORY;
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

/* Whether the wave's window holds all that the active lanes ask for. */
static bool all_in_window(const qc_wave *wave, qc_access_shape shape, uint64_t mask,
                          const uint64_t *addresses, bool writing) {
    if (!qc_is_memory(shape.space))
        return false;
    const qc_window *window = &wave->windows[shape.space];
    uint64_t farthest = 0, length = (uint64_t)shape.size * shape.count;
    for (; mask; mask &= mask - 1) {
        uint64_t offset = addresses[__builtin_ctzll(mask)] - window->base;
        farthest = offset > farthest ? offset : farthest;
    }
    return window->size >= length && farthest <= window->size - length && (!writing || window->writable);
}

/* copy_in_window and copy are inlined for each size and direction. The host is little-endian. */
static inline __attribute__((always_inline)) void copy_in_window(qc_window window, qc_access_shape shape,
                                                                 uint64_t mask, const uint64_t *addresses,
                                                                 uint8_t *values, unsigned size,
                                                                 bool writing) {
    size_t held = size == 8 ? 8 : 4;
    for (unsigned i = 0; i < shape.count; i++, values += held * shape.lanes)
        for (uint64_t rest = mask; rest; rest &= rest - 1) {
            unsigned lane = (unsigned)__builtin_ctzll(rest);
            uint8_t *place = window.bytes + (addresses[lane] - window.base) + i * size,
                    *value = values + held * lane;
            memcpy(writing ? place : value, writing ? value : place, size);
        }
}

static inline __attribute__((always_inline)) qc_status copy(qc_wave *wave, qc_access_shape shape,
                                                            uint64_t mask, const uint64_t *addresses,
                                                            uint8_t *values, unsigned size, bool writing) {
    if (all_in_window(wave, shape, mask, addresses, writing)) {
        copy_in_window(wave->windows[shape.space], shape, mask, addresses, values, size, writing);
        return QC_DONE;
    }
    size_t held = size == 8 ? 8 : 4;
    for (unsigned i = 0; i < shape.count; i++, values += held * shape.lanes)
        for (uint64_t rest = mask; rest; rest &= rest - 1) {
            unsigned lane = (unsigned)__builtin_ctzll(rest);
            uint64_t address = addresses[lane] + i * size, value = 0;
            uint8_t *first = at_hand(wave, shape.space, address, size, writing), *bytes[8];
            qc_status status = first ? QC_DONE : locate(wave, shape, lane, address, writing, bytes);
            if (status != QC_DONE)
                return status;
            if (writing)
                memcpy(&value, values + held * lane, held);
            if (first)
                memcpy(writing ? (void *)first : &value, writing ? (void *)&value : first, size);
            else if (writing)
                qc_access_write(bytes, size, value);
            else
                value = qc_access_read(bytes, size);
            if (!writing)
                memcpy(values + held * lane, &value, held);
        }
    return QC_DONE;
}

static inline __attribute__((always_inline)) qc_status copy_any_size(qc_wave *wave, qc_access_shape shape,
                                                                     uint64_t mask, const uint64_t *addresses,
                                                                     uint8_t *values, bool writing) {
    switch (shape.size) {
    case 1: return copy(wave, shape, mask, addresses, values, 1, writing);
    case 2: return copy(wave, shape, mask, addresses, values, 2, writing);
    case 4: return copy(wave, shape, mask, addresses, values, 4, writing);
    default: return copy(wave, shape, mask, addresses, values, 8, writing);
    }
}

static size_t row_size(qc_access_shape shape) {
    return (size_t)(shape.size == 8 ? 8 : 4) * shape.lanes;
}

qc_status qc_runtime_load(qc_wave *wave, qc_access_shape shape, uint64_t mask, const uint64_t *addresses,
                          void *values) {
    memset(values, 0, row_size(shape) * shape.count);
    return copy_any_size(wave, shape, mask, addresses, values, false);
}

qc_status qc_runtime_store(qc_wave *wave, qc_access_shape shape, uint64_t mask, const uint64_t *addresses,
                           const void *values) {
    return copy_any_size(wave, shape, mask, addresses, (uint8_t *)values, true);
}

/* Works out each lane's address of the value `step` bytes into a group. Returns the highest low word. */
static uint32_t find_addresses(const qc_transfer *transfer, bool wraps, uint64_t mask, uint64_t base,
                               uint32_t step, uint64_t *addresses) {
    uint32_t highest = 0, low_step = wraps ? step : 0;
    base += step - low_step;
    for (; mask; mask &= mask - 1) {
        unsigned lane = (unsigned)__builtin_ctzll(mask);
        uint32_t low = transfer->low[lane] + low_step;
        addresses[lane] = base + ((uint64_t)transfer->high[lane] << 32 | low);
        highest = low > highest ? low : highest;
    }
    return highest;
}

static qc_status load_or_store(qc_wave *wave, qc_transfer_shape shape, uint64_t mask,
                               const uint64_t *addresses, void *values) {
    if (shape.writing)
        return qc_runtime_store(wave, shape.access, mask, addresses, values);
    return qc_runtime_load(wave, shape.access, mask, addresses, values);
}

/* For a group in which some low word reaches the limit, or wraps. */
static qc_status transfer_each_value(qc_wave *wave, qc_transfer *transfer, qc_transfer_shape shape,
                                     uint64_t mask, uint64_t base, uint64_t limit) {
    unsigned count = shape.access.count;
    shape.access.count = 1;
    for (unsigned i = 0; i < count; i++) {
        uint32_t step = i * shape.access.size;
        uint64_t addresses[QC_MAX_LANES], inside = 0;
        find_addresses(transfer, shape.wraps, mask, base, step, addresses);
        for (uint64_t rest = mask; rest; rest &= rest - 1) {
            unsigned lane = (unsigned)__builtin_ctzll(rest);
            uint32_t low = transfer->low[lane] + (shape.wraps ? step : 0);
            inside |= (uint64_t)(low < limit) << lane;
        }
        if (shape.speculative && inside != mask)
            return QC_FAULT_MEMORY;
        uint8_t *row = (uint8_t *)transfer->values + i * row_size(shape.access);
        qc_status status = load_or_store(wave, shape, inside, addresses, row);
        if (status != QC_DONE)
            return status;
    }
    return QC_DONE;
}

qc_status qc_runtime_transfer(qc_wave *wave, qc_transfer *transfer, qc_transfer_shape shape, uint64_t mask,
                              uint64_t base, uint64_t limit) {
    if (!mask)
        return QC_DONE;
    bool once = shape.access.lanes == 1;
    uint64_t lanes = once ? 1 : mask, addresses[QC_MAX_LANES];
    uint64_t highest = find_addresses(transfer, shape.wraps, lanes, base, 0, addresses);
    if (shape.wraps)
        highest += (shape.access.count - 1U) * shape.access.size;
    qc_status status = QC_DONE;
    if (highest < limit)
        status = load_or_store(wave, shape, lanes, addresses, transfer->values);
    else
        status = transfer_each_value(wave, transfer, shape, lanes, base, limit);
    if (status != QC_DONE && once && !shape.speculative)
        wave->fault.lane = (unsigned)__builtin_ctzll(mask);
    const qc_window *used = &wave->windows[shape.access.space];
    if (transfer->window && (!shape.writing || used->writable))
        *transfer->window = *used;
    return status;
}

qc_status qc_runtime_check(qc_wave *wave, qc_access_shape shape, uint64_t mask, const uint64_t *addresses) {
    for (; mask; mask &= mask - 1)
        if (!qc_access_in_wave(wave, (qc_space)shape.space, addresses[__builtin_ctzll(mask)], shape.size))
            return QC_FAULT_OPERAND;
    return QC_DONE;
}

qc_status qc_runtime_begin_atomic(qc_wave *wave, qc_access_shape shape, uint32_t lane, uint64_t address,
                                  qc_atomic *atomic) {
    atomic->word = shape.size >= 4 ? at_hand(wave, shape.space, address, shape.size, true) : NULL;
    if (atomic->word && ((uintptr_t)atomic->word & (shape.size - 1U)) == 0) {
        atomic->old = shape.size == 4 ? __atomic_load_n((uint32_t *)atomic->word, __ATOMIC_RELAXED)
                                      : __atomic_load_n((uint64_t *)atomic->word, __ATOMIC_RELAXED);
        return QC_DONE;
    }
    atomic->word = NULL;
    qc_status status = locate(wave, shape, lane, address, true, atomic->bytes);
    if (status == QC_DONE)
        atomic->old = qc_access_read(atomic->bytes, shape.size);
    return status;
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
