/* The part that each location of qcode/wave.h plays. */
#include <strings.h>

#include "isa/instance.h"
#include "lower/amd/amd.h"

static const unsigned roles_of[QC_LOCATION_COUNT] = {
    [QC_AT_S0] = QC_ROLE_PASSED | QC_ROLE_WRITABLE,
    [QC_AT_S1] = QC_ROLE_PASSED | QC_ROLE_WRITABLE,
    [QC_AT_S2] = QC_ROLE_PASSED | QC_ROLE_WRITABLE,
    [QC_AT_D0] = QC_ROLE_PASSED | QC_ROLE_WRITABLE,
    [QC_AT_VCC] = QC_ROLE_MASK | QC_ROLE_SCALAR | QC_ROLE_WRITABLE,
    [QC_AT_SBASE] = QC_ROLE_SCALAR,
    [QC_AT_SOFFSET] = QC_ROLE_SCALAR,
    [QC_AT_EXEC] = QC_ROLE_LANE_SWITCH,
    [QC_AT_PC] = QC_ROLE_COUNTER,
    [QC_AT_OMOD] = QC_ROLE_MODIFIER | QC_ROLE_SHAPES_STEPS,
    [QC_AT_CLAMP] = QC_ROLE_MODIFIER | QC_ROLE_SHAPES_STEPS,
    [QC_AT_ABS] = QC_ROLE_MODIFIER,
    [QC_AT_NEG] = QC_ROLE_MODIFIER,
    [QC_AT_NEG_HI] = QC_ROLE_MODIFIER,
    [QC_AT_OPSEL] = QC_ROLE_MODIFIER,
    [QC_AT_OPSEL_HI] = QC_ROLE_MODIFIER,
    [QC_AT_EXTENSION] = QC_ROLE_MODIFIER,
    [QC_AT_DPP_CTRL] = QC_ROLE_MODIFIER,
    [QC_AT_ROW_MASK] = QC_ROLE_MODIFIER,
    [QC_AT_BANK_MASK] = QC_ROLE_MODIFIER,
    [QC_AT_BOUND_CTRL] = QC_ROLE_MODIFIER,
    [QC_AT_FI] = QC_ROLE_MODIFIER,
    [QC_AT_SRC0_SEL] = QC_ROLE_MODIFIER,
    [QC_AT_SRC1_SEL] = QC_ROLE_MODIFIER,
    [QC_AT_SEXT] = QC_ROLE_MODIFIER,
    [QC_AT_DST_SEL] = QC_ROLE_MODIFIER,
    [QC_AT_DST_UNUSED] = QC_ROLE_MODIFIER,
    [QC_AT_CBSZ] = QC_ROLE_MODIFIER,
    [QC_AT_ABID] = QC_ROLE_MODIFIER,
    [QC_AT_BLGP] = QC_ROLE_MODIFIER,
    [QC_AT_TO_LDS] = QC_ROLE_MODIFIER,
    [QC_AT_GDS] = QC_ROLE_MODIFIER,
};

_Static_assert(QC_AT_S0 == 0 && (int)QC_RESULT_OPERAND == QC_MOST_SOURCES, "a call's operands come first");

const char qc_result_places[] = "D0, VCC, SCC, EXEC or MEM";

bool qc_has_role(qc_location location, unsigned roles) {
    return location < QC_LOCATION_COUNT && (roles_of[location] & roles);
}

bool qc_is_modifier(qc_location location) {
    return qc_has_role(location, QC_ROLE_MODIFIER);
}

const qc_entry_operand *qc_declared_operand(const qc_subject *subject, qc_location location) {
    static const qc_location sources[] = {QC_AT_S0, QC_AT_S1, QC_AT_S2, QC_AT_DATA};
    for (size_t i = 0; subject->entry && i < QC_COUNT(sources); i++)
        if (location == sources[i])
            return qc_nth_operand(subject->entry, QC_OPERAND_SOURCE, i);
    return subject->entry && location == QC_RESULT_OPERAND
               ? qc_nth_operand(subject->entry, QC_OPERAND_RESULT, 0)
               : NULL;
}

qc_type qc_declared_type(const qc_subject *subject, qc_location location) {
    const qc_entry_operand *operand = qc_declared_operand(subject, location);
    return operand ? operand->type : (qc_type){0};
}

bool qc_is_number_of(qc_location location, qc_location *operand) {
#define NUMBER_CASE(name, member)                                                                            \
    case QC_AT_##name##_NUMBER: *operand = QC_AT_##name; return true;
    switch (location) {
        QC_OPERANDS(NUMBER_CASE)
    default: return false;
    }
}

/* The text has one VCC, but an instruction may read one pair of registers and write another. */
qc_location qc_written_as(qc_location location) {
    return location == QC_AT_VCC ? QC_AT_VCC_OUT : location;
}

uint32_t qc_default_of(qc_run *run, qc_location field) {
    if (field == QC_AT_OPSEL_HI)
        return (uint32_t)qc_known(run, qc_setting(run, "DEFAULT_OPSEL_HI"), "a default");
    return qc_locations[field].initial;
}

const char *qc_result_named(const char *name) {
    static const char *const results[] = {"D0", "D1", "SCC", "VCC", "EXEC"};
    for (size_t i = 0; i < QC_COUNT(results); i++)
        if (strcasecmp(name, results[i]) == 0)
            return results[i];
    return NULL;
}
