/* Bytes to characters. Nothing here guesses an encoding, and all text inside qcode is UTF-8. */
#ifndef QC_BASE_ENCODING_H
#define QC_BASE_ENCODING_H

#include "base/diagnostic.h"

enum { QC_REPLACEMENT_CHARACTER = 0xfffd };

/* Decodes a file's bytes from an encoding that iconv knows, or from UTF-8 for NULL. The text keeps its byte
 * order mark and its line ends. NULL, with a diagnostic that names the line, if the bytes are not such text.
 */
char *qc_decode_text(qc_arena *arena, const char *bytes, size_t size, const char *encoding, const char *path,
                     qc_diagnostics *diagnostics);
/* The character of each byte in a single-byte encoding, or U+FFFD. False if iconv lacks the encoding. */
bool qc_encoding_table(const char *encoding, uint32_t characters[static 256]);
/* Takes one character from UTF-8 that has not ended. What is malformed gives U+FFFD. */
uint32_t qc_take_character(const char **text);

#endif
