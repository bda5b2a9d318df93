/* What `qcode errata` finds in a manual (docs/errata.md). A finding holds no pointer into an ISA. */
#ifndef QC_RECORD_FINDING_H
#define QC_RECORD_FINDING_H

#include "base/pack.h"
#include "eval/name.h"
#include "isa/isa.h"

/* Each check, and its name. The names are in the findings' ids, so users' baselines depend on them. */
#define QC_CHECKS(CHECK)                                                                                     \
    CHECK(SYNTAX, "syntax")                                                                                  \
    CHECK(UNDEFINED_NAME, "undefined-name")                                                                  \
    CHECK(NAME_CASE, "name-case")                                                                            \
    CHECK(SLICE_RANGE, "slice-range")                                                                        \
    CHECK(SHIFT_RANGE, "shift-range")                                                                        \
    CHECK(UNUSED_VALUE, "unused-value")                                                                      \
    CHECK(MISSING_OPERAND, "missing-operand")                                                                \
    CHECK(UNUSED_OPERAND, "unused-operand")                                                                  \
    CHECK(WHOLE_MASK, "whole-mask")                                                                          \
    CHECK(OVERFLOW, "overflow")                                                                              \
    CHECK(PROMOTION, "promotion")                                                                            \
    CHECK(DEAD_BRANCH, "dead-branch")                                                                        \
    CHECK(UNWRITTEN_OUTPUT, "unwritten-output")                                                              \
    CHECK(UNASSIGNED, "unassigned")                                                                          \
    CHECK(CONSTANT_RESULT, "constant-result")                                                                \
    CHECK(COPIES, "copies")                                                                                  \
    CHECK(LAW, "law")                                                                                        \
    CHECK(EDITION, "edition")                                                                                \
    CHECK(MODEL, "model")                                                                                    \
    CHECK(OPCODE_TABLE, "opcode-table")                                                                      \
    CHECK(FIELDS, "fields")                                                                                  \
    CHECK(LLVM_OPCODE, "llvm-opcode")                                                                        \
    CHECK(LLVM_FIELD, "llvm-field")                                                                          \
    CHECK(EXAMPLE, "example")                                                                                \
    CHECK(MEASUREMENT, "measurement")                                                                        \
    CHECK(KNOWN, "known") /* a correction that no check found */

#define QC_CHECK_CONSTANT(constant, name) QC_CHECK_##constant,
typedef enum { QC_CHECKS(QC_CHECK_CONSTANT) QC_CHECK_COUNT } qc_check_kind;

/* A bit for each check. */
typedef uint64_t qc_check_set;
#define QC_CHECK_BIT(check) ((qc_check_set)1 << (check))

typedef enum { QC_CONFIDENCE_LOW, QC_CONFIDENCE_MEDIUM, QC_CONFIDENCE_HIGH } qc_confidence;

/* How to see a fault. The values are text, because many are quoted from a manual or a file of measurements.
 * Any pointer but `command` may be NULL. */
typedef struct {
    const qc_named_values *inputs;
    qc_named_values floats;                  /* the inputs that are floats, in decimal */
    const qc_named_values *outputs, *wanted; /* what the text gives, and what it should give */
    const char *command;
    const char *other_command; /* runs what the text disagrees with */
    const char *law;           /* the name of the law that is broken */
    const char *llvm;          /* what LLVM's disassembler says */
} qc_witness;

typedef QC_LIST(unsigned) qc_line_numbers;

/* What an edit changes, and the words for that in JSON. */
#define QC_EDITS(EDIT)                                                                                       \
    EDIT(CONSTANT, "constant")                                                                               \
    EDIT(OPERATOR, "operator")                                                                               \
    EDIT(NAME, "name")         /* of an operand, a variable, a helper or a type */                           \
    EDIT(EXCHANGE, "exchange") /* of two names in a line */                                                  \
    EDIT(PUNCTUATION, "punctuation")                                                                         \
    EDIT(REPLACED_LINE, "replaced-line")                                                                     \
    EDIT(ADDED_LINE, "added-line")                                                                           \
    EDIT(REMOVED_LINE, "removed-line")

