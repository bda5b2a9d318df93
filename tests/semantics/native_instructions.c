/* Native kernels against the reference interpreter, on real instructions as a built library has them: a fast
 * kernel with more general ones behind it. Every core opcode runs, and a seeded sample of each manual. With
 * QCODE_EXHAUSTIVE=1, so does every opcode of every manual. */
#include "support/agreement.h"
#include "support/random_program.h"
#include "support/test.h"

#include <stdlib.h>

#include "codegen/library/specialise.h"
#include "eval/sample.h"
#include "isa/library.h"

enum { BATCH = 16, RUNS = 12, ONE_IN = 16, USED_VGPRS = 64 };

/* Both chains are compiled together, and may share handlers. Either may be empty. */
typedef struct {
    const qc_lowered *general[2];
    qc_chain chains[2];
} instruction_case;

static const char *symbol_of(qc_arena *arena, size_t number, unsigned size) {
    return qc_format(arena, "fast%zu.%u", number, size);
}

/* Operands of the right files, which often overlap. */
static void random_operands(qc_random *random, const qc_signature *signature, qc_instruction *instruction) {
    for (qc_location at = 0; (int)at < QC_OPERAND_COUNT; at++) {
        const qc_operand_use *use = &signature->operands[at];
        qc_file file = use->scalar ? QC_FILE_SGPR : QC_FILE_VGPR;
        /* A source that is also reached by its register's number has no meaning in another file. */
        if (qc_random_below(random, 6) == 0 && !(use->read && signature->by_number[at]))
            file = use->written || qc_random_below(random, 2) ? QC_FILE_CONSTANT : QC_FILE_SGPR;
        unsigned index = qc_random_below(random, qc_random_below(random, 2) ? 4 : USED_VGPRS / 2);
        if (file == QC_FILE_SGPR && use->words <= 2 && qc_random_below(random, 8) == 0)
            index = QC_SGPR_EXEC + qc_random_below(random, 2); /* the last holds a mask only in wave32 */
        *qc_instruction_operand(instruction, at) = (qc_operand){file, index, qc_sample(random, 64)};
    }
}

/* A third of the runs take the fast path, a third miss it by one field, and the rest by many. */
static void random_fields(qc_random *random, const qc_signature *signature, qc_instruction *instruction,
                          qc_wave *wave) {
    unsigned kind = qc_random_below(random, 3),
             odd = QC_AT_ABS + qc_random_below(random, QC_AT_EXTENSION - QC_AT_ABS + 2);
    for (qc_location at = QC_AT_ABS; qc_locations[at].kind == QC_LOCATION_FIELD; at++) {
        bool usual =
            qc_is_modifier(at) && (kind == 0 || (kind == 1 ? at != odd : qc_random_below(random, 2)));
        qc_field_write(instruction, at,
                       usual ? signature->defaults[at]
                             : (uint32_t)qc_sample_integer(random, qc_locations[at].width));
    }
    bool usual_mode = kind == 0 || (kind == 1 && odd <= QC_AT_EXTENSION);
    wave->mode =
        usual_mode ? QC_DEFAULT_MODE : qc_random_below(random, 1024) | qc_random_below(random, 2) << 23;
    if (qc_random_below(random, 2))
        wave->mode ^=
            1U << (24 + qc_random_below(random, 8)); /* such as GPR_IDX_EN, which few opcodes read */
    if (qc_random_below(random, 3) == 0)
        wave->sgpr[QC_SGPR_EXEC] = wave->sgpr[QC_SGPR_EXEC + 1] = UINT32_MAX;
}

/* Small, evenly spaced values make addresses that are in bounds and take the fast paths. */
static void make_addresses_regular(qc_random *random, qc_wave *wave, const qc_instruction *instruction) {
    unsigned stride = qc_random_below(random, 5) * 4, first = instruction->vaddr.index;
    for (unsigned lane = 0; first < USED_VGPRS && lane < QC_MAX_LANES; lane++) {
        wave->vgpr[first][lane] = 256 + lane * stride;
        wave->vgpr[first + 1][lane] = 0;
    }
}

static qc_jit *compile(const char *cpu, const instruction_case *cases, size_t count) {
    qc_diagnostics diagnostics = {.arena = qc_arena_new()};
    qc_jit *jit = qc_jit_new(&diagnostics);
    assert_non_null(jit);
    qc_unit *units[] = {qc_unit_new((qc_host_target){cpu, QC_EFFORT_FULL}, &diagnostics),
                        qc_unit_new((qc_host_target){cpu, QC_EFFORT_COMPACT}, &diagnostics)};
    assert_int_equal(diagnostics.errors, 0);
    for (size_t i = 0; i < count; i++) {
        const char *symbols[] = {symbol_of(diagnostics.arena, i, 0), symbol_of(diagnostics.arena, i, 1)};
        qc_add_chains(units[0], units[1], symbols, cases[i].chains);
    }
    for (size_t i = 0; i < QC_COUNT(units); i++) {
        qc_unit *unit = units[i];
        qc_object object = qc_unit_compile(unit->arena, unit, &diagnostics);
        if (!object.bytes || !qc_jit_load(jit, object, &diagnostics))
            fail_msg("%s", qc_first_error(&diagnostics));
        qc_unit_free(unit);
    }
    qc_arena_free(diagnostics.arena);
    return jit;
}

