/* The types and values that number and type tokens spell. */
#ifndef QC_PARSE_LITERAL_H
#define QC_PARSE_LITERAL_H

#include "parse/token.h"

/* Each returns NULL, or what is wrong with the token. */

/* Fills in number.spelling, number.type and number.words from an integer or float token. */
const char *qc_read_number(qc_arena *arena, const qc_token *token, qc_expression *number);
/* `spelling` is the text of a type token. */
const char *qc_read_type(qc_arena *arena, const char *spelling, qc_type *type);

#endif
