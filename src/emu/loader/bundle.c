/* The formats are those of clang's "Clang Offload Bundler" and "Offloading Design & Internals", and of LLVM's
 * OffloadBundle.h and OffloadBinary.h. They nest in one order, which is that of this file from the bottom up.
 * An entry is known by its own ELF header, so the names that a bundle gives its entries are not read. */
#include "emu/loader/bundle.h"

#include <gelf.h>
#include <inttypes.h>
#include <nettle/md5.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "emu/loader/elf_file.h"

enum { MOST_ENTRIES = 1000000, LARGEST_BUNDLE_GIB = 2, MOST_UNFOLDED_GIB = 32 };
enum { METHOD_ZLIB, METHOD_ZSTD };
static const char bundle_magic[] = "__CLANG_OFFLOAD_BUNDLE__";

typedef struct {
    const char *path;
    qc_object_visitor *visit;
    void *context;
    qc_diagnostics *diagnostics;
    size_t bundle, entries, objects;
    uint64_t unfolded;
    bool has_intermediate_code;
} reader;

/* Bytes that are read from the front. Past their end numbers are 0, and `at` goes on growing. */
typedef struct {
    const uint8_t *bytes;
    uint64_t size, at;
} span;

#define REFUSE(read, ...) qc_error_in((read)->diagnostics, (read)->path, 0, __VA_ARGS__)

static uint64_t take(span *from, size_t size) {
    uint64_t number = 0;
    if (qc_is_within(from->at, size, from->size))
        memcpy(&number, from->bytes + from->at, size);
    from->at += size;
    return number;
}

static bool refuse_cut(const reader *read, const char *what) {
    return REFUSE(read, "the file is cut off or damaged: %s runs past its end", what);
}

static bool count_entry(reader *read) {
    return ++read->entries <= MOST_ENTRIES ||
           REFUSE(read, "its bundles and their entries are over the limit of %d", MOST_ENTRIES);
}

/* Entries may overlap, and so their sizes count too. */
static bool count_bytes(reader *read, uint64_t size) {
    read->unfolded += size;
    return read->unfolded <= (uint64_t)MOST_UNFOLDED_GIB << 30 ||
           REFUSE(read, "its bundles unfold to more than the limit of %d GiB", MOST_UNFOLDED_GIB);
}

static bool is_bitcode_or_spirv(const uint8_t *bytes, size_t size) {
    return size >= 4 && (memcmp(bytes, "BC\xc0\xde", 4) == 0 || memcmp(bytes, "\x03\x02\x23\x07", 4) == 0);
}

/* Code for the host, or for another vendor's GPU, is passed over. */
static bool read_entry(reader *read, const uint8_t *bytes, size_t size) {
    qc_code_object object = {.bytes = bytes, .size = size, .bundle = read->bundle};
    read->has_intermediate_code |= is_bitcode_or_spirv(bytes, size);
    if (!count_entry(read) || !count_bytes(read, size))
        return false;
    if (qc_read_code_target(bytes, size, &object.target)) {
        read->objects++;
        read->visit(&object, read->context);
    }
    return true;
}

/* ---- Containers. Each leaves `at` after its last byte. ---- */

/* The magic, a count, and for each entry its offset, its size, the length of its name and the name. */
static bool read_bundle(reader *read, span *bundle) {
    bundle->at = strlen(bundle_magic);
    uint64_t count = take(bundle, 8), end = 0;
    read->bundle++;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t offset = take(bundle, 8), size = take(bundle, 8), name_length = take(bundle, 8);
        if (!qc_is_within(bundle->at, name_length, bundle->size) || !qc_is_within(offset, size, bundle->size))
            return refuse_cut(read, "an entry of a bundle");
        bundle->at += name_length;
        if (offset + size > end)
            end = offset + size;
        if (!read_entry(read, bundle->bytes + offset, size))
            return false;
    }
    if (end > bundle->at)
        bundle->at = end;
    return bundle->at <= bundle->size || refuse_cut(read, "a bundle");
}

