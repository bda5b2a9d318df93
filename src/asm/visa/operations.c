/* Declarations give the operands their types, and those choose the instance. An operand's region becomes the
 * index of channel i's element, by the rule in the specification's chapter on operands. */
#include "asm/visa/operations.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "asm/visa/scan.h"
#include "asm/visa/tree.h"
#include "base/number.h"
#include "isa/instance.h"
#include "isa/mnemonic.h"
#include "parse/parse.h"

enum { MOST_WARNINGS = 100, LARGEST_STRIDE = 1 << 20 };
static const char unknown_type[] = "";

/* A declaration inside a scope, with the type that it hides. */
typedef struct {
    const char *name, *outer_type;
    unsigned depth;
} hidden;

typedef struct {
    const qc_isa *isa;
    qc_operation_visitor *visit;
    void *context;
    qc_diagnostics *diagnostics;
    qc_map types; /* such as "ud", by the variable's name */
    QC_LIST(hidden) hidden;
    unsigned warnings;
} reader;

/* ---- Types ---- */

static const char *declared_type(qc_arena *arena, const qc_visa_directive *declaration) {
    switch (*qc_visa_attribute_of(declaration, "v_type")->value->word) {
    case 'G': return qc_lower_case(arena, qc_visa_attribute_of(declaration, "type")->value->word);
    case 'P': return "bool";
    case 'A': return "uw";
    default: return "ud"; /* the index of a surface or a sampler */
    }
}

static void declare(reader *read, const qc_visa_statement *statement) {
    qc_arena *arena = read->types.arena;
    const char *name = qc_string(arena, statement->directive.subject->word);
    if (statement->depth)
        QC_PUSH(arena, &read->hidden, (hidden){name, qc_map_get(&read->types, name), statement->depth});
    qc_map_put(&read->types, name, declared_type(arena, &statement->directive));
}

static void leave_scope(reader *read, unsigned depth) {
    for (; read->hidden.count && read->hidden.items[read->hidden.count - 1].depth > depth;
         read->hidden.count--) {
        const hidden *last = &read->hidden.items[read->hidden.count - 1];
        qc_map_put(&read->types, last->name, last->outer_type);
    }
}

/* A predefined variable, such as %r0, has no declaration. */
static const char *variable_type(reader *read, const qc_visa_operand *operand) {
    const char *name = operand->value->word, *type = qc_map_get(&read->types, name);
    if (type || *name == '%' || !operand->region.horizontal)
        return type ? type : unknown_type;
    if (read->warnings++ < MOST_WARNINGS)
        qc_warning_at(read->diagnostics, operand->value->place, QC_WARNING_UNDEFINED_NAME,
                      "'%s' is not declared, so its type is not known", name);
    qc_map_put(&read->types, qc_string(read->types.arena, name), unknown_type);
    return unknown_type;
}

static const char *type_of(reader *read, qc_arena *arena, const qc_visa_operand *operand) {
    if (operand->kind == QC_VISA_DIRECT)
        return variable_type(read, operand);
    if (operand->kind == QC_VISA_ADDRESS_OF)
        return "uw";
    return operand->type ? qc_lower_case(arena, operand->type) : unknown_type;
}

/* The type of a packed literal's elements, as an instruction reads them. */
static const char *element_type(const char *type) {
    if (qc_equal(type, "v"))
        return "w";
    if (qc_equal(type, "uv"))
        return "uw";
    return qc_equal(type, "vf") ? "f" : type;
}

/* ---- Elements ---- */

static bool read_number(const qc_visa_expression *expression, uint64_t *number) {
    return !expression || (expression->kind == QC_VISA_NUMBER &&
                           qc_read_whole_number(expression->word, 0, LARGEST_STRIDE, number));
}

static void add_term(qc_text *sum, const char *term, uint64_t factor) {
    if (factor == 0)
        return;
    qc_text_format(sum, "%s%s", sum->length ? " + " : "", term);
    if (factor > 1)
        qc_text_format(sum, " * %" PRIu64, factor);
}

/* The region is rows of `width` elements. */
static const char *index_text(qc_arena *arena, uint64_t channels, uint64_t first, uint64_t vertical,
                              uint64_t width, uint64_t horizontal) {
    qc_text sum = {.arena = arena};
    if (channels > 1 && width == 1) {
        add_term(&sum, "i", vertical);
    } else if (channels > 1 && (width >= channels || vertical == width * horizontal)) {
        add_term(&sum, "i", horizontal);
    } else if (channels > 1) {
        add_term(&sum, qc_format(arena, "i / %" PRIu64, width), vertical);
        add_term(&sum, qc_format(arena, "i %% %" PRIu64, width), horizontal);
    }
    if (first || sum.length == 0)
        add_term(&sum, qc_format(arena, "%" PRIu64, first), 1);
    return qc_text_string(&sum);
}

static uint64_t channels_of(const qc_visa_instruction *instruction) {
    uint64_t channels = 1;
    if (instruction->size)
        qc_read_whole_number(instruction->size, 1, UINT64_MAX, &channels);
    return channels;
}

