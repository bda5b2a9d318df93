/* A report is where the wave stood, which is the same for every kind, and then the cause. */
#include "emu/scheduler/fault.h"

#include <inttypes.h>

#include "emu/loader/lines.h"
#include "emu/loader/names.h"

static int32_t first_active_lane(const qc_wave *wave, unsigned lanes) {
    uint64_t active =
        wave->sgpr[QC_SGPR_EXEC] | (lanes == 64 ? (uint64_t)wave->sgpr[QC_SGPR_EXEC + 1] << 32 : 0);
    return __builtin_ffsll((long long)active) - 1;
}

/* " (name+0x10)" for the last symbol at or before an address in the code, or "". */
static const char *symbol_at(qc_arena *arena, const qc_image *image, uint64_t address) {
    uint64_t offset = address - image->address;
    const qc_symbol *nearest = NULL;
    for (size_t i = 0; i < image->symbols.count; i++) {
        const qc_symbol *symbol = &image->symbols.items[i];
        if (symbol->offset >= image->code.offset && symbol->offset <= offset &&
            (!nearest || symbol->offset > nearest->offset))
            nearest = symbol;
    }
    if (!nearest)
        return "";
    return qc_format(arena, " (%s+0x%" PRIx64 ")", qc_demangle(arena, nearest->name),
                     offset - nearest->offset);
}

static const qc_site *site_of(qc_group *group, unsigned wave) {
    const qc_wave *state = &group->members[wave].wave;
    return qc_fetch(group->worker.code, state->pc, state->mode);
}

/* `known` may give the address and the lane; its lane is -1 otherwise. */
static bool report_with(qc_group *group, unsigned wave, qc_fault known, const char *cause) {
    qc_arena *arena = group->worker.arena;
    const qc_dispatch *dispatch = group->dispatch;
    const qc_wave *state = &group->members[wave].wave;
    const qc_site *site = site_of(group, wave);
    qc_source_line source = qc_line_at(arena, dispatch->image, state->pc);
    qc_fault *fault = &group->fault;
    *fault = (qc_fault){.kind = known.kind,
                        .kernel = dispatch->kernel->readable_name,
                        .instruction = site ? qc_site_name(arena, site) : "",
                        .offset = state->pc - dispatch->code->address,
                        .address = known.address,
                        .group = {group->id[0], group->id[1], group->id[2]},
                        .wave = wave,
                        .file = source.file,
                        .line = source.line,
                        .lane = known.lane >= 0 ? known.lane
                                                : first_active_lane(state, dispatch->code->machine->lanes)};
    qc_text text = {.arena = arena};
    qc_text_format(&text, "kernel '%s', offset 0x%" PRIx64 "%s", fault->kernel, fault->offset,
                   site ? symbol_at(arena, dispatch->image, state->pc) : "");
    if (*fault->instruction)
        qc_text_format(&text, ", %s", fault->instruction);
    qc_text_format(&text, ", group %u,%u,%u, wave %u", group->id[0], group->id[1], group->id[2], wave);
    if (fault->lane >= 0)
        qc_text_format(&text, ", lane %d", fault->lane);
    if (source.file)
        qc_text_format(&text, ", at %s", source.text);
    qc_text_format(&text, ": %s", cause);
    fault->message = qc_text_string(&text);
    return false;
}

static bool report(qc_group *group, unsigned wave, const char *kind, const char *cause) {
    return report_with(group, wave, (qc_fault){.kind = kind, .lane = -1}, cause);
}

static bool is_writable(const qc_dispatch *dispatch, uint64_t address, unsigned size) {
    qc_window window;
    for (unsigned i = 0; i < size; i++)
        if (!qc_find_global(dispatch, address + i, &window) || !window.writable)
            return false;
    return true;
}

static const char *global_place(qc_arena *arena, const qc_dispatch *dispatch, const qc_wave *wave) {
    enum { NEAR = 1 << 30, NEAR_START = 1 << 12 };
    uint64_t address = wave->fault.address;
    qc_window window;
    if (wave->fault.writing && qc_find_global(dispatch, address, &window) && !window.writable)
        return "which is read-only";
    /* Nothing but a misaligned atomic faults on bytes that it may write. */
    if (wave->fault.writing && is_writable(dispatch, address, wave->fault.size))
        return address % wave->fault.size ? "but an atomic must be aligned to its size"
                                          : "but for an atomic the host's bytes there must be aligned too";
    const qc_window *kernarg = &dispatch->kernarg;
    if (kernarg->base && address - kernarg->base < NEAR)
        return qc_format(
            arena, "which is byte %" PRIu64 " of the arguments, of which the launch gave %" PRIu64 "%s",
            address - kernarg->base, kernarg->size,
            dispatch->kernel->has_metadata ? "" : " (hidden arguments are filled in only from metadata)");
    qc_window range = qc_range_below(dispatch->ranges, address);
    const qc_window next = qc_range_below(dispatch->ranges, address + NEAR_START);
    if (next.base > address && address > range.base + range.size + (next.base - address))
        return qc_format(arena, "which is %" PRIu64 " bytes before the %" PRIu64 "-byte buffer at 0x%" PRIx64,
                         next.base - address, next.size, next.base);
    if (!range.size || address - range.base > range.size + NEAR)
        return "outside every buffer";
    return qc_format(arena, "which is byte %" PRIu64 " of the %" PRIu64 "-byte buffer at 0x%" PRIx64,
                     address - range.base, range.size, range.base);
}

