/* Checks the grid and the sizes, fills the kernarg segment and the dispatch packet, and reads the
 * descriptor's wishes for the first registers. All of it follows LLVM's "User Guide for AMDGPU Backend". */
#include "emu/dispatch.h"

#include <inttypes.h>
#include <string.h>

/* The bits of a descriptor's `properties`. */
enum { USER_SGPR_KINDS = 7, USES_DYNAMIC_STACK = 1 << 11 };
enum { PRELOAD_PROLOGUE = 256 /* bytes */ };

/* An HSA kernel dispatch packet, and then as much of an amd_queue_t as compilers read. */
typedef struct {
    uint16_t header, dimensions, threads[3], reserved0;
    uint32_t grid[3], scratch_size, lds_size;
    uint64_t descriptor, kernarg, reserved1, signal;
    uint32_t queue[16], shared_aperture, private_aperture, rest_of_queue[46];
} packet;

#define QUEUE_ADDRESS (QC_PACKET_ADDRESS + offsetof(packet, queue))

typedef struct {
    qc_arena *arena;
    qc_dispatch *dispatch;
    const qc_kernel_info *kernel;
    const qc_launch *launch;
    const qc_features *features;
    qc_diagnostics *diagnostics;
    uint64_t lds_used, kernarg_address;
} planner;

#define REFUSE(plan, format, ...)                                                                            \
    qc_error((plan)->diagnostics, "cannot launch '%s': " format, (plan)->kernel->name, __VA_ARGS__)

static uint64_t round_up(uint64_t size, uint64_t unit) {
    return (size + unit - 1) / unit * unit;
}

static uint32_t bits(uint32_t word, unsigned first, unsigned count) {
    return word >> first & ((1U << count) - 1);
}

static bool offer(qc_window candidate, uint64_t address, qc_window *window) {
    if (address - candidate.base >= candidate.size)
        return false;
    *window = candidate;
    return true;
}

bool qc_find_global(const qc_dispatch *dispatch, uint64_t address, qc_window *window) {
    const qc_window *range = qc_range_below(dispatch->ranges, address);
    if ((range && offer(*range, address, window)) || offer(dispatch->kernarg, address, window) ||
        offer(dispatch->packet, address, window))
        return true;
    const qc_image *image = dispatch->image;
    for (size_t i = 0; i < image->writable.count; i++) {
        qc_extent data = image->writable.items[i];
        if (offer((qc_window){image->address + data.offset, data.size, image->bytes + data.offset, true},
                  address, window))
            return true;
    }
    return offer((qc_window){image->address, image->size, image->bytes, false}, address, window);
}

/* ---- The grid ---- */

static bool plan_grid(planner *plan) {
    qc_dispatch *dispatch = plan->dispatch;
    const uint32_t *groups = plan->launch->groups, *threads = plan->launch->threads;
    const uint32_t *required = plan->kernel->required_threads;
    dispatch->group_count = dispatch->thread_count = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t most = axis && plan->features->ids_in_ttmps ? 0x10000 : UINT32_MAX;
        if (threads[axis] == 0 || threads[axis] > QC_MOST_THREADS)
            return REFUSE(plan, "a workgroup has 1 to %d threads along %c, not %u", QC_MOST_THREADS,
                          "xyz"[axis], threads[axis]);
        most = most < UINT32_MAX / threads[axis] ? most : UINT32_MAX / threads[axis];
        if (groups[axis] == 0 || groups[axis] > most)
            return REFUSE(plan, "the grid can have 1 to %u such groups along %c, not %u", most, "xyz"[axis],
                          groups[axis]);
        if (required[axis] && required[axis] != threads[axis])
            return REFUSE(plan, "it was compiled for workgroups of %u,%u,%u threads", required[0],
                          required[1], required[2]);
        if (dispatch->group_count > INT64_MAX / groups[axis])
            return REFUSE(plan, "the grid has more than %" PRId64 " groups", INT64_MAX);
        dispatch->group_count *= dispatch->groups[axis] = groups[axis];
        dispatch->thread_count *= dispatch->threads[axis] = threads[axis];
    }
    uint32_t stated = plan->kernel->most_threads;
    uint32_t most = stated && stated < QC_MOST_THREADS ? stated : QC_MOST_THREADS;
    unsigned lanes = dispatch->code->machine->lanes;
    dispatch->wave_count = (dispatch->thread_count + lanes - 1) / lanes;
    return dispatch->thread_count <= most ||
           REFUSE(plan, "its workgroups have at most %u threads, not %u", most, dispatch->thread_count);
}

