#include "support/visa_reference.h"

#include "support/test.h"

#include <assert.h>
#include <math.h>

#include "base/text.h"
#include "ir/build.h"
#include "isa/pattern.h"
#include "support/alu_real.h"

__extension__ typedef __int128 whole;
__extension__ typedef unsigned __int128 natural;

static const qc_type f16 = {QC_TYPE_FLOAT, 16, 10, 0}, bf16 = {QC_TYPE_FLOAT, 16, 7, 0},
                     f32 = {QC_TYPE_FLOAT, 32, 23, 0}, bf8 = {QC_TYPE_FLOAT, 8, 2, 0},
                     tf32 = {QC_TYPE_FLOAT, 19, 10, 0};

static bool is(const visa_case *c, const char *op) {
    return qc_equal(c->op, op);
}

/* ---- Float formats ---- */

static int bias_of(qc_type type) {
    return (1 << (type.width - type.fraction - 2)) - 1;
}

static uint64_t infinity_of(qc_type type) {
    return qc_mask(type.width - 1U) & ~qc_mask(type.fraction);
}

static double decode(qc_type type, uint64_t bits) {
    assert(type.fraction <= 52 && type.width >= 8 && type.width <= 64);
    uint64_t size = bits & qc_mask(type.width - 1U), fraction = bits & qc_mask(type.fraction);
    int exponent = (int)(size >> type.fraction);
    double value = size == infinity_of(type) ? INFINITY : NAN;
    if (size < infinity_of(type))
        value = ldexp((double)(exponent ? fraction + (1ULL << type.fraction) : fraction),
                      (exponent ? exponent : 1) - bias_of(type) - type.fraction);
    return bits >> (type.width - 1) & 1 ? -value : value;
}

/* It changes x, which is no NaN. */
static uint64_t encode(qc_type type, mpfr_ptr x, mpfr_rnd_t mode) {
    assert(type.fraction <= 52 && type.width >= 8 && type.width <= 64);
    uint64_t sign = mpfr_signbit(x) ? 1ULL << (type.width - 1) : 0,
             size = mpfr_inf_p(x) ? infinity_of(type) : 0;
    if (!mpfr_regular_p(x))
        return sign | size;
    long least = 1 - bias_of(type), exponent = mpfr_get_exp(x) - 1 < least ? least : mpfr_get_exp(x) - 1;
    size = infinity_of(type);
    if (exponent <= bias_of(type)) {
        mpfr_mul_2si(x, x, type.fraction - exponent, MPFR_RNDN);
        mpfr_rint(x, x, mode);
        size = ((uint64_t)(exponent - least) << type.fraction) + (uint64_t)fabs(mpfr_get_d(x, MPFR_RNDN));
    }
    bool stays_finite = mode == MPFR_RNDZ || mode == (sign ? MPFR_RNDU : MPFR_RNDD);
    return sign | (size == infinity_of(type) && stays_finite ? size - 1 : size);
}

static uint64_t encode_double(qc_type type, double value, mpfr_rnd_t mode) {
    MPFR_DECL_INIT(x, 64);
    mpfr_set_d(x, value, MPFR_RNDN);
    return encode(type, x, mode);
}

static double rounded(qc_type type, mpfr_ptr x, mpfr_rnd_t mode) {
    return mpfr_nan_p(x) ? NAN : decode(type, encode(type, x, mode));
}

/* ---- Sources and results ---- */

static mpfr_rnd_t mode_of(const visa_case *c) {
    static const mpfr_rnd_t modes[] = {MPFR_RNDN, MPFR_RNDU, MPFR_RNDD, MPFR_RNDZ};
    return modes[c->rounding];
}

static uint64_t bits_of(const visa_case *c, unsigned source, unsigned channel) {
    const uint32_t *words = c->words[source][channel];
    return ((uint64_t)words[1] << 32 | words[0]) & qc_mask(c->sources[source].width);
}

static whole extended(qc_type type, uint64_t bits) {
    assert(type.width > 0);
    return type.kind == QC_TYPE_SIGNED ? (whole)qc_signed(bits, type.width)
                                       : (whole)(bits & qc_mask(type.width));
}

static whole integer_of(const visa_case *c, unsigned source, unsigned channel) {
    if (!qc_type_is_integer(c->sources[source]))
        return 0;
    whole value = extended(c->sources[source], bits_of(c, source, channel));
    if (c->absolute >> source & 1 && value < 0)
        value = -value;
    if (c->inverted >> source & 1)
        value = ~value;
    return c->negated >> source & 1 ? -value : value;
}

