#include "isa/evidence.h"

#include <string.h>
#include <strings.h>

#include "isa/pattern.h"

static const struct {
    const char *word;
    qc_evidence level;
} levels[] = {
    {"measured", QC_EVIDENCE_MEASURED}, {"printed", QC_EVIDENCE_PRINTED}, {"inferred", QC_EVIDENCE_INFERRED},
    {"assumed", QC_EVIDENCE_ASSUMED},   {"prose", QC_EVIDENCE_PRINTED},   {"edition", QC_EVIDENCE_INFERRED},
};

const char *qc_evidence_word(qc_evidence level) {
    size_t row = 0;
    while (levels[row].level != level)
        row++;
    return levels[row].word;
}

const char *qc_grounds_text(qc_arena *arena, qc_grounds grounds) {
    const char *word = qc_evidence_word(grounds.level);
    return grounds.reason ? qc_format(arena, "%s (%s)", word, grounds.reason) : word;
}

/* By the first word of a text. A word that is not known earns nothing. */
static qc_evidence level_named(const char *text) {
    size_t length = strcspn(text, " \t:;,.");
    for (size_t row = 0; row < QC_COUNT(levels); row++)
        if (strlen(levels[row].word) == length && strncasecmp(levels[row].word, text, length) == 0)
            return levels[row].level;
    return QC_EVIDENCE_ASSUMED;
}

void qc_weaken(qc_grounds *grounds, qc_grounds fact) {
    if (fact.level < QC_EVIDENCE_PRINTED && fact.level < grounds->level)
        *grounds = fact;
}

/* ---- Cards ---- */

static bool is_gpu_name(const char *word) {
    return strncasecmp(word, "gfx", 3) == 0;
}

/* The declaration that gives an ISA one of some GPUs, or NULL. */
static const qc_section *declaration_with(const qc_isa *isa, const qc_strings *gpus) {
    for (size_t i = 0; i < isa->sections.count; i++) {
        const qc_section *section = isa->sections.items[i];
        for (size_t j = 0; section->kind == QC_SECTION_DECLARE && j < section->directives.count; j++) {
            const qc_directive *directive = &section->directives.items[j];
            if (!qc_equal(directive->key, "gpu") || directive->words.count == 0)
                continue;
            for (size_t k = 0; k < gpus->count; k++)
                if (strcasecmp(gpus->items[k], directive->words.items[0]) == 0)
                    return section;
        }
    }
    return NULL;
}

/* What a measurement on some cards is worth for an ISA. One that is merely like theirs may be a later one. */
static qc_grounds measured_on(qc_arena *arena, const qc_isa *isa, const qc_strings *words) {
    qc_strings gpus = {0};
    qc_text names = {.arena = arena};
    for (size_t i = 0; i < words->count; i++)
        if (is_gpu_name(words->items[i])) {
            qc_text_format(&names, "%s%s", gpus.count ? ", " : "", words->items[i]);
            QC_PUSH(arena, &gpus, words->items[i]);
        }
    if (gpus.count == 0)
        return (qc_grounds){QC_EVIDENCE_ASSUMED, "a measurement names no GPU"};
    const qc_section *declaration = declaration_with(isa, &gpus);
    const char *name = isa->is_core ? isa->name + strlen("core-") : isa->name;
    if (declaration && strcasecmp(declaration->directives.items[0].value, name) == 0)
        return (qc_grounds){QC_EVIDENCE_MEASURED, NULL};
    return (qc_grounds){declaration ? QC_EVIDENCE_INFERRED : QC_EVIDENCE_ASSUMED,
                        qc_format(arena, "its rules were measured only on %s", qc_text_string(&names))};
}

/* What a section's @measured lines say of a subject. */
typedef enum { NOT_MEASURED, SECTION_MEASURED, OPCODE_MEASURED } measurement;

static measurement measurement_of(qc_arena *arena, const qc_subject *subject, const qc_section *section) {
    measurement found = NOT_MEASURED;
    for (size_t i = 0; i < section->directives.count; i++) {
        const qc_directive *directive = &section->directives.items[i];
        if (!qc_equal(directive->key, "measured") ||
            measured_on(arena, subject->isa, &directive->words).level != QC_EVIDENCE_MEASURED)
            continue;
        qc_strings patterns = {0};
        for (size_t j = 0; j < directive->words.count; j++)
            if (!is_gpu_name(directive->words.items[j]))
                QC_PUSH(arena, &patterns, directive->words.items[j]);
        if (subject->entry && qc_any_pattern_fits(&patterns, subject->name))
            return OPCODE_MEASURED;
        if (patterns.count == 0)
            found = SECTION_MEASURED;
    }
    return found;
}

bool qc_check_measurements(const qc_sections *corpus, const qc_targets *targets,
                           qc_diagnostics *diagnostics) {
    for (size_t i = 0; i < corpus->count; i++) {
        const qc_section *section = corpus->items[i];
        for (size_t j = 0; j < section->directives.count; j++) {
            const qc_directive *line = &section->directives.items[j];
            if (!qc_equal(line->key, "measured"))
                continue;
            if (line->words.count == 0 || !is_gpu_name(line->words.items[0]))
                return qc_error_in(diagnostics, section->source.path, line->line,
                                   "expected '@measured GPU... [OPCODE...]', with GPUs such as gfx1201");
            for (size_t k = 0; k < line->words.count; k++)
                if (is_gpu_name(line->words.items[k]) && !qc_target_named(targets, line->words.items[k]))
                    return qc_error_in(diagnostics, section->source.path, line->line,
                                       "'%s' is no GPU that the corpus declares", line->words.items[k]);
        }
    }
    return true;
}

