/* A sorted array: ranges are searched far more often than they change. So a search takes no lock, and starts
 * again if the version has changed under it. An array that has been outgrown stays in the arena. */
#include "emu/scheduler/ranges.h"

#include <inttypes.h>
#include <string.h>

static size_t count_up_to(const qc_window *items, size_t count, uint64_t address) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (items[middle].base <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

qc_window qc_range_below(const qc_ranges *ranges, uint64_t address) {
    for (;;) {
        uint64_t version = ranges->version;
        size_t count = ranges->count; /* before the items, which then have room for so many */
        const qc_window *items = ranges->items;
        count = count_up_to(items, count, address);
        qc_window found = count ? items[count - 1] : (qc_window){0};
        atomic_thread_fence(memory_order_acquire);
        if (version % 2 == 0 && version == ranges->version)
            return found;
    }
}

static const char *objection(const qc_ranges *ranges, qc_window range) {
    uint64_t limit = (uint64_t)QC_SHARED_APERTURE << 32, end = range.base + range.size;
    if (range.size == 0 || !range.bytes)
        return "the range is empty or null";
    if (range.base >= limit || range.size > limit - range.base)
        return "addresses have 48 bits";
    if (range.base < QC_RESERVED_END && end > QC_IMAGE_ADDRESS)
        return "those addresses are kept for code and arguments";
    qc_window last = qc_range_below(ranges, end - 1);
    return last.base + last.size > range.base ? "they overlap a range that is mapped" : NULL;
}

bool qc_add_range(qc_arena *arena, qc_ranges *ranges, qc_window range, qc_diagnostics *diagnostics) {
    const char *why = objection(ranges, range);
    if (why)
        return qc_error(diagnostics, "cannot map %" PRIu64 " bytes at 0x%" PRIx64 ": %s", range.size,
                        range.base, why);
    size_t count = ranges->count;
    if (count == ranges->capacity)
        ranges->items = qc_grow(arena, ranges->items, &ranges->capacity, sizeof range);
    qc_window *items = ranges->items;
    size_t place = count_up_to(items, count, range.base);
    ranges->version++;
    memmove(items + place + 1, items + place, (count - place) * sizeof range);
    items[place] = range;
    ranges->count++;
    ranges->version++;
    return true;
}

bool qc_remove_range(qc_ranges *ranges, uint64_t base, qc_diagnostics *diagnostics) {
    qc_window *items = ranges->items;
    size_t next = count_up_to(items, ranges->count, base);
    if (next == 0 || items[next - 1].base != base)
        return qc_error(diagnostics, "no mapped range starts at 0x%" PRIx64, base);
    ranges->version++;
    memmove(items + next - 1, items + next, (ranges->count - next) * sizeof *items);
    ranges->count--;
    ranges->version++;
    return true;
}
