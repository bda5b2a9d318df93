/* Each instance is run beside every instruction of the other ISA that takes such operands, in each order.
 * Those that always agree with it are its candidates. If there is none, the candidate is the one that a
 * porter might take for it. The prover then judges each pair. */
#include "prove/behaviour.h"

#include <string.h>

#include "eval/runner.h"
#include "isa/pattern.h"
#include "prove/likeness.h"

enum { MOST_CANDIDATES = 3, SHORTEST_STEM = 3 };

/* A candidate that does not always agree needs this likeness, toward which sharing a name counts. */
static const double least_likeness = 0.75, worth_of_name = 0.75;

typedef struct {
    const qc_specimen *typed, *other;
    qc_source_order order;
} candidate;

typedef struct {
    qc_arena *arena;
    const qc_isa *typed_isa, *other_isa;
    const qc_diff_options *options;
    QC_LIST(qc_specimen *) others;
    QC_LIST(candidate) candidates;
    qc_porting_table table;
} pairing;

static bool has_instances(const qc_isa *isa) {
    for (size_t i = 0; i < isa->manual->entries.count; i++)
        if (isa->manual->entries.items[i].generic)
            return true;
    return false;
}

bool qc_are_of_two_vendors(const qc_isa *a, const qc_isa *b) {
    return has_instances(a) != has_instances(b);
}

static bool is_chosen(const pairing *work, const char *name) {
    return work->options->ops.count == 0 || qc_any_pattern_fits(&work->options->ops, name);
}

/* ---- Candidates ---- */

static bool is_like_type(qc_type a, qc_type b) {
    return a.width == b.width && a.fraction == b.fraction;
}

static bool has_like_types(const candidate *pair) {
    const qc_lane_operands *typed = qc_specimen_shape(pair->typed), *other = qc_specimen_shape(pair->other);
    for (unsigned i = 0; i < other->source_count; i++)
        if (!is_like_type(other->sources[i], typed->sources[pair->order.inputs[i]]))
            return false;
    return is_like_type(typed->result, other->result);
}

/* Whether a word of the other's name starts one of the instance's, as RSQ does RSQRT. */
static bool shares_name(qc_arena *arena, const candidate *pair) {
    const qc_strings words = qc_split(arena, qc_specimen_subject(pair->other)->name, "_");
    const qc_strings own = qc_split(arena, qc_specimen_subject(pair->typed)->entry->generic, "_");
    for (size_t i = 0; i < words.count; i++)
        for (size_t j = 0; j < own.count; j++)
            if (strlen(words.items[i]) >= SHORTEST_STEM && qc_starts_with(own.items[j], words.items[i]))
                return true;
    return false;
}

static void add_candidate(pairing *work, candidate pair) {
    if (is_chosen(work, qc_specimen_subject(pair.typed)->name) ||
        is_chosen(work, qc_specimen_subject(pair.other)->name))
        QC_PUSH(work->arena, &work->candidates, pair);
}

static void find_candidates(pairing *work, qc_specimen *typed) {
    candidate closest = {0};
    double best = least_likeness;
    unsigned agreeing = 0;
    for (size_t i = 0; i < work->others.count && agreeing < MOST_CANDIDATES; i++) {
        candidate pair = {.typed = typed, .other = work->others.items[i]};
        double likeness = qc_likeness(typed, work->others.items[i], &pair.order);
        if (likeness >= 1) {
            add_candidate(work, pair);
            agreeing++;
        } else if (likeness >= 0 && has_like_types(&pair)) {
            likeness += shares_name(work->arena, &pair) ? worth_of_name : 0;
            closest = likeness > best ? pair : closest;
            best = likeness > best ? likeness : best;
        }
    }
    if (agreeing == 0 && closest.typed)
        add_candidate(work, closest);
}

