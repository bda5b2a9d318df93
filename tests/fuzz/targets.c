/* Beyond not crashing: what is written reads back the same, and what is loaded lies inside its image. */
#include "targets.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "asm/describe.h"
#include "asm/syntax.h"
#include "ast/view.h"
#include "base/file.h"
#include "emu/loader/kernel.h"
#include "emu/loader/lines.h"
#include "emu/loader/units.h"
#include "import/import.h"
#include "import/pages.h"
#include "import/pdf.h"
#include "isa/format_file.h"
#include "isa/instance.h"
#include "lower/lower.h"
#include "parse/parse.h"

enum { MOST_ENTRIES_LOWERED = 8, IMAGE_ADDRESS = 1 << 20 };

/* What a target opens once, and keeps until the process ends. */
static struct {
    qc_arena *arena;
    const qc_isa *isa;
    const qc_decoder *decoder;
} kept;

static const qc_isa *kept_isa(const char *name) {
    if (!kept.arena) {
        kept.arena = qc_arena_new();
        kept.isa = qc_isa_open(kept.arena, name, NULL, &(qc_diagnostics){.arena = kept.arena});
    }
    assert(kept.isa);
    return kept.isa;
}

static void require_file_round_trip(qc_arena *arena, const qc_manual *manual) {
    qc_diagnostics diagnostics = {.arena = arena};
    qc_text first = {.arena = arena}, second = {.arena = arena};
    qc_manual_write(manual, &first);
    const char *text =
        qc_bytes_to_text(qc_string(arena, qc_text_string(&first)), first.length, "written", &diagnostics);
    const qc_manual *again = text ? qc_manual_read(arena, "written", text, &diagnostics) : NULL;
    assert(again);
    qc_manual_write(again, &second);
    assert(qc_equal(qc_text_string(&first), qc_text_string(&second)));
}

bool fuzz_manual(qc_arena *arena, char *bytes, size_t size, qc_diagnostics *diagnostics) {
    qc_manual *manual = qc_import(arena, "input", bytes, size, NULL, NULL, diagnostics);
    if (!manual)
        return false;
    manual->name = manual->like = "rdna4";
    require_file_round_trip(arena, manual);
    return true;
}

bool fuzz_pdf(qc_arena *arena, char *bytes, size_t size, qc_diagnostics *diagnostics) {
    return qc_is_pdf(bytes, size) ? fuzz_manual(arena, bytes, size, diagnostics)
                                  : qc_error(diagnostics, "not a PDF");
}

static void check_and_lower(qc_arena *arena, const qc_subject *subject, qc_diagnostics *diagnostics) {
    const qc_lower_options options = {.reading = QC_READING_PRINTED, .types = true};
    const char *reason = NULL;
    const qc_body *body = qc_check(arena, subject, &options, diagnostics)->body;
    if (body)
        qc_view_of(arena, body);
    qc_support_of(qc_lower_subject(arena, subject, &options, diagnostics), &reason);
}

bool fuzz_pseudocode(qc_arena *arena, char *bytes, size_t size, qc_diagnostics *diagnostics) {
    const qc_source source = {"input", qc_bytes_to_text(bytes, size, "input", diagnostics), 1, 0};
    if (!source.text)
        return false;
    qc_notation_of(source.text);
    qc_format_file(&source, &(qc_text){.arena = arena}, &(qc_diagnostics){.arena = arena});
    const qc_body *body = qc_parse(arena, &source, diagnostics);
    if (!body)
        return false;
    bool round_trips = qc_round_trips(&source, body, diagnostics);
    assert(round_trips);
    check_and_lower(arena, qc_subject_of_source(arena, kept_isa("core-rdna4"), &source), diagnostics);
    return diagnostics->errors == 0;
}

