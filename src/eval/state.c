/* A name is first resolved to a target: some bits of a location, or a word of a store. */
#include "eval/state.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "eval/number.h"
#include "ir/build.h"

enum { EVERY_LANE = QC_MAX_LANES, EVERY_SPACE = QC_ALL_SPACES };

typedef struct {
    enum { LOCATION, LANE_BIT, FIELD_BITS, STORE, SETTING } kind;
    qc_location location;
    unsigned lane, space;
    unsigned low, width; /* of FIELD_BITS */
    uint64_t address;
    bool bound; /* the name is a binding's */
} target;

static bool is_operand(qc_location location) {
    return (int)location < QC_OPERAND_COUNT;
}

/* A name, and up to two subscripts, of which `*` is EVERY_LANE. */
typedef struct {
    const char *base;
    uint64_t subscripts[2];
    unsigned count;
} parsed_name;

static bool read_small(const char *text, uint64_t *value) {
    qc_number_bits bits;
    if (qc_number_read(text, qc_integer_type(QC_TYPE_UNSIGNED, 64), 64, &bits) || qc_number_width(&bits) > 64)
        return false;
    *value = (uint64_t)bits.words[1] << 32 | bits.words[0];
    return true;
}

static bool parse_name(qc_arena *arena, const char *name, parsed_name *parsed) {
    size_t length = strcspn(name, "[");
    *parsed = (parsed_name){.base = qc_upper_case(arena, qc_substring(arena, name, length))};
    for (name += length; *name == '[' && parsed->count < 2; name += length + 2) {
        length = strcspn(name + 1, "]");
        uint64_t *subscript = &parsed->subscripts[parsed->count++];
        *subscript = EVERY_LANE;
        if (!name[length + 1] ||
            (strncmp(name, "[*]", 3) != 0 && !read_small(qc_substring(arena, name + 1, length), subscript)))
            return false;
    }
    return *name == '\0';
}

