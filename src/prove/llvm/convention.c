#include "prove/llvm/convention.h"

#include <string.h>

#include "base/number.h"
#include "prove/llvm/query.h"

enum { GRAPHICS_CALL_CONVENTION = 100 };
enum { RETURN_ADDRESS_SGPR = 30, STACK_POINTER_SGPR = 32, STACK_POINTER = 0x4000, PIXEL_INPUTS = 16 };

qc_ll_convention qc_ll_convention_of(LLVMValueRef function) {
    switch (LLVMGetFunctionCallConv(function)) {
    case LLVMCCallConv:
    case LLVMFastCallConv:
    case LLVMColdCallConv: return QC_LL_FUNCTION;
    case GRAPHICS_CALL_CONVENTION: return QC_LL_GRAPHICS_FUNCTION;
    case LLVMAMDGPUVSCallConv:
    case LLVMAMDGPUGSCallConv:
    case LLVMAMDGPUPSCallConv:
    case LLVMAMDGPUCSCallConv:
    case LLVMAMDGPUHSCallConv:
    case LLVMAMDGPULSCallConv:
    case LLVMAMDGPUESCallConv: return QC_LL_SHADER;
    case LLVMAMDGPUKERNELCallConv:
    case LLVMSPIRKERNELCallConv: return QC_LL_KERNEL;
    default: return QC_LL_OTHER_CONVENTION;
    }
}

const char *qc_ll_option(const qc_strings *options, const char *name) {
    for (size_t i = options->count; i-- > 0;) {
        const char *word = options->items[i], *rest = word + strspn(word, "-");
        if (rest == word || !qc_starts_with(rest, name))
            continue;
        rest += strlen(name);
        if (*rest == '=')
            return rest + 1;
        if (!*rest)
            return i + 1 < options->count && *options->items[i + 1] != '-' ? options->items[i + 1] : "";
    }
    return NULL;
}

/* ---- Registers for scalars ---- */

/* The registers that are left for arguments or results. */
typedef struct {
    uint64_t free_sgprs;
    unsigned next_vgpr, vgpr_limit;
    qc_ll_place last;
    bool ran_out;
} allocator;

static uint64_t sgpr_range(unsigned first, unsigned end) {
    return qc_mask(end) & ~qc_mask(first);
}

static unsigned take_register(allocator *self, bool is_scalar) {
    if (is_scalar ? !self->free_sgprs : self->next_vgpr == self->vgpr_limit) {
        self->ran_out = true;
        return 0;
    }
    if (!is_scalar)
        return self->next_vgpr++;
    unsigned sgpr = (unsigned)__builtin_ctzll(self->free_sgprs);
    self->free_sgprs &= self->free_sgprs - 1;
    return QC_CELL_SGPR + sgpr;
}

/* Two 16-bit elements of a vector share a register. Any other scalar has one to itself, or two. */
static qc_ll_place take_place(allocator *self, qc_ll_type type, bool is_scalar, unsigned *second_cell) {
    if (type.width == 16 && type.element && type.element % 2 == 0)
        return (qc_ll_place){.cell = self->last.cell, .low = 16};
    self->last = (qc_ll_place){.cell = take_register(self, is_scalar)};
    if (type.width > 32)
        *second_cell = take_register(self, is_scalar);
    return self->last;
}

static void read_extension(const qc_ll_entry *entry, unsigned index, qc_ll_type type, qc_ll_place *place) {
    place->is_signed = qc_ll_attribute(entry->function, index, "signext") != NULL;
    place->is_extended = place->is_signed || qc_ll_attribute(entry->function, index, "zeroext");
    place->is_extended &= type.width % 32 != 0 && !(type.width == 16 && type.element);
}

/* An ordinary function gets its implicit arguments in s4 to s15, but for those that it says it does not need.
 */
static uint64_t free_sgprs_of(const qc_ll_entry *entry) {
    static const struct {
        const char *attribute;
        unsigned first, count;
    } implicit[] = {{"amdgpu-no-dispatch-ptr", 4, 2},    {"amdgpu-no-queue-ptr", 6, 2},
                    {"amdgpu-no-implicitarg-ptr", 8, 2}, {"amdgpu-no-dispatch-id", 10, 2},
                    {"amdgpu-no-workgroup-id-x", 12, 1}, {"amdgpu-no-workgroup-id-y", 13, 1},
                    {"amdgpu-no-workgroup-id-z", 14, 1}, {"amdgpu-no-lds-kernel-id", 15, 1}};
    if (entry->convention == QC_LL_SHADER)
        return sgpr_range(0, 44);
    if (entry->convention == QC_LL_GRAPHICS_FUNCTION)
        return sgpr_range(4, RETURN_ADDRESS_SGPR);
    uint64_t left =
        sgpr_range(qc_contains(&entry->isa->features.words, "scratch-resource") ? 4 : 0, RETURN_ADDRESS_SGPR);
    for (size_t i = 0; i < QC_COUNT(implicit); i++)
        if (!qc_ll_string_attribute(entry->arena, entry->function, implicit[i].attribute))
            left &= ~sgpr_range(implicit[i].first, implicit[i].first + implicit[i].count);
    return left;
}

