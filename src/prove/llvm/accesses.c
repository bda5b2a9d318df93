/* Pointers, loads and stores. A pointer is its address on the card, but for one into an alloca. Allocas lie
 * in a memory of their own, which the code need not match. */
#include "prove/llvm/lowering.h"
#include "prove/llvm/query.h"

enum { FIRST_ALLOCA = 1 << 28, ALLOCA_STRIDE = 1 << 20, MOST_ALLOCAS = 1024, LONGEST_COPY = 256 };

static qc_term low_word(qc_terms *terms, qc_term pointer) {
    return qc_extract(terms, pointer, 0, 32);
}

static qc_term is_in_aperture(qc_terms *terms, qc_term pointer, unsigned space) {
    uint64_t aperture = space == QC_LL_LOCAL ? QC_SHARED_APERTURE : QC_PRIVATE_APERTURE;
    return qc_binary_with(terms, QC_EQUAL, qc_extract(terms, pointer, 32, 32), aperture);
}

static qc_term is_in_no_aperture(qc_terms *terms, qc_term pointer) {
    return qc_and(terms, qc_not(terms, is_in_aperture(terms, pointer, QC_LL_LOCAL)),
                  qc_not(terms, is_in_aperture(terms, pointer, QC_LL_PRIVATE)));
}

/* ---- Pointers ---- */

qc_ll_value qc_ll_allocate(qc_ll_lowering *self, const qc_ll_step *step, int variant) {
    (void)variant;
    qc_terms *terms = self->terms;
    uint64_t count, size = LLVMABISizeOfType(self->entry->layout, LLVMGetAllocatedType(step->instruction));
    qc_ll_type type = step->shape.items[0];
    if (!qc_is_constant(terms, step->operands->items->bits, &count) || type.space != QC_LL_PRIVATE)
        qc_ll_refuse(self, "an alloca of variable size, or outside address space 5");
    else if (count > QC_LL_SCRATCH_SIZE || size > QC_LL_SCRATCH_SIZE || count * size > QC_LL_SCRATCH_SIZE ||
             self->allocas.count == MOST_ALLOCAS)
        qc_ll_refuse(self, "more than %d allocas, or one of more than %d bytes", MOST_ALLOCAS,
                     QC_LL_SCRATCH_SIZE);
    uint32_t address = FIRST_ALLOCA + (uint32_t)self->allocas.count * ALLOCA_STRIDE;
    QC_PUSH(self->arena, &self->allocas, (qc_ll_alloca){address, (uint32_t)(count * size)});
    qc_ll_scalar pointer = qc_ll_plain(terms, type, qc_constant(terms, type.width, address));
    pointer.in_alloca = qc_constant(terms, 1, 1);
    return qc_ll_single(self, pointer);
}

/* A pointer and the sum of the offsets that an instruction has added to it so far. */
typedef struct {
    qc_ll_scalar pointer;
    qc_term total;
    bool no_signed_wrap, no_unsigned_wrap;
} walk;

static void add_offset(qc_terms *terms, walk *self, const qc_ll_scalar *index, uint64_t stride) {
    qc_ll_scalar *pointer = &self->pointer;
    unsigned width = pointer->type.width;
    qc_term count = qc_resize(terms, index->bits, width, true), size = qc_constant(terms, width, stride);
    qc_term offset = qc_binary(terms, QC_MULTIPLY, count, size);
    qc_ll_also(terms, &pointer->poison, index->poison);
    qc_ll_also(terms, &pointer->loose, index->loose);
    for (int is_signed = 0; is_signed < 2; is_signed++) {
        if (!(is_signed ? self->no_signed_wrap : self->no_unsigned_wrap) || qc_is(terms, offset, 0))
            continue;
        qc_term kept = qc_resize(terms, count, index->type.width, is_signed);
        qc_term wraps = qc_ll_overflows(terms, QC_ADD, pointer->bits, offset, false);
        if (is_signed) /* a negative offset must carry, and any other must not */
            wraps = qc_binary(terms, QC_XOR, wraps, qc_ll_top_bit(terms, offset));
        qc_ll_also(terms, &wraps, qc_differ(terms, kept, index->bits));
        qc_ll_also(terms, &wraps, qc_ll_overflows(terms, QC_MULTIPLY, count, size, is_signed));
        if (!qc_is(terms, self->total, 0))
            qc_ll_also(terms, &wraps, qc_ll_overflows(terms, QC_ADD, self->total, offset, is_signed));
        qc_ll_also(terms, &pointer->poison, wraps);
    }
    self->total = qc_binary(terms, QC_ADD, self->total, offset);
    pointer->bits = pointer->exact = qc_binary(terms, QC_ADD, pointer->bits, offset);
}

