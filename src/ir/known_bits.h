/* Works out which bits of a term are the same for all inputs. */
#ifndef QC_IR_KNOWN_BITS_H
#define QC_IR_KNOWN_BITS_H

#include "ir/term.h"

/* Sets the node's `zeros` and `ones` from those of its operands. */
void qc_find_known_bits(const qc_terms *terms, qc_node *node);

/* The largest unsigned value that a node can have. Its smallest is `ones`. */
static inline uint64_t qc_largest(const qc_node *node) {
    return ~node->zeros & qc_mask(node->width);
}

#endif
