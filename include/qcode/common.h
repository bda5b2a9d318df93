/* What all parts of the C API share. qcode/qcode.h includes every part, and docs/api.md is the guide. */
#ifndef QCODE_COMMON_H
#define QCODE_COMMON_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define QC_PUBLIC __attribute__((visibility("default")))

typedef enum {
    QC_OK,
    QC_REFUSED, /* the error's text says why. Nothing was run, unless memory ran out or qcode itself failed */
    QC_FAULTED, /* see qc_gpu_fault. What was stored before the fault stays stored */
    QC_ENDED,   /* the stepped wave has finished */
    QC_CANCELLED, /* by a cancel, a poll or a hook. What was stored until then stays stored */
    QC_NO_VALUE   /* the instruction has no defined result on these inputs */
} qc_result;

/* How qcode knows what an instruction does, from the weakest: see docs/evidence.md. */
typedef enum {
    QC_EVIDENCE_ASSUMED,  /* some part of it is a guess, or was measured only on another family's card */
    QC_EVIDENCE_INFERRED, /* some part of it follows from another manual, a compiler or a like instruction */
    QC_EVIDENCE_PRINTED,  /* its manual says so, in pseudocode or in prose */
    QC_EVIDENCE_MEASURED  /* it follows captures from a card of its own family */
} qc_evidence;

/* A long call runs this on the caller's own thread, about 20 times a second. A result other than 0 cancels
 * the call. It may not use the session or the GPU that runs it. */
typedef int qc_poll(void *context);

/* The library's version, such as "0.1.0". */
QC_PUBLIC const char *qc_version(void);

#ifdef __cplusplus
}
#endif

#endif
