#include "repl/source/tokens.h"

#include <string.h>

bool text_mentions(const char *text, const char *word) {
  for (const char *at = text; *word && (at = strstr(at, word)); at++)
    if ((at == text || !is_word_character(at[-1])) && !is_word_character(at[strlen(word)])) return true;
  return false;
}

bool directive_is(Lexeme directive, const char *names) {
  return directive.kind == LEXEME_DIRECTIVE && lexeme_is(lexeme_read(directive.at + 1, false), names);
}

Tokens tokens_of(Arena *arena, const char *text) {
  Tokens tokens = {0};
  for (Lexeme token = lexeme_first(text);; token = lexeme_after(token)) {
    if (token.kind != LEXEME_NEWLINE) VEC_PUSH(arena, &tokens, token);
    if (token.kind == LEXEME_END) break;
  }
  tokens.count--;
  return tokens;
}

uint32_t tokens_find(const Tokens *tokens, const char *at) {
  uint32_t low = 0, high = tokens->count;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (tokens->at[middle].end > at) high = middle;
    else low = middle + 1;
  }
  return low;
}

int token_nesting(Lexeme token) { return lexeme_is(token, "( [ {") - lexeme_is(token, ") ] }"); }

uint32_t tokens_seek(const Tokens *tokens, uint32_t start, const char *spellings) {
  int depth = 0;
  for (uint32_t i = start; i < tokens->count; i++) {
    if (!depth && lexeme_is(tokens->at[i], spellings)) return i;
    if ((depth += token_nesting(tokens->at[i])) < 0) return i;
  }
  return tokens->count;
}

uint32_t tokens_skip_lambda(const Tokens *tokens, uint32_t start) {
  if (!lexeme_is(tokens->at[start], "[") || lexeme_is(tokens->at[start + 1], "[")) return start;
  Lexeme before = tokens->at[start ? start - 1 : tokens->count];
  bool subscripts = before.kind == LEXEME_WORD ? !lexeme_is(before, "return") : lexeme_is(before, ") ] [ >");
  if (subscripts || before.kind == LEXEME_QUOTED) return start;
  uint32_t body = tokens_seek(tokens, start, "{ ;");
  return lexeme_is(tokens->at[body], "{") ? tokens_seek(tokens, body + 1, "}") : start;
}
