#include "base/typography.h"

#include "base/arena.h"

/* In the order of the characters. */
static const struct {
    uint32_t first, last;
    const char *plain;
} forms[] = {
    {0x00a0, 0x00a0, " "},  /* no-break space */
    {0x00ad, 0x00ad, ""},   /* soft hyphen */
    {0x2000, 0x200a, " "},  /* spaces of set widths */
    {0x200b, 0x200f, ""},   /* zero-width characters and marks of direction */
    {0x2010, 0x2011, "-"},  /* hyphens */
    {0x2013, 0x2013, "-"},  /* en dash */
    {0x2018, 0x2019, "'"},  /* single quotes */
    {0x201c, 0x201d, "\""}, /* double quotes */
    {0x202f, 0x202f, " "},  /* narrow no-break space */
    {0x2032, 0x2032, "'"},  /* prime */
    {0x2060, 0x2060, ""},   /* word joiner */
    {0x2212, 0x2212, "-"},  /* minus sign */
    {0xfb00, 0xfb00, "ff"},  {0xfb01, 0xfb01, "fi"},  {0xfb02, 0xfb02, "fl"},
    {0xfb03, 0xfb03, "ffi"}, {0xfb04, 0xfb04, "ffl"}, {0xfeff, 0xfeff, ""}, /* byte order mark */
};

const char *qc_plain_form(uint32_t character) {
    for (size_t i = 0; i < QC_COUNT(forms) && character >= forms[i].first; i++)
        if (character <= forms[i].last)
            return forms[i].plain;
    return NULL;
}