static bool shape_of(qc_ll_entry *entry, LLVMTypeRef type, qc_ll_shape *shape) {
    if (!qc_ll_shape_of(entry->arena, entry->layout, type, shape))
        entry->unsupported = qc_format(entry->arena, "the type %s", qc_ll_type_name(entry->arena, type));
    return !entry->unsupported;
}

static qc_ll_scalar bind_scalar(qc_ll_entry *entry, allocator *registers, unsigned index, qc_ll_type type) {
    qc_terms *terms = entry->terms;
    unsigned second = 0;
    qc_ll_place place =
        take_place(registers, type, qc_ll_attribute(entry->function, index, "inreg") != NULL, &second);
    read_extension(entry, index, type, &place);
    qc_term bits = qc_cell_input(terms, place.cell);
    if (type.width > 32)
        bits = qc_binary(terms, QC_CONCATENATE, qc_cell_input(terms, second), bits);
    bits = qc_extract(terms, bits, place.low, type.width);
    if (place.is_extended) {
        qc_term top =
            qc_extract(terms, qc_resize(terms, bits, 64, place.is_signed), type.width > 32 ? 32 : 0, 32);
        qc_sequence_set(entry->start, type.width > 32 ? second : place.cell, top);
    }
    registers->ran_out |= type.width == 1 && entry->convention == QC_LL_GRAPHICS_FUNCTION;
    return qc_ll_plain(terms, type, bits);
}

/* Which of its first 16 vector arguments a pixel shader is given. */
static unsigned pixel_inputs(const qc_ll_entry *entry) {
    const char *stated = qc_ll_string_attribute(entry->arena, entry->function, "InitialPSInputAddr");
    int64_t given = 0;
    if (stated && !qc_read_assembly_integer(stated, &given))
        given = 0;
    unsigned inputs = (unsigned)given, number = 0;
    for (unsigned i = 0; i < LLVMCountParams(entry->function) && number < PIXEL_INPUTS; i++)
        if (!qc_ll_attribute(entry->function, i + 1, "inreg"))
            inputs |= (unsigned)(LLVMGetFirstUse(LLVMGetParam(entry->function, i)) != NULL) << number++;
    return inputs;
}

static void bind_arguments(qc_ll_entry *entry) {
    allocator registers = {.free_sgprs = free_sgprs_of(entry),
                           .vgpr_limit = entry->convention == QC_LL_FUNCTION ? 31 : 136};
    bool is_pixel_shader = LLVMGetFunctionCallConv(entry->function) == LLVMAMDGPUPSCallConv;
    unsigned given = is_pixel_shader ? pixel_inputs(entry) : UINT32_MAX, number = 0;
    /* The hardware needs a pair of interpolation weights, which LLVM then asks for by itself. */
    if (!(given & 0x7f) || (!(given & 0xf) && given >> 11 & 1))
        registers.next_vgpr = 2;
    for (unsigned i = 0; i < LLVMCountParams(entry->function); i++) {
        qc_ll_shape shape;
        if (!shape_of(entry, LLVMTypeOf(LLVMGetParam(entry->function, i)), &shape))
            return;
        bool is_left_out = false;
        if (!qc_ll_attribute(entry->function, i + 1, "inreg") && number < PIXEL_INPUTS)
            is_left_out = !(given >> number++ & 1);
        for (size_t k = 0; k < shape.count; k++)
            QC_PUSH(entry->arena, &entry->arguments[i],
                    is_left_out ? qc_ll_poison(entry->terms, shape.items[k])
                                : bind_scalar(entry, &registers, i + 1, shape.items[k]));
    }
    if (registers.ran_out)
        entry->unsupported = "arguments on the stack";
}

/* A shader returns floats in VGPRs, and whatever LLVM splits into integers in SGPRs. */
static bool is_returned_in_sgprs(const qc_ll_entry *entry, qc_ll_type type) {
    if (entry->convention != QC_LL_SHADER)
        return false;
    return !qc_ll_is_float(type) || type.width == 64 || (type.kind == QC_LL_BFLOAT && type.element);
}

