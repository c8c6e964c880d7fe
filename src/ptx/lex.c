#include "ptx/lex.h"

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_letter(char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; }
static bool is_word(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '$'; }

static const char *skip_word(const char *at) {
  while (is_word(*at)) at++;
  return at;
}

static const char *skip_block_comment(Lexer *lexer, const char *start) {
  for (const char *at = start + 2; at < lexer->source->end; at++) {
    if (at[0] == '*' && at[1] == '/') return at + 2;
    lexer->line += *at == '\n';
  }
  ptx_fail_at(lexer->source, start, ERROR_MALFORMED, "this comment never ends");
}

// Old compilers' debugging information, and what the C preprocessor leaves behind.
static bool starts_ignored_line(const char *at) {
  if (at[0] == '#') return !strncmp(at, "#line", 5) || (at[1] == ' ' && is_digit(at[2]));
  return at[0] == '@' ? !strncmp(at, "@@DWARF", 7) : at[0] == '/' && at[1] == '/';
}

static const char *skip_blanks(Lexer *lexer, const char *at) {
  for (;;) {
    if (*at == ' ' || (*at >= '\t' && *at <= '\r')) lexer->line += *at++ == '\n';
    else if (starts_ignored_line(at)) at += strcspn(at, "\n");
    else if (at[0] == '/' && at[1] == '*') at = skip_block_comment(lexer, at);
    else return at;
  }
}

static const char *skip_number(const char *at) {
  while (is_digit(*at) || *at == '.') at++;
  if ((*at == 'e' || *at == 'E') && (at[1] == '+' || at[1] == '-')) at += 2;
  return skip_word(at);
}

static const char *skip_dotted(const char *at) {
  at = skip_word(at + 1);
  while (at[0] == ':' && at[1] == ':') at = skip_word(at + 2);
  return at;
}

static const char *skip_string(const Lexer *lexer, const char *start) {
  const char *at = start + 1;
  for (; *at != '"'; at++) {
    at += *at == '\\';
    if (!*at || *at == '\n') ptx_fail_at(lexer->source, start, ERROR_MALFORMED, "this string never ends");
  }
  return at + 1;
}

static int punctuation(const Lexer *lexer, const char *at) {
  static const char pairs[][3] = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
  if (*at == ',' || *at == ';') return *at;
  for (int i = 0; i <= TOKEN_OR - TOKEN_SHIFT_LEFT; i++)
    if (at[0] == pairs[i][0] && at[1] == pairs[i][1]) return TOKEN_SHIFT_LEFT + i;
  if (!*at || !strchr("[]{}()<>+-*/%&|^~!?:=@", *at))
    ptx_fail_at(lexer->source, at, ERROR_MALFORMED, "the character 0x%02x has no meaning in PTX", (uint8_t)*at);
  return *at;
}

void lex_next(Lexer *lexer) {
  const char *previous_end = lexer->text.at + lexer->text.size;
  const char *at = skip_blanks(lexer, previous_end), *end;
  // The ".2" of "tex.2d" is no fraction.
  bool continues_word = at == previous_end && (lexer->kind == TOKEN_NAME || lexer->kind == TOKEN_DOTTED);
  if (is_digit(*at) || (*at == '.' && is_digit(at[1]) && !continues_word)) {
    lexer->kind = TOKEN_NUMBER;
    end = skip_number(at);
  } else if (is_word(*at) || (*at == '%' && is_word(at[1]))) {
    lexer->kind = TOKEN_NAME;
    end = skip_word(at + 1);
  } else if (*at == '.' && is_word(at[1])) {
    lexer->kind = TOKEN_DOTTED;
    end = skip_dotted(at);
  } else if (*at == '"') {
    lexer->kind = TOKEN_STRING;
    end = skip_string(lexer, at);
  } else if (at == lexer->source->end) {
    lexer->kind = TOKEN_END;
    end = at;
  } else {
    lexer->kind = punctuation(lexer, at);
    end = at + (lexer->kind >= TOKEN_SHIFT_LEFT ? 2 : 1);
  }
  lexer->text = (Text){at, (uint32_t)(end - at)};
}

Lexer lex_from(const PtxSource *source, const char *at) {
  Lexer lexer = {.source = source, .text = {at, 0}, .line = 1};
  lex_next(&lexer);
  return lexer;
}
