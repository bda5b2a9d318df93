/* Machine code from the hex that people paste: words, bytes, and the output of xxd, llvm-objdump and llvm-mc.
 */
#ifndef QC_ASM_HEX_H
#define QC_ASM_HEX_H

#include "base/diagnostic.h"

/* How to take eight or more digits that have no 0x: as 32-bit numbers, or as bytes in memory order. */
typedef enum {
    QC_HEX_USUAL /* eight digits are a word, and more are bytes */,
    QC_HEX_WORDS,
    QC_HEX_BYTES
} qc_hex_order;

typedef struct {
    QC_LIST(uint8_t) bytes;
    bool has_bare_word, has_long_run; /* the order mattered, for eight digits or for more */
} qc_hex;

/* False, with a diagnostic, if the text is anything else or holds no code. */
bool qc_read_hex(qc_arena *arena, const qc_source *source, qc_hex_order order, qc_hex *hex,
                 qc_diagnostics *diagnostics);

#endif
