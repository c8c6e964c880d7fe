#include "repl/source/parse.h"

#include <string.h>

double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + ((double)now.tv_nsec / 1e9);
}

char *string_take(Arena *arena, CXString string) {
  const char *text = clang_getCString(string);
  char *copy = arena_format(arena, "%s", text ? text : "");
  clang_disposeString(string);
  return copy;
}

Item *draft_new_item(Draft *draft, ItemKind kind, const Item *whole, uint32_t start, uint32_t end) {
  Item *item = NEW(draft->lasting, Item);
  *item = (Item){kind, ++*draft->numbers, whole->file, arena_copy(draft->lasting, whole->text + start, end - start),
                 .fate = NEW(draft->lasting, Fate)};
  item_locate(whole, start, &item->line, &item->column);
  VEC_EACH (edit, &whole->edits)
    if (edit.offset >= start && edit.offset < end && edit.offset + edit.length <= end)
      item_edit(draft->lasting, item, edit.offset - start, edit.length, edit.text);
  return item;
}

void draft_list(Draft *draft, bool is_to_run) {
  Arena *arena = &draft->job.arena;
  draft->layer = compiler_layer(draft->compiler, &draft->items);
  draft->listing = (Listing){.path = arena_format(arena, "%s/input.cu", draft->job.scratch)};
  for (uint32_t i = draft->layer->items.count; i < draft->items.count; i++)
    listing_add(arena, &draft->listing, draft->items.at[i],
                is_to_run && draft->items.at[i]->number >= draft->first_new);
  listing_add_own(arena, &draft->listing, "");
}

void draft_parse_listing(Draft *draft, bool has_loose_statements) {
  Job *job = &draft->job;
  Words command = compiler_command(draft->compiler, job, SIDE_HOST, draft->layer);
  if (has_loose_statements) WORDS_ADD(job, &command, "-Xclang", "-fincremental-extensions");
  WORDS_ADD(job, &command, "-w", "-ferror-limit=0", draft->listing.path);
  struct CXUnsavedFile source = {draft->listing.path, draft->listing.text.at, draft->listing.text.count};
  clang_disposeTranslationUnit(draft->unit);
  draft->unit = NULL;
  double start = seconds_now();
  enum CXErrorCode problem = clang_parseTranslationUnit2FullArgv(draft->index, NULL, command.at, (int)command.count,
                                                                 &source, 1, CXTranslationUnit_None, &draft->unit);
  draft->parse_seconds = seconds_now() - start;
  compiler_heed_interrupt(draft->compiler);
  if (problem == CXError_Crashed) fail(ERROR_SYSTEM, "clang crashed on this input, which has been left out");
  if (problem) fail(ERROR_SYSTEM, "libclang cannot read what %s precompiles. Both must be version 19", clang_name());
}

void draft_parse(Draft *draft) {
  Arena *arena = &draft->job.arena;
  draft_list(draft, false);
  listing_add_text(arena, &draft->listing, draft->input);
  // A message about the semicolon points just past the last token.
  Tokens tokens = tokens_of(arena, draft->input->text);
  Item semicolon = {.file = draft->input->file, .text = ";\n"};
  item_locate(draft->input, tokens.count ? VEC_LAST(&tokens).end - draft->input->text : 0, &semicolon.line,
              &semicolon.column);
  chars_print(arena, &draft->listing.text, "\n");
  listing_add_text(arena, &draft->listing, &semicolon);
  draft_parse_listing(draft, true);
}

CXCursor draft_probe(Draft *draft, const Item *statement, bool binds) {
  Arena *arena = &draft->job.arena;
  draft_list(draft, false);
  listing_add_own(arena, &draft->listing, "void __heddle_probe() {");
  listing_add_text(arena, &draft->listing, statement);
  if (binds) {
    listing_add_own(arena, &draft->listing, "; auto &&__heddle_value = (");
    listing_add_text(arena, &draft->listing, statement);
  }
  listing_add_own(arena, &draft->listing, binds ? ");}" : ";}");
  draft_parse_listing(draft, false);
  Cursors cursors = cursor_children(arena, clang_getTranslationUnitCursor(draft->unit));
  while (cursors.count && strcmp(cursor_name(arena, VEC_LAST(&cursors)), "__heddle_probe") != 0) cursors.count--;
  return cursors.count ? cursor_child(arena, VEC_LAST(&cursors), CXCursor_CompoundStmt) : clang_getNullCursor();
}

void draft_release(Draft *draft) {
  clang_disposeTranslationUnit(draft->unit);
  draft->unit = NULL;
  arena_release(&draft->job.arena);
}

bool draft_has_errors(const Draft *draft) { return clang_getNumDiagnostics(draft->unit); }

