/* An atomic load of LDS is the same instruction as a plain one. But a compiler would not leave a plain load
 * of one address in a loop that stores nothing, so such a load is taken to poll a flag. */
#ifndef QC_EMU_CHECK_POLLS_H
#define QC_EMU_CHECK_POLLS_H

#include "emu/code.h"

/* For a load, in code whose machine checks. */
bool qc_is_poll(qc_code *code, const qc_site *load);

#endif
