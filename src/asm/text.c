/* A line loses its comments and labels, and is then cut at "::", at commas and at spaces, outside brackets.
 */
#include "asm/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "base/embedded.h"

static const char blanks[] = " \t\r";

static size_t name_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr("_.$", text[length])))
        length++;
    return length;
}

/* A copy of the line with spaces for its comments and strings, so that offsets stay true. */
static char *without_comments(qc_assembly_reader *reader, const char *line) {
    char *code = qc_string(reader->arena, line);
    bool quoted = false;
    for (char *at = code; *at; at++) {
        if (!quoted && qc_starts_with(at, reader->in_comment ? "*/" : "/*")) {
            reader->in_comment = !reader->in_comment;
            *at++ = ' ';
        } else if (quoted && *at == '\\' && at[1]) {
            *at++ = ' ';
        } else if (!reader->in_comment && *at == '"') {
            quoted = !quoted;
        } else if (!reader->in_comment && !quoted) {
            if (*at != ';' && !qc_starts_with(at, "//"))
                continue;
            *at = '\0';
            break;
        }
        *at = ' ';
    }
    return code;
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
    if (is_heading || (reader->is_listing && !isblank((unsigned char)*line)) ||
        line[strspn(line, blanks)] == '#')
        return result;
    const char *code = without_comments(reader, line);
    result.takes_comment = !reader->in_comment && !qc_ends_with(line, "\\");
    size_t start = strspn(code, blanks);
    for (size_t length; code[start + (length = name_length(code + start))] == ':';)
        start += length + 1 + strspn(code + start + length + 1, blanks);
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

const char *qc_assembly_target(qc_arena *arena, const char *text) {
    const char *directive = strstr(text, ".amdgcn_target");
    const char *name = directive ? memmem(directive, strcspn(directive, "\n"), "gfx", 3) : NULL;
    return name ? qc_substring(arena, name, strcspn(name, ":\" \t\r\n")) : NULL;
}

qc_syntax qc_syntax_new(qc_arena *arena) {
    qc_syntax syntax = {0};
    qc_strings lines = qc_split(arena, qc_embedded_text("assembly.txt"), "\n");
    for (size_t i = 0; i < lines.count; i++)
        if (*lines.items[i] != '#')
            QC_PUSH(arena, &syntax, qc_split(arena, lines.items[i], blanks));
    return syntax;
}

qc_strings qc_syntax_rule(const qc_syntax *syntax, const char *kind, const qc_subject *subject) {
    enum { HEAD = 4 };
    const char *const facts[HEAD] = {kind, subject->isa->manual->like, subject->format, subject->name};
    for (size_t i = 0; i < syntax->count; i++) {
        const qc_strings *words = &syntax->items[i];
        size_t fitting = 0;
        while (fitting < HEAD && words->count >= HEAD &&
               fnmatch(words->items[fitting], facts[fitting], FNM_EXTMATCH) == 0)
            fitting++;
        if (fitting == HEAD)
            return (qc_strings){words->items + HEAD, words->count - HEAD, words->count - HEAD};
    }
    return (qc_strings){0};
}

const char *qc_bare_mnemonic(qc_arena *arena, const char *mnemonic) {
    static const char *const suffixes[] = {"_DPP", "_SDWA", "_E32", "_E64"};
    char *name = qc_upper_case(arena, mnemonic);
    for (size_t i = 0; i < QC_COUNT(suffixes); i++)
        if (qc_ends_with(name, suffixes[i]))
            name[strlen(name) - strlen(suffixes[i])] = '\0';
    return name;
}

/* @instruction NAME FORMAT OPCODE, whose reason stands for a description. */
static const qc_entry *added_entry(qc_arena *arena, const qc_isa *isa, const char *name) {
    for (size_t i = isa->sections.count; i-- > 0;) {
        const qc_section *section = isa->sections.items[i];
        const qc_strings *words = &section->directives.items[0].words;
        if (!qc_equal(section->kind, "instruction") || words->count != 3 || !qc_equal(words->items[0], name))
            continue;
        const char *reason = qc_section_value(arena, section, "reason");
        qc_entry entry = {.name = words->items[0],
                          .format = words->items[1],
                          .section = "",
                          .description = reason ? reason : "",
                          .notes = ""};
        QC_PUSH(arena, &entry.blocks, (qc_block){QC_BLOCK_CODE, section->source});
        return qc_copy(arena, &entry, sizeof entry);
    }
    return NULL;
}

const qc_subject *qc_mnemonic_subject(qc_arena *arena, const qc_syntax *syntax, const qc_isa *isa,
                                      const char *mnemonic) {
    const char *name = qc_bare_mnemonic(arena, mnemonic), *whole = qc_upper_case(arena, mnemonic);
    const char *encoding = !qc_equal(name, whole) && !strstr(whole + strlen(name), "_E64") ? "_E32" : "";
    const qc_entry *entry = qc_isa_find(isa, qc_format(arena, "%s%s", name, encoding));
    for (size_t i = 0; !entry && i < syntax->count; i++) {
        const qc_strings *words = &syntax->items[i];
        if (words->count < 3 || !qc_equal(words->items[0], "same") || !qc_contains(words, name))
            continue;
        for (size_t j = 1; !entry && j < words->count; j++)
            entry = qc_isa_find(isa, qc_format(arena, "%s%s", words->items[j], encoding));
    }
    const qc_entry *added = entry ? NULL : added_entry(arena, isa, name);
    qc_subject *subject = entry || added ? qc_subject_of(arena, isa, entry ? entry : added) : NULL;
    /* A correction whose pattern happens to cover an added instruction was not written for it. */
    if (added)
        subject->stale = NULL;
    return subject;
}
