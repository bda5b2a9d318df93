/* Waves start far too often to interpret a program each time, so the definition is read as a table:
 *
 *     statement = NAME "(" ")" | "if" "RSRC2" bits "then" move... "endif" | move
 *     move      = register bits? "=" (FACT bits? | "0" | "1")
 *     register  = "V0" | "V1" | "V2" | "MODE" | "STATUS" | "TTMP" "[" N "]" | "SYSTEM" "[" N "]"
 *     bits      = "[" N "]" | "[" N ":" N "]"
 */
#include "emu/start.h"

#include "asm/registers.h"
#include "ir/term.h"

enum { MOST_SYSTEM_SGPRS = 16, DEEPEST_CALL = 8, MOST_STATEMENTS = 1000 };

/* The facts up to PACKET are those of a whole dispatch. */
typedef enum {
    ZERO,
    ONE,
    RSRC1,
    RSRC2,
    PACKET,
    WAVE_NUMBER,
    WAVE_COUNT,
    IS_FIRST_WAVE,
    GROUP_X,
    ITEM_X = GROUP_X + 3,
    FACT_COUNT = ITEM_X + 3
} fact;

static const char *const fact_names[FACT_COUNT] = {
    "0",       "1",       "RSRC1",   "RSRC2",  "PACKET", "WAVE_NUMBER", "WAVE_COUNT", "IS_FIRST_WAVE",
    "GROUP_X", "GROUP_Y", "GROUP_Z", "ITEM_X", "ITEM_Y", "ITEM_Z"};

typedef enum { TO_V0, TO_V1, TO_V2, TO_MODE, TO_STATUS, TO_TTMP, TO_SYSTEM, DESTINATION_COUNT } destination;

static const struct {
    const char *name;
    unsigned count; /* of its registers, if it takes an index */
    fact first, last;
} destinations[DESTINATION_COUNT] = {
    [TO_V0] = {"V0", 0, ITEM_X, ITEM_X + 2},
    [TO_V1] = {"V1", 0, ITEM_X, ITEM_X + 2},
    [TO_V2] = {"V2", 0, ITEM_X, ITEM_X + 2},
    [TO_MODE] = {"MODE", 0, ONE, PACKET},
    [TO_STATUS] = {"STATUS", 0, ONE, PACKET},
    [TO_TTMP] = {"TTMP", QC_TTMP_COUNT, ONE, GROUP_X + 2},
    [TO_SYSTEM] = {"SYSTEM", MOST_SYSTEM_SGPRS, ZERO, GROUP_X + 2},
};

struct qc_start_rule {
    uint32_t condition; /* it holds if RSRC2 has any of these bits; or 0 if it always does */
    destination destination;
    qc_start_move move; /* its `sgpr` is the destination's index */
};

/* ---- Reading ---- */

typedef struct {
    qc_arena *arena;
    const qc_isa *isa;
    qc_start_rules *rules;
    unsigned statements;
    qc_diagnostics *diagnostics;
} reader;

static bool read_number(const qc_expression *expression, unsigned limit, unsigned *number) {
    if (expression->kind != QC_EXPRESSION_NUMBER || !qc_type_is_integer(expression->number.type) ||
        expression->number.type.width > 64 || expression->number.words[0] >= limit)
        return false;
    *number = (unsigned)expression->number.words[0];
    return true;
}

static bool is_name(const qc_expression *expression, const char *name) {
    return expression->kind == QC_EXPRESSION_NAME && qc_equal(expression->name, name);
}

typedef struct {
    const qc_expression *base;
    unsigned low, width;
} bit_field;

/* Takes up to 32 constant bits off the end of an expression. Without any, the field is its low word. */
static bit_field read_bits(const qc_expression *expression, unsigned limit) {
    unsigned high = 0, low = 0;
    if (expression->kind == QC_EXPRESSION_INDEX && read_number(expression->subscript.first, limit, &low))
        return (bit_field){expression->subscript.base, low, 1};
    if (expression->kind == QC_EXPRESSION_SLICE && read_number(expression->subscript.first, limit, &high) &&
        read_number(expression->subscript.second, high + 1, &low) && high - low < 32)
        return (bit_field){expression->subscript.base, low, high - low + 1};
    return (bit_field){expression, 0, 32};
}

static bool read_register(const qc_expression *expression, qc_start_rule *rule) {
    for (destination each = 0; each < DESTINATION_COUNT; each++) {
        unsigned index = 0, count = destinations[each].count;
        bool is_indexed = expression->kind == QC_EXPRESSION_INDEX &&
                          read_number(expression->subscript.first, count, &index);
        if (count ? is_indexed && is_name(expression->subscript.base, destinations[each].name)
                  : is_name(expression, destinations[each].name)) {
            rule->destination = each;
            rule->move.sgpr = (uint8_t)index;
            return true;
        }
    }
    return false;
}

