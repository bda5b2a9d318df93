/* qcode's own structures as JSON values. */
#ifndef QC_EVAL_JSON_H
#define QC_EVAL_JSON_H

#include <jansson.h>

#include "ast/view.h"
#include "eval/state.h"

/* A JSON string of text that may not be UTF-8, such as a file name; or null for NULL. */
json_t *qc_json_text(const char *text);
/* Adds a member, unless its text is NULL. */
void qc_json_put_text(json_t *object, const char *key, const char *text);
json_t *qc_json_strings(const qc_strings *list);
json_t *qc_json_values(const qc_named_values *values);
json_t *qc_json_diagnostics(const qc_diagnostics *diagnostics);
/* A node and all below it, as `qcode ast --json` has it. */
json_t *qc_json_view(const qc_view *view);

#endif
