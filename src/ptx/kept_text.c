#include "ptx/kept_text.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "base/input_limits.h"

enum { MOST_INLINED = 64 };

typedef struct Writer {
  Arena *arena;
  const KeptLines *lines;
  const Map *places;
  VEC(char) text, files, names;
  Map file_numbers, named;
  uint64_t allowance; // Tables may ask for any amount of text. Past this much, the rest gets no places.
  bool has_place;     // The latest directive of this function named one.
} Writer;

#define PUT(writer, part, ...)                                                                                         \
  for (const char *next = arena_format((writer)->arena, __VA_ARGS__); *next; next++)                                   \
  VEC_PUSH((writer)->arena, &(writer)->part, *next)

// The end of a sequence comes before the start of the next, and otherwise rows at one address keep their order.
static int compare_rows(const void *left, const void *right) {
  const LineRow *a = *(const LineRow *const *)left, *b = *(const LineRow *const *)right;
  if (a->address != b->address) return a->address < b->address ? -1 : 1;
  if (!a->file != !b->file) return a->file ? 1 : -1;
  return (a > b) - (a < b);
}

static const LineRow **by_address(Arena *arena, LineRows rows) {
  const LineRow **sorted = (const LineRow **)NEW_ARRAY(arena, LineRow *, rows.count);
  for (uint32_t i = 0; i < rows.count; i++) sorted[i] = &rows.at[i];
  qsort((void *)sorted, rows.count, sizeof *sorted, compare_rows);
  return sorted;
}

KeptLines kept_lines_read(Arena *arena, const DebugSection *ptx, const DebugSection *source, Text strings) {
  KeptLines lines = {.source = lines_read(arena, source), .strings = strings};
  if (!lines.source.count) return lines;
  LineRows instructions = lines_read(arena, ptx);
  const LineRow **wanted = by_address(arena, instructions), **places = by_address(arena, lines.source), *place = NULL;
  for (uint32_t i = 0, next = 0; i < instructions.count; i++) {
    const LineRow *row = wanted[i];
    while (next < lines.source.count && places[next]->address <= row->address) place = places[next++];
    bool is_empty = i + 1 < instructions.count && wanted[i + 1]->address == row->address;
    if (is_empty || !row->file || !place || !place->file || !*place->file || !place->line) continue;
    const char *name = *row->file ? row->file : KEPT_TEXT_SECTION;
    void **text = map_slot(arena, &lines.places, name, strlen(name));
    if (!*text) *text = NEW(arena, Map);
    void **slot = map_slot(arena, *text, &row->line, sizeof row->line);
    if (!*slot) *slot = (void *)place;
  }
  return lines;
}

Text kept_text_take(Text *rest) {
  static const char header[] = "\0.version";
  const char *end = rest->at + rest->size, *first = memmem(rest->at, rest->size, header + 1, sizeof header - 2);
  const char *second = first ? memmem(first, end - first, header, sizeof header - 1) : NULL;
  const char *next = second ? second + 1 : end;
  Text taken = {rest->at, next - rest->at};
  while (next < end) {
    second = memmem(next, end - next, header, sizeof header - 1);
    size_t size = (second ? second + 1 : end) - next, period = taken.at + taken.size - first;
    // What comes before a text's header counts as the end of the one before, so the last copy may be shorter.
    if ((second ? size != period : size > period) || memcmp(first, next, size) != 0) break;
    next += size;
  }
  *rest = (Text){next, end - next};
  return taken;
}

static bool has_room(const Writer *writer) {
  return (uint64_t)writer->text.count + writer->files.count + writer->names.count < writer->allowance;
}

static unsigned file_number(Writer *writer, const char *path) {
  void **number = map_slot(writer->arena, &writer->file_numbers, path, strlen(path));
  if (*number) return (uintptr_t)*number;
  *number = (void *)(uintptr_t)writer->file_numbers.count;
  PUT(writer, files, "\n.file %u \"", writer->file_numbers.count);
  for (const unsigned char *at = (const unsigned char *)path; *at; at++)
    PUT(writer, files, *at < ' ' || *at == '"' || *at == '\\' ? "\\%03o" : "%c", *at);
  PUT(writer, files, "\"");
  return writer->file_numbers.count;
}

