/* Assembly or an llvm-objdump listing, with what each instruction computes. */
#ifndef QC_REPORT_ANNOTATE_H
#define QC_REPORT_ANNOTATE_H

#include "asm/syntax.h"
#include "report/explain.h"
#include "report/isa_set.h"
#include "report/modifiers.h"
#include "report/verdict.h"

typedef struct {
    const char *mnemonic;
    const qc_subject *subject; /* NULL if it is not recognised */
    const char *computes;
    qc_findings errata;
    qc_named_values roles;
    const qc_line_modifiers *modifiers; /* NULL without a port, or if the line has none */
    qc_counterpart port;                /* all zeros without a port */
} qc_annotation;

typedef struct {
    const char *text;   /* without its end, and without an earlier annotation */
    const char *ending; /* "\n", "\r\n" or "" */
    const char *mark;   /* starts the comment; NULL if the line cannot take one */
    QC_LIST(qc_annotation) annotations;
} qc_annotated_line;
typedef QC_LIST(qc_annotated_line) qc_annotated_lines;

/* Warns of each instruction that it does not recognise. The ISA must be open. With `ports`, it also reads the
 * lines' modifiers. */
qc_annotated_lines qc_annotate(qc_isa_set *isas, qc_lazy_isa *member, bool ports, const char *path,
                               const char *text, qc_diagnostics *diagnostics);
/* The same for another syntax, whose errors are reported and leave their lines as they are. */
qc_annotated_lines qc_annotate_syntax(qc_isa_set *isas, qc_lazy_isa *member, const qc_assembly_syntax *syntax,
                                      const char *path, const char *text, qc_diagnostics *diagnostics);
/* What to prove of the lines to fill in their ports. Both ISAs must be open. */
qc_port qc_port_of(qc_arena *arena, const qc_annotated_lines *lines, const qc_lazy_isa *from,
                   const qc_lazy_isa *to);
/* Whether the instruction is missing, renamed or different in the port's ISA. */
bool qc_needs_porting(const qc_annotation *annotation);
/* Appends the line with its comment. */
void qc_write_annotated(const qc_annotated_line *line, bool colour, qc_text *out);

#endif
