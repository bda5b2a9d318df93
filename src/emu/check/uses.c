/* A program that sets half of a register writes the other half back. That is no use of it: a load into the
 * other half may still be under way, or that half may never have been written. */
#include "emu/check/uses.h"

#include "ir/rules.h"

enum { LOW_HALF = 1, HIGH_HALF = 2, BOTH_HALVES = 3 };

typedef struct {
    qc_arena *arena, *scratch;
    qc_tap *tap;
    qc_terms *terms;
    qc_term_list roots; /* all that the program needs, but for what it writes back */
} finder;

static qc_word_use *use_of(finder *self, qc_location location, unsigned word) {
    qc_tap *tap = self->tap;
    for (size_t i = 0; i < tap->uses.count; i++)
        if (tap->uses.items[i].location == location && tap->uses.items[i].word == word)
            return &tap->uses.items[i];
    QC_PUSH(self->arena, &tap->uses, (qc_word_use){.location = location, .word = word});
    return &tap->uses.items[tap->uses.count - 1];
}

static void add_root(finder *self, qc_term term) {
    if (term)
        QC_PUSH(self->scratch, &self->roots, term);
}

bool qc_is_under_exec(const qc_lowered *lowered, qc_term guard) {
    const qc_terms *terms = lowered->program.terms;
    return qc_is_varying(terms, lowered->enabled) && qc_implies(terms, guard, lowered->enabled);
}

static unsigned changed_halves(qc_terms *terms, const qc_write *write) {
    if (qc_width(terms, write->value) != 32 || write->location == QC_AT_EVENT)
        return BOTH_HALVES;
    qc_term old = qc_input(terms, write->location, write->word, write->varying);
    unsigned halves = 0;
    for (unsigned half = 0; half < 2; half++)
        if (qc_extract(terms, write->value, 16 * half, 16) != qc_extract(terms, old, 16 * half, 16))
            halves |= 1U << half;
    return halves;
}

static void note_write(finder *self, const qc_lowered *lowered, const qc_write *write) {
    unsigned halves = changed_halves(self->terms, write);
    if (halves == 0 || qc_is(self->terms, write->guard, 0))
        return;
    qc_word_use *use = use_of(self, write->location, write->word);
    use->halves_written |= (uint8_t)halves;
    use->writes_idle_lanes |= !qc_is_under_exec(lowered, write->guard);
    self->tap->sees_idle_lanes |= write->varying && use->writes_idle_lanes;
    add_root(self, write->guard);
    if (halves == BOTH_HALVES)
        add_root(self, write->value);
    else
        add_root(self, qc_extract(self->terms, write->value, halves == HIGH_HALF ? 16 : 0, 16));
}

static void note_access(finder *self, const qc_access *access) {
    add_root(self, access->guard);
    add_root(self, access->address);
    add_root(self, access->value);
    self->tap->sets_any_vgpr |= access->value && access->space == QC_SPACE_VGPR;
    self->tap->sets_any_sgpr |= access->value && access->space == QC_SPACE_SGPR;
}

static void note_read(finder *self, qc_term term, unsigned halves) {
    const qc_node *node = qc_node_of(self->terms, term);
    if (term && node->operation == QC_INPUT)
        use_of(self, qc_input_location(node), qc_input_word(node))->halves_read |= (uint8_t)halves;
}

/* The halves of its operands that an operation needs. */
static unsigned halves_needed(const qc_node *node) {
    if (node->operation != QC_EXTRACT)
        return BOTH_HALVES;
    if (node->value >= 16)
        return HIGH_HALF;
    return node->value + node->width <= 16 ? LOW_HALF : BOTH_HALVES;
}

void qc_find_uses(qc_arena *arena, qc_tap *tap, const qc_lowered *lowered, qc_terms *terms) {
    const qc_program *program = &lowered->program;
    finder self = {.arena = arena, .scratch = qc_arena_new(), .tap = tap, .terms = terms};
    for (size_t i = 0; i < program->writes.count; i++)
        note_write(&self, lowered, &program->writes.items[i]);
    for (size_t i = 0; i < program->accesses.count; i++)
        note_access(&self, &program->accesses.items[i]);
    for (size_t i = 0; i < self.roots.count; i++)
        note_read(&self, self.roots.items[i], BOTH_HALVES);
    qc_term_list used = qc_reachable(self.scratch, terms, self.roots.items, self.roots.count);
    for (size_t i = 0; i < used.count; i++) {
        const qc_node *node = qc_node_of(terms, used.items[i]);
        tap->sees_idle_lanes |= node->operation == QC_READ_LANE;
        for (unsigned j = 0; j < QC_MOST_OPERANDS; j++)
            note_read(&self, node->operands[j], halves_needed(node));
    }
    qc_arena_free(self.scratch);
}
