#include "support/random_code.h"

#include <assert.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "eval/sample.h"

/* Operands start in a few registers, so that they often meet. Wide ones reach further. */
enum { DATA_REGISTERS = 6, DATA_VGPR_REACH = 16, DATA_SGPR_REACH = 24 };
enum { FIRST_ADDRESS_VGPR = 64, ADDRESS_PAIRS = 3 };
enum { RESOURCE = 32, SMALL_OFFSET = 36, ROUNDS_LEFT = 40, SCC_HISTORY, NEXT_MODE, MODE_CHANGE, JUMP_TARGET };
enum { FIRST_SAVED_EXEC = 48, DEEPEST_IF = 2 };
enum {
    CODE_OF_ZERO = 128,
    CODE_OF_ONE,
    CODE_OF_MINUS_ONE = 193,
    CODE_OF_VCCZ = 251,
    CODE_OF_LITERAL = 255,
    INLINE_INTEGERS = 81,
    FIRST_INLINE_FLOAT = 240,
    INLINE_FLOATS = 9
};
enum { WHOLE_MODE_REGISTER = 0xf801 /* as S_SETREG names it */ };
enum { ABSENT_WINDOW = 14, READ_ONLY_WINDOW = 15, WINDOW_PERIOD = 16 };
enum { LONGEST_BODY = 80, LONG_RUN = 26 /* instructions */ };
/* In terms. Nearly all of a test's time goes to compiling, so most generators have only small companions. */
enum { SIMPLE_SIZE = 24, SMALL_SIZE = 48, LARGE_SIZE = 250 };

/* What stands around a subject. FOLDED has a rare case too, but only a literal for its sources. */
typedef enum { ATOMIC, STORE, LOAD, WRITES_EXEC, RARE_CASE, FOLDED, SIMPLE, DOUBLE, ROLES } role;
enum { OF_EACH_ROLE = 2 };

struct test_generator {
    qc_machine *machine;
    test_opcodes opcodes;
    uint32_t modes[2];
    size_t largest_companion;
    test_encoding companions[ROLES][OF_EACH_ROLE];
};

typedef struct {
    const test_generator *generator;
    qc_random random;
    test_encoding body[LONGEST_BODY];
    unsigned count;
    bool is_aimed[LONGEST_BODY];
} draft;

static bool one_in(qc_random *random, unsigned odds) {
    return qc_random_below(random, odds) == 0;
}

/* A value that takes a float operation off its usual path, in one width or another. */
static uint32_t rare_value(qc_random *random) {
    static const uint32_t values[] = {0x7fc00000, 0xffa00001, 0x7ff87e00, 0xfff4fd01, 0x7f800000,
                                      0x7ff07c00, 0x00000001, 0x80000000, 0x00800400, 0x7f7f7bff};
    return values[qc_random_below(random, QC_COUNT(values))];
}

/* ---- Operands ---- */

static unsigned random_constant(qc_random *random) {
    switch (qc_random_below(random, 4)) {
    case 0: return CODE_OF_ZERO + qc_random_below(random, INLINE_INTEGERS);
    case 1: return FIRST_INLINE_FLOAT + qc_random_below(random, INLINE_FLOATS);
    default: return CODE_OF_LITERAL;
    }
}

static unsigned random_sgpr(qc_random *random) {
    static const unsigned special[] = {QC_SGPR_VCC, QC_SGPR_VCC, QC_SGPR_EXEC, QC_SGPR_EXEC + 1, QC_SGPR_M0};
    if (one_in(random, 5))
        return special[qc_random_below(random, QC_COUNT(special))];
    return qc_random_below(random, DATA_REGISTERS);
}

static unsigned address_vgpr(qc_random *random) {
    return FIRST_ADDRESS_VGPR + 2 * qc_random_below(random, ADDRESS_PAIRS);
}

