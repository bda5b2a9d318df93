#include "isa/mnemonic.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "isa/instance.h"

typedef struct {
    char name[QC_LONGEST_OPCODE_NAME +
              sizeof "_E64_SDWA"]; /* empty if it is too long to be an instruction's */
    bool extended;                 /* by DPP or SDWA */
    bool first;                    /* it asks for the first encoding */
} mnemonic_parts;

static bool take_suffix(char *name, const char *suffix) {
    if (!qc_ends_with(name, suffix))
        return false;
    name[strlen(name) - strlen(suffix)] = '\0';
    return true;
}

static mnemonic_parts split(const char *mnemonic) {
    mnemonic_parts parts = {0};
    if (strlen(mnemonic) >= sizeof parts.name)
        return parts;
    for (size_t i = 0; mnemonic[i]; i++)
        parts.name[i] = (char)toupper((unsigned char)mnemonic[i]);
    parts.extended = take_suffix(parts.name, "_DPP") || take_suffix(parts.name, "_SDWA");
    if (!take_suffix(parts.name, "_E64"))
        parts.first = take_suffix(parts.name, "_E32") || parts.extended;
    return parts;
}

const char *qc_bare_mnemonic(qc_arena *arena, const char *mnemonic) {
    mnemonic_parts parts = split(mnemonic);
    return qc_upper_case(arena, *parts.name ? parts.name : mnemonic);
}

static const qc_entry *find_entry(const qc_isa *isa, const char *name, bool first) {
    const qc_entry *last = qc_map_get(&isa->entries, name);
    if (!last || !first || !qc_equal(last->name, name))
        return last;
    const qc_entry *entry = isa->manual->entries.items;
    while (!qc_equal(entry->name, name))
        entry++;
    return entry;
}

const qc_entry *qc_isa_find(const qc_isa *isa, const char *op) {
    mnemonic_parts parts = split(op);
    if (!parts.extended)
        return find_entry(isa, parts.name, parts.first);
    /* An entry says nothing of DPP or SDWA, so it is meant only if the suffix is part of its own name. */
    for (size_t i = 0; i < isa->manual->entries.count; i++)
        if (strcasecmp(isa->manual->entries.items[i].name, op) == 0)
            return find_entry(isa, isa->manual->entries.items[i].name, false);
    return NULL;
}

static const qc_entry *find_added(const qc_isa *isa, const char *name) {
    for (size_t i = 0; i < isa->added.count; i++)
        if (qc_equal(isa->added.items[i].name, name))
            return &isa->added.items[i];
    return NULL;
}

const qc_entry *qc_isa_require(const qc_isa *isa, const char *op, qc_diagnostics *diagnostics) {
    const qc_entry *entry = qc_isa_find(isa, op);
    const mnemonic_parts parts = split(op);
    if (!entry && !parts.extended)
        entry = find_added(isa, parts.name);
    if (entry)
        qc_warn_of_default_instance(isa, entry, op, diagnostics);
    if (entry || qc_refuse_missing_instance(isa, op, diagnostics))
        return entry;
    qc_strings near = {0};
    qc_text hint = {.arena = diagnostics->arena};
    for (size_t distance = 1; distance <= 4 && near.count == 0; distance++)
        for (size_t i = 0; i < isa->manual->entries.count && near.count < 4; i++) {
            const qc_entry *other = &isa->manual->entries.items[i];
            const char *name = other->generic && !strchr(op, '.') ? other->generic : other->name;
            if (qc_edit_distance(name, op) == distance && !qc_contains(&near, name)) {
                qc_text_format(&hint, "%s%s", near.count ? " or " : ". Did you mean ", name);
                QC_PUSH(diagnostics->arena, &near, name);
            }
        }
    qc_error(diagnostics, "%s has no instruction '%s'%s%s", isa->name, op, qc_text_string(&hint),
             near.count ? "?" : "");
    return NULL;
}

const char *qc_entry_mnemonic(qc_arena *arena, const qc_isa *isa, const qc_entry *entry) {
    return entry == find_entry(isa, entry->name, false) ? entry->name
                                                        : qc_format(arena, "%s_e32", entry->name);
}

static const qc_entry *find_alias(const qc_isa *isa, const mnemonic_parts *parts) {
    const qc_rows *rows = &isa->tables[QC_TABLE_ALIASES];
    for (size_t i = 0; i < rows->count; i++) {
        const qc_strings *names = &rows->items[i];
        if (!qc_contains(names, parts->name))
            continue;
        for (size_t j = 0; j < names->count; j++) {
            const qc_entry *entry = find_entry(isa, names->items[j], parts->first);
            if (entry)
                return entry;
        }
    }
    return NULL;
}

const qc_subject *qc_mnemonic_subject(qc_arena *arena, const qc_isa *isa, const char *mnemonic) {
    mnemonic_parts parts = split(mnemonic);
    const qc_entry *entry = find_entry(isa, parts.name, parts.first);
    if (!entry)
        entry = find_alias(isa, &parts);
    if (entry)
        return qc_subject_of(arena, isa, entry);
    entry = find_added(isa, parts.name);
    if (!entry)
        return NULL;
    qc_subject *subject = qc_subject_of(arena, isa, entry);
    /* A correction whose pattern happens to cover an added instruction was not written for it. */
    subject->stale = NULL;
    return subject;
}
