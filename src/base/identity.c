/* qcode is known by a hash that its build makes. A library is known by its ELF notes, which hold its build
 * ID and are the same bytes in memory and on disk. The loaded copy comes first, since the loader may have
 * been sent to another file, or the file may have been upgraded since. */
#include "base/identity.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    char bytes[1024];
    size_t size;
} notes;

typedef struct {
    const struct link_map *library;
    notes *found;
} search;

static bool fits(const notes *found, const Elf64_Phdr *segment) {
    return segment->p_type == PT_NOTE && segment->p_filesz <= sizeof found->bytes - found->size;
}

static int copy_loaded_notes(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    const search *wanted = context;
    notes *found = wanted->found;
    if (object->dlpi_addr != wanted->library->l_addr)
        return 0;
    for (unsigned i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        if (!fits(found, segment))
            continue;
        memcpy(found->bytes + found->size, (const void *)(object->dlpi_addr + segment->p_vaddr),
               segment->p_filesz);
        found->size += segment->p_filesz;
    }
    return 1;
}

/* Returns the path that the library was loaded from, or NULL if it is not loaded. */
static const char *read_loaded_notes(const char *soname, notes *found) {
    void *handle = dlopen(soname, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle)
        return NULL;
    struct link_map *library = NULL;
    if (dlinfo(handle, RTLD_DI_LINKMAP, (void *)&library) == 0)
        dl_iterate_phdr(copy_loaded_notes, &(search){library, found});
    dlclose(handle);
    return library ? library->l_name : NULL;
}

static bool read_at(int file, void *bytes, size_t size, uint64_t offset) {
    return pread(file, bytes, size, (off_t)offset) == (ssize_t)size;
}

static void read_file_notes(const char *path, notes *found) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    Elf64_Ehdr header;
    unsigned count = read_at(file, &header, sizeof header, 0) ? header.e_phnum : 0;
    for (unsigned i = 0; i < count; i++) {
        Elf64_Phdr segment;
        if (read_at(file, &segment, sizeof segment, header.e_phoff + i * sizeof segment) &&
            fits(found, &segment) &&
            read_at(file, found->bytes + found->size, segment.p_filesz, segment.p_offset))
            found->size += segment.p_filesz;
    }
    close(file);
}

static bool has_build_id(const notes *found) {
    static const struct {
        Elf64_Word type;
        char name[4];
    } mark = {NT_GNU_BUILD_ID, "GNU"};
    return memmem(found->bytes, found->size, &mark, sizeof mark) != NULL;
}

/* The file that the loader would take, so that a program without the library agrees with one that has it. */
static const char *file_to_load(qc_arena *arena, const char *path) {
    const char *variable = secure_getenv("LD_LIBRARY_PATH");
    qc_strings folders = qc_split(arena, variable ? variable : "", ":;");
    for (size_t i = 0; i < folders.count; i++) {
        const char *other = qc_format(arena, "%s%s", folders.items[i], strrchr(path, '/'));
        if (access(other, R_OK) == 0)
            return other;
    }
    return path;
}

void qc_add_library_identity(qc_text *out, const char *path) {
    notes found = {.size = 0};
    const char *loaded = read_loaded_notes(strrchr(path, '/') + 1, &found);
    path = loaded ? loaded : file_to_load(out->arena, path);
    if (!loaded)
        read_file_notes(path, &found);
    if (has_build_id(&found)) {
        qc_text_add_bytes(out, found.bytes, found.size);
        return;
    }
    /* A library that was linked without a build ID is known by its file. */
    struct stat file = {0};
    stat(path, &file);
    qc_text_format(out, "%ju %jd %jd.%ld\n", (uintmax_t)file.st_ino, (intmax_t)file.st_size,
                   (intmax_t)file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
}

void qc_add_identity(qc_text *out) {
    static const char *const libraries[] = {QC_LIBRARIES};
    qc_text_add(out, qc_build_digest);
    for (size_t i = 0; i < QC_COUNT(libraries); i++)
        qc_add_library_identity(out, libraries[i]);
}
