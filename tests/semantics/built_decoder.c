/* A built library's decoder against ours, for every opcode. The library has one handler, but decodes the
 * whole ISA. Ours is held against LLVM by test_decode_llvm.py. */
#include <dlfcn.h>
#include <stdlib.h>

#include "codegen/library/build.h"
#include "support/encoder.h"
#include "support/folder.h"
#include "support/test.h"

typedef struct {
    const qc_library *library;
    const qc_decoder *decoder;
    qc_random random;
    unsigned rounds;
    size_t refused, cut_off, extended, dual, with_literal;
} comparison;

static const qc_library *build_library(qc_arena *arena, const qc_isa *isa, const char *folder) {
    qc_library_options options = {
        .isa = isa, .folder = folder, .name = "built", .cpu = "x86-64-v3", .jobs = 1};
    QC_PUSH(arena, &options.patterns, "S_NOP");
    qc_diagnostics diagnostics = {.arena = arena};
    qc_built_library built;
    if (!qc_build_library(arena, &options, &built, &diagnostics))
        fail_msg("%s", qc_first_error(&diagnostics));
    assert_null(built.no_decoder);
    void *handle = dlopen(qc_format(arena, "%s/libbuilt.so", folder), RTLD_NOW | RTLD_LOCAL);
    assert_non_null(handle);
    return dlsym(handle, "built_library");
}

static void compare_parts(qc_decoded_part *ours, qc_decoded_part *theirs) {
    assert_string_equal(ours->opcode->name, theirs->opcode->name);
    assert_string_equal(ours->opcode->format, theirs->opcode->format);
    assert_int_equal(ours->opcode->opcode, theirs->opcode->opcode);
    assert_memory_equal(ours->words, theirs->words, sizeof ours->words);
    assert_memory_equal(ours->halves, theirs->halves, sizeof ours->halves);
    assert_memory_equal(ours->conditions, theirs->conditions, sizeof ours->conditions);
    assert_int_equal(ours->reads_conditions, theirs->reads_conditions);
#define COMPARE_OPERAND(name, member)                                                                        \
    assert_memory_equal(&ours->instruction.member, &theirs->instruction.member, sizeof(qc_operand));
#define COMPARE_FIELD(name, member, type, bits, initial)                                                     \
    assert_int_equal(ours->instruction.member, theirs->instruction.member);
    QC_OPERANDS(COMPARE_OPERAND)
    QC_FIELDS(COMPARE_FIELD)
}

static void compare(comparison *self, const uint32_t *words, size_t size) {
    qc_decoded ours, theirs;
    qc_decode_status status = qc_decode(self->decoder, (const uint8_t *)words, size, 0, &ours);
    assert_int_equal(self->library->decode(words, size, 0, self->decoder->lanes, &theirs), status);
    assert_memory_equal(&ours, &theirs, offsetof(qc_decoded, parts));
    for (unsigned i = 0; i < ours.part_count; i++)
        compare_parts(&ours.parts[i], &theirs.parts[i]);
    const qc_instruction *first = &ours.parts[0].instruction;
    self->refused += status == QC_DECODE_UNKNOWN;
    self->cut_off += status == QC_DECODE_CUT_OFF;
    self->dual += ours.part_count == 2;
    self->extended += first->extension != QC_EXTENSION_NONE;
    self->with_literal += first->s0.file == QC_FILE_CONSTANT && first->s0.index == 255;
}

/* Random bits everywhere but in the opcode, which often make no instruction. */
static void compare_noise(comparison *self, test_opcode opcode, const test_encoding *valid) {
    const qc_format_table *format = opcode.format;
    uint32_t kept = format->mask | ((1U << format->opcode_width) - 1) << format->opcode_low;
    uint32_t words[QC_COUNT(valid->words)];
    for (size_t i = 0; i < QC_COUNT(words); i++)
        words[i] = (uint32_t)qc_random_next(&self->random);
    words[0] = (words[0] & ~kept) | (valid->words[0] & kept);
    compare(self, words, sizeof words);
    compare(self, words, qc_random_below(&self->random, sizeof words));
}

/* Returns whether waves of this size have the opcode. */
static bool compare_opcode(comparison *self, test_opcode opcode) {
    test_encoding encoding;
    if (!test_encode(self->decoder, opcode, &self->random, &encoding))
        return false;
    for (unsigned round = 0; round < self->rounds; round++) {
        compare(self, encoding.words, sizeof encoding.words);
        compare_noise(self, opcode, &encoding);
        test_encoding extended = encoding;
        if (round % 4 == 0 && test_extend(&extended, &self->random))
            compare(self, extended.words, sizeof extended.words);
        test_mutate(&encoding, &self->random, 2);
    }
    return true;
}

static void compare_wave_size(qc_arena *arena, const qc_library *library, const qc_isa *isa, unsigned lanes) {
    comparison self = {.library = library,
                       .decoder = qc_decoder_new(arena, isa, lanes, &(qc_diagnostics){.arena = arena}),
                       .random = {lanes},
                       .rounds = test_is_exhaustive() ? 100 : 8};
    test_opcodes opcodes = test_list_opcodes(arena, self.decoder);
    assert_true(opcodes.count >= isa->manual->entries.count);
    for (size_t i = 0; i < opcodes.count; i++) {
        const qc_format_table *format = opcodes.items[i].format;
        bool is_dual_in_wave64 = lanes == 64 && (format->partner || format->is_partner);
        if (!is_dual_in_wave64 && !compare_opcode(&self, opcodes.items[i]))
            fail_msg("no encoding of %s was found", test_entry_of(opcodes.items[i])->name);
    }
    assert_true(self.refused && self.cut_off && self.extended && self.with_literal);
    assert_int_equal(self.dual != 0, lanes == 32 && qc_isa_find(isa, "V_DUAL_MOV_B32"));
}

static void compare_isa(const char *name) {
    qc_arena *arena = qc_arena_new();
    const qc_isa *isa =
        qc_isa_open(arena, test_isa_at_hand(arena, name), NULL, &(qc_diagnostics){.arena = arena});
    assert_non_null(isa);
    char folder[] = "/tmp/qcode-built-XXXXXX";
    assert_non_null(mkdtemp(folder));
    const qc_library *library = build_library(arena, isa, folder);
    test_remove_folder(folder);
    for (unsigned lanes = isa->features.narrowest_wave; lanes <= 64; lanes *= 2)
        compare_wave_size(arena, library, isa, lanes);
    qc_arena_free(arena);
}

static void every_opcode_decodes_alike(void **state) {
    (void)state;
    compare_isa("rdna4");
    compare_isa("cdna4");
    compare_isa("rdna2");
    if (test_is_exhaustive()) {
        compare_isa("rdna3");
        compare_isa("rdna3.5");
        compare_isa("cdna2");
        compare_isa("cdna3");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_opcode_decodes_alike)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