static double real_of(const visa_case *c, unsigned source, unsigned channel) {
    if (!qc_type_is_float(c->sources[source]))
        return 0;
    double value = decode(c->sources[source], bits_of(c, source, channel));
    if (c->absolute >> source & 1)
        value = fabs(value);
    return c->negated >> source & 1 ? -value : value;
}

static whole clamped(qc_type type, whole value) {
    whole most = (whole)qc_mask(type.width - (type.kind == QC_TYPE_SIGNED ? 1U : 0U));
    whole least = type.kind == QC_TYPE_SIGNED ? -most - 1 : 0;
    if (value < least)
        return least;
    return value > most ? most : value;
}

static visa_answer bits_answer(unsigned width, uint64_t bits) {
    return (visa_answer){.value = bits & qc_mask(width), .width = width};
}

static visa_answer real_answer(const visa_case *c, double value, mpfr_rnd_t mode) {
    if (qc_type_is_integer(c->result))
        return bits_answer(
            c->result.width,
            isnan(value) ? 0 : (uint64_t)clamped(c->result, (whole)fmax(-1e30, fmin(value, 1e30))));
    if (c->saturates)
        value = value > 0 ? fmin(value, 1) : 0;
    if (isnan(value))
        return (visa_answer){.width = c->result.width, .is_nan = true};
    return bits_answer(c->result.width,
                       encode_double(c->result, value, qc_type_equal(c->result, bf16) ? MPFR_RNDN : mode));
}

static visa_answer integer_answer(const visa_case *c, whole value) {
    if (qc_type_is_integer(c->result))
        return bits_answer(c->result.width, (uint64_t)(c->saturates ? clamped(c->result, value) : value));
    MPFR_DECL_INIT(x, 128);
    mpfr_set_si_2exp(x, (long)(value >> 32), 32, MPFR_RNDN);
    mpfr_add_ui(x, x, (uint32_t)value, MPFR_RNDN);
    return real_answer(c, rounded(c->result, x, mode_of(c)), mode_of(c));
}

static visa_answer with_flag(visa_answer answer, bool flag) {
    answer.has_flag = true;
    answer.flag = flag;
    return answer;
}

/* `order` is negative, zero or positive, or a NaN. */
static visa_answer comparison(const visa_case *c, double order) {
    static const char *const names[] = {"eq", "ne", "gt", "ge", "lt", "le"};
    const bool holds[] = {order == 0, order != 0, order > 0, order >= 0, order < 0, order <= 0};
    size_t which = 0;
    while (which + 1 < QC_COUNT(names) && !qc_equal(names[which], c->suffix.items[0]))
        which++;
    return bits_answer(c->result.width, holds[which] ? UINT64_MAX : 0);
}

/* ---- Integers ---- */

/* How many bits equal to `bit` there are in a row, from bit `from` in steps of `step`. */
static int run_length(uint32_t x, int from, int step, unsigned bit) {
    int count = 0;
    while (count < 32 && (x >> (from + count * step) & 1) == bit)
        count++;
    return count;
}

/* The instructions that move or count bits. False for any other. */
static bool rearrange(const visa_case *c, const whole *s, whole *value) {
    unsigned width = c->sources[0].width, size = (unsigned)s[0] & 31, offset = (unsigned)s[1] & 31;
    uint32_t x = (uint32_t)s[0];
    uint64_t bits = 0;
    for (unsigned i = 0; i < width; i++) {
        whole bit = 0;
        if (is(c, "BFREV"))
            bit = s[0] >> (31 - i);
        else if (is(c, "ROL") || is(c, "ROR"))
            bit = s[0] >> ((is(c, "ROR") ? i + (unsigned)s[1] : i - (unsigned)s[1]) % width);
        else if (is(c, "BFI"))
            bit = i >= offset && i < offset + size ? s[2] >> (i - offset) : s[3] >> i;
        else if (is(c, "BFE") && i < size)
            bit = s[2] >> (offset + i);
        else if (is(c, "BFE") && size && c->result.kind == QC_TYPE_SIGNED)
            bit = s[2] >> (offset + size - 1);
        bits |= (uint64_t)(bit & 1) << i;
    }
    *value = extended(c->sources[0], bits);
    for (unsigned i = 0; is(c, "BFN") && i < c->result.width; i++)
        *value |= (whole)(c->table >> ((s[0] >> i & 1) + (s[1] >> i & 1) * 2 + (s[2] >> i & 1) * 4) & 1) << i;
    if (is(c, "CBIT"))
        *value = __builtin_popcount(x);
    if (is(c, "LZD") || is(c, "FBH"))
        *value = run_length(x, 31, -1, s[0] < 0);
    if (is(c, "FBL"))
        *value = run_length(x, 0, 1, 0);
    if ((is(c, "FBH") || is(c, "FBL")) && *value == 32)
        *value = -1;
    return qc_pattern_fits("@(BFREV|RO[LR]|BF[IEN]|CBIT|LZD|FB[HL])", c->op);
}

