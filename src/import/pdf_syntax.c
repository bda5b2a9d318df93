/* A hand-written lexer. Most of a manual's bytes are the numbers of lines and colours, so it allocates
 * nothing. */
#include "import/pdf_syntax.h"

#include <stdint.h>
#include <string.h>

enum { REGULAR, SPACE, DELIMITER };

static const unsigned char classes[256] = {
    [0] = SPACE,       ['\t'] = SPACE,    ['\n'] = SPACE,    ['\f'] = SPACE,
    ['\r'] = SPACE,    [' '] = SPACE,     ['('] = DELIMITER, [')'] = DELIMITER,
    ['<'] = DELIMITER, ['>'] = DELIMITER, ['['] = DELIMITER, [']'] = DELIMITER,
    ['{'] = DELIMITER, ['}'] = DELIMITER, ['/'] = DELIMITER, ['%'] = DELIMITER,
};

static const char *skip_space(const char *at, const char *end) {
    while (at < end && (classes[(unsigned char)*at] == SPACE || *at == '%'))
        if (*at++ == '%')
            while (at < end && *at != '\n' && *at != '\r')
                at++;
    return at;
}

static const char *word_end(const char *at, const char *end) {
    while (at < end && classes[(unsigned char)*at] == REGULAR)
        at++;
    return at;
}

static const char *string_end(const char *at, const char *end) {
    for (size_t depth = 1; at < end; at++) {
        if (*at == '\\' && at + 1 < end)
            at++;
        else if (*at == '(')
            depth++;
        else if (*at == ')' && --depth == 0)
            break;
    }
    return at;
}

static bool read_number(const char *at, const char *end, double *number) {
    enum { MOST_DIGITS = 18 };
    int64_t digits = 0, scale = 1, sign = *at == '-' ? -1 : 1;
    int count = 0;
    bool in_fraction = false;
    for (at += *at == '-' || *at == '+'; at < end; at++) {
        if (*at == '.') {
            in_fraction = true;
        } else if (*at < '0' || *at > '9') {
            return false;
        } else if (count++ < MOST_DIGITS) {
            digits = digits * 10 + (*at - '0');
            scale *= in_fraction ? 10 : 1;
        }
    }
    *number = (double)(sign * digits) / (double)scale;
    return count > 0;
}

qc_pdf_token qc_pdf_next_token(qc_pdf_lexer *lexer) {
    const char *end = lexer->end, *at = skip_space(lexer->at, end), *stop = at;
    qc_pdf_token token = {.kind = QC_PDF_END, .text = at};
    bool has_closer = false;
    if (at == end) {
        token.kind = QC_PDF_END;
    } else if (classes[(unsigned char)*at] == REGULAR) {
        stop = word_end(at, end);
        token.kind = read_number(at, stop, &token.number) ? QC_PDF_NUMBER : QC_PDF_KEYWORD;
    } else if (*at == '/') {
        token.kind = QC_PDF_NAME;
        stop = word_end(++token.text, end);
    } else if ((*at == '<' || *at == '>') && at + 1 < end && at[1] == *at) {
        token.kind = *at == '<' ? QC_PDF_DICTIONARY : QC_PDF_CLOSE;
        stop = at + 2;
    } else if (*at == '(' || *at == '<') {
        token.kind = *at == '(' ? QC_PDF_STRING : QC_PDF_HEX_STRING;
        stop = *at == '(' ? string_end(at + 1, end) : memchr(at, '>', (size_t)(end - at));
        stop = stop ? stop : end;
        token.text++;
        has_closer = stop < end;
    } else {
        token.kind = *at == '[' ? QC_PDF_ARRAY : *at == ']' ? QC_PDF_CLOSE : QC_PDF_KEYWORD;
        stop = at + 1;
    }
    token.length = (size_t)(stop - token.text);
    lexer->at = stop + has_closer;
    return token;
}

bool qc_pdf_token_is(const qc_pdf_token *token, qc_pdf_kind kind, const char *text) {
    return token->kind == kind && token->length == strlen(text) &&
           memcmp(token->text, text, token->length) == 0;
}

size_t qc_pdf_index(const qc_pdf_token *token) {
    bool is_number = token->kind == QC_PDF_NUMBER || token->kind == QC_PDF_REFERENCE;
    return is_number && token->number >= 0 && token->number <= INT32_MAX ? (size_t)token->number : SIZE_MAX;
}

static void decode_hex(const char *at, const char *end, qc_text *bytes) {
    int high = -1;
    for (; at < end; at++) {
        int letter = *at | 0x20;
        int digit = *at >= '0' && *at <= '9'         ? *at - '0'
                    : letter >= 'a' && letter <= 'f' ? letter - 'a' + 10
                                                     : -1;
        if (digit >= 0 && high >= 0)
            qc_text_add_char(bytes, (char)(high << 4 | digit));
        if (digit >= 0)
            high = high < 0 ? digit : -1;
    }
    if (high >= 0)
        qc_text_add_char(bytes, (char)(high << 4));
}

/* Returns the end of the escape whose backslash is just before `at`. */
static const char *decode_escape(const char *at, const char *end, qc_text *bytes) {
    static const char letters[] = "nrtbf", meanings[] = "\n\r\t\b\f";
    const char *start = at, *letter = *at ? strchr(letters, *at) : NULL;
    int octal = 0;
    for (; at < end && at < start + 3 && *at >= '0' && *at <= '7'; at++)
        octal = octal * 8 + (*at - '0');
    if (at > start) {
        qc_text_add_char(bytes, (char)octal);
        return at;
    }
    if (*at == '\r' || *at == '\n')
        return at + 1 + (*at == '\r' && at + 1 < end && at[1] == '\n');
    qc_text_add_bytes(bytes, letter ? &meanings[letter - letters] : at, 1);
    return at + 1;
}

void qc_pdf_decode_string(const qc_pdf_token *token, qc_text *bytes) {
    const char *at = token->text, *end = at + token->length;
    bytes->length = 0;
    if (token->kind == QC_PDF_HEX_STRING) {
        decode_hex(at, end, bytes);
        return;
    }
    while (at < end) {
        const char *backslash = memchr(at, '\\', (size_t)(end - at));
        qc_text_add_bytes(bytes, at, (size_t)((backslash ? backslash : end) - at));
        at = backslash && backslash + 1 < end ? decode_escape(backslash + 1, end, bytes) : end;
    }
}
