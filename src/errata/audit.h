/* What the families of checks share. Each family looks at one instruction, or at the whole manual, in one
 * reading, and reports what it finds. It runs in a worker process, so it may be slow or crash. */
#ifndef QC_ERRATA_AUDIT_H
#define QC_ERRATA_AUDIT_H

#include "errata/errata.h"
#include "eval/vectors.h"
#include "isa/spelling.h"
#include "prove/prove.h"

/* Z3's rlimit for one question, and the steps for its decision diagrams. Neither depends on the load, so the
 * clock is only a last resort. */
enum { QC_AUDIT_EFFORT = 2000000, QC_AUDIT_MILLISECONDS = 30000 };

/* The checks of opcodes and fields. */
#define QC_TABLE_CHECKS                                                                                      \
    (QC_CHECK_BIT(QC_CHECK_OPCODE_TABLE) | QC_CHECK_BIT(QC_CHECK_FIELDS) |                                   \
     QC_CHECK_BIT(QC_CHECK_LLVM_OPCODE) | QC_CHECK_BIT(QC_CHECK_LLVM_FIELD))

typedef QC_LIST(const qc_subject *) qc_subjects;

/* A @law section, ready to be matched. */
typedef struct qc_law qc_law;
typedef QC_LIST(qc_law *) qc_laws;

/* An @encoding section, and the operands that it decodes. */
typedef struct {
    const qc_section *section;
    bool decodes[QC_OPERAND_COUNT];
} qc_operand_rule;

/* How much of the effort a proof may take. */
typedef enum {
    QC_PATIENT,
    QC_HASTY,   /* a hard proof is not worth its time */
    QC_CURSORY, /* only a difference would change anything, and tests find nearly all of those */
} qc_patience;

/* What a run prepares once. */
typedef struct {
    const qc_isa *isa;
    const qc_isa *model; /* has an entry for each of the ISA's, in the same place */
    const qc_errata_options *options;
    qc_laws laws;
    QC_LIST(qc_vectors) vectors;       /* by file */
    const qc_manual *corrected_tables; /* the manual, with the fields and opcodes that the decoder uses */
    QC_LIST(qc_operand_rule) operand_rules;
    qc_map *namesakes; /* for each other manual: common spelling to entry */
} qc_audit_plan;

typedef struct {
    qc_arena *arena;
    const qc_audit_plan *plan;
    qc_reading reading;
    const qc_subject *subject; /* NULL for a family that looks at the whole manual */
    qc_errata found;
    qc_map standards; /* by a finding's id: its erratum's `standard` */
    qc_vectors rows;  /* the examples or measurements that were run */
    bool ignores_flags;
    bool wants_no_witness; /* none will be shown, so none is made small or traced */
    qc_patience patience;
    const qc_state_values *likely_inputs; /* that its proofs try first; or NULL */
} qc_audit;

/* What a check knows of a finding. */
typedef struct {
    qc_check_kind check;
    qc_confidence confidence;
    /* Tells it from the others of its check and instruction, or NULL. It is hashed into the id, so a key that
     * changes breaks users' baselines. Where a message is also the key, reword only a copy. */
    const char *key;
    const char *message;
    qc_place place;              /* in the subject's text, if the check sees the fault there */
    const qc_witness *witness;   /* NULL if the message says it all */
    const qc_entry *entry;       /* if not the subject's */
    const qc_encoding *encoding; /* in place of an entry */
    qc_strings ops;
    qc_strings outputs;                  /* those that are wrong in the witness; none stands for all */
    const qc_subject *standard;          /* that the subject was proved to differ from, or NULL */
    const char *convention, *correction; /* as in a finding */
} qc_erratum;

/* ---- finding.c ---- */

bool qc_has_finding(const qc_findings *findings, const char *id);
void qc_report_erratum(qc_audit *audit, qc_erratum erratum);
void qc_report_undecided(qc_audit *audit, qc_check_kind check, const char *reason);
bool qc_is_same_place(qc_place a, qc_place b);
bool qc_is_inside(qc_place inner, qc_place outer);
/* The text at a place as one line, without comments or layout. */
const char *qc_tokens_at(qc_arena *arena, qc_place place);
const char *qc_text_at(qc_arena *arena, qc_place place);
/* The start of a witness: inputs of the subject, and the command that runs them. */
qc_witness *qc_witness_new(const qc_audit *audit, qc_named_values inputs);
/* Values, as a witness points to them. */
const qc_named_values *qc_witness_values(const qc_audit *audit, const qc_state_values *values);
/* Gives an erratum the witness of a proof whose first side was the subject, and ends its message with the
 * first difference. */
