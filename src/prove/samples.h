/* Values to try in one word of an instruction's inputs. */
#ifndef QC_PROVE_SAMPLES_H
#define QC_PROVE_SAMPLES_H

#include "base/random.h"
#include "prove/miter.h"

/* Whether a location is an operand that is neither an address nor a lane mask. */
bool qc_holds_values(qc_location location);
/* The words of the ISA's SAMPLE_BUFFER, repeated. The first is a small address. */
uint32_t qc_sample_buffer_word(const qc_isa *isa, unsigned word);

/* Often an edge of the type that the miter's sides take it as. */
uint32_t qc_edge_word(const qc_miter *miter, qc_random *random, qc_location location, unsigned word);
/* Of a float, one of a few special values, so that every pair of those soon comes up. MODE mostly flushes
 * denormals. All else is an edge. */
uint32_t qc_special_word(const qc_miter *miter, qc_random *random, qc_location location, unsigned word);
/* What most programs would have there. */
uint32_t qc_ordinary_word(const qc_miter *miter, qc_random *random, qc_location location, unsigned word);

#endif