/* ---- Sections ---- */

/* With no @evidence, a built-in definition restates a manual, and anything else is somebody's guess. */
static qc_grounds unstated(qc_arena *arena, const qc_section *section) {
    if (!section->from_user && section->kind != QC_SECTION_CORRECTION)
        return (qc_grounds){QC_EVIDENCE_PRINTED, NULL};
    return (qc_grounds){QC_EVIDENCE_ASSUMED, qc_format(arena, "%s:%u gives no evidence", section->source.path,
                                                       section->directives.items[0].line)};
}

static qc_grounds stated(qc_arena *arena, const qc_subject *subject, const qc_section *section) {
    const char *text = qc_section_value(arena, section, "evidence");
    if (!text)
        return unstated(arena, section);
    qc_evidence level = level_named(text);
    if (level == QC_EVIDENCE_MEASURED) {
        qc_strings words = qc_split(arena, qc_substring(arena, text, strcspn(text, ";")), " \t:,.()");
        return measured_on(arena, subject->isa, &words);
    }
    if (level == QC_EVIDENCE_PRINTED)
        return (qc_grounds){level, NULL};
    const char *words = strchr(text, ':');
    if (!words)
        words = qc_section_value(arena, section, "reason");
    else if (qc_starts_with(text, "edition"))
        words = qc_format(arena, "it follows another manual%s", words);
    else
        words += strspn(words, ": \t");
    return (qc_grounds){level, words ? words : text};
}

static qc_grounds grounds_of_section(qc_arena *arena, const qc_subject *subject, const qc_section *section) {
    const char *guess = qc_section_value(arena, section, "assumes");
    if (guess)
        return (qc_grounds){QC_EVIDENCE_ASSUMED, guess};
    if (measurement_of(arena, subject, section) != NOT_MEASURED)
        return (qc_grounds){QC_EVIDENCE_MEASURED, NULL};
    return stated(arena, subject, section);
}

void qc_weigh_definitions(qc_arena *arena, qc_grounds *grounds, const qc_subject *subject,
                          const qc_section *section) {
    qc_weaken(grounds, grounds_of_section(arena, subject, section));
    /* That a helper was measured says nothing of the rest of a text, unless the opcode is named. */
    if (grounds->level == QC_EVIDENCE_PRINTED && measurement_of(arena, subject, section) == OPCODE_MEASURED)
        grounds->level = QC_EVIDENCE_MEASURED;
}

/* ---- Texts ---- */

static const qc_section *covering_correction(const qc_subject *subject) {
    for (size_t i = subject->isa->sections.count; i-- > 0;) {
        const qc_section *section = subject->isa->sections.items[i];
        if (section->kind == QC_SECTION_CORRECTION && !section->from_user &&
            qc_section_holds_for(subject, i, NULL))
            return section;
    }
    return NULL;
}

/* A model says what the corrected reading says, so it is known no better than a correction of its opcode. */
static qc_grounds grounds_of_model(qc_arena *arena, const qc_subject *subject) {
    const qc_section *origin = subject->entry->origin, *correction = covering_correction(subject);
    qc_grounds grounds = {QC_EVIDENCE_PRINTED, NULL};
    if (origin)
        grounds = grounds_of_section(arena, subject, origin);
    if (grounds.level == QC_EVIDENCE_MEASURED)
        return grounds;
    if (correction)
        qc_weaken(&grounds, grounds_of_section(arena, subject, correction));
    const qc_definition *claim = qc_definition_for(subject, "MODEL_EVIDENCE");
    qc_evidence level = QC_EVIDENCE_INFERRED;
    if (claim && claim->value->kind == QC_EXPRESSION_STRING)
        level = level_named(claim->value->string);
    qc_weaken(&grounds, (qc_grounds){level, "qcode's model of it has not been proved equal to a manual"});
    return grounds;
}

/* The @instruction section that gives a subject its text, or NULL. */
static const qc_section *adding_section(const qc_subject *subject) {
    const qc_sections *sections = &subject->isa->sections;
    for (size_t i = 0; subject->printed.count == 1 && i < sections->count; i++)
        if (sections->items[i]->kind == QC_SECTION_INSTRUCTION &&
            sections->items[i]->source.text == subject->printed.items[0]->text)
            return sections->items[i];
    return NULL;
}

qc_grounds qc_grounds_of_text(qc_arena *arena, const qc_subject *subject, qc_reading reading) {
    if (reading == QC_READING_CORRECTED && subject->correction)
        return grounds_of_section(arena, subject, subject->correction);
    const qc_section *adding = adding_section(subject);
    if (adding && qc_section_has(adding, "evidence"))
        return grounds_of_section(arena, subject, adding);
    if (adding)
        return (qc_grounds){QC_EVIDENCE_INFERRED, "its manual leaves it out"};
    if (subject->printed.count == 0)
        return (qc_grounds){QC_EVIDENCE_ASSUMED, "it has no pseudocode"};
    if (subject->entry && subject->isa->is_core)
        return grounds_of_model(arena, subject);
    return (qc_grounds){QC_EVIDENCE_PRINTED, NULL};
}
