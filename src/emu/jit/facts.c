/* The instruction is bound in a segment of its own, where every input is a register. */
#include "emu/jit/facts.h"

#include "ir/build.h"
#include "ir/rules.h"

enum { LARGEST_JOINED = 400 /* terms */ };

static bool is_choice(const qc_terms *terms, qc_term term, uint32_t a, uint32_t b) {
    const qc_node *node = qc_node_of(terms, term);
    if (node->operation != QC_SELECT)
        return a == b && qc_is(terms, term, a);
    return (qc_is(terms, node->operands[1], a) && qc_is(terms, node->operands[2], b)) ||
           (qc_is(terms, node->operands[1], b) && qc_is(terms, node->operands[2], a));
}

static qc_flow flow_of_pc(const qc_segment *segment, const qc_effects *effects) {
    const qc_site *site = effects->site;
    const qc_cell_write *low = qc_write_to(effects, QC_CELL_PC), *high = qc_write_to(effects, QC_CELL_PC + 1);
    uint64_t target = segment->code_address + (uint64_t)site->decoded.target;
    uint64_t next = segment->code_address + site->offset + site->decoded.size;
    if (!site->decoded.has_target || target >> 32 != next >> 32 ||
        !qc_is(segment->terms, high->value, next >> 32))
        return QC_FLOW_COMPUTED;
    return qc_is(segment->terms, low->value, (uint32_t)target)                       ? QC_FLOW_JUMP
           : qc_is(segment->terms, low->value, (uint32_t)next)                       ? QC_FLOW_NEXT
           : is_choice(segment->terms, low->value, (uint32_t)target, (uint32_t)next) ? QC_FLOW_BRANCH
                                                                                     : QC_FLOW_COMPUTED;
}

/* Whether a cell is left alone or is sure to get a constant, which `value` then has. */
static bool is_settled(const qc_terms *terms, const qc_effects *effects, unsigned cell, uint64_t *value) {
    const qc_cell_write *write = qc_write_to(effects, cell);
    return !write || (qc_is(terms, write->guard, 1) && qc_is_constant(terms, write->value, value));
}

/* Returns false if a region cannot follow it. */
static bool find_flow(const qc_segment *segment, const qc_effects *effects, qc_facts *facts) {
    uint64_t event = QC_DONE, mode = effects->site->mode;
    if (!is_settled(segment->terms, effects, QC_CELL_EVENT, &event) ||
        !is_settled(segment->terms, effects, QC_CELL_MODE, &mode))
        return false;
    facts->next_mode = (uint32_t)mode;
    facts->event = (qc_status)event;
    if (effects->site->variants[0]->writes_pc) {
        if (event != QC_DONE || !qc_write_to(effects, QC_CELL_PC) || !qc_write_to(effects, QC_CELL_PC + 1))
            return false;
        facts->flow = flow_of_pc(segment, effects);
        /* A plain branch was bound with the true address, which must not get into a region. */
        return facts->flow != QC_FLOW_COMPUTED || !effects->site->decoded.has_target ||
               effects->writes.count > 2;
    }
    facts->flow = event == QC_DONE ? QC_FLOW_NEXT : event == QC_END_PROGRAM ? QC_FLOW_END : QC_FLOW_BARRIER;
    return event <= QC_BARRIER_WAIT;
}

/* Whether a word of a mask has no bit that the same word of EXEC lacks. */
static bool is_within_exec(const qc_segment *segment, qc_term term, unsigned word) {
    const qc_node *node = qc_node_of(segment->terms, term);
    if (node->operation == QC_AND)
        return is_within_exec(segment, node->operands[0], word) ||
               is_within_exec(segment, node->operands[1], word);
    bool is_part = node->operation == QC_EXTRACT;
    const qc_node *mask = is_part ? qc_node_of(segment->terms, node->operands[0]) : node;
    if (mask->operation == QC_BALLOT)
        return (is_part ? node->value : 0) == 32 * word &&
               qc_implies(segment->terms, mask->operands[0], segment->active);
    return node->operation == QC_INPUT && node->value == QC_CELL_EXEC + word;
}

