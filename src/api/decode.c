#include "api/decode.h"

#include "api/helper.h"
#include "asm/describe.h"
#include "base/file.h"

static qc_machine_op show_part(qc_arena *arena, const qc_decoded_part *part) {
    qc_description described = qc_describe(arena, part);
    qc_machine_operand *operands = QC_NEW_ARRAY(arena, qc_machine_operand, described.count);
    for (size_t i = 0; i < described.count; i++)
        operands[i] = (qc_machine_operand){described.items[i].name, described.items[i].value};
    return (qc_machine_op){.name = part->opcode->name,
                           .format = part->opcode->format,
                           .opcode = part->opcode->opcode,
                           .operand_count = (uint32_t)described.count,
                           .operands = operands,
                           .fields = qc_copy(arena, &part->instruction, sizeof part->instruction)};
}

qc_machine_instruction qc_show_decoded(qc_arena *arena, const qc_decoded *decoded, uint64_t offset) {
    qc_machine_op *ops = QC_NEW_ARRAY(arena, qc_machine_op, decoded->part_count);
    const char *name = "";
    for (unsigned i = 0; i < decoded->part_count; i++) {
        ops[i] = show_part(arena, &decoded->parts[i]);
        name = i == 0 ? ops[i].name : qc_format(arena, "%s :: %s", name, ops[i].name);
    }
    return (qc_machine_instruction){.offset = offset,
                                    .size = decoded->size,
                                    .op_count = decoded->part_count,
                                    .ops = ops,
                                    .name = name,
                                    .target = decoded->has_target ? decoded->target : 0,
                                    .has_target = decoded->has_target};
}

static const qc_decoder *find_decoder(qc_session *session, const qc_isa *isa, unsigned lanes,
                                      qc_diagnostics *diagnostics) {
    const uintptr_t key[] = {(uintptr_t)isa, lanes};
    const qc_decoder *decoder = qc_map_find(&session->decoders, key, sizeof key);
    if (decoder)
        return decoder;
    qc_arena *arena = qc_arena_new();
    qc_arena_adopt(diagnostics->arena, arena);
    decoder = qc_decoder_new(arena, isa, lanes, diagnostics);
    if (!decoder)
        return NULL;
    qc_map_add(&session->decoders, key, sizeof key, decoder);
    qc_arena_adopt(session->arena, arena);
    return decoder;
}

typedef struct {
    const qc_isa *isa;
    uint32_t lanes;
    const uint8_t *bytes;
    uint64_t size;
    uint32_t flags;
} decode_request;

static qc_machine_instruction decode_one(qc_arena *arena, const qc_decoder *decoder,
                                         const decode_request *request, size_t offset) {
    qc_decoded decoded;
    qc_decode_status status = qc_decode(decoder, request->bytes, request->size, offset, &decoded);
    qc_machine_instruction shown = qc_show_decoded(arena, &decoded, offset);
    if (status == QC_DECODED)
        shown.problem = qc_reserved_control(arena, &decoded);
    else
        shown.problem = qc_decode_failure(arena, status, request->bytes, request->size, offset);
    return shown;
}

static bool add_texts(qc_session *session, qc_arena *arena, const decode_request *request, unsigned lanes,
                      qc_machine_instruction *instructions, size_t count) {
    qc_arena *scratch = session->last.diagnostics.arena;
    qc_helper_request question = {.kind = QC_ASK_TEXTS, .lanes = lanes, .code = {.arena = scratch}};
    qc_send_isas(scratch, request->isa, request->isa, &question);
    for (size_t i = 0; i < count; i++) {
        qc_text_add_char(&question.code, (char)instructions[i].size);
        qc_text_add_bytes(&question.code, request->bytes + instructions[i].offset, instructions[i].size);
    }
    qc_helper_reply reply;
    if (!qc_ask_helper(session, arena, &question, &reply))
        return false;
    for (size_t i = 0; i < count; i++)
        instructions[i].text = reply.texts.items[i];
    return true;
}

static void *decode_code(qc_session *session, const void *context, qc_diagnostics *diagnostics) {
    const decode_request *request = context;
    if (!qc_check_flags(request->flags, QC_WITH_TEXT, diagnostics))
        return NULL;
    if (request->size > QC_LARGEST_FILE) {
        qc_error(diagnostics, "the code is over the limit of %d MiB", QC_LARGEST_FILE >> 20);
        return NULL;
    }
    unsigned lanes = request->lanes ? request->lanes : request->isa->features.narrowest_wave;
    const qc_decoder *decoder = find_decoder(session, request->isa, lanes, diagnostics);
    if (!decoder)
        return NULL;
    qc_machine_code *code = qc_result_new(session, sizeof *code);
    qc_arena *arena = qc_result_arena(code);
    QC_LIST(qc_machine_instruction) all = {0};
    for (size_t offset = 0; offset < request->size; offset += all.items[all.count - 1].size) {
        if (qc_must_stop(&session->interrupt)) {
            qc_session_stop_cancelled(session);
            return NULL;
        }
        QC_PUSH(arena, &all, decode_one(arena, decoder, request, offset));
    }
    if (request->flags & QC_WITH_TEXT && all.count &&
        !add_texts(session, arena, request, lanes, all.items, all.count))
        return NULL;
    *code = (qc_machine_code){all.items, all.count};
    return code;
}

const qc_machine_code *qc_decode_code(qc_session *session, const qc_isa *isa, uint32_t lanes,
                                      const void *bytes, uint64_t size, uint32_t flags) {
    if (!isa || (size && !bytes))
        return qc_session_lacks(session);
    return qc_session_make_result(session, decode_code, &(decode_request){isa, lanes, bytes, size, flags});
}
