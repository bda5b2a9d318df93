/* Every tier against the reference interpreter, on generated machine code, for x86-64-v3 and for the host.
 * The default is a sample of each imported manual. QCODE_EXHAUSTIVE=1 runs 5,000 programs of each, which
 * have every opcode as their subject in every wave size. `tiers ISA FIRST COUNT` runs some by their numbers,
 * and a fourth argument is a pattern for their subjects.
 */
#include "support/folder.h"
#include "support/random_code.h"
#include "support/test.h"

#include <assert.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "asm/describe.h"
#include "emu/engine.h"
#include "emu/jit/code_cache.h"
#include "isa/opcodes.h"

enum { BATCH = 100 /* programs that share machines and a generator */, SAMPLE = 20, SWEEP = 5000 };
enum { MOST_STEPS = 300, MANY_RUNS = 1 << 30, CPUS = 2, MOST_OPCODES = 1 << 13 };

static const char *const cpus[CPUS] = {"x86-64-v3", NULL};
/* The second is where cached regions are loaded again. */
static const uint64_t code_addresses[] = {0x10000, 0x7654321000};

typedef struct {
    const char *isa; /* NULL for every one */
    unsigned first, count;
    const char *subjects; /* an extended pattern for their names, or NULL */
} selection;

typedef struct {
    unsigned programs, failures;
    unsigned finished;                  /* programs that ran to their end on the plain input */
    unsigned compiled, retried, cached; /* programs, for each CPU, that had such a region */
    unsigned swept;                     /* times that a region went on to another wave */
} tally;

/* All that a run leaves for a workgroup, or a user, to see. */
typedef struct {
    test_state state;
    qc_status status; /* QC_DONE at the step limit */
    unsigned signals;
    uint64_t turns; /* a hash of where the wave gave way to others */
} outcome;

typedef struct {
    _Alignas(64) qc_wave wave;
} member;

/* Waves that share memory, each from one kind of input. */
typedef struct {
    member members[TEST_INPUT_KINDS];
    test_memory memory;
    qc_status statuses[TEST_INPUT_KINDS]; /* QC_DONE until a wave stops for good */
} group;

/* One program, on its way through the tiers. */
typedef struct {
    outcome expected[TEST_INPUT_KINDS], actual;
    test_state inputs[TEST_INPUT_KINDS];
    group expected_group, actual_group;
    bool group_ends; /* within the step limit */
    test_code code;
    uint64_t address, seed;
    qc_machine *machines[CPUS];
    const char *name, *subjects;
    bool failed;
    tally tally;
    bool covered[MOST_OPCODES]; /* which of the ISA's opcodes have been subjects */
    size_t opcode_count;
} trial;

/* An engine with its own copy of the code. */
typedef struct {
    const qc_wave_engine *engine;
    qc_worker worker;
} runner;

/* ---- Running ---- */

static runner start(const trial *self, qc_machine *machine, const qc_wave_engine *engine) {
    qc_arena *arena = qc_arena_new();
    qc_image *image = QC_NEW(arena, qc_image);
    *image = (qc_image){.address = self->address,
                        .bytes = qc_copy(arena, self->code.bytes, self->code.size),
                        .size = self->code.size,
                        .code = {0, self->code.size}};
    qc_register_counts all = qc_kernel_registers(&(qc_kernel_info){0}, &machine->isa->features);
    return (runner){engine, {.arena = arena, .code = qc_code_new(machine, image, all)}};
}

static void stop(runner *tier) {
    qc_code_free(tier->worker.code);
    qc_arena_free(tier->worker.arena);
}

static void pass_instruction(const runner *tier, qc_wave *wave) {
    wave->pc += qc_fetch(tier->worker.code, wave->pc, wave->mode)->decoded.size;
    wave->clock++;
}

