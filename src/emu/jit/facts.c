/* The instruction is joined in a segment of its own, where every input is a register. */
#include "emu/jit/facts.h"

#include "eval/interpret.h"
#include "ir/rules.h"

enum { LARGEST_JOINED = 400 /* terms */ };

/* ---- Control ---- */

/* Whether a term is a choice between two constants, in either order. */
static bool is_choice(const qc_terms *terms, qc_term term, uint32_t a, uint32_t b) {
    const qc_node *node = qc_node_of(terms, term);
    if (node->operation != QC_SELECT)
        return false;
    return (qc_is(terms, node->operands[1], a) && qc_is(terms, node->operands[2], b)) ||
           (qc_is(terms, node->operands[1], b) && qc_is(terms, node->operands[2], a));
}

/* A region tells a branch's two ways apart by the low word of PC, so they must agree in the high word. */
static qc_flow flow_to(const qc_segment *segment, const qc_site *site, qc_term pc) {
    qc_terms *terms = segment->terms;
    uint64_t target = segment->code_address + (uint64_t)site->decoded.target;
    uint64_t next = segment->code_address + site->offset + site->decoded.size;
    qc_term low = qc_extract(terms, pc, 0, 32), high = qc_extract(terms, pc, 32, 32);
    if (!site->decoded.has_target || target >> 32 != next >> 32 || !qc_is(terms, high, next >> 32))
        return QC_FLOW_COMPUTED;
    if (qc_is(terms, low, (uint32_t)target))
        return QC_FLOW_JUMP;
    if (qc_is(terms, low, (uint32_t)next))
        return QC_FLOW_NEXT;
    return is_choice(terms, low, (uint32_t)target, (uint32_t)next) ? QC_FLOW_BRANCH : QC_FLOW_COMPUTED;
}

static void note_idle_way(const qc_segment *segment, const qc_site *site, qc_term pc, qc_facts *facts) {
    qc_terms *terms = segment->terms;
    qc_term exec = qc_node_of(terms, segment->active)->operands[0];
    qc_term is_idle = qc_binary_with(terms, QC_EQUAL, exec, 0), low = qc_extract(terms, pc, 0, 32);
    const qc_node *choice = qc_node_of(terms, low);
    if (choice->operands[0] != is_idle || facts->writes_exec)
        return;
    uint32_t target = (uint32_t)(segment->code_address + (uint64_t)site->decoded.target);
    facts->is_idle_at_target = qc_is(terms, choice->operands[1], target);
    facts->is_idle_at_next = !facts->is_idle_at_target;
}

/* Returns false if a region cannot follow the instruction. */
static bool find_flow(const qc_segment *segment, const qc_site *site, const qc_effects *effects,
                      qc_facts *facts) {
    uint64_t status = QC_DONE, mode = 0;
    if (!qc_is_constant(segment->terms, effects->status, &status) ||
        !qc_is_constant(segment->terms, qc_sequence_value(segment->sequence, QC_CELL_MODE), &mode))
        return false;
    facts->next_mode = (uint32_t)mode;
    facts->event = (qc_status)status;
    if (site->variants[0]->writes_pc) {
        facts->flow = flow_to(segment, site, effects->next);
        if (facts->flow == QC_FLOW_BRANCH)
            note_idle_way(segment, site, effects->next, facts);
        return status == QC_DONE && !(facts->flow == QC_FLOW_COMPUTED && qc_is_plain_branch(site));
    }
    switch (facts->event) {
    case QC_DONE: facts->flow = QC_FLOW_NEXT; return true;
    case QC_END_PROGRAM: facts->flow = QC_FLOW_END; return true;
    case QC_BARRIER:
    case QC_BARRIER_SIGNAL:
    case QC_BARRIER_WAIT: facts->flow = QC_FLOW_BARRIER; return true;
    default: return false;
    }
}

/* ---- Registers ---- */

static unsigned cell_of_input(const qc_node *input) {
    return qc_cell_at(qc_input_location(input), qc_input_word(input));
}

static bool is_masked(const qc_segment *segment, qc_term condition) {
    return qc_implies(segment->terms, condition, segment->active);
}

static void note_mask_write(const qc_segment *segment, unsigned cell, qc_facts *facts) {
    if (facts->mask_write_count < QC_COUNT(facts->mask_writes))
        facts->mask_write_count +=
            qc_describe_mask_write(segment, cell, &facts->mask_writes[facts->mask_write_count]);
}

/* Returns false if it writes state that a region does not keep. */
static bool note_writes(const qc_segment *segment, const qc_effects *effects, qc_facts *facts) {
    for (size_t i = 0; i < effects->writes.count; i++) {
        qc_cell_write write = effects->writes.items[i];
        if (write.cell == QC_CELL_MODE)
            continue;
        if (write.cell >= QC_REGION_CELLS)
            return false;
        bool always = qc_is(segment->terms, write.guard, 1);
        qc_add_cell(&facts->writes, write.cell);
        if (always)
            qc_add_cell(&facts->sets_all, write.cell);
        if (always || write.guard == segment->active)
            qc_add_cell(&facts->sets_active, write.cell);
        if (qc_is_vgpr_cell(write.cell))
            facts->lane_local &= is_masked(segment, write.guard);
        else
            note_mask_write(segment, write.cell, facts);
        facts->writes_exec |= write.cell == QC_CELL_EXEC || write.cell == QC_CELL_EXEC + 1;
    }
    return true;
}

