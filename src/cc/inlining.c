// nvcc's `.loc` says what was inlined where, and clang's does not, so an atomic in libcu++ would have only a line of
// that library's. Optimised IR knows. Each inlined location is therefore given a line that stands for its node of
// metadata, and once LLVM has carried that into the PTX, the directive is written out as nvcc would have it.
#include <stdlib.h>

#include "base/bits.h"
#include "base/map.h"
#include "cc/job.h"

#define LOCATION "\t.loc\t"
#define FILE_DIRECTIVE "\t.file\t"
#define NAME_LABEL "$L__inlined_name"

enum {
  FIRST_STAND_IN = 1 << 30, // The line that stands for node 0.
  LONGEST_TEMPLATE = 80,    // A longer name loses its template's arguments.
};

// One line of metadata, `!N = ...`.
typedef struct Node {
  const char *text;
  uint32_t number; // A file's in the PTX, once it is known.
  bool is_named;   // It is a function whose name the PTX refers to.
} Node;

typedef struct Position {
  uint32_t file, line, column;
} Position;

struct Inlining {
  Job *job;
  const char *module, *ptx;
  VEC(Node) nodes;
  Map files; // From a path, quoted as in PTX, to its number.
  uint32_t file_count;
  Words new_files;
  Map latest; // From a position to the node of the function's last `.loc` there, or NULL if it was not an inlined call.
};

static const char *field(const Node *node, const char *name) {
  bool is_quoted = false;
  for (const char *at = node->text; *at && *at != '\n'; at++) {
    is_quoted ^= *at == '"';
    if (!is_quoted && (*at == '(' || *at == ' ') && has_prefix(at + 1, name) && at[1 + strlen(name)] == ':')
      return at + 1 + strlen(name) + strlen(": ");
  }
  return NULL;
}

static uint32_t number_in(const Node *node, const char *name) {
  const char *value = field(node, name);
  return value ? (uint32_t)strtoul(value, NULL, 10) : 0;
}

static Node *node_in(const Inlining *inlining, const Node *node, const char *name) {
  const char *value = node ? field(node, name) : NULL;
  size_t index = value && *value == '!' ? strtoul(value + 1, NULL, 10) : SIZE_MAX;
  return index < inlining->nodes.count ? &inlining->nodes.at[index] : NULL;
}

// The IR writes a backslash as two, and other odd bytes in hexadecimal.
static char *string_in(const Inlining *inlining, const Node *node, const char *name) {
  const char *value = node ? field(node, name) : NULL, *from = value ? value + 1 : "\"";
  char *string = arena_allocate(&inlining->job->arena, strcspn(from, "\"") + 1, 1);
  for (char *to = string; *from != '"'; to++) {
    *to = *from++;
    if (*to != '\\') continue;
    if (*from == '\\') from++;
    else *to = (char)strtoul((char[]){from[0], from[1], 0}, NULL, 16), from += 2;
  }
  return string;
}

static bool is_kind(const Node *node, const char *kind) {
  const char *text = strchr(node->text, '=') + strlen("= ");
  return has_prefix(text + (has_prefix(text, "distinct ") ? strlen("distinct ") : 0), kind);
}

// Locations that differ only in their column share a line, so that LLVM keeps it if it merges two instructions.
static void write_module(FILE *out, void *argument) {
  Inlining *inlining = argument;
  const char *rest = inlining->module;
  Map firsts = {0};
  for (Node *node = inlining->nodes.at; node < inlining->nodes.at + inlining->nodes.count; node++) {
    const Node *call = is_kind(node, "!DILocation(") ? node_in(inlining, node, "inlinedAt") : NULL;
    if (!call) continue;
    const uintptr_t key[] = {number_in(node, "line"), (uintptr_t)node_in(inlining, node, "scope"), (uintptr_t)call};
    void **first = map_slot(&inlining->job->arena, &firsts, key, sizeof key);
    if (!*first) *first = node;
    const char *line = field(node, "line");
    fwrite(rest, 1, (size_t)(line - rest), out);
    fprintf(out, "%td", FIRST_STAND_IN + ((Node *)*first - inlining->nodes.at));
    rest = line + strspn(line, "0123456789");
  }
  fputs(rest, out);
}

Inlining *inlining_hide(Job *job, Text *module) {
  Inlining *inlining = NEW(&job->arena, Inlining);
  *inlining = (Inlining){.job = job, .module = module->at};
  for (const char *line = module->at; *line; line = next_line(line))
    if (line[0] == '!' && line[1] >= '0' && line[1] <= '9') {
      INVARIANT(strtoul(line + 1, NULL, 10) == inlining->nodes.count);
      VEC_PUSH(&job->arena, &inlining->nodes, (Node){.text = line});
    }
  *module = text_printed(job, write_module, inlining);
  return inlining;
}

static const char *quoted_as_in_ptx(Arena *arena, const char *path) {
  char *quoted = arena_allocate(arena, strlen(path) + 1, sizeof "\\000"), *to = quoted;
  *to++ = '"';
  for (const unsigned char *from = (const unsigned char *)path; *from; from++) {
    bool is_printable = *from >= ' ' && *from <= '~';
    to += sprintf(to, !is_printable ? "\\%03o" : *from == '"' || *from == '\\' ? "\\%c" : "%c", *from);
  }
  *to = '"';
  return quoted;
}

