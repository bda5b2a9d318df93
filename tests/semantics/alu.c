/* Every ALU instruction of the manuals and the core models against its reference in support/alu.h, on edge
 * and random inputs with random MODE and modifiers. An instruction with one 16-bit source gets every input.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "codegen/jit.h"
#include "eval/interpret.h"
#include "isa/library.h"
#include "lower/lower.h"
#include "support/alu.h"
#include "support/test.h"

/* ALU instructions that have no counterpart in C, or that move data about the machine. Other tests have them.
 */
static const char elsewhere[] =
    "*DOT*|*MFMA*|*WMMA*|*SWMMAC*|*ACCVGPR*|*[FB][PF][468]*|*BF16*|*_SCALE?*_*F*|*_SR_*|*LANE*|*REL*|*SWAP*|*"
    "EXEC*|"
    "*PC_B64|*ETREG*|*BARRIER*|*SENDMSG*|*WAIT*|*BRANCH*|*GPR*|S_CALL*|S_RFE*|S_VERSION|S_SLEEP*|S_SETVSKIP|"
    "S_SUBVECTOR_*|V_INTERP_*|V_SCREEN_*|V_ILLEGAL|V_NOP|V_PIPEFLUSH|V_CLREXCP";
/* The 16-bit instructions that take OPSEL on CDNA. The others, and the legacy forms, clear the high half. */
static const char cdna_halves[] = "@(MAD|FMA|DIV_FIXUP)_*|M??3_*|@(ADD|SUB)_I16|BITOP3_*|ASHR_PK_*";

enum { DESTINATION = 3, FIRST_REGISTER = 8, SPACING = 8, SWEEP = 1 << 16 };

typedef struct {
    const char *title;
    const alu_row *row;
    alu_case start; /* what the name and the ISA decide */
    bool scalar, packed, has_modifiers, has_halves, keeps_half, sweeps;
    unsigned lanes; /* that hold an input */
    qc_interpreter *interpreter;
    qc_kernel *kernel;
    qc_random random;
    qc_wave *wave;
    qc_instruction instruction;
    uint64_t before[QC_MAX_LANES][4], flags_before; /* S0 to S2 and D0; SCC or VCC */
} trial;

/* ---- From a name to a reference ---- */

static alu_type type_in(const char *name, bool last) {
    alu_type found = {0};
    for (const char *at = strchr(name, '_'); at && (last || !found.kind); at = strchr(at + 1, '_'))
        if (strchr("BIUF", at[1]) && at[2] >= '1' && at[2] <= '9')
            found = (alu_type){at[1], (unsigned)strtoul(at + 2, NULL, 10)};
    return found;
}

static alu_type type_of(char letter, const char *name) {
    static const char letters[] = "-hwqsif";
    static const alu_type types[] = {{0, 0},    {'B', 16}, {'B', 32}, {'B', 64},
                                     {'I', 16}, {'I', 32}, {'F', 32}};
    return letter == 'T' || letter == 'R' ? type_in(name, letter == 'T')
                                          : types[strchr(letters, letter) - letters];
}

static const char *without(const char *prefix, const char *name) {
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : name;
}

static const alu_row *find_row(const char *whole, const char *bare) {
    const alu_row *const tables[] = {alu_integer_rows, alu_float_rows};
    for (size_t i = 0; i < QC_COUNT(tables); i++)
        for (const alu_row *row = tables[i]; row->patterns; row++)
            if (alu_fits(row->patterns, without("V_", whole)) || alu_fits(row->patterns, bare))
                return row;
    return NULL;
}

