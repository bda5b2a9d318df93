/* A buffer lies inside the bytes of its file, after any .npy header, so writing it back is one call. */
#include "cli/full/run_arguments.h"

#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/number.h"
#include "cli/full/array_formats.h"

/* No 32-bit index, even of 16-byte elements, reaches from one buffer into the next. */
#define FIRST_ADDRESS UINT64_C(0x400000000000)
#define SPACING (UINT64_C(1) << 37)
#define LARGEST_BUFFER (UINT64_C(4) << 30)

enum { ROOM_FOR_HEADER = 1 << 16 };

static bool refuse(qc_cli *cli, const char *spec, const char *problem) {
    return qc_error(&cli->diagnostics, "--arg %s: %s", spec, problem);
}

static bool has_suffix(qc_cli *cli, const char *path, const char *suffix) {
    return qc_ends_with(qc_lower_case(cli->arena, path), suffix);
}

/* Atomics need the host's bytes aligned. NumPy pads a header so that they are, but not every writer does. */
static char *with_aligned_data(qc_arena *arena, char *file, size_t size, size_t header_size) {
    enum { ALIGNMENT = 8 };
    if ((uintptr_t)(file + header_size) % ALIGNMENT == 0)
        return file;
    char *room = qc_allocate(arena, size + ALIGNMENT, 1);
    size_t shift = -(uintptr_t)(room + header_size) % ALIGNMENT;
    return memcpy(room + shift, file, size);
}

