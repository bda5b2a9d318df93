/* Two routines that have been run on terms from one state, and what is to be compared. For use in this
 * folder.
 */
#ifndef QC_PROVE_PAIR_CLAIM_H
#define QC_PROVE_PAIR_CLAIM_H

#include "asm/registers.h"
#include "prove/code/contents.h"
#include "prove/code/execute.h"
#include "prove/pair/listing.h"

/* A register, or two that are one mask or one float. */
typedef struct {
    unsigned cell, words;
    unsigned lane;           /* the only one that counts, or QC_ALL_LANES */
    qc_contents contents[2]; /* of the whole, or of the low and the high half */
} qc_output;

typedef struct {
    qc_arena *arena;
    qc_terms *terms;
    const qc_pair_options *options;
    qc_budget budget;
    qc_assembled listings[2];
    qc_sequence *start;
    qc_term assumption;
    bool is_fixed[QC_CELL_COUNT]; /* by an option or a default, and so no input */
    qc_register_list asked;       /* of the options' `outputs` */
    qc_sequence *ends[2];
    qc_execution runs[2];
    QC_LIST(qc_output) outputs;
    bool spaces[QC_SPACE_COUNT]; /* that are compared, and that a side stores to */
} qc_claim;

/* Sets `outputs` and `spaces`, once both sides have run. Returns whether a side writes any of them. */
bool qc_choose_outputs(qc_claim *claim);
/* 1 bit: whether two values of an output count as different. */
qc_term qc_output_differs(const qc_claim *claim, const qc_output *output, qc_term a, qc_term b);
/* The same for two terms, of which any two NaNs are equal if they hold floats. */
qc_term qc_differ_as(qc_terms *terms, qc_contents contents, qc_term a, qc_term b);
/* What a term of the first side and its partner of the second hold. */
qc_contents qc_contents_of_both(const qc_claim *claim, qc_term a, qc_term b);
qc_term qc_output_value(const qc_sequence *state, const qc_output *output);
/* The type of the floats that an output holds, or none. */
qc_type qc_output_type(const qc_output *output);
/* As --outputs spells it. */
const char *qc_cells_name(qc_arena *arena, unsigned lanes, unsigned cell, unsigned words);
/* The cell of a word of a range. */
unsigned qc_cell_in_range(qc_register_range range, unsigned word);

#endif
