/* The expression is lowered as the condition of a small instruction. Each register that it names is a
 * variable there, and takes its value from some words of the sources. Those words are then replaced by the
 * registers. */
#include "prove/pair/assume.h"

#include <ctype.h>
#include <string.h>

#include "lower/lower.h"
#include "parse/parse.h"
#include "prove/pair/claim.h"

enum { SOURCES = 3, SOURCE_WORDS = QC_WIDEST_OPERAND / 32, MOST_WORDS = SOURCES * SOURCE_WORDS };
static const char path[] = "--assume";

typedef struct {
    qc_arena *arena;
    const qc_sequence *start;
    qc_strings names;
    qc_text declarations;
    unsigned cells[MOST_WORDS], words;
    bool is_stray; /* it reads something that the start of a sequence does not have */
} reader;

static bool declare(reader *self, const char *name, qc_register_range range) {
    if (qc_contains(&self->names, name))
        return true;
    if (self->words + range.count > MOST_WORDS)
        return false;
    QC_PUSH(self->arena, &self->names, name);
    qc_text_format(&self->declarations, "declare %s : %u'B;\n", name, 32 * range.count);
    for (unsigned i = 0; i < range.count; i++, self->words++) {
        self->cells[self->words] = qc_cell_in_range(range, i);
        qc_text_format(&self->declarations, "%s[%u +: 32] = S%u[%u +: 32];\n", name, 32 * i,
                       self->words / SOURCE_WORDS, self->words % SOURCE_WORDS * 32);
    }
    return true;
}

static size_t word_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

/* The length of the name of a register that a text starts with, or 0. An index after it is one of a bit. */
static size_t register_length(const reader *self, const char *text, qc_register_range *range) {
    unsigned lanes = self->start->terms->lanes;
    size_t length = word_length(text);
    if (!qc_parse_assembly_name(qc_substring(self->arena, text, length), lanes, range)) {
        length = text[length] == '[' && strchr(text, ']') ? (size_t)(strchr(text, ']') - text) + 1 : 0;
        if (!qc_parse_assembly_name(qc_substring(self->arena, text, length), lanes, range))
            return 0;
    }
    return range->file == QC_REGISTERS_STATE && range->first == QC_AT_PC ? 0 : length;
}

/* Spells each register as a variable of the same length, so that a diagnostic points at the right place. */
static bool respell_registers(reader *self, char *text) {
    for (size_t at = 0; text[at];) {
        bool is_suffix = at && (text[at - 1] == '.' || text[at - 1] == '\'');
        qc_register_range range = {0};
        size_t length = is_suffix ? 0 : register_length(self, text + at, &range);
        for (size_t i = at; i < at + length; i++)
            text[i] = isalnum((unsigned char)text[i]) ? (char)tolower((unsigned char)text[i]) : '_';
        if (length && !declare(self, qc_substring(self->arena, text + at, length), range))
            return false;
        at += word_length(text + at) ? word_length(text + at) : 1;
    }
    return true;
}

static qc_term to_register(qc_terms *terms, qc_term original, const qc_node *node, void *context) {
    reader *self = context;
    (void)original;
    self->is_stray |= node->operation == QC_LOAD && !qc_is_memory(qc_load_space(node));
    if (node->operation != QC_INPUT)
        return QC_NO_TERM;
    qc_location location = qc_input_location(node);
    if (qc_locations[location].kind == QC_LOCATION_STATE && location != QC_AT_PC && location != QC_AT_CLOCK)
        return qc_sequence_value(self->start, qc_cell_at(location, qc_input_word(node)));
    unsigned word = (unsigned)(location - QC_AT_S0) * SOURCE_WORDS + qc_input_word(node);
    if (word < self->words)
        return qc_resize(terms, qc_sequence_value(self->start, self->cells[word]), 32, false);
    self->is_stray = true;
    return QC_NO_TERM;
}

static const qc_lowered *lower(reader *self, const qc_isa *isa, qc_expression *condition,
                               qc_diagnostics *diagnostics) {
    qc_text_add(&self->declarations, "if holds then D0.u32 = 1U else D0.u32 = 0U endif");
    const qc_source *source =
        qc_copy(self->arena, &(qc_source){path, self->declarations.bytes, 1, 0}, sizeof *source);
    qc_lower_options options = {.lanes = self->start->terms->lanes,
                                .body = qc_parse(self->arena, source, diagnostics),
                                .default_modifiers = true};
    if (!options.body)
        return NULL;
    options.body->statements.items[options.body->statements.count - 1]->arms.items[0].condition = condition;
    return qc_lower_subject(self->arena, qc_subject_of_source(self->arena, isa, source), &options,
                            diagnostics);
}

/* Why a lowered assumption cannot be used, or NULL. */
static const char *fault_of(const qc_lowered *lowered) {
    const qc_program *program = &lowered->program;
    if (lowered->reason)
        return lowered->reason;
    if (qc_unknown_in(lowered))
        return qc_unknown_in(lowered);
    bool writes_result = program->writes.count == 1 && program->writes.items[0].location == QC_AT_D0;
    return writes_result && !lowered->signature.stores ? NULL : "it must change nothing";
}

static qc_term read_assumption(reader *self, const qc_isa *isa, const char *given,
                               qc_diagnostics *diagnostics) {
    char *text = qc_string(self->arena, given);
    if (!respell_registers(self, text))
        return qc_error_in(diagnostics, path, 0, "it names over %d registers, so split it", MOST_WORDS);
    size_t errors = diagnostics->errors;
    const qc_source source = {path, text, 1, 0};
    qc_expression *condition = qc_parse_expression(self->arena, &source, diagnostics);
    const qc_lowered *lowered = condition ? lower(self, isa, condition, diagnostics) : NULL;
    if (!lowered || diagnostics->errors > errors)
        return QC_NO_TERM;
    const char *fault = fault_of(lowered);
    if (fault)
        return qc_error_in(diagnostics, path, 0, "'%s' cannot be assumed: %s", given, fault);
    qc_terms *terms = self->start->terms;
    qc_term value = lowered->program.writes.items[0].value;
    qc_rebuild(terms, lowered->program.terms, &value, 1, to_register, self);
    if (self->is_stray)
        return qc_error_in(diagnostics, path, 0,
                           "'%s' must name registers as assembly does, such as v1 or s[4:5]", given);
    return qc_extract(terms, value, 0, 1);
}

qc_term qc_read_register_assumption(const qc_sequence *start, const qc_isa *isa, const char *text,
                                    qc_diagnostics *diagnostics) {
    qc_arena *arena = qc_arena_new();
    reader self = {arena, start, .declarations = {.arena = arena}};
    qc_term holds = read_assumption(&self, isa, text, diagnostics);
    qc_arena_free(arena);
    return holds;
}
