// C++ text as a list of lexemes, for what is decided without clang.
#pragma once
#include "base/vec.h"
#include "cc/lexeme.h"

typedef VEC(Lexeme) Tokens;

bool text_mentions(const char *text, const char *word);
bool directive_is(Lexeme directive, const char *names);

// Every lexeme but the newlines. One of kind LEXEME_END comes last, and is not counted.
Tokens tokens_of(Arena *arena, const char *text);
uint32_t tokens_find(const Tokens *tokens, const char *at); // The first that ends after `at`.
int token_nesting(Lexeme token);                            // 1 if it opens a bracket, and -1 if it closes one.

// The first from `start` on that is one of `spellings` outside any further brackets, or that closes an outer one.
uint32_t tokens_seek(const Tokens *tokens, uint32_t start, const char *spellings);

// If a lambda starts at `start`, the index of its closing brace. Otherwise `start`.
uint32_t tokens_skip_lambda(const Tokens *tokens, uint32_t start);
