#include "prove/llvm/question.h"

#include "prove/llvm/addresses.h"

typedef struct {
    qc_arena *arena;
    qc_terms *terms;
    const qc_ll_entry *entry;
    const qc_ll_source *source;
    const qc_sequence *end;
    qc_copier loads; /* gives a term of the code with what each load finds */
    qc_ll_stores stores;
    qc_ll_question question;
} asker;

/* Nothing depends on a load where its guard is clear, so it may find anything there. */
static void forward_loads(asker *self, qc_budget budget) {
    qc_terms *terms = self->terms;
    qc_ll_addresses addresses = {self->source, terms, self->question.possible, budget,
                                 .known = {.arena = self->arena}};
    for (size_t i = 0; i < self->end->log.count; i++) {
        qc_access access = self->end->log.items[i];
        access.guard = qc_copy_term(&self->loads, access.guard);
        access.address = qc_copy_term(&self->loads, access.address);
        access.address = qc_ll_matched_address(&addresses, &access);
        if (access.kind == QC_ACCESS_ATOMIC)
            self->question.unsupported = "an atomic in the code";
        if (access.loaded)
            self->loads.copies[access.loaded] =
                qc_ll_value_after(self->entry->memory, &self->stores, access.space, access.address,
                                  qc_width(terms, access.loaded));
        access.value = qc_copy_term(&self->loads, access.value);
        if (access.value && !qc_is(terms, access.guard, 0))
            QC_PUSH(self->arena, &self->stores, access);
    }
    self->question.method = addresses.method;
}

static qc_term at_end(asker *self, unsigned cell) {
    qc_term value = self->end->values[cell];
    return value ? qc_copy_term(&self->loads, value) : qc_cell_input(self->terms, cell);
}

static void add_duty(asker *self, qc_ll_duty duty) {
    if (!duty.loose)
        duty.loose = qc_constant(self->terms, 1, 0);
    if (!qc_is(self->terms, duty.wrong, 0))
        QC_PUSH(self->arena, &self->question.duties, duty);
}

/* ---- Registers ---- */

static void ask_about_result(asker *self, unsigned index) {
    qc_terms *terms = self->terms;
    qc_ll_scalar x = self->source->result.items[index];
    qc_ll_place place = self->entry->results[index];
    qc_term actual = at_end(self, place.cell), counts = self->entry->active;
    if (x.type.width > 32)
        actual = qc_binary(terms, QC_CONCATENATE, at_end(self, place.cell + 1), actual);
    if (place.is_extended)
        x.bits = x.exact = qc_resize(terms, x.bits, qc_width(terms, actual), place.is_signed);
    else
        actual = qc_extract(terms, actual, place.low, x.type.width);
    qc_term loose = qc_ll_may_allow_more(&x);
    if (!qc_is_vgpr_cell(place.cell) && qc_is_varying(terms, x.exact)) {
        /* One register cannot hold a value for each lane. LLVM gives the first lane's. */
        qc_term below = qc_binary_with(terms, QC_SUBTRACT, qc_unary(terms, QC_BALLOT, counts), 1);
        counts = qc_and(terms, counts, qc_not(terms, qc_unary(terms, QC_LANE_BIT, below)));
    }
    qc_term wrong = qc_and(terms, counts, qc_not(terms, qc_ll_allows(terms, &x, actual)));
    add_duty(self,
             (qc_ll_duty){QC_LL_RESULT, wrong, loose, x.exact, actual, .scalar = index, .place = place});
}

static bool holds_result(const asker *self, unsigned cell) {
    for (size_t i = 0; i < self->source->result.count; i++)
        if (cell - self->entry->results[i].cell <= (self->source->result.items[i].type.width > 32))
            return true;
    return false;
}

/* A function leaves every VGPR alone in the lanes that did not call it. */
static void ask_about_cell(asker *self, unsigned cell) {
    qc_terms *terms = self->terms;
    qc_ll_duty duty = {QC_LL_PRESERVED, .expected = qc_sequence_value(self->entry->start, cell),
                       .actual = at_end(self, cell), .place = {.cell = cell}};
    qc_term changes = qc_differ(terms, duty.expected, duty.actual);
    if (qc_ll_is_preserved(self->entry, cell) && !holds_result(self, cell)) {
        duty.wrong = changes;
    } else if (qc_is_vgpr_cell(cell)) {
        duty.kind = QC_LL_INACTIVE_LANE;
        duty.wrong = qc_and(terms, qc_not(terms, self->entry->active), changes);
    } else {
        return;
    }
    add_duty(self, duty);
}

