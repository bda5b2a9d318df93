#include "prove/pair/listing.h"

#include <string.h>

#include "asm/llvm/assemble.h"
#include "asm/text.h"
#include "base/number.h"

/* The assembler pads the code, so a label marks where the text's own ends. The instruction after it lets a
 * text be empty. */
#define END_LABEL "qcode.end"
static const char ending[] = "\n" END_LABEL ":\ns_endpgm\n";

unsigned qc_stated_lanes(qc_arena *arena, const char *text) {
    const char *stated = qc_assembly_directive(arena, text, ".amdhsa_wavefront_size32");
    uint64_t is_wave32;
    if (!stated || !qc_read_whole_number(stated, 0, 1, &is_wave32))
        return 0;
    return is_wave32 ? 32 : 64;
}

/* Code that has the address of a symbol in it differs between two places. What it would find there is no part
 * of the question. */
static const qc_image *load(qc_arena *arena, const char *path, const void *object, size_t size,
                            qc_diagnostics *diagnostics) {
    const uint64_t addresses[] = {QC_ROUTINE_ADDRESS, UINT64_C(0x123456780000)};
    const qc_image *images[2];
    for (unsigned i = 0; i < 2; i++) {
        images[i] = qc_image_load(arena, path, object, size, addresses[i], diagnostics);
        if (!images[i])
            return NULL;
    }
    qc_extent code = images[0]->code;
    if (memcmp(images[0]->bytes + code.offset, images[1]->bytes + code.offset, code.size) == 0)
        return images[0];
    qc_error_in(diagnostics, path, 0, "the code has the address of a symbol in it, so it cannot be compared");
    return NULL;
}

/* `wanted` names where to start. Without it, a text that has several functions is refused, since a verdict on
 * the first would pass for one on all. */
static bool find_routine(const qc_image *image, const char *wanted, qc_routine *routine,
                         qc_diagnostics *diagnostics) {
    routine->bytes = image->bytes + image->code.offset;
    routine->size = image->code.size;
    const qc_symbol *found = NULL;
    for (size_t i = 0; i < image->symbols.count; i++) {
        const qc_symbol *symbol = &image->symbols.items[i];
        if (symbol->offset - image->code.offset >= image->code.size)
            continue;
        if (qc_equal(symbol->name, END_LABEL))
            routine->size = symbol->offset - image->code.offset;
        if (wanted ? !qc_equal(symbol->name, wanted) : !symbol->size)
            continue;
        if (found)
            return qc_error_in(diagnostics, image->path, 0,
                               "it has the functions %s and %s: choose one with --function", found->name,
                               symbol->name);
        found = symbol;
    }
    if (wanted && found)
        routine->entry = found->offset - image->code.offset;
    return !wanted || found ||
           qc_error_in(diagnostics, image->path, 0, "it has no function named %s", wanted);
}

/* It compiles nothing here, so its arena is all that it holds. */
static qc_machine *new_machine(qc_arena *arena, const qc_isa *isa, unsigned lanes,
                               qc_diagnostics *diagnostics) {
    qc_machine *machine = qc_machine_new(isa, lanes, QC_READING_CORRECTED, NULL, diagnostics);
    if (machine)
        qc_arena_adopt(arena, machine->arena);
    return machine;
}

bool qc_read_listing(qc_arena *arena, const qc_assembly_side *side, unsigned lanes, bool forks,
                     const qc_assembled *other, qc_assembled *listing, qc_diagnostics *diagnostics) {
    const qc_isa *isa = side->isa;
    const qc_targets targets = qc_targets_load(arena, isa->corpus_folder);
    const qc_target *target = side->gpu ? qc_target_named(&targets, side->gpu) : NULL;
    if (!target)
        target = isa->target;
    const qc_assembly_source source = {
        side->path, qc_format(arena, "%s%s", side->text, ending), target ? target->name : NULL, lanes, forks,
        &targets};
    size_t size = 0;
    const void *object = qc_assemble(arena, &source, &size, diagnostics);
    const qc_image *image = object ? load(arena, side->path, object, size, diagnostics) : NULL;
    if (!image)
        return false;
    target = qc_target_of_machine(&targets, image->machine);
    *listing = (qc_assembled){.path = side->path, .text = side->text};
    if ((target && !qc_isa_require_target(isa, target, side->path, diagnostics)) ||
        !find_routine(image, side->function, &listing->routine, diagnostics))
        return false;
    if (image->sramecc == QC_FEATURE_OFF)
        isa = qc_isa_without_ecc(arena, isa, diagnostics);
    if (!isa)
        return false;
    bool shares = other && other->routine.machine->isa == isa;
    listing->routine.machine = shares ? other->routine.machine : new_machine(arena, isa, lanes, diagnostics);
    return listing->routine.machine != NULL;
}

/* ---- Lines ---- */

static const char *trimmed(qc_arena *arena, const char *line, const qc_assembly_line *read) {
    size_t start = read->operations.items[0].start,
           end = read->operations.items[read->operations.count - 1].end;
    while (end > start && strchr(" \t", line[end - 1]))
        end--;
    return qc_substring(arena, line + start, end - start);
}

/* Lines and instructions are paired in order. That is right only if each line is one instruction and nothing
 * else makes code, which shows when both end together. */
static bool find_line(qc_arena *arena, const qc_assembled *listing, qc_code_place *place) {
    const qc_routine *routine = &listing->routine;
    qc_assembly_reader reader = {.arena = arena};
    uint64_t offset = 0;
    unsigned number = 1;
    for (const char *rest = listing->text; *rest; number++) {
        const char *line = qc_substring(arena, rest, strcspn(rest, "\n"));
        rest += strlen(line) + (rest[strlen(line)] == '\n');
        const qc_assembly_line read = qc_read_assembly_line(&reader, line);
        if (!read.operations.count)
            continue;
        qc_decoded decoded;
        if (offset >= routine->size || qc_decode(routine->machine->decoder, routine->bytes, routine->size,
                                                 offset, &decoded) != QC_DECODED)
            return false;
        if (offset == place->offset)
            *place = (qc_code_place){trimmed(arena, line, &read), number, offset};
        offset += decoded.size;
    }
    return offset == routine->size && place->line && !reader.macros.count;
}

qc_code_place qc_place_in_listing(qc_arena *arena, const qc_assembled *listing, uint64_t offset) {
    qc_code_place place = {.offset = offset};
    if (find_line(arena, listing, &place))
        return place;
    const qc_routine *routine = &listing->routine;
    qc_decoded decoded;
    qc_decode(routine->machine->decoder, routine->bytes, routine->size, offset, &decoded);
    return (qc_code_place){decoded.part_count ? decoded.parts[0].opcode->name : "no instruction", 0, offset};
}
