/* Sites are added under the machine's lock and never move, so that finding one needs no lock. */
#include "emu/code.h"

#include "asm/registers.h"
#include "emu/jit/code_cache.h"

qc_code *qc_code_new(qc_machine *machine, const qc_image *image, qc_register_counts registers) {
    qc_arena *arena = qc_arena_new();
    qc_code *code = QC_NEW(arena, qc_code);
    *code = (qc_code){.machine = machine,
                      .registers = registers,
                      .tracking = machine->checks ? QC_TRACKS_FOR_CHECKS : 0,
                      .address = image->address + image->code.offset,
                      .size = image->code.size,
                      .bytes = qc_copy(arena, image->bytes + image->code.offset, image->code.size),
                      .sites = qc_allocate(arena, image->code.size / 4 + 1, sizeof *code->sites),
                      .arena = arena};
    return code;
}

void qc_code_free(qc_code *code) {
    if (!code)
        return;
    qc_code_cache_free(code->code_cache);
    qc_arena_free(code->arena);
}

/* Says which register an operand needs and the waves lack; or NULL. */
static const char *missing_register(qc_code *code, const qc_operand *operand, unsigned words) {
    const struct {
        qc_file file;
        unsigned first, end, count;
        const char *name;
    } files[] = {
        {QC_FILE_VGPR, 0, QC_FIRST_ACCVGPR, code->registers.vgprs, "VGPRs"},
        {QC_FILE_VGPR, QC_FIRST_ACCVGPR, QC_VGPR_COUNT, code->registers.accumulators, "AccVGPRs"},
        {QC_FILE_SGPR, 0, QC_NAMED_SGPRS, code->registers.sgprs, "SGPRs"},
    };
    const qc_operand last = {operand->file, operand->index + words - 1, 0};
    for (size_t i = 0; i < QC_COUNT(files); i++)
        if (last.file == files[i].file && last.index >= files[i].first + files[i].count &&
            last.index < files[i].end)
            return qc_format(code->arena, "it uses %s, but the descriptor gives %u %s",
                             qc_assembly_name(code->arena, qc_operand_registers(&last, 1)), files[i].count,
                             files[i].name);
    return NULL;
}

static void check_registers(qc_code *code, qc_site *site, const qc_decoded_part *part) {
    for (qc_location at = 0; (int)at < QC_OPERAND_COUNT && !site->refusal; at++) {
        if (part->words[at] == 0)
            continue;
        site->refusal =
            missing_register(code, qc_instruction_operand(&part->instruction, at), part->words[at]);
        site->lacks_register = site->refusal != NULL;
    }
}

static bool writes_vgprs_by_number(const qc_program *program) {
    for (size_t i = 0; i < program->accesses.count; i++)
        if (program->accesses.items[i].space == QC_SPACE_VGPR &&
            program->accesses.items[i].kind != QC_ACCESS_LOAD)
            return true;
    return false;
}

static void add_variant(qc_code *code, qc_site *site, unsigned number) {
    const qc_decoded_part *part = &site->decoded.parts[number];
    qc_variant *variant = qc_variant_of(code->machine, part, site->mode);
    site->variants[number] = variant;
    if (site->refusal)
        return;
    site->refusal = variant->refusal;
    check_registers(code, site, part);
    if (site->refusal)
        return;
    site->skipped = site->decoded.writes_ttmp;
    if (site->indexed || writes_vgprs_by_number(&variant->lowered->program))
        code->indexes_vgprs = true;
    if (variant->lowered->timing.lands_late)
        code->tracking |= QC_TRACKS_LANDINGS;
}

static void fill_site(qc_code *code, qc_site *site) {
    qc_machine *machine = code->machine;
    qc_decoded *decoded = &site->decoded;
    qc_decode_status status = qc_decode(machine->decoder, code->bytes, code->size, site->offset, decoded);
    if (status != QC_DECODED) {
        site->refusal = qc_decode_failure(code->arena, status, code->bytes, code->size, site->offset);
        return;
    }
    site->refusal = qc_reserved_control(code->arena, decoded);
    if (decoded->reads_flags)
        site->refusal = "it reads the exception flags, which qcode's arithmetic does not raise";
    site->skipped = site->mode & decoded->skipped_by;
    site->indexed = site->mode & decoded->indexed_by;
    if (site->skipped)
        return;
    for (unsigned i = 0; i < decoded->part_count; i++)
        add_variant(code, site, i);
    site->plain = decoded->part_count == 1 && !site->refusal && !site->skipped && !site->indexed &&
                  !decoded->parts[0].reads_conditions;
}

qc_site *qc_add_site(qc_code *code, uint64_t offset, uint32_t mode) {
    qc_lock(&code->machine->lock);
    qc_site *first = code->sites[offset / 4], *site = first;
    while (site && site->mode != mode)
        site = site->next;
    if (!site) {
        site = QC_NEW(code->arena, qc_site);
        *site = (qc_site){.mode = mode, .offset = offset, .next = first};
        fill_site(code, site);
        code->sites[offset / 4] = site;
    }
    qc_unlock(&code->machine->lock);
    return site;
}

const char *qc_site_name(qc_arena *arena, const qc_site *site) {
    const qc_decoded *decoded = &site->decoded;
    if (decoded->part_count == 2)
        return qc_format(arena, "%s :: %s", decoded->parts[0].opcode->name, decoded->parts[1].opcode->name);
    return decoded->part_count ? decoded->parts[0].opcode->name : "";
}
