/* The loops of the C dialect. One that counts through the channels runs once, with a channel in each lane.
 * Any other is unrolled until its condition is known to be false. If that never happens, what it assigns is
 * undefined on the inputs that outlast the unrolling, so a verdict needs a proof that there are none. */
#include "lower/run.h"

static const qc_value nothing = {0};

static void clear_break(qc_run *run) {
    qc_set(run, &run->frame->stopped, run->frame->returned.value);
}

static void forget(qc_run *run, qc_variable *variable, const qc_value_gap *why) {
    qc_type type = variable->value.type;
    if (qc_type_is_integer(type) || qc_type_is_float(type))
        qc_set(run, variable, qc_unknown(run, type, why));
}

/* ---- Unrolling ---- */

typedef struct {
    const qc_statement *loop;
    unsigned passes;
    unsigned varying_passes; /* those that only some inputs reach */
} unrolling;

static void unroll(qc_run *run, unrolling at);

static void run_step(qc_run *run, const qc_statement *loop) {
    if (loop->while_loop.step)
        qc_run_statement(run, loop->while_loop.step);
}

/* One more pass shows what the loop assigns. */
static void outlast(qc_run *run, const qc_statement *loop) {
    const qc_value_gap why = {
        QC_GAP_LONG_LOOP, NULL,
        qc_format(run->arena, "a loop may run more than %d times", QC_MOST_VARYING_PASSES)};
    size_t first = run->trail.count, accesses = run->result->program.accesses.count;
    qc_run_body(run, &loop->while_loop.body);
    run_step(run, loop);
    for (size_t i = first, end = run->trail.count; i < end; i++)
        forget(run, run->trail.items[i].variable, &why);
    if (run->result->program.accesses.count != accesses)
        qc_give_up(run, why.text);
}

static qc_value go_on_unless_broken(qc_run *run, bool broken, const void *context) {
    unrolling at = *(const unrolling *)context;
    if (broken)
        return nothing;
    clear_break(run);
    run_step(run, at.loop);
    at.varying_passes++;
    unroll(run, at);
    return nothing;
}

/* Returns whether the caller should go on to the next pass. */
static bool run_pass(qc_run *run, const unrolling *at) {
    qc_run_body(run, &at->loop->while_loop.body);
    qc_term broken = run->frame->stopped.value.bits.low;
    if (qc_is(run->terms, broken, 0)) {
        run_step(run, at->loop);
        return true;
    }
    if (!qc_is(run->terms, broken, 1) && !run->failed)
        qc_run_branch(run, broken, go_on_unless_broken, at);
    return false;
}

static qc_value varying_pass(qc_run *run, bool taken, const void *context) {
    unrolling at = *(const unrolling *)context;
    if (!taken)
        return nothing;
    if (at.varying_passes++ >= QC_MOST_VARYING_PASSES)
        outlast(run, at.loop);
    else if (run_pass(run, &at) &&
             !qc_is(run->terms, run->path, 0)) /* in a dead arm, one pass gives the types */
        unroll(run, at);
    return nothing;
}

static void unroll(qc_run *run, unrolling at) {
    while (!run->failed) {
        qc_term holds = qc_truth(run, qc_evaluate_expression(run, at.loop->while_loop.condition));
        if (qc_is(run->terms, holds, 0))
            return;
        if (++at.passes > QC_MOST_ITERATIONS) {
            run->place = at.loop->place;
            qc_reject(run, "this loop runs more than the limit of %d times", QC_MOST_ITERATIONS);
        } else if (!qc_is(run->terms, holds, 1) || at.varying_passes > QC_MOST_VARYING_PASSES) {
            qc_run_branch(run, holds, varying_pass, &at);
            return;
        } else if (!run_pass(run, &at)) {
            return;
        }
    }
}

/* ---- Channels as lanes ---- */

typedef struct {
    qc_run *run;
    bool found;
} lane_count_search;

/* The corpus names the number of channels, by binding a name to wave_size(). */
static void find_lane_count(qc_expression *expression, void *context) {
    lane_count_search *search = context;
    qc_referent meaning;
    if (expression->kind != QC_EXPRESSION_NAME || !qc_resolve(search->run, expression->name, &meaning) ||
        !meaning.definition)
        return;
    const qc_expression *value = meaning.definition->value;
    search->found |= value->kind == QC_EXPRESSION_CALL && qc_equal(value->call.name, "wave_size");
}