static unsigned dimensions(const qc_dispatch *dispatch) {
    unsigned count = 3;
    while (count > 1 && dispatch->groups[count - 1] == 1 && dispatch->threads[count - 1] == 1)
        count--;
    return count;
}

/* ---- Arguments ---- */

static bool place_argument(planner *plan, size_t number, qc_parameter parameter) {
    qc_argument argument = plan->launch->arguments[number];
    uint8_t *place = plan->dispatch->kernarg.bytes + parameter.offset;
    bool wants_lds = parameter.kind ? qc_equal(parameter.kind, "dynamic_shared_pointer") : !argument.value;
    if (wants_lds != !argument.value)
        return REFUSE(plan, "argument %zu is %s pointer to LDS", number + 1, wants_lds ? "a" : "no");
    uint32_t lds_address = (uint32_t)round_up(plan->lds_used, parameter.alignment ? parameter.alignment : 16);
    if (wants_lds) {
        if (argument.size > plan->features->most_lds)
            return REFUSE(plan, "argument %zu asks for more LDS than a workgroup can have", number + 1);
        plan->lds_used = lds_address + argument.size;
        argument = (qc_argument){&lds_address, sizeof lds_address};
    }
    if (argument.size != parameter.size)
        return REFUSE(plan, "argument %zu (%s) has %u bytes, but %" PRIu64 " were given", number + 1,
                      parameter.kind, parameter.size, argument.size);
    memcpy(place, argument.value, parameter.size);
    return true;
}

/* Without metadata, each argument is aligned to the largest power of two that divides its size, up to 16. */
static const qc_parameter *pack_arguments(planner *plan) {
    const qc_launch *launch = plan->launch;
    QC_LIST(qc_parameter) packed = {0};
    for (uint64_t i = 0, end = 0; i < launch->argument_count; i++) {
        uint64_t size = launch->arguments[i].value ? launch->arguments[i].size : 4;
        uint64_t offset = round_up(end, 1U << __builtin_ctzll(size | 16));
        end = offset + size;
        if (size > QC_LARGEST_KERNARG || end > QC_LARGEST_KERNARG) {
            REFUSE(plan, "its arguments are over the limit of %d MiB", QC_LARGEST_KERNARG >> 20);
            return NULL;
        }
        QC_PUSH(plan->arena, &packed, (qc_parameter){.offset = (uint32_t)offset, .size = (uint32_t)size});
    }
    return packed.items;
}

static uint64_t end_of(const qc_parameter *parameters, size_t count, uint64_t end) {
    for (size_t i = 0; i < count; i++)
        if (parameters[i].offset + parameters[i].size > end)
            end = parameters[i].offset + parameters[i].size;
    return end;
}

/* Those not listed are 0: there are no offsets, no partial groups, and no services such as printf. */
static uint64_t hidden_value(const planner *plan, const char *kind) {
    const qc_dispatch *dispatch = plan->dispatch;
    const struct {
        const char *kind;
        uint64_t value;
    } values[] = {
        {"hidden_block_count_x", dispatch->groups[0]},
        {"hidden_block_count_y", dispatch->groups[1]},
        {"hidden_block_count_z", dispatch->groups[2]},
        {"hidden_group_size_x", dispatch->threads[0]},
        {"hidden_group_size_y", dispatch->threads[1]},
        {"hidden_group_size_z", dispatch->threads[2]},
        {"hidden_grid_dims", dimensions(dispatch)},
        {"hidden_dynamic_lds_size", plan->lds_used - plan->kernel->descriptor.lds_size},
        {"hidden_shared_base", QC_SHARED_APERTURE},
        {"hidden_private_base", QC_PRIVATE_APERTURE},
        {"hidden_queue_ptr", QUEUE_ADDRESS},
    };
    for (size_t i = 0; i < QC_COUNT(values); i++)
        if (qc_equal(values[i].kind, kind))
            return values[i].value;
    return 0;
}

