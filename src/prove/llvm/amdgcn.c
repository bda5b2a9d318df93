/* The intrinsics of the AMDGPU usage guide. Most are defined as an instruction, so they take their meaning
 * from the ISA's own. What is validated is then all that LLVM does around them. */
#include <string.h>

#include "lower/lower.h"
#include "prove/llvm/lowering.h"

/* ---- Instructions as functions ---- */

typedef struct {
    const char *names; /* between spaces. The first that the ISA has counts */
    qc_lower_options options;
    qc_term operands[QC_AT_D0 + 1]; /* S0, S1, S2 and the old D0. QC_NO_TERM is 0 */
    qc_term exec;                   /* or QC_NO_TERM for all lanes */
} application;

static qc_term word_of(qc_terms *terms, qc_term value, unsigned word) {
    if (!value || word > 1)
        return qc_constant(terms, 32, 0);
    return qc_extract(terms, qc_resize(terms, value, 64, false), 32 * word, 32);
}

static qc_term bind_input(qc_terms *terms, qc_term original, const qc_node *node, void *context) {
    (void)original;
    const application *call = context;
    if (node->operation != QC_INPUT)
        return QC_NO_TERM;
    qc_location location = qc_input_location(node);
    if (location <= QC_AT_D0)
        return word_of(terms, call->operands[location], qc_input_word(node));
    if (location == QC_AT_EXEC && call->exec)
        return word_of(terms, call->exec, qc_input_word(node));
    return qc_constant(terms, node->width, location == QC_AT_EXEC ? UINT64_MAX : 0);
}

static const qc_lowered *lower_instruction(qc_ll_lowering *self, application *call) {
    const qc_isa *isa = self->entry->isa;
    qc_strings names = qc_split(self->arena, call->names, " ");
    call->options.lanes = self->terms->lanes;
    call->options.default_modifiers = true;
    qc_fix(&call->options, QC_AT_MODE, self->entry->mode);
    for (size_t i = 0; i < names.count; i++) {
        const qc_entry *entry = qc_isa_find(isa, names.items[i]);
        if (!entry)
            continue;
        const qc_lowered *lowered =
            qc_lower_subject(self->arena, qc_subject_of(self->arena, isa, entry), &call->options, NULL);
        const char *reason;
        qc_level support = qc_support_of(lowered, &reason);
        if (support == QC_LEVEL_APPROXIMATE)
            qc_ll_assume(self, qc_ll_approximation(self->arena, entry->name));
        if (support >= QC_LEVEL_APPROXIMATE && !lowered->program.accesses.count)
            return lowered;
    }
    return NULL;
}

/* What the instruction leaves in D0. */
static qc_term apply(qc_ll_lowering *self, const qc_ll_step *step, application call, unsigned width) {
    qc_terms *terms = self->terms;
    qc_term words[] = {word_of(terms, call.operands[QC_AT_D0], 0),
                       word_of(terms, call.operands[QC_AT_D0], 1)};
    const qc_lowered *lowered = lower_instruction(self, &call);
    if (!lowered)
        qc_ll_refuse(self, "the intrinsic llvm.%s, with these types on this GPU", step->name);
    for (size_t i = 0; lowered && i < lowered->program.writes.count; i++) {
        const qc_write *write = &lowered->program.writes.items[i];
        if (write->location != QC_AT_D0 || write->word > 1)
            continue;
        qc_term roots[] = {write->guard, write->value};
        qc_rebuild(terms, lowered->program.terms, roots, QC_COUNT(roots), bind_input, &call);
        words[write->word] = qc_select(terms, roots[0], roots[1], words[write->word]);
    }
    return qc_extract(terms, qc_binary(terms, QC_CONCATENATE, words[1], words[0]), 0, width);
}

enum {
    APPROXIMATES = 1, /* LLVM folds it on constants as if it were exact */
    CLAMPS = 2,       /* its last operand is the instruction's CLAMP */
};

