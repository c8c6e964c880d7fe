// An input on its way into the history, and libclang's reading of it.
#pragma once
#include <clang-c/Index.h>

#include "repl/code/compiler.h"

// A place in an item's text. The item's number is 0 if the place is in none.
typedef struct Spot {
  unsigned item;
  uint32_t offset;
} Spot;

// Nothing in the session changes until a draft is committed.
typedef struct Draft {
  Compiler *compiler;
  CXIndex index;
  Job job;            // For what is not needed afterwards.
  Arena *lasting;     // For items.
  unsigned *numbers;  // The last that an item was given.
  unsigned first_new; // Items from this number on are the input's.
  History items;      // The history as the input leaves it.
  Item *input;        // What has not been split into `items` yet, or NULL.

  Words replaced;      // The names that it defines anew.
  bool alters_callers; // Earlier functions may now mean something else.
  Words remarks;       // For the user, if it is accepted.

  CXTranslationUnit unit; // The last parse,
  Layer *layer;           // over this layer,
  Listing listing;        // of this text.
  double parse_seconds;
} Draft;

Item *draft_new_item(Draft *draft, ItemKind kind, const Item *whole, uint32_t start, uint32_t end);

// Chooses the layer, and lists the items above it. Those of the input are listed to run, if `is_to_run`.
void draft_list(Draft *draft, bool is_to_run);

// Loose statements stand outside functions, and cannot be looked into. Nor then may a precompiled declaration be: clang
// keeps a pointer to its parser's freed scope, and would write through it.
void draft_parse_listing(Draft *draft, bool has_loose_statements);
void draft_parse(Draft *draft); // Lists the items, and the rest of the input with a semicolon after it.

// Parses a statement in a function after the items, and returns the body. If `binds`, the body ends by declaring a
// reference to the statement's value.
CXCursor draft_probe(Draft *draft, const Item *statement, bool binds);
void draft_release(Draft *draft);

bool draft_has_errors(const Draft *draft);
Text draft_errors(Draft *draft); // As clang would write them, with no quotations.

Spot spot_of(Draft *draft, CXSourceLocation location);           // Of a macro's argument, where it is written.
Spot spot_of_expansion(Draft *draft, CXSourceLocation location); // Of anything from a macro, where that is used.
CXCursor cursor_at_spot(Draft *draft, Spot spot);

typedef VEC(CXCursor) Cursors;

Cursors cursor_children(Arena *arena, CXCursor parent);
CXCursor cursor_child(Arena *arena, CXCursor parent, enum CXCursorKind kind); // The last such, or the null cursor.
bool cursor_is_function(CXCursor cursor);
bool cursor_is_type(CXCursor cursor); // A class, a union or an enumeration, or a template of one.
char *cursor_name(Arena *arena, CXCursor cursor);
char *string_take(Arena *arena, CXString string);

double seconds_now(void);
