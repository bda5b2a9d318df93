/* A line of a question becomes inputs as `qcode eval` takes them. They make a state just as they will in
 * `qcode test`, and the card's registers are copied from that state, so a name has one meaning on both. */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "eval/interpret.h"
#include "ir/build.h"
#include "measure/plan.h"

enum { MOST_REPEATS = 10000 };

typedef struct {
    const qc_probe_plan *plan;
    qc_trial *trial;
    const qc_subject *subject;
    const qc_lowered *lowered;
    qc_interpreter *interpreter;
    const qc_state *blank; /* for the widths and types of names */
    bool reads[QC_LOCATION_COUNT], writes[QC_LOCATION_COUNT];
    qc_random random;
    unsigned line; /* of the row, for messages */
} maker;

static bool refuse(const maker *self, const char *why) {
    return qc_error_in(self->plan->diagnostics, self->trial->question->source.path, self->line,
                       "'%s' cannot be probed: %s", self->trial->code, why);
}

static const qc_decoded_part *part_of(const maker *self) {
    return &self->trial->decoded.parts[0];
}

/* ---- Inputs ---- */

/* A later value of a name replaces an earlier one. */
static void set_input(qc_arena *arena, qc_named_values *inputs, const char *name, const char *value) {
    for (size_t i = 0; i < inputs->count; i++)
        if (strcasecmp(inputs->items[i].name, name) == 0) {
            inputs->items[i].value = value;
            return;
        }
    QC_PUSH(arena, inputs, (qc_named_value){name, value});
}

static void add_fields(const maker *self, qc_named_values *inputs) {
    qc_arena *arena = self->plan->arena;
    for (qc_location at = 0; at < QC_LOCATION_COUNT; at++) {
        if (qc_locations[at].kind != QC_LOCATION_FIELD || at < QC_AT_ABS || !self->reads[at])
            continue;
        uint32_t value = qc_field_read(&part_of(self)->instruction, at);
        if (value != qc_field_read(&self->blank->instruction, at))
            set_input(arena, inputs, qc_locations[at].name, qc_format(arena, "0x%" PRIx32, value));
    }
}

static bool add_value(maker *self, qc_named_values *inputs, const char *name, const char *value,
                      unsigned number) {
    qc_state_value like;
    if (value[0] == '?') {
        qc_diagnostics problem = {.arena = self->plan->arena};
        if (!qc_state_get(self->blank, name, &like, &problem))
            return refuse(self, qc_first_error(&problem));
        const char *made = qc_generate_value(self->plan->arena, &self->random, value, &like, number);
        if (!made)
            return refuse(
                self, qc_format(problem.arena, "'%s' is none of ?, ?one, ?denormal, ?nan and ?stepN", value));
        value = made;
    }
    set_input(self->plan->arena, inputs, name, value);
    return true;
}

/* NAME[*] stands for each lane of an operand, or for each word of a memory. An operand that the instruction
 * lacks is left out. */
static bool add_input(maker *self, qc_named_values *inputs, const char *name, const char *value) {
    qc_arena *arena = self->plan->arena;
    const char *base = qc_upper_case(arena, qc_substring(arena, name, strcspn(name, "[")));
    qc_location at;
    bool is_operand = qc_location_named(base, &at) && qc_is_operand(at);
    if (is_operand && !part_of(self)->words[at])
        return true;
    if (!qc_ends_with(name, "[*]"))
        return add_value(self, inputs, name, value, 0);
    if (is_operand && qc_instruction_operand(&part_of(self)->instruction, at)->file != QC_FILE_VGPR)
        return add_value(self, inputs, base, value, 0);
    for (unsigned i = 0; i < (is_operand ? self->plan->lanes : QC_PROBED_BYTES / 4); i++) {
        const char *each =
            is_operand ? qc_format(arena, "%s[%u]", base, i) : qc_format(arena, "%s[0x%x]", base, 4 * i);
        if (!add_value(self, inputs, each, value, i))
            return false;
    }
    return true;
}

/* word = NAME "=" VALUE, where SOURCES stands for each operand that an ALU instruction may read */
static bool add_word(maker *self, qc_named_values *inputs, const char *word) {
    static const char *const sources[] = {"S0", "S1", "S2", "D0"};
    const char *equals = strchr(word, '=');
    if (!equals)
        return refuse(self, qc_format(self->plan->arena, "expected NAME=VALUE, not '%s'", word));
    const char *name = qc_substring(self->plan->arena, word, (size_t)(equals - word));
    if (strncasecmp(name, "SOURCES", strlen("SOURCES")) != 0)
        return add_input(self, inputs, name, equals + 1);
    for (size_t i = 0; i < QC_COUNT(sources); i++)
        if (!add_input(self, inputs,
                       qc_format(self->plan->arena, "%s%s", sources[i], name + strlen("SOURCES")),
                       equals + 1))
            return false;
    return true;
}

