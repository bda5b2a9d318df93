/* A kernel is a symbol NAME.kd, which points at its descriptor. The metadata lists kernels by that symbol. */
#include "emu/loader/kernel.h"

#include <msgpack.h>
#include <string.h>

#include "base/guard.h"
#include "base/map.h"
#include "emu/loader/kernel_choice.h"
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
static qc_strings symbols_of_kind(qc_arena *arena, const qc_image *image, qc_kernel_kind kind) {
    kind_search search = {.arena = arena, .kind = kind};
    visit_entries(image, list_if_of_kind, &search);
    return search.names;
}

qc_strings qc_kernels_of_kind(qc_arena *arena, const qc_images *units, qc_kernel_kind kind) {
    qc_strings names = {0};
    for (size_t unit = 0; unit < units->count; unit++) {
        qc_strings symbols = symbols_of_kind(arena, units->items[unit], kind);
        for (size_t i = 0; i < symbols.count; i++)
            QC_PUSH(arena, &names, qc_format(arena, "%s@%zu", symbols.items[i], unit + 1));
    }
    return names;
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

/* Adds the symbols with a suffix, by their names without it. */
static void gather(qc_arena *arena, const qc_image *image, size_t unit, const char *suffix,
                   qc_kernel_names *names) {
    qc_strings inits = symbols_of_kind(arena, image, QC_KERNEL_INIT);
    qc_strings finis = symbols_of_kind(arena, image, QC_KERNEL_FINI);
    qc_map seen = {.arena = arena}; /* a linked file has two tables of symbols */
    for (size_t i = 0; i < image->symbols.count; i++) {
        const qc_symbol *symbol = &image->symbols.items[i];
        if (!qc_ends_with(symbol->name, suffix) || qc_map_get(&seen, symbol->name))
            continue;
        qc_map_put(&seen, symbol->name, symbol);
        const char *name = qc_substring(arena, symbol->name, strlen(symbol->name) - strlen(suffix));
        bool is_automatic = qc_contains(&inits, name) || qc_contains(&finis, name);
        QC_PUSH(arena, names, (qc_kernel_name){name, unit, is_automatic, symbol});
    }
}

static const char *stem_of(qc_arena *arena, const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path, *dot = strrchr(name, '.');
    return dot ? qc_substring(arena, name, (size_t)(dot - name)) : name;
}

/* The start of bare code is named after its file, unless a label has that name. */
static const qc_kernel_name *choose_label(qc_arena *arena, const qc_image *image, const char *name,
                                          qc_diagnostics *diagnostics) {
    qc_symbol *start = QC_NEW(arena, qc_symbol);
    *start = (qc_symbol){.name = stem_of(arena, image->path), .offset = image->code.offset};
    qc_kernel_names names = {0};
    if (name)
        gather(arena, image, 0, "", &names);
    bool is_taken = false;
    for (size_t i = 0; i < names.count; i++)
        is_taken |= qc_equal(names.items[i].symbol, start->name);
    if (!is_taken)
        QC_PUSH(arena, &names, (qc_kernel_name){.symbol = start->name, .place = start});
    return qc_choose_kernel(arena, image->path, &names, name, diagnostics);
}

/* `scratch` takes the lists of names. */
static const qc_kernel_info *find_kernel(qc_arena *arena, qc_arena *scratch, const qc_images *units,
                                         const char *name, qc_diagnostics *diagnostics) {
    const qc_image *first = units->items[0];
    qc_kernel_names names = {0};
    for (size_t unit = 0; unit < units->count; unit++)
        gather(scratch, units->items[unit], unit, ".kd", &names);
    /* Compilers write metadata even where there is no kernel, so code that has some is not bare. */
    bool bare = names.count == 0 && units->count == 1 && first->metadata.count == 0;
    const qc_kernel_name *chosen = bare ? choose_label(scratch, first, name, diagnostics)
                                        : qc_choose_kernel(scratch, first->path, &names, name, diagnostics);
    if (!chosen)
        return NULL;
    qc_kernel_info *kernel = QC_NEW(arena, qc_kernel_info);
    const qc_image *image = kernel->image = units->items[chosen->unit];
    kernel->name = qc_string(arena, chosen->symbol);
    kernel->readable_name = qc_demangle(arena, kernel->name);
    kernel->entry = image->address + chosen->place->offset;
    const char *problem = bare ? NULL : read_kernel(arena, image, chosen->place, kernel);
    if (!problem && kernel->entry - image->address - image->code.offset >= image->code.size)
        problem = "it starts outside the code";
    if (problem)
        qc_error_in(diagnostics, image->path, 0, "kernel '%s' cannot run: %s", kernel->readable_name,
                    problem);
    return problem ? NULL : kernel;
}

const qc_kernel_info *qc_find_kernel_among(qc_arena *arena, const qc_images *units, const char *name,
                                           qc_diagnostics *diagnostics) {
    for (size_t unit = 0; unit < units->count; unit++) {
        const qc_image *image = units->items[unit];
        if (image->other_system) {
            qc_error_in(
                diagnostics, image->path, 0,
                "it was compiled for %s, whose kernels qcode cannot start: compile for amdgcn-amd-amdhsa",
                image->other_system);
            return NULL;
        }
    }
    qc_arena *scratch = qc_arena_new();
    const qc_kernel_info *kernel = find_kernel(arena, scratch, units, name, diagnostics);
    qc_arena_free(scratch);
    return kernel;
}

const qc_kernel_info *qc_find_kernel(qc_arena *arena, const qc_image *image, const char *name,
                                     qc_diagnostics *diagnostics) {
    return qc_find_kernel_among(arena, &(qc_images){&image, 1, 1}, name, diagnostics);
}
