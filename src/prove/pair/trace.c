/* Results are compared by value alone, so that other registers and another order do not count as parting. */
#include "prove/pair/trace.h"

#include <string.h>

#include "base/random.h"

enum { MOST_STEPS = 20000 };

typedef QC_LIST(unsigned) cells;

typedef struct qc_traced_step {
    uint64_t offset;
    cells reads, writes;
    bool keeps_lanes; /* some lanes of the VGPRs that it writes stay as they were */
    uint64_t result;  /* a hash */
} traced_step;

/* A VGPR counts in the active lanes alone. */
static uint64_t hash_cell(const qc_trace *trace, const qc_wave *wave, uint64_t active, unsigned cell) {
    if (!qc_is_vgpr_cell(cell))
        return qc_mix(qc_cell_read(wave, cell, 0));
    uint64_t hash = 1;
    for (unsigned lane = 0; lane < trace->lanes; lane++)
        hash = qc_mix(hash + (active >> lane & 1 ? qc_cell_read(wave, cell, lane) : 0));
    return hash;
}

static void add_operands(const qc_trace *trace, const qc_decoded_part *part, traced_step *step) {
#define OPERAND_TYPE(name, member) part->opcode->member,
    const qc_operand_type types[] = {QC_OPERANDS(OPERAND_TYPE)};
    for (qc_location at = 0; qc_is_operand(at); at++) {
        const qc_operand *operand = qc_instruction_operand(&part->instruction, at);
        for (unsigned word = 0; operand->file != QC_FILE_CONSTANT && word < part->words[at]; word++) {
            if (!qc_operand_has_word(operand, word))
                break;
            unsigned cell = operand->index + word + (operand->file == QC_FILE_SGPR ? QC_CELL_SGPR : 0);
            if (types[at].use & QC_USE_WRITTEN)
                QC_PUSH(trace->arena, &step->writes, cell);
            if (types[at].use & QC_USE_READ)
                QC_PUSH(trace->arena, &step->reads, cell);
        }
    }
}

/* What the operands do not show: memory, and the state that a kind of instruction may read. */
static void add_hidden_uses(const qc_trace *trace, const qc_replayed_step *ran, uint64_t active,
                            traced_step *step) {
    const qc_decoded_part *part = &ran->decoded->parts[0];
    if (part->words[QC_AT_DATA]) {
        QC_PUSH(trace->arena, &step->writes, QC_TRACED_MEMORY);
        step->result = qc_mix(active + part->instruction.offset);
        for (size_t i = 0; i < step->reads.count; i++)
            step->result = qc_mix(step->result + hash_cell(trace, ran->before, active, step->reads.items[i]));
    }
    if (part->words[QC_AT_VADDR] || part->words[QC_AT_SBASE])
        QC_PUSH(trace->arena, &step->reads, QC_TRACED_MEMORY);
    bool is_vector = false;
    for (qc_location at = 0; qc_is_operand(at); at++)
        is_vector |= part->words[at] && qc_instruction_operand(&part->instruction, at)->file == QC_FILE_VGPR;
    QC_PUSH(trace->arena, &step->reads, is_vector ? QC_CELL_EXEC : QC_CELL_SCC);
    QC_PUSH(trace->arena, &step->reads, QC_CELL_MODE);
    QC_PUSH(trace->arena, &step->reads, QC_CELL_SGPR + QC_SGPR_M0);
}

static bool has_cell(const cells *list, unsigned cell) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == cell)
            return true;
    return false;
}

static void observe(void *context, const qc_replayed_step *ran) {
    qc_trace *trace = context;
    if (trace->steps.count == MOST_STEPS)
        return;
    const uint32_t *exec = &ran->before->sgpr[QC_SGPR_EXEC];
    uint64_t active = ((uint64_t)exec[1] << 32 | exec[0]) & qc_mask(trace->lanes);
    traced_step step = {.offset = ran->offset, .keeps_lanes = active != qc_mask(trace->lanes)};
    for (unsigned i = 0; i < ran->decoded->part_count; i++)
        add_operands(trace, &ran->decoded->parts[i], &step);
    add_hidden_uses(trace, ran, active, &step);
    for (unsigned cell = 0; cell < QC_CELL_COUNT; cell++) {
        size_t offset = qc_cell_offset(cell),
               size = sizeof(uint32_t) * (qc_is_vgpr_cell(cell) ? trace->lanes : 1);
        bool advances = cell - qc_cell_at(QC_AT_PC, 0) < 2 || cell - qc_cell_at(QC_AT_CLOCK, 0) < 2;
        if (!advances && !has_cell(&step.writes, cell) &&
            memcmp((const char *)ran->before + offset, (const char *)ran->after + offset, size) != 0)
            QC_PUSH(trace->arena, &step.writes, cell);
    }
    for (size_t i = 0; i < step.writes.count; i++)
        if (step.writes.items[i] != QC_TRACED_MEMORY)
            step.result += hash_cell(trace, ran->after, active, step.writes.items[i]);

    QC_PUSH(trace->arena, &trace->steps, step);
}

void qc_trace_replay(qc_trace *trace, qc_replay_state *state) {
    state->observe = observe;
    state->context = trace;
}

typedef QC_LIST(const traced_step *) slice;

/* The steps that lead to some cells, the last first. */
static slice slice_of(const qc_trace *trace, unsigned cell, unsigned words) {
    bool is_needed[QC_CELL_COUNT + 1] = {0};
    for (unsigned word = 0; word < words; word++)
        is_needed[cell + word] = true;
    slice found = {0};
    for (size_t i = trace->steps.count; i-- > 0;) {
        const traced_step *step = &trace->steps.items[i];
        bool counts = false;
        for (size_t j = 0; j < step->writes.count; j++) {
            unsigned written = step->writes.items[j];
            counts |= is_needed[written];
            is_needed[written] &=
                written == QC_TRACED_MEMORY || (qc_is_vgpr_cell(written) && step->keeps_lanes);
        }
        if (!counts)
            continue;
        for (size_t j = 0; j < step->reads.count; j++)
            is_needed[step->reads.items[j]] = true;
        QC_PUSH(trace->arena, &found, step);
    }
    return found;
}

bool qc_find_parting(const qc_trace traces[2], unsigned side, unsigned cell, unsigned words,
                     uint64_t *offset) {
    const slice own = slice_of(&traces[side], cell, words), other = slice_of(&traces[!side], cell, words);
    qc_map results = {.arena = traces[side].arena};
    for (size_t i = 0; i < other.count; i++)
        if (!qc_map_find(&results, &other.items[i]->result, sizeof(uint64_t)))
            qc_map_add(&results, &other.items[i]->result, sizeof(uint64_t), other.items[i]);
    for (size_t i = own.count; i-- > 0;) {
        *offset = own.items[i]->offset;
        if (!qc_map_find(&results, &own.items[i]->result, sizeof(uint64_t)))
            break;
    }
    return own.count > 0;
}