/* Stands in for the workgroup. With late NaNs, each round of the loop is a turn, and they come between. */
static void run(const trial *self, runner *tier, test_input_kind kind, outcome *result) {
    qc_wave *wave = &result->state.wave;
    qc_random random = {self->seed};
    result->state = self->inputs[kind];
    result->status = QC_DONE;
    result->signals = 0;
    result->turns = 0;
    test_attach_memory(&result->state);
    tier->worker.pause = kind == TEST_INPUT_LATE_NANS ? 0 : UINT64_MAX;
    while (wave->clock < MOST_STEPS) {
        wave->barriers = result->signals << 16;
        qc_status status = tier->engine->run(&tier->worker, wave, MOST_STEPS);
        bool signals = status == QC_BARRIER || status == QC_BARRIER_SIGNAL;
        if (status != QC_DONE && status != QC_BARRIER_WAIT && !signals) {
            result->status = status;
            break;
        }
        result->signals += signals;
        if (status != QC_BARRIER_SIGNAL)
            result->turns = qc_mix(result->turns + wave->pc + (wave->clock << 48));
        if (status == QC_DONE) {
            test_disturb(wave, &random);
            continue;
        }
        pass_instruction(tier, wave);
    }
    wave->barriers = 0;
}

/* If the waves are in step, has the engine sweep them. Returns the wave whose turn goes on, or -1. */
static int sweep(trial *self, runner *tier, group *waves) {
    qc_wave *first = &waves->members[0].wave;
    for (unsigned i = 0; i < TEST_INPUT_KINDS; i++) {
        const qc_wave *wave = &waves->members[i].wave;
        if (!tier->engine->sweep || waves->statuses[i] != QC_DONE || wave->pc != first->pc ||
            wave->mode != first->mode)
            return -1;
    }
    qc_wave_sweep swept =
        tier->engine->sweep(&tier->worker, first, TEST_INPUT_KINDS, sizeof(member), UINT64_MAX);
    if (!swept.current)
        return -1;
    int current = (int)((member *)swept.current - waves->members);
    self->tally.swept += current > 0 || swept.passed;
    for (int i = 0; i < TEST_INPUT_KINDS; i++) {
        if (i < current && swept.stop == QC_STOP_AT_END)
            waves->statuses[i] = QC_END_PROGRAM;
        else if (i < current || (i > current && swept.passed))
            pass_instruction(tier, &waves->members[i].wave);
    }
    return current;
}

/* A turn ends after a barrier. Returns QC_DONE then, and at the step limit. */
static qc_status take_turn(runner *tier, qc_wave *wave) {
    qc_status status = QC_BARRIER_SIGNAL;
    while (status == QC_BARRIER_SIGNAL) {
        status = tier->engine->run(&tier->worker, wave, MOST_STEPS);
        if (status != QC_BARRIER && status != QC_BARRIER_SIGNAL && status != QC_BARRIER_WAIT)
            return status;
        pass_instruction(tier, wave);
    }
    return QC_DONE;
}

/* Returns false if a wave reaches the step limit. */
static bool run_group(trial *self, runner *tier, group *waves) {
    qc_random random = {self->seed};
    test_state *shared = &self->actual.state; /* a runner remembers where that memory is */
    shared->memory = self->inputs[0].memory;
    for (test_input_kind kind = 0; kind < TEST_INPUT_KINDS; kind++) {
        shared->wave = self->inputs[kind].wave;
        test_attach_memory(shared);
        waves->members[kind].wave = shared->wave;
        waves->statuses[kind] = QC_DONE;
    }
    test_disturb(&waves->members[TEST_INPUT_LATE_NANS].wave, &random);
    for (bool goes_on = true; goes_on;) {
        int begun = sweep(self, tier, waves);
        goes_on = false;
        for (int i = 0; i < TEST_INPUT_KINDS; i++) {
            tier->worker.pause = UINT64_MAX;
            if (i >= begun && waves->statuses[i] == QC_DONE)
                waves->statuses[i] = take_turn(tier, &waves->members[i].wave);
            if (waves->members[i].wave.clock >= MOST_STEPS)
                return false;
            goes_on |= waves->statuses[i] == QC_DONE;
        }
    }
    waves->memory = shared->memory;
    return true;
}

/* ---- Comparing ---- */

