/* Loads and stores. A load term reads memory as it was before the instruction, so what the lane itself has
 * stored since is laid over it here. A store to the place of an earlier load joins it as one atomic. */
#include <string.h>

#include "ir/forward.h"
#include "ir/rules.h"
#include "lower/run.h"

static qc_term guard_here(const qc_run *run) {
    return qc_and(run->terms, run->result->enabled, run->path);
}

/* The distance between two addresses, if it is constant. Narrow addresses wrap, and are compared unextended.
 */
static bool distance_between(qc_terms *terms, qc_term from, qc_term to, int64_t *distance) {
    const qc_node *first = qc_node_of(terms, from), *second = qc_node_of(terms, to);
    if (first->operation == QC_ZERO_EXTEND && second->operation == QC_ZERO_EXTEND &&
        qc_width(terms, first->operands[0]) == qc_width(terms, second->operands[0]))
        return distance_between(terms, first->operands[0], second->operands[0], distance);
    uint64_t bits;
    bool known = qc_is_constant(terms, qc_binary(terms, QC_SUBTRACT, to, from), &bits);
    *distance = qc_signed(bits, qc_width(terms, from));
    return known;
}

static bool are_apart(qc_run *run, const qc_access *access, qc_term address, unsigned bytes) {
    int64_t distance;
    return distance_between(run->terms, access->address, address, &distance) &&
           (distance >= qc_access_size(run->terms, access) || distance <= -(int64_t)bytes);
}

/* A loaded value, with the bytes replaced that an earlier store of this lane covers. */
static qc_term overlay(qc_run *run, const qc_access *store, qc_term address, qc_term value) {
    bool same_bytes =
        store->address == address && qc_width(run->terms, store->value) == qc_width(run->terms, value);
    if (same_bytes && qc_implies(run->terms, guard_here(run), store->guard))
        return store->value;
    return qc_overlay_store(run->terms, store, address, value);
}

static void add_load(qc_run *run, qc_access load) {
    qc_program *program = &run->result->program;
    for (size_t i = 0; i < program->accesses.count; i++) {
        qc_access *earlier = &program->accesses.items[i];
        if (earlier->loaded != load.loaded)
            continue;
        if (qc_implies(run->terms, load.guard, earlier->guard))
            return;
        if (earlier->value)
            earlier->value = qc_select(run->terms, earlier->guard, earlier->value, earlier->loaded);
        earlier->guard = qc_or(run->terms, earlier->guard, load.guard);
        return;
    }
    QC_PUSH(run->result_arena, &program->accesses, load);
}

qc_term qc_load_value(qc_run *run, qc_space space, qc_term address, unsigned width) {
    qc_terms *terms = run->terms;
    const qc_signature *signature = &run->result->signature;
    bool may_be_atomic = signature->stores && qc_is_memory(space);
    qc_term loaded = qc_intern(terms, (qc_node){.operation = QC_LOAD,
                                                .width = (unsigned char)width,
                                                .varying = signature->vector && may_be_atomic,
                                                .operands = {address},
                                                .value = space});
    if (run->checking)
        return loaded;
    qc_term value = loaded;
    const qc_program *program = &run->result->program;
    /* Should both become atomics, the second would find what the first wrote. */
    for (size_t i = 0; may_be_atomic && i < program->accesses.count; i++) {
        const qc_access *other = &program->accesses.items[i];
        if (other->loaded == loaded)
            break;
        if (other->space == space && other->loaded && qc_access_size(run->terms, other) == width / 8 &&
            !are_apart(run, other, address, width / 8))
            value = qc_select(
                terms, qc_and(terms, other->guard, qc_binary(terms, QC_EQUAL, other->address, address)),
                other->loaded, value);
    }
    add_load(run, (qc_access){QC_ACCESS_LOAD, space, guard_here(run), address, loaded, QC_NO_TERM});
    for (size_t i = 0; i < program->accesses.count; i++) {
        const qc_access *other = &program->accesses.items[i];
        if (other->space != space || !other->value)
            continue;
        /* The load sees this lane's earlier stores, and would miss those of the others. */
        if (signature->vector && qc_is_memory(space) &&
            !qc_is(terms, qc_and(terms, other->guard, run->path), 0))
            qc_remember(run, &run->result->assumptions, QC_LANES_KEEP_APART);
        if (!are_apart(run, other, address, width / 8))
            value = overlay(run, other, address, value);
    }
    return value;
}

