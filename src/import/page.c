/* One page of the vISA specification as an entry. cmark gives the page's blocks. Headings divide them into
 * parts, and each operand and property is an item of a list that opens in bold. */
#include <cmark.h>
#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

#include "base/guard.h"
#include "base/number.h"
#include "import/pages.h"
#include "parse/parse.h"

typedef enum {
    OTHER,
    OPCODE,
    SEMANTICS,
    DESCRIPTION,
    PROPERTIES,
    TYPE_MAPS,
    SYNTAX,
    EXAMPLES,
    NOTES,
    PART_COUNT
} part;

static const char *const headings[PART_COUNT] = {
    "", "Opcode", "Semantics", "Description", "Properties", "Operand type maps", "Text", "Examples", "Notes"};

/* An operand's line is `NAME(ENCODING): DESCRIPTION`. */
typedef struct {
    const char *name, *encoding, *description;
    qc_strings values; /* the names that a field's values have */
} operand_line;

typedef struct {
    qc_arena *arena;
    const char *path;
    qc_diagnostics *diagnostics;
    qc_entry *entry;
    qc_text prose[PART_COUNT];
    bool has_part[PART_COUNT];
    QC_LIST(operand_line) operands;
    qc_strings supported; /* types */
} page;

#define FAIL(in, node, ...)                                                                                  \
    qc_error_in((in)->diagnostics, (in)->path, (unsigned)cmark_node_get_start_line(node), __VA_ARGS__)

/* ---- Text ---- */

static bool is_block(cmark_node *node) {
    return cmark_node_get_type(node) <= CMARK_NODE_LAST_BLOCK;
}

/* The pages write an operand as <src0>, which Markdown takes for HTML. So only comments are dropped. */
static void add_words(cmark_node *node, qc_text *out) {
    const char *literal = cmark_node_get_literal(node);
    cmark_node_type type = cmark_node_get_type(node);
    bool is_html = type == CMARK_NODE_HTML_BLOCK || type == CMARK_NODE_HTML_INLINE;
    if (literal && !(is_html && qc_starts_with(literal, "<!--")))
        qc_text_add(out, literal);
    if (type == CMARK_NODE_SOFTBREAK || type == CMARK_NODE_LINEBREAK)
        qc_text_add_char(out, '\n');
    for (cmark_node *child = cmark_node_first_child(node); child; child = cmark_node_next(child))
        add_words(child, out);
    if (is_block(node))
        qc_text_add(out, "\n\n");
}

static const char *text_of(qc_arena *arena, cmark_node *node) {
    qc_text text = {.arena = arena};
    if (node)
        add_words(node, &text);
    return qc_text_string(&text);
}

/* A paragraph to a line. An item of a list and a row of a table also start one. */
static void add_paragraphs(qc_text *out, const char *text) {
    for (unsigned breaks = 2; *text;) {
        size_t space = strspn(text, " \t\n"), length = strcspn(text + space, " \t\n");
        for (size_t i = 0; i < space; i++)
            breaks += text[i] == '\n';
        text += space;
        bool starts_line = breaks > 1 || (breaks && strchr("-|+", *text));
        if (length && out->length)
            qc_text_add_char(out, starts_line ? '\n' : ' ');
        qc_text_add_bytes(out, text, length);
        text += length;
        breaks = 0;
    }
}

static const char *paragraphs_of(qc_arena *arena, cmark_node *node) {
    qc_text text = {.arena = arena};
    add_paragraphs(&text, text_of(arena, node));
    return qc_text_string(&text);
}

/* Without the indentation that its lines share, the spaces that end them, and blank lines around them. */
static const char *as_block(qc_arena *arena, const char *text) {
    size_t margin = SIZE_MAX;
    for (const char *line = text; *line; line = strchrnul(line, '\n'), line += *line == '\n') {
        size_t indent = strspn(line, " \t");
        if (line[indent] && line[indent] != '\n' && indent < margin)
            margin = indent;
    }
    qc_text out = {.arena = arena};
    size_t breaks = 0;
    for (const char *line = text; *line; line = strchrnul(line, '\n'), line += *line == '\n', breaks++) {
        size_t length = strcspn(line, "\n");
        while (length && isblank((unsigned char)line[length - 1]))
            length--;
        if (!length)
            continue;
        for (; out.length && breaks; breaks--)
            qc_text_add_char(&out, '\n');
        breaks = 0;
        for (size_t i = margin; i < length; i++)
            qc_text_add_bytes(&out, line[i] == '\t' ? "    " : line + i, line[i] == '\t' ? 4 : 1);
    }
    return qc_text_string(&out);
}

