/* The line's operands are bound to the machine's names. A fresh tree of the pseudocode then has those names,
 * and the bindings that stand for them, replaced by the operands' text, and is printed on one line. */
#include "report/explain.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "asm/registers.h"
#include "ast/print.h"
#include "base/number.h"
#include "eval/number.h"
#include "parse/parse.h"
#include "report/reference.h"

enum { LONGEST_FORMULA = 170, LONGEST_SENTENCE = 110, DEEPEST_BINDING = 8 };

/* An operand that a statement assigns. */
typedef struct {
    const char *text;
    qc_place statement;
} result;

typedef struct {
    qc_arena *arena;
    const qc_explainer *explainer;
    qc_map bound;          /* a name of the pseudocode to its text in the line */
    qc_named_values roles; /* such as v1 for D0 */
    qc_strings modifiers;  /* that the pseudocode has no name for */
    qc_strings address_names;
    QC_LIST(result) results;
    qc_named_values offsets; /* such as 16 for OFFSET */
    qc_strings shown;        /* the texts of operands and offsets that the formula has */
} binding;

const qc_explainer *qc_explainer_new(qc_arena *arena, const qc_subject *subject) {
    const qc_rows *tables = subject->isa->tables;
    qc_explainer explainer = {.subject = subject,
                              .checked = qc_check(arena, subject, &(qc_lower_options){0}, NULL)};
    qc_rows_find(&tables[QC_TABLE_OPERANDS], subject->format, subject->name, &explainer.operands);
    qc_rows_find(&tables[QC_TABLE_ADDRESSES], subject->format, subject->name, &explainer.address);
    qc_rows_find(&tables[QC_TABLE_SHORTHANDS], subject->format, subject->name, &explainer.shorthand);
    return qc_copy(arena, &explainer, sizeof explainer);
}

/* ---- Binding ---- */

static bool is_used(const binding *line, const qc_strings *names) {
    const qc_signature *signature = &line->explainer->checked->signature;
    for (size_t i = 0; i < names->count; i++) {
        qc_location at;
        if (qc_location_named(names->items[i], &at) && (int)at < QC_OPERAND_COUNT &&
            (signature->operands[at].read || signature->operands[at].written || signature->by_number[at]))
            return true;
    }
    return false;
}

typedef struct {
    qc_strings names;
    const char *absent; /* what it stands for if it is left out, or NULL if it cannot be */
} slot;

static bool bind_operands(binding *line, const qc_strings *operands) {
    const qc_strings *rule = &line->explainer->operands;
    QC_LIST(slot) slots = {0};
    size_t optional = 0;
    for (size_t i = 0; i < rule->count; i++) {
        const char *word = rule->items[i], *mark = strchr(word, '!');
        slot next = {qc_split(line->arena, qc_substring(line->arena, word, strcspn(word, "?!")), "="),
                     mark ? mark + 1 : NULL};
        if (strchr(word, '?') && !is_used(line, &next.names))
            continue;
        QC_PUSH(line->arena, &slots, next);
        optional += mark != NULL;
    }
    bool is_short = operands->count < slots.count;
    if (operands->count != slots.count - (is_short ? optional : 0))
        return false;
    for (size_t i = 0, taken = 0; i < slots.count; i++) {
        const slot *next = &slots.items[i];
        bool left_out = is_short && next->absent;
        const char *text = left_out ? next->absent : operands->items[taken++];
        for (size_t j = 0; *text && j < next->names.count; j++) {
            qc_map_put(&line->bound, next->names.items[j], text);
            if (!left_out &&
                (next->names.count == 1 || is_used(line, &(qc_strings){&next->names.items[j], 1, 1})))
                QC_PUSH(line->arena, &line->roles, (qc_named_value){next->names.items[j], text});
        }
    }
    return true;
}

