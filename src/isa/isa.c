#include "isa/isa.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/embedded.h"
#include "base/file.h"
#include "isa/library.h"
#include "parse/parse.h"

qc_strings qc_core_names(qc_arena *arena) {
    qc_strings names = {0};
    for (size_t i = 0; i < qc_embedded_file_count; i++) {
        const char *path = qc_embedded_files[i].path;
        if (qc_starts_with(path, "core/") && qc_ends_with(path, ".isa"))
            QC_PUSH(arena, &names, qc_format(arena, "core-%.*s", (int)strlen(path) - 9, path + 5));
    }
    return names;
}

/* The user's sections win over the built-in ones, and then the narrower over the wider. */
static unsigned precedence(const qc_section *section) {
    return section->from_user * 8U + qc_section_has(section, "op") * 4U +
           qc_section_has(section, "format") * 2U + qc_section_has(section, "isa");
}

/* NAME or NAME.FIELD as a string, or NULL. */
static const char *dotted_name(qc_arena *arena, const qc_expression *target) {
    if (target->kind == QC_EXPRESSION_NAME)
        return target->name;
    const char *base = target->kind == QC_EXPRESSION_MEMBER ? dotted_name(arena, target->member.base) : NULL;
    return base ? qc_format(arena, "%s.%s", base, target->member.name) : NULL;
}

static bool add_definitions(qc_arena *arena, qc_isa *isa, size_t section, qc_diagnostics *diagnostics) {
    const qc_section *defining = isa->sections.items[section];
    if (qc_section_has(defining, "operand") || qc_section_has(defining, "reads"))
        QC_PUSH(arena, &isa->operand_sections, section);
    const qc_body *body = qc_parse(arena, &defining->source, diagnostics);
    for (size_t i = 0; body && i < body->statements.count; i++) {
        const qc_statement *statement = body->statements.items[i];
        bool defines = statement->kind == QC_STATEMENT_ASSIGNMENT && !statement->assignment.compound;
        for (size_t j = 0; defines && j < statement->assignment.targets.count; j++) {
            const char *name = dotted_name(arena, statement->assignment.targets.items[j]);
            defines = name != NULL;
            if (!defines)
                break;
            qc_definition *definition = QC_NEW(arena, qc_definition);
            *definition = (qc_definition){name, statement->assignment.value, statement, section,
                                          qc_map_get(&isa->definitions, name)};
            qc_map_put(&isa->definitions, name, definition);
        }
        if (!defines)
            return qc_error_at(diagnostics, statement->place, "a @define section holds only NAME = VALUE");
    }
    return body != NULL;
}

static bool add_sections(qc_arena *arena, qc_isa *isa, qc_sections all, qc_diagnostics *diagnostics) {
    qc_sections ranks[16] = {0};
    for (size_t i = 0; i < all.count; i++)
        if (qc_section_is_for(all.items[i], isa->manual, &isa->features)) {
            qc_sections *rank = &ranks[precedence(all.items[i])];
            QC_PUSH(arena, rank, all.items[i]);
        }
    for (size_t rank = 0; rank < QC_COUNT(ranks); rank++)
        for (size_t i = 0; i < ranks[rank].count; i++) {
            QC_PUSH(arena, &isa->sections, ranks[rank].items[i]);
            const char *kind = ranks[rank].items[i]->kind;
            if ((qc_equal(kind, "define") || qc_equal(kind, "declare")) &&
                !add_definitions(arena, isa, isa->sections.count - 1, diagnostics))
                return false;
        }
    return true;
}

static bool read_feature_number(const qc_isa *isa, const char *name, uint32_t *number,
                                qc_diagnostics *diagnostics) {
    const qc_definition *definition = qc_map_get(&isa->definitions, name);
    if (!definition)
        return true;
    if (definition->value->kind != QC_EXPRESSION_NUMBER || definition->value->number.words[0] > INT32_MAX)
        return qc_error_at(diagnostics, definition->statement->place, "%s takes a plain whole number", name);
    *number = (uint32_t)definition->value->number.words[0];
    return true;
}

