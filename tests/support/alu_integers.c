/* The integer and bit instructions in plain C. A result is exact; the caller wraps or saturates it. */
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "support/alu.h"

bool alu_fits(const char *patterns, const char *name) {
    char any[1024];
    snprintf(any, sizeof any, "@(%s)", patterns);
    return fnmatch(any, name, FNM_EXTMATCH) == 0;
}

bool alu_named(const alu_case *c, const char *part) {
    return strstr(c->name, part) != NULL;
}

bool alu_relation(const alu_case *c, int order, bool unordered) {
    enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };
    static const struct {
        const char *name;
        unsigned holds;
    } relations[] = {
        {"F_", 0},
        {"LT_", LESS},
        {"EQ_", EQUAL},
        {"LE_", LESS | EQUAL},
        {"GT_", GREATER},
        {"LG_", LESS | GREATER},
        {"NE_", LESS | GREATER},
        {"GE_", GREATER | EQUAL},
        {"O_", LESS | EQUAL | GREATER},
        {"U_", UNORDERED},
        {"T", LESS | EQUAL | GREATER | UNORDERED},
    };
    const char *name = strchr(c->name, '_') + 1;
    bool negated = name[0] == 'N' && name[2] != '_';
    size_t i = 0;
    while (strncmp(name + negated, relations[i].name, strlen(relations[i].name)) != 0)
        i++;
    unsigned outcome = unordered ? UNORDERED : order < 0 ? LESS : order > 0 ? GREATER : EQUAL;
    return ((relations[i].holds & outcome) != 0) != negated;
}

static alu_number power(alu_number n) {
    return (alu_number)1 << n;
}

static alu_number low(alu_number value, alu_number count) {
    return value & (power(count) - 1);
}

static alu_number field(alu_number value, unsigned index, unsigned width) {
    return low(value >> (index * width), width);
}

static alu_number extended(alu_number value, alu_number count) {
    return count && (value >> (count - 1) & 1) ? low(value, count) - power(count) : low(value, count);
}

static alu_number least(alu_number a, alu_number b) {
    return a < b ? a : b;
}

static alu_number most(alu_number a, alu_number b) {
    return a > b ? a : b;
}

static alu_number distance(alu_number a, alu_number b) {
    return most(a, b) - least(a, b);
}

static alu_number count(const alu_case *c, unsigned index) {
    return c->in[index] & (c->result.width - 1);
}

/* Sets the flag if the result's type cannot hold a value. */
static alu_number overflowing(alu_case *c, alu_number value) {
    c->flag = value != (c->result.kind == 'I' ? extended : low)(value, c->result.width);
    return value;
}

static alu_number flagged(alu_case *c, bool flag, alu_number value) {
    c->flag = flag;
    return value;
}

#define A (c->in[0])
#define B (c->in[1])
#define C (c->in[2])
#define REFERENCE(name, value)                                                                               \
    static alu_number name(alu_case *c) {                                                                    \
        return value;                                                                                        \
    }

