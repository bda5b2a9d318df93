/* A file carries its own proof of ownership, so there is no list to lose, and a run that was interrupted
 * leaves nothing that the next one would refuse. */
#include "report/html/folder.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"

enum { DEEPEST_FILE = 3 };

static const char *sealed(qc_arena *arena, const char *path, const char *text) {
    const char *both = qc_format(arena, "%s\n%s", path, text);
    return qc_format(arena,
                     qc_ends_with(path, ".html") ? "%s<!-- qcode site %s -->\n" : "%s/* qcode site %s */\n",
                     text, qc_sha256(arena, both, strlen(both)));
}

static bool is_own(const char *folder, const char *path) {
    qc_arena *arena = qc_arena_new();
    qc_diagnostics ignored = {.arena = arena};
    size_t size = 0, seal = strlen(sealed(arena, path, ""));
    const char *text = qc_read_file(arena, qc_format(arena, "%s/%s", folder, path), &size, &ignored);
    bool own = text && size >= seal && strlen(text) == size &&
               qc_equal(text, sealed(arena, path, qc_substring(arena, text, size - seal)));
    qc_arena_free(arena);
    return own;
}

bool qc_site_may_write(const char *folder, const char *path, qc_diagnostics *diagnostics) {
    for (size_t length = strcspn(path, "/");; length += 1 + strcspn(path + length + 1, "/")) {
        const char *whole = qc_format(diagnostics->arena, "%s/%.*s", folder, (int)length, path);
        struct stat status;
        if (lstat(whole, &status) != 0)
            return errno == ENOENT || qc_error_in(diagnostics, whole, 0, "cannot write: %s", strerror(errno));
        if (path[length] ? !S_ISDIR(status.st_mode) : !S_ISREG(status.st_mode) || !is_own(folder, path))
            return qc_error_in(
                diagnostics, whole, 0,
                "the site needs this name, but qcode did not make what is there, or it has been "
                "changed; move it, or choose another folder");
        if (!path[length])
            return true;
    }
}

static bool put(qc_arena *arena, const char *path, const char *text, qc_diagnostics *diagnostics) {
    return qc_make_folder(qc_substring(arena, path, (size_t)(strrchr(path, '/') - path)), diagnostics) &&
           qc_write_remakable_file(path, text, strlen(text), diagnostics);
}

static bool remove_stale(const char *folder, const qc_map *wanted, qc_diagnostics *diagnostics) {
    char *top = qc_format(diagnostics->arena, "%s/.", folder);
    FTS *walk = fts_open((char *[]){top, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    bool ok = walk || qc_error_in(diagnostics, folder, 0, "cannot list: %s", strerror(errno));
    for (FTSENT *entry; ok && (entry = fts_read(walk));) {
        const char *path = entry->fts_level ? entry->fts_path + strlen(top) + 1 : "";
        if (entry->fts_info == FTS_D && entry->fts_level >= DEEPEST_FILE)
            fts_set(walk, entry, FTS_SKIP);
        if (entry->fts_info == FTS_F && qc_ends_with(path, ".html") && !qc_map_get(wanted, path) &&
            is_own(folder, path) && unlink(entry->fts_path) != 0)
            ok = qc_error_in(diagnostics, entry->fts_path, 0, "cannot remove: %s", strerror(errno));
    }
    if (walk)
        fts_close(walk);
    return ok;
}

bool qc_site_write(const char *folder, const qc_site_files *files, qc_diagnostics *diagnostics) {
    qc_map wanted = {.arena = diagnostics->arena};
    bool ok = true;
    for (size_t i = 0; ok && i < files->count; i++) {
        ok = qc_site_may_write(folder, files->items[i].path, diagnostics);
        qc_map_put(&wanted, files->items[i].path, &files->items[i]);
    }
    for (size_t i = 0; ok && i < files->count; i++) {
        qc_arena *scratch = qc_arena_new();
        const qc_site_file *file = &files->items[i];
        ok = put(scratch, qc_format(scratch, "%s/%s", folder, file->path),
                 sealed(scratch, file->path, file->text), diagnostics);
        qc_arena_free(scratch);
    }
    return ok && remove_stale(folder, &wanted, diagnostics);
}
