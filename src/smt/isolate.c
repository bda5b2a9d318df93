/* Solving in a child process. The answer comes back as its own bytes, then its model's values, its model's
 * bytes and its reason. */
#include <string.h>

#include "base/pool.h"
#include "smt/solve.h"

typedef struct {
    const qc_terms *terms;
    qc_term condition;
    qc_solve_options options;
} task;

static void solve_task(void *context, size_t item, qc_text *out) {
    (void)item;
    const task *given = context;
    qc_answer answer = qc_solve(out->arena, given->terms, given->condition, given->options);
    qc_text_add_bytes(out, &answer, sizeof answer);
    if (answer.model.values.count)
        qc_text_add_bytes(out, answer.model.values.items, answer.model.values.count * sizeof(qc_model_value));
    if (answer.model.bytes.count)
        qc_text_add_bytes(out, answer.model.bytes.items, answer.model.bytes.count * sizeof(qc_model_byte));
    if (answer.reason)
        qc_text_add(out, answer.reason);
}

qc_answer qc_solve_isolated(qc_arena *arena, const qc_terms *terms, qc_term condition,
                            qc_solve_options options, size_t memory) {
    task given = {terms, condition, options};
    given.options.milliseconds = 0;
    const qc_pool pool = {1, options.milliseconds, memory, solve_task, NULL, &given};
    const qc_pool_result *result = qc_pool_run(arena, &pool, 1);
    qc_answer answer = {.finding = QC_UNDECIDED, .reason = result->reason};
    if (result->status != QC_POOL_DONE)
        return answer;
    memcpy(&answer, result->bytes, sizeof answer);
    qc_model *model = &answer.model;
    const char *values = result->bytes + sizeof answer;
    const char *bytes = values + model->values.count * sizeof(qc_model_value);
    const char *reason = bytes + model->bytes.count * sizeof(qc_model_byte);
    model->values.items = qc_copy(arena, values, (size_t)(bytes - values));
    model->values.capacity = model->values.count;
    model->bytes.items = qc_copy(arena, bytes, (size_t)(reason - bytes));
    model->bytes.capacity = model->bytes.count;
    answer.reason = answer.reason ? reason : NULL;
    return answer;
}
