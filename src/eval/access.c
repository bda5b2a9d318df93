/* Each byte is located by itself, so that straddling needs no case of its own. */
#include "eval/access.h"

uint8_t *qc_access_in_wave(qc_wave *wave, qc_space space, uint64_t address, unsigned size) {
    if (space == QC_SPACE_SGPR && qc_is_within(address, size, sizeof wave->sgpr))
        return (uint8_t *)wave->sgpr + address;
    if (space == QC_SPACE_VGPR && qc_is_within(address, size, sizeof wave->vgpr))
        return (uint8_t *)wave->vgpr + address;
    if (space == QC_SPACE_HARDWARE && qc_is_within(address, size, sizeof wave->hardware))
        return (uint8_t *)wave->hardware + address;
    return NULL;
}

static bool holds(const qc_window *window, uint64_t address) {
    return address - window->base < window->size;
}

bool qc_access_locate(qc_wave *wave, qc_space space, uint64_t address, unsigned size, bool writing,
                      uint8_t **bytes) {
    qc_window *window = &wave->windows[space];
    for (unsigned i = 0; i < size; i++, address++) {
        if (!holds(window, address) || (writing && !window->writable)) {
            qc_window found = {0};
            if (!wave->host.find || !wave->host.find(wave->host.context, space, address, &found) ||
                !holds(&found, address) || (writing && !found.writable))
                return false;
            *window = found;
        }
        bytes[i] = window->bytes + (address - window->base);
    }
    return true;
}

static bool is_aligned(uint8_t *const *bytes, unsigned size) {
    for (unsigned i = 1; i < size; i++)
        if ((uintptr_t)bytes[i] != (uintptr_t)bytes[0] + i)
            return false;
    return (size & (size - 1)) == 0 && ((uintptr_t)bytes[0] & (size - 1)) == 0;
}

bool qc_access_is_misaligned(const qc_wave *wave, qc_space space, uint64_t address, unsigned size,
                             uint8_t *const *bytes) {
    if (space != QC_SPACE_GLOBAL || wave->unaligned_atomics)
        return false;
    return (address & (size - 1)) != 0 || !is_aligned(bytes, size);
}

uint64_t qc_access_read(uint8_t *const *bytes, unsigned size) {
    if (size == 4 && is_aligned(bytes, size))
        return __atomic_load_n((uint32_t *)bytes[0], __ATOMIC_RELAXED);
    if (size == 8 && is_aligned(bytes, size))
        return __atomic_load_n((uint64_t *)bytes[0], __ATOMIC_RELAXED);
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value |= (uint64_t)*bytes[i] << (8 * i);
    return value;
}

void qc_access_write(uint8_t *const *bytes, unsigned size, uint64_t value) {
    if (size == 4 && is_aligned(bytes, size))
        __atomic_store_n((uint32_t *)bytes[0], (uint32_t)value, __ATOMIC_RELAXED);
    else if (size == 8 && is_aligned(bytes, size))
        __atomic_store_n((uint64_t *)bytes[0], value, __ATOMIC_RELAXED);
    else
        for (unsigned i = 0; i < size; i++)
            *bytes[i] = (uint8_t)(value >> (8 * i));
}

#define EXCHANGE(type) __sync_bool_compare_and_swap((type *)bytes[0], (type)expected, (type)value)

bool qc_access_exchange(uint8_t *const *bytes, unsigned size, uint64_t expected, uint64_t value) {
    switch (is_aligned(bytes, size) ? size : 0) {
    case 1: return EXCHANGE(uint8_t);
    case 2: return EXCHANGE(uint16_t);
    case 4: return EXCHANGE(uint32_t);
    case 8: return EXCHANGE(uint64_t);
    default: qc_access_write(bytes, size, value); return true;
    }
}
