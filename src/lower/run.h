/* What the files of the lowering share. A run walks the tree with symbolic values. Both arms of a condition
 * are walked, and the variables that they change are merged by selects; loops are unrolled and calls inlined.
 * After an error a run goes on with dummy values until it can stop, so callers need not test each result. */
#ifndef QC_LOWER_RUN_H
#define QC_LOWER_RUN_H

#include "lower/lower.h"
#include "lower/wide.h"

enum {
    QC_DEEPEST_CALL = 64,
    QC_DEEPEST_BRANCH = 1024,
    QC_MOST_ITERATIONS = 4096,
    QC_MOST_VARYING_PASSES = 128,
    QC_MOST_STEPS = 2000000,
    QC_MOST_OPERATIONS = 10000000,
    QC_MOST_TERMS = 100000,
    QC_MOST_ACCESSES = 1024,
    QC_MOST_WARNINGS = 100,
    QC_MOST_VARIABLES = 1000,
    QC_MOST_LOWERING_MEMORY = 256 << 20,
    QC_DEEPEST_STACK = 3 << 20 /* bytes */
};

typedef struct qc_frame qc_frame;
typedef struct qc_value qc_value;

typedef struct {
    const qc_expression *lambda;
    qc_frame *frame; /* where it was written */
    bool outlined;   /* its calls stay calls in the IR */
} qc_closure;

struct qc_value {
    qc_type type;
    qc_wide bits; /* of a number */
    union {
        const qc_value *origin;   /* the narrower float that a float is an exact copy of, or NULL */
        const qc_wide *exact;     /* an integer's signed value had nothing wrapped, or NULL: for CLAMP */
        const qc_value *elements; /* of an array */
        const qc_closure *function;
        const char *string;
    };
    const qc_value_gap *undefined; /* why a name has no value, and so no known shape either; or NULL */
    bool shapeless; /* its type stands in for one that is not known, since it comes from such a name */
    bool flushed;   /* a float that has been through the input flush */
    bool passed;    /* while a name and its suffixes are being read: it is a callee's operand */
    /* While a name and its suffixes are being read: which bits of which location they are. */
    struct {
        bool located;
        qc_location location;
        unsigned short low, extent;
    };
};

typedef struct qc_variable {
    const char *name;
    qc_value value; /* of type none until it is assigned */
    bool declared;  /* its type is fixed */
    bool by_value;  /* it is declared in the C dialect, whose conversions keep a value and not its bits */
    bool expired;   /* the braces that it was declared in have closed */
    bool used;      /* it has been read */
    bool passed;    /* it stands for an operand of an instruction that was called */
    qc_place place; /* of its first assignment */
    unsigned depth; /* of the branch that its frame began in */
    struct qc_variable *next;
} qc_variable;

typedef enum {
    QC_CODE_PRINTED,    /* a manual's or a user's text */
    QC_CODE_CORRECTION, /* or a family's text: sees the same bindings, but dead arms are not walked */
    QC_CODE_CORPUS,
} qc_origin;

struct qc_frame {
    qc_frame *parent; /* for names: where the lambda was written */
    qc_origin code;
    bool own_text;              /* it is the instruction's own, not a helper's or another instruction's */
    const qc_body *lambda_body; /* or NULL */
    qc_variable *variables;
    unsigned variable_count;
    qc_variable stopped, returned, result; /* `stopped` is set by `break` and `return` */
};

typedef struct {
    qc_variable *variable;
    qc_value before;
} qc_undo;

/* An instruction that the text calls. While it runs, the sections of the corpus that hold are its own. */
typedef struct {
    const qc_subject *subject;
    const qc_body *body;
    signed char *covers; /* as in qc_run */
    qc_frame *frame;     /* whose variables S0, S1, S2 and D0 stand for the operands */
} qc_callee;

/* What measuring has seen of an operand. */
typedef struct {
    unsigned extent;
    qc_type float_view;
    bool half_view, wide_view;
    bool stated; /* by @operand, which then decides */
} qc_inferred_use;

