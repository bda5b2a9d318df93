/* The library is a folder of NAME.isa files and has no index, so two runs at once cannot harm it. */
#include "isa/library.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/file.h"
#include "base/guard.h"
#include "base/map.h"

enum { LONGEST_NAME = 64 };

static bool is_safe_name(const char *name) {
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("._-", *at))
            return false;
    return isalnum((unsigned char)*name) && strlen(name) <= LONGEST_NAME;
}

static const char *path_of(qc_arena *arena, const char *name) {
    const char *library = qc_library_folder(arena);
    return library ? qc_format(arena, "%s/%s.isa", library, qc_lower_case(arena, name)) : NULL;
}

const char *qc_library_find(qc_arena *arena, const char *name) {
    const char *path = is_safe_name(name) ? path_of(arena, name) : NULL;
    return path && access(path, F_OK) == 0 ? path : NULL;
}

static void close_listing(void *listing) {
    closedir(listing);
}

qc_strings qc_library_names(qc_arena *arena) {
    qc_strings names = {0};
    const char *library = qc_library_folder(arena);
    DIR *listing = library ? opendir(library) : NULL;
    if (!listing)
        return names;
    qc_cleanup cleanup;
    qc_cleanup_start(&cleanup, close_listing, listing);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *file = entry->d_name;
        const char *name = qc_ends_with(file, ".isa") ? qc_substring(arena, file, strlen(file) - 4) : "";
        if (qc_equal(name, qc_lower_case(arena, name)) && qc_library_find(arena, name)) {
            QC_PUSH(arena, &names, name);
            for (size_t at = names.count - 1; at && strcmp(names.items[at - 1], name) > 0; at--) {
                names.items[at] = names.items[at - 1];
                names.items[at - 1] = name;
            }
        }
    }
    qc_cleanup_end(&cleanup);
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

/* A chapter by itself has no title and no date. */
static bool agrees(const char *old, const char *new) {
    return !*old || qc_equal(old, new);
}

/* What of an old import a new one lacks, or NULL. */
static const char *loss(qc_arena *arena, const qc_manual *old, const qc_manual *new) {
    if (*old->sha256 && qc_equal(old->sha256, new->sha256))
        return NULL;
    if (!*old->sha256)
        return "an ISA file that was not imported";
    qc_map names = {.arena = arena};
    for (size_t i = 0; i < new->entries.count; i++)
        qc_map_put(&names, new->entries.items[i].name, new);
    for (size_t i = 0; i < old->entries.count; i++)
        if (!qc_map_get(&names, old->entries.items[i].name))
            return qc_format(arena, "a manual with instructions that this one lacks, such as %s",
                             old->entries.items[i].name);
    if (old->encodings.count > new->encodings.count)
        return "a manual with encodings that this one lacks";
    if (!agrees(old->title, new->title) || !agrees(old->date, new->date))
        return qc_format(arena, "another manual (%s, %s)", old->title, *old->date ? old->date : "no date");
    return NULL;
}

bool qc_library_check_replacement(qc_arena *arena, const qc_manual *manual, qc_diagnostics *diagnostics) {
    const char *path = qc_library_find(arena, manual->name);
    if (!path)
        return true;
    qc_diagnostics ignored = {.arena = arena};
    const char *text = qc_read_text(arena, path, &ignored);
    const qc_manual *old = text ? qc_manual_read(arena, path, text, &ignored) : NULL;
    const char *lost = old ? loss(arena, old, manual) : "a file that qcode cannot read";
    return !lost ||
           qc_error_in(diagnostics, path, 0,
                       "%s is already %s. Give --replace to lose it, or import under another name with "
                       "--isa",
                       manual->name, lost);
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
