/* The engine that the others are tested against. An interpreter keeps values between its steps, so each
 * worker has its own. */
#include "emu/observer.h"

qc_status qc_perform_interpreted(qc_worker *worker, qc_variant *variant, qc_wave *wave,
                                 const qc_instruction *instruction) {
    while (worker->interpreters.count <= variant->number)
        QC_PUSH(worker->arena, &worker->interpreters, NULL);
    qc_interpreter **interpreter = &worker->interpreters.items[variant->number];
    if (!*interpreter)
        *interpreter = qc_interpreter_new(worker->arena, &variant->lowered->program);
    worker->tier = QC_TIER_INTERPRETER;
    return qc_interpret(*interpreter, wave, instruction);
}

static qc_status run(qc_worker *worker, qc_wave *wave, uint64_t until) {
    qc_status status = QC_DONE;
    qc_observer *observer = worker->observer;
    while (status == QC_DONE && wave->clock < until) {
        if (observer && qc_is_cancelled(worker->interrupt))
            break;
        uint64_t address = wave->pc;
        const qc_site *site = qc_fetch(worker->code, address, wave->mode);
        status = observer ? observer->step(observer, worker, wave, site)
                          : qc_step(worker, wave, site, qc_perform_interpreted);
        if (qc_ends_turn(worker, wave, address))
            break;
    }
    return status;
}

const qc_wave_engine qc_reference_engine = {.name = "interp", .run = run};
