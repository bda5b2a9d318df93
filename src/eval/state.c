/* A name is first resolved to a target: some bits of a location, or a word of a register file or memory. */
#include "eval/state.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "eval/number.h"
#include "ir/build.h"
#include "qcode/library.h"

typedef struct {
    enum { LOCATION, LANE_BIT, FIELD_BITS, WORD, SETTING } kind;
    qc_state_name name;
    qc_location location;
    unsigned lane;
    unsigned low, width; /* of FIELD_BITS */
    bool bound;          /* the name is a binding's */
} target;

static bool is_operand(qc_location location) {
    return (int)location < QC_OPERAND_COUNT;
}

unsigned qc_inputs_wave_size(const qc_isa *isa, const qc_named_values *inputs, qc_diagnostics *diagnostics) {
    uint64_t lanes = isa->features.narrowest_wave, given = 0, value;
    for (size_t i = 0; i < inputs->count; i++) {
        const qc_named_value *input = &inputs->items[i];
        if (strcasecmp(input->name, "laneId") == 0 && qc_read_small_number(input->value, &value) &&
            value >= 32)
            lanes = 64;
        if (strcasecmp(input->name, "WAVE") == 0 &&
            (!qc_read_small_number(input->value, &given) || !qc_isa_has_wave(isa, given))) {
            qc_error(diagnostics, "WAVE=%s: a wave of %s has %s64 lanes", input->value, isa->name,
                     qc_isa_has_wave(isa, 32) ? "32 or " : "");
            return 0;
        }
    }
    return (unsigned)(given ? given : lanes);
}

void qc_place_operands(const qc_signature *signature, qc_instruction *instruction) {
    static const struct {
        qc_location operand;
        unsigned sgpr, vgpr;
    } places[] = {
        {QC_AT_D0, 0, 0},       {QC_AT_S0, 16, 32},       {QC_AT_S1, 24, 64},       {QC_AT_S2, 32, 96},
        {QC_AT_VADDR, 40, 128}, {QC_AT_SBASE, 44, 136},   {QC_AT_SOFFSET, 52, 144}, {QC_AT_DATA, 56, 160},
        {QC_AT_DATA2, 72, 192}, {QC_AT_SCALE_A, 80, 224}, {QC_AT_SCALE_B, 84, 228},
    };
    qc_instruction_init(instruction);
    for (size_t i = 0; i < QC_COUNT(places); i++)
        *qc_instruction_operand(instruction, places[i].operand) =
            signature->operands[places[i].operand].scalar ? (qc_operand){QC_FILE_SGPR, places[i].sgpr, 0}
                                                          : (qc_operand){QC_FILE_VGPR, places[i].vgpr, 0};
    for (qc_location field = 0; field < QC_LOCATION_COUNT; field++)
        if (qc_is_modifier(field))
            qc_field_write(instruction, field, signature->defaults[field]);
}

static const qc_expression *find_binding(const qc_state *state, const char *name) {
    const qc_definition *definition = qc_definition_for(state->subject, name);
    return definition ? definition->value : NULL;
}

/* A binding that only renames a location, its bit for this lane, or some bits of a field, is another name for
 * that. One that is computed can say with NAME.input what the name means here. */
