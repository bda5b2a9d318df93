/* The run is the reference engine's, which shares only each instruction's lowering with execute.c. */
#include "prove/code/replay.h"

#include <string.h>

#include "emu/engine.h"
#include "prove/decide/valuation.h"

enum { MOST_STEPS = 1000000 };

static size_t offset_of(unsigned cell, unsigned lane) {
    return qc_cell_offset(cell) + (qc_is_vgpr_cell(cell) ? lane * sizeof(uint32_t) : 0);
}

uint32_t qc_cell_read(const qc_wave *wave, unsigned cell, unsigned lane) {
    uint32_t value;
    memcpy(&value, (const char *)wave + offset_of(cell, lane), sizeof value);
    return value;
}

qc_replay_state qc_replay_start(qc_arena *arena, const qc_sequence *start, const qc_model *model) {
    qc_term cells[QC_CELL_COUNT];
    for (unsigned cell = 0; cell < QC_CELL_COUNT; cell++)
        cells[cell] = qc_sequence_value(start, cell);
    qc_valuation *values = qc_valuation_new(qc_arena_new(), start->terms, cells, QC_CELL_COUNT);
    qc_valuation_take(values, model);
    qc_valuation_run(values);
    qc_replay_state state = {.wave = QC_NEW(arena, qc_wave), .memory = qc_memory_new(arena, 0)};
    for (unsigned cell = 0; cell < QC_CELL_COUNT; cell++)
        for (unsigned lane = 0; lane < (qc_is_vgpr_cell(cell) ? start->terms->lanes : 1); lane++) {
            uint32_t value = (uint32_t)qc_value_in_lane(values, cells[cell], lane);
            memcpy((char *)state.wave + offset_of(cell, lane), &value, sizeof value);
        }
    qc_arena_free(values->arena);
    for (size_t i = 0; i < model->bytes.count; i++) {
        const qc_model_byte *byte = &model->bytes.items[i];
        qc_memory_set(state.memory, byte->space, byte->address, 1, byte->value);
    }
    qc_memory_attach(state.memory, state.wave);
    state.wave->unaligned_atomics = true;
    return state;
}

static bool run(const qc_routine *routine, qc_worker *worker, qc_replay_state *state) {
    qc_wave *wave = state->wave, *before = QC_NEW(worker->arena, qc_wave);
    wave->pc = QC_ROUTINE_ADDRESS + routine->entry;
    state->exit = QC_EXIT_FALLS_THROUGH;
    state->target = 0;
    for (unsigned steps = 0; steps < MOST_STEPS; steps++) {
        uint64_t offset = wave->pc - QC_ROUTINE_ADDRESS;
        if (offset > routine->size) {
            state->exit = QC_EXIT_JUMPS;
            state->target = wave->pc;
        }
        if (offset >= routine->size)
            return true;
        const qc_site *site = qc_fetch(worker->code, wave->pc, wave->mode);
        if (state->observe)
            *before = *wave;
        qc_status status = qc_step(worker, wave, site, qc_perform_interpreted);
        if (status != QC_DONE) {
            state->exit = QC_EXIT_ENDS_PROGRAM;
            return status == QC_END_PROGRAM;
        }
        if (state->observe)
            state->observe(state->context, &(qc_replayed_step){offset, &site->decoded, before, wave});
    }
    return false;
}

bool qc_replay_routine(const qc_routine *routine, qc_replay_state *state) {
    qc_arena *arena = qc_arena_new();
    const qc_image image = {.address = QC_ROUTINE_ADDRESS,
                            .bytes = qc_copy(arena, routine->bytes, routine->size),
                            .size = routine->size,
                            .code = {0, routine->size}};
    qc_register_counts all = qc_kernel_registers(&(qc_kernel_info){0}, &routine->machine->isa->features);
    qc_worker worker = {.arena = arena, .code = qc_code_new(routine->machine, &image, all)};
    bool finishes = run(routine, &worker, state);
    qc_code_free(worker.code);
    qc_arena_free(arena);
    return finishes;
}
