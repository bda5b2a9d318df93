/* A varying store is one uniform store for each lane, lowest lane first. A load starts from the initial
 * memory, and each of those is laid over it in turn. */
#include "ir/forward.h"

#include <assert.h>

qc_term qc_overlay_store(qc_terms *terms, const qc_access *store, qc_term address, qc_term value) {
    unsigned size = qc_width(terms, value) / 8, stored_size = qc_access_size(terms, store);
    if (store->address == address && stored_size == size)
        return qc_select(terms, store->guard, store->value, value);
    qc_term result = QC_NO_TERM, stored = qc_resize(terms, store->value, 64, false);
    for (unsigned i = 0; i < size; i++) {
        qc_term at = qc_binary(terms, QC_SUBTRACT, qc_binary_with(terms, QC_ADD, address, i), store->address);
        qc_term covered = qc_and(terms, store->guard, qc_binary_with(terms, QC_BELOW, at, stored_size));
        qc_term byte = qc_binary(terms, QC_SHIFT_RIGHT, stored, qc_binary_with(terms, QC_SHIFT_LEFT, at, 3));
        byte = qc_extract(terms, byte, 0, 8);
        byte = qc_select(terms, covered, byte, qc_extract(terms, value, i * 8, 8));
        result = result ? qc_binary(terms, QC_CONCATENATE, byte, result) : byte;
    }
    return result;
}

static bool is_aligned(const qc_terms *terms, qc_term address, unsigned size) {
    return (qc_node_of(terms, address)->zeros & (size - 1)) == size - 1;
}

/* The same for what one lane stores, as every lane sees it where `visible` is set. */
static qc_term overlay_lane(qc_terms *terms, const qc_access *store, qc_term lane, qc_term visible,
                            qc_term address, qc_term value) {
    qc_access one = {.kind = QC_ACCESS_STORE, .space = store->space};
    one.guard = qc_and(terms, visible, qc_binary(terms, QC_READ_LANE, store->guard, lane));
    one.address = qc_binary(terms, QC_READ_LANE, store->address, lane);
    one.value = qc_binary(terms, QC_READ_LANE, store->value, lane);
    /* Aligned values of one size are the same bytes, or have none in common. */
    unsigned size = qc_width(terms, value) / 8;
    if (qc_access_size(terms, &one) == size && is_aligned(terms, one.address, size) &&
        is_aligned(terms, address, size)) {
        qc_term same = qc_binary(terms, QC_EQUAL, one.address, address);
        return qc_select(terms, qc_and(terms, one.guard, same), one.value, value);
    }
    return qc_overlay_store(terms, &one, address, value);
}

/* What is at an address after the stores of some lanes, whose numbers are uniform and in order. */
static qc_term after_lanes(const qc_program *program, qc_space space, qc_term address, unsigned width,
                           const qc_term *lanes, unsigned count) {
    qc_terms *terms = program->terms;
    qc_term always = qc_constant(terms, 1, 1);
    qc_term value = qc_intern(terms, (qc_node){.operation = QC_LOAD,
                                               .width = (unsigned char)width,
                                               .operands = {address},
                                               .value = space});
    for (size_t i = 0; i < program->accesses.count; i++) {
        const qc_access *store = &program->accesses.items[i];
        assert(store->kind != QC_ACCESS_ATOMIC);
        if (store->kind != QC_ACCESS_STORE || store->space != space)
            continue;
        unsigned writers = qc_access_is_varying(terms, store) ? count : 1;
        for (unsigned writer = 0; writer < writers; writer++)
            value = overlay_lane(terms, store, lanes[writer], always, address, value);
    }
    return value;
}

qc_term qc_memory_after(const qc_program *program, qc_space space, qc_term address, unsigned width) {
    qc_term lanes[QC_MAX_LANES] = {0};
    for (unsigned lane = 0; lane < program->terms->lanes; lane++)
        lanes[lane] = qc_constant(program->terms, 32, lane);
    return after_lanes(program, space, address, width, lanes, program->terms->lanes);
}

/* A copy of an atomic's new value, with `old` for what it has loaded. The copier is left as it was. */
static qc_term new_value_from(const qc_copier *copier, const qc_access *atomic, qc_term old) {
    qc_arena *scratch = qc_arena_new();
    qc_copier trial = *copier;
    trial.arena = scratch;
    trial.copies = qc_copy(scratch, copier->copies, copier->count * sizeof *copier->copies);
    trial.copies[atomic->loaded] = old;
    qc_term value = qc_copy_term(&trial, atomic->value);
    qc_arena_free(scratch);
    return value;
}

/* What each lane of an atomic finds: `old`, after the updates of the lanes below it. `store` has the atomic's
 * guard and address. */
static qc_term after_lower_lanes(const qc_copier *copier, const qc_access *atomic, qc_access store,
                                 qc_term old) {
    qc_terms *terms = copier->to;
    for (unsigned lane = 0; lane + 1 < terms->lanes; lane++) {
        qc_term is_higher = qc_binary(terms, QC_BELOW, qc_constant(terms, 32, lane), qc_lane(terms));
        store.value = new_value_from(copier, atomic, old);
        old = overlay_lane(terms, &store, qc_constant(terms, 32, lane), is_higher, store.address, old);
    }
    return old;
}