REFERENCE(move, A)
REFERENCE(choose, c->flag ? A : B)
REFERENCE(add, overflowing(c, A + B + C))
REFERENCE(subtract, overflowing(c, A - B))
REFERENCE(add_carry, overflowing(c, A + B + c->flag))
REFERENCE(subtract_borrow, overflowing(c, A - B - c->flag))
REFERENCE(multiply_wrapping, (uint64_t)A *(uint64_t)B)
REFERENCE(multiply_add, flagged(c, (A * B + C) >> 64 & 1, A *B + C))
REFERENCE(multiply_high, (A * B) >> 32)
REFERENCE(absolute_difference, distance(extended(A - B, 32), 0))
REFERENCE(minimum, flagged(c, A < B, least(A, B)))
/* The editions disagree on which operand a tie selects, and no measurement settles it. */
REFERENCE(maximum, flagged(c, c->tie_clears_scc ? A > B : A >= B, most(A, B)))
REFERENCE(minimum3, least(least(A, B), C))
REFERENCE(maximum3, most(most(A, B), C))
REFERENCE(median, A + B + C - minimum3(c) - maximum3(c))
REFERENCE(min_then_max, most(least(A, B), C))
REFERENCE(max_then_min, least(most(A, B), C))
REFERENCE(compare, flagged(c, alu_relation(c, (A > B) - (A < B), false), 0))
REFERENCE(and_or, (A & B) | C)
REFERENCE(or3, A | B | C)
REFERENCE(xor3, A ^ B ^ C)
REFERENCE(nand, ~(A &B))
REFERENCE(nor, ~(A | B))
REFERENCE(xnor, ~(A ^ B))
REFERENCE(and_not, (A & ~B))
REFERENCE(or_not, A | ~B)
REFERENCE(xor_add, (A ^ B) + C)
REFERENCE(insert_bits, (A & B) | (~A & C))
REFERENCE(shift_or, (A * power(count(c, 1))) | C)
REFERENCE(shift_add, (A * power(count(c, 1))) + C)
REFERENCE(short_shift_add, (A * power((B & 7) > 4 ? 0 : B & 7)) + C)
REFERENCE(fixed_shift_add, overflowing(c, (A << (c->name[4] - '0')) + B))
REFERENCE(add_shift, (A + B) << count(c, 2))
REFERENCE(shift_right, A >> count(c, 1))
REFERENCE(align_bits, (A << 32 | B) >> (C & 31))
REFERENCE(align_bytes, (A << 32 | B) >> (C & 3) * 8)
REFERENCE(make_mask, (power(count(c, 0)) - 1) * power(count(c, 1)))
REFERENCE(set_bit, B | power(count(c, 0)))
REFERENCE(clear_bit, (B & ~power(count(c, 0))))
REFERENCE(test_bit, flagged(c, (A >> (B & (c->types[0].width - 1)) & 1) == c->name[6] - '0', 0))
REFERENCE(count_ones, __builtin_popcountll((uint64_t)A) + B)
REFERENCE(count_zeros, c->types[0].width - count_ones(c))
REFERENCE(count_low_lanes, __builtin_popcountll((uint64_t)low(A, c->lane)) + B)
REFERENCE(count_high_lanes, __builtin_popcountll((uint64_t)low(A << 32, c->lane)) + B)
REFERENCE(first_one, __builtin_ffsll((long long)A) - 1)
REFERENCE(first_zero, __builtin_ffsll((long long)low(~A, c->types[0].width)) - 1)
/* Of a signed operand, the bits that equal its sign. */
REFERENCE(leading, A && ~A ? __builtin_clzll((uint64_t)(A < 0 ? ~A : A)) - 64 + (int)c->types[0].width : -1)
REFERENCE(pack, field(B, c->name[6] == 'H', 16) << 16 | field(A, c->name[5] == 'H', 16))
REFERENCE(next_random, A << 1 ^ (A >> 31 ? 197 : 0))
REFERENCE(move_words, field(B, c->opsel >> 1 & 1, 32) << 32 | field(A, c->opsel & 1, 32))

static alu_number limited(alu_number value, char kind, unsigned width) {
    alu_number bottom = kind == 'I' ? -power(width - 1) : 0;
    return low(least(most(value, bottom), bottom + power(width) - 1), width);
}

REFERENCE(narrow, limited(A, c->result.kind, 16))
REFERENCE(narrow_halves, limited(extended(A >> 16, 16), 'U', 8) << 8 | limited(extended(A, 16), 'U', 8))
REFERENCE(shift_narrow, limited(B >> (C & 31), c->name[8], 8) << 8 | limited(A >> (C & 31), c->name[8], 8))

static alu_number extract_field(const alu_case *c, alu_number width) {
    return (c->result.kind == 'I' ? extended : low)(A >> count(c, 1), least(width, c->result.width));
}

REFERENCE(extract, extract_field(c, C & 31))
REFERENCE(extract_packed, extract_field(c, B >> 16 & 127))

/* Builds a result bit by bit. */
static alu_number each_bit(const alu_case *c, bool (*bit)(const alu_case *c, unsigned i)) {
    alu_number result = 0;
    for (unsigned i = 0; i < c->result.width; i++)
        result |= (alu_number)bit(c, i) << i;
    return result;
}

