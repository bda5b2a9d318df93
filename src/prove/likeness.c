#include "prove/likeness.h"

#include "eval/interpret.h"
#include "eval/sample.h"
#include "eval/state.h"
#include "ir/build.h"

enum { WAVES = 4, SAMPLES = WAVES * QC_MAX_LANES, ORDERS = 6, LARGEST_PROGRAM = 3000 };

/* The plain order comes first, so that it wins a tie. */
static const qc_source_order orders[ORDERS] = {{{0, 1, 2}}, {{1, 0, 2}}, {{2, 1, 0}},
                                               {{0, 2, 1}}, {{1, 2, 0}}, {{2, 0, 1}}};

struct qc_specimen {
    qc_arena *arena;
    const qc_subject *subject;
    const qc_lowered *lowered;
    qc_lane_operands shape;
    uint64_t *results[ORDERS]; /* each NULL, or a hash of the result and the flag for each sample */
    double *weights;           /* of the samples, or NULL */
};

/* ---- Shapes ---- */

static bool has_only_lane_operands(const qc_signature *signature) {
    for (qc_location at = 0; qc_is_operand(at); at++) {
        const qc_operand_use *use = &signature->operands[at];
        bool is_source = at <= QC_AT_S2, is_flag = at == QC_AT_VCC || at == QC_AT_VCC_OUT;
        if (signature->by_number[at] || (use->words && !is_source && !is_flag && at != QC_AT_D0))
            return false;
        if (is_source && (use->written || use->words > 2 || (use->words && use->scalar)))
            return false;
    }
    return true;
}

/* A field that the text reads would be a further input. */
static bool reads_field(const qc_signature *signature) {
    for (qc_location at = 0; at < QC_LOCATION_COUNT; at++)
        if (signature->text_reads[at] && qc_locations[at].kind == QC_LOCATION_FIELD && !qc_is_modifier(at))
            return true;
    return false;
}

static bool find_shape(const qc_lowered *lowered, qc_lane_operands *shape) {
    const qc_signature *signature = &lowered->signature;
    const qc_operand_use *uses = signature->operands, *result = &uses[QC_AT_D0];
    if (!signature->vector || !result->written || result->count != 1 || result->words > 2 ||
        !has_only_lane_operands(signature) || reads_field(signature))
        return false;
    *shape = (qc_lane_operands){.result = result->mask ? qc_integer_type(QC_TYPE_BITS, 1) : result->element,
                                .gives_mask = result->mask,
                                .writes_flag = uses[QC_AT_VCC_OUT].written};
    qc_term_list used = qc_program_terms(lowered->program.terms->arena, &lowered->program);
    for (size_t i = 0; i < used.count; i++) {
        const qc_node *node = qc_node_of(lowered->program.terms, used.items[i]);
        shape->reads_flag |= node->operation == QC_INPUT && qc_input_location(node) == QC_AT_VCC;
    }
    for (unsigned i = 0; i < QC_PAIRED_SOURCES && uses[i].words; i++, shape->source_count++) {
        shape->sources[i] = uses[i].element;
        shape->source_words[i] = uses[i].words;
        shape->input_words = uses[i].words > shape->input_words ? uses[i].words : shape->input_words;
    }
    for (qc_location at = 0; at < QC_LOCATION_COUNT; at++)
        shape->reads_modifier |= signature->text_reads[at] && qc_is_modifier(at);
    for (size_t i = 0; i < lowered->program.writes.count; i++)
        if (lowered->program.writes.items[i].location == QC_AT_EXEC)
            return false;
    return shape->source_count > 0;
}

qc_specimen *qc_specimen_new(qc_arena *arena, const qc_subject *subject) {
    qc_arena *own = qc_arena_new();
    qc_lower_options options = {.lanes = QC_MAX_LANES, .default_modifiers = true};
    qc_fix(&options, QC_AT_MODE, QC_DEFAULT_MODE);
    const qc_lowered *lowered = qc_check(own, subject, &options, NULL);
    qc_specimen specimen = {.arena = own, .subject = subject};
    bool fits = !lowered->reason && lowered->signature.vector && has_only_lane_operands(&lowered->signature);
    if (fits) {
        const char *reason;
        options.signature = &lowered->signature;
        specimen.lowered = lowered = qc_lower_subject(own, subject, &options, NULL);
        fits = qc_support_of(lowered, &reason) > QC_LEVEL_HOST && lowered->program.accesses.count == 0 &&
               qc_program_size(&lowered->program) < LARGEST_PROGRAM && find_shape(lowered, &specimen.shape);
    }
    if (!fits) {
        qc_arena_free(own);
        return NULL;
    }
    qc_arena_adopt(arena, own);
    return qc_copy(own, &specimen, sizeof specimen);
}

const qc_subject *qc_specimen_subject(const qc_specimen *specimen) {
    return specimen->subject;
}

const qc_lane_operands *qc_specimen_shape(const qc_specimen *specimen) {
    return &specimen->shape;
}

