/* From an address in the code to the line of source that it was compiled from. */
#ifndef QC_EMU_LOADER_LINES_H
#define QC_EMU_LOADER_LINES_H

#include "emu/loader/image.h"

typedef struct {
    const char *file; /* NULL if it is not known, and then the rest is zero */
    unsigned line;
    const char *text;   /* "k.hip:5", or "k.hip:5, inlined at k.hip:12" */
    bool is_in_library; /* in a function of the headers that was not inlined */
} qc_source_line;

/* Code that was inlined from the compiler's or HIP's headers has the line that called it. Any thread may ask
 * at any time, but each call reads the debugging information again: ask once for each report. */
qc_source_line qc_line_at(qc_arena *arena, const qc_image *image, uint64_t address);

#endif
