/* qcode decode: lists machine code, with LLVM's assembly text beside the operands that qcode would run. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "asm/describe.h"
#include "asm/hex.h"
#include "asm/llvm/disassemble.h"
#include "base/file.h"
#include "cli/full/array_formats.h"
#include "cli/full/commands.h"
#include "cli/full/npy.h"
#include "cli/open.h"
#include "emu/loader/kernel.h"

enum { INSTRUCTIONS_AT_ONCE = 16384 };

typedef struct {
    qc_cli *cli;
    const qc_isa *isa;
    qc_targets targets;
    const qc_target *target; /* or NULL, if LLVM knows no GPU of the ISA */
    unsigned lanes;
    const uint8_t *code;
    size_t size;
    qc_map labels;                /* by offset, in hex */
    QC_LIST(qc_extent) functions; /* those whose sizes a code object states */
    bool is_code_object;
    qc_hex hex;
    size_t failures, unsupported;
} listing;

/* ---- Input ---- */

static bool read_hex(listing *l, const char *path, const char *text) {
    qc_cli *cli = l->cli;
    const qc_source source = {path, text, 1, 0};
    qc_hex_order order = qc_cli_flag(cli, "words")   ? QC_HEX_WORDS
                         : qc_cli_flag(cli, "bytes") ? QC_HEX_BYTES
                                                     : QC_HEX_USUAL;
    if (!qc_read_hex(cli->arena, &source, order, &l->hex, &cli->diagnostics))
        return false;
    if (l->hex.has_long_run)
        qc_warning_at(
            &cli->diagnostics, (qc_place){0}, QC_WARNING_AMBIGUOUS_HEX,
            "a long run of digits is ambiguous, and was taken as bytes in memory order. Choose with "
            "--bytes or --words");
    l->code = l->hex.bytes.items;
    l->size = l->hex.bytes.count;
    return true;
}

/* The wave size is that of the first kernel. */
static bool read_code_object(listing *l, const char *path) {
    qc_cli *cli = l->cli;
    const qc_image *image = qc_image_load(cli->arena, path, l->code, l->size, 0, &cli->diagnostics);
    if (!image)
        return false;
    const qc_target *target = qc_target_of_machine(&l->targets, image->machine);
    if (!target)
        return qc_error_in(&cli->diagnostics, path, 0,
                           "it is for a GPU that qcode does not know (machine 0x%x)", image->machine);
    if (!qc_target_require_isa(target, path, &cli->diagnostics))
        return false;
    if (!qc_isa_has_target(l->isa, target))
        return qc_error_in(&cli->diagnostics, path, 0, "it is for %s, whose ISA is %s, not %s", target->name,
                           target->isa, l->isa->manual->like);
    l->target = target;
    l->code = image->bytes + image->code.offset;
    l->size = image->code.size;
    l->is_code_object = true;
    for (size_t i = image->symbols.count; i-- > 0;) {
        const qc_symbol *symbol = &image->symbols.items[i];
        if (*symbol->name && symbol->offset - image->code.offset < l->size)
            qc_map_put(&l->labels, qc_format(cli->arena, "%" PRIx64, symbol->offset - image->code.offset),
                       symbol->name);
        if (symbol->size && symbol->offset - image->code.offset < l->size)
            QC_PUSH(cli->arena, &l->functions,
                    (qc_extent){symbol->offset - image->code.offset, symbol->size});
        if (!qc_ends_with(symbol->name, ".kd") || !qc_isa_has_wave(l->isa, 32))
            continue;
        const char *name = qc_substring(cli->arena, symbol->name, strlen(symbol->name) - strlen(".kd"));
        const qc_kernel_info *kernel =
            qc_find_kernel(cli->arena, image, name, &(qc_diagnostics){.arena = cli->arena});
        l->lanes = kernel && kernel->has_descriptor ? qc_kernel_lanes(kernel) : l->lanes;
    }
    return true;
}

/* Whether the file has a control code that text does not use. A NUL does not count, and nor does anything
 * after the byte order mark of UTF-16, so that such text is refused by name and never listed as code. */
static bool is_binary(const char *bytes, size_t size) {
    if (qc_starts_with(bytes, "\xff\xfe") || qc_starts_with(bytes, "\xfe\xff"))
        return false;
    for (size_t i = 0; i < size; i++)
        if ((unsigned char)bytes[i] < ' ' && !strchr("\t\n\v\f\r\x1a\x1b", bytes[i]))
            return true;
    return false;
}

/* No header may pass for machine code. */
static bool read_binary(listing *l, const char *path, const char *bytes) {
    qc_cli *cli = l->cli;
    const char *format = qc_array_format(cli->arena, bytes, l->size);
    if (!format)
        format = qc_general_format(bytes, l->size);
    if (format)
        return qc_error_in(&cli->diagnostics, path, 0, "this is %s: take the code out of it, or give --raw",
                           format);
    qc_npy_header header = {0};
    if (qc_is_npy(bytes, l->size) &&
        !qc_npy_read_header(cli->arena, path, bytes, l->size, &header, &cli->diagnostics))
        return false;
    l->code += header.size;
    l->size -= header.size;
    return true;
}

