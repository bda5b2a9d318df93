/* The copy engine. Every copy is of a box: rows of bytes, in slices. */
#include <stdlib.h>
#include <string.h>

#include "hsa/agenda.h"

enum { SMALL_COPY = 64 << 10 }; /* takes less time than waking a thread */

typedef struct {
    hsa_pitched_ptr_t to, from;
    size_t width, rows, slices;
} box;

typedef struct {
    qc_hsa_work work;
    box bytes;
    hsa_signal_t completion;
    uint32_t awaited_count;
    hsa_signal_t awaited[]; /* those that have not been seen at 0 */
} pending_copy;

static qc_hsa_agenda engine;

hsa_status_t qc_hsa_copy_on_engine(void *to, hsa_agent_t to_agent, const void *from, hsa_agent_t from_agent,
                                   size_t size, uint32_t count, const hsa_signal_t *awaited,
                                   hsa_signal_t completion, uint32_t engine_id, bool must_use_engine)
    QC_HSA_NAMED(hsa_amd_memory_async_copy_on_engine);
hsa_status_t qc_hsa_free_engines(hsa_agent_t to_agent, hsa_agent_t from_agent, uint32_t *mask)
    QC_HSA_NAMED(hsa_amd_memory_copy_engine_status);

static char *row_of(hsa_pitched_ptr_t place, size_t row, size_t slice) {
    return (char *)place.base + row * place.pitch + slice * place.slice;
}

static bool is_unblocked(qc_hsa_work *work, qc_hsa_watch *watch) {
    pending_copy *copy = (pending_copy *)work;
    for (uint32_t i = copy->awaited_count; i-- > 0;)
        if (qc_hsa_look(watch, copy->awaited[i]) == 0)
            copy->awaited[i] = copy->awaited[--copy->awaited_count];
    return copy->awaited_count == 0;
}

static void make_copy(qc_hsa_work *work) {
    pending_copy *copy = (pending_copy *)work;
    const box *bytes = &copy->bytes;
    uint64_t start = qc_hsa_now();
    for (size_t slice = 0; slice < bytes->slices; slice++)
        for (size_t row = 0; row < bytes->rows; row++)
            memmove(row_of(bytes->to, row, slice), row_of(bytes->from, row, slice), bytes->width);
    qc_hsa_complete(copy->completion, start);
    free(copy);
}

static hsa_status_t start_copy(box bytes, uint32_t count, const hsa_signal_t *awaited,
                               hsa_signal_t completion) {
    if (!bytes.to.base || !bytes.from.base || (count && !awaited))
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    pending_copy *copy = malloc(sizeof *copy + count * sizeof *awaited);
    if (!copy)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    *copy = (pending_copy){{is_unblocked, make_copy, NULL}, bytes, completion, count};
    for (uint32_t i = 0; i < count; i++)
        copy->awaited[i] = awaited[i];
    if (is_unblocked(&copy->work, &(qc_hsa_watch){0}) &&
        bytes.width * bytes.rows * bytes.slices <= SMALL_COPY) {
        make_copy(&copy->work);
        return HSA_STATUS_SUCCESS;
    }
    if (qc_hsa_add_work(&engine, &copy->work))
        return HSA_STATUS_SUCCESS;
    free(copy);
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

hsa_status_t hsa_amd_memory_async_copy(void *dst, hsa_agent_t dst_agent, const void *src,
                                       hsa_agent_t src_agent, size_t size, uint32_t num_dep_signals,
                                       const hsa_signal_t *dep_signals, hsa_signal_t completion_signal) {
    (void)dst_agent, (void)src_agent;
    return start_copy((box){{.base = dst}, {.base = (void *)src}, size, 1, 1}, num_dep_signals, dep_signals,
                      completion_signal);
}

hsa_status_t qc_hsa_copy_on_engine(void *to, hsa_agent_t to_agent, const void *from, hsa_agent_t from_agent,
                                   size_t size, uint32_t count, const hsa_signal_t *awaited,
                                   hsa_signal_t completion, uint32_t engine_id, bool must_use_engine) {
    (void)engine_id, (void)must_use_engine;
    return hsa_amd_memory_async_copy(to, to_agent, from, from_agent, size, count, awaited, completion);
}

hsa_status_t qc_hsa_free_engines(hsa_agent_t to_agent, hsa_agent_t from_agent, uint32_t *mask) {
    (void)to_agent, (void)from_agent;
    if (!mask)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    *mask = 1;
    return HSA_STATUS_SUCCESS;
}

static hsa_pitched_ptr_t moved(hsa_pitched_ptr_t place, hsa_dim3_t offset) {
    if (place.base)
        place.base = row_of(place, offset.y, offset.z) + offset.x;
    return place;
}

hsa_status_t hsa_amd_memory_async_copy_rect(const hsa_pitched_ptr_t *dst, const hsa_dim3_t *dst_offset,
                                            const hsa_pitched_ptr_t *src, const hsa_dim3_t *src_offset,
                                            const hsa_dim3_t *range, hsa_agent_t copy_agent,
                                            hsa_amd_copy_direction_t dir, uint32_t num_dep_signals,
                                            const hsa_signal_t *dep_signals, hsa_signal_t completion_signal) {
    (void)copy_agent, (void)dir;
    if (!dst || !dst_offset || !src || !src_offset || !range)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    box bytes = {moved(*dst, *dst_offset), moved(*src, *src_offset), range->x, range->y, range->z};
    return start_copy(bytes, num_dep_signals, dep_signals, completion_signal);
}

hsa_status_t hsa_memory_copy(void *dst, const void *src, size_t size) {
    if (!dst || !src)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    memmove(dst, src, size);
    return HSA_STATUS_SUCCESS;
}
