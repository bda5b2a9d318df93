/* A kernel is a symbol NAME.kd, which points at its descriptor. The metadata lists kernels by that symbol. */
#include "emu/loader/kernel.h"

#include <msgpack.h>
#include <string.h>

#include "base/guard.h"
#include "base/map.h"
#include "emu/loader/names.h"

_Static_assert(sizeof(qc_descriptor) == 64, "a descriptor is copied straight from the image");

enum { PROPERTY_WAVE32 = 1 << 10, RESOURCES2_DYNAMIC_VGPRS = 1 << 6 };

unsigned qc_kernel_lanes(const qc_kernel_info *kernel) {
    return kernel->descriptor.properties & PROPERTY_WAVE32 ? 32 : 64;
}

bool qc_kernel_has_dynamic_vgprs(const qc_kernel_info *kernel, const qc_features *features) {
    return features->dynamic_vgprs && kernel->descriptor.resources2 & RESOURCES2_DYNAMIC_VGPRS;
}

static unsigned least(unsigned a, unsigned b) {
    return a < b ? a : b;
}

qc_register_counts qc_kernel_registers(const qc_kernel_info *kernel, const qc_features *features) {
    enum { VGPRS_IN_FILE = QC_FIRST_ACCVGPR };
    qc_register_counts counts = {.vgprs = VGPRS_IN_FILE,
                                 .accumulators = features->accumulators ? VGPRS_IN_FILE : 0,
                                 .sgprs = QC_SGPR_VCC};
    if (!kernel->has_descriptor || qc_kernel_has_dynamic_vgprs(kernel, features))
        return counts;
    const qc_descriptor *descriptor = &kernel->descriptor;
    unsigned unit = features->accumulators || qc_kernel_lanes(kernel) == 32 ? 8 : 4;
    unsigned all = ((descriptor->resources1 & 0x3f) + 1) * unit;
    counts.vgprs = least(all, VGPRS_IN_FILE);
    if (features->accumulators && kernel->lacks_rsrc3) {
        counts.accumulators = counts.vgprs; /* only RSRC3 says where the two kinds part */
    } else if (features->accumulators) {
        counts.vgprs = least(all, ((descriptor->resources3 & 0x3f) + 1) * 4);
        counts.accumulators = least(all - counts.vgprs, VGPRS_IN_FILE);
    }
    /* The descriptor counts SGPRs in eights, and they are given out in sixteens. */
    if (features->counted_sgprs)
        counts.sgprs = least(((descriptor->resources1 >> 7 & 7) + 1) * 16, QC_SGPR_VCC);
    return counts;
}

const qc_kernel_info *qc_kernel_with_resources(qc_arena *arena, const qc_kernel_info *kernel,
                                               const qc_resources *resources, unsigned lanes,
                                               const qc_features *features) {
    qc_kernel_info *copy = qc_copy(arena, kernel, sizeof *kernel);
    qc_descriptor *descriptor = &copy->descriptor;
    uint32_t lds_blocks = resources->rsrc2 >> 15 & 0x1ff;
    copy->has_descriptor = copy->lacks_rsrc3 = true;
    descriptor->resources1 = resources->rsrc1;
    descriptor->resources2 = resources->rsrc2;
    descriptor->lds_size = lds_blocks * features->rsrc2_lds_unit;
    if (lanes == 32)
        descriptor->properties |= PROPERTY_WAVE32;
    /* Neither word has the size of scratch. */
    if (!kernel->has_descriptor)
        descriptor->properties |= QC_USES_DYNAMIC_STACK;
    return copy;
}

/* ---- Metadata ---- */

/* Finds the numbers in a type such as "float", "float4*" or "uint32_t". Clang names the types of OpenCL C.
 * HIP's metadata has none, and a structure or a user's own typedef does not show its elements. */