#define BITWISE(name, bit)                                                                                   \
    static bool name##_bit(const alu_case *c, unsigned i) {                                                  \
        return bit;                                                                                          \
    }                                                                                                        \
    REFERENCE(name, each_bit(c, name##_bit))

BITWISE(reverse, field(A, c->result.width - 1 - i, 1))
BITWISE(replicate, field(A, i / 2, 1))
BITWISE(quad_mask, i < 16 && field(A, i, 4))
BITWISE(whole_quads, field(A, i / 4, 4))
BITWISE(by_table,
        (c->omod << 6 | c->abs << 3 | c->neg) >> (field(A, i, 1) * 4 + field(B, i, 1) * 2 + field(C, i, 1)) &
            1)

static alu_number differences(const alu_case *c, alu_number from, unsigned width) {
    bool skips_zeros = c->name[0] == 'M';
    alu_number sum = 0;
    for (unsigned i = 0; i < 32 / width; i++)
        sum += skips_zeros && !field(B, i, width) ? 0 : distance(field(from, i, width), field(B, i, width));
    return sum;
}

REFERENCE(sum_differences, differences(c, A, alu_named(c, "U8") ? 8 : alu_named(c, "U16") ? 16 : 32) + C)
REFERENCE(sum_differences_high, (differences(c, A, 8) << 16) + C)

/* Of four sums of 32 bits, only the first two. */
static alu_number sliding_differences(alu_case *c) {
    unsigned width = alu_named(c, "_PK_") ? 16 : 32;
    alu_number result = 0;
    for (unsigned i = 0; i < 64 / width; i++) {
        alu_number sum = differences(c, A >> 8 * i, 8) + field(C, i, width);
        result |= (c->clamp ? limited(sum, 'U', width) : low(sum, width)) << i * width;
    }
    return result;
}

static alu_number average_bytes(alu_case *c) {
    alu_number result = 0;
    for (unsigned i = 0; i < 4; i++)
        result |= (field(A, i, 8) + field(B, i, 8) + field(C, i, 8) % 2) / 2 << 8 * i;
    return result;
}

static alu_number permute(alu_case *c) {
    alu_number result = 0, bytes = A << 32 | B;
    for (unsigned i = 0; i < 4; i++) {
        unsigned choice = (unsigned)field(C, i, 8);
        bool fills = choice > 12 || (choice >= 8 && choice < 12 && field(bytes, choice - 8, 16) >= 0x8000);
        result |= (choice < 8 ? field(bytes, choice, 8) : fills ? 255 : 0) << 8 * i;
    }
    return result;
}

const alu_row alu_integer_rows[] = {
    {"PK_MOV_B32", move_words, "qqq", "01", ALU_MIXED},
    {"MOV_B??|SEXT_*|CVT_[IU]32_[IU]16", move, "RT", "0", 0},
    {"MOVK_I32", move, "TT", "i", 0},
    {"CMOV_B??", choose, "TTT", "0d", 0},
    {"CMOVK_I32", choose, "TTT", "id", 0},
    {"CSELECT_B??", choose, "TTT", "01", 0},
    {"CNDMASK_B??", choose, "TTT", "10", 0},
    {"ADD_CO_CI_U32|ADDC_?(CO_)U32", add_carry, "TTT", "01", ALU_FLAG | ALU_SATURATES},
    {"SUB_CO_CI_U32|SUBB_?(CO_)U32", subtract_borrow, "TTT", "01", ALU_FLAG | ALU_SATURATES},
    {"SUBREV_CO_CI_U32|SUBBREV_CO_U32", subtract_borrow, "TTT", "10", ALU_FLAG | ALU_SATURATES},
    {"ADD_CO_[IU]32|S_ADD_[IU]32", add, "TTT", "01", ALU_FLAG | ALU_SATURATES},
    {"SUB_CO_[IU]32|S_SUB_[IU]32", subtract, "TTT", "01", ALU_FLAG | ALU_SATURATES},
    {"SUBREV_CO_U32", subtract, "TTT", "10", ALU_FLAG | ALU_SATURATES},
    {"ADD_?(NC_)[IU]??", add, "TTT", "01", ALU_SATURATES},
    {"SUB_?(NC_)[IU]??", subtract, "TTT", "01", ALU_SATURATES},
    {"SUBREV_?(NC_)U??", subtract, "TTT", "10", ALU_SATURATES},
    {"ADD3_U32", add, "TTTT", "012", 0},
    {"ADDK_?(CO_)I32", add, "TTT", "di", ALU_FLAG},
    {"MULK_I32", multiply_wrapping, "TTT", "di", 0},
    {"MUL_I32|MUL_U64|MUL_LO_U32", multiply_wrapping, "TTT", "01", 0},
    {"MUL_LO_U16|MUL_[IU]32_[IU]24", multiply_add, "RTT", "01", ALU_SATURATES},
    {"MUL_HI_*", multiply_high, "RTT", "01", 0},
    {"MAD_?(CO_)[IU]64_*", multiply_add, "RTTR", "012", ALU_FLAG | ALU_SATURATES},
    {"MAD_?(LEGACY_)[IU][13]*", multiply_add, "RTTR", "012", ALU_SATURATES},
    {"ABS_I32", absolute_difference, "TT", "0", ALU_NONZERO},
    {"ABSDIFF_I32", absolute_difference, "TTT", "01", ALU_NONZERO},
    {"S_MIN_[IU]32", minimum, "TTT", "01", ALU_FLAG},
    {"S_MAX_[IU]32", maximum, "TTT", "01", ALU_FLAG},
    {"MIN_[IU]??", minimum, "TTT", "01", 0},
    {"MAX_[IU]??", maximum, "TTT", "01", 0},
    {"MIN3_[IU]??", minimum3, "TTTT", "012", 0},
    {"MAX3_[IU]??", maximum3, "TTTT", "012", 0},
    {"MED3_[IU]??", median, "TTTT", "012", 0},
    {"MINMAX_[IU]32", min_then_max, "TTTT", "012", 0},
    {"MAXMIN_[IU]32", max_then_min, "TTTT", "012", 0},
    {"CMP?(X)_*_[IU]??", compare, "-TT", "01", ALU_FLAG},
    {"CMPK_*", compare, "-TT", "0i", ALU_FLAG},
    {"AND_B??", and_or, "TTT", "01", ALU_NONZERO},
    {"OR_B??", or3, "TTT", "01", ALU_NONZERO},
    {"XOR_B??", xor3, "TTT", "01", ALU_NONZERO},
    {"NOT_B??", nor, "TT", "0", ALU_NONZERO},
    {"NAND_B??", nand, "TTT", "01", ALU_NONZERO},
    {"NOR_B??", nor, "TTT", "01", ALU_NONZERO},
    {"XNOR_B??", xnor, "TTT", "01", ALU_NONZERO},
    {"AND@(_NOT1|N2)_B??", and_not, "TTT", "01", ALU_NONZERO},
    {"OR@(_NOT1|N2)_B??", or_not, "TTT", "01", ALU_NONZERO},
    {"AND_OR_B32", and_or, "TTTT", "012", 0},
    {"OR3_B32", or3, "TTTT", "012", 0},
    {"XOR3_B32", xor3, "TTTT", "012", 0},
    {"XAD_U32", xor_add, "TTTT", "012", 0},
    {"BFI_B32", insert_bits, "TTTT", "012", 0},
    {"BITOP3_*", by_table, "TTTT", "012", ALU_TABLE},
    {"LSHL_B??", shift_or, "TTw", "01", ALU_NONZERO},
    {"LSHR_B??|ASHR_I??", shift_right, "TTw", "01", ALU_NONZERO},
    {"LSHLREV_B16", shift_or, "TTh", "10", 0},
    {"LSHRREV_B16|ASHRREV_I16", shift_right, "TTh", "10", 0},
    {"LSHLREV_*", shift_or, "TTw", "10", 0},
    {"LSHRREV_*|ASHRREV_*", shift_right, "TTw", "10", 0},
    {"LSHL_OR_B32", shift_or, "TTTT", "012", 0},
    {"LSHL_ADD_U32", shift_add, "TTTT", "012", 0},
    {"LSHL_ADD_U64", short_shift_add, "TTwT", "012", 0},
    {"LSHL?_ADD_U32", fixed_shift_add, "TTT", "01", ALU_FLAG},
    {"ADD_LSHL_U32", add_shift, "TTTT", "012", 0},
    {"ALIGNBIT_B32", align_bits, "TTTh", "012", 0},
    {"ALIGNBYTE_B32", align_bytes, "TTTh", "012", 0},
    {"S_BFE_*", extract_packed, "TTw", "01", ALU_NONZERO},
    {"BFE_*", extract, "TTww", "012", 0},
    {"BFM_*", make_mask, "Tww", "01", 0},
    {"BITSET1_*", set_bit, "TwT", "0d", 0},
    {"BITSET0_*", clear_bit, "TwT", "0d", 0},
    {"BITCMP?_*", test_bit, "-Tw", "01", ALU_FLAG},
    {"BCNT1_*", count_ones, "RT", "0", ALU_NONZERO},
    {"BCNT0_*", count_zeros, "RT", "0", ALU_NONZERO},
    {"BCNT_U32_B32", count_ones, "RTR", "01", 0},
    {"MBCNT_LO_*", count_low_lanes, "RTR", "01", 0},
    {"MBCNT_HI_*", count_high_lanes, "RTR", "01", 0},
    {"CTZ_*|FF1_*|FFBL_*", first_one, "wT", "0", 0},
    {"FF0_*", first_zero, "wT", "0", 0},
    {"CL[ZS]_*|FLBIT_*|FFBH_*", leading, "wT", "0", 0},
    {"B?(F)REV_*", reverse, "TT", "0", 0},
    {"BITREPLICATE_*", replicate, "RT", "0", 0},
    {"QUADMASK_*", quad_mask, "TT", "0", ALU_NONZERO},
    {"WQM_*", whole_quads, "TT", "0", ALU_NONZERO},
    {"PACK_??_B32_B16", pack, "www", "01", 0},
    {"CVT_PK_[IU]16_[IU]32", narrow, "RTT", "01", ALU_PAIRS},
    {"SAT_PK_U8_I16", narrow_halves, "hw", "0", 0},
    {"ASHR_PK_*", shift_narrow, "hiiw", "012", 0},
    {"SAD_HI_U8", sum_differences_high, "wwww", "012", ALU_SATURATES},
    {"?(M)SAD_*", sum_differences, "wwww", "012", ALU_SATURATES},
    {"?(M)QSAD_*", sliding_differences, "qqwq", "012", ALU_SATURATES},
    {"LERP_U8", average_bytes, "wwww", "012", 0},
    {"PERM_B32", permute, "wwww", "012", 0},
    {"PRNG_B32", next_random, "ww", "0", 0},
    {0},
};
