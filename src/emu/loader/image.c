/* A shared object is laid out by its segments, and a relocatable one section after section, with a global
 * offset table at the end. Symbols, relocations and notes are then found through the sections of either.
 */
#include "emu/loader/image.h"

#include <assert.h>
#include <elf.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "emu/loader/elf_file.h"

enum { NOTE_METADATA = 32, OSABI_HSA = 64, OSABI_PAL, OSABI_MESA };
/* Versions of HSA code objects. The ELF header has the version less 2. */
enum { OLDEST_VERSION = 3, NEWEST_VERSION = 6 };
/* Compilers widen scalar loads past the end of a constant, which on a GPU is never the end of a page. */
enum { PADDING = 256 };
/* Symbols may share their names' bytes, so the size of the file does not bound them. */
enum { MOST_NAME_BYTES = 256 << 20 };

typedef struct {
    qc_arena *arena;
    qc_diagnostics *diagnostics;
    qc_image *image;
    const uint8_t *file;
    size_t size;
    Elf64_Ehdr header;
    Elf64_Shdr *sections; /* sh_addr is the offset in the image */
    uint64_t next_slot;   /* of the global offset table */
    uint64_t name_bytes;
    qc_extent constructors, destructors; /* the arrays of their addresses, in a relocatable object */
    bool is_unlinked;
} loader;

#define REFUSE(load, ...) qc_error_in((load)->diagnostics, (load)->image->path, 0, __VA_ARGS__)

static bool in_file(const loader *load, uint64_t offset, uint64_t size, const char *what) {
    return qc_is_within(offset, size, load->size) ||
           REFUSE(load,
                  "the file is cut off or damaged: it has %zu bytes, and %s needs %" PRIu64 " at %" PRIu64,
                  load->size, what, size, offset);
}

/* Two bits say unsupported, any, off or on: LLVM's AMDGPU usage guide. */
static qc_feature_setting setting_of(uint32_t bits) {
    static const qc_feature_setting settings[] = {QC_FEATURE_ANY, QC_FEATURE_ANY, QC_FEATURE_OFF,
                                                  QC_FEATURE_ON};
    return settings[bits & 3];
}

bool qc_read_code_target(const void *file, size_t size, qc_code_target *target) {
    Elf64_Ehdr header;
    if (!qc_is_elf(file, size) || size < sizeof header)
        return false;
    memcpy(&header, file, sizeof header);
    *target = (qc_code_target){.machine = header.e_flags & 0xff};
    if (header.e_ident[EI_OSABI] == OSABI_HSA && header.e_ident[EI_ABIVERSION] + 2 >= 4)
        target->features = (qc_target_features){.sramecc = setting_of(header.e_flags >> 10),
                                                .xnack = setting_of(header.e_flags >> 8)};
    return header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_ident[EI_DATA] == ELFDATA2LSB &&
           header.e_machine == EM_AMDGPU;
}

static bool read_header(loader *load) {
    Elf64_Ehdr *header = &load->header;
    if (!in_file(load, 0, sizeof *header, "the ELF header"))
        return false;
    memcpy(header, load->file, sizeof *header);
    qc_code_target target;
    if (!qc_read_code_target(load->file, load->size, &target))
        return REFUSE(load, "this ELF file is not for a 64-bit AMD GPU");
    if (header->e_type != ET_DYN && header->e_type != ET_REL)
        return REFUSE(load, "ELF type %u is neither a shared nor a relocatable object", header->e_type);
    unsigned system = header->e_ident[EI_OSABI], version = header->e_ident[EI_ABIVERSION] + 2U;
    if (system == OSABI_HSA && (version < OLDEST_VERSION || version > NEWEST_VERSION))
        return REFUSE(load, "code object version %u is not supported, only %d to %d", version, OLDEST_VERSION,
                      NEWEST_VERSION);
    if (system == OSABI_PAL)
        load->image->other_system = "PAL";
    if (system == OSABI_MESA)
        load->image->other_system = "Mesa";
    load->image->machine = target.machine;
    load->image->sramecc = target.features.sramecc;
    return true;
}

