/* Makes machine code by searching with the decoder: a bit field is changed, and the change is kept if the
 * instruction then decodes as wanted. So it serves any ISA that has a decoder, and knows no format. */
#ifndef QC_TESTS_SUPPORT_ENCODER_H
#define QC_TESTS_SUPPORT_ENCODER_H

#include "asm/table.h"
#include "base/random.h"

enum { TEST_MOST_BIT_FIELDS = 64 };

typedef struct {
    const qc_format_table *format;
    unsigned number;
} test_opcode;

typedef QC_LIST(test_opcode) test_opcodes;

typedef struct {
    uint8_t low, width;
} test_bit_field;

/* One instruction. `decoded` is always what `words` decode to, at offset 0. */
typedef struct {
    const qc_decoder *decoder;
    uint32_t words[QC_LONGEST_INSTRUCTION / 4 + 1];
    qc_decoded decoded;
    test_bit_field fields[TEST_MOST_BIT_FIELDS]; /* those that may be changed */
    unsigned field_count;
    unsigned own_words; /* without a literal or an extension */
} test_encoding;

/* Every opcode of every format. */
test_opcodes test_list_opcodes(qc_arena *arena, const qc_decoder *decoder);
const qc_entry *test_entry_of(test_opcode opcode);

/* Some instruction with that opcode, most of whose fields are 0. False if the wave size has none. */
bool test_encode(const qc_decoder *decoder, test_opcode opcode, qc_random *random, test_encoding *encoding);

/* These keep the opcode. Those that return false could not make the change, and have made none. */

/* Makes an operand the register `index` of a file, or the constant with that source code. Modifiers stay. */
bool test_set_operand(test_encoding *encoding, unsigned part, qc_location operand, qc_file file,
                      unsigned index);
bool test_set_field(test_encoding *encoding, qc_location field, uint32_t value);
/* Sets the word after the format's own, unless it is an extension. */
void test_set_literal(test_encoding *encoding, uint32_t value);
/* Adds an extension, such as DPP or SDWA, with random controls. */
bool test_extend(test_encoding *encoding, qc_random *random);
/* Gives each bit field a random value, with odds of one in `one_in`. */
void test_mutate(test_encoding *encoding, qc_random *random, unsigned one_in);

#endif