/* ---- The card's state ---- */

/* Of an operand's first word, in a lane. False for a register that the program does not hold. */
static bool place_of(const qc_operand *operand, unsigned words, unsigned lane, unsigned *place) {
    if (operand->file == QC_FILE_VGPR) {
        *place = QC_PLACE_VGPRS + operand->index * QC_MAX_LANES + lane;
        return operand->index + words <= QC_PROBED_VGPRS;
    }
    *place =
        operand->index == QC_SGPR_VCC ? QC_PLACE_VCC : QC_PLACE_SGPRS + operand->index - QC_FIRST_PROBED_SGPR;
    if (operand->file != QC_FILE_SGPR)
        return false;
    return operand->index == QC_SGPR_VCC ||
           (operand->index >= QC_FIRST_PROBED_SGPR &&
            operand->index + words <= QC_FIRST_PROBED_SGPR + QC_PROBED_SGPRS);
}

static void set_place(const maker *self, qc_probe_row *row, unsigned place, uint32_t value) {
    if (value)
        QC_PUSH(self->plan->arena, &row->settings, (qc_probe_setting){place, value});
}

static void copy_operand(const maker *self, const qc_state *state, qc_location at, qc_probe_row *row) {
    const qc_operand *operand = qc_instruction_operand(&part_of(self)->instruction, at);
    bool is_vector = operand->file == QC_FILE_VGPR;
    for (unsigned lane = 0, place; lane < (is_vector ? self->plan->lanes : 1); lane++) {
        if (!place_of(operand, part_of(self)->words[at], lane, &place))
            return;
        for (unsigned word = 0; word < part_of(self)->words[at]; word++)
            set_place(
                self, row, place + word * (is_vector ? QC_MAX_LANES : 1),
                qc_location_read(state->wave, &state->instruction, at, word, is_vector ? lane : state->lane));
    }
}

static void copy_state(const maker *self, const qc_state *state, qc_probe_row *row) {
    const qc_wave *wave = state->wave;
    for (qc_location at = 0; qc_is_operand(at); at++)
        copy_operand(self, state, at, row);
    set_place(self, row, QC_PLACE_MODE, wave->mode);
    set_place(self, row, QC_PLACE_M0, qc_location_read(wave, &state->instruction, QC_AT_M0, 0, 0));
    set_place(self, row, QC_PLACE_SCC, wave->scc);
    for (unsigned word = 0; word < 2; word++)
        set_place(self, row, QC_PLACE_EXEC + word, wave->sgpr[QC_SGPR_EXEC + word]);
    for (unsigned address = 0; address < QC_PROBED_BYTES; address += 4) {
        set_place(self, row, QC_PLACE_LDS + address / 4,
                  (uint32_t)qc_memory_get(state->memory, QC_SPACE_LDS, address, 4));
        set_place(self, row, QC_PLACE_GLOBAL + address / 4,
                  (uint32_t)qc_memory_get(state->memory, QC_SPACE_GLOBAL, address, 4));
    }
}

/* ---- Outputs ---- */

static void add_output(const maker *self, qc_probe_row *row, const char *name, unsigned place,
                       unsigned words) {
    QC_PUSH(self->plan->arena, &row->outputs, (qc_probe_output){name, place, words});
}

static void watch_operand(const maker *self, const qc_state *state, qc_location at, qc_probe_row *row) {
    const qc_operand *operand = qc_instruction_operand(&part_of(self)->instruction, at);
    const char *name = qc_locations[at == QC_AT_VCC_OUT ? QC_AT_VCC : at].name;
    unsigned words = part_of(self)->words[at], place;
    uint64_t active = (uint64_t)state->wave->sgpr[QC_SGPR_EXEC + 1] << 32 | state->wave->sgpr[QC_SGPR_EXEC];
    if (operand->file != QC_FILE_VGPR || active == (uint64_t)1 << state->lane) {
        if (place_of(operand, words, state->lane, &place))
            add_output(self, row, name, place, words);
        return;
    }
    for (unsigned lane = 0; lane < self->plan->lanes; lane++)
        if (place_of(operand, words, lane, &place))
            add_output(self, row, qc_format(self->plan->arena, "%s[%u]", name, lane), place, words);
}

