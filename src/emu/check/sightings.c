/* A compiler makes many instructions of one line, by unrolling, inlining and templates. So where the source
 * is known, a bug is known by its culprit's line, unless that is a library's, which any kernel may call. */
#include "emu/check/sightings.h"

#include <inttypes.h>

#include "emu/check/footprint.h"
#include "emu/loader/lines.h"

static const char *const kind_names[] = {[QC_BUG_WAIT] = "wait",
                                         [QC_BUG_RACE] = "race",
                                         [QC_BUG_UNINITIALISED] = "uninitialised",
                                         [QC_BUG_BOUNDS] = "bounds",
                                         [QC_BUG_BARRIER] = "barrier"};

qc_sighting *qc_new_sighting(qc_sightings *sightings, qc_bug_kind kind, uint64_t culprit) {
    const uint64_t key[] = {kind, culprit};
    if (qc_map_find(&sightings->by_culprit, key, sizeof key))
        return NULL;
    qc_sighting *sighting = QC_NEW(sightings->arena, qc_sighting);
    *sighting = (qc_sighting){.kind = kind, .culprit = culprit, .space = QC_SPACE_COUNT};
    qc_map_add(&sightings->by_culprit, key, sizeof key, sighting);
    QC_PUSH(sightings->arena, &sightings->all, sighting);
    return sighting;
}

static qc_source_line line_of(qc_arena *arena, const qc_dispatch *dispatch, uint64_t offset) {
    return qc_line_at(arena, dispatch->image, dispatch->code->address + offset);
}

/* Also puts the place into words, as a fault's is. */
static qc_bug_place describe(qc_arena *arena, const qc_dispatch *dispatch, qc_sighting_place found,
                             qc_text *text) {
    const qc_site *site = dispatch->code->sites[found.offset / 4];
    const qc_source_line source = line_of(arena, dispatch, found.offset);
    qc_bug_place place = {.instruction = qc_string(arena, qc_site_name(arena, site)),
                          .offset = found.offset,
                          .file = source.file,
                          .line = source.line,
                          .wave = found.wave};
    for (unsigned axis = 0; axis < 3; found.group /= dispatch->groups[axis++])
        place.group[axis] = (uint32_t)(found.group % dispatch->groups[axis]);
    qc_text_format(text, "offset 0x%" PRIx64 ", %s, group %u,%u,%u", place.offset, place.instruction,
                   place.group[0], place.group[1], place.group[2]);
    if (place.wave >= 0)
        qc_text_format(text, ", wave %d", place.wave);
    if (source.file)
        qc_text_format(text, ", at %s", source.text);
    return place;
}

static const qc_bug *make_bug(qc_arena *arena, const qc_dispatch *dispatch, const qc_sighting *sighting) {
    qc_bug *bug = QC_NEW(arena, qc_bug);
    *bug = (qc_bug){.kind = kind_names[sighting->kind],
                    .kernel = qc_string(arena, dispatch->kernel->readable_name),
                    .address = sighting->address};
    if (qc_is_memory(sighting->space))
        bug->space = qc_lower_case(arena, qc_space_name(sighting->space));
    qc_text text = {.arena = arena};
    qc_text_format(&text, "kernel '%s', ", bug->kernel);
    bug->at = describe(arena, dispatch, sighting->at, &text);
    qc_text_format(&text, ": %s", sighting->cause);
    if (sighting->other_role) {
        qc_text_format(&text, "; %s is at ", sighting->other_role);
        bug->other = describe(arena, dispatch, sighting->other, &text);
    }
    bug->message = qc_text_string(&text);
    return bug;
}

static const char *identity_of(qc_arena *arena, const qc_dispatch *dispatch, const qc_sighting *sighting) {
    const qc_source_line source = line_of(arena, dispatch, sighting->culprit);
    if (source.file && !source.is_in_library)
        return qc_format(arena, "%d %s", sighting->kind, source.text);
    return qc_format(arena, "%d %s %s %" PRIx64, sighting->kind, dispatch->image->path,
                     dispatch->kernel->name, sighting->culprit);
}

/* A read that runs ahead of another wave's write finds what was never written. That is the race's doing. */
static bool follows_from_race(const qc_sightings *sightings, const qc_sighting *sighting) {
    uint64_t line = sighting->address / QC_LINE_BYTES;
    return sighting->kind == QC_BUG_UNINITIALISED && sighting->space == QC_SPACE_LDS &&
           qc_map_find(&sightings->raced_lines, &line, sizeof line);
}

void qc_add_bugs(qc_bugs *bugs, qc_map *met, const qc_dispatch *dispatch, const qc_sightings *sightings) {
    qc_arena *arena = bugs->known.arena;
    for (size_t i = 0; i < sightings->all.count; i++) {
        const qc_sighting *sighting = sightings->all.items[i];
        const uint64_t key[] = {sighting->kind, sighting->culprit, (uintptr_t)dispatch->image,
                                dispatch->kernel->entry};
        if (qc_map_find(met, key, sizeof key) || follows_from_race(sightings, sighting))
            continue;
        const char *identity = identity_of(sightings->arena, dispatch, sighting);
        if (!qc_map_get(&bugs->known, identity)) {
            const qc_bug *bug = make_bug(arena, dispatch, sighting);
            QC_PUSH(arena, &bugs->all, bug);
            qc_map_put(&bugs->known, qc_string(arena, identity), bug);
        }
        qc_map_add(met, key, sizeof key, met);
    }
}