/* Fills all of `out`, or fails. */
static bool decompress(uint64_t method, span *from, uint8_t *out, size_t size) {
    const uint8_t *stream = from->bytes + from->at;
    uLong taken = from->size - from->at, made = size;
    if (method == METHOD_ZSTD) {
        taken = ZSTD_findFrameCompressedSize(stream, taken);
        if (ZSTD_isError(taken))
            return false;
        made = ZSTD_decompress(out, size, stream, taken);
    } else if (uncompress2(out, &made, stream, &taken) != Z_OK) {
        return false;
    }
    from->at += taken;
    return made == size;
}

/* LLVM's zstd streams have no checksum of their own. A tool that leaves the hash at 0 states none. */
static bool has_hash(const uint8_t *bytes, size_t size, uint64_t hash) {
    if (hash == 0)
        return true;
    struct md5_ctx md5;
    uint8_t digest[MD5_DIGEST_SIZE];
    md5_init(&md5);
    md5_update(&md5, size, bytes);
    md5_digest(&md5, sizeof digest, digest);
    return memcmp(digest, &hash, sizeof hash) == 0;
}

/* The magic, a version, a method, the size with this header (from version 2 on), the size of the bundle, half
 * of its MD5 hash, and the stream. Version 3 has 64-bit sizes. */
static bool read_compressed_bundle(reader *read, span *file) {
    file->at = strlen("CCOB");
    uint64_t version = take(file, 2), method = take(file, 2);
    size_t width = version == 3 ? 8 : 4;
    uint64_t whole = version == 1 ? file->size : take(file, width);
    uint64_t size = take(file, width), hash = take(file, 8);
    if (file->at <= file->size && (version < 1 || version > 3))
        return REFUSE(read, "version %" PRIu64 " of compressed bundles is not supported, only 1 to 3",
                      version);
    if (whole > file->size || file->at > whole)
        return refuse_cut(read, "a compressed bundle");
    if (method != METHOD_ZLIB && method != METHOD_ZSTD)
        return REFUSE(read, "a bundle is compressed by method %" PRIu64 ", which is neither zlib nor zstd",
                      method);
    if (size > (uint64_t)LARGEST_BUNDLE_GIB << 30)
        return REFUSE(read, "a compressed bundle unfolds to more than the limit of %d GiB",
                      LARGEST_BUNDLE_GIB);
    if (!count_bytes(read, size))
        return false;
    file->size = whole;
    qc_arena *scratch = qc_arena_new();
    uint8_t *bytes = qc_allocate(scratch, size, 1);
    bool is_sound = decompress(method, file, bytes, size) && has_hash(bytes, size, hash) &&
                    qc_compiled_format_of(bytes, size) == QC_COMPILED_BUNDLE;
    bool is_read = is_sound && read_bundle(read, &(span){bytes, size, 0});
    qc_arena_free(scratch);
    return is_sound ? is_read : REFUSE(read, "the file is damaged: a compressed bundle does not unfold");
}

/* The magic, a version, the whole size and the offset of the one entry. That has 24 bytes on its kind and its
 * strings, and then the offset and size of its image. OpenMP's programs have one for each GPU. */
static bool read_offload_binary(reader *read, span *file) {
    enum { HEADER_SIZE = 32, BEFORE_IMAGE = 24, ENTRY_SIZE = 40 };
    file->at = 4;
    uint64_t version = take(file, 4), whole = take(file, 8), entry = take(file, 8);
    if (whole < HEADER_SIZE || whole > file->size || !qc_is_within(entry, ENTRY_SIZE, whole))
        return refuse_cut(read, "an offload binary");
    if (version != 1)
        return REFUSE(read, "version %" PRIu64 " of offload binaries is not supported, only 1", version);
    file->at = entry + BEFORE_IMAGE;
    uint64_t offset = take(file, 8), size = take(file, 8);
    if (!qc_is_within(offset, size, whole))
        return refuse_cut(read, "an offload binary");
    file->at = whole;
    read->bundle++;
    return read_entry(read, file->bytes + offset, size);
}

