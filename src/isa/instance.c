#include "isa/instance.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "isa/mnemonic.h"
#include "isa/pattern.h"
#include "parse/parse.h"

enum { MOST_SUFFIXES_SHOWN = 16 };

typedef struct {
    qc_arena *arena;
    qc_isa *isa;
    qc_diagnostics *diagnostics;
    QC_LIST(qc_entry *) listed; /* the new manual's entries */
    size_t count;
} expansion;

const qc_entry_operand *qc_nth_operand(const qc_entry *entry, qc_operand_kind kind, size_t index) {
    for (size_t i = 0; i < entry->operands.count; i++)
        if (entry->operands.items[i].kind == kind && index-- == 0)
            return &entry->operands.items[i];
    return NULL;
}

/* ---- Types ---- */

static bool allows(const qc_entry_operand *operand, const qc_named_type *type) {
    return qc_contains(&operand->words, type->name);
}

/* The wanted type if the operand may have it, or else its first of that kind, or else its first. */
static const qc_named_type *closest_type(const qc_entry_operand *operand, const qc_named_type *wanted) {
    if (operand->words.count == 0 || allows(operand, wanted))
        return wanted;
    const qc_named_type *first = NULL;
    for (const qc_named_type *type = qc_named_types; type->name; type++) {
        if (allows(operand, type) && type->type.kind == wanted->type.kind)
            return type;
        if (allows(operand, type) && !first)
            first = type;
    }
    return first ? first : wanted;
}

/* Without type maps, only integers mix. A truth value is no signed number and no float. */
static bool may_mix(const qc_entry *entry, const qc_named_type *result, const qc_named_type *source) {
    if (source->type.width == 1 && result->type.kind != QC_TYPE_UNSIGNED)
        return false;
    if (!entry->form || entry->form->maps.count == 0)
        return qc_type_is_integer(result->type) && qc_type_is_integer(source->type) &&
               result->type.width > 1 && source->type.width > 1;
    for (size_t i = 0; i < entry->form->maps.count; i++) {
        const qc_type_map *map = &entry->form->maps.items[i];
        if (qc_contains(&map->results, result->name) && qc_contains(&map->sources, source->name))
            return true;
    }
    return false;
}

/* Whether mixing the two types does more than to extend or cut what another instance gives. */
static bool converts(const qc_entry *entry, const qc_named_type *result, const qc_named_type *source) {
    bool has_float = qc_type_is_float(result->type) || qc_type_is_float(source->type);
    return result->type.width == 1 || (has_float && !qc_nth_operand(entry, QC_OPERAND_SOURCE, 1));
}

/* ---- Making instances ---- */

/* The first instance to ask for a name keeps it. */
static void add_name(expansion *work, const char *stem, const char *suffix, const qc_entry *instance) {
    const char *name = qc_upper_case(work->arena, qc_format(work->arena, "%s%s", stem, suffix));
    if (*stem && !qc_map_get(&work->isa->entries, name))
        qc_map_put(&work->isa->entries, name, instance);
}

/* `suffix` is empty or starts with a dot. MIN_MAX.min.d is also MIN.d. */
static void add_names(expansion *work, const qc_entry *instance, const char *suffix) {
    add_name(work, instance->generic, suffix, instance);
    if (instance->form)
        add_name(work, instance->form->alias, suffix, instance);
    if (!*suffix || !strchr(instance->generic, '_'))
        return;
    const qc_strings words = qc_split(work->arena, qc_lower_case(work->arena, instance->generic), "_");
    if (qc_contains(&words, qc_substring(work->arena, suffix + 1, strcspn(suffix + 1, "."))))
        add_name(work, suffix + 1, "", instance);
}

/* Its operands have no types yet. */
static qc_entry *new_instance(expansion *work, const qc_entry *entry, const char *suffix, bool is_listed) {
    qc_entry *instance = qc_copy(work->arena, entry, sizeof *entry);
    instance->generic = entry->name;
    instance->name = qc_format(work->arena, "%s%s", entry->name, suffix);
    instance->operands.items =
        qc_copy(work->arena, entry->operands.items, entry->operands.count * sizeof *entry->operands.items);
    instance->operands.capacity = instance->operands.count;
    add_names(work, instance, suffix);
    add_names(work, instance, "");
    if (is_listed)
        QC_PUSH(work->arena, &work->listed, instance);
    else
        qc_map_put(&work->isa->entries, instance->name, instance);
    work->count++;
    return instance;
}

