/* Printing and reading go by the same tables. Assembly is spelt as LLVM spells it. */
#include "asm/registers.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "ir/program.h"

enum { MASK = 0 /* a size: one bit for each lane */, LONGEST_SUBSCRIPT = 40 };
enum { HARDWARE_REGISTERS = QC_COUNT(((qc_wave *)0)->hardware) };

/* Registers with names of their own. */
static const struct {
    const char *name;
    qc_register_file file;
    unsigned first, count;
} specials[] = {
    {"vcc_lo", QC_REGISTERS_SGPR, QC_SGPR_VCC, 1},     {"vcc_hi", QC_REGISTERS_SGPR, QC_SGPR_VCC + 1, 1},
    {"exec_lo", QC_REGISTERS_SGPR, QC_SGPR_EXEC, 1},   {"exec_hi", QC_REGISTERS_SGPR, QC_SGPR_EXEC + 1, 1},
    {"vcc", QC_REGISTERS_SGPR, QC_SGPR_VCC, MASK},     {"exec", QC_REGISTERS_SGPR, QC_SGPR_EXEC, MASK},
    {"m0", QC_REGISTERS_SGPR, QC_SGPR_M0, 1},          {"scc", QC_REGISTERS_STATE, QC_AT_SCC, 1},
    {"mode", QC_REGISTERS_STATE, QC_AT_MODE, 1},       {"status", QC_REGISTERS_STATE, QC_AT_STATUS, 1},
    {"trapsts", QC_REGISTERS_STATE, QC_AT_TRAPSTS, 1}, {"pc", QC_REGISTERS_STATE, QC_AT_PC, 2},
};

/* Registers that are named by a prefix and a number. */
static const struct {
    const char *prefix;
    qc_register_file file;
    unsigned first, count;
} banks[] = {
    {"s", QC_REGISTERS_SGPR, 0, QC_SGPR_VCC},
    {"ttmp", QC_REGISTERS_SGPR, QC_SGPR_TTMP, QC_TTMP_COUNT},
    {"v", QC_REGISTERS_VGPR, 0, QC_FIRST_ACCVGPR},
    {"a", QC_REGISTERS_VGPR, QC_FIRST_ACCVGPR, QC_VGPR_COUNT - QC_FIRST_ACCVGPR},
};

/* The arrays of pseudocode, by their file. */
static const struct {
    qc_space space;
    unsigned count;
} arrays[] = {
    [QC_REGISTERS_SGPR] = {QC_SPACE_SGPR, QC_SGPR_COUNT},
    [QC_REGISTERS_VGPR] = {QC_SPACE_VGPR, QC_VGPR_COUNT},
    [QC_REGISTERS_HARDWARE] = {QC_SPACE_HARDWARE, HARDWARE_REGISTERS},
};

static unsigned special_count(size_t special, unsigned lanes) {
    return specials[special].count == MASK ? lanes / 32 : specials[special].count;
}

qc_register_range qc_operand_registers(const qc_operand *operand, unsigned words) {
    assert(operand->file != QC_FILE_CONSTANT);
    qc_register_file file = operand->file == QC_FILE_SGPR ? QC_REGISTERS_SGPR : QC_REGISTERS_VGPR;
    return (qc_register_range){file, operand->index, words, QC_ALL_LANES};
}

bool qc_registers_overlap(qc_register_range a, qc_register_range b) {
    if (a.file != b.file)
        return false;
    if (a.file == QC_REGISTERS_STATE)
        return a.first == b.first;
    if (a.file == QC_REGISTERS_VGPR && a.lane != b.lane && a.lane != QC_ALL_LANES && b.lane != QC_ALL_LANES)
        return false;
    return a.first < b.first + b.count && b.first < a.first + a.count;
}