static bool resolve_binding(const qc_state *state, const char *name, target *found) {
    const qc_expression *value = find_binding(state, qc_format(state->arena, "%s.input", name));
    if (!value)
        value = find_binding(state, name);
    if (!value)
        value = find_binding(state, qc_lower_case(state->arena, name));
    if (!value)
        return false;
    const qc_expression *slice = value->kind == QC_EXPRESSION_SLICE ? value : NULL;
    bool own_bit = value->kind == QC_EXPRESSION_INDEX && value->subscript.first->kind == QC_EXPRESSION_NAME &&
                   qc_equal(value->subscript.first->name, "laneId");
    if (own_bit || slice)
        value = value->subscript.base;
    else if (value->kind == QC_EXPRESSION_MEMBER && value->member.type.kind != QC_TYPE_NONE)
        value = value->member.base;
    if (value->kind != QC_EXPRESSION_NAME || qc_equal(value->name, name) ||
        !qc_location_named(value->name, &found->location))
        return false;
    found->kind = own_bit ? LANE_BIT : LOCATION;
    if (slice) {
        const qc_expression *high = slice->subscript.first, *low = slice->subscript.second;
        if (qc_locations[found->location].kind != QC_LOCATION_FIELD || high->kind != QC_EXPRESSION_NUMBER ||
            low->kind != QC_EXPRESSION_NUMBER || high->number.words[0] > 31 ||
            low->number.words[0] > high->number.words[0])
            return false;
        found->kind = FIELD_BITS;
        found->low = (unsigned)low->number.words[0];
        found->width = (unsigned)high->number.words[0] - found->low + 1;
    }
    found->bound = true;
    return true;
}

typedef enum { RESOLVED, NOT_KNOWN, TAKES_NO_LANE, PAST_THE_WAVE } resolution;

static resolution resolve(const qc_state *state, const qc_state_name *name, target *found) {
    *found = (target){.kind = WORD, .name = *name, .lane = state->lane};
    switch (name->kind) {
    case QC_NAME_WAVE:
    case QC_NAME_LANE_ID: found->kind = SETTING; return RESOLVED;
    case QC_NAME_REGISTER:
    case QC_NAME_SPACE:
    case QC_NAME_MEMORY: return RESOLVED;
    case QC_NAME_LOCATION:
    case QC_NAME_BINDING: break;
    }
    const char *word = name->kind == QC_NAME_BINDING ? name->word : qc_locations[name->location].name;
    if (!resolve_binding(state, word, found)) {
        if (name->kind == QC_NAME_BINDING)
            return NOT_KNOWN;
        found->kind = LOCATION;
        found->location = name->location;
    }
    if (name->lane == QC_OWN_LANE)
        return RESOLVED;
    found->lane = name->lane;
    if (!is_operand(found->location))
        return TAKES_NO_LANE;
    bool is_there = name->lane == QC_EVERY_LANE || name->lane < state->lowered->program.terms->lanes;
    return is_there ? RESOLVED : PAST_THE_WAVE;
}

static bool resolve_text(const qc_state *state, const char *text, target *found,
                         qc_diagnostics *diagnostics) {
    qc_state_name name;
    *found = (target){.kind = SETTING};
    if (!qc_read_name(state->arena, text, &name))
        return qc_error(diagnostics, "'%s' is not a name, or a name with a number in brackets", text);
    switch (resolve(state, &name, found)) {
    case NOT_KNOWN:
        return qc_error(diagnostics,
                        "'%s' is not a known name. The usual ones are S0, S1, S2, D0, SCC, VCC, EXEC, "
                        "SIMM16, SIMM32, MODE, the modifiers, WAVE, laneId and MEM[ADDRESS]",
                        text);
    case TAKES_NO_LANE: return qc_error(diagnostics, "'%s': only an operand takes a lane", text);
    case PAST_THE_WAVE:
        return qc_error(diagnostics, "'%s': the wave has %u lanes", text,
                        state->lowered->program.terms->lanes);
    case RESOLVED: break;
    }
    return true;
}

static const qc_operand_use *use_of(const qc_state *state, qc_location location) {
    const qc_operand_use *operands = state->lowered->signature.operands;
    return &operands[location == QC_AT_VCC && !operands[location].words ? QC_AT_VCC_OUT : location];
}

static unsigned width_of(const qc_state *state, const target *at) {
    if (at->kind != LOCATION)
        return at->kind == LANE_BIT ? 1 : at->kind == FIELD_BITS ? at->width : 32;
    unsigned lanes = state->lowered->program.terms->lanes;
    if (at->location == QC_AT_VCC || at->location == QC_AT_VCC_OUT)
        return lanes;
    if (at->location == QC_AT_EXEC)
        return lanes == 64 || state->wave->sgpr[QC_SGPR_EXEC + 1] ? 64 : 32;
    if (!is_operand(at->location))
        return qc_locations[at->location].width;
    return use_of(state, at->location)->words ? use_of(state, at->location)->words * 32 : 32;
}