/* Tries the files in some order, since only the encoder finds out which an operand can be in. */
static void choose_data(test_encoding *encoding, unsigned part, qc_location at, bool constant,
                        qc_random *random) {
    bool is_source = at != QC_AT_D0 && at != QC_AT_VCC_OUT;
    if (is_source && one_in(random, 40) &&
        test_set_operand(encoding, part, at, QC_FILE_CONSTANT, CODE_OF_VCCZ + qc_random_below(random, 3)))
        return;
    if (is_source && constant &&
        test_set_operand(encoding, part, at, QC_FILE_CONSTANT, random_constant(random)))
        return;
    if (is_source && one_in(random, 5) &&
        test_set_operand(encoding, part, at, QC_FILE_SGPR, random_sgpr(random)))
        return;
    unsigned vgpr = one_in(random, 24) ? address_vgpr(random) : qc_random_below(random, DATA_REGISTERS);
    if (!test_set_operand(encoding, part, at, QC_FILE_VGPR, vgpr))
        test_set_operand(encoding, part, at, QC_FILE_SGPR, random_sgpr(random));
}

/* Returns false if the operand is no part of an address. */
static bool choose_address(test_encoding *encoding, qc_location at, qc_random *random) {
    bool is_wide = encoding->decoded.parts[0].words[at] > 1;
    if (at == QC_AT_VADDR)
        return test_set_operand(encoding, 0, at, QC_FILE_VGPR, address_vgpr(random));
    if (at == QC_AT_SBASE || at == QC_AT_SOFFSET)
        return test_set_operand(encoding, 0, at, QC_FILE_SGPR, is_wide ? RESOURCE : SMALL_OFFSET);
    return false;
}

static void choose_operands(test_encoding *encoding, qc_random *random) {
    bool all_constant = one_in(random, 4);
    for (unsigned part = 0; part < encoding->decoded.part_count; part++)
        for (qc_location at = 0; (int)at < QC_OPERAND_COUNT; at++) {
            if (!encoding->decoded.parts[part].words[at])
                continue;
            if (one_in(random, 24) || !choose_address(encoding, at, random))
                choose_data(encoding, part, at, all_constant || one_in(random, 6), random);
        }
    if (!one_in(random, 8))
        test_set_field(encoding, QC_AT_OFFSET, 4 * qc_random_below(random, 16));
    test_set_literal(encoding, one_in(random, 2) ? rare_value(random) : (uint32_t)qc_sample(random, 32));
}

/* Returns false if some source cannot be the literal. */
static bool make_sources_literal(test_encoding *encoding) {
    for (qc_location at = QC_AT_S0; at <= QC_AT_S2; at++)
        if (encoding->decoded.parts[0].words[at] &&
            !test_set_operand(encoding, 0, at, QC_FILE_CONSTANT, CODE_OF_LITERAL))
            return false;
    return encoding->decoded.parts[0].words[QC_AT_S0] != 0;
}

/* ---- Instructions ---- */

static const qc_variant *variant_of(const test_generator *generator, const test_encoding *encoding) {
    return qc_variant_of(generator->machine, &encoding->decoded.parts[0], generator->modes[0]);
}

/* Modifiers that the machine refuses are tried again, and at last left out. */
static bool encode_randomly(const test_generator *generator, test_opcode opcode, qc_random *random,
                            test_encoding *encoding) {
    test_encoding plain;
    if (!test_encode(generator->machine->decoder, opcode, random, &plain))
        return false;
    for (unsigned try = 0; try < 3; try++) {
        *encoding = plain;
        if (one_in(random, 4))
            test_extend(encoding, random);
        test_mutate(encoding, random, 2U << qc_random_below(random, 3));
        if (!variant_of(generator, encoding)->refusal)
            return true;
    }
    *encoding = plain;
    return true;
}

/* ROLES for an instruction with neither doubles nor a rare case. */
static role float_role_of(qc_arena *arena, const qc_program *program) {
    qc_term_list terms = qc_program_terms(arena, program);
    role found = ROLES;
    for (size_t i = 0; i < terms.count; i++) {
        const qc_node *node = qc_node_of(program->terms, terms.items[i]);
        if (node->width == 64 && qc_has_flag(node->operation, QC_FLOAT))
            return DOUBLE;
        if (node->operation == QC_RARELY)
            found = RARE_CASE;
    }
    return found;
}

