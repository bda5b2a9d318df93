/* The accesses of one program. In the wide form, loads and stores of memory are transfers (transfer.h). The
 * looped form, and an access to the wave's own arrays, go straight to the run time. */
#include "codegen/transfer.h"

#include <string.h>

#include "codegen/runtime.h"

enum { RARE_DEPTH = 6 };

/* Nothing is known of a handler's addresses, so it has the commonest fast paths. */
static const qc_transfer_hints usual_hints = {.patterns =
                                                  QC_PATTERN_RUN | QC_PATTERN_SAME | QC_PATTERN_SCATTERED};
static const qc_transfer_hints rare_hints = {0};

/* ---- Calling the run time ---- */

qc_llvm qc_window_of(const qc_backing *backing, qc_space space) {
    return qc_offset(backing->unit, backing->wave, offsetof(qc_wave, windows) + space * sizeof(qc_window));
}

qc_llvm qc_packed_shape(const qc_emitter *emitter, const qc_access *access, unsigned lanes) {
    qc_access_shape shape = {.space = (uint8_t)access->space,
                             .size = (uint8_t)qc_access_size(emitter->terms, access),
                             .count = 1,
                             .lanes = lanes ? (uint8_t)lanes : 1};
    uint32_t packed = 0;
    memcpy(&packed, &shape, sizeof shape);
    return qc_i32(emitter->unit, packed);
}

qc_llvm qc_lanes_taking_part(qc_emitter *emitter, const qc_access *access, unsigned lanes) {
    if (lanes)
        return qc_mask_of(emitter, access->guard);
    return qc_fit(emitter->unit, qc_value_of(emitter, access->guard), emitter->unit->i64);
}

qc_llvm qc_first_lane(const qc_emitter *emitter, qc_llvm mask) {
    qc_unit *unit = emitter->unit;
    qc_llvm nonzero = qc_apply_with(unit, LLVMOr, mask, (uint64_t)1 << (emitter->terms->lanes - 1));
    return qc_intrinsic_on(unit, "llvm.cttz", (qc_llvm[]){nonzero, LLVMConstAllOnes(unit->i1)}, 2);
}

void qc_fault_unless_done(qc_emitter *emitter, qc_llvm status) {
    qc_unit *unit = emitter->unit;
    qc_label failed = qc_new_label(unit);
    qc_require(unit, qc_test_with(unit, LLVMIntEQ, status, QC_DONE), failed);
    qc_label next = qc_here(unit);
    qc_continue_at(unit, failed);
    emitter->backing->fault(emitter->backing, status);
    qc_continue_at(unit, next);
}

void qc_bind_row(qc_emitter *emitter, qc_term loaded, qc_llvm row, unsigned lanes) {
    if (lanes && emitter->backing->looped)
        emitter->rows[loaded] = row;
    else
        qc_bind(emitter, loaded, qc_load_row(emitter, loaded, row, (qc_lane_span){lanes, NULL}));
}

/* ---- Through the run time alone ---- */

/* A call of the run time that takes an address for each lane. */
typedef struct {
    unsigned lanes; /* 0 if the access happens once */
    qc_llvm shape, mask, addresses;
} slow_access;

static qc_llvm row_or_word(qc_emitter *emitter, qc_term term, unsigned lanes) {
    if (lanes)
        return qc_row_of(emitter, term);
    qc_llvm word = qc_local(emitter->unit, qc_row_element(emitter, term));
    qc_put(emitter->unit, qc_value_of(emitter, term), word);
    return word;
}

static slow_access prepare(qc_emitter *emitter, const qc_access *access) {
    slow_access slow = {.lanes = qc_access_is_varying(emitter->terms, access) ? emitter->terms->lanes : 0};
    slow.shape = qc_packed_shape(emitter, access, slow.lanes);
    slow.mask = qc_lanes_taking_part(emitter, access, slow.lanes);
    slow.addresses = row_or_word(emitter, access->address, slow.lanes);
    return slow;
}

/* `values` is NULL for a function that takes none. Returns the status. */
static qc_llvm call(const qc_emitter *emitter, const char *function, const slow_access *slow,
                    qc_llvm values) {
    qc_llvm arguments[] = {emitter->backing->wave, slow->shape, slow->mask, slow->addresses, values};
    return qc_call_runtime(emitter->unit, function, emitter->unit->i32, arguments, values ? 5 : 4);
}

static void load_slowly(qc_emitter *emitter, const qc_access *access) {
    slow_access slow = prepare(emitter, access);
    qc_llvm row = qc_new_row(emitter, access->loaded);
    qc_fault_unless_done(emitter, call(emitter, "qc_runtime_load", &slow, row));
    if (slow.lanes && !qc_is_varying(emitter->terms, access->loaded)) {
        /* Every lane that takes part has loaded the same value. */
        qc_llvm lane = qc_first_lane(emitter, slow.mask);
        row = qc_index(emitter->unit, qc_row_element(emitter, access->loaded), row, lane);
        slow.lanes = 0;
    }
    qc_bind_row(emitter, access->loaded, row, slow.lanes);
}

