/* The premises cover only the bits that the general program reads, so an integer add keeps its fast path in
 * any rounding mode. */
#include "codegen/library/specialise.h"

#include "codegen/host.h"
#include "ir/build.h"

/* ---- Programs ---- */

static void note_read(const qc_terms *terms, qc_term term, uint32_t bits, uint32_t *read) {
    const qc_node *node = qc_node_of(terms, term);
    if (node->operation == QC_INPUT)
        read[qc_input_location(node)] |= bits;
}

/* Of each location that has one word, the bits that can reach an effect. If MODE is written they all can,
 * since a write of the value that it is fixed at would be dropped. */
static void find_read_bits(qc_arena *arena, const qc_program *program, uint32_t *read) {
    const qc_terms *terms = program->terms;
    qc_term_list used = qc_program_terms(arena, program);
    for (size_t i = 0; i < used.count; i++) {
        const qc_node *node = qc_node_of(terms, used.items[i]);
        uint64_t bits = node->operation == QC_EXTRACT ? qc_mask(node->width) << node->value : UINT64_MAX;
        for (unsigned j = 0; j < QC_MOST_OPERANDS; j++)
            note_read(terms, node->operands[j], (uint32_t)bits, read);
    }
    for (size_t i = 0; i < program->writes.count; i++) {
        note_read(terms, program->writes.items[i].guard, UINT32_MAX, read);
        note_read(terms, program->writes.items[i].value, UINT32_MAX, read);
        if (program->writes.items[i].location == QC_AT_MODE)
            read[QC_AT_MODE] = UINT32_MAX;
    }
    for (size_t i = 0; i < program->accesses.count; i++) {
        note_read(terms, program->accesses.items[i].guard, UINT32_MAX, read);
        note_read(terms, program->accesses.items[i].value, UINT32_MAX, read);
    }
}

static bool is_common(qc_location modifier) {
    return modifier >= QC_AT_ABS && modifier <= QC_AT_OPSEL_HI && modifier != QC_AT_OMOD;
}

/* Fixes what the general program reads at the usual values. A scalar instruction that takes MODE as a whole
 * has nothing to gain from that. */
static qc_specialisation fix_usual(qc_arena *arena, const uint32_t *read, bool fixes_common,
                                   qc_lower_options *options) {
    const qc_signature *signature = options->signature;
    qc_specialisation result = {0};
    for (qc_location at = 0; at < QC_LOCATION_COUNT; at++) {
        bool usual = at == QC_AT_MODE ? signature->vector || read[at] != UINT32_MAX
                                      : qc_is_modifier(at) && !signature->text_reads[at] &&
                                            (fixes_common || !is_common(at));
        if (!usual || !read[at])
            continue;
        uint32_t value = at == QC_AT_MODE ? QC_DEFAULT_MODE : signature->defaults[at];
        qc_fix(options, at, value);
        QC_PUSH(arena, &result.premises, (qc_premise){at, read[at], value});
    }
    return result;
}

qc_chain qc_specialise(qc_arena *arena, const qc_subject *subject, qc_reading reading,
                       const qc_lowered *general) {
    uint32_t read[QC_LOCATION_COUNT] = {0};
    qc_chain chain = {0};
    find_read_bits(arena, &general->program, read);
    for (unsigned link = 0; link + 1 < QC_LONGEST_CHAIN; link++) {
        qc_lower_options options = {
            .reading = reading, .lanes = general->program.terms->lanes, .signature = &general->signature};
        qc_specialisation usual = fix_usual(arena, read, link == 0, &options);
        if (!usual.premises.count ||
            (chain.count && usual.premises.count == chain.specialisations[0].premises.count))
            break;
        const qc_lowered *special = qc_lower_subject(arena, subject, &options, NULL);
        if (special->reason)
            break;
        chain.programs[chain.count] = &special->program;
        chain.specialisations[chain.count++] = usual;
    }
    chain.programs[chain.count++] = &general->program;
    return chain;
}

/* ---- Handlers ---- */

/* A loop compiles several times sooner than the wide form, and can serve both wave sizes. It costs a few
 * nanoseconds more, and has no fast paths to memory. By bench/bench_build.py, that no longer shows past so
 * many terms for each lane of a host vector, or with loads or stores, past so many operations. */
enum { LOOPED_TERMS = 6, LOOPED_OPERATIONS = 700, OPERATIONS_FOR_AN_ACCESS = 30 };