/* An array is known by its contents, so a pipe or a renamed copy is one too. */
static bool read_buffer(qc_cli *cli, qc_run_buffer *buffer, qc_run_type *type) {
    const char *path = buffer->path;
    size_t size = 0;
    buffer->file =
        qc_read_large_file(cli->arena, path, LARGEST_BUFFER + ROOM_FOR_HEADER, &size, &cli->diagnostics);
    if (!buffer->file)
        return false;
    const char *format = qc_array_format(cli->arena, buffer->file, size);
    if (format)
        return qc_error_in(&cli->diagnostics, path, 0, "this is %s: save the one array with numpy.save",
                           format);
    qc_npy_header header = {0};
    type->is_array = qc_is_npy(buffer->file, size) || has_suffix(cli, path, ".npy");
    if (type->is_array &&
        !qc_npy_read_header(cli->arena, path, buffer->file, size, &header, &cli->diagnostics))
        return false;
    if (!type->is_array)
        type->format = qc_general_format(buffer->file, size);
    type->element = header.element;
    buffer->file = with_aligned_data(cli->arena, buffer->file, size, header.size);
    buffer->header_size = header.size;
    buffer->size = size - header.size;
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
static bool make_buffer(qc_cli *cli, qc_run_buffer *buffer, qc_run_type *type) {
    char *path = qc_string(cli->arena, buffer->path);
    const char *size = cut_last(path);
    qc_array_element element = {'u', 8};
    bool is_typed = qc_element_named(qc_lower_case(cli->arena, size), &element);
    if (is_typed)
        size = cut_last(path);
    if (!*path || !qc_read_whole_number(size, 0, LARGEST_BUFFER, &buffer->size))
        return refuse(cli, type->spec,
                      "an output is out:PATH:BYTES or out:PATH:BYTES:f32, with at most 4 GiB");
    if (has_suffix(cli, path, ".npz"))
        return refuse(cli, type->spec, "an array is saved as .npy, not as .npz");
    type->is_array = has_suffix(cli, path, ".npy");
    if (is_typed && (!type->is_array || buffer->size % (element.width / 8)))
        return refuse(cli, type->spec,
                      "a type such as f32 or u16 is for a .npy file, and must divide its size");
    if (element.width > 8 || element.kind != 'u')
        type->element = element;
    qc_text header = {.arena = cli->arena};
    if (type->is_array)
        qc_npy_write_header(element, buffer->size, &header);
    buffer->path = path;
    buffer->header_size = header.length;
    buffer->file = qc_allocate(cli->arena, header.length + buffer->size + 1, 1);
    memcpy(buffer->file, qc_text_string(&header), header.length);
    return true;
}

static bool is_pipe(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
}

static bool add_buffer(qc_cli *cli, const char *kind, const char *rest, qc_run_type *type,
                       qc_run_arguments *arguments) {
    qc_run_buffer buffer = {.path = rest,
                            .address = FIRST_ADDRESS + arguments->buffers.count * SPACING,
                            .is_output = !qc_equal(kind, "in")};
    if (qc_equal(kind, "inout") && is_pipe(rest))
        return refuse(cli, type->spec, "the result cannot go back into a pipe; use a file");
    if (!(qc_equal(kind, "out") ? make_buffer(cli, &buffer, type) : read_buffer(cli, &buffer, type)))
        return false;
    type->is_buffer = true;
    if (!buffer.is_output)
        QC_PUSH(cli->arena, &arguments->inputs, buffer.path);
    QC_PUSH(cli->arena, &arguments->buffers, buffer);
    const void *address = qc_copy(cli->arena, &buffer.address, sizeof buffer.address);
    QC_PUSH(cli->arena, &arguments->values, (qc_argument){address, sizeof buffer.address});
    return true;
}

static qc_number_status read_float(const char *text, unsigned width, qc_number_bits *bits) {
    qc_float_shape format = {width, width == 16 ? 10 : width == 32 ? 23 : 52};
    uint64_t value;
    qc_number_status status = qc_read_float(text, format, &value);
    *bits = (qc_number_bits){{(uint32_t)value, (uint32_t)(value >> 32)}};
    return status;
}

/* Hex and binary give bits, and any other notation gives a value, which the type must hold. */
static qc_number_status read_scalar(const char *text, qc_run_type *type, qc_number_bits *bits) {
    qc_array_element element = type->element;
    bool is_bits = qc_number_form_of(text) == QC_FORM_BITS, is_negative = *text == '-';
    if (element.kind == 'f' && !is_bits)
        return read_float(text, element.width, bits);
    if (element.kind == 'f' && is_negative)
        return QC_NUMBER_MALFORMED;
    qc_number_status status = qc_read_integer(text, element.width, bits);
    if (status != QC_NUMBER_OK)
        return status;
    if (qc_number_width(bits) > element.width)
        return QC_NUMBER_TOO_LARGE;
    type->needs_its_sign = !is_bits && qc_number_width(bits) == element.width;
    return type->needs_its_sign && is_negative != (element.kind == 'i') ? QC_NUMBER_TOO_LARGE : QC_NUMBER_OK;
}

static bool add_scalar(qc_cli *cli, const char *text, qc_run_type *type, qc_run_arguments *arguments) {
    qc_number_bits *bits = QC_NEW(cli->arena, qc_number_bits);
    switch (read_scalar(text, type, bits)) {
    case QC_NUMBER_OK: break;
    case QC_NUMBER_MALFORMED: return refuse(cli, type->spec, "it is not a hex, decimal or float number");
    case QC_NUMBER_NOT_WHOLE: return refuse(cli, type->spec, "that is not a whole number");
    case QC_NUMBER_TOO_LARGE:
        return refuse(cli, type->spec, "the value does not fit that type; hex gives bits");
    case QC_NUMBER_TOO_SMALL:
        return refuse(cli, type->spec, "the value is so small that it would become zero");
    }
    QC_PUSH(cli->arena, &arguments->values, (qc_argument){bits->words, type->element.width / 8});
    return true;
}

static bool add_value(qc_cli *cli, const char *path, qc_run_type *type, qc_run_arguments *arguments) {
    qc_run_buffer buffer = {.path = path};
    if (!read_buffer(cli, &buffer, type))
        return false;
    QC_PUSH(cli->arena, &arguments->inputs, path);
    QC_PUSH(cli->arena, &arguments->values, (qc_argument){buffer.file + buffer.header_size, buffer.size});
    return true;
}

static bool add_argument(qc_cli *cli, qc_run_type *type, qc_run_arguments *arguments) {
    const char *spec = type->spec;
    size_t length = strcspn(spec, ":");
    const char *kind = qc_lower_case(cli->arena, qc_substring(cli->arena, spec, spec[length] ? length : 0));
    const char *rest = spec + length + 1;
    if (qc_equal(kind, "in") || qc_equal(kind, "out") || qc_equal(kind, "inout"))
        return add_buffer(cli, kind, rest, type, arguments);
    if (qc_element_named(kind, &type->element))
        return add_scalar(cli, rest, type, arguments);
    if (qc_equal(kind, "value"))
        return add_value(cli, rest, type, arguments);
    if (!qc_equal(kind, "local"))
        return refuse(
            cli, spec,
            "an argument is in:PATH, out:PATH:BYTES, inout:PATH, local:BYTES, value:PATH, or a scalar "
            "such as u32:7 or f32:1.5");
    qc_argument local = {0};
    if (!qc_read_whole_number(rest, 0, UINT32_MAX, &local.size))
        return refuse(cli, spec, "a pointer to LDS is local:BYTES");
    QC_PUSH(cli->arena, &arguments->values, local);
    return true;
}

/* A long run should not end in finding that its results have nowhere to go. */
static bool check_output(qc_cli *cli, const qc_run_arguments *arguments, size_t index) {
    const char *path = arguments->buffers.items[index].path, *problem = NULL;
    for (size_t i = 0; i < arguments->inputs.count; i++)
        if (qc_would_overwrite(cli->arena, path, arguments->inputs.items[i]))
            problem =
                "this is an input, and an output would overwrite it. To change it, give it once, as inout:";
    for (size_t i = 0; i < index; i++) {
        const qc_run_buffer *other = &arguments->buffers.items[i];
        if (other->is_output && qc_would_overwrite(cli->arena, path, other->path))
            problem = "another output goes to that file";
    }
    if (qc_would_overwrite(cli->arena, path, cli->arguments.items[0]))
        problem = "an output would overwrite the file of code";
    for (size_t i = 0; i < arguments->included.count; i++)
        if (qc_would_overwrite(cli->arena, path, arguments->included.items[i]))
            problem = "an output would overwrite this file, which the assembly includes";
    if (problem)
        return qc_error_in(&cli->diagnostics, path, 0, "%s", problem);
    return qc_cli_check_output(cli, path);
}

bool qc_read_run_arguments(qc_cli *cli, qc_run_arguments *arguments) {
    qc_strings specs = qc_cli_values(cli, "arg");
    for (size_t i = 0; i < specs.count; i++) {
        qc_run_type type = {.spec = specs.items[i]};
        if (!add_argument(cli, &type, arguments))
            return false;
        QC_PUSH(cli->arena, &arguments->types, type);
    }
    for (size_t i = 0; i < arguments->buffers.count; i++)
        if (arguments->buffers.items[i].is_output && !check_output(cli, arguments, i))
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