/* An object lies in one segment, and a segment starts at offset 0. */
static qc_term leaves_segment(qc_terms *terms, const qc_ll_scalar *pointer, qc_term other) {
    if (pointer->type.space != QC_LL_FLAT)
        return qc_constant(terms, 1, 0);
    qc_term stays = qc_binary(terms, QC_EQUAL, qc_extract(terms, pointer->bits, 32, 32),
                              qc_extract(terms, other, 32, 32));
    qc_term is_global =
        qc_and(terms, is_in_no_aperture(terms, pointer->bits), is_in_no_aperture(terms, other));
    return qc_not(terms, qc_or(terms, stays, is_global));
}

static qc_ll_scalar element_address(qc_ll_lowering *self, const qc_ll_step *step, size_t element) {
    qc_terms *terms = self->terms;
    LLVMTargetDataRef layout = self->entry->layout;
    LLVMGEPNoWrapFlags flags = LLVMGEPGetNoWrapFlags(step->instruction);
    const qc_ll_scalar *base = &step->operands->items[element % step->operands->count];
    walk path = {*base, qc_constant(terms, base->type.width, 0), flags & LLVMGEPFlagNUSW,
                 flags & LLVMGEPFlagNUW};
    LLVMTypeRef type = LLVMGetGEPSourceElementType(step->instruction);
    for (unsigned i = 1; i < step->count; i++) {
        const qc_ll_scalar *index = &step->operands[i].items[element % step->operands[i].count];
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned member = (unsigned)qc_node_of(terms, index->bits)->value;
            const qc_ll_scalar one =
                qc_ll_plain(terms, index->type, qc_constant(terms, index->type.width, 1));
            add_offset(terms, &path, &one, LLVMOffsetOfElement(layout, type, member));
            type = LLVMStructGetTypeAtIndex(type, member);
            continue;
        }
        if (i > 1)
            type = LLVMGetElementType(type);
        add_offset(terms, &path, index, LLVMABISizeOfType(layout, type));
    }
    if (flags & LLVMGEPFlagInBounds) {
        qc_ll_also(terms, &path.pointer.poison, leaves_segment(terms, &path.pointer, base->bits));
        if (base->type.width == 32) /* neither end can be outside its segment */
            qc_ll_also(terms, &path.pointer.poison,
                       qc_and(terms,
                              qc_not(terms, qc_or(terms, base->in_alloca, qc_ll_is_zero(terms, path.total))),
                              qc_ll_top_bit(terms, qc_or(terms, base->bits, path.pointer.bits))));
    }
    return path.pointer;
}

qc_ll_value qc_ll_element_address(qc_ll_lowering *self, const qc_ll_step *step, int variant) {
    (void)variant;
    qc_ll_value result = {0};
    for (size_t i = 0; i < step->shape.count; i++)
        QC_PUSH(self->arena, &result, element_address(self, step, i));
    return result;
}

