#include "repl/source/listing.h"

#include <string.h>

#include "base/names.h"

static void move_to(Arena *arena, Listing *listing, const Item *item, uint32_t offset) {
  unsigned line, column;
  item_locate(item, offset, &line, &column);
  chars_print(arena, &listing->text, "\n#line %u %s\n%*s", line, string_literal(arena, item->file), (int)column - 1,
              "");
}

static void add_span(Arena *arena, Listing *listing, Span span, const char *text) {
  span.start = listing->text.count;
  VEC_PUSH(arena, &listing->spans, span);
  chars_add(arena, &listing->text, text, span.length);
}

void listing_add_own(Arena *arena, Listing *listing, const char *text) {
  chars_print(arena, &listing->text, "\n#line 1 \"" PROMPT_OWN_FILE "\"\n%s\n", text);
}

void listing_add_text(Arena *arena, Listing *listing, const Item *item) {
  uint32_t done = 0;
  move_to(arena, listing, item, 0);
  VEC_EACH (edit, &item->edits) {
    add_span(arena, listing, (Span){0, edit.offset - done, item->number, done, false}, item->text + done);
    add_span(arena, listing, (Span){0, strlen(edit.text), item->number, edit.offset, true}, edit.text);
    done = edit.offset + edit.length;
    // An edit within a word or a literal cannot be followed by a new line.
    if (!is_word_character(item->text[done]) || !edit.length) move_to(arena, listing, item, done);
  }
  add_span(arena, listing, (Span){0, strlen(item->text + done), item->number, done, false}, item->text + done);
}

static void add_progress(Arena *arena, Listing *listing, unsigned number, const char *call) {
  listing_add_own(
      arena, listing,
      arena_format(arena, "static int __heddle_start_%u = (heddle_repl_progress(%u), %s0);", number, number, call));
}

static void add_statement(Arena *arena, Listing *listing, const Item *item) {
  listing_add_own(arena, listing,
                  arena_format(arena,
                               "#pragma clang diagnostic push\n#pragma clang diagnostic ignored \"-Wunused-value\"\n"
                               "static void __heddle_statement_%u() {",
                               item->number));
  if (item->shown_type) {
    move_to(arena, listing, item, 0);
    chars_print(arena, &listing->text, "HEDDLE_REPL_SHOW(%s,", item->shown_type);
  }
  listing_add_text(arena, listing, item);
  listing_add_own(arena, listing, item->shown_type ? ");}" : ";}");
  listing_add_own(arena, listing, "#pragma clang diagnostic pop");
  add_progress(arena, listing, item->number, arena_format(arena, "__heddle_statement_%u(), ", item->number));
}

// The directives within a statement that bear on later items.
static const char *lasting_directives(Arena *arena, const Item *statement) {
  Chars directives = {0};
  if (!strchr(statement->text, '#')) return "";
  Tokens tokens = tokens_of(arena, statement->text);
  VEC_EACH (token, &tokens)
    if (directive_is(token, "define undef if ifdef ifndef elif elifdef elifndef else endif"))
      chars_print(arena, &directives, "%.*s\n", (int)(token.end - token.at), token.at);
  return directives.at ? directives.at : "";
}

static void add_aliases(Arena *arena, Listing *listing, const Item *item, bool starts) {
  VEC_EACH (alias, &item->aliases) {
    const char *name = name_remove_marks(arena_format(arena, "%s", alias));
    if (starts) chars_print(arena, &listing->text, "\n#define %s %s\n", name, alias);
    else chars_print(arena, &listing->text, "\n#undef %s\n", name);
  }
}

static void add_declarations(Arena *arena, Listing *listing, const Item *item) {
  bool is_annotated = item->kind == ITEM_DECLARATION || item_includes_own_header(item);
  if (is_annotated)
    listing_add_own(arena, listing,
                    arena_format(arena,
                                 "#pragma clang attribute __heddle.push(__attribute__((annotate(\"heddle%u\"))), "
                                 "apply_to = variable(is_global))",
                                 item->number));
  add_aliases(arena, listing, item, true);
  listing_add_text(arena, listing, item);
  add_aliases(arena, listing, item, false);
  if (is_annotated) listing_add_own(arena, listing, "#pragma clang attribute __heddle.pop");
}

void listing_add(Arena *arena, Listing *listing, const Item *item, bool is_to_run) {
  if (item->is_retired) return;
  if (item->kind == ITEM_STATEMENT) {
    if (is_to_run) add_statement(arena, listing, item);
    else chars_print(arena, &listing->text, "\n%s", lasting_directives(arena, item));
    return;
  }
  if (item->kind == ITEM_INCLUDE || (item->kind == ITEM_DECLARATION && is_to_run))
    add_progress(arena, listing, item->number, "");
  add_declarations(arena, listing, item);
  if (item->kind == ITEM_INCLUDE)
    listing_add_own(arena, listing,
                    arena_format(arena, "static int __heddle_end_%u = (heddle_repl_progress(0), 0);", item->number));
}