static void print_code(const trial *self, qc_arena *arena) {
    qc_decoded decoded;
    for (size_t at = 0; at < self->code.size; at += decoded.size) {
        qc_text line = {.arena = arena};
        qc_decode(self->machines[0]->decoder, self->code.bytes, self->code.size, at, &decoded);
        for (unsigned i = 0; i < decoded.part_count; i++) {
            qc_description operands = qc_describe(arena, &decoded.parts[i]);
            qc_text_format(&line, " %s", decoded.parts[i].opcode->name);
            for (size_t j = 0; j < operands.count; j++)
                qc_text_format(&line, " %s=%s", operands.items[j].name, operands.items[j].value);
        }
        print_error("  %3zx%s\n", at, qc_text_string(&line));
    }
}

/* Only a program's first failure is told. */
static void report(trial *self, const runner *tier, const char *stage, const char *what) {
    const qc_machine *machine = tier->worker.code->machine;
    if (self->failed)
        return;
    self->failed = true;
    print_error("%s, wave%u, MODE 0x%x, %s, %s: %s\n", self->name, machine->lanes, self->code.mode,
                machine->cpu ? machine->cpu : "native", stage, what);
    print_code(self, tier->worker.arena);
}

/* NULL if they are the same. `row` is the number of words under one index. */
static const char *compare_words(qc_arena *arena, const char *name, const void *expected, const void *actual,
                                 size_t size, size_t row) {
    if (memcmp(expected, actual, size) == 0)
        return NULL;
    const uint32_t *wanted = expected, *got = actual;
    size_t at = 0;
    while (wanted[at] == got[at])
        at++;
    return qc_format(arena, "%s[%zu][%zu] is 0x%08x, not 0x%08x", name, at / row, at % row, got[at],
                     wanted[at]);
}

/* Dead registers may differ. None is dead at an instruction that regions leave to the lower tiers. */
static bool leaves_registers_live(qc_status status) {
    return status != QC_DONE && status != QC_END_PROGRAM && status != QC_FAULT_MEMORY;
}

static const char *difference(qc_arena *arena, const outcome *expected, const outcome *actual) {
    const qc_wave *a = &expected->state.wave, *b = &actual->state.wave;
    if (expected->status != actual->status || a->pc != b->pc || a->clock != b->clock || a->mode != b->mode)
        return qc_format(arena,
                         "status %u at 0x%" PRIx64 " after %" PRIu64
                         " steps with MODE 0x%x, not %u at 0x%" PRIx64 " after %" PRIu64 " with 0x%x",
                         actual->status, b->pc, b->clock, b->mode, expected->status, a->pc, a->clock,
                         a->mode);
    if (expected->signals != actual->signals || expected->turns != actual->turns)
        return "the barriers or the turns differ";
    const char *found = compare_words(arena, "memory", &expected->state.memory, &actual->state.memory,
                                      sizeof(test_memory), TEST_GLOBAL_SIZE / 4);
    if (!found && expected->status == QC_FAULT_MEMORY)
        found = compare_words(arena, "fault", &a->fault, &b->fault, sizeof a->fault, 1);
    if (found || !leaves_registers_live(expected->status))
        return found;
    found = compare_words(arena, "v", a->vgpr, b->vgpr, sizeof a->vgpr, QC_MAX_LANES);
    if (found)
        return found;
    size_t scalars = offsetof(qc_wave, sgpr);
    return compare_words(arena, "scalars", (const char *)a + scalars, (const char *)b + scalars,
                         offsetof(qc_wave, host) - scalars, 1);
}

static void check(trial *self, runner *tier, test_input_kind kind, const char *stage) {
    qc_arena *arena = tier->worker.arena;
    run(self, tier, kind, &self->actual);
    const char *found = difference(arena, &self->expected[kind], &self->actual);
    if (found)
        report(self, tier, qc_format(arena, "%s, input %u", stage, kind),
               tier->worker.refusal ? tier->worker.refusal : found);
}