/* The null pointer of a segment is all ones. */
static qc_term in_other_space(qc_terms *terms, qc_term pointer, qc_ll_type from, qc_ll_type to) {
    if (from.width == to.width)
        return pointer;
    if (to.width == 32)
        return qc_select(terms, qc_ll_is_zero(terms, pointer), qc_constant(terms, 32, UINT32_MAX),
                         low_word(terms, pointer));
    qc_term aperture =
        qc_constant(terms, 32, from.space == QC_LL_LOCAL ? QC_SHARED_APERTURE : QC_PRIVATE_APERTURE);
    return qc_select(terms, qc_binary_with(terms, QC_EQUAL, pointer, UINT32_MAX), qc_constant(terms, 64, 0),
                     qc_binary(terms, QC_CONCATENATE, aperture, pointer));
}

qc_ll_scalar qc_ll_cast_address_space(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_terms *terms = self->terms;
    qc_ll_scalar result = element->x[0];
    qc_ll_type from = result.type, to = element->type;
    if (from.space != QC_LL_FLAT && to.space != QC_LL_FLAT && (from.width == 32 || to.width == 32))
        return qc_ll_poison(terms, to);
    qc_term is_there = from.width == 64 ? is_in_no_aperture(terms, result.bits) : qc_constant(terms, 1, 1);
    if (to.width == 32)
        is_there =
            qc_or(terms, is_in_aperture(terms, result.bits, to.space), qc_ll_is_zero(terms, result.bits));
    qc_ll_also(terms, &result.poison, qc_not(terms, is_there));
    result.type = to;
    result.bits = result.exact = in_other_space(terms, result.bits, from, to);
    result.origin = in_other_space(terms, result.origin, from, to);
    return result;
}

static qc_ll_scalar mask_pointer(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_terms *terms = self->terms;
    const qc_ll_scalar *x = element->x;
    qc_ll_forbid_escape(self, x);
    qc_term bits = qc_and(terms, x[0].bits, qc_resize(terms, x[1].bits, x->type.width, false));
    qc_ll_scalar result = qc_ll_derived(terms, element->type, bits, x, 2);
    result.origin = x->origin;
    return result;
}

/* The variant is the address space. */
static qc_ll_scalar points_into(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_term bit = is_in_aperture(self->terms, element->x->bits, (unsigned)element->variant);
    return qc_ll_derived(self->terms, element->type, bit, element->x, 1);
}

/* ---- Where an access goes ---- */

enum { ALLOCAS = QC_SPACE_COUNT }; /* in place of a qc_space */

typedef struct {
    qc_space space;
    qc_term condition, address;
} place;

typedef struct {
    place places[4];
    unsigned count, alignment;
    const qc_ll_scalar *pointer;
} route;

static qc_term fits_below(qc_terms *terms, qc_term offset, uint64_t size, uint64_t limit) {
    return qc_binary_with(terms, QC_BELOW, offset, size > limit ? 0 : limit - size + 1);
}

static qc_term is_in_an_alloca(const qc_ll_lowering *self, const qc_ll_scalar *pointer, uint64_t size) {
    qc_terms *terms = self->terms;
    qc_term inside = qc_constant(terms, 1, 0);
    for (size_t i = 0; i < self->allocas.count; i++) {
        qc_ll_alloca each = self->allocas.items[i];
        qc_term is_its = qc_binary_with(terms, QC_EQUAL, low_word(terms, pointer->origin), each.address);
        qc_term offset = qc_binary_with(terms, QC_SUBTRACT, low_word(terms, pointer->bits), each.address);
        qc_ll_also(terms, &inside, qc_and(terms, is_its, fits_below(terms, offset, size, each.size)));
    }
    return inside;
}

static void add_place(qc_ll_lowering *self, route *to, qc_space space, qc_term condition, uint64_t size) {
    qc_terms *terms = self->terms;
    if (qc_is(terms, condition, 0))
        return;
    qc_term address = to->pointer->bits, offset = low_word(terms, address), exists;
    if (space == QC_SPACE_GLOBAL) {
        /* No object is at 0, or wraps round. */
        exists = qc_binary_with(terms, QC_BELOW, qc_binary_with(terms, QC_SUBTRACT, address, 1), -size - 1);
    } else if (space == QC_SPACE_SCRATCH) {
        exists = fits_below(terms, offset, size, self->entry->stack_pointer);
        qc_term start = qc_binary_with(terms, QC_MULTIPLY, qc_lane(terms), QC_LL_SCRATCH_SIZE);
        address = qc_resize(terms, qc_binary(terms, QC_ADD, offset, start), 64, false);
    } else {
        exists = space == QC_SPACE_LDS ? fits_below(terms, offset, size, self->entry->isa->features.most_lds)
                                       : is_in_an_alloca(self, to->pointer, size);
        address = qc_resize(terms, offset, 64, false);
    }
    qc_ll_undefined_if(self, qc_and(terms, condition, qc_not(terms, exists)));
    to->places[to->count++] = (place){space, condition, address};
}