/* A predicate's bits are counted from the mask's first channel. */
static const char *predicate_element(qc_arena *arena, const qc_visa_instruction *instruction,
                                     const char *name) {
    uint64_t first = instruction->mask ? (uint64_t)qc_visa_first_channel(instruction->mask) : 0;
    return qc_format(arena, "%s[%s]", name, index_text(arena, channels_of(instruction), first, 1, 1, 0));
}

/* The length of a row is that of the GPU's registers, which the file does not give, so a row stays a row.
 * NULL unless the variable has a row, a column and a region, all in plain numbers. */
static const char *region_element(qc_arena *arena, const qc_visa_instruction *instruction,
                                  const qc_visa_operand *operand, const char *type) {
    const qc_visa_expression *variable = operand->value;
    const qc_visa_region *region = &operand->region;
    uint64_t row = 0, column = 0, vertical = 0, width = UINT32_MAX, horizontal = 0;
    if (operand->kind != QC_VISA_DIRECT || variable->parts.count != 2 || !region->horizontal ||
        !read_number(variable->parts.items[0], &row) || !read_number(variable->parts.items[1], &column) ||
        !read_number(region->vertical, &vertical) || !read_number(region->width, &width) ||
        !read_number(region->horizontal, &horizontal) || width == 0)
        return NULL;
    qc_text text = {.arena = arena};
    qc_text_add(&text, variable->word);
    if (row)
        qc_text_format(&text, "(%" PRIu64 ",0)", row);
    qc_text_format(&text, "%s%s[%s]", *type ? "." : "", type,
                   index_text(arena, channels_of(instruction), column, vertical, width, horizontal));
    return qc_text_string(&text);
}

static const char *printed(qc_arena *arena, const qc_visa_operand *operand) {
    qc_text text = {.arena = arena};
    qc_print_visa_operand(operand, &text);
    return qc_text_string(&text);
}

static const char *plain_element(qc_arena *arena, const qc_visa_instruction *instruction,
                                 qc_visa_operand operand, const char *type) {
    operand.modifier = NULL;
    const char *whole = printed(arena, &operand);
    if (operand.kind == QC_VISA_DIRECT && qc_equal(type, "bool"))
        return predicate_element(arena, instruction, whole);
    bool is_scalar = operand.kind == QC_VISA_IMMEDIATE && element_type(type) == type;
    if (is_scalar || operand.kind == QC_VISA_ADDRESS_OF)
        return whole;
    const char *element = region_element(arena, instruction, &operand, type);
    if (element)
        return element;
    return channels_of(instruction) > 1 ? qc_format(arena, "(%s)[i]", whole) : whole;
}

static qc_vector_operand vector_of(qc_arena *arena, const qc_visa_instruction *instruction,
                                   const qc_visa_operand *operand, const char *type) {
    qc_vector_operand vector = {.text = printed(arena, operand),
                                .element = plain_element(arena, instruction, *operand, type)};
    const char *modifier = operand->modifier ? operand->modifier : "";
    if (strstr(modifier, "abs"))
        vector.element = qc_format(arena, "abs(%s)", vector.element);
    if (*modifier == '-' || *modifier == '~')
        vector.element = qc_format(arena, "(%c%s)", *modifier, vector.element);
    const qc_named_type *named = qc_find_named_type(type);
    if (operand->kind == QC_VISA_IMMEDIATE && named && qc_type_is_float(named->type) &&
        strncasecmp(operand->value->word, "0x", 2) == 0 &&
        qc_read_whole_number(operand->value->word, 0, UINT64_MAX >> (64 - named->type.width), &vector.bits))
        vector.float_type = named->type;
    return vector;
}

static qc_vector_operand guard_of(qc_arena *arena, const qc_visa_instruction *instruction) {
    const char *element = predicate_element(arena, instruction, instruction->predicate);
    if (instruction->control)
        element = qc_format(arena, "%s(%s)", instruction->control + 1, element);
    if (instruction->is_negated)
        element = qc_format(arena, "!%s", element);
    return (qc_vector_operand){.name = "pred", .text = instruction->predicate, .element = element};
}

/* ---- Entries ---- */

/* The longest start of the mnemonic that names an entry, as cmp.lt and dpas.u8.s8 do. The other suffixes are
 * modifiers. Without the types, or with some that the specification does not allow, any instance is taken. */
static void find_entry(const reader *read, qc_arena *arena, const char *result, const char *source,
                       qc_vector_operation *operation) {
    enum { MOST_NAMING_WORDS = 3 };
    qc_strings words = qc_split(arena, operation->mnemonic, ".");
    const char *page = qc_visa_form_of(operation->mnemonic).page;
    size_t count = words.count < MOST_NAMING_WORDS ? words.count : MOST_NAMING_WORDS;
    for (; count > 0; count--) {
        qc_text name = {.arena = arena};
        for (size_t i = 0; i < count; i++)
            qc_text_format(&name, "%s%s", i ? "." : "", page && i == 0 ? page : words.items[i]);
        operation->entry = qc_isa_instance(read->isa, qc_text_string(&name), result, source);
        operation->is_exact = operation->entry != NULL;
        if (!operation->entry)
            operation->entry = qc_isa_find(read->isa, qc_text_string(&name));
        if (operation->entry)
            break;
    }
    for (size_t i = count; count && i < words.count; i++)
        QC_PUSH(arena, &operation->modifiers, words.items[i]);
}