/* Of memory, an instruction that stores shows the words that its row names. */
static void watch_results(const maker *self, const qc_state *state, qc_probe_row *row) {
    for (qc_location at = 0; qc_is_operand(at); at++)
        if (self->writes[at] && part_of(self)->words[at])
            watch_operand(self, state, at, row);
    if (self->writes[QC_AT_EXEC])
        add_output(self, row, "EXEC", QC_PLACE_EXEC, 2);
    if (self->writes[QC_AT_SCC])
        add_output(self, row, "SCC", QC_PLACE_SCC, 1);
    for (size_t i = 0; self->lowered->signature.stores && i < row->inputs.count; i++) {
        qc_state_name name;
        if (qc_read_name(self->plan->arena, row->inputs.items[i].name, &name) && name.kind == QC_NAME_SPACE &&
            name.address < QC_PROBED_BYTES && name.address % 4 == 0)
            add_output(self, row, row->inputs.items[i].name,
                       (name.space == QC_SPACE_LDS ? QC_PLACE_LDS : QC_PLACE_GLOBAL) +
                           (unsigned)name.address / 4,
                       1);
    }
}

/* ---- Safety ---- */

/* The memory that the program has: the start of LDS, and what a scalar base points to. */
static int find_window(void *context, qc_space space, uint64_t address, qc_window *window) {
    const maker *self = context;
    *window = (qc_window){0, QC_PROBED_BYTES, qc_allocate(self->plan->arena, 1, QC_PROBED_BYTES), 1};
    return address < QC_PROBED_BYTES &&
           (space == QC_SPACE_LDS || (space == QC_SPACE_GLOBAL && self->trial->base_place));
}

/* A wild address would end the whole program on a card. */
static bool stays_within(maker *self, qc_state *state) {
    state->wave->host = (qc_host){find_window, NULL, self};
    memset(state->wave->windows, 0, sizeof state->wave->windows);
    state->wave->unaligned_atomics = 1; /* the windows' bytes may lie anywhere */
    return qc_interpret(self->interpreter, state->wave, &state->instruction) == QC_DONE;
}

/* Registers lie elsewhere on the card than in `eval`, which matters only where M0 moves an operand. */
static bool is_held(const maker *self, const qc_access *access) {
    if (qc_is_memory(access->space))
        return true;
    return access->space == QC_SPACE_VGPR && access->kind == QC_ACCESS_LOAD && !self->reads[QC_AT_M0];
}

/* In `eval`, each operand has registers of its own. */
static bool overlaps_another(const qc_decoded_part *part, qc_location at) {
    const qc_operand *own = qc_instruction_operand(&part->instruction, at);
    for (qc_location earlier = 0; earlier < at && part->words[at]; earlier++) {
        const qc_operand *other = qc_instruction_operand(&part->instruction, earlier);
        if (!part->words[earlier] || own->file != other->file || own->file == QC_FILE_CONSTANT ||
            earlier == QC_AT_VCC)
            continue;
        if (own->index < other->index + part->words[earlier] && other->index < own->index + part->words[at])
            return true;
    }
    return false;
}

/* Why the program cannot run the instruction or show its result; or NULL. */
static const char *obstacle(const maker *self) {
    bool shows = self->lowered->signature.stores;
    for (qc_location at = 0; qc_is_operand(at); at++) {
        const qc_operand *operand = qc_instruction_operand(&part_of(self)->instruction, at);
        unsigned place;
        bool is_zero = operand->file == QC_FILE_CONSTANT && operand->value == 0;
        if (part_of(self)->words[at] && !is_zero && !place_of(operand, part_of(self)->words[at], 0, &place))
            return "an operand is not 0, VCC, or within v0 to v111 or s40 to s55";
        if (overlaps_another(part_of(self), at))
            return "two operands share a register";
    }
    for (qc_location at = 0; at < QC_LOCATION_COUNT; at++) {
        bool is_shown = qc_is_operand(at) || at == QC_AT_SCC || at == QC_AT_EXEC;
        if (self->writes[at] && !is_shown && at != QC_AT_TRAPSTS)
            return qc_format(self->plan->arena, "it writes %s", qc_locations[at].name);
        shows |= self->writes[at] && is_shown;
    }
    for (size_t i = 0; i < self->lowered->program.accesses.count; i++)
        if (!is_held(self, &self->lowered->program.accesses.items[i]))
            return "it reaches a register by its number";
    return shows ? NULL : "it has no result";
}