static void collect_others(pairing *work) {
    const qc_isa *isa = work->other_isa;
    for (size_t i = 0; i < isa->manual->entries.count; i++) {
        const qc_entry *entry = &isa->manual->entries.items[i];
        const qc_subject *subject =
            entry == qc_isa_find(isa, entry->name) ? qc_subject_of(work->arena, isa, entry) : NULL;
        qc_specimen *specimen = subject && !qc_definition_for(subject, "REPEATS_ANOTHER")
                                    ? qc_specimen_new(work->arena, subject)
                                    : NULL;
        if (specimen)
            QC_PUSH(work->arena, &work->others, specimen);
    }
}

/* ---- Proofs ---- */

static bool is_reordered(const candidate *pair) {
    bool moves = false;
    for (unsigned i = 0; i < QC_PAIRED_SOURCES; i++)
        moves |= pair->order.inputs[i] != i;
    return moves;
}

static bool needs_adapter(const candidate *pair) {
    const qc_lane_operands *shape = qc_specimen_shape(pair->other);
    return is_reordered(pair) || shape->gives_mask || shape->reads_modifier;
}

/* The other instruction, in a text that gives it the instance's sources and leaves its result as that does. A
 * call also holds its modifiers at their defaults. */
static const qc_subject *adapted(const pairing *work, const candidate *pair) {
    const qc_subject *other = qc_specimen_subject(pair->other);
    const qc_lane_operands *shape = qc_specimen_shape(pair->other);
    if (!needs_adapter(pair))
        return other;
    qc_text text = {.arena = work->arena};
    qc_text_format(&text, "D0.b%u = %s(", shape->result.width, qc_lower_case(work->arena, other->name));
    for (unsigned i = 0; i < shape->source_count; i++)
        qc_text_format(&text, "%sS%u.b%u", i ? ", " : "", pair->order.inputs[i], shape->source_words[i] * 32);
    qc_text_add(&text, shape->gives_mask ? ")[laneId]" : ")");
    const qc_source source = {other->name, qc_text_string(&text), 1, 0};
    return qc_subject_of_source(work->arena, work->other_isa, qc_copy(work->arena, &source, sizeof source));
}

/* The corpus can rule out a state that only the other vendor has. */
static const qc_prove_options *options_for(const pairing *work, const qc_subject *typed) {
    qc_prove_options *options = qc_copy(work->arena, &work->options->prove, sizeof *options);
    options->ignore_flags = options->in_batch = true;
    const qc_definition *condition = qc_definition_for(typed, "COMPARED_WHEN");
    if (condition && condition->value->kind == QC_EXPRESSION_STRING && !options->assumption) {
        qc_strings expressions = {0};
        QC_PUSH(work->arena, &expressions, condition->value->string);
        qc_read_assumptions(work->arena, "COMPARED_WHEN", &expressions, options,
                            &(qc_diagnostics){.arena = work->arena});
    }
    return options;
}

/* The adapter is no file, so the command that replays it runs the instruction itself. */
static void redirect_command(const pairing *work, const candidate *pair, qc_verdict *verdict,
                             qc_reading reading) {
    qc_counterexample *example = verdict ? verdict->counterexample : NULL;
    if (!example || !needs_adapter(pair))
        return;
    qc_state_values inputs = example->inputs;
    inputs.items = qc_copy(work->arena, inputs.items, inputs.count * sizeof *inputs.items);
    for (size_t i = 0; i < inputs.count; i++)
        for (unsigned source = 0; source < QC_PAIRED_SOURCES; source++) {
            const qc_state_name *name = &example->inputs.items[i].name;
            if (name->kind == QC_NAME_LOCATION && name->location == pair->order.inputs[source])
                inputs.items[i].name.location = source;
        }
    const qc_named_values texts = qc_values_as_text(work->arena, &inputs);
    example->commands[!work->table.typed_side] =
        qc_eval_command_line(work->arena, qc_specimen_subject(pair->other), reading, &texts);
}