static bool prepare(trial *t, const qc_subject *subject, const char *name) {
    const char *bare = without("PK_", without("DUAL_", without("S_", without("V_", name))));
    t->row = find_row(name, bare);
    if (!t->row)
        return false;
    const char *like = subject->isa->manual->like;
    t->start = (alu_case){.name = bare,
                          .is_rdna4 = alu_fits("rdna4*", like),
                          .is_cdna = alu_fits("cdna*", like),
                          .tie_clears_scc = alu_fits("rdna[23]|cdna2", like),
                          .last_nan_wins = alu_fits("rdna2|cdna[23]", like),
                          .flags = t->row->flags,
                          .result = type_of(t->row->shape[0], bare)};
    for (size_t i = 0; t->row->from[i]; i++)
        t->start.types[i] = type_of(t->row->shape[i + 1], bare);
    t->scalar = alu_fits("S_*|V_S_*", name);
    t->packed = alu_fits("V_PK_*", name) && !(t->row->flags & ALU_MIXED);
    t->has_modifiers = !alu_fits("S_*|V_DUAL_*|V_PK_FMAC_*|*[AM]K_F*", name);
    t->keeps_half = !t->scalar && (!t->start.is_cdna || alu_fits(cdna_halves, bare));
    t->keeps_half &= !(alu_fits("rdna2", like) && alu_named(&t->start, "SAT_PK"));
    t->has_halves = t->has_modifiers && t->keeps_half;
    t->keeps_half &= !alu_named(&t->start, "LEGACY");
    t->sweeps = t->start.types[0].width == 16 && !t->start.types[1].kind;
    return true;
}

/* ---- Inputs ---- */

/* Which of S0, S1, S2 and D0 holds a source, or more than that for a literal. */
static unsigned place_of(const trial *t, unsigned source) {
    static const char places[] = "012dki";
    return (unsigned)(strchr(places, t->row->from[source]) - places);
}

static uint64_t random_bits(qc_random *random, alu_type type, uint64_t previous) {
    if (type.kind == 'F')
        return alu_random_float(random, type.width, previous);
    uint64_t bits = qc_random_next(random), place = (uint64_t)1 << qc_random_below(random, type.width);
    const uint64_t choices[] = {bits % 3 - 1,
                                ((uint64_t)1 << (type.width - 1)) + bits % 3 - 1,
                                place + bits % 3 - 1,
                                bits % place,
                                -(bits % place),
                                bits % 600 - 300,
                                bits & -place,
                                bits & 0x003f0f0f0f3f0f0f,
                                previous,
                                bits,
                                bits,
                                bits};
    return choices[qc_random_below(random, QC_COUNT(choices))] & qc_mask(type.width);
}

static void choose_modifiers(trial *t) {
    const alu_case *c = &t->start;
    qc_instruction *instruction = &t->instruction;
    uint64_t bits =
        t->has_modifiers && qc_random_below(&t->random, 2) && !t->sweeps ? qc_random_next(&t->random) : 0;
    unsigned floats = 0, halves = c->result.width == 16 && !(c->flags & ALU_PAIRS) ? 8 : 0;
    for (unsigned i = 0; t->row->from[i]; i++) {
        floats |= (unsigned)(c->types[i].kind == 'F' || c->flags & ALU_TABLE) << place_of(t, i) & 7U;
        halves |= (unsigned)(c->types[i].width == 16) << place_of(t, i) & 7U;
    }
    bool is_packed_format = t->packed || c->flags & ALU_MIXED, is_float = c->result.kind == 'F';
    instruction->neg = bits & floats & 7;
    instruction->abs = is_packed_format ? 0 : bits >> 3 & floats & 7;
    instruction->neg_hi = is_packed_format ? bits >> 3 & floats & 7 : 0;
    instruction->omod = (is_float || c->flags & ALU_TABLE) && !is_packed_format ? bits >> 6 & 3 : 0;
    instruction->clamp = is_float ? (bits >> 8 & 3) == 3 : c->flags & ALU_SATURATES && bits >> 8 & 1;
    instruction->opsel = (bits >> 10) & (is_packed_format ? 7 : t->has_halves ? halves : 0) & 15;
    instruction->opsel_hi = (bits >> 14 ^ (t->packed ? 7 : 0)) & 7;
}

