/* libdw reads the DWARF. It does not know AMD's relocations, so those of an unlinked object are applied here,
 * to a copy of the file. Debugging information that is damaged gives no line, and is no error. */
#include "emu/loader/lines.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <string.h>

#include "emu/loader/elf_file.h"

enum { LARGEST_DEBUG_INFORMATION = 1 << 30, DEEPEST_SCOPE = 256 };

typedef struct {
    const char *file;
    unsigned line;
} frame;
typedef QC_LIST(frame) frames;

/* ---- Opening ---- */

static bool decompress_sections(Elf *elf) {
    uint64_t room = LARGEST_DEBUG_INFORMATION;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Chdr header;
        if (!gelf_getchdr(section, &header))
            continue;
        if (header.ch_size > room || elf_compress(section, 0, 0) < 0)
            return false;
        room -= header.ch_size;
    }
    return true;
}

/* Afterwards addresses are offsets in the image, as they are in a linked file. */
static void relocate_section(Elf *elf, const qc_image *image, Elf_Scn *section, const GElf_Shdr *header) {
    Elf_Data *relocations = elf_getdata(section, NULL);
    Elf_Data *symbols = elf_getdata(elf_getscn(elf, header->sh_link), NULL);
    Elf_Data *target = elf_getdata(elf_getscn(elf, header->sh_info), NULL);
    if (!relocations || !symbols || !target || !target->d_buf)
        return;
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        GElf_Sym symbol;
        uint64_t type = GELF_R_TYPE(relocation.r_info);
        size_t size = type == QC_R_ABS64 ? 8 : 4;
        if ((type != QC_R_ABS64 && type != QC_R_ABS32) ||
            !qc_is_within(relocation.r_offset, size, target->d_size) ||
            !gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
            continue;
        uint64_t value = symbol.st_value + (uint64_t)relocation.r_addend;
        if (symbol.st_shndx < image->section_offsets.count)
            value += image->section_offsets.items[symbol.st_shndx];
        memcpy((char *)target->d_buf + relocation.r_offset, &value, size);
    }
}

static void relocate_sections(Elf *elf, const qc_image *image) {
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA)
            relocate_section(elf, image, section, &header);
    }
}

static void close_dwarf(void *dwarf) {
    dwarf_end(dwarf);
}

/* It lasts as long as the arena. NULL on failure. */
static Dwarf *open_dwarf(qc_arena *arena, const qc_image *image) {
    Elf *elf = qc_open_elf(arena, qc_copy(arena, image->file, image->file_size), image->file_size);
    if (!elf || !decompress_sections(elf))
        return NULL;
    if (image->section_offsets.count)
        relocate_sections(elf, image);
    qc_arena *holder = qc_arena_new();
    qc_arena_adopt(arena, holder);
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    qc_arena_on_free(holder, close_dwarf, dwarf);
    return dwarf;
}

/* ---- Looking up ---- */

static bool find_unit(Dwarf *dwarf, uint64_t offset, Dwarf_Die *unit) {
    for (Dwarf_CU *next = NULL; dwarf_get_units(dwarf, next, &next, NULL, NULL, unit, NULL) == 0;)
        if (dwarf_haspc(unit, offset) > 0)
            return true;
    return false;
}

/* An instruction that the compiler made from several lines has line 0. It gets the last line before it, and
 * `offset` moves there. */
static bool find_row(Dwarf_Die *unit, uint64_t *offset, frame *found) {
    for (Dwarf_Line *row; (row = dwarf_getsrc_die(unit, *offset));) {
        int line = 0;
        Dwarf_Addr start = 0;
        if (dwarf_lineno(row, &line) == 0 && line > 0) {
            *found = (frame){dwarf_linesrc(row, NULL, NULL), (unsigned)line};
            return found->file != NULL;
        }
        if (dwarf_lineaddr(row, &start) != 0 || start == 0 || start > *offset)
            break;
        *offset = start - 1;
    }
    return false;
}

/* The file is NULL if the compiler did not say. */
static frame call_site_of(Dwarf_Die *unit, Dwarf_Die *call) {
    Dwarf_Attribute attribute;
    Dwarf_Word file = 0, line = 0;
    Dwarf_Files *files = NULL;
    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line) != 0 || line == 0 ||
        dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return (frame){0};
    return (frame){dwarf_filesrc(files, file, NULL, NULL), (unsigned)line};
}

/* Adds the inlined calls that hold an offset, the innermost first. Returns whether a child of `scope` holds
 * it. dwarf_getscopes would miss the functions that clang nests in a namespace. */
static bool add_calls(qc_arena *arena, Dwarf_Die *unit, Dwarf_Die *scope, uint64_t offset, unsigned depth,
                      frames *list) {
    Dwarf_Die child;
    if (depth == DEEPEST_SCOPE)
        return false;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) == DW_TAG_namespace && add_calls(arena, unit, &child, offset, depth + 1, list))
            return true;
        if (dwarf_haspc(&child, offset) <= 0)
            continue;
        add_calls(arena, unit, &child, offset, depth + 1, list);
        frame call = call_site_of(unit, &child);
        if (call.file)
            QC_PUSH(arena, list, call);
        return true;
    }
    return false;
}

static frames frames_at(qc_arena *arena, const qc_image *image, uint64_t offset) {
    frames list = {0};
    Dwarf *dwarf = open_dwarf(arena, image);
    Dwarf_Die unit;
    frame innermost;
    if (!dwarf || !find_unit(dwarf, offset, &unit) || !find_row(&unit, &offset, &innermost))
        return list;
    QC_PUSH(arena, &list, innermost);
    add_calls(arena, &unit, &unit, offset, 0, &list);
    return list;
}

/* DWARF does not mark the system's headers, so they are known by their folders. */
static bool is_library(const char *file) {
    static const char *const folders[] = {"/include/hip/", "/lib/clang/", "/include/c++/", "/usr/include/",
                                          "/triton/language/"};
    for (size_t i = 0; i < QC_COUNT(folders); i++)
        if (strstr(file, folders[i]))
            return true;
    return false;
}

static qc_source_line line_of(qc_arena *arena, const frames *list) {
    if (list->count == 0)
        return (qc_source_line){0};
    size_t first = 0;
    while (first + 1 < list->count && is_library(list->items[first].file))
        first++;
    qc_text text = {.arena = arena};
    for (size_t i = first; i < list->count; i++)
        qc_text_format(&text, "%s%s:%u", i > first ? ", inlined at " : "", list->items[i].file,
                       list->items[i].line);
    const frame *own = &list->items[first];
    return (qc_source_line){qc_string(arena, own->file), own->line, qc_text_string(&text),
                            is_library(own->file)};
}

qc_source_line qc_line_at(qc_arena *arena, const qc_image *image, uint64_t address) {
    if (!image->has_lines)
        return (qc_source_line){0};
    qc_arena *scratch = qc_arena_new();
    frames list = frames_at(scratch, image, address - image->address);
    qc_source_line line = line_of(arena, &list);
    qc_arena_free(scratch);
    return line;
}
