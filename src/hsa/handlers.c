/* The program's functions that wait for a signal. They run one at a time, on a thread of their own. */
#include <stdlib.h>

#include "hsa/agenda.h"

typedef struct {
    qc_hsa_work work;
    hsa_signal_t signal;
    hsa_signal_condition_t condition;
    hsa_signal_value_t other, seen;
    hsa_amd_signal_handler function;
    void *argument;
} handler_call;

static qc_hsa_agenda handlers;

static bool is_due(qc_hsa_work *work, qc_hsa_watch *watch) {
    handler_call *call = (handler_call *)work;
    call->seen = qc_hsa_look(watch, call->signal);
    return qc_hsa_satisfies(call->seen, call->condition, call->other);
}

static void release(handler_call *call) {
    hsa_signal_destroy(call->signal);
    free(call);
}

static void make_call(qc_hsa_work *work) {
    handler_call *call = (handler_call *)work;
    bool goes_on = call->function(call->seen, call->argument);
    if (goes_on)
        qc_hsa_add_work(&handlers, work);
    else
        release(call);
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t signal, hsa_signal_condition_t cond,
                                          hsa_signal_value_t value, hsa_amd_signal_handler handler,
                                          void *arg) {
    if (!signal.handle || !handler)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    handler_call *call = malloc(sizeof *call);
    if (!call)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    *call = (handler_call){.work = {is_due, make_call, NULL},
                           .signal = signal,
                           .condition = cond,
                           .other = value,
                           .function = handler,
                           .argument = arg};
    qc_hsa_hold_signal(signal);
    if (qc_hsa_add_work(&handlers, &call->work))
        return HSA_STATUS_SUCCESS;
    release(call);
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}
