/* Emits a term when something first needs it, after its operands. That order lets a select on a rare
 * condition branch around whatever only its rare arm needs, and lets a float result go without its default
 * NaN while only other float operations read it. */
#include "codegen/emitter.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "base/file.h"
#include "codegen/operations.h"
#include "ir/magnitude.h"

typedef struct {
    qc_llvm function;
    bool uses_floats;
} body;

qc_emitter qc_new_emitter(qc_arena *arena, qc_backing *backing, const qc_terms *terms) {
    size_t count = terms->nodes.count;
    return (qc_emitter){.arena = arena,
                        .unit = backing->unit,
                        .backing = backing,
                        .terms = terms,
                        .span = {terms->lanes, NULL},
                        .emitted = QC_NEW_ARRAY(arena, qc_emitted, count),
                        .rows = QC_NEW_ARRAY(arena, qc_llvm, count),
                        .masks = QC_NEW_ARRAY(arena, qc_llvm, backing->looped ? count : 0),
                        .hashes = QC_NEW_ARRAY(arena, const char *, count)};
}

static void set_emitted(qc_emitter *emitter, qc_term term, qc_emitted emitted) {
    QC_PUSH(emitter->arena, &emitter->bindings, (qc_binding){term, emitter->emitted[term]});
    emitter->emitted[term] = emitted;
}

void qc_bind(qc_emitter *emitter, qc_term term, qc_llvm value) {
    set_emitted(emitter, term, (qc_emitted){value, value});
}

void qc_unbind(qc_emitter *emitter, size_t count) {
    while (emitter->bindings.count > count) {
        const qc_binding *binding = &emitter->bindings.items[--emitter->bindings.count];
        emitter->emitted[binding->term] = binding->before;
    }
}

/* ---- Calls ---- */

static const char *hash_of(qc_emitter *emitter, qc_term root) {
    if (!emitter->hashes[root]) {
        qc_write write = {QC_AT_D0, 0, false, root, root};
        qc_program program = {.terms = (qc_terms *)emitter->terms, .writes = {&write, 1, 1}};
        qc_text listing = {.arena = emitter->arena};
        qc_program_print(&program, &listing);
        emitter->hashes[root] = qc_sha256(emitter->arena, listing.bytes, listing.length);
    }
    return emitter->hashes[root];
}

static body *define_body(qc_emitter *caller, qc_term root, LLVMTypeRef type, unsigned lanes) {
    qc_unit *unit = caller->unit;
    qc_label resume = qc_here(unit);
    qc_backing backing = {.unit = unit};
    qc_emitter emitter = qc_new_emitter(caller->arena, &backing, caller->terms);
    emitter.hashes = caller->hashes;
    emitter.function = qc_unit_function(unit, "", type);
    LLVMSetLinkage(emitter.function, LLVMInternalLinkage);
    qc_continue_at(unit, LLVMAppendBasicBlockInContext(unit->context, emitter.function, ""));
    LLVMBuildRet(unit->builder, qc_spread(unit, qc_value_of(&emitter, root), lanes));
    qc_continue_at(unit, resume);
    return qc_copy(unit->arena, &(body){emitter.function, backing.uses_floats}, sizeof(body));
}

/* A body works on one or two host vectors, and has a function for each mix of scalar and vector arguments. */
static qc_llvm call_body(qc_emitter *emitter, qc_term root, qc_llvm *arguments, unsigned count,
                         unsigned lanes) {
    qc_unit *unit = emitter->unit;
    LLVMTypeRef types[QC_MOST_ARGUMENTS];
    qc_text key = {.arena = emitter->arena};
    qc_text_format(&key, "%s%s", hash_of(emitter, root), unit->quiet_floats ? " quiet" : "");
    for (unsigned i = 0; i < count; i++) {
        types[i] = LLVMTypeOf(arguments[i]);
        qc_text_format(&key, " %ux%u", qc_lanes_of(arguments[i]),
                       LLVMGetIntTypeWidth(qc_element_of(arguments[i])));
    }
    LLVMTypeRef result = qc_shaped(qc_holder(unit, qc_width(emitter->terms, root)), lanes);
    LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
    body *callee = qc_map_get(&unit->functions, qc_text_string(&key));
    if (!callee) {
        callee = define_body(emitter, root, type, lanes);
        qc_map_put(&unit->functions, qc_string(unit->arena, qc_text_string(&key)), callee);
    }
    emitter->backing->uses_floats |= callee->uses_floats;
    return LLVMBuildCall2(unit->builder, type, callee->function, arguments, count, "");
}