static void add_places(qc_ll_lowering *self, route *to, uint64_t size) {
    qc_terms *terms = self->terms;
    const qc_ll_scalar *pointer = to->pointer;
    qc_term elsewhere = qc_not(terms, pointer->in_alloca);
    add_place(self, to, (qc_space)ALLOCAS, pointer->in_alloca, size);
    switch (pointer->type.space) {
    case QC_LL_LOCAL: add_place(self, to, QC_SPACE_LDS, elsewhere, size); break;
    case QC_LL_PRIVATE: add_place(self, to, QC_SPACE_SCRATCH, elsewhere, size); break;
    case QC_LL_FLAT:
        add_place(self, to, QC_SPACE_LDS,
                  qc_and(terms, elsewhere, is_in_aperture(terms, pointer->bits, QC_LL_LOCAL)), size);
        add_place(self, to, QC_SPACE_SCRATCH,
                  qc_and(terms, elsewhere, is_in_aperture(terms, pointer->bits, QC_LL_PRIVATE)), size);
        add_place(self, to, QC_SPACE_GLOBAL,
                  qc_and(terms, elsewhere, is_in_no_aperture(terms, pointer->bits)), size);
        qc_ll_undefined_if(self, leaves_segment(terms, pointer, pointer->origin));
        qc_ll_undefined_if(
            self, leaves_segment(terms, pointer, qc_binary_with(terms, QC_ADD, pointer->bits, size - 1)));
        break;
    default: add_place(self, to, QC_SPACE_GLOBAL, elsewhere, size); break;
    }
}

static route find_route(qc_ll_lowering *self, LLVMValueRef instruction, const qc_ll_scalar *pointer,
                        uint64_t size, unsigned alignment, bool writes) {
    qc_terms *terms = self->terms;
    route found = {.pointer = pointer, .alignment = alignment};
    qc_ll_require_defined(self, pointer);
    qc_ll_undefined_if(self, qc_not(terms, qc_ll_is_zero(terms, qc_binary_with(terms, QC_AND, pointer->bits,
                                                                               alignment - 1))));
    add_places(self, &found, size);
    bool is_invariant =
        pointer->type.space == QC_LL_CONSTANT || qc_ll_metadata(instruction, "invariant.load");
    for (unsigned i = 0; i < found.count; i++) {
        const place *each = &found.places[i];
        if (each->space == (qc_space)ALLOCAS)
            continue;
        qc_ll_add_footprint(self, (qc_ll_footprint){instruction, writes, is_invariant,
                                                    qc_and(terms, self->reached, each->condition),
                                                    pointer->origin, each->space, each->address, size});
    }
    return found;
}

/* ---- Loads and stores ---- */

static unsigned alignment_at(unsigned alignment, uint64_t offset) {
    uint64_t both = alignment | offset;
    return (unsigned)(both & -both);
}

/* A mark of a stored value is laid over memory as all ones or all zeros. */
static qc_term overlay_mark(qc_terms *terms, qc_access store, qc_term mark, qc_term address, qc_term marks,
                            unsigned alignment) {
    store.value = qc_resize(terms, mark, qc_width(terms, store.value), true);
    return qc_ll_overlay(terms, &store, address, marks, alignment);
}

typedef struct {
    qc_ll_scalar whole; /* while each store has hit it exactly, or not at all */
    bool in_pieces;
    qc_term bits, poison, undef, loose; /* otherwise these, of its width */
} reading;

