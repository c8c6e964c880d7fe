#include "report/sources.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/affixes.h"
#include "base/bits.h"
#include "base/files.h"
#include "report/values.h"

enum { CONTEXT_LINES = 4, MOST_LINE_BYTES = 1000 };
typedef struct Key {
  char text[24];
} Key;

static Key key_of(long long line) {
  Key key;
  snprintf(key.text, sizeof key.text, "%lld", line);
  return key;
}

static json_t *read_lines(const char *path, const json_t *wanted) {
  FILE *file = file_is_regular(path) ? fopen(path, "re") : NULL;
  if (!file) return NULL;
  json_t *lines = json_object();
  char *line = NULL;
  long long number = 1;
  for (size_t room = 0; getline(&line, &room, file) > 0; number++) {
    if (!at(wanted, key_of(number).text)) continue;
    const char *text = number == 1 ? past_byte_order_mark(line) : line;
    json_object_set_new(lines, key_of(number).text, string_of(text, min_u64(strcspn(text, "\r\n"), MOST_LINE_BYTES)));
  }
  free(line);
  fclose(file);
  return lines;
}

json_t *sources_of(const json_t *kernels) {
  json_t *wanted = json_object(), *sources = json_object(), *numbers;
  JSON_EACH (kernel, kernels) {
    JSON_EACH (line, at(kernel, "lines")) {
      numbers = object_at(wanted, text_at(line, "file"));
      long long number = (uint32_t)json_integer_value(at(line, "line"));
      for (long long near = number - CONTEXT_LINES; number && near <= number + CONTEXT_LINES; near++)
        json_object_set_new(numbers, key_of(near).text, json_true());
    }
  }
  const char *path;
  json_object_foreach(wanted, path, numbers) json_object_set_new(sources, path, read_lines(path, numbers));
  json_decref(wanted);
  return sources;
}

const char *sources_line(const json_t *sources, const json_t *place) {
  return text_at(at(sources, text_at(place, "file")), key_of(json_integer_value(at(place, "line"))).text);
}
