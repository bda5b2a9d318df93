/* The terms of a program become steps, each with a value for every lane. A run first reads all inputs. Other
 * values are computed when an effect asks for them, in the lanes that need them, and kept until a load that
 * they depend on changes. The body of a call is a routine of its own, with one lane, computed straight
 * through. */
#include "eval/interpret.h"

#include <assert.h>

#include "eval/access.h"
#include "ir/build.h"
#include "ir/evaluate.h"

typedef struct routine routine;
typedef struct step {
    qc_term term;
    qc_node node;
    struct step *operands[QC_MOST_OPERANDS];
    routine *callee;
    uint64_t *values; /* one for each lane, or one in all for a uniform term */
    uint64_t known;   /* a bit for each of the values */
    bool used;        /* a load's value has been read in this run */
    bool stale;
} step;

struct routine {
    step *steps;
    size_t count;
};

typedef struct {
    step *step;
    uint64_t lanes; /* a bit for each of its values that is wanted */
} request;

typedef struct {
    uint8_t *place, old;
} change;

struct qc_interpreter {
    qc_arena *arena;
    const qc_program *program;
    qc_term_list needed, watched;
    routine main;
    step **steps;     /* of `main`, by handle; NULL until the first run */
    routine **bodies; /* by handle */
    size_t handle_count;
    uint64_t chosen;
    qc_engine engine;
    QC_LIST(request) stack;
    QC_LIST(change) undo; /* of the wave's own arrays */
};

qc_interpreter *qc_interpreter_new(qc_arena *arena, const qc_program *program) {
    qc_interpreter *interpreter = QC_NEW(arena, qc_interpreter);
    *interpreter = (qc_interpreter){
        .arena = arena, .program = program, .needed = qc_program_terms(arena, program), .chosen = UINT64_MAX};
    return interpreter;
}

bool qc_interpreter_met_unknown(const qc_interpreter *interpreter) {
    for (size_t i = 0; i < interpreter->main.count; i++) {
        const step *each = &interpreter->main.steps[i];
        if ((each->node.operation == QC_UNDEFINED || each->node.operation == QC_OPAQUE) && each->known)
            return true;
    }
    return false;
}

bool qc_interpreter_met_rare_case(const qc_interpreter *interpreter) {
    for (size_t i = 0; i < interpreter->main.count; i++) {
        const step *each = &interpreter->main.steps[i];
        if (!qc_is_rare_case(each->node.operation) || each->operands[0]->node.operation == QC_CONSTANT)
            continue;
        for (uint64_t rest = each->known; rest; rest &= rest - 1)
            if (each->values[__builtin_ctzll(rest)])
                return true;
    }
    return false;
}

void qc_interpreter_watch(qc_interpreter *interpreter, qc_term term) {
    QC_PUSH(interpreter->arena, &interpreter->watched, term);
    if (term >= interpreter->handle_count || (interpreter->steps && !interpreter->steps[term]))
        interpreter->steps = NULL;
}

void qc_interpreter_choose_lanes(qc_interpreter *interpreter, uint64_t lanes) {
    interpreter->chosen = lanes;
}

void qc_interpreter_use_engine(qc_interpreter *interpreter, qc_engine engine) {
    interpreter->engine = engine;
}

const qc_program *qc_interpreter_program(const qc_interpreter *interpreter) {
    return interpreter->program;
}

/* ---- Steps ---- */