static bool is_source(const target *at) {
    return at->kind == LOCATION && at->location >= QC_AT_S0 && at->location <= QC_AT_S2;
}

static bool is_register_number(const target *at) {
    return at->kind == LOCATION && at->location >= QC_AT_S0_NUMBER &&
           (int)at->location < 2 * QC_OPERAND_COUNT;
}

static qc_type type_of(const qc_state *state, const target *at) {
    if (at->kind == LOCATION && is_operand(at->location) && use_of(state, at->location)->words)
        return use_of(state, at->location)->element;
    /* A literal has the type of the sources beside it. */
    if (at->kind != WORD && at->location == QC_AT_SIMM32 && use_of(state, QC_AT_S0)->words)
        return use_of(state, QC_AT_S0)->element;
    return qc_integer_type(QC_TYPE_BITS, width_of(state, at));
}

/* The type by which a value is read: a float, an integer, or plain bits that may be either. */
static qc_type notation_type(const qc_state *state, const target *at) {
    qc_type type = type_of(state, at);
    if (type.kind != QC_TYPE_BITS || at->kind == WORD)
        return type;
    if (is_source(at) && find_binding(state, "OPSEL_HI_MAKES_F16") &&
        state->instruction.opsel_hi >> (at->location - QC_AT_S0) & 1)
        return qc_integer_type(QC_TYPE_BITS, 16);
    qc_location location = at->location == QC_AT_SIMM32 ? QC_AT_S0 : at->location;
    bool is_address = location == QC_AT_VADDR || location == QC_AT_SBASE || location == QC_AT_SOFFSET;
    bool is_mask = location == QC_AT_VCC || location == QC_AT_VCC_OUT;
    bool holds_data = at->kind == LOCATION && is_operand(location) && !is_address && !is_mask &&
                      !use_of(state, location)->mask;
    if (!holds_data || (use_of(state, location)->integer && !find_binding(state, "TAKES_ANY_BITS")))
        type.kind = QC_TYPE_UNSIGNED;
    return type;
}

/* The space that MEM means: the last that the instruction can write, or else the first that it reads. */
static qc_space main_space(const qc_state *state, uint64_t address) {
    qc_memory_changes changes = qc_memory_changed(state->arena, state->memory);
    for (size_t i = 0; i < changes.count; i++)
        if (changes.items[i].address - address < 4)
            return changes.items[i].space;
    return QC_SPACE_GLOBAL; /* MEM sets every space alike */
}

static uint32_t get_word(const qc_state *state, const qc_state_name *name) {
    if (name->kind == QC_NAME_REGISTER)
        return *qc_register_word(state->wave, name->registers, 0);
    qc_space space = name->kind == QC_NAME_MEMORY ? main_space(state, name->address) : name->space;
    return (uint32_t)qc_memory_get(state->memory, space, name->address, 4);
}

static void set_word(qc_state *state, const qc_state_name *name, uint32_t value) {
    if (name->kind == QC_NAME_REGISTER) {
        *qc_register_word(state->wave, name->registers, 0) = value;
        return;
    }
    for (qc_space space = 0; space < QC_SPACE_COUNT; space++)
        if (name->kind == QC_NAME_MEMORY || name->space == space)
            qc_memory_set(state->memory, space, name->address, 4, value);
}

