/* The code objects in a file as a compiler wrote it: an offload bundle, compressed or not; a host's
 * executable, shared library or object; or an archive of those. No field of the file is trusted. */
#ifndef QC_EMU_LOADER_BUNDLE_H
#define QC_EMU_LOADER_BUNDLE_H

#include "emu/loader/image.h"

typedef struct {
    const void *bytes;
    size_t size;
    qc_code_target target;
    size_t bundle; /* the objects of one translation unit have the same number, and come one after another */
} qc_code_object;

/* The object's bytes last only for the call. */
typedef void qc_object_visitor(const qc_code_object *object, void *context);

/* Visits the objects in the order of the file. It is an error if there is none. */
bool qc_visit_code_objects(const char *path, const void *bytes, size_t size, qc_object_visitor *visit,
                           void *context, qc_diagnostics *diagnostics);

#endif
