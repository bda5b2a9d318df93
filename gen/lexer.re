/* The shape of every token, from which re2c writes the scanner. src/parse/token.c has already made the text
 * plain and passed over white space. The text ends in a NUL, which no rule reads past. */
#include "parse/token.h"

#define TOKEN(name) return (*kind = QC_TOKEN_##name), (const char *)at
#define OPERATOR(name) *operation = QC_OPERATOR_##name; TOKEN(OPERATOR)
#define COMPOUND(name) *operation = QC_OPERATOR_##name; TOKEN(COMPOUND_ASSIGN)

const char *qc_scan_token(const char *text, qc_token_kind *kind, qc_operator *operation) {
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
    width = digits "'";
    integer = width? (digits | '0x' hex) ('U' | 'LL' | 'ULL')?;
    exponent = [+-]? digits;
    decimal_float = digits "." digits ('e' exponent)? | digits 'e' exponent;
    hex_float = '0x' hex ("." hex)? 'p' exponent;
    float = width? (decimal_float | hex_float) 'F'?;
    in_line = [^\x00\r\n];
    tail = [\x80-\xbf];

    "\x00" { at--; TOKEN(END); }
    "//" (in_line* (in_line \ [ \t]))? { TOKEN(COMMENT); }
    ["] (in_line \ ["])* ["] { TOKEN(STRING); }
    ["] (in_line \ ["])* { TOKEN(BAD_STRING); }

    "if" { TOKEN(IF); }
    "then" { TOKEN(THEN); }
    "elsif" { TOKEN(ELSIF); }
    "else" { TOKEN(ELSE); }
    "endif" { TOKEN(ENDIF); }
    "for" { TOKEN(FOR); }
    "while" { TOKEN(WHILE); }
    "do" { TOKEN(DO); }
    "endfor" { TOKEN(ENDFOR); }
    "endwhile" { TOKEN(ENDWHILE); }
    "break" { TOKEN(BREAK); }
    "return" { TOKEN(RETURN); }
    "declare" { TOKEN(DECLARE); }
    "lambda" { TOKEN(LAMBDA); }
    "eval" { TOKEN(EVAL); }
    letter word* { TOKEN(NAME); }

    integer { TOKEN(INTEGER); }
    float { TOKEN(FLOAT); }
    width letter word* { TOKEN(TYPE); }
    (integer | float) word+ | width | width? digits "." word* { TOKEN(BAD_NUMBER); }

    "||" { OPERATOR(LOGICAL_OR); }
    "&&" { OPERATOR(LOGICAL_AND); }
    "|" { OPERATOR(OR); }
    "^" { OPERATOR(XOR); }
    "&" { OPERATOR(AND); }
    "==" { OPERATOR(EQUAL); }
    "!=" { OPERATOR(NOT_EQUAL); }
    "<>" { OPERATOR(LESS_OR_GREATER); }
    "<" { OPERATOR(LESS); }
    "<=" { OPERATOR(LESS_EQUAL); }
    ">" { OPERATOR(GREATER); }
    ">=" { OPERATOR(GREATER_EQUAL); }
    "<<" { OPERATOR(SHIFT_LEFT); }
    ">>" { OPERATOR(SHIFT_RIGHT); }
    "+" { OPERATOR(PLUS); }
    "-" { OPERATOR(MINUS); }
    "*" { OPERATOR(TIMES); }
    "/" { OPERATOR(DIVIDE); }
    "%" { OPERATOR(REMAINDER); }
    "**" { OPERATOR(POWER); }
    "!" { OPERATOR(LOGICAL_NOT); }
    "~" { OPERATOR(COMPLEMENT); }

    "|=" { COMPOUND(OR); }
    "^=" { COMPOUND(XOR); }
    "&=" { COMPOUND(AND); }
    "<<=" { COMPOUND(SHIFT_LEFT); }
    ">>=" { COMPOUND(SHIFT_RIGHT); }
    "+=" { COMPOUND(PLUS); }
    "-=" { COMPOUND(MINUS); }
    "*=" { COMPOUND(TIMES); }
    "/=" { COMPOUND(DIVIDE); }
    "%=" { COMPOUND(REMAINDER); }
    "**=" { COMPOUND(POWER); }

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
    "+:" { TOKEN(PLUS_COLON); }

    [\xc2-\xdf] tail | [\xe0-\xef] tail{2} | [\xf0-\xf4] tail{3} { TOKEN(BAD_CHARACTER); }
    * { TOKEN(BAD_CHARACTER); }
    */
}
