/* A buffer lies inside the bytes of its file, after any .npy header, so writing it back is one call. */
#include "cli/run_arguments.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "emu/npy.h"
#include "verify/number.h"

/* No 32-bit index, even of 16-byte elements, reaches from one buffer into the next. */
#define FIRST_ADDRESS UINT64_C(0x400000000000)
#define SPACING (UINT64_C(1) << 37)
#define LARGEST_OUTPUT (UINT64_C(4) << 30)

static bool refuse(qc_cli *cli, const char *spec, const char *problem) {
    return qc_error(&cli->diagnostics, "--arg %s: %s", spec, problem);
}

static bool is_npy(qc_cli *cli, const char *path) {
    return qc_ends_with(qc_lower(cli->arena, path), ".npy");
}

static bool read_buffer(qc_cli *cli, qc_run_buffer *buffer) {
    size_t size = 0;
    buffer->file = qc_read_file(cli->arena, buffer->path, &size, &cli->diagnostics);
    if (!buffer->file ||
        (is_npy(cli, buffer->path) && !qc_npy_read_header(cli->arena, buffer->path, buffer->file, size,
                                                          &buffer->header_size, &cli->diagnostics)))
        return false;
    buffer->size = size - buffer->header_size;
    return true;
}

/* Cuts the last ":PART" from a text and returns the part, or "". */
static const char *cut_last(char *text) {
    char *colon = strrchr(text, ':');
    if (!colon)
        return "";
    *colon = '\0';
    return colon + 1;
}

/* The buffer's `path` is still PATH:BYTES or PATH:BYTES:TYPE. */
static bool make_buffer(qc_cli *cli, const char *spec, qc_run_buffer *buffer) {
    char *path = qc_string(cli->arena, buffer->path);
    const char *size = cut_last(path), *element = NULL;
    if (*size && strchr("uif", *size)) {
        element = size;
        size = cut_last(path);
    }
    if (!*path || !qc_read_whole_number(size, 0, LARGEST_OUTPUT, &buffer->size))
        return refuse(cli, spec, "an output is out:PATH:BYTES, with at most 4 GiB");
    qc_text header = {.arena = cli->arena};
    if (is_npy(cli, path) ? !qc_npy_write_header(element ? element : "u8", buffer->size, &header) : !!element)
        return refuse(cli, spec, "a type such as f32 or u16 is for a .npy file, and must divide its size");
    buffer->path = path;
    buffer->header_size = header.length;
    buffer->file = qc_allocate(cli->arena, header.length + buffer->size + 1, 1);
    memcpy(buffer->file, qc_text_string(&header), header.length);
    return true;
}

/* The same for any two spellings of a file, which need not exist. NULL if its folder does not. */
static const char *identity(qc_arena *arena, const char *path) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists && stat(dirname(qc_string(arena, path)), &status) != 0)
        return NULL;
    return qc_format(arena, "%lu %lu %s", status.st_dev, status.st_ino,
                     exists ? "" : basename(qc_string(arena, path)));
}

/* A long run should not end in finding that its results have nowhere to go. */
static bool check_output(qc_cli *cli, const char *spec, const qc_run_arguments *arguments, const char *path) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return refuse(cli, spec, "that is a folder");
    if (exists && !S_ISREG(status.st_mode))
        return true;
    const char *own = identity(cli->arena, path);
    if (!own || access(dirname(qc_string(cli->arena, path)), W_OK) != 0)
        return refuse(cli, spec, qc_format(cli->arena, "cannot write there: %s", strerror(errno)));
    for (size_t i = 0; i <= arguments->buffers.count; i++) {
        const qc_run_buffer *other = i < arguments->buffers.count ? &arguments->buffers.items[i] : NULL;
        const char *taken = identity(cli->arena, other ? other->path : cli->arguments.items[0]);
        if ((!other || other->is_output) && taken && qc_equal(own, taken))
            return refuse(cli, spec, other ? "another output goes to that file" : "that is the file of code");
    }
    return true;
}

