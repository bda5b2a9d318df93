/* Which bytes of LDS and scratch hold a defined value. A byte past the end is another check's business. */
#include "emu/check/state.h"

void qc_open_contents(qc_checker *checker, qc_memory_contents *contents, qc_space space) {
    const qc_dispatch *dispatch = checker->dispatch;
    uint64_t size = dispatch->lds_size;
    if (space == QC_SPACE_SCRATCH)
        size = (uint64_t)dispatch->scratch_size * dispatch->code->machine->lanes;
    contents->count = (size + QC_LINE_BYTES - 1) / QC_LINE_BYTES;
    contents->lines = QC_NEW_ARRAY(checker->arena, qc_line_contents, contents->count);
}

/* The undefined bits of a few bytes. Sets *source if there are any. */
static uint64_t undefined_bits(const qc_moment *now, qc_space space, uint64_t address, unsigned size,
                               qc_undefined_source *source) {
    const qc_memory_contents *contents = qc_contents_in(now->wave, space);
    uint64_t bits = 0;
    for (unsigned i = 0; i < size; i++) {
        const qc_line_contents *line =
            qc_line_contents_at(now->wave, contents, (address + i) / QC_LINE_BYTES);
        unsigned byte = (address + i) % QC_LINE_BYTES;
        if (!line || line->defined >> byte & 1)
            continue;
        bits |= (uint64_t)UINT8_MAX << 8 * i;
        *source = (qc_undefined_source){(uint32_t)now->step->site->offset, address & 0xffffff, space & 0xff};
        if (line->copied >> byte & 1)
            *source = line->source;
    }
    return bits;
}

qc_doubt qc_doubt_in_memory(const qc_moment *now, const qc_tapped_access *access,
                            const qc_tapped_piece *piece) {
    const qc_dispatch *dispatch = qc_checker_at(now)->dispatch;
    qc_doubt doubt = {0};
    for (uint64_t rest = qc_tapped_word(now->tapped, access->lanes_at); rest; rest &= rest - 1) {
        uint64_t address = qc_tapped_address(access, now->tapped, (unsigned)__builtin_ctzll(rest));
        if (access->space == QC_SPACE_LDS && qc_is_past_lds(dispatch, access, address))
            continue;
        qc_doubt own = {.lanes = access->is_varying ? rest & -rest : UINT64_MAX};
        own.bits = undefined_bits(now, access->space, address + piece->offset, piece->size, &own.source);
        if (own.bits)
            doubt = qc_either_doubt(doubt, own);
    }
    return doubt;
}

void qc_store_doubt(const qc_moment *now, const qc_tapped_access *access, const qc_tapped_piece *piece,
                    qc_doubt doubt) {
    const qc_memory_contents *contents = qc_contents_in(now->wave, access->space);
    for (uint64_t rest = qc_tapped_word(now->tapped, access->lanes_at); rest; rest &= rest - 1) {
        unsigned lane = (unsigned)__builtin_ctzll(rest);
        uint64_t address = qc_tapped_address(access, now->tapped, lane) + piece->offset;
        uint64_t bits = doubt.lanes >> lane & 1 ? doubt.bits : 0;
        for (unsigned i = 0; i < piece->size; i++) {
            qc_line_contents *line = qc_line_contents_at(now->wave, contents, (address + i) / QC_LINE_BYTES);
            uint64_t byte = (uint64_t)1 << (address + i) % QC_LINE_BYTES;
            if (!line)
                continue;
            line->defined |= byte;
            if ((bits >> 8 * i & UINT8_MAX) != UINT8_MAX)
                continue;
            line->defined &= ~byte;
            line->copied |= byte;
            line->source = doubt.source;
        }
    }
}