qc_witness *qc_take_counterexample(const qc_audit *audit, const qc_counterexample *example,
                                   qc_erratum *erratum);
/* The line of the subject's text, from 1, that a byte of one of its sources is on. */
unsigned qc_line_in_subject(const qc_subject *subject, const qc_source *source, size_t offset);
/* Makes one line the faulty one. A number past the end stands for the last. */
void qc_blame_line(const qc_audit *audit, unsigned line, qc_finding *finding);
/* The subject, with its bindings and operands, but with another text in the audit's reading. */
qc_subject *qc_subject_with_text(const qc_audit *audit, const qc_source *source);
/* Whether a subject has pseudocode in a reading. */
bool qc_has_text(const qc_subject *subject, qc_reading reading);
/* The instructions that the subject's text calls. */
qc_subjects qc_called_instructions(const qc_audit *audit);

/* A copy for a question on the side, which has no witness. */
qc_audit qc_side_audit(const qc_audit *audit, qc_patience patience);
/* Proves the subject against another, within the audit's effort. */
qc_verdict qc_audit_proof(const qc_audit *audit, const qc_subject *other, qc_diagnostics *diagnostics);

/* ---- instances.c ---- */

/* Holds the operands that a text uses against those that its entry declares, if it declares any. */
void qc_check_declared_operands(qc_audit *audit, const qc_lowered *checked);
/* Leaves one finding for a fault that several instances of an entry share. */
void qc_merge_instances(qc_arena *arena, const qc_isa *isa, qc_findings *findings);

/* ---- trace.c ---- */

/* The lines of the subject's text that some outputs depend on, for these inputs: the statements that ran and
 * whose values reach them, and the tests that chose those. No outputs stand for all. */
qc_line_numbers qc_lines_behind(const qc_audit *audit, const qc_named_values *inputs,
                                const qc_strings *outputs);

/* ---- editions.c ---- */

/* The subject as the other manuals print it, the closest first. */
qc_subjects qc_other_printings(const qc_audit *audit);

/* ---- laws.c ---- */

/* What each law that has a text of its own holds the subject against. */
qc_subjects qc_sides_of_laws(const qc_audit *audit);

/* ---- model.c ---- */

/* The subject as the model has it. NULL if no family gives it a text, or if it has that very text. */
const qc_subject *qc_modelled(const qc_audit *audit);

/* ---- Preparing a plan ---- */

/* Fails on a law that cannot be read. */
bool qc_plan_laws(qc_arena *arena, qc_audit_plan *plan, qc_diagnostics *diagnostics);
void qc_free_laws(const qc_laws *laws);
void qc_plan_editions(qc_arena *arena, qc_audit_plan *plan);
void qc_plan_encodings(qc_arena *arena, qc_audit_plan *plan);
/* The manual whose fields and opcodes the audit's reading has. */
const qc_manual *qc_audited_tables(const qc_audit *audit);

/* ---- The families ---- */

/* Runs the family that has a check, in a new audit of the same plan, reading and subject, with no witnesses.
 */
qc_audit qc_audit_again(const qc_audit *like, qc_check_kind check);

void qc_audit_names(qc_audit *audit);
void qc_audit_operands(qc_audit *audit);
void qc_audit_widths(qc_audit *audit);
void qc_audit_paths(qc_audit *audit);
void qc_audit_copies(qc_audit *audit);
void qc_audit_editions(qc_audit *audit);
void qc_audit_model(qc_audit *audit);
void qc_audit_laws(qc_audit *audit);
void qc_audit_tables(qc_audit *audit);
void qc_audit_llvm(qc_audit *audit);
void qc_audit_examples(qc_audit *audit);
void qc_audit_vectors(qc_audit *audit);
/* The subject's correction, as something that is known without a check. */
void qc_audit_known(qc_audit *audit);

#endif
