/* Builds an ISA's handlers into a library that needs nothing of qcode (docs/library.md). */
#ifndef QC_CODEGEN_LIBRARY_BUILD_H
#define QC_CODEGEN_LIBRARY_BUILD_H

#include "isa/subject.h"

typedef struct {
    const qc_isa *isa;
    qc_reading reading;
    const char *folder;
    const char *name;    /* of the files and symbols, a C identifier; NULL makes one from the ISA's */
    const char *cpu;     /* as in qc_host_target */
    qc_strings patterns; /* shell patterns for the opcodes' names, in any letter case; none is all opcodes */
    unsigned lanes;      /* the one wave size to build, or 0 for all that the ISA has */
    bool llvm;           /* also write the LLVM IR as text */
    unsigned jobs;       /* 0 is one for each processor */
    void (*progress)(const char *stage, size_t done, size_t total); /* may be NULL */
} qc_library_options;

typedef struct {
    qc_strings files;
    size_t entries, unsupported;
    size_t handlers;        /* that differ */
    const char *no_decoder; /* why the library has none, or NULL */
} qc_built_library;

/* The folder's files are replaced only once all the new ones are complete. This forks workers. */
bool qc_build_library(qc_arena *arena, const qc_library_options *options, qc_built_library *built,
                      qc_diagnostics *diagnostics);

#endif
