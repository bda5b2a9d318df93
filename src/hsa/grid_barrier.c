/* As the CDNA2 manual has it under DS_GWS_BARRIER: the wave that finds the count at 0 releases the others,
 * and its own data is the next count. A wave that waits runs its instruction again and again. */
#include "hsa/grid_barrier.h"

#include <search.h>
#include <stdlib.h>

typedef struct {
    const qc_wave *wave;
    uint64_t round;
} arrival;

static int compare_waves(const void *a, const void *b) {
    uintptr_t left = (uintptr_t)((const arrival *)a)->wave, right = (uintptr_t)((const arrival *)b)->wave;
    return (left > right) - (left < right);
}

/* The unit has 64 resources, and HIP uses the first. */
static bool is_first_resource(const qc_wave *wave, const qc_instruction *instruction) {
    return ((wave->sgpr[QC_SGPR_M0] >> 16) + instruction->offset) % 64 == 0;
}

/* The data is that of the first active lane. */
static uint32_t data_of(const qc_wave *wave, const qc_instruction *instruction) {
    uint64_t active = wave->sgpr[QC_SGPR_EXEC] | (uint64_t)wave->sgpr[QC_SGPR_EXEC + 1] << 32;
    return wave->vgpr[instruction->data.index][active ? __builtin_ctzll(active) : 0];
}

qc_host_answer qc_hsa_set_grid_barrier(qc_hsa_grid_barrier *barrier, const qc_wave *wave,
                                       const qc_instruction *instruction) {
    if (!is_first_resource(wave, instruction))
        return QC_HOST_DECLINES;
    pthread_mutex_lock(&barrier->lock);
    barrier->awaited = data_of(wave, instruction);
    pthread_mutex_unlock(&barrier->lock);
    return QC_HOST_DONE;
}

static qc_host_answer arrive(qc_hsa_grid_barrier *barrier, const qc_wave *wave, uint32_t next_count) {
    if (barrier->awaited == 0) {
        barrier->awaited = next_count;
        barrier->round++;
        return QC_HOST_DONE;
    }
    arrival *record = malloc(sizeof *record);
    if (!record)
        return QC_HOST_DECLINES;
    *record = (arrival){wave, barrier->round};
    if (!tsearch(record, &barrier->arrivals, compare_waves)) {
        free(record);
        return QC_HOST_DECLINES;
    }
    barrier->awaited--;
    return QC_HOST_WAITS;
}

static qc_host_answer leave(qc_hsa_grid_barrier *barrier, arrival *record) {
    if (record->round == barrier->round)
        return QC_HOST_WAITS;
    tdelete(record, &barrier->arrivals, compare_waves);
    free(record);
    return QC_HOST_DONE;
}

qc_host_answer qc_hsa_pass_grid_barrier(qc_hsa_grid_barrier *barrier, const qc_wave *wave,
                                        const qc_instruction *instruction) {
    if (!is_first_resource(wave, instruction))
        return QC_HOST_DECLINES;
    pthread_mutex_lock(&barrier->lock);
    arrival **node = tfind(&(arrival){.wave = wave}, &barrier->arrivals, compare_waves);
    qc_host_answer answer = node ? leave(barrier, *node) : arrive(barrier, wave, data_of(wave, instruction));
    pthread_mutex_unlock(&barrier->lock);
    return answer;
}
