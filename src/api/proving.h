/* What the public calls that prove things share. */
#ifndef QC_API_PROVING_H
#define QC_API_PROVING_H

#include "api/session.h"
#include "qcode/prove.h"
#include "record/verdict.h"

qc_proof_verdict qc_public_verdict(qc_verdict_kind kind);
/* Reads an option's `timeout`. */
bool qc_take_timeout(double seconds, unsigned *milliseconds, qc_diagnostics *diagnostics);
/* The solver keeps its thread for as long as a question takes. So the work gets one of its own, and the
 * caller's is free to run the poll. Returns as a qc_call does. */
bool qc_prove_on_thread(qc_session *session, void (*work)(void *context), void *context);

#endif
