/* The scanners that re2c writes from gen/lexer_visa.re. They keep no state, and read no further than a NUL.
 */
#ifndef QC_ASM_VISA_SCAN_H
#define QC_ASM_VISA_SCAN_H

#include <stdbool.h>

typedef enum {
    QC_VISA_END, /* of a line, or of the text */
    QC_VISA_BLANK,
    QC_VISA_COMMENT,
    QC_VISA_LABEL,  /* with its colon */
    QC_VISA_NAME,   /* V12, %r0, 2GRF */
    QC_VISA_SUFFIX, /* .decl, .sat, .16, and a dot alone */
    QC_VISA_INTEGER,
    QC_VISA_FLOAT,
    QC_VISA_STRING,
    QC_VISA_TYPE,  /* :ud */
    QC_VISA_SHAPE, /* of a message's data or address: :d32x4t, :a64 */
    QC_VISA_PUNCTUATION,
    QC_VISA_BAD_COMMENT,
    QC_VISA_BAD_NUMBER,
    QC_VISA_BAD_STRING,
    QC_VISA_BAD_TYPE,
    QC_VISA_BAD_CHARACTER,
} qc_visa_token_kind;

/* Each returns the end of what it has read. The second returns NULL if the text starts with no label. */
const char *qc_scan_visa_token(const char *text, qc_visa_token_kind *kind);
const char *qc_scan_visa_label(const char *text);

/* Whether the whole text is a variable's type, such as "ud". */
bool qc_is_visa_type(const char *text);
/* The first channel of a mask such as "M5_NM", or -1 if the text is no mask. */
int qc_visa_first_channel(const char *text);

/* What the assembler asks of a mnemonic. A new one needs only an execution size. */
typedef struct {
    unsigned vectors; /* how many operands it has, where all are vectors; otherwise 0 */
    bool may_lack_size;
    const char *page; /* the specification's name for it, if that is another; or NULL */
} qc_visa_form;

/* `mnemonic` has its suffixes, and any letter case. */
qc_visa_form qc_visa_form_of(const char *mnemonic);

#endif