static void set_location(qc_state *state, const target *at, const qc_number_bits *bits) {
    qc_location location = at->location;
    if (qc_locations[location].kind == QC_LOCATION_FIELD)
        qc_field_write(&state->instruction, location, bits->words[0]);
    if (qc_locations[location].kind == QC_LOCATION_FIELD || location == QC_AT_EVENT)
        return;
    const qc_operand *operand =
        is_operand(location) ? qc_instruction_operand(&state->instruction, location) : NULL;
    unsigned words = location == QC_AT_EXEC || location == QC_AT_VCC ? 2 : (width_of(state, at) + 31) / 32;
    for (unsigned lane = 0; lane < QC_MAX_LANES; lane++)
        for (unsigned word = 0; word < words; word++)
            if ((at->lane == QC_EVERY_LANE || at->lane == lane) &&
                (!operand || (qc_operand_has_word(operand, word) &&
                              (operand->file == QC_FILE_VGPR || lane == state->lane))))
                qc_location_write(state->wave, &state->instruction, location, word, lane, bits->words[word]);
}

static void warn_of_unread(const qc_state *state, const qc_named_value *input, qc_diagnostics *diagnostics) {
    const qc_operand_use *result = use_of(state, QC_AT_D0);
    bool accumulates = result->read && result->written;
    qc_warning_at(diagnostics, (qc_place){0}, QC_WARNING_UNREAD_OPERAND,
                  "%s=%s is ignored: %s has no such operand%s", input->name, input->value,
                  state->subject->name,
                  accumulates ? ". It adds to D0 or builds on it, so give that value as D0" : "");
}

/* Warns of a value that is read as the docs say, but probably not as it was meant. */
static void warn_of_slips(const qc_state *state, const target *at, const qc_named_value *input,
                          qc_diagnostics *diagnostics) {
    if (is_source(at) && !use_of(state, at->location)->words)
        warn_of_unread(state, input, diagnostics);
    else if (qc_is_unlikely_as_bits(input->value, type_of(state, at)))
        qc_warning_at(diagnostics, (qc_place){0}, QC_WARNING_WHOLE_FLOAT,
                      "%s=%s gives the bits of a denormal. For the float, write %s.0", input->name,
                      input->value, input->value);
}

static unsigned input_width(const qc_state *state, const target *at) {
    if (at->kind == LOCATION && at->location == QC_AT_EXEC && !state->lowered->signature.vector)
        return 64;
    return width_of(state, at);
}

static bool fits(const qc_state *state, const target *at, const qc_number_bits *bits) {
    if (at->kind != LOCATION)
        return qc_number_width(bits) <= width_of(state, at);
    /* An operand's further words are the next registers, which the instruction does not read. */
    return is_operand(at->location) || at->bound || qc_number_width(bits) <= qc_locations[at->location].width;
}

/* Why a number with a point or an exponent has no meaning here, or NULL. */
static const char *unfit_for_reals(const qc_state *state, const target *at) {
    if (is_register_number(at))
        return "this is the number of a register. Give its value as S0, S1, S2 or D0";
    if (is_source(at) && use_of(state, at->location)->words &&
        notation_type(state, at).kind == QC_TYPE_BITS && find_binding(state, "TAKES_PACKED_BITS"))
        return "the operand holds packed values or flags. Give its bits, in hex";
    return NULL;
}

static bool read_value(const qc_state *state, const target *at, const qc_named_value *input,
                       qc_number_bits *bits, qc_diagnostics *diagnostics) {
    unsigned width = input_width(state, at);
    const char *problem = qc_number_read(input->value, notation_type(state, at), width, bits);
    if (qc_number_form_of(input->value) == QC_FORM_REAL && unfit_for_reals(state, at))
        problem = unfit_for_reals(state, at);
    bool is_used = at->kind == LOCATION && is_operand(at->location) && use_of(state, at->location)->words;
    bool is_cut = is_used && qc_number_width(bits) > width && !use_of(state, at->location)->mask;
    /* A file's operand is only as wide as the bits that it happens to use. */
    if (!problem && is_cut && state->subject->entry && qc_number_form_of(input->value) != QC_FORM_BITS)
        problem = qc_format(state->arena, "it does not fit in the operand's %u bits", width);
    if (!problem && !fits(state, at, bits))
        problem = qc_format(state->arena, "it has more than %u bit%s", width, width == 1 ? "" : "s");
    if (problem)
        return qc_error(diagnostics, "%s=%s: %s", input->name, input->value, problem);
    warn_of_slips(state, at, input, diagnostics);
    if (is_cut)
        qc_warning_at(diagnostics, (qc_place){0}, QC_WARNING_WIDE_VALUE,
                      "%s=%s: only the low %u bits are read", input->name, input->value, width);
    return true;
}

