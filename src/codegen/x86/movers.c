/* Movers for AVX2, which take 8 lanes at a time. One test shows that every lane is within the window and the
 * limit. What fails it goes to qc_runtime_transfer, which also finds the next window and reports faults. */
#include "codegen/movers.h"

#if defined(__x86_64__)

#include <immintrin.h>
#include <string.h>

#define AVX2 __attribute__((target("avx2")))
#define SPECIALISED static inline __attribute__((always_inline)) AVX2

typedef __m256i words;

enum { LANES = 8, ALL_LANES = 0xff };

/* A group that has passed the test. Lanes that take no part have been given the address of one that does. */
typedef struct {
    uintptr_t origin; /* the host's address for a low word of 0 */
    const uint32_t *low;
    uint8_t *values;
    uint64_t mask;
    unsigned lanes;
} batch;

SPECIALISED words read_words(const void *place) {
    return _mm256_loadu_si256(place);
}

SPECIALISED void write_words(void *place, words value) {
    _mm256_storeu_si256(place, value);
}

SPECIALISED words every(uint64_t word) {
    return _mm256_set1_epi32((int)word);
}

SPECIALISED bool is_zero(words value) {
    return _mm256_testz_si256(value, value);
}

static inline uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

/* ---- The test ---- */

SPECIALISED void fill_idle_lanes(uint32_t *row, uint64_t mask, unsigned lanes) {
    const words bits = _mm256_setr_epi32(1, 2, 4, 8, 16, 32, 64, 128),
                filler = every(row[__builtin_ctzll(mask)]);
    for (unsigned first = 0; first < lanes; first += LANES) {
        words is_active = _mm256_cmpeq_epi32(_mm256_and_si256(every(mask >> first), bits), bits);
        write_words(row + first, _mm256_blendv_epi8(filler, read_words(row + first), is_active));
    }
}

/* Whether all words of a row agree in some bits. */
SPECIALISED bool agree(const uint32_t *row, unsigned lanes, uint32_t bits) {
    words differing = _mm256_setzero_si256(), first_word = every(row[0]);
    for (unsigned first = 0; first < lanes; first += LANES)
        differing = _mm256_or_si256(differing, _mm256_xor_si256(read_words(row + first), first_word));
    return _mm256_testz_si256(differing, every(bits));
}

SPECIALISED bool are_between(const uint32_t *row, unsigned lanes, uint64_t lowest, uint64_t highest) {
    words span = every(highest - lowest), farthest = span;
    for (unsigned first = 0; first < lanes; first += LANES)
        farthest = _mm256_max_epu32(farthest, _mm256_sub_epi32(read_words(row + first), every(lowest)));
    return is_zero(_mm256_xor_si256(farthest, span));
}

/* The mask is not empty. */
SPECIALISED bool locate(const qc_wave *wave, qc_transfer *transfer, qc_transfer_shape shape, uint64_t base,
                        uint64_t limit, batch *all) {
    const qc_window *window = transfer->window ? transfer->window : &wave->windows[shape.access.space];
    uint64_t length = (uint64_t)shape.access.count * shape.access.size;
    uint64_t others =
        shape.wraps ? length - shape.access.size : 0; /* that the later values add to a low word */
    if (window->size < length || limit <= others || (shape.writing && !window->writable))
        return false;
    bool is_partial = all->mask != UINT64_MAX >> (64 - all->lanes);
    if (is_partial)
        fill_idle_lanes(transfer->low, all->mask, all->lanes);
    if (shape.has_high_words) {
        if (is_partial)
            fill_idle_lanes(transfer->high, all->mask, all->lanes);
        if (!agree(transfer->high, all->lanes, UINT32_MAX))
            return false;
        base += (uint64_t)transfer->high[0] << 32;
    }
    /* The range of low words is worked out from the first lane's place in the window. */
    uint64_t low = transfer->low[0], offset = base + low - window->base, last_offset = window->size - length;
    uint64_t lowest = low - least(low, offset);
    uint64_t highest = least(low + least(last_offset - offset, UINT32_MAX), limit - 1 - others);
    all->origin = (uintptr_t)window->bytes + offset - low;
    return offset <= last_offset && low <= highest && are_between(transfer->low, all->lanes, lowest, highest);
}

/* ---- Parts of moves ---- */

SPECIALISED void *place_of(const batch *all, unsigned lane) {
    return (void *)(all->origin + all->low[lane]);
}