/* ROLES for an instruction that is large, or would end most programs early. */
static role role_of(qc_arena *arena, const qc_variant *variant, size_t largest) {
    const qc_program *program = &variant->lowered->program;
    if (variant->refusal || variant->writes_pc || qc_program_size(program) > largest)
        return ROLES;
    for (size_t i = 0; i < program->writes.count; i++) {
        qc_location written = program->writes.items[i].location;
        if (written == QC_AT_EVENT || written == QC_AT_MODE)
            return ROLES;
        if (written == QC_AT_EXEC)
            return WRITES_EXEC;
    }
    if (program->accesses.count) {
        const qc_access *last = &program->accesses.items[program->accesses.count - 1];
        if (last->space >= QC_SPACE_GDS)
            return ROLES;
        if (last->kind == QC_ACCESS_LOAD)
            return LOAD;
        return last->kind == QC_ACCESS_STORE ? STORE : ATOMIC;
    }
    if (float_role_of(arena, program) != ROLES)
        return float_role_of(arena, program);
    return program->writes.count && qc_program_size(program) <= SIMPLE_SIZE ? SIMPLE : ROLES;
}

/* Lowering takes time, so once the other roles are filled, it is kept for instructions with an address. */
static void choose_companions(qc_arena *arena, test_generator *generator, qc_random *random) {
    unsigned counts[ROLES] = {0};
    for (unsigned missing = ROLES * OF_EACH_ROLE; missing;) {
        test_opcode opcode =
            generator->opcodes.items[qc_random_below(random, (unsigned)generator->opcodes.count)];
        test_encoding encoding;
        if (!test_encode(generator->machine->decoder, opcode, random, &encoding))
            continue;
        const uint8_t *words = encoding.decoded.parts[0].words;
        bool has_address = words[QC_AT_VADDR] || words[QC_AT_SBASE];
        bool wants_others =
            counts[WRITES_EXEC] + counts[RARE_CASE] + counts[FOLDED] + counts[SIMPLE] < 4 * OF_EACH_ROLE;
        wants_others |= counts[DOUBLE] < OF_EACH_ROLE && strstr(test_entry_of(opcode)->name, "F64");
        if (!has_address && !wants_others)
            continue;
        encode_randomly(generator, opcode, random, &encoding);
        role found = role_of(arena, variant_of(generator, &encoding), generator->largest_companion);
        if (found == RARE_CASE && counts[FOLDED] < OF_EACH_ROLE && make_sources_literal(&encoding))
            found = FOLDED;
        if (found == ROLES || counts[found] == OF_EACH_ROLE)
            continue;
        generator->companions[found][counts[found]++] = encoding;
        missing--;
    }
}

/* Rounding, flushing, the two clamps and IEEE. */
static uint32_t random_mode(qc_random *random) {
    return qc_random_below(random, 1U << 10) | qc_random_below(random, 2) << 23;
}

test_generator *test_generator_new(qc_arena *arena, qc_machine *machine, uint64_t seed) {
    qc_random random = {seed};
    test_generator *generator = QC_NEW(arena, test_generator);
    generator->machine = machine;
    generator->opcodes = test_list_opcodes(arena, machine->decoder);
    generator->modes[0] = one_in(&random, 2) ? QC_DEFAULT_MODE : random_mode(&random);
    generator->modes[1] = random_mode(&random);
    generator->largest_companion = one_in(&random, 6) ? LARGE_SIZE : SMALL_SIZE;
    choose_companions(arena, generator, &random);
    return generator;
}

/* ---- Programs ---- */

static test_encoding *add(draft *self, const test_encoding *encoding) {
    assert(self->count < LONGEST_BODY);
    self->body[self->count] = *encoding;
    return &self->body[self->count++];
}

static void add_companion(draft *self, role wanted) {
    const test_encoding *chosen =
        &self->generator->companions[wanted][qc_random_below(&self->random, OF_EACH_ROLE)];
    test_encoding *added = add(self, chosen);
    choose_operands(added, &self->random);
    if (wanted == FOLDED) {
        make_sources_literal(added);
        test_set_literal(added, rare_value(&self->random));
    }
}