/* A # stands for the width of the first operand. */
static const struct {
    const char *name, *instructions;
    unsigned traits;
} by_instruction[] = {
    {"rcp", "V_RCP_F#", APPROXIMATES},
    {"rsq", "V_RSQ_F#", APPROXIMATES},
    {"sqrt", "V_SQRT_F#", APPROXIMATES},
    {"log", "V_LOG_F#", APPROXIMATES},
    {"exp2", "V_EXP_F#", APPROXIMATES},
    {"sin", "V_SIN_F#", APPROXIMATES},
    {"cos", "V_COS_F#", APPROXIMATES},
    {"fract", "V_FRACT_F#", 0},
    {"frexp.mant", "V_FREXP_MANT_F#", 0},
    {"frexp.exp", "V_FREXP_EXP_I32_F# V_FREXP_EXP_I16_F#", 0},
    {"fmed3", "V_MED3_F# V_MED3_NUM_F#", 0},
    {"fmul.legacy", "V_MUL_LEGACY_F32 V_MUL_DX9_ZERO_F32", 0},
    {"fma.legacy", "V_FMA_LEGACY_F32 V_FMA_DX9_ZERO_F32", 0},
    {"div.fixup", "V_DIV_FIXUP_F#", 0},
    {"trig.preop", "V_TRIG_PREOP_F#", 0},
    {"cubeid", "V_CUBEID_F32", 0},
    {"cubema", "V_CUBEMA_F32", 0},
    {"cubesc", "V_CUBESC_F32", 0},
    {"cubetc", "V_CUBETC_F32", 0},
    {"cvt.pkrtz", "V_CVT_PKRTZ_F16_F32 V_CVT_PK_RTZ_F16_F32", 0},
    {"cvt.pknorm.i16", "V_CVT_PKNORM_I16_F32 V_CVT_PK_NORM_I16_F32", 0},
    {"cvt.pknorm.u16", "V_CVT_PKNORM_U16_F32 V_CVT_PK_NORM_U16_F32", 0},
    {"cvt.pk.i16", "V_CVT_PK_I16_I32", 0},
    {"cvt.pk.u16", "V_CVT_PK_U16_U32", 0},
    {"cvt.pk.u8.f32", "V_CVT_PK_U8_F32", 0},
    {"ubfe", "V_BFE_U#", 0},
    {"sbfe", "V_BFE_I#", 0},
    {"sffbh", "V_FFBH_I# V_CLS_I#", 0},
    {"mulhi.u24", "V_MUL_HI_U32_U24", 0},
    {"mulhi.i24", "V_MUL_HI_I32_I24", 0},
    {"perm", "V_PERM_B32", 0},
    {"alignbyte", "V_ALIGNBYTE_B32", 0},
    {"lerp", "V_LERP_U8", 0},
    {"sad.u8", "V_SAD_U8", 0},
    {"sad.hi.u8", "V_SAD_HI_U8", 0},
    {"sad.u16", "V_SAD_U16", 0},
    {"msad.u8", "V_MSAD_U8", 0},
    {"mbcnt.lo", "V_MBCNT_LO_U32_B32", 0},
    {"mbcnt.hi", "V_MBCNT_HI_U32_B32", 0},
    {"sdot2", "V_DOT2_I32_I16", CLAMPS},
    {"udot2", "V_DOT2_U32_U16", CLAMPS},
    {"sdot4", "V_DOT4_I32_I8", CLAMPS},
    {"udot4", "V_DOT4_U32_U8", CLAMPS},
    {"sdot8", "V_DOT8_I32_I4", CLAMPS},
    {"udot8", "V_DOT8_U32_U4", CLAMPS},
    {"fdot2", "V_DOT2_F32_F16", CLAMPS},
};

static unsigned width_of(const qc_ll_value *value) {
    return (unsigned)value->count * value->items->type.width;
}

static const char *with_width(qc_arena *arena, const char *pattern, unsigned width) {
    qc_text text = {.arena = arena};
    for (; *pattern; pattern++)
        if (*pattern == '#')
            qc_text_format(&text, "%u", width);
        else
            qc_text_add_char(&text, *pattern);
    return qc_text_string(&text);
}

