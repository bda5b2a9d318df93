/* What a listing does not show: the numbers in qc_instruction, conditions as sources, added entries, and
 * threads. */
#include <pthread.h>

#include "asm/decode.h"
#include "base/random.h"
#include "lower/lower.h"
#include "support/test.h"

enum { THREADS = 4, RANDOM_WORDS = 1500 };

static const qc_isa *open_isa(qc_arena *arena, const char *name) {
    const qc_isa *isa =
        qc_isa_open(arena, test_isa_at_hand(arena, name), NULL, &(qc_diagnostics){.arena = arena});
    assert_non_null(isa);
    return isa;
}

static const qc_decoder *open_decoder(qc_arena *arena, const qc_isa *isa) {
    const qc_decoder *decoder =
        qc_decoder_new(arena, isa, isa->features.narrowest_wave, &(qc_diagnostics){.arena = arena});
    assert_non_null(decoder);
    return decoder;
}

static qc_decoded_part decode(const qc_decoder *decoder, uint32_t first, uint32_t second) {
    const uint32_t words[] = {first, second};
    qc_decoded decoded;
    assert_int_equal(qc_decode(decoder, (const uint8_t *)words, sizeof words, 0, &decoded), QC_DECODED);
    return decoded.parts[0];
}

static void assert_operand(qc_operand operand, qc_file file, uint32_t index, uint64_t value) {
    assert_int_equal(operand.file, file);
    assert_int_equal(operand.index, index);
    assert_int_equal(operand.value, value);
}

static void registers_are_numbered_alike_in_every_isa(void **state) {
    const qc_decoder *cdna = open_decoder(*state, open_isa(*state, "cdna4"));
    assert_operand(decode(cdna, 0xbefc0081, 0).instruction.d0, QC_FILE_SGPR, QC_SGPR_M0,
                   0); /* s_mov_b32 m0, 1 */
    assert_operand(decode(cdna, 0xbefc0081, 0).instruction.s0, QC_FILE_CONSTANT, 129, 1);
    /* v_accvgpr_write_b32 a3, v1 */
    assert_operand(decode(cdna, 0xd3d94003, 0x18000101).instruction.d0, QC_FILE_VGPR, QC_FIRST_ACCVGPR + 3,
                   0);
    const qc_decoder *rdna = open_decoder(*state, open_isa(*state, "rdna4"));
    assert_operand(decode(rdna, 0xbefc007d, 0).instruction.d0, QC_FILE_CONSTANT, 0,
                   0); /* s_mov_b32 null, m0 */
    assert_operand(decode(rdna, 0xbefc007d, 0).instruction.s0, QC_FILE_SGPR, QC_SGPR_M0, 0);
}

static void conditions_are_resolved_from_the_wave(void **state) {
    const qc_decoder *decoder = open_decoder(*state, open_isa(*state, "rdna4"));
    assert_false(decode(decoder, 0x80000201, 0).reads_conditions);
    const uint32_t words[] = {0xd6550000, 0x03f5f8fb}; /* v_add3_u32 v0, vccz, execz, scc */
    qc_decoded decoded;
    assert_int_equal(qc_decode(decoder, (const uint8_t *)words, sizeof words, 0, &decoded), QC_DECODED);
    assert_true(decoded.parts[0].reads_conditions);
    qc_wave *wave = QC_NEW(*state, qc_wave);
    wave->sgpr[QC_SGPR_VCC + 1] = wave->sgpr[QC_SGPR_EXEC] = wave->scc = 1;
    qc_instruction instruction;
    assert_int_equal(qc_prepare_part(&decoded, 0, wave, &instruction), QC_DONE);
    assert_int_equal(instruction.s0.value, 1);
    assert_int_equal(instruction.s1.value, 0);
    assert_int_equal(instruction.s2.value, 1);
    wave->sgpr[QC_SGPR_EXEC] = wave->scc = 0;
    decoded.lanes = 64;
    assert_int_equal(qc_prepare_part(&decoded, 0, wave, &instruction), QC_DONE);
    assert_int_equal(instruction.s0.value, 0);
    assert_int_equal(instruction.s1.value, 1);
    assert_int_equal(instruction.s2.value, 0);
}

static void added_entries_can_be_run(void **state) {
    static const struct {
        const char *isa;
        uint32_t word;
        qc_level support;
    } cases[] = {{"rdna4", 0xbf88fffe, QC_LEVEL_EXACT},
                 {"rdna3", 0xbf880fff, QC_LEVEL_EXACT},
                 {"rdna3", 0xf8000000, QC_LEVEL_HOST}};
    for (size_t i = 0; i < QC_COUNT(cases); i++) {
        const qc_isa *isa = open_isa(*state, cases[i].isa);
        const qc_decoded_part part = decode(open_decoder(*state, isa), cases[i].word, 0);
        const qc_entry *entry = qc_part_entry(&part);
        assert_int_equal(qc_isa_find(isa, entry->name) != NULL, isa->is_core);
        const qc_lowered *lowered =
            qc_lower_subject(*state, qc_subject_of(*state, isa, entry), &(qc_lower_options){0}, NULL);
        assert_int_equal(lowered->support, cases[i].support);
    }
}

typedef struct {
    const qc_decoder *decoder;
    const uint32_t *words;
    uint64_t digest;
    size_t decoded;
} sweep;

static void *sweep_words(void *context) {
    sweep *s = context;
    for (size_t i = 0; i < RANDOM_WORDS; i++) {
        qc_decoded decoded;
        s->decoded += qc_decode(s->decoder, (const uint8_t *)s->words, RANDOM_WORDS * sizeof *s->words, 4 * i,
                                &decoded) == QC_DECODED;
        s->digest = qc_mix(s->digest + decoded.size);
        for (qc_location at = 0; (int)at < QC_OPERAND_COUNT; at++) {
            const qc_operand *operand = qc_instruction_operand(&decoded.parts[0].instruction, at);
            s->digest =
                qc_mix(s->digest + operand->value + operand->index * 64U + decoded.parts[0].words[at]);
        }
    }
    return NULL;
}

static void threads_share_a_new_decoder(void **state) {
    const qc_isa *isa = open_isa(*state, "rdna4");
    uint32_t *words = QC_NEW_ARRAY(*state, uint32_t, RANDOM_WORDS);
    qc_random random = {1};
    for (size_t i = 0; i < RANDOM_WORDS; i++)
        words[i] = (uint32_t)qc_random_next(&random);
    sweep alone = {.decoder = open_decoder(*state, isa), .words = words}, together[THREADS];
    sweep_words(&alone);
    assert_true(alone.decoded > RANDOM_WORDS / 4);
    const qc_decoder *shared = open_decoder(*state, isa);
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        together[i] = (sweep){.decoder = shared, .words = words};
        assert_int_equal(pthread_create(&threads[i], NULL, sweep_words, &together[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(together[i].digest, alone.digest);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(registers_are_numbered_alike_in_every_isa),
        cmocka_unit_test(conditions_are_resolved_from_the_wave),
        cmocka_unit_test(added_entries_can_be_run),
        cmocka_unit_test(threads_share_a_new_decoder),
    };
    return cmocka_run_group_tests(tests, test_make_arena, test_free_arena);
}
