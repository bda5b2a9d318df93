#include "support/random_code.h"

#include <assert.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "support/random_layout.h"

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
enum { LONGEST_BODY = 96, LONG_RUN = 26 /* instructions */ };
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

enum { HALF = 256 + FIRST_INLINE_FLOAT, ONE = HALF + 2, NEGATED = 512 };

/* A source is a VGPR, or HALF or ONE. The first may be NEGATED. */
static void add_float(draft *self, const char *stem, unsigned width, unsigned destination, unsigned a,
                      unsigned b, unsigned c) {
    char name[32];
    snprintf(name, sizeof name, "V_%s_F%u", stem, width);
    test_encoding *added = add_named(self, name);
    const unsigned sources[] = {a % NEGATED, b, c};
    test_set_operand(added, 0, QC_AT_D0, QC_FILE_VGPR, destination);
    for (unsigned i = 0; i < QC_COUNT(sources); i++)
        if (added->decoded.parts[0].words[QC_AT_S0 + i])
            test_set_operand(added, 0, QC_AT_S0 + i, sources[i] < HALF ? QC_FILE_VGPR : QC_FILE_CONSTANT,
                             sources[i] % 256);
    if (a >= NEGATED)
        test_set_field(added, QC_AT_NEG, 1);
}

/* A division or a root as compilers make it, from an estimate. */
static void add_refinement(draft *self) {
    enum { X = 0, RESULT = 2, DIVIDEND = 4, INVERSE = 8, ERROR = 10, SQUARE = 12 };
    unsigned kind = qc_random_below(&self->random, 3), width = kind ? 64 : 32;
    if (kind == 2) {
        add_float(self, "MUL", width, SQUARE, X, X, 0);
        add_float(self, "RSQ", width, INVERSE, SQUARE, 0, 0);
        add_float(self, "MUL", width, RESULT, SQUARE, INVERSE, 0);
        add_float(self, "MUL", width, INVERSE, HALF, INVERSE, 0);
        add_float(self, "FMA", width, ERROR, NEGATED + INVERSE, RESULT, HALF);
        add_float(self, "FMA", width, RESULT, RESULT, ERROR, RESULT);
        add_float(self, "FMA", width, INVERSE, INVERSE, ERROR, INVERSE);
    } else {
        add_float(self, "RCP", width, INVERSE, X, 0, 0);
        for (unsigned i = 0; i < width / 32; i++) {
            add_float(self, "FMA", width, ERROR, NEGATED + X, INVERSE, ONE);
            add_float(self, "FMA", width, INVERSE, INVERSE, ERROR, INVERSE);
        }
        add_float(self, "MUL", width, RESULT, DIVIDEND, INVERSE, 0);
    }
    for (unsigned i = 0; i < (kind == 1 ? 1U : 2U); i++) {
        add_float(self, "FMA", width, ERROR, NEGATED + (kind == 2 ? RESULT : X), RESULT,
                  kind == 2 ? SQUARE : DIVIDEND);
        add_float(self, "FMA", width, RESULT, ERROR, INVERSE, RESULT);
    }
}

/* Integer arithmetic on registers that hold addresses, which often have a shape, and then an access. */
static void add_address_arithmetic(draft *self) {
    static const char *const names[] = {
        "V_@(ADD|SUB|SUBREV)@(_CO|_NC|C_CO|B_CO|_CO_CI)_U32", "V_@(LSHLREV|LSHRREV|AND|OR)_B32",
        "V_@(LSHL_OR_B32|LSHL_ADD_U32|BFE_U32|ASHRREV_I32|LSHLREV_B64)",
        "V_@(MUL_U32_U24|MUL_LO_U32|MAD?(_CO)_[IU]64_[IU]32)", "V_CMP_@(LT|GT)_[IU]@(32|64)"};
    qc_random *random = &self->random;
    unsigned last = address_vgpr(random);
    for (unsigned i = 2 + qc_random_below(random, 4); i > 0; i--) {
        test_encoding *added = add_plain(self, names[qc_random_below(random, QC_COUNT(names))]);
        unsigned small =
            one_in(random, 2) ? CODE_OF_ONE + qc_random_below(random, 8) : random_constant(random);
        if (one_in(random, 4))
            test_set_operand(added, 0, QC_AT_S0, QC_FILE_VGPR, address_vgpr(random));
        else if (one_in(random, 4) || !test_set_operand(added, 0, QC_AT_S0, QC_FILE_CONSTANT, small))
            test_set_operand(added, 0, QC_AT_S0, QC_FILE_SGPR, SMALL_OFFSET);
        test_set_operand(added, 0, QC_AT_S1, QC_FILE_VGPR, last);
        test_set_operand(added, 0, QC_AT_S2, QC_FILE_VGPR, address_vgpr(random));
        if (test_set_operand(added, 0, QC_AT_D0, QC_FILE_VGPR, COMPUTED_ADDRESS))
            last = COMPUTED_ADDRESS;
    }
    test_encoding *access = add_plain(self, "GLOBAL_@(LOAD|STORE)_@(B32|DWORD|B64|DWORDX2)");
    test_set_operand(access, 0, QC_AT_VADDR, QC_FILE_VGPR, last);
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
    if (one_in(random, 3))
        add_refinement(self);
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
    else if (one_in(random, 3))
        add_address_arithmetic(&self);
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
