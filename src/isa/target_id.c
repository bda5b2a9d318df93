#include "isa/target_id.h"

#include <string.h>

static bool read_setting(const char *word, const char *feature, qc_feature_setting *setting) {
    const char *sign = qc_starts_with(word, feature) ? word + strlen(feature) : "";
    if (*setting != QC_FEATURE_ANY || (!qc_equal(sign, "+") && !qc_equal(sign, "-")))
        return false;
    *setting = *sign == '+' ? QC_FEATURE_ON : QC_FEATURE_OFF;
    return true;
}

const char *qc_split_target_id(qc_arena *arena, const char *name, qc_target_features *features) {
    qc_strings parts = qc_split(arena, qc_lower_case(arena, name), ":");
    qc_target_features found = {0};
    *features = found;
    if (parts.count < 2)
        return name;
    for (size_t i = 1; i < parts.count; i++)
        if (!read_setting(parts.items[i], "sramecc", &found.sramecc) &&
            !read_setting(parts.items[i], "xnack", &found.xnack))
            return name;
    *features = found;
    return qc_substring(arena, name, strcspn(name, ":"));
}