static void ask_about_exit(asker *self, const qc_execution *run) {
    qc_terms *terms = self->terms;
    qc_term exit = qc_copy_term(&self->loads, run->exit), target = qc_copy_term(&self->loads, run->target);
    qc_ll_duty duty = {QC_LL_EXIT, .actual = exit};
    qc_routine_exit wanted = self->source->result.count ? QC_EXIT_FALLS_THROUGH : QC_EXIT_ENDS_PROGRAM;
    duty.expected =
        qc_constant(terms, qc_width(terms, exit), qc_ll_returns(self->entry) ? QC_EXIT_JUMPS : wanted);
    duty.wrong = qc_differ(terms, exit, duty.expected);
    if (qc_ll_returns(self->entry))
        qc_ll_also(terms, &duty.wrong, qc_differ(terms, target, qc_ll_return_address(self->entry)));
    add_duty(self, duty);
}

/* ---- Memory ---- */

/* Where the IR allows several values, it is taken to store the one that the code has left there. */
static void ask_about_stored(asker *self) {
    qc_terms *terms = self->terms;
    size_t count = self->source->stores.count;
    const qc_ll_store *stores = self->source->stores.items;
    qc_term *actual = QC_NEW_ARRAY(self->arena, qc_term, count),
            *chosen = QC_NEW_ARRAY(self->arena, qc_term, count);
    for (size_t i = 0; i < count; i++) {
        const qc_ll_scalar *x = &stores[i].value;
        actual[i] = qc_ll_value_after(self->entry->memory, &self->stores, stores[i].space, stores[i].address,
                                      x->type.width);
        bool is_unique = qc_is(
            terms, qc_or(terms, qc_or(terms, x->poison, x->undef), qc_or(terms, x->any_sign, x->any_payload)),
            0);
        chosen[i] =
            is_unique ? x->exact : qc_select(terms, qc_ll_allows(terms, x, actual[i]), actual[i], x->bits);
    }
    for (size_t i = 0; i < count; i++) {
        qc_ll_duty duty = {QC_LL_STORED,
                           .loose = qc_ll_may_allow_more(&stores[i].value),
                           .expected = chosen[i],
                           .actual = actual[i],
                           .space = stores[i].space,
                           .address = stores[i].address};
        for (size_t k = i + 1; k < count; k++) {
            const qc_ll_store *later = &stores[k];
            qc_term overlap = qc_ll_overlap(terms, duty.address, stores[i].value.type.width / 8,
                                            later->address, later->value.type.width / 8);
            if (later->space != duty.space || qc_is(terms, overlap, 0))
                continue;
            const qc_access access = {.guard = later->guard, .address = later->address, .value = chosen[k]};
            unsigned alignment =
                later->alignment < stores[i].alignment ? later->alignment : stores[i].alignment;
            duty.expected = qc_ll_overlay(terms, &access, duty.address, duty.expected, alignment);
            /* What is left of a float that is partly overwritten may belong to another NaN or zero. */
            qc_term is_open =
                qc_or(terms, qc_or(terms, stores[i].value.any_sign, stores[i].value.any_payload),
                      stores[i].value.loose);
            qc_ll_also(terms, &is_open,
                       qc_or(terms, qc_or(terms, later->value.any_sign, later->value.any_payload),
                             later->value.loose));
            qc_ll_also(terms, &duty.loose, qc_and(terms, qc_and(terms, later->guard, overlap), is_open));
        }
        qc_term happens = qc_and(terms, self->entry->active, stores[i].guard);
        duty.wrong = qc_and(terms, happens, qc_differ(terms, duty.expected, duty.actual));
        add_duty(self, duty);
    }
}

/* The scratch from the stack pointer up is the code's own. */
static qc_term is_on_own_stack(const asker *self, qc_space space, qc_term address) {
    qc_terms *terms = self->terms;
    if (space != QC_SPACE_SCRATCH)
        return qc_constant(terms, 1, 0);
    qc_term offset = qc_extract(terms, address, 0, (unsigned)__builtin_ctz(QC_LL_SCRATCH_SIZE));
    return qc_not(terms, qc_or(terms, qc_ll_top_bit(terms, address),
                               qc_binary_with(terms, QC_BELOW, offset, self->entry->stack_pointer)));
}

/* Even a store of what was there already would race with other work-items. One byte that is chosen freely
 * stands for all those of a store. */
