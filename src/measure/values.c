/* The values that a question's row leaves to chance. */
#include <string.h>

#include "eval/number.h"
#include "eval/sample.h"
#include "measure/plan.h"

typedef struct {
    unsigned width, fraction; /* `fraction` is 0 for anything but a float */
} element;

static uint64_t any_value(qc_random *random, element of) {
    if (of.fraction >= 10)
        return qc_sample_float(random, of.width);
    return of.width == 32 ? qc_sample(random, of.width) : qc_sample_integer(random, of.width);
}

/* From 1/4 to 4, of either sign. In plain bits, each byte is such a number as an 8-bit float. */
static uint64_t near_one(qc_random *random, element of) {
    uint64_t bits = qc_random_next(random);
    if (!of.fraction)
        return (bits & 0x8f8f8f8f8f8f8f8fU) | 0x3030303030303030U;
    uint64_t exponent = qc_mask(of.width - of.fraction - 2) - 2 + qc_random_below(random, 4);
    return (bits & ~qc_mask(of.width - 1)) | exponent << of.fraction | (bits & qc_mask(of.fraction));
}

static uint64_t denormal(qc_random *random, element of) {
    uint64_t bits = qc_random_next(random);
    return (bits & ~qc_mask(of.width - 1)) | (bits & qc_mask(of.fraction ? of.fraction : 2)) | 1;
}

/* With a payload that tells it from the others. Plain bits are a NaN as f32, and as two f16 or bf16. */
static uint64_t some_nan(qc_random *random, element of) {
    if (!of.fraction)
        return qc_random_next(random) | 0x7f817f817f817f81U | 0x7c007c007c007c00U;
    return denormal(random, of) | (qc_mask(of.width - 1) & ~qc_mask(of.fraction));
}

static element element_of(const qc_state_value *like) {
    if (qc_type_is_float(like->type) && like->type.width >= 16)
        return (element){like->type.width, like->type.fraction};
    return (element){like->width < 32 ? like->width : 32, 0};
}

const char *qc_generate_value(qc_arena *arena, qc_random *random, const char *word,
                              const qc_state_value *like, unsigned number) {
    static const struct {
        const char *word;
        uint64_t (*make)(qc_random *random, element of);
    } kinds[] = {{"?", any_value}, {"?one", near_one}, {"?denormal", denormal}, {"?nan", some_nan}};
    qc_number_bits bits = {0};
    uint64_t step;
    if (qc_starts_with(word, "?step") &&
        qc_read_whole_number(word + strlen("?step"), 0, QC_PROBED_BYTES, &step)) {
        bits.words[0] = (uint32_t)step * number;
        return qc_number_hex(arena, &bits, like->width);
    }
    size_t kind = 0;
    while (kind < QC_COUNT(kinds) && !qc_equal(kinds[kind].word, word))
        kind++;
    if (kind == QC_COUNT(kinds))
        return NULL;
    const element of = element_of(like);
    for (unsigned low = 0; low + of.width <= like->width; low += of.width) {
        uint64_t value = kinds[kind].make(random, of) & qc_mask(of.width);
        bits.words[low / 32] |= (uint32_t)(value << low % 32);
        if (of.width == 64)
            bits.words[low / 32 + 1] = (uint32_t)(value >> 32);
    }
    return qc_number_hex(arena, &bits, like->width);
}
