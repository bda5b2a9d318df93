#include "prove/samples.h"

#include "eval/sample.h"
#include "ir/float_format.h"

enum { MODE_KEEPS_DENORMALS = 0xf0 };

bool qc_holds_values(qc_location location) {
    return location <= QC_AT_D0 || (location >= QC_AT_DATA && qc_is_operand(location));
}

uint32_t qc_sample_buffer_word(const qc_isa *isa, unsigned word) {
    const qc_definition *sample = qc_map_get(&isa->definitions, "SAMPLE_BUFFER");
    if (!sample || sample->value->kind != QC_EXPRESSION_NUMBER)
        return 0;
    word %= (sample->value->number.type.width + 31U) / 32;
    return (uint32_t)(sample->value->number.words[word / 2] >> word % 2 * 32);
}

static uint32_t small_address(qc_random *random, unsigned word) {
    return word % 2 ? 0 : qc_random_below(random, 16) * 4;
}

uint32_t qc_edge_word(const qc_miter *miter, qc_random *random, qc_location location, unsigned word) {
    qc_type type = qc_is_operand(location) ? qc_miter_float_type(miter, location) : (qc_type){0};
    if (location == QC_AT_EXEC && qc_random_below(random, 4))
        return UINT32_MAX;
    if (location == QC_AT_LDS_SIZE || location == QC_AT_SCRATCH_SIZE)
        return qc_locations[location].initial;
    if (location == QC_AT_MODE)
        return qc_random_below(random, 2) ? QC_DEFAULT_MODE : (uint32_t)qc_random_next(random);
    if (type.width == 16 && type.fraction == 10)
        return (uint32_t)(qc_sample_float(random, 16) | qc_sample_float(random, 16) << 16);
    if (type.width >= 32)
        return (uint32_t)(qc_sample_float(random, type.width) >> (type.width == 64 && word % 2 ? 32 : 0));
    /* Most resources are not those of a buffer with room for anything, and then nothing happens. */
    const qc_features *features = &miter->subjects[0]->isa->features;
    if (location == QC_AT_SBASE && word >= features->buffer_size_word && qc_random_below(random, 4)) {
        if (word == features->buffer_size_word)
            return 1U << qc_random_below(random, 16);
        return (uint32_t)qc_random_next(random) >> features->buffer_type_bits % 32;
    }
    /* An access across the end of LDS is an edge, and addresses are sums with small offsets. */
    if (location == QC_AT_VADDR && word == 0 && qc_random_below(random, 8) == 0)
        return qc_locations[QC_AT_LDS_SIZE].initial - qc_random_below(random, 64);
    /* Every format can encode such an offset, so the counterexample is an instruction that exists. */
    if (location == QC_AT_OFFSET && qc_random_below(random, 4) == 0)
        return (uint32_t)qc_sample_integer(random, 11);
    if (location == QC_AT_OFFSET)
        return small_address(random, word);
    /* Small numbers are the only addresses, offsets and register numbers that are in range. */
    bool is_place = location >= QC_AT_VADDR && !qc_holds_values(location);
    return is_place && qc_random_below(random, 4) ? small_address(random, word)
                                                  : (uint32_t)qc_sample(random, 32);
}

/* Zero, one, a quiet or signalling NaN, or a denormal, of either sign. A word of an f64 is its upper one. */
static uint32_t special_float(qc_random *random, unsigned width) {
    const qc_float_format format = qc_float_format_of(width);
    uint64_t unit = (uint64_t)1 << format.fraction_bits, one = (uint64_t)format.bias * unit;
    const uint64_t sizes[] = {0, 0, one, format.infinity + unit / 2, format.infinity + unit / 4, unit / 2};
    uint64_t bits = sizes[qc_random_below(random, QC_COUNT(sizes))];
    bits |= qc_random_below(random, 2) ? format.sign : 0;
    return (uint32_t)(width == 64 ? bits >> 32 : bits);
}

uint32_t qc_special_word(const qc_miter *miter, qc_random *random, qc_location location, unsigned word) {
    qc_type type = qc_is_operand(location) ? qc_miter_float_type(miter, location) : (qc_type){0};
    if (type.width == 16 && type.fraction == 10) {
        uint32_t low = special_float(random, 16);
        return special_float(random, 16) << 16 | low;
    }
    if (location == QC_AT_MODE)
        return qc_random_below(random, 4) ? QC_DEFAULT_MODE & ~(uint32_t)MODE_KEEPS_DENORMALS
                                          : QC_DEFAULT_MODE;
    if (type.width == 64 && word % 2 == 0)
        return 0;
    return type.width >= 32 ? special_float(random, type.width) : qc_edge_word(miter, random, location, word);
}

/* Each half is an f16 of a size from 1 to 4. The word is then also a normal f32, bf16 or top of an f64. */
static uint32_t moderate_floats(qc_random *random) {
    uint32_t bits = (uint32_t)qc_random_next(random);
    return (bits & 0x80008000U) | ((bits & 0x07ff07ffU) + 0x3c003c00U);
}

uint32_t qc_ordinary_word(const qc_miter *miter, qc_random *random, qc_location location, unsigned word) {
    if (qc_holds_values(location) || location == QC_AT_SIMM32)
        return moderate_floats(random);
    if (qc_is_modifier(location))
        return miter->lowered[1]->signature.defaults[location];
    if (location == QC_AT_EXEC)
        return UINT32_MAX;
    if (location == QC_AT_SBASE)
        return qc_sample_buffer_word(miter->subjects[0]->isa, word);
    if (location == QC_AT_VADDR || location == QC_AT_SOFFSET || location == QC_AT_OFFSET ||
        location == QC_AT_M0)
        return small_address(random, word);
    if (location == QC_AT_VCC || location == QC_AT_SCC || location == QC_AT_SIMM16 ||
        location == QC_AT_FORMAT)
        return (uint32_t)qc_random_next(random);
    return qc_locations[location].initial;
}
