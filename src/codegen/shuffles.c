#include "codegen/shuffles.h"

#include <assert.h>

#include "codegen/host.h"

enum { WIDEST = 16 /* lanes */, FARTHEST = 1 << 16 /* bytes */ };

/* The first and the last host vector of memory that a host vector of lanes reaches. */
typedef struct {
    unsigned first, last;
} reach;

static unsigned step_of(const qc_unit *unit) {
    assert(unit->cpu->lanes >= 8 && unit->cpu->lanes <= WIDEST);
    return unit->cpu->lanes;
}

static reach reach_of(const qc_word_places *words, unsigned step, unsigned first_lane, unsigned member) {
    reach found = {UINT32_MAX, 0};
    for (unsigned lane = first_lane; lane < first_lane + step; lane++) {
        unsigned vector = (words->places[lane] + member) / step;
        found.first = vector < found.first ? vector : found.first;
        found.last = vector > found.last ? vector : found.last;
    }
    return found;
}

bool qc_find_word_places(const qc_unit *unit, qc_llvm offsets, unsigned extra, unsigned count,
                         qc_word_places *found) {
    unsigned step = step_of(unit);
    *found = (qc_word_places){.lanes = qc_lanes_of(offsets), .count = count};
    if (!qc_constant_lanes(offsets, found->places))
        return false;
    for (unsigned lane = 0; lane < found->lanes; lane++) {
        if (found->places[lane] >= FARTHEST || (found->places[lane] + extra) % 4)
            return false;
        found->places[lane] = (found->places[lane] + extra) / 4;
    }
    for (unsigned member = 0; member < count; member++)
        for (unsigned lane = 0; lane < found->lanes; lane += step) {
            reach vectors = reach_of(found, step, lane, member);
            if (vectors.last > vectors.first + 1)
                return false;
            if (found->length < (vectors.last + 1) * step)
                found->length = (vectors.last + 1) * step;
        }
    return true;
}

static qc_llvm place_of(qc_unit *unit, qc_llvm start, unsigned vector) {
    return qc_offset(unit, start, 4 * unit->cpu->lanes * vector);
}

static qc_llvm load_vector(qc_unit *unit, qc_llvm start, unsigned vector) {
    return qc_emit_load(unit, qc_shaped(unit->i32, unit->cpu->lanes), place_of(unit, start, vector));
}

qc_llvm qc_load_shuffled(qc_unit *unit, const qc_word_places *words, qc_llvm start, unsigned member) {
    unsigned step = step_of(unit), picks[WIDEST];
    qc_llvm parts[QC_MAX_LANES / 8];
    for (unsigned first = 0; first < words->lanes; first += step) {
        reach vectors = reach_of(words, step, first, member);
        for (unsigned i = 0; i < step; i++)
            picks[i] = words->places[first + i] + member - vectors.first * step;
        qc_llvm low = load_vector(unit, start, vectors.first);
        parts[first / step] = qc_shuffle(unit, low, load_vector(unit, start, vectors.last), picks, step);
    }
    return qc_join(unit, parts, words->lanes / step);
}

/* Puts a host vector of lanes into one of memory. Of two lanes with one address, the later wins. */
static void merge_into(qc_unit *unit, const unsigned *places, qc_llvm start, unsigned vector, unsigned member,
                       qc_llvm part) {
    unsigned step = step_of(unit), picks[WIDEST];
    for (unsigned i = 0; i < step; i++)
        picks[i] = i;
    for (unsigned lane = 0; lane < step; lane++)
        if ((places[lane] + member) / step == vector)
            picks[(places[lane] + member) % step] = step + lane;
    qc_put(unit, qc_shuffle(unit, load_vector(unit, start, vector), part, picks, step),
           place_of(unit, start, vector));
}

void qc_store_shuffled(qc_unit *unit, const qc_word_places *words, qc_llvm start, unsigned member,
                       qc_llvm value) {
    unsigned step = step_of(unit);
    for (unsigned first = 0; first < words->lanes; first += step) {
        reach vectors = reach_of(words, step, first, member);
        for (unsigned vector = vectors.first; vector <= vectors.last; vector++)
            merge_into(unit, words->places + first, start, vector, member,
                       qc_slice(unit, value, first, step));
    }
}