static bool read_file(listing *l, const char *path) {
    qc_cli *cli = l->cli;
    char *bytes = qc_read_file(cli->arena, path, &l->size, &cli->diagnostics);
    l->code = (const uint8_t *)bytes;
    if (!bytes || qc_cli_flag(cli, "raw"))
        return bytes != NULL;
    if (qc_is_elf(bytes, l->size))
        return read_code_object(l, path);
    const char *encoding = qc_cli_encoding(cli);
    if (!encoding && is_binary(bytes, l->size))
        return read_binary(l, path, bytes);
    const char *text = qc_encoded_to_text(cli->arena, bytes, l->size, encoding, path, &cli->diagnostics);
    if (!text)
        return qc_error_in(&cli->diagnostics, path, 0, "if this is machine code, give --raw");
    return read_hex(l, path, text);
}

static bool read_input(listing *l) {
    qc_cli *cli = l->cli;
    const char *first = cli->arguments.items[1];
    if (qc_cli_flag(cli, "words") + qc_cli_flag(cli, "bytes") + qc_cli_flag(cli, "raw") > 1)
        return qc_error(&cli->diagnostics, "give only one of --words, --bytes and --raw");
    bool like_a_path = strpbrk(first, "./") && !strpbrk(first, " \t\n");
    if (cli->arguments.count == 2 && (like_a_path || qc_cli_flag(cli, "raw") || access(first, F_OK) == 0))
        return read_file(l, first);
    qc_text text = {.arena = cli->arena};
    for (size_t i = 1; i < cli->arguments.count; i++)
        qc_text_format(&text, "%s%s", i > 1 ? " " : "", cli->arguments.items[i]);
    return read_hex(l, "(arguments)", qc_text_string(&text));
}

/* ---- Output ---- */

static json_t *part_record(qc_arena *arena, const qc_decoded_part *part) {
    json_t *operands = json_object();
    qc_description description = qc_describe(arena, part);
    for (size_t i = 0; i < description.count; i++)
        json_object_set_new(operands, description.items[i].name, json_string(description.items[i].value));
    qc_strings halves = {0};
    for (size_t i = 0; i < QC_OPERAND_COUNT; i++)
        if (part->halves[i])
            QC_PUSH(arena, &halves, qc_locations[i].name);
    return json_pack("{so so so so*}", "op", qc_json_text(part->opcode->name), "format",
                     qc_json_text(part->opcode->format), "operands", operands, "halves",
                     halves.count ? qc_json_strings(&halves) : NULL);
}

static void print_record(qc_arena *arena, size_t offset, const qc_decoded *decoded, const char *text,
                         const char *label, const char *failure) {
    json_t *record = json_pack("{sI si}", "offset", (json_int_t)offset, "size", decoded->size);
    json_object_update_new(record, decoded->part_count
                                       ? part_record(arena, &decoded->parts[0])
                                       : json_pack("{sn sn s{}}", "op", "format", "operands"));
    if (failure)
        json_object_set_new(record, "error", json_string(failure));
    json_object_set_new(record, "text", qc_json_text(text));
    if (decoded->part_count == 2)
        json_object_set_new(record, "dual", part_record(arena, &decoded->parts[1]));
    if (decoded->has_target)
        json_object_set_new(record, "target", json_integer(decoded->target));
    if (label)
        json_object_set_new(record, "label", qc_json_text(label));
    qc_cli_record(record);
}

static void print_line(qc_arena *arena, size_t offset, const qc_decoded *decoded, const char *text,
                       const char *label, const char *failure) {
    if (label)
        printf("%s:\n", label);
    printf("%6zx  %-56s ;%s%s", offset, text ? text : "", failure ? " " : "", failure ? failure : "");
    for (unsigned i = 0; !failure && i < decoded->part_count; i++) {
        printf("%s %s", i ? " ::" : "", decoded->parts[i].opcode->name);
        qc_description description = qc_describe(arena, &decoded->parts[i]);
        for (size_t j = 0; j < description.count; j++)
            printf(" %s=%s", description.items[j].name, description.items[j].value);
    }
    if (decoded->has_target)
        printf(" -> %s%" PRIx64, decoded->target < 0 ? "-" : "", (uint64_t)imaxabs(decoded->target));
    putchar('\n');
}

/* ---- Listing ---- */

static const char *label_at(const listing *l, size_t offset) {
    char key[2 * sizeof offset + 1];
    snprintf(key, sizeof key, "%zx", offset);
    return qc_map_get(&l->labels, key);
}

static bool is_zero_word(const listing *l, size_t offset) {
    return l->size - offset >= 4 && memcmp(l->code + offset, &(uint32_t){0}, 4) == 0;
}

/* The length of the zeros at an offset, if they are what a linker leaves between sections; or 0. Such zeros
 * lie in no function, and reach to a symbol, to the alignment of a kernel, or to the end. */