static bool read_feature_numbers(qc_isa *isa, qc_diagnostics *diagnostics) {
#define READ_NUMBER(name, member)                                                                            \
    if (!read_feature_number(isa, #name, &isa->features.member, diagnostics))                                \
        return false;
    QC_FEATURE_NUMBERS(READ_NUMBER)
    return true;
}

const qc_isa *qc_isa_from_manual(qc_arena *arena, const qc_manual *manual, const char *corpus_folder,
                                 qc_diagnostics *diagnostics) {
    qc_isa *isa = QC_NEW(arena, qc_isa);
    *isa = (qc_isa){.manual = manual,
                    .name = manual->name,
                    .path = manual->name,
                    .argument = manual->name,
                    .is_core = qc_starts_with(manual->name, "core-"),
                    .corpus_folder = corpus_folder,
                    .definitions = {.arena = arena},
                    .entries = {.arena = arena}};
    for (size_t i = 0; i < manual->entries.count; i++)
        qc_map_put(&isa->entries, manual->entries.items[i].name, &manual->entries.items[i]);
    qc_sections all = {0};
    qc_targets targets = {0};
    if (!qc_corpus_load(arena, corpus_folder, &all, diagnostics) ||
        !qc_targets_read(arena, &all, &targets, diagnostics) ||
        !qc_features_read(arena, &all, manual, &isa->features, diagnostics) ||
        !add_sections(arena, isa, all, diagnostics) || !read_feature_numbers(isa, diagnostics))
        return NULL;
    if (!isa->features.narrowest_wave) {
        qc_error(
            diagnostics,
            "'%s' is not an ISA that qcode knows. Say which of %s it is like, with --like when you import "
            "it or with a 'like' line in its ISA file; or @declare it in a --corpus folder",
            manual->like, qc_declared_names(arena, &all));
        return NULL;
    }
    isa->has_wave32 = isa->features.narrowest_wave == 32;
    isa->target = qc_target_of_isa(&targets, manual->like);
    return isa;
}

bool qc_isa_has_target(const qc_isa *isa, const qc_target *target) {
    if (!target->isa)
        return false;
    if (target->from_user && strcasecmp(target->isa, isa->name) == 0)
        return true;
    return strcasecmp(target->isa, isa->manual->like) == 0;
}

const qc_isa *qc_isa_extended(qc_arena *arena, const qc_isa *isa, const qc_sections *sections,
                              qc_diagnostics *diagnostics) {
    qc_isa *copy = qc_copy(arena, isa, sizeof *isa);
    /* A list that is full moves at its next push, and so leaves the original alone. */
    copy->sections.capacity = copy->sections.count;
    copy->operand_sections.capacity = copy->operand_sections.count;
    copy->definitions.arena = arena;
    copy->definitions.slots =
        qc_copy(arena, isa->definitions.slots, isa->definitions.capacity * sizeof(qc_map_slot));
    return add_sections(arena, copy, *sections, diagnostics) ? copy : NULL;
}

static void report_missing(qc_arena *arena, const char *name, qc_diagnostics *diagnostics) {
    qc_text known = {.arena = arena};
    const qc_strings lists[] = {qc_library_names(arena), qc_core_names(arena)};
    for (size_t i = 0; i < QC_COUNT(lists); i++)
        for (size_t j = 0; j < lists[i].count; j++)
            qc_text_format(&known, "%s%s", known.length ? ", " : "", lists[i].items[j]);
    qc_error(diagnostics,
             "'%s' is not an imported ISA, a core model or a file. Get a manual with 'qcode fetch' or 'qcode "
             "import FILE'. There are: %s",
             name, qc_text_string(&known));
}

const qc_isa *qc_isa_open(qc_arena *arena, const char *name, const char *corpus_folder,
                          qc_diagnostics *diagnostics) {
    const char *lower = qc_lower_case(arena, name), *text = NULL, *path = NULL;
    if (qc_starts_with(lower, "core-")) {
        path = qc_format(arena, "corpus/core/%s.isa", lower + 5);
        text = qc_embedded_text(path + strlen("corpus/"));
    }
    if (!text) {
        path = qc_library_find(arena, name);
        if (!path && access(name, F_OK) != 0) {
            report_missing(arena, name, diagnostics);
            return NULL;
        }
        path = path ? path : qc_string(arena, name);
        text = qc_read_text(arena, path, diagnostics);
    }
    const qc_manual *manual = text ? qc_manual_read(arena, path, text, diagnostics) : NULL;
    qc_isa *isa = manual ? (qc_isa *)qc_isa_from_manual(arena, manual, corpus_folder, diagnostics) : NULL;
    if (isa) {
        isa->path = path;
        isa->text = text;
        isa->argument = qc_string(arena, name);
    }
    return isa;
}

const qc_entry *qc_isa_find(const qc_isa *isa, const char *op) {
    char name[128];
    size_t length = strlen(op);
    if (length >= sizeof name)
        return NULL;
    for (size_t i = 0; i <= length; i++)
        name[i] = (char)(op[i] >= 'a' && op[i] <= 'z' ? op[i] - 'a' + 'A' : op[i]);
    bool first = qc_ends_with(name, "_E32");
    if (first || qc_ends_with(name, "_E64"))
        name[length - 4] = '\0';
    for (size_t i = 0; first && i < isa->manual->entries.count; i++)
        if (qc_equal(isa->manual->entries.items[i].name, name))
            return &isa->manual->entries.items[i];
    return qc_map_get(&isa->entries, name);
}

const qc_entry *qc_isa_require(const qc_isa *isa, const char *op, qc_diagnostics *diagnostics) {
    const qc_entry *entry = qc_isa_find(isa, op);
    if (entry)
        return entry;
    qc_strings near = {0};
    qc_text hint = {.arena = diagnostics->arena};
    for (size_t distance = 1; distance <= 4 && near.count == 0; distance++)
        for (size_t i = 0; i < isa->manual->entries.count && near.count < 4; i++) {
            const char *name = isa->manual->entries.items[i].name;
            if (qc_edit_distance(name, op) == distance && !qc_contains(&near, name)) {
                qc_text_format(&hint, "%s%s", near.count ? " or " : ". Did you mean ", name);
                QC_PUSH(diagnostics->arena, &near, name);
            }
        }
    qc_error(diagnostics, "%s has no instruction '%s'%s%s", isa->name, op, qc_text_string(&hint),
             near.count ? "?" : "");
    return NULL;
}

const char *qc_isa_digest(qc_arena *arena, const qc_isa *isa) {
    qc_text all = {.arena = qc_arena_new()};
    if (isa->text)
        qc_text_add(&all, isa->text);
    else
        qc_manual_write(isa->manual, &all);
    qc_text_format(&all, "\n%s\n%s\n", isa->path, isa->corpus_folder ? isa->corpus_folder : "");
    for (size_t i = 0; i < isa->sections.count; i++) {
        const qc_section *section = isa->sections.items[i];
        for (size_t j = 0; section->from_user && j < section->directives.count; j++)
            qc_text_format(&all, "@%s %s\n", section->directives.items[j].key,
                           section->directives.items[j].value);
        qc_text_add(&all, section->from_user ? section->source.text : "");
    }
    const char *digest = qc_sha256(arena, all.bytes, all.length);
    qc_arena_free(all.arena);
    return digest;
}