static void find_element(qc_arena *arena, qc_parameter *parameter) {
    static const struct {
        const char *name, *exact_name;
        char kind;
        uint16_t bits;
    } types[] = {
        {"char", "int8_t", 'i', 8},      {"uchar", "uint8_t", 'u', 8},   {"short", "int16_t", 'i', 16},
        {"ushort", "uint16_t", 'u', 16}, {"int", "int32_t", 'i', 32},    {"uint", "uint32_t", 'u', 32},
        {"long", "int64_t", 'i', 64},    {"ulong", "uint64_t", 'u', 64}, {"half", "half", 'f', 16},
        {"float", "float", 'f', 32},     {"double", "double", 'f', 64},
    };
    const char *type = parameter->type_name;
    const char *name = qc_substring(arena, type, strlen(type) - qc_ends_with(type, "*"));
    qc_strings lengths = qc_split(arena, "2 3 4 8 16", " ");
    for (size_t i = 0; i < QC_COUNT(types); i++) {
        bool is_vector =
            qc_starts_with(name, types[i].name) && qc_contains(&lengths, name + strlen(types[i].name));
        if (is_vector || qc_equal(name, types[i].name) || qc_equal(name, types[i].exact_name)) {
            parameter->element_kind = types[i].kind;
            parameter->element_bits = types[i].bits;
        }
    }
}

static bool is_string(msgpack_object object, const char *text) {
    return object.type == MSGPACK_OBJECT_STR && object.via.str.size == strlen(text) &&
           memcmp(object.via.str.ptr, text, object.via.str.size) == 0;
}

/* Nil if it is absent. */
static msgpack_object member(msgpack_object map, const char *key) {
    for (uint32_t i = 0; map.type == MSGPACK_OBJECT_MAP && i < map.via.map.size; i++)
        if (is_string(map.via.map.ptr[i].key, key))
            return map.via.map.ptr[i].val;
    return (msgpack_object){.type = MSGPACK_OBJECT_NIL};
}

static msgpack_object_array items(msgpack_object object) {
    return object.type == MSGPACK_OBJECT_ARRAY ? object.via.array : (msgpack_object_array){0};
}

/* 0 if it is absent, and UINT32_MAX for anything else that does not fit. */
static uint32_t number(msgpack_object object) {
    if (object.type == MSGPACK_OBJECT_POSITIVE_INTEGER && object.via.u64 < UINT32_MAX)
        return (uint32_t)object.via.u64;
    return object.type == MSGPACK_OBJECT_NIL ? 0 : UINT32_MAX;
}

/* NULL for anything but a string. */
static const char *string(qc_arena *arena, msgpack_object object) {
    return object.type == MSGPACK_OBJECT_STR ? qc_substring(arena, object.via.str.ptr, object.via.str.size)
                                             : NULL;
}

static qc_kernel_kind kind_of(msgpack_object entry) {
    if (is_string(member(entry, ".kind"), "init"))
        return QC_KERNEL_INIT;
    return is_string(member(entry, ".kind"), "fini") ? QC_KERNEL_FINI : QC_KERNEL_NORMAL;
}

static bool read_entry(qc_arena *arena, msgpack_object entry, qc_kernel_info *kernel) {
    static const char *const most_groups[] = {".max_num_workgroups_x", ".max_num_workgroups_y",
                                              ".max_num_workgroups_z"};
    kernel->has_metadata = true;
    kernel->kind = kind_of(entry);
    kernel->needs_whole_groups = number(member(entry, ".uniform_work_group_size")) != 0;
    for (unsigned axis = 0; axis < 3; axis++)
        kernel->most_groups[axis] = number(member(entry, most_groups[axis]));
    kernel->most_threads = number(member(entry, ".max_flat_workgroup_size"));
    msgpack_object_array required = items(member(entry, ".reqd_workgroup_size"));
    for (uint32_t i = 0; i < required.size && i < 3; i++)
        kernel->required_threads[i] = number(required.ptr[i]);
    msgpack_object_array list = items(member(entry, ".args"));
    for (uint32_t i = 0; i < list.size; i++) {
        qc_parameter parameter = {.kind = string(arena, member(list.ptr[i], ".value_kind")),
                                  .offset = number(member(list.ptr[i], ".offset")),
                                  .size = number(member(list.ptr[i], ".size")),
                                  .alignment = number(member(list.ptr[i], ".pointee_align")),
                                  .type_name = string(arena, member(list.ptr[i], ".type_name"))};
        if (!parameter.kind || (uint64_t)parameter.offset + parameter.size > QC_LARGEST_KERNARG)
            return false;
        if (parameter.type_name)
            find_element(arena, &parameter);
        if (qc_starts_with(parameter.kind, "hidden_"))
            QC_PUSH(arena, &kernel->hidden, parameter);
        else
            QC_PUSH(arena, &kernel->explicit, parameter);
    }
    return true;
}

