#include "isa/isa.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/file.h"
#include "base/number.h"
#include "isa/evidence.h"
#include "isa/family.h"
#include "isa/instance.h"
#include "isa/library.h"
#include "isa/opcodes.h"
#include "parse/parse.h"

qc_strings qc_core_names(qc_arena *arena) {
    qc_strings names = qc_tabled_isas(arena);
    for (size_t i = 0; i < names.count; i++)
        names.items[i] = qc_format(arena, "core-%s", names.items[i]);
    return names;
}

enum { RANKS = 64 };

/* The user's sections win over the built-in ones, then amendments over plain definitions, and then the
 * narrower over the wider. A declaration is narrower than an @isa, which may name a whole family. */
static unsigned precedence(const qc_section *section) {
    return section->from_user * 32U + (section->kind == QC_SECTION_AMENDMENT) * 16U +
           qc_section_has(section, "op") * 8U + qc_section_has(section, "format") * 4U +
           (section->kind == QC_SECTION_DECLARE) * 2U + qc_section_has(section, "isa");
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
    if (defining->kind == QC_SECTION_AMENDMENT)
        QC_PUSH(arena, &isa->amendments, section);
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

static bool add_sections(qc_arena *arena, qc_isa *isa, const qc_sections *all, qc_diagnostics *diagnostics) {
    qc_sections own = {0}, ranks[RANKS] = {0};
    for (size_t i = 0; i < all->count; i++) {
        if (!qc_section_is_for(all->items[i], isa->manual, &isa->features))
            continue;
        qc_sections *rank = &ranks[precedence(all->items[i])];
        QC_PUSH(arena, rank, all->items[i]);
        QC_PUSH(arena, &own, all->items[i]);
    }
    for (size_t rank = 0; rank < RANKS; rank++)
        for (size_t i = 0; i < ranks[rank].count; i++) {
            QC_PUSH(arena, &isa->sections, ranks[rank].items[i]);
            qc_section_kind kind = ranks[rank].items[i]->kind;
            if ((kind == QC_SECTION_DEFINE || kind == QC_SECTION_DECLARE || kind == QC_SECTION_AMENDMENT) &&
                !add_definitions(arena, isa, isa->sections.count - 1, diagnostics))
                return false;
        }
    return qc_tables_read(arena, &own, isa->tables, diagnostics);
}

/* @instruction NAME FORMAT OPCODE, whose reason stands for a description. */
static bool add_instructions(qc_arena *arena, qc_isa *isa, qc_diagnostics *diagnostics) {
    for (size_t i = isa->sections.count; i-- > 0;) {
        const qc_section *section = isa->sections.items[i];
        if (section->kind != QC_SECTION_INSTRUCTION)
            continue;
        const qc_directive *heading = &section->directives.items[0];
        uint64_t opcode;
        if (heading->words.count != 3 ||
            !qc_read_whole_number(heading->words.items[2], 0, (1U << QC_WIDEST_OPCODE) - 1, &opcode))
            return qc_error_in(diagnostics, section->source.path, heading->line,
                               "expected '@instruction NAME FORMAT OPCODE'");
        const char *reason = qc_section_value(arena, section, "reason");
        qc_entry entry = {.name = qc_upper_case(arena, heading->words.items[0]),
                          .format = qc_upper_case(arena, heading->words.items[1]),
                          .opcode = (unsigned)opcode,
                          .section = "",
                          .description = reason ? reason : "",
                          .notes = ""};
        QC_PUSH(arena, &entry.blocks, (qc_block){QC_BLOCK_CODE, section->source});
        QC_PUSH(arena, &isa->added, entry);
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

/* The bit that a binding such as `VSKIP = MODE[28]` names, as a mask; or 0 for any other binding, or none. */
static uint32_t mode_mask(const qc_isa *isa, const char *name) {
    const qc_definition *definition = qc_map_get(&isa->definitions, name);
    if (!definition || definition->value->kind != QC_EXPRESSION_INDEX)
        return 0;
    const qc_expression *base = definition->value->subscript.base, *bit = definition->value->subscript.first;
    if (base->kind != QC_EXPRESSION_NAME || !qc_equal(base->name, "MODE") ||
        bit->kind != QC_EXPRESSION_NUMBER)
        return 0;
    return bit->number.words[0] < 32 ? 1U << bit->number.words[0] : 0;
}

static bool read_feature_numbers(qc_isa *isa, qc_diagnostics *diagnostics) {
#define READ_NUMBER(name, member)                                                                            \
    if (!read_feature_number(isa, #name, &isa->features.member, diagnostics))                                \
        return false;
    QC_FEATURE_NUMBERS(READ_NUMBER)
#define READ_MODE_BIT(name, member) isa->features.member = mode_mask(isa, name);
    QC_FEATURE_MODE_BITS(READ_MODE_BIT)
    const qc_definition *wave = qc_map_get(&isa->definitions, "NARROWEST_WAVE");
    if (wave && isa->features.narrowest_wave != 32 && isa->features.narrowest_wave != 64)
        return qc_error_at(diagnostics, wave->statement->place, "NARROWEST_WAVE is 32 or 64");
    return true;
}

static bool is_model(const qc_manual *manual) {
    return qc_starts_with(manual->name, "core-");
}

/* Replaces a model's table of opcodes by a copy in which the entries have their families' texts. */
static bool add_texts(qc_arena *arena, qc_isa *isa, qc_diagnostics *diagnostics) {
    qc_manual *model = qc_copy(arena, isa->manual, sizeof *model);
    model->entries.items = qc_copy(arena, model->entries.items, model->entries.count * sizeof(qc_entry));
    model->entries.capacity = model->entries.count;
    isa->manual = model;
    return qc_apply_families(arena, isa, model->entries.items, model->entries.count, diagnostics);
}

static qc_isa *new_isa(qc_arena *arena, const qc_manual *manual, bool is_core, const char *corpus_folder,
                       qc_diagnostics *diagnostics) {
    qc_isa *isa = QC_NEW(arena, qc_isa);
    *isa = (qc_isa){.manual = manual,
                    .name = manual->name,
                    .path = manual->name,
                    .argument = manual->name,
                    .is_core = is_core,
                    .is_always_amended = is_core,
                    .corpus_folder = corpus_folder,
                    .definitions = {.arena = arena},
                    .entries = {.arena = arena}};
    qc_sections all = {0};
    qc_targets targets = {0};
    if (!qc_corpus_load(arena, corpus_folder, &all, diagnostics) ||
        (isa->is_core && !qc_corpus_load_models(arena, &all, diagnostics)) ||
        !qc_targets_read(arena, &all, &targets, diagnostics) ||
        !qc_check_measurements(&all, &targets, diagnostics) ||
        !qc_features_read(arena, &all, manual, &isa->features, diagnostics) ||
        !add_sections(arena, isa, &all, diagnostics) || !add_instructions(arena, isa, diagnostics) ||
        !read_feature_numbers(isa, diagnostics))
        return NULL;
    if (!isa->features.narrowest_wave) {
        const char *subject = qc_format(arena, "'%s'", manual->like);
        if (!qc_equal(manual->name, manual->like))
            subject = qc_format(arena, "%s is like %s, which", manual->name, subject);
        qc_error(diagnostics,
                 "%s is not an ISA that qcode knows. Say which of %s it is like, with --like when you import "
                 "it or with a 'like' line in its ISA file; or @declare it in a --corpus folder",
                 subject, qc_declared_names(arena, &all));
        return NULL;
    }
    if (isa->is_core && !isa->features.unmodelled && !add_texts(arena, isa, diagnostics))
        return NULL;
    if (!qc_instantiate(arena, isa, diagnostics))
        return NULL;
    for (size_t i = 0; i < isa->manual->entries.count; i++)
        qc_map_put(&isa->entries, isa->manual->entries.items[i].name, &isa->manual->entries.items[i]);
    isa->target = qc_target_of_isa(&targets, manual->like);
    return isa;
}

const qc_isa *qc_isa_from_manual(qc_arena *arena, const qc_manual *manual, const char *corpus_folder,
                                 qc_diagnostics *diagnostics) {
    return new_isa(arena, manual, is_model(manual), corpus_folder, diagnostics);
}

const qc_isa *qc_isa_as_model(qc_arena *arena, const qc_isa *isa, qc_diagnostics *diagnostics) {
    qc_manual *table = qc_copy(arena, isa->manual, sizeof *table);
    table->entries.items = QC_NEW_ARRAY(arena, qc_entry, table->entries.count);
    for (size_t i = 0; i < table->entries.count; i++) {
        const qc_entry *entry = &isa->manual->entries.items[i];
        table->entries.items[i] = (qc_entry){entry->name,   entry->format,     entry->opcode,
                                             .section = "", .description = "", .notes = ""};
    }
    qc_isa *model = new_isa(arena, table, true, isa->corpus_folder, diagnostics);
    if (!model)
        return NULL;
    model->name = model->path = model->argument = qc_format(arena, "core-%s", table->like);
    /* Otherwise a text would be blamed for what an amendment changes around it. */
    model->is_always_amended = isa->is_always_amended;
    return model;
}

bool qc_isa_has_wave(const qc_isa *isa, uint64_t lanes) {
    return lanes == 64 || lanes == isa->features.narrowest_wave;
}

bool qc_isa_require_wave(const qc_isa *isa, uint64_t lanes, qc_diagnostics *diagnostics) {
    return qc_isa_has_wave(isa, lanes) ||
           qc_error(diagnostics, "%s has no waves of %" PRIu64 " lanes, only of %s64", isa->name, lanes,
                    qc_isa_has_wave(isa, 32) ? "32 or " : "");
}

bool qc_isa_has_target(const qc_isa *isa, const qc_target *target) {
    if (!target->isa)
        return false;
    if (target->from_user && strcasecmp(target->isa, isa->name) == 0)
        return true;
    /* The code of a generic target may also be for the GPUs of another ISA than its own. */
    if (qc_ends_with(target->name, "-generic") && qc_contains(&isa->features.words, target->name))
        return true;
    return strcasecmp(target->isa, isa->manual->like) == 0;
}

bool qc_isa_require_target(const qc_isa *isa, const qc_target *target, const char *path,
                           qc_diagnostics *diagnostics) {
    if (!qc_target_require_isa(target, path, diagnostics))
        return false;
    return qc_isa_has_target(isa, target) ||
           qc_error_in(diagnostics, path, 0, "the code is for %s (%s), not for %s", target->name, target->isa,
                       isa->manual->like);
}

const qc_isa *qc_isa_extended(qc_arena *arena, const qc_isa *isa, const qc_sections *sections,
                              qc_diagnostics *diagnostics) {
    qc_isa *copy = qc_copy(arena, isa, sizeof *isa);
    /* A list that is full moves at its next push, and so leaves the original alone. */
    copy->sections.capacity = copy->sections.count;
    copy->operand_sections.capacity = copy->operand_sections.count;
    copy->amendments.capacity = copy->amendments.count;
    for (qc_table table = 0; table < QC_TABLE_COUNT; table++)
        copy->tables[table].capacity = copy->tables[table].count;
    copy->definitions.arena = arena;
    copy->definitions.slots =
        qc_copy(arena, isa->definitions.slots, isa->definitions.capacity * sizeof(qc_map_slot));
    return add_sections(arena, copy, sections, diagnostics) ? copy : NULL;
}

const qc_isa *qc_isa_without_ecc(qc_arena *arena, const qc_isa *isa, qc_diagnostics *diagnostics) {
    static const char text[] = "@define\n@evidence prose\nSRAM_ECC = 1'0U\n";
    qc_sections sections = {0};
    if (!qc_corpus_read(arena, "sramecc-", text, &sections, diagnostics))
        return NULL;
    /* As one of the user's, the section is part of the ISA's digest. */
    qc_section *section = qc_copy(arena, sections.items[0], sizeof *section);
    section->from_user = true;
    sections.items[0] = section;
    return qc_isa_extended(arena, isa, &sections, diagnostics);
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

/* A built-in model's ISA file is only a heading. The opcodes and their texts come from the corpus. */
static const char *model_heading(qc_arena *arena, const char *isa) {
    return qc_format(arena, "qcode-isa 1\nname core-%s\nlike %s\ntitle The core model of %s\nend\n", isa, isa,
                     qc_upper_case(arena, isa));
}

const qc_isa *qc_isa_open(qc_arena *arena, const char *name, const char *corpus_folder,
                          qc_diagnostics *diagnostics) {
    const char *lower = qc_lower_case(arena, name), *text = NULL, *path = NULL;
    const qc_strings models = qc_core_names(arena);
    if (qc_contains(&models, lower)) {
        path = lower;
        text = model_heading(arena, lower + strlen("core-"));
    } else {
        path = qc_library_find(arena, name);
        if (!path && access(name, F_OK) != 0) {
            report_missing(arena, name, diagnostics);
            return NULL;
        }
        path = path ? path : qc_string(arena, name);
        text = qc_read_text(arena, path, diagnostics);
    }
    return text ? qc_isa_from_text(arena, name, path, text, corpus_folder, diagnostics) : NULL;
}

const qc_isa *qc_isa_from_text(qc_arena *arena, const char *argument, const char *path, const char *text,
                               const char *corpus_folder, qc_diagnostics *diagnostics) {
    qc_arena_take_huge_pages(arena);
    qc_manual *manual = qc_manual_read(arena, path, text, diagnostics);
    bool is_heading = manual && is_model(manual) && manual->entries.count + manual->encodings.count == 0;
    if (is_heading && !qc_opcodes_read(arena, manual->like, manual, diagnostics))
        return NULL;
    qc_isa *isa = manual ? (qc_isa *)qc_isa_from_manual(arena, manual, corpus_folder, diagnostics) : NULL;
    if (isa) {
        isa->path = path;
        isa->text = text;
        isa->argument = qc_string(arena, argument);
    }
    return isa;
}

const char *qc_isa_file_digest(qc_arena *arena, const char *path, const char *text) {
    const char *both = qc_format(arena, "%s %s", qc_sha256(arena, text, strlen(text)), path);
    return qc_sha256(arena, both, strlen(both));
}

const char *qc_core_digest(qc_arena *arena, const char *name) {
    return qc_isa_file_digest(arena, name, model_heading(arena, name + strlen("core-")));
}

const char *qc_isa_digest(qc_arena *arena, const qc_isa *isa) {
    qc_text all = {.arena = qc_arena_new()}, written = all;
    if (!isa->text)
        qc_manual_write(isa->manual, &written);
    const char *digest =
        qc_isa_file_digest(arena, isa->path, isa->text ? isa->text : qc_text_string(&written));
    if (isa->corpus_folder)
        qc_text_format(&all, "%s\n", isa->corpus_folder);
    for (size_t i = 0; i < isa->sections.count; i++) {
        const qc_section *section = isa->sections.items[i];
        for (size_t j = 0; section->from_user && j < section->directives.count; j++)
            qc_text_format(&all, "@%s %s\n", section->directives.items[j].key,
                           section->directives.items[j].value);
        qc_text_add(&all, section->from_user ? section->source.text : "");
    }
    if (all.length) {
        qc_text_add(&all, digest);
        digest = qc_sha256(arena, all.bytes, all.length);
    }
    qc_arena_free(all.arena);
    return digest;
}