/* An operand as the bits of a register. `marks` gathers what the operands leave open. */
static qc_term take_operand(const qc_ll_lowering *self, const qc_ll_step *step, const qc_ll_value *value,
                            qc_ll_scalar *marks) {
    qc_terms *terms = self->terms;
    const qc_ll_float_mode *mode = &self->entry->floats;
    qc_term bits = QC_NO_TERM;
    for (size_t i = 0; i < value->count; i++) {
        qc_ll_scalar x = value->items[i];
        qc_ll_apply_flags(terms, step->flags, &x);
        bits = bits ? qc_binary(terms, QC_CONCATENATE, x.exact, bits) : x.exact;
        qc_ll_also(terms, &marks->poison, x.poison);
        qc_ll_also(terms, &marks->loose, x.loose);
        if (!qc_ll_is_float(x.type))
            continue;
        qc_ll_also(terms, &marks->loose, qc_or(terms, x.any_sign, qc_ll_may_signal(terms, &x)));
        qc_ll_also(terms, &marks->signals, qc_ll_may_signal(terms, &x));
        if ((x.type.width == 32 ? mode->single : mode->others).flushes_inputs)
            qc_ll_also(terms, &marks->loose, qc_ll_is_denormal(terms, x.type, x.bits));
        if (x.contracts && step->flags & LLVMFastMathAllowContract)
            marks->loose = qc_constant(terms, 1, 1);
    }
    return bits;
}

static qc_ll_value run_instruction(qc_ll_lowering *self, const qc_ll_step *step, const char *instructions,
                                   unsigned traits) {
    qc_terms *terms = self->terms;
    application call = {.names = with_width(self->arena, instructions, width_of(step->operands))};
    unsigned count = step->count, width = (unsigned)step->shape.count * step->shape.items->width;
    if (traits & CLAMPS)
        qc_fix(&call.options, QC_AT_CLAMP, qc_is(terms, step->operands[--count].items->bits, 1));
    qc_ll_scalar marks = qc_ll_plain(terms, step->shape.items[0], QC_NO_TERM);
    if (width > 64 || width_of(step->operands) > 64) {
        qc_ll_refuse(self, "the intrinsic llvm.%s on vectors", step->name);
        return (qc_ll_value){0};
    }
    for (unsigned i = 0; i < count; i++)
        call.operands[i] = take_operand(self, step, &step->operands[i], &marks);
    uint64_t ignored;
    bool may_be_folded = qc_is_constant(terms, call.operands[0], &ignored);
    if ((traits & APPROXIMATES && may_be_folded) ||
        step->flags & (LLVMFastMathAllowReassoc | LLVMFastMathApproxFunc))
        marks.loose = qc_constant(terms, 1, 1);
    qc_term bits = apply(self, step, call, width);
    qc_ll_value result = {0};
    for (size_t i = 0; i < step->shape.count; i++) {
        qc_ll_type type = step->shape.items[i];
        qc_ll_scalar part = qc_ll_derived(
            terms, type, qc_extract(terms, bits, (unsigned)i * type.width, type.width), &marks, 1);
        if (qc_ll_is_float(type)) {
            part.any_sign = part.any_payload = qc_ll_is_nan(terms, type, part.bits);
            part.signals = marks.signals;
            part.contracts = step->flags & LLVMFastMathAllowContract;
        }
        qc_ll_apply_flags(terms, step->flags, &part);
        QC_PUSH(self->arena, &result, part);
    }
    return result;
}

/* The variant says whether it is signed. */
static qc_ll_scalar multiply_24(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_terms *terms = self->terms;
    qc_term factors[2];
    for (unsigned i = 0; i < 2; i++)
        factors[i] = qc_resize(terms, qc_extract(terms, element->x[i].bits, 0, 24), element->type.width,
                               element->variant);
    return qc_ll_derived(terms, element->type, qc_binary(terms, QC_MULTIPLY, factors[0], factors[1]),
                         element->x, 2);
}

/* ---- Across lanes ---- */

/* The lanes that run the current instruction. LLVM does not promise where lanes that have parted meet again,
 * so no report rests on a wave in which some are elsewhere. */
static qc_term lanes_here(qc_ll_lowering *self) {
    qc_terms *terms = self->terms;
    qc_term active = self->entry->active;
    qc_ll_wild_if(self, qc_any_lane(terms, qc_and(terms, active, qc_not(terms, self->reached))));
    return qc_and(terms, active, self->reached);
}