typedef struct {
    qc_arena *arena; /* for what does not outlive the run */
    qc_arena *result_arena;
    qc_terms *terms;
    const qc_subject *subject;
    const qc_lower_options *options;
    qc_diagnostics *diagnostics;
    qc_lowered *result;
    /* A run measures the operands, or records types, or makes the program. */
    bool measuring, typing;
    bool checking; /* it is one of the first two, and so skips the layer and the float rules */
    bool warns, failed;
    unsigned recorded; /* how many types have been recorded */

    qc_frame *frame;
    const qc_callee *callee; /* the innermost, or NULL */
    qc_frame corpus;         /* the parent of all helpers; it has no variables */
    qc_place place;          /* of what is being run */
    qc_place text_place;     /* the last such place in the instruction's own text */
    unsigned call_depth, helper_depth, branch_depth, steps, unknown_calls;
    uintptr_t stack_start;
    uint64_t first_request; /* the table of terms and the arenas may have been in use before the run */
    size_t first_term, first_memory;
    bool peeking;        /* a target is being read only to be changed */
    bool in_condition;   /* the options' one, which sees operands as the registers hold them */
    bool names_register; /* the number of a lane register is being read */
    bool isolated;       /* inside an outlined function */
    qc_term path;        /* the condition under which this point is reached */
    qc_term saturates;   /* integer results are clamped; QC_NO_TERM if never */
    QC_LIST(qc_undo) trail;

    signed char *covers; /* for qc_section_holds_for */
    bool *used;          /* by their places in the ISA: the sections whose definitions the program has used */
    qc_map outlines;
    qc_map callees; /* by name, each with no frame */
    QC_LIST(uint32_t) warned;
    qc_variable machine[QC_LOCATION_COUNT];
    qc_variable branches; /* whether PC has been written on this path */
    bool written[QC_LOCATION_COUNT], written_by_lane[QC_OPERAND_COUNT];
    qc_inferred_use inferred_uses[QC_OPERAND_COUNT];
} qc_run;

/* ---- unused.c ---- */

/* At the end of a frame of an instruction's text; the first `parameters` variables made are exempt. */
void qc_report_unread(qc_run *run, size_t parameters);
/* Warns of what has no effect, if the text being run is a user's file. */
void qc_warn_of_waste(qc_run *run, const char *message);

/* ---- report.c ---- */

/* Each returns a dummy value. An error is the text's fault; lack of support is not. */
qc_value qc_reject(qc_run *run, const char *format, ...) __attribute__((format(printf, 2, 3)));
qc_value qc_give_up(qc_run *run, const char *reason);
/* Sets the marks that the limits count from. */
void qc_begin_steps(qc_run *run);
/* Counts a step, and rejects a run that is past a limit on work or memory. */
void qc_count_step(qc_run *run);
void qc_warn(qc_run *run, qc_warning warning, const char *message);
void qc_add_note(qc_run *run, qc_note note);
void qc_remember(qc_run *run, qc_strings *list, const char *text);
/* Notes the correction that a subject's text is, if any, and what the text rests on. */
void qc_use_text_of(qc_run *run, const qc_subject *subject);
/* Notes what a section of definitions rests on, by its place in the ISA's `sections`. */
void qc_use_definitions(qc_run *run, size_t section);
qc_origin qc_code_of(const qc_run *run, const qc_subject *subject);
extern const qc_value_gap qc_unassigned_bits;
/* A number of that type with no defined value. `why` is NULL where only the type will be used. */
qc_value qc_unknown(qc_run *run, qc_type type, const qc_value_gap *why);
/* The value of a name that has none, for a kind of warning that says why: an error in the corpus, and a
 * warning in printed text. */
qc_value qc_undefined_name(qc_run *run, qc_warning_kind kind, const char *name);

/* ---- typing.c ---- */

