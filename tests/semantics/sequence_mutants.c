/* Mutants of the sequences in tests/cli/sequence_pairs.txt, each with another opcode, operand or modifier, or
 * without a line. Each that the prover calls equivalent is run against its original on the emulator, on many
 * waves. QCODE_EXHAUSTIVE=1 makes 2,000 of them. */
#include "support/test.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "eval/sample.h"
#include "isa/choice.h"
#include "isa/mnemonic.h"
#include "prove/code/replay.h"
#include "prove/pair/claim.h"

enum { SAMPLE = 40, ALL = 2000, WAVES = 150, SAMPLED_REGISTERS = 32, MILLISECONDS = 3000 };

/* A sequence, and a text that should do the same to its outputs. */
typedef struct {
    qc_assembly_side original;
    const char *twin, *outputs;
} subject;

typedef struct {
    qc_arena *arena;
    qc_random random;
    QC_LIST(subject) subjects;
    qc_map isas;
} hunt;

/* ---- The subjects ---- */

static const char *option_in(qc_arena *arena, const char *head, const char *option) {
    const char *found = strstr(head, option);
    return found ? qc_split(arena, found + strlen(option), " ").items[0] : NULL;
}

static const qc_isa *isa_of(hunt *self, const char *gpu) {
    const qc_isa *isa = qc_map_get(&self->isas, gpu);
    if (!isa) {
        qc_diagnostics diagnostics = {.arena = self->arena};
        isa = qc_isa_open(self->arena, qc_choose_isa_in(self->arena, NULL, gpu, &diagnostics), NULL,
                          &diagnostics);
        assert_non_null(isa);
        qc_map_put(&self->isas, gpu, isa);
    }
    return isa;
}

/* Where the two sides are equivalent without conditions, a mutant of one is held against the other. */
static void add_pair(hunt *self, const char *head, const qc_text *sides) {
    if (strstr(head, "--isa-b") || !(strstr(head, " equivalent ") || strstr(head, " different ")))
        return;
    const char *gpu = option_in(self->arena, head, "--isa "),
               *outputs = option_in(self->arena, head, "--outputs ");
    bool are_twins = strstr(head, " equivalent ") && !strstr(head, "--assume") && !strstr(head, "--any-nan");
    for (unsigned side = 0; side < 2; side++) {
        const qc_assembly_side original = {"original.s", sides[side].bytes, isa_of(self, gpu), gpu, NULL};
        QC_PUSH(self->arena, &self->subjects, (subject){original, sides[side ^ are_twins].bytes, outputs});
    }
}

static void read_subjects(hunt *self) {
    qc_diagnostics diagnostics = {.arena = self->arena};
    const char *path = qc_format(self->arena, "%s/tests/cli/sequence_pairs.txt", getenv("QCODE_SOURCE"));
    size_t size;
    const char *text = qc_read_file(self->arena, path, &size, &diagnostics);
    assert_non_null(text);
    qc_strings lines = qc_split(self->arena, text, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        if (!qc_starts_with(lines.items[i], "== "))
            continue;
        qc_text sides[2] = {{.arena = self->arena}, {.arena = self->arena}}, *side = sides;
        for (size_t j = i + 1; j < lines.count && !strchr("=#", *lines.items[j]); j++) {
            qc_strings parts = qc_split(self->arena, lines.items[j], ";");
            for (size_t k = 0; *lines.items[j] != '-' && k < parts.count; k++)
                qc_text_format(side, "%s\n", parts.items[k] + strspn(parts.items[k], " "));
            side += *lines.items[j] == '-';
        }
        add_pair(self, lines.items[i], sides);
    }
}

/* ---- Mutations, each of one line. They give NULL where they do not apply. ---- */

/* Another opcode of the format, whose name is spelt nearly alike. */
static const char *with_other_opcode(qc_arena *arena, qc_random *random, const qc_isa *isa,
                                     const char *line) {
    size_t length = strcspn(line, " ");
    const char *name = qc_substring(arena, line, length);
    qc_strings near = {0};
    for (size_t i = 0; i < isa->manual->entries.count; i++) {
        const char *other = isa->manual->entries.items[i].name;
        size_t distance = qc_edit_distance(name, other);
        if (distance && distance <= 3 && toupper(*name) == *other)
            QC_PUSH(arena, &near, other);
    }
    if (!near.count)
        return NULL;
    const char *chosen = near.items[qc_random_below(random, (unsigned)near.count)];
    return qc_format(arena, "%s%s", qc_lower_case(arena, chosen), line + length);
}

/* Another digit in a register's number, a constant or a modifier's value. */
static const char *with_other_digit(qc_arena *arena, qc_random *random, const char *line) {
    char *changed = qc_string(arena, line);
    for (unsigned tries = 0; tries < 50; tries++) {
        size_t at = qc_random_below(random, (unsigned)strlen(line));
        if (at > strcspn(line, " ") && isdigit(line[at])) {
            changed[at] = (char)('0' + (line[at] - '0' + 1 + (int)qc_random_below(random, 3)) % 10);
            return changed;
        }
    }
    return NULL;
}