static void destroy_document(void *document) {
    msgpack_unpacked_destroy(document);
}

/* Calls `visit` with the entry of each kernel. Returns false if that does, or if a document is damaged. */
static bool visit_entries(const qc_image *image, bool (*visit)(msgpack_object entry, void *context),
                          void *context) {
    bool sound = true;
    for (size_t i = 0; i < image->metadata.count && sound; i++) {
        qc_extent extent = image->metadata.items[i];
        msgpack_unpacked document;
        msgpack_unpacked_init(&document);
        qc_cleanup cleanup;
        qc_cleanup_start(&cleanup, destroy_document, &document);
        sound = msgpack_unpack_next(&document, (const char *)image->file + extent.offset, extent.size,
                                    NULL) == MSGPACK_UNPACK_SUCCESS;
        msgpack_object_array list = items(member(document.data, "amdhsa.kernels"));
        for (uint32_t j = 0; sound && j < list.size; j++)
            sound = visit(list.ptr[j], context);
        qc_cleanup_end(&cleanup);
    }
    return sound;
}

typedef struct {
    qc_arena *arena;
    const char *symbol;
    qc_kernel_info *kernel;
} entry_search;

static bool read_if_sought(msgpack_object entry, void *context) {
    const entry_search *search = context;
    if (search->kernel->has_metadata || !is_string(member(entry, ".symbol"), search->symbol))
        return true;
    return read_entry(search->arena, entry, search->kernel);
}

typedef struct {
    qc_arena *arena;
    qc_kernel_kind kind;
    qc_strings names;
} kind_search;

static bool list_if_of_kind(msgpack_object entry, void *context) {
    kind_search *search = context;
    const char *name =
        kind_of(entry) == search->kind ? string(search->arena, member(entry, ".symbol")) : NULL;
    if (!name)
        return true;
    if (qc_ends_with(name, ".kd"))
        name = qc_substring(search->arena, name, strlen(name) - strlen(".kd"));
    QC_PUSH(search->arena, &search->names, name);
    return true;
}

/* Damage to the metadata is reported when a kernel is looked up. */
qc_strings qc_kernels_of_kind(qc_arena *arena, const qc_image *image, qc_kernel_kind kind) {
    kind_search search = {.arena = arena, .kind = kind};
    visit_entries(image, list_if_of_kind, &search);
    return search.names;
}

/* ---- Kernels ---- */

static const char *read_kernel(qc_arena *arena, const qc_image *image, const qc_symbol *symbol,
                               qc_kernel_info *kernel) {
    if (symbol->offset > image->size - sizeof kernel->descriptor)
        return "its descriptor lies outside the file";
    memcpy(&kernel->descriptor, image->bytes + symbol->offset, sizeof kernel->descriptor);
    kernel->has_descriptor = true;
    kernel->descriptor_address = image->address + symbol->offset;
    kernel->entry = kernel->descriptor_address + kernel->descriptor.entry_offset;
    if (kernel->descriptor.kernarg_size > QC_LARGEST_KERNARG)
        return "its arguments are over the limit of 1 MiB";
    entry_search search = {arena, symbol->name, kernel};
    return visit_entries(image, read_if_sought, &search) ? NULL : "its metadata is damaged";
}

