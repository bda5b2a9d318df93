/* The first waves are interpreted, since most differences show in them sooner than a handler can be compiled.
 * For the rest, the term becomes a program that writes its ballot, and runs natively. */
#include "prove/testing.h"

#include "codegen/jit.h"
#include "eval/interpret.h"
#include "prove/samples.h"

enum {
    INTERPRETED_TERMS = 2000,
    NATIVE_TERMS = 3000000,
    MOST_WAVES = 800,
    ORDINARY_WAVES = 2,
    ORDINARY_SCALAR_WAVES = 8,
    SCRAMBLING_WORD = 2,
    RESULT_SGPR = 100
};

/* A load, with the terms that stand for its address and its value. */
typedef struct {
    qc_term original, address, value;
} replaced_load;

/* Bits of an input that the term compares with a constant. */
typedef struct {
    qc_term input;
    uint32_t mask, bits;
} magic_bits;

struct qc_search {
    const qc_miter *miter;
    qc_term term;        /* without loads */
    qc_term_list inputs; /* those that make up memory too */
    QC_LIST(replaced_load) loads;
    bool shares_memory; /* some load is uniform, so all lanes must see the same */
    QC_LIST(magic_bits) magic;
    qc_interpreter *interpreter;
    qc_jit *jit;
    qc_kernel *handler;
    qc_wave *wave;
    qc_instruction instruction;
    qc_random random;
    size_t wave_number, interpreted_waves, waves;
};

/* ---- Memory ----
 * A lane's memory is eight bytes over and over, so that loads meet edge values. If its third word is odd,
 * each repeat is also scrambled by its address, so that a load from the wrong place shows. No instruction has
 * both block scales and loads, so the three are words of a scale. */

static qc_term memory_word(qc_terms *terms, unsigned word, bool varying) {
    qc_term input = qc_input(terms, QC_AT_SCALE_A, word, true);
    return varying ? input : qc_in_lane(terms, input, 0);
}

static qc_term eight_bytes(qc_terms *terms, const qc_node *load, qc_term index) {
    qc_term pattern = qc_binary(terms, QC_CONCATENATE, memory_word(terms, 1, load->varying),
                                memory_word(terms, 0, load->varying));
    qc_term place = qc_binary_with(terms, QC_XOR, index, qc_mix(qc_load_space(load) + 1U));
    qc_term noise = qc_binary_with(terms, QC_MULTIPLY, place, 0x9e3779b97f4a7c15U);
    noise = qc_binary(terms, QC_XOR, noise, qc_binary_with(terms, QC_SHIFT_RIGHT, noise, 32));
    qc_term scrambles = qc_extract(terms, memory_word(terms, SCRAMBLING_WORD, load->varying), 0, 1);
    return qc_select(terms, scrambles, qc_binary(terms, QC_XOR, pattern, noise), pattern);
}

static qc_term replace_load(qc_terms *terms, qc_term original, const qc_node *node, void *context) {
    qc_search *search = context;
    if (node->operation != QC_LOAD)
        return QC_NO_TERM;
    qc_term address = node->operands[0], index = qc_binary_with(terms, QC_SHIFT_RIGHT, address, 3);
    qc_term shift = qc_binary_with(terms, QC_SHIFT_LEFT, qc_binary_with(terms, QC_AND, address, 7), 3);
    qc_term value = qc_binary(terms, QC_SHIFT_RIGHT, eight_bytes(terms, node, index), shift);
    if (node->width > 8) {
        qc_term next = qc_binary_with(terms, QC_SHIFT_RIGHT, qc_binary_with(terms, QC_ADD, address, 8), 3);
        qc_term rest = qc_binary(terms, QC_SUBTRACT, qc_constant(terms, 64, 64), shift);
        value = qc_or(terms, value, qc_binary(terms, QC_SHIFT_LEFT, eight_bytes(terms, node, next), rest));
    }
    search->shares_memory |= !node->varying;
    value = qc_extract(terms, value, 0, node->width);
    QC_PUSH(search->miter->arena, &search->loads, (replaced_load){original, address, value});
    return value;
}

static bool is_memory_word(const qc_search *search, const qc_node *input) {
    return search->loads.count && qc_input_location(input) == QC_AT_SCALE_A;
}

