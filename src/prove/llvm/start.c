/* What a wave has besides the arguments in its registers: MODE, the ids of its work-items and its workgroup,
 * and a kernel's pointers and arguments. */
#include <string.h>

#include "base/number.h"
#include "prove/llvm/convention.h"
#include "prove/llvm/query.h"

enum { MOST_ITEMS = 1024, ID_BITS = 10, PRELOAD_PROLOGUE = 256 /* bytes */ };

static const char *attribute(const qc_ll_entry *entry, const char *name) {
    return qc_ll_string_attribute(entry->arena, entry->function, name);
}

/* ---- Floats ---- */

/* A function's attribute wins over llc's option of the same name. */
static const char *denormal_setting(const qc_ll_entry *entry, const char *name) {
    const char *value = attribute(entry, name);
    return value ? value : qc_ll_option(entry->llc_options, name);
}

/* A setting is "OUTPUTS,INPUTS", or one word for both. A dynamic mode is taken to be IEEE. */
static qc_ll_denormals read_denormals(qc_ll_entry *entry, const char *setting) {
    if (!setting)
        return (qc_ll_denormals){0};
    const char *comma = strchr(setting, ',');
    if (strstr(setting, "positive-zero"))
        entry->unsupported = "the denormal mode positive-zero";
    return (qc_ll_denormals){.flushes_inputs = qc_starts_with(comma ? comma + 1 : setting, "preserve-sign"),
                             .flushes_outputs = qc_starts_with(setting, "preserve-sign")};
}

static uint32_t denormal_field(qc_ll_denormals denormals) {
    return (uint32_t)!denormals.flushes_inputs | (uint32_t)!denormals.flushes_outputs << 1;
}

static bool is_on(const char *value) {
    return value && !qc_equal(value, "false") && !qc_equal(value, "0");
}

static LLVMFastMathFlags flags_throughout(const qc_ll_entry *entry) {
    static const struct {
        const char *name;
        LLVMFastMathFlags flags;
    } settings[] = {{"no-nans-fp-math", LLVMFastMathNoNaNs},
                    {"no-infs-fp-math", LLVMFastMathNoInfs},
                    {"no-signed-zeros-fp-math", LLVMFastMathNoSignedZeros},
                    {"approx-func-fp-math", LLVMFastMathApproxFunc},
                    {"unsafe-fp-math", LLVMFastMathAll & ~(LLVMFastMathNoNaNs | LLVMFastMathNoInfs)}};
    LLVMFastMathFlags flags = 0;
    for (size_t i = 0; i < QC_COUNT(settings); i++)
        if (is_on(attribute(entry, settings[i].name)) ||
            is_on(qc_ll_option(entry->llc_options, qc_format(entry->arena, "enable-%s", settings[i].name))))
            flags |= settings[i].flags;
    const char *fusing = qc_ll_option(entry->llc_options, "fp-contract");
    return fusing && qc_equal(fusing, "fast") ? flags | LLVMFastMathAllowContract : flags;
}

void qc_ll_read_float_mode(qc_ll_entry *entry) {
    const qc_features *features = &entry->isa->features;
    qc_ll_float_mode *floats = &entry->floats;
    const char *single = denormal_setting(entry, "denormal-fp-math-f32");
    floats->others = read_denormals(entry, denormal_setting(entry, "denormal-fp-math"));
    floats->single = single ? read_denormals(entry, single) : floats->others;
    floats->flags = flags_throughout(entry);
    const char *ieee = attribute(entry, "amdgpu-ieee"), *clamp = attribute(entry, "amdgpu-dx10-clamp");
    bool is_ieee = ieee ? is_on(ieee) : entry->convention != QC_LL_SHADER;
    floats->quiets_nans = is_ieee || !features->mode_ieee;
    entry->mode = denormal_field(floats->single) << 4 | denormal_field(floats->others) << 6;
    entry->mode |=
        (is_ieee ? features->mode_ieee : 0) | (!clamp || is_on(clamp) ? features->mode_dx10_clamp : 0);
    if (qc_ll_attribute(entry->function, (unsigned)LLVMAttributeFunctionIndex, "strictfp"))
        entry->unsupported = "the attribute strictfp";
}

/* ---- Ids ---- */