static bool read_section_table(loader *load) {
    const Elf64_Ehdr *header = &load->header;
    load->sections = QC_NEW_ARRAY(load->arena, Elf64_Shdr, header->e_shnum);
    if (header->e_shnum == 0 || header->e_shentsize != sizeof(Elf64_Shdr))
        return REFUSE(load, "the file has no table of sections");
    size_t size = header->e_shnum * sizeof(Elf64_Shdr);
    if (!in_file(load, header->e_shoff, size, "the table of sections"))
        return false;
    memcpy(load->sections, load->file + header->e_shoff, size);
    /* Sections do not overlap, and so the work is bounded by the size of the file. */
    uint64_t total = 0;
    for (unsigned i = 0; i < header->e_shnum; i++) {
        const Elf64_Shdr *section = &load->sections[i];
        if (section->sh_type == SHT_NOBITS)
            continue;
        if (!in_file(load, section->sh_offset, section->sh_size, "a section"))
            return false;
        total += section->sh_size;
    }
    return total <= load->size || REFUSE(load, "the file is damaged: its sections overlap");
}

/* "" if it cannot be read. */
static const char *section_name(const loader *load, const Elf64_Shdr *section) {
    if (load->header.e_shstrndx >= load->header.e_shnum)
        return "";
    const Elf64_Shdr *names = &load->sections[load->header.e_shstrndx];
    if (names->sh_type != SHT_STRTAB || section->sh_name >= names->sh_size)
        return "";
    const char *text = (const char *)load->file + names->sh_offset;
    return text[names->sh_size - 1] == '\0' ? text + section->sh_name : "";
}

/* ---- Layout ---- */

static bool make_room(loader *load, uint64_t offset, uint64_t size) {
    if (!qc_is_within(offset, size, QC_LARGEST_IMAGE))
        return REFUSE(load, "the loaded code and data are over the limit of %d MiB", QC_LARGEST_IMAGE >> 20);
    if (offset + size > load->image->size)
        load->image->size = offset + size;
    return true;
}

static void allocate_image(loader *load) {
    load->image->size += PADDING;
    load->image->bytes = qc_allocate(load->arena, 1, load->image->size);
}

static bool load_segments(loader *load) {
    const Elf64_Ehdr *header = &load->header;
    size_t size = header->e_phnum * sizeof(Elf64_Phdr);
    if (header->e_phentsize != sizeof(Elf64_Phdr))
        return REFUSE(load, "the file has no table of segments");
    if (!in_file(load, header->e_phoff, size, "the table of segments"))
        return false;
    const Elf64_Phdr *segments = qc_copy(load->arena, load->file + header->e_phoff, size);
    for (const Elf64_Phdr *segment = segments; segment < segments + header->e_phnum; segment++) {
        if (segment->p_type != PT_LOAD)
            continue;
        if (segment->p_filesz > segment->p_memsz || segment->p_vaddr < load->image->size)
            return REFUSE(load, "the file is damaged: its segments overlap");
        if (!in_file(load, segment->p_offset, segment->p_filesz, "a segment") ||
            !make_room(load, segment->p_vaddr, segment->p_memsz))
            return false;
    }
    allocate_image(load);
    for (const Elf64_Phdr *segment = segments; segment < segments + header->e_phnum; segment++)
        if (segment->p_type == PT_LOAD)
            memcpy(load->image->bytes + segment->p_vaddr, load->file + segment->p_offset, segment->p_filesz);
    return true;
}

/* The order of a relocatable object's sections in its image. As after linking, no data lies among the code.
 */
typedef enum { PART_CODE, PART_DATA, PART_CONSTRUCTORS, PART_DESTRUCTORS } part;

typedef struct {
    Elf64_Shdr *section;
    part part;
    unsigned priority; /* of constructors or destructors, from a name such as .init_array.101 */
} placement;

static placement placement_of(const loader *load, Elf64_Shdr *section) {
    enum { NO_PRIORITY = 65536 };
    if (section->sh_type != SHT_INIT_ARRAY && section->sh_type != SHT_FINI_ARRAY)
        return (placement){section, section->sh_flags & SHF_EXECINSTR ? PART_CODE : PART_DATA, 0};
    const char *name = section_name(load, section), *suffix = strrchr(name, '.');
    unsigned priority = NO_PRIORITY;
    if (suffix && suffix != name) {
        suffix++;
        qc_take_decimal(&suffix, UINT_MAX, &priority);
    }
    return (placement){section, section->sh_type == SHT_INIT_ARRAY ? PART_CONSTRUCTORS : PART_DESTRUCTORS,
                       priority};
}

static int compare_placements(const void *a, const void *b) {
    const placement *left = a, *right = b;
    if (left->part != right->part)
        return left->part < right->part ? -1 : 1;
    if (left->priority != right->priority)
        return left->priority < right->priority ? -1 : 1;
    return (left->section > right->section) - (left->section < right->section);
}