/* ---- Starting ---- */

static void note_magic(qc_search *search, const qc_node *equality) {
    const qc_terms *terms = search->miter->terms;
    qc_term input = equality->operands[0];
    const qc_node *compared = qc_node_of(terms, input);
    uint64_t constant, low = 0;
    if (compared->operation == QC_EXTRACT) {
        input = compared->operands[0];
        low = compared->value;
    }
    if (qc_node_of(terms, input)->operation != QC_INPUT ||
        !qc_is_constant(terms, equality->operands[1], &constant))
        return;
    const magic_bits found = {input, (uint32_t)(qc_mask(compared->width) << low),
                              (uint32_t)(constant << low)};
    if (found.bits)
        QC_PUSH(search->miter->arena, &search->magic, found);
}

static void find_inputs(qc_search *search) {
    qc_arena *arena = search->miter->arena;
    const qc_terms *terms = search->miter->terms;
    qc_term_list roots = {0};
    QC_PUSH(arena, &roots, search->term);
    for (size_t i = 0; i < search->loads.count; i++) {
        QC_PUSH(arena, &roots, search->loads.items[i].address);
        QC_PUSH(arena, &roots, search->loads.items[i].value);
    }
    for (size_t i = 0; i < roots.count; i++)
        qc_interpreter_watch(search->interpreter, roots.items[i]);
    const qc_term_list used = qc_reachable(arena, terms, roots.items, roots.count);
    for (size_t i = 0; i < used.count; i++) {
        const qc_node *node = qc_node_of(terms, used.items[i]);
        if (node->operation == QC_INPUT)
            QC_PUSH(arena, &search->inputs, used.items[i]);
        else if (node->operation == QC_EQUAL)
            note_magic(search, node);
    }
}

static void place_operands(qc_search *search) {
    qc_instruction_init(&search->instruction);
    unsigned sgpr = 0;
    for (qc_location operand = 0; qc_is_operand(operand); operand++) {
        unsigned scalar_words = 0;
        for (size_t i = 0; i < search->inputs.count; i++) {
            const qc_node *input = qc_node_of(search->miter->terms, search->inputs.items[i]);
            if (qc_input_location(input) == operand && !input->varying &&
                qc_input_word(input) >= scalar_words)
                scalar_words = qc_input_word(input) + 1;
        }
        *qc_instruction_operand(&search->instruction, operand) =
            scalar_words ? (qc_operand){QC_FILE_SGPR, sgpr, 0} : (qc_operand){QC_FILE_VGPR, operand * 32, 0};
        sgpr += scalar_words;
    }
    search->instruction.vcc_out = (qc_operand){QC_FILE_SGPR, RESULT_SGPR, 0};
}

static qc_program *ballot_program(const qc_miter *miter, qc_term term) {
    qc_terms *terms = miter->terms;
    qc_program *program = QC_NEW(miter->arena, qc_program);
    *program = (qc_program){.name = "miter", .terms = terms};
    qc_term lanes = qc_unary(terms, QC_BALLOT, term);
    for (unsigned word = 0; word < terms->lanes / 32; word++) {
        qc_write write = {QC_AT_VCC_OUT, word, false, qc_constant(terms, 1, 1),
                          qc_extract(terms, lanes, word * 32, 32)};
        QC_PUSH(miter->arena, &program->writes, write);
    }
    return program;
}

qc_search *qc_search_new(const qc_miter *miter, qc_term term) {
    qc_arena *arena = miter->arena;
    qc_terms *terms = miter->terms;
    qc_search *search = QC_NEW(arena, qc_search);
    *search = (qc_search){miter, term, .wave = QC_NEW(arena, qc_wave)};
    qc_rebuild(terms, terms, &search->term, 1, replace_load, search);
    /* With no effects to compute, the interpreter works out only the lanes that it is asked for. */
    const qc_program idle = {.terms = terms};
    search->interpreter = qc_interpreter_new(arena, qc_copy(arena, &idle, sizeof idle));
    find_inputs(search);
    place_operands(search);
    /* A uniform term takes one value a wave, where a varying one takes one a lane. Memory hangs on uniform
     * ones. */
    size_t size = qc_program_size(ballot_program(miter, term));
    size_t lanes_a_try = qc_is_varying(terms, term) ? 1 : 16;
    search->interpreted_waves =
        (search->loads.count ? 16 : 4) + INTERPRETED_TERMS * lanes_a_try / (size + 100);
    search->waves =
        search->interpreted_waves + (NATIVE_TERMS / size < MOST_WAVES ? NATIVE_TERMS / size : MOST_WAVES);
    return search;
}

