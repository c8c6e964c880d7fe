#include "cc/lexeme.h"

#include <string.h>

#include "base/bits.h"

static bool is_digit(char character) { return character >= '0' && character <= '9'; }

bool is_word_character(char character) {
  unsigned char letter = (unsigned char)character | ('a' - 'A');
  return (letter >= 'a' && letter <= 'z') || letter > 0x7f || is_digit(character) || character == '_' ||
         character == '$';
}

// The length of a backslash and newline, or 0. Compilers allow blanks between them.
static size_t splice_length(const char *at) {
  if (*at != '\\') return 0;
  size_t blanks = strspn(at + 1, " \t\r");
  return at[1 + blanks] == '\n' ? blanks + 2 : !at[1 + blanks] * (blanks + 1);
}

static const char *skip_line_comment(const char *at) {
  while (*at && *at != '\n') {
    size_t splice = splice_length(at);
    at += splice ? splice : 1;
  }
  return at;
}

// NULL if the text stops too soon.
static const char *skip_blanks(const char *at) {
  for (;;) {
    at += strspn(at, " \t\r\f\v");
    if (splice_length(at)) {
      if (!*(at += splice_length(at))) return NULL;
    } else if (at[0] == '/' && at[1] == '*') {
      if (!(at = strstr(at + 2, "*/"))) return NULL;
      at += 2;
    } else {
      return at[0] == '/' && at[1] == '/' ? skip_line_comment(at) : at;
    }
  }
}

static Lexeme unfinished(const char *at) { return (Lexeme){LEXEME_UNFINISHED, at, at + strlen(at)}; }

static Lexeme read_quoted(const char *start) {
  const char *at = start + 1;
  while (*at && *at != '\n' && *at != *start) {
    size_t splice = splice_length(at);
    at += splice ? splice : 1 + (*at == '\\');
    if (splice && !*at) return unfinished(start);
  }
  return *at == *start ? (Lexeme){LEXEME_QUOTED, start, at + 1} : (Lexeme){LEXEME_UNCLOSED, start, at};
}

static Lexeme read_raw_string(const char *start, const char *quote) {
  const char *delimiter = quote + 1;
  size_t length = strcspn(delimiter, "() \t\n\\");
  if (delimiter[length] != '(') return read_quoted(quote);
  for (const char *at = delimiter + length; (at = strchr(at, ')')); at++)
    if (!strncmp(at + 1, delimiter, length) && at[1 + length] == '"')
      return (Lexeme){LEXEME_QUOTED, start, at + length + 2};
  return unfinished(start);
}

static Lexeme read_word(const char *at) {
  Lexeme word = {LEXEME_WORD, at, at};
  while (is_word_character(*word.end)) word.end++;
  return *word.end == '"' && lexeme_is(word, "R LR uR UR u8R") ? read_raw_string(at, word.end) : word;
}

static Lexeme read_number(const char *start) {
  const char *at = start + 1;
  while (is_word_character(*at) || *at == '.' || (*at == '\'' && is_word_character(at[1])) ||
         ((*at == '+' || *at == '-') && strchr("eEpP", at[-1])))
    at++;
  return (Lexeme){LEXEME_NUMBER, start, at};
}

static Lexeme read_symbol(const char *at) {
  static const char *const longer[] = {"<<<", "<<=", "...", "<<", "<=", ">=", "::", "->", "++", "--", "&&",
                                       "||",  "==",  "!=",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^="};
  for (size_t i = 0; i < COUNT_OF(longer); i++)
    if (!strncmp(at, longer[i], strlen(longer[i]))) return (Lexeme){LEXEME_SYMBOL, at, at + strlen(longer[i])};
  return (Lexeme){LEXEME_SYMBOL, at, at + 1};
}

static Lexeme read_plain(const char *from) {
  const char *at = skip_blanks(from);
  if (!at) return unfinished(from);
  if (!*at) return (Lexeme){LEXEME_END, at, at};
  if (*at == '\n') return (Lexeme){LEXEME_NEWLINE, at, at + 1};
  if (is_digit(at[*at == '.'])) return read_number(at);
  if (is_word_character(*at)) return read_word(at);
  return *at == '"' || *at == '\'' ? read_quoted(at) : read_symbol(at);
}

Lexeme lexeme_read(const char *at, bool starts_line) {
  Lexeme first = read_plain(at), last = first;
  if (!starts_line || !lexeme_is(first, "#")) return first;
  while (last.kind != LEXEME_NEWLINE && last.kind != LEXEME_END) {
    last = read_plain(last.end);
    if (last.kind == LEXEME_UNFINISHED) return last;
  }
  return (Lexeme){LEXEME_DIRECTIVE, first.at, last.at};
}

Lexeme lexeme_after(Lexeme lexeme) { return lexeme_read(lexeme.end, lexeme.kind == LEXEME_NEWLINE); }

Lexeme lexeme_first(const char *text) {
  Lexeme lexeme = lexeme_read(text, true);
  while (lexeme.kind == LEXEME_NEWLINE) lexeme = lexeme_after(lexeme);
  return lexeme;
}

bool lexeme_is(Lexeme lexeme, const char *spellings) {
  size_t wanted = lexeme.end - lexeme.at;
  while (*spellings) {
    size_t length = strcspn(spellings, " ");
    if (length == wanted && !strncmp(spellings, lexeme.at, length)) return true;
    spellings += length + (spellings[length] == ' ');
  }
  return false;
}
