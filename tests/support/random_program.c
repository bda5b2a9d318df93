/* Each new term draws its operands from a pool of earlier ones, fitted to the width it needs. */
#include "support/random_program.h"

#include <string.h>

#include "eval/sample.h"
#include "ir/build.h"
#include "qcode/library.h"

typedef struct {
    qc_arena *arena;
    qc_random *random;
    qc_terms *terms;
    qc_program *program;
    qc_term_list pool;
    unsigned depth; /* of function bodies */
} generator;

static unsigned below(const generator *g, unsigned bound) {
    return qc_random_below(g->random, bound);
}

static qc_term raw(const generator *g, qc_operation operation, unsigned width, qc_term a, qc_term b,
                   uint64_t value) {
    return qc_intern(
        g->terms,
        (qc_node){.operation = operation, .width = (unsigned char)width, .operands = {a, b}, .value = value});
}

static unsigned any_width(const generator *g) {
    static const unsigned usual[] = {1, 8, 16, 32, 32, 32, 64};
    return below(g, 4) ? usual[below(g, QC_COUNT(usual))] : 1 + below(g, 64);
}

static qc_term fit(const generator *g, qc_term term, unsigned width) {
    unsigned has = qc_width(g->terms, term);
    if (has > width)
        return raw(g, QC_EXTRACT, width, term, 0, below(g, 2) ? 0 : below(g, has - width + 1));
    return has == width ? term : raw(g, below(g, 2) ? QC_ZERO_EXTEND : QC_SIGN_EXTEND, width, term, 0, 0);
}

static qc_term pick_where(const generator *g, unsigned width, bool uniform) {
    qc_term found = QC_NO_TERM;
    for (unsigned tries = below(g, 8) ? 6 : 0; tries > 0 && qc_width(g->terms, found) != width; tries--) {
        qc_term term = g->pool.items[below(g, (unsigned)g->pool.count)];
        if (!uniform || !qc_node_of(g->terms, term)->varying)
            found = term;
    }
    return found ? fit(g, found, width) : qc_constant(g->terms, width, qc_sample(g->random, width));
}

static qc_term pick(const generator *g, unsigned width) {
    return pick_where(g, width, below(g, 5) == 0);
}

static qc_term random_operation(generator *g);

static qc_term random_call(const generator *g, qc_operation operation) {
    generator inner = {g->arena, g->random, g->terms, NULL, {0}, g->depth + 1};
    qc_term arguments[3], body = QC_NO_TERM;
    unsigned count = 1 + below(g, 3);
    for (unsigned i = 0; i < count; i++) {
        arguments[i] = pick(g, any_width(g));
        QC_PUSH(g->arena, &inner.pool, raw(g, QC_PARAMETER, qc_width(g->terms, arguments[i]), 0, 0, i));
    }
    qc_term list = qc_arguments(g->terms, arguments, count);
    if (operation == QC_OPAQUE)
        return raw(g, operation, any_width(g), list, 0, list);
    for (unsigned i = 0; i < 4; i++)
        QC_PUSH(g->arena, &inner.pool, body = random_operation(&inner));
    return raw(g, operation, qc_width(g->terms, body), list, 0, body);
}

static qc_term random_lookup(const generator *g) {
    unsigned index_width = 1 + below(g, 5), width = 1 + below(g, 32);
    qc_term entries[QC_MOST_ARGUMENTS];
    for (unsigned i = 0; i < 1U << index_width; i++)
        entries[i] = qc_constant(g->terms, width, below(g, UINT32_MAX));
    qc_term table = qc_arguments(g->terms, entries, 1U << index_width);
    return raw(g, QC_LOOKUP, width, pick(g, index_width), 0, table);
}

