/* Most checks say that a float result is no NaN. Arithmetic passes a NaN on, so only the last result of a
 * chain is tested, and results in vectors of singles are tested two at a time. */
#include "emu/jit/checks.h"

#include "codegen/reals.h"

typedef enum {
    UNCHECKED,
    CHECKED,
    IMPLIED /* it has a check, but so has a result that it goes into */
} nan_check;

struct qc_checks {
    qc_emitter *emitter;
    qc_term active;
    bool shares_floats;
    nan_check *nans;      /* by handle */
    qc_term_list singles; /* the open checks for NaNs in vectors of singles */
    qc_llvm others;       /* an i64 that is not 0 if any other open check is set; or NULL */
    qc_llvm in_all_lanes; /* an i1 that is set if an open check that is a scalar is; or NULL */
    qc_llvm differences;  /* a host vector of words that must be 0; or NULL */
    /* In a strip, or folded into one vector. For elements of 32 and of 64 bits, whose masks are costly to
     * mix: */
    qc_llvm failing[2];  /* the lanes where a check is set; or NULL */
    qc_llvm unpaired[2]; /* a result that is to be tested for NaNs together with the next; or NULL */
};

static qc_term nan_tested_by(const qc_terms *terms, qc_term check) {
    const qc_node *node = qc_node_of(terms, check);
    return node->operation == QC_FLOAT_IS_NAN ? node->operands[0] : QC_NO_TERM;
}

/* A term that is a NaN exactly when this one is. */
static qc_term without_sign_change(const qc_terms *terms, qc_term term) {
    const qc_node *node = qc_node_of(terms, term);
    uint64_t sign = (uint64_t)1 << (node->width - 1);
    return node->operation == QC_XOR && qc_is(terms, node->operands[1], sign) ? node->operands[0] : term;
}

/* The check of a varying result counts only in the active lanes, so it implies nothing of a uniform operand.
 */
static void mark_implied(const qc_terms *terms, nan_check *nans) {
    for (qc_term term = 1; term < terms->nodes.count; term++) {
        const qc_node *node = qc_node_of(terms, term);
        if (nans[term] == UNCHECKED || !qc_has_flag(node->operation, QC_PASSES_NAN))
            continue;
        unsigned floats =
            qc_operations[node->operation].operand_count - 1; /* the last is the rounding mode */
        for (unsigned i = 0; i < floats; i++) {
            qc_term operand = without_sign_change(terms, node->operands[i]);
            if (nans[operand] == CHECKED && qc_is_varying(terms, operand) == node->varying)
                nans[operand] = IMPLIED;
        }
    }
}

qc_checks *qc_checks_new(qc_emitter *emitter, qc_term_list all, qc_term active, bool shares_floats) {
    const qc_terms *terms = emitter->terms;
    qc_checks *self = QC_NEW(emitter->arena, qc_checks);
    *self = (qc_checks){.emitter = emitter,
                        .active = active,
                        .shares_floats = shares_floats,
                        .nans = QC_NEW_ARRAY(emitter->arena, nan_check, terms->nodes.count)};
    for (size_t i = 0; i < all.count; i++) {
        qc_term tested = nan_tested_by(terms, all.items[i]);
        if (tested)
            self->nans[tested] = CHECKED;
    }
    mark_implied(terms, self->nans);
    return self;
}

static qc_llvm failing_lanes(const qc_checks *self, qc_term check) {
    qc_emitter *emitter = self->emitter;
    qc_llvm lanes = qc_mask_of(emitter, check);
    if (!qc_is_varying(emitter->terms, check))
        return lanes;
    return qc_apply(emitter->unit, LLVMAnd, lanes, qc_mask_of(emitter, self->active));
}

static bool compares_doubles(const qc_terms *terms, qc_term condition) {
    const qc_node *node = qc_node_of(terms, condition);
    while (node->width == 1 && node->operands[0] && node->operation != QC_LANE_BIT)
        node = qc_node_of(terms, node->operands[0]);
    return node->width == 64;
}