static bool add_buffer(qc_cli *cli, const char *spec, const char *kind, const char *rest,
                       qc_run_arguments *arguments) {
    qc_run_buffer buffer = {.path = rest,
                            .address = FIRST_ADDRESS + arguments->buffers.count * SPACING,
                            .is_output = !qc_equal(kind, "in")};
    if (!(qc_equal(kind, "out") ? make_buffer(cli, spec, &buffer) : read_buffer(cli, &buffer)) ||
        (buffer.is_output && !check_output(cli, spec, arguments, buffer.path)))
        return false;
    QC_PUSH(cli->arena, &arguments->buffers, buffer);
    QC_PUSH(
        cli->arena, &arguments->values,
        (qc_argument){qc_copy(cli->arena, &buffer.address, sizeof buffer.address), sizeof buffer.address});
    return true;
}

static bool add_scalar(qc_cli *cli, const char *spec, const char *kind, const char *text,
                       qc_run_arguments *arguments) {
    unsigned width = (unsigned)strtoul(kind + 1, NULL, 10);
    bool is_float = *kind == 'f', is_bits = strpbrk(text, "xX") && !strpbrk(text, "pP");
    if (!is_float && !is_bits && text[strspn(text, "+-0123456789b")])
        return refuse(cli, spec, "that is not a whole number");
    /* f32:2 is the float 2.0, and only hex gives a float's bits. */
    if (is_float && *text && !text[strspn(text, "+-0123456789")])
        text = qc_format(cli->arena, "%s.0", text);
    qc_number_bits *bits = QC_NEW(cli->arena, qc_number_bits);
    const char *problem = qc_number_read(text, (qc_type){.width = (uint16_t)width}, width, bits);
    if (!problem && qc_number_width(bits) > width)
        problem = "the value does not fit";
    if (problem)
        return refuse(cli, spec, problem);
    QC_PUSH(cli->arena, &arguments->values, (qc_argument){bits->words, width / 8});
    return true;
}

static bool add_argument(qc_cli *cli, const char *spec, qc_run_arguments *arguments) {
    qc_strings buffers = qc_split(cli->arena, "in out inout", " ");
    qc_strings scalars = qc_split(cli->arena, "u8 u16 u32 u64 i8 i16 i32 i64 f16 f32 f64", " ");
    size_t length = strcspn(spec, ":");
    const char *kind = qc_lower(cli->arena, qc_substring(cli->arena, spec, spec[length] ? length : 0));
    const char *rest = spec + length + 1;
    if (qc_contains(&buffers, kind))
        return add_buffer(cli, spec, kind, rest, arguments);
    if (qc_contains(&scalars, kind))
        return add_scalar(cli, spec, kind, rest, arguments);
    qc_argument value = {0};
    if (qc_equal(kind, "local")) {
        if (!qc_read_whole_number(rest, 0, UINT32_MAX, &value.size))
            return refuse(cli, spec, "a pointer to LDS is local:BYTES");
    } else if (qc_equal(kind, "value")) {
        value.value = qc_read_file(cli->arena, rest, &value.size, &cli->diagnostics);
        if (!value.value)
            return false;
    } else {
        return refuse(
            cli, spec,
            "an argument is in:PATH, out:PATH:BYTES, inout:PATH, local:BYTES, value:PATH, or a scalar "
            "such as u32:7 or f32:1.5");
    }
    QC_PUSH(cli->arena, &arguments->values, value);
    return true;
}

bool qc_read_run_arguments(qc_cli *cli, qc_run_arguments *arguments) {
    qc_strings specs = qc_cli_values(cli, "arg");
    for (size_t i = 0; i < specs.count; i++)
        if (!add_argument(cli, specs.items[i], arguments))
            return false;
    return true;
}

bool qc_write_run_outputs(qc_cli *cli, const qc_run_arguments *arguments) {
    bool written = true;
    for (size_t i = 0; i < arguments->buffers.count; i++) {
        const qc_run_buffer *buffer = &arguments->buffers.items[i];
        if (buffer->is_output)
            written &= qc_write_file(buffer->path, buffer->file, buffer->header_size + buffer->size,
                                     &cli->diagnostics);
    }
    return written;
}