/* Returns false for the clock, which a region keeps in a local. */
static bool note_input(const qc_node *input, qc_facts *facts) {
    qc_location location = qc_input_location(input);
    facts->reads_pc |= location == QC_AT_PC;
    facts->reads_barriers |= location == QC_AT_BARRIERS;
    if (location != QC_AT_PC && cell_of_input(input) < QC_REGION_CELLS)
        qc_add_cell(&facts->reads, cell_of_input(input));
    else
        facts->reads_state = true;
    return location != QC_AT_CLOCK;
}

static qc_term_list terms_of(const qc_segment *segment, const qc_site *site, const qc_effects *effects) {
    qc_arena *arena = segment->sequence->arena;
    qc_term_list roots = {0};
    for (size_t i = 0; i < effects->accesses.count; i++) {
        QC_PUSH(arena, &roots, effects->accesses.items[i].guard);
        QC_PUSH(arena, &roots, effects->accesses.items[i].address);
        QC_PUSH(arena, &roots, effects->accesses.items[i].value);
    }
    for (size_t i = 0; i < effects->writes.count; i++) {
        QC_PUSH(arena, &roots, effects->writes.items[i].guard);
        QC_PUSH(arena, &roots, effects->writes.items[i].value);
    }
    if (site->variants[0]->writes_pc)
        QC_PUSH(arena, &roots, effects->next);
    return qc_reachable(arena, segment->terms, roots.items, roots.count);
}

/* Returns false if it reads what a region cannot give. */
static bool note_terms(const qc_segment *segment, qc_term_list used, qc_facts *facts) {
    facts->size = used.count;
    for (size_t i = 0; i < used.count; i++) {
        const qc_node *node = qc_node_of(segment->terms, used.items[i]);
        if (node->operation == QC_INPUT && !note_input(node, facts))
            return false;
        facts->has_rare_case |= qc_is_rare_case(node->operation);
        facts->rounds |= qc_has_flag(node->operation, QC_ROUNDS);
        facts->has_call |= node->operation == QC_CALL;
        facts->has_floats |= qc_has_flag(node->operation, QC_FLOAT);
        facts->has_doubles |= qc_has_flag(node->operation, QC_FLOAT) &&
                              (node->width == 64 || qc_width(segment->terms, node->operands[0]) == 64);
        if (node->operation == QC_READ_LANE)
            facts->lane_local = false;
        if (node->operation == QC_BALLOT && !is_masked(segment, node->operands[0]))
            facts->lane_local = false;
    }
    return true;
}

/* ---- Memory ---- */

/* Returns false if only a handler can make the accesses. */
static bool note_accesses(const qc_segment *segment, const qc_site *site, const qc_effects *effects,
                          qc_facts *facts) {
    bool is_vector = site->variants[0]->lowered->signature.vector, follows_atomic = false;
    for (size_t i = 0; i < effects->accesses.count; i++) {
        const qc_access *access = &effects->accesses.items[i];
        follows_atomic |= facts->atomic && access->kind != QC_ACCESS_ATOMIC;
        facts->loads |= access->kind == QC_ACCESS_LOAD;
        facts->stores |= access->kind != QC_ACCESS_LOAD;
        facts->atomic |= access->kind == QC_ACCESS_ATOMIC;
        if (is_vector && !is_masked(segment, access->guard))
            facts->lane_local = false;
    }
    if (effects->accesses.count == 0)
        return true;
    return facts->lane_local && !follows_atomic && !(facts->loads && facts->stores);
}

/* ---- Instructions ---- */

static bool can_be_called(const qc_site *site, const qc_facts *facts) {
    return site->plain && facts->flow == QC_FLOW_NEXT && !site->variants[0]->writes_pc && !facts->reads_pc;
}

/* No program shows that read, so a region might have dropped the register. */
static bool waits_by_register(const qc_site *site) {
    const qc_decoded_part *part = &site->decoded.parts[0];
    return site->variants[0]->lowered->timing.waits.count && part->words[QC_AT_S0] &&
           part->instruction.s0.file != QC_FILE_CONSTANT;
}

/* Leaves the kind as it is for a foreign instruction. */
static void find_facts(qc_segment *segment, const qc_site *site, qc_facts *facts) {
    qc_effects effects = qc_join_site(segment, site);
    if (effects.refusal || effects.by_number || waits_by_register(site))
        return;
    qc_facts found = {.lane_local = true};
    if (!note_writes(segment, &effects, &found) ||
        !note_terms(segment, terms_of(segment, site, &effects), &found))
        return;
    if (!find_flow(segment, site, &effects, &found))
        return;
    found.kind = QC_SITE_FOREIGN;
    bool is_small = found.size <= LARGEST_JOINED && !site->variants[0]->is_expandable;
    if (note_accesses(segment, site, &effects, &found) && is_small)
        found.kind = QC_SITE_JOINED;
    else if (can_be_called(site, &found))
        found.kind = QC_SITE_CALLED;
    /* A handler is given its operands as they are in the wave. */
    found.lane_local &= found.kind == QC_SITE_JOINED;
    *facts = found;
}

const qc_facts *qc_facts_of(qc_code *code, qc_arena *arena, qc_site *site) {
    if (site->facts)
        return site->facts;
    qc_facts *facts = QC_NEW(arena, qc_facts);
    *facts = (qc_facts){.kind = QC_SITE_FOREIGN, .next_mode = site->mode};
    if (!site->refusal && !site->skipped && !site->indexed) {
        qc_arena *scratch = qc_arena_new();
        qc_segment segment = qc_new_segment(scratch, code, site);
        find_facts(&segment, site, facts);
        qc_arena_free(scratch);
    }
    site->facts = facts;
    return facts;
}