static whole distance(const visa_case *c, unsigned channel) {
    whole difference = integer_of(c, 0, channel) - integer_of(c, 1, channel);
    return difference < 0 ? -difference : difference;
}

static whole dot_of_bytes(const visa_case *c, const whole *s) {
    const qc_type byte = qc_integer_type(c->sources[1].kind, 8);
    whole sum = s[0];
    for (unsigned i = 0; i < 32; i += 8)
        sum += extended(byte, (uint64_t)(s[1] >> i)) * extended(byte, (uint64_t)(s[2] >> i));
    return sum;
}

static whole whole_result(const visa_case *c, const whole *s, unsigned channel) {
    unsigned count = (unsigned)s[1] & (c->result.width == 64 ? 63 : 31);
    whole product = (whole)((natural)s[0] * (natural)s[1]), value;
    const struct {
        const char *op;
        whole value;
    } simple[] = {
        {"ADD", s[0] + s[1]},
        {"ADDR_ADD", s[0] + s[1]},
        {"ADD3", s[0] + s[1] + s[2]},
        {"AVG", (s[0] + s[1] + 1) >> 1},
        {"MUL", product},
        {"MULH", product >> 32},
        {"MAD", (whole)((natural)product + (natural)s[2])},
        {"AND", s[0] & s[1]},
        {"OR", s[0] | s[1]},
        {"XOR", s[0] ^ s[1]},
        {"NOT", ~s[0]},
        {"SHL", (whole)((natural)s[0] << count)},
        {"SHR", s[0] >> count},
        {"ASR", s[0] >> count},
        {"MOV", s[0]},
        {"MOVS", s[0]},
        {"SETP", s[0]},
        {"SEL", s[!(c->predicate >> channel & 1)]},
    };
    for (size_t i = 0; i < QC_COUNT(simple); i++)
        if (is(c, simple[i].op))
            return simple[i].value;
    if (is(c, "MIN_MAX"))
        return s[(s[1] < s[0]) == qc_equal(c->suffix.items[0], "min")];
    if (is(c, "DP4A"))
        return dot_of_bytes(c, s);
    if (!rearrange(c, s, &value))
        fail_msg("there is no reference for %s", c->op);
    return value;
}

static visa_answer of_integers(const visa_case *c, unsigned channel) {
    const whole s[] = {integer_of(c, 0, channel), integer_of(c, 1, channel), integer_of(c, 2, channel),
                       integer_of(c, 3, channel)};
    const whole sum = s[0] + s[1] + s[2];
    if (is(c, "CMP"))
        return comparison(c, (double)(s[0] - s[1]));
    if (is(c, "ADDC") || is(c, "ADD3O"))
        return with_flag(integer_answer(c, sum), clamped(c->result, sum) != sum);
    if (is(c, "SUBB"))
        return with_flag(integer_answer(c, s[0] - s[1]), s[0] < s[1]);
    if (is(c, "MADW"))
        return bits_answer(64, (uint64_t)(s[0] * s[1] + s[2]));
    if (is(c, "DIV") || is(c, "MOD"))
        return s[1] ? integer_answer(c, is(c, "DIV") ? s[0] / s[1] : s[0] % s[1]) : (visa_answer){0};
    if (is(c, "SAD2") || is(c, "SAD2ADD"))
        return channel % 2 ? (visa_answer){0}
                           : integer_answer(c, distance(c, channel) + distance(c, channel + 1) + s[2]);
    if (is(c, "MOV") && c->sources[0].width == 1) {
        uint32_t mask = 0;
        for (unsigned i = 0; i < VISA_CHANNELS; i++)
            mask |= (uint32_t)bits_of(c, 0, i) << i;
        return integer_answer(c, mask);
    }
    return integer_answer(c, whole_result(c, s, channel));
}

/* ---- Floats ---- */

/* How the steps of one instruction are rounded. */
typedef struct {
    qc_type type;
    mpfr_rnd_t mode;
} precision;