/* The words in angle brackets of the entry's first form, such as "[(<P>)] NOT (<exec_size>) <dst> <src0>". */
static qc_strings operand_names(qc_arena *arena, const qc_entry *entry) {
    const char *forms = entry->form ? entry->form->syntax : "";
    qc_strings words = qc_split(arena, qc_substring(arena, forms, strcspn(forms, "\n")), " "), names = {0};
    for (size_t i = 0; i < words.count && !strchr("/|", *words.items[i]); i++) {
        const char *word = qc_lower_case(arena, words.items[i]);
        if (*word == '<' && qc_ends_with(word, ">"))
            QC_PUSH(arena, &names, qc_substring(arena, word + 1, strlen(word) - 2));
    }
    return names;
}

static void name_operands(qc_arena *arena, const qc_visa_instruction *instruction, const qc_strings *types,
                          qc_vector_operation *operation) {
    qc_strings names = operand_names(arena, operation->entry);
    if (names.count != instruction->operands.count) {
        operation->is_exact = false;
        return;
    }
    for (size_t i = 0; i < names.count; i++) {
        qc_vector_operand vector =
            vector_of(arena, instruction, instruction->operands.items[i], types->items[i]);
        vector.name = names.items[i];
        QC_PUSH(arena, &operation->operands, vector);
    }
    if (instruction->predicate)
        operation->guard = guard_of(arena, instruction);
    /* A predicate that cannot be left out is a result, and guards nothing. */
    if (instruction->predicate && names.count && qc_starts_with(operation->entry->form->syntax, "(<P>)")) {
        operation->guard.name = "p";
        QC_PUSH(arena, &operation->operands, operation->guard);
        operation->guard = (qc_vector_operand){0};
    }
}

/* The results come first, and then the sources. */
static size_t first_source(const qc_isa *isa, qc_arena *arena, const char *mnemonic) {
    const qc_entry *entry = qc_isa_find(isa, qc_substring(arena, mnemonic, strcspn(mnemonic, ".")));
    return entry && qc_nth_operand(entry, QC_OPERAND_RESULT, 1) ? 2 : 1;
}

static bool is_predefined(const qc_visa_operand *operand) {
    return operand->kind == QC_VISA_DIRECT && *operand->value->word == '%';
}

/* A predefined variable is taken to have the type of the other operand, or else ud. */
static const char *choosing_type(const qc_visa_operands *operands, const qc_strings *types, size_t own,
                                 size_t other) {
    if (own >= operands->count || other >= operands->count)
        return unknown_type;
    if (!is_predefined(operands->items[own]))
        return element_type(types->items[own]);
    bool lends = !is_predefined(operands->items[other]) && !qc_equal(types->items[other], "bool");
    return lends ? element_type(types->items[other]) : "ud";
}

static void read_instruction(reader *read, qc_arena *arena, const qc_visa_statement *statement) {
    const qc_visa_instruction *instruction = &statement->instruction;
    const qc_visa_operands *operands = &instruction->operands;
    qc_vector_operation operation = {.place = instruction->place,
                                     .last_line = statement->last_line,
                                     .code_length = statement->code_length,
                                     .mnemonic = instruction->mnemonic};
    qc_strings types = {0};
    for (size_t i = 0; i < operands->count; i++)
        QC_PUSH(arena, &types, type_of(read, arena, operands->items[i]));
    size_t source = first_source(read->isa, arena, instruction->mnemonic);
    find_entry(read, arena, choosing_type(operands, &types, 0, source),
               choosing_type(operands, &types, source, 0), &operation);
    if (operation.entry)
        name_operands(arena, instruction, &types, &operation);
    read->visit(arena, &operation, read->context);
}

static void read_statement(qc_arena *scratch, const qc_visa_statement *statement, void *context) {
    reader *read = context;
    if (statement->kind == QC_VISA_INSTRUCTION)
        read_instruction(read, scratch, statement);
    else if (statement->kind == QC_VISA_CLOSE_SCOPE)
        leave_scope(read, statement->depth);
    else if (statement->kind == QC_VISA_DIRECTIVE && qc_equal(statement->directive.name, ".decl"))
        declare(read, statement);
}

bool qc_read_visa_operations(const qc_source *source, const qc_isa *isa, qc_operation_visitor *visit,
                             void *context, qc_diagnostics *diagnostics) {
    reader read = {.isa = isa,
                   .visit = visit,
                   .context = context,
                   .diagnostics = diagnostics,
                   .types = {.arena = qc_arena_new()}};
    bool is_sound = qc_parse_visa(source, read_statement, &read, diagnostics);
    qc_arena_free(read.types.arena);
    return is_sound;
}