static void bind_results(qc_ll_entry *entry) {
    qc_ll_shape shape;
    if (!shape_of(entry, LLVMGetReturnType(LLVMGlobalGetValueType(entry->function)), &shape))
        return;
    allocator registers = {.free_sgprs = sgpr_range(0, 44),
                           .vgpr_limit = entry->convention == QC_LL_FUNCTION ? 32 : 136};
    entry->results = QC_NEW_ARRAY(entry->arena, qc_ll_place, shape.count);
    for (size_t i = 0; i < shape.count; i++) {
        unsigned second;
        entry->results[i] =
            take_place(&registers, shape.items[i], is_returned_in_sgprs(entry, shape.items[i]), &second);
        read_extension(entry, LLVMAttributeReturnIndex, shape.items[i], &entry->results[i]);
    }
    if (registers.ran_out)
        entry->unsupported = "a result in memory";
    if (entry->convention == QC_LL_GRAPHICS_FUNCTION &&
        qc_ll_attribute(entry->function, LLVMAttributeReturnIndex, "inreg"))
        entry->unsupported = "an inreg result of amdgpu_gfx";
}

/* ---- The wave ---- */

static void set_constant(const qc_ll_entry *entry, unsigned cell, uint32_t value) {
    qc_sequence_set(entry->start, cell, qc_constant(entry->terms, 32, value));
}

void qc_ll_enter(qc_ll_entry *entry) {
    qc_arena *arena = entry->arena;
    qc_terms *terms = entry->terms = qc_terms_new(arena, entry->machine->lanes);
    entry->isa = entry->machine->isa;
    entry->convention = qc_ll_convention_of(entry->function);
    entry->start = qc_sequence_new(arena, terms);
    entry->memory = qc_copy(arena, &(qc_ll_initial_memory){.terms = terms, .by_address = {.arena = arena}},
                            sizeof *entry->memory);
    entry->arguments = QC_NEW_ARRAY(arena, qc_ll_value, LLVMCountParams(entry->function));
    entry->active = qc_unary(terms, QC_LANE_BIT, qc_sequence_mask(entry->start, QC_SGPR_EXEC));
    entry->impossible = qc_constant(terms, 1, 0);
    if (entry->convention == QC_LL_OTHER_CONVENTION) {
        entry->unsupported =
            qc_format(arena, "calling convention %u", LLVMGetFunctionCallConv(entry->function));
        return;
    }
    qc_ll_read_float_mode(entry);
    if (entry->convention == QC_LL_KERNEL) {
        qc_ll_start_kernel(entry);
    } else {
        qc_ll_start_function(entry);
        bind_arguments(entry);
        bind_results(entry);
    }
    if (qc_ll_returns(entry)) {
        entry->stack_pointer = STACK_POINTER;
        set_constant(entry, QC_CELL_SGPR + STACK_POINTER_SGPR, STACK_POINTER);
    }
    set_constant(entry, QC_CELL_MODE, entry->mode);
    set_constant(entry, qc_cell_at(QC_AT_LDS_SIZE, 0), entry->isa->features.most_lds);
    set_constant(entry, qc_cell_at(QC_AT_SCRATCH_SIZE, 0), QC_LL_SCRATCH_SIZE);
}

qc_term qc_ll_return_address(const qc_ll_entry *entry) {
    unsigned low = QC_CELL_SGPR + RETURN_ADDRESS_SGPR;
    return qc_binary(entry->terms, QC_CONCATENATE, qc_cell_input(entry->terms, low + 1),
                     qc_cell_input(entry->terms, low));
}

/* Saved and scratch registers alternate in stripes of 8. Before LLVM 21 all SGPRs from s30 up were saved, so
 * the stripes hold for every version. LLVM may drop the rule for a function whose callers it knows. */
bool qc_ll_is_preserved(const qc_ll_entry *entry, unsigned cell) {
    if (!qc_ll_returns(entry))
        return false;
    bool is_exec = cell == QC_CELL_EXEC || (cell == QC_CELL_EXEC + 1 && entry->terms->lanes == 64);
    if (is_exec || cell == QC_CELL_MODE || cell == QC_CELL_SGPR + STACK_POINTER_SGPR)
        return true;
    LLVMLinkage linkage = LLVMGetLinkage(entry->function);
    if (linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage)
        return false;
    if (qc_is_vgpr_cell(cell))
        return cell >= QC_FIRST_ACCVGPR ? cell >= QC_FIRST_ACCVGPR + 32 : cell >= 40 && cell / 8 % 2 == 1;
    unsigned sgpr = cell - QC_CELL_SGPR;
    if (sgpr >= QC_SGPR_VCC)
        return false;
    if (entry->convention == QC_LL_GRAPHICS_FUNCTION)
        return (sgpr >= 4 && sgpr < RETURN_ADDRESS_SGPR) || sgpr >= 64;
    return sgpr >= STACK_POINTER_SGPR && (sgpr / 8 % 2 == 0 || sgpr >= 96);
}