static qc_pair *judge(const pairing *work) {
    qc_pair *pairs = QC_NEW_ARRAY(work->arena, qc_pair, work->candidates.count);
    for (size_t i = 0; i < work->candidates.count; i++) {
        const candidate *pair = &work->candidates.items[i];
        const qc_subject *sides[] = {qc_specimen_subject(pair->typed), adapted(work, pair)};
        unsigned swapped = work->table.typed_side;
        pairs[i] =
            (qc_pair){.a = sides[swapped], .b = sides[!swapped], .options = options_for(work, sides[0])};
    }
    qc_compare_pairs(work->arena, pairs, work->candidates.count, work->options);
    return pairs;
}

/* ---- The table ---- */

/* A verdict must not be read as one on the two instructions with the same sources. */
static void assume_order(qc_arena *arena, const char *name, qc_porting_row *row) {
    const char *order =
        qc_format(arena, "the sources of %s are %s", name, qc_joined(arena, &row->sources, ", "));
    qc_add_once(arena, &row->comparison.verdict.assumes, order);
    if (row->comparison.corrected)
        qc_add_once(arena, &row->comparison.corrected->assumes, order);
}

static void add_pair(pairing *work, const candidate *pair, qc_comparison comparison) {
    qc_porting_row row = {.comparison = comparison};
    row.comparison.paired_by = QC_PAIRED_BY_BEHAVIOUR;
    redirect_command(work, pair, &row.comparison.verdict, QC_READING_PRINTED);
    redirect_command(work, pair, row.comparison.corrected, QC_READING_CORRECTED);
    for (unsigned i = 0; i < qc_specimen_shape(pair->other)->source_count; i++)
        QC_PUSH(work->arena, &row.sources, qc_locations[pair->order.inputs[i]].name);
    if (is_reordered(pair))
        assume_order(work->arena, qc_specimen_subject(pair->other)->name, &row);
    QC_PUSH(work->arena, &work->table.rows, row);
}

static void add_left_over(pairing *work, unsigned side, const char *name) {
    qc_porting_row row = {.comparison.verdict.kind = side == 0 ? QC_REMOVED : QC_ADDED};
    row.comparison.names[side] = name;
    if (is_chosen(work, name))
        QC_PUSH(work->arena, &work->table.rows, row);
}

static void fill_table(pairing *work, const qc_pair *judged) {
    qc_map listed = {.arena = work->arena};
    const qc_manual *typed = work->typed_isa->manual, *other = work->other_isa->manual;
    for (size_t i = 0, next = 0; i < typed->entries.count; i++) {
        size_t first = next;
        for (; next < work->candidates.count &&
               qc_specimen_subject(work->candidates.items[next].typed)->entry == &typed->entries.items[i];
             next++) {
            const candidate *pair = &work->candidates.items[next];
            add_pair(work, pair, judged[next].comparison);
            qc_map_put(&listed, qc_specimen_subject(pair->other)->name, pair);
        }
        if (next == first)
            add_left_over(work, work->table.typed_side, typed->entries.items[i].name);
    }
    for (size_t i = 0; i < other->entries.count; i++) {
        const char *name = other->entries.items[i].name;
        if (!qc_map_get(&listed, name))
            add_left_over(work, !work->table.typed_side, name);
        qc_map_put(&listed, name, name);
    }
}

qc_porting_table qc_diff_by_behaviour(qc_arena *arena, const qc_isa *a, const qc_isa *b,
                                      const qc_diff_options *options) {
    bool is_second = has_instances(b);
    pairing work = {arena, is_second ? b : a, is_second ? a : b, options, .table.typed_side = is_second};
    collect_others(&work);
    for (size_t i = 0; i < work.typed_isa->manual->entries.count; i++) {
        const qc_entry *entry = &work.typed_isa->manual->entries.items[i];
        qc_specimen *typed =
            entry->generic ? qc_specimen_new(arena, qc_subject_of(arena, work.typed_isa, entry)) : NULL;
        if (typed)
            find_candidates(&work, typed);
    }
    fill_table(&work, judge(&work));
    return work.table;
}