/* Fills in a routine, and returns its steps by handle. */
static step **plan(qc_interpreter *interpreter, routine *planned, const qc_term *roots, size_t count) {
    qc_arena *arena = interpreter->arena;
    const qc_terms *terms = interpreter->program->terms;
    qc_term_list order = qc_reachable(arena, terms, roots, count);
    step **steps = QC_NEW_ARRAY(arena, step *, order.count ? order.items[order.count - 1] + 1 : 1);
    *planned = (routine){QC_NEW_ARRAY(arena, step, order.count), order.count};
    for (size_t i = 0; i < order.count; i++) {
        step *next = steps[order.items[i]] = &planned->steps[i];
        *next = (step){.term = order.items[i], .node = *qc_node_of(terms, order.items[i])};
        next->values = QC_NEW_ARRAY(arena, uint64_t, next->node.varying ? terms->lanes : 1);
        for (unsigned j = 0; j < QC_MOST_OPERANDS; j++)
            next->operands[j] = steps[next->node.operands[j]];
        if (next->node.operation != QC_CALL)
            continue;
        qc_term body = (qc_term)next->node.value;
        if (!interpreter->bodies[body]) {
            interpreter->bodies[body] = QC_NEW(arena, routine);
            plan(interpreter, interpreter->bodies[body], &body, 1);
        }
        next->callee = interpreter->bodies[body];
    }
    return steps;
}

static void plan_program(qc_interpreter *interpreter) {
    qc_term_list roots = {0};
    for (size_t i = 0; i < interpreter->needed.count; i++)
        QC_PUSH(interpreter->arena, &roots, interpreter->needed.items[i]);
    for (size_t i = 0; i < interpreter->watched.count; i++)
        QC_PUSH(interpreter->arena, &roots, interpreter->watched.items[i]);
    interpreter->bodies =
        QC_NEW_ARRAY(interpreter->arena, routine *, interpreter->program->terms->nodes.count);
    interpreter->steps = plan(interpreter, &interpreter->main, roots.items, roots.count);
    size_t count = interpreter->main.count;
    interpreter->handle_count = count ? interpreter->main.steps[count - 1].term + 1 : 0;
}

/* ---- Values ---- */

static unsigned slot(const step *of, unsigned lane) {
    return of->node.varying ? lane : 0;
}

static uint64_t held(const step *of, unsigned lane) {
    assert(of);
    return of->values[slot(of, lane)];
}

static uint64_t compute(qc_interpreter *interpreter, const step *of, unsigned lane,
                        const uint64_t *parameters);

static uint64_t call(qc_interpreter *interpreter, const step *of, unsigned lane) {
    uint64_t arguments[QC_MOST_ARGUMENTS] = {0};
    unsigned count = 0;
    for (const step *list = of->operands[0]; list; list = list->operands[1])
        arguments[count++] = held(list->operands[0], lane);
    const routine *body = of->callee;
    for (size_t i = 0; i < body->count; i++)
        body->steps[i].values[0] = compute(interpreter, &body->steps[i], 0, arguments);
    return body->steps[body->count - 1].values[0];
}

/* The operands that the step needs have been computed. */
static uint64_t compute(qc_interpreter *interpreter, const step *of, unsigned lane,
                        const uint64_t *parameters) {
    const qc_terms *terms = interpreter->program->terms;
    uint64_t operands[QC_MOST_OPERANDS] = {0}, mask = 0;
    for (unsigned i = 0; i < QC_MOST_OPERANDS && of->operands[i]; i++)
        operands[i] = held(of->operands[i], lane);
    switch (of->node.operation) {
    case QC_CONSTANT: return of->node.value;
    case QC_UNDEFINED:
    case QC_OPAQUE: return 0;
    case QC_LANE: return lane;
    case QC_BALLOT:
        for (unsigned i = 0; i < terms->lanes; i++)
            mask |= held(of->operands[0], i) << i;
        return mask;
    case QC_LANE_BIT: return operands[0] >> lane & 1;
    case QC_READ_LANE: return held(of->operands[0], (unsigned)(operands[1] % terms->lanes));
    case QC_ARGUMENTS: return 0;
    case QC_PARAMETER: assert(parameters); return parameters[of->node.value];
    case QC_CALL: return call(interpreter, of, lane);
    default: return qc_evaluate(terms, &of->node, operands);
    }
}

static uint64_t unknown_in(const step *of, uint64_t lanes) {
    return (of->node.varying ? lanes : lanes != 0) & ~of->known;
}

/* Returns whether the values in some lanes are known, and otherwise asks for them. */
static bool have(qc_interpreter *interpreter, step *of, uint64_t lanes) {
    of->used |= lanes != 0;
    uint64_t unknown = unknown_in(of, lanes);
    if (unknown)
        QC_PUSH(interpreter->arena, &interpreter->stack, (request){of, unknown});
    return !unknown;
}