/* Chooses the widths of a plain operation's result and operands. */
static void choose_widths(const generator *g, qc_node *node, unsigned *widths) {
    const qc_operation_info *info = &qc_operations[node->operation];
    unsigned width = info->flags & QC_FLOAT ? 16U << below(g, 3) : any_width(g), wide = width + (width == 1);
    unsigned part = 1 + below(g, wide - 1);
    widths[0] = widths[1] = widths[2] = width;
    switch (node->operation) {
    case QC_EQUAL:
    case QC_BELOW:
    case QC_LESS:
    case QC_FLOAT_EQUAL:
    case QC_FLOAT_LESS:
    case QC_FLOAT_IS_NAN: width = 1; break;
    case QC_SELECT: widths[0] = 1; break;
    case QC_RARELY: widths[0] = width = 1; break;
    case QC_EXTRACT:
        widths[0] = wide;
        width = part;
        node->value = below(g, wide - part + 1);
        break;
    case QC_CONCATENATE:
    case QC_ZERO_EXTEND:
    case QC_SIGN_EXTEND:
        widths[0] = part;
        widths[1] = wide - part;
        width = wide;
        break;
    case QC_FLOAT_CONVERT: widths[0] = 16U << (width / 32 + 1 + below(g, 2)) % 3; break;
    case QC_FLOAT_FROM_SIGNED:
    case QC_FLOAT_FROM_UNSIGNED: widths[0] = 32; break;
    case QC_FLOAT_TO_SIGNED:
    case QC_FLOAT_TO_UNSIGNED: width = 32; break;
    default: break;
    }
    if (info->flags & QC_ROUNDS)
        widths[info->operand_count - 1] = 2;
    node->width = (unsigned char)width;
}

static qc_term random_operation(generator *g) {
    unsigned lanes = g->terms->lanes, widths[QC_MOST_OPERANDS] = {0};
    if (g->depth < 2 && below(g, 20) == 0)
        return random_call(g, g->depth || below(g, 4) ? QC_CALL : QC_OPAQUE);
    if (below(g, 40) == 0)
        return random_lookup(g);
    qc_node node = {.operation = QC_NOT + below(g, (g->depth ? QC_FLOAT_IS_NAN : QC_READ_LANE) - QC_NOT + 1)};
    if (node.operation == QC_BALLOT)
        return raw(g, QC_BALLOT, lanes, pick(g, 1), 0, 0);
    if (node.operation == QC_LANE_BIT)
        return raw(g, QC_LANE_BIT, 1, pick_where(g, lanes, true), 0, 0);
    choose_widths(g, &node, widths);
    if (node.operation == QC_READ_LANE)
        widths[1] = 32;
    for (unsigned i = 0; i < qc_operations[node.operation].operand_count; i++)
        node.operands[i] = pick(g, widths[i]);
    if (node.operation >= QC_SHIFT_LEFT && node.operation <= QC_SHIFT_SIGNED && below(g, 4))
        node.operands[1] =
            raw(g, QC_AND, node.width, node.operands[1], qc_constant(g->terms, node.width, 63), 0);
    return qc_intern(g->terms, node);
}

static void add_inputs(generator *g) {
    static const qc_location uniform[] = {QC_AT_SOFFSET, QC_AT_VCC,      QC_AT_EXEC,   QC_AT_M0,
                                          QC_AT_SCC,     QC_AT_MODE,     QC_AT_SIMM16, QC_AT_OPSEL,
                                          QC_AT_OFFSET,  QC_AT_S0_NUMBER};
    static const qc_location pairs[] = {QC_AT_S0, QC_AT_S1, QC_AT_S2, QC_AT_SBASE};
    for (unsigned i = 0; i < QC_COUNT(pairs); i++) {
        qc_term low = qc_input(g->terms, pairs[i], 0, i < 3), high = qc_input(g->terms, pairs[i], 1, i < 3);
        QC_PUSH(g->arena, &g->pool, low);
        QC_PUSH(g->arena, &g->pool, raw(g, QC_CONCATENATE, 64, high, low, 0));
        QC_PUSH(g->arena, &g->pool, qc_input(g->terms, uniform[below(g, QC_COUNT(uniform))], 0, false));
    }
    QC_PUSH(g->arena, &g->pool, below(g, 8) ? qc_lane(g->terms) : qc_undefined(g->terms, any_width(g)));
}