/* Opening an ISA parses the whole corpus, so the entry goes into a copy of one that is open already. */
static void lower_instances(qc_arena *arena, qc_entry *entry, qc_diagnostics *diagnostics) {
    static const qc_manual empty = {.name = "visa", .like = "visa"};
    if (!kept.arena) {
        kept.arena = qc_arena_new();
        kept.isa = qc_isa_from_manual(kept.arena, &empty, NULL, &(qc_diagnostics){.arena = kept.arena});
    }
    assert(kept.isa);
    qc_manual manual = empty;
    manual.dialect = QC_DIALECT_C;
    QC_PUSH(arena, &manual.entries, *entry);
    require_file_round_trip(arena, &manual);
    qc_isa isa = *kept.isa;
    isa.manual = &manual;
    isa.entries = (qc_map){.arena = arena};
    if (!qc_instantiate(arena, &isa, diagnostics))
        return;
    for (size_t i = 0; i < isa.manual->entries.count && i < MOST_ENTRIES_LOWERED; i++)
        check_and_lower(arena, qc_subject_of(arena, &isa, &isa.manual->entries.items[i]), diagnostics);
}

bool fuzz_page(qc_arena *arena, char *bytes, size_t size, qc_diagnostics *diagnostics) {
    const char *text = qc_encoded_to_text(arena, bytes, size, NULL, "input", diagnostics);
    qc_entry entry;
    if (!text || !qc_read_page(arena, "input", text, &entry, diagnostics))
        return false;
    lower_instances(arena, &entry, &(qc_diagnostics){.arena = arena});
    return true;
}

bool fuzz_c_dialect(qc_arena *arena, char *bytes, size_t size, qc_diagnostics *diagnostics) {
    const qc_source source = {"input", qc_bytes_to_text(bytes, size, "input", diagnostics), 1, 0};
    const qc_body *body = source.text ? qc_parse_in(arena, QC_DIALECT_C, &source, diagnostics) : NULL;
    if (!body)
        return false;
    bool round_trips = qc_round_trips(&source, body, diagnostics);
    assert(round_trips);
    qc_entry entry = {.name = "INPUT",
                      .format = "ALU",
                      .section = "",
                      .description = "",
                      .notes = "",
                      .dialect = QC_DIALECT_C};
    QC_PUSH(arena, &entry.blocks, (qc_block){QC_BLOCK_CODE, source});
    const qc_strings types = qc_split(arena, "ud w f", " ");
    QC_PUSH(arena, &entry.operands, (qc_entry_operand){"Dst", QC_OPERAND_RESULT, types, .description = ""});
    QC_PUSH(arena, &entry.operands, (qc_entry_operand){"Src0", QC_OPERAND_SOURCE, types, .description = ""});
    QC_PUSH(arena, &entry.operands, (qc_entry_operand){"Src1", QC_OPERAND_SOURCE, types, .description = ""});
    lower_instances(arena, &entry, &(qc_diagnostics){.arena = arena});
    return true;
}

static bool decode_all(qc_arena *arena, const qc_decoder *decoder, const uint8_t *code, size_t size,
                       qc_diagnostics *diagnostics) {
    qc_decoded decoded;
    for (size_t offset = 0; offset < size; offset += decoded.size) {
        qc_decode_status status = qc_decode(decoder, code, size, offset, &decoded);
        assert(decoded.size > 0 && decoded.size <= QC_LONGEST_INSTRUCTION);
        assert(status != QC_DECODED || decoded.size <= size - offset);
        if (status != QC_DECODED)
            qc_error(diagnostics, "%s", qc_decode_failure(arena, status, code, size, offset));
        for (unsigned i = 0; i < decoded.part_count; i++)
            qc_describe(arena, &decoded.parts[i]);
    }
    return diagnostics->errors == 0;
}

/* Opening an ISA parses the whole corpus, so the manual takes the place of one that is open already. */
bool fuzz_isa_file(qc_arena *arena, char *bytes, size_t size, qc_diagnostics *diagnostics) {
    const char *text = qc_bytes_to_text(bytes, size, "input", diagnostics);
    const qc_manual *manual = text ? qc_manual_read(arena, "input", text, diagnostics) : NULL;
    if (!manual)
        return false;
    require_file_round_trip(arena, manual);
    qc_isa isa = *kept_isa("core-rdna4");
    isa.manual = manual;
    isa.entries = (qc_map){.arena = arena};
    for (size_t i = 0; i < manual->entries.count; i++)
        qc_map_put(&isa.entries, manual->entries.items[i].name, &manual->entries.items[i]);
    qc_diagnostics ignored = {.arena = arena};
    for (size_t i = 0; i < manual->entries.count && i < MOST_ENTRIES_LOWERED; i++)
        check_and_lower(arena, qc_subject_of(arena, &isa, &manual->entries.items[i]), &ignored);
    const qc_decoder *decoder = qc_decoder_new(arena, &isa, 32, &ignored);
    static const uint32_t words[] = {0xd4010001, 0x00020501, 0x7e020302, 0xd40200ff, 0xffffffff, 0};
    if (decoder)
        decode_all(arena, decoder, (const uint8_t *)words, sizeof words, &ignored);
    return true;
}