uint32_t *qc_register_word(const qc_wave *wave, qc_register_range range, unsigned word) {
    assert(word < range.count);
    unsigned number = range.first + word;
    switch (range.file) {
    case QC_REGISTERS_SGPR: return (uint32_t *)&wave->sgpr[number];
    case QC_REGISTERS_HARDWARE: return (uint32_t *)&wave->hardware[number];
    case QC_REGISTERS_STATE:
        return (uint32_t *)((const char *)wave + qc_locations[range.first].offset) + word;
    case QC_REGISTERS_VGPR: break;
    }
    assert(range.lane < QC_MAX_LANES);
    return (uint32_t *)&wave->vgpr[number][range.lane];
}

uint64_t qc_register_value(const qc_wave *wave, qc_register_range range) {
    uint32_t words[2] = {0};
    assert(range.count <= QC_COUNT(words));
    for (unsigned i = 0; i < range.count; i++)
        memcpy(&words[i], qc_register_word(wave, range, i), sizeof *words);
    return (uint64_t)words[1] << 32 | words[0];
}

/* ---- Assembly ---- */

/* The bank that holds all of a range. Machine code can name one that leaves its bank, such as s[104:107], and
 * that counts from the start of its file. */
static size_t bank_of(qc_register_range range) {
    for (size_t i = 0; i < QC_COUNT(banks); i++)
        if (banks[i].file == range.file && range.first >= banks[i].first &&
            range.first + range.count <= banks[i].first + banks[i].count)
            return i;
    size_t first = 0;
    while (banks[first].file != range.file)
        first++;
    return first;
}

const char *qc_assembly_name(qc_arena *arena, qc_register_range range) {
    for (size_t i = 0; i < QC_COUNT(specials); i++)
        if (specials[i].file == range.file && specials[i].first == range.first &&
            special_count(i, QC_MAX_LANES) == range.count)
            return specials[i].name;
    assert(range.file == QC_REGISTERS_SGPR || range.file == QC_REGISTERS_VGPR);
    size_t bank = bank_of(range);
    unsigned first = range.first - banks[bank].first;
    qc_text name = {.arena = arena};
    if (range.count == 1)
        qc_text_format(&name, "%s%u", banks[bank].prefix, first);
    else
        qc_text_format(&name, "%s[%u:%u]", banks[bank].prefix, first, first + range.count - 1);
    if (range.file == QC_REGISTERS_VGPR && range.lane != QC_ALL_LANES)
        qc_text_format(&name, "[%u]", range.lane);
    return qc_text_string(&name);
}

static bool take_word(const char **text, const char *word) {
    if (strncasecmp(*text, word, strlen(word)) != 0)
        return false;
    *text += strlen(word);
    return true;
}

/* Reads a number below `limit` that stands between brackets or colons, up to one of `ends`. */
static bool take_subscript(const char **text, const char *ends, unsigned limit, unsigned *number) {
    const char *start = *text + strspn(*text, " ");
    size_t length = strspn(start, "0123456789abcdefxABCDEFX");
    const char *end = start + length + strspn(start + length, " ");
    char digits[LONGEST_SUBSCRIPT + 1] = {0};
    if (length > LONGEST_SUBSCRIPT || !*end || !strchr(ends, *end))
        return false;
    memcpy(digits, start, length);
    uint64_t value;
    if (!qc_read_whole_number(digits, 0, limit - 1, &value))
        return false;
    *number = (unsigned)value;
    *text = end;
    return true;
}

/* index: "[" number "]" */
static bool take_index(const char **text, unsigned limit, unsigned *number) {
    return take_word(text, "[") && take_subscript(text, "]", limit, number) && take_word(text, "]");
}

/* numbers: digits | "[" number (":" number)? "]" */
static bool take_numbers(const char **text, unsigned limit, unsigned *first, unsigned *last) {
    if (!take_word(text, "[")) {
        if (!qc_take_decimal(text, limit - 1, first))
            return false;
        *last = *first;
        return true;
    }
    if (!take_subscript(text, ":]", limit, first))
        return false;
    *last = *first;
    if (take_word(text, ":") && !take_subscript(text, "]", limit, last))
        return false;
    return take_word(text, "]") && *first <= *last;
}

