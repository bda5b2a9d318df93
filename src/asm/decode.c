/* Gives the portable decoder its tables and shapes, and puts its failures into words. */
#include "asm/decode.h"

#include <string.h>

#include "asm/table.h"

typedef struct {
    qc_code_reader reader;
    const qc_decoder *decoder;
} lazy_reader;

static const qc_opcode *find_opcode(const qc_code_reader *reader, uint32_t number, const qc_shape **shape) {
    const qc_decoder *decoder = ((const lazy_reader *)reader)->decoder;
    qc_opcode_slot *slot = decoder->opcodes.items[number];
    *shape = qc_shape_of(decoder, slot);
    return &slot->opcode;
}

qc_decode_status qc_decode(const qc_decoder *decoder, const uint8_t *code, size_t size, size_t offset,
                           qc_decoded *decoded) {
    const lazy_reader lazy = {{&decoder->tables, decoder->lanes, find_opcode}, decoder};
    return qc_read_instruction(&lazy.reader, code, size, offset, decoded);
}

const qc_entry *qc_part_entry(const qc_decoded_part *part) {
    _Static_assert(offsetof(qc_opcode_slot, opcode) == 0, "an opcode leads back to its slot");
    return ((const qc_opcode_slot *)part->opcode)->entry;
}

const char *qc_reserved_control(qc_arena *arena, const qc_decoded *decoded) {
    const qc_instruction *instruction = &decoded->parts[0].instruction;
    if (!decoded->reserved)
        return NULL;
    if (instruction->extension == QC_EXTENSION_DPP16)
        return qc_format(arena, "the DPP control 0x%x is reserved", instruction->dpp_ctrl);
    return "one of its selectors has a reserved value";
}

const char *qc_decode_failure(qc_arena *arena, qc_decode_status status, const uint8_t *code, size_t size,
                              size_t offset) {
    if (offset >= size)
        return qc_format(arena, "offset 0x%zx is past the end of the code", offset);
    uint32_t word = 0;
    size_t length = size - offset < 4 ? size - offset : 4;
    memcpy(&word, code + offset, length);
    return qc_format(arena, "%s instruction 0x%0*x at offset 0x%zx",
                     status == QC_DECODE_CUT_OFF ? "cut-off" : "unknown", (int)length * 2, word, offset);
}