/* Returns the status. */
static qc_llvm store_slowly(qc_emitter *emitter, const qc_access *access) {
    slow_access slow = prepare(emitter, access);
    return call(emitter, "qc_runtime_store", &slow, row_or_word(emitter, access->value, slow.lanes));
}

static bool is_deferred(const qc_access *access) {
    return access->kind == QC_ACCESS_STORE && !qc_is_memory(access->space);
}

static void access_slowly(qc_emitter *emitter, const qc_access *access) {
    qc_stage(emitter, (qc_term[]){access->address, access->value, access->guard}, 3);
    if (access->loaded) {
        load_slowly(emitter, access);
    } else if (is_deferred(access)) {
        slow_access slow = prepare(emitter, access);
        qc_fault_unless_done(emitter, call(emitter, "qc_runtime_check", &slow, NULL));
    } else {
        qc_fault_unless_done(emitter, store_slowly(emitter, access));
    }
}

bool qc_defers_stores(const qc_program *program) {
    for (size_t i = 0; i < program->accesses.count; i++)
        if (is_deferred(&program->accesses.items[i]))
            return true;
    return false;
}

void qc_emit_deferred_stores(qc_emitter *emitter, const qc_program *program) {
    for (size_t i = 0; i < program->accesses.count; i++)
        if (is_deferred(&program->accesses.items[i]))
            store_slowly(emitter, &program->accesses.items[i]);
}

/* ---- Transfers ---- */

/* Consecutive loads, or stores, of one space. Some may happen only under a rare condition, as where a buffer
 * is swizzled. Those stand between the usual ones, and would keep them from forming groups. */
typedef struct {
    const qc_access *accesses;
    const qc_split_access *splits; /* of the same accesses */
    size_t count;
    qc_term rare; /* the one rare condition among them, or QC_NO_TERM */
} series;

/* The oldest rare condition that a guard needs, which is the outermost, or QC_NO_TERM. */
static qc_term rare_part(const qc_terms *terms, qc_term guard, unsigned depth) {
    const qc_node *node = qc_node_of(terms, guard);
    if (node->operation == QC_RARELY)
        return guard;
    if (node->operation != QC_AND || depth == 0)
        return QC_NO_TERM;
    qc_term first = rare_part(terms, node->operands[0], depth - 1);
    qc_term second = rare_part(terms, node->operands[1], depth - 1);
    return !first || (second && second < first) ? second : first;
}

size_t qc_count_usual_accesses(const qc_program *program) {
    size_t count = 0;
    for (size_t i = 0; i < program->accesses.count; i++)
        count += !rare_part(program->terms, program->accesses.items[i].guard, RARE_DEPTH);
    return count;
}

static series find_series(const qc_terms *terms, const qc_access *accesses, const qc_split_access *splits,
                          size_t most) {
    series found = {accesses, splits, 0, QC_NO_TERM};
    qc_term oldest_load = UINT32_MAX;
    for (; found.count < most; found.count++) {
        const qc_access *next = &accesses[found.count];
        if (next->kind != accesses->kind || next->space != accesses->space)
            break;
        /* The condition is tested first. A term that is older than the loads cannot depend on them. */
        qc_term rare = rare_part(terms, next->guard, RARE_DEPTH);
        if (rare && rare != found.rare && (found.rare || rare >= oldest_load))
            break;
        if (rare)
            found.rare = rare;
        if (next->loaded && next->loaded < oldest_load)
            oldest_load = next->loaded;
    }
    return found;
}

/* A fast path may give anything in a lane that takes no part, and another lane could see that. */
static void clear_idle_lanes(qc_emitter *emitter, const qc_access *access) {
    if (!emitter->crosses_lanes || !qc_is_varying(emitter->terms, access->loaded))
        return;
    qc_llvm guard = qc_value_of(emitter, access->guard), value = qc_value_of(emitter, access->loaded);
    qc_bind(emitter, access->loaded,
            qc_choose(emitter->unit, guard, value, qc_like(emitter->unit, value, 0)));
}

static void emit_transfers(qc_emitter *emitter, const qc_transfer_hints *hints, series all) {
    for (size_t made = 0; made < all.count;) {
        size_t end = made + qc_emit_transfers(emitter, hints, all.splits + made, all.count - made);
        for (; made < end; made++)
            clear_idle_lanes(emitter, &all.accesses[made]);
    }
}

static series usual_part(const qc_emitter *emitter, series all) {
    qc_access *accesses = QC_NEW_ARRAY(emitter->arena, qc_access, all.count);
    qc_split_access *splits = QC_NEW_ARRAY(emitter->arena, qc_split_access, all.count);
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++) {
        if (rare_part(emitter->terms, all.accesses[i].guard, RARE_DEPTH))
            continue;
        accesses[count] = all.accesses[i];
        splits[count++] = all.splits[i];
    }
    return (series){accesses, splits, count, QC_NO_TERM};
}

/* Ends one of the two arms of emit_with_rare_arm. What it has loaded goes in every second place of `loaded`.
 */