static bool read_fact(const qc_expression *expression, qc_start_rule *rule) {
    unsigned number = 0;
    fact found = read_number(expression, 2, &number) ? ZERO + number : FACT_COUNT;
    for (fact each = RSRC1; each < FACT_COUNT; each++)
        if (is_name(expression, fact_names[each]))
            found = each;
    rule->move.fact = (uint8_t)found;
    return found >= destinations[rule->destination].first && found <= destinations[rule->destination].last;
}

static bool is_group_id(unsigned number) {
    return number >= GROUP_X && number < ITEM_X;
}

static void add_rule(reader *self, qc_start_rule rule) {
    qc_start_rules *rules = self->rules;
    const qc_start_move *move = &rule.move;
    QC_PUSH(self->arena, &rules->all, rule);
    if (rule.destination == TO_MODE)
        rules->mode_bits |= move->mask << move->to;
    if (!is_group_id(move->fact))
        return;
    rules->has_ids_in_system_sgprs |= rule.destination == TO_SYSTEM;
    uint32_t *most = &rules->most_groups[move->fact - GROUP_X];
    if (move->from == 0 && move->mask < *most)
        *most = move->mask + 1;
}

static bool read_move(reader *self, const qc_statement *statement, uint32_t condition) {
    if (statement->kind != QC_STATEMENT_ASSIGNMENT || statement->assignment.compound ||
        statement->assignment.targets.count != 1)
        return qc_error_at(self->diagnostics, statement->place,
                           "a wave's start is made of REGISTER = FACT, 'if' on bits of RSRC2, and calls");
    qc_start_rule rule = {.condition = condition};
    const qc_expression *target = statement->assignment.targets.items[0];
    bit_field to = {target, 0, 32}, from = read_bits(statement->assignment.value, 64);
    if (!read_register(target, &rule))
        to = read_bits(target, 32);
    if (!read_register(to.base, &rule))
        return qc_error_at(
            self->diagnostics, target->place,
            "a wave's start sets V0, V1, V2, MODE, STATUS, TTMP[N] or SYSTEM[N], or bits of one");
    if (!read_fact(from.base, &rule))
        return qc_error_at(self->diagnostics, statement->assignment.value->place,
                           "this is no fact that %s can start with", destinations[rule.destination].name);
    rule.move.from = (uint8_t)from.low;
    rule.move.to = (uint8_t)to.low;
    rule.move.mask = (uint32_t)qc_mask(from.width < to.width ? from.width : to.width);
    add_rule(self, rule);
    return true;
}

static bool read_if(reader *self, const qc_statement *statement) {
    const qc_arm *arm = &statement->arms.items[0];
    bit_field tested = read_bits(arm->condition, 32);
    if (statement->arms.count != 1 || !is_name(tested.base, "RSRC2"))
        return qc_error_at(self->diagnostics, arm->place,
                           "in a wave's start, an 'if' tests bits of RSRC2, and has no other arm");
    for (size_t i = 0; i < arm->body.statements.count; i++)
        if (!read_move(self, arm->body.statements.items[i], (uint32_t)qc_mask(tested.width) << tested.low))
            return false;
    return true;
}

static bool read_statement(reader *self, const qc_statement *statement, unsigned depth);

static bool read_call(reader *self, const char *name, qc_place place, unsigned depth) {
    const qc_definition *definition = qc_map_get(&self->isa->definitions, name);
    const qc_expression *value = definition ? definition->value : NULL;
    if (!value || value->kind != QC_EXPRESSION_LAMBDA || value->lambda.parameters.count)
        return qc_error_at(self->diagnostics, place, "'%s' must be a lambda with no parameters", name);
    if (depth > DEEPEST_CALL || self->statements > MOST_STATEMENTS)
        return qc_error_at(self->diagnostics, place,
                           "a wave's start has at most %d statements, and calls %d deep", MOST_STATEMENTS,
                           DEEPEST_CALL);
    for (size_t i = 0; i < value->lambda.body.statements.count; i++)
        if (!read_statement(self, value->lambda.body.statements.items[i], depth))
            return false;
    return true;
}

static bool read_statement(reader *self, const qc_statement *statement, unsigned depth) {
    self->statements++;
    if (statement->kind == QC_STATEMENT_EMPTY)
        return true;
    if (statement->kind == QC_STATEMENT_IF)
        return read_if(self, statement);
    if (statement->kind == QC_STATEMENT_EXPRESSION && statement->expression->kind == QC_EXPRESSION_CALL &&
        statement->expression->call.arguments.count == 0)
        return read_call(self, statement->expression->call.name, statement->place, depth + 1);
    return read_move(self, statement, 0);
}

