/* The term becomes a program that writes its ballot. The first waves are interpreted, since most differences
 * show in them sooner than a handler can be compiled; the rest run natively. */
#include "prove/testing.h"

#include "codegen/jit.h"
#include "eval/interpret.h"
#include "eval/sample.h"
#include "ir/build.h"

enum {
    INTERPRETED_TERMS = 2000,
    NATIVE_TERMS = 3000000,
    MOST_WAVES = 2000,
    MOST_LOADS = 64,
    RESULT_SGPR = 100
};

typedef struct {
    qc_term original, input; /* a load, and the input that stands for it; or an input, twice */
    qc_term address;         /* of a load, in terms of those inputs */
} leaf;

struct qc_search {
    const qc_miter *miter;
    qc_program program;
    QC_LIST(leaf) leaves;
    unsigned spare_words;
    qc_interpreter *interpreter;
    qc_jit *jit;
    qc_kernel *handler;
    qc_wave *wave;
    qc_instruction instruction;
    qc_random random;
    size_t wave_number, interpreted_waves, waves;
};

/* No instruction has both block scales and loads, so the scales' words stand in for loaded values. */
static qc_term spare_word(qc_search *search, qc_term load, qc_term address) {
    unsigned word = search->spare_words++ % MOST_LOADS;
    qc_term input =
        qc_input(search->miter->terms, word < 32 ? QC_AT_SCALE_A : QC_AT_SCALE_B, word % 32, true);
    QC_PUSH(search->miter->arena, &search->leaves, (leaf){load, input, address});
    return input;
}

static qc_term replace_leaf(qc_terms *terms, qc_term original, const qc_node *node, void *context) {
    qc_search *search = context;
    if (node->operation == QC_INPUT)
        QC_PUSH(search->miter->arena, &search->leaves, (leaf){original, original, QC_NO_TERM});
    if (node->operation != QC_LOAD)
        return QC_NO_TERM;
    qc_term value = spare_word(search, original, node->operands[0]);
    if (node->width == 64)
        value = qc_binary(terms, QC_CONCATENATE,
                          spare_word(search, original, qc_binary_with(terms, QC_ADD, node->operands[0], 4)),
                          value);
    value = qc_extract(terms, value, 0, node->width);
    return node->varying ? value : qc_binary(terms, QC_READ_LANE, value, qc_constant(terms, 32, 0));
}