static void check_group(trial *self, runner *tier, const char *stage) {
    const group *expected = &self->expected_group, *actual = &self->actual_group;
    bool same = run_group(self, tier, &self->actual_group) &&
                memcmp(&expected->memory, &actual->memory, sizeof(test_memory)) == 0;
    for (unsigned i = 0; i < TEST_INPUT_KINDS; i++) {
        const qc_wave *a = &expected->members[i].wave, *b = &actual->members[i].wave;
        same &= expected->statuses[i] == actual->statuses[i] && a->pc == b->pc && a->clock == b->clock;
        same &=
            !leaves_registers_live(expected->statuses[i]) || memcmp(a->vgpr, b->vgpr, sizeof a->vgpr) == 0;
    }
    if (!same)
        report(self, tier, stage, "a group of waves ends otherwise");
}

static void check_all(trial *self, runner *tier, const char *stage) {
    for (test_input_kind kind = 0; kind < TEST_INPUT_KINDS; kind++)
        check(self, tier, kind, stage);
    if (self->group_ends && tier->engine->sweep)
        check_group(self, tier, stage);
}

/* ---- The tiers ---- */

typedef QC_LIST(qc_site *) site_list;

static site_list sites_seen(runner *tier) {
    const qc_code *code = tier->worker.code;
    site_list sites = {0};
    for (size_t i = 0; i < code->size / 4; i++)
        for (qc_site *site = code->sites[i]; site; site = site->next)
            if (site->profile.seen)
                QC_PUSH(tier->worker.arena, &sites, site);
    return sites;
}

/* Has the default engine compile what it has seen, as if that had run for long. */
static void heat(trial *self, runner *tier) {
    qc_code_cache *code_cache = tier->worker.code->code_cache;
    qc_diagnostics diagnostics = {.arena = tier->worker.arena};
    site_list sites = sites_seen(tier);
    for (size_t i = 0; i < sites.count; i++)
        sites.items[i]->profile.runs = MANY_RUNS;
    for (size_t i = 0; i < sites.count; i++)
        if (sites.items[i]->profile.runs)
            qc_consider_region(code_cache, (qc_region_request){.hot = sites.items[i]}, &diagnostics);
    if (diagnostics.errors)
        report(self, tier, "compiling", qc_first_error(&diagnostics));
    qc_free_replaced_regions(code_cache);
}

static bool has_retried(runner *tier) {
    site_list sites = sites_seen(tier);
    for (size_t i = 0; i < sites.count; i++)
        if (sites.items[i]->profile.retries)
            return true;
    return false;
}

/* A region is compiled for what one input showed, meets the others, and may be compiled again for those. */
static void check_default_engine(trial *self, qc_machine *machine, qc_random *random) {
    runner tier = start(self, machine, &qc_tiered_engine);
    check(self, &tier, qc_random_below(random, 4) ? TEST_INPUT_PLAIN : TEST_INPUT_PARTIAL, "cold");
    heat(self, &tier);
    self->tally.compiled += tier.worker.code->code_cache->regions.count > 0;
    check_all(self, &tier, "warm");
    if (has_retried(&tier) && qc_random_below(random, 2)) {
        self->tally.retried++;
        heat(self, &tier);
        check_all(self, &tier, "recompiled");
    }
    stop(&tier);
}

static void find_expected(trial *self, uint64_t address) {
    self->address = address;
    runner reference = start(self, self->machines[0], &qc_reference_engine);
    for (test_input_kind kind = 0; kind < TEST_INPUT_KINDS; kind++) {
        test_make_input(&self->code, address, kind, qc_mix(self->seed + kind), &self->inputs[kind]);
        run(self, &reference, kind, &self->expected[kind]);
    }
    self->group_ends = run_group(self, &reference, &self->expected_group);
    stop(&reference);
}

static void count_program(trial *self) {
    const outcome *plain = &self->expected[TEST_INPUT_PLAIN];
    const qc_wave *wave = &plain->state.wave;
    self->tally.programs++;
    self->tally.finished += plain->status == QC_END_PROGRAM || wave->pc == self->address + self->code.size;
}

/* Returns how many regions it had. */
static size_t check_engine(trial *self, qc_machine *machine, const qc_wave_engine *engine,
                           const char *stage) {
    runner tier = start(self, machine, engine);
    check_all(self, &tier, stage);
    const qc_code_cache *code_cache = tier.worker.code->code_cache;
    size_t regions = code_cache ? code_cache->regions.count : 0;
    stop(&tier);
    return regions;
}