/* Adds one of the opcodes whose names match an extended pattern. Returns NULL if the ISA has none. */
static test_encoding *add_named(draft *self, const char *pattern) {
    const test_opcodes *opcodes = &self->generator->opcodes;
    test_opcode chosen = {0};
    unsigned matches = 0;
    for (size_t i = 0; i < opcodes->count; i++) {
        const char *name = test_entry_of(opcodes->items[i])->name;
        if (name[0] == pattern[0] && fnmatch(pattern, name, FNM_EXTMATCH) == 0 &&
            one_in(&self->random, ++matches))
            chosen = opcodes->items[i];
    }
    test_encoding encoding;
    if (!matches || !test_encode(self->generator->machine->decoder, chosen, &self->random, &encoding))
        return NULL;
    return add(self, &encoding);
}

/* An instruction of the form `destination = destination op source`. */
static void add_update(draft *self, const char *pattern, unsigned destination, qc_file file,
                       unsigned source) {
    test_encoding *update = add_named(self, pattern);
    bool made = update && test_set_operand(update, 0, QC_AT_D0, QC_FILE_SGPR, destination) &&
                test_set_operand(update, 0, QC_AT_S0, QC_FILE_SGPR, destination) &&
                test_set_operand(update, 0, QC_AT_S1, file, source);
    assert(made);
}

/* MODE is set to a constant, or else goes back and forth between two values. */
static void add_mode_change(draft *self, const test_code *code) {
    test_encoding *setter;
    if (one_in(&self->random, 2)) {
        setter = add_named(self, "S_SETREG_IMM32_B32");
        test_set_literal(setter, code->other_mode);
    } else {
        add_update(self, "S_XOR_B32", NEXT_MODE, QC_FILE_SGPR, MODE_CHANGE);
        setter = add_named(self, "S_SETREG_B32");
        test_set_operand(setter, 0, QC_AT_S0, QC_FILE_SGPR, NEXT_MODE);
    }
    test_set_field(setter, QC_AT_SIMM16, WHOLE_MODE_REGISTER);
}

static void add_barrier(draft *self, const char *pattern) {
    enum { WORKGROUP_BARRIER = 0xffff };
    test_encoding *barrier = add_named(self, pattern);
    if (!barrier)
        return;
    test_set_operand(barrier, 0, QC_AT_S0, QC_FILE_CONSTANT, CODE_OF_MINUS_ONE);
    test_set_field(barrier, QC_AT_SIMM16, WORKGROUP_BARRIER);
}

static void add_any(draft *self, unsigned odds) {
    if (one_in(&self->random, odds))
        add_companion(self, (role)qc_random_below(&self->random, ROLES));
}

static size_t offset_of(const draft *self, unsigned number) {
    size_t offset = 0;
    for (unsigned i = 0; i < number; i++)
        offset += self->body[i].decoded.size;
    return offset;
}

static void aim(draft *self, unsigned branch, unsigned target) {
    size_t distance = offset_of(self, target) - offset_of(self, branch + 1);
    bool aimed = test_set_field(&self->body[branch], QC_AT_SIMM16, (uint16_t)(distance / 4));
    assert(aimed);
    self->is_aimed[branch] = true;
}

/* ---- Arithmetic and `if`s ---- */

/* Adds an instruction on lane masks, whose name ends with their width. A source may be a constant's code. */
static void add_mask_logic(draft *self, const char *stem, unsigned destination, unsigned first,
                           unsigned second) {
    char pattern[64];
    snprintf(pattern, sizeof pattern, "%s_B%u", stem, self->generator->machine->lanes);
    test_encoding *added = add_named(self, pattern);
    assert(added);
    test_set_operand(added, 0, QC_AT_D0, QC_FILE_SGPR, destination);
    test_set_operand(added, 0, QC_AT_S0, first < CODE_OF_ZERO ? QC_FILE_SGPR : QC_FILE_CONSTANT, first);
    if (added->decoded.parts[0].words[QC_AT_S1])
        test_set_operand(added, 0, QC_AT_S1, QC_FILE_SGPR, second);
}

