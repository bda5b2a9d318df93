/* Records are taken one host vector of lanes at a time. A CPU that can permute the words of two vectors parts
 * the even ones from the odd, once or twice. Any other transposes 4 by 4 words in each half of its vectors.
 */
#include "codegen/records.h"

#include <assert.h>

#include "codegen/host.h"
#include "qcode/wave.h"

enum { QUAD = 4, QUAD_BYTES = 16, WIDEST = 16 /* lanes */ };

/* ---- Evens and odds ---- */

static qc_llvm every_other(qc_unit *unit, qc_llvm a, qc_llvm b, unsigned first) {
    unsigned picks[WIDEST];
    for (unsigned i = 0; i < qc_lanes_of(a); i++)
        picks[i] = 2 * i + first;
    return qc_shuffle(unit, a, b, picks, qc_lanes_of(a));
}

static qc_llvm alternate(qc_unit *unit, qc_llvm a, qc_llvm b, unsigned half) {
    unsigned picks[WIDEST], lanes = qc_lanes_of(a);
    for (unsigned i = 0; i < lanes; i++)
        picks[i] = i % 2 * lanes + half * lanes / 2 + i / 2;
    return qc_shuffle(unit, a, b, picks, lanes);
}

/* Puts the even words of some vectors before the odd ones, or undoes that, until they are sorted. */
static void sort_words(qc_unit *unit, qc_llvm *vectors, unsigned count, bool undoes) {
    for (unsigned round = 1; round < count; round *= 2) {
        qc_llvm before[QUAD] = {0};
        for (unsigned i = 0; i < count; i++)
            before[i] = vectors[i];
        for (unsigned i = 0; i < count / 2; i++)
            for (unsigned side = 0; side < 2; side++)
                if (undoes)
                    vectors[2 * i + side] = alternate(unit, before[i], before[count / 2 + i], side);
                else
                    vectors[side * count / 2 + i] = every_other(unit, before[2 * i], before[2 * i + 1], side);
    }
}

/* ---- 4 by 4 ---- */

static void transpose_halves(qc_unit *unit, qc_llvm *rows) {
    static const unsigned words[2][8] = {{0, 8, 1, 9, 4, 12, 5, 13}, {2, 10, 3, 11, 6, 14, 7, 15}};
    static const unsigned pairs[2][8] = {{0, 1, 8, 9, 4, 5, 12, 13}, {2, 3, 10, 11, 6, 7, 14, 15}};
    qc_llvm mixed[QUAD];
    for (unsigned i = 0; i < QUAD; i++)
        mixed[i] = qc_shuffle(unit, rows[i % 2 * 2], rows[i % 2 * 2 + 1], words[i / 2], 8);
    for (unsigned i = 0; i < QUAD; i++)
        rows[i] = qc_shuffle(unit, mixed[i / 2 * 2], mixed[i / 2 * 2 + 1], pairs[i % 2], 8);
}

static bool goes_by_halves(const qc_unit *unit, unsigned count) {
    return count == QUAD && !unit->cpu->permute_words;
}

/* ---- Runs ---- */

static unsigned step_of(const qc_unit *unit, unsigned lanes) {
    unsigned step = lanes < unit->cpu->lanes ? lanes : unit->cpu->lanes;
    assert(step >= 8 && step <= WIDEST);
    return step;
}

static void load_step(qc_unit *unit, qc_llvm start, unsigned step, unsigned count, qc_llvm *vectors) {
    if (!goes_by_halves(unit, count)) {
        for (unsigned i = 0; i < count; i++)
            vectors[i] = qc_emit_load(unit, qc_shaped(unit->i32, step), qc_offset(unit, start, 4 * step * i));
        sort_words(unit, vectors, count, false);
        return;
    }
    for (unsigned i = 0; i < QUAD; i++) {
        qc_llvm halves[2];
        for (unsigned half = 0; half < 2; half++)
            halves[half] = qc_emit_load(unit, qc_shaped(unit->i32, QUAD),
                                        qc_offset(unit, start, QUAD_BYTES * (QUAD * half + i)));
        vectors[i] = qc_join(unit, halves, 2);
    }
    transpose_halves(unit, vectors);
}

static void store_step(qc_unit *unit, qc_llvm start, unsigned step, unsigned count, qc_llvm *vectors) {
    if (!goes_by_halves(unit, count)) {
        sort_words(unit, vectors, count, true);
        for (unsigned i = 0; i < count; i++)
            qc_put(unit, vectors[i], qc_offset(unit, start, 4 * step * i));
        return;
    }
    transpose_halves(unit, vectors);
    for (unsigned lane = 0; lane < 2 * QUAD; lane++)
        qc_put(unit, qc_slice(unit, vectors[lane % QUAD], lane / QUAD * QUAD, QUAD),
               qc_offset(unit, start, QUAD_BYTES * lane));
}

void qc_load_records(qc_unit *unit, qc_llvm start, unsigned lanes, unsigned count, qc_llvm *members) {
    assert(count == 2 || count == QUAD);
    unsigned step = step_of(unit, lanes);
    qc_llvm parts[QUAD][QC_MAX_LANES / 8], vectors[QUAD] = {0};
    for (unsigned first = 0; first < lanes; first += step) {
        load_step(unit, qc_offset(unit, start, 4 * count * first), step, count, vectors);
        for (unsigned i = 0; i < count; i++)
            parts[i][first / step] = vectors[i];
    }
    for (unsigned i = 0; i < count; i++)
        members[i] = qc_join(unit, parts[i], lanes / step);
}

void qc_store_records(qc_unit *unit, qc_llvm start, unsigned lanes, unsigned count, const qc_llvm *members) {
    assert(count == 2 || count == QUAD);
    unsigned step = step_of(unit, lanes);
    for (unsigned first = 0; first < lanes; first += step) {
        qc_llvm vectors[QUAD] = {0};
        for (unsigned i = 0; i < count; i++)
            vectors[i] = qc_slice(unit, members[i], first, step);
        store_step(unit, qc_offset(unit, start, 4 * count * first), step, count, vectors);
    }
}