static qc_llvm emit_call(qc_emitter *emitter, const qc_node *node) {
    qc_unit *unit = emitter->unit;
    qc_term terms[QC_MOST_ARGUMENTS];
    qc_llvm whole[QC_MOST_ARGUMENTS], sliced[QC_MOST_ARGUMENTS], parts[QC_MAX_LANES / 8] = {0};
    unsigned count = qc_arguments_of(emitter->terms, node->operands[0], terms), lanes = 0;
    for (unsigned i = 0; i < count; i++) {
        whole[i] = qc_value_of(emitter, terms[i]);
        lanes |= qc_lanes_of(whole[i]);
    }
    if (!lanes)
        return call_body(emitter, (qc_term)node->value, whole, count, 0);
    if (lanes < unit->cpu->lanes) {
        for (unsigned i = 0; i < count; i++)
            sliced[i] = qc_lanes_of(whole[i]) ? qc_join(unit, (qc_llvm[]){whole[i], whole[i]}, 2) : whole[i];
        return qc_slice(unit, call_body(emitter, (qc_term)node->value, sliced, count, 2 * lanes), 0, lanes);
    }
    /* A function of one number has few values live. Where vectors are wide there are registers enough for two
     * at once, which then share its constants. */
    unsigned step = unit->cpu->lanes;
    if (count == 1 && step == 16 && lanes > step)
        step *= 2;
    for (unsigned part = 0; part < lanes / step; part++) {
        for (unsigned i = 0; i < count; i++)
            sliced[i] = qc_slice(unit, whole[i], part * step, step);
        parts[part] = call_body(emitter, (qc_term)node->value, sliced, count, step);
    }
    return qc_join(unit, parts, lanes / step);
}

/* ---- Selects ---- */

/* Whether a condition is set whenever a term is a NaN. */
static bool catches_nan(const qc_terms *terms, qc_term condition, qc_term term, unsigned depth) {
    const qc_node *node = qc_node_of(terms, condition);
    if (node->operation == QC_FLOAT_IS_NAN)
        return node->operands[0] == term;
    return depth && (node->operation == QC_OR || node->operation == QC_RARELY) &&
           (catches_nan(terms, node->operands[0], term, depth - 1) ||
            catches_nan(terms, node->operands[1], term, depth - 1));
}

bool qc_branches(const qc_emitter *emitter, const qc_node *node) {
    return node->operation == QC_SELECT &&
           qc_node_of(emitter->terms, node->operands[0])->operation == QC_RARELY && !emitter->in_rare_arm &&
           emitter->unit->effort != QC_EFFORT_QUICK;
}

static qc_llvm branch_around(qc_emitter *emitter, qc_llvm condition, qc_term rare_arm, qc_llvm usual) {
    qc_unit *unit = emitter->unit;
    qc_label rare = qc_new_label(unit), plain = qc_new_label(unit), joined = qc_new_label(unit), from[2];
    qc_branch(unit, qc_any(unit, condition), QC_UNLIKELY, rare, plain);
    qc_continue_at(unit, rare);
    size_t bound = emitter->bindings.count;
    emitter->in_rare_arm = true;
    qc_llvm chosen = qc_choose(unit, condition, qc_value_of(emitter, rare_arm), usual);
    emitter->in_rare_arm = false;
    qc_unbind(emitter, bound);
    from[0] = qc_jump(unit, joined);
    qc_continue_at(unit, plain);
    usual = qc_spread(unit, usual, qc_lanes_of(chosen));
    from[1] = qc_jump(unit, joined);
    qc_continue_at(unit, joined);
    return qc_merge(unit, (qc_llvm[]){chosen, usual}, from, 2);
}

