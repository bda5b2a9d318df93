/* The inside of qc_make_probe: the instructions that the questions ask for (trials.c), their rows of inputs
 * (rows.c, values.c), and the program's text (program.c). */
#ifndef QC_MEASURE_PLAN_H
#define QC_MEASURE_PLAN_H

#include "asm/decode.h"
#include "base/random.h"
#include "eval/state.h"
#include "measure/measure.h"

/* A wave's state on the card is an array of words, in these parts. program.hip has the same numbers. */
enum {
    QC_FIRST_PROBED_SGPR = 40,
    QC_PROBED_SGPRS = 16,
    QC_PROBED_VGPRS = 112,
    QC_PROBED_BYTES = 1024, /* of LDS, and of global memory */

    QC_PLACE_SGPRS = 0,
    QC_PLACE_MODE = 17,
    QC_PLACE_M0 = 19,
    QC_PLACE_EXEC = 20,
    QC_PLACE_VCC = 22,
    QC_PLACE_SCC = 24,
    QC_PLACE_LDS = 32,
    QC_PLACE_GLOBAL = QC_PLACE_LDS + QC_PROBED_BYTES / 4,
    QC_PLACE_VGPRS = QC_PLACE_GLOBAL + QC_PROBED_BYTES / 4, /* each has a word for each of 64 lanes */
};

typedef struct {
    uint32_t place, value;
} qc_probe_setting;

typedef struct {
    const char *name;
    unsigned place, words; /* the words of a VGPR operand are a register apart */
} qc_probe_output;

typedef struct {
    qc_named_values inputs;
    QC_LIST(qc_probe_setting) settings; /* all other words are 0 */
    QC_LIST(qc_probe_output) outputs;
} qc_probe_row;

/* One instruction that a question runs. */
typedef struct {
    const qc_section *question;
    const qc_entry *entry;
    const char *code;
    uint32_t words[QC_LONGEST_INSTRUCTION / 4];
    qc_decoded decoded;
    unsigned
        base_place; /* 1 more than that of the base to which the program adds its memory's address; or 0 */
    QC_LIST(qc_probe_row) rows;
} qc_trial;

typedef struct {
    qc_arena *arena;
    const qc_probe_options *options;
    qc_diagnostics *diagnostics;
    unsigned lanes;
    qc_strings doubtful; /* the chosen opcodes that are below `printed` */
    QC_LIST(qc_trial *) trials;
} qc_probe_plan;

static inline const char *qc_question_name(const qc_section *question) {
    return question->directives.items[0].value;
}

/* Fills in `doubtful`, and the trials without their rows. */
bool qc_find_trials(qc_probe_plan *plan);
bool qc_add_rows(const qc_probe_plan *plan, qc_trial *trial);
/* The value that a word such as "?nan" asks for, as hex. `number` is the lane's or the word's. NULL if there
 * is no such word. */
const char *qc_generate_value(qc_arena *arena, qc_random *random, const char *word,
                              const qc_state_value *like, unsigned number);

#endif
