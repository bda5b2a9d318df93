/* The shell patterns by which the corpus names ISAs, formats and opcodes. Letter case does not matter. */
#ifndef QC_ISA_PATTERN_H
#define QC_ISA_PATTERN_H

#include "base/text.h"

enum { QC_LONGEST_PATTERN = 256, QC_MOST_WAYS_TO_MATCH = 50000 };

/* Whether a pattern is within those limits. Matching any other could take hours. */
bool qc_is_quick_pattern(const char *pattern);
bool qc_pattern_fits(const char *pattern, const char *name);
bool qc_any_pattern_fits(const qc_strings *patterns, const char *name);

/* Sets of pairs of neighbouring letters, hashed to 64 bits. A name that lacks one of a pattern's cannot fit
 * it, so most of the corpus is ruled out for an instruction without matching anything. */
uint64_t qc_pairs_in_name(const char *name);
uint64_t qc_pairs_in_pattern(const char *pattern);

#endif