/* Often consecutive or colliding, and now and then outside the wave's own arrays. */
static qc_term random_address(const generator *g, qc_space space, bool uniform) {
    if (qc_is_memory(space) && below(g, 3) == 0)
        return pick_where(g, 64, uniform);
    qc_term offset = raw(g, QC_ZERO_EXTEND, 64, pick_where(g, below(g, 8) ? 5 : 8, uniform), 0, 0);
    if (!uniform && below(g, 3) == 0)
        offset = raw(g, QC_ZERO_EXTEND, 64, qc_lane(g->terms), 0, 0);
    offset = raw(g, QC_SHIFT_LEFT, 64, offset, qc_constant(g->terms, 64, below(g, 4)), 0);
    return qc_is_memory(space) ? raw(g, QC_ADD, 64, offset, pick_where(g, 64, true), 0) : offset;
}

/* Each store is reached by one kind of access only, so loads never follow writes. */
static void add_access(generator *g, qc_space space, qc_access_kind kind) {
    bool uniform = below(g, 4) == 0;
    unsigned width = 8U << below(g, 4);
    qc_access access = {.kind = kind, .space = space, .address = random_address(g, space, uniform)};
    access.guard = below(g, 3) ? pick_where(g, 1, uniform) : qc_constant(g->terms, 1, 1);
    if (kind != QC_ACCESS_LOAD)
        access.value = pick_where(g, width, uniform);
    if (kind != QC_ACCESS_STORE) {
        size_t before = g->terms->nodes.count;
        access.loaded = qc_intern(g->terms, (qc_node){.operation = QC_LOAD,
                                                      .width = (unsigned char)width,
                                                      .varying = !uniform,
                                                      .operands = {access.address},
                                                      .value = space});
        if (access.loaded < before)
            return;
        qc_node guarded = {.operation = QC_SELECT,
                           .width = (unsigned char)width,
                           .operands = {access.guard, access.loaded, qc_constant(g->terms, width, 0)}};
        QC_PUSH(g->arena, &g->pool, qc_intern(g->terms, guarded));
    }
    if (kind == QC_ACCESS_ATOMIC)
        access.value =
            raw(g, QC_AND + below(g, QC_MULTIPLY - QC_AND + 1), width, access.loaded, access.value, 0);
    QC_PUSH(g->arena, &g->program->accesses, access);
}

static void add_write(const generator *g, qc_location location, unsigned word, bool varying, qc_term value) {
    qc_term guard = below(g, 3) ? qc_constant(g->terms, 1, 1) : pick_where(g, 1, !varying);
    QC_PUSH(g->arena, &g->program->writes, (qc_write){location, word, varying, guard, value});
}

/* Folds every term from `first` on into one of eight words, then writes a few uniform places. */
static void add_writes(const generator *g, size_t first) {
    static const qc_location uniform[] = {QC_AT_VCC_OUT, QC_AT_SCC, QC_AT_EXEC,
                                          QC_AT_M0,      QC_AT_PC,  QC_AT_MODE};
    qc_term words[8] = {0};
    for (size_t i = first, next = 0; i < g->pool.count; i++) {
        qc_term term = g->pool.items[i];
        unsigned width = qc_width(g->terms, term);
        for (unsigned low = 0; low < width; low += 32) {
            qc_term part =
                width <= 32 ? fit(g, term, 32) : raw(g, QC_EXTRACT, 32, term, 0, low ? width - 32 : 0);
            qc_term *word = &words[next++ % QC_COUNT(words)];
            *word = *word ? raw(g, QC_ADD, 32, *word, part, 0) : part;
        }
    }
    for (unsigned i = 0; i < QC_COUNT(words) && words[i]; i++)
        add_write(g, QC_AT_D0, i, true, words[i]);
    for (unsigned i = below(g, 4); i > 0; i--) {
        qc_location location = uniform[below(g, QC_COUNT(uniform))];
        qc_term value = pick_where(g, qc_location_word_width(location), true);
        add_write(g, location, qc_locations[location].width > 32 ? below(g, 2) : 0, false, value);
    }
    if (below(g, 8) == 0)
        add_write(g, QC_AT_EVENT, 0, false, qc_constant(g->terms, 32, below(g, QC_ILLEGAL_INSTRUCTION + 1)));
}