static qc_ll_scalar ballot_of(qc_ll_lowering *self, qc_ll_type type, const qc_ll_scalar *bit) {
    qc_terms *terms = self->terms;
    qc_term here = lanes_here(self);
    qc_term mask = qc_unary(terms, QC_BALLOT, qc_and(terms, here, bit->bits));
    qc_ll_scalar result = qc_ll_plain(terms, type, qc_resize(terms, mask, type.width, false));
    result.poison = qc_any_lane(terms, qc_and(terms, here, bit->poison));
    result.loose = qc_any_lane(terms, qc_and(terms, here, bit->loose));
    return result;
}

static qc_ll_scalar ballot(qc_ll_lowering *self, const qc_ll_element *element) {
    return ballot_of(self, element->type, element->x);
}

static qc_ll_scalar compare_to_mask(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_ll_element comparison = *element;
    comparison.type = (qc_ll_type){.kind = QC_LL_INTEGER, .width = 1};
    comparison.variant = (int)qc_node_of(self->terms, element->x[2].bits)->value;
    bool of_floats = qc_ll_is_float(element->x->type);
    int first = of_floats ? LLVMRealPredicateFalse : LLVMIntEQ,
        last = of_floats ? LLVMRealPredicateTrue : LLVMIntSLE;
    if (comparison.variant < first || comparison.variant > last || element->step->operands->count > 1)
        return qc_ll_poison(self->terms, element->type);
    qc_ll_scalar bit;
    if (of_floats) {
        bit = qc_ll_float_comparison(self, &comparison);
    } else {
        qc_term holds = qc_ll_holds(self->terms, (LLVMIntPredicate)comparison.variant, element->x[0].bits,
                                    element->x[1].bits);
        bit = qc_ll_derived(self->terms, comparison.type, holds, element->x, 2);
    }
    return ballot_of(self, element->type, &bit);
}

static qc_term lowest_lane(qc_terms *terms, qc_term condition) {
    qc_term reversed = qc_unary(terms, QC_REVERSE, qc_unary(terms, QC_BALLOT, condition));
    return qc_resize(terms, qc_unary(terms, QC_LEADING_ZEROS, reversed), 32, false);
}

/* An operand that must be the same in all lanes. Otherwise the result is undefined. */
static qc_ll_scalar as_uniform(qc_ll_lowering *self, qc_ll_scalar x) {
    qc_terms *terms = self->terms;
    qc_term here = lanes_here(self), first = qc_binary(terms, QC_READ_LANE, x.bits, lowest_lane(terms, here));
    qc_term is_broken = qc_or(terms, x.poison, qc_differ(terms, x.bits, first));
    qc_ll_scalar result = qc_ll_plain(terms, x.type, first);
    if (!qc_is(terms, is_broken, 0))
        result.poison = qc_any_lane(terms, qc_and(terms, here, is_broken));
    result.loose = qc_any_lane(terms, qc_and(terms, here, x.loose));
    return result;
}

static qc_ll_scalar inverse_ballot(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_terms *terms = self->terms;
    const qc_ll_scalar mask = as_uniform(self, element->x[0]);
    qc_term bit = qc_unary(terms, QC_LANE_BIT, qc_resize(terms, mask.bits, terms->lanes, false));
    return qc_ll_derived(terms, element->type, bit, &mask, 1);
}

/* A lane that is not here has no value. */
static qc_ll_scalar in_lane(qc_ll_lowering *self, const qc_ll_scalar *x, qc_term lane, qc_term is_absent) {
    qc_terms *terms = self->terms;
    qc_ll_forbid_escape(self, x);
    qc_ll_scalar result = qc_ll_plain(terms, x->type, qc_binary(terms, QC_READ_LANE, x->bits, lane));
    result.exact = qc_binary(terms, QC_READ_LANE, x->exact, lane);
    result.poison = qc_binary(terms, QC_READ_LANE, qc_or(terms, x->poison, is_absent), lane);
    result.undef = qc_binary(terms, QC_READ_LANE, x->undef, lane);
    result.loose = qc_binary(terms, QC_READ_LANE, x->loose, lane);
    result.any_sign = qc_binary(terms, QC_READ_LANE, x->any_sign, lane);
    result.any_payload = qc_binary(terms, QC_READ_LANE, x->any_payload, lane);
    result.signals = qc_binary(terms, QC_READ_LANE, x->signals, lane);
    return result;
}

static qc_ll_scalar read_first_lane(qc_ll_lowering *self, const qc_ll_element *element) {
    return in_lane(self, element->x, lowest_lane(self->terms, lanes_here(self)),
                   qc_constant(self->terms, 1, 0));
}