static bool plan_arguments(planner *plan) {
    const qc_kernel_info *kernel = plan->kernel;
    size_t count = plan->launch->argument_count;
    plan->kernarg_address = plan->launch->kernarg_address;
    if (plan->kernarg_address)
        return count == 0 || REFUSE(plan, "it was given both a kernarg segment and %zu arguments", count);
    if (kernel->has_metadata && count != kernel->explicit.count)
        return REFUSE(plan, "it takes %zu argument%s, not %zu", kernel->explicit.count,
                      kernel->explicit.count == 1 ? "" : "s", count);
    const qc_parameter *parameters = kernel->has_metadata ? kernel->explicit.items : pack_arguments(plan);
    if (count && !parameters)
        return false;
    uint64_t size = end_of(kernel->hidden.items, kernel->hidden.count,
                           end_of(parameters, count, kernel->descriptor.kernarg_size));
    /* Compilers merge the loads of the last arguments into one that may reach past them. */
    size = round_up(size + 1, 64);
    plan->kernarg_address = QC_KERNARG_ADDRESS;
    plan->dispatch->kernarg = (qc_window){QC_KERNARG_ADDRESS, size, qc_allocate(plan->arena, 1, size), false};
    for (size_t i = 0; i < count; i++)
        if (!place_argument(plan, i, parameters[i]))
            return false;
    for (size_t i = 0; i < kernel->hidden.count; i++) {
        const qc_parameter *hidden = &kernel->hidden.items[i];
        uint64_t value = hidden_value(plan, hidden->kind);
        memcpy(plan->dispatch->kernarg.bytes + hidden->offset, &value, hidden->size < 8 ? hidden->size : 8);
    }
    return true;
}

/* ---- LDS, scratch and the packet ---- */

static bool plan_sizes(planner *plan) {
    const qc_kernel_info *kernel = plan->kernel;
    const qc_launch *launch = plan->launch;
    bool states_nothing = !kernel->has_descriptor && !launch->registers;
    uint64_t lds = states_nothing && plan->lds_used == 0 ? plan->features->most_lds : plan->lds_used;
    if (lds > plan->features->most_lds)
        return REFUSE(plan, "it needs %" PRIu64 " bytes of LDS, and a workgroup can have %u", lds,
                      plan->features->most_lds);
    uint64_t stack = launch->stack_size;
    if (stack == 0 && (states_nothing || kernel->descriptor.properties & USES_DYNAMIC_STACK))
        stack = QC_DEFAULT_STACK;
    uint64_t scratch = round_up(kernel->descriptor.scratch_size + stack, 4);
    if (scratch > QC_MOST_SCRATCH)
        return REFUSE(plan, "it needs %" PRIu64 " bytes of scratch, and a lane can have %d", scratch,
                      QC_MOST_SCRATCH);
    plan->dispatch->lds_size = (uint32_t)round_up(lds, plan->features->lds_unit);
    plan->dispatch->scratch_size = (uint32_t)scratch;
    return true;
}

static void plan_packet(planner *plan) {
    enum { KERNEL_DISPATCH = 2 };
    qc_dispatch *dispatch = plan->dispatch;
    packet *made = QC_NEW(plan->arena, packet);
    *made = (packet){.header = KERNEL_DISPATCH,
                     .dimensions = (uint16_t)dimensions(dispatch),
                     .scratch_size = dispatch->scratch_size,
                     .lds_size = (uint32_t)plan->lds_used,
                     .descriptor = plan->kernel->descriptor_address,
                     .kernarg = plan->kernarg_address,
                     .shared_aperture = QC_SHARED_APERTURE,
                     .private_aperture = QC_PRIVATE_APERTURE};
    for (unsigned axis = 0; axis < 3; axis++) {
        made->threads[axis] = (uint16_t)dispatch->threads[axis];
        made->grid[axis] = dispatch->groups[axis] * dispatch->threads[axis];
    }
    dispatch->packet = (qc_window){QC_PACKET_ADDRESS, sizeof *made, (uint8_t *)made, false};
}

/* ---- Registers ---- */

static void add_sgprs(qc_dispatch *dispatch, uint64_t value, unsigned count) {
    for (unsigned i = 0; i < count; i++, value >>= 32)
        dispatch->user_sgprs[dispatch->user_sgpr_count++] = (uint32_t)value;
}

static bool preload_arguments(planner *plan) {
    qc_dispatch *dispatch = plan->dispatch;
    uint32_t preload = plan->kernel->descriptor.preload, count = bits(preload, 0, 7);
    if (dispatch->user_sgpr_count + count > QC_MOST_USER_SGPRS)
        return REFUSE(plan, "it asks for %u words of arguments in SGPRs, which is too many", count);
    uint64_t address = plan->kernarg_address + bits(preload, 7, 9) * 4;
    uint8_t *to = (uint8_t *)&dispatch->user_sgprs[dispatch->user_sgpr_count];
    for (uint32_t i = 0; i < count * 4; i++, address++) {
        qc_window window;
        if (!qc_find_global(dispatch, address, &window))
            return REFUSE(plan, "the argument to preload from 0x%" PRIx64 " is not in memory", address);
        to[i] = window.bytes[address - window.base];
    }
    /* Such a kernel opens with code that loads the same arguments, for firmware that does not. */
    dispatch->entry += count ? PRELOAD_PROLOGUE : 0;
    return true;
}