static uint64_t held_bits(const step *of, uint64_t lanes) {
    uint64_t bits = 0;
    for (uint64_t rest = lanes; rest; rest &= rest - 1)
        bits |= held(of, (unsigned)__builtin_ctzll(rest)) ? rest & -rest : 0;
    return bits;
}

static bool have_chosen_arms(qc_interpreter *interpreter, const step *select, uint64_t lanes) {
    uint64_t taken = held_bits(select->operands[0], lanes);
    bool has_first = have(interpreter, select->operands[1], taken);
    return have(interpreter, select->operands[2], lanes & ~taken) && has_first;
}

static bool have_lanes_read(qc_interpreter *interpreter, const step *read, uint64_t lanes) {
    uint64_t sources = 0;
    for (uint64_t rest = lanes; rest; rest &= rest - 1) {
        uint64_t source = held(read->operands[1], (unsigned)__builtin_ctzll(rest));
        sources |= (uint64_t)1 << source % interpreter->program->terms->lanes;
    }
    return have(interpreter, read->operands[0], sources);
}

static bool have_operands(qc_interpreter *interpreter, const step *of, uint64_t lanes) {
    step *const *operands = of->operands;
    if (of->node.operation == QC_SELECT)
        return have(interpreter, operands[0], lanes) && have_chosen_arms(interpreter, of, lanes);
    if (of->node.operation == QC_READ_LANE)
        return have(interpreter, operands[1], lanes) && have_lanes_read(interpreter, of, lanes);
    if (of->node.operation == QC_BALLOT)
        return have(interpreter, operands[0], qc_mask(interpreter->program->terms->lanes));
    bool all = true;
    for (unsigned i = 0; i < QC_MOST_OPERANDS && operands[i]; i++)
        all &= have(interpreter, operands[i], lanes);
    return all;
}

static void ask_engine(qc_interpreter *interpreter, step *of, uint64_t lanes) {
    for (uint64_t rest = lanes; rest; rest &= rest - 1) {
        unsigned lane = (unsigned)__builtin_ctzll(rest);
        of->values[lane] = interpreter->engine.compute(interpreter->engine.context, of->term, lane);
        of->known |= rest & -rest;
    }
}

/* Gives a term's step, with its values known in some lanes. The stack is explicit since graphs are deep. */
static const step *work_out(qc_interpreter *interpreter, qc_term term, uint64_t lanes) {
    assert(interpreter->steps && term < interpreter->handle_count && interpreter->steps[term]);
    step *root = interpreter->steps[term];
    if (have(interpreter, root, lanes))
        return root;
    if (interpreter->engine.compute)
        ask_engine(interpreter, root, interpreter->stack.items[--interpreter->stack.count].lanes);
    while (interpreter->stack.count) {
        request top = interpreter->stack.items[interpreter->stack.count - 1];
        uint64_t unknown = unknown_in(top.step, top.lanes);
        if (unknown && !have_operands(interpreter, top.step, unknown))
            continue;
        for (uint64_t rest = unknown; rest; rest &= rest - 1) {
            unsigned lane = (unsigned)__builtin_ctzll(rest);
            top.step->values[lane] = compute(interpreter, top.step, lane, NULL);
        }
        top.step->known |= unknown;
        interpreter->stack.count--;
    }
    return root;
}

uint64_t qc_interpreter_value(qc_interpreter *interpreter, qc_term term, unsigned lane) {
    return held(work_out(interpreter, term, (uint64_t)1 << lane), lane);
}

uint64_t qc_interpreter_ballot(qc_interpreter *interpreter, qc_term term, uint64_t lanes) {
    return held_bits(work_out(interpreter, term, lanes), lanes);
}