static void set(qc_state *state, const target *at, const qc_number_bits *bits) {
    if (at->kind == WORD) {
        set_word(state, &at->name, bits->words[0]);
    } else if (at->kind == LOCATION) {
        set_location(state, at, bits);
    } else if (at->kind == FIELD_BITS) {
        uint32_t others =
            qc_field_read(&state->instruction, at->location) & ~(uint32_t)(qc_mask(at->width) << at->low);
        qc_field_write(&state->instruction, at->location, others | bits->words[0] << at->low);
    }
}

/* ---- Making a state ---- */

enum { TURNS = 5 };

/* Register numbers go first since they move operands, and so does OPSEL_HI, which can give them their types.
 * What is more particular goes later and wins. */
static int turn_of(const target *at) {
    if (is_register_number(at) || (at->kind == LOCATION && at->location == QC_AT_OPSEL_HI))
        return 0;
    if (at->kind == WORD)
        return at->name.kind == QC_NAME_MEMORY ? 1 : 2;
    return at->lane == QC_EVERY_LANE || at->bound ? 3 : 4;
}

static qc_state *default_state(qc_arena *arena, const qc_subject *subject, const qc_lowered *lowered,
                               unsigned lane) {
    qc_state *state = QC_NEW(arena, qc_state);
    *state = (qc_state){
        arena, subject, lowered, lane, .wave = QC_NEW(arena, qc_wave), .memory = qc_memory_new(arena, 0)};
    qc_wave_start(state->wave, 32);
    qc_memory_attach(state->memory, state->wave);
    qc_place_operands(&lowered->signature, &state->instruction);
    const uint64_t exec = (uint64_t)1 << lane;
    memcpy(&state->wave->sgpr[QC_SGPR_EXEC], &exec, sizeof exec);
    return state;
}

qc_state *qc_state_new(qc_arena *arena, const qc_subject *subject, const qc_lowered *lowered,
                       const qc_named_values *inputs, qc_diagnostics *diagnostics) {
    uint64_t lane = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        if (strcasecmp(inputs->items[i].name, "laneId") != 0)
            continue;
        if (!qc_read_small_number(inputs->items[i].value, &lane) || lane >= lowered->program.terms->lanes) {
            qc_error(diagnostics, "laneId=%s: the wave has %u lanes", inputs->items[i].value,
                     lowered->program.terms->lanes);
            return NULL;
        }
    }
    qc_state *state = default_state(arena, subject, lowered, (unsigned)lane);
    target *targets = QC_NEW_ARRAY(arena, target, inputs->count);
    for (size_t i = 0; i < inputs->count; i++)
        if (!resolve_text(state, inputs->items[i].name, &targets[i], diagnostics))
            return NULL;
    for (int turn = 0; turn < TURNS; turn++)
        for (size_t i = 0; i < inputs->count; i++) {
            if (turn_of(&targets[i]) != turn)
                continue;
            qc_number_bits bits;
            if (!read_value(state, &targets[i], &inputs->items[i], &bits, diagnostics))
                return NULL;
            set(state, &targets[i], &bits);
        }
    state->before = qc_copy(arena, state->wave, sizeof *state->wave);
    return state;
}

static uint32_t setting_in(const qc_state_values *inputs, qc_name_kind kind, uint32_t absent) {
    const qc_state_name name = qc_plain_name(kind);
    const qc_state_value *given = qc_value_named(inputs, &name);
    return given ? given->bits->words[0] : absent;
}