static uint32_t *register_of(const trial *t, unsigned place, unsigned word, unsigned lane) {
    unsigned number = FIRST_REGISTER + place * SPACING + word;
    bool is_mask = place == DESTINATION && !t->start.result.kind;
    return t->scalar || is_mask ? &t->wave->sgpr[number] : &t->wave->vgpr[number][lane];
}

static uint64_t read_pair(const uint32_t *low, const uint32_t *high) {
    return (uint64_t)*high << 32 | *low;
}

/* The bits beside a narrow source hold another like it, so that reading the wrong ones shows. */
static void choose_sources(trial *t, unsigned lane, unsigned serial) {
    uint64_t *words = t->before[lane], previous = 0;
    words[DESTINATION] = qc_random_next(&t->random);
    for (unsigned i = 0; t->row->from[i]; i++) {
        alu_type type = t->start.types[i];
        uint64_t value = qc_random_next(&t->random);
        previous = i && type.width == t->start.types[i - 1].width ? previous : 0;
        for (unsigned n = t->packed || (type.width == 16 && t->instruction.opsel) ? 2 : 1; n > 0; n--) {
            previous = t->sweeps ? serial % SWEEP : random_bits(&t->random, type, previous);
            value = type.width < 64 ? value << type.width | previous : previous;
        }
        if (place_of(t, i) <= DESTINATION)
            words[place_of(t, i)] = value;
        else if (lane == 0)
            t->instruction.simm16 = (uint16_t)(t->instruction.simm32 = (uint32_t)value);
    }
    for (unsigned place = 0; place <= DESTINATION; place++)
        for (unsigned word = 0; word < 2; word++)
            *register_of(t, place, word, lane) = (uint32_t)(words[place] >> 32 * word);
}

/* ---- What should happen ---- */

static alu_number source_value(const trial *t, const alu_case *c, unsigned source, unsigned element) {
    const qc_instruction *instruction = &t->instruction;
    alu_type type = c->types[source];
    unsigned place = place_of(t, source);
    uint64_t bits = place <= DESTINATION ? t->before[c->lane][place] : instruction->simm32;
    bool second = t->packed && element;
    if (t->row->from[source] == 'i')
        type.width = 16;
    bool high =
        second ? place == DESTINATION || instruction->opsel_hi >> place & 1 : instruction->opsel >> place & 1;
    bits = (high && !(c->flags & ALU_MIXED) ? bits >> type.width : bits) & qc_mask(type.width);
    if (type.kind != 'F' || c->flags & ALU_MIXED)
        return type.kind == 'I' ? (alu_number)qc_signed(bits, type.width) : bits;
    uint64_t sign = (uint64_t)1 << (type.width - 1);
    bits &= instruction->abs >> place & 1 ? ~sign : UINT64_MAX;
    bits ^= (second ? instruction->neg_hi : instruction->neg) >> place & 1 ? sign : 0;
    return c->flags & ALU_RAW ? bits : alu_flush_input(c, bits, type.width);
}

static uint64_t element_result(const trial *t, alu_case *c, unsigned element) {
    for (unsigned i = 0; t->row->from[i]; i++)
        c->in[i] = source_value(t, c, c->flags & ALU_PAIRS ? element : i, element);
    alu_number value = t->row->compute(c);
    if (c->result.kind == 'F')
        return alu_modify_output(c, (uint64_t)value);
    alu_number range = (alu_number)1 << c->result.width, least = c->result.kind == 'I' ? -range / 2 : 0;
    if (c->clamp)
        value = value < least ? least : value >= least + range ? least + range - 1 : value;
    return (uint64_t)value & qc_mask(c->result.width);
}

/* D0 and the register after it. Leaves the flag in the case. */
static uint64_t expected(const trial *t, alu_case *c) {
    uint64_t value = element_result(t, c, 0), old = t->before[c->lane][DESTINATION];
    unsigned width = c->result.width;
    if (t->packed || c->flags & ALU_PAIRS) {
        value |= element_result(t, c, 1) << width;
        width *= 2;
    }
    if (!(c->flags & ALU_FLAG))
        c->flag = c->flags & ALU_NONZERO && t->scalar ? value != 0 : t->flags_before >> c->lane & 1;
    if (width == 16 && (c->opsel & 8 || alu_named(c, "MIXHI")))
        return (old & ~(uint64_t)0xffff0000) | value << 16;
    return (old & ~qc_mask(width == 16 && !t->keeps_half ? 32 : width)) | value;
}