static void add_block(page *in, qc_block_role role, cmark_node *node) {
    const char *text = as_block(in->arena, text_of(in->arena, node));
    if (*text)
        QC_PUSH(in->arena, &in->entry->blocks, (qc_block){role, {in->path, text, 1, 0}});
}

static bool is_name(const char *word) {
    size_t length = 0;
    while (isalnum((unsigned char)word[length]) || word[length] == '_')
        length++;
    return length && length <= QC_LONGEST_OPCODE_NAME && !word[length];
}

/* What follows some words in a text, in any letter case; or NULL. */
static const char *after(const char *text, const char *words) {
    const char *found = strcasestr(text, words);
    return found ? found + strlen(words) : NULL;
}

/* ---- Types ---- */

/* Reads a list such as "D,UD,W.{XEHP+}BF", where braces name the GPUs that have what follows. It ends at a
 * word that is no type, and returns that word or NULL. */
static const char *read_types(qc_arena *arena, const char *text, qc_strings *types) {
    for (;;) {
        text += strspn(text, " ,.");
        if (*text == '{') {
            text = strchrnul(text, '}');
            text += *text == '}';
            continue;
        }
        const char *word = qc_substring(arena, text, strcspn(text, " ,.{\n"));
        const qc_named_type *type = qc_find_named_type(word);
        if (!type)
            return *word ? word : NULL;
        qc_add_once(arena, types, type->name);
        text += strlen(word);
    }
}

static bool read_all_types(page *in, cmark_node *node, const char *text, qc_strings *types) {
    const char *stray = text ? read_types(in->arena, text, types) : NULL;
    return !stray || FAIL(in, node, "'%.40s' is not a type of operand, such as UD or F", stray);
}

/* ---- Lists ---- */

/* The names in the lines `0b001: NE - not equal` below a field. None, unless each value has one. */
static qc_strings named_values(qc_arena *arena, const char *text) {
    qc_strings names = {0};
    const qc_strings lines = qc_split(arena, text, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const qc_strings words = qc_split(arena, lines.items[i], ": ");
        if (words.count < 2 || !qc_starts_with(words.items[0], "0b"))
            continue;
        if (!is_name(words.items[1]) || isdigit((unsigned char)*words.items[1]) ||
            names.count == QC_MOST_ENTRY_WORDS)
            return (qc_strings){0};
        qc_add_once(arena, &names, qc_lower_case(arena, words.items[1]));
    }
    return names;
}

