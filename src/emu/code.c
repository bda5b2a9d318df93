/* Sites are added under the machine's lock and never move, so that finding one needs no lock. */
#include "emu/code.h"

#include "emu/compile/catalogue.h"

enum { MODE_GPR_IDX_EN = 1 << 27, MODE_VSKIP = 1 << 28 };

qc_code *qc_code_new(qc_machine *machine, const qc_image *image) {
    qc_arena *arena = qc_arena_new();
    qc_code *code = QC_NEW(arena, qc_code);
    *code = (qc_code){.machine = machine,
                      .address = image->address + image->code.offset,
                      .size = image->code.size,
                      .bytes = image->bytes + image->code.offset,
                      .sites = qc_allocate(arena, image->code.size / 4 + 1, sizeof *code->sites),
                      .arena = arena};
    return code;
}

void qc_code_free(qc_code *code) {
    if (!code)
        return;
    qc_catalogue_free(code->catalogue);
    qc_arena_free(code->arena);
}

static void apply_vector_modes(qc_site *site) {
    const char *format = site->decoded.parts[0].entry->format;
    bool scalar = qc_starts_with(format, "SOP") || qc_equal(format, "SMEM");
    site->skipped = site->mode & MODE_VSKIP && !scalar;
    site->indexed = site->mode & MODE_GPR_IDX_EN && qc_starts_with(format, "VOP");
}

static void fill_site(qc_code *code, qc_site *site) {
    qc_machine *machine = code->machine;
    qc_decoded *decoded = &site->decoded;
    qc_decode_status status = qc_decode(machine->decoder, code->bytes, code->size, site->offset, decoded);
    if (status != QC_DECODED) {
        site->refusal = qc_decode_failure(code->arena, status, code->bytes, code->size, site->offset);
        return;
    }
    if (machine->isa->features.vector_modes)
        apply_vector_modes(site);
    if (site->skipped)
        return;
    for (unsigned i = 0; i < decoded->part_count; i++) {
        site->meanings[i] = qc_meaning_of(machine, &decoded->parts[i], site->mode);
        if (site->meanings[i]->refusal)
            site->refusal = site->meanings[i]->refusal;
    }
    site->plain =
        decoded->part_count == 1 && !site->refusal && !site->indexed && !decoded->parts[0].reads_conditions;
}

qc_site *qc_add_site(qc_code *code, uint64_t offset, uint32_t mode) {
    pthread_mutex_lock(&code->machine->lock);
    qc_site *first = code->sites[offset / 4], *site = first;
    while (site && site->mode != mode)
        site = site->next;
    if (!site) {
        site = QC_NEW(code->arena, qc_site);
        *site = (qc_site){.mode = mode, .offset = offset, .next = first};
        fill_site(code, site);
        code->sites[offset / 4] = site;
    }
    pthread_mutex_unlock(&code->machine->lock);
    return site;
}

const char *qc_site_name(qc_arena *arena, const qc_site *site) {
    const qc_decoded *decoded = &site->decoded;
    if (decoded->part_count == 2)
        return qc_format(arena, "%s :: %s", decoded->parts[0].entry->name, decoded->parts[1].entry->name);
    return decoded->part_count ? decoded->parts[0].entry->name : "";
}