typedef struct {
    size_t kernels, finished; /* the runs that ended without a fault */
} tally;

static void run_kernel(qc_arena *arena, const qc_lowered *general, qc_kernel *kernel, qc_random *random,
                       tally *total) {
    assert_non_null(kernel);
    test_pair pair = test_new_pair(arena, &general->program, kernel);
    bool large = general->program.terms->nodes.count > 3000;
    for (unsigned run = 0; run < (large ? 2 : RUNS); run++) {
        qc_instruction instruction = {0};
        test_random_wave(random, pair.before);
        random_operands(random, &general->signature, &instruction);
        random_fields(random, &general->signature, &instruction, pair.before);
        if (pair.program->accesses.count && run % 2)
            make_addresses_regular(random, pair.before, &instruction);
        total->finished += test_agree(&pair, &instruction, random) < QC_FAULT_MEMORY;
    }
    total->kernels++;
}

static void run_cases(const char *cpu, const instruction_case *cases, size_t count, qc_random *random,
                      tally *total) {
    qc_jit *jit = compile(cpu, cases, count);
    for (size_t i = 0; i < count; i++)
        for (unsigned size = 0; size < 2; size++) {
            if (!cases[i].chains[size].count)
                continue;
            qc_diagnostics diagnostics = {.arena = qc_arena_new()};
            qc_kernel *kernel =
                (qc_kernel *)qc_jit_find(jit, symbol_of(diagnostics.arena, i, size), &diagnostics);
            run_kernel(diagnostics.arena, cases[i].general[size], kernel, random, total);
            qc_arena_free(diagnostics.arena);
        }
    qc_jit_free(jit);
}

/* Lowers entries from *next on until the batch is full, and returns its size. */
static size_t fill_batch(qc_arena *arena, const qc_isa *isa, size_t *next, qc_random *random,
                         instruction_case *cases) {
    size_t count = 0;
    for (; count < BATCH && *next < isa->manual->entries.count; ++*next) {
        if (!test_is_exhaustive() && qc_random_below(random, ONE_IN))
            continue;
        const qc_subject *subject = qc_subject_of(arena, isa, &isa->manual->entries.items[*next]);
        instruction_case *added = &cases[count++];
        *added = (instruction_case){0};
        for (unsigned size = qc_isa_has_wave(isa, 32) ? 0 : 1; size < 2; size++) {
            const qc_lowered *general =
                qc_lower_subject(arena, subject, &(qc_lower_options){.lanes = 32U << size}, NULL);
            added->general[size] = general;
            if (!general->reason)
                added->chains[size] = qc_specialise(arena, subject, QC_READING_CORRECTED, general);
        }
    }
    return count;
}

static void kernels_agree(void **state) {
    const char *name = *state;
    qc_diagnostics diagnostics = {.arena = qc_arena_new()};
    if (!qc_starts_with(name, "core-") && !qc_library_find(diagnostics.arena, name)) {
        print_message("skipped: the manual of %s has not been imported\n", name);
        qc_arena_free(diagnostics.arena);
        skip();
    }
    const qc_isa *isa = qc_isa_open(diagnostics.arena, name, NULL, &diagnostics);
    assert_non_null(isa);
    qc_random random = {isa->manual->entries.count};
    tally total = {0};
    for (size_t next = 0; next < isa->manual->entries.count;) {
        qc_arena *arena = qc_arena_new();
        instruction_case cases[BATCH];
        size_t count = fill_batch(arena, isa, &next, &random, cases);
        run_cases("x86-64-v3", cases, count, &random, &total);
        run_cases("native", cases, count, &random, &total);
        qc_arena_free(arena);
    }
    print_message("%s: %zu kernels, %zu runs without a fault\n", name, total.kernels, total.finished);
    assert_true(total.kernels > 100 && total.finished > total.kernels * RUNS / 2);
    qc_arena_free(diagnostics.arena);
}

/* An argument chooses ISAs by a pattern. */
int main(int count, char **arguments) {
#define ISA(isa)                                                                                             \
    {                                                                                                        \
        .name = (isa), .test_func = kernels_agree, .initial_state = (isa)                                    \
    }
    const struct CMUnitTest tests[] = {ISA("core-rdna3"), ISA("core-rdna4"), ISA("core-cdna4"), ISA("rdna3"),
                                       ISA("rdna3.5"),    ISA("rdna4"),      ISA("cdna4")};
    cmocka_set_test_filter(count > 1 ? arguments[1] : NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
