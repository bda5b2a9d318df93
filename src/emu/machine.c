/* Meanings are lowered once for each opcode, MODE and set of fields. Immediates stay inputs of the program,
 * so that a thousand offsets are not a thousand programs, unless it has a meaning only for some of their
 * values. */
#include "emu/machine.h"

#include "codegen/jit.h"

qc_machine *qc_machine_new(const qc_isa *isa, unsigned lanes, qc_reading reading, const char *cpu,
                           qc_diagnostics *diagnostics) {
    if (!isa->features.most_lds || !isa->features.lds_unit) {
        qc_error(diagnostics,
                 "kernels of %s (%s) cannot be run: the ISA does not declare how its waves start", isa->name,
                 isa->target ? isa->target->name : "no known GPU");
        return NULL;
    }
    if (lanes == 32 && !isa->has_wave32) {
        qc_error(diagnostics, "%s has no waves of 32 lanes", isa->name);
        return NULL;
    }
    qc_arena *arena = qc_arena_new();
    qc_machine *machine = QC_NEW(arena, qc_machine);
    *machine = (qc_machine){.isa = isa,
                            .lanes = lanes,
                            .reading = reading,
                            .decoder = qc_decoder_new(arena, isa, lanes, diagnostics),
                            .cpu = cpu,
                            .arena = arena,
                            .meanings = {.arena = arena},
                            .signatures = {.arena = arena},
                            .symbols = {.arena = arena}};
    if (machine->decoder)
        return machine;
    qc_arena_free(arena);
    return NULL;
}

void qc_machine_free(qc_machine *machine) {
    qc_jit_free(machine->jit);
    qc_arena_free(machine->arena);
}

static const char *key_of(qc_arena *arena, const qc_entry *entry, const qc_lower_options *options) {
    qc_text key = {.arena = arena};
    qc_text_format(&key, "%p", (const void *)entry);
    for (qc_location at = 0; at < QC_LOCATION_COUNT; at++)
        if (options->fixed[at] && options->values[at] != qc_locations[at].initial)
            qc_text_format(&key, " %u=%x", at, (unsigned)options->values[at]);
    qc_text_add_char(&key, options->fixed[QC_AT_SIMM16] ? '!' : '?');
    return qc_text_string(&key);
}

static void inspect(qc_meaning *meaning) {
    const qc_program *program = &meaning->lowered->program;
    qc_support_of(meaning->lowered, &meaning->refusal);
    if (!meaning->refusal)
        meaning->weight =
            qc_program_size(program) * (meaning->lowered->signature.vector ? program->terms->lanes : 1);
    for (size_t i = 0; i < program->writes.count; i++) {
        const qc_write *write = &program->writes.items[i];
        if (write->location != QC_AT_PC)
            continue;
        meaning->writes_pc = true;
        if (qc_node_of(program->terms, write->guard)->operation != QC_CONSTANT)
            meaning->refusal = "its pseudocode sets PC in some cases and not in others";
    }
}

static qc_meaning *lower_once(qc_machine *machine, const qc_entry *entry, qc_lower_options *options) {
    qc_arena *arena = machine->arena, *scratch = qc_arena_new();
    const char *key = key_of(scratch, entry, options),
               *opcode = qc_format(scratch, "%p", (const void *)entry);
    qc_meaning *meaning = qc_map_get(&machine->meanings, key);
    if (!meaning) {
        meaning = QC_NEW(arena, qc_meaning);
        meaning->number = machine->meanings.count;
        meaning->subject = qc_subject_of(arena, machine->isa, entry);
        options->signature = qc_map_get(&machine->signatures, opcode);
        meaning->lowered = qc_lower_subject(arena, meaning->subject, options, NULL);
        inspect(meaning);
        if (!options->signature && !meaning->refusal)
            qc_map_put(&machine->signatures, qc_string(arena, opcode), &meaning->lowered->signature);
        qc_map_put(&machine->meanings, qc_string(arena, key), meaning);
    }
    qc_arena_free(scratch);
    return meaning;
}

qc_meaning *qc_meaning_of(qc_machine *machine, const qc_decoded_part *part, uint32_t mode) {
    qc_lower_options exact = {.reading = machine->reading, .lanes = machine->lanes};
    qc_fix_fields(&exact, &part->instruction);
    qc_fix(&exact, QC_AT_MODE, mode);
    qc_lower_options general = exact;
    general.fixed[QC_AT_SIMM16] = general.fixed[QC_AT_SIMM32] = general.fixed[QC_AT_OFFSET] = false;
    qc_meaning *meaning = lower_once(machine, part->entry, &general);
    return meaning->refusal ? lower_once(machine, part->entry, &exact) : meaning;
}
