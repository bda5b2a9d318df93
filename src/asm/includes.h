/* The files that LLVM's assembler reads on a text's behalf, by .include and .incbin. */
#ifndef QC_ASM_INCLUDES_H
#define QC_ASM_INCLUDES_H

#include "base/arena.h"

typedef struct {
    const char *path; /* as the directive has it: LLVM looks from the working folder */
    const char *text; /* NULL for the data of .incbin, and for what cannot be read as text */
} qc_included_file;
typedef QC_LIST(qc_included_file) qc_included_files;

/* Each name once, those in included files too. Conditions and macros are not evaluated, so a file that is
 * missing is left for the assembler to report. */
qc_included_files qc_assembly_includes(qc_arena *arena, const char *text);

#endif
