/* Finds the pages in a folder, and makes a manual of their entries. */
#include "import/pages.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/guard.h"
#include "base/map.h"

bool qc_holds_pages(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static void close_listing(void *listing) {
    closedir(listing);
}

static int by_path(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Hidden files, such as those that macOS puts beside each page, are no pages. */
static bool list_pages(qc_arena *arena, const char *folder, qc_strings *paths, qc_diagnostics *diagnostics) {
    DIR *listing = opendir(folder);
    if (!listing)
        return qc_error_in(diagnostics, folder, 0, "cannot read: %s", strerror(errno));
    qc_cleanup cleanup;
    qc_cleanup_start(&cleanup, close_listing, listing);
    for (const struct dirent *file; paths->count <= QC_MOST_PAGES && (file = readdir(listing));)
        if (file->d_name[0] != '.' && qc_ends_with(qc_lower_case(arena, file->d_name), ".md"))
            QC_PUSH(arena, paths, qc_format(arena, "%s/%s", folder, file->d_name));
    qc_cleanup_end(&cleanup);
    if (paths->count > QC_MOST_PAGES)
        return qc_error_in(diagnostics, folder, 0, "the folder is over the limit of %d pages", QC_MOST_PAGES);
    if (paths->count == 0)
        return qc_error_in(diagnostics, folder, 0,
                           "this is a folder with no Markdown pages: give a manual's file, or the folder "
                           "documentation/visa of Intel's graphics compiler");
    qsort(paths->items, paths->count, sizeof *paths->items, by_path);
    return true;
}

/* `seen` leads from each name to its page. The page's hash is added to `hashes`. */
static void add_page(qc_arena *arena, const char *path, const char *encoding, qc_manual *manual, qc_map *seen,
                     qc_text *hashes, qc_diagnostics *diagnostics) {
    size_t size = 0;
    const char *bytes = qc_read_large_file(arena, path, QC_LONGEST_PAGE, &size, diagnostics);
    const char *text = bytes ? qc_encoded_to_text(arena, bytes, size, encoding, path, diagnostics) : NULL;
    qc_entry entry;
    if (!text || !qc_read_page(arena, path, text, &entry, diagnostics))
        return;
    const char *earlier = qc_map_get(seen, entry.name);
    if (earlier)
        qc_error_in(diagnostics, path, 0, "%s is also described by %s", entry.name, earlier);
    qc_map_put(seen, entry.name, path);
    QC_PUSH(arena, &manual->entries, entry);
    qc_text_add(hashes, qc_sha256(arena, text, strlen(text)));
}

qc_manual *qc_import_pages(qc_arena *arena, const char *folder, const char *encoding,
                           qc_diagnostics *diagnostics) {
    const char *inner = qc_format(arena, "%s%sinstructions", folder, qc_ends_with(folder, "/") ? "" : "/");
    qc_strings paths = {0};
    if (!list_pages(arena, qc_holds_pages(inner) ? inner : folder, &paths, diagnostics))
        return NULL;
    qc_manual *manual = QC_NEW(arena, qc_manual);
    *manual = (qc_manual){
        .name = "visa", .like = "visa", .title = "Intel vISA", .date = "", .dialect = QC_DIALECT_C};
    qc_map seen = {.arena = arena};
    qc_text hashes = {.arena = arena};
    size_t errors = diagnostics->errors;
    for (size_t i = 0; i < paths.count; i++)
        add_page(arena, paths.items[i], encoding, manual, &seen, &hashes, diagnostics);
    manual->sha256 = qc_sha256(arena, qc_text_string(&hashes), hashes.length);
    return diagnostics->errors == errors ? manual : NULL;
}