void qc_search_free(qc_search *search) {
    qc_jit_free(search->jit);
}

/* ---- Trying a wave ---- */

typedef enum { EDGES, SPECIAL_FLOATS, ORDINARY } wave_kind;

static uint32_t sample(qc_search *search, wave_kind kind, qc_term term) {
    const qc_miter *miter = search->miter;
    const qc_node *input = qc_node_of(miter->terms, term);
    qc_location location = is_memory_word(search, input) ? QC_AT_DATA : qc_input_location(input);
    unsigned word = qc_input_word(input);
    /* Scrambling would spoil floats that were chosen with care. */
    if (is_memory_word(search, input) && word == SCRAMBLING_WORD)
        return kind == EDGES || !qc_miter_float_type(miter, location).width
                   ? qc_random_below(&search->random, 2)
                   : 0;
    if (kind == ORDINARY)
        return qc_ordinary_word(miter, &search->random, location, word);
    uint32_t value = kind == EDGES ? qc_edge_word(miter, &search->random, location, word)
                                   : qc_special_word(miter, &search->random, location, word);
    for (size_t i = 0; i < search->magic.count; i++) {
        const magic_bits *magic = &search->magic.items[i];
        if (magic->input == term && qc_random_below(&search->random, 4) == 0)
            return (value & ~magic->mask) | magic->bits;
    }
    return value;
}

/* The values of operands that have been filled in, by lane and by the parity of their word. Equal operands
 * are an edge of their own, so a lane sometimes repeats one. */
typedef struct {
    uint32_t values[2][QC_MAX_LANES];
    bool has_values[2];
    bool repeats[QC_MAX_LANES]; /* the two words of a pair repeat together */
} earlier_operands;

static uint32_t sample_operand(qc_search *search, wave_kind kind, qc_term term, unsigned lane,
                               earlier_operands *earlier) {
    unsigned parity = qc_input_word(qc_node_of(search->miter->terms, term)) % 2;
    if (parity == 0)
        earlier->repeats[lane] = qc_random_below(&search->random, 6) == 0;
    uint32_t *kept = &earlier->values[parity][lane];
    if (earlier->has_values[parity] && earlier->repeats[lane])
        return *kept;
    uint32_t value = sample(search, kind, term);
    if (!earlier->has_values[parity] || qc_mix(search->wave_number * QC_MAX_LANES + lane) % 2)
        *kept = value;
    return value;
}

static void fill_input(qc_search *search, wave_kind kind, qc_term term, earlier_operands *earlier) {
    const qc_node *input = qc_node_of(search->miter->terms, term);
    qc_location location = qc_input_location(input);
    unsigned word = qc_input_word(input);
    bool is_memory = is_memory_word(search, input);
    bool is_value = qc_holds_values(location) && !(is_memory && word == SCRAMBLING_WORD);
    uint32_t value = 0;
    for (unsigned lane = 0; lane < (input->varying ? search->miter->terms->lanes : 1); lane++) {
        if (lane > 0 && is_memory && search->shares_memory)
            earlier->values[word % 2][lane] = earlier->values[word % 2][0];
        else if (is_value)
            value = sample_operand(search, kind, term, lane, earlier);
        else
            value = sample(search, kind, term);
        if (qc_locations[location].kind != QC_LOCATION_FIELD)
            qc_location_write(search->wave, &search->instruction, location, word, lane, value);
        else if ((int)location >= 2 * QC_OPERAND_COUNT)
            qc_field_write(&search->instruction, location, value);
    }
    earlier->has_values[word % 2] |= is_value;
}