static alu_case case_of(const trial *t, unsigned lane, int64_t leaning) {
    const qc_instruction *instruction = &t->instruction;
    alu_case c = t->start;
    c.mode = t->wave->mode;
    c.omod = c.flags & ALU_PAIRS ? 0 : instruction->omod;
    c.clamp = instruction->clamp;
    c.abs = instruction->abs;
    c.neg = instruction->neg;
    c.neg_hi = instruction->neg_hi;
    c.opsel = instruction->opsel;
    c.opsel_hi = instruction->opsel_hi;
    c.lane = lane;
    c.leaning = leaning;
    c.flag = t->flags_before >> lane & 1;
    return c;
}

/* ---- Running ---- */

static bool flag_after(const trial *t, unsigned lane) {
    const uint32_t *mask = t->start.result.kind           ? &t->wave->sgpr[QC_SGPR_VCC]
                           : alu_named(&t->start, "CMPX") ? &t->wave->sgpr[QC_SGPR_EXEC]
                                                          : register_of(t, DESTINATION, 0, 0);
    return t->scalar ? t->wave->scc : mask[lane / 32] >> lane % 32 & 1;
}

/* The cards' f64 results have 24 good bits, and their f32 sines are up to 10 units from the nearest number.
 */
static bool is_near_enough(const trial *t, unsigned lane, uint64_t found) {
    int64_t most = t->start.result.width == 64 ? 1 << 29 : alu_fits("@(SIN|COS)_F32", t->start.name) ? 10 : 1;
    alu_case unclamped = case_of(t, lane, 0);
    unclamped.clamp = false;
    const int64_t leanings[] = {-1, 1, (int64_t)(found - expected(t, &unclamped)), -most, most};
    for (size_t i = 0; i < QC_COUNT(leanings); i++) {
        alu_case c = case_of(t, lane, leanings[i]);
        if (leanings[i] >= -most && leanings[i] <= most && expected(t, &c) == found)
            return true;
    }
    return false;
}

static bool check_lane(const trial *t, unsigned lane) {
    uint64_t found = read_pair(register_of(t, DESTINATION, 0, lane), register_of(t, DESTINATION, 1, lane));
    alu_case c = case_of(t, lane, 0);
    const uint64_t *in = t->before[lane], wanted = expected(t, &c);
    if ((wanted == found || !c.result.kind) && c.flag == flag_after(t, lane))
        return true;
    if (t->row->flags & ALU_APPROXIMATE && is_near_enough(t, lane, found))
        return true;
    print_error(
        "%s S0=%#" PRIx64 " S1=%#" PRIx64 " S2=%#" PRIx64 " D0=%#" PRIx64
        " SIMM32=%#x MODE=%#x ABS=%u NEG=%u NEG_HI=%u OMOD=%u CLAMP=%u OPSEL=%u OPSEL_HI=%u gives %#" PRIx64
        " and flag %d, not %#" PRIx64 " and %d\n",
        t->title, in[0], in[1], in[2], in[DESTINATION], t->instruction.simm32, c.mode, c.abs, c.neg, c.neg_hi,
        t->instruction.omod, c.clamp, c.opsel, c.opsel_hi, found, flag_after(t, lane), wanted, c.flag);
    return false;
}