static void read_past(qc_terms *terms, reading *self, const qc_ll_store *store, qc_term address,
                      unsigned alignment) {
    qc_ll_type type = self->whole.type;
    unsigned size = type.width / 8, stored_size = store->value.type.width / 8;
    if (qc_is(terms, qc_ll_overlap(terms, address, size, store->address, stored_size), 0))
        return;
    alignment = alignment < store->alignment ? alignment : store->alignment;
    qc_ll_scalar stored = qc_ll_as_integer(terms, &store->value);
    if (size == stored_size && (size <= alignment || address == store->address)) {
        qc_term hits = qc_and(terms, store->guard, qc_binary(terms, QC_EQUAL, store->address, address));
        stored.type = type;
        bool is_alike = store->value.type.kind == type.kind && store->value.type.space == type.space;
        self->whole = qc_ll_choose(terms, hits, is_alike ? &store->value : &stored, &self->whole);
        self->in_pieces &= !qc_is(terms, hits, 1);
    } else {
        self->in_pieces = true;
    }
    const qc_access access = {.guard = store->guard, .address = store->address, .value = stored.bits};
    self->bits = qc_ll_overlay(terms, &access, address, self->bits, alignment);
    self->poison = overlay_mark(terms, access, stored.poison, address, self->poison, alignment);
    self->undef = overlay_mark(terms, access, stored.undef, address, self->undef, alignment);
    self->loose = overlay_mark(terms, access, stored.loose, address, self->loose, alignment);
}

static qc_ll_scalar read_place(const qc_ll_lowering *self, qc_space space, qc_term address, qc_ll_type type,
                               unsigned alignment) {
    qc_terms *terms = self->terms;
    bool in_alloca = space == (qc_space)ALLOCAS;
    reading found = {.whole = qc_ll_undef(terms, type)};
    if (!in_alloca)
        found.whole =
            qc_ll_plain(terms, type, qc_ll_initial_value(self->entry->memory, space, address, type.width));
    if (qc_ll_is_in_launch(terms, space, address))
        return found.whole;
    found.bits = found.whole.bits;
    found.poison = qc_constant(terms, type.width, 0);
    found.undef = found.loose = qc_resize(terms, found.whole.undef, type.width, true);
    const qc_ll_store *stores = in_alloca ? self->alloca_stores.items : self->source->stores.items;
    for (size_t i = 0; i < (in_alloca ? self->alloca_stores.count : self->source->stores.count); i++)
        if (stores[i].space == space)
            read_past(terms, &found, &stores[i], address, alignment);
    if (!found.in_pieces)
        return found.whole;
    qc_ll_scalar result = qc_ll_plain(terms, type, found.bits);
    result.poison = qc_not(terms, qc_ll_is_zero(terms, found.poison));
    result.undef = qc_binary_with(terms, QC_EQUAL, found.undef, UINT64_MAX);
    result.loose = qc_not(terms, qc_ll_is_zero(terms, found.loose));
    return result;
}

/* The type's width and offset are whole bytes. */
static qc_ll_scalar read_scalar(const qc_ll_lowering *self, const route *from, qc_ll_type type) {
    qc_terms *terms = self->terms;
    qc_ll_scalar result = qc_ll_poison(terms, type);
    for (unsigned i = from->count; i-- > 0;) {
        const place *each = &from->places[i];
        qc_term address = qc_binary_with(terms, QC_ADD, each->address, type.offset / 8);
        qc_ll_scalar found =
            read_place(self, each->space, address, type, alignment_at(from->alignment, type.offset / 8));
        result = i + 1 == from->count ? found : qc_ll_choose(terms, each->condition, &found, &result);
    }
    return result;
}

