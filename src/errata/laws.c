/* Laws: each @law section gives a second text for a family of instructions, which is read in the place of the
 * instruction's own and proved against it (docs/errata.md). */
#include <ctype.h>
#include <regex.h>
#include <string.h>

#include "errata/audit.h"

enum { MOST_GROUPS = 10 };

struct qc_law {
    const qc_section *section;
    const char *name, *says, *given;
    regex_t pattern; /* for the whole of a name */
    qc_confidence confidence;
};

/* $0 is the instruction's name and $1 to $9 are the groups of @match, in lower case. */
static const char *substitute(qc_arena *arena, const char *text, const char *name, const regmatch_t *groups) {
    qc_text out = {.arena = arena};
    name = qc_lower_case(arena, name);
    for (; *text; text++) {
        /* The pattern's own first group is the parentheses that anchor it. */
        const regmatch_t *group =
            text[0] == '$' && isdigit((unsigned char)text[1]) ? &groups[*++text - '0' + 1] : NULL;
        if (!group)
            qc_text_add_char(&out, *text);
        else if (group->rm_so >= 0)
            qc_text_add_bytes(&out, name + group->rm_so, (size_t)(group->rm_eo - group->rm_so));
    }
    return qc_text_string(&out);
}

static const qc_subject *subject_with_pseudocode(const qc_audit *audit, const char *name) {
    const qc_isa *isa = audit->subject->isa;
    const qc_entry *entry = qc_isa_find(isa, name);
    const qc_subject *subject = !entry ? NULL
                                : qc_equal(entry->name, audit->subject->name)
                                    ? audit->subject
                                    : qc_subject_of(audit->arena, isa, entry);
    return subject && qc_has_text(subject, audit->reading) ? subject : NULL;
}

/* Puts an instruction's text in the place of each text_of(NAME). NULL if the law names, in that way or by a
 * call, an instruction that this ISA lacks. */
static const char *include_texts(const qc_audit *audit, const char *text) {
    qc_text out = {.arena = audit->arena};
    while (*text) {
        size_t length = 0;
        while (isalnum((unsigned char)text[length]) || text[length] == '_')
            length++;
        const char *word = qc_substring(audit->arena, text, length);
        bool is_call = length && text[length] == '(', includes = is_call && qc_equal(word, "text_of");
        if (includes) {
            size_t name_length = strcspn(text + length + 1, ")");
            word = qc_substring(audit->arena, text + length + 1, name_length);
            length += 1 + name_length + (text[length + 1 + name_length] != '\0');
        }
        bool names_instruction =
            includes || (is_call && (qc_starts_with(word, "v_") || qc_starts_with(word, "s_")));
        const qc_subject *named = names_instruction ? subject_with_pseudocode(audit, word) : NULL;
        if (names_instruction && !named)
            return NULL;
        length += length == 0;
        if (includes)
            qc_text_format(&out, "\n%s\n", qc_subject_text(audit->arena, named, audit->reading));
        else
            qc_text_add_bytes(&out, text, length);
        text += length;
    }
    return qc_text_string(&out);
}

/* The law's side of the proof, or NULL if it does not apply to the subject. Where @given does not hold, that
 * side is the instruction's own text. */
static const qc_subject *instantiate(const qc_audit *audit, const qc_law *law) {
    const qc_subject *subject = audit->subject;
    regmatch_t groups[MOST_GROUPS + 1];
    if (subject->printed.count == 0 || !qc_section_covers(law->section, subject->format, subject->name) ||
        regexec(&law->pattern, subject->name, QC_COUNT(groups), groups, 0) != 0)
        return NULL;
    qc_source *source = qc_copy(audit->arena, &law->section->source, sizeof *source);
    if (law->given)
        source->text =
            qc_format(audit->arena, "if %s then %s\nelse text_of($0) endif", law->given, source->text);
    source->text = include_texts(audit, substitute(audit->arena, source->text, subject->name, groups));
    return source->text ? qc_subject_with_text(audit, source) : NULL;
}

