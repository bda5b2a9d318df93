/* What the checker has found in one launch, and how that becomes the bugs of the public API. */
#ifndef QC_EMU_CHECK_SIGHTINGS_H
#define QC_EMU_CHECK_SIGHTINGS_H

#include "emu/scheduler/dispatch.h"
#include "qcode/check.h"

typedef enum {
    QC_BUG_WAIT,
    QC_BUG_RACE,
    QC_BUG_UNINITIALISED,
    QC_BUG_BOUNDS,
    QC_BUG_BARRIER,
} qc_bug_kind;

typedef struct {
    uint64_t offset; /* in the code, of an instruction that has run */
    uint64_t group;  /* its number */
    int wave;        /* or -1 */
} qc_sighting_place;

typedef struct {
    qc_bug_kind kind;
    /* The offset of the instruction that the bug is known by, since it may show at many: the load that was
     * not waited for, the store of a race, or the read of what was never written. */
    uint64_t culprit;
    qc_sighting_place at, other;
    qc_space space; /* QC_SPACE_COUNT, as it is at first, if the bug is not in memory */
    uint64_t address;
    const char *cause;
    const char *other_role; /* such as "the load"; NULL if there is no other place */
} qc_sighting;

typedef struct {
    qc_arena *arena;
    QC_LIST(qc_sighting *) all;
    qc_map by_culprit;
    qc_map raced_lines; /* of LDS, by their number: see footprint.h */
} qc_sightings;

/* A sighting for the caller to fill in, with text in the arena; or NULL if there already is such a one. */
qc_sighting *qc_new_sighting(qc_sightings *sightings, qc_bug_kind kind, uint64_t culprit);

/* The bugs of many launches. All zeros, but for the arena of the map, is empty. */
typedef struct {
    QC_LIST(const qc_bug *) all;
    qc_map known;
} qc_bugs;

/* Adds those that are new. `met` starts empty, and keeps which sightings each kernel of a module has had. */
void qc_add_bugs(qc_bugs *bugs, qc_map *met, const qc_dispatch *dispatch, const qc_sightings *sightings);

#endif
