#include "cli/full/listing.h"

#include <string.h>

#include "asm/llvm/disassemble.h"
#include "emu/loader/kernel.h"
#include "emu/loader/names.h"
#include "report/style.h"

enum { INSTRUCTIONS_AT_ONCE = 16384 };

/* ---- Compiled files ---- */

static const char *label_at(const qc_listed_code *code, uint64_t offset) {
    return code->is_code_object ? qc_map_find(&code->labels, &offset, sizeof offset) : NULL;
}

/* Of the first kernel, or 0. */
static unsigned lanes_of(qc_arena *arena, const qc_image *image) {
    for (size_t i = 0; i < image->symbols.count; i++) {
        const char *name = image->symbols.items[i].name;
        if (!qc_ends_with(name, ".kd"))
            continue;
        name = qc_substring(arena, name, strlen(name) - strlen(".kd"));
        const qc_kernel_info *kernel = qc_find_kernel(arena, image, name, &(qc_diagnostics){.arena = arena});
        return kernel ? qc_kernel_lanes(kernel) : 0;
    }
    return 0;
}

static qc_listed_code code_of(qc_arena *arena, const qc_image *image, const qc_target *target) {
    qc_listed_code code = {.bytes = image->bytes + image->code.offset,
                           .size = image->code.size,
                           .part = {0, image->code.size},
                           .target = target,
                           .lanes = lanes_of(arena, image),
                           .is_code_object = true,
                           .labels = {.arena = arena}};
    for (size_t i = 0; i < image->symbols.count; i++) {
        const qc_symbol *symbol = &image->symbols.items[i];
        uint64_t offset = symbol->offset - image->code.offset;
        if (offset >= code.size)
            continue;
        if (!label_at(&code, offset))
            qc_map_add(&code.labels, &offset, sizeof offset, symbol->name);
        if (symbol->size)
            QC_PUSH(arena, &code.functions, (qc_extent){offset, symbol->size});
    }
    return code;
}

/* A kernel whose size is not stated reaches to the end of the code. */
static void narrow_to(qc_listed_code *code, const qc_kernel_info *kernel) {
    uint64_t offset = kernel->entry - kernel->image->address - kernel->image->code.offset;
    code->part = (qc_extent){offset, code->size - offset};
    for (size_t i = 0; i < code->functions.count; i++)
        if (code->functions.items[i].offset == offset && code->functions.items[i].size < code->part.size)
            code->part = code->functions.items[i];
    if (kernel->has_descriptor)
        code->lanes = qc_kernel_lanes(kernel);
}

static const qc_target *target_of(const qc_unit_request *request, const qc_image *image,
                                  qc_diagnostics *diagnostics) {
    const qc_target *target = qc_target_of_machine(request->targets, image->machine);
    if (!target) {
        qc_error_in(diagnostics, image->path, 0, "it is for a GPU that qcode does not know (machine 0x%x)",
                    image->machine);
        return NULL;
    }
    if (!qc_target_require_isa(target, image->path, diagnostics))
        return NULL;
    if (!request->isa || qc_isa_has_target(request->isa, target))
        return target;
    qc_error_in(diagnostics, image->path, 0, "it is for %s, whose ISA is %s, not %s", target->name,
                target->isa, request->isa->manual->like);
    return NULL;
}

qc_listed_codes qc_read_listed_codes(qc_cli *cli, const qc_unit_request *request) {
    qc_listed_codes codes = {0};
    qc_images units = qc_load_units(cli->arena, request, &cli->diagnostics);
    const char *name = qc_cli_value(cli, "kernel", NULL);
    if (units.count == 0)
        return codes;
    const qc_kernel_info *kernel =
        name ? qc_find_kernel_among(cli->arena, &units, name, &cli->diagnostics) : NULL;
    if (name && !kernel)
        return codes;
    for (size_t i = 0; i < units.count; i++) {
        if (kernel && kernel->image != units.items[i])
            continue;
        const qc_target *target = target_of(request, units.items[i], &cli->diagnostics);
        if (!target)
            return (qc_listed_codes){0};
        qc_listed_code code = code_of(cli->arena, units.items[i], target);
        code.unit = units.count > 1 ? i + 1 : 0;
        if (kernel)
            narrow_to(&code, kernel);
        QC_PUSH(cli->arena, &codes, code);
    }
    return codes;
}

/* ---- Instructions ---- */

static bool is_zero_word(const qc_listed_code *code, size_t offset) {
    return code->size - offset >= 4 && memcmp(code->bytes + offset, &(uint32_t){0}, 4) == 0;
}

/* The length of the zeros at an offset, if they are what a linker leaves between sections; or 0. Such zeros
 * lie in no function, and reach to a symbol, to the alignment of a kernel, or to the end. */
static size_t padding_at(const qc_listed_code *code, const qc_decoder *decoder, size_t offset) {
    enum { KERNEL_ALIGNMENT = 256 };
    if (!code->is_code_object || !is_zero_word(code, offset) || label_at(code, offset))
        return 0;
    size_t end = offset + 4;
    while (end % KERNEL_ALIGNMENT && !label_at(code, end) && is_zero_word(code, end))
        end += 4;
    if (end % KERNEL_ALIGNMENT && !label_at(code, end) && end < code->size)
        return 0;
    for (size_t i = 0; i < code->functions.count; i++)
        if (offset - code->functions.items[i].offset < code->functions.items[i].size)
            return 0;
    /* On CDNA a word of zeros is an instruction, and one alone may be meant. */
    qc_decoded decoded;
    if (end - offset == 4 && qc_decode(decoder, code->bytes, code->size, offset, &decoded) == QC_DECODED)
        return 0;
    return end - offset;
}