/* It has no modifiers, and any masks are VCC. */
static test_encoding *add_plain(draft *self, const char *pattern) {
    test_encoding *added = add_named(self, pattern);
    choose_operands(added, &self->random);
    if (added->decoded.parts[0].words[QC_AT_VCC])
        test_set_operand(added, 0, QC_AT_VCC, QC_FILE_SGPR, QC_SGPR_VCC);
    return added;
}

static void add_comparison(draft *self) {
    test_encoding *added = add_plain(self, "V_CMP_@(LT|GE|EQ)_@(U32|F32|F64)");
    test_set_operand(added, 0, QC_AT_D0, QC_FILE_SGPR, QC_SGPR_VCC);
}

static void add_arithmetic(draft *self, unsigned count, bool has_doubles) {
    for (unsigned i = 0; i < count; i++)
        switch (qc_random_below(&self->random, has_doubles ? 9 : 6)) {
        case 0: add_companion(self, SIMPLE); break;
        case 1: add_companion(self, RARE_CASE); break;
        case 2: add_plain(self, "V_CNDMASK_B32"); break;
        case 3: add_comparison(self); break;
        case 4: add_plain(self, "V_@(MOV|XOR|AND)_B32"); break;
        case 5: add_plain(self, "V_@(ADD|MUL)_F32"); break;
        case 6: add_companion(self, DOUBLE); break;
        default: add_plain(self, "V_@(ADD|MUL)_F64"); break;
        }
}

static void add_if(draft *self, unsigned depth, bool has_doubles) {
    qc_random *random = &self->random;
    unsigned saved = FIRST_SAVED_EXEC + 2 * depth;
    add_comparison(self);
    if (one_in(random, 3))
        add_mask_logic(self, "S_@(AND|OR|XOR|ANDN2|AND_NOT1|NAND)", QC_SGPR_VCC, QC_SGPR_VCC,
                       one_in(random, 2) ? FIRST_SAVED_EXEC : QC_SGPR_EXEC);
    add_arithmetic(self, qc_random_below(random, 2), has_doubles);
    add_mask_logic(self, "S_AND_SAVEEXEC", saved, QC_SGPR_VCC, 0);
    unsigned skip = self->count;
    bool skips = one_in(random, 2) && add_named(self, "S_CBRANCH_EXECZ");
    add_arithmetic(self, 2 + qc_random_below(random, 4), has_doubles);
    if (depth + 1 < DEEPEST_IF && one_in(random, 3))
        add_if(self, depth + 1, has_doubles);
    else if (one_in(random, 3))
        add_companion(self, one_in(random, 2) ? STORE : LOAD);
    if (skips)
        aim(self, skip, self->count);
    if (one_in(random, 3)) {
        add_mask_logic(self, "S_XOR", QC_SGPR_EXEC, QC_SGPR_EXEC, saved);
        add_arithmetic(self, 1 + qc_random_below(random, 3), has_doubles);
    }
    if (!one_in(random, 8))
        add_mask_logic(self, "S_OR", QC_SGPR_EXEC, QC_SGPR_EXEC, saved);
}

/* Such code runs in strips, and its doubles are kept whole. */
static void add_heavy_code(draft *self) {
    qc_random *random = &self->random;
    bool has_doubles = !one_in(random, 3);
    if (one_in(random, 3))
        add_companion(self, LOAD);
    if (has_doubles && !one_in(random, 4)) {
        add_if(self, 0, true);
        add_arithmetic(self, 2, true);
    } else {
        add_arithmetic(self, LONG_RUN, has_doubles);
        if (one_in(random, 2))
            add_if(self, DEEPEST_IF - 1, has_doubles);
    }
    if (one_in(random, 3))
        add_companion(self, STORE);
}

