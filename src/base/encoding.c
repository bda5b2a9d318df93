#include "base/encoding.h"

#include <ctype.h>
#include <iconv.h>
#include <string.h>

static bool is_open(iconv_t converter) {
    return (intptr_t)converter != -1;
}

static unsigned last_line(const char *text) {
    unsigned line = 1;
    for (; *text; text++)
        line += *text == '\n';
    return line;
}

char *qc_decode_text(qc_arena *arena, const char *bytes, size_t size, const char *encoding, const char *path,
                     qc_diagnostics *diagnostics) {
    const char *name = encoding ? encoding : "UTF-8";
    size_t room = encoding ? 4 * size : size;
    size_t left = size;
    char *text = qc_allocate(arena, room + 1, 1);
    /* An empty name would ask iconv for the locale's encoding, and "//IGNORE" to drop what it cannot read. */
    bool is_name = isalnum((unsigned char)*name) && !strchr(name, '/');
    iconv_t converter = is_name ? iconv_open("UTF-8", name) : NULL;
    if (!is_name || !is_open(converter)) {
        qc_error(diagnostics, "'%s' is not an encoding; 'iconv -l' lists them", name);
        return NULL;
    }
    char *in = (char *)bytes, *out = text;
    iconv(converter, &in, &left, &out, &room);
    iconv(converter, NULL, NULL, &out, &room);
    iconv_close(converter);
    bool has_nul = text + strlen(text) != out;
    if (!left && !has_nul)
        return text;
    qc_error_in(diagnostics, path, last_line(text),
                "the byte 0x%02x is not %s text. Save the file as UTF-8, or name its encoding, as in "
                "--encoding UTF-16 or --encoding windows-1252",
                has_nul ? 0 : (unsigned char)*in, name);
    return NULL;
}

bool qc_encoding_table(const char *encoding, uint32_t characters[static 256]) {
    iconv_t converter = iconv_open("WCHAR_T", encoding);
    if (!is_open(converter))
        return false;
    for (unsigned code = 0; code < 256; code++) {
        char byte = (char)code, *in = &byte, *out = (char *)&characters[code];
        size_t left = 1, room = sizeof characters[code];
        characters[code] = QC_REPLACEMENT_CHARACTER;
        iconv(converter, &in, &left, &out, &room);
    }
    iconv_close(converter);
    return true;
}

uint32_t qc_take_character(const char **text) {
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*text)++;
    unsigned more = *bytes >= 0xf0 ? 3 : *bytes >= 0xe0 ? 2 : *bytes >= 0xc0;
    if (*bytes >= 0xf8 || (*bytes >= 0x80 && !more))
        return QC_REPLACEMENT_CHARACTER;
    uint32_t code = more ? *bytes & 0x3fU >> more : *bytes;
    for (unsigned i = 1; i <= more; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return QC_REPLACEMENT_CHARACTER;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    *text += more;
    bool valid = code >= least[more] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
    return valid ? code : QC_REPLACEMENT_CHARACTER;
}
