/* A region is the included part of a graph, as one native function of the type qc_region. */
#ifndef QC_EMU_JIT_REGION_H
#define QC_EMU_JIT_REGION_H

#include "codegen/unit.h"
#include "emu/jit/graph.h"

/* The graph has been analysed. Entries are numbered from 0, in the order of the vertices. Returns false, with
 * an internal error, if the function could retry after an effect; it must then not be run. */
bool qc_add_region(qc_unit *unit, const char *symbol, const qc_graph *graph, qc_diagnostics *diagnostics);

#endif