SPECIALISED uint8_t *value_of(const batch *all, unsigned size, unsigned member, unsigned lane) {
    return all->values + (size_t)(size == 8 ? 8 : 4) * (member * all->lanes + lane);
}

/* Whether each of 8 lanes is `size` bytes after the one before. The low words must not wrap round. */
SPECIALISED bool is_run(const batch *all, unsigned first, int size) {
    words steps = _mm256_setr_epi32(0, size, 2 * size, 3 * size, 4 * size, 5 * size, 6 * size, 7 * size);
    words expected = _mm256_add_epi32(every(all->low[first]), steps);
    return is_zero(_mm256_xor_si256(read_words(all->low + first), expected)) &&
           all->low[first] < all->low[first + LANES - 1];
}

/* Transposes 4 by 4 words in each half of the vectors. */
SPECIALISED void transpose(words *rows) {
    words low01 = _mm256_unpacklo_epi32(rows[0], rows[1]), high01 = _mm256_unpackhi_epi32(rows[0], rows[1]);
    words low23 = _mm256_unpacklo_epi32(rows[2], rows[3]), high23 = _mm256_unpackhi_epi32(rows[2], rows[3]);
    rows[0] = _mm256_unpacklo_epi64(low01, low23);
    rows[1] = _mm256_unpackhi_epi64(low01, low23);
    rows[2] = _mm256_unpacklo_epi64(high01, high23);
    rows[3] = _mm256_unpackhi_epi64(high01, high23);
}

/* ---- Loads ---- */

SPECIALISED int read_lane(const batch *all, unsigned lane, unsigned size) {
    int value = 0;
    memcpy(&value, place_of(all, lane), size);
    return value;
}

SPECIALISED words read_run(const void *place, unsigned size) {
    if (size == 1)
        return _mm256_cvtepu8_epi32(_mm_loadl_epi64(place));
    return size == 2 ? _mm256_cvtepu16_epi32(_mm_loadu_si128(place)) : read_words(place);
}

/* AMD's CPUs do this sooner than their own gathers. */
SPECIALISED words gather(const batch *all, unsigned first, unsigned size) {
    return _mm256_setr_epi32(read_lane(all, first, size), read_lane(all, first + 1, size),
                             read_lane(all, first + 2, size), read_lane(all, first + 3, size),
                             read_lane(all, first + 4, size), read_lane(all, first + 5, size),
                             read_lane(all, first + 6, size), read_lane(all, first + 7, size));
}

SPECIALISED void load_values(batch all, unsigned size, unsigned count) {
    for (unsigned member = 0; member < count; member++, all.origin += size)
        for (unsigned first = 0; first < all.lanes; first += LANES) {
            uint8_t *value = value_of(&all, size, member, first);
            if (size == 8)
                for (unsigned i = 0; i < LANES; i++)
                    memcpy(value + 8 * i, place_of(&all, first + i), 8);
            else if (is_run(&all, first, (int)size))
                write_words(value, read_run(place_of(&all, first), size));
            else
                write_words(value, gather(&all, first, size));
        }
}

SPECIALISED __m128 read_two_pairs(const batch *all, unsigned lane) {
    return _mm_loadh_pi(_mm_castsi128_ps(_mm_loadl_epi64(place_of(all, lane))), place_of(all, lane + 1));
}

SPECIALISED void load_pairs(batch all) {
    for (unsigned first = 0; first < all.lanes; first += LANES) {
        __m256 a = _mm256_set_m128(read_two_pairs(&all, first + 4), read_two_pairs(&all, first));
        __m256 b = _mm256_set_m128(read_two_pairs(&all, first + 6), read_two_pairs(&all, first + 2));
        write_words(value_of(&all, 4, 0, first), _mm256_castps_si256(_mm256_shuffle_ps(a, b, 0x88)));
        write_words(value_of(&all, 4, 1, first), _mm256_castps_si256(_mm256_shuffle_ps(a, b, 0xdd)));
    }
}

SPECIALISED void load_quads(batch all) {
    for (unsigned first = 0; first < all.lanes; first += LANES) {
        words rows[4];
#pragma GCC unroll 4
        for (unsigned i = 0; i < 4; i++)
            rows[i] = _mm256_loadu2_m128i(place_of(&all, first + 4 + i), place_of(&all, first + i));
        transpose(rows);
#pragma GCC unroll 4
        for (unsigned i = 0; i < 4; i++)
            write_words(value_of(&all, 4, i, first), rows[i]);
    }
}