static const char *with_sources_exchanged(qc_arena *arena, const char *line) {
    qc_strings operands = qc_split(arena, line, ",");
    if (operands.count != 3 || strchr(operands.items[2] + 1, ' '))
        return NULL;
    return qc_format(arena, "%s,%s,%s", operands.items[0], operands.items[2], operands.items[1]);
}

static const char *with_modifier(qc_arena *arena, qc_random *random, const char *line) {
    static const char *const endings[] = {" clamp",
                                          " mul:2",
                                          " offset:4",
                                          " offset:1",
                                          " row_shl:1",
                                          " quad_perm:[0,1,2,3]",
                                          " quad_perm:[0,1,2,3] bank_mask:0x7"};
    const char *last = strrchr(line, ' ');
    unsigned choice = qc_random_below(random, QC_COUNT(endings) + 3);
    if (choice < QC_COUNT(endings))
        return qc_format(arena, "%s%s", line, endings[choice]);
    if (!last)
        return NULL;
    const char *front = qc_substring(arena, line, (size_t)(last - line));
    if (choice == QC_COUNT(endings))
        return last[-1] == ',' ? NULL : front;
    return qc_format(arena, choice % 2 ? "%s -%s" : "%s |%s|", front, last + 1);
}

static const char *mutate(qc_arena *arena, qc_random *random, const subject *from) {
    qc_strings lines = qc_split(arena, from->twin, "\n");
    const char **line = &lines.items[qc_random_below(random, (unsigned)lines.count)], *changed = NULL;
    unsigned kind = qc_random_below(random, 10);
    if (kind < 3)
        changed = with_other_opcode(arena, random, from->original.isa, *line);
    else if (kind < 5)
        changed = with_other_digit(arena, random, *line);
    else if (kind == 5)
        changed = with_sources_exchanged(arena, *line);
    else
        changed = kind == 6 ? "" : with_modifier(arena, random, *line);
    if (!changed || qc_equal(changed, *line))
        return NULL;
    *line = changed;
    qc_text text = {.arena = arena};
    for (size_t i = 0; i < lines.count; i++)
        qc_text_format(&text, "%s\n", lines.items[i]);
    return text.bytes;
}

/* ---- The emulator's opinion ---- */

/* In a crowded wave the numbers are small, so that they are addresses and counts that meet. */
static uint32_t sample(qc_random *random, bool is_crowded) {
    if (is_crowded && qc_random_below(random, 8))
        return qc_random_below(random, 3) ? qc_random_below(random, 4) * 4 : qc_random_below(random, 16);
    return (uint32_t)qc_sample(random, 32);
}

static qc_replay_state start_wave(qc_arena *arena, const qc_machine *machine, uint64_t seed) {
    qc_random random = {seed};
    qc_replay_state state = {.wave = QC_NEW(arena, qc_wave), .memory = qc_memory_new(arena, seed + 1)};
    qc_wave *wave = state.wave;
    qc_wave_start(wave, machine->lanes);
    for (unsigned number = 0; number < SAMPLED_REGISTERS; number++)
        for (unsigned lane = 0; lane < machine->lanes; lane++)
            wave->vgpr[number][lane] = sample(&random, seed % 2);
    for (unsigned number = 0; number < (seed % 3 ? QC_SGPR_COUNT : QC_SGPR_EXEC); number++)
        wave->sgpr[number] = sample(&random, seed % 2);
    wave->scc = qc_random_below(&random, 2);
    wave->lds_size = machine->isa->features.most_lds;
    wave->unaligned_atomics = true;
    qc_memory_attach(state.memory, wave);
    return state;
}

static bool memories_agree(qc_arena *arena, const qc_replay_state *ends, const qc_register_list *outputs) {
    for (unsigned side = 0; side < 2; side++) {
        qc_memory_changes changes = qc_memory_changed(arena, ends[side].memory);
        for (size_t i = 0; i < changes.count; i++) {
            const qc_memory_change *change = &changes.items[i];
            if ((!outputs || outputs->spaces[change->space]) &&
                qc_memory_get(ends[!side].memory, change->space, change->address, 1) != change->after)
                return false;
        }
    }
    return true;
}

static bool ends_agree(qc_arena *arena, const qc_replay_state *ends, const qc_register_list *outputs) {
    bool counts[QC_CELL_COUNT] = {0};
    for (unsigned cell = 0; !outputs && cell < QC_CELL_COUNT; cell++)
        counts[cell] = cell - qc_cell_at(QC_AT_PC, 0) >= 2 && cell - qc_cell_at(QC_AT_CLOCK, 0) >= 2;
    for (size_t i = 0; outputs && i < outputs->ranges.count; i++)
        for (unsigned word = 0; word < outputs->ranges.items[i].count; word++)
            counts[qc_cell_in_range(outputs->ranges.items[i], word)] = true;
    for (unsigned cell = 0; cell < QC_CELL_COUNT; cell++) {
        size_t offset = qc_cell_offset(cell),
               size = sizeof(uint32_t) * (qc_is_vgpr_cell(cell) ? QC_MAX_LANES : 1);
        if (counts[cell] && memcmp((char *)ends[0].wave + offset, (char *)ends[1].wave + offset, size) != 0)
            return false;
    }
    return ends[0].exit == ends[1].exit && ends[0].target == ends[1].target &&
           memories_agree(arena, ends, outputs);
}