static bool read_resource(const reader *self, const char *name, uint64_t *halves) {
    const qc_definition *definition = qc_map_get(&self->isa->definitions, name);
    if (!definition)
        return true;
    const qc_expression *value = definition->value;
    if (value->kind != QC_EXPRESSION_NUMBER || value->number.type.width != 128)
        return qc_error_at(self->diagnostics, value->place, "%s takes a plain number of 128 bits", name);
    halves[0] = value->number.words[0];
    halves[1] = value->number.words[1];
    return true;
}

const qc_start_rules *qc_read_start_rules(qc_arena *arena, const qc_isa *isa, qc_diagnostics *diagnostics) {
    qc_start_rules *rules = QC_NEW(arena, qc_start_rules);
    *rules = (qc_start_rules){.most_groups = {UINT32_MAX, UINT32_MAX, UINT32_MAX}};
    reader self = {.arena = arena, .isa = isa, .rules = rules, .diagnostics = diagnostics};
    if (!read_resource(&self, "WAVE32_SCRATCH_RESOURCE", rules->scratch_resources[0]) ||
        !read_resource(&self, "WAVE64_SCRATCH_RESOURCE", rules->scratch_resources[1]))
        return NULL;
    return read_call(&self, "start_wave", (qc_place){0}, 0) ? rules : NULL;
}

/* ---- Applying ---- */

static bool holds(const qc_start_rule *rule, uint32_t rsrc2) {
    return !rule->condition || rsrc2 & rule->condition;
}

qc_start qc_plan_start(qc_arena *arena, const qc_start_rules *rules, uint32_t rsrc1, uint32_t rsrc2,
                       unsigned user_sgpr_count, uint64_t packet) {
    qc_start start = {.rsrc1 = rsrc1, .rsrc2 = rsrc2, .packet = packet, .id_vgprs = 1};
    const uint64_t facts[] = {[ONE] = 1, [RSRC1] = rsrc1, [RSRC2] = rsrc2, [PACKET] = packet};
    /* The system SGPRs that get a value follow the user SGPRs, with no gaps. */
    uint32_t system_sgprs = 0;
    for (size_t i = 0; i < rules->all.count; i++)
        if (rules->all.items[i].destination == TO_SYSTEM && holds(&rules->all.items[i], rsrc2))
            system_sgprs |= 1U << rules->all.items[i].move.sgpr;
    for (size_t i = 0; i < rules->all.count; i++) {
        const qc_start_rule *rule = &rules->all.items[i];
        qc_start_move move = rule->move;
        if (!holds(rule, rsrc2))
            continue;
        if (rule->destination == TO_TTMP)
            move.sgpr += QC_SGPR_TTMP;
        if (rule->destination == TO_SYSTEM)
            move.sgpr = (uint8_t)(user_sgpr_count +
                                  (unsigned)__builtin_popcount(system_sgprs & ((1U << move.sgpr) - 1)));
        if (rule->destination == TO_MODE) {
            start.mode |= qc_moved_bits(&move, facts[move.fact]);
        } else if (rule->destination == TO_STATUS) {
            start.status |= qc_moved_bits(&move, facts[move.fact]);
        } else if (rule->destination <= TO_V2) {
            move.fact -= ITEM_X;
            move.sgpr = (uint8_t)(rule->destination - TO_V0);
            if (move.sgpr >= start.id_vgprs)
                start.id_vgprs = move.sgpr + 1U;
            QC_PUSH(arena, &start.for_lanes, move);
        } else if (is_group_id(move.fact)) {
            move.fact -= GROUP_X;
            QC_PUSH(arena, &start.for_groups, move);
        } else {
            QC_PUSH(arena, &start.for_waves, move);
        }
    }
    return start;
}

void qc_start_wave(const qc_start *start, unsigned number, unsigned wave_count, uint32_t *sgprs) {
    const uint64_t facts[] = {[ONE] = 1,
                              [RSRC1] = start->rsrc1,
                              [RSRC2] = start->rsrc2,
                              [PACKET] = start->packet,
                              [WAVE_NUMBER] = number,
                              [WAVE_COUNT] = wave_count,
                              [IS_FIRST_WAVE] = number == 0};
    for (size_t i = 0; i < start->for_waves.count; i++) {
        const qc_start_move *move = &start->for_waves.items[i];
        sgprs[move->sgpr] |= qc_moved_bits(move, facts[move->fact]);
    }
}