static const qc_symbol *choose(qc_arena *arena, const qc_image *image, const qc_strings *names,
                               const qc_map *symbols, const char *name, qc_diagnostics *diagnostics) {
    enum { MOST_LISTED = 50 };
    const qc_symbol *symbol = name                ? qc_map_get(symbols, name)
                              : names->count == 1 ? qc_map_get(symbols, names->items[0])
                                                  : NULL;
    if (symbol)
        return symbol;
    qc_text list = {.arena = arena};
    for (size_t i = 0; i < names->count && i <= MOST_LISTED; i++)
        qc_text_format(&list, "%s%s", i ? ", " : "", i < MOST_LISTED ? names->items[i] : "...");
    const char *known = qc_text_string(&list);
    if (names->count == 0)
        qc_error_in(diagnostics, image->path, 0, "the file has no kernel to launch, only functions or data");
    else if (name)
        qc_error_in(diagnostics, image->path, 0, "there is no kernel '%s'; the file has %s", name, known);
    else
        qc_error_in(diagnostics, image->path, 0, "name one of the kernels: %s", known);
    return NULL;
}

/* The symbols with a suffix, by their names without it. */
static qc_strings gather(qc_arena *arena, const qc_image *image, const char *suffix, qc_map *symbols) {
    qc_strings names = {0};
    for (size_t i = 0; i < image->symbols.count; i++) {
        const qc_symbol *symbol = &image->symbols.items[i];
        if (!qc_ends_with(symbol->name, suffix))
            continue;
        const char *name = qc_substring(arena, symbol->name, strlen(symbol->name) - strlen(suffix));
        if (!qc_map_get(symbols, name))
            QC_PUSH(arena, &names, name);
        qc_map_put(symbols, name, symbol);
    }
    return names;
}

static const char *stem_of(qc_arena *arena, const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path, *dot = strrchr(name, '.');
    return dot ? qc_substring(arena, name, (size_t)(dot - name)) : name;
}

/* The start of bare code is named after its file, unless a label has that name. */
static qc_strings gather_labels(qc_arena *arena, const qc_image *image, const qc_symbol *start,
                                qc_map *symbols) {
    qc_strings names = gather(arena, image, "", symbols);
    if (!qc_map_get(symbols, start->name)) {
        QC_PUSH(arena, &names, start->name);
        qc_map_put(symbols, start->name, start);
    }
    return names;
}

static qc_strings keep_normal(qc_arena *arena, const qc_image *image, qc_strings names) {
    qc_strings inits = qc_kernels_of_kind(arena, image, QC_KERNEL_INIT);
    qc_strings finis = qc_kernels_of_kind(arena, image, QC_KERNEL_FINI);
    qc_strings normal = {0};
    for (size_t i = 0; i < names.count; i++)
        if (!qc_contains(&inits, names.items[i]) && !qc_contains(&finis, names.items[i]))
            QC_PUSH(arena, &normal, names.items[i]);
    return normal;
}

const qc_kernel_info *qc_find_kernel(qc_arena *arena, const qc_image *image, const char *name,
                                     qc_diagnostics *diagnostics) {
    if (image->other_system) {
        qc_error_in(diagnostics, image->path, 0,
                    "it was compiled for %s, whose kernels qcode cannot start: compile for amdgcn-amd-amdhsa",
                    image->other_system);
        return NULL;
    }
    qc_kernel_info *kernel = QC_NEW(arena, qc_kernel_info);
    qc_map symbols = {.arena = arena};
    qc_strings names = gather(arena, image, ".kd", &symbols);
    /* Compilers write metadata even where there is no kernel, so code that has some is not bare. */
    bool bare = names.count == 0 && image->metadata.count == 0;
    const qc_symbol start = {.name = stem_of(arena, image->path), .offset = image->code.offset};
    names = bare ? gather_labels(arena, image, &start, &symbols) : keep_normal(arena, image, names);
    const qc_symbol *symbol =
        bare && !name ? &start : choose(arena, image, &names, &symbols, name, diagnostics);
    if (!symbol)
        return NULL;
    kernel->name = name ? qc_string(arena, name) : bare ? start.name : names.items[0];
    kernel->readable_name = qc_demangle(arena, kernel->name);
    kernel->entry = image->address + symbol->offset;
    const char *problem = bare ? NULL : read_kernel(arena, image, symbol, kernel);
    if (!problem && kernel->entry - image->address - image->code.offset >= image->code.size)
        problem = "it starts outside the code";
    if (problem)
        qc_error_in(diagnostics, image->path, 0, "kernel '%s' cannot run: %s", kernel->readable_name,
                    problem);
    return problem ? NULL : kernel;
}
