/* Shrinking runs the miter's own programs in the interpreter, which is cheap. For the last word both
 * sides are lowered afresh with nothing assumed, and given the inputs as text, exactly as `qcode eval` does
 * it. */
#include "prove/witness.h"

#include <string.h>

#include "codegen/back_end.h"
#include "eval/interpret.h"
#include "eval/runner.h"
#include "ir/build.h"
#include "prove/model_inputs.h"
#include "prove/resource.h"

enum { SHRINKING_TRIES = 400, SHRINKING_TERMS = 150000 };

typedef struct {
    const qc_miter *miter;
    qc_interpreter *interpreters[2];
    bool met_unknown[2]; /* in the last run */
    const char *reason;
} trial;

static const qc_write *write_like(const qc_state *state, const qc_write *like) {
    const qc_program *program = &state->lowered->program;
    for (size_t i = 0; i < program->writes.count; i++)
        if (program->writes.items[i].location == like->location &&
            program->writes.items[i].word == like->word)
            return &program->writes.items[i];
    return NULL;
}

/* Whether a word that one side writes ends up otherwise on the other, which may not have the operand at all.
 */
static bool word_differs(const qc_miter *miter, const qc_state *writer, const qc_state *other,
                         const qc_write *write) {
    if (write->location == QC_AT_TRAPSTS && miter->options->ignore_flags)
        return false;
    bool both = write_like(other, write) != NULL;
    for (unsigned lane = 0; write->location != QC_AT_EVENT && lane < miter->terms->lanes; lane++) {
        if (miter->one_lane && lane != writer->lane)
            continue;
        uint32_t theirs =
            both ? qc_location_read(other->wave, &other->instruction, write->location, write->word, lane)
                 : qc_location_read(writer->before, &writer->instruction, write->location, write->word, lane);
        if (qc_location_read(writer->wave, &writer->instruction, write->location, write->word, lane) !=
            theirs)
            return true;
    }
    return false;
}

static bool states_differ(const qc_miter *miter, qc_state *const *states) {
    if (states[0]->status != states[1]->status ||
        !qc_memory_equal(states[0]->memory, states[1]->memory, NULL))
        return true;
    for (unsigned side = 0; side < 2; side++) {
        const qc_program *program = &states[side]->lowered->program;
        for (size_t i = 0; i < program->writes.count; i++)
            if (word_differs(miter, states[side], states[!side], &program->writes.items[i]))
                return true;
        for (size_t i = 0; i < program->accesses.count; i++)
            if (!qc_is_memory(program->accesses.items[i].space) && program->accesses.items[i].value &&
                !miter->one_lane && memcmp(states[0]->wave, states[1]->wave, offsetof(qc_wave, host)) != 0)
                return true;
    }
    return false;
}

/* Whether inputs stay within what the verdict assumes. Both sides have just run on them. */
static bool is_allowed(trial *test, qc_state *const *states) {
    const qc_miter *miter = test->miter;
    const qc_given_modifiers *given = &miter->options->given;
    if (miter->forced_mode & ~states[0]->before->mode)
        return false;
    for (qc_location field = 0; field < QC_LOCATION_COUNT; field++) {
        if (!miter->is_free[field] && !given->has[field])
            continue;
        uint32_t value = qc_field_read(&states[0]->instruction, field);
        if (value != qc_field_read(&states[1]->instruction, field))
            return false;
        if (given->has[field] && value != given->values[field])
            return false;
    }
    const qc_lowered *assuming = miter->lowered[miter->assuming_side];
    qc_interpreter *interpreter = test->interpreters[miter->assuming_side];
    for (unsigned lane = 0; assuming->condition && lane < miter->terms->lanes; lane++)
        if (qc_interpreter_value(interpreter, assuming->enabled, lane) &&
            !qc_interpreter_value(interpreter, assuming->condition, lane))
            return false;
    return !miter->one_lane ||
           states[0]->before->sgpr[QC_SGPR_EXEC + states[0]->lane / 32] >> states[0]->lane % 32 & 1;
}