/* Gives a load its value in a lane, and forgets whatever was computed from the value before. */
static void set_loaded(qc_interpreter *interpreter, qc_term term, unsigned lane, uint64_t value) {
    step *load = interpreter->steps[term], *end = interpreter->main.steps + interpreter->main.count;
    if (held(load, lane) == value)
        return;
    load->values[slot(load, lane)] = value;
    if (!load->used)
        return;
    load->used = false;
    for (step *next = interpreter->main.steps; next < end; next++) {
        next->stale = next == load;
        for (unsigned i = 0; i < QC_MOST_OPERANDS && next->operands[i] && next->node.operation != QC_LOAD;
             i++)
            next->stale |= next->operands[i]->stale;
        if (next->stale && next != load)
            next->known = 0;
    }
    if (interpreter->engine.forget)
        interpreter->engine.forget(interpreter->engine.context);
}

/* ---- Operands ---- */

static bool has_word(const qc_instruction *instruction, qc_location location, unsigned word) {
    return qc_locations[location].kind != QC_LOCATION_OPERAND ||
           qc_operand_has_word(qc_instruction_operand(instruction, location), word);
}

static bool fits(const qc_instruction *instruction, qc_location location, unsigned word, qc_file forbidden) {
    return qc_locations[location].kind != QC_LOCATION_OPERAND ||
           (has_word(instruction, location, word) &&
            qc_instruction_operand(instruction, location)->file != forbidden);
}

static bool operands_fit(const qc_interpreter *interpreter, const qc_instruction *instruction) {
    const qc_program *program = interpreter->program;
    for (size_t i = 0; i < interpreter->needed.count; i++) {
        const qc_node *node = qc_node_of(program->terms, interpreter->needed.items[i]);
        if (node->operation == QC_INPUT &&
            !(node->varying ? has_word(instruction, qc_input_location(node), qc_input_word(node))
                            : fits(instruction, qc_input_location(node), qc_input_word(node), QC_FILE_VGPR)))
            return false;
    }
    for (size_t i = 0; i < program->writes.count; i++) {
        const qc_write *write = &program->writes.items[i];
        if (!fits(instruction, write->location, write->word, write->varying ? QC_FILE_SGPR : QC_FILE_VGPR))
            return false;
    }
    return true;
}

/* A load is 0 until its access, and so is an input that is only watched and does not exist. */
static void read_inputs(qc_interpreter *interpreter, const qc_wave *wave, const qc_instruction *instruction) {
    for (size_t i = 0; i < interpreter->main.count; i++) {
        step *next = &interpreter->main.steps[i];
        const qc_node *node = &next->node;
        next->used = false;
        next->known = node->operation == QC_INPUT || node->operation == QC_LOAD ? UINT64_MAX : 0;
        if (!next->known)
            continue;
        bool exists = node->operation == QC_INPUT &&
                      has_word(instruction, qc_input_location(node), qc_input_word(node));
        for (unsigned lane = 0; lane < (node->varying ? interpreter->program->terms->lanes : 1); lane++)
            next->values[lane] = exists ? qc_location_read(wave, instruction, qc_input_location(node),
                                                           qc_input_word(node), lane)
                                        : 0;
    }
    if (interpreter->engine.forget)
        interpreter->engine.forget(interpreter->engine.context);
}

/* ---- Effects ---- */

/* The lanes in which an effect may happen, a bit for each. */
static uint64_t lanes_of(const qc_interpreter *interpreter, bool varying) {
    return varying ? interpreter->chosen & qc_mask(interpreter->program->terms->lanes) : 1;
}

static bool locate_in_wave(qc_interpreter *interpreter, qc_wave *wave, const qc_access *access,
                           uint64_t address, unsigned size, uint8_t **bytes) {
    uint8_t *first = qc_access_in_wave(wave, access->space, address, size);
    if (!first)
        return false;
    for (unsigned i = 0; i < size; i++) {
        bytes[i] = first + i;
        if (access->kind != QC_ACCESS_LOAD)
            QC_PUSH(interpreter->arena, &interpreter->undo, (change){bytes[i], *bytes[i]});
    }
    return true;
}

