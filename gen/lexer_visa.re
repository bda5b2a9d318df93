/* The tokens and words of vISA assembly, from which re2c writes the scanners. They are those that Intel's
 * assembler takes (visa/CISA.l of intel-graphics-compiler), but no mnemonic or attribute is reserved. */
#include "asm/visa/scan.h"

#include <stddef.h>

#define TOKEN(name) return (*kind = QC_VISA_##name), (const char *)at
#define FORM(...) return (qc_visa_form){__VA_ARGS__}

/*!re2c
re2c:define:YYCTYPE = "unsigned char";
re2c:define:YYCURSOR = at;
re2c:define:YYMARKER = marker;
re2c:yyfill:enable = 0;

end = "\x00";
digits = [0-9]+;
letter = [a-zA-Z_$@];
word = letter | [0-9];
in_line = [^\x00\n];
type = 'u'? ('b' | 'w' | 'd' | 'q' | 'v') | 'f' | 'df' | 'hf' | 'bf' | 'vf' | 'bool' | 'hf8' | 'bf8' | 'tf32' | 'e2m1';
*/

const char *qc_scan_visa_token(const char *text, qc_visa_token_kind *kind) {
    const unsigned char *at = (const unsigned char *)text, *marker = at;
    /*!re2c
    integer = digits | '0x' [0-9a-fA-F]+;
    exponent = 'e' [+-]? digits;
    float = digits "." digits exponent? | digits exponent;
    open_comment = "/" "*" ([^*\x00] | "*"+ [^*/\x00])* "*"*;
    open_string = ["] (in_line \ ["\\] | "\\" in_line)*;
    no_break_space = "\xc2\xa0";
    tail = [\x80-\xbf];

    end { at--; TOKEN(END); }
    "\n" { TOKEN(END); }
    ([ \t\f] | no_break_space)+ | "\\\n" { TOKEN(BLANK); }
    "//" (in_line* (in_line \ [ \t\f]))? | open_comment "*" "/" { TOKEN(COMMENT); }
    open_comment { TOKEN(BAD_COMMENT); }
    open_string ["] { TOKEN(STRING); }
    open_string { TOKEN(BAD_STRING); }

    "%"? letter word* | digits ("GRF" | "word") { TOKEN(NAME); }
    "." (word* | digits "-" ("full" | "downsampled") | ("<" [a-zA-Z]+ ">")+) { TOKEN(SUFFIX); }
    integer { TOKEN(INTEGER); }
    float { TOKEN(FLOAT); }
    (integer | float) word+ { TOKEN(BAD_NUMBER); }

    ":" type { TOKEN(TYPE); }
    ":" ([du] digits word* ("." word+)? | "a" ("16" | "32" [su]? | "64") | [1-9] [0-9]* "x" digits) { TOKEN(SHAPE); }
    ":" letter word* { TOKEN(BAD_TYPE); }

    [()[\]{}<>,;:=+*/%&|^~!?-] | [<>=!] "=" | "<<" | ">>" | ">>>" { TOKEN(PUNCTUATION); }

    [\xc2-\xdf] tail | [\xe0-\xef] tail{2} | [\xf0-\xf4] tail{3} { TOKEN(BAD_CHARACTER); }
    * { TOKEN(BAD_CHARACTER); }
    */
}

const char *qc_scan_visa_label(const char *text) {
    const unsigned char *at = (const unsigned char *)text, *marker = at;
    /*!re2c
    (letter | "?") (word | [?.-])* ":" { return (const char *)at; }
    * { return NULL; }
    */
}

bool qc_is_visa_type(const char *text) {
    const unsigned char *at = (const unsigned char *)text, *marker = at;
    /*!re2c
    type end { return true; }
    * { return false; }
    */
}

int qc_visa_first_channel(const char *text) {
    const unsigned char *at = (const unsigned char *)text, *marker = at;
    /*!re2c
    'M' [1-8] '_NM'? end { return (text[1] - '1') * 4; }
    ('NM' | 'NoMask') end { return 0; }
    * { return -1; }
    */
}

/* The first rule that fits the whole mnemonic wins. */
qc_visa_form qc_visa_form_of(const char *mnemonic) {
    const unsigned char *at = (const unsigned char *)mnemonic, *marker = at;
    /*!re2c
    rest = [^\x00]* end;
    suffixes = end | "." rest;

    'add3.o' suffixes { FORM(.vectors = 4, .page = "add3o"); }
    ('mov' | 'setp' | 'not' | 'cbit' | 'fbh' | 'fbl' | 'lzd' | 'bfrev' | 'fcvt' | 'frc' | 'rnd' ('d' | 'u' | 'e' | 'z') | 'inv' |
     'log' | 'exp' | 'sqrt' 'm'? | 'rsqrt' | 'sin' | 'cos' | 'tanh' | 'sigm') suffixes { FORM(.vectors = 2); }
    ('add' | 'avg' | 'mul' 'h'? | 'div' 'm'? | 'mod' | 'pow' | 'min' | 'max' | 'sel' | 'cmp' | 'and' | 'or' | 'xor' |
     'shl' | 'shr' | 'asr' | 'rol' | 'ror' | 'sad2' | 'plane' | 'srnd' | 'rsqtm' | 'addr_add') suffixes {
        FORM(.vectors = 3);
    }
    ('mad' 'w'? | 'add3' | 'addc' | 'subb' | 'bfe' | 'bfn' | 'lrp' | 'dp4a' | 'sad2add' | 'invm') suffixes {
        FORM(.vectors = 4);
    }
    'bfi' suffixes { FORM(.vectors = 5); }

    'lsc_fence' suffixes { FORM(.may_lack_size = true); }
    'lsc_' word+ '.tgm' suffixes { FORM(.may_lack_size = true, .page = "lsc_typed"); }
    'lsc_' rest { FORM(.page = "lsc_untyped"); }
    'fence_' rest { FORM(.may_lack_size = true, .page = "fence"); }
    'sampler_cache_flush' end { FORM(.may_lack_size = true, .page = "cache_flush"); }
    '.'? 'file' end { FORM(.may_lack_size = true, .page = "file"); }
    '.'? 'loc' end { FORM(.may_lack_size = true, .page = "loc"); }
    ('barrier' | 'sbarrier' | 'nbarrier' | 'wait' | 'yield' | 'breakpoint' | 'lifetime' | 'faddr' | 'avs' | 'sample' |
     'sample_unorm' | 'load' | ('media_' | 'vme_') word+) suffixes {
        FORM(.may_lack_size = true);
    }
    'raw_sendc' suffixes { FORM(.page = "raw_send"); }
    'raw_sends' rest { FORM(.page = "raw_sends"); }
    'sample4' rest { FORM(.page = "3d_sample4"); }
    'sample_' rest | 'lod' suffixes { FORM(.page = "3d_sample"); }
    'load_' rest { FORM(.page = "3d_load"); }
    ('resinfo' | 'sampleinfo') suffixes { FORM(.page = "info"); }
    'rt_write_3d' suffixes { FORM(.page = "rt_write"); }
    'urb_write_3d' suffixes { FORM(.page = "urb_write"); }
    'svm_gather4scaled' suffixes { FORM(.page = "svm_gather4_scaled"); }
    'svm_scatter4scaled' suffixes { FORM(.page = "svm_scatter4_scaled"); }
    * { FORM(0); }
    */
}