static void write_message(Arena *arena, Chars *messages, CXDiagnostic message, const char *severity) {
  CXString file;
  unsigned line, column;
  clang_getPresumedLocation(clang_getDiagnosticLocation(message), &file, &line, &column);
  const char *name = string_take(arena, file), *text = string_take(arena, clang_getDiagnosticSpelling(message));
  if (has_prefix(text, "in file included from ")) return;
  if (*name) chars_print(arena, messages, "%s:%u:%u: ", name, line, column);
  chars_print(arena, messages, "%s: %s\n", severity, text);
}

Text draft_errors(Draft *draft) {
  enum { MOST_ERRORS = 20 };
  Arena *arena = &draft->job.arena;
  Chars messages = {0};
  chars_add(arena, &messages, "", 0);
  for (unsigned i = 0; i < clang_getNumDiagnostics(draft->unit) && i < MOST_ERRORS; i++) {
    CXDiagnostic error = clang_getDiagnostic(draft->unit, i);
    CXDiagnosticSet notes = clang_getChildDiagnostics(error);
    write_message(arena, &messages, error, "error");
    for (unsigned j = 0; j < clang_getNumDiagnosticsInSet(notes); j++)
      write_message(arena, &messages, clang_getDiagnosticInSet(notes, j), "note");
  }
  return (Text){messages.at, messages.count};
}

static Spot spot_in(Draft *draft, CXFile file, unsigned offset) {
  const char *path = file ? string_take(&draft->job.arena, clang_getFileName(file)) : "";
  const Listing *listing = &draft->listing;
  for (const Layer *layer = draft->layer; strcmp(listing->path, path) != 0; layer = layer->below) {
    if (!layer->below) return (Spot){0};
    listing = &layer->listing;
  }
  // The end of an extent is just past its last character.
  for (uint32_t i = listing->spans.count; i--;) {
    Span span = listing->spans.at[i];
    if (offset >= span.start && offset <= span.start + span.length)
      return (Spot){span.item, span.offset + (span.is_edit ? offset > span.start : offset - span.start)};
  }
  return (Spot){0};
}

Spot spot_of(Draft *draft, CXSourceLocation location) {
  CXFile file;
  unsigned offset;
  clang_getFileLocation(location, &file, NULL, NULL, &offset);
  return spot_in(draft, file, offset);
}

Spot spot_of_expansion(Draft *draft, CXSourceLocation location) {
  CXFile file;
  unsigned offset;
  clang_getExpansionLocation(location, &file, NULL, NULL, &offset);
  return spot_in(draft, file, offset);
}

CXCursor cursor_at_spot(Draft *draft, Spot spot) {
  const Listing *listing = &draft->listing;
  for (const Layer *layer = draft->layer; layer; listing = &layer->listing, layer = layer->below)
    VEC_EACH (span, &listing->spans) {
      if (span.item != spot.item || spot.offset < span.offset) continue;
      if (spot.offset - span.offset >= (span.is_edit ? 1 : span.length)) continue;
      CXFile file = clang_getFile(draft->unit, listing->path);
      unsigned offset = span.start + spot.offset - span.offset;
      return clang_getCursor(draft->unit, clang_getLocationForOffset(draft->unit, file, offset));
    }
  return clang_getNullCursor();
}

typedef struct Gathering {
  Arena *arena;
  Cursors cursors;
} Gathering;

static enum CXChildVisitResult gather(CXCursor cursor, CXCursor parent, CXClientData data) {
  Gathering *gathering = data;
  (void)parent;
  VEC_PUSH(gathering->arena, &gathering->cursors, cursor);
  return CXChildVisit_Continue;
}

Cursors cursor_children(Arena *arena, CXCursor parent) {
  Gathering gathering = {.arena = arena};
  clang_visitChildren(parent, gather, &gathering);
  return gathering.cursors;
}

CXCursor cursor_child(Arena *arena, CXCursor parent, enum CXCursorKind kind) {
  Cursors children = cursor_children(arena, parent);
  while (children.count && VEC_LAST(&children).kind != kind) children.count--;
  return children.count ? VEC_LAST(&children) : clang_getNullCursor();
}

bool cursor_is_function(CXCursor cursor) {
  return cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_FunctionTemplate ||
         cursor.kind == CXCursor_CXXMethod || cursor.kind == CXCursor_Constructor ||
         cursor.kind == CXCursor_Destructor || cursor.kind == CXCursor_ConversionFunction;
}

bool cursor_is_type(CXCursor cursor) {
  return cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_ClassDecl || cursor.kind == CXCursor_UnionDecl ||
         cursor.kind == CXCursor_EnumDecl || cursor.kind == CXCursor_ClassTemplate ||
         cursor.kind == CXCursor_ClassTemplatePartialSpecialization;
}

char *cursor_name(Arena *arena, CXCursor cursor) { return string_take(arena, clang_getCursorSpelling(cursor)); }