// A file that has only calls, and no instruction of its own, is not yet in the PTX.
static uint32_t file_number(Inlining *inlining, Node *file) {
  if (!file || file->number) return file ? file->number : 0;
  Arena *arena = &inlining->job->arena;
  const char *name = string_in(inlining, file, "filename"), *folder = string_in(inlining, file, "directory");
  const char *separator = has_suffix(folder, "/") ? "" : "/";
  const char *path =
      quoted_as_in_ptx(arena, *name == '/' || !*folder ? name : arena_format(arena, "%s%s%s", folder, separator, name));
  void **number = map_slot(arena, &inlining->files, path, strlen(path));
  if (!*number) {
    *number = (void *)(uintptr_t)++inlining->file_count;
    VEC_PUSH(arena, &inlining->new_files, arena_format(arena, FILE_DIRECTIVE "%u %s\n", inlining->file_count, path));
  }
  return file->number = (uint32_t)(uintptr_t)*number;
}

static Position position_of(Inlining *inlining, const Node *location) {
  Node *file = node_in(inlining, node_in(inlining, location, "scope"), "file");
  return (Position){file_number(inlining, file), number_in(location, "line"), number_in(location, "column")};
}

static Node *function_of(const Inlining *inlining, const Node *location) {
  Node *scope = node_in(inlining, location, "scope");
  while (!is_kind(scope, "!DISubprogram(")) scope = node_in(inlining, scope, "scope");
  return scope;
}

static void **latest_at(Inlining *inlining, Position position) {
  return map_slot(&inlining->job->arena, &inlining->latest, &position, sizeof position);
}

// An `inlined_at` means the latest `.loc` at its position, so the call's own may have to be written first.
static void write_location(FILE *out, Inlining *inlining, const Node *location, Position at) {
  Node *call = node_in(inlining, location, "inlinedAt");
  Position call_at = call ? position_of(inlining, call) : at;
  if (call && *latest_at(inlining, call_at) != call) {
    write_location(out, inlining, call, call_at);
    *latest_at(inlining, call_at) = call;
  }
  fprintf(out, LOCATION "%u %u %u", at.file, at.line, at.column);
  if (call) {
    Node *function = function_of(inlining, location);
    function->is_named = true;
    fprintf(out, ", function_name " NAME_LABEL "%td, inlined_at %u %u %u", function - inlining->nodes.at, call_at.file,
            call_at.line, call_at.column);
  }
  fputc('\n', out);
}

// Returns false if the directive can stay as it is.
static bool restore_location(FILE *out, Inlining *inlining, const char *directive) {
  char *rest = (char *)directive + strlen(LOCATION);
  Position at = {(uint32_t)strtoul(rest, &rest, 10), 0, 0};
  at.line = (uint32_t)strtoul(rest, &rest, 10);
  at.column = (uint32_t)strtoul(rest, &rest, 10);
  const Node *location =
      at.line - FIRST_STAND_IN < inlining->nodes.count ? &inlining->nodes.at[at.line - FIRST_STAND_IN] : NULL;
  if (location) {
    at.line = number_in(location, "line");
    write_location(out, inlining, location, at);
  }
  *latest_at(inlining, at) = NULL;
  return location;
}

static void write_names(FILE *out, const Inlining *inlining) {
  bool has_section = false;
  VEC_EACH (node, &inlining->nodes) {
    if (!node.is_named) continue;
    if (!has_section) fputs("\t.section\t.debug_str\n\t{\n", out);
    has_section = true;
    const char *name = string_in(inlining, &node, "name");
    size_t length = strlen(name) > LONGEST_TEMPLATE ? strcspn(name, "<") : strlen(name);
    fprintf(out, NAME_LABEL "%u:\n.b8 ", node_index);
    for (size_t i = 0; i < length; i++) fprintf(out, "%u,", (unsigned char)name[i]);
    fputs("0\n", out);
  }
  if (has_section) fputs("\t}\n", out);
}

static void write_ptx(FILE *out, void *argument) {
  Inlining *inlining = argument;
  for (const char *line = inlining->ptx; *line; line = next_line(line)) {
    if (has_prefix(line, "$L__func_begin")) inlining->latest = (Map){0};
    if (!has_prefix(line, LOCATION) || !restore_location(out, inlining, line))
      fwrite(line, 1, (size_t)(next_line(line) - line), out);
  }
  VEC_EACH (directive, &inlining->new_files) fputs(directive, out);
  write_names(out, inlining);
}

Text inlining_show(Inlining *inlining, Text ptx) {
  inlining->ptx = ptx.at;
  for (const char *line = ptx.at; *line; line = next_line(line)) {
    if (!has_prefix(line, FILE_DIRECTIVE)) continue;
    char *path;
    uintptr_t number = strtoul(line + strlen(FILE_DIRECTIVE), &path, 10);
    path += strspn(path, " ");
    *map_slot(&inlining->job->arena, &inlining->files, path, strcspn(path, "\n")) = (void *)number;
    inlining->file_count = (uint32_t)max_u64(inlining->file_count, number);
  }
  return text_printed(inlining->job, write_ptx, inlining);
}