/* These do nothing unless the run is typing, and is in the instruction's own text. */
void qc_record_type(qc_run *run, qc_expression *expression, qc_value value);
/* For a type that has no width. */
void qc_record_kind(qc_run *run, qc_expression *expression, qc_type_kind kind);
/* For what comes before the last part of NAME.FIELD, NAME[index] or NAME[index].FIELD, and is no value. */
void qc_record_prefix(qc_run *run, qc_expression *expression);
/* Types a target that has just been assigned to. `meant` is `target`, or a copy with names respelt. */
void qc_type_target(qc_run *run, qc_expression *target, qc_expression *meant);
/* Does nothing unless the run is checking, and is in the instruction's own text. */
void qc_record_respelling(qc_run *run, qc_expression *expression, const char *name);
/* Makes every expression unreached. */
void qc_forget_types(qc_body *body);

/* ---- value.c ---- */

qc_value qc_typed(qc_type type, qc_wide bits);
qc_value qc_term_value(const qc_run *run, qc_type_kind kind, qc_term term);
qc_value qc_integer(qc_run *run, int64_t number); /* an i32 */
qc_value qc_zero_of(qc_run *run, qc_type type);
/* These five fail on a value of the wrong sort. */
qc_value qc_number(qc_run *run, qc_value value);
qc_term qc_truth(qc_run *run, qc_value value);
qc_term qc_as_index(qc_run *run, qc_value value); /* 32 bits, and all ones if it does not fit */
int64_t qc_known(qc_run *run, qc_value value, const char *what);
unsigned qc_known_width(qc_run *run, int64_t width);
/* A cast: floats are converted to floats, and all else keeps its bits. */
qc_value qc_convert(qc_run *run, qc_value value, qc_type type);
/* A conversion of the C dialect, which keeps the value between a float and an integer. */
qc_value qc_convert_by_value(qc_run *run, qc_value value, qc_type type);
qc_value qc_flushed(qc_run *run, qc_value value);
qc_value qc_merge_values(qc_run *run, qc_term condition, qc_value then, qc_value otherwise);
qc_wide qc_exact(qc_run *run, qc_value value, unsigned least_width);
qc_value qc_with_exact(qc_run *run, qc_value value, qc_wide exact);

/* ---- scope.c ---- */

void qc_frame_init(qc_run *run, qc_frame *frame, qc_frame *parent, qc_origin code);
qc_variable *qc_find_variable(const qc_frame *frame, const char *name);
qc_variable *qc_add_variable(qc_run *run, const char *name);
qc_variable *qc_add_parameter(qc_run *run, qc_frame *frame, const char *name, qc_value value);
void qc_set(qc_run *run, qc_variable *variable, qc_value value);
const qc_definition *qc_find_definition(qc_run *run, const char *name);

/* What a name stands for. */
typedef struct {
    qc_variable *variable;
    const qc_definition *definition;
    bool is_location;
    qc_location location;
} qc_referent;
bool qc_resolve(qc_run *run, const char *name, qc_referent *referent);
/* The defined name that differs from this one only in letter case, with a warning; or NULL. */
const char *qc_respell(qc_run *run, const char *name);
/* NAME or NAME.FIELD, where NAME is no variable; otherwise NULL. */
const char *qc_global_name(qc_run *run, const qc_expression *expression);

/* Runs `arm` with true and with false under a condition, and merges the variables and the two results. */
typedef qc_value qc_arm_runner(qc_run *run, bool taken, const void *context);
qc_value qc_run_branch(qc_run *run, qc_term condition, qc_arm_runner *arm, const void *context);

/* ---- expression.c, subscript.c, operator.c ---- */

qc_value qc_evaluate_expression(qc_run *run, qc_expression *expression);
/* Keeps the value's location, for a suffix or a subscript to narrow. */
qc_value qc_evaluate_chain(qc_run *run, qc_expression *expression);
/* The present value of a target, which has type none if it is a new variable. */
qc_value qc_peek(qc_run *run, qc_expression *target);
qc_value qc_evaluate_definition(qc_run *run, const qc_definition *definition);
/* A definition that the lowering itself needs. */
qc_value qc_setting(qc_run *run, const char *name);