/* A shuffle would become a gather, and every round would switch the host's rounding. */
static bool is_slow_in_loop(const qc_terms *terms, const qc_node *node) {
    if (!qc_has_flag(node->operation, QC_ROUNDS))
        return node->operation == QC_READ_LANE;
    qc_term mode = node->operands[qc_operations[node->operation].operand_count - 1];
    return node->operation != QC_FLOAT_INTEGRAL && !qc_is(terms, mode, QC_ROUND_NEAREST);
}

static bool is_better_looped(const qc_unit *unit, const qc_program *program) {
    bool transfers = false;
    for (size_t i = 0; i < program->accesses.count; i++) {
        const qc_access *access = &program->accesses.items[i];
        if (!qc_access_is_varying(program->terms, access))
            return false;
        if (access->kind == QC_ACCESS_ATOMIC)
            return true; /* it goes lane by lane in either form */
        transfers |= qc_is_memory(access->space);
    }
    if (transfers)
        return qc_program_size(program) + OPERATIONS_FOR_AN_ACCESS * program->accesses.count >
               LOOPED_OPERATIONS;
    const qc_term_list used = qc_program_terms(unit->arena, program);
    for (size_t i = 0; i < used.count; i++)
        if (is_slow_in_loop(program->terms, qc_node_of(program->terms, used.items[i])))
            return false;
    return used.count > LOOPED_TERMS * unit->cpu->lanes;
}

static bool same_premises(const qc_specialisation *a, const qc_specialisation *b) {
    if (a->premises.count != b->premises.count)
        return false;
    for (size_t i = 0; i < a->premises.count; i++) {
        qc_premise first = a->premises.items[i], second = b->premises.items[i];
        if (first.location != second.location || first.mask != second.mask || first.value != second.value)
            return false;
    }
    return true;
}

/* Returns the first link from which on one handler serves both chains, or QC_LONGEST_CHAIN. A shared handler
 * can hand on only to another. */
static unsigned find_shared_links(const qc_unit *fast, const qc_chain *chains, qc_high_words *high) {
    unsigned first = QC_LONGEST_CHAIN;
    if (!chains[0].count || chains[0].count != chains[1].count)
        return first;
    unsigned least = is_better_looped(fast, chains[0].programs[0]) ? 0 : 1;
    for (unsigned link = chains[0].count; link-- > least; first = link)
        if (!same_premises(&chains[0].specialisations[link], &chains[1].specialisations[link]) ||
            !qc_serves_wave32(chains[1].programs[link], chains[0].programs[link], &high[link]))
            break;
    return first;
}

/* Each array is for wave32 and then wave64. */
typedef struct {
    qc_unit *fast, *behind;
    const char *const *symbols;
    const qc_chain *chains;
    unsigned first_shared;
    qc_high_words high[QC_LONGEST_CHAIN];
} chain_pair;

static const char *link_symbol(const chain_pair *pair, unsigned size, unsigned link) {
    if (link >= pair->first_shared)
        return qc_format(pair->fast->arena, "%s_%u", pair->symbols[1], link);
    return link ? qc_format(pair->fast->arena, "%s_%u", pair->symbols[size], link) : pair->symbols[size];
}

static void add_link(const chain_pair *pair, unsigned size, unsigned link) {
    const qc_chain *chain = &pair->chains[size];
    qc_specialisation specialisation = chain->specialisations[link];
    specialisation.general = link_symbol(pair, size, link + 1);
    specialisation.general_is_shared = link + 1 >= pair->first_shared;
    const qc_high_words *shared = link >= pair->first_shared ? &pair->high[link] : NULL;
    const qc_handler_plan plan = {.program = chain->programs[link],
                                  .specialisation = specialisation.premises.count ? &specialisation : NULL,
                                  .looped =
                                      link || shared || is_better_looped(pair->fast, chain->programs[link]),
                                  .shared = shared};
    qc_add_planned_handler(link ? pair->behind : pair->fast, link_symbol(pair, size, link), &plan);
}

void qc_add_chains(qc_unit *fast, qc_unit *behind, const char *const symbols[static 2],
                   const qc_chain chains[static 2]) {
    chain_pair pair = {.fast = fast, .behind = behind, .symbols = symbols, .chains = chains};
    pair.first_shared = find_shared_links(fast, chains, pair.high);
    for (unsigned link = 0; link < chains[0].count && link < pair.first_shared; link++)
        add_link(&pair, 0, link);
    for (unsigned link = 0; link < chains[1].count; link++)
        add_link(&pair, 1, link);
    for (unsigned size = 0; size < 2 && pair.first_shared == 0; size++)
        qc_add_entry_point(fast, symbols[size], link_symbol(&pair, size, 0), 32U << size);
}
