/* The public API's account of what launches have run. The machines keep it: see `has_run` in emu/machine.h.
 */
#include <stdlib.h>
#include <string.h>

#include "api/gpu.h"

typedef struct {
    qc_arena *arena;
    QC_LIST(qc_opcode_evidence) opcodes;
} account;

static void add_variant(account *all, const qc_variant *variant) {
    const qc_grounds *grounds = &variant->lowered->evidence;
    const char *isa = variant->subject->isa->name, *name = variant->subject->name;
    size_t at = 0;
    while (at < all->opcodes.count &&
           (!qc_equal(all->opcodes.items[at].name, name) || !qc_equal(all->opcodes.items[at].isa, isa)))
        at++;
    if (at == all->opcodes.count)
        QC_PUSH(all->arena, &all->opcodes,
                (qc_opcode_evidence){qc_string(all->arena, isa), qc_string(all->arena, name),
                                     QC_EVIDENCE_MEASURED, NULL});
    qc_opcode_evidence *opcode = &all->opcodes.items[at];
    if (grounds->level >= opcode->evidence)
        return;
    opcode->evidence = grounds->level;
    opcode->reason = grounds->reason ? qc_string(all->arena, grounds->reason) : NULL;
}

/* A compile in the background may be adding variants. */
static void add_machine(account *all, qc_machine *machine) {
    qc_lock(&machine->lock);
    for (size_t i = 0; i < machine->variants.capacity; i++) {
        const qc_variant *variant = machine->variants.slots[i].value;
        if (machine->variants.slots[i].key && variant->has_run)
            add_variant(all, variant);
    }
    qc_unlock(&machine->lock);
}

static int weakest_first(const void *a, const void *b) {
    const qc_opcode_evidence *left = a, *right = b;
    if (left->evidence != right->evidence)
        return left->evidence < right->evidence ? -1 : 1;
    int by_name = strcmp(left->name, right->name);
    return by_name ? by_name : strcmp(left->isa, right->isa);
}

static void *find_fidelity(qc_session *session, const void *context, qc_diagnostics *diagnostics) {
    const qc_gpu *gpu = context;
    if (!gpu->options.tracks_fidelity) {
        qc_error(diagnostics,
                 "set the option \"fidelity\" to 1 before loading a module, to keep account of what runs");
        return NULL;
    }
    qc_fidelity *found = qc_result_new(session, sizeof *found);
    account all = {.arena = qc_result_arena(found)};
    for (size_t i = 0; i < gpu->machines.capacity; i++)
        if (gpu->machines.slots[i].key)
            add_machine(&all, gpu->machines.slots[i].value);
    if (all.opcodes.count)
        qsort(all.opcodes.items, all.opcodes.count, sizeof *all.opcodes.items, weakest_first);
    *found = (qc_fidelity){all.opcodes.items, (uint32_t)all.opcodes.count};
    return found;
}

const qc_fidelity *qc_gpu_fidelity(qc_gpu *gpu) {
    return gpu ? qc_session_make_result(&gpu->session, find_fidelity, gpu) : NULL;
}
