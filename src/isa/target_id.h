/* A GPU's name with its features, as clang's --offload-arch takes it: "gfx942:sramecc+:xnack-". */
#ifndef QC_ISA_TARGET_ID_H
#define QC_ISA_TARGET_ID_H

#include "base/text.h"

typedef enum { QC_FEATURE_ANY, QC_FEATURE_OFF, QC_FEATURE_ON } qc_feature_setting;

typedef struct {
    qc_feature_setting sramecc, xnack;
} qc_target_features;

/* Returns the name without its features. Any other text is returned as it is, and has none. */
const char *qc_split_target_id(qc_arena *arena, const char *name, qc_target_features *features);

#endif