/* An offset that the line does not give is 0. OFFSET0 and OFFSET1 are the halves of OFFSET. */
static void bind_offsets(binding *line, const qc_strings *modifiers) {
    static const char *const names[] = {"OFFSET", "OFFSET0", "OFFSET1"};
    bool given[QC_COUNT(names)] = {0};
    for (size_t i = 0; i < modifiers->count; i++) {
        const char *word = modifiers->items[i], *value = strchr(word, ':');
        bool is_offset = false;
        for (size_t j = 0; value && j < QC_COUNT(names); j++)
            if (qc_starts_with(qc_upper_case(line->arena, word), qc_format(line->arena, "%s:", names[j]))) {
                qc_map_put(&line->bound, names[j], value + 1);
                is_offset = given[j] = true;
                QC_PUSH(line->arena, &line->offsets, (qc_named_value){names[j], value + 1});
            }
        if (!is_offset)
            QC_PUSH(line->arena, &line->modifiers, word);
    }
    for (size_t j = 0; j < QC_COUNT(names); j++)
        if (!given[j] && !given[0] && (j || !(given[1] || given[2])))
            qc_map_put(&line->bound, names[j], "0");
}

static bool is_nothing(const char *text) {
    return qc_equal(text, "off") || qc_equal(text, "null") || qc_equal(text, "0") || qc_equal(text, "0x0");
}

static void bind_address(binding *line) {
    const qc_strings *rule = &line->explainer->address;
    qc_strings parts = {0};
    for (size_t i = 1; i < rule->count; i++) {
        const char *part = qc_map_get(&line->bound, rule->items[i]);
        if (part && !is_nothing(part))
            QC_PUSH(line->arena, &parts, part);
    }
    if (!rule->count)
        return;
    line->address_names = qc_split(line->arena, rule->items[0], ",");
    qc_map_put(&line->bound, "ADDRESS", parts.count ? qc_joined(line->arena, &parts, " + ") : "0");
}

static bool bind_line(binding *line, const qc_operation_text *operation) {
    if (!bind_operands(line, &operation->operands))
        return false;
    bind_offsets(line, &operation->modifiers);
    bind_address(line);
    return true;
}

qc_named_values qc_operand_roles(qc_arena *arena, const qc_explainer *explainer,
                                 const qc_operation_text *operation) {
    binding line = {arena, explainer, .bound = {.arena = arena}};
    bind_line(&line, operation);
    return line.roles;
}

/* ---- Rewriting ---- */

static bool is_number(const char *text) {
    return isdigit((unsigned char)text[*text == '-']);
}

static void become(qc_expression *expression, const char *text) {
    *expression = (qc_expression){.kind = QC_EXPRESSION_NAME, .name = text};
}

/* The line's text for a name, or for a binding that is a view or a part of one; or NULL. */
static const char *text_of(binding *line, const char *name, bool assigned, unsigned depth) {
    const char *own = qc_map_get(&line->bound, assigned && qc_equal(name, "VCC") ? "VCC_OUT" : name);
    const qc_definition *definition = qc_definition_for(line->explainer->subject, name);
    if (own)
        QC_PUSH(line->arena, &line->shown, own);
    if (own || !definition || depth == DEEPEST_BINDING)
        return own;
    qc_expression *root = definition->value;
    while (qc_base_of(root))
        root = *qc_base_of(root);
    if (root->kind != QC_EXPRESSION_NAME)
        return NULL;
    qc_location at;
    bool is_number_of =
        qc_location_named(root->name, &at) && at >= QC_AT_S0_NUMBER && (int)at < 2 * QC_OPERAND_COUNT;
    const char *base = is_number_of ? qc_map_get(&line->bound, qc_locations[at - QC_AT_S0_NUMBER].name)
                                    : text_of(line, root->name, assigned, depth + 1);
    if (base)
        QC_PUSH(line->arena, &line->shown, base);
    if (!base || root == definition->value ||
        (is_number(base) && definition->value->kind == QC_EXPRESSION_MEMBER))
        return base && is_number_of ? qc_format(line->arena, "number(%s)", base) : base;
    qc_text whole = {.arena = line->arena};
    qc_print_expression(definition->value, &whole);
    return qc_format(line->arena, "%s%s", base, qc_text_string(&whole) + strlen(root->name));
}

