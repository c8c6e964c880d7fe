// nvcc copies a float4 with one load and one store. clang calls memcpy, which LLVM cuts into pieces of 8 bytes at most,
// and into more where a field is used. That would change a kernel's every count and time on a GPU. So before LLVM
// optimises, each copy of a small structure becomes loads and stores of vectors.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "cc/job.h"

#define COPY "  call void @llvm.memcpy.p0.p0.i64("
#define INDEX " = getelementptr inbounds "

enum { VECTOR_BYTES = 16, MOST_VECTORS = 4, WORD_BYTES = 4 };

typedef struct Pointer {
  const char *value; // With a space before it.
  int length;
  unsigned long alignment;
} Pointer;

typedef struct Copy {
  Pointer to, from;
  unsigned long size, width;
  const char *place; // Its line, as metadata.
  int place_length;
} Copy;

// Reads "ptr align N VALUE, ". The value may be a constant expression or a quoted name, with commas of its own.
static bool read_pointer(const char **cursor, Pointer *pointer) {
  if (!has_prefix(*cursor, "ptr align ")) return false;
  char *at;
  pointer->alignment = strtoul(*cursor + strlen("ptr align "), &at, 10);
  pointer->value = at;
  bool is_quoted = false;
  for (int depth = 0; *at != ',' || depth || is_quoted; at++) {
    if (!*at || *at == '\n') return false;
    is_quoted ^= *at == '"';
    if (!is_quoted) depth += (*at == '(') - (*at == ')');
  }
  pointer->length = (int)(at - pointer->value);
  *cursor = at + strlen(", ");
  return true;
}

static bool names_vector(const char *type) {
  static const char *const elements[] = {"char", "short", "int", "long", "longlong", "float", "double"};
  if (!has_prefix(type, "%struct.")) return false;
  const char *name = type + strlen("%struct.");
  name += *name == 'u';
  for (size_t i = 0; i < COUNT_OF(elements); i++)
    if (has_prefix(name, elements[i]) &&
        (has_prefix(name + strlen(elements[i]), "2, ") || has_prefix(name + strlen(elements[i]), "4, ")))
      return true;
  return false;
}

// The type that a pointer was last indexed as, if it was. `function` is the start of the one that it is used in.
static const char *indexed_type(const char *function, const Pointer *pointer) {
  for (const char *line = pointer->value; line > function; line--)
    if (line[-1] == '\n' && line[0] == ' ' && !strncmp(line + 1, pointer->value, (size_t)pointer->length) &&
        has_prefix(line + 1 + pointer->length, " = "))
      return has_prefix(line + 1 + pointer->length, INDEX) ? line + 1 + pointer->length + strlen(INDEX) : NULL;
  return NULL;
}

// Where a declared array is cast to float4, clang keeps the array's alignment, and nvcc takes the cast at its word. The
// cast shows as a subscript of vectors, or as one of plain numbers that is copied to or from 16 aligned bytes.
// Narrower copies, and those from bytes, are as likely to be __builtin_memcpy's, which promises nothing.
static void honour_cast(const char *function, const Copy *copy, Pointer *pointer, const Pointer *other) {
  const char *type =
      pointer->alignment < copy->width && pointer->value[1] == '%' ? indexed_type(function, pointer) : NULL;
  if (!type) return;
  bool is_of_numbers = type[strcspn(type, "%,")] == ',' && pointer->alignment > 1;
  if (names_vector(type) || (is_of_numbers && other->alignment >= VECTOR_BYTES && copy->size == VECTOR_BYTES))
    pointer->alignment = copy->width;
}

// False unless the line is a copy that may be of vectors.
static bool read_copy(const char *line, const char *function, Copy *copy) {
  if (!has_prefix(line, COPY)) return false;
  const char *at = line + strlen(COPY);
  if (!read_pointer(&at, &copy->to) || !read_pointer(&at, &copy->from) || !has_prefix(at, "i64 ")) return false;
  char *rest;
  copy->size = strtoul(at + strlen("i64 "), &rest, 10);
  copy->width = min_u64(copy->size, VECTOR_BYTES);
  if (!has_prefix(rest, ", i1 false)") || copy->width < 2 || !is_power_of_two(copy->width)) return false;
  copy->place = strchr(rest, ')') + 1;
  copy->place_length = has_prefix(copy->place, ", !dbg !") ? (int)strcspn(copy->place + 1, ",\n") + 1 : 0;
  if (copy->size == copy->width) {
    honour_cast(function, copy, &copy->to, &copy->from);
    honour_cast(function, copy, &copy->from, &copy->to);
    return max_u64(copy->to.alignment, copy->from.alignment) >= copy->width;
  }
  return min_u64(copy->to.alignment, copy->from.alignment) >= VECTOR_BYTES && copy->size % VECTOR_BYTES == 0 &&
         copy->size / VECTOR_BYTES <= MOST_VECTORS;
}

// `name` and the few numbers after it are unique to the copy.
static void write_copy(FILE *out, const Copy *copy, size_t name) {
  const Pointer *to = &copy->to, *from = &copy->from;
  unsigned long width = copy->width, element = width > WORD_BYTES ? WORD_BYTES : 1;
  for (unsigned long offset = 0; offset < copy->size; offset += width, name++) {
    fprintf(out, "  %%copy.from.%zu = getelementptr inbounds i8, ptr%.*s, i64 %lu\n", name, from->length, from->value,
            offset);
    fprintf(out, "  %%copy.to.%zu = getelementptr inbounds i8, ptr%.*s, i64 %lu\n", name, to->length, to->value,
            offset);
    fprintf(out, "  %%copy.value.%zu = load <%lu x i%lu>, ptr %%copy.from.%zu, align %lu%.*s\n", name, width / element,
            8 * element, name, min_u64(from->alignment, width), copy->place_length, copy->place);
    fprintf(out, "  store <%lu x i%lu> %%copy.value.%zu, ptr %%copy.to.%zu, align %lu%.*s\n", width / element,
            8 * element, name, name, min_u64(to->alignment, width), copy->place_length, copy->place);
  }
}

static void write_module(FILE *out, void *argument) {
  const char *module = argument, *function = module;
  for (const char *line = module; *line; line = next_line(line)) {
    if (has_prefix(line, "define ")) function = line;
    Copy copy;
    if (read_copy(line, function, &copy)) write_copy(out, &copy, (size_t)(line - module));
    else fwrite(line, 1, (size_t)(next_line(line) - line), out);
  }
}

Text vectors_keep_whole(Job *job, Text module) { return text_printed(job, write_module, module.at); }