/* One of the numbers of an attribute such as "1,256"; or `absent`. */
static uint64_t listed_number(const qc_ll_entry *entry, const char *name, unsigned index, uint64_t absent) {
    const char *list = attribute(entry, name);
    qc_strings numbers = qc_split(entry->arena, list ? list : "", ", ");
    uint64_t number;
    return index < numbers.count && qc_read_whole_number(numbers.items[index], 1, UINT32_MAX, &number)
               ? number
               : absent;
}

static void require_below(qc_ll_entry *entry, qc_term a, uint64_t limit) {
    qc_terms *terms = entry->terms;
    qc_ll_also(terms, &entry->impossible,
               qc_not(terms, qc_binary_with(terms, QC_BELOW, qc_resize(terms, a, 64, false), limit)));
}

/* The low bits of a free value that a number below a limit can have. */
static qc_term number_below(qc_ll_entry *entry, qc_term bits, uint64_t limit) {
    qc_terms *terms = entry->terms;
    if (limit <= 1)
        return qc_constant(terms, 32, 0);
    qc_term number =
        qc_resize(terms, qc_extract(terms, bits, 0, 64 - (unsigned)__builtin_clzll(limit - 1)), 32, false);
    require_below(entry, number, limit);
    return number;
}

/* Each id is any that the group's size allows. Where rows are whole waves, LLVM also relies on the lanes'
 * order. */
static void choose_item_ids(qc_ll_entry *entry, const qc_term *free_bits) {
    qc_terms *terms = entry->terms;
    LLVMValueRef required = qc_ll_metadata(entry->function, "reqd_work_group_size");
    uint64_t most = listed_number(entry, "amdgpu-flat-work-group-size", 1, MOST_ITEMS), sizes[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        LLVMValueRef size = qc_ll_node_operand(required, axis);
        sizes[axis] = size && LLVMIsAConstantInt(size) ? LLVMConstIntGetZExtValue(size) : most;
        sizes[axis] = sizes[axis] < MOST_ITEMS ? sizes[axis] : MOST_ITEMS;
    }
    bool in_order = required && (sizes[0] % terms->lanes == 0 || sizes[1] * sizes[2] == 1);
    for (unsigned axis = 0; axis < 3; axis++) {
        qc_term bits = in_order ? qc_undefined(terms, ID_BITS) : free_bits[axis];
        if (in_order && axis == 0) {
            unsigned lane_bits = (unsigned)__builtin_ctz(terms->lanes);
            bits = qc_binary(terms, QC_CONCATENATE, bits, qc_extract(terms, qc_lane(terms), 0, lane_bits));
        }
        entry->facts[QC_LL_ITEM_X + axis] = number_below(entry, bits, sizes[axis]);
    }
    if (required && sizes[0] * sizes[1] * sizes[2] < most)
        most = sizes[0] * sizes[1] * sizes[2];
    if (most < terms->lanes)
        require_below(entry, qc_lane(terms), most);
}

static void limit_group_ids(qc_ll_entry *entry) {
    for (unsigned axis = 0; axis < 3; axis++) {
        uint64_t most = listed_number(entry, "amdgpu-max-num-workgroups", axis, 0);
        if (most && entry->facts[QC_LL_GROUP_X + axis])
            require_below(entry, entry->facts[QC_LL_GROUP_X + axis], most);
    }
}

static qc_term sgpr(const qc_ll_entry *entry, unsigned number) {
    return qc_cell_input(entry->terms, QC_CELL_SGPR + number);
}

/* A pointer in two SGPRs, which is given an alignment. */
static qc_term aligned_pointer(const qc_ll_entry *entry, unsigned first, uint64_t alignment) {
    qc_term low = qc_binary_with(entry->terms, QC_AND, sgpr(entry, first), -alignment);
    qc_sequence_set(entry->start, QC_CELL_SGPR + first, low);
    return qc_binary(entry->terms, QC_CONCATENATE, sgpr(entry, first + 1), low);
}