static void write_scalar(qc_ll_lowering *self, const route *to, const qc_ll_scalar *value, uint64_t offset) {
    qc_terms *terms = self->terms;
    qc_ll_forbid_escape(self, value);
    for (unsigned i = 0; i < to->count; i++) {
        const place *each = &to->places[i];
        const qc_ll_store store = {each->space, qc_and(terms, self->reached, each->condition),
                                   qc_binary_with(terms, QC_ADD, each->address, offset),
                                   alignment_at(to->alignment, offset), *value};
        if (each->space == (qc_space)ALLOCAS)
            QC_PUSH(self->arena, &self->alloca_stores, store);
        else
            QC_PUSH(self->arena, &self->source->stores, store);
    }
}

static qc_ll_type in_whole_bytes(qc_ll_type type) {
    type.width = (type.width + 7) / 8 * 8;
    return type;
}

static bool route_access(qc_ll_lowering *self, const qc_ll_step *step, LLVMTypeRef type, qc_ll_shape *shape,
                         route *found) {
    LLVMValueRef instruction = step->instruction;
    qc_ll_shape_of(self->arena, self->entry->layout, type, shape);
    for (size_t i = 0; i < shape->count; i++)
        if (shape->items[i].offset % 8)
            qc_ll_refuse(self, "the type %s in memory", qc_ll_type_name(self->arena, type));
    if (LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic)
        qc_ll_refuse(self, "an atomic load or store");
    if (LLVMGetVolatile(instruction))
        qc_ll_assume(self, "volatile accesses are compared as ordinary ones");
    if (self->source->unsupported || !shape->count)
        return false;
    bool writes = step->count == 2;
    *found =
        find_route(self, instruction, step->operands[writes].items,
                   LLVMStoreSizeOfType(self->entry->layout, type), LLVMGetAlignment(instruction), writes);
    return true;
}

qc_ll_value qc_ll_load(qc_ll_lowering *self, const qc_ll_step *step, int variant) {
    (void)variant;
    qc_terms *terms = self->terms;
    qc_ll_value result = {0};
    qc_ll_shape shape;
    route from;
    if (!route_access(self, step, LLVMTypeOf(step->instruction), &shape, &from))
        return result;
    for (size_t i = 0; i < shape.count; i++) {
        qc_ll_type type = shape.items[i];
        qc_ll_scalar x = read_scalar(self, &from, in_whole_bytes(type));
        if (x.type.width != type.width) { /* only a store of the same type leaves a value to load */
            qc_term padding = qc_binary_with(terms, QC_SHIFT_RIGHT, x.bits, type.width);
            x = qc_ll_derived(terms, type, qc_extract(terms, x.bits, 0, type.width), &x, 1);
            qc_ll_also(terms, &x.poison, qc_not(terms, qc_ll_is_zero(terms, padding)));
        }
        /* LLVM takes a pointer that a kernel finds in its arguments' memory to be global. */
        if (type.kind == QC_LL_POINTER && type.space == QC_LL_FLAT && self->entry->convention == QC_LL_KERNEL)
            qc_ll_also(terms, &x.loose, qc_not(terms, is_in_no_aperture(terms, x.bits)));
        QC_PUSH(self->arena, &result, x);
    }
    qc_ll_apply_metadata(self, step->instruction, &result);
    return result;
}

qc_ll_value qc_ll_store_value(qc_ll_lowering *self, const qc_ll_step *step, int variant) {
    (void)variant;
    qc_ll_shape shape;
    route to;
    if (!route_access(self, step, LLVMTypeOf(LLVMGetOperand(step->instruction, 0)), &shape, &to))
        return (qc_ll_value){0};
    for (size_t i = 0; i < shape.count; i++) {
        qc_ll_scalar x = step->operands->items[i];
        qc_ll_type stored = in_whole_bytes(x.type);
        if (stored.width != x.type.width) { /* the bits above it are unspecified */
            qc_term is_undef = x.undef;
            x = qc_ll_derived(self->terms, stored, qc_resize(self->terms, x.bits, stored.width, false), &x,
                              1);
            x.undef = is_undef;
            qc_ll_assume(self, "an integer that does not fill its bytes is stored with zeros above it");
        }
        write_scalar(self, &to, &x, shape.items[i].offset / 8);
    }
    return (qc_ll_value){0};
}