static qc_llvm emit_select(qc_emitter *emitter, const qc_node *node) {
    qc_llvm condition = qc_value_of(emitter, node->operands[0]);
    qc_term then = node->operands[1], otherwise = node->operands[2];
    qc_llvm usual = catches_nan(emitter->terms, node->operands[0], otherwise, 4)
                        ? emitter->emitted[otherwise].raw
                        : qc_value_of(emitter, otherwise);
    if (qc_branches(emitter, node) && !emitter->emitted[then].exact && !LLVMIsConstant(condition))
        return branch_around(emitter, condition, then, usual);
    return qc_choose(emitter->unit, condition, qc_value_of(emitter, then), usual);
}

/* ---- Lanes ---- */

static qc_llvm lane_numbers(const qc_emitter *emitter) {
    qc_llvm steps = qc_steps(emitter->unit->i32, emitter->span.count, 1);
    return emitter->span.first ? qc_apply(emitter->unit, LLVMAdd, steps, emitter->span.first) : steps;
}

static qc_llvm lane_bits(const qc_emitter *emitter, qc_llvm mask) {
    qc_unit *unit = emitter->unit;
    if (LLVMIsAConstantInt(mask) && LLVMConstIntGetSExtValue(mask) == -1)
        return LLVMConstAllOnes(unit->i1);
    if (emitter->span.first)
        mask = qc_apply(unit, LLVMLShr, mask, qc_fit(unit, emitter->span.first, LLVMTypeOf(mask)));
    return qc_unpack_bits(unit, mask, emitter->span.count);
}

static qc_llvm read_lane(qc_emitter *emitter, qc_term source, qc_term lane) {
    qc_unit *unit = emitter->unit;
    unsigned lanes = emitter->terms->lanes;
    qc_llvm picked = qc_load_picked(emitter, source, lane);
    if (picked)
        return picked;
    qc_llvm last_lane = qc_apply_with(unit, LLVMSub, qc_wave_lanes(emitter), 1);
    qc_llvm index = qc_apply(unit, LLVMAnd, qc_value_of(emitter, lane), last_lane);
    if (!emitter->rows[source])
        return qc_emit_permute(unit, qc_value_of(emitter, source), index);
    qc_llvm value =
        qc_emit_permute_stored(unit, qc_row_element(emitter, source), emitter->rows[source], lanes, index);
    return qc_fit(unit, value, qc_holder(unit, qc_width(emitter->terms, source)));
}

/* ---- Any term ---- */

static qc_llvm emit_operation(qc_emitter *emitter, const qc_node *node) {
    bool is_float = qc_operations[node->operation].flags & QC_FLOAT;
    bool takes_floats =
        is_float && node->operation != QC_FLOAT_FROM_SIGNED && node->operation != QC_FLOAT_FROM_UNSIGNED;
    qc_llvm operands[QC_MOST_OPERANDS] = {0};
    for (unsigned i = 0; i < qc_operations[node->operation].operand_count; i++)
        operands[i] =
            takes_floats ? emitter->emitted[node->operands[i]].raw : qc_value_of(emitter, node->operands[i]);
    emitter->backing->uses_floats |=
        is_float || node->operation == QC_DIVIDE || node->operation == QC_REMAINDER;
    if (is_float)
        return qc_emit_float(emitter->unit, emitter->terms, node, operands);
    return qc_emit_integer(emitter->unit, emitter->terms, node, operands);
}