void qc_ll_start_function(qc_ll_entry *entry) {
    enum { DISPATCH_SGPR = 4, IMPLICIT_SGPR = 8, GROUP_SGPR = 12, ITEM_VGPR = 31 };
    qc_terms *terms = entry->terms;
    qc_term *groups = &entry->facts[QC_LL_GROUP_X];
    if (!entry->machine->start_rules->has_ids_in_system_sgprs && entry->convention != QC_LL_SHADER) {
        groups[0] = sgpr(entry, QC_SGPR_TTMP + 9);
        groups[1] = qc_extract(terms, sgpr(entry, QC_SGPR_TTMP + 7), 0, 16);
        groups[2] = qc_extract(terms, sgpr(entry, QC_SGPR_TTMP + 7), 16, 16);
    }
    if (entry->convention != QC_LL_FUNCTION)
        return;
    qc_term ids[3], packed = qc_constant(terms, 32, 0);
    for (unsigned axis = 0; axis < 3; axis++) {
        ids[axis] = qc_extract(terms, qc_cell_input(terms, ITEM_VGPR), axis * ID_BITS, ID_BITS);
        if (!groups[axis])
            groups[axis] = sgpr(entry, GROUP_SGPR + axis);
    }
    choose_item_ids(entry, ids);
    for (unsigned axis = 0; axis < 3; axis++)
        packed = qc_or(terms, packed,
                       qc_binary_with(terms, QC_SHIFT_LEFT, entry->facts[QC_LL_ITEM_X + axis],
                                      (uint64_t)axis * ID_BITS));
    qc_sequence_set(entry->start, ITEM_VGPR, packed);
    limit_group_ids(entry);
    if (!attribute(entry, "amdgpu-no-dispatch-ptr"))
        entry->facts[QC_LL_DISPATCH_PACKET] = aligned_pointer(entry, DISPATCH_SGPR, 4);
    if (!attribute(entry, "amdgpu-no-implicitarg-ptr"))
        entry->facts[QC_LL_IMPLICIT_ARGUMENTS] = aligned_pointer(entry, IMPLICIT_SGPR, 8);
}

/* ---- Kernels ---- */

static qc_term launch_bits(const qc_ll_entry *entry, uint64_t offset, unsigned width) {
    qc_term address = qc_constant(entry->terms, 64, QC_LL_LAUNCH_ADDRESS + offset);
    return qc_ll_initial_value(entry->memory, QC_SPACE_GLOBAL, address, width);
}

static qc_ll_scalar kernel_argument(qc_ll_entry *entry, uint64_t offset, qc_ll_type type) {
    qc_terms *terms = entry->terms;
    unsigned low = (unsigned)(type.offset % 8), width = (low + type.width + 7) / 8 * 8;
    if (width > 64) {
        entry->unsupported = "a kernel's argument whose elements straddle words";
        return qc_ll_poison(terms, type);
    }
    qc_term bits = qc_extract(terms, launch_bits(entry, offset + type.offset / 8, width), low, type.width);
    if (type.kind == QC_LL_POINTER &&
        type.space == QC_LL_FLAT) { /* the host has only global memory to give */
        qc_term high = qc_extract(terms, bits, 32, 32);
        qc_ll_also(terms, &entry->impossible, qc_binary_with(terms, QC_EQUAL, high, QC_SHARED_APERTURE));
        qc_ll_also(terms, &entry->impossible, qc_binary_with(terms, QC_EQUAL, high, QC_PRIVATE_APERTURE));
    }
    return qc_ll_plain(terms, type, bits);
}

/* Each argument has its type's alignment, and one that is passed by reference its own. */
static void bind_kernel_arguments(qc_ll_entry *entry) {
    qc_terms *terms = entry->terms;
    uint64_t offset = 0;
    for (unsigned i = 0; i < LLVMCountParams(entry->function); i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(entry->function, i));
        qc_ll_shape shape;
        if (!qc_ll_shape_of(entry->arena, entry->layout, type, &shape)) {
            entry->unsupported = qc_format(entry->arena, "the type %s", qc_ll_type_name(entry->arena, type));
            return;
        }
        LLVMAttributeRef referred = qc_ll_attribute(entry->function, i + 1, "byref");
        LLVMAttributeRef stated = referred ? qc_ll_attribute(entry->function, i + 1, "align") : NULL;
        if (referred)
            type = LLVMGetTypeAttributeValue(referred);
        offset = qc_round_up(offset, stated ? LLVMGetEnumAttributeValue(stated)
                                            : LLVMABIAlignmentOfType(entry->layout, type));
        for (size_t k = 0; k < shape.count; k++)
            QC_PUSH(entry->arena, &entry->arguments[i],
                    referred
                        ? qc_ll_plain(terms, shape.items[k],
                                      qc_constant(terms, shape.items[k].width, QC_LL_LAUNCH_ADDRESS + offset))
                        : kernel_argument(entry, offset, shape.items[k]));
        offset += LLVMABISizeOfType(entry->layout, type);
    }
    if (offset >= QC_LL_PACKET_OFFSET / 2)
        entry->unsupported = "arguments of 512 KiB or more";
    entry->facts[QC_LL_IMPLICIT_ARGUMENTS] =
        qc_constant(terms, 64, QC_LL_LAUNCH_ADDRESS + qc_round_up(offset, 8));
}