static void prove_law(qc_audit *audit, const qc_law *law) {
    qc_diagnostics diagnostics = {.arena = audit->arena};
    const qc_subject *side = instantiate(audit, law);
    if (!side)
        return;
    qc_verdict verdict = qc_audit_proof(audit, side, &diagnostics);
    if (verdict.kind == QC_DIFFERENT) {
        qc_text message = {.arena = audit->arena};
        qc_text_format(&message, "it breaks the law that %s", law->says);
        qc_witness *witness = qc_proof_witness(audit, verdict.counterexample, &message);
        witness->law = law->name;
        qc_report_erratum(audit,
                          (qc_erratum){QC_CHECK_LAW, law->confidence, law->name, message.bytes,
                                       qc_first_writer(verdict.counterexample), witness, .entry = NULL});
        return;
    }
    /* A text with no meaning is for the other checks to report. */
    const char *reason = NULL;
    if (verdict.kind == QC_UNSUPPORTED)
        qc_support_of(qc_lower_subject(audit->arena, audit->subject,
                                       &(qc_lower_options){.reading = audit->reading}, NULL),
                      &reason);
    if (verdict.kind != QC_EQUIVALENT && !reason)
        qc_report_undecided(audit, QC_CHECK_LAW,
                            qc_format(audit->arena, "%s: %s", law->name,
                                      diagnostics.errors ? qc_first_error(&diagnostics) : verdict.reason));
}

void qc_audit_laws(qc_audit *audit) {
    audit->ignores_flags = true;
    for (size_t i = 0; i < audit->plan->laws.count; i++)
        prove_law(audit, audit->plan->laws.items[i]);
}

/* ---- Reading ---- */

/* A user's law is tried on the first instruction that it covers, so that a slip in it is no silent pass. */
static bool try_out(qc_arena *arena, const qc_isa *isa, const qc_law *law, qc_diagnostics *diagnostics) {
    for (size_t i = 0; i < isa->manual->entries.count; i++) {
        const qc_audit audit = {arena, .reading = QC_READING_PRINTED,
                                .subject = qc_subject_of(arena, isa, &isa->manual->entries.items[i])};
        const qc_subject *side = instantiate(&audit, law);
        if (!side)
            continue;
        /* An error in the instruction's own text is a finding, and no fault of the law's. */
        if (qc_check(arena, audit.subject, &(qc_lower_options){.reading = audit.reading}, NULL)->reason)
            continue;
        qc_check(arena, side, &(qc_lower_options){.reading = audit.reading}, diagnostics);
        return !diagnostics->errors;
    }
    const qc_source heading = {law->section->source.path, NULL, law->section->directives.items[0].line, 0};
    qc_warning_at(diagnostics, (qc_place){.source = &heading}, "idle-law",
                  "this law applies to no instruction of %s", isa->name);
    return true;
}

static bool read_law(qc_arena *arena, const qc_section *section, qc_law *law, qc_diagnostics *diagnostics) {
    const char *match = qc_section_value(arena, section, "match"),
               *confidence = qc_section_value(arena, section, "confidence");
    unsigned line = section->directives.items[0].line;
    *law =
        (qc_law){section, qc_section_value(arena, section, "law"), qc_section_value(arena, section, "says"),
                 qc_section_value(arena, section, "given"), .confidence = QC_CONFIDENCE_HIGH};
    if (!*law->name || !law->says)
        return qc_error_in(diagnostics, section->source.path, line,
                           "a law needs a name after @law, and a @says line");
    if (confidence && !qc_equal(confidence, "high"))
        law->confidence = qc_equal(confidence, "low") ? QC_CONFIDENCE_LOW : QC_CONFIDENCE_MEDIUM;
    if (law->confidence == QC_CONFIDENCE_MEDIUM && !qc_equal(confidence, "medium"))
        return qc_error_in(diagnostics, section->source.path, line, "@confidence takes low, medium or high");
    if (regcomp(&law->pattern, qc_format(arena, "^(%s)$", match ? match : ".*"), REG_EXTENDED | REG_ICASE) !=
        0)
        return qc_error_in(diagnostics, section->source.path, line,
                           "@match is no extended regular expression");
    return true;
}

bool qc_read_laws(qc_arena *arena, const qc_isa *isa, qc_laws *laws, qc_diagnostics *diagnostics) {
    for (size_t i = 0; i < isa->sections.count; i++) {
        const qc_section *section = isa->sections.items[i];
        if (section->kind != QC_SECTION_LAW)
            continue;
        qc_law *law = QC_NEW(arena, qc_law);
        if (!read_law(arena, section, law, diagnostics))
            return false;
        QC_PUSH(arena, laws, law);
        if (section->from_user && !try_out(arena, isa, law, diagnostics))
            return false;
    }
    return true;
}

void qc_free_laws(const qc_laws *laws) {
    for (size_t i = 0; i < laws->count; i++)
        regfree(&laws->items[i]->pattern);
}