/* Memory goes first, so that the operands can repeat it. */
static void fill(qc_search *search, wave_kind kind) {
    earlier_operands earlier = {0};
    for (size_t i = 0; i < search->inputs.count; i++)
        if (is_memory_word(search, qc_node_of(search->miter->terms, search->inputs.items[i])))
            fill_input(search, kind, search->inputs.items[i], &earlier);
    for (size_t i = 0; i < search->inputs.count; i++)
        if (!is_memory_word(search, qc_node_of(search->miter->terms, search->inputs.items[i])))
            fill_input(search, kind, search->inputs.items[i], &earlier);
}

/* Each gives whether the term is set in the present wave, and if so the first such lane. */
static bool try_interpreted(qc_search *search, unsigned *lane) {
    const qc_terms *terms = search->miter->terms;
    qc_interpret(search->interpreter, search->wave, &search->instruction);
    /* One lane is often enough, and a large term is dear in all of them. */
    uint64_t set = qc_interpreter_ballot(search->interpreter, search->term, 1);
    if (!set)
        set = qc_interpreter_ballot(search->interpreter, search->term, qc_mask(terms->lanes));
    *lane = set ? (unsigned)__builtin_ctzll(set) : 0;
    return set != 0;
}

static bool try_natively(qc_search *search, unsigned *lane) {
    qc_status status = search->handler(search->wave, &search->instruction);
    const uint32_t *result = &search->wave->sgpr[RESULT_SGPR];
    return status == QC_DONE && (result[0] || result[1]) && try_interpreted(search, lane);
}

static void add_bytes(qc_search *search, const replaced_load *item, qc_model *model) {
    const qc_node *load = qc_node_of(search->miter->terms, item->original);
    uint64_t address = qc_interpreter_value(search->interpreter, item->address, model->lane);
    uint64_t value = qc_interpreter_value(search->interpreter, item->value, model->lane);
    for (unsigned i = 0; i * 8 < load->width; i++)
        QC_PUSH(search->miter->arena, &model->bytes,
                (qc_model_byte){qc_load_space(load), address + i, (uint8_t)(value >> i * 8)});
}

static qc_model model_of(qc_search *search, unsigned own_lane) {
    qc_model model = {.lane = own_lane};
    for (size_t i = 0; i < search->loads.count; i++)
        add_bytes(search, &search->loads.items[i], &model);
    for (size_t i = 0; i < search->inputs.count; i++) {
        qc_model_value value = {.term = search->inputs.items[i]};
        if (is_memory_word(search, qc_node_of(search->miter->terms, value.term)))
            continue;
        for (unsigned lane = 0; lane < search->miter->terms->lanes; lane++)
            value.lanes[lane] = qc_interpreter_value(search->interpreter, value.term, lane);
        QC_PUSH(search->miter->arena, &model.values, value);
    }
    return model;
}

static bool compile(qc_search *search) {
    qc_diagnostics ignored = {.arena = search->miter->arena};
    const qc_program *program = ballot_program(search->miter, search->term);
    search->jit = qc_jit_new(&ignored);
    return search->jit &&
           qc_jit_compile(search->jit, (qc_host_target){0}, &program, 1, &search->handler, &ignored);
}

/* Waves count from 1. Some are ordinary, since edges seldom meet a premise that rules them all out. */
static wave_kind kind_of_wave(size_t number) {
    if (number % 16 == 3)
        return ORDINARY;
    return number % 2 ? EDGES : SPECIAL_FLOATS;
}

bool qc_search_next(qc_search *search, bool natively, qc_model *model) {
    while (search->wave_number < (natively ? search->waves : search->interpreted_waves)) {
        if (search->wave_number++ == search->interpreted_waves && !compile(search))
            search->waves = 0;
        fill(search, kind_of_wave(search->wave_number));
        unsigned lane;
        if (search->handler ? try_natively(search, &lane) : try_interpreted(search, &lane)) {
            *model = model_of(search, lane);
            return true;
        }
    }
    return false;
}

bool qc_is_set_on_ordinary_inputs(const qc_miter *miter, qc_term term) {
    qc_search *search = qc_search_new(miter, term);
    unsigned waves = miter->lowered[1]->signature.vector ? ORDINARY_WAVES : ORDINARY_SCALAR_WAVES, lane;
    for (unsigned i = 0; i < waves; i++) {
        fill(search, ORDINARY);
        if (try_interpreted(search, &lane))
            return true;
    }
    return false;
}