static void place_operands(qc_search *search) {
    qc_instruction_init(&search->instruction);
    unsigned sgpr = 0;
    for (qc_location operand = 0; (int)operand < QC_OPERAND_COUNT; operand++) {
        unsigned scalar_words = 0;
        for (size_t i = 0; i < search->leaves.count; i++) {
            const qc_node *input = qc_node_of(search->miter->terms, search->leaves.items[i].input);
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

qc_search *qc_search_new(const qc_miter *miter, qc_term term) {
    qc_terms *terms = miter->terms;
    qc_search *search = QC_NEW(miter->arena, qc_search);
    *search = (qc_search){miter, {.name = "miter", .terms = terms}, .wave = QC_NEW(miter->arena, qc_wave)};
    qc_rebuild(terms, terms, &term, 1, replace_leaf, search);
    qc_term lanes = qc_unary(terms, QC_BALLOT, term);
    for (unsigned word = 0; word < terms->lanes / 32; word++) {
        qc_write write = {QC_AT_VCC_OUT, word, false, qc_constant(terms, 1, 1),
                          qc_extract(terms, lanes, word * 32, 32)};
        QC_PUSH(miter->arena, &search->program.writes, write);
    }
    place_operands(search);
    search->interpreter = qc_interpreter_new(miter->arena, &search->program);
    for (size_t i = 0; i < search->leaves.count; i++)
        if (search->leaves.items[i].address)
            qc_interpreter_watch(search->interpreter, search->leaves.items[i].address);
    /* A uniform term takes one value a wave, where a varying one takes one a lane. Memory hangs on uniform
     * ones. */
    size_t size = qc_program_size(&search->program),
           lanes_a_try = qc_node_of(terms, term)->varying && !search->spare_words ? 1 : 16;
    search->interpreted_waves =
        (search->spare_words ? 12 : 2) + INTERPRETED_TERMS * lanes_a_try / (size + 100);
    search->waves =
        search->interpreted_waves + (NATIVE_TERMS / size < MOST_WAVES ? NATIVE_TERMS / size : MOST_WAVES);
    return search;
}

void qc_search_free(qc_search *search) {
    if (search->jit)
        qc_jit_free(search->jit);
}

static uint32_t sample_word(qc_search *search, qc_location location, unsigned word) {
    qc_random *random = &search->random;
    if (location == QC_AT_SCALE_A || location == QC_AT_SCALE_B)
        location = QC_AT_DATA;
    qc_type type =
        (int)location < QC_OPERAND_COUNT ? qc_miter_float_type(search->miter, location) : (qc_type){0};
    if (location == QC_AT_EXEC && qc_random_below(random, 4))
        return UINT32_MAX;
    if (location == QC_AT_MODE || location == QC_AT_LDS_SIZE || location == QC_AT_SCRATCH_SIZE)
        return location != QC_AT_MODE || qc_random_below(random, 2) ? qc_locations[location].initial
                                                                    : (uint32_t)qc_random_next(random);
    if (type.width == 16 && type.fraction == 10)
        return (uint32_t)(qc_sample_float(random, 16) | qc_sample_float(random, 16) << 16);
    if (type.width >= 32)
        return (uint32_t)(qc_sample_float(random, type.width) >> (type.width == 64 && word % 2 ? 32 : 0));
    /* Most resources are not those of a buffer with room for anything, and then nothing happens. */
    const qc_features *features = &search->miter->subjects[0]->isa->features;
    if (location == QC_AT_SBASE && word >= features->buffer_size_word && qc_random_below(random, 4)) {
        if (word == features->buffer_size_word)
            return 1U << qc_random_below(random, 16);
        return (uint32_t)qc_random_next(random) >> features->buffer_type_bits % 32;
    }
    /* Small numbers are the only addresses, offsets and register numbers that are in range. */
    bool is_place = location >= QC_AT_VADDR && location != QC_AT_DATA && location != QC_AT_DATA2;
    return is_place && qc_random_below(random, 4) ? (word % 2 ? 0 : qc_random_below(random, 16) * 4)
                                                  : (uint32_t)qc_sample(random, 32);
}

static void fill(qc_search *search) {
    const qc_terms *terms = search->miter->terms;
    uint32_t earlier[2][QC_MAX_LANES] = {{0}};
    for (size_t i = 0; i < search->leaves.count; i++) {
        const qc_node *input = qc_node_of(terms, search->leaves.items[i].input);
        qc_location location = qc_input_location(input);
        unsigned word = qc_input_word(input);
        bool is_operand = (int)location < QC_OPERAND_COUNT;
        for (unsigned lane = 0; lane < (input->varying ? terms->lanes : 1); lane++) {
            /* Equal operands are an edge of their own. */
            bool repeats = is_operand && qc_random_below(&search->random, 6) == 0;
            uint32_t value = repeats ? earlier[word % 2][lane] : sample_word(search, location, word);
            if (is_operand)
                earlier[word % 2][lane] = value;
            if (qc_locations[location].kind != QC_LOCATION_FIELD)
                qc_location_write(search->wave, &search->instruction, location, word, lane, value);
            else if ((int)location >= 2 * QC_OPERAND_COUNT)
                qc_field_write(&search->instruction, location, value);
        }
    }
}

static void add_bytes(qc_search *search, const leaf *item, qc_model *model) {
    const qc_node *load = qc_node_of(search->miter->terms, item->original),
                  *input = qc_node_of(search->miter->terms, item->input);
    unsigned lane = load->varying ? model->lane : 0;
    uint64_t address = qc_interpreter_value(search->interpreter, item->address, lane);
    uint32_t word = qc_location_read(search->wave, &search->instruction, qc_input_location(input),
                                     qc_input_word(input), lane);
    for (unsigned i = 0; i < 4 && i * 8 < load->width; i++)
        QC_PUSH(search->miter->arena, &model->bytes,
                (qc_model_byte){(qc_space)load->value, address + i, (uint8_t)(word >> i * 8)});
}

static qc_model model_of(qc_search *search, uint64_t lanes) {
    qc_model model = {.lane = (unsigned)__builtin_ctzll(lanes)};
    qc_interpret(search->interpreter, search->wave, &search->instruction);
    /* Later leaves are the bytes that are compared; earlier ones, which win, are what the programs load. */
    for (size_t i = search->leaves.count; i-- > 0;) {
        const leaf *item = &search->leaves.items[i];
        const qc_node *input = qc_node_of(search->miter->terms, item->input);
        qc_model_value value = {.term = item->input};
        for (unsigned lane = 0; lane < search->miter->terms->lanes; lane++)
            value.lanes[lane] = qc_location_read(search->wave, &search->instruction, qc_input_location(input),
                                                 qc_input_word(input), lane);
        if (item->address)
            add_bytes(search, item, &model);
        else
            QC_PUSH(search->miter->arena, &model.values, value);
    }
    return model;
}

static bool compile(qc_search *search) {
    qc_diagnostics ignored = {.arena = search->miter->arena};
    const qc_program *program = &search->program;
    search->jit = qc_jit_new(&ignored);
    return search->jit &&
           qc_jit_compile(search->jit, (qc_host_target){0}, &program, 1, &search->handler, &ignored);
}

bool qc_search_next(qc_search *search, bool natively, qc_model *model) {
    while (search->wave_number < (natively ? search->waves : search->interpreted_waves)) {
        if (search->wave_number++ == search->interpreted_waves && !compile(search))
            search->waves = 0;
        fill(search);
        qc_status status = search->handler
                               ? search->handler(search->wave, &search->instruction)
                               : qc_interpret(search->interpreter, search->wave, &search->instruction);
        const uint32_t *result = &search->wave->sgpr[RESULT_SGPR];
        uint64_t lanes = (uint64_t)result[1] << 32 | result[0];
        if (status == QC_DONE && lanes) {
            *model = model_of(search, lanes);
            return true;
        }
    }
    return false;
}
