/* An ELF file as it lies in a GPU's memory: laid out and relocated. Both shared objects, as lld links them,
 * and relocatable objects, as compilers and assemblers leave them, are read. No field of the file is trusted.
 */
#ifndef QC_EMU_LOADER_IMAGE_H
#define QC_EMU_LOADER_IMAGE_H

#include "base/compiled.h"
#include "isa/target_id.h"

enum { QC_LARGEST_IMAGE = 1 << 30 };

/* Bytes of an image, or of a file. */
typedef struct {
    uint64_t offset, size;
} qc_extent;

typedef struct {
    const char *name;
    uint64_t offset; /* in the image */
    uint64_t size;   /* 0 if it is not stated */
} qc_symbol;

/* What a code object was compiled for. */
typedef struct {
    unsigned machine; /* as in a qc_target */
    qc_target_features features;
} qc_code_target;

typedef struct {
    const char *path;
    unsigned machine; /* as in a qc_target */
    qc_feature_setting sramecc;
    /* What the code was compiled for, such as "Mesa", if that starts kernels otherwise than HSA; or NULL. */
    const char *other_system;
    uint64_t address; /* of the first byte */
    uint8_t *bytes;
    uint64_t size;
    qc_extent code; /* from the first executable byte to the last */
    QC_LIST(qc_extent) writable;
    QC_LIST(qc_symbol) symbols;
    const uint8_t *file;
    size_t file_size;
    QC_LIST(qc_extent) metadata;       /* MessagePack documents, in `file` */
    QC_LIST(uint64_t) section_offsets; /* in the image, of a relocatable object's sections */
    bool has_lines;                    /* it was compiled with -g */
} qc_image;
typedef QC_LIST(const qc_image *) qc_images;

/* False if the bytes do not start with the ELF header of a code object. */
bool qc_read_code_target(const void *file, size_t size, qc_code_target *target);

/* The file must last as long as the arena. NULL on failure. */
qc_image *qc_image_load(qc_arena *arena, const char *path, const void *file, size_t size, uint64_t address,
                        qc_diagnostics *diagnostics);
/* The same, but the file may have no code, as that of a translation unit without kernels has none. */
qc_image *qc_image_load_unit(qc_arena *arena, const char *path, const void *file, size_t size,
                             uint64_t address, qc_diagnostics *diagnostics);
/* As qc_image_load, but a symbol that the file does not define is at address 0. */
qc_image *qc_image_load_unlinked(qc_arena *arena, const char *path, const void *file, size_t size,
                                 uint64_t address, qc_diagnostics *diagnostics);

#endif
