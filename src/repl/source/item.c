#include "repl/source/item.h"

#include <string.h>

History history_copy(Arena *arena, const History *history) {
  History copy = {0};
  VEC_EACH (item, history) VEC_PUSH(arena, &copy, item);
  return copy;
}

uint32_t history_index(const History *history, unsigned number) {
  uint32_t index = 0;
  while (index < history->count && history->at[index]->number != number) index++;
  return index;
}

void item_edit(Arena *arena, Item *item, uint32_t offset, uint32_t length, const char *text) {
  VEC_EACH (edit, &item->edits)
    if (offset < edit.offset + edit.length && edit.offset < offset + length) return;
  Edit added = {offset, length, text};
  VEC_PUSH(arena, &item->edits, added);
  for (Edit *at = &VEC_LAST(&item->edits); at > item->edits.at && at[-1].offset + at[-1].length > offset; at--)
    at[0] = at[-1], at[-1] = added;
}

Item *item_copy(Arena *arena, const Item *item) {
  Item *copy = NEW(arena, Item);
  *copy = *item;
  memset(&copy->edits, 0, sizeof copy->edits);
  copy->aliases = (Words){0};
  VEC_EACH (edit, &item->edits) VEC_PUSH(arena, &copy->edits, edit);
  VEC_EACH (alias, &item->aliases) VEC_PUSH(arena, &copy->aliases, alias);
  return copy;
}

Item *item_with_edits_made(Arena *arena, const Item *item) {
  Item *copy = item_copy(arena, item);
  if (!item->edits.count) return copy;
  Chars text = {0};
  uint32_t done = 0;
  VEC_EACH (edit, &item->edits) {
    chars_print(arena, &text, "%.*s%s", (int)(edit.offset - done), item->text + done, edit.text);
    for (done = edit.offset; done < edit.offset + edit.length; done++)
      if (item->text[done] == '\n') chars_print(arena, &text, "\n");
  }
  chars_print(arena, &text, "%s", item->text + done);
  copy->text = text.at;
  copy->edits.count = 0;
  return copy;
}

void item_locate(const Item *item, uint32_t offset, unsigned *line, unsigned *column) {
  *line = item->line, *column = item->column;
  for (uint32_t i = 0; i < offset; i++) {
    if (item->text[i] == '\n') ++*line, *column = 1;
    else ++*column;
  }
}

bool item_includes_own_header(const Item *item) {
  return item->kind == ITEM_INCLUDE && item->text[strcspn(item->text, "<\"")] != '<';
}
