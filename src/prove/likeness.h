/* How alike two instructions are on a fixed set of inputs. It only proposes pairs, which the prover judges.
 */
#ifndef QC_PROVE_LIKENESS_H
#define QC_PROVE_LIKENESS_H

#include "lower/lower.h"

enum { QC_PAIRED_SOURCES = 3 };

/* For each source of an instruction, the number of the input that it gets. */
typedef struct {
    unsigned inputs[QC_PAIRED_SOURCES];
} qc_source_order;

/* What a lane of an instruction takes and gives. */
typedef struct {
    unsigned source_count, source_words[QC_PAIRED_SOURCES];
    unsigned input_words; /* of the widest source. A narrower one takes the low word of its input */
    qc_type sources[QC_PAIRED_SOURCES], result; /* a result of one bit may be a lane mask's */
    bool gives_mask, reads_flag, writes_flag, reads_modifier;
} qc_lane_operands;

/* An instruction, with its results on the inputs in each order that has been asked for. */
typedef struct qc_specimen qc_specimen;

/* NULL unless the corrected reading computes one value in each lane, from up to three sources and a flag. */
qc_specimen *qc_specimen_new(qc_arena *arena, const qc_subject *subject);
const qc_subject *qc_specimen_subject(const qc_specimen *specimen);
const qc_lane_operands *qc_specimen_shape(const qc_specimen *specimen);

/* From 0 to 1: the share of the different results of `wanted` that `other` also gives, in the order of its
 * sources that suits it best. It is negative if their operands do not fit each other. */
double qc_likeness(qc_specimen *wanted, qc_specimen *other, qc_source_order *order);

#endif