static qc_llvm emit_node(qc_emitter *emitter, const qc_node *node) {
    LLVMTypeRef holder = qc_holder(emitter->unit, node->width);
    switch (node->operation) {
    case QC_CONSTANT: return LLVMConstInt(holder, node->value, false);
    case QC_INPUT:
        assert(emitter->backing->read); /* a body has no inputs */
        return emitter->backing->read(emitter->backing, node, emitter->span);
    case QC_UNDEFINED:
    case QC_OPAQUE:
    case QC_ARGUMENTS:
    case QC_LOAD: return LLVMConstNull(holder); /* an access binds its load; before that, a load is 0 */
    case QC_LANE: return lane_numbers(emitter);
    case QC_BALLOT: return qc_fit(emitter->unit, qc_mask_of(emitter, node->operands[0]), holder);
    case QC_LANE_BIT: return lane_bits(emitter, qc_value_of(emitter, node->operands[0]));
    case QC_READ_LANE: return read_lane(emitter, node->operands[0], node->operands[1]);
    case QC_PARAMETER: return LLVMGetParam(emitter->function, (unsigned)node->value);
    case QC_CALL: return emit_call(emitter, node);
    case QC_SELECT: return emit_select(emitter, node);
    case QC_NOT:
    case QC_AND:
    case QC_OR:
    case QC_XOR:
    case QC_ADD:
    case QC_SUBTRACT:
    case QC_MULTIPLY:
    case QC_DIVIDE:
    case QC_REMAINDER:
    case QC_SHIFT_LEFT:
    case QC_SHIFT_RIGHT:
    case QC_SHIFT_SIGNED:
    case QC_COUNT_ONES:
    case QC_LEADING_ZEROS:
    case QC_REVERSE:
    case QC_EQUAL:
    case QC_BELOW:
    case QC_LESS:
    case QC_RARELY:
    case QC_EXTRACT:
    case QC_CONCATENATE:
    case QC_ZERO_EXTEND:
    case QC_SIGN_EXTEND:
    case QC_LOOKUP:
    case QC_FLOAT_ADD:
    case QC_FLOAT_MULTIPLY:
    case QC_FLOAT_DIVIDE:
    case QC_FLOAT_FMA:
    case QC_FLOAT_SQRT:
    case QC_FLOAT_INTEGRAL:
    case QC_FLOAT_CONVERT:
    case QC_FLOAT_FROM_SIGNED:
    case QC_FLOAT_FROM_UNSIGNED:
    case QC_FLOAT_TO_SIGNED:
    case QC_FLOAT_TO_UNSIGNED:
    case QC_FLOAT_EQUAL:
    case QC_FLOAT_LESS:
    case QC_FLOAT_IS_NAN: break;
    }
    return emit_operation(emitter, node);
}

/* An operand that must be emitted before a node, or QC_NO_TERM. */
static qc_term missing_operand(const qc_emitter *emitter, const qc_node *node) {
    bool crosses = qc_has_flag(node->operation, QC_CROSSES);
    if (node->operation == QC_OPAQUE || node->operation == QC_LOAD)
        return QC_NO_TERM;
    for (unsigned i = 0; i < QC_MOST_OPERANDS && node->operands[i]; i++) {
        qc_term operand = node->operands[i];
        bool later =
            i == 0 ? crosses && qc_is_staged_for(emitter, node) : i == 1 && qc_branches(emitter, node);
        if (!later && !emitter->emitted[operand].raw)
            return operand;
    }
    return QC_NO_TERM;
}

/* The stack is explicit since graphs are deep. */
void qc_emit_term(qc_emitter *emitter, qc_term root) {
    if (emitter->emitted[root].raw)
        return;
    qc_term_list stack = {0};
    QC_PUSH(emitter->arena, &stack, root);
    while (stack.count) {
        qc_term term = stack.items[stack.count - 1];
        const qc_node *node = qc_node_of(emitter->terms, term);
        qc_term missing = emitter->rows[term] ? QC_NO_TERM : missing_operand(emitter, node);
        if (missing) {
            QC_PUSH(emitter->arena, &stack, missing);
            continue;
        }
        stack.count--;
        if (emitter->rows[term]) {
            qc_bind(emitter, term, qc_load_row(emitter, term, emitter->rows[term], emitter->span));
            continue;
        }
        qc_llvm value = emit_node(emitter, node);
        bool may_be_nan =
            qc_has_flag(node->operation, QC_PASSES_NAN) && isinf(qc_largest_magnitude(emitter->terms, term));
        set_emitted(emitter, term, (qc_emitted){value, may_be_nan ? NULL : value});
    }
}

qc_llvm qc_value_of(qc_emitter *emitter, qc_term term) {
    assert(term != QC_NO_TERM);
    qc_emit_term(emitter, term);
    qc_emitted emitted = emitter->emitted[term];
    if (!emitted.exact) {
        emitted.exact = qc_emit_default_nan(emitter->unit, emitted.raw, qc_width(emitter->terms, term));
        set_emitted(emitter, term, emitted);
    }
    return emitted.exact;
}
