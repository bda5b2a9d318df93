/* `qcode probe`: turns the corpus's @question sections into a HIP program that puts them to a card, and
 * prints the answers as a vector file (docs/probe.md). */
#ifndef QC_MEASURE_MEASURE_H
#define QC_MEASURE_MEASURE_H

#include "isa/isa.h"

typedef struct {
    const qc_isa *isa;
    const qc_target *gpu;
    const qc_targets *targets;
    qc_strings questions, opcodes; /* shell patterns that choose among them; with none, all are taken */
} qc_probe_options;

typedef struct {
    const char *name, *asks;
    qc_strings opcodes;
    size_t rows;
} qc_question_summary;

typedef struct {
    const char *source;
    QC_LIST(qc_question_summary) questions; /* those with rows */
    qc_strings unasked; /* the chosen opcodes that are below `printed`, and that no chosen question runs */
} qc_probe_program;

/* It forks, for LLVM's assembler. */
bool qc_make_probe(qc_arena *arena, const qc_probe_options *options, qc_probe_program *program,
                   qc_diagnostics *diagnostics);

#endif