static void give_types(qc_entry *instance, const qc_named_type *result, const qc_named_type *source) {
    for (size_t i = 0; i < instance->operands.count; i++) {
        qc_entry_operand *operand = &instance->operands.items[i];
        if (operand->kind != QC_OPERAND_FIELD)
            operand->type = closest_type(operand, operand->kind == QC_OPERAND_RESULT ? result : source)->type;
    }
}

/* `choice` is empty, or a dot and a field's value. */
static void add_typed_instances(expansion *work, const qc_entry *entry, const char *choice) {
    const qc_entry_operand *result = qc_nth_operand(entry, QC_OPERAND_RESULT, 0);
    const qc_entry_operand *source = qc_nth_operand(entry, QC_OPERAND_SOURCE, 0);
    for (const qc_named_type *from = qc_named_types; from->name; from++) {
        if (!allows(source, from))
            continue;
        const qc_named_type *usual = closest_type(result, from);
        qc_entry *instance =
            new_instance(work, entry, qc_format(work->arena, "%s.%s", choice, from->name), true);
        give_types(instance, usual, from);
        add_names(work, instance, qc_format(work->arena, "%s.%s.%s", choice, usual->name, from->name));
        if (!allows(source, usual))
            add_names(work, instance, qc_format(work->arena, "%s.%s", choice, usual->name));
    }
    for (const qc_named_type *to = qc_named_types; to->name; to++)
        for (const qc_named_type *from = qc_named_types; allows(result, to) && from->name; from++) {
            if (!allows(source, from) || to == closest_type(result, from) || !may_mix(entry, to, from))
                continue;
            const char *suffix = qc_format(work->arena, "%s.%s.%s", choice, to->name, from->name);
            give_types(new_instance(work, entry, suffix, converts(entry, to, from)), to, from);
        }
}

/* A row is NAME SUFFIX TYPE..., with a type for each operand that is no field. The last type repeats. */
static bool add_tabled_instance(expansion *work, const qc_entry *entry, const qc_strings *row) {
    const char *suffix = qc_lower_case(work->arena, qc_format(work->arena, ".%s", row->items[1]));
    qc_entry *instance = new_instance(work, entry, suffix, true);
    for (size_t i = 0, column = 2; i < instance->operands.count; i++) {
        if (instance->operands.items[i].kind == QC_OPERAND_FIELD)
            continue;
        const qc_named_type *type = qc_find_named_type(row->items[column]);
        if (!type)
            return qc_error(work->diagnostics, "the table of instances gives %s the type '%s', which is none",
                            instance->name, row->items[column]);
        instance->operands.items[i].type = type->type;
        column += column + 1 < row->count;
    }
    return true;
}

static bool has_instances(const qc_entry *entry) {
    const qc_entry_operand *source = qc_nth_operand(entry, QC_OPERAND_SOURCE, 0);
    return source && source->words.count && qc_nth_operand(entry, QC_OPERAND_RESULT, 0);
}

static const qc_strings *choices_of(const qc_entry *entry) {
    for (size_t i = 0; i < entry->operands.count; i++)
        if (entry->operands.items[i].kind == QC_OPERAND_FIELD && entry->operands.items[i].words.count)
            return &entry->operands.items[i].words;
    return NULL;
}

static bool expand(expansion *work, qc_entry *entry) {
    if (!has_instances(entry)) {
        QC_PUSH(work->arena, &work->listed, entry);
        if (entry->form)
            add_name(work, entry->form->alias, "", entry);
        return true;
    }
    size_t before = work->count;
    const qc_rows *rows = &work->isa->tables[QC_TABLE_INSTANCES];
    for (size_t i = 0; i < rows->count; i++)
        if (qc_pattern_fits(rows->items[i].items[0], entry->name) &&
            !add_tabled_instance(work, entry, &rows->items[i]))
            return false;
    if (work->count > before)
        return true;
    const qc_strings *choices = choices_of(entry);
    if (!choices)
        add_typed_instances(work, entry, "");
    for (size_t i = 0; choices && i < choices->count; i++)
        add_typed_instances(work, entry, qc_format(work->arena, ".%s", choices->items[i]));
    return work->count <= QC_MOST_INSTANCES ||
           qc_error(work->diagnostics, "%s is over the limit of %d instances of its instructions",
                    work->isa->name, QC_MOST_INSTANCES);
}

