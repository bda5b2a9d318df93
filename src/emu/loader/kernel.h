/* The kernels of an image: what their descriptors and the metadata say about starting them. */
#ifndef QC_EMU_LOADER_KERNEL_H
#define QC_EMU_LOADER_KERNEL_H

#include "emu/loader/image.h"
#include "isa/features.h"
#include "qcode/emulate.h"

enum { QC_LARGEST_KERNARG = 1 << 20 };
enum { QC_USES_DYNAMIC_STACK = 1 << 11 }; /* in a descriptor's `properties` */

/* The layout in LLVM's AMDHSAKernelDescriptor.h. */
typedef struct {
    uint32_t lds_size, scratch_size, kernarg_size, reserved0;
    uint64_t entry_offset; /* from the descriptor */
    uint32_t reserved1[5];
    uint32_t resources3, resources1, resources2;
    uint16_t properties, preload;
    uint32_t reserved2;
} qc_descriptor;

/* Init kernels run before the first launch of their module, and fini kernels after the last. */
typedef enum { QC_KERNEL_NORMAL, QC_KERNEL_INIT, QC_KERNEL_FINI } qc_kernel_kind;

typedef struct {
    const char *name;          /* its symbol */
    const char *readable_name; /* demangled, for reports */
    const qc_image *image;
    qc_kernel_kind kind;
    uint64_t entry;      /* an address */
    bool has_descriptor; /* otherwise it is bare code, and the rest is zero */
    qc_descriptor descriptor;
    uint64_t descriptor_address;
    bool has_metadata;
    QC_LIST(qc_parameter) explicit, hidden;
    uint32_t most_threads, required_threads[3], most_groups[3]; /* 0 if not stated */
    bool needs_whole_groups;
    bool lacks_rsrc3; /* its descriptor was made from the other two words */
} qc_kernel_info;

/* The registers that a kernel's waves have. VCC and the scalar registers after it are always there. */
typedef struct {
    unsigned vgprs, accumulators, sgprs;
} qc_register_counts;

/* The kernel of a name, as qc_choose_kernel takes it. In code without descriptors or metadata the name is any
 * symbol's, and NULL or the file's own is the start of the code. Returns NULL on failure. */
const qc_kernel_info *qc_find_kernel_among(qc_arena *arena, const qc_images *units, const char *name,
                                           qc_diagnostics *diagnostics);
/* The same, in one image. */
const qc_kernel_info *qc_find_kernel(qc_arena *arena, const qc_image *image, const char *name,
                                     qc_diagnostics *diagnostics);
/* Names that choose the kernels which the metadata lists as of a kind, in its order. */
qc_strings qc_kernels_of_kind(qc_arena *arena, const qc_images *units, qc_kernel_kind kind);
/* A copy of a kernel whose descriptor is what a driver's registers say, for waves of so many lanes. */
const qc_kernel_info *qc_kernel_with_resources(qc_arena *arena, const qc_kernel_info *kernel,
                                               const qc_resources *resources, unsigned lanes,
                                               const qc_features *features);
/* 32 or 64. The kernel has a descriptor. */
unsigned qc_kernel_lanes(const qc_kernel_info *kernel);
bool qc_kernel_has_dynamic_vgprs(const qc_kernel_info *kernel, const qc_features *features);
/* Bare code has every register, and so has a kernel with dynamic VGPRs. */
qc_register_counts qc_kernel_registers(const qc_kernel_info *kernel, const qc_features *features);

#endif
