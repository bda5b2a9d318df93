/* Loads and stores of words at offsets that are known while compiling, such as every other pair. They move
 * whole host vectors of memory, and shuffle them. */
#ifndef QC_CODEGEN_SHUFFLES_H
#define QC_CODEGEN_SHUFFLES_H

#include "codegen/values.h"
#include "qcode/wave.h"

/* Where each lane's first word is, in words from a start. A lane has `count` neighbouring ones. */
typedef struct {
    unsigned lanes, count;
    unsigned places[QC_MAX_LANES];
    unsigned length; /* in words: of the host vectors that hold them all */
} qc_word_places;

/* For offsets in bytes, to each of which `extra` is added. Returns false unless they are constants, and the
 * words of each host vector of lanes lie in two of memory. */
bool qc_find_word_places(const qc_unit *unit, qc_llvm offsets, unsigned extra, unsigned count,
                         qc_word_places *found);

qc_llvm qc_load_shuffled(qc_unit *unit, const qc_word_places *words, qc_llvm start, unsigned member);
/* It writes back the words in between, so no other thread may reach that memory. */
void qc_store_shuffled(qc_unit *unit, const qc_word_places *words, qc_llvm start, unsigned member,
                       qc_llvm value);

#endif