/* ---- Runs of bytes ---- */

enum { COPIES, MOVES, FILLS };

static route route_argument(qc_ll_lowering *self, const qc_ll_step *step, unsigned index, uint64_t size) {
    LLVMAttributeRef stated = qc_ll_attribute(step->instruction, index + 1, "align");
    unsigned alignment = stated ? (unsigned)LLVMGetEnumAttributeValue(stated) : 1;
    return find_route(self, step->instruction, step->operands[index].items, size, alignment, index == 0);
}

static qc_ll_value transfer(qc_ll_lowering *self, const qc_ll_step *step, int variant) {
    qc_terms *terms = self->terms;
    qc_ll_value bytes = {0};
    uint64_t size;
    if (!qc_is_constant(terms, step->operands[2].items->bits, &size) || size > LONGEST_COPY)
        qc_ll_refuse(self, "llvm.%s of a variable length, or of more than %d bytes", step->name,
                     LONGEST_COPY);
    if (self->source->unsupported || !size)
        return bytes;
    const qc_ll_scalar *source = step->operands[1].items;
    route to = route_argument(self, step, 0, size), from = {0};
    if (variant != FILLS)
        from = route_argument(self, step, 1, size);
    for (uint64_t i = 0; i < size; i++) {
        const qc_ll_type byte = {.kind = QC_LL_INTEGER, .width = 8, .offset = 8 * i};
        QC_PUSH(self->arena, &bytes, variant == FILLS ? *source : read_scalar(self, &from, byte));
    }
    for (unsigned i = 0; variant == COPIES && i < to.count * from.count; i++) {
        const place *a = &to.places[i / from.count], *b = &from.places[i % from.count];
        if (a->space != b->space)
            continue;
        qc_term clashes = qc_and(terms, qc_ll_overlap(terms, a->address, size, b->address, size),
                                 qc_differ(terms, a->address, b->address));
        qc_ll_undefined_if(self, qc_and(terms, qc_and(terms, a->condition, b->condition), clashes));
    }
    for (uint64_t i = 0; i < size; i++)
        write_scalar(self, &to, &bytes.items[i], i);
    return (qc_ll_value){0};
}

/* An alloca's contents are undef again once its life starts or ends. The pointer is the last operand. */
static qc_ll_value mark_lifetime(qc_ll_lowering *self, const qc_ll_step *step, int variant) {
    (void)variant;
    qc_terms *terms = self->terms;
    const qc_ll_scalar *pointer = step->operands[step->count - 1].items;
    qc_term start = qc_resize(terms, low_word(terms, pointer->origin), 64, false);
    for (size_t i = 0, count = self->alloca_stores.count; i < count; i++) {
        qc_ll_store *store = &self->alloca_stores.items[i];
        qc_term is_inside = qc_binary_with(
            terms, QC_BELOW, qc_binary(terms, QC_SUBTRACT, store->address, start), ALLOCA_STRIDE);
        qc_term is_lost = qc_and(terms, qc_and(terms, self->reached, pointer->in_alloca), is_inside);
        store->guard = qc_and(terms, store->guard, qc_not(terms, is_lost));
    }
    return (qc_ll_value){0};
}

const qc_ll_intrinsic qc_ll_memory_intrinsics[] = {
    {"ptrmask", .operation = mask_pointer},
    {"amdgcn.is.shared", points_into, .variant = QC_LL_LOCAL},
    {"amdgcn.is.private", points_into, .variant = QC_LL_PRIVATE},
    {"memcpy", .variant = COPIES, transfer},
    {"memcpy.inline", .variant = COPIES, transfer},
    {"memmove", .variant = MOVES, transfer},
    {"memset", .variant = FILLS, transfer},
    {"memset.inline", .variant = FILLS, transfer},
    {"lifetime.start", .whole = mark_lifetime},
    {"lifetime.end", .whole = mark_lifetime},
    {0},
};
