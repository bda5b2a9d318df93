/* What typesetting and word processors make of plain characters. The importer and the lexer both undo it. */
#ifndef QC_BASE_TYPOGRAPHY_H
#define QC_BASE_TYPOGRAPHY_H

#include <stdint.h>

/* The ASCII that a character stands for, which is "" if it is invisible; or NULL if it stands for itself. It
 * is never longer than the character's UTF-8. */
const char *qc_plain_form(uint32_t character);

#endif