qc_state *qc_state_of_values(qc_arena *arena, const qc_subject *subject, const qc_lowered *lowered,
                             const qc_state_values *inputs) {
    uint32_t lane = setting_in(inputs, QC_NAME_LANE_ID, 0);
    uint32_t lanes = setting_in(inputs, QC_NAME_WAVE, lane < 32 ? subject->isa->features.narrowest_wave : 64);
    if (lanes != lowered->program.terms->lanes || !qc_isa_has_wave(subject->isa, lanes) || lane >= lanes)
        return NULL;
    qc_state *state = default_state(arena, subject, lowered, lane);
    target *targets = QC_NEW_ARRAY(arena, target, inputs->count);
    for (size_t i = 0; i < inputs->count; i++)
        if (resolve(state, &inputs->items[i].name, &targets[i]) != RESOLVED ||
            !fits(state, &targets[i], inputs->items[i].bits))
            return NULL;
    for (int turn = 0; turn < TURNS; turn++)
        for (size_t i = 0; i < inputs->count; i++)
            if (turn_of(&targets[i]) == turn)
                set(state, &targets[i], inputs->items[i].bits);
    state->before = qc_copy(arena, state->wave, sizeof *state->wave);
    return state;
}

/* ---- Reading a state ---- */

static qc_state_value get(const qc_state *state, const target *at) {
    qc_number_bits bits = {0};
    unsigned width = width_of(state, at), lane = at->lane == QC_EVERY_LANE ? state->lane : at->lane;
    if (at->kind == WORD) {
        bits.words[0] = get_word(state, &at->name);
    } else if (at->kind == LANE_BIT) {
        bits.words[0] =
            qc_location_read(state->wave, &state->instruction, at->location, lane / 32, lane) >> lane % 32 &
            1;
    } else if (at->kind == FIELD_BITS) {
        bits.words[0] =
            qc_field_read(&state->instruction, at->location) >> at->low & (uint32_t)qc_mask(width);
    } else if (at->location == QC_AT_EVENT) {
        return qc_small_value(state->arena, at->name, state->status);
    }
    for (unsigned word = 0; at->kind == LOCATION && word * 32 < width; word++)
        if (!is_operand(at->location) ||
            qc_operand_has_word(qc_instruction_operand(&state->instruction, at->location), word))
            bits.words[word] = qc_location_read(state->wave, &state->instruction, at->location, word, lane);
    return qc_sized_value(state->arena, at->name, &bits, width);
}

bool qc_state_value_at(const qc_state *state, const qc_state_name *name, qc_state_value *value) {
    target at;
    if (resolve(state, name, &at) != RESOLVED || at.kind == SETTING)
        return false;
    *value = get(state, &at);
    value->type = type_of(state, &at);
    return true;
}

bool qc_state_get(const qc_state *state, const char *name, qc_state_value *value,
                  qc_diagnostics *diagnostics) {
    target at;
    if (!resolve_text(state, name, &at, diagnostics))
        return false;
    return qc_state_value_at(state, &at.name, value) || qc_error(diagnostics, "'%s' is an input only", name);
}

qc_type qc_state_type(const qc_state *state, const qc_state_name *name) {
    target at;
    return resolve(state, name, &at) == RESOLVED ? type_of(state, &at) : (qc_type){0};
}

qc_type qc_state_notation_type(const qc_state *state, const char *name) {
    qc_diagnostics ignored = {.arena = state->arena};
    target at;
    return resolve_text(state, name, &at, &ignored) ? notation_type(state, &at) : (qc_type){0};
}

bool qc_state_writes(const qc_state *state, const qc_state_name *name) {
    target at;
    if (resolve(state, name, &at) != RESOLVED || at.kind == WORD || at.kind == SETTING)
        return false;
    const qc_program *program = &state->lowered->program;
    for (size_t i = 0; i < program->writes.count; i++)
        if (program->writes.items[i].location == (at.location == QC_AT_VCC ? QC_AT_VCC_OUT : at.location))
            return true;
    return false;
}
