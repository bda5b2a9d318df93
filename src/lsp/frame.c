/* A header is looked for anywhere in a line, since the body of a broken message runs into the next header. */
#include "lsp/frame.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "base/number.h"

enum { KEPT = 256 };

/* Keeps the end of a line that is too long. False at the end of the input. */
static bool read_line(FILE *in, char line[static KEPT]) {
    size_t length = 0;
    for (int byte; (byte = getc(in)) != '\n';) {
        if (byte == EOF)
            return false;
        if (length == KEPT - 1) {
            memmove(line, line + KEPT / 2, length - KEPT / 2);
            length -= KEPT / 2;
        }
        if (byte != '\r')
            line[length++] = (char)(byte ? byte : ' ');
    }
    line[length] = '\0';
    return true;
}

qc_frame_read qc_read_frame(qc_arena *arena, FILE *in) {
    static const char key[] = "Content-Length:";
    const char *problem = "a message has no Content-Length";
    unsigned long long size = 0;
    char line[KEPT];
    for (bool started = false;; started |= *line != '\0') {
        if (!read_line(in, line))
            return (qc_frame_read){0};
        if (!*line && started)
            break;
        const char *value = strcasestr(line, key);
        if (!value)
            continue;
        value += strlen(key) + strspn(value + strlen(key), " \t");
        const char *end = value;
        unsigned length;
        qc_take_decimal(&end, QC_LARGEST_MESSAGE, &length);
        size = length;
        problem = !isdigit((unsigned char)*value) || end[strspn(end, " \t")]
                      ? "Content-Length is not a number"
                  : size > QC_LARGEST_MESSAGE ? "a message is longer than the limit of 64 MiB"
                                              : NULL;
    }
    if (problem)
        return (qc_frame_read){.problem = problem};
    char *bytes = qc_allocate(arena, size + 1, 1);
    return fread(bytes, 1, size, in) == size ? (qc_frame_read){bytes, size, NULL} : (qc_frame_read){0};
}

void qc_write_frame(FILE *out, const json_t *message) {
    char *text = json_dumps(message, JSON_COMPACT);
    fprintf(out, "Content-Length: %zu\r\n\r\n%s", strlen(text), text);
    fflush(out);
    free(text);
}
