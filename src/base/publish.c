/* A rename replaces only one name, so for a moment all the names are made to depend on one:
 *
 *   1. .qcode-build/old has hard links to the old files, and the symbolic link .qcode-build/now leads there.
 *   2. Each file is replaced by a symbolic link to .qcode-build/now/NAME, which gives the same contents.
 *   3. One rename makes `now` lead to .qcode-build/new.
 *   4. Each link is replaced by the file that it leads to.
 *
 * Step 4 is right at any point, so it is also how the next publication recovers from a kill. */
#include "base/publish.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/guard.h"

#define WORK ".qcode-build"

static const char *path_of(const qc_publication *self, const char *prefix, const char *name) {
    return qc_format(self->arena, "%s/%s%s", self->folder, prefix, name);
}

static const char *link_target(const qc_publication *self, const char *name) {
    return qc_format(self->arena, WORK "/now/%s", name);
}

static bool cannot_write(const char *path, qc_diagnostics *diagnostics) {
    return qc_error_in(diagnostics, path, 0, "cannot write: %s", strerror(errno));
}

/* ---- Step 4 ---- */

static bool is_our_link(const qc_publication *self, const char *name) {
    char target[PATH_MAX] = "";
    return readlink(path_of(self, "", name), target, sizeof target - 1) > 0 &&
           qc_equal(target, link_target(self, name));
}

/* A link that leads nowhere stands for a file that the old set did not have. */
static bool replace_link(const qc_publication *self, const char *name) {
    const char *path = path_of(self, "", name);
    return rename(path_of(self, WORK "/now/", name), path) == 0 || (errno == ENOENT && unlink(path) == 0);
}

static void close_listing(void *listing) {
    closedir(listing);
}

static bool replace_links(const qc_publication *self, qc_diagnostics *diagnostics) {
    DIR *listing = opendir(self->folder);
    if (!listing)
        return cannot_write(self->folder, diagnostics);
    qc_cleanup cleanup;
    qc_cleanup_start(&cleanup, close_listing, listing);
    bool good = true;
    for (const struct dirent *entry; good && (entry = readdir(listing));)
        if (is_our_link(self, entry->d_name) && !replace_link(self, entry->d_name))
            good = cannot_write(path_of(self, "", entry->d_name), diagnostics);
    qc_cleanup_end(&cleanup);
    return good;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

/* The work folder stays for as long as a link leads into it. */
static bool clear_up(const qc_publication *self, qc_diagnostics *diagnostics) {
    if (!replace_links(self, diagnostics))
        return false;
    nftw(path_of(self, WORK, ""), remove_entry, 2, FTW_DEPTH | FTW_PHYS);
    return true;
}

/* ---- Steps 1 to 3 ---- */

/* Makes every link that is needed, inside the work folder. */
static bool prepare_links(const qc_publication *self, const qc_strings *names) {
    if (mkdir(path_of(self, WORK "/old", ""), 0777) != 0 ||
        symlink("old", path_of(self, WORK "/now", "")) != 0 ||
        symlink("new", path_of(self, WORK "/next", "")) != 0)
        return false;
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        const char *old = path_of(self, WORK "/old/", name);
        if (linkat(AT_FDCWD, path_of(self, "", name), AT_FDCWD, old, AT_SYMLINK_FOLLOW) != 0 &&
            errno != ENOENT) {
            /* The file may be another user's, or a link to another file system. */
            size_t size = 0;
            qc_diagnostics ignored = {.arena = self->arena};
            const char *bytes = qc_read_file(self->arena, path_of(self, "", name), &size, &ignored);
            if (!bytes || !qc_write_remakable_file(old, bytes, size, &ignored))
                return false;
        }
        if (symlink(link_target(self, name), path_of(self, WORK "/link-", name)) != 0)
            return false;
    }
    return true;
}

static bool move_all(const qc_publication *self, const char *prefix, const qc_strings *names,
                     qc_diagnostics *diagnostics) {
    for (size_t i = 0; i < names->count; i++) {
        const char *path = path_of(self, "", names->items[i]);
        if (rename(path_of(self, prefix, names->items[i]), path) != 0)
            return cannot_write(path, diagnostics);
    }
    return true;
}

static bool switch_through_links(const qc_publication *self, const qc_strings *names,
                                 qc_diagnostics *diagnostics) {
    bool switched = move_all(self, WORK "/link-", names, diagnostics);
    if (switched && rename(path_of(self, WORK "/next", ""), path_of(self, WORK "/now", "")) != 0)
        switched = cannot_write(self->folder, diagnostics);
    return replace_links(self, diagnostics) && switched;
}

static bool may_replace(const char *path, qc_diagnostics *diagnostics) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return qc_error_in(diagnostics, path, 0, "cannot write: it is not a regular file");
    return qc_may_write(path, diagnostics);
}

bool qc_publish(const qc_publication *publication, const qc_strings *names, qc_diagnostics *diagnostics) {
    for (size_t i = 0; i < names->count; i++)
        if (!may_replace(path_of(publication, "", names->items[i]), diagnostics))
            return false;
    bool has_links = prepare_links(publication, names);
    if (!has_links && errno != EPERM && errno != EOPNOTSUPP)
        return cannot_write(publication->folder, diagnostics);
    /* Ctrl-C and the like wait until the files are plain ones again. On a file system without symbolic
     * links, such as FAT, that is all that can be done. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool good = has_links ? switch_through_links(publication, names, diagnostics)
                          : move_all(publication, WORK "/new/", names, diagnostics);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return good;
}

/* ---- Taking turns ---- */

static void unlock(const qc_publication *self) {
    unlink(path_of(self, WORK ".lock", ""));
    close(self->lock);
}

bool qc_publication_open(qc_arena *arena, const char *folder, qc_publication *publication,
                         qc_diagnostics *diagnostics) {
    const char *staging = qc_format(arena, "%s%s/" WORK "/new", *folder == '/' ? "" : "./", folder);
    *publication = (qc_publication){.arena = arena, .folder = folder, .staging = staging};
    if (!qc_make_folder(folder, diagnostics))
        return false;
    publication->lock = qc_claim_file(path_of(publication, WORK ".lock", ""));
    if (publication->lock < 0)
        return qc_error_in(diagnostics, folder, 0, "cannot write in the folder: %s", strerror(errno));
    if (clear_up(publication, diagnostics) && qc_make_folder(staging, diagnostics))
        return true;
    unlock(publication);
    return false;
}

void qc_publication_close(const qc_publication *publication) {
    qc_diagnostics ignored = {.arena = publication->arena};
    clear_up(publication, &ignored);
    unlock(publication);
}