typedef struct {
    qc_term offset;
    unsigned width;
    bool reversed;
} qc_bit_range;
qc_bit_range qc_evaluate_range(qc_run *run, qc_expression *subscript);
qc_value qc_evaluate_subscript(qc_run *run, qc_expression *expression);
qc_value qc_evaluate_member(qc_run *run, qc_expression *expression);
/* The NAME.read, NAME.write or NAME.put that `NAME[index]` or `NAME[index].FIELD` stands for, or NULL. */
const char *qc_accessor(qc_run *run, const qc_expression *expression, const char *action,
                        qc_expression **index);

/* A constant in a narrower float format, if that holds it exactly; or else the value as it is. */
qc_value qc_narrow_constant(qc_run *run, qc_value value, qc_type type);
qc_value qc_apply_unary(qc_run *run, qc_operator operation, qc_value operand);
qc_value qc_apply_binary(qc_run *run, qc_operator operation, qc_value left, qc_value right);

/* ---- statement.c, loop.c, assign.c ---- */

void qc_run_statement(qc_run *run, const qc_statement *statement);
/* A `for` or a `while` of the C dialect. */
void qc_run_c_loop(qc_run *run, const qc_statement *loop);
void qc_run_body(qc_run *run, const qc_body *body);
void qc_run_assignment(qc_run *run, const qc_statement *statement);

/* ---- call.c, callee.c, builtin.c ---- */

/* Runs a body in a new frame whose first variables have been made, and gives the frame's result. */
qc_value qc_run_frame(qc_run *run, qc_frame *frame, const qc_body *body);
/* Runs another instruction with the arguments as its sources, and gives its D0. */
qc_value qc_call_instruction(qc_run *run, const qc_entry *entry, const qc_value *arguments, size_t count);
/* What a callee reads in the place of a location of the machine. False if it reads the machine's own. */
bool qc_read_for_callee(qc_run *run, qc_location location, qc_value *value);
/* The value of an operand that the callee reads and the call did not give. */
qc_value qc_missing_operand(qc_run *run, const char *name);
/* Gives up on a callee that needs more than the values of its arguments. */
qc_value qc_refuse_callee(qc_run *run, const char *need);
qc_value qc_evaluate_call(qc_run *run, qc_expression *expression);
qc_value qc_call_function(qc_run *run, qc_value function, const qc_value *arguments, size_t count);
/* Calls a helper that the lowering itself needs. */
qc_value qc_call_hook(qc_run *run, const char *name, const qc_value *arguments, size_t count);
/* False if there is no such built-in function. */
bool qc_call_builtin(qc_run *run, const char *name, const qc_value *arguments, size_t count,
                     qc_value *result);

/* ---- access.c ---- */

qc_term qc_load_value(qc_run *run, qc_space space, qc_term address, unsigned width);
void qc_store_value(qc_run *run, qc_space space, qc_term address, qc_term value);
/* Puts the accesses in the order that program.h asks for. */
void qc_finish_accesses(qc_run *run);

/* ---- machine.c, signature.c ---- */

/* The variable that holds a location's present value. */
qc_variable *qc_machine_variable(qc_run *run, qc_location location);
/* Writes bits of the location's own width. */
void qc_change_location(qc_run *run, qc_location location, qc_wide bits);
qc_value qc_read_location(qc_run *run, qc_location location);
bool qc_is_writable(qc_location location);
void qc_write_location(qc_run *run, qc_location location, qc_value value);
/* Turns what the run left in the machine's variables into the program's writes. */
void qc_finish_writes(qc_run *run);

/* Records, while measuring, that some bits of a location are used. Returns the value, cut to one register or
 * its stated size if it is a whole operand. */
qc_value qc_sight(qc_run *run, qc_value value, bool writing);
/* Before and after measuring. */
void qc_begin_signature(qc_run *run);
void qc_finish_signature(qc_run *run);

#endif