static bool check_wave(trial *t, unsigned serial) {
    qc_wave *wave = t->wave;
    uint64_t bits = qc_random_next(&t->random);
    /* A sweep keeps denormals, so that they are among its inputs, and stays in one rounding mode. */
    wave->mode = (uint32_t)bits & 0x8003ff;
    if (t->sweeps)
        wave->mode =
            t->row->flags & ALU_ROUNDS ? (wave->mode & ~15U) | 0xf0 | serial / SWEEP * 5 : wave->mode | 0xf0;
    t->flags_before = qc_random_next(&t->random);
    wave->scc = t->flags_before & 1;
    for (unsigned word = 0; word < 2; word++) {
        wave->sgpr[QC_SGPR_VCC + word] = (uint32_t)(t->flags_before >> 32 * word);
        wave->sgpr[QC_SGPR_EXEC + word] = t->scalar ? 0 : UINT32_MAX;
    }
    choose_modifiers(t);
    for (unsigned lane = 0; lane < t->lanes; lane++)
        choose_sources(t, lane, serial + lane);
    assert_int_equal(t->kernel ? t->kernel(wave, &t->instruction)
                               : qc_interpret(t->interpreter, wave, &t->instruction),
                     QC_DONE);
    for (unsigned lane = 0; lane < t->lanes; lane++)
        if (!check_lane(t, lane))
            return false;
    return true;
}

static bool check_inputs(trial *t, unsigned count) {
    for (unsigned serial = 0; serial < count; serial += t->lanes)
        if (!check_wave(t, serial))
            return false;
    return true;
}

/* The decoder makes constants by an operand's type. */
static bool check_signature(const trial *t, const qc_lowered *lowered) {
    bool is_approximate = alu_fits("*_RADIANS_*|@(EXP|LOG)_LEGACY_*", t->start.name);
    bool right = lowered->support == (is_approximate ? QC_LEVEL_APPROXIMATE : QC_LEVEL_EXACT);
    for (unsigned i = 0; t->row->from[i] && !(t->row->flags & ALU_MIXED); i++) {
        if (place_of(t, i) >= DESTINATION || !lowered->signature.operands[place_of(t, i)].read)
            continue;
        alu_type type = t->start.types[i];
        qc_type element = lowered->signature.operands[place_of(t, i)].element;
        if (type.kind == 'F' || type.width == 16)
            right &= element.width == type.width && (type.kind != 'F' || element.kind == QC_TYPE_FLOAT);
        else if (type.width == 64)
            right &= (element.kind == QC_TYPE_SIGNED) == (type.kind == 'I');
    }
    if (!right)
        print_error("%s has the wrong support or operand types\n", t->title);
    return right;
}

static bool check_subject(trial *t, const qc_subject *subject, qc_jit *jit) {
    qc_arena *arena = qc_arena_new();
    qc_diagnostics diagnostics = {.arena = arena};
    qc_lower_options options = {0};
    qc_fix(&options, QC_AT_EXTENSION, QC_EXTENSION_NONE);
    const qc_lowered *lowered = qc_lower_subject(arena, subject, &options, &diagnostics);
    const qc_program *program = &lowered->program;
    t->lanes = t->scalar ? 1 : program->terms->lanes;
    t->interpreter = qc_interpreter_new(arena, program);
    qc_instruction_init(&t->instruction);
    qc_operand *operands[] = {&t->instruction.s0, &t->instruction.s1, &t->instruction.s2, &t->instruction.d0};
    for (unsigned place = 0; place <= DESTINATION; place++)
        *operands[place] =
            (qc_operand){register_of(t, place, 0, 0) >= t->wave->sgpr ? QC_FILE_SGPR : QC_FILE_VGPR,
                         FIRST_REGISTER + place * SPACING, 0};
    bool sweeps = t->sweeps, rounds = t->start.result.kind == 'F' || t->start.types[0].kind == 'F';
    unsigned count = t->scalar ? 1024 : t->start.result.kind && rounds ? 8192 : 2048;
    t->sweeps = false;
    bool right = check_signature(t, lowered) && check_inputs(t, count);
    t->sweeps = sweeps;
    /* Long runs are for single-source instructions and for those with rare paths, and need native code. */
    if (right && (sweeps || t->row->flags & ALU_APPROXIMATE || alu_fits("DIV_*|*_MIX*", t->start.name))) {
        assert_true(qc_jit_compile(jit, (qc_host_target){0}, &program, 1, &t->kernel, &diagnostics));
        right = check_inputs(t, !sweeps ? SWEEP : t->row->flags & ALU_ROUNDS ? 4 * SWEEP : SWEEP);
    }
    qc_arena_free(arena);
    return right;
}