unsigned qc_inputs_wave_size(const qc_isa *isa, const qc_named_values *inputs, qc_diagnostics *diagnostics) {
    uint64_t lanes = isa->features.narrowest_wave, given = 0, value;
    for (size_t i = 0; i < inputs->count; i++) {
        const qc_named_value *input = &inputs->items[i];
        if (strcasecmp(input->name, "laneId") == 0 && read_small(input->value, &value) && value >= 32)
            lanes = 64;
        if (strcasecmp(input->name, "WAVE") == 0 &&
            (!read_small(input->value, &given) || !qc_isa_has_wave(isa, given))) {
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

static bool resolve_store(const parsed_name *parsed, target *found) {
    found->kind = STORE;
    for (found->space = 0; found->space < QC_ALL_SPACES; found->space++)
        if (qc_equal(qc_space_name((qc_space)found->space), parsed->base))
            break;
    found->address = parsed->subscripts[found->space == QC_SPACE_VGPR];
    if (found->space == QC_SPACE_VGPR) {
        found->lane = (unsigned)parsed->subscripts[0];
        return parsed->count == 2 && parsed->subscripts[0] < QC_MAX_LANES && found->address < QC_VGPR_COUNT;
    }
    uint64_t limit = found->space == QC_SPACE_SGPR       ? QC_SGPR_COUNT - 1
                     : found->space == QC_SPACE_HARDWARE ? 63
                                                         : UINT64_MAX;
    return parsed->count == 1 && found->address <= limit &&
           (found->space != EVERY_SPACE || qc_equal(parsed->base, "MEM"));
}

static bool resolve(const qc_state *state, const char *name, target *found, qc_diagnostics *diagnostics) {
    parsed_name parsed;
    *found = (target){.kind = SETTING, .lane = state->lane};
    if (!parse_name(state->arena, name, &parsed))
        return qc_error(diagnostics, "'%s' is not a name, or a name with a number in brackets", name);
    if (!parsed.count && (qc_equal(parsed.base, "WAVE") || qc_equal(parsed.base, "LANEID")))
        return true;
    if (resolve_store(&parsed, found))
        return true;
    if (!resolve_binding(state, parsed.base, found)) {
        found->kind = LOCATION;
        if (!qc_location_named(parsed.base, &found->location))
            return qc_error(diagnostics,
                            "'%s' is not a known name. The usual ones are S0, S1, S2, D0, SCC, VCC, EXEC, "
                            "SIMM16, SIMM32, MODE, the modifiers, WAVE, laneId and MEM[ADDRESS]",
                            name);
    }
    if (parsed.count > (is_operand(found->location) ? 1U : 0U))
        return qc_error(diagnostics, "'%s': only an operand takes a lane, and only one", name);
    found->lane = parsed.count ? (unsigned)parsed.subscripts[0] : state->lane;
    if (parsed.count && !strchr(name, '*') && parsed.subscripts[0] >= state->lowered->program.terms->lanes)
        return qc_error(diagnostics, "'%s': the wave has %u lanes", name,
                        state->lowered->program.terms->lanes);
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

static qc_type type_of(const qc_state *state, const target *at) {
    if (at->kind == LOCATION && is_operand(at->location) && use_of(state, at->location)->words)
        return use_of(state, at->location)->element;
    /* A literal has the type of the sources beside it. */
    if (at->kind != STORE && at->location == QC_AT_SIMM32 && use_of(state, QC_AT_S0)->words)
        return use_of(state, QC_AT_S0)->element;
    return qc_integer_type(QC_TYPE_BITS, width_of(state, at));
}

/* The type by which a value is read: a float, an integer, or plain bits that may be either. */
static qc_type notation_type(const qc_state *state, const target *at) {
    qc_type type = type_of(state, at);
    if (type.kind != QC_TYPE_BITS || at->kind == STORE)
        return type;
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

static uint32_t *register_word(qc_wave *wave, const target *at) {
    return at->space == QC_SPACE_VGPR   ? &wave->vgpr[at->address][at->lane]
           : at->space == QC_SPACE_SGPR ? &wave->sgpr[at->address]
                                        : &wave->hardware[at->address];
}

static void set_store(qc_state *state, const target *at, uint32_t value) {
    if (!qc_is_memory(at->space) && at->space != EVERY_SPACE)
        *register_word(state->wave, at) = value;
    for (unsigned space = 0; space < QC_SPACE_COUNT; space++)
        if (at->space == space || at->space == EVERY_SPACE)
            qc_memory_set(state->memory, (qc_space)space, at->address, 4, value);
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
            if ((at->lane == EVERY_LANE || at->lane == lane) &&
                (!operand || (qc_operand_has_word(operand, word) &&
                              (operand->file == QC_FILE_VGPR || lane == state->lane))))
                qc_location_write(state->wave, &state->instruction, location, word, lane, bits->words[word]);
}

static void warn_of_unread(const qc_state *state, const qc_named_value *input, qc_diagnostics *diagnostics) {
    const qc_operand_use *result = use_of(state, QC_AT_D0);
    bool accumulates = result->read && result->written;
    qc_warning_at(diagnostics, (qc_place){0}, "unread-operand", "%s=%s is ignored: %s has no such operand%s",
                  input->name, input->value, state->subject->name,
                  accumulates ? ". It adds to D0 or builds on it, so give that value as D0" : "");
}

/* Warns of a value that is read as the docs say, but probably not as it was meant. */
static void warn_of_slips(const qc_state *state, const target *at, const qc_named_value *input,
                          qc_diagnostics *diagnostics) {
    bool is_source = at->kind == LOCATION && at->location >= QC_AT_S0 && at->location <= QC_AT_S2;
    if (is_source && !use_of(state, at->location)->words)
        warn_of_unread(state, input, diagnostics);
    else if (qc_is_unlikely_as_bits(input->value, type_of(state, at)))
        qc_warning_at(diagnostics, (qc_place){0}, "whole-float",
                      "%s=%s gives the bits of a denormal. For the float, write %s.0", input->name,
                      input->value, input->value);
}

static bool set(qc_state *state, const target *at, const qc_named_value *input, qc_diagnostics *diagnostics) {
    qc_number_bits bits;
    unsigned width = at->kind == LOCATION && at->location == QC_AT_EXEC && !state->lowered->signature.vector
                         ? 64
                         : width_of(state, at);
    const char *problem = qc_number_read(input->value, notation_type(state, at), width, &bits);
    /* An operand's further words are the next registers, which the instruction does not read. */
    bool may_be_wider = at->kind == LOCATION && (is_operand(at->location) || at->bound);
    bool is_used = at->kind == LOCATION && is_operand(at->location) && use_of(state, at->location)->words;
    bool is_cut = is_used && qc_number_width(&bits) > width && !use_of(state, at->location)->mask;
    /* A file's operand is only as wide as the bits that it happens to use. */
    if (!problem && is_cut && state->subject->entry && qc_number_form_of(input->value) != QC_FORM_BITS)
        problem = qc_format(state->arena, "it does not fit in the operand's %u bits", width);
    if (!problem && !may_be_wider &&
        qc_number_width(&bits) > (at->kind == LOCATION ? qc_locations[at->location].width : width))
        problem = qc_format(state->arena, "it has more than %u bit%s", width, width == 1 ? "" : "s");
    if (problem)
        return qc_error(diagnostics, "%s=%s: %s", input->name, input->value, problem);
    warn_of_slips(state, at, input, diagnostics);
    if (is_cut)
        qc_warning_at(diagnostics, (qc_place){0}, "wide-value", "%s=%s: only the low %u bits are read",
                      input->name, input->value, width);
    if (at->kind == STORE)
        set_store(state, at, bits.words[0]);
    else if (at->kind == LOCATION)
        set_location(state, at, &bits);
    else if (at->kind == FIELD_BITS)
        qc_field_write(
            &state->instruction, at->location,
            (qc_field_read(&state->instruction, at->location) & ~(uint32_t)(qc_mask(at->width) << at->low)) |
                bits.words[0] << at->low);
    return true;
}

/* Register numbers go first since they move operands, and what is more particular goes later and wins. */
static int turn_of(const target *at) {
    if (at->kind == LOCATION && at->location >= QC_AT_S0_NUMBER && (int)at->location < 2 * QC_OPERAND_COUNT)
        return 0;
    return at->kind == STORE ? 1 + (at->space != EVERY_SPACE) : at->lane == EVERY_LANE || at->bound ? 3 : 4;
}

qc_state *qc_state_new(qc_arena *arena, const qc_subject *subject, const qc_lowered *lowered,
                       const qc_named_values *inputs, qc_diagnostics *diagnostics) {
    qc_state *state = QC_NEW(arena, qc_state);
    *state = (qc_state){arena, subject, lowered, .wave = QC_NEW(arena, qc_wave),
                        .memory = qc_memory_new(arena, 0)};
    for (size_t i = 0; i < inputs->count; i++) {
        uint64_t lane;
        if (strcasecmp(inputs->items[i].name, "laneId") != 0)
            continue;
        if (!read_small(inputs->items[i].value, &lane) || lane >= lowered->program.terms->lanes) {
            qc_error(diagnostics, "laneId=%s: the wave has %u lanes", inputs->items[i].value,
                     lowered->program.terms->lanes);
            return NULL;
        }
        state->lane = (unsigned)lane;
    }
    qc_wave_init(state->wave);
    qc_memory_attach(state->memory, state->wave);
    qc_place_operands(&lowered->signature, &state->instruction);
    state->wave->sgpr[QC_SGPR_EXEC + state->lane / 32] = 1U << state->lane % 32;
    target *targets = QC_NEW_ARRAY(arena, target, inputs->count);
    for (size_t i = 0; i < inputs->count; i++)
        if (!resolve(state, inputs->items[i].name, &targets[i], diagnostics))
            return NULL;
    for (int turn = 0; turn <= 4; turn++)
        for (size_t i = 0; i < inputs->count; i++)
            if (turn_of(&targets[i]) == turn && !set(state, &targets[i], &inputs->items[i], diagnostics))
                return NULL;
    state->before = qc_copy(arena, state->wave, sizeof *state->wave);
    return state;
}

static const char *get(const qc_state *state, const target *at) {
    qc_number_bits bits = {0};
    unsigned width = width_of(state, at), lane = at->lane == EVERY_LANE ? state->lane : at->lane;
    if (at->kind == STORE && !qc_is_memory(at->space) && at->space != EVERY_SPACE) {
        bits.words[0] = *register_word(state->wave, at);
    } else if (at->kind == STORE) {
        qc_space space = at->space == EVERY_SPACE ? main_space(state, at->address) : (qc_space)at->space;
        bits.words[0] = (uint32_t)qc_memory_get(state->memory, space, at->address, 4);
    } else if (at->kind == LANE_BIT) {
        bits.words[0] =
            qc_location_read(state->wave, &state->instruction, at->location, lane / 32, lane) >> lane % 32 &
            1;
    } else if (at->kind == FIELD_BITS) {
        bits.words[0] =
            qc_field_read(&state->instruction, at->location) >> at->low & (uint32_t)qc_mask(width);
    } else if (at->location == QC_AT_EVENT) {
        return qc_format(state->arena, "0x%x", state->status);
    }
    for (unsigned word = 0; at->kind == LOCATION && word * 32 < width; word++)
        if (!is_operand(at->location) ||
            qc_operand_has_word(qc_instruction_operand(&state->instruction, at->location), word))
            bits.words[word] = qc_location_read(state->wave, &state->instruction, at->location, word, lane);
    return qc_number_hex(state->arena, &bits, width);
}

const char *qc_state_get(const qc_state *state, const char *name, qc_diagnostics *diagnostics) {
    target at;
    if (!resolve(state, name, &at, diagnostics))
        return NULL;
    if (at.kind != SETTING)
        return get(state, &at);
    qc_error(diagnostics, "'%s' is an input only", name);
    return NULL;
}

qc_type qc_state_type(const qc_state *state, const char *name) {
    qc_diagnostics ignored = {.arena = state->arena};
    target at;
    return resolve(state, name, &at, &ignored) ? type_of(state, &at) : (qc_type){0};
}

qc_type qc_state_notation_type(const qc_state *state, const char *name) {
    qc_diagnostics ignored = {.arena = state->arena};
    target at;
    return resolve(state, name, &at, &ignored) ? notation_type(state, &at) : (qc_type){0};
}

bool qc_state_writes(const qc_state *state, const char *name) {
    qc_diagnostics ignored = {.arena = state->arena};
    target at;
    if (!resolve(state, name, &at, &ignored) || at.kind == STORE || at.kind == SETTING)
        return false;
    const qc_program *program = &state->lowered->program;
    for (size_t i = 0; i < program->writes.count; i++)
        if (program->writes.items[i].location == (at.location == QC_AT_VCC ? QC_AT_VCC_OUT : at.location))
            return true;
    return false;
}
