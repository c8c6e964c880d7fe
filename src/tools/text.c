#include "tools/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

size_t text_decode(const char *text, uint32_t *point) {
  static const uint32_t least[] = {0, 1, 0x80, 0x800, 0x10000};
  const unsigned char *bytes = (const unsigned char *)text;
  size_t length = *bytes < 0x80 ? 1 : *bytes < 0xc0 ? 0 : *bytes < 0xe0 ? 2 : *bytes < 0xf0 ? 3 : *bytes < 0xf8 ? 4 : 0;
  *point = length == 1 ? *bytes : *bytes & 0x7fU >> length;
  for (size_t i = 1; i < length; i++) {
    if ((bytes[i] & 0xc0) != 0x80) return 0;
    *point = *point << 6 | (bytes[i] & 0x3f);
  }
  return *point < least[length] || *point > 0x10ffff || (*point >= 0xd800 && *point < 0xe000) ? 0 : length;
}

const char *path_from_here(const char *path) {
  char here[PATH_MAX];
  size_t length = getcwd(here, sizeof here) ? strlen(here) : 0;
  return length && !strncmp(path, here, length) && path[length] == '/' ? path + length + 1 : path;
}

bool text_is_control(uint32_t point) {
  return point < 0x20 || (point >= 0x7f && point < 0xa0) || (point >= 0x2028 && point <= 0x202e) ||
         (point >= 0x2066 && point <= 0x2069);
}

bool text_is_coloured(void) {
  const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
  return isatty(STDERR_FILENO) && !(refusal && *refusal) && !(terminal && !strcmp(terminal, "dumb"));
}

json_t *json_of_text(const char *text, size_t length) {
  char *copy = calloc(1, length + 1);
  if (!copy) return NULL;
  memcpy(copy, text, length);
  for (size_t i = 0; i < length;) {
    uint32_t point;
    size_t bytes = text_decode(copy + i, &point);
    if (!bytes) copy[i++] = '?';
    i += bytes;
  }
  json_t *string = json_stringn(copy, length);
  free(copy);
  return string;
}