static bool place_section(loader *load, placement place) {
    Elf64_Shdr *section = place.section;
    if (section->sh_addralign > QC_LARGEST_IMAGE)
        return REFUSE(load, "the file is damaged: a section is aligned to %" PRIu64, section->sh_addralign);
    section->sh_addr =
        qc_round_up(load->image->size, section->sh_addralign > PADDING ? section->sh_addralign : PADDING);
    if (place.part >= PART_CONSTRUCTORS) {
        /* The sections of one array follow each other with no gap. */
        qc_extent *array = place.part == PART_CONSTRUCTORS ? &load->constructors : &load->destructors;
        if (array->size == 0)
            array->offset = section->sh_addr;
        section->sh_addr = array->offset + array->size;
        array->size += section->sh_size;
    }
    return make_room(load, section->sh_addr, section->sh_size);
}

static bool load_sections(loader *load) {
    Elf64_Shdr *end = load->sections + load->header.e_shnum;
    placement *places = QC_NEW_ARRAY(load->arena, placement, load->header.e_shnum);
    uint64_t relocations = 0, count = 0;
    for (Elf64_Shdr *section = load->sections; section < end; section++) {
        if (section->sh_type == SHT_RELA)
            relocations += section->sh_size / sizeof(Elf64_Rela);
        if (section->sh_flags & SHF_ALLOC)
            places[count++] = placement_of(load, section);
    }
    qsort(places, count, sizeof *places, compare_placements);
    for (uint64_t i = 0; i < count; i++)
        if (!place_section(load, places[i]))
            return false;
    load->next_slot = qc_round_up(load->image->size, 8);
    if (!make_room(load, load->next_slot, relocations * 8))
        return false;
    allocate_image(load);
    for (const Elf64_Shdr *section = load->sections; section < end; section++)
        if (section->sh_flags & SHF_ALLOC && section->sh_type != SHT_NOBITS)
            memcpy(load->image->bytes + section->sh_addr, load->file + section->sh_offset, section->sh_size);
    for (const Elf64_Shdr *section = load->sections; section < end; section++)
        QC_PUSH(load->arena, &load->image->section_offsets, section->sh_addr);
    return true;
}

static bool note_permissions(loader *load, const Elf64_Shdr *section) {
    qc_image *image = load->image;
    if (!(section->sh_flags & SHF_ALLOC) || section->sh_size == 0)
        return true;
    if (!qc_is_within(section->sh_addr, section->sh_size, image->size))
        return REFUSE(load, "the file is damaged: a section lies outside its segments");
    uint64_t start = section->sh_addr, end = start + section->sh_size;
    if (section->sh_flags & SHF_EXECINSTR) {
        if (image->code.size && image->code.offset + image->code.size > end)
            end = image->code.offset + image->code.size;
        if (image->code.size && image->code.offset < start)
            start = image->code.offset;
        image->code = (qc_extent){start, end - start};
    } else if (section->sh_flags & SHF_WRITE) {
        QC_PUSH(load->arena, &image->writable, (qc_extent){start, section->sh_size});
    }
    return true;
}

/* ---- Symbols ---- */

static const Elf64_Shdr *linked(const loader *load, const Elf64_Shdr *section) {
    const Elf64_Shdr *link =
        section->sh_link < load->header.e_shnum ? &load->sections[section->sh_link] : NULL;
    return link && link->sh_type != SHT_NOBITS ? link : NULL;
}

/* Returns the symbol's name, or NULL on failure. */
static const char *read_symbol(const loader *load, const Elf64_Shdr *table, uint64_t index,
                               Elf64_Sym *symbol) {
    const Elf64_Shdr *names = table ? linked(load, table) : NULL;
    if (names && index < table->sh_size / sizeof *symbol) {
        memcpy(symbol, load->file + table->sh_offset + index * sizeof *symbol, sizeof *symbol);
        const char *text = (const char *)load->file + names->sh_offset;
        if (symbol->st_name < names->sh_size && text[names->sh_size - 1] == '\0')
            return text + symbol->st_name;
    }
    REFUSE(load, "the file is damaged: symbol %" PRIu64 " cannot be read", index);
    return NULL;
}

static bool offset_of_symbol(const loader *load, const Elf64_Sym *symbol, uint64_t *offset) {
    if (symbol->st_shndx == SHN_UNDEF || symbol->st_shndx >= load->header.e_shnum)
        return false;
    const Elf64_Shdr *section = &load->sections[symbol->st_shndx];
    *offset = symbol->st_value + (load->header.e_type == ET_REL ? section->sh_addr : 0);
    return section->sh_flags & SHF_ALLOC;
}

