/* What `qcode errata` finds in a manual (docs/errata.md). A finding holds no pointer into an ISA. */
#ifndef QC_RECORD_FINDING_H
#define QC_RECORD_FINDING_H

#include "base/pack.h"
#include "eval/name.h"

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
    qc_witness witness;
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

const char *qc_check_name(qc_check_kind check);
/* Their names, between spaces. */
const char *qc_check_names(qc_arena *arena, qc_check_set checks);
const char *qc_confidence_name(qc_confidence confidence);
/* In any letter case. */
bool qc_confidence_named(const char *name, qc_confidence *confidence);
/* Whether a finding is about an instruction. */
bool qc_finding_concerns(const qc_finding *finding, const char *op);

void qc_pack_errata(qc_packer *packer, qc_errata *errata);

/* A whole run in the disk cache, by its ISA's digest (isa/isa.h). `variant` stands for its options. Under ""
 * is the last run on the printed reading, whatever it was compared with. */
bool qc_read_cached_errata(qc_arena *arena, const char *digest, const char *variant, qc_errata *errata);
void qc_write_cached_errata(const char *digest, const char *variant, qc_errata *errata);

#endif
