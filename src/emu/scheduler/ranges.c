/* A sorted array: ranges are searched far more often than they change. */
#include "emu/scheduler/ranges.h"

#include <inttypes.h>
#include <string.h>

static size_t count_up_to(const qc_ranges *ranges, uint64_t address) {
    size_t low = 0, high = ranges->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ranges->items[middle].base <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const qc_window *qc_range_below(const qc_ranges *ranges, uint64_t address) {
    size_t count = count_up_to(ranges, address);
    return count ? &ranges->items[count - 1] : NULL;
}

static const char *objection(const qc_ranges *ranges, qc_window range) {
    uint64_t limit = (uint64_t)QC_SHARED_APERTURE << 32, end = range.base + range.size;
    if (range.size == 0 || !range.bytes)
        return "the range is empty or null";
    if (range.base >= limit || range.size > limit - range.base)
        return "addresses have 48 bits";
    if (range.base < QC_RESERVED_END && end > QC_IMAGE_ADDRESS)
        return "those addresses are kept for code and arguments";
    const qc_window *last = qc_range_below(ranges, end - 1);
    return last && last->base + last->size > range.base ? "they overlap a range that is mapped" : NULL;
}

bool qc_add_range(qc_arena *arena, qc_ranges *ranges, qc_window range, qc_diagnostics *diagnostics) {
    const char *why = objection(ranges, range);
    if (why)
        return qc_error(diagnostics, "cannot map %" PRIu64 " bytes at 0x%" PRIx64 ": %s", range.size,
                        range.base, why);
    size_t place = count_up_to(ranges, range.base);
    QC_PUSH(arena, ranges, range);
    memmove(ranges->items + place + 1, ranges->items + place, (ranges->count - 1 - place) * sizeof range);
    ranges->items[place] = range;
    return true;
}

bool qc_remove_range(qc_ranges *ranges, uint64_t base, qc_diagnostics *diagnostics) {
    size_t next = count_up_to(ranges, base);
    if (next == 0 || ranges->items[next - 1].base != base)
        return qc_error(diagnostics, "no mapped range starts at 0x%" PRIx64, base);
    memmove(ranges->items + next - 1, ranges->items + next, (ranges->count - next) * sizeof *ranges->items);
    ranges->count--;
    return true;
}