static void fail_in_strip(qc_checks *self, bool is_double, qc_llvm condition) {
    qc_unit *unit = self->emitter->unit;
    condition = qc_spread(unit, condition, self->emitter->span.count);
    self->failing[is_double] = qc_either(unit, self->failing[is_double], condition);
}

static void test_for_nans_in_strip(qc_checks *self, qc_llvm bits, unsigned width) {
    qc_unit *unit = self->emitter->unit;
    bool is_double = width == 64;
    qc_llvm reals = qc_cast(unit, LLVMBitCast, bits, qc_real_type(unit, width));
    qc_llvm other = self->unpaired[is_double];
    self->unpaired[is_double] = other ? NULL : reals;
    if (other)
        fail_in_strip(self, is_double, qc_real_compare(unit, LLVMRealUNO, other, reals));
}

qc_llvm qc_failing_in_strip(qc_checks *self) {
    qc_unit *unit = self->emitter->unit;
    qc_llvm lanes = NULL;
    for (unsigned i = 0; i < QC_COUNT(self->failing); i++) {
        qc_llvm last = self->unpaired[i];
        if (last)
            fail_in_strip(self, i, qc_real_compare(unit, LLVMRealUNO, last, last));
        if (self->failing[i])
            lanes = qc_either(unit, lanes, qc_fit(unit, qc_pack_bits(unit, self->failing[i]), unit->i64));
    }
    return lanes;
}

/* Takes a check that two vectors of words differ, as a shape has. Returns false for any other. */
static bool note_difference(qc_checks *self, qc_term check) {
    qc_emitter *emitter = self->emitter;
    qc_unit *unit = emitter->unit;
    const qc_node *node = qc_node_of(emitter->terms, check),
                  *test = qc_node_of(emitter->terms, node->operands[0]);
    if (node->operation != QC_NOT || test->operation != QC_EQUAL ||
        qc_width(emitter->terms, test->operands[0]) != 32)
        return false;
    qc_llvm first = qc_value_of(emitter, test->operands[0]);
    qc_llvm bits = qc_apply(unit, LLVMXor, first, qc_value_of(emitter, test->operands[1]));
    for (unsigned lane = 0; lane < qc_lanes_of(bits); lane += unit->cpu->lanes)
        self->differences = qc_either(unit, self->differences, qc_slice(unit, bits, lane, unit->cpu->lanes));
    return qc_lanes_of(bits) != 0;
}

/* Where it does not matter which lane fails, the host vectors are folded into one, and no mask is packed. */
static void fail_in_any_lane(qc_checks *self, qc_term check) {
    qc_unit *unit = self->emitter->unit;
    if (note_difference(self, check))
        return;
    qc_llvm condition = qc_value_of(self->emitter, check);
    if (!qc_lanes_of(condition)) {
        self->in_all_lanes = qc_either(unit, self->in_all_lanes, condition);
        return;
    }
    bool is_double = compares_doubles(self->emitter->terms, check);
    for (unsigned first = 0, step = unit->cpu->lanes >> is_double; first < qc_lanes_of(condition);
         first += step)
        self->failing[is_double] =
            qc_either(unit, self->failing[is_double], qc_slice(unit, condition, first, step));
}

void qc_add_check(qc_checks *self, qc_term check) {
    qc_emitter *emitter = self->emitter;
    qc_term tested = nan_tested_by(emitter->terms, check);
    if (tested) {
        qc_value_of(emitter, tested);
        qc_llvm raw = emitter->emitted[tested].raw;
        /* The check makes sure that it is no NaN, so it need not be made the default NaN. */
        if (!self->shares_floats)
            qc_bind(emitter, tested, raw);
        if (self->nans[tested] == IMPLIED)
            return;
        unsigned width = qc_width(emitter->terms, tested);
        if (emitter->span.first && width > 16 && qc_lanes_of(raw)) {
            test_for_nans_in_strip(self, raw, width);
            return;
        }
        if (width == 32 && qc_lanes_of(raw)) {
            QC_PUSH(emitter->arena, &self->singles, check);
            return;
        }
    }
    if (emitter->span.first)
        fail_in_strip(self, compares_doubles(emitter->terms, check), qc_value_of(emitter, check));
    else if (qc_is(emitter->terms, self->active, 1) || !qc_is_varying(emitter->terms, check))
        fail_in_any_lane(self, check);
    else
        self->others = qc_either(emitter->unit, self->others, failing_lanes(self, check));
}