/* Compiling regions takes most of the time, so a program gets them in one way for each CPU: from a profile,
 * as by default, or at once and with none. */
static void check_program(trial *self) {
    qc_random random = {self->seed};
    self->failed = false;
    find_expected(self, code_addresses[0]);
    count_program(self);
    for (unsigned cpu = 0; cpu < CPUS; cpu++) {
        check_engine(self, self->machines[cpu], &qc_opcode_engine, "opcodes");
        if (qc_random_below(&random, 4) == 0)
            self->tally.compiled += check_engine(self, self->machines[cpu], &qc_region_engine, "regions") > 0;
        else
            check_default_engine(self, self->machines[cpu], &random);
    }
    if (qc_random_below(&random, 8) == 0) {
        find_expected(self, code_addresses[1]);
        for (unsigned cpu = 0; cpu < CPUS; cpu++)
            self->tally.cached +=
                check_engine(self, self->machines[cpu], &qc_tiered_engine, "from the cache") > 0;
    }
    self->tally.failures += self->failed;
}

/* ---- Choosing programs ---- */

static qc_machine *new_machine(qc_arena *arena, const qc_isa *isa, unsigned lanes, const char *cpu) {
    qc_diagnostics diagnostics = {.arena = arena};
    qc_machine *machine = qc_machine_new(isa, lanes, QC_READING_CORRECTED, cpu, &diagnostics);
    if (!machine)
        fail_msg("%s", qc_first_error(&diagnostics));
    return machine;
}

static test_opcodes shuffled_opcodes(qc_arena *arena, const qc_decoder *decoder, const char *pattern,
                                     uint64_t seed) {
    qc_random random = {seed};
    test_opcodes opcodes = test_list_opcodes(arena, decoder);
    size_t kept = 0;
    for (size_t i = 0; i < opcodes.count; i++)
        if (!pattern || fnmatch(pattern, test_entry_of(opcodes.items[i])->name, FNM_EXTMATCH) == 0)
            opcodes.items[kept++] = opcodes.items[i];
    assert(kept > 0);
    opcodes.count = kept;
    for (size_t i = opcodes.count; i > 1; i--) {
        test_opcode *chosen = &opcodes.items[qc_random_below(&random, (unsigned)i)];
        test_opcode last = opcodes.items[i - 1];
        opcodes.items[i - 1] = *chosen;
        *chosen = last;
    }
    return opcodes;
}

/* Runs the programs from `first` up to `end`, which are of one batch, with an empty cache. */
static void check_batch(trial *self, const qc_isa *isa, unsigned first, unsigned end) {
    qc_arena *arena = qc_arena_new();
    const char *scratch = getenv("TMPDIR");
    char *home = qc_format(arena, "%s/qcode-tiers-XXXXXX", scratch ? scratch : "/tmp");
    assert_non_null(mkdtemp(home));
    setenv("QCODE_HOME", home, true);
    uint64_t isa_seed = qc_mix(isa->manual->entries.count);
    unsigned batch = first / BATCH;
    unsigned lanes = qc_isa_has_wave(isa, 32) && (batch + isa_seed) % 2 ? 32 : 64;
    for (unsigned cpu = 0; cpu < CPUS; cpu++)
        self->machines[cpu] = new_machine(arena, isa, lanes, cpus[cpu]);
    test_generator *generator = test_generator_new(arena, self->machines[0], qc_mix(isa_seed - batch));
    test_opcodes opcodes = shuffled_opcodes(arena, self->machines[0]->decoder, self->subjects, isa_seed);
    assert_true(opcodes.count <= MOST_OPCODES);
    /* With an odd number of batches in a pass over the opcodes, the next pass has the other wave size. */
    size_t pass = ((opcodes.count + BATCH - 1) / BATCH | 1) * BATCH;
    for (unsigned number = first; number < end; number++) {
        self->seed = qc_mix(isa_seed + 1 + number);
        self->name = qc_format(arena, "%s program %u", isa->name, number);
        /* An opcode that this wave size lacks gives its place to the next. */
        size_t subject = number % pass;
        while (!test_generate(generator, opcodes.items[subject % opcodes.count], ~self->seed, &self->code))
            subject++;
        self->covered[subject % opcodes.count] = true;
        check_program(self);
    }
    self->opcode_count = opcodes.count;
    for (unsigned cpu = 0; cpu < CPUS; cpu++)
        qc_machine_free(self->machines[cpu]);
    test_remove_folder(home);
    qc_arena_free(arena);
}