static qc_status access_lane(qc_interpreter *interpreter, qc_wave *wave, const qc_access *access,
                             unsigned lane) {
    uint64_t address = qc_interpreter_value(interpreter, access->address, lane), old;
    unsigned size = qc_access_size(interpreter->program->terms, access);
    bool writing = access->kind != QC_ACCESS_LOAD;
    uint8_t *bytes[8] = {0};
    if (!qc_is_memory(access->space)) {
        if (!locate_in_wave(interpreter, wave, access, address, size, bytes))
            return QC_FAULT_OPERAND;
    } else if (!qc_access_locate(wave, access->space, address, size, writing, bytes) ||
               (access->kind == QC_ACCESS_ATOMIC &&
                qc_access_is_misaligned(wave, access->space, address, size, bytes))) {
        wave->fault.address = address;
        wave->fault.space = access->space;
        wave->fault.lane = lane;
        wave->fault.size = size;
        wave->fault.writing = writing;
        return QC_FAULT_MEMORY;
    }
    if (access->kind == QC_ACCESS_STORE) {
        qc_access_write(bytes, size, qc_interpreter_value(interpreter, access->value, lane));
        return QC_DONE;
    }
    do {
        old = qc_access_read(bytes, size);
        if (access->loaded)
            set_loaded(interpreter, access->loaded, lane, old);
    } while (writing &&
             !qc_access_exchange(bytes, size, old, qc_interpreter_value(interpreter, access->value, lane)));
    return QC_DONE;
}

static qc_status make_accesses(qc_interpreter *interpreter, qc_wave *wave) {
    const qc_terms *terms = interpreter->program->terms;
    for (size_t i = 0; i < interpreter->program->accesses.count; i++) {
        const qc_access *access = &interpreter->program->accesses.items[i];
        uint64_t lanes = lanes_of(interpreter, qc_access_is_varying(terms, access));
        /* This only saves time. Each lane asks again, since a load may change what was worked out. */
        work_out(interpreter, access->address, qc_interpreter_ballot(interpreter, access->guard, lanes));
        for (uint64_t rest = lanes; rest; rest &= rest - 1) {
            unsigned lane = (unsigned)__builtin_ctzll(rest);
            if (!qc_interpreter_value(interpreter, access->guard, lane))
                continue;
            qc_status status = access_lane(interpreter, wave, access, lane);
            if (status != QC_DONE)
                return status;
        }
    }
    return QC_DONE;
}

static qc_status make_writes(qc_interpreter *interpreter, qc_wave *wave, const qc_instruction *instruction) {
    qc_status event = QC_DONE;
    for (size_t i = 0; i < interpreter->program->writes.count; i++) {
        const qc_write *write = &interpreter->program->writes.items[i];
        uint64_t lanes =
            qc_interpreter_ballot(interpreter, write->guard, lanes_of(interpreter, write->varying));
        const step *written = work_out(interpreter, write->value, lanes);
        for (uint64_t rest = lanes; rest; rest &= rest - 1) {
            unsigned lane = (unsigned)__builtin_ctzll(rest);
            uint32_t value = (uint32_t)held(written, lane);
            if (write->location == QC_AT_EVENT)
                event = (qc_status)value;
            else
                qc_location_write(wave, instruction, write->location, write->word, lane, value);
        }
    }
    return event;
}

qc_status qc_interpret(qc_interpreter *interpreter, qc_wave *wave, const qc_instruction *instruction) {
    if (!interpreter->steps)
        plan_program(interpreter);
    read_inputs(interpreter, wave, instruction);
    if (!operands_fit(interpreter, instruction))
        return QC_FAULT_OPERAND;
    interpreter->undo.count = 0;
    qc_status status = make_accesses(interpreter, wave);
    if (status != QC_DONE) {
        for (size_t i = interpreter->undo.count; i-- > 0;)
            *interpreter->undo.items[i].place = interpreter->undo.items[i].old;
        return status;
    }
    status = make_writes(interpreter, wave, instruction);
    if (status == QC_NEEDS_HOST && wave->host.perform)
        return wave->host.perform(wave->host.context, interpreter->program->name, wave, instruction);
    return status;
}