/* Copies the listed entries into one array, and makes their names lead to the copies. */
static void replace_manual(expansion *work) {
    qc_manual *manual = qc_copy(work->arena, work->isa->manual, sizeof *manual);
    manual->entries.items = QC_NEW_ARRAY(work->arena, qc_entry, work->listed.count);
    manual->entries.count = manual->entries.capacity = work->listed.count;
    qc_map copies = {.arena = work->arena};
    for (size_t i = 0; i < work->listed.count; i++) {
        manual->entries.items[i] = *work->listed.items[i];
        qc_map_put(&copies, manual->entries.items[i].name, &manual->entries.items[i]);
    }
    for (size_t i = 0; i < work->isa->entries.capacity; i++) {
        qc_map_slot *slot = &work->isa->entries.slots[i];
        qc_entry *copy = slot->key ? qc_map_get(&copies, ((const qc_entry *)slot->value)->name) : NULL;
        if (copy)
            slot->value = copy;
    }
    work->isa->manual = manual;
}

bool qc_instantiate(qc_arena *arena, qc_isa *isa, qc_diagnostics *diagnostics) {
    const qc_manual *manual = isa->manual;
    bool has_any = false;
    for (size_t i = 0; i < manual->entries.count; i++)
        has_any |= manual->entries.items[i].operands.count > 0;
    if (!has_any)
        return true;
    expansion work = {.arena = arena, .isa = isa, .diagnostics = diagnostics};
    for (size_t i = 0; i < manual->entries.count; i++)
        if (!expand(&work, &manual->entries.items[i]))
            return false;
    replace_manual(&work);
    return true;
}

/* ---- Finding instances ---- */

const qc_entry *qc_isa_instance(const qc_isa *isa, const char *op, const char *result_type,
                                const char *source_type) {
    char mixed[QC_LONGEST_OPCODE_NAME + 1], uniform[sizeof mixed], by_result[sizeof mixed];
    if (snprintf(mixed, sizeof mixed, "%s.%s.%s", op, result_type, source_type) >= (int)sizeof mixed)
        return NULL;
    snprintf(uniform, sizeof uniform, "%s.%s", op, source_type);
    snprintf(by_result, sizeof by_result, "%s.%s", op, result_type);
    const char *names[] = {mixed, uniform, by_result};
    for (size_t i = 0; i < QC_COUNT(names); i++)
        if (qc_isa_find(isa, names[i]))
            return qc_isa_find(isa, names[i]);
    const qc_entry *bare = qc_isa_find(isa, op);
    return bare && !bare->generic ? bare : NULL;
}

bool qc_is_instance_of(const char *name, const char *stem) {
    return strncasecmp(name, stem, strlen(stem)) == 0 && name[strlen(stem)] == '.';
}

const char *qc_instance_suffixes(qc_arena *arena, const qc_isa *isa, const char *generic) {
    qc_text suffixes = {.arena = arena};
    size_t count = 0;
    for (size_t i = 0; i < isa->manual->entries.count; i++) {
        const qc_entry *entry = &isa->manual->entries.items[i];
        if (entry->generic && qc_equal(entry->generic, generic) && count++ < MOST_SUFFIXES_SHOWN)
            qc_text_format(&suffixes, "%s%s", suffixes.length ? " " : "", entry->name + strlen(generic));
    }
    if (count > MOST_SUFFIXES_SHOWN)
        qc_text_format(&suffixes, " and %zu more", count - MOST_SUFFIXES_SHOWN);
    return qc_text_string(&suffixes);
}

void qc_warn_of_default_instance(const qc_isa *isa, const qc_entry *found, const char *op,
                                 qc_diagnostics *diagnostics) {
    if (!found->generic || strchr(op, '.'))
        return;
    const char *suffixes = qc_instance_suffixes(diagnostics->arena, isa, found->generic);
    if (strchr(suffixes, ' '))
        qc_warning_at(diagnostics, (qc_place){0}, QC_WARNING_DEFAULT_INSTANCE,
                      "'%s' names no type, and is read as %s. It has %s", op, found->name, suffixes);
}

bool qc_refuse_missing_instance(const qc_isa *isa, const char *op, qc_diagnostics *diagnostics) {
    const qc_entry *first = qc_isa_find(isa, qc_substring(diagnostics->arena, op, strcspn(op, ".")));
    if (!first || !first->generic)
        return false;
    qc_error(diagnostics, "%s has no instruction '%s'. %s has %s", isa->name, op, first->generic,
             qc_instance_suffixes(diagnostics->arena, isa, first->generic));
    return true;
}