static void note_writes(const qc_segment *segment, const qc_effects *effects, qc_facts *facts) {
    facts->narrows_exec = true;
    for (size_t i = 0; i < effects->writes.count; i++) {
        qc_cell_write write = effects->writes.items[i];
        if (write.cell >= QC_CELL_COUNT)
            continue;
        bool always = qc_is(segment->terms, write.guard, 1);
        qc_add_cell(&facts->writes, write.cell);
        if (always)
            qc_add_cell(&facts->sets_all, write.cell);
        if (always || write.guard == segment->active)
            qc_add_cell(&facts->sets_active, write.cell);
        if (write.cell < QC_CELL_SGPR)
            facts->lane_local &= qc_implies(segment->terms, write.guard, segment->active);
        if (write.cell == QC_CELL_EXEC || write.cell == QC_CELL_EXEC + 1) {
            facts->writes_exec = true;
            facts->narrows_exec &= is_within_exec(segment, write.value, write.cell - QC_CELL_EXEC);
        }
    }
}

static void note_terms(const qc_segment *segment, const qc_effects *effects, qc_facts *facts) {
    qc_term_list roots = {0};
    qc_add_access_terms(segment->arena, effects, &roots);
    for (size_t i = 0; i < effects->writes.count; i++) {
        QC_PUSH(segment->arena, &roots, effects->writes.items[i].guard);
        QC_PUSH(segment->arena, &roots, effects->writes.items[i].value);
    }
    qc_term_list used = qc_reachable(segment->arena, segment->terms, roots.items, roots.count);
    facts->size = used.count;
    for (size_t i = 0; i < used.count; i++) {
        const qc_node *node = qc_node_of(segment->terms, used.items[i]);
        if (node->operation == QC_INPUT && node->value < QC_CELL_COUNT)
            qc_add_cell(&facts->reads, (unsigned)node->value);
        facts->reads_state |= node->operation == QC_INPUT && node->value >= QC_CELL_COUNT;
        facts->reads_pc |= node->operation == QC_INPUT && node->value == QC_CELL_PC;
        facts->has_rare_case |= node->operation == QC_RARELY;
        facts->rounds |= (qc_operations[node->operation].flags & QC_ROUNDS) != 0;
        if (node->operation == QC_READ_LANE ||
            (node->operation == QC_BALLOT && !qc_implies(segment->terms, node->operands[0], segment->active)))
            facts->lane_local = false;
    }
}

/* Returns false if the accesses are of a sort that only a handler makes. */
static bool note_accesses(const qc_segment *segment, const qc_effects *effects, qc_facts *facts) {
    bool repeats = false;
    for (size_t i = 0; i < effects->accesses.count; i++) {
        const qc_access *access = &effects->accesses.items[i].plain;
        facts->loads |= access->kind == QC_ACCESS_LOAD;
        facts->stores |= access->kind != QC_ACCESS_LOAD;
        facts->atomic |= access->kind == QC_ACCESS_ATOMIC;
        bool is_scalar = !effects->site->variants[0]->lowered->signature.vector;
        facts->lane_local &= is_scalar || qc_implies(segment->terms, access->guard, segment->active);
        for (size_t j = 0; j < i && access->loaded; j++)
            repeats |= effects->accesses.items[j].plain.loaded == access->loaded;
    }
    return !effects->accesses.count || (facts->lane_local && !repeats && !(facts->loads && facts->stores));
}

static void find_facts(qc_segment *segment, const qc_site *site, qc_facts *facts) {
    qc_effects effects = qc_bind_site(segment, site, (qc_binding_options){0});
    if (effects.foreign || !find_flow(segment, &effects, facts))
        return;
    facts->lane_local = true;
    note_writes(segment, &effects, facts);
    note_terms(segment, &effects, facts);
    if (note_accesses(segment, &effects, facts) && facts->size <= LARGEST_JOINED)
        facts->kind = QC_SITE_JOINED;
    else if (site->plain && facts->flow == QC_FLOW_NEXT && !site->variants[0]->writes_pc && !facts->reads_pc)
        facts->kind = QC_SITE_CALLED;
    /* A handler is given its operands as they are in the wave. */
    facts->lane_local &= facts->kind == QC_SITE_JOINED;
}

const qc_facts *qc_facts_of(qc_code *code, qc_arena *arena, qc_site *site) {
    if (site->facts)
        return site->facts;
    qc_facts *facts = QC_NEW(arena, qc_facts);
    *facts = (qc_facts){.kind = QC_SITE_FOREIGN, .next_mode = site->mode};
    if (!site->refusal && !site->skipped && !site->indexed) {
        qc_arena *scratch = qc_arena_new();
        find_facts(qc_segment_new(scratch, code), site, facts);
        qc_arena_free(scratch);
    }
    return site->facts = facts;
}