static bool run_sides(trial *test, qc_arena *arena, const qc_state_values *inputs, qc_state **states) {
    const qc_miter *miter = test->miter;
    for (unsigned side = 0; side < 2; side++) {
        states[side] = qc_state_of_values(arena, miter->subjects[side], miter->lowered[side], inputs);
        if (!states[side])
            return false;
        states[side]->status =
            qc_interpret(test->interpreters[side], states[side]->wave, &states[side]->instruction);
        test->met_unknown[side] = qc_interpreter_met_unknown(test->interpreters[side]);
        if (states[side]->status >= QC_FAULT_MEMORY)
            return false;
    }
    return is_allowed(test, states) && states_differ(miter, states);
}

static bool tells_apart(const qc_state_values *inputs, void *context) {
    trial *test = context;
    qc_arena *scratch = qc_arena_new();
    qc_state *states[2];
    bool tells = run_sides(test, scratch, inputs, states);
    for (unsigned side = 0; tells && side < 2; side++)
        if (test->met_unknown[side]) {
            test->reason = qc_unknown_in(test->miter->lowered[side]);
            tells = false;
        }
    qc_arena_free(scratch);
    return tells;
}

/* ---- Explaining ---- */

static bool note_writes(const qc_note *note, const qc_state_name *name) {
    if (name->kind != QC_NAME_LOCATION)
        return note->kind == QC_NOTE_STORE;
    return note->kind == QC_NOTE_WRITE && note->location == name->location;
}

static qc_writer writer_at(qc_arena *arena, qc_place place) {
    qc_strings lines =
        qc_split(arena, qc_substring(arena, place.source->text + place.offset, place.length), "\n");
    qc_text text = {.arena = arena};
    for (size_t i = 0; i < lines.count; i++)
        qc_text_format(&text, "%s%s", i ? " " : "", lines.items[i] + strspn(lines.items[i], " \t"));
    return (qc_writer){qc_place_line(place) - place.source->first_line + 1, qc_text_string(&text), place};
}

static qc_writers find_writers(const trial *test, unsigned side, const qc_state_name *name, unsigned lane) {
    qc_arena *arena = test->miter->arena;
    const qc_lowered *lowered = test->miter->lowered[side];
    qc_writers writers = {0};
    for (size_t i = 0; i < lowered->notes.count; i++) {
        const qc_note *note = &lowered->notes.items[i];
        bool is_new = note_writes(note, name) && note->place.source;
        for (size_t j = 0; is_new && j < writers.count; j++)
            is_new = writers.items[j].place.offset != note->place.offset;
        if (is_new && qc_interpreter_value(test->interpreters[side], note->term, lane))
            QC_PUSH(arena, &writers, writer_at(arena, note->place));
    }
    return writers;
}

/* The lane that a name such as D0[7] speaks of. */
static unsigned lane_in(const qc_state_name *name, unsigned own) {
    if (name->kind == QC_NAME_REGISTER && name->registers.file == QC_REGISTERS_VGPR)
        return name->registers.lane;
    return name->lane == QC_OWN_LANE ? own : name->lane;
}

/* `name` is an output of `side`. */
static void add_difference(const trial *test, qc_counterexample *example, qc_state *const *states,
                           unsigned side, const qc_state_name *name) {
    if (name->kind == QC_NAME_BINDING || (side == 1 && qc_value_named(&example->outputs[0], name)))
        return;
    if (name->kind == QC_NAME_LOCATION && name->location == QC_AT_TRAPSTS &&
        test->miter->options->ignore_flags)
        return;
    bool is_plain_register =
        name->kind == QC_NAME_LOCATION && name->lane == QC_OWN_LANE && name->location != QC_AT_EVENT;
    qc_state untouched = *states[side];
    untouched.wave = untouched.before;
    qc_difference difference = {0};
    for (unsigned i = 0; i < 2; i++) {
        /* A side that does not write a register leaves what the writer found there. */
        bool leaves = is_plain_register && !qc_value_named(&example->outputs[i], name);
        if (!qc_state_value_at(leaves ? &untouched : states[i], name, &difference.values[i]))
            return;
        difference.values[i].type = qc_state_type(states[i], name);
        difference.writers[i] = find_writers(test, i, name, lane_in(name, states[i]->lane));
    }
    if (!qc_values_equal(&difference.values[0], &difference.values[1]))
        QC_PUSH(test->miter->arena, &example->differences, difference);
}

