/* Proves what becomes of a file's lines of assembly in another ISA. */
#ifndef QC_PROVE_PORT_H
#define QC_PROVE_PORT_H

#include "prove/prove.h"
#include "record/counterpart.h"

typedef struct {
    qc_given_modifiers given;
    bool open[QC_LOCATION_COUNT]; /* set by the line, but to a value that is not worked out */
    const char *unknown;          /* a word whose effect qcode does not know, or NULL */
} qc_line_modifiers;

/* An instruction as one line uses it. */
typedef struct {
    const char *name;
    const qc_line_modifiers *modifiers; /* NULL if the line has none */
    qc_counterpart *counterpart;        /* for the result */
} qc_line_use;

typedef struct {
    const qc_isa *from, *to;
    const char *from_name, *to_name; /* what users call the two */
    QC_LIST(qc_line_use) uses;
} qc_port;

/* Fills in each use's counterpart. It forks, as base/pool.h does. */
typedef void qc_port_judge(qc_arena *arena, const qc_port *port);
qc_port_judge qc_judge_port;

#endif
