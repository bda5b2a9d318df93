/* Registers whose number is a term. For use by sequence.c. */
#ifndef QC_IR_INDEXED_H
#define QC_IR_INDEXED_H

#include "ir/sequence.h"

/* A word in one of the wave's arrays. */
typedef struct {
    qc_space space;
    qc_term number; /* 64 bits */
    qc_term lane;   /* 32 bits, in a VGPR: the lane whose word it is */
} qc_indexed_word;

/* Whether a byte address in an array is sure to be that of a whole word, and so many words from there are
 * sure to be in lanes that the wave has. */
bool qc_is_word_address(qc_terms *terms, qc_space space, qc_term address, unsigned words);
/* The word `word` places after such an address. */
qc_indexed_word qc_word_at_address(qc_terms *terms, qc_space space, qc_term address, unsigned word);
/* 1 bit: whether the array lacks that word. */
qc_term qc_is_beyond_array(qc_terms *terms, qc_indexed_word word);
qc_term qc_read_indexed(const qc_sequence *sequence, qc_indexed_word word);
/* Adds a write for each cell that it may be. Lanes that write one word do so in order. */
void qc_write_indexed(const qc_sequence *sequence, qc_indexed_word word, qc_term guard, qc_term value,
                      qc_effects *effects);

#endif