static bool list_symbols(loader *load, const Elf64_Shdr *table) {
    for (uint64_t i = 1, offset; i < table->sh_size / sizeof(Elf64_Sym); i++) {
        Elf64_Sym symbol;
        const char *name = read_symbol(load, table, i, &symbol);
        if (!name)
            return false;
        load->name_bytes += strlen(name);
        if (load->name_bytes > MOST_NAME_BYTES)
            return REFUSE(load, "the names of its symbols are over the limit of %d MiB",
                          MOST_NAME_BYTES >> 20);
        if (*name && offset_of_symbol(load, &symbol, &offset))
            QC_PUSH(load->arena, &load->image->symbols, (qc_symbol){name, offset, symbol.st_size});
    }
    return true;
}

/* The symbols that a linker defines for the init and fini kernels. */
static bool offset_of_bound(const loader *load, const char *name, uint64_t *offset) {
    const struct {
        const char *name;
        uint64_t offset;
    } bounds[] = {
        {"__init_array_start", load->constructors.offset},
        {"__init_array_end", load->constructors.offset + load->constructors.size},
        {"__fini_array_start", load->destructors.offset},
        {"__fini_array_end", load->destructors.offset + load->destructors.size},
    };
    if (load->header.e_type != ET_REL)
        return false;
    for (size_t i = 0; i < QC_COUNT(bounds); i++)
        if (qc_equal(bounds[i].name, name)) {
            *offset = bounds[i].offset;
            return true;
        }
    return false;
}

static bool resolve(const loader *load, const Elf64_Shdr *table, uint64_t index, uint64_t *address) {
    *address = 0;
    if (index == 0)
        return true;
    Elf64_Sym symbol;
    const char *name = read_symbol(load, table, index, &symbol);
    if (!name)
        return false;
    if (symbol.st_shndx == SHN_ABS)
        *address = symbol.st_value;
    else if (offset_of_symbol(load, &symbol, address) || offset_of_bound(load, name, address))
        *address += load->image->address;
    else if (ELF64_ST_BIND(symbol.st_info) != STB_WEAK && !load->is_unlinked)
        return REFUSE(load, "the symbol '%s' is used but not defined: link the code that has it", name);
    return true;
}

/* ---- Relocations ---- */

static bool patch(const loader *load, uint64_t offset, uint64_t value, size_t size) {
    if (!qc_is_within(offset, size, load->image->size))
        return REFUSE(load, "the file is damaged: a relocation lies outside the loaded code and data");
    memcpy(load->image->bytes + offset, &value, size);
    return true;
}

static bool relocate(loader *load, const Elf64_Rela *relocation, uint64_t offset, uint64_t symbol) {
    uint64_t type = ELF64_R_TYPE(relocation->r_info), base = load->image->address;
    if (type >= QC_R_GOTPCREL && type <= QC_R_GOTPCREL32_HI && load->header.e_type == ET_REL) {
        if (!patch(load, load->next_slot, symbol, 8))
            return false;
        symbol = base + load->next_slot;
        load->next_slot += 8;
        type = type == QC_R_GOTPCREL32_HI ? QC_R_REL32_HI : QC_R_REL32_LO;
    }
    uint64_t absolute = symbol + (uint64_t)relocation->r_addend, relative = absolute - (base + offset);
    switch (type) {
    case 0: return true;
    case QC_R_ABS32:
    case QC_R_ABS32_LO: return patch(load, offset, absolute, 4);
    case QC_R_ABS32_HI: return patch(load, offset, absolute >> 32, 4);
    case QC_R_ABS64: return patch(load, offset, absolute, 8);
    case QC_R_REL32:
    case QC_R_REL32_LO: return patch(load, offset, relative, 4);
    case QC_R_REL32_HI: return patch(load, offset, relative >> 32, 4);
    case QC_R_REL64: return patch(load, offset, relative, 8);
    case QC_R_RELATIVE64: return patch(load, offset, base + (uint64_t)relocation->r_addend, 8);
    case QC_R_REL16:
        if (relative - 4 + 0x20000 >= 0x40000)
            return REFUSE(load, "the branch at 0x%" PRIx64 " is too far from its target", offset);
        return patch(load, offset, (relative - 4) / 4, 2);
    default: return REFUSE(load, "relocation type %" PRIu64 " is not supported", type);
    }
}

