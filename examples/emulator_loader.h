/* What emulator.c needs in order to start a kernel: flat memory, an ELF loader, and the first registers. It
 * follows LLVM's "User Guide for AMDGPU Backend", for code objects of version 5 and later. */
#include <elf.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { BASE = 1 << 30 /* the GPU's address of `memory` */, MOST_ARGUMENTS = 64 };

static _Alignas(256) uint8_t memory[1 << 28], lds[1 << 18], scratch[QC_MAX_LANES << 16];
static uint64_t used;

static struct {
    const char *path;
    qc_window buffer;
} outputs[MOST_ARGUMENTS];

static void require(bool holds, const char *subject, const char *problem) {
    if (holds)
        return;
    fprintf(stderr, "%s: %s\n", subject, problem);
    exit(2);
}

/* ---- Memory and files ---- */

static void *at(uint64_t address, uint64_t size) {
    require(size <= sizeof memory && address - BASE <= sizeof memory - size, "emulator", "out of GPU memory");
    return memory + (address - BASE);
}

static qc_window allocate(uint64_t size) {
    qc_window window = {BASE + used, size, at(BASE + used, size), true};
    used += (size + 255) / 256 * 256;
    return window;
}

static qc_window read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    require(file, path, "cannot open it");
    size_t size = fread(memory + used, 1, sizeof memory - used, file);
    require(feof(file) && fclose(file) == 0, path, "cannot read all of it");
    return allocate(size);
}

static void write_outputs(void) {
    for (size_t i = 0; outputs[i].path; i++) {
        const qc_window *buffer = &outputs[i].buffer;
        FILE *file = fopen(outputs[i].path, "wb");
        bool written = file && fwrite(buffer->bytes, 1, buffer->size, file) == buffer->size;
        require(written && fclose(file) == 0, outputs[i].path, "cannot write it");
    }
}

/* ---- Code objects ---- */

/* Copies a linked code object into `image`, and returns the address of a kernel's descriptor, or 0. */
static uint64_t load(qc_window file, qc_window image, const char *kernel) {
    const Elf64_Ehdr *head = at(file.base, sizeof *head);
    require(memcmp(head, ELFMAG, SELFMAG) == 0 && head->e_type == ET_DYN, kernel,
            "the file is no linked code object");
    const Elf64_Shdr *sections = at(file.base + head->e_shoff, head->e_shnum * sizeof *sections);
    const Elf64_Shdr *end = sections + head->e_shnum;
    for (const Elf64_Shdr *s = sections; s < end; s++)
        if (s->sh_type == SHT_PROGBITS && s->sh_flags & SHF_ALLOC)
            memmove(at(image.base + s->sh_addr, s->sh_size), at(file.base + s->sh_offset, s->sh_size),
                    s->sh_size);
    uint64_t descriptor = 0;
    for (const Elf64_Shdr *s = sections; s < end; s++) {
        const Elf64_Rela *relocations = at(file.base + s->sh_offset, s->sh_size);
        for (size_t i = 0; s->sh_type == SHT_RELA && i < s->sh_size / sizeof *relocations; i++) {
            require(ELF64_R_SYM(relocations[i].r_info) == 0, kernel, "the file has a relocation by symbol");
            uint64_t address = image.base + (uint64_t)relocations[i].r_addend;
            memcpy(at(image.base + relocations[i].r_offset, 8), &address, 8);
        }
        const Elf64_Sym *symbols = at(file.base + s->sh_offset, s->sh_size);
        for (size_t i = 0; s->sh_type == SHT_DYNSYM && i < s->sh_size / sizeof *symbols; i++) {
            uint64_t names = file.base + sections[s->sh_link % head->e_shnum].sh_offset;
            const char *name = at(names + symbols[i].st_name, strlen(kernel) + sizeof ".kd");
            if (strncmp(name, kernel, strlen(kernel)) == 0 && strcmp(name + strlen(kernel), ".kd") == 0)
                descriptor = image.base + symbols[i].st_value;
        }
    }
    return descriptor;
}

/* ---- Launches ---- */

static uint64_t number_in(const char *text, uint64_t most) {
    char *end;
    uint64_t number = strtoull(text, &end, strncmp(text, "0x", 2) == 0 ? 16 : 10);
    require(*text && !*end && number <= most, text, "this is no number, or too large");
    return number;
}

