#include "isa/features.h"

#include <strings.h>

static bool is_declaration(const qc_section *section) {
    return section->kind == QC_SECTION_DECLARE;
}

static bool declares(const qc_section *section, const qc_manual *manual) {
    const char *name = section->directives.items[0].value;
    return strcasecmp(name, manual->like) == 0 || (section->from_user && strcasecmp(name, manual->name) == 0);
}

static bool names_feature(const qc_section *section, const char *feature) {
    for (size_t i = 0; i < section->directives.count; i++) {
        const qc_directive *directive = &section->directives.items[i];
        if (!qc_equal(directive->key, "isa"))
            continue;
        for (size_t j = 0; j < directive->words.count; j++)
            if (strcasecmp(directive->words.items[j], feature) == 0)
                return true;
    }
    return false;
}

/* Returns whether anything depends on the word. One that nothing does is most likely misspelt. */
static bool add_feature(qc_arena *arena, const qc_sections *corpus, const char *word, qc_features *features) {
    QC_PUSH(arena, &features->words, word);
#define SET_FLAG(name, member)                                                                               \
    if (qc_equal(word, name))                                                                                \
        return features->member = true;
    QC_FEATURE_FLAGS(SET_FLAG)
    if (qc_ends_with(word, "-generic")) /* see qc_isa_has_target */
        return true;
    for (size_t i = 0; i < corpus->count; i++)
        if (names_feature(corpus->items[i], word))
            return true;
    return false;
}

bool qc_features_read(qc_arena *arena, const qc_sections *corpus, const qc_manual *manual,
                      qc_features *features, qc_diagnostics *diagnostics) {
    for (size_t i = 0; i < corpus->count; i++) {
        const qc_section *section = corpus->items[i];
        if (!is_declaration(section) || !declares(section, manual))
            continue;
        for (size_t j = 0; j < section->directives.count; j++) {
            const qc_directive *directive = &section->directives.items[j];
            if (!qc_equal(directive->key, "has"))
                continue;
            for (size_t k = 0; k < directive->words.count; k++)
                if (!add_feature(arena, corpus, qc_lower_case(arena, directive->words.items[k]), features))
                    return qc_error_in(diagnostics, section->source.path, directive->line,
                                       "'%s' is no feature that qcode knows, and no @isa line names it",
                                       directive->words.items[k]);
        }
    }
    return true;
}

bool qc_section_is_for(const qc_section *section, const qc_manual *manual, const qc_features *features) {
    if (is_declaration(section))
        return declares(section, manual);
    if (qc_section_selects(section, "isa", manual->like))
        return true;
    if (section->from_user && qc_section_selects(section, "isa", manual->name))
        return true;
    for (size_t i = 0; i < features->words.count; i++)
        if (names_feature(section, features->words.items[i]))
            return true;
    return false;
}

const char *qc_declared_names(qc_arena *arena, const qc_sections *corpus) {
    qc_text names = {.arena = arena};
    for (size_t i = 0; i < corpus->count; i++) {
        const char *name = corpus->items[i]->directives.items[0].value;
        if (is_declaration(corpus->items[i]) && *name)
            qc_text_format(&names, "%s%s", names.length ? ", " : "", name);
    }
    return qc_text_string(&names);
}
