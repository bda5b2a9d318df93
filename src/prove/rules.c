/* Lowering each side tells which definitions it uses. Those that differ are filed under their causes. */
#include "prove/rules.h"

typedef struct {
    const qc_subject *subject;
    signed char *known; /* for qc_definition_with */
    qc_map used;        /* the names that its lowering looked up */
    qc_sections causes; /* the @cause sections that hold for it */
} side_view;

static side_view view_of(const qc_miter *miter, unsigned side) {
    qc_arena *arena = miter->arena;
    const qc_subject *subject = miter->subjects[side];
    side_view view = {
        subject, qc_known_sections(arena, subject->isa, miter->options->reading), {.arena = arena}, {0}};
    qc_miter_lower(miter, subject, side, &view.used);
    const qc_sections *sections = &subject->isa->sections;
    for (size_t i = sections->count; i-- > 0;)
        if (sections->items[i]->kind == QC_SECTION_CAUSE && qc_section_holds_for(subject, i, view.known))
            QC_PUSH(arena, &view.causes, sections->items[i]);
    return view;
}

static const qc_section *section_of(const side_view *view, const qc_definition *definition) {
    return view->subject->isa->sections.items[definition->section];
}

/* Each ISA has parsed the corpus for itself, so one definition is known by its place. */
static bool are_one_definition(const qc_definition *a, const qc_definition *b) {
    const qc_place x = a->statement->place, y = b->statement->place;
    return x.offset == y.offset && x.source->first_line == y.source->first_line &&
           qc_equal(x.source->path, y.source->path);
}

/* Helpers of one name whose parameters differ suit different texts, and so belong with those. */
static bool are_interchangeable(const qc_expression *a, const qc_expression *b) {
    if (a->kind != QC_EXPRESSION_LAMBDA || b->kind != QC_EXPRESSION_LAMBDA)
        return true;
    const qc_strings *x = &a->lambda.parameters, *y = &b->lambda.parameters;
    bool same = x->count == y->count;
    for (size_t i = 0; same && i < x->count; i++)
        same = qc_equal(x->items[i], y->items[i]);
    return same;
}

/* ---- Words ---- */

/* The first @cause section of that name to have a directive, or NULL. */
static const qc_section *cause_with(const side_view *view, const char *cause, const char *key) {
    for (size_t i = 0; i < view->causes.count; i++) {
        const qc_section *section = view->causes.items[i];
        if (qc_equal(section->directives.items[0].value, cause) && qc_section_has(section, key))
            return section;
    }
    return NULL;
}

/* The cause whose @names has a name, or NULL. */
static const char *cause_naming(const side_view *views, const char *name) {
    for (unsigned side = 0; side < 2; side++)
        for (size_t i = 0; i < views[side].causes.count; i++) {
            const qc_section *section = views[side].causes.items[i];
            if (qc_section_has(section, "names") && qc_section_selects(section, "names", name))
                return section->directives.items[0].value;
        }
    return NULL;
}

/* A definition goes by its own name, or else by that of the amendment which made it. */
static const char *cause_of(const side_view *views, const qc_definition *const *definitions) {
    const char *name = definitions[0]->name, *cause = cause_naming(views, name);
    for (unsigned side = 0; side < 2 && !cause; side++) {
        const qc_section *section = section_of(&views[side], definitions[side]);
        if (section->kind == QC_SECTION_AMENDMENT) {
            name = section->directives.items[0].value;
            cause = cause_naming(views, name);
        }
    }
    return cause ? cause : name;
}

static qc_parting_rule new_rule(qc_arena *arena, const side_view *views, const char *cause,
                                const char *name) {
    qc_parting_rule rule = {.cause = {.name = cause}};
    for (unsigned side = 0; side < 2; side++) {
        const qc_section *about = cause_with(&views[side], cause, "about"),
                         *says = cause_with(&views[side], cause, "says");
        if (about)
            rule.cause.about = qc_section_value(arena, about, "about");
        if (says)
            rule.cause.sides[side] = qc_section_value(arena, says, "says");
    }
    rule.is_declared = rule.cause.about != NULL;
    if (!rule.is_declared)
        rule.cause.about = qc_format(arena, "what the corpus defines as %s", name);
    return rule;
}

/* ---- Rules ---- */

static void file_under_rule(qc_arena *arena, qc_parting_rules *parting, const side_view *views,
                            const qc_definition *const *definitions) {
    const char *cause = cause_of(views, definitions);
    size_t at = 0;
    while (at < parting->rules.count && !qc_equal(parting->rules.items[at].cause.name, cause))
        at++;
    if (at == parting->rules.count)
        QC_PUSH(arena, &parting->rules, new_rule(arena, views, cause, definitions[0]->name));
    qc_parting_rule *rule = &parting->rules.items[at];
    for (unsigned side = 0; side < 2; side++) {
        QC_PUSH(arena, &rule->definitions[side], definitions[side]);
        /* The built-in words do not describe a user's definition. */
        const qc_section *says = cause_with(&views[side], cause, "says");
        if (says && !says->from_user && section_of(&views[side], definitions[side])->from_user)
            rule->cause.sides[side] = NULL;
    }
}

/* Whether a definition of that name would hide a register or an instruction from a side's text. */
static bool would_shadow(const side_view *view, const char *name) {
    qc_location location;
    return qc_location_named(name, &location) || qc_isa_find(view->subject->isa, name);
}

static void sort_name(qc_arena *arena, qc_parting_rules *parting, const side_view *views, unsigned side,
                      const char *name) {
    const qc_definition *definitions[2];
    for (unsigned i = 0; i < 2; i++)
        definitions[i] = qc_definition_with(views[i].subject, name, views[i].known);
    bool both_have_it = definitions[0] && definitions[1];
    if (!definitions[side] || (both_have_it && are_one_definition(definitions[0], definitions[1])))
        return;
    if (!qc_map_get(&views[!side].used, name)) {
        if (!would_shadow(&views[!side], name))
            QC_PUSH(arena, &parting->companions[side], definitions[side]);
    } else if (side == 0 && both_have_it &&
               are_interchangeable(definitions[0]->value, definitions[1]->value)) {
        file_under_rule(arena, parting, views, definitions);
    }
}

qc_parting_rules qc_find_parting_rules(const qc_miter *miter) {
    const side_view views[] = {view_of(miter, 0), view_of(miter, 1)};
    qc_parting_rules parting = {0};
    for (unsigned side = 0; side < 2; side++)
        for (size_t i = 0; i < views[side].used.capacity; i++)
            if (views[side].used.slots[i].key)
                sort_name(miter->arena, &parting, views, side, views[side].used.slots[i].key);
    return parting;
}

static void append_all(qc_arena *arena, qc_definitions *list, const qc_definitions *more) {
    for (size_t i = 0; i < more->count; i++)
        QC_PUSH(arena, list, more->items[i]);
}

const qc_subject *qc_borrow_rules(const qc_miter *miter, unsigned side, const qc_parting_rules *parting,
                                  const bool *chosen) {
    qc_definitions lent = {0};
    for (size_t i = 0; i < parting->rules.count; i++)
        if (chosen[i])
            append_all(miter->arena, &lent, &parting->rules.items[i].definitions[!side]);
    if (lent.count == 0)
        return miter->subjects[side];
    append_all(miter->arena, &lent, &parting->companions[!side]);
    return qc_subject_with_loan(miter->arena, miter->subjects[side], miter->options->reading, &lent);
}
