/* qcode decode: lists machine code, with LLVM's assembly text beside the operands that qcode would run. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "asm/describe.h"
#include "asm/hex.h"
#include "base/file.h"
#include "cli/full/array_formats.h"
#include "cli/full/commands.h"
#include "cli/full/listing.h"
#include "cli/full/npy.h"
#include "cli/open.h"
#include "emu/loader/names.h"
#include "report/style.h"

typedef struct {
    qc_cli *cli;
    const qc_isa *isa;
    qc_targets targets;
    const uint8_t *code; /* unless the file is a compiled one */
    size_t size;
    qc_listed_codes codes;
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

static bool read_compiled(listing *l, const char *path) {
    const qc_unit_request request = {path,   l->code, l->size, &l->targets, l->cli->arguments.items[0],
                                     l->isa, 0,       false};
    l->codes = qc_read_listed_codes(l->cli, &request);
    return l->codes.count > 0;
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
    char *bytes = qc_read_code_file(cli->arena, path, &l->size, &cli->diagnostics);
    l->code = (const uint8_t *)bytes;
    if (!bytes || qc_cli_flag(cli, "raw"))
        return bytes != NULL;
    if (qc_compiled_format_of(bytes, l->size) != QC_NOT_COMPILED)
        return read_compiled(l, path);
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

static void print_record(qc_arena *arena, const qc_listed_code *code, const qc_listed_instruction *next,
                         const char *failure) {
    const qc_decoded *decoded = &next->decoded;
    json_t *record = json_pack("{sI si}", "offset", (json_int_t)next->offset, "size", decoded->size);
    json_object_update_new(record, decoded->part_count
                                       ? part_record(arena, &decoded->parts[0])
                                       : json_pack("{sn sn s{}}", "op", "format", "operands"));
    if (failure)
        json_object_set_new(record, "error", json_string(failure));
    json_object_set_new(record, "text", qc_json_text(next->text));
    if (decoded->part_count == 2)
        json_object_set_new(record, "dual", part_record(arena, &decoded->parts[1]));
    if (decoded->has_target)
        json_object_set_new(record, "target", json_integer(decoded->target));
    if (next->label) {
        json_object_set_new(record, "label", qc_json_text(next->label));
        json_object_set_new(record, "demangled", qc_json_text(qc_demangle(arena, next->label)));
    }
    if (code->unit)
        json_object_set_new(record, "unit", json_integer((json_int_t)code->unit));
    qc_cli_record(record);
}

static void print_line(qc_arena *arena, const qc_listed_code *code, const qc_listed_instruction *next,
                       const char *failure) {
    const qc_decoded *decoded = &next->decoded;
    if (code->unit && next->offset == code->part.offset)
        printf("; unit %zu\n", code->unit);
    if (next->label) {
        qc_text label = {.arena = arena};
        qc_add_harmless(&label, qc_demangle(arena, next->label));
        printf("%s:\n", qc_text_string(&label));
    }
    printf("%6zx  %-56s ;%s%s", next->offset, next->text ? next->text : "", failure ? " " : "",
           failure ? failure : "");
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

static void list_one(qc_arena *scratch, const qc_listed_code *code, const qc_listed_instruction *next,
                     void *context) {
    listing *l = context;
    const char *failure = NULL;
    if (next->status != QC_DECODED) {
        failure = qc_decode_failure(scratch, next->status, code->bytes, code->size, next->offset);
        if (l->failures++ == 0)
            qc_error(&l->cli->diagnostics, "%s", failure);
    } else if (next->decoded.reserved) {
        failure = qc_format(scratch, "unsupported instruction at offset 0x%zx: %s", next->offset,
                            qc_reserved_control(scratch, &next->decoded));
        if (l->unsupported++ == 0)
            qc_error(&l->cli->diagnostics, "%s", failure);
    }
    if (l->cli->json)
        print_record(scratch, code, next, failure);
    else
        print_line(scratch, code, next, failure);
}

static bool add_bare_code(listing *l, const char *name) {
    if (qc_cli_flag(l->cli, "kernel"))
        return qc_error(&l->cli->diagnostics, "--kernel needs a compiled file, since bare code has no names");
    const qc_target *target = qc_target_named(&l->targets, name);
    const qc_listed_code code = {
        .bytes = l->code, .size = l->size, .part = {0, l->size}, .target = target ? target : l->isa->target};
    QC_PUSH(l->cli->arena, &l->codes, code);
    return true;
}

qc_exit qc_cli_decode(qc_cli *cli) {
    const char *name = qc_split_target_id(cli->arena, cli->arguments.items[0], &(qc_target_features){0});
    listing l = {.cli = cli, .isa = qc_cli_isa(cli, name)};
    l.targets = qc_targets_load(cli->arena, qc_cli_value(cli, "corpus", NULL));
    if (!l.isa || !read_input(&l) || (l.codes.count == 0 && !add_bare_code(&l, name)) ||
        !qc_list_code(cli, l.isa, &l.codes, list_one, &l))
        return QC_EXIT_BAD_INPUT;
    if (l.failures > 1)
        qc_error(&cli->diagnostics, "%zu more could not be decoded as %s", l.failures - 1, l.isa->name);
    if (l.failures && l.hex.has_bare_word)
        qc_warning_at(&cli->diagnostics, (qc_place){0}, QC_WARNING_AMBIGUOUS_HEX,
                      "eight digits were taken as a word. For bytes in memory order, use --bytes");
    if (l.failures)
        return QC_EXIT_FOUND;
    return l.unsupported ? QC_EXIT_UNDECIDED : QC_EXIT_OK;
}