/* An operand under a suffix. An integer in a float's place is its bits, so it is shown as that float. */
static const char *viewed(qc_arena *arena, const char *text, const qc_expression *view) {
    qc_type type = view->member.type;
    int64_t value = 0;
    bool is_integer = qc_read_assembly_integer(text, &value), is_float = qc_type_is_float(type);
    if (is_integer && is_float && (type.width == 32 || type.width == 16))
        return qc_float_text(arena, type, (uint64_t)value & qc_mask(type.width));
    if (is_integer && qc_type_is_integer(type) && type.width <= 64 &&
        (type.kind == QC_TYPE_SIGNED ? qc_signed((uint64_t)value, type.width) == value
                                     : value >= 0 && (uint64_t)value <= qc_mask(type.width)))
        return text;
    if (is_number(text) && is_float && !is_integer)
        return text;
    if (type.kind == QC_TYPE_BITS && type.width % 32 == 0 && !strpbrk(text, " ."))
        return text;
    return qc_format(arena, isalpha((unsigned char)*text) && !strpbrk(text, " +-@") ? "%s.%s" : "(%s).%s",
                     text, view->member.name);
}

/* Where the name starts in an operand such as "-|s[4:5]|" or "sext(v3)". */
static const char *without_modifiers(const char *operand) {
    const char *call = strchr(operand, '(');
    return call ? call + 1 : operand + strspn(operand, "-|");
}

static bool may_share_registers(const char *first_operand, const char *second_operand) {
    const char *first = without_modifiers(first_operand), *second = without_modifiers(second_operand);
    qc_register_range a, b;
    bool knows_first = qc_take_assembly_name(&first, QC_MAX_LANES, &a);
    bool knows_second = qc_take_assembly_name(&second, QC_MAX_LANES, &b);
    if (knows_first || knows_second)
        return knows_first && knows_second && qc_registers_overlap(a, b);
    /* Two registers that are numbered by symbols, as in v[base + 1], may be the same. */
    return isalpha((unsigned char)*first) && *first == *second;
}

/* Sources are read before anything is written, which the text would hide once a result has their register. */
static bool is_overwritten(const binding *line, const char *text, qc_place place) {
    for (size_t i = 0; i < line->results.count; i++) {
        const result *earlier = &line->results.items[i];
        if (earlier->text != text && place.offset >= earlier->statement.offset + earlier->statement.length &&
            may_share_registers(text, earlier->text))
            return true;
    }
    return false;
}

/* `statement` is the one that assigns to the expression, or NULL if it is read. */
static void rewrite(binding *line, qc_expression *expression, const qc_statement *statement) {
    bool assigned = statement != NULL;
    qc_expression **base = qc_base_of(expression);
    const char *name = expression->kind == QC_EXPRESSION_NAME   ? expression->name
                       : expression->kind == QC_EXPRESSION_CALL ? expression->call.name
                                                                : NULL;
    bool is_view = expression->kind == QC_EXPRESSION_MEMBER && expression->member.type.kind != QC_TYPE_NONE &&
                   expression->member.base->kind == QC_EXPRESSION_NAME;
    const char *text = is_view ? text_of(line, expression->member.base->name, assigned, 0)
                       : expression->kind == QC_EXPRESSION_NAME ? text_of(line, expression->name, assigned, 0)
                                                                : NULL;
    const char *address = qc_map_get(&line->bound, "ADDRESS");
    bool is_address = name && (qc_contains(&line->address_names, name) || qc_equal(name, "ADDRESS"));
    for (size_t i = 1; is_address && i < line->explainer->address.count; i++)
        text_of(line, line->explainer->address.items[i], false, 0);
    if (text && assigned)
        QC_PUSH(line->arena, &line->results, (result){text, statement->place});
    else if (text && is_overwritten(line, text, expression->place))
        text = qc_format(line->arena, "old(%s)", text);
    if (name && qc_contains(&line->address_names, name))
        become(expression, qc_format(line->arena, strchr(address, ' ') ? "(%s)" : "%s", address));
    else if (text)
        become(expression, is_view ? viewed(line->arena, text, expression) : text);
    else if (assigned && base)
        rewrite(line, *base, statement);
    for (size_t i = 0;
         assigned && expression->kind == QC_EXPRESSION_CONCATENATION && i < expression->parts.count; i++)
        rewrite(line, expression->parts.items[i], statement);
}

static void rewrite_read(qc_expression *expression, void *line) {
    rewrite(line, expression, NULL);
}

static void note_immediate(qc_expression *expression, void *found) {
    *(bool *)found |= expression->kind == QC_EXPRESSION_NAME && qc_equal(expression->name, "SIMM16");
}