bool qc_has_open_checks(const qc_checks *self) {
    return self->others || self->singles.count || self->in_all_lanes || self->differences ||
           self->failing[0] || self->failing[1];
}

static qc_llvm open_single(const qc_checks *self, size_t number) {
    const qc_emitter *emitter = self->emitter;
    qc_llvm bits = emitter->emitted[nan_tested_by(emitter->terms, self->singles.items[number])].raw;
    return qc_cast(emitter->unit, LLVMBitCast, bits, qc_real_type(emitter->unit, 32));
}

/* Where it does not matter which lane fails, a comparison looks at the two halves of one result. */
static void fold_singles(qc_checks *self) {
    qc_unit *unit = self->emitter->unit;
    unsigned half = self->emitter->terms->lanes / 2, step = unit->cpu->lanes;
    for (size_t i = 0; i < self->singles.count; i++)
        for (unsigned first = 0; first < half; first += step) {
            qc_llvm reals = open_single(self, i);
            qc_llvm low = qc_slice(unit, reals, first, step),
                    high = qc_slice(unit, reals, half + first, step);
            self->failing[0] =
                qc_either(unit, self->failing[0], qc_real_compare(unit, LLVMRealUNO, low, high));
        }
}

/* Otherwise it looks at two results. Inactive lanes often have NaNs, since their arithmetic goes on. */
static void mask_singles(qc_checks *self) {
    qc_unit *unit = self->emitter->unit;
    qc_llvm found = NULL;
    for (size_t i = 0; i < self->singles.count; i += 2) {
        qc_llvm other = open_single(self, i + 1 < self->singles.count ? i + 1 : i);
        found = qc_either(unit, found, qc_real_compare(unit, LLVMRealUNO, open_single(self, i), other));
    }
    qc_llvm lanes = qc_fit(unit, qc_pack_bits(unit, found), unit->i64);
    self->others = qc_either(unit, self->others,
                             qc_apply(unit, LLVMAnd, lanes, qc_mask_of(self->emitter, self->active)));
}

void qc_test_scalar_checks(qc_checks *self, qc_label retry) {
    qc_unit *unit = self->emitter->unit;
    if (self->in_all_lanes)
        qc_require(unit, qc_test_with(unit, LLVMIntEQ, self->in_all_lanes, 0), retry);
    self->in_all_lanes = NULL;
}

void qc_test_checks(qc_checks *self, qc_label retry) {
    qc_unit *unit = self->emitter->unit;
    if (qc_is(self->emitter->terms, self->active, 1))
        fold_singles(self);
    else if (self->singles.count)
        mask_singles(self);
    if (self->differences)
        self->in_all_lanes = qc_either(unit, self->in_all_lanes,
                                       qc_any(unit, qc_test_with(unit, LLVMIntNE, self->differences, 0)));
    for (unsigned i = 0; i < QC_COUNT(self->failing); i++) {
        if (self->failing[i])
            self->in_all_lanes = qc_either(unit, self->in_all_lanes, qc_any(unit, self->failing[i]));
        self->failing[i] = NULL;
    }
    qc_test_scalar_checks(self, retry);
    if (self->others)
        qc_require(unit, qc_test_with(unit, LLVMIntEQ, self->others, 0), retry);
    self->others = self->differences = NULL;
    self->singles.count = 0;
}