static qc_label finish_arm(qc_emitter *emitter, series all, qc_llvm *loaded, qc_label joined) {
    for (size_t i = 0; i < all.count; i++) {
        qc_term term = all.accesses[i].loaded;
        unsigned lanes = qc_is_varying(emitter->terms, term) ? emitter->terms->lanes : 0;
        if (term)
            loaded[2 * i] = qc_spread(emitter->unit, qc_value_of(emitter, term), lanes);
    }
    return qc_jump(emitter->unit, joined);
}

/* Where the rare condition holds in some lane, the run time makes every access. */
static void emit_with_rare_arm(qc_emitter *emitter, series all) {
    qc_unit *unit = emitter->unit;
    qc_label rare = qc_new_label(unit), usual = qc_new_label(unit), joined = qc_new_label(unit), from[2];
    qc_llvm *loaded = QC_NEW_ARRAY(emitter->arena, qc_llvm, 2 * all.count);
    qc_branch(unit, qc_any(unit, qc_value_of(emitter, all.rare)), QC_UNLIKELY, rare, usual);
    size_t bound = emitter->bindings.count;

    qc_continue_at(unit, rare);
    emit_transfers(emitter, &rare_hints, all);
    from[0] = finish_arm(emitter, all, loaded, joined);
    qc_unbind(emitter, bound);

    qc_continue_at(unit, usual);
    emit_transfers(emitter, &usual_hints, usual_part(emitter, all));
    from[1] = finish_arm(emitter, all, loaded + 1, joined);
    qc_unbind(emitter, bound);

    qc_continue_at(unit, joined);
    for (size_t i = 0; i < all.count; i++)
        if (all.accesses[i].loaded)
            qc_bind(emitter, all.accesses[i].loaded, qc_merge(unit, &loaded[2 * i], from, 2));
}

/* ---- Programs ---- */

static bool is_transfer(const qc_access *access) {
    return access->kind != QC_ACCESS_ATOMIC && qc_is_memory(access->space);
}

const qc_split_access *qc_split_accesses(qc_arena *arena, qc_program *program) {
    qc_split_access *splits = QC_NEW_ARRAY(arena, qc_split_access, program->accesses.count);
    program->terms = qc_terms_copy(arena, program->terms);
    for (size_t i = 0; i < program->accesses.count; i++) {
        const qc_access *access = &program->accesses.items[i];
        if (!is_transfer(access))
            continue;
        qc_access_parts parts = qc_take_apart(program->terms, access);
        splits[i] = qc_split_address(program->terms, access, &parts);
    }
    return splits;
}

/* By handle: how many of a program's accesses must have been made before a term can be computed. */
static const size_t *count_awaited(qc_arena *arena, const qc_program *program) {
    size_t *awaited = QC_NEW_ARRAY(arena, size_t, program->terms->nodes.count);
    for (size_t i = 0; i < program->accesses.count; i++)
        if (program->accesses.items[i].loaded)
            awaited[program->accesses.items[i].loaded] = i + 1;
    const qc_term_list used = qc_program_terms(arena, program);
    for (size_t i = 0; i < used.count; i++) {
        const qc_node *node = qc_node_of(program->terms, used.items[i]);
        for (unsigned j = 0; j < QC_MOST_OPERANDS; j++)
            if (awaited[node->operands[j]] > awaited[used.items[i]])
                awaited[used.items[i]] = awaited[node->operands[j]];
    }
    return awaited;
}

/* A loop keeps only its roots, so accesses that are staged one by one each compute what they have in common.
 * This stages the transfers from `first` on, up to one that needs what another loads. Returns their end. */
static size_t stage_together(qc_emitter *emitter, const qc_program *program, const size_t *awaited,
                             size_t first) {
    qc_term_list roots = {0};
    size_t end = first;
    for (; end < program->accesses.count; end++) {
        const qc_access *next = &program->accesses.items[end];
        if (!is_transfer(next) || awaited[next->guard] > first || awaited[next->address] > first ||
            awaited[next->value] > first)
            break;
        QC_PUSH(emitter->arena, &roots, next->address);
        QC_PUSH(emitter->arena, &roots, next->value);
        QC_PUSH(emitter->arena, &roots, next->guard);
    }
    qc_stage(emitter, roots.items, roots.count);
    return end;
}

void qc_emit_accesses(qc_emitter *emitter, const qc_program *program, const qc_split_access *splits) {
    const size_t *awaited = NULL;
    size_t staged = 0;
    if (!splits && program->accesses.count)
        awaited = count_awaited(emitter->arena, program);
    for (size_t i = 0; i < program->accesses.count;) {
        const qc_access *access = &program->accesses.items[i];
        if (awaited && is_transfer(access) && i >= staged)
            staged = stage_together(emitter, program, awaited, i);
        if (splits && is_transfer(access)) {
            series all = find_series(emitter->terms, access, &splits[i], program->accesses.count - i);
            if (all.rare)
                emit_with_rare_arm(emitter, all);
            else
                emit_transfers(emitter, &usual_hints, all);
            i += all.count;
            continue;
        }
        if (access->kind == QC_ACCESS_ATOMIC)
            qc_emit_atomic(emitter, access);
        else
            access_slowly(emitter, access);
        i++;
    }
}
