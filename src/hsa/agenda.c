#include "hsa/agenda.h"

static qc_hsa_work *take_ready(qc_hsa_agenda *agenda, qc_hsa_watch *watch) {
    pthread_mutex_lock(&agenda->lock);
    qc_hsa_work **link = &agenda->first;
    while (*link && !(*link)->is_ready(*link, watch))
        link = &(*link)->next;
    qc_hsa_work *work = *link;
    if (work)
        *link = work->next;
    if (!*link)
        agenda->end = link;
    pthread_mutex_unlock(&agenda->lock);
    return work;
}

static void *serve(void *context) {
    qc_hsa_agenda *agenda = context;
    for (;;) {
        qc_hsa_watch watch = qc_hsa_start_watch();
        qc_hsa_look(&watch, agenda->changed);
        qc_hsa_work *work = take_ready(agenda, &watch);
        if (work)
            work->perform(work);
        else
            qc_hsa_sleep(&watch, UINT64_MAX);
    }
    return NULL;
}

static bool start(qc_hsa_agenda *agenda) {
    if (!agenda->changed.handle && hsa_signal_create(0, 0, NULL, &agenda->changed) != HSA_STATUS_SUCCESS)
        return false;
    pthread_t thread;
    if (!qc_hsa_start_thread(&thread, serve, agenda))
        return false;
    pthread_detach(thread);
    agenda->end = &agenda->first;
    return true;
}

bool qc_hsa_add_work(qc_hsa_agenda *agenda, qc_hsa_work *work) {
    pthread_mutex_lock(&agenda->lock);
    bool has_thread = agenda->end || start(agenda);
    if (has_thread) {
        work->next = NULL;
        *agenda->end = work;
        agenda->end = &work->next;
    }
    pthread_mutex_unlock(&agenda->lock);
    if (has_thread)
        hsa_signal_add_relaxed(agenda->changed, 1);
    return has_thread;
}