typedef struct {
    const qc_listed_code *code;
    const qc_decoder *decoder;
    unsigned lanes;
    qc_listing_visitor *visit;
    void *context;
} walk;

static void visit_piece(const walk *work, qc_arena *scratch, const qc_disassembly *piece) {
    const qc_listed_code *code = work->code;
    qc_listed_instruction next = {.offset = (size_t)(piece->bytes - code->bytes)};
    next.status = qc_decode(work->decoder, code->bytes, code->size, next.offset, &next.decoded);
    next.text = next.status == QC_DECODE_CUT_OFF ? NULL : piece->text;
    next.label = label_at(code, next.offset);
    work->visit(scratch, code, &next, work->context);
}

/* Visits some instructions from `offset`, and returns the offset after them. */
static size_t list_some(const walk *work, size_t offset, size_t end) {
    const qc_listed_code *code = work->code;
    qc_arena *scratch = qc_arena_new();
    QC_LIST(qc_disassembly) pieces = {0};
    while (offset < end && pieces.count < INSTRUCTIONS_AT_ONCE) {
        size_t size = padding_at(code, work->decoder, offset);
        if (size == 0) {
            qc_decoded decoded;
            qc_decode(work->decoder, code->bytes, code->size, offset, &decoded);
            size = decoded.size;
            QC_PUSH(scratch, &pieces, (qc_disassembly){code->bytes + offset, size, NULL});
        }
        offset += size;
    }
    if (code->target)
        qc_disassemble(scratch, code->target, work->lanes, pieces.items, pieces.count);
    for (size_t i = 0; i < pieces.count; i++)
        visit_piece(work, scratch, &pieces.items[i]);
    qc_arena_free(scratch);
    return offset;
}

bool qc_list_code(qc_cli *cli, const qc_isa *isa, const qc_listed_codes *codes, qc_listing_visitor *visit,
                  void *context) {
    walk work = {.visit = visit, .context = context};
    for (size_t i = 0; i < codes->count; i++) {
        const qc_listed_code *code = work.code = &codes->items[i];
        uint64_t lanes = code->lanes && qc_isa_has_wave(isa, 32) ? code->lanes : isa->features.narrowest_wave;
        if (!qc_cli_number(cli, "wave", 32, 64, &lanes))
            return false;
        if (lanes != work.lanes)
            work.decoder = qc_decoder_new(cli->arena, isa, (unsigned)lanes, &cli->diagnostics);
        work.lanes = (unsigned)lanes;
        if (!work.decoder)
            return false;
        const char *beyond = code->target && i == 0 ? qc_target_beyond_llvm(cli->arena, code->target) : NULL;
        if (beyond)
            qc_warning_at(&cli->diagnostics, (qc_place){0}, QC_WARNING_OLD_LLVM, "%s", beyond);
        for (size_t offset = code->part.offset, end = offset + code->part.size; offset < end;)
            offset = list_some(&work, offset, end);
    }
    return true;
}

/* ---- As assembly ---- */

/* A name is a comment, and must stay on its line. */
static void add_comment(qc_text *out, const char *text) {
    qc_text_add(out, "; ");
    size_t start = out->length;
    qc_add_harmless(out, text);
    for (size_t i = start; i < out->length; i++)
        if (out->bytes[i] == '\n')
            out->bytes[i] = ' ';
    qc_text_add_char(out, '\n');
}

static void add_instruction(qc_arena *scratch, const qc_listed_code *code,
                            const qc_listed_instruction *instruction, void *context) {
    qc_text *out = context;
    if (code->unit && instruction->offset == code->part.offset)
        add_comment(out, qc_format(scratch, "unit %zu", code->unit));
    if (instruction->label)
        add_comment(out, qc_format(scratch, "%s:", qc_demangle(scratch, instruction->label)));
    /* A word without text gets a name that no instruction has, and so counts as not recognised. */
    qc_text_format(out, "/* %6zx */ %s\n", instruction->offset,
                   instruction->text ? instruction->text : "unknown");
}

static const qc_isa *open_member(qc_cli *cli, qc_isa_set *isas, const char *name, qc_lazy_isa **member) {
    *member = qc_isa_set_member(isas, qc_split_target_id(cli->arena, name, &(qc_target_features){0}),
                                &cli->diagnostics);
    return qc_member_isa(isas, *member, &cli->diagnostics);
}

const char *qc_disassemble_file(qc_cli *cli, qc_isa_set *isas, const char *path, qc_lazy_isa **member) {
    qc_unit_request request = {
        .path = path, .targets = &isas->targets, .name = qc_cli_value(cli, "isa", NULL)};
    request.bytes = qc_read_code_file(cli->arena, path, &request.size, &cli->diagnostics);
    if (!request.bytes)
        return NULL;
    request.isa = request.name ? open_member(cli, isas, request.name, member) : NULL;
    if (request.name && !request.isa)
        return NULL;
    qc_listed_codes codes = qc_read_listed_codes(cli, &request);
    if (codes.count == 0)
        return NULL;
    const char *gpu = codes.items[0].target->name;
    const qc_isa *isa = request.isa ? request.isa : open_member(cli, isas, gpu, member);
    qc_text text = {.arena = cli->arena};
    qc_text_format(&text, ".amdgcn_target \"amdgcn-amd-amdhsa--%s\"\n", gpu);
    return isa && qc_list_code(cli, isa, &codes, add_instruction, &text) ? qc_text_string(&text) : NULL;
}
