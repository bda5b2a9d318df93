/* Checks the grid and the sizes, fills the kernarg segment and the dispatch packet, and reads the
 * descriptor's wishes for the first registers. All of it follows LLVM's "User Guide for AMDGPU Backend". */
#include "emu/scheduler/dispatch.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

enum { USER_SGPR_KINDS = 7 }; /* each has a bit of a descriptor's `properties` */
/* The fields of RSRC2 that enable system SGPRs, and work-item ids. */
enum { SYSTEM_SGPRS_BIT = 7, SYSTEM_SGPRS_WIDTH = 4, ITEM_IDS_BIT = 11, ITEM_IDS_WIDTH = 2 };
enum { PRELOAD_PROLOGUE = 256 /* bytes */ };

/* An HSA kernel dispatch packet, and then as much of an amd_queue_t as compilers read. */
typedef struct {
    uint16_t header, dimensions, threads[3], reserved0;
    uint32_t grid[3], scratch_size, lds_size;
    uint64_t descriptor, kernarg, reserved1, signal;
    uint32_t queue[16], shared_aperture, private_aperture, rest_of_queue[46];
} packet;

#define RESOURCE_BASE UINT64_C(0xffffffffffff) /* the bits of a buffer resource that are its address */
#define QUEUE_ADDRESS (QC_PACKET_ADDRESS + offsetof(packet, queue))

typedef struct {
    qc_arena *arena;
    qc_dispatch *dispatch;
    const qc_kernel_info *kernel;
    const qc_launch *launch;
    const uint32_t *grid; /* or NULL */
    const qc_features *features;
    const qc_start_rules *rules;
    qc_diagnostics *diagnostics;
    uint64_t lds_used, kernarg_address;
} planner;

#define REFUSE(plan, format, ...)                                                                            \
    qc_error((plan)->diagnostics, "cannot launch '%s': " format, (plan)->kernel->readable_name, __VA_ARGS__)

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
    if (offer(qc_range_below(dispatch->ranges, address), address, window) ||
        offer(dispatch->kernarg, address, window) || offer(dispatch->packet, address, window))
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

static bool plan_axis(planner *plan, unsigned axis) {
    const qc_kernel_info *kernel = plan->kernel;
    const uint32_t *required = kernel->required_threads;
    uint32_t threads = plan->launch->threads[axis];
    char name = "xyz"[axis];
    if (threads == 0 || threads > QC_MOST_THREADS)
        return REFUSE(plan, "a workgroup has 1 to %d threads along %c, not %u", QC_MOST_THREADS, name,
                      threads);
    if (required[axis] && required[axis] != threads)
        return REFUSE(plan, "it was compiled for workgroups of %u,%u,%u threads", required[0], required[1],
                      required[2]);
    uint64_t items = plan->grid ? plan->grid[axis] : (uint64_t)plan->launch->groups[axis] * threads;
    uint32_t groups = (uint32_t)(qc_round_up(items, threads) / threads);
    uint32_t most = plan->grid ? UINT32_MAX : UINT32_MAX / threads;
    if (most > plan->rules->most_groups[axis])
        most = plan->rules->most_groups[axis];
    if (kernel->most_groups[axis] && kernel->most_groups[axis] < most)
        most = kernel->most_groups[axis];
    if (groups == 0 || groups > most)
        return REFUSE(plan, "the grid can have 1 to %u such groups along %c, not %u", most, name, groups);
    if (kernel->needs_whole_groups && items % threads)
        return REFUSE(plan,
                      "it was compiled for whole groups, and %" PRIu64
                      " work-items along %c are no multiple of %u",
                      items, name, threads);
    plan->dispatch->grid[axis] = (uint32_t)items;
    plan->dispatch->groups[axis] = groups;
    plan->dispatch->threads[axis] = threads;
    return true;
}

