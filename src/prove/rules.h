/* The rules on which two ISAs may part for one pair of instructions. A rule is a helper or binding that both
 * sides use and that the corpus defines otherwise for each; or several such, which corpus/causes.qc puts
 * together. */
#ifndef QC_PROVE_RULES_H
#define QC_PROVE_RULES_H

#include "isa/loan.h"
#include "prove/miter.h"

typedef struct {
    qc_cause cause;
    qc_definitions definitions[2]; /* each side's */
    bool is_declared;              /* by a @cause section */
} qc_parting_rule;

typedef struct {
    QC_LIST(qc_parting_rule) rules;
    /* What only one side uses. It changes nothing on the other, but goes along with a rule that may need it.
     */
    qc_definitions companions[2];
} qc_parting_rules;

qc_parting_rules qc_find_parting_rules(const qc_miter *miter);
/* One side's subject, with the other's version of the rules for which `chosen` is set. */
const qc_subject *qc_borrow_rules(const qc_miter *miter, unsigned side, const qc_parting_rules *parting,
                                  const bool *chosen);

#endif
