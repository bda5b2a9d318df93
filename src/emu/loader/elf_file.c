#include "emu/loader/elf_file.h"

static void close_elf(void *elf) {
    elf_end(elf);
}

Elf *qc_open_elf(qc_arena *arena, const void *bytes, size_t size) {
    qc_arena *holder = qc_arena_new();
    qc_arena_adopt(arena, holder);
    elf_version(EV_CURRENT);
    /* libelf writes to the bytes only when it is asked to change the file. */
    Elf *elf = elf_memory((char *)bytes, size);
    qc_arena_on_free(holder, close_elf, elf);
    return elf;
}
