// What has been typed, cut into items. Each input is compiled after a replay of the items before it.
#pragma once
#include "cc/job.h"
#include "repl/source/chars.h"
#include "repl/source/tokens.h"

typedef enum ItemKind {
  ITEM_DIRECTIVES, // With any text that they skip.
  ITEM_INCLUDE,
  ITEM_DECLARATION,
  ITEM_STATEMENT, // Only its directives are replayed.
  ITEM_UNSPLIT,   // An input that is still being understood.
} ItemKind;

typedef struct Edit {
  uint32_t offset, length;
  const char *text;
} Edit;

typedef struct Variable {
  const char *name;
  bool has_state; // False for a constant or a closure, unless its initialiser has to run.
} Variable;

// What has become of an item in the process that runs it. All versions of the item share this.
typedef struct Fate {
  bool has_run;
  bool runs_code;     // It is a statement, or has an initialiser that is not constant.
  bool is_unfinished; // It was cut short, or never reached.
  const char *loss;   // If its variables are gone, says how, as in "lost with the process".
} Fate;

// An item of the history never changes. An edited copy takes its place.
typedef struct Item {
  ItemKind kind;
  unsigned number; // They rise from 1, and none is used twice.
  const char *file, *text;
  unsigned line, column;
  VEC(Edit) edits;         // In order. Messages give places as they were before these.
  Words aliases;           // Marked names, for which macros make the plain ones stand within this item.
  VEC(Variable) variables; // The host's, outside functions.
  const char *shown_type;  // Of an expression whose value is shown, as a string literal.
  const char *name;        // Of what it declares, if that is one thing. It has no mark.
  const char *rebound;     // A name that it defined, and by which earlier functions now mean a later definition.
  bool may_be_local;       // It defines nothing but variables, in a way that would do in a function too.
  bool lacks_semicolon, ends_input;
  bool is_single;  // It declares one thing.
  bool is_retired; // It has been replaced, and is kept only for a saved program's statements.
  bool is_implied; // Nobody typed it.
  bool has_device_code;
  bool ends_headers; // It is the last of the includes that its input starts with.
  Fate *fate;
} Item;

typedef VEC(const Item *) History;

History history_copy(Arena *arena, const History *history);
uint32_t history_index(const History *history, unsigned number); // The count, if it has no such item.

// Does nothing if the edit overlaps an earlier one.
void item_edit(Arena *arena, Item *item, uint32_t offset, uint32_t length, const char *text);
Item *item_copy(Arena *arena, const Item *item);
Item *item_with_edits_made(Arena *arena, const Item *item); // Its lines keep their numbers.

// Moves a place in the item's file from the item's start to this offset.
void item_locate(const Item *item, uint32_t offset, unsigned *line, unsigned *column);

bool item_includes_own_header(const Item *item); // One in quotes, as opposed to a library's.
