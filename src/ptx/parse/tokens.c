#include "ptx/parse/parser.h"

void parse_expected(const Parser *parser, const char *what) {
  Text found = parser->token.text;
  if (parser->token.kind == TOKEN_END) MALFORMED_AT(parser, found, "expected %s, but the PTX ends here", what);
  MALFORMED_AT(parser, found, "expected %s, but found '%.*s'", what, TEXT_ARGUMENTS(found));
}

void parse_punctuation(Parser *parser, char mark) {
  if (!accept_token(parser, mark)) parse_expected(parser, (char[]){'\'', mark, '\'', '\0'});
}

Text parse_token(Parser *parser, int kind, const char *what) {
  Text text = parser->token.text;
  if (!accept_token(parser, kind)) parse_expected(parser, what);
  return text;
}

static bool is_octal(char c) { return c >= '0' && c <= '7'; }

// Compilers escape quotes and backslashes, and write bytes beyond ASCII in octal. Old ones escape nothing in
// a Windows path.
char *parse_string(Parser *parser) {
  Text quoted = parse_token(parser, TOKEN_STRING, "a string");
  char *string = NEW_ARRAY(parser->arena, char, quoted.size), *out = string;
  for (const char *at = quoted.at + 1; *at != '"'; out++) {
    bool escaped = *at == '\\' && (at[1] == '"' || at[1] == '\\' || is_octal(at[1]));
    at += escaped;
    if (escaped && is_octal(*at)) {
      for (int digits = 0; digits < 3 && is_octal(*at); digits++) *out = (char)(*out * 8 + *at++ - '0');
    } else {
      *out = *at++;
    }
  }
  return string;
}

int parse_peek(const Parser *parser) {
  Lexer ahead = parser->token;
  lex_next(&ahead);
  return ahead.kind;
}

void parse_descend(Parser *parser) {
  parse_limit(parser, parser->token.text, ++parser->depth, LIMIT_NESTING, "nested levels");
}
