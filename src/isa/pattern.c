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

bool qc_pattern_fits(const char *pattern, const char *name) {
    /* Most patterns part from most names in their first letters, which is far cheaper to see here. */
    size_t i = 0;
    for (; isalnum((unsigned char)pattern[i]) || pattern[i] == '_'; i++)
        if ((pattern[i] | 0x20) != (name[i] | 0x20) || !name[i])
            return false;
    return pattern[i] ? fnmatch(pattern + i, name + i, FNM_CASEFOLD | FNM_EXTMATCH) == 0 : !name[i];
}

bool qc_any_pattern_fits(const qc_strings *patterns, const char *name) {
    for (size_t i = 0; i < patterns->count; i++)
        if (qc_pattern_fits(patterns->items[i], name))
            return true;
    return false;
}