qc_program *test_random_program(qc_arena *arena, qc_random *random, unsigned lanes, unsigned size) {
    generator g = {arena, random, qc_terms_new(arena, lanes), QC_NEW(arena, qc_program), {0}, 0};
    *g.program = (qc_program){.name = "RANDOM", .terms = g.terms};
    add_inputs(&g);
    size_t first = g.pool.count;
    qc_access_kind kinds[QC_ALL_SPACES];
    for (unsigned i = 0; i < QC_ALL_SPACES; i++)
        kinds[i] = (qc_access_kind)below(&g, qc_is_memory(i) ? 3 : 2);
    bool reaches_memory = below(&g, 2);
    for (unsigned i = 0; i < size; i++) {
        qc_space space = (qc_space)below(&g, QC_ALL_SPACES);
        if (reaches_memory && below(&g, 6) == 0)
            add_access(&g, space, kinds[space]);
        qc_term term = random_operation(&g);
        QC_PUSH(arena, &g.pool, term);
    }
    add_writes(&g, first);
    return g.program;
}

void test_random_wave(qc_random *random, qc_wave *wave) {
    qc_wave_start(wave, 32);
    for (unsigned i = 0; i < 64; i++) {
        wave->hardware[i] = (uint32_t)qc_sample(random, 32);
        for (unsigned lane = 0; lane < QC_MAX_LANES; lane++)
            wave->vgpr[i][lane] = (uint32_t)qc_sample(random, 32);
    }
    for (unsigned i = 0; i < QC_SGPR_COUNT; i++)
        wave->sgpr[i] = (uint32_t)qc_sample(random, 32);
    wave->pc = qc_sample_integer(random, 46) * 4;
    wave->scc = qc_random_below(random, 2);
    wave->mode = qc_random_below(random, 2) ? QC_DEFAULT_MODE : qc_random_below(random, 1024);
}

static qc_operand random_operand(qc_random *random, qc_file file) {
    if (qc_random_below(random, 8) == 0)
        return (qc_operand){QC_FILE_CONSTANT, 0, qc_sample(random, 64)};
    return (qc_operand){file, qc_random_below(random, 32), 0};
}

void test_random_instruction(qc_random *random, qc_instruction *instruction) {
    qc_instruction_init(instruction);
    for (unsigned i = 0; i < QC_OPERAND_COUNT; i++) {
        bool scalar = i == QC_AT_VCC || i == QC_AT_VCC_OUT || i == QC_AT_SBASE || i == QC_AT_SOFFSET ||
                      (i <= QC_AT_S2 && qc_random_below(random, 8) == 0);
        *qc_instruction_operand(instruction, i) =
            random_operand(random, scalar ? QC_FILE_SGPR : QC_FILE_VGPR);
    }
    for (unsigned i = QC_AT_ABS; i < QC_AT_PC; i++)
        qc_field_write(instruction, i, (uint32_t)qc_sample_integer(random, qc_locations[i].width));
    if (qc_random_below(random, 32) == 0) {
        qc_operand *operand = qc_instruction_operand(instruction, qc_random_below(random, QC_AT_SOFFSET + 1));
        operand->file = QC_FILE_SGPR + qc_random_below(random, 2);
        operand->index = qc_random_below(random, 2) ? QC_SGPR_COUNT - 1 : QC_VGPR_COUNT - 1;
    }
}

bool test_same_registers(const qc_wave *a, const qc_wave *b) {
    return memcmp(a, b, offsetof(qc_wave, hardware) + sizeof a->hardware) == 0;
}
