/* Laws: each @law section gives a second text for a family of instructions, which is read in the place of the
 * instruction's own and proved against it (docs/errata.md). */
#include <ctype.h>
#include <regex.h>

#include "errata/audit.h"
#include "isa/pattern.h"
#include "parse/parse.h"

enum { MOST_GROUPS = 10 };

struct qc_law {
    const qc_section *section;
    const char *name, *says, *given;
    regex_t pattern; /* for the whole of a name */
    qc_confidence confidence;
    bool is_the_model; /* it has no text, and takes that of the instruction's family */
};

/* $0 is the instruction's name and $1 to $9 are the groups of @match, in lower case. They may be part of a
 * name, a type or a number, so they are replaced before the text is parsed. */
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

/* ---- A law's tree for one instruction ---- */

typedef struct {
    const qc_audit *audit;
    qc_diagnostics *diagnostics;
    const char *instruction_names; /* a pattern that tells a call of an instruction from one of a helper */
    QC_LIST(qc_body *) lambdas;
    qc_expressions inclusions; /* the calls of text_of */
    size_t included;
    bool lacks_instruction;
} instance;

static bool is_inclusion(const qc_expression *expression) {
    return expression->kind == QC_EXPRESSION_CALL && qc_equal(expression->call.name, "text_of");
}

/* The NAME of text_of(NAME), or NULL. */
static const char *included_name(const qc_expression *call) {
    const qc_expressions *arguments = &call->call.arguments;
    return arguments->count == 1 && arguments->items[0]->kind == QC_EXPRESSION_NAME
               ? arguments->items[0]->name
               : NULL;
}

static void survey(qc_expression *expression, void *context) {
    instance *law = context;
    qc_arena *arena = law->audit->arena;
    const char *instruction = NULL;
    if (expression->kind == QC_EXPRESSION_LAMBDA) {
        QC_PUSH(arena, &law->lambdas, &expression->lambda.body);
    } else if (is_inclusion(expression)) {
        QC_PUSH(arena, &law->inclusions, expression);
        instruction = included_name(expression);
    } else if (expression->kind == QC_EXPRESSION_CALL &&
               qc_pattern_fits(law->instruction_names, expression->call.name)) {
        instruction = expression->call.name;
    }
    if (instruction && !subject_with_pseudocode(law->audit, instruction))
        law->lacks_instruction = true;
}

static void include_texts(instance *law, qc_body *body);

static void include_inside(instance *law, qc_statement *statement) {
    for (size_t i = 0; statement->kind == QC_STATEMENT_IF && i < statement->arms.count; i++)
        include_texts(law, &statement->arms.items[i].body);
    if (statement->kind == QC_STATEMENT_FOR)
        include_texts(law, &statement->for_loop.body);
    if (statement->kind == QC_STATEMENT_WHILE)
        include_texts(law, &statement->while_loop.body);
}

/* Puts an instruction's statements in the place of each statement text_of(NAME). */
static void include_texts(instance *law, qc_body *body) {
    const qc_audit *audit = law->audit;
    const qc_body old = *body;
    *body = (qc_body){0};
    for (size_t i = 0; i < old.statements.count; i++) {
        qc_statement *statement = old.statements.items[i];
        bool includes = statement->kind == QC_STATEMENT_EXPRESSION && is_inclusion(statement->expression);
        const char *name = includes ? included_name(statement->expression) : NULL;
        if (!name) {
            include_inside(law, statement);
            QC_PUSH(audit->arena, &body->statements, statement);
            continue;
        }
        const qc_body *text = qc_subject_parse(audit->arena, subject_with_pseudocode(audit, name),
                                               audit->reading, law->diagnostics);
        for (size_t j = 0; text && j < text->statements.count; j++)
            QC_PUSH(audit->arena, &body->statements, text->statements.items[j]);
        law->included++;
    }
}

/* `if given then body else the subject's own text endif`. */
static qc_body *only_where(const instance *law, qc_expression *given, const qc_body *body) {
    const qc_audit *audit = law->audit;
    const qc_body *own = qc_subject_parse(audit->arena, audit->subject, audit->reading, law->diagnostics);
    if (!own)
        return NULL;
    qc_statement *choice = QC_NEW(audit->arena, qc_statement);
    *choice = (qc_statement){.kind = QC_STATEMENT_IF, .place = given->place};
    QC_PUSH(audit->arena, &choice->arms, (qc_arm){given, given->place, *body});
    QC_PUSH(audit->arena, &choice->arms, (qc_arm){NULL, given->place, *own});
    qc_body *whole = QC_NEW(audit->arena, qc_body);
    QC_PUSH(audit->arena, &whole->statements, choice);
    return whole;
}

