#include "isa/corpus.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <strings.h>

#include "base/embedded.h"
#include "base/file.h"
#include "base/guard.h"
#include "isa/pattern.h"

enum { MOST_SECTIONS = 10000 };

#define KIND_ROW(name, text, has_code, keys) {text, has_code, keys},
static const struct {
    const char *name;
    bool has_code;
    const char *keys;
} kinds[] = {QC_SECTION_KINDS(KIND_ROW)};

bool qc_is_directive(const char *line) {
    return line[0] == '@' && line[1] != '(';
}

bool qc_starts_section(const char *directive, qc_section_kind *kind) {
    size_t length = strcspn(directive + 1, " \t\n");
    for (qc_section_kind at = 0; at < QC_COUNT(kinds); at++)
        if (kinds[at].name[0] == (directive[1] | 0x20) && strlen(kinds[at].name) == length &&
            strncasecmp(kinds[at].name, directive + 1, length) == 0) {
            *kind = at;
            return true;
        }
    return false;
}

bool qc_section_has_code(qc_section_kind kind) {
    return kinds[kind].has_code;
}

static bool takes_key(qc_section_kind kind, const char *key) {
    const char *keys = kinds[kind].keys;
    size_t length = strlen(key);
    for (const char *at = keys; length && (at = strstr(at + 1, key));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static bool takes_patterns(const char *key) {
    static const char *const keys[] = {"isa",      "format", "op",  "except",
                                       "replaces", "open",   "has", "measured"};
    for (size_t i = 0; i < QC_COUNT(keys); i++)
        if (qc_equal(key, keys[i]))
            return true;
    return false;
}

/* No name has a comment, a comma or a no-break space in it, so a pattern with one would silently miss. */
static qc_strings split_patterns(qc_arena *arena, const char *value) {
    const char *comment = strstr(value, "//");
    return qc_split(arena, comment ? qc_substring(arena, value, (size_t)(comment - value)) : value,
                    " \t,\u00a0");
}

static qc_directive read_directive(qc_arena *arena, const char *text, size_t length, unsigned line) {
    size_t key_length = strcspn(text + 1, " \t\n"), start = 1 + key_length;
    start += strspn(text + start, " \t");
    while (length > start && (text[length - 1] == ' ' || text[length - 1] == '\t'))
        length--;
    const char *value = qc_substring(arena, text + start, length - start);
    const char *key = qc_lower_case(arena, qc_substring(arena, text + 1, key_length));
    return (qc_directive){
        key, value, takes_patterns(key) ? split_patterns(arena, value) : qc_split(arena, value, " \t"), line};
}

static bool check_patterns(const qc_directive *directive, const char *path, qc_diagnostics *diagnostics) {
    bool is_patterns = takes_patterns(directive->key);
    for (size_t i = 0; is_patterns && i < directive->words.count; i++)
        if (!qc_is_quick_pattern(directive->words.items[i]))
            return qc_error_in(diagnostics, path, directive->line,
                               "the pattern '%.40s' is past the limit of %d characters and %d ways to match, "
                               "or repeats a group: write it as several simpler ones",
                               directive->words.items[i], QC_LONGEST_PATTERN, QC_MOST_WAYS_TO_MATCH);
    return true;
}

static bool is_remark(const char *line) {
    line += strspn(line, " \t");
    return *line == '\n' || *line == '\0' || qc_starts_with(line, "//");
}

static void add_directive(qc_arena *arena, qc_section *section, qc_directive directive) {
    QC_PUSH(arena, &section->directives, directive);
    qc_strings *patterns = qc_equal(directive.key, "format")   ? &section->formats
                           : qc_equal(directive.key, "op")     ? &section->ops
                           : qc_equal(directive.key, "except") ? &section->exceptions
                                                               : NULL;
    for (size_t i = 0; patterns && i < directive.words.count; i++)
        QC_PUSH(arena, patterns, directive.words.items[i]);
    while (section->op_pairs.count < section->ops.count)
        QC_PUSH(arena, &section->op_pairs, qc_pairs_in_pattern(section->ops.items[section->op_pairs.count]));
}

static void close_section(qc_arena *arena, qc_section *section, const char *end) {
    if (section)
        section->source.text =
            qc_substring(arena, section->source.text, (size_t)(end - section->source.text));
}

bool qc_corpus_read(qc_arena *arena, const char *path, const char *text, qc_sections *sections,
                    qc_diagnostics *diagnostics) {
    qc_section *section = NULL;
    bool in_heading = false;
    for (unsigned line = 1; *text; line++) {
        size_t length = strcspn(text, "\n");
        const char *next = text + length + (text[length] != '\0');
        if (qc_is_directive(text)) {
            qc_section_kind kind;
            qc_directive directive = read_directive(arena, text, length, line);
            if (!check_patterns(&directive, path, diagnostics))
                return false;
            if (qc_starts_section(text, &kind)) {
                if (sections->count == MOST_SECTIONS)
                    return qc_error_in(diagnostics, path, line,
                                       "the corpus has more than the limit of %d sections", MOST_SECTIONS);
                close_section(arena, section, text);
                section = QC_NEW(arena, qc_section);
                section->kind = kind;
                QC_PUSH(arena, sections, section);
            } else if (!in_heading) {
                return qc_error_in(diagnostics, path, line,
                                   "@%s does not start a section: put @define or "
                                   "@correction above it",
                                   directive.key);
            } else if (!takes_key(section->kind, directive.key)) {
                return qc_error_in(diagnostics, path, line, "a @%s section has no @%s; it takes:%s",
                                   kinds[section->kind].name, directive.key, kinds[section->kind].keys);
            }
            add_directive(arena, section, directive);
            section->source = (qc_source){path, next, line + 1, 0};
            in_heading = true;
        } else if (!is_remark(text)) {
            if (!section)
                return qc_error_in(diagnostics, path, line,
                                   "this line is in no section: put @define above it");
            in_heading = false;
        }
        text = next;
    }
    close_section(arena, section, text);
    return true;
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void close_walk(void *walk) {
    fts_close(walk);
}

static bool load_folder(qc_arena *arena, const char *folder, qc_sections *sections,
                        qc_diagnostics *diagnostics) {
    char *roots[] = {qc_string(arena, folder), NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!walk)
        return qc_error_in(diagnostics, folder, 0, "cannot read: %s", strerror(errno));
    qc_cleanup cleanup;
    qc_cleanup_start(&cleanup, close_walk, walk);
    bool ok = true, found = false;
    for (const FTSENT *file; ok && (file = fts_read(walk));) {
        const char *path = qc_string(arena, file->fts_path);
        if (file->fts_info == FTS_NS || file->fts_info == FTS_DNR || file->fts_info == FTS_ERR) {
            ok = qc_error_in(diagnostics, path, 0, "cannot read: %s", strerror(file->fts_errno));
        } else if (file->fts_info == FTS_F && qc_ends_with(qc_lower_case(arena, path), ".qc")) {
            const char *text = qc_read_text(arena, path, diagnostics);
            ok = text && qc_corpus_read(arena, path, text, sections, diagnostics);
            found = true;
        }
    }
    qc_cleanup_end(&cleanup);
    return ok && (found || qc_error_in(diagnostics, folder, 0, "the corpus folder holds no .qc file"));
}

static bool load_built_in(qc_arena *arena, bool of_models, qc_sections *sections,
                          qc_diagnostics *diagnostics) {
    for (size_t i = 0; i < qc_embedded_file_count; i++) {
        const qc_embedded_file *file = &qc_embedded_files[i];
        if (qc_ends_with(file->path, ".qc") && qc_starts_with(file->path, "models/") == of_models &&
            !qc_corpus_read(arena, qc_format(arena, "corpus/%s", file->path), file->text, sections,
                            diagnostics))
            return false;
    }
    return true;
}

bool qc_corpus_load_models(qc_arena *arena, qc_sections *sections, qc_diagnostics *diagnostics) {
    return load_built_in(arena, true, sections, diagnostics);
}

bool qc_corpus_load(qc_arena *arena, const char *folder, qc_sections *sections, qc_diagnostics *diagnostics) {
    if (!load_built_in(arena, false, sections, diagnostics))
        return false;
    size_t built_in = sections->count;
    if (folder && !load_folder(arena, folder, sections, diagnostics))
        return false;
    for (size_t i = built_in; i < sections->count; i++)
        ((qc_section *)sections->items[i])->from_user = true;
    return true;
}

const char *qc_section_value(qc_arena *arena, const qc_section *section, const char *key) {
    qc_text joined = {.arena = arena};
    const char *first = NULL;
    for (size_t i = 0; i < section->directives.count; i++) {
        const qc_directive *directive = &section->directives.items[i];
        if (!qc_equal(directive->key, key))
            continue;
        if (first)
            qc_text_format(&joined, "%s %s", joined.length ? "" : first, directive->value);
        else
            first = directive->value;
    }
    return joined.length ? qc_text_string(&joined) : first;
}

bool qc_section_has(const qc_section *section, const char *key) {
    for (size_t i = 0; i < section->directives.count; i++)
        if (qc_equal(section->directives.items[i].key, key))
            return true;
    return false;
}

bool qc_section_selects(const qc_section *section, const char *key, const char *name) {
    bool unrestricted = true;
    for (size_t i = 0; i < section->directives.count; i++) {
        const qc_directive *directive = &section->directives.items[i];
        if (directive->key[0] != key[0] || !qc_equal(directive->key, key))
            continue;
        unrestricted = false;
        if (qc_any_pattern_fits(&directive->words, name))
            return true;
    }
    return unrestricted;
}

bool qc_section_covers_without(const qc_section *section, const char *format, const char *op,
                               uint64_t absent) {
    bool named = section->ops.count == 0;
    for (size_t i = 0; i < section->ops.count && !named; i++)
        named = !(section->op_pairs.items[i] & absent) && qc_pattern_fits(section->ops.items[i], op);
    return named && (!section->formats.count || qc_any_pattern_fits(&section->formats, format)) &&
           !qc_any_pattern_fits(&section->exceptions, op);
}

bool qc_section_covers(const qc_section *section, const char *format, const char *op) {
    return qc_section_covers_without(section, format, op, 0);
}