#define QC_EDIT_CONSTANT_OF(constant, name) QC_EDIT_##constant,
typedef enum { QC_EDITS(QC_EDIT_CONSTANT_OF) } qc_edit_kind;

/* Two names and one range, after which each line starts with a space, a minus or a plus. */
enum { QC_PATCH_HEADING_LINES = 3 };

/* An edit of the pseudocode under which a finding's check is proved to pass. */
typedef struct {
    qc_edit_kind kind;
    const char *patch;  /* a unified diff */
    const char *source; /* the ISA:OPCODE that a new line comes from, or NULL */
    bool equals_model;  /* the repaired text is also proved to do what the core model does */
} qc_repair;

typedef struct {
    const char *id; /* depends on what is wrong, not on where it stands or what else was found */
    const char *isa;
    const char *op; /* an instruction, or an encoding for a finding about its fields */
    qc_strings ops; /* all instructions, where one finding speaks for several; otherwise none */
    const char *format, *section;
    unsigned page; /* or 0 */
    qc_check_kind check;
    qc_confidence confidence;
    const char *message;
    unsigned line;    /* of the pseudocode, from 1 */
    const char *text; /* of that line; NULL if no one line is at fault */
    qc_line_numbers
        lines; /* that the witness depends on, in order, where no one line is known to be at fault */
    qc_witness witness;
    const qc_repair *repair; /* or NULL. `line` is then the line that it changes, or where it adds one */
    /* What it has in common with findings in other instructions, in words, or NULL. It is hashed into an id,
     * so users' baselines depend on its every letter. */
    const char *convention;
    qc_strings ids;         /* of the findings that were folded into this one; otherwise none */
    bool corrected;         /* the corrected reading passes the check */
    const char *correction; /* the reason of that correction, or NULL */
} qc_finding;
typedef QC_LIST(qc_finding) qc_findings;

/* A question that got no answer. */
typedef struct {
    const char *op; /* NULL for the whole manual */
    qc_check_set checks;
    const char *reason;
} qc_open_question;

typedef struct {
    qc_findings findings; /* in the manual's order, with the known ones last */
    QC_LIST(qc_open_question) undecided;
} qc_errata;

const char *qc_finding_id(qc_arena *arena, const char *op, qc_check_kind check, const char *key);
const char *qc_edit_name(qc_edit_kind kind);
const char *qc_check_name(qc_check_kind check);
/* Their names, between spaces. */
const char *qc_check_names(qc_arena *arena, qc_check_set checks);
const char *qc_confidence_name(qc_confidence confidence);
/* In any letter case. */
bool qc_confidence_named(const char *name, qc_confidence *confidence);
/* The two encodings of an instruction may have different texts. NULL for a finding about an encoding. */
const qc_entry *qc_entry_of_finding(const qc_isa *isa, const qc_finding *finding);
/* Whether a finding is about an instruction. */
bool qc_finding_concerns(const qc_finding *finding, const char *op);

/* The id that a finding's convention has once it is folded, or NULL. */
const char *qc_convention_id(qc_arena *arena, const qc_finding *finding);
/* Makes one finding of each three or more that share a convention. It takes the place of the first, whose
 * witness it has. */
qc_findings qc_fold_conventions(qc_arena *arena, const qc_findings *findings);

void qc_pack_errata(qc_packer *packer, qc_errata *errata);

/* A whole run in the disk cache, by its ISA's digest (isa/isa.h). `variant` stands for its options. Under ""
 * is the last run on the printed reading, whatever it was compared with. */
bool qc_read_cached_errata(qc_arena *arena, const char *digest, const char *variant, qc_errata *errata);
void qc_write_cached_errata(const char *digest, const char *variant, qc_errata *errata);

#endif
