#include "base/names.h"

#include <setjmp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"

int __gcclibcxx_demangle_callback(const char *mangled, void (*emit)(const char *, size_t, void *), void *argument);

size_t name_mark_length(const char *at) {
  size_t length = 0;
  if (!strncmp(at, NAME_MARK, strlen(NAME_MARK))) length = strlen(NAME_MARK);
  else if (!strncmp(at, SYMBOL_MARK, strlen(SYMBOL_MARK))) length = strlen(SYMBOL_MARK);
  size_t digits = length ? strspn(at + length, "0123456789") : 0;
  return digits && at[length + digits] == '_' ? length + digits + 1 : 0;
}

char *name_remove_marks(char *text) {
  char *to = text;
  for (const char *from = text; *from;) {
    size_t mark = name_mark_length(from);
    if (mark) from += mark;
    else *to++ = *from++;
  }
  *to = '\0';
  return text;
}

static void cut(char *at, size_t length) { memmove(at, at + length, strlen(at + length) + 1); }

// Numba tags a function with a serial number, and then with a hundred characters that encode its compiler's options.
static void remove_numbas_tags(char *name) {
  static const char script[] = "__main__::", locals[] = "_3clocals_3e::"; // Python's <locals>, escaped.
  char *tags = strstr(name, "[abi:v");
  int length = 0;
  if (tags) sscanf(tags, "[abi:v%*[0-9]][abi:%*[^]]]%n", &length);
  if (!length) return;
  cut(tags, length);
  if (!strncmp(name, script, strlen(script))) cut(name, strlen(script));
  for (char *at; (at = strstr(name, locals));) cut(at, strlen(locals));
}

typedef struct Demangled {
  jmp_buf full;
  size_t length;
  char text[2 * sizeof(ReadableName)]; // Tags and marks are removed afterwards.
} Demangled;

// A name can double with each few bytes of its symbol. The demangler holds nothing, so it may be left when we have
// enough.
static void append(const char *part, size_t length, void *argument) {
  Demangled *name = argument;
  size_t room = sizeof name->text - 1 - name->length, taken = min_u64(length, room);
  memcpy(name->text + name->length, part, taken);
  name->text[name->length += taken] = '\0';
  if (length > room) longjmp(name->full, 1);
}

static bool demangle(const char *symbol, Demangled *name) {
  name->length = 0;
  if (setjmp(name->full)) return true;
  return !strncmp(symbol, "_Z", 2) && !__gcclibcxx_demangle_callback(symbol, append, name);
}

ReadableName readable_name(const char *mangled) {
  const char *mark = strstr(mangled, SYMBOL_MARK);
  char *symbol = mark ? strndup(mangled, mark - mangled) : NULL;
  Demangled demangled;
  bool is_mangled = demangle(symbol ? symbol : mangled, &demangled);
  free(symbol);
  if (is_mangled) remove_numbas_tags(demangled.text);
  ReadableName name;
  snprintf(name.text, sizeof name.text, "%.*s", (int)sizeof name.text - 1, is_mangled ? demangled.text : mangled);
  name_remove_marks(name.text);
  return name;
}

static const char *input_folder;

void name_set_input_folder(const char *folder) { input_folder = folder; }

const char *name_of_file(const char *path) {
  size_t length = input_folder ? strlen(input_folder) : 0;
  return length && !strncmp(path, input_folder, length) && path[length] == '/' ? path + length + 1 : path;
}
