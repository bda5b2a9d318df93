/* What the IR promises about accesses that do not overlap, which lets LLVM reorder them. Where a promise
 * surely covers two accesses, their overlap is undefined behaviour. Where one may cover them, it is wild. */
#include "prove/llvm/lowering.h"
#include "prove/llvm/query.h"

typedef enum { MAY_OVERLAP, PERHAPS_APART, APART } separation;

enum { DEEPEST_TYPE = 64 };

static LLVMValueRef root_type(LLVMValueRef type, LLVMValueRef sought, bool *found) {
    for (unsigned depth = 0; depth < DEEPEST_TYPE; depth++) {
        *found |= type == sought;
        LLVMValueRef parent = qc_ll_node_operand(type, 1);
        if (!parent || !LLVMIsAMDNode(parent))
            break;
        type = parent;
    }
    return type;
}

/* A tag of !tbaa is a base type, an access type and an offset. Members of structures are not followed. */
static separation by_types(LLVMValueRef a, LLVMValueRef b) {
    LLVMValueRef tags[] = {qc_ll_metadata(a, "tbaa"), qc_ll_metadata(b, "tbaa")}, types[2];
    if (!tags[0] || !tags[1] || tags[0] == tags[1])
        return MAY_OVERLAP;
    bool are_scalars = true, are_kin = false;
    for (unsigned i = 0; i < 2; i++) {
        types[i] = qc_ll_node_operand(tags[i], 1);
        LLVMValueRef name = qc_ll_node_operand(types[i], 0);
        if (!name || !LLVMIsAMDString(name))
            return PERHAPS_APART;
        are_scalars &= qc_ll_node_operand(tags[i], 0) == types[i];
    }
    if (root_type(types[0], types[1], &are_kin) != root_type(types[1], types[0], &are_kin))
        return MAY_OVERLAP;
    if (!are_kin)
        return APART;
    return are_scalars ? MAY_OVERLAP : PERHAPS_APART;
}

static bool excludes_scopes(LLVMValueRef a, LLVMValueRef b) {
    return qc_ll_metadata(a, "noalias") && qc_ll_metadata(b, "alias.scope");
}

/* The parameter that a pointer is based on, counted from 1; or 0 if that is not known. */
static unsigned parameter_behind(const qc_ll_entry *entry, qc_term origin) {
    for (unsigned i = 0; i < LLVMCountParams(entry->function); i++) {
        const qc_ll_value *argument = &entry->arguments[i];
        if (argument->count == 1 && argument->items->type.kind == QC_LL_POINTER &&
            argument->items->origin == origin)
            return i + 1;
    }
    return 0;
}

static bool is_noalias(const qc_ll_entry *entry, unsigned parameter) {
    return parameter && qc_ll_attribute(entry->function, parameter, "noalias");
}

static separation by_parameters(const qc_ll_lowering *self, qc_term a, qc_term b) {
    if (a == b)
        return MAY_OVERLAP;
    unsigned first = parameter_behind(self->entry, a), second = parameter_behind(self->entry, b);
    if (first && second && (is_noalias(self->entry, first) || is_noalias(self->entry, second)))
        return APART;
    bool has_noalias = self->calls_noalias;
    for (unsigned i = 1; (!first || !second) && i <= LLVMCountParams(self->entry->function); i++)
        has_noalias |= is_noalias(self->entry, i);
    return has_noalias ? PERHAPS_APART : MAY_OVERLAP;
}

static separation separation_of(const qc_ll_lowering *self, const qc_ll_footprint *a,
                                const qc_ll_footprint *b) {
    if (a->invariant || b->invariant)
        return APART;
    separation types = by_types(a->instruction, b->instruction),
               parameters = by_parameters(self, a->origin, b->origin);
    if (types == APART || parameters == APART)
        return APART;
    bool by_scopes =
        excludes_scopes(a->instruction, b->instruction) || excludes_scopes(b->instruction, a->instruction);
    return types == PERHAPS_APART || parameters == PERHAPS_APART || by_scopes ? PERHAPS_APART : MAY_OVERLAP;
}

void qc_ll_add_footprint(qc_ll_lowering *self, qc_ll_footprint footprint) {
    qc_terms *terms = self->terms;
    if (footprint.writes && footprint.space == QC_SPACE_GLOBAL && self->entry->convention == QC_LL_KERNEL) {
        qc_term launch = qc_constant(terms, 64, QC_LL_LAUNCH_ADDRESS);
        qc_term is_read_only =
            qc_ll_overlap(terms, footprint.address, footprint.size, launch, QC_LL_LAUNCH_SIZE);
        qc_ll_undefined_if(self, qc_and(terms, footprint.guard, is_read_only));
    }
    if (qc_ll_is_in_launch(terms, footprint.space, footprint.address))
        return;
    for (size_t i = 0; i < self->source->footprints.count; i++) {
        const qc_ll_footprint *earlier = &self->source->footprints.items[i];
        if (earlier->space != footprint.space || (!earlier->writes && !footprint.writes))
            continue;
        separation kept = separation_of(self, earlier, &footprint);
        if (kept == MAY_OVERLAP)
            continue;
        qc_term overlap =
            qc_ll_overlap(terms, earlier->address, earlier->size, footprint.address, footprint.size);
        overlap = qc_and(terms, qc_and(terms, earlier->guard, footprint.guard), overlap);
        if (kept == APART)
            qc_ll_undefined_if(self, overlap);
        else
            qc_ll_wild_if(self, overlap);
    }
    if (self->source->footprints.count == QC_LL_MOST_ACCESSES)
        qc_ll_refuse(self, "more than %d loads and stores, with loops unrolled", QC_LL_MOST_ACCESSES);
    QC_PUSH(self->arena, &self->source->footprints, footprint);
}
