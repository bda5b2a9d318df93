/* Runs one instruction on given values, in one lane, as `qcode eval` does.
 *
 *     qc_session *session = qc_session_new();
 *     const qc_isa *isa = qc_open_isa(session, "core-rdna4", NULL);
 *     const qc_subject *fma = qc_open_instruction(session, isa, "V_FMA_F32");
 *     qc_eval_input inputs[] = {{"S0", "1.5", 0}, {"S1", "2.0", 0}, {"S2", NULL, 0x3e800000}};
 *     const qc_evaluation *result = qc_eval(session, fma, inputs, 3, 0);
 *     if (result)
 *         printf("%s = %s\n", result->outputs[0].name, result->outputs[0].hex);
 *     qc_session_free(session);
 *
 * It prints:
 *
 *     D0 = 0x40500000
 *
 * docs/commands.md lists the names. A subject is lowered once, so further values cost only their own run. */
#ifndef QCODE_EVAL_H
#define QCODE_EVAL_H

#include "qcode/isa.h"
#include "qcode/wave.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const char *name; /* such as "S0", "S1[7]", "VCC", "MODE" or "MEM[0x100]" */
    const char *text; /* its value, as on the command line: "1.5", "-1", "0x3f800000"; or NULL */
    uint64_t bits;    /* its value, if there is no text */
} qc_eval_input;

typedef struct {
    const char *name;
    const char *hex;  /* the whole value, with a digit for every four bits */
    const char *type; /* of its elements, such as "f32", or "b32" for any integer; or "" */
    uint64_t bits;    /* its lowest 64 bits */
} qc_eval_output;

typedef struct {
    const qc_eval_output *outputs; /* all that the instruction writes, and whatever else has changed */
    uint32_t output_count;
    qc_status status; /* QC_DONE, or an event such as QC_END_PROGRAM */
    qc_level support;
    qc_evidence evidence; /* with these modifiers */
} qc_evaluation;

/* `flags` is 0 or QC_AS_PRINTED. Where the result is undefined, the call fails with QC_NO_VALUE. */
QC_PUBLIC const qc_evaluation *qc_eval(qc_session *session, const qc_subject *subject,
                                       const qc_eval_input *inputs, uint32_t input_count, uint32_t flags);

/* What `qcode list` says of an instruction. */
typedef struct {
    qc_level level;
    qc_evidence evidence;
    const char *reason;          /* why the level is QC_LEVEL_NONE; or NULL */
    const char *evidence_reason; /* why the evidence is below QC_EVIDENCE_PRINTED; or NULL */
} qc_support;

/* `flags` is 0 or QC_AS_PRINTED. */
QC_PUBLIC const qc_support *qc_find_support(qc_session *session, const qc_subject *subject, uint32_t flags);
/* The word that the command line uses, such as "measured". NULL for a number that is no level. */
QC_PUBLIC const char *qc_evidence_name(qc_evidence evidence);

#ifdef __cplusplus
}
#endif

#endif