/* ---- Stores ---- */

SPECIALISED void scatter(const batch *all, uint64_t mask, unsigned size, unsigned member) {
    for (; mask; mask &= mask - 1) {
        unsigned lane = (unsigned)__builtin_ctzll(mask);
        memcpy(place_of(all, lane), value_of(all, size, member, lane), size);
    }
}

/* All lanes store one value before any stores the next. */
SPECIALISED void store_values(batch all, unsigned size, unsigned count) {
    for (unsigned member = 0; member < count; member++, all.origin += size)
        for (unsigned first = 0; first < all.lanes; first += LANES) {
            uint64_t active = all.mask >> first & ALL_LANES;
            if (active != ALL_LANES) {
                scatter(&all, active << first, size, member);
            } else if (size == 4 && is_run(&all, first, 4)) {
                write_words(place_of(&all, first), read_words(value_of(&all, 4, member, first)));
            } else {
#pragma GCC unroll 8
                for (unsigned i = 0; i < LANES; i++)
                    memcpy(place_of(&all, first + i), value_of(&all, size, member, first + i), size);
            }
        }
}

/* Each lane stores its 2 or 4 words at once. That comes to the same only if lanes never overlap in part. */
SPECIALISED void store_records(batch all, unsigned count) {
    if (!agree(all.low, all.lanes, 4 * count - 1)) {
        store_values(all, 4, count);
        return;
    }
    for (unsigned first = 0; first < all.lanes; first += LANES) {
        words rows[4];
#pragma GCC unroll 4
        for (unsigned i = 0; i < 4; i++)
            rows[i] = read_words(value_of(&all, 4, i % count, first));
        transpose(rows);
#pragma GCC unroll 8
        for (unsigned i = 0; i < LANES; i++) {
            __m128i record =
                i < 4 ? _mm256_castsi256_si128(rows[i % 4]) : _mm256_extracti128_si256(rows[i % 4], 1);
            if (all.mask >> (first + i) & 1)
                memcpy(place_of(&all, first + i), &record, 4 * count);
        }
    }
}

/* ---- Movers ---- */

/* `count` is 0 unless the mover is for one count alone. */
SPECIALISED qc_status move(qc_wave *wave, qc_transfer *transfer, qc_transfer_shape shape, uint64_t mask,
                           uint64_t base, uint64_t limit, bool writing, unsigned size, unsigned count) {
    if (!mask)
        return QC_DONE;
    batch all = {0, transfer->low, transfer->values, mask, shape.access.lanes};
    if (!locate(wave, transfer, shape, base, limit, &all))
        return qc_runtime_transfer(wave, transfer, shape, mask, base, limit);
    if (writing && count)
        store_records(all, count);
    else if (writing)
        store_values(all, size, shape.access.count);
    else if (count == 4)
        load_quads(all);
    else if (count == 2)
        load_pairs(all);
    else
        load_values(all, size, shape.access.count);
    return QC_DONE;
}

#define MOVERS(MOVER)                                                                                        \
    MOVER(load_quads, false, 4, 4)                                                                           \
    MOVER(load_pairs, false, 4, 2)                                                                           \
    MOVER(load_bytes, false, 1, 0)                                                                           \
    MOVER(load_halves, false, 2, 0)                                                                          \
    MOVER(load_words, false, 4, 0)                                                                           \
    MOVER(load_doubles, false, 8, 0)                                                                         \
    MOVER(store_quads, true, 4, 4)                                                                           \
    MOVER(store_pairs, true, 4, 2)                                                                           \
    MOVER(store_bytes, true, 1, 0)                                                                           \
    MOVER(store_halves, true, 2, 0)                                                                          \
    MOVER(store_words, true, 4, 0)                                                                           \
    MOVER(store_doubles, true, 8, 0)

#define DEFINE(name, writing, size, count)                                                                   \
    static AVX2 qc_status move_##name(qc_wave *wave, qc_transfer *transfer, qc_transfer_shape shape,         \
                                      uint64_t mask, uint64_t base, uint64_t limit) {                        \
        return move(wave, transfer, shape, mask, base, limit, writing, size, count);                         \
    }
MOVERS(DEFINE)

#define ROW(name, writing, size, count) {"qc_move_" #name, move_##name, writing, size, count},
const qc_mover qc_movers[] = {MOVERS(ROW){0}};

#else

const qc_mover qc_movers[] = {{0}};

#endif