/* `given` may be NULL. NULL if the law names an instruction that the ISA lacks, or with a diagnostic. */
static qc_body *complete(const qc_audit *audit, qc_expression *given, qc_body *body,
                         qc_diagnostics *diagnostics) {
    instance law = {.audit = audit, .diagnostics = diagnostics, .instruction_names = ""};
    const qc_definition *names = qc_definition_for(audit->subject, "CALLED_INSTRUCTIONS");
    if (names && names->value->kind == QC_EXPRESSION_STRING && qc_is_quick_pattern(names->value->string))
        law.instruction_names = names->value->string;
    qc_visit_body(body, survey, &law);
    if (given)
        qc_visit_expression(given, survey, &law);
    if (law.lacks_instruction)
        return NULL;
    include_texts(&law, body);
    for (size_t i = 0; i < law.lambdas.count; i++)
        include_texts(&law, law.lambdas.items[i]);
    if (law.included < law.inclusions.count)
        qc_error_at(diagnostics, law.inclusions.items[0]->place,
                    "each text_of takes one instruction's name, and stands as a statement of its own");
    if (given)
        body = only_where(&law, given, body);
    return diagnostics->errors ? NULL : body;
}

static unsigned line_of_directive(const qc_section *section, const char *key) {
    size_t i = 0;
    while (!qc_equal(section->directives.items[i].key, key))
        i++;
    return section->directives.items[i].line;
}

/* The law's side of the proof. NULL if it does not apply to the subject, or with a diagnostic. */
static const qc_subject *instantiate(const qc_audit *audit, const qc_law *law, qc_diagnostics *diagnostics) {
    qc_arena *arena = audit->arena;
    const qc_subject *subject = audit->subject;
    regmatch_t groups[MOST_GROUPS + 1];
    if (subject->printed.count == 0 || !qc_section_covers(law->section, subject->format, subject->name) ||
        regexec(&law->pattern, subject->name, QC_COUNT(groups), groups, 0) != 0)
        return NULL;
    if (law->is_the_model)
        return qc_modelled(audit);
    qc_source *source = qc_copy(arena, &law->section->source, sizeof *source);
    source->text = substitute(arena, source->text, subject->name, groups);
    qc_body *body = qc_parse(arena, source, diagnostics);
    qc_expression *given = NULL;
    if (law->given) {
        const qc_source condition = {source->path, substitute(arena, law->given, subject->name, groups),
                                     line_of_directive(law->section, "given"), sizeof "@given"};
        given = qc_parse_expression(arena, qc_copy(arena, &condition, sizeof condition), diagnostics);
    }
    if (diagnostics->errors)
        return NULL;
    body = complete(audit, given, body, diagnostics);
    if (!body)
        return NULL;
    qc_subject *side = qc_subject_with_text(audit, source);
    side->tree = body;
    return side;
}

qc_subjects qc_sides_of_laws(const qc_audit *audit) {
    qc_subjects sides = {0};
    for (size_t i = 0; i < audit->plan->laws.count; i++) {
        const qc_law *law = audit->plan->laws.items[i];
        const qc_subject *side =
            law->is_the_model ? NULL : instantiate(audit, law, &(qc_diagnostics){.arena = audit->arena});
        if (side)
            QC_PUSH(audit->arena, &sides, side);
    }
    return sides;
}

/* ---- Proving ---- */

/* A text with no meaning is for the other checks to report, and what the host does obeys no law. */
static bool can_be_judged(const qc_audit *audit) {
    const qc_lowered *lowered =
        qc_lower_subject(audit->arena, audit->subject, &(qc_lower_options){.reading = audit->reading}, NULL);
    return !lowered->reason && lowered->support != QC_LEVEL_HOST && !qc_unknown_in(lowered);
}

/* No input can show a difference that depends on an opaque function, such as an image's address. So both
 * sides are read again, with the function that the corpus has to stand in for it. */
