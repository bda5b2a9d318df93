/* From pseudocode to a program. This is where the language gets its meaning (docs/language.md): the text is
 * run on symbolic values, with the corpus's helpers and bindings, inside the layer of EXEC and modifiers.
 * Checking is the same run, cut short, for its errors and types alone. */
#ifndef QC_LOWER_LOWER_H
#define QC_LOWER_LOWER_H

#include "ir/program.h"
#include "isa/evidence.h"
#include "isa/mnemonic.h"

/* An assumption of both the lowering and the prover, wherever they follow one lane's accesses alone. */
#define QC_LANES_KEEP_APART "no lane stores to bytes that another lane loads or stores"

/* How an instruction uses one operand. */
typedef struct {
    bool read, written;
    bool scalar;     /* it is in SGPRs, never in VGPRs */
    bool mask;       /* it has a bit for each lane */
    unsigned words;  /* registers; 0 if it is not used */
    qc_type element; /* the type that modifiers and inline constants act on */
    unsigned count;  /* of elements: 2 in a packed operand */
    bool integer;    /* the text views it as .u or .i */
} qc_operand_use;

typedef struct {
    bool vector; /* it runs in every active lane */
    bool stores; /* to memory */
    bool writes; /* some statement assigns a register or the wave's state */
    qc_operand_use operands[QC_OPERAND_COUNT];
    bool by_number[QC_OPERAND_COUNT];     /* the operand's register number is read */
    bool text_reads[QC_LOCATION_COUNT];   /* the fields that the pseudocode gives a meaning of its own */
    uint32_t defaults[QC_LOCATION_COUNT]; /* the assembler's, for each field */
} qc_signature;

typedef enum {
    QC_NOTE_ARM,     /* an arm of an `if` or of `?:` is taken */
    QC_NOTE_WRITE,   /* a statement writes `location` */
    QC_NOTE_STORE,   /* a statement writes memory, or a register by its number */
    QC_NOTE_UNKNOWN, /* `term` is an undefined or opaque value, for the reason in `gap` */
    QC_NOTE_WRAP,    /* an integer sum, difference, product or left shift does not fit its type */
} qc_note_kind;

typedef enum {
    QC_GAP_OTHER,           /* such as a name that is never defined, or an opaque function */
    QC_GAP_EARLY_READ,      /* a variable is read before it is assigned */
    QC_GAP_SOME_PATHS,      /* only some paths assign a variable */
    QC_GAP_ONLY_DECLARED,   /* the same, of one that is declared */
    QC_GAP_UNASSIGNED_BITS, /* only some bits of a variable are assigned */
    QC_GAP_LONG_LOOP,       /* a loop is still running after the last pass that was unrolled */
} qc_gap_kind;

/* Why a value is not defined. */
typedef struct {
    qc_gap_kind kind;
    const char *name; /* of the variable, or NULL */
    const char *text; /* the reason in words */
} qc_value_gap;

/* Something that happened at a place in the instruction's own text. A place in a loop has several. */
typedef struct {
    qc_note_kind kind;
    qc_place place;
    qc_term term; /* when it happens, in a lane that is active */
    qc_location location;
    qc_value_gap gap;
} qc_note;

/* ---- Counters ----
 * A wave counts its unfinished accesses, and waits for them by those counts. A program says what an
 * instruction has done once it has finished, so these effects stand beside it. Their terms are in its table.
 */

typedef struct {
    const char *counter;
    unsigned capacity; /* the most that can be unfinished at once, or 0 */
    bool is_in_order;  /* it finishes after the earlier accesses on the counter that are so too */
    qc_term guard;     /* whether it counts */
    qc_term lanes;     /* whether a lane's access and result have finished once this count has */
} qc_count;

typedef struct {
    const char *counter;
    qc_term most; /* 32 bits: the wave goes on once no more are unfinished */
} qc_wait;

typedef struct {
    QC_LIST(qc_count) counts; /* only with the option `counts` */
    QC_LIST(qc_wait) waits;
    bool lands_late; /* its stores to LDS happen only once its first count has been waited for */
} qc_timing;