/* False if the item is no operand's. */
static bool read_operand(page *in, cmark_node *item) {
    cmark_node *paragraph = cmark_node_first_child(item);
    cmark_node *bold = paragraph ? cmark_node_first_child(paragraph) : NULL;
    const qc_strings words = qc_split(in->arena, text_of(in->arena, bold), "():");
    if (cmark_node_get_type(bold) != CMARK_NODE_STRONG || words.count < 2)
        return false;
    char *name = qc_string(in->arena, words.items[0]);
    for (char *at = name; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '_';
    const char *line = paragraphs_of(in->arena, paragraph);
    /* A line that ends in a colon leaves the meaning to the list below it. */
    if (qc_ends_with(line, ":"))
        line = paragraphs_of(in->arena, item);
    const char *colon = strchrnul(line, ':');
    QC_PUSH(in->arena, &in->operands,
            (operand_line){name, words.items[words.count - 1], colon + strspn(colon, ": "),
                           named_values(in->arena, text_of(in->arena, item))});
    return true;
}

static bool read_property(page *in, cmark_node *item) {
    const char *text = paragraphs_of(in->arena, item);
    const char *saturation = after(text, "Saturation:"), *modifier = after(text, "Source Modifier:");
    qc_strings *takes = &qc_form_of(in->arena, in->entry)->takes;
    if (saturation && strcasestr(saturation, "float"))
        qc_add_once(in->arena, takes, "float-saturation");
    else if (saturation && strcasestr(saturation, "yes"))
        qc_add_once(in->arena, takes, "saturation");
    if (modifier && strcasestr(modifier, "arithmetic"))
        qc_add_once(in->arena, takes, "arithmetic-modifiers");
    if (modifier && strcasestr(modifier, "logic"))
        qc_add_once(in->arena, takes, "logic-modifiers");
    const char *types = after(text, "Supported Types:");
    if (!types && !saturation && !modifier)
        add_paragraphs(&in->prose[NOTES], text);
    return read_all_types(in, item, types, &in->supported);
}

static bool add_type_map(page *in, qc_type_map map) {
    qc_entry_form *form = qc_form_of(in->arena, in->entry);
    if (map.results.count && map.sources.count)
        QC_PUSH(in->arena, &form->maps, map);
    return form->maps.count <= QC_MOST_ENTRY_WORDS ||
           qc_error_in(in->diagnostics, in->path, 0, "the page is over the limit of %d type maps",
                       QC_MOST_ENTRY_WORDS);
}

static bool read_type_map(page *in, cmark_node *item) {
    const char *text = text_of(in->arena, item);
    qc_type_map map = {0};
    return read_all_types(in, item, after(text, "Dst types:"), &map.results) &&
           read_all_types(in, item, after(text, "Src types:"), &map.sources) && add_type_map(in, map);
}

static bool read_list(page *in, part where, cmark_node *list) {
    for (cmark_node *item = cmark_node_first_child(list); item; item = cmark_node_next(item)) {
        if ((where == PROPERTIES && !read_property(in, item)) ||
            (where == TYPE_MAPS && !read_type_map(in, item)))
            return false;
        if (where == DESCRIPTION && !read_operand(in, item))
            add_paragraphs(&in->prose[DESCRIPTION], text_of(in->arena, item));
        if (in->operands.count > QC_MOST_ENTRY_WORDS)
            return FAIL(in, item, "the page is over the limit of %d operands", QC_MOST_ENTRY_WORDS);
    }
    return true;
}

/* ---- Parts ---- */

/* A heading that is not known, below the second level, goes on with the part that it is in. */
static part part_after(page *in, cmark_node *heading, part before) {
    const char *title = paragraphs_of(in->arena, heading);
    for (part each = OPCODE; each < PART_COUNT; each++)
        if (strcasecmp(title, headings[each]) == 0)
            return each;
    return cmark_node_get_heading_level(heading) > 2 ? before : OTHER;
}

static bool read_parts(page *in, cmark_node *document) {
    part where = OTHER;
    for (cmark_node *node = cmark_node_first_child(document); node; node = cmark_node_next(node)) {
        cmark_node_type type = cmark_node_get_type(node);
        if (type == CMARK_NODE_HEADING) {
            where = part_after(in, node, where);
            in->has_part[where] = true;
        } else if (type == CMARK_NODE_LIST && where >= DESCRIPTION && where <= TYPE_MAPS) {
            if (!read_list(in, where, node))
                return false;
        } else if (where == SEMANTICS || where == EXAMPLES) {
            add_block(in, where == SEMANTICS ? QC_BLOCK_CODE : QC_BLOCK_NOTE, node);
        } else if (where == SYNTAX) {
            qc_text_add(&in->prose[SYNTAX], text_of(in->arena, node));
        } else if (where != OTHER) {
            add_paragraphs(&in->prose[where == PROPERTIES || where == TYPE_MAPS ? NOTES : where],
                           text_of(in->arena, node));
        }
    }
    return true;
}

/* `SVM = 0x4e` and then `ATOMIC = 0x05` give SVM_ATOMIC, with the opcode 0x4e05. */
static bool read_opcode(page *in) {
    const qc_strings words = qc_split(in->arena, qc_text_string(&in->prose[OPCODE]), "= \n");
    qc_text name = {.arena = in->arena};
    bool is_sound = words.count == 2 || words.count == 4;
    for (size_t i = 0; is_sound && i < words.count; i += 2) {
        uint64_t number = 0;
        is_sound = qc_read_whole_number(words.items[i + 1], 0, UCHAR_MAX, &number);
        in->entry->opcode = in->entry->opcode << CHAR_BIT | (unsigned)number;
        qc_text_format(&name, "%s%s", i ? "_" : "", words.items[i]);
    }
    in->entry->name = qc_upper_case(in->arena, qc_text_string(&name));
    return (is_sound && is_name(in->entry->name)) ||
           qc_error_in(in->diagnostics, in->path, 0,
                       "under the heading 'Opcode', expected NAME = NUMBER, with a number below 256");
}

/* ---- Operands ---- */

static const operand_line *line_named(const page *in, const char *name) {
    for (size_t i = 0; i < in->operands.count; i++)
        if (strcasecmp(in->operands.items[i].name, name) == 0)
            return &in->operands.items[i];
    return NULL;
}

static bool is_field(const operand_line *line) {
    return !strcasestr(line->encoding, "operand") && !strcasestr(line->encoding, "scalar");
}

static bool is_source(const operand_line *line) {
    return strncasecmp(line->name, "Src", 3) == 0;
}

/* It has a Dst and a Src0, and no address, surface or message beside them. */
static bool computes(const page *in) {
    for (size_t i = 0; i < in->operands.count; i++) {
        const operand_line *line = &in->operands.items[i];
        if (!is_field(line) && !is_source(line) && line != line_named(in, "Dst") &&
            strcasecmp(line->encoding, "vec_operand") != 0)
            return false;
    }
    return line_named(in, "Dst") && line_named(in, "Src0");
}

static qc_operand_kind kind_of(const operand_line *line, bool is_typed) {
    if (is_field(line))
        return QC_OPERAND_FIELD;
    bool is_result = is_typed ? !is_source(line) : strncasecmp(line->name, "Dst", 3) == 0;
    return is_result ? QC_OPERAND_RESULT : QC_OPERAND_SOURCE;
}

/* An operand has the types that its own line demands, or else the page's. A predicate has the type bool. */
static qc_strings types_of(page *in, const operand_line *line) {
    const char *classes = after(line->description, "Operand class:"),
               *own = after(line->description, "Must have type");
    qc_strings types = {0};
    bool may_be_predicate = classes && strcasestr(classes, "predicate");
    if (own)
        read_types(in->arena, own, &types);
    else if (!may_be_predicate || strchr(classes, ','))
        for (size_t i = 0; i < in->supported.count; i++)
            if (!qc_equal(in->supported.items[i], "bool"))
                QC_PUSH(in->arena, &types, in->supported.items[i]);
    if (may_be_predicate)
        qc_add_once(in->arena, &types, "bool");
    return types;
}

/* A page that lists no types takes those that one of its operands demands, or else the most usual. */
static void complete_types(page *in) {
    for (size_t i = 0; i < in->operands.count && in->supported.count == 0; i++) {
        const char *own = after(in->operands.items[i].description, "Must have type");
        if (own)
            read_types(in->arena, own, &in->supported);
    }
    if (in->supported.count == 0)
        QC_PUSH(in->arena, &in->supported, qc_named_types[0].name);
}

static bool add_operands(page *in) {
    bool is_typed = computes(in), lists_bool = qc_contains(&in->supported, "bool");
    in->entry->format = is_typed ? "ALU" : "HOST";
    complete_types(in);
    for (size_t i = 0; i < in->operands.count; i++) {
        const operand_line *line = &in->operands.items[i];
        qc_entry_operand operand = {
            .name = line->name, .kind = kind_of(line, is_typed), .description = line->description};
        if (is_typed)
            operand.words = operand.kind == QC_OPERAND_FIELD ? line->values : types_of(in, line);
        QC_PUSH(in->arena, &in->entry->operands, operand);
        /* The type maps leave out a result that may also be a predicate, as that of a comparison. */
        bool is_truth =
            line == line_named(in, "Dst") && operand.words.count > 1 && qc_contains(&operand.words, "bool");
        if (is_truth && !lists_bool &&
            !add_type_map(in, (qc_type_map){qc_split(in->arena, "bool", " "), in->supported}))
            return false;
    }
    return true;
}

/* ---- The page ---- */

static void free_document(void *document) {
    cmark_node_free(document);
}

static bool is_too_deep(cmark_node *node, unsigned depth) {
    for (cmark_node *child = cmark_node_first_child(node); child; child = cmark_node_next(child))
        if (depth == QC_DEEPEST_PAGE || is_too_deep(child, depth + 1))
            return true;
    return false;
}

static bool read_document(page *in, cmark_node *document) {
    if (is_too_deep(document, 0))
        return FAIL(in, document, "the page's lists and quotes are nested past the limit of %d",
                    QC_DEEPEST_PAGE);
    if (!read_parts(in, document))
        return false;
    for (part each = OPCODE; each <= PROPERTIES; each++)
        if (!in->has_part[each])
            return qc_error_in(in->diagnostics, in->path, 0,
                               "the page has no heading '%s': it is cut off, leaves a block of code open, or "
                               "describes no vISA instruction",
                               headings[each]);
    return read_opcode(in) && add_operands(in);
}

bool qc_read_page(qc_arena *arena, const char *path, const char *text, qc_entry *entry,
                  qc_diagnostics *diagnostics) {
    *entry = (qc_entry){.section = "", .dialect = QC_DIALECT_C};
    page in = {.arena = arena, .path = path, .diagnostics = diagnostics, .entry = entry};
    for (part each = OTHER; each < PART_COUNT; each++)
        in.prose[each].arena = arena;
    cmark_node *document = cmark_parse_document(text, strlen(text), CMARK_OPT_DEFAULT);
    qc_cleanup cleanup;
    qc_cleanup_start(&cleanup, free_document, document);
    bool is_read = read_document(&in, document);
    qc_cleanup_end(&cleanup);
    if (!is_read)
        return false;
    entry->description = qc_text_string(&in.prose[DESCRIPTION]);
    entry->notes = qc_text_string(&in.prose[NOTES]);
    qc_entry_form *form = qc_form_of(arena, entry);
    form->syntax = as_block(arena, qc_text_string(&in.prose[SYNTAX]));
    const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;
    const char *stem = qc_upper_case(arena, qc_substring(arena, file, strcspn(file, ".")));
    if (is_name(stem) && !qc_equal(stem, entry->name))
        form->alias = stem;
    return true;
}
