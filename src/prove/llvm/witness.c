/* Checks a model on the emulator, and puts it in the IR's names. */
#include <inttypes.h>

#include "asm/registers.h"
#include "eval/number.h"
#include "prove/code/replay.h"
#include "prove/decide/valuation.h"
#include "prove/llvm/format.h"
#include "prove/llvm/judge.h"
#include "prove/llvm/query.h"

typedef struct {
    const qc_ll_case *subject;
    const qc_ll_entry *entry;
    qc_arena *arena;
    qc_valuation *values;
    uint64_t active;
    qc_miscompile *record;
} witness;

static void add_value_roots(qc_arena *arena, qc_term_list *roots, const qc_ll_value *value) {
    for (size_t i = 0; i < value->count; i++)
        QC_PUSH(arena, roots, value->items[i].exact);
}

static qc_valuation *evaluate(const qc_ll_case *subject, const qc_model *model) {
    const qc_ll_entry *entry = subject->entry;
    qc_arena *arena = entry->arena;
    qc_term_list roots = {0};
    QC_PUSH(arena, &roots, subject->question->settled);
    QC_PUSH(arena, &roots, entry->active);
    for (size_t i = 0; i < subject->question->duties.count; i++) {
        const qc_ll_duty *duty = &subject->question->duties.items[i];
        const qc_term parts[] = {duty->wrong, duty->loose, duty->expected, duty->actual, duty->address};
        for (size_t k = 0; k < QC_COUNT(parts); k++)
            if (parts[k])
                QC_PUSH(arena, &roots, parts[k]);
    }
    for (unsigned i = 0; i < LLVMCountParams(entry->function); i++)
        add_value_roots(arena, &roots, &entry->arguments[i]);
    for (unsigned i = 0; i < QC_LL_DISPATCH_PACKET; i++)
        if (entry->facts[i])
            QC_PUSH(arena, &roots, entry->facts[i]);
    for (size_t i = 0; i < entry->memory->words.count; i++)
        QC_PUSH(arena, &roots, entry->memory->words.items[i].term);
    qc_valuation *values = qc_valuation_new(arena, entry->terms, roots.items, roots.count);
    qc_valuation_take(values, model);
    qc_valuation_run(values);
    return values;
}

static uint64_t value_of(const witness *self, qc_term term) {
    return qc_value_in_lane(self->values, term, self->record->lane);
}

/* ---- Replaying ---- */

static uint64_t observed(const witness *self, const qc_ll_duty *duty, const qc_replay_state *state) {
    unsigned width = qc_width(self->entry->terms, duty->actual), lane = self->record->lane;
    if (duty->kind == QC_LL_EXIT)
        return state->exit;
    if (duty->address)
        return qc_memory_get(state->memory, duty->space, value_of(self, duty->address), width / 8);
    uint64_t bits = qc_cell_read(state->wave, duty->place.cell, lane);
    if (width > 32)
        bits |= (uint64_t)qc_cell_read(state->wave, duty->place.cell + 1, lane) << 32;
    return bits >> duty->place.low & qc_mask(width);
}

static bool replays(const witness *self, const qc_ll_duty *duty, const qc_model *model) {
    qc_replay_state state = qc_replay_start(self->arena, self->entry->start, model);
    for (size_t i = 0; i < self->entry->memory->words.count; i++) {
        const qc_ll_launch_word *word = &self->entry->memory->words.items[i];
        qc_memory_set(state.memory, QC_SPACE_GLOBAL, word->address, 4, value_of(self, word->term));
    }
    return qc_replay_routine(self->subject->routine, &state) &&
           observed(self, duty, &state) == value_of(self, duty->actual);
}

/* ---- Names ---- */

static qc_named_bits named(const witness *self, const char *name, qc_ll_type type, uint64_t bits) {
    if (!qc_ll_is_float(type))
        return (qc_named_bits){name, bits, NULL};
    const qc_type shown = {QC_TYPE_FLOAT, (unsigned short)type.width,
                           (unsigned short)qc_ll_format(type).fraction_bits, 0};
    return (qc_named_bits){name, bits, qc_float_text(self->arena, shown, bits)};
}

static const char *cell_name(qc_arena *arena, unsigned cell) {
    if (cell == QC_CELL_MODE || cell == QC_CELL_SCC)
        return cell == QC_CELL_MODE ? "mode" : "scc";
    if (cell >= QC_CELL_SGPR + QC_SGPR_COUNT)
        return NULL;
    bool is_vgpr = qc_is_vgpr_cell(cell);
    return qc_assembly_name(arena,
                            (qc_register_range){is_vgpr ? QC_REGISTERS_VGPR : QC_REGISTERS_SGPR,
                                                is_vgpr ? cell : cell - QC_CELL_SGPR, 1, QC_ALL_LANES});
}

static const char *memory_name(qc_arena *arena, qc_space space, uint64_t address) {
    return qc_format(arena, "%s[0x%" PRIx64 "]", qc_space_name(space), address);
}

/* The failing lane has the plain name. Other active lanes are listed where they differ from it. */
static void add_lanes(const witness *self, qc_named_bits_list *list, const char *name, qc_ll_type type,
                      qc_term term) {
    QC_PUSH(self->arena, list, named(self, name, type, value_of(self, term)));
    for (unsigned lane = 0; lane < qc_row_length(self->values, term); lane++) {
        uint64_t bits = qc_value_in_lane(self->values, term, lane);
        if (self->active >> lane & 1 && bits != value_of(self, term))
            QC_PUSH(self->arena, list, named(self, qc_format(self->arena, "%s@%u", name, lane), type, bits));
    }
}