/* Rewrites what is assigned, where VCC is another operand than where it is read, and a branch to a label. */
static void rewrite_targets(binding *line, const qc_body *body) {
    const char *label = qc_map_get(&line->bound, "SIMM16");
    for (size_t i = 0; i < body->statements.count; i++) {
        qc_statement *statement = body->statements.items[i];
        for (size_t j = 0; statement->kind == QC_STATEMENT_IF && j < statement->arms.count; j++)
            rewrite_targets(line, &statement->arms.items[j].body);
        if (statement->kind == QC_STATEMENT_FOR)
            rewrite_targets(line, &statement->for_loop.body);
        for (size_t j = 0;
             statement->kind == QC_STATEMENT_ASSIGNMENT && j < statement->assignment.targets.count; j++) {
            qc_expression *target = statement->assignment.targets.items[j];
            bool jumps = false;
            if (label && !is_number(label) && target->kind == QC_EXPRESSION_NAME &&
                qc_equal(target->name, "PC"))
                qc_visit_expression(statement->assignment.value, note_immediate, &jumps);
            if (jumps && !statement->assignment.compound)
                become(statement->assignment.value, text_of(line, "SIMM16", false, 0));
            rewrite(line, target, statement);
        }
    }
}

qc_body *qc_explainer_body(qc_arena *arena, const qc_explainer *explainer) {
    qc_diagnostics ignored = {.arena = arena};
    if (explainer->shorthand.count == 0)
        return qc_subject_parse(arena, explainer->subject, QC_READING_CORRECTED, &ignored);
    qc_source *shorthand = QC_NEW(arena, qc_source);
    shorthand->text = qc_joined(arena, &explainer->shorthand, " ");
    return qc_parse(arena, shorthand, &ignored);
}

const char *qc_formula_text(qc_arena *arena, const qc_body *body) {
    qc_text flat = {.arena = arena};
    qc_print_flat_body(body, &flat);
    const char *text = qc_text_string(&flat);
    return strstr(text, "= ") && strlen(text) <= LONGEST_FORMULA ? text : NULL;
}

/* NULL if there is no pseudocode worth showing. */
static const char *formula(binding *line) {
    qc_body *body = qc_explainer_body(line->arena, line->explainer);
    if (!body)
        return NULL;
    rewrite_targets(line, body);
    qc_visit_body(body, rewrite_read, line);
    return qc_formula_text(line->arena, body);
}

/* The roles and offsets that the formula leaves out, because a helper reads them. */
static qc_named_values unshown(const binding *line) {
    const qc_named_values *lists[] = {&line->roles, &line->offsets};
    qc_named_values rest = {0};
    for (size_t i = 0; i < QC_COUNT(lists); i++)
        for (size_t j = 0; j < lists[i]->count; j++) {
            const char *text = lists[i]->items[j].value;
            if (!qc_contains(&line->shown, text) && !is_nothing(text))
                QC_PUSH(line->arena, &rest, lists[i]->items[j]);
        }
    return rest;
}

static const char *with_roles(qc_arena *arena, const char *text, const qc_named_values *roles) {
    qc_text out = {.arena = arena};
    qc_text_add(&out, text);
    for (size_t i = 0; i < roles->count; i++)
        qc_text_format(&out, "%s%s=%s", i ? " " : " [", roles->items[i].name, roles->items[i].value);
    qc_text_add(&out, roles->count ? "]" : "");
    return qc_text_string(&out);
}

const char *qc_with_modifiers(qc_arena *arena, const char *text, const qc_strings *modifiers) {
    return modifiers->count ? qc_format(arena, "%s (with %s)", text, qc_joined(arena, modifiers, " ")) : text;
}

const char *qc_explain_in_words(qc_arena *arena, const qc_explainer *explainer,
                                const qc_named_values *roles) {
    const char *text = qc_first_sentence(arena, explainer->subject->entry->description, LONGEST_SENTENCE);
    text = *text ? text : explainer->subject->name;
    return roles->count > 1 ? with_roles(arena, text, roles) : text;
}

const char *qc_explain(qc_arena *arena, const qc_explainer *explainer, const qc_operation_text *operation) {
    binding line = {arena, explainer, .bound = {.arena = arena}};
    const char *text = bind_line(&line, operation) ? formula(&line) : NULL;
    if (!text)
        return qc_explain_in_words(arena, explainer, &line.roles);
    qc_named_values rest = unshown(&line);
    return qc_with_modifiers(arena, with_roles(arena, text, &rest), &line.modifiers);
}