typedef struct {
    qc_arena *arena;
    qc_diagnostics diagnostics;
    qc_jit *jit;
    qc_wave *wave;
    qc_random random;
    unsigned checked, failed;
} session;

static void check_named(session *s, const qc_subject *subject, const char *name) {
    trial t = {.title = qc_format(s->arena, "%s:%s", subject->isa->name, name),
               .random = {qc_random_next(&s->random)},
               .wave = s->wave};
    bool has_reference = prepare(&t, subject, name);
    if (!has_reference && alu_fits(elsewhere, name))
        return;
    if (!has_reference)
        print_error("%s has no reference\n", t.title);
    s->checked++;
    s->failed += !has_reference || !check_subject(&t, subject, s->jit);
}

static void check_entries(session *s, const qc_isa *isa) {
    for (size_t i = 0; i < isa->manual->entries.count; i++) {
        const qc_entry *entry = &isa->manual->entries.items[i];
        if (alu_fits("SOP[12CK]|VOP*", entry->format) && qc_isa_find(isa, entry->name) == entry)
            check_named(s, qc_subject_of(s->arena, isa, entry), entry->name);
    }
}

/* No corrected reading takes an angle in radians, but the printed ones do. */
static void check_radians(session *s, const qc_isa *isa) {
    const qc_source sine = {.path = "sine", .text = "D0.f32 = sin(S0.f32)"};
    const qc_source cosine = {.path = "cosine", .text = "D0.f32 = cos(S0.f32)"};
    check_named(s, qc_subject_of_source(s->arena, isa, &sine), "V_SIN_RADIANS_F32");
    check_named(s, qc_subject_of_source(s->arena, isa, &cosine), "V_COS_RADIANS_F32");
}

static void check_isa(session *s, const char *name, void (*check)(session *, const qc_isa *)) {
    const qc_isa *isa = qc_isa_open(s->arena, name, NULL, &s->diagnostics);
    assert_non_null(isa);
    s->checked = 0;
    check(s, isa);
    print_message("%s: %u instructions\n", name, s->checked);
    assert_true(s->checked > 0);
}

static void core_models_match_their_references(void **state) {
    session *s = *state;
    qc_strings names = qc_core_names(s->arena);
    for (size_t i = 0; i < names.count; i++)
        check_isa(s, names.items[i], check_entries);
    check_isa(s, names.items[0], check_radians);
    assert_int_equal(s->failed, 0);
}

static void manuals_match_their_references(void **state) {
    static const char *const names[] = {"rdna3", "rdna3.5", "rdna4", "cdna4"};
    session *s = *state;
    for (size_t i = 0; i < QC_COUNT(names); i++)
        if (qc_library_find(s->arena, names[i]))
            check_isa(s, names[i], check_entries);
        else
            print_message("%s is not imported, so its instructions are not checked\n", names[i]);
    if (!s->checked)
        skip();
    assert_int_equal(s->failed, 0);
}

static int begin(void **state) {
    qc_arena *arena = qc_arena_new();
    session *s = QC_NEW(arena, session);
    *s = (session){
        .arena = arena, .diagnostics = {.arena = arena}, .wave = QC_NEW(arena, qc_wave), .random = {1}};
    s->jit = qc_jit_new(&s->diagnostics);
    *state = s;
    return !s->jit;
}

static int end(void **state) {
    session *s = *state;
    qc_jit_free(s->jit);
    qc_arena_free(s->arena);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(core_models_match_their_references, begin, end),
        cmocka_unit_test_setup_teardown(manuals_match_their_references, begin, end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