static void put_function_name(Writer *writer, size_t offset) {
  PUT(writer, text, ", function_name $L__name%zu", offset);
  void **named = map_slot(writer->arena, &writer->named, &offset, sizeof offset);
  if (*named) return;
  *named = writer;
  Text strings = writer->lines->strings;
  PUT(writer, names, "$L__name%zu: .b8 ", offset);
  for (; offset < strings.size && strings.at[offset]; offset++) PUT(writer, names, "%u,", (uint8_t)strings.at[offset]);
  PUT(writer, names, "0\n");
}

// The places of the calls come first, because that is how a directive finds the rest of its chain.
static void put_place(Writer *writer, const LineRow *place, unsigned depth) {
  const LineRow *call = place->call && depth < MOST_INLINED ? &writer->lines->source.at[place->call - 1] : NULL;
  if (call && !call->file) call = NULL;
  if (call) put_place(writer, call, depth + 1);
  if (!has_room(writer)) return;
  PUT(writer, text, ".loc %u %u 0", file_number(writer, place->file), place->line);
  if (call) {
    put_function_name(writer, place->function);
    PUT(writer, text, ", inlined_at %u %u 0", file_number(writer, call->file), call->line);
  }
  PUT(writer, text, " ");
}

// Gives the lines from `at` up to the next blank one the place of any that has one. They all had the same.
static void put_stretch_place(Writer *writer, const char *at, const char *end, uint32_t line) {
  const LineRow *place = NULL;
  for (; !place && at < end && *at; at += strnlen(at, end - at) + 1, line++)
    place = map_get(writer->places, &line, sizeof line);
  if (place && has_room(writer)) put_place(writer, place, 0);
  else if (writer->has_place) PUT(writer, text, ".loc 0 0 0 ");
  writer->has_place = place;
}

// A directive may stand only between a function's statements. Braces after `=` are an initialiser's.
typedef struct Syntax {
  unsigned depth;
  char last;
  bool in_function, in_string;
} Syntax;

static void follow(Syntax *syntax, char next) {
  syntax->in_string = next && syntax->in_string != (next == '"');
  if (syntax->in_string || (unsigned char)next <= ' ') return;
  if (next == '{' && !syntax->depth++) syntax->in_function = syntax->last != '=';
  if (next == '}' && syntax->depth) syntax->depth--;
  if (!syntax->depth) syntax->in_function = false;
  syntax->last = next;
}

Text kept_text_restore(Arena *arena, const KeptLines *lines, const char *name, Text kept) {
  Writer writer = {.arena = arena, .lines = lines, .places = map_get(&lines->places, name, strlen(name))};
  writer.allowance = min_u64((uint64_t)kept.size * LIMIT_DEBUG_EXPANSION, (uint64_t)LIMIT_CODE_MEGABYTES << 19);
  Syntax syntax = {0};
  uint32_t line = 1;
  for (const char *at = kept.at, *end = at + kept.size; at < end; line += !*at++) {
    bool starts_stretch = *at && at - kept.at >= 2 && !at[-1] && !at[-2];
    if (!syntax.in_function) writer.has_place = false;
    else if (writer.places && starts_stretch && strchr(";:{}", syntax.last)) put_stretch_place(&writer, at, end, line);
    follow(&syntax, *at);
    VEC_PUSH(arena, &writer.text, *at ? *at : '\n');
  }
  if (writer.files.count) PUT(&writer, text, "%.*s\n", (int)writer.files.count, writer.files.at);
  if (writer.names.count)
    PUT(&writer, text, ".section .debug_str {\n%.*s}\n", (int)writer.names.count, writer.names.at);
  VEC_PUSH(arena, &writer.text, '\0');
  return (Text){writer.text.at, writer.text.count - 1};
}