static bool follow_descriptor(planner *plan) {
    qc_dispatch *dispatch = plan->dispatch;
    const qc_descriptor *descriptor = &plan->kernel->descriptor;
    /* On these GPUs scratch is set up by the hardware, so its buffer and its base stay 0. */
    const struct {
        uint64_t value;
        unsigned count;
    } kinds[USER_SGPR_KINDS] = {
        {0, 4}, {QC_PACKET_ADDRESS, 2},     {QUEUE_ADDRESS, 2}, {plan->kernarg_address, 2}, {0, 2},
        {0, 2}, {dispatch->scratch_size, 1}};
    for (unsigned i = 0; i < USER_SGPR_KINDS; i++)
        if (descriptor->properties >> i & 1)
            add_sgprs(dispatch, kinds[i].value, kinds[i].count);
    if (!preload_arguments(plan))
        return false;
    dispatch->user_sgpr_count = bits(descriptor->resources2, 1, 5);
    dispatch->system_sgprs = bits(descriptor->resources2, 7, 4);
    uint32_t wishes = descriptor->resources1;
    dispatch->mode =
        bits(wishes, 12, 8) | bits(wishes, 21, 1) << 8 | bits(wishes, 23, 1) << 9 | bits(wishes, 26, 1) << 23;
    return true;
}

static void count_vgprs(planner *plan) {
    qc_dispatch *dispatch = plan->dispatch;
    const qc_descriptor *descriptor = &plan->kernel->descriptor;
    bool split = plan->features->accumulators, described = plan->kernel->has_descriptor;
    unsigned unit = split || dispatch->code->machine->lanes == 32 ? 8 : 4;
    unsigned all = described ? (bits(descriptor->resources1, 0, 6) + 1) * unit : QC_VGPR_COUNT;
    unsigned own = described && split ? (bits(descriptor->resources3, 0, 6) + 1) * 4 : QC_FIRST_ACCVGPR;
    dispatch->vgpr_count = own < all ? own : all;
    all = split ? all - dispatch->vgpr_count : 0;
    dispatch->accumulator_count =
        all < QC_VGPR_COUNT - QC_FIRST_ACCVGPR ? all : QC_VGPR_COUNT - QC_FIRST_ACCVGPR;
}

static bool plan_registers(planner *plan) {
    enum { MODE_DX10_CLAMP_AND_IEEE = 0x300 };
    qc_dispatch *dispatch = plan->dispatch;
    const qc_registers *given = plan->launch->registers;
    if (given) {
        if (given->user_sgpr_count > QC_MOST_USER_SGPRS)
            return REFUSE(plan, "there are at most %d user SGPRs", QC_MOST_USER_SGPRS);
        for (uint32_t i = 0; i < given->user_sgpr_count; i++)
            add_sgprs(dispatch, given->user_sgprs[i], 1);
        dispatch->system_sgprs = given->system_sgprs;
        dispatch->mode = given->mode;
    } else if (!plan->kernel->has_descriptor) {
        add_sgprs(dispatch, plan->kernarg_address, 2);
        dispatch->system_sgprs = QC_GROUP_ID_X | QC_GROUP_ID_Y | QC_GROUP_ID_Z;
        dispatch->mode = QC_DEFAULT_MODE;
    } else if (!follow_descriptor(plan)) {
        return false;
    }
    if (!plan->features->ieee_mode)
        dispatch->mode &= ~(uint32_t)MODE_DX10_CLAMP_AND_IEEE;
    count_vgprs(plan);
    return true;
}

bool qc_plan_dispatch(qc_arena *arena, qc_dispatch *dispatch, const qc_launch *launch,
                      qc_diagnostics *diagnostics) {
    planner plan = {.arena = arena,
                    .dispatch = dispatch,
                    .kernel = dispatch->kernel,
                    .launch = launch,
                    .features = &dispatch->code->machine->isa->features,
                    .diagnostics = diagnostics,
                    .lds_used = (uint64_t)dispatch->kernel->descriptor.lds_size + launch->lds_size};
    dispatch->entry = dispatch->kernel->entry;
    if (!plan_grid(&plan) || !plan_arguments(&plan) || !plan_sizes(&plan))
        return false;
    plan_packet(&plan);
    return plan_registers(&plan);
}