static qc_counterexample *explain(trial *test, const qc_state_values *inputs, qc_state *const *states) {
    qc_arena *arena = test->miter->arena;
    qc_counterexample *example = QC_NEW(arena, qc_counterexample);
    for (size_t i = 0; i < inputs->count; i++) {
        QC_PUSH(arena, &example->inputs, inputs->items[i]);
        qc_state_value *input = &example->inputs.items[i];
        input->type = qc_state_type(states[0], &input->name);
        if (!qc_type_is_float(input->type))
            input->type = qc_state_type(states[1], &input->name);
    }
    const qc_named_values texts = qc_values_as_text(arena, inputs);
    for (unsigned side = 0; side < 2; side++) {
        example->outputs[side] = qc_state_results(states[side]);
        example->resources[side] = qc_resource_of(arena, states[side]);
        example->commands[side] =
            qc_eval_command_line(arena, test->miter->subjects[side], test->miter->options->reading, &texts);
        const qc_lowered *lowered = test->miter->lowered[side];
        for (size_t i = 0; i < lowered->notes.count; i++)
            if (lowered->notes.items[i].kind == QC_NOTE_WRITE ||
                lowered->notes.items[i].kind == QC_NOTE_STORE)
                qc_interpreter_watch(test->interpreters[side], lowered->notes.items[i].term);
    }
    qc_state *watched[2];
    run_sides(test, arena, inputs, watched);
    for (unsigned side = 0; side < 2; side++)
        for (size_t i = 0; i < example->outputs[side].count; i++)
            add_difference(test, example, states, side, &example->outputs[side].items[i].name);
    return example;
}

static qc_counterexample *replay(trial *test, const qc_state_values *inputs) {
    const qc_miter *miter = test->miter;
    if (miter->is_varied)
        return qc_copy(miter->arena, &(qc_counterexample){.inputs = *inputs}, sizeof(qc_counterexample));
    qc_diagnostics diagnostics = {.arena = miter->arena};
    const qc_prove_options *options = miter->options;
    const qc_back_end *back_end = options->in_batch || options->in_bulk ? NULL : &qc_native_back_end;
    qc_runner *runner = qc_runner_new(miter->arena, back_end, options->reading);
    const qc_named_values texts = qc_values_as_text(miter->arena, inputs);
    qc_state *states[2];
    bool undecided;
    for (unsigned side = 0; side < 2; side++)
        states[side] =
            qc_runner_run(runner, miter->arena, miter->subjects[side], &texts, &undecided, &diagnostics);
    qc_runner_free(runner);
    if (states[0] && states[1] && states_differ(miter, states))
        return explain(test, inputs, states);
    test->reason =
        diagnostics.errors ? qc_first_error(&diagnostics) : "a difference did not show when it was replayed";
    return NULL;
}

/* MODE.IEEE is set wherever the question took it to be. */
static qc_model with_assumed_mode(const qc_miter *miter, const qc_model *model) {
    qc_model copy = *model;
    copy.values.items =
        qc_copy(miter->arena, model->values.items, model->values.count * sizeof(qc_model_value));
    for (size_t i = 0; miter->forced_mode && i < copy.values.count; i++)
        if (copy.values.items[i].term == qc_input(miter->terms, QC_AT_MODE, 0, false))
            copy.values.items[i].lanes[0] |= miter->forced_mode;
    return copy;
}

/* A given modifier is a constant of the question, so the model has no value for it. */
static qc_state_values inputs_of(const qc_miter *miter, const qc_model *model, qc_model_extent extent,
                                 const bool *masks) {
    const qc_given_modifiers *given = &miter->options->given;
    qc_state_values inputs =
        qc_model_inputs(miter->arena, miter->terms, model, extent, masks, miter->uniform);
    for (qc_location field = 0; field < QC_LOCATION_COUNT; field++)
        if (given->has[field])
            QC_PUSH(miter->arena, &inputs,
                    qc_small_value(miter->arena, qc_location_name(field, QC_OWN_LANE), given->values[field]));
    return inputs;
}

/* Roughly the work of one run of both sides. */
static size_t size_of(const qc_miter *miter) {
    return 100 + qc_program_size(&miter->lowered[0]->program) + qc_program_size(&miter->lowered[1]->program);
}