static bool plan_grid(planner *plan) {
    qc_dispatch *dispatch = plan->dispatch;
    dispatch->group_count = dispatch->thread_count = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        if (!plan_axis(plan, axis))
            return false;
        if (dispatch->group_count > INT64_MAX / dispatch->groups[axis])
            return REFUSE(plan, "the grid has more than %" PRId64 " groups", INT64_MAX);
        dispatch->group_count *= dispatch->groups[axis];
        dispatch->thread_count *= dispatch->threads[axis];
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
    uint32_t lds_address =
        (uint32_t)qc_round_up(plan->lds_used, parameter.alignment ? parameter.alignment : 16);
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
        uint64_t offset = qc_round_up(end, 1U << __builtin_ctzll(size | 16));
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

/* Those not listed are 0: there are no offsets, and no services such as printf. */
static uint64_t hidden_value(const planner *plan, const char *kind) {
    const qc_dispatch *dispatch = plan->dispatch;
    const struct {
        const char *kind;
        uint64_t value;
    } values[] = {
        {"hidden_block_count_x", dispatch->grid[0] / dispatch->threads[0]},
        {"hidden_block_count_y", dispatch->grid[1] / dispatch->threads[1]},
        {"hidden_block_count_z", dispatch->grid[2] / dispatch->threads[2]},
        {"hidden_remainder_x", dispatch->grid[0] % dispatch->threads[0]},
        {"hidden_remainder_y", dispatch->grid[1] % dispatch->threads[1]},
        {"hidden_remainder_z", dispatch->grid[2] % dispatch->threads[2]},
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
    if (plan->dispatch->resources && (count || plan->kernarg_address || plan->launch->registers))
        return REFUSE(plan, "the module's resources stand in place of %s", "arguments and registers");
    if (plan->dispatch->resources)
        return true;
    if (plan->kernarg_address)
        return count == 0 || REFUSE(plan, "it was given both a kernarg segment and %zu arguments", count);
    if (kernel->has_metadata && count != kernel->explicit.count)
        return REFUSE(plan, "it takes %zu argument%s, not %zu", kernel->explicit.count,
                      kernel->explicit.count == 1 ? "" : "s", count);
    const qc_parameter *parameters = kernel->has_metadata ? kernel->explicit.items : pack_arguments(plan);
    if (count && !parameters)
        return false;
    /* The segment holds only what was given, so that reading any other argument is a fault. */
    uint64_t size = qc_round_up(end_of(parameters, count, 0), 4);
    if (kernel->has_metadata) {
        size = end_of(kernel->hidden.items, kernel->hidden.count, size);
        if (kernel->descriptor.kernarg_size > size)
            size = kernel->descriptor.kernarg_size;
        /* Compilers widen a load of the last three words to four. With this word there, it takes no slow
         * path. */
        size = qc_round_up(size, 8);
    }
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
    if (stack == 0 && (states_nothing || kernel->descriptor.properties & QC_USES_DYNAMIC_STACK))
        stack = QC_DEFAULT_STACK;
    uint64_t scratch = qc_round_up(kernel->descriptor.scratch_size + stack, 4);
    if (scratch > QC_MOST_SCRATCH)
        return REFUSE(plan, "it needs %" PRIu64 " bytes of scratch, and a lane can have %d", scratch,
                      QC_MOST_SCRATCH);
    plan->dispatch->lds_asked = (uint32_t)lds;
    plan->dispatch->lds_size = (uint32_t)qc_round_up(lds, plan->features->lds_unit);
    plan->dispatch->scratch_disabled =
        kernel->has_descriptor && !launch->registers && !bits(kernel->descriptor.resources2, 0, 1);
    plan->dispatch->scratch_size = plan->dispatch->scratch_disabled ? 0 : (uint32_t)scratch;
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
        made->grid[axis] = dispatch->grid[axis];
    }
    dispatch->packet = (qc_window){QC_PACKET_ADDRESS, sizeof *made, (uint8_t *)made, false};
}

/* ---- Registers ---- */

static void add_sgprs(qc_dispatch *dispatch, const void *words, unsigned count) {
    memcpy(&dispatch->user_sgprs[dispatch->user_sgpr_count], words, count * sizeof *dispatch->user_sgprs);
    dispatch->user_sgpr_count += count;
}

static bool preload_arguments(planner *plan) {
    qc_dispatch *dispatch = plan->dispatch;
    uint32_t preload = plan->kernel->descriptor.preload, count = bits(preload, 0, 7);
    assert(dispatch->user_sgpr_count + count <= QC_MOST_USER_SGPRS);
    uint64_t address = plan->kernarg_address + bits(preload, 7, 9) * 4;
    uint8_t *to = (uint8_t *)&dispatch->user_sgprs[dispatch->user_sgpr_count];
    for (uint32_t i = 0; i < count * 4; i++, address++) {
        qc_window window;
        if (!qc_find_global(dispatch, address, &window))
            return REFUSE(plan, "it preloads byte %" PRIu64 " of its arguments, which was not given",
                          address - plan->kernarg_address);
        to[i] = window.bytes[address - window.base];
    }
    /* Such a kernel opens with code that loads the same arguments, for firmware that does not. */
    dispatch->entry += count ? PRELOAD_PROLOGUE : 0;
    return true;
}

/* The user SGPRs that a descriptor enables. */
static bool follow_descriptor(planner *plan, uint32_t counted) {
    qc_dispatch *dispatch = plan->dispatch;
    const qc_descriptor *descriptor = &plan->kernel->descriptor;
    const uint64_t *scratch = plan->rules->scratch_resources[qc_kernel_lanes(plan->kernel) == 64];
    const struct {
        uint64_t halves[2];
        unsigned count;
    } kinds[USER_SGPR_KINDS] = {
        {{scratch[0], scratch[1]}, 4}, {{QC_PACKET_ADDRESS}, 2},
        {{QUEUE_ADDRESS}, 2},          {{plan->kernarg_address}, 2},
        {{dispatch->id}, 2},           {{scratch[0] & RESOURCE_BASE}, 2}, /* for FLAT_SCRATCH */
        {{dispatch->scratch_size}, 1},
    };
    for (unsigned i = 0; i < USER_SGPR_KINDS; i++)
        if (descriptor->properties >> i & 1)
            add_sgprs(dispatch, kinds[i].halves, kinds[i].count);
    uint32_t enabled = dispatch->user_sgpr_count + bits(descriptor->preload, 0, 7);
    if (enabled > counted)
        return REFUSE(plan, "its descriptor enables %u user SGPRs, but counts %u", enabled, counted);
    return preload_arguments(plan);
}

static bool follow_resources(planner *plan, uint32_t counted) {
    const qc_resources *given = plan->dispatch->resources;
    if (given->user_data_count < counted)
        return REFUSE(plan, "RSRC2 counts %u user SGPRs, but there are %u words of user data", counted,
                      given->user_data_count);
    memcpy(plan->dispatch->user_sgprs, given->user_data, counted * sizeof *given->user_data);
    return true;
}

/* For a launch that the words RSRC1 and RSRC2 describe in full. */
static bool plan_described_registers(planner *plan) {
    qc_dispatch *dispatch = plan->dispatch;
    const qc_descriptor *descriptor = &plan->kernel->descriptor;
    uint32_t counted = bits(descriptor->resources2, 1, 5), traps = bits(descriptor->resources2, 24, 7);
    if (dispatch->resources ? !follow_resources(plan, counted) : !follow_descriptor(plan, counted))
        return false;
    if (traps)
        return REFUSE(plan,
                      "its descriptor asks for traps on arithmetic exceptions (0x%x), which are not modelled",
                      traps);
    dispatch->user_sgpr_count = counted;
    dispatch->start = qc_plan_start(plan->arena, plan->rules, descriptor->resources1, descriptor->resources2,
                                    counted, dispatch->packet.base);
    return true;
}

/* For a launch whose SGPRs and MODE are the caller's, or those of bare code. A descriptor still decides about
 * the VGPRs. Without one, a work-item has all three ids. */
static bool plan_given_registers(planner *plan, const qc_registers *given) {
    qc_dispatch *dispatch = plan->dispatch;
    const qc_kernel_info *kernel = plan->kernel;
    if (given->user_sgpr_count > QC_MOST_USER_SGPRS)
        return REFUSE(plan, "there are at most %d user SGPRs", QC_MOST_USER_SGPRS);
    for (uint32_t i = 0; i < given->user_sgpr_count; i++)
        add_sgprs(dispatch, &given->user_sgprs[i], 1);
    uint32_t wanted = bits(given->system_sgprs, 0, SYSTEM_SGPRS_WIDTH);
    /* Ids that take no system SGPR need not be asked for. */
    if (!plan->rules->has_ids_in_system_sgprs && !(wanted & QC_GROUP_ID_Y))
        wanted |= QC_GROUP_ID_Y | QC_GROUP_ID_Z;
    uint32_t rsrc2 = kernel->has_descriptor ? kernel->descriptor.resources2 : 2U << ITEM_IDS_BIT;
    rsrc2 ^= (bits(rsrc2, SYSTEM_SGPRS_BIT, SYSTEM_SGPRS_WIDTH) ^ wanted) << SYSTEM_SGPRS_BIT;
    dispatch->start =
        qc_plan_start(plan->arena, plan->rules, 0, rsrc2, dispatch->user_sgpr_count, dispatch->packet.base);
    /* The default has bits that some ISAs lack. */
    dispatch->start.mode = given->mode & ~(QC_DEFAULT_MODE & ~plan->rules->mode_bits);
    return true;
}

static bool plan_registers(planner *plan) {
    const qc_kernel_info *kernel = plan->kernel;
    unsigned axes = bits(kernel->descriptor.resources2, ITEM_IDS_BIT, ITEM_IDS_WIDTH) + 1;
    if (axes > 3)
        return REFUSE(plan, "its descriptor asks for %u work-item ids", axes);
    if (qc_kernel_has_dynamic_vgprs(kernel, plan->features) && qc_kernel_lanes(kernel) != 32)
        return REFUSE(plan, "only waves of %d lanes can have dynamic VGPRs", 32);
    if (plan->launch->registers)
        return plan_given_registers(plan, plan->launch->registers);
    if (kernel->has_descriptor)
        return plan_described_registers(plan);
    const uint32_t kernarg[] = {(uint32_t)plan->kernarg_address, (uint32_t)(plan->kernarg_address >> 32)};
    const qc_registers bare = {kernarg, 2, QC_GROUP_ID_X | QC_GROUP_ID_Y | QC_GROUP_ID_Z, QC_DEFAULT_MODE};
    return plan_given_registers(plan, &bare);
}

bool qc_plan_dispatch(qc_arena *arena, qc_dispatch *dispatch, const qc_launch *launch, const uint32_t *grid,
                      qc_diagnostics *diagnostics) {
    planner plan = {.arena = arena,
                    .dispatch = dispatch,
                    .kernel = dispatch->kernel,
                    .launch = launch,
                    .grid = grid,
                    .features = &dispatch->code->machine->isa->features,
                    .rules = dispatch->code->machine->start_rules,
                    .diagnostics = diagnostics,
                    .lds_used = (uint64_t)dispatch->kernel->descriptor.lds_size + launch->lds_size};
    dispatch->entry = dispatch->kernel->entry;
    if (!plan_grid(&plan) || !plan_arguments(&plan) || !plan_sizes(&plan))
        return false;
    plan_packet(&plan);
    return plan_registers(&plan);
}

bool qc_plan_options(qc_dispatch *dispatch, const qc_task_options *options, qc_diagnostics *diagnostics) {
    dispatch->options = *options;
    uint32_t fitting = options->resident_waves / dispatch->wave_count;
    return !options->is_cooperative || dispatch->group_count <= fitting ||
           qc_error(diagnostics,
                    "cannot launch '%s': a cooperative grid can have %u such groups, not %" PRIu64,
                    dispatch->kernel->name, fitting, dispatch->group_count);
}
