#include "asm/includes.h"

#include <string.h>
#include <sys/stat.h>

#include "asm/text.h"
#include "base/file.h"
#include "base/map.h"

/* Reading a pipe here would take its text away from the assembler. */
static const char *text_of(qc_arena *arena, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    return qc_read_text(arena, path, &(qc_diagnostics){.arena = arena});
}

static void add_files(qc_map *seen, const char *text, const char *directive, qc_included_files *files) {
    qc_arena *arena = seen->arena;
    qc_strings uses = qc_assembly_directives(arena, text, directive);
    for (size_t i = 0; i < uses.count; i++) {
        const char *quoted = uses.items[i];
        if (*quoted != '"' || qc_map_get(seen, quoted))
            continue;
        qc_map_put(seen, quoted, quoted);
        qc_included_file file = {qc_substring(arena, quoted + 1, strcspn(quoted + 1, "\"")), NULL};
        if (qc_equal(directive, ".include"))
            file.text = text_of(arena, file.path);
        QC_PUSH(arena, files, file);
    }
}

qc_included_files qc_assembly_includes(qc_arena *arena, const char *text) {
    qc_included_files files = {0};
    qc_map texts = {.arena = arena}, data = {.arena = arena};
    add_files(&texts, text, ".include", &files);
    add_files(&data, text, ".incbin", &files);
    for (size_t i = 0; i < files.count; i++) {
        const char *included = files.items[i].text;
        if (!included)
            continue;
        add_files(&texts, included, ".include", &files);
        add_files(&data, included, ".incbin", &files);
    }
    return files;
}