/* Overwrites some registers in every lane, so that they are dead before. */
static void add_clearing(draft *self) {
    add_mask_logic(self, "S_MOV", QC_SGPR_EXEC, CODE_OF_MINUS_ONE, 0);
    for (unsigned vgpr = 0; vgpr < DATA_REGISTERS; vgpr++) {
        if (one_in(&self->random, 3))
            continue;
        test_encoding *move = add_named(self, "V_MOV_B32");
        test_set_operand(move, 0, QC_AT_D0, QC_FILE_VGPR, vgpr);
        test_set_operand(move, 0, QC_AT_S0, QC_FILE_CONSTANT, CODE_OF_ONE);
    }
}

/* ---- Whole programs ---- */

/* The subject mostly follows an effect, which a tier could repeat or lose. */
static void add_body(draft *self, const test_encoding *subject, const test_code *code) {
    qc_random *random = &self->random;
    add_any(self, 3);
    if (one_in(random, 8))
        add_mode_change(self, code);
    bool has_barrier = one_in(random, 10);
    if (has_barrier)
        add_barrier(self, "S_BARRIER?(_SIGNAL)");
    else if (!one_in(random, 3))
        add_companion(self, one_in(random, 2) ? STORE : ATOMIC);
    if (one_in(random, 3))
        add_companion(self, one_in(random, 3) ? RARE_CASE : FOLDED);
    test_encoding *added = add(self, subject);
    choose_operands(added, random);
    if (variant_of(self->generator, added)->writes_pc)
        test_set_operand(added, 0, QC_AT_S0, QC_FILE_SGPR, JUMP_TARGET);
    if (has_barrier)
        add_barrier(self, "S_BARRIER_WAIT");
    if (one_in(random, 8))
        add_named(self, "S_CBRANCH_@(SCC|VCC|EXEC)*");
    add_any(self, 3);
}

bool test_generate(const test_generator *generator, test_opcode subject, uint64_t seed, test_code *code) {
    draft self = {.generator = generator, .random = {seed}};
    qc_random *random = &self.random;
    *code = (test_code){
        .mode = generator->modes[0], .other_mode = generator->modes[1], .layout = qc_random_next(random)};
    test_encoding encoding;
    if (!encode_randomly(generator, subject, random, &encoding))
        return false;
    add_any(&self, 12);
    unsigned head = self.count;
    bool is_heavy = one_in(random, 4);
    if (is_heavy)
        add_heavy_code(&self);
    add_body(&self, &encoding, code);
    unsigned end = self.count;
    for (unsigned i = head; i < end; i++)
        if (self.body[i].decoded.has_target && !self.is_aimed[i])
            aim(&self, i, i + 1 + qc_random_below(random, end - i));
    code->loop_end = offset_of(&self, end);
    /* Counting the rounds overwrites SCC, so it is first shifted into a register. */
    add_update(&self, "S_ADD@(C|_CO_CI)_U32", SCC_HISTORY, QC_FILE_SGPR, SCC_HISTORY);
    add_update(&self, "S_SUB?(_CO)_U32", ROUNDS_LEFT, QC_FILE_CONSTANT, CODE_OF_ONE);
    add_named(&self, "S_CBRANCH_SCC0");
    aim(&self, self.count - 1, head);
    /* Here registers die, and only what is stored shows. */
    if (one_in(random, 8)) {
        add_companion(&self, STORE);
        add_named(&self, "S_ENDPGM");
    } else if (is_heavy && !one_in(random, 4)) {
        add_clearing(&self);
    }
    for (unsigned i = 0; i < self.count; i++) {
        memcpy(code->bytes + code->size, self.body[i].words, self.body[i].decoded.size);
        code->size += self.body[i].decoded.size;
    }
    return true;
}

/* ---- States ---- */

/* It is an ordinary number as a single, as two halves, and as the upper word of a double. */
static uint32_t plain_value(qc_random *random) {
    return 0x3c003c00 + ((uint32_t)qc_random_next(random) & 0x87ff87ff);
}

