/* The ways in which a function's code can fail to refine its IR, as terms. */
#ifndef QC_PROVE_LLVM_QUESTION_H
#define QC_PROVE_LLVM_QUESTION_H

#include "prove/code/execute.h"
#include "prove/llvm/source.h"
#include "record/verdict.h"

typedef enum {
    QC_LL_RESULT,
    QC_LL_PRESERVED,     /* a register that the caller counts on */
    QC_LL_INACTIVE_LANE, /* likewise */
    QC_LL_STORED,        /* bytes that the IR stores */
    QC_LL_STRAY_STORE,   /* a byte that only the code stores */
    QC_LL_EXIT,
} qc_ll_duty_kind;

/* One thing that the code must get right. */
typedef struct {
    qc_ll_duty_kind kind;
    qc_term wrong;            /* 1 bit: it is not surely right in this lane */
    qc_term loose;            /* 1 bit: it may be right even so */
    qc_term expected, actual; /* the first is QC_NO_TERM for a stray store */
    /* Where `actual` is at the end. */
    unsigned scalar; /* of a result */
    qc_ll_place place;
    qc_space space;
    qc_term address;
} qc_ll_duty;

typedef struct {
    const char *unsupported; /* what the code does that is not covered, or NULL */
    QC_LIST(qc_ll_duty) duties;
    qc_method method; /* the dearest that was needed to put the question so */
    /* These have 1 bit. The first three are to hold in every lane. */
    qc_term possible; /* the wave can start so, and the IR's behaviour is defined as far as it is followed */
    qc_term defined;  /* besides, no loop passes its bound on either side */
    qc_term settled;  /* besides, it is defined and takes these paths whatever the compiler chooses */
    qc_term fails;    /* some duty is wrong */
    qc_term surely_fails;
    qc_term ir_goes_on; /* the IR passes the bound on loops */
    qc_term *stops;     /* for each of the execution's: whether it is reached */
} qc_ll_question;

/* `end` is the sequence that qc_execute has left. */
qc_ll_question qc_ll_ask(const qc_ll_entry *entry, const qc_ll_source *source, const qc_sequence *end,
                         const qc_execution *run, qc_budget budget);

#endif
