/* An entry's name is a hash of its key and of the build IDs of all loaded objects. It ends in a CRC. */
#include "isa/cache.h"

#include <link.h>
#include <string.h>
#include <zlib.h>

#include "base/file.h"
#include "isa/library.h"

const char *qc_isa_digest(qc_arena *arena, const qc_isa *isa) {
    qc_text all = {.arena = qc_arena_new()};
    if (isa->text)
        qc_text_add(&all, isa->text);
    else
        qc_manual_write(isa->manual, &all);
    qc_text_format(&all, "\n%s\n%s\n", isa->path, isa->corpus_folder ? isa->corpus_folder : "");
    for (size_t i = 0; i < isa->sections.count; i++) {
        const qc_section *section = isa->sections.items[i];
        for (size_t j = 0; section->from_user && j < section->directives.count; j++)
            qc_text_format(&all, "@%s %s\n", section->directives.items[j].key,
                           section->directives.items[j].value);
        qc_text_add(&all, section->from_user ? section->source.text : "");
    }
    const char *digest = qc_sha256(arena, all.bytes, all.length);
    qc_arena_free(all.arena);
    return digest;
}

/* The notes of an object hold its build ID. */
static int add_notes(struct dl_phdr_info *object, size_t size, void *text) {
    (void)size;
    for (unsigned i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_NOTE)
            qc_text_add_bytes(text, (const void *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr),
                              object->dlpi_phdr[i].p_memsz);
    return 0;
}

static const char *entry_name(qc_arena *arena, const char *key) {
    qc_text identity = {.arena = arena};
    dl_iterate_phdr(add_notes, &identity);
    qc_text_add(&identity, key);
    return qc_sha256(arena, identity.bytes, identity.length);
}

static uint32_t checksum(const void *bytes, size_t size) {
    return (uint32_t)crc32_z(1, bytes, size);
}

const char *qc_cache_read(qc_arena *arena, const char *kind, const char *key, size_t *size) {
    const char *folder = qc_cache_folder(arena);
    qc_diagnostics ignored = {.arena = arena};
    char *bytes =
        folder ? qc_read_file(arena, qc_format(arena, "%s/%s/%s", folder, kind, entry_name(arena, key)), size,
                              &ignored)
               : NULL;
    uint32_t stored;
    if (!bytes || *size < sizeof stored)
        return NULL;
    *size -= sizeof stored;
    memcpy(&stored, bytes + *size, sizeof stored);
    bytes[*size] = '\0';
    return stored == checksum(bytes, *size) ? bytes : NULL;
}

void qc_cache_write(const char *kind, const char *key, const void *bytes, size_t size) {
    qc_arena *arena = qc_arena_new();
    qc_diagnostics ignored = {.arena = arena};
    const char *root = qc_cache_folder(arena), *folder = root ? qc_format(arena, "%s/%s", root, kind) : NULL;
    qc_text entry = {.arena = arena};
    uint32_t sum = checksum(bytes, size);
    qc_text_add_bytes(&entry, bytes, size);
    qc_text_add_bytes(&entry, &sum, sizeof sum);
    if (folder && qc_make_folder(folder, &ignored))
        qc_write_file(qc_format(arena, "%s/%s", folder, entry_name(arena, key)), entry.bytes, entry.length,
                      &ignored);
    qc_arena_free(arena);
}