typedef int unary_function(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
typedef int binary_function(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

static double unary(precision in, unary_function *function, double a) {
    MPFR_DECL_INIT(x, 160);
    mpfr_set_d(x, a, MPFR_RNDN);
    function(x, x, in.mode);
    return rounded(in.type, x, in.mode);
}

static double binary(precision in, binary_function *function, double a, double b) {
    MPFR_DECL_INIT(x, 160);
    MPFR_DECL_INIT(y, 64);
    mpfr_set_d(x, a, MPFR_RNDN);
    mpfr_set_d(y, b, MPFR_RNDN);
    function(x, x, y, in.mode);
    return rounded(in.type, x, in.mode);
}

static double fused(precision in, double a, double b, double c) {
    MPFR_DECL_INIT(x, ALU_EXACT);
    mpfr_set_d(x, a, MPFR_RNDN);
    mpfr_mul_d(x, x, b, in.mode);
    mpfr_add_d(x, x, c, in.mode);
    return rounded(in.type, x, in.mode);
}

static double extreme(const visa_case *c, double a, double b) {
    if (isnan(a) || isnan(b))
        return isnan(a) ? b : a;
    bool is_less = a < b || (a == b && signbit(a));
    return is_less == qc_equal(c->suffix.items[0], "min") ? a : b;
}

static double sum_of_products(precision in, double a, double b, double c, double d) {
    return binary(in, mpfr_add, binary(in, mpfr_mul, a, b), binary(in, mpfr_mul, c, d));
}

static double real_result(const visa_case *c, precision in, const double *s, unsigned channel) {
    const struct {
        const char *op;
        double value;
    } simple[] = {{"MOV", s[0]},
                  {"SEL", s[!(c->predicate >> channel & 1)]},
                  {"RNDD", floor(s[0])},
                  {"RNDU", ceil(s[0])},
                  {"RNDE", nearbyint(s[0])},
                  {"RNDZ", trunc(s[0])}};
    for (size_t i = 0; i < QC_COUNT(simple); i++)
        if (is(c, simple[i].op))
            return simple[i].value;
    if (is(c, "ADD"))
        return fused(in, s[0], 1, s[1]);
    if (is(c, "MUL") || is(c, "DIVM"))
        return binary(in, is(c, "MUL") ? mpfr_mul : mpfr_div, s[0], s[1]);
    if (is(c, "MAD"))
        return fused(in, s[0], s[1], s[2]);
    if (is(c, "SQRTM"))
        return unary(in, mpfr_sqrt, s[0]);
    if (is(c, "FRC"))
        return fused(in, s[0], 1, -floor(s[0]));
    if (is(c, "LRP"))
        return sum_of_products(in, s[1], s[0], s[2], fused(in, s[0], -1, 1));
    if (is(c, "MIN_MAX"))
        return extreme(c, s[0], s[1]);
    if (!is(c, "PLANE"))
        fail_msg("there is no reference for %s", c->op);
    unsigned u = channel / 8 * 16 + channel % 8;
    double sum =
        sum_of_products(in, real_of(c, 0, 0), real_of(c, 1, u), real_of(c, 0, 1), real_of(c, 1, u + 8));
    return fused(in, sum, 1, real_of(c, 0, 3));
}

/* IEEE 754 keeps the sign of a zero here, and MPFR does not. */
static int inverse_root(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) {
    return mpfr_zero_p(x) ? mpfr_ui_div(result, 1, x, mode) : mpfr_rec_sqrt(result, x, mode);
}

/* The instructions whose rounding the pages leave open. False for any other. */
static bool approximate(const visa_case *c, precision in, const double *s, double *value, unsigned *ulps) {
    static const struct {
        const char *op;
        unary_function *function;
    } functions[] = {{"SIN", mpfr_sin},   {"COS", mpfr_cos},       {"EXP", mpfr_exp2},     {"LOG", mpfr_log2},
                     {"SQRT", mpfr_sqrt}, {"RSQRT", inverse_root}, {"RSQTM", inverse_root}};
    in.mode = MPFR_RNDN;
    *ulps = 1;
    for (size_t i = 0; i < QC_COUNT(functions); i++)
        if (is(c, functions[i].op)) {
            *value = unary(in, functions[i].function, s[0]);
            return true;
        }
    *ulps = is(c, "POW");
    if (is(c, "INV"))
        *value = binary(in, mpfr_div, 1, s[0]);
    else if (is(c, "POW") || is(c, "DIV") || is(c, "INVM"))
        *value = binary(in, is(c, "POW") ? mpfr_pow : mpfr_div, s[0], s[1]);
    else
        return false;
    return true;
}

static visa_answer of_floats(const visa_case *c, unsigned channel) {
    const double s[] = {real_of(c, 0, channel), real_of(c, 1, channel), real_of(c, 2, channel)};
    if (is(c, "CMP"))
        return comparison(c, s[0] == s[1] ? 0 : s[0] - s[1]);
    if (is(c, "PLANE") && channel >= 16)
        return (visa_answer){0};
    bool widens = qc_type_equal(c->sources[0], bf16) || (c->sources[0].width == 16 && c->result.width > 16);
    const precision in = {widens ? f32 : c->sources[0], mode_of(c)};
    double value;
    unsigned ulps;
    if (!approximate(c, in, s, &value, &ulps))
        return real_answer(c, real_result(c, in, s, channel), in.mode);
    visa_answer answer = real_answer(c, value, MPFR_RNDN);
    answer.ulps = ulps + (c->result.width < in.type.width);
    return is(c, "INVM") || is(c, "RSQTM") ? with_flag(answer, value == 0 || !isfinite(value)) : answer;
}

/* ---- Floats that are held in integers ---- */

static visa_answer in_format(const visa_case *c, qc_type format, double value, mpfr_rnd_t mode) {
    if (isnan(value))
        return (visa_answer){.width = c->result.width, .is_nan = true};
    return bits_answer(c->result.width, encode_double(format, value, mode)
                                            << (c->result.width - format.width));
}

static visa_answer reformatted(const visa_case *c, unsigned channel) {
    double value = real_of(c, 0, channel);
    if (c->sources[0].width == 8)
        return in_format(c, f16, decode(bf8, bits_of(c, 0, channel)), MPFR_RNDN);
    if (c->sources[0].width == 16)
        return in_format(c, bf8, value, MPFR_RNDN);
    if (qc_type_is_integer(c->sources[0]))
        return bits_answer(32, bits_of(c, 0, channel));
    return in_format(c, tf32, fabs(value) < 0x1p-126 ? value * 0 : value, MPFR_RNDN);
}

static visa_answer rounded_at_random(const visa_case *c, unsigned channel) {
    const qc_type from = c->sources[0], to = from.width == 16 ? bf8 : f16;
    double value = real_of(c, 0, channel);
    if (!isfinite(value))
        return in_format(c, to, value, MPFR_RNDZ);
    int least = 1 - bias_of(from), exponent = value != 0 && ilogb(value) > least ? ilogb(value) : least;
    uint64_t random = bits_of(c, 1, channel) & qc_mask((unsigned)from.fraction - to.fraction);
    double size = fabs(value) + ldexp((double)random, exponent - from.fraction);
    return in_format(c, to, copysign(size >= 65536 ? INFINITY : size, value), MPFR_RNDZ);
}

/* Element k of some words, in a precision such as "s4" or "bf". */
static double factor(const char *name, const uint32_t *words, unsigned k, unsigned width) {
    uint64_t bits = words[k * width / 32] >> (k * width % 32);
    if (name[1] == 'f')
        return name[0] == 't' ? decode(tf32, bits >> 13) : decode(name[0] == 'h' ? f16 : bf16, bits);
    return (double)extended(qc_integer_type(name[0] == 's' ? QC_TYPE_SIGNED : QC_TYPE_UNSIGNED, width), bits);
}

static unsigned width_of_precision(const char *name) {
    if (name[1] == 'f')
        return name[0] == 't' ? 32 : 16;
    return (unsigned)(name[1] - '0');
}

static visa_answer systolic(const visa_case *c, unsigned channel) {
    unsigned w = width_of_precision(c->suffix.items[0]), a = width_of_precision(c->suffix.items[1]);
    unsigned per_step = w == 8 || a == 8 ? 4 : 8;
    per_step = w > 8 ? 32 / w : per_step;
    uint32_t row[VISA_WORDS];
    for (unsigned i = 0; i < VISA_WORDS; i++)
        row[i] = c->words[2][i][0];
    double sum = w > 8 ? real_of(c, 0, channel) : (double)integer_of(c, 0, channel);
    for (unsigned k = 0; k < 8 * per_step; k++) {
        double x = factor(c->suffix.items[0], c->words[1][channel], k, w),
               y = factor(c->suffix.items[1], row, k, a);
        sum = w > 8 ? fused((precision){f32, MPFR_RNDN}, x, y, sum) : sum + x * y;
    }
    return w > 8 ? real_answer(c, sum, MPFR_RNDN) : integer_answer(c, (whole)sum);
}

visa_answer visa_expected(const visa_case *c, unsigned channel) {
    if (is(c, "FCVT"))
        return reformatted(c, channel);
    if (is(c, "SRND"))
        return rounded_at_random(c, channel);
    if (is(c, "DPAS") || is(c, "DPASW"))
        return systolic(c, channel);
    return qc_type_is_float(c->sources[0]) ? of_floats(c, channel) : of_integers(c, channel);
}
