/* Decoding, conditions, VGPR indexing and dual issue are the emulator's own code. This file only joins them
 * to a library's handlers. */
#include "codegen/library/step.h"

static const qc_opcode *find_built_opcode(const qc_code_reader *reader, uint32_t number,
                                          const qc_shape **shape) {
    const qc_opcode_places *places = &qc_own_decoder.places[number];
    *shape = &qc_own_decoder.shapes[places->shapes[reader->lanes == 64]];
    return &qc_own_decoder.rows[places->row];
}

qc_decode_status qc_built_decode(const void *code, size_t size, size_t offset, unsigned lanes,
                                 qc_decoded *decoded) {
    static const qc_decode_tables no_formats = {0};
    bool has_shapes = (lanes == 32 || lanes == 64) && qc_own_decoder.decodes[lanes == 64];
    const qc_code_reader reader = {has_shapes ? &qc_own_decoder.tables : &no_formats, lanes,
                                   find_built_opcode};
    return qc_read_instruction(&reader, code, size, offset, decoded);
}

int qc_built_operand(const qc_wave *wave, unsigned lanes, qc_operand_type type, uint32_t code,
                     uint32_t literal, qc_operand *operand) {
    if (code >= QC_CODE_VGPR) {
        *operand = (qc_operand){QC_FILE_VGPR, code % QC_CODE_VGPR, 0};
        return code < QC_CODE_ACCVGPR;
    }
    const qc_source_code *source = &qc_own_decoder.tables.sources[code];
    *operand = qc_source_operand(source, code, type, literal);
    if (source->kind == QC_SOURCE_CONDITION)
        operand->value = qc_condition_value((qc_condition)source->value, wave, lanes);
    return source->kind != QC_SOURCE_RESERVED;
}

/* ---- Running ---- */

static qc_kernel *handler_of(const qc_decoded *decoded, unsigned part) {
    const qc_opcode *opcode = decoded->parts[part].opcode;
    return decoded->lanes == 64 ? opcode->wave64 : opcode->wave32;
}

/* Out of line, so that the usual instruction pays for no large frame. */
static __attribute__((noinline)) qc_status run_prepared(qc_wave *wave, const qc_decoded *decoded) {
    qc_instruction instructions[2];
    for (unsigned i = 0; i < decoded->part_count; i++) {
        qc_status status = qc_prepare_part(decoded, i, wave, &instructions[i]);
        if (status != QC_DONE)
            return status;
        if (!handler_of(decoded, i))
            return QC_ILLEGAL_INSTRUCTION;
    }
    if (decoded->part_count == 2)
        return qc_run_dual(wave, handler_of(decoded, 0), &instructions[0], handler_of(decoded, 1),
                           &instructions[1]);
    return handler_of(decoded, 0)(wave, &instructions[0]);
}

static bool is_complete(qc_status status) {
    return status == QC_DONE || status == QC_BARRIER || status == QC_BARRIER_SIGNAL ||
           status == QC_BARRIER_WAIT;
}

qc_status qc_built_execute(qc_wave *wave, const qc_decoded *decoded) {
    if (decoded->part_count == 0 || decoded->reserved || decoded->reads_flags)
        return QC_ILLEGAL_INSTRUCTION;
    const qc_decoded_part *first = &decoded->parts[0];
    uint64_t address = wave->pc;
    bool is_skipped = wave->mode & decoded->skipped_by || decoded->writes_ttmp;
    bool is_plain =
        decoded->part_count == 1 && !first->reads_conditions && !(wave->mode & decoded->indexed_by);
    qc_kernel *handler = handler_of(decoded, 0);
    qc_status status = QC_DONE;
    if (!is_skipped)
        status = is_plain && handler ? handler(wave, &first->instruction) : run_prepared(wave, decoded);
    if (!is_complete(status)) {
        wave->pc = address;
        return status;
    }
    if (is_skipped || status != QC_DONE || !first->opcode->sets_pc)
        wave->pc = address + decoded->size;
    wave->clock++;
    return status;
}

/* ---- Fetching ---- */

static qc_status refuse_fetch(qc_wave *wave, uint64_t address) {
    wave->fault.address = address;
    wave->fault.space = QC_SPACE_GLOBAL;
    wave->fault.size = 4;
    wave->fault.lane = wave->fault.writing = 0;
    return QC_FAULT_MEMORY;
}

/* Decodes into a cache's entry, or with NULL into a passing one, and runs that. */
static __attribute__((noinline)) qc_status decode_and_execute(qc_wave *wave, unsigned lanes,
                                                              const qc_window *code,
                                                              qc_cached_instruction *entry) {
    qc_cached_instruction passing;
    if (!entry)
        entry = &passing;
    uint64_t offset = wave->pc - code->base;
    entry->library = NULL;
    qc_decode_status status = qc_built_decode(code->bytes, code->size, offset, lanes, &entry->decoded);
    if (status == QC_DECODE_CUT_OFF)
        return refuse_fetch(wave, code->base + code->size);
    if (status == QC_DECODED && entry->decoded.size <= sizeof entry->words) {
        memcpy(entry->words, code->bytes + offset, entry->decoded.size);
        entry->library = &qc_own_decoder;
    }
    return qc_built_execute(wave, &entry->decoded);
}

static bool holds_instruction(const qc_cached_instruction *entry, unsigned lanes, const uint8_t *bytes,
                              uint64_t size) {
    if (entry->library != &qc_own_decoder || entry->decoded.lanes != lanes || entry->decoded.size > size)
        return false;
    for (size_t at = 0; at < entry->decoded.size; at += 4)
        if (memcmp(&entry->words[at / 4], bytes + at, 4) != 0)
            return false;
    return true;
}

qc_status qc_built_step(qc_wave *wave, unsigned lanes, const qc_window *code, qc_step_cache *cache) {
    uint64_t offset = wave->pc - code->base;
    if (offset >= code->size || wave->pc % 4)
        return refuse_fetch(wave, wave->pc);
    if (!cache)
        return decode_and_execute(wave, lanes, code, NULL);
    qc_cached_instruction *entry = &cache->entries[wave->pc / 4 % QC_CACHED_INSTRUCTIONS];
    if (!holds_instruction(entry, lanes, code->bytes + offset, code->size - offset))
        return decode_and_execute(wave, lanes, code, entry);
    return qc_built_execute(wave, &entry->decoded);
}