static void set_user_sgprs(qc_ll_entry *entry) {
    qc_terms *terms = entry->terms;
    const qc_descriptor *descriptor = &entry->kernel->descriptor;
    /* By the bits of the descriptor's properties. Those without a value stay free. */
    const struct {
        unsigned count;
        qc_term value;
    } kinds[] = {{4, QC_NO_TERM}, {2, entry->facts[QC_LL_DISPATCH_PACKET]},
                 {2, QC_NO_TERM}, {2, entry->facts[QC_LL_KERNEL_ARGUMENTS]},
                 {2, QC_NO_TERM}, {2, QC_NO_TERM},
                 {1, QC_NO_TERM}};
    unsigned cell = QC_CELL_SGPR;
    for (unsigned i = 0; i < QC_COUNT(kinds); i++)
        for (unsigned word = 0; descriptor->properties >> i & 1 && word < kinds[i].count; word++, cell++)
            if (kinds[i].value)
                qc_sequence_set(entry->start, cell, qc_extract(terms, kinds[i].value, 32 * word, 32));
    unsigned preloaded = descriptor->preload & 0x7fU, first = descriptor->preload >> 7;
    for (unsigned i = 0; i < preloaded && cell < QC_CELL_SGPR + QC_SGPR_VCC; i++)
        qc_sequence_set(entry->start, cell++, launch_bits(entry, 4 * (uint64_t)(first + i), 32));
    entry->skipped_bytes = preloaded ? PRELOAD_PROLOGUE : 0;
}

/* The registers that some moves reach get those bits of the ids, and zeros elsewhere. */
static void move_ids(const qc_ll_entry *entry, const qc_start_moves *moves, unsigned first_cell,
                     const qc_term *ids) {
    qc_terms *terms = entry->terms;
    for (size_t i = 0; i < moves->count; i++)
        qc_sequence_set(entry->start, first_cell + moves->items[i].sgpr, qc_constant(terms, 32, 0));
    for (size_t i = 0; i < moves->count; i++) {
        const qc_start_move *move = &moves->items[i];
        unsigned cell = first_cell + move->sgpr;
        qc_term bits = qc_binary_with(
            terms, QC_AND, qc_binary_with(terms, QC_SHIFT_RIGHT, ids[move->fact], move->from), move->mask);
        bits = qc_binary_with(terms, QC_SHIFT_LEFT, bits, move->to);
        qc_sequence_set(entry->start, cell, qc_or(terms, qc_sequence_value(entry->start, cell), bits));
    }
}

void qc_ll_start_kernel(qc_ll_entry *entry) {
    qc_terms *terms = entry->terms;
    if (!entry->kernel->has_descriptor) {
        entry->unsupported = "a kernel without an HSA descriptor: compile it for amdgcn-amd-amdhsa";
        return;
    }
    const qc_descriptor *descriptor = &entry->kernel->descriptor;
    const qc_start_rules *rules = entry->machine->start_rules;
    entry->facts[QC_LL_KERNEL_ARGUMENTS] = qc_constant(terms, 64, QC_LL_LAUNCH_ADDRESS);
    entry->facts[QC_LL_DISPATCH_PACKET] = qc_constant(terms, 64, QC_LL_LAUNCH_ADDRESS + QC_LL_PACKET_OFFSET);
    bind_kernel_arguments(entry);
    set_user_sgprs(entry);
    qc_term ids[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        ids[axis] = qc_cell_input(terms, axis);
        uint64_t most = rules->most_groups[axis];
        entry->facts[QC_LL_GROUP_X + axis] =
            number_below(entry, qc_undefined(terms, 32), most + (most == UINT32_MAX));
    }
    choose_item_ids(entry, ids);
    limit_group_ids(entry);
    qc_start start =
        qc_plan_start(entry->arena, rules, descriptor->resources1, descriptor->resources2,
                      descriptor->resources2 >> 1 & 0x1f, QC_LL_LAUNCH_ADDRESS + QC_LL_PACKET_OFFSET);
    move_ids(entry, &start.for_groups, QC_CELL_SGPR, &entry->facts[QC_LL_GROUP_X]);
    move_ids(entry, &start.for_lanes, 0, &entry->facts[QC_LL_ITEM_X]);
    entry->mode = start.mode;
}