static bool read_container(reader *read, span *file) {
    switch (qc_compiled_format_of(file->bytes, file->size)) {
    case QC_COMPILED_BUNDLE: return read_bundle(read, file);
    case QC_COMPILED_COMPRESSED_BUNDLE: return read_compressed_bundle(read, file);
    case QC_COMPILED_OFFLOAD_BINARY: return read_offload_binary(read, file);
    default: return REFUSE(read, "the file is damaged: it has other bytes where a bundle should start");
    }
}

/* A linker joins the containers of all translation units, with zeros between them. */
static bool read_containers(reader *read, const uint8_t *bytes, size_t size) {
    for (size_t at = 0; at < size;) {
        span rest = {bytes + at, size - at, 1};
        if (bytes[at] && !(count_entry(read) && read_container(read, &rest)))
            return false;
        at += rest.at;
    }
    return true;
}

/* ---- The host's files ---- */

static bool read_section(reader *read, Elf_Scn *section, const char *name) {
    bool is_entry = qc_starts_with(name, bundle_magic); /* the bundler gives each entry of an object one */
    if (!is_entry && !qc_equal(name, ".hip_fatbin") && !qc_equal(name, ".llvm.offloading"))
        return true;
    const Elf_Data *data = elf_rawdata(section, NULL);
    if (!data)
        return refuse_cut(read, "the section with the GPU's code");
    if (!data->d_buf)
        return true;
    if (is_entry)
        return read_entry(read, data->d_buf, data->d_size);
    return count_bytes(read, data->d_size) && read_containers(read, data->d_buf, data->d_size);
}

static bool read_sections(reader *read, Elf *elf) {
    size_t names = 0;
    if (elf_getshdrstrndx(elf, &names) != 0 || !elf_nextscn(elf, NULL))
        return REFUSE(read, "the file is cut off or damaged: it has no table of sections");
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name = gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (name && !read_section(read, section, name))
            return false;
    }
    return true;
}

static bool read_member(reader *read, const void *bytes, size_t size) {
    if (!qc_is_elf(bytes, size))
        return read_containers(read, bytes, size);
    read->bundle++;
    if (qc_read_code_target(bytes, size, &(qc_code_target){0}))
        return read_entry(read, bytes, size);
    qc_arena *scratch = qc_arena_new();
    bool is_read = read_sections(read, qc_open_elf(scratch, bytes, size));
    qc_arena_free(scratch);
    return is_read;
}

/* libelf finds the members. Those that are not compiled, such as the index, are passed over. */
static bool read_archive(reader *read, const void *bytes, size_t size) {
    qc_arena *scratch = qc_arena_new();
    Elf *archive = qc_open_elf(scratch, bytes, size), *member;
    bool is_read = true;
    for (Elf_Cmd next = ELF_C_READ_MMAP; is_read && archive && (member = elf_begin(-1, next, archive));) {
        size_t member_size = 0;
        const char *start = elf_rawfile(member, &member_size);
        next = elf_next(member);
        elf_end(member);
        /* A member is aligned only to two bytes. */
        if (start && qc_compiled_format_of(start, member_size) != QC_NOT_COMPILED)
            is_read = read_member(read, qc_copy(scratch, start, member_size), member_size);
    }
    qc_arena_free(scratch);
    return is_read;
}

bool qc_visit_code_objects(const char *path, const void *bytes, size_t size, qc_object_visitor *visit,
                           void *context, qc_diagnostics *diagnostics) {
    reader read = {.path = path, .visit = visit, .context = context, .diagnostics = diagnostics};
    bool is_archive = qc_compiled_format_of(bytes, size) == QC_COMPILED_ARCHIVE;
    if (!(is_archive ? read_archive(&read, bytes, size) : read_member(&read, bytes, size)))
        return false;
    if (read.objects)
        return true;
    if (read.has_intermediate_code)
        return REFUSE(&read, "its GPU code is LLVM bitcode or SPIR-V, not machine code: link it first, or "
                             "compile it for a GPU without -fgpu-rdc");
    return REFUSE(&read, "this file is not for a 64-bit AMD GPU, and holds no code for one");
}
