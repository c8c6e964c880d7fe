// Items as the source that clang reads. `#line` gives each piece of text the place at which it was typed.
#pragma once
#include "base/names.h"
#include "repl/source/item.h"

// Text that was copied from an item, or that an edit put there.
typedef struct Span {
  uint32_t start, length; // In the listing.
  unsigned item;
  uint32_t offset; // In the item.
  bool is_edit;
} Span;

typedef struct Listing {
  const char *path;
  Chars text;
  VEC(Span) spans;
} Listing;

// Every variable is annotated with its item's number. An item that is to run, as any `#include` may, comes after an
// initialiser that gives that number to `heddle_repl_progress`, and that runs it if it is a statement.
void listing_add(Arena *arena, Listing *listing, const Item *item, bool is_to_run);

void listing_add_own(Arena *arena, Listing *listing, const char *text);
void listing_add_text(Arena *arena, Listing *listing, const Item *item); // With nothing around it.