static void fill_words(void *bytes, size_t size, bool wild, qc_random *random) {
    for (size_t at = 0; at < size; at += 4) {
        uint32_t word = wild ? (uint32_t)qc_sample(random, 32) : plain_value(random);
        memcpy((char *)bytes + at, &word, 4);
    }
}

void test_fill_state(test_state *state, uint64_t seed) {
    qc_random random = {seed};
    qc_wave_start(&state->wave, 32);
    fill_words(state->wave.vgpr, sizeof state->wave.vgpr, false, &random);
    fill_words(&state->memory, sizeof state->memory, false, &random);
    state->wave.lds_size = TEST_LDS_SIZE;
    state->wave.scratch_size = TEST_SCRATCH_SIZE;
}

/* Runs, one address, either of those in each piece of the wave, a permutation, or no order. */
static void lay_out_addresses(uint32_t *low, uint32_t *high, qc_random *random) {
    static const uint32_t strides[] = {0, 1, 2, 3, 4, 4, 4, 8, 12, 16, 16};
    static const uint32_t highs[] = {QC_SHARED_APERTURE, QC_PRIVATE_APERTURE, 1};
    uint32_t stride = strides[qc_random_below(random, QC_COUNT(strides))];
    uint32_t start = 4 * qc_random_below(random, 32);
    if (one_in(random, 12))
        start = TEST_LDS_SIZE - start;
    else if (one_in(random, 24))
        start = -start;
    unsigned piece = one_in(random, 3) ? 8U << qc_random_below(random, 2) : QC_MAX_LANES;
    unsigned swap = one_in(random, 6) ? qc_random_below(random, 16) : 0;
    bool scattered = one_in(random, 6);
    uint32_t upper = one_in(random, 6) ? highs[qc_random_below(random, QC_COUNT(highs))] : 0;
    uint32_t between_pieces = 4 * qc_random_below(random, 32);
    for (unsigned lane = 0; lane < QC_MAX_LANES; lane++) {
        low[lane] = start + (lane % piece ^ swap) * stride + lane / piece * between_pieces;
        if (scattered)
            low[lane] = stride * qc_random_below(random, 64);
        high[lane] = upper;
    }
    /* Compilers turn a buffer access off in some lanes with an offset that is out of range. */
    for (unsigned lane = one_in(random, 8) ? qc_random_below(random, 32) : QC_MAX_LANES; lane < QC_MAX_LANES;
         lane++)
        low[lane] = 1U << 31;
    if (one_in(random, 12))
        high[qc_random_below(random, QC_MAX_LANES)] = highs[qc_random_below(random, QC_COUNT(highs))];
}

/* Its first two words also serve as a plain base address. */
static void make_resource(uint32_t *words, qc_random *random) {
    enum { TYPE_BITS = 2, STRIDE_SHIFT = 16, ADDS_LANE = 1 << 23, SWIZZLE_SHIFT = 30, RAW_SHIFT = 28 };
    words[0] = TEST_GLOBAL_SIZE * qc_random_below(random, 8);
    if (one_in(random, 8))
        words[0] =
            TEST_GLOBAL_SIZE * qc_random_below(random, WINDOW_PERIOD + 1) - 4 * qc_random_below(random, 64);
    words[1] = 4 * qc_random_below(random, 5) << STRIDE_SHIFT;
    if (one_in(random, 8))
        words[1] |= qc_random_below(random, 4) << SWIZZLE_SHIFT;
    words[2] = one_in(random, 4) ? qc_random_below(random, 512) : TEST_GLOBAL_SIZE;
    words[3] = (uint32_t)qc_random_next(random) >> TYPE_BITS;
    if (!one_in(random, 8))
        words[3] &= ~(uint32_t)ADDS_LANE;
    if (one_in(random, 2))
        words[3] |= 3U << RAW_SHIFT;
}

static void make_addresses(qc_wave *wave, qc_random *random) {
    for (unsigned i = FIRST_ADDRESS_VGPR; i < FIRST_ADDRESS_VGPR + 2 * ADDRESS_PAIRS; i += 2)
        lay_out_addresses(wave->vgpr[i], wave->vgpr[i + 1], random);
    make_resource(wave->sgpr + RESOURCE, random);
    wave->sgpr[SMALL_OFFSET] = 4 * qc_random_below(random, 16);
    wave->sgpr[QC_SGPR_M0] =
        one_in(random, 2) ? qc_random_below(random, 8) : 4 * qc_random_below(random, 256);
}