static bool report_memory(qc_group *group, unsigned wave) {
    qc_arena *arena = group->worker.arena;
    const qc_dispatch *dispatch = group->dispatch;
    const qc_wave *state = &group->members[wave].wave;
    const char *place = "in GDS, of which kernels are given none";
    if (state->fault.space == QC_SPACE_GLOBAL)
        place = global_place(arena, dispatch, state);
    else if (state->fault.space == QC_SPACE_LDS)
        place = qc_format(arena, "outside the group's %u bytes of LDS", dispatch->lds_size);
    else if (state->fault.space == QC_SPACE_SCRATCH && dispatch->scratch_disabled)
        place = "in scratch, which the descriptor does not enable";
    else if (state->fault.space == QC_SPACE_SCRATCH)
        place = qc_format(arena, "outside the lane's %u bytes of scratch (a deep stack needs --stack)",
                          dispatch->scratch_size);
    qc_fault known = {.kind = "memory", .address = state->fault.address, .lane = (int32_t)state->fault.lane};
    /* The pseudocode marks an offset outside a lane's scratch in the upper half of the address. */
    if (state->fault.space == QC_SPACE_SCRATCH)
        known.address &= UINT32_MAX;
    return report_with(group, wave, known,
                       qc_format(arena, "it %s %u byte%s at 0x%" PRIx64 ", %s",
                                 state->fault.writing ? "writes" : "reads", state->fault.size,
                                 state->fault.size == 1 ? "" : "s", known.address, place));
}

static bool report_illegal(qc_group *group, unsigned wave) {
    qc_arena *arena = group->worker.arena;
    const qc_code *code = group->worker.code;
    const qc_site *site = site_of(group, wave);
    uint64_t address = group->members[wave].wave.pc;
    if (!site)
        return report_with(group, wave, (qc_fault){.kind = "jump", .address = address, .lane = -1},
                           address == code->address + code->size
                               ? "the wave ran off the end of the code"
                               : qc_format(arena,
                                           "the wave jumped to 0x%" PRIx64 ", which is no word of the code",
                                           address));
    if (site->decoded.part_count == 0)
        return report(group, wave, "illegal", qc_format(arena, "illegal instruction: %s", site->refusal));
    if (site->lacks_register)
        return report(group, wave, "operand", site->refusal);
    const char *refusal = site->refusal ? site->refusal : group->worker.refusal;
    if (refusal)
        return report(group, wave, "unsupported", qc_format(arena, "it cannot be run: %s", refusal));
    return report(group, wave, "illegal", "illegal instruction");
}

bool qc_report_status(qc_group *group, unsigned wave, qc_status status) {
    switch (status) {
    case QC_TRAP:
        return report(group, wave, "trap",
                      qc_format(group->worker.arena, "trap %u",
                                site_of(group, wave)->decoded.parts[0].instruction.simm16 & 0xffU));
    case QC_HALT: return report(group, wave, "halt", "the wave halted itself, and nothing will wake it");
    case QC_NEEDS_HOST:
        return report(group, wave, "unsupported",
                      "it cannot be run: it needs hardware outside the shader core");
    case QC_FAULT_MEMORY: return report_memory(group, wave);
    case QC_FAULT_OPERAND: return report(group, wave, "operand", "an operand lies outside its register file");
    default: return report_illegal(group, wave);
    }
}

bool qc_report_steps(qc_group *group, unsigned wave) {
    return report(group, wave, "steps",
                  qc_format(group->worker.arena,
                            "the wave has not ended within the limit of %" PRIu64 " steps",
                            group->dispatch->most_steps));
}

bool qc_report_barrier(qc_group *group, unsigned wave) {
    return report(group, wave, "barrier",
                  qc_format(group->worker.arena,
                            "the barrier cannot complete: every wave waits, and %u of %u signalled it",
                            group->arrivals, group->live));
}