static qc_ll_scalar lane_operand(qc_ll_lowering *self, const qc_ll_scalar *x) {
    qc_ll_scalar lane = as_uniform(self, *x);
    qc_ll_also(self->terms, &lane.poison,
               qc_not(self->terms, qc_binary_with(self->terms, QC_BELOW, lane.bits, self->terms->lanes)));
    return lane;
}

static qc_ll_scalar read_lane(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_terms *terms = self->terms;
    const qc_ll_scalar lane = lane_operand(self, &element->x[1]);
    qc_ll_scalar result = in_lane(self, element->x, lane.bits, qc_not(terms, lanes_here(self)));
    qc_ll_also(terms, &result.poison, lane.poison);
    qc_ll_also(terms, &result.loose, lane.loose);
    return result;
}

static qc_ll_scalar write_lane(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_terms *terms = self->terms;
    const qc_ll_scalar value = as_uniform(self, qc_ll_as_integer(terms, element->x));
    const qc_ll_scalar lane = lane_operand(self, &element->x[1]);
    qc_ll_scalar result =
        qc_ll_choose(terms, qc_binary(terms, QC_EQUAL, lane.bits, qc_lane(terms)), &value, &element->x[2]);
    result.type = element->type;
    qc_ll_also(terms, &result.poison, lane.poison);
    qc_ll_also(terms, &result.loose, lane.loose);
    return result;
}

/* An instruction that only moves words between lanes, from `moved`, and otherwise keeps `old` or gives 0. The
 * marks go the same way as the bits. */
static qc_ll_scalar move_words(qc_ll_lowering *self, const qc_ll_element *element, application call,
                               qc_location moved, const qc_ll_scalar *from, const qc_ll_scalar *old) {
    qc_terms *terms = self->terms;
    qc_ll_forbid_escape(self, from);
    qc_term here = lanes_here(self);
    const qc_ll_scalar x = qc_ll_as_integer(terms, from), kept = qc_ll_as_integer(terms, old);
    qc_term marks = qc_binary(terms, QC_CONCATENATE, x.loose, qc_or(terms, x.poison, qc_not(terms, here)));
    qc_term kept_marks = qc_binary(terms, QC_CONCATENATE, kept.loose, kept.poison);
    qc_term words[3] = {0};
    call.exec = qc_unary(terms, QC_BALLOT, here);
    for (unsigned i = 0; i < QC_COUNT(words); i++) {
        call.operands[moved] = i < 2 ? word_of(terms, x.bits, i) : marks;
        call.operands[QC_AT_D0] = i < 2 ? word_of(terms, kept.bits, i) : kept_marks;
        words[i] = i == 1 && x.type.width <= 32 ? words[0] : apply(self, element->step, call, 32);
    }
    qc_term bits = qc_extract(terms, qc_binary(terms, QC_CONCATENATE, words[1], words[0]), 0, x.type.width);
    qc_ll_scalar result = qc_ll_plain(terms, element->type, bits);
    result.poison = qc_extract(terms, words[2], 0, 1);
    result.loose = qc_extract(terms, words[2], 1, 1);
    return result;
}

static uint64_t immediate(const qc_ll_lowering *self, const qc_ll_step *step, unsigned index) {
    return qc_node_of(self->terms, step->operands[index].items->bits)->value;
}

/* The variant says whether the first operand is the old value. */
static qc_ll_scalar move_dpp(qc_ll_lowering *self, const qc_ll_element *element) {
    static const qc_location fields[] = {QC_AT_DPP_CTRL, QC_AT_ROW_MASK, QC_AT_BANK_MASK, QC_AT_BOUND_CTRL};
    unsigned source = (unsigned)element->variant;
    application call = {.names = "V_MOV_B32_e32"};
    qc_fix(&call.options, QC_AT_EXTENSION,
           element->step->count == 2 ? QC_EXTENSION_DPP8 : QC_EXTENSION_DPP16);
    for (unsigned i = source + 1; i < element->step->count; i++) {
        qc_location field = fields[i - source - 1];
        qc_fix(&call.options, field, immediate(self, element->step, i) & qc_mask(qc_locations[field].width));
    }
    const qc_ll_scalar old = source ? element->x[0] : qc_ll_poison(self->terms, element->type);
    return move_words(self, element, call, QC_AT_S0, &element->x[source], &old);
}

