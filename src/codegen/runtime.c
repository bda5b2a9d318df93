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

/* This and the next are inlined for each size and direction. The host is little-endian. */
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

static inline __attribute__((always_inline)) qc_status transfer(qc_wave *wave, qc_access_shape shape,
                                                                uint64_t mask, const uint64_t *addresses,
                                                                uint8_t *values, unsigned size,
                                                                bool writing) {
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

qc_status qc_runtime_load(qc_wave *wave, qc_access_shape shape, uint64_t mask, const uint64_t *addresses,
                          void *values) {
    memset(values, 0, (size_t)(shape.size == 8 ? 8 : 4) * shape.lanes * shape.count);
    return shape.size == 4   ? transfer(wave, shape, mask, addresses, values, 4, false)
           : shape.size == 8 ? transfer(wave, shape, mask, addresses, values, 8, false)
           : shape.size == 2 ? transfer(wave, shape, mask, addresses, values, 2, false)
                             : transfer(wave, shape, mask, addresses, values, 1, false);
}

qc_status qc_runtime_store(qc_wave *wave, qc_access_shape shape, uint64_t mask, const uint64_t *addresses,
                           const void *values) {
    uint8_t *bytes = (uint8_t *)values;
    return shape.size == 4   ? transfer(wave, shape, mask, addresses, bytes, 4, true)
           : shape.size == 8 ? transfer(wave, shape, mask, addresses, bytes, 8, true)
           : shape.size == 2 ? transfer(wave, shape, mask, addresses, bytes, 2, true)
                             : transfer(wave, shape, mask, addresses, bytes, 1, true);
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
