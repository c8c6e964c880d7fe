#include "repl/jupyter/unicode.h"

#include <stdbool.h>
#include <string.h>

#include "tools/text.h"

static bool continues(char byte) { return (byte & 0xc0) == 0x80; }

json_t *unicode_string(const char *bytes, size_t size) {
  static const char replacement[] = "\xef\xbf\xbd";
  char *valid = malloc(size * strlen(replacement) + 1), *end = valid;
  if (!valid) return NULL;
  for (size_t at = 0; at < size;) {
    size_t length = bytes[at] ? text_decode(bytes + at, &(uint32_t){0}) : 1;
    end = length ? mempcpy(end, bytes + at, length) : stpcpy(end, replacement);
    at += length ? length : 1;
  }
  json_t *string = json_stringn(valid, end - valid);
  free(valid);
  return string;
}

size_t unicode_unfinished(const char *bytes, size_t size) {
  for (size_t back = 1; back < 4 && back <= size; back++) {
    unsigned char byte = bytes[size - back];
    size_t length = byte < 0xc2 || byte > 0xf4 ? 1 : byte < 0xe0 ? 2 : byte < 0xf0 ? 3 : 4;
    if (!continues(byte)) return back < length ? back : 0;
  }
  return 0;
}

size_t unicode_count(const char *text, size_t size) {
  size_t count = 0;
  for (size_t at = 0; at < size; at++) count += !continues(text[at]);
  return count;
}

size_t unicode_offset(const char *text, size_t count) {
  size_t at = 0;
  while (text[at] && (continues(text[at]) || count--)) at++;
  return at;
}
