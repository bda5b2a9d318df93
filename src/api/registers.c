#include "api/registers.h"

#include <string.h>

#include "asm/registers.h"

bool qc_read_register(const qc_wave *wave, unsigned lanes, const char *name, unsigned lane, uint64_t *value) {
    qc_register_range range;
    if (!qc_parse_assembly_name(name, lanes, &range) || range.count > 2)
        return false;
    if (range.file == QC_REGISTERS_VGPR && range.lane == QC_ALL_LANES) {
        if (lane >= lanes)
            return false;
        range.lane = lane;
    }
    *value = qc_register_value(wave, range);
    return true;
}

typedef struct {
    qc_arena *arena;
    const qc_wave *before, *after;
    unsigned lanes;
    qc_register_changes changes;
} comparer;

/* A NULL `name` stands for the range's own. */
static void compare_scalar(comparer *self, qc_register_range range, const char *name) {
    uint64_t before = qc_register_value(self->before, range), after = qc_register_value(self->after, range);
    if (before == after)
        return;
    if (!name)
        name = qc_assembly_name(self->arena, range);
    QC_PUSH(self->arena, &self->changes, (qc_register_change){name, -1, 4 * range.count, before, after});
}

static void compare_sgprs(comparer *self, unsigned first, unsigned count) {
    for (unsigned i = first; i < first + count; i++)
        if (self->before->sgpr[i] != self->after->sgpr[i])
            compare_scalar(self, (qc_register_range){QC_REGISTERS_SGPR, i, 1, QC_ALL_LANES}, NULL);
}

static void compare_vgpr(comparer *self, unsigned number) {
    const uint32_t *before = self->before->vgpr[number], *after = self->after->vgpr[number];
    if (memcmp(before, after, self->lanes * sizeof *before) == 0)
        return;
    const char *name =
        qc_assembly_name(self->arena, (qc_register_range){QC_REGISTERS_VGPR, number, 1, QC_ALL_LANES});
    for (unsigned lane = 0; lane < self->lanes; lane++)
        if (before[lane] != after[lane])
            QC_PUSH(self->arena, &self->changes,
                    (qc_register_change){name, (int32_t)lane, 4, before[lane], after[lane]});
}

qc_register_changes qc_compare_registers(qc_arena *arena, const qc_wave *before, const qc_wave *after,
                                         unsigned lanes) {
    static const char *const named[] = {"vcc",    "exec",    "m0",     "scc", "mode",
                                        "status", "trapsts", "vcc_hi", "pc"};
    comparer self = {.arena = arena, .before = before, .after = after, .lanes = lanes};
    compare_sgprs(&self, 0, QC_SGPR_VCC);
    compare_sgprs(&self, QC_SGPR_TTMP, QC_TTMP_COUNT);
    for (unsigned number = 0; number < QC_VGPR_COUNT; number++)
        compare_vgpr(&self, number);
    for (size_t i = 0; i < QC_COUNT(named); i++) {
        qc_register_range range;
        if (qc_parse_assembly_name(named[i], lanes, &range))
            compare_scalar(&self, range, named[i]);
    }
    return self.changes;
}