static void shrink(trial *test, qc_state_values *inputs) {
    const qc_miter *miter = test->miter;
    size_t size = size_of(miter);
    qc_state *states[2];
    run_sides(test, miter->arena, inputs, states);
    unsigned tries =
        SHRINKING_TERMS / size < SHRINKING_TRIES ? (unsigned)(SHRINKING_TERMS / size) : SHRINKING_TRIES;
    if (miter->options->in_bulk || miter->options->in_batch)
        tries /= 2;
    qc_shrink_inputs(miter->arena, inputs, states[0], tries, tells_apart, test);
}

static trial new_trial(const qc_miter *miter) {
    trial test = {.miter = miter};
    for (unsigned side = 0; side < 2; side++)
        test.interpreters[side] = qc_interpreter_new(miter->arena, &miter->lowered[side]->program);
    const qc_lowered *assuming = miter->lowered[miter->assuming_side];
    if (assuming->condition) {
        qc_interpreter_watch(test.interpreters[miter->assuming_side], assuming->condition);
        qc_interpreter_watch(test.interpreters[miter->assuming_side], assuming->enabled);
    }
    return test;
}

/* Inputs that name no wave size are for the miter's, which a side may not take by default. */
static qc_state_values with_wave_size(const qc_miter *miter, qc_state_values inputs) {
    const qc_state_name name = qc_plain_name(QC_NAME_WAVE);
    unsigned lanes = miter->terms->lanes;
    if (qc_value_named(&inputs, &name) || (miter->subjects[0]->isa->features.narrowest_wave == lanes &&
                                           miter->subjects[1]->isa->features.narrowest_wave == lanes))
        return inputs;
    inputs.capacity = inputs.count;
    QC_PUSH(miter->arena, &inputs, qc_small_value(miter->arena, name, lanes));
    return inputs;
}

qc_counterexample *qc_replay_inputs(const qc_miter *miter, const qc_state_values *inputs) {
    trial test = new_trial(miter);
    const qc_state_values sized = with_wave_size(miter, *inputs);
    return tells_apart(&sized, &test) ? replay(&test, &sized) : NULL;
}

qc_counterexample *qc_illustrate(const qc_miter *pair, const qc_miter *varied, qc_state_values inputs) {
    trial cause = new_trial(varied), test = new_trial(pair);
    qc_state *states[2];
    shrink(&cause, &inputs);
    if (!run_sides(&test, pair->arena, &inputs, states) || test.met_unknown[0] || test.met_unknown[1])
        return NULL;
    return explain(&test, &inputs, states);
}

qc_counterexample *qc_replay_model(const qc_miter *miter, const qc_model *model, const char **reason) {
    trial test = new_trial(miter);
    bool masks[QC_OPERAND_COUNT] = {0};
    size_t size = size_of(miter);
    for (unsigned side = 0; side < 2; side++)
        for (unsigned operand = 0; operand < QC_OPERAND_COUNT; operand++)
            masks[operand] |= miter->lowered[side]->signature.operands[operand].mask;
    qc_model assumed = with_assumed_mode(miter, model);
    /* A difference in the wave as a whole usually comes from one lane, though not from the model's own. */
    for (unsigned i = 0; i < miter->terms->lanes && size < SHRINKING_TERMS / QC_MAX_LANES; i++) {
        assumed.lane = (model->lane + i) % miter->terms->lanes;
        qc_state_values inputs = inputs_of(miter, &assumed, QC_MODEL_AS_LANE_ZERO, masks);
        if (tells_apart(&inputs, &test))
            break;
        assumed.lane = model->lane;
    }
    qc_counterexample *example = NULL;
    for (qc_model_extent extent = QC_MODEL_AS_LANE_ZERO; !example && extent <= QC_MODEL_WHOLE_WAVE;
         extent++) {
        qc_state_values inputs = inputs_of(miter, &assumed, extent, masks);
        if (!tells_apart(&inputs, &test))
            continue;
        if (!miter->options->brief && !miter->is_varied)
            shrink(&test, &inputs);
        example = replay(&test, &inputs);
    }
    if (!example && test.reason)
        *reason = test.reason;
    return example;
}