static bool fit_in_order(const qc_lane_operands *wanted, const qc_lane_operands *other,
                         const qc_source_order *order) {
    for (unsigned i = other->source_count; i < QC_PAIRED_SOURCES; i++)
        if (order->inputs[i] != i)
            return false;
    return wanted->source_count == other->source_count && wanted->input_words == other->input_words &&
           wanted->result.width == other->result.width && wanted->reads_flag == other->reads_flag &&
           wanted->writes_flag == other->writes_flag;
}

/* ---- Running ---- */

/* One sample in eight has the same value in every input, so that tests of equality have something to find. */
static uint64_t input_for(unsigned sample, unsigned input, unsigned words) {
    qc_random random = {qc_mix((uint64_t)sample << 8 | (sample % 8 ? input : 0))};
    return qc_sample(&random, words * 32);
}

static void fill(qc_state *state, const qc_lane_operands *shape, const qc_source_order *order,
                 unsigned wave) {
    for (unsigned word = 0; word < 2; word++) {
        qc_location_write(state->wave, &state->instruction, QC_AT_EXEC, word, 0, UINT32_MAX);
        qc_location_write(state->wave, &state->instruction, QC_AT_VCC, word, 0,
                          (uint32_t)qc_mix(wave * 2 + word + 1));
    }
    for (unsigned source = 0; source < shape->source_count; source++)
        for (unsigned lane = 0; lane < QC_MAX_LANES; lane++) {
            uint64_t value = input_for(wave * QC_MAX_LANES + lane, order->inputs[source], shape->input_words);
            for (unsigned word = 0; word < shape->source_words[source]; word++)
                qc_location_write(state->wave, &state->instruction, source, word, lane,
                                  (uint32_t)(value >> word * 32));
        }
}

static uint64_t mask_bit(const qc_state *state, qc_location mask, unsigned lane) {
    return qc_location_read(state->wave, &state->instruction, mask, lane / 32, 0) >> lane % 32 & 1;
}

static uint64_t result_in(const qc_state *state, const qc_lane_operands *shape, unsigned lane) {
    uint64_t value = shape->gives_mask ? mask_bit(state, QC_AT_D0, lane) : 0;
    for (unsigned word = 0; !shape->gives_mask && word * 32 < shape->result.width; word++)
        value |= (uint64_t)qc_location_read(state->wave, &state->instruction, QC_AT_D0, word, lane)
                 << word * 32;
    return qc_mix(value & qc_mask(shape->result.width)) +
           (shape->writes_flag ? mask_bit(state, QC_AT_VCC_OUT, lane) : 0);
}

static const uint64_t *results_of(qc_specimen *specimen, unsigned order) {
    if (specimen->results[order])
        return specimen->results[order];
    uint64_t *results = specimen->results[order] = QC_NEW_ARRAY(specimen->arena, uint64_t, SAMPLES);
    qc_arena *scratch = qc_arena_new();
    qc_interpreter *interpreter = qc_interpreter_new(scratch, &specimen->lowered->program);
    qc_state *state = qc_state_new(scratch, specimen->subject, specimen->lowered, &(qc_named_values){0},
                                   &(qc_diagnostics){.arena = scratch});
    for (unsigned wave = 0; wave < WAVES; wave++) {
        fill(state, &specimen->shape, &orders[order], wave);
        qc_interpret(interpreter, state->wave, &state->instruction);
        for (unsigned lane = 0; lane < QC_MAX_LANES; lane++)
            results[wave * QC_MAX_LANES + lane] = result_in(state, &specimen->shape, lane);
    }
    qc_arena_free(scratch);
    return results;
}

/* Samples with one result share a weight of 1. Otherwise two instructions that often give 0 would seem alike.
 */
static const double *weights_of(qc_specimen *specimen) {
    if (specimen->weights)
        return specimen->weights;
    const uint64_t *results = results_of(specimen, 0);
    specimen->weights = QC_NEW_ARRAY(specimen->arena, double, SAMPLES);
    for (unsigned i = 0; i < SAMPLES; i++) {
        unsigned same = 0;
        for (unsigned j = 0; j < SAMPLES; j++)
            same += results[i] == results[j];
        specimen->weights[i] = 1.0 / same;
    }
    return specimen->weights;
}

double qc_likeness(qc_specimen *wanted, qc_specimen *other, qc_source_order *order) {
    double best = -1;
    for (unsigned each = 0; each < ORDERS; each++) {
        if (!fit_in_order(&wanted->shape, &other->shape, &orders[each]))
            continue;
        const uint64_t *expected = results_of(wanted, 0), *given = results_of(other, each);
        const double *weights = weights_of(wanted);
        double all = 0, missed = 0;
        for (unsigned i = 0; i < SAMPLES; i++) {
            all += weights[i];
            missed += expected[i] == given[i] ? 0 : weights[i];
        }
        if (1 - missed / all > best) {
            best = 1 - missed / all;
            *order = orders[each];
        }
    }
    return best;
}