static bool differs_with_stand_ins(const qc_audit *audit, const qc_subject *side) {
    static const char text[] = "@define\nSTANDS_IN_FOR_OPAQUE = 1'1U\n";
    qc_diagnostics ignored = {.arena = audit->arena};
    qc_sections sections = {0};
    if (!qc_definition_for(audit->subject, "STANDS_IN_FOR_OPAQUE") || side->isa != audit->subject->isa ||
        !qc_corpus_read(audit->arena, "stand-ins", text, &sections, &ignored))
        return false;
    qc_subject subjects[] = {*audit->subject, *side};
    subjects[0].isa = subjects[1].isa = qc_isa_extended(audit->arena, side->isa, &sections, &ignored);
    qc_audit hasty = qc_side_audit(audit, QC_HASTY);
    hasty.subject = &subjects[0];
    return subjects[0].isa && qc_audit_proof(&hasty, &subjects[1], &ignored).kind == QC_DIFFERENT;
}

static void prove_law(qc_audit *audit, const qc_law *law) {
    qc_diagnostics diagnostics = {.arena = audit->arena};
    const qc_subject *side = instantiate(audit, law, &diagnostics);
    if (!side && !diagnostics.errors)
        return;
    qc_verdict verdict = {.kind = QC_UNSUPPORTED};
    if (side)
        verdict = qc_audit_proof(audit, side, &diagnostics);
    qc_erratum erratum = {QC_CHECK_LAW, law->confidence, law->name,
                          qc_format(audit->arena, "it breaks the law that %s", law->says), .standard = side};
    if (verdict.kind == QC_DIFFERENT)
        qc_take_counterexample(audit, verdict.counterexample, &erratum)->law = law->name;
    if (verdict.kind == QC_DIFFERENT ||
        (verdict.kind == QC_UNSUPPORTED && side && differs_with_stand_ins(audit, side)))
        qc_report_erratum(audit, erratum);
    else if (verdict.kind == QC_UNKNOWN || (verdict.kind == QC_UNSUPPORTED && can_be_judged(audit)))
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
static bool try_out(qc_arena *arena, const qc_audit_plan *plan, const qc_law *law,
                    qc_diagnostics *diagnostics) {
    const qc_isa *isa = plan->isa;
    for (size_t i = 0; i < isa->manual->entries.count; i++) {
        const qc_audit audit = {arena, plan, .reading = QC_READING_PRINTED,
                                .subject = qc_subject_of(arena, isa, &isa->manual->entries.items[i])};
        qc_diagnostics found = {.arena = arena};
        if (!instantiate(&audit, law, &found) && !found.errors)
            continue;
        /* An error in the instruction's own text is a finding, and no fault of the law's. */
        if (qc_check(arena, audit.subject, &(qc_lower_options){.reading = audit.reading}, NULL)->reason)
            continue;
        const qc_subject *side = instantiate(&audit, law, diagnostics);
        if (side)
            qc_check(arena, side, &(qc_lower_options){.reading = audit.reading}, diagnostics);
        return !diagnostics->errors;
    }
    const qc_source heading = {law->section->source.path, NULL, law->section->directives.items[0].line, 0};
    qc_warning_at(diagnostics, (qc_place){.source = &heading}, QC_WARNING_IDLE_LAW,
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
    law->is_the_model = !*qc_token_text(arena, section->source.text);
    if (law->is_the_model && law->given)
        return qc_error_in(diagnostics, section->source.path, line, "a law with @given needs a text");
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

bool qc_plan_laws(qc_arena *arena, qc_audit_plan *plan, qc_diagnostics *diagnostics) {
    const qc_isa *isa = plan->isa;
    for (size_t i = 0; i < isa->sections.count; i++) {
        const qc_section *section = isa->sections.items[i];
        if (section->kind != QC_SECTION_LAW)
            continue;
        qc_law *law = QC_NEW(arena, qc_law);
        if (!read_law(arena, section, law, diagnostics))
            return false;
        QC_PUSH(arena, &plan->laws, law);
        if (section->from_user && !try_out(arena, plan, law, diagnostics))
            return false;
    }
    return true;
}

void qc_free_laws(const qc_laws *laws) {
    for (size_t i = 0; i < laws->count; i++)
        regfree(&laws->items[i]->pattern);
}
