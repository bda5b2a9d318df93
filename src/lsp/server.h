/* The language server, as a function from a message to the messages that answer it. */
#ifndef QC_LSP_SERVER_H
#define QC_LSP_SERVER_H

#include <jansson.h>

#include "report/isa_set.h"

typedef struct qc_server qc_server;

/* `chosen` is the ISA of documents that name none, or NULL. */
qc_server *qc_server_new(qc_isa_set *isas, qc_lazy_isa *chosen);
void qc_server_free(qc_server *server);

/* Each returns an array of messages. No bytes stop the server but those of `exit`. */
json_t *qc_server_handle(qc_server *server, const char *bytes, size_t size);
json_t *qc_server_refuse(const char *problem);

bool qc_server_was_shut_down(const qc_server *server);
bool qc_server_has_exited(const qc_server *server);

#endif
