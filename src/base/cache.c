/* An entry is a file, named by a hash of its key and of the build's identity. It ends in a CRC, and its
 * modification time is that of its last use. There is no index, so processes need no lock between them. */
#include "base/cache.h"

#include <fcntl.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "base/guard.h"
#include "base/home.h"
#include "base/identity.h"
#include "base/number.h"

enum { DEFAULT_MEBIBYTES = 512, NAME_LENGTH = 64, BLOCK = 4096 };
enum { TRIMS = 128 }; /* in the time that it takes to write as many bytes as the limit */

/* ---- The limit on size ---- */

typedef struct {
    const char *path;
    uint64_t size; /* on the disk */
    struct timespec used;
} stored_entry;
typedef QC_LIST(stored_entry) stored_entries;

static uint64_t size_limit(void) {
    const char *text = getenv("QCODE_CACHE_MIB");
    uint64_t mebibytes = 0;
    if (!text || !qc_read_whole_number(text, 0, UINT32_MAX, &mebibytes))
        mebibytes = DEFAULT_MEBIBYTES;
    return mebibytes << 20;
}

/* An entry, or what a killed writer left of one. The folder also has files that are neither, such as
 * downloaded manuals. */
static bool is_entry(const FTSENT *file) {
    const char *name = file->fts_name;
    return file->fts_info == FTS_F && file->fts_level == 2 &&
           strspn(name, "0123456789abcdef") == NAME_LENGTH &&
           (!name[NAME_LENGTH] || qc_equal(name + NAME_LENGTH, ".qcode-tmp"));
}

static void close_walk(void *walk) {
    fts_close(walk);
}

static stored_entries list_entries(qc_arena *arena, const char *root) {
    stored_entries entries = {0};
    FTS *walk =
        fts_open((char *[]){qc_string(arena, root), NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    if (!walk)
        return entries;
    qc_cleanup cleanup;
    qc_cleanup_start(&cleanup, close_walk, walk);
    for (const FTSENT *file; (file = fts_read(walk));)
        if (is_entry(file))
            QC_PUSH(arena, &entries,
                    (stored_entry){qc_string(arena, file->fts_path),
                                   (uint64_t)file->fts_statp->st_blocks * 512, file->fts_statp->st_mtim});
    qc_cleanup_end(&cleanup);
    return entries;
}

static int latest_first(const void *left, const void *right) {
    struct timespec a = ((const stored_entry *)left)->used, b = ((const stored_entry *)right)->used;
    if (a.tv_sec != b.tv_sec)
        return a.tv_sec > b.tv_sec ? -1 : 1;
    return (a.tv_nsec < b.tv_nsec) - (a.tv_nsec > b.tv_nsec);
}

/* Keeps the entries that were used last, up to a size. */
static void trim(qc_arena *arena, const char *root, uint64_t size) {
    stored_entries entries = list_entries(arena, root);
    if (entries.count)
        qsort(entries.items, entries.count, sizeof *entries.items, latest_first);
    uint64_t total = 0;
    for (size_t i = 0; i < entries.count; i++) {
        total += entries.items[i].size;
        if (total > size)
            unlink(entries.items[i].path);
    }
}

/* Listing a large cache is slow, so a write trims it only by lot, with odds in proportion to the bytes
 * written. A trim leaves a quarter of the limit free. The odds that this fills before the next are e^-32. */
static bool is_due_for_trim(const char *name, uint32_t sum, size_t size, uint64_t limit) {
    uint64_t lot = strtoull(name + NAME_LENGTH - 16, NULL, 16) ^ sum;
    return lot % (limit / TRIMS) < size + BLOCK;
}

/* ---- Entries ---- */

static uint32_t checksum(const void *bytes, size_t size) {
    return (uint32_t)crc32_z(1, bytes, size);
}

const char *qc_cache_read_at(qc_arena *arena, qc_cache_place place, size_t *size) {
    if (!place.root)
        return NULL;
    const char *path = qc_format(arena, "%s/%s/%s", place.root, place.kind, place.name);
    qc_diagnostics ignored = {.arena = arena};
    char *bytes = qc_read_file(arena, path, size, &ignored);
    uint32_t stored;
    if (!bytes || *size < sizeof stored)
        return NULL;
    *size -= sizeof stored;
    memcpy(&stored, bytes + *size, sizeof stored);
    bytes[*size] = '\0';
    if (stored != checksum(bytes, *size))
        return NULL;
    utimensat(AT_FDCWD, path, NULL, 0);
    return bytes;
}

qc_cache_place qc_cache_place_of(qc_arena *arena, const char *kind, const char *key) {
    qc_cache_place cache = {.root = qc_cache_folder(arena), .limit = size_limit()};
    qc_text identity = {.arena = arena};
    if (cache.root)
        qc_add_identity(&identity);
    cache.identity = qc_sha256(arena, qc_text_string(&identity), identity.length);
    return qc_cache_place_beside(arena, cache, kind, key);
}

qc_cache_place qc_cache_place_beside(qc_arena *arena, qc_cache_place place, const char *kind,
                                     const char *key) {
    const char *whole_key = qc_format(arena, "%s%s", place.root ? place.identity : "", key);
    place.kind = kind;
    place.name = qc_sha256(arena, whole_key, strlen(whole_key));
    return place;
}

const char *qc_cache_read(qc_arena *arena, const char *kind, const char *key, size_t *size) {
    return qc_cache_read_at(arena, qc_cache_place_of(arena, kind, key), size);
}

static void write_entry(qc_arena *arena, qc_cache_place place, const void *bytes, size_t size) {
    const char *root = place.root, *name = place.name;
    uint64_t limit = place.limit;
    if (!root || size + BLOCK > limit / 4)
        return;
    const char *folder = qc_format(arena, "%s/%s", root, place.kind);
    qc_text entry = {.arena = arena};
    uint32_t sum = checksum(bytes, size);
    qc_text_add_bytes(&entry, bytes, size);
    qc_text_add_bytes(&entry, &sum, sizeof sum);
    if (is_due_for_trim(name, sum, entry.length, limit))
        trim(arena, root, limit / 4 * 3 - size - BLOCK);
    qc_diagnostics ignored = {.arena = arena};
    if (qc_make_folder(folder, &ignored))
        qc_write_file(qc_format(arena, "%s/%s", folder, name), entry.bytes, entry.length, &ignored);
}

void qc_cache_write_at(qc_cache_place place, const void *bytes, size_t size) {
    qc_arena *arena = qc_arena_new();
    write_entry(arena, place, bytes, size);
    qc_arena_free(arena);
}

void qc_cache_write(const char *kind, const char *key, const void *bytes, size_t size) {
    qc_arena *arena = qc_arena_new();
    write_entry(arena, qc_cache_place_of(arena, kind, key), bytes, size);
    qc_arena_free(arena);
}