/* Adds the access to `stores` if it writes, and has the copier take its terms for what it loads. */
static void forward_access(qc_copier *copier, const qc_access *access, qc_program *stores) {
    qc_terms *terms = copier->to;
    assert(qc_is_memory(access->space));
    qc_access store = {.kind = QC_ACCESS_STORE, .space = access->space};
    store.guard = qc_copy_term(copier, access->guard);
    store.address = qc_copy_term(copier, access->address);
    if (access->loaded) {
        bool varying = qc_is_varying(terms, access->loaded);
        qc_term found =
            qc_memory_after(stores, access->space, store.address, qc_width(terms, access->loaded));
        if (access->kind == QC_ACCESS_ATOMIC && varying)
            found = after_lower_lanes(copier, access, store, found);
        copier->copies[access->loaded] = qc_loaded_where(terms, store.guard, found, varying);
    }
    if (access->value) {
        store.value = qc_copy_term(copier, access->value);
        QC_PUSH(copier->arena, &stores->accesses, store);
    }
}

/* Older terms come first, so a load comes after those that its address depends on. */
static void add_initial_loads(qc_arena *arena, const qc_program *rest, const qc_term *extra, size_t extras,
                              qc_program *program) {
    qc_terms *terms = rest->terms;
    qc_term_list roots = qc_program_terms(arena, rest);
    for (size_t i = 0; i < extras; i++)
        QC_PUSH(arena, &roots, extra[i]);
    qc_term_list used = qc_reachable(arena, terms, roots.items, roots.count);
    qc_term always = qc_constant(terms, 1, 1);
    for (size_t i = 0; i < used.count; i++) {
        const qc_node *node = qc_node_of(terms, used.items[i]);
        if (node->operation == QC_LOAD)
            QC_PUSH(arena, &program->accesses,
                    (qc_access){QC_ACCESS_LOAD, qc_load_space(node), always, node->operands[0], used.items[i],
                                QC_NO_TERM});
    }
}

void qc_forward_stores(qc_arena *arena, qc_program *program, qc_term *extra, size_t extras) {
    qc_copier copier = qc_new_copier(arena, program->terms, program->terms, NULL, NULL);
    qc_program rest = {.terms = program->terms};
    for (size_t i = 0; i < program->accesses.count; i++)
        forward_access(&copier, &program->accesses.items[i], &rest);
    for (size_t i = 0; i < program->writes.count; i++) {
        qc_write write = program->writes.items[i];
        write.guard = qc_copy_term(&copier, write.guard);
        write.value = qc_copy_term(&copier, write.value);
        QC_PUSH(arena, &rest.writes, write);
    }
    for (size_t i = 0; i < extras; i++)
        extra[i] = qc_copy_term(&copier, extra[i]);

    *program = (qc_program){.name = program->name, .terms = program->terms, .writes = rest.writes};
    add_initial_loads(arena, &rest, extra, extras, program);
    for (size_t i = 0; i < rest.accesses.count; i++)
        QC_PUSH(arena, &program->accesses, rest.accesses.items[i]);
}

/* ---- Comparing memories ---- */

static bool is_store_to(const qc_access *access, qc_space space) {
    return access->kind == QC_ACCESS_STORE && access->space == space;
}

/* Adds to `differs` that a byte of one of a program's stores is not the same after the two. */
static qc_term or_stored_byte_differs(const qc_program *const *programs, unsigned side, qc_space space,
                                      qc_term differs) {
    qc_terms *terms = programs[side]->terms;
    for (size_t i = 0; i < programs[side]->accesses.count; i++) {
        const qc_access *store = &programs[side]->accesses.items[i];
        if (!is_store_to(store, space))
            continue;
        unsigned width = qc_width(terms, store->value);
        qc_term first = qc_memory_after(programs[0], space, store->address, width);
        qc_term same =
            qc_binary(terms, QC_EQUAL, first, qc_memory_after(programs[1], space, store->address, width));
        differs = qc_or(terms, differs, qc_and(terms, store->guard, qc_not(terms, same)));
    }
    return differs;
}

qc_term qc_memories_differ(const qc_program *a, const qc_program *b, qc_space space) {
    const qc_program *const programs[] = {a, b};
    qc_term differs = qc_constant(a->terms, 1, 0);
    for (unsigned side = 0; side < 2; side++)
        differs = or_stored_byte_differs(programs, side, space, differs);
    return differs;
}

/* A byte is what the last lane to store it made it. So if the two leave different bytes, they also would if
 * only their two last lanes stored. */
qc_term qc_memories_may_differ(const qc_program *a, const qc_program *b, qc_space space) {
    qc_terms *terms = a->terms;
    qc_term lanes[2], address = qc_undefined(terms, 64);
    for (unsigned i = 0; i < 2; i++)
        lanes[i] = qc_resize(terms, qc_undefined(terms, (unsigned)__builtin_ctz(terms->lanes)), 32, false);
    qc_term first = after_lanes(a, space, address, 8, lanes, 2);
    qc_term same = qc_binary(terms, QC_EQUAL, first, after_lanes(b, space, address, 8, lanes, 2));
    return qc_not(terms, qc_or(terms, same, qc_binary(terms, QC_BELOW, lanes[1], lanes[0])));
}