static bool continues_name(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

/* name: special | prefix numbers index?   Only VGPRs have the index, which is a lane. */
bool qc_take_assembly_name(const char **text, unsigned lanes, qc_register_range *range) {
    for (size_t i = 0; i < QC_COUNT(specials); i++) {
        const char *rest = *text;
        if (!take_word(&rest, specials[i].name) || continues_name(*rest))
            continue;
        *range =
            (qc_register_range){specials[i].file, specials[i].first, special_count(i, lanes), QC_ALL_LANES};
        *text = rest;
        return true;
    }
    for (size_t i = 0; i < QC_COUNT(banks); i++) {
        const char *rest = *text;
        unsigned first, last, lane = QC_ALL_LANES;
        if (!take_word(&rest, banks[i].prefix) || !take_numbers(&rest, banks[i].count, &first, &last))
            continue;
        bool has_lane = banks[i].file == QC_REGISTERS_VGPR && *rest == '[';
        if ((has_lane && !take_index(&rest, lanes, &lane)) || continues_name(*rest))
            return false;
        *range = (qc_register_range){banks[i].file, banks[i].first + first, last - first + 1, lane};
        *text = rest;
        return true;
    }
    return false;
}

bool qc_parse_assembly_name(const char *text, unsigned lanes, qc_register_range *range) {
    return qc_take_assembly_name(&text, lanes, range) && !*text;
}

static bool add_to_list(qc_arena *arena, const char *name, unsigned lanes, qc_register_list *list) {
    for (qc_space space = 0; space < QC_SPACE_COUNT; space++)
        if (strcasecmp(name, qc_space_name(space)) == 0) {
            list->spaces[space] = true;
            return true;
        }
    qc_register_range range;
    if (!qc_parse_assembly_name(name, lanes, &range))
        return false;
    QC_PUSH(arena, &list->ranges, range);
    return true;
}

bool qc_parse_register_list(qc_arena *arena, const char *text, unsigned lanes, qc_register_list *list,
                            qc_diagnostics *diagnostics) {
    *list = (qc_register_list){0};
    qc_strings items = qc_split(arena, text, ",");
    size_t names = 0;
    for (size_t i = 0; i < items.count; i++) {
        const char *start = items.items[i] + strspn(items.items[i], " \t\r\n");
        size_t length = strlen(start);
        while (length && isspace((unsigned char)start[length - 1]))
            length--;
        if (length == 0)
            continue;
        const char *name = qc_substring(arena, start, length);
        if (!add_to_list(arena, name, lanes, list))
            return qc_error(diagnostics,
                            "'%s' is no register of a wave of %u lanes. A list looks like "
                            "v2,s[4:5],vcc,scc,exec,lds",
                            name, lanes);
        names++;
    }
    return names > 0 || qc_error(diagnostics, "the list of registers is empty");
}

/* ---- Pseudocode ---- */

const char *qc_pseudocode_name(qc_arena *arena, qc_register_range range) {
    assert(range.count == 1 && range.file != QC_REGISTERS_STATE);
    const char *array = qc_space_name(arrays[range.file].space);
    if (range.file == QC_REGISTERS_VGPR)
        return qc_format(arena, "%s[%u][%u]", array, range.lane, range.first);
    return qc_format(arena, "%s[%u]", array, range.first);
}

bool qc_parse_pseudocode_name(const char *text, qc_register_range *range) {
    for (qc_register_file file = 0; file < QC_COUNT(arrays); file++) {
        if (!take_word(&text, qc_space_name(arrays[file].space)))
            continue;
        *range = (qc_register_range){.file = file, .count = 1, .lane = QC_ALL_LANES};
        if (file == QC_REGISTERS_VGPR && !take_index(&text, QC_MAX_LANES, &range->lane))
            return false;
        return take_index(&text, arrays[file].count, &range->first) && !*text;
    }
    return false;
}