/* The counter of `for (...; i < channels; i += stride)`, which may also have <= or ++. Otherwise NULL. */
static qc_variable *channel_counter(qc_run *run, const qc_statement *loop) {
    const qc_expression *test = loop->while_loop.condition;
    const qc_statement *step = loop->while_loop.step;
    if (test->kind != QC_EXPRESSION_BINARY || test->binary.left->kind != QC_EXPRESSION_NAME ||
        (test->binary.operation != QC_OPERATOR_LESS && test->binary.operation != QC_OPERATOR_LESS_EQUAL))
        return NULL;
    if (!step || step->kind != QC_STATEMENT_ASSIGNMENT || !step->assignment.compound ||
        step->assignment.operation != QC_OPERATOR_PLUS)
        return NULL;
    const qc_expression *stepped = step->assignment.targets.items[0];
    if (stepped->kind != QC_EXPRESSION_NAME || !qc_equal(stepped->name, test->binary.left->name))
        return NULL;
    lane_count_search search = {run, false};
    qc_visit_expression(test->binary.right, find_lane_count, &search);
    return search.found ? qc_find_variable(run->frame, stepped->name) : NULL;
}

/* A lane cannot see what the pass of another channel left in a variable. */
static void forget_assigned(const qc_statement *statement, void *context) {
    qc_run *run = context;
    for (size_t i = 0; statement->kind == QC_STATEMENT_ASSIGNMENT && i < statement->assignment.targets.count;
         i++) {
        qc_expression *root = statement->assignment.targets.items[i];
        while (qc_base_of(root) || root->kind == QC_EXPRESSION_GROUP)
            root = qc_base_of(root) ? *qc_base_of(root) : root->group;
        qc_variable *variable =
            root->kind == QC_EXPRESSION_NAME ? qc_find_variable(run->frame, root->name) : NULL;
        if (!variable)
            continue;
        const char *text = qc_format(run->arena, "'%s' keeps its value from another channel", root->name);
        forget(run, variable, &(qc_value_gap){QC_GAP_EARLY_READ, root->name, text});
    }
}

typedef struct {
    const qc_statement *loop;
    qc_variable *counter;
} channel_loop;

static qc_value channel_pass(qc_run *run, bool taken, const void *context) {
    const channel_loop *at = context;
    if (!taken)
        return nothing;
    qc_value lane = qc_term_value(run, QC_TYPE_UNSIGNED, qc_lane(run->terms));
    lane = qc_convert(run, lane, at->counter->value.type);
    qc_set(run, at->counter, lane);
    qc_run_body(run, &at->loop->while_loop.body);
    bool is_cut = at->counter->value.bits.low != lane.bits.low ||
                  !qc_is(run->terms, run->frame->stopped.value.bits.low, 0);
    if (is_cut && !run->checking)
        qc_give_up(run, "one channel decides whether others run");
    return nothing;
}

/* Whether the counter ever has this lane's number. */
static qc_term is_visited(qc_run *run, int64_t first, int64_t stride, int64_t end) {
    qc_terms *terms = run->terms;
    qc_term lane = qc_lane(terms), visited = qc_constant(terms, 1, 1);
    if (first > 0)
        visited = qc_not(terms, qc_binary_with(terms, QC_BELOW, lane, (uint64_t)first));
    if (end < terms->lanes)
        visited = qc_and(terms, visited, qc_binary_with(terms, QC_BELOW, lane, end < 0 ? 0 : (uint64_t)end));
    if (stride == 1)
        return visited;
    qc_term phase = qc_binary_with(terms, QC_REMAINDER, lane, (uint64_t)stride);
    return qc_and(terms, visited, qc_binary_with(terms, QC_EQUAL, phase, (uint64_t)(first % stride)));
}

static void run_channels(qc_run *run, const qc_statement *loop, qc_variable *counter) {
    qc_expression *test = loop->while_loop.condition;
    const qc_value start = counter->value;
    int64_t first = qc_known(run, start, "the first channel");
    int64_t end = qc_known(run, qc_evaluate_expression(run, test->binary.right), "the number of channels");
    end += test->binary.operation == QC_OPERATOR_LESS_EQUAL;
    qc_evaluate_expression(run, test); /* for its types */
    run_step(run, loop);
    int64_t stride = qc_known(run, counter->value, "the step from one channel to the next") - first;
    if (first < 0 || stride < 1 || end > run->terms->lanes) {
        run->place = loop->place;
        qc_reject(run, "this loop does not stay within the channels");
    }
    if (run->failed)
        return;
    qc_visit_statements(&loop->while_loop.body, forget_assigned, run);
    qc_run_branch(run, is_visited(run, first, stride, end), channel_pass, &(channel_loop){loop, counter});
    qc_visit_statements(&loop->while_loop.body, forget_assigned, run);
    forget_assigned(loop->while_loop.step, run);
}

void qc_run_c_loop(qc_run *run, const qc_statement *loop) {
    const qc_statement *start = loop->while_loop.start;
    qc_variable *declared = NULL;
    if (start) {
        qc_run_statement(run, start);
        declared = start->kind == QC_STATEMENT_DECLARATION ? run->frame->variables : NULL;
    }
    qc_variable *counter = channel_counter(run, loop);
    if (counter)
        run_channels(run, loop, counter);
    else
        unroll(run, (unrolling){.loop = loop});
    clear_break(run);
    if (declared)
        declared->expired = true;
}