/* The load that a store can join: of the same bytes, whenever the store happens, with no write between. */
static qc_access *load_to_join(qc_run *run, const qc_access *store) {
    const qc_program *program = &run->result->program;
    unsigned bytes = qc_access_size(run->terms, store);
    for (size_t i = program->accesses.count; qc_is_memory(store->space) && i-- > 0;) {
        qc_access *other = &program->accesses.items[i];
        if (other->space != store->space)
            continue;
        if (other->loaded && other->address == store->address && qc_access_size(run->terms, other) == bytes)
            return qc_implies(run->terms, store->guard, other->guard) ? other : NULL;
        if (other->value && !are_apart(run, other, store->address, bytes))
            return NULL;
    }
    return NULL;
}

/* Whether a store needs what a load gives by way of other lanes. It must then wait until all lanes have
 * loaded, which an atomic does not. */
static bool needs_other_lanes(const qc_terms *terms, const qc_access *store, qc_term loaded) {
    qc_arena *scratch = qc_arena_new();
    const qc_term_list used = qc_reachable(scratch, terms, (qc_term[]){store->guard, store->value}, 2);
    bool *depends = QC_NEW_ARRAY(scratch, bool, terms->nodes.count), crosses = false;
    depends[loaded] = true;
    for (size_t i = 0; i < used.count; i++) {
        const qc_node *node = qc_node_of(terms, used.items[i]);
        for (unsigned j = 0; j < QC_MOST_OPERANDS; j++)
            depends[used.items[i]] |= depends[node->operands[j]];
        crosses |= depends[used.items[i]] && qc_has_flag(node->operation, QC_CROSSES);
    }
    qc_arena_free(scratch);
    return crosses;
}

void qc_store_value(qc_run *run, qc_space space, qc_term address, qc_term value) {
    if (run->checking)
        return;
    qc_add_note(run, (qc_note){.kind = QC_NOTE_STORE, .place = run->text_place, .term = run->path});
    qc_access access = {QC_ACCESS_STORE, space, guard_here(run), address, QC_NO_TERM, value};
    qc_access *load = load_to_join(run, &access);
    if (!load || needs_other_lanes(run->terms, &access, load->loaded)) {
        QC_PUSH(run->result_arena, &run->result->program.accesses, access);
        return;
    }
    bool always = qc_implies(run->terms, load->guard, access.guard);
    load->value =
        always ? value : qc_select(run->terms, access.guard, value, load->value ? load->value : load->loaded);
    load->kind = QC_ACCESS_ATOMIC;
}

/* Whether an access needs only values that those before it have loaded. */
static bool is_ready(const qc_run *run, qc_arena *scratch, const qc_access *access, const qc_access *before,
                     size_t count) {
    const qc_term roots[] = {access->guard, access->address, access->value};
    for (size_t root = 0; root < QC_COUNT(roots); root++) {
        qc_term_list used = qc_reachable(scratch, run->terms, &roots[root], 1);
        for (size_t i = 0; i < used.count; i++) {
            bool given = qc_node_of(run->terms, used.items[i])->operation != QC_LOAD ||
                         (roots[root] == access->value && used.items[i] == access->loaded);
            for (size_t j = 0; !given && j < count; j++)
                given = before[j].loaded == used.items[i];
            if (!given)
                return false;
        }
    }
    return true;
}

/* Takes the arm of a choice that a guard settles. A load keeps its term, which names its access. */
static qc_term settle_choice(qc_terms *terms, qc_term original, const qc_node *node, void *context) {
    const qc_term *guard = context;
    if (node->operation != QC_SELECT)
        return node->operation == QC_LOAD ? original : QC_NO_TERM;
    qc_term condition = qc_node_of(terms, original)->operands[0];
    qc_term then = node->operands[1], otherwise = node->operands[2];
    if (qc_implies(terms, *guard, condition))
        return then;
    return qc_implies(terms, *guard, qc_not(terms, condition)) ? otherwise : QC_NO_TERM;
}

void qc_finish_accesses(qc_run *run) {
    qc_program *program = &run->result->program;
    /* A flat atomic is one atomic in each space, and none may depend on what the others load. */
    for (size_t i = 0; i < program->accesses.count; i++) {
        qc_access *access = &program->accesses.items[i];
        if (access->kind == QC_ACCESS_ATOMIC)
            qc_rebuild(run->terms, run->terms, &access->value, 1, settle_choice, &access->guard);
    }
    size_t total = program->accesses.count, count = 0;
    const qc_access *all = qc_copy(run->arena, program->accesses.items, total * sizeof *all);
    qc_access *ordered = program->accesses.items;
    for (int loads = 1; loads >= 0; loads--)
        for (size_t i = 0; i < total; i++)
            if ((all[i].kind == QC_ACCESS_LOAD) == loads)
                ordered[count++] = all[i];
    for (size_t i = 0; i < count; i++) {
        qc_arena *scratch = qc_arena_new();
        if (!is_ready(run, scratch, &ordered[i], ordered, i))
            qc_give_up(run, "one of its memory accesses depends on another that cannot come first");
        qc_arena_free(scratch);
    }
}