static uint64_t random_exec(qc_random *random) {
    switch (qc_random_below(random, 8)) {
    case 0: return 0;
    case 1: return UINT64_C(1) << qc_random_below(random, 32);
    case 4: return 1;
    case 2: return UINT64_MAX << qc_random_below(random, 32);
    case 3: return UINT64_MAX >> qc_random_below(random, 64);
    default: return qc_random_next(random);
    }
}

void test_make_input(const test_code *code, uint64_t address, test_input_kind kind, uint64_t seed,
                     test_state *state) {
    qc_random random = {seed}, layout = {code->layout};
    qc_wave *wave = &state->wave;
    bool wild = kind == TEST_INPUT_WILD;
    fill_words(wave->vgpr, DATA_VGPR_REACH * sizeof wave->vgpr[0], wild, &random);
    fill_words(wave->sgpr, DATA_SGPR_REACH * sizeof wave->sgpr[0], wild, &random);
    fill_words(wave->sgpr + QC_SGPR_VCC, 8, true, &random);
    fill_words(state->memory.global, 1024, wild, &random);
    fill_words(state->memory.lds, 1024, wild, &random);
    make_addresses(wave, wild ? &random : &layout);
    uint64_t exec = UINT64_MAX;
    if (kind == TEST_INPUT_PARTIAL || (wild && one_in(&random, 2)))
        exec = random_exec(&random);
    memcpy(wave->sgpr + QC_SGPR_EXEC, &exec, sizeof exec);
    for (unsigned lane = 0; lane < QC_MAX_LANES; lane++)
        if (!(exec >> lane & 1))
            wave->vgpr[qc_random_below(&random, DATA_REGISTERS)][lane] = rare_value(&random);
    uint64_t target = address + code->loop_end;
    memcpy(wave->sgpr + JUMP_TARGET, &target, sizeof target);
    wave->sgpr[ROUNDS_LEFT] = 2;
    wave->sgpr[NEXT_MODE] = code->mode;
    wave->sgpr[MODE_CHANGE] = code->mode ^ code->other_mode;
    wave->scc = qc_random_below(&random, 2);
    wave->mode = code->mode;
    wave->pc = address;
}

static int find_window(void *context, qc_space space, uint64_t address, qc_window *window) {
    test_memory *memory = context;
    uint64_t number = address / TEST_GLOBAL_SIZE;
    switch (space) {
    case QC_SPACE_GLOBAL:
        *window = (qc_window){number * TEST_GLOBAL_SIZE, TEST_GLOBAL_SIZE, memory->global,
                              number % WINDOW_PERIOD != READ_ONLY_WINDOW};
        return number % WINDOW_PERIOD != ABSENT_WINDOW;
    case QC_SPACE_LDS: *window = (qc_window){0, sizeof memory->lds, memory->lds, true}; break;
    case QC_SPACE_SCRATCH: *window = (qc_window){0, sizeof memory->scratch, memory->scratch, true}; break;
    case QC_SPACE_GDS:
    case QC_SPACE_COUNT: return false;
    }
    return address < window->size;
}

void test_attach_memory(test_state *state) {
    state->wave.host = (qc_host){.find = find_window, .context = &state->memory};
    memset(state->wave.windows, 0, sizeof state->wave.windows);
    state->wave.unaligned_atomics = true; /* or half of the 64-bit ones would end their program */
}

void test_disturb(qc_wave *wave, qc_random *random) {
    for (unsigned i = 0; i < DATA_REGISTERS; i++)
        if (one_in(random, 2))
            wave->vgpr[i][qc_random_below(random, QC_MAX_LANES)] = rare_value(random);
    wave->sgpr[qc_random_below(random, DATA_REGISTERS)] = rare_value(random);
}