static bool emulator_tells_apart(qc_arena *arena, const qc_assembly_side *sides, const char *outputs,
                                 unsigned lanes) {
    qc_diagnostics diagnostics = {.arena = arena};
    qc_assembled listings[2];
    qc_register_list list;
    for (unsigned side = 0; side < 2; side++)
        assert_true(qc_read_listing(arena, &sides[side], lanes, true, side ? listings : NULL, &listings[side],
                                    &diagnostics));
    assert_true(!outputs || qc_parse_register_list(arena, outputs, lanes, &list, &diagnostics));
    bool agree = true;
    for (uint64_t seed = 0; agree && seed < WAVES; seed++) {
        qc_arena *scratch = qc_arena_new();
        qc_replay_state ends[2];
        for (unsigned side = 0; side < 2; side++) {
            ends[side] = start_wave(scratch, listings[side].routine.machine, seed);
            agree &= qc_replay_routine(&listings[side].routine, &ends[side]);
        }
        agree &= ends_agree(scratch, ends, outputs ? &list : NULL);
        qc_arena_free(scratch);
    }
    return !agree;
}

/* ---- The hunt ---- */

typedef struct {
    unsigned all, by_verdict[QC_UNSUPPORTED + 1];
    unsigned checked,
        confirmed; /* of those that differ: how many were also sampled, and told apart by that */
} tally;

static void try_mutant(hunt *self, qc_arena *arena, tally *counts) {
    assert(self->subjects.count > 0);
    const subject *from =
        &self->subjects.items[qc_random_below(&self->random, (unsigned)self->subjects.count)];
    qc_assembly_side sides[] = {from->original, from->original};
    sides[1].text = mutate(arena, &self->random, from);
    qc_diagnostics diagnostics = {.arena = arena};
    const qc_pair_options options = {.outputs = from->outputs, .milliseconds = MILLISECONDS, .forks = true};
    const qc_sequence_verdict *result =
        sides[1].text ? qc_prove_sequences(arena, sides, &options, &diagnostics) : NULL;
    if (!result)
        return;
    const qc_verdict *verdict = &result->verdict;
    counts->all++;
    counts->by_verdict[verdict->kind]++;
    if (verdict->kind == QC_UNKNOWN && test_is_exhaustive() && !strstr(verdict->reason, "go round"))
        print_message("unknown, because %s:\n%s--\n%s\n", verdict->reason, sides[0].text, sides[1].text);
    if (verdict->reason && (strstr(verdict->reason, "replay") || strstr(verdict->reason, "internal")))
        fail_msg("%s:\n%s--\n%s", verdict->reason, sides[0].text, sides[1].text);
    unsigned lanes = qc_contains(&verdict->assumes, "waves have 64 lanes") ? 64 : 32;
    if (verdict->kind == QC_EQUIVALENT && emulator_tells_apart(arena, sides, from->outputs, lanes))
        fail_msg("called equivalent:\n%s--\n%s", sides[0].text, sides[1].text);
    if (verdict->kind == QC_DIFFERENT && counts->by_verdict[QC_DIFFERENT] % 4 == 0 &&
        !strstr(from->twin, ".Lloop")) {
        counts->checked++;
        counts->confirmed += emulator_tells_apart(arena, sides, from->outputs, lanes);
    }
}

static void no_mutant_that_differs_is_called_equivalent(void **state) {
    hunt self = {*state, {17}, .isas = {.arena = *state}};
    read_subjects(&self);
    tally counts = {0};
    while (counts.all < (test_is_exhaustive() ? ALL : SAMPLE)) {
        qc_arena *arena = qc_arena_new();
        try_mutant(&self, arena, &counts);
        qc_arena_free(arena);
    }
    const unsigned *by = counts.by_verdict;
    print_message(
        "%u mutants: %u different, %u equivalent, %u unknown, %u unsupported. Sampling alone told %u of %u "
        "that differ\n",
        counts.all, by[QC_DIFFERENT], by[QC_EQUIVALENT], by[QC_UNKNOWN], by[QC_UNSUPPORTED], counts.confirmed,
        counts.checked);
    assert_true(by[QC_EQUIVALENT] > 0 && by[QC_DIFFERENT] > counts.all / 2);
    assert_true(counts.confirmed * 4 > counts.checked * 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_mutant_that_differs_is_called_equivalent)};
    return cmocka_run_group_tests(tests, test_make_arena, test_free_arena);
}
