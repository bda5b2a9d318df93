/* The library is a folder of NAME.isa files and has no index, so two runs at once cannot harm it. */
#include "isa/library.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/file.h"

enum { LONGEST_NAME = 64 };

static const char *folder(qc_arena *arena, const char *part, const char *xdg_variable,
                          const char *xdg_default) {
    const char *own = getenv("QCODE_HOME"), *xdg = getenv(xdg_variable), *home = getenv("HOME");
    if (own && *own)
        return qc_format(arena, "%s/%s", own, part);
    /* The XDG specification says to ignore a relative path. */
    if (xdg && *xdg == '/')
        return qc_format(arena, "%s/qcode", xdg);
    return home && *home ? qc_format(arena, "%s/%s/qcode", home, xdg_default) : NULL;
}

const char *qc_library_folder(qc_arena *arena) {
    return folder(arena, "isa", "XDG_DATA_HOME", ".local/share");
}

const char *qc_cache_folder(qc_arena *arena) {
    return folder(arena, "cache", "XDG_CACHE_HOME", ".cache");
}

static bool is_safe_name(const char *name) {
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("._-", *at))
            return false;
    return isalnum((unsigned char)*name) && strlen(name) <= LONGEST_NAME;
}

static const char *path_of(qc_arena *arena, const char *name) {
    const char *library = qc_library_folder(arena);
    return library ? qc_format(arena, "%s/%s.isa", library, qc_lower(arena, name)) : NULL;
}

const char *qc_library_find(qc_arena *arena, const char *name) {
    const char *path = is_safe_name(name) ? path_of(arena, name) : NULL;
    return path && access(path, F_OK) == 0 ? path : NULL;
}

qc_strings qc_library_names(qc_arena *arena) {
    qc_strings names = {0};
    const char *library = qc_library_folder(arena);
    struct dirent **files = NULL;
    int count = library ? scandir(library, &files, NULL, NULL) : 0;
    for (int i = 0; i < count; i++) {
        const char *file = files[i]->d_name;
        const char *name = qc_ends_with(file, ".isa") ? qc_substring(arena, file, strlen(file) - 4) : "";
        if (qc_equal(name, qc_lower(arena, name)) && qc_library_find(arena, name)) {
            QC_PUSH(arena, &names, name);
            for (size_t at = names.count - 1; at && strcmp(names.items[at - 1], name) > 0; at--) {
                names.items[at] = names.items[at - 1];
                names.items[at - 1] = name;
            }
        }
        free(files[i]);
    }
    free(files);
    return names;
}

bool qc_library_check_name(const char *name, qc_diagnostics *diagnostics) {
    if (!is_safe_name(name))
        return qc_error(diagnostics,
                        "'%s' cannot name an ISA: use up to %d letters, digits, '.', '_' and '-', starting "
                        "with a letter or digit",
                        name, LONGEST_NAME);
    return strncasecmp(name, "core-", 5) != 0 ||
           qc_error(diagnostics,
                    "'%s' cannot name an ISA: names that start with 'core-' are the built-in models'", name);
}

const char *qc_library_store(qc_arena *arena, const qc_manual *manual, qc_diagnostics *diagnostics) {
    if (!qc_library_check_name(manual->name, diagnostics))
        return NULL;
    const char *path = path_of(arena, manual->name);
    if (!path) {
        qc_error(diagnostics, "there is nowhere to keep imported ISAs: set QCODE_HOME or HOME");
        return NULL;
    }
    qc_text text = {.arena = arena};
    qc_manual_write(manual, &text);
    bool stored = qc_make_folder(qc_library_folder(arena), diagnostics) &&
                  qc_write_file(path, text.bytes, text.length, diagnostics);
    return stored ? path : NULL;
}
