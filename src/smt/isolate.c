/* Solving in a child process. */
#include "base/pack.h"
#include "base/pool.h"
#include "smt/solve.h"

typedef struct {
    const qc_terms *terms;
    qc_term condition;
    qc_solve_options options;
} task;

static void pack_value(qc_packer *packer, qc_model_value *value) {
    QC_PACK(packer, *value);
}

static void pack_byte(qc_packer *packer, qc_model_byte *byte) {
    QC_PACK(packer, *byte);
}

static void pack_answer(qc_packer *packer, qc_answer *answer) {
    QC_PACK(packer, answer->finding);
    qc_pack_string(packer, &answer->reason);
    QC_PACK(packer, answer->model.lane);
    QC_PACK_LIST(packer, &answer->model.values, pack_value);
    QC_PACK_LIST(packer, &answer->model.bytes, pack_byte);
}

static void solve_task(void *context, size_t item, qc_text *out) {
    (void)item;
    const task *given = context;
    qc_answer answer = qc_solve(out->arena, given->terms, given->condition, given->options);
    qc_packer packer = qc_packer_to(out);
    pack_answer(&packer, &answer);
}

qc_answer qc_solve_isolated(qc_arena *arena, const qc_terms *terms, qc_term condition,
                            qc_solve_options options, size_t memory) {
    task given = {terms, condition, options};
    given.options.milliseconds = 0;
    const qc_pool pool = {1, options.milliseconds, memory, solve_task, .context = &given};
    const qc_pool_result *result = qc_pool_run(arena, &pool, 1);
    qc_answer answer = {.finding = QC_UNDECIDED, .reason = result->reason};
    if (result->status == QC_POOL_DONE) {
        qc_packer packer = qc_packer_from(arena, result->bytes, result->length);
        pack_answer(&packer, &answer);
    }
    return answer;
}
