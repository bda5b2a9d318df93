/* A line loses its comments and labels, and is then cut at "::", at commas and at spaces, outside brackets.
 */
#include "asm/text.h"

#include <ctype.h>
#include <string.h>

static const char blanks[] = " \t\r";

static size_t name_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr("_.$", text[length])))
        length++;
    return length;
}

/* A copy of the line with spaces for its comments, so that offsets stay true. Strings become spaces too,
 * unless they are kept. */
static char *without_comments(qc_assembly_reader *reader, const char *line, bool keeps_strings) {
    char *code = qc_string(reader->arena, line);
    bool quoted = false;
    for (char *at = code; *at; at++) {
        char *start = at;
        bool is_string = quoted;
        if (!quoted && qc_starts_with(at, reader->in_comment ? "*/" : "/*")) {
            reader->in_comment = !reader->in_comment;
            at++;
        } else if (quoted && *at == '\\' && at[1]) {
            at++;
        } else if (!reader->in_comment && *at == '"') {
            quoted = !quoted;
            is_string = true;
        } else if (!reader->in_comment && !quoted) {
            if (*at != ';' && !qc_starts_with(at, "//"))
                continue;
            *at = '\0';
            break;
        }
        if (!is_string || !keeps_strings)
            memset(start, ' ', (size_t)(at + 1 - start));
    }
    return code;
}

static bool is_hash_comment(const char *line) {
    return line[strspn(line, blanks)] == '#';
}

/* The offset of the statement that follows a line's labels. */
static size_t after_labels(const char *code) {
    size_t start = strspn(code, blanks);
    for (size_t length; code[start + (length = name_length(code + start))] == ':';)
        start += length + 1 + strspn(code + start + length + 1, blanks);
    return start;
}

/* The length of an operand or a modifier. An expression may have spaces around its operators. */
static size_t word_length(const char *text) {
    size_t length = 0;
    for (int depth = 0; text[length]; length++) {
        depth += (strchr("([", text[length]) != NULL) - (strchr(")]", text[length]) != NULL);
        if (depth > 0 || !strchr(", \t\r", text[length]))
            continue;
        const char *next = text + length + strspn(text + length, blanks);
        if (*next == ',' || !*next || !length ||
            (!strchr("+-*/&<>:", text[length - 1]) && !strchr("+-*/&<>|", *next)))
            break;
        length = (size_t)(next - text);
        length += strspn(next, "|") ? strspn(next + 1, blanks) : 0;
        depth += strchr("([", *next) != NULL;
    }
    return length;
}

static bool is_setting(const char *word) {
    return isalpha((unsigned char)*word) && word[name_length(word)] == ':';
}

static qc_operation_text read_operation(qc_arena *arena, const char *code, size_t start, size_t end) {
    start += strspn(code + start, blanks);
    const char *at = qc_substring(arena, code + start, end > start ? end - start : 0);
    size_t length = strcspn(at, blanks);
    qc_operation_text operation = {.mnemonic = qc_substring(arena, at, length), .start = start, .end = end};
    bool wants_operand = true;
    for (at += length; *(at += strspn(at, blanks)); at += length) {
        length = *at == ',' ? 1 : word_length(at);
        const char *word = qc_substring(arena, at, length);
        qc_strings *list = wants_operand && !is_setting(word) ? &operation.operands : &operation.modifiers;
        wants_operand = *at == ',';
        if (!wants_operand)
            QC_PUSH(arena, list, word);
    }
    return operation;
}

/* Whether a statement is for the assembler or the reader, and not for the GPU. */
static bool is_no_instruction(qc_assembly_reader *reader, const char *statement) {
    qc_strings words = qc_split(reader->arena, statement, " \t\r,");
    const char *first = words.count ? words.items[0] : "";
    if (qc_equal(first, ".macro") && words.count > 1)
        QC_PUSH(reader->arena, &reader->macros, words.items[1]);
    if (*first == '.' && (qc_ends_with(first, "_metadata") || qc_ends_with(first, "amd_kernel_code_t")))
        reader->in_metadata = !qc_starts_with(first, ".end");
    const char *after = statement + name_length(statement);
    return reader->in_metadata || !(isalpha((unsigned char)*first) || *first == '_') ||
           after[strspn(after, blanks)] == '=' || qc_contains(&reader->macros, first);
}

qc_assembly_line qc_read_assembly_line(qc_assembly_reader *reader, const char *line) {
    qc_assembly_line result = {0};
    bool is_heading = strstr(line, "\tfile format ") || qc_starts_with(line, "Disassembly of section");
    reader->is_listing |= is_heading;
    if (is_heading || (reader->is_listing && !isblank((unsigned char)*line)) || is_hash_comment(line))
        return result;
    const char *code = without_comments(reader, line, false);
    result.takes_comment = !reader->in_comment && !qc_ends_with(line, "\\");
    size_t start = after_labels(code);
    if (is_no_instruction(reader, code + start))
        return result;
    const char *joint = strstr(code + start, "::");
    size_t end = joint ? (size_t)(joint - code) : strlen(code);
    QC_PUSH(reader->arena, &result.operations, read_operation(reader->arena, code, start, end));
    if (joint)
        QC_PUSH(reader->arena, &result.operations,
                read_operation(reader->arena, code, end + 2, strlen(code)));
    return result;
}

/* ---- Directives ---- */

static const char *directive_in_line(qc_assembly_reader *reader, const char *line, const char *name) {
    if (is_hash_comment(line))
        return NULL;
    char *code = without_comments(reader, line, true);
    code += after_labels(code);
    if (name_length(code) != strlen(name) || !qc_starts_with(code, name))
        return NULL;
    code += strlen(name);
    code += strspn(code, blanks);
    for (size_t length = strlen(code); length && strchr(blanks, code[length - 1]); length--)
        code[length - 1] = '\0';
    return code;
}

static qc_strings find_directives(qc_arena *arena, const char *text, const char *name, size_t most) {
    qc_strings values = {0};
    if (!strstr(text, name))
        return values;
    qc_assembly_reader reader = {.arena = qc_arena_new()};
    while (*text && values.count < most) {
        size_t length = strcspn(text, "\n");
        const char *value = directive_in_line(&reader, qc_substring(reader.arena, text, length), name);
        if (value)
            QC_PUSH(arena, &values, qc_string(arena, value));
        text += length + (text[length] == '\n');
    }
    qc_arena_free(reader.arena);
    return values;
}

qc_strings qc_assembly_directives(qc_arena *arena, const char *text, const char *name) {
    return find_directives(arena, text, name, SIZE_MAX);
}

const char *qc_assembly_directive(qc_arena *arena, const char *text, const char *name) {
    qc_strings values = find_directives(arena, text, name, 1);
    return values.count ? values.items[0] : NULL;
}

qc_strings qc_assembly_target_id(qc_arena *arena, const char *text) {
    const char *stated = qc_assembly_directive(arena, text, ".amdgcn_target");
    const char *gpu = stated ? strstr(stated, "gfx") : NULL;
    return qc_split(arena, gpu ? gpu : stated ? stated : "", ":\" \t");
}

const char *qc_assembly_target(qc_arena *arena, const char *text) {
    qc_strings parts = qc_assembly_target_id(arena, text);
    return parts.count ? parts.items[0] : NULL;
}