static bool apply_relocations(loader *load, const Elf64_Shdr *section) {
    bool relocatable = load->header.e_type == ET_REL;
    if (relocatable && section->sh_info >= load->header.e_shnum)
        return REFUSE(load, "the file is damaged: there are relocations for a section that it lacks");
    const Elf64_Shdr *target = relocatable ? &load->sections[section->sh_info] : section;
    if (!(target->sh_flags & SHF_ALLOC))
        return true;
    if (section->sh_type != SHT_RELA)
        return REFUSE(load, "only relocations with explicit addends are supported");
    for (uint64_t i = 0, symbol; i < section->sh_size / sizeof(Elf64_Rela); i++) {
        Elf64_Rela relocation;
        memcpy(&relocation, load->file + section->sh_offset + i * sizeof relocation, sizeof relocation);
        if (!resolve(load, linked(load, section), ELF64_R_SYM(relocation.r_info), &symbol) ||
            !relocate(load, &relocation, relocation.r_offset + (relocatable ? target->sh_addr : 0), symbol))
            return false;
    }
    return true;
}

/* ---- The whole ---- */

static bool read_notes(loader *load, const Elf64_Shdr *section) {
    static const char owner[] = "AMDGPU";
    uint64_t end = section->sh_offset + section->sh_size;
    for (uint64_t at = section->sh_offset; qc_is_within(at, sizeof(Elf64_Nhdr), end);) {
        Elf64_Nhdr note;
        memcpy(&note, load->file + at, sizeof note);
        uint64_t name = at + sizeof note, contents = name + qc_round_up(note.n_namesz, 4);
        if (!qc_is_within(contents, note.n_descsz, end))
            return REFUSE(load, "the file is damaged: a note runs past its section");
        if (note.n_type == NOTE_METADATA && note.n_namesz == sizeof owner &&
            memcmp(load->file + name, owner, sizeof owner) == 0)
            QC_PUSH(load->arena, &load->image->metadata, (qc_extent){contents, note.n_descsz});
        at = contents + qc_round_up(note.n_descsz, 4);
    }
    return true;
}

static bool read_section(loader *load, const Elf64_Shdr *section) {
    /* Outside HSA, LLVM describes kernels in this section. */
    if (qc_equal(section_name(load, section), ".AMDGPU.config") && !load->image->other_system)
        load->image->other_system = "a system other than HSA";
    if (qc_equal(section_name(load, section), ".debug_line"))
        load->image->has_lines = true;
    switch (section->sh_type) {
    case SHT_SYMTAB:
    case SHT_DYNSYM: return list_symbols(load, section);
    case SHT_REL:
    case SHT_RELR:
    case SHT_RELA: return apply_relocations(load, section);
    case SHT_NOTE: return read_notes(load, section);
    default: return note_permissions(load, section);
    }
}

static qc_image *load_image(qc_arena *arena, const char *path, const void *file, size_t size,
                            uint64_t address, bool is_unlinked, qc_diagnostics *diagnostics) {
    qc_image *image = QC_NEW(arena, qc_image);
    *image = (qc_image){.path = path, .address = address, .file = file, .file_size = size};
    loader load = {.arena = arena, .diagnostics = diagnostics, .image = image, .file = file, .size = size};
    load.is_unlinked = is_unlinked;
    if (!read_header(&load) || !read_section_table(&load) ||
        !(load.header.e_type == ET_REL ? load_sections(&load) : load_segments(&load)))
        return NULL;
    assert(image->bytes);
    for (unsigned i = 0; i < load.header.e_shnum; i++)
        if (!read_section(&load, &load.sections[i]))
            return NULL;
    return image;
}

static qc_image *require_code(qc_image *image, qc_diagnostics *diagnostics) {
    if (!image || image->code.size)
        return image;
    qc_error_in(diagnostics, image->path, 0, "the file holds no code");
    return NULL;
}

qc_image *qc_image_load_unit(qc_arena *arena, const char *path, const void *file, size_t size,
                             uint64_t address, qc_diagnostics *diagnostics) {
    return load_image(arena, path, file, size, address, false, diagnostics);
}

qc_image *qc_image_load(qc_arena *arena, const char *path, const void *file, size_t size, uint64_t address,
                        qc_diagnostics *diagnostics) {
    return require_code(load_image(arena, path, file, size, address, false, diagnostics), diagnostics);
}

qc_image *qc_image_load_unlinked(qc_arena *arena, const char *path, const void *file, size_t size,
                                 uint64_t address, qc_diagnostics *diagnostics) {
    return require_code(load_image(arena, path, file, size, address, true, diagnostics), diagnostics);
}