static void ask_about_stray(asker *self, const qc_access *store) {
    qc_terms *terms = self->terms;
    unsigned size = qc_access_size(terms, store);
    qc_term address = store->address;
    if (size > 1)
        address = qc_binary(terms, QC_ADD, address,
                            qc_resize(terms, qc_undefined(terms, (unsigned)__builtin_ctz(size)), 64, false));
    qc_term covered = qc_constant(terms, 1, 0);
    for (size_t i = 0; i < self->source->stores.count; i++) {
        const qc_ll_store *allowed = &self->source->stores.items[i];
        if (allowed->space != store->space)
            continue;
        unsigned allowed_size = allowed->value.type.width / 8;
        qc_term inside = qc_ll_overlap(terms, address, 1, allowed->address, allowed_size);
        if (allowed_size >= size) /* the same, in a form that is soon seen to hold */
            qc_ll_also(terms, &inside, qc_binary(terms, QC_EQUAL, store->address, allowed->address));
        qc_ll_also(terms, &covered, qc_and(terms, allowed->guard, inside));
    }
    qc_term happens = store->guard;
    if (qc_access_is_varying(terms, store))
        covered = qc_and(terms, covered, self->entry->active);
    else
        happens = qc_and(terms, happens, self->entry->active);
    qc_term is_allowed = qc_or(terms, covered, is_on_own_stack(self, store->space, store->address));
    add_duty(self, (qc_ll_duty){QC_LL_STRAY_STORE, qc_and(terms, happens, qc_not(terms, is_allowed)),
                                .actual = qc_ll_value_after(self->entry->memory, &self->stores, store->space,
                                                            address, 8),
                                .space = store->space, .address = address});
}

/* ---- The whole ---- */

static qc_term nowhere_active(const asker *self, qc_term condition) {
    return qc_not(self->terms, qc_and(self->terms, self->entry->active, condition));
}

static void conclude(asker *self, const qc_execution *run) {
    qc_terms *terms = self->terms;
    qc_ll_question *question = &self->question;
    question->ir_goes_on = qc_and(terms, self->entry->active, self->source->beyond);
    question->defined = qc_and(terms, question->possible, qc_not(terms, question->ir_goes_on));
    question->defined = qc_and(terms, question->defined, qc_copy_term(&self->loads, run->finishes));
    question->settled = qc_and(terms, question->defined, nowhere_active(self, self->source->wild));
    question->fails = question->surely_fails = qc_constant(terms, 1, 0);
    for (size_t i = 0; i < question->duties.count; i++) {
        const qc_ll_duty *duty = &question->duties.items[i];
        qc_ll_also(terms, &question->fails, duty->wrong);
        qc_ll_also(terms, &question->surely_fails, qc_and(terms, duty->wrong, qc_not(terms, duty->loose)));
    }
    question->stops = QC_NEW_ARRAY(self->arena, qc_term, run->stops.count);
    for (size_t i = 0; i < run->stops.count; i++)
        question->stops[i] = qc_copy_term(&self->loads, run->stops.items[i].reached);
}

qc_ll_question qc_ll_ask(const qc_ll_entry *entry, const qc_ll_source *source, const qc_sequence *end,
                         const qc_execution *run, qc_budget budget) {
    qc_terms *terms = entry->terms;
    asker self = {entry->arena, entry->terms,
                  entry,        source,
                  end,          .loads = qc_new_copier(entry->arena, entry->terms, entry->terms, NULL, NULL)};
    /* LLVM calls no function, and the hardware starts no wave, without an active lane. */
    qc_term runs = qc_not(terms, qc_ll_is_zero(terms, qc_sequence_mask(entry->start, QC_SGPR_EXEC)));
    self.question.possible = qc_and(terms, runs, nowhere_active(&self, source->undefined));
    forward_loads(&self, qc_budget_within(budget, qc_milliseconds_left(budget) / 2));
    for (unsigned i = 0; i < source->result.count; i++)
        ask_about_result(&self, i);
    ask_about_stored(&self);
    for (size_t i = 0; i < self.stores.count; i++)
        ask_about_stray(&self, &self.stores.items[i]);
    for (unsigned cell = 0; cell < QC_CELL_COUNT && qc_ll_returns(entry); cell++)
        if (run->written[cell])
            ask_about_cell(&self, cell);
    ask_about_exit(&self, run);
    conclude(&self, run);
    return self.question;
}