/* Returns the address of the kernel's arguments. */
static uint64_t place_arguments(char **arguments, uint16_t threads) {
    qc_window kernarg = allocate(8 * MOST_ARGUMENTS + 256);
    size_t end = 0;
    for (size_t i = 0, made = 0; arguments[i]; i++) {
        require(i + 1 < MOST_ARGUMENTS, arguments[i], "there are too many arguments");
        char *text = arguments[i], *colon = strrchr(text, ':');
        uint64_t value, size = 8;
        if (strncmp(text, "in:", 3) == 0) {
            value = read_file(text + 3).base;
        } else if (strncmp(text, "out:", 4) == 0 && colon > text + 4) {
            *colon = '\0';
            outputs[made].path = text + 4;
            outputs[made].buffer = allocate(number_in(colon + 1, sizeof memory));
            value = outputs[made++].buffer.base;
        } else {
            require(strncmp(text, "u32:", 4) == 0, text, "expected in:PATH, out:PATH:BYTES or u32:NUMBER");
            value = number_in(text + 4, UINT32_MAX);
            size = 4;
        }
        end = (end + size - 1) / size * size + size;
        memcpy(kernarg.bytes + end - size, &value, size);
    }
    const struct {
        uint32_t groups[3];
        uint16_t threads[4];
    } hidden = {{1, 1, 1}, {threads, 1, 1, 0}};
    memcpy(kernarg.bytes + (end + 7) / 8 * 8, &hidden, sizeof hidden);
    return kernarg.base;
}

static uint64_t place_packet(uint16_t threads) {
    const struct {
        uint16_t header, dimensions, threads[4];
        uint32_t grid[3];
    } start = {0, 1, {threads, 1, 1, 0}, {threads, 1, 1}};
    qc_window packet = allocate(64);
    memcpy(packet.bytes, &start, sizeof start);
    return packet.base;
}

static void start_wave(qc_wave *wave, unsigned lanes, uint64_t pc) {
    qc_wave_start(wave, lanes);
    wave->pc = pc;
    wave->windows[QC_SPACE_GLOBAL] = (qc_window){BASE, sizeof memory, memory, true};
    wave->windows[QC_SPACE_LDS] = (qc_window){0, sizeof lds, lds, true};
    wave->windows[QC_SPACE_SCRATCH] = (qc_window){0, sizeof scratch, scratch, true};
    for (unsigned lane = 0; lane < lanes; lane++)
        wave->vgpr[0][lane] = lane;
}

/* Replaces the file in `code` by its image, and returns the wave's size. The only workgroup's ids are all 0.
 */
static unsigned start_kernel(qc_wave *wave, qc_window *code, const char *name, const char *size,
                             char **arguments) {
    enum { LDS_SIZE = 0, ENTRY = 4, RSRC1 = 12, PROPERTIES = 14 }; /* words of a descriptor */
    qc_window file = *code;
    *code = allocate(file.size + (1 << 20));
    uint64_t address = load(file, *code, name);
    require(address, name, "the file has no such kernel");
    const uint32_t *descriptor = at(address, 64), rsrc1 = descriptor[RSRC1];
    unsigned lanes = descriptor[PROPERTIES] >> 10 & 1 ? 32 : 64;
    uint16_t threads = (uint16_t)number_in(size, lanes);
    require(threads, size, "a workgroup needs a thread");
    start_wave(wave, lanes, address + (descriptor[ENTRY] | (uint64_t)descriptor[ENTRY + 1] << 32));
    wave->mode =
        (rsrc1 >> 12 & 0xff) | (rsrc1 >> 21 & 1) << 8 | (rsrc1 >> 23 & 1) << 9 | (rsrc1 >> 26 & 1) << 23;
    wave->lds_size = descriptor[LDS_SIZE];
    memcpy(&wave->sgpr[QC_SGPR_EXEC], &(uint64_t){UINT64_MAX >> (64 - threads)}, 8);
    /* Bits 1 to 3 of the properties ask for the packet, the queue and the arguments. */
    const uint64_t pointers[] = {place_packet(threads), 0, place_arguments(arguments, threads)};
    uint32_t *next = wave->sgpr;
    for (unsigned i = 0; i < 3; i++)
        if (descriptor[PROPERTIES] >> (i + 1) & 1) {
            memcpy(next, &pointers[i], 8);
            next += 2;
        }
    return lanes;
}