static void list_arguments(const witness *self) {
    unsigned unnamed = 0;
    for (unsigned i = 0; i < LLVMCountParams(self->entry->function); i++) {
        const char *name = qc_ll_name(LLVMGetParam(self->entry->function, i));
        name = *name ? qc_format(self->arena, "%%%s", name) : qc_format(self->arena, "%%%u", unnamed++);
        const qc_ll_value *value = &self->entry->arguments[i];
        for (size_t k = 0; k < value->count; k++)
            add_lanes(self, &self->record->inputs,
                      value->count == 1 ? name : qc_format(self->arena, "%s[%zu]", name, k),
                      value->items[k].type, value->items[k].exact);
    }
}

static void list_ids(const witness *self) {
    for (unsigned i = 0; i < QC_LL_DISPATCH_PACKET; i++) {
        const char *name =
            qc_format(self->arena, "%s.id.%c", i < QC_LL_GROUP_X ? "workitem" : "workgroup", 'x' + i % 3);
        LLVMValueRef intrinsic = LLVMGetNamedFunction(LLVMGetGlobalParent(self->entry->function),
                                                      qc_format(self->arena, "llvm.amdgcn.%s", name));
        if (self->entry->facts[i] && intrinsic)
            add_lanes(self, &self->record->inputs, name, (qc_ll_type){0}, self->entry->facts[i]);
    }
}

/* Memory is listed by aligned words. A kernel's own arguments have been named already. */
static void list_memory(const witness *self, const qc_model *model) {
    qc_map listed = {.arena = self->arena};
    for (size_t i = 0; i < model->bytes.count; i++) {
        const qc_model_byte *byte = &model->bytes.items[i];
        uint64_t address = byte->address & ~(uint64_t)3;
        const char *name = memory_name(self->arena, byte->space, address);
        if (!byte->value || qc_map_get(&listed, name))
            continue;
        qc_map_put(&listed, name, name);
        QC_PUSH(self->arena, &self->record->inputs,
                (qc_named_bits){name, qc_memory_get(self->values->memory, byte->space, address, 4), NULL});
    }
    uint64_t implicit = 0;
    qc_is_constant(self->entry->terms, self->entry->facts[QC_LL_IMPLICIT_ARGUMENTS], &implicit);
    for (size_t i = 0; i < self->entry->memory->words.count; i++) {
        const qc_ll_launch_word *word = &self->entry->memory->words.items[i];
        if (word->address >= implicit && value_of(self, word->term))
            QC_PUSH(self->arena, &self->record->inputs,
                    (qc_named_bits){memory_name(self->arena, QC_SPACE_GLOBAL, word->address),
                                    value_of(self, word->term), NULL});
    }
}

static void list_registers(const witness *self) {
    for (size_t i = 0; i < self->values->free.count; i++) {
        qc_term term = self->values->free.items[i];
        const qc_node *node = qc_node_of(self->entry->terms, term);
        if (node->operation != QC_INPUT)
            continue;
        unsigned cell = qc_cell_at(qc_input_location(node), qc_input_word(node));
        const char *name = cell_name(self->arena, cell);
        size_t count = self->record->registers.count;
        if (!name || qc_sequence_value(self->entry->start, cell) != term)
            continue;
        add_lanes(self, &self->record->registers, name, (qc_ll_type){0}, term);
        if (self->record->registers.count == count + 1 && !value_of(self, term))
            self->record->registers.count = count;
    }
}

static const char *output_name(const witness *self, const qc_ll_duty *duty) {
    qc_arena *arena = self->arena;
    switch (duty->kind) {
    case QC_LL_RESULT:
        return self->subject->source->result.count == 1 ? "result"
                                                        : qc_format(arena, "result[%u]", duty->scalar);
    case QC_LL_PRESERVED: return cell_name(arena, duty->place.cell);
    case QC_LL_INACTIVE_LANE:
        return qc_format(arena, "%s of an inactive lane", cell_name(arena, duty->place.cell));
    case QC_LL_STORED:
    case QC_LL_STRAY_STORE: return memory_name(arena, duty->space, value_of(self, duty->address));
    case QC_LL_EXIT: break;
    }
    return "exit";
}

static void describe(const witness *self, const qc_ll_duty *duty, const qc_model *model) {
    qc_miscompile *record = self->record;
    list_arguments(self);
    list_ids(self);
    QC_PUSH(self->arena, &record->inputs, (qc_named_bits){"EXEC", self->active, NULL});
    list_memory(self, model);
    list_registers(self);
    qc_ll_type type =
        duty->kind == QC_LL_RESULT ? self->subject->source->result.items[duty->scalar].type : (qc_ll_type){0};
    record->actual = named(self, output_name(self, duty), type, value_of(self, duty->actual));
    if (duty->expected)
        record->expected = named(self, record->actual.name, type, value_of(self, duty->expected));
}

qc_miscompile *qc_ll_witness(const qc_ll_case *subject, const qc_model *model) {
    const qc_ll_question *question = subject->question;
    witness self = {subject, subject->entry, subject->entry->arena, evaluate(subject, model), 0, NULL};
    if (qc_lanes_where(self.values, question->settled) != qc_mask(self.entry->terms->lanes))
        return NULL;
    self.active = qc_lanes_where(self.values, self.entry->active);
    self.record = QC_NEW(self.arena, qc_miscompile);
    for (size_t i = 0; i < question->duties.count; i++) {
        const qc_ll_duty *duty = &question->duties.items[i];
        uint64_t lanes = qc_lanes_where(self.values, duty->wrong) & ~qc_lanes_where(self.values, duty->loose);
        if (!lanes)
            continue;
        self.record->lane = (unsigned)__builtin_ctzll(lanes & self.active ? lanes & self.active : lanes);
        if (replays(&self, duty, model)) {
            describe(&self, duty, model);
            return self.record;
        }
    }
    return NULL;
}