/* The variant says whether it crosses rows. */
static qc_ll_scalar permute_row(qc_ll_lowering *self, const qc_ll_element *element) {
    const qc_ll_step *step = element->step;
    const qc_ll_scalar selectors[] = {as_uniform(self, element->x[2]), as_uniform(self, element->x[3])};
    application call = {.names = element->variant ? "V_PERMLANEX16_B32" : "V_PERMLANE16_B32",
                        .operands = {QC_NO_TERM, selectors[0].bits, selectors[1].bits}};
    qc_fix(&call.options, QC_AT_OPSEL, immediate(self, step, 4) | immediate(self, step, 5) << 1);
    qc_ll_scalar result = move_words(self, element, call, QC_AT_S0, &element->x[1], &element->x[0]);
    for (unsigned i = 0; i < QC_COUNT(selectors); i++) {
        qc_ll_also(self->terms, &result.poison, selectors[i].poison);
        qc_ll_also(self->terms, &result.loose, selectors[i].loose);
    }
    return result;
}

/* ---- What the wave starts with. The variant is a qc_ll_fact ---- */

static qc_ll_scalar fact(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_term bits = self->entry->facts[element->variant];
    if (bits)
        return qc_ll_plain(self->terms, element->type,
                           qc_resize(self->terms, bits, element->type.width, false));
    qc_ll_refuse(self, "the intrinsic llvm.%s in this calling convention", element->step->name);
    return qc_ll_poison(self->terms, element->type);
}

static qc_ll_scalar wave_size(qc_ll_lowering *self, const qc_ll_element *element) {
    return qc_ll_plain(self->terms, element->type, qc_constant(self->terms, 32, self->terms->lanes));
}

static const qc_ll_intrinsic others[] = {
    {"mul.u24", multiply_24, .variant = false},
    {"mul.i24", multiply_24, .variant = true},
    {"ballot", .operation = ballot},
    {"icmp", .operation = compare_to_mask},
    {"fcmp", .operation = compare_to_mask},
    {"inverse.ballot", .operation = inverse_ballot},
    {"readfirstlane", .operation = read_first_lane},
    {"readlane", .operation = read_lane},
    {"writelane", .operation = write_lane},
    {"update.dpp", move_dpp, .variant = true},
    {"mov.dpp", move_dpp, .variant = false},
    {"mov.dpp8", move_dpp, .variant = false},
    {"permlane16", permute_row, .variant = false},
    {"permlanex16", permute_row, .variant = true},
    {"workitem.id.x", fact, .variant = QC_LL_ITEM_X},
    {"workitem.id.y", fact, .variant = QC_LL_ITEM_X + 1},
    {"workitem.id.z", fact, .variant = QC_LL_ITEM_X + 2},
    {"workgroup.id.x", fact, .variant = QC_LL_GROUP_X},
    {"workgroup.id.y", fact, .variant = QC_LL_GROUP_X + 1},
    {"workgroup.id.z", fact, .variant = QC_LL_GROUP_X + 2},
    {"dispatch.ptr", fact, .variant = QC_LL_DISPATCH_PACKET},
    {"implicitarg.ptr", fact, .variant = QC_LL_IMPLICIT_ARGUMENTS},
    {"kernarg.segment.ptr", fact, .variant = QC_LL_KERNEL_ARGUMENTS},
    {"wavefrontsize", .operation = wave_size},
};

bool qc_ll_amdgcn_intrinsic(qc_ll_lowering *self, const qc_ll_step *step, qc_ll_value *result) {
    if (!qc_starts_with(step->name, "amdgcn."))
        return false;
    const char *name = step->name + strlen("amdgcn.");
    for (size_t i = 0; i < QC_COUNT(by_instruction); i++)
        if (qc_equal(name, by_instruction[i].name)) {
            *result = run_instruction(self, step, by_instruction[i].instructions, by_instruction[i].traits);
            return true;
        }
    for (size_t i = 0; i < QC_COUNT(others); i++)
        if (qc_equal(name, others[i].name)) {
            *result = qc_ll_each(self, step, others[i].operation, others[i].variant);
            return true;
        }
    return false;
}
