/* @code FIRST[:LAST] KIND [NUMBER...]. The ISA's M0_CODE and NULL_CODE come last, and a code that nothing
 * names is reserved. */
#include "asm/sources.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"

#define APERTURE(upper, lower) ((uint64_t)(upper) << 32 | (lower))

static const struct {
    const char *name;
    qc_source_kind kind;
    uint64_t value;
    size_t numbers;
} kinds[] = {
    {"register", QC_SOURCE_SGPR, 0, 0},
    {"integers", QC_SOURCE_INTEGER, 0, 2},
    {"float", QC_SOURCE_FLOAT, 0, 4},
    {"literal", QC_SOURCE_LITERAL, 0, 0},
    {"reserved", QC_SOURCE_RESERVED, 0, 0},
    {"vccz", QC_SOURCE_CONDITION, QC_CONDITION_VCCZ, 0},
    {"execz", QC_SOURCE_CONDITION, QC_CONDITION_EXECZ, 0},
    {"scc", QC_SOURCE_CONDITION, QC_CONDITION_SCC, 0},
    {"shared-base", QC_SOURCE_ADDRESS, APERTURE(QC_SHARED_APERTURE, 0), 0},
    {"shared-limit", QC_SOURCE_ADDRESS, APERTURE(QC_SHARED_APERTURE, UINT32_MAX), 0},
    {"private-base", QC_SOURCE_ADDRESS, APERTURE(QC_PRIVATE_APERTURE, 0), 0},
    {"private-limit", QC_SOURCE_ADDRESS, APERTURE(QC_PRIVATE_APERTURE, UINT32_MAX), 0},
};

static int by_place(const void *a, const void *b) {
    const qc_section *first = *(const qc_section *const *)a, *second = *(const qc_section *const *)b;
    int order = first->from_user - second->from_user;
    order = order ? order : strcmp(first->source.path, second->source.path);
    return order ? order : (int)first->source.first_line - (int)second->source.first_line;
}

qc_sections qc_encoding_sections(qc_arena *arena, const qc_isa *isa) {
    qc_sections sections = {0};
    for (size_t i = 0; i < isa->sections.count; i++)
        if (isa->sections.items[i]->kind == QC_SECTION_ENCODING)
            QC_PUSH(arena, &sections, isa->sections.items[i]);
    if (sections.count)
        qsort((void *)sections.items, sections.count, sizeof *sections.items, by_place);
    return sections;
}

static bool read_codes(const char *text, unsigned *first, unsigned *last) {
    if (!qc_take_decimal(&text, QC_CODE_VGPR - 1, first))
        return false;
    *last = *first;
    if (*text != ':')
        return !*text;
    text++;
    return qc_take_decimal(&text, QC_CODE_VGPR - 1, last) && !*text && *first <= *last;
}

static bool read_signed(const char *text, int64_t *number) {
    uint64_t magnitude;
    bool is_negative = *text == '-';
    if (!qc_read_whole_number(text + is_negative, 0, INT32_MAX, &magnitude))
        return false;
    *number = is_negative ? -(int64_t)magnitude : (int64_t)magnitude;
    return true;
}

/* The numbers are the values of the first code and of the last. */
static bool count_integers(const char *const *numbers, qc_source_code *codes, unsigned count) {
    int64_t from, to;
    if (!read_signed(numbers[0], &from) || !read_signed(numbers[1], &to) || llabs(to - from) != count - 1)
        return false;
    for (unsigned i = 0; i < count; i++)
        codes[i].value = (uint64_t)(to < from ? from - i : from + i);
    return true;
}

/* The numbers are the bits of an f16, a bf16, an f32 and an f64. */
static bool read_float(const char *const *numbers, qc_source_code *code) {
    static const uint64_t limits[] = {UINT16_MAX, UINT16_MAX, UINT32_MAX, UINT64_MAX};
    uint64_t bits[QC_COUNT(limits)];
    for (size_t i = 0; i < QC_COUNT(limits); i++)
        if (!qc_read_whole_number(numbers[i], 0, limits[i], &bits[i]))
            return false;
    *code =
        (qc_source_code){bits[3], QC_SOURCE_FLOAT, (uint32_t)bits[0], (uint32_t)bits[1], (uint32_t)bits[2]};
    return true;
}

static bool read_line(const qc_strings *words, qc_source_code *codes) {
    unsigned first, last;
    if (words->count < 2 || !read_codes(words->items[0], &first, &last))
        return false;
    size_t kind = 0;
    while (kind < QC_COUNT(kinds) && strcasecmp(kinds[kind].name, words->items[1]) != 0)
        kind++;
    if (kind == QC_COUNT(kinds) || words->count != 2 + kinds[kind].numbers)
        return false;
    for (unsigned code = first; code <= last; code++)
        codes[code] = (qc_source_code){
            .kind = kinds[kind].kind, .value = kinds[kind].kind == QC_SOURCE_SGPR ? code : kinds[kind].value};
    switch (kinds[kind].kind) {
    case QC_SOURCE_SGPR: return last < QC_SGPR_COUNT;
    case QC_SOURCE_INTEGER: return count_integers(words->items + 2, codes + first, last - first + 1);
    case QC_SOURCE_FLOAT: return first == last && read_float(words->items + 2, &codes[first]);
    default: return true;
    }
}

static bool read_section(const qc_section *section, qc_source_code *codes, qc_diagnostics *diagnostics) {
    for (size_t i = 0; i < section->directives.count; i++) {
        const qc_directive *directive = &section->directives.items[i];
        if (!qc_equal(directive->key, "code"))
            continue;
        if (section->formats.count || section->ops.count || section->exceptions.count)
            return qc_error_in(
                diagnostics, section->source.path, directive->line,
                "@code holds for a whole ISA, so its section takes no @format, @op or @except");
        if (!read_line(&directive->words, codes))
            return qc_error_in(diagnostics, section->source.path, directive->line,
                               "expected '@code CODE[:LAST] KIND [NUMBER...]', with codes below %d and a "
                               "kind that docs/decoding.md lists",
                               QC_CODE_VGPR);
    }
    return true;
}

const qc_source_code *qc_read_source_codes(qc_arena *arena, const qc_isa *isa, qc_diagnostics *diagnostics) {
    qc_source_code *codes = QC_NEW_ARRAY(arena, qc_source_code, QC_CODE_VGPR);
    qc_sections sections = qc_encoding_sections(arena, isa);
    for (size_t i = 0; i < sections.count; i++)
        if (!read_section(sections.items[i], codes, diagnostics))
            return NULL;
    const qc_features *features = &isa->features;
    if (features->m0_code >= QC_CODE_VGPR || features->null_code >= QC_CODE_VGPR) {
        qc_error(diagnostics, "%s declares an M0_CODE or a NULL_CODE that is not below %d", isa->name,
                 QC_CODE_VGPR);
        return NULL;
    }
    if (features->null_code)
        codes[features->null_code] = (qc_source_code){.kind = QC_SOURCE_NULL};
    if (features->m0_code)
        codes[features->m0_code] = (qc_source_code){.kind = QC_SOURCE_SGPR, .value = QC_SGPR_M0};
    return codes;
}