static void check_isa(trial *self, const qc_isa *isa, const selection *chosen) {
    self->subjects = chosen->subjects;
    unsigned end = chosen->first + chosen->count;
    memset(self->covered, 0, sizeof self->covered);
    for (unsigned first = chosen->first; first < end;) {
        unsigned next = (first / BATCH + 1) * BATCH;
        check_batch(self, isa, first, next < end ? next : end);
        first = next;
    }
    size_t covered = 0;
    for (size_t i = 0; i < self->opcode_count; i++)
        covered += self->covered[i];
    print_message("%s: %u programs, with %zu of %zu opcodes as subjects\n", isa->name, chosen->count, covered,
                  self->opcode_count);
    fflush(stdout);
    if (chosen->count >= SWEEP)
        assert_int_equal(covered, self->opcode_count);
}

static void tiers_agree(void **state) {
    const selection *chosen = *state;
    qc_arena *arena = qc_arena_new();
    qc_diagnostics diagnostics = {.arena = arena};
    qc_strings names = qc_tabled_isas(arena);
    QC_LIST(const qc_isa *) isas = {0};
    for (size_t i = 0; i < names.count; i++)
        if (!chosen->isa || qc_equal(chosen->isa, names.items[i]))
            QC_PUSH(arena, &isas,
                    qc_isa_open(arena, test_isa_at_hand(arena, names.items[i]), NULL, &diagnostics));
    assert_true(isas.count > 0 && diagnostics.errors == 0);
    const char *given = getenv("QCODE_HOME");
    char *home = given ? qc_string(arena, given) : NULL; /* batches change it */
    trial *self = memset(aligned_alloc(_Alignof(trial), sizeof(trial)), 0, sizeof(trial));
    for (test_input_kind kind = 0; kind < TEST_INPUT_KINDS; kind++)
        test_fill_state(&self->inputs[kind], kind);
    for (size_t i = 0; i < isas.count; i++)
        check_isa(self, isas.items[i], chosen);
    if (home)
        setenv("QCODE_HOME", home, true);
    else
        unsetenv("QCODE_HOME");
    tally total = self->tally;
    free(self);
    qc_arena_free(arena);
    print_message(
        "%u programs, of which %u ran to their end. Over both CPUs, %u got a region, %u another after a "
        "retry, and %u one from the cache. Regions went from wave to wave %u times\n",
        total.programs, total.finished, total.compiled, total.retried, total.cached, total.swept);
    assert_int_equal(total.failures, 0);
    if (total.programs >= SAMPLE)
        assert_true(total.finished > total.programs / 2 && total.compiled > total.programs && total.retried &&
                    total.cached && total.swept);
}

int main(int count, char **arguments) {
    selection chosen = {.count = test_is_exhaustive() ? SWEEP : SAMPLE};
    /* These have the most fast paths, and few of them would be in the sample. */
    selection memory = {.first = 2 * BATCH,
                        .count = test_is_exhaustive() ? SWEEP / 5 : SAMPLE / 2,
                        .subjects = "@(BUFFER|GLOBAL|DS)_@(LOAD|STORE|READ|WRITE)!(*FORMAT*|*ADDTID*)"};
    if (count >= 4)
        chosen = (selection){arguments[1], (unsigned)strtoul(arguments[2], NULL, 10),
                             (unsigned)strtoul(arguments[3], NULL, 10), arguments[4]};
    const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(tiers_agree, &chosen),
                                       cmocka_unit_test_prestate(tiers_agree, &memory)};
    return _cmocka_run_group_tests("tiers", tests, count >= 4 ? 1 : QC_COUNT(tests), NULL, NULL);
}