/* ---- Rows ---- */

static bool add_row(maker *self, const qc_strings *words) {
    qc_probe_row row = {0};
    add_fields(self, &row.inputs);
    for (size_t i = 1; i < words->count; i++)
        if (!add_word(self, &row.inputs, words->items[i]))
            return false;
    qc_diagnostics problem = {.arena = qc_arena_new()};
    qc_state *state = qc_state_new(problem.arena, self->subject, self->lowered, &row.inputs, &problem);
    bool is_good = state || refuse(self, qc_first_error(&problem));
    if (state) {
        copy_state(self, state, &row);
        watch_results(self, state, &row);
        if (!stays_within(self, state))
            is_good = refuse(
                self,
                "it must stay within the first 1024 bytes of LDS, or of memory from a scalar base of 0");
        else if (row.outputs.count == 0)
            is_good = refuse(
                self, "it writes no register, so the row must name the words of LDS or GLOBAL to show");
    }
    qc_arena_free(problem.arena);
    QC_PUSH(self->plan->arena, &self->trial->rows, row);
    return is_good;
}

/* line = COUNT word* */
static bool add_line(maker *self, const char *line) {
    const char *comment = strstr(line, "//");
    const qc_strings words =
        qc_split(self->plan->arena,
                 comment ? qc_substring(self->plan->arena, line, (size_t)(comment - line)) : line, " \t");
    uint64_t count = 0;
    if (words.count && !qc_read_whole_number(words.items[0], 1, MOST_REPEATS, &count))
        return refuse(self, "a row starts with how many times to take it, from 1 to 10000");
    for (uint64_t i = 0; i < count; i++)
        if (!add_row(self, &words))
            return false;
    return true;
}

static void find_uses(maker *self) {
    qc_arena *arena = self->plan->arena;
    const qc_program *program = &self->lowered->program;
    const qc_term_list used = qc_program_terms(arena, program);
    for (size_t i = 0; i < used.count; i++) {
        const qc_node *node = qc_node_of(program->terms, used.items[i]);
        if (node->operation == QC_INPUT)
            self->reads[qc_input_location(node)] = true;
    }
    for (size_t i = 0; i < program->writes.count; i++)
        self->writes[program->writes.items[i].location] = true;
}

/* Each trial has a seed of its own, so that its rows do not depend on what else is chosen. */
static uint64_t seed_of(const qc_trial *trial) {
    uint64_t seed = 0;
    for (const char *letter = qc_question_name(trial->question); *letter; letter++)
        seed = qc_mix(seed + (unsigned char)*letter);
    return qc_mix(seed + trial->words[0]) + trial->words[1];
}

bool qc_add_rows(const qc_probe_plan *plan, qc_trial *trial) {
    const qc_source *text = &trial->question->source;
    maker self = {.plan = plan,
                  .trial = trial,
                  .subject = qc_subject_of(plan->arena, plan->options->isa, trial->entry),
                  .random = {seed_of(trial)},
                  .line = trial->question->directives.items[0].line};
    self.lowered =
        qc_lower_subject(plan->arena, self.subject, &(qc_lower_options){.lanes = plan->lanes}, NULL);
    if (self.lowered->reason)
        return refuse(&self, self.lowered->reason);
    self.interpreter = qc_interpreter_new(plan->arena, &self.lowered->program);
    self.blank =
        qc_state_new(plan->arena, self.subject, self.lowered, &(qc_named_values){0}, plan->diagnostics);
    find_uses(&self);
    if (!self.blank)
        return false;
    /* A question for whatever is in doubt just leaves out what cannot be asked. */
    const char *why = obstacle(&self);
    if (why)
        return qc_section_has(trial->question, "doubtful") || refuse(&self, why);
    const qc_operand *base = &part_of(&self)->instruction.sbase;
    if (part_of(&self)->words[QC_AT_SBASE] && base->file == QC_FILE_SGPR)
        trial->base_place = QC_PLACE_SGPRS + base->index - QC_FIRST_PROBED_SGPR + 1;
    self.line = text->first_line;
    for (const char *line = text->text; *line; self.line++) {
        size_t length = strcspn(line, "\n");
        if (!add_line(&self, qc_substring(plan->arena, line, length)))
            return false;
        line += length + (line[length] == '\n');
    }
    return true;
}
