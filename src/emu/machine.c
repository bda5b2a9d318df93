/* Variants are lowered once for each opcode, MODE and set of fields. Immediates stay inputs of the program,
 * so that a thousand offsets are not a thousand programs, unless it has a variant only for some of their
 * values. */
#include "emu/machine.h"

#include <time.h>

#include "codegen/jit.h"
#include "codegen/perf_map.h"
#include "eval/interpret.h"
#include "ir/expand.h"

qc_machine *qc_machine_new(const qc_isa *isa, unsigned lanes, qc_reading reading, const char *cpu,
                           qc_diagnostics *diagnostics) {
    if (!isa->features.most_lds || !isa->features.lds_unit) {
        qc_error(diagnostics,
                 "kernels of %s (%s) cannot be run: the ISA does not declare how its waves start", isa->name,
                 isa->target ? isa->target->name : "no known GPU");
        return NULL;
    }
    qc_arena *arena = qc_arena_new();
    qc_machine *machine = QC_NEW(arena, qc_machine);
    *machine = (qc_machine){.isa = isa,
                            .lanes = lanes,
                            .reading = reading,
                            .decoder = qc_decoder_new(arena, isa, lanes, diagnostics),
                            .cpu = cpu,
                            .writes_perf_map = qc_wants_perf_map(),
                            .arena = arena,
                            .variants = {.arena = arena},
                            .signatures = {.arena = arena},
                            .symbols = {.arena = arena}};
    machine->start_rules = qc_read_start_rules(arena, isa, diagnostics);
    if (machine->decoder && machine->start_rules)
        return machine;
    qc_arena_free(arena);
    return NULL;
}

void qc_machine_free(qc_machine *machine) {
    qc_jit_free(machine->jit);
    qc_arena_free(machine->arena);
}

uint64_t qc_thread_nanoseconds(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* What tells the variants apart. It has no padding, since a map compares its bytes. */
typedef struct {
    uintptr_t entry;
    uint64_t has_immediates;
    uint64_t values[QC_LOCATION_COUNT];
} variant_key;

static variant_key key_of(const qc_entry *entry, const qc_lower_options *options) {
    variant_key key = {.entry = (uintptr_t)entry, .has_immediates = options->fixed[QC_AT_SIMM16]};
    for (qc_location at = 0; at < QC_LOCATION_COUNT; at++)
        key.values[at] = options->fixed[at] ? options->values[at] : qc_locations[at].initial;
    return key;
}

/* A call counts as its body. `sizes` has those of the bodies met so far, by their roots. */
static uint64_t size_with_calls(qc_arena *arena, const qc_terms *terms, qc_term_list used, uint64_t *sizes) {
    uint64_t size = used.count;
    for (size_t i = 0; i < used.count; i++) {
        const qc_node *node = qc_node_of(terms, used.items[i]);
        if (node->operation != QC_CALL)
            continue;
        qc_term root = (qc_term)node->value;
        if (!sizes[root])
            sizes[root] = size_with_calls(arena, terms, qc_reachable(arena, terms, &root, 1), sizes);
        size += sizes[root];
    }
    return size;
}

static void weigh(qc_variant *variant) {
    const qc_program *program = &variant->lowered->program;
    const qc_terms *terms = program->terms;
    qc_arena *arena = qc_arena_new();
    qc_term_list used = qc_program_terms(arena, program);
    uint64_t size = size_with_calls(arena, terms, used, QC_NEW_ARRAY(arena, uint64_t, terms->nodes.count));
    variant->size = used.count;
    variant->weight = size * (variant->lowered->signature.vector ? terms->lanes : 1);
    for (size_t i = 0; i < used.count; i++) {
        const qc_node *node = qc_node_of(terms, used.items[i]);
        variant->has_rare_case |= qc_is_rare_case(node->operation);
        variant->reads_clock |= node->operation == QC_INPUT && qc_input_location(node) == QC_AT_CLOCK;
    }
    qc_arena_free(arena);
}

static void inspect(qc_variant *variant) {
    const qc_program *program = &variant->lowered->program;
    qc_support_of(variant->lowered, &variant->refusal);
    variant->is_expandable = qc_is_expandable(program);
    if (!variant->refusal)
        weigh(variant);
    for (size_t i = 0; i < program->writes.count; i++) {
        const qc_write *write = &program->writes.items[i];
        if (write->location != QC_AT_PC)
            continue;
        variant->writes_pc = true;
        if (qc_node_of(program->terms, write->guard)->operation != QC_CONSTANT)
            variant->refusal = "its pseudocode sets PC in some cases and not in others";
    }
}

static qc_variant *lower_once(qc_machine *machine, const qc_entry *entry, qc_lower_options *options) {
    const variant_key key = key_of(entry, options);
    qc_variant *variant = qc_map_find(&machine->variants, &key, sizeof key);
    if (variant)
        return variant;
    qc_arena *arena = machine->arena;
    variant = QC_NEW(arena, qc_variant);
    variant->number = machine->variants.count;
    variant->subject = qc_subject_of(arena, machine->isa, entry);
    options->signature = qc_map_find(&machine->signatures, &key.entry, sizeof key.entry);
    variant->lowered = qc_lower_subject(arena, variant->subject, options, NULL);
    inspect(variant);
    if (!options->signature && !variant->refusal)
        qc_map_add(&machine->signatures, &key.entry, sizeof key.entry, &variant->lowered->signature);
    qc_map_add(&machine->variants, &key, sizeof key, variant);
    return variant;
}

qc_variant *qc_variant_of(qc_machine *machine, const qc_decoded_part *part, uint32_t mode) {
    qc_lower_options exact = {.reading = machine->reading, .lanes = machine->lanes, .counts = true};
    qc_fix_fields(&exact, &part->instruction);
    qc_fix(&exact, QC_AT_MODE, mode);
    qc_lower_options general = exact;
    general.fixed[QC_AT_SIMM16] = general.fixed[QC_AT_SIMM32] = general.fixed[QC_AT_OFFSET] = false;
    qc_variant *variant = lower_once(machine, qc_part_entry(part), &general);
    return variant->refusal ? lower_once(machine, qc_part_entry(part), &exact) : variant;
}

qc_variant *qc_derived_variant(qc_machine *machine, const qc_variant *original, const qc_program *program) {
    qc_lowered *lowered = QC_NEW(machine->arena, qc_lowered);
    *lowered = (qc_lowered){
        .support = QC_LEVEL_EXACT, .signature = original->lowered->signature, .program = *program};
    qc_variant *variant = QC_NEW(machine->arena, qc_variant);
    variant->number = machine->variants.count;
    variant->subject = original->subject;
    variant->lowered = lowered;
    weigh(variant);
    qc_map_add(&machine->variants, &original->number, sizeof original->number, variant);
    return variant;
}
