/* A turn ends at a backward branch, so a wave in a loop is always seen at the same point of it. */
#include "emu/scheduler/progress.h"

#include <zlib.h>

static uint64_t add_wave(uint64_t checksum, const qc_wave *wave, unsigned vgprs) {
    checksum = crc32_z(checksum, (const Bytef *)&wave->pc, sizeof wave->pc);
    checksum = crc32_z(checksum, (const Bytef *)wave->sgpr, sizeof wave->sgpr);
    return crc32_z(checksum, (const Bytef *)wave->vgpr, vgprs * sizeof *wave->vgpr);
}

bool qc_is_spinning(const qc_group *group, qc_progress *progress) {
    const qc_member *end = group->members + group->wave_count;
    uint64_t clock = 0;
    for (const qc_member *member = group->members; member < end; member++)
        if (member->wave.clock > clock)
            clock = member->wave.clock;
    /* Looks get rarer, so that they take a small share of a long computation. */
    if (clock < progress->clock + progress->clock / 2 + QC_TURN)
        return false;
    uint64_t checksum = 0;
    for (const qc_member *member = group->members; member < end; member++)
        if (!member->ended)
            checksum = add_wave(checksum, &member->wave, group->dispatch->code->registers.vgprs);
    bool is_same = progress->clock && checksum == progress->checksum;
    *progress = (qc_progress){clock, checksum};
    return is_same;
}