static size_t padding_at(const listing *l, const qc_decoder *decoder, size_t offset) {
    enum { KERNEL_ALIGNMENT = 256 };
    if (!l->is_code_object || !is_zero_word(l, offset) || label_at(l, offset))
        return 0;
    size_t end = offset + 4;
    while (end % KERNEL_ALIGNMENT && !label_at(l, end) && is_zero_word(l, end))
        end += 4;
    if (end % KERNEL_ALIGNMENT && !label_at(l, end) && end < l->size)
        return 0;
    for (size_t i = 0; i < l->functions.count; i++)
        if (offset - l->functions.items[i].offset < l->functions.items[i].size)
            return 0;
    /* On CDNA a word of zeros is an instruction, and one alone may be meant. */
    qc_decoded decoded;
    if (end - offset == 4 && qc_decode(decoder, l->code, l->size, offset, &decoded) == QC_DECODED)
        return 0;
    return end - offset;
}

static void list_one(listing *l, qc_arena *scratch, const qc_decoder *decoder, const qc_disassembly *piece) {
    size_t offset = (size_t)(piece->bytes - l->code);
    qc_decoded decoded;
    qc_decode_status status = qc_decode(decoder, l->code, l->size, offset, &decoded);
    const char *failure = NULL;
    if (status != QC_DECODED) {
        failure = qc_decode_failure(scratch, status, l->code, l->size, offset);
        if (l->failures++ == 0)
            qc_error(&l->cli->diagnostics, "%s", failure);
    } else if (decoded.reserved) {
        failure = qc_format(scratch, "unsupported instruction at offset 0x%zx: %s", offset,
                            qc_reserved_control(scratch, &decoded));
        if (l->unsupported++ == 0)
            qc_error(&l->cli->diagnostics, "%s", failure);
    }
    const char *text = status == QC_DECODE_CUT_OFF ? NULL : piece->text;
    if (l->cli->json)
        print_record(scratch, offset, &decoded, text, label_at(l, offset), failure);
    else
        print_line(scratch, offset, &decoded, text, label_at(l, offset), failure);
}

/* Lists some instructions from `offset`, and returns the offset after them. */
static size_t list_some(listing *l, const qc_decoder *decoder, size_t offset) {
    qc_arena *scratch = qc_arena_new();
    QC_LIST(qc_disassembly) pieces = {0};
    while (offset < l->size && pieces.count < INSTRUCTIONS_AT_ONCE) {
        size_t size = padding_at(l, decoder, offset);
        if (size == 0) {
            qc_decoded decoded;
            qc_decode(decoder, l->code, l->size, offset, &decoded);
            size = decoded.size;
            QC_PUSH(scratch, &pieces, (qc_disassembly){l->code + offset, size, NULL});
        }
        offset += size;
    }
    if (l->target)
        qc_disassemble(scratch, l->target, l->lanes, pieces.items, pieces.count);
    for (size_t i = 0; i < pieces.count; i++)
        list_one(l, scratch, decoder, &pieces.items[i]);
    qc_arena_free(scratch);
    return offset;
}

qc_exit qc_cli_decode(qc_cli *cli) {
    listing l = {.cli = cli, .labels = {.arena = cli->arena}};
    l.targets = qc_targets_load(cli->arena, qc_cli_value(cli, "corpus", NULL));
    l.target = qc_target_named(&l.targets, cli->arguments.items[0]);
    l.isa = qc_cli_isa(cli, cli->arguments.items[0]);
    if (!l.isa)
        return QC_EXIT_BAD_INPUT;
    l.target = l.target ? l.target : l.isa->target;
    l.lanes = l.isa->features.narrowest_wave;
    if (!read_input(&l))
        return QC_EXIT_BAD_INPUT;
    uint64_t lanes = l.lanes;
    if (!qc_cli_number(cli, "wave", 32, 64, &lanes))
        return QC_EXIT_BAD_INPUT;
    l.lanes = (unsigned)lanes;
    const qc_decoder *decoder = qc_decoder_new(cli->arena, l.isa, l.lanes, &cli->diagnostics);
    if (!decoder)
        return QC_EXIT_BAD_INPUT;
    const char *beyond = l.target ? qc_target_beyond_llvm(cli->arena, l.target) : NULL;
    if (beyond)
        qc_warning_at(&cli->diagnostics, (qc_place){0}, QC_WARNING_OLD_LLVM, "%s", beyond);
    for (size_t offset = 0; offset < l.size;)
        offset = list_some(&l, decoder, offset);
    if (l.failures > 1)
        qc_error(&cli->diagnostics, "%zu more could not be decoded as %s", l.failures - 1, l.isa->name);
    if (l.failures && l.hex.has_bare_word)
        qc_warning_at(&cli->diagnostics, (qc_place){0}, QC_WARNING_AMBIGUOUS_HEX,
                      "eight digits were taken as a word. For bytes in memory order, use --bytes");
    if (l.failures)
        return QC_EXIT_FOUND;
    return l.unsupported ? QC_EXIT_UNDECIDED : QC_EXIT_OK;
}
