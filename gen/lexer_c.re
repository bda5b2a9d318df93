/* The tokens of the C dialect (docs/visa.md), from which re2c writes its scanner. As in lexer.re, the text is
 * plain, starts at no white space, and ends in a NUL that no rule reads past. */
#include "parse/token.h"

#define TOKEN(name) return (*kind = QC_TOKEN_##name), (const char *)at
#define WITH(name, token) *operation = QC_OPERATOR_##name; TOKEN(token)

const char *qc_scan_c_token(const char *text, qc_token_kind *kind, qc_operator *operation) {
    const unsigned char *at = (const unsigned char *)text, *marker = at;
    /*!re2c
    re2c:define:YYCTYPE = "unsigned char";
    re2c:define:YYCURSOR = at;
    re2c:define:YYMARKER = marker;
    re2c:yyfill:enable = 0;

    digits = [0-9]+;
    hex = [0-9a-fA-F]+;
    letter = [a-zA-Z_];
    word = letter | [0-9];
    // A leading zero would make a number octal, which is more likely a slip than meant.
    integer = ("0" | [1-9][0-9]* | '0x' hex) ('U' | 'LL' | 'ULL')?;
    bare_hex = digits [A-F] [0-9A-F]*;
    exponent = 'e' [+-]? digits;
    float = (digits "." [0-9]* exponent? | digits exponent) 'F'?;
    in_line = [^\x00\r\n];
    in_comment = [^\x00*] | "*"+ [^\x00*/];
    tail = [\x80-\xbf];

    "\x00" { at--; TOKEN(END); }
    "//" (in_line* (in_line \ [ \t]))? { TOKEN(COMMENT); }
    "/*" in_comment* "*"+ "/" { TOKEN(COMMENT); }
    "/*" in_comment* "*"* { TOKEN(BAD_STRING); }

    "if" { TOKEN(IF); }
    "else" { TOKEN(ELSE); }
    "for" { TOKEN(FOR); }
    "while" { TOKEN(WHILE); }
    "break" { TOKEN(BREAK); }
    "do" { TOKEN(DO); }
    "return" | "continue" | "goto" | "switch" { TOKEN(RETURN); }
    letter word* { TOKEN(NAME); }

    float { TOKEN(FLOAT); }
    integer | bare_hex { TOKEN(INTEGER); }
    (digits | float) word+ { TOKEN(BAD_NUMBER); }

    "||" { WITH(LOGICAL_OR, OPERATOR); }
    "&&" { WITH(LOGICAL_AND, OPERATOR); }
    "|" { WITH(OR, OPERATOR); }
    "^" { WITH(XOR, OPERATOR); }
    "&" { WITH(AND, OPERATOR); }
    "==" { WITH(EQUAL, OPERATOR); }
    "!=" { WITH(NOT_EQUAL, OPERATOR); }
    "<" { WITH(LESS, OPERATOR); }
    "<=" { WITH(LESS_EQUAL, OPERATOR); }
    ">" { WITH(GREATER, OPERATOR); }
    ">=" { WITH(GREATER_EQUAL, OPERATOR); }
    "<<" { WITH(SHIFT_LEFT, OPERATOR); }
    ">>" { WITH(SHIFT_RIGHT, OPERATOR); }
    "+" { WITH(PLUS, OPERATOR); }
    "-" { WITH(MINUS, OPERATOR); }
    "*" { WITH(TIMES, OPERATOR); }
    "/" { WITH(DIVIDE, OPERATOR); }
    "%" { WITH(REMAINDER, OPERATOR); }
    "!" { WITH(LOGICAL_NOT, OPERATOR); }
    "~" { WITH(COMPLEMENT, OPERATOR); }

    "|=" { WITH(OR, COMPOUND_ASSIGN); }
    "^=" { WITH(XOR, COMPOUND_ASSIGN); }
    "&=" { WITH(AND, COMPOUND_ASSIGN); }
    "<<=" { WITH(SHIFT_LEFT, COMPOUND_ASSIGN); }
    ">>=" { WITH(SHIFT_RIGHT, COMPOUND_ASSIGN); }
    "+=" { WITH(PLUS, COMPOUND_ASSIGN); }
    "-=" { WITH(MINUS, COMPOUND_ASSIGN); }
    "*=" { WITH(TIMES, COMPOUND_ASSIGN); }
    "/=" { WITH(DIVIDE, COMPOUND_ASSIGN); }
    "%=" { WITH(REMAINDER, COMPOUND_ASSIGN); }
    "++" { WITH(PLUS, STEP); }
    "--" { WITH(MINUS, STEP); }

    "=" { TOKEN(ASSIGN); }
    "(" { TOKEN(OPEN_PARENTHESIS); }
    ")" { TOKEN(CLOSE_PARENTHESIS); }
    "[" { TOKEN(OPEN_BRACKET); }
    "]" { TOKEN(CLOSE_BRACKET); }
    "{" { TOKEN(OPEN_BRACE); }
    "}" { TOKEN(CLOSE_BRACE); }
    "," { TOKEN(COMMA); }
    ";" { TOKEN(SEMICOLON); }
    "." { TOKEN(DOT); }
    "?" { TOKEN(QUESTION); }
    ":" { TOKEN(COLON); }

    [\xc2-\xdf] tail | [\xe0-\xef] tail{2} | [\xf0-\xf4] tail{3} { TOKEN(BAD_CHARACTER); }
    * { TOKEN(BAD_CHARACTER); }
    */
}
