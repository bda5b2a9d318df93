/* An entry whose operands may have several types stands for an instance with each: ADD.d and ADD.f, or
 * MOV.f.d for an f result from d sources. A field with named values comes first, as in CMP.lt.d. */
#ifndef QC_ISA_INSTANCE_H
#define QC_ISA_INSTANCE_H

#include "isa/isa.h"

enum { QC_MOST_INSTANCES = 50000 };

/* Gives an ISA a manual in which instances take the place of such entries, and makes all of their names
 * known. An instance that only mixes the widths of its operands can be named, but is not in the manual. */
bool qc_instantiate(qc_arena *arena, qc_isa *isa, qc_diagnostics *diagnostics);

/* An entry's operand by its place among those of its kind, or NULL. */
const qc_entry_operand *qc_nth_operand(const qc_entry *entry, qc_operand_kind kind, size_t index);

/* The instance of `op`, such as "add" or "cmp.lt", that is closest to these types. For an instruction with no
 * instances it is the entry itself. NULL if there is none. */
const qc_entry *qc_isa_instance(const qc_isa *isa, const char *op, const char *result_type,
                                const char *source_type);
/* Whether a name is another and then a dot, as ADD.d is of add. */
bool qc_is_instance_of(const char *name, const char *stem);
/* The first names of the manual's instances of an entry, each without the entry's own: ".ud .d". */
const char *qc_instance_suffixes(qc_arena *arena, const qc_isa *isa, const char *generic);

/* A name with no type means the first instance. This says so, if there are others. */
void qc_warn_of_default_instance(const qc_isa *isa, const qc_entry *found, const char *op,
                                 qc_diagnostics *diagnostics);
/* For a name that was not found. If only its suffix is wrong, this says so and returns true. */
bool qc_refuse_missing_instance(const qc_isa *isa, const char *op, qc_diagnostics *diagnostics);

#endif