/* QCODE_FUZZ_ISA names the ISA. The code is copied so that no NUL follows it. */
bool fuzz_decoder(qc_arena *arena, char *bytes, size_t size, qc_diagnostics *diagnostics) {
    const char *name = getenv("QCODE_FUZZ_ISA");
    const qc_isa *isa = kept_isa(name ? name : "core-rdna4");
    if (!kept.decoder)
        kept.decoder = qc_decoder_new(kept.arena, isa, isa->features.narrowest_wave, diagnostics);
    assert(kept.decoder);
    return decode_all(arena, kept.decoder, qc_copy(arena, bytes, size), size, diagnostics);
}

static bool is_inside(qc_extent extent, uint64_t size) {
    return extent.offset <= size && extent.size <= size - extent.offset;
}

bool fuzz_loader(qc_arena *arena, char *bytes, size_t size, qc_diagnostics *diagnostics) {
    const qc_isa *isa = kept_isa("core-rdna4");
    const qc_targets targets = {(qc_target *)isa->target, 1, 1};
    const qc_unit_request request = {
        "input", qc_copy(arena, bytes, size), size, &targets, isa->target->name, isa, IMAGE_ADDRESS, false};
    qc_images units = qc_load_units(arena, &request, diagnostics);
    for (size_t unit = 0; unit < units.count; unit++) {
        const qc_image *image = units.items[unit];
        assert(is_inside(image->code, image->size));
        for (size_t i = 0; i < image->writable.count; i++)
            assert(is_inside(image->writable.items[i], image->size));
        qc_line_at(arena, image, image->address + image->code.offset + 16);
    }
    if (units.count == 0)
        return false;
    qc_find_kernel_among(arena, &units, "kernel", diagnostics);
    return qc_find_kernel_among(arena, &units, NULL, diagnostics) != NULL;
}

static void require_named_operands(qc_arena *scratch, const qc_vector_operation *operation, void *context) {
    (void)scratch;
    (void)context;
    for (size_t i = 0; i < operation->operands.count; i++)
        assert(operation->operands.items[i].name && *operation->operands.items[i].element);
}

/* Without QCODE_FUZZ_ISA=visa, no instruction is recognised. */
bool fuzz_visa_assembly(qc_arena *arena, char *bytes, size_t size, qc_diagnostics *diagnostics) {
    const char *name = getenv("QCODE_FUZZ_ISA");
    const qc_assembly_syntax *syntax = qc_assembly_syntax_of("input.visaasm", NULL, NULL);
    const qc_source source = {"input", qc_bytes_to_text(bytes, size, "input", diagnostics), 1, 0};
    if (!source.text || !syntax->read(&source, kept_isa(name ? name : "core-rdna4"), require_named_operands,
                                      NULL, diagnostics))
        return false;
    qc_text first = {.arena = arena}, second = {.arena = arena};
    bool round_trips =
        syntax->format(&source, &first, diagnostics) &&
        syntax->format(&(qc_source){"print", qc_text_string(&first), 1, 0}, &second, diagnostics);
    assert(round_trips && qc_equal(qc_text_string(&first), qc_text_string(&second)));
    return true;
}

bool fuzz_run(fuzz_target *target, const void *bytes, size_t size) {
    qc_arena *arena = qc_arena_new();
    qc_diagnostics diagnostics = {.arena = arena};
    bool accepted = target(arena, qc_substring(arena, bytes, size), size, &diagnostics);
    assert(accepted || diagnostics.errors);
    qc_text rendered = {.arena = arena};
    for (size_t i = 0; i < diagnostics.list.count; i++)
        qc_diagnostic_render(&diagnostics.list.items[i], &rendered);
    qc_arena_free(arena);
    return accepted;
}
