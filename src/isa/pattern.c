#include "isa/pattern.h"

#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <string.h>

enum { WAYS_OF_A_STAR = 8 };

/* About how many ways fnmatch may try for a pattern, up to the end of the alternative that `at` is in. It
 * backtracks, so a group that repeats has no bound at all. */
static double count_ways(const char **at) {
    double ways = 1;
    while (**at && !strchr("|)", **at)) {
        char mark = *(*at)++;
        double factor = mark == '*' ? WAYS_OF_A_STAR : 1;
        if (**at == '(' && strchr("?*+@!", mark)) {
            factor = strchr("*+", mark) ? HUGE_VAL : mark == '!' ? WAYS_OF_A_STAR : mark == '?';
            do {
                ++*at;
                factor += count_ways(at);
            } while (**at == '|');
            *at += **at == ')';
        }
        ways *= factor;
    }
    return ways;
}

bool qc_is_quick_pattern(const char *pattern) {
    if (strlen(pattern) > QC_LONGEST_PATTERN)
        return false;
    double ways = count_ways(&pattern);
    while (*pattern++)
        ways *= count_ways(&pattern);
    return ways <= (double)QC_MOST_WAYS_TO_MATCH;
}

static bool is_letter(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

/* How many of the plain letters that a pattern starts with a name has too. */
static size_t common_start(const char *pattern, const char *name) {
    size_t i = 0;
    while (is_letter(pattern[i]) && name[i] && (pattern[i] | 0x20) == (name[i] | 0x20))
        i++;
    return i;
}

/* False if the pattern starts with a group, @(A|B), and the name starts as none of its choices does. */
static bool may_fit_group(const char *pattern, const char *name) {
    if (pattern[0] != '@' || pattern[1] != '(')
        return true;
    for (const char *at = pattern + 1; *at == '(' || *at == '|';) {
        at++;
        if (!is_letter(at[common_start(at, name)]))
            return true;
        at += strcspn(at, "|()[\\");
        if (*at != '|')
            return *at != ')';
    }
    return true;
}

/* Most patterns part from most names in their first few letters. That is far cheaper to see here than in
 * fnmatch, which allocates for each group. */
bool qc_pattern_fits(const char *pattern, const char *name) {
    size_t common = common_start(pattern, name);
    pattern += common;
    name += common;
    if (!*pattern || is_letter(*pattern))
        return !*pattern && !*name;
    return may_fit_group(pattern, name) && fnmatch(pattern, name, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}

bool qc_any_pattern_fits(const qc_strings *patterns, const char *name) {
    for (size_t i = 0; i < patterns->count; i++)
        if (qc_pattern_fits(patterns->items[i], name))
            return true;
    return false;
}

static uint64_t pair_bit(const char *pair) {
    unsigned both = ((unsigned char)pair[0] | 0x20U) << 8 | (unsigned char)pair[1] | 0x20U;
    return (uint64_t)1 << (both * 0x9e3779b1U >> 26);
}

uint64_t qc_pairs_in_name(const char *name) {
    uint64_t pairs = 0;
    for (; name[0] && name[1]; name++)
        pairs |= pair_bit(name);
    return pairs;
}

uint64_t qc_pairs_in_pattern(const char *pattern) {
    uint64_t pairs = 0;
    int depth = 0;
    /* A bracket or a backslash can hide a parenthesis, so the search ends there. */
    for (; *pattern && *pattern != '[' && *pattern != '\\' && depth >= 0; pattern++) {
        depth += (*pattern == '(') - (*pattern == ')');
        if (depth == 0 && is_letter(pattern[0]) && is_letter(pattern[1]))
            pairs |= pair_bit(pattern);
    }
    return pairs;
}