/* ---- Lowering ---- */

/* All zeros is the corrected reading, in the ISA's narrowest wave, with nothing fixed. */
typedef struct {
    qc_reading reading;
    unsigned lanes;
    qc_terms *terms;          /* a table to share, which then gives `lanes` */
    qc_body *body;            /* a tree to use in place of the reading's own */
    qc_expression *condition; /* an expression in the text's names, to evaluate before it; or NULL */
    const qc_operand_use
        *condition_operands; /* all of them, as the condition sees them; or NULL for the text's */
    /* Fields and state whose values the program may rely on. */
    bool fixed[QC_LOCATION_COUNT];
    uint64_t values[QC_LOCATION_COUNT];
    bool default_modifiers; /* fixes every other modifier at its default, but for those the text reads */
    bool types;             /* qc_check writes each expression's type or mark into the tree */
    /* For qc_check on many instructions of one ISA, when only diagnostics are wanted: a map, empty
     * at first, that keeps what type each helper gave. The signature is then incomplete. */
    qc_map *helper_types;
    qc_map *definitions; /* gets each helper and binding that is looked up, by its name; or NULL */
    bool counts;         /* also runs the corpus's count_instruction */
    bool no_promotion;   /* narrow integers of the text stay narrow: to see what depends on the rule */
    bool audits;         /* warns of values that are never used, and makes the notes on wrapping */
    const qc_signature *signature; /* from an earlier result for this subject, reading and wave: saves time */
} qc_lower_options;

typedef struct {
    qc_level support;
    const char *reason;  /* why the support is `none`; the program is then empty */
    qc_body *body;       /* NULL after a syntax error */
    qc_grounds evidence; /* of the text and of all that the program uses. qc_check leaves it at `assumed` */
    qc_signature signature;
    qc_program program;
    qc_timing timing;
    qc_term enabled;         /* whether the lane takes part */
    qc_term condition;       /* the options' one, or QC_NO_TERM */
    qc_strings helpers;      /* that the text calls, or an instruction that it calls */
    qc_strings assumptions;  /* that the meaning rests on */
    qc_sections corrections; /* that were used, in the instruction or in those it calls */
    bool reads_modifiers;    /* the text or the layer looked at one */
    QC_LIST(qc_note) notes;
} qc_lowered;

/* Checks the text and finds the signature, leaving the program empty. Reports errors and warnings. In a file
 * of bare pseudocode it also warns of whatever has no effect, which is usually a misspelling. */
qc_lowered *qc_check(qc_arena *arena, const qc_subject *subject, const qc_lower_options *options,
                     qc_diagnostics *diagnostics);
/* Reports errors only, and `diagnostics` may be NULL. Text that has no error may still have no support. */
qc_lowered *qc_lower_subject(qc_arena *arena, const qc_subject *subject, const qc_lower_options *options,
                             qc_diagnostics *diagnostics);

void qc_fix(qc_lower_options *options, qc_location location, uint64_t value);
/* Fixes every field at its value in an instruction. */
void qc_fix_fields(qc_lower_options *options, const qc_instruction *instruction);
bool qc_is_modifier(qc_location location);
/* The operand of the subject's entry that a location holds; or NULL. The first result is D0, and the sources
 * are S0, S1, S2 and DATA. */
const qc_entry_operand *qc_declared_operand(const qc_subject *subject, qc_location location);
/* Its type, which is none unless the subject is an instance. */
qc_type qc_declared_type(const qc_subject *subject, qc_location location);

/* Whether a checked text has no statement that changes anything. */
bool qc_writes_nothing(const qc_lowered *checked);
/* Why a program's effects may depend on an undefined or opaque value, or NULL if they cannot. */
const qc_value_gap *qc_gap_in(const qc_lowered *lowered);
/* The same in words. */
const char *qc_unknown_in(const qc_lowered *lowered);
/* The support of a kernel for all inputs: none, with a reason, also where its result may be undefined. */
qc_level qc_support_of(const qc_lowered *lowered, const char **reason);
const char *qc_support_name(qc_level support);

#endif
