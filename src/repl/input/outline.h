// Judges from its shape alone whether C++ that stops at the end of a line is whole. No names are looked up, so where
// `a * b(c)` could be either, it is taken for an expression.
#pragma once
#include "base/vec.h"
#include "cc/lexeme.h"

// The lexemes outside all brackets. A pair of brackets, with all that it holds, is one that reaches to its closer.
typedef VEC(Lexeme) Outline;

typedef enum Ending {
  ENDING_SHORT,  // More must follow.
  ENDING_OPEN,   // It is whole and has no semicolon, so it may be shown, or the next line may carry it on.
  ENDING_CLOSED, // By a semicolon or a body.
} Ending;

Ending outline_ending(const Outline *outline);

// Whether it starts by defining a function, a class or a template, and stops there. Then it runs nothing.
bool outline_only_defines(const Outline *outline);

// Whether an `else` or a `catch` would belong to it.
bool outline_invites_more(const Outline *outline);

// Whether the line that starts with `next` carries it on. The line is `indented` if it is further in than the first.
bool outline_is_continued(const Outline *outline, Lexeme next, bool indented);
