#include "report/words.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "report/values.h"
#include "tools/text.h"

PRINTF_LIKE(1) static Words words(const char *format, ...) {
  Words result;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(result.text, sizeof result.text, format, arguments);
  va_end(arguments);
  return result;
}

Words words_of_count(double count) {
  Words digits = words("%.0f", count), result = {0};
  size_t length = strlen(digits.text), end = 0;
  for (size_t i = 0; i < length; i++) {
    if (i && (length - i) % 3 == 0 && digits.text[i - 1] != '-') result.text[end++] = ',';
    result.text[end++] = digits.text[i];
  }
  return result;
}

Words words_of_things(double count, const char *one, const char *many) {
  return words("%s %s", words_of_count(count).text, count == 1 ? one : many);
}

// To three figures. Each unit is a thousand of the one before.
static Words scaled(double amount, const char *const *units) {
  const char *const *unit = units;
  for (; amount >= 999.5 && unit[1]; unit++) amount /= 1000;
  return words("%.*f %s", unit == units || amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2, amount, *unit);
}

Words words_of_duration(double nanoseconds) {
  return scaled(nanoseconds, (const char *[]){"ns", "µs", "ms", "s", NULL});
}

Words words_of_bytes(double bytes) { return scaled(bytes, (const char *[]){"B", "kB", "MB", "GB", "TB", NULL}); }

Words words_of_share(double fraction) {
  return fraction > 0 && fraction < 0.005 ? words("<1%%") : words("%.0f%%", fraction * 100);
}

Words words_of_extents(const json_t *extents) {
  long long x = json_integer_value(json_array_get(extents, 0)), y = json_integer_value(json_array_get(extents, 1)),
            z = json_integer_value(json_array_get(extents, 2));
  return z > 1 ? words("%lld×%lld×%lld", x, y, z) : y > 1 ? words("%lld×%lld", x, y) : words("%lld", x);
}

Words words_of_key(const char *key) {
  Words result = words_of_text(key, 60);
  for (char *mark; (mark = strchr(result.text, '_'));) *mark = ' ';
  return result;
}

Words words_of_place(const json_t *entry) {
  Words file = words_of_text(path_from_here(text_at(entry, "file")), 200);
  if (*file.text && !number_at(entry, "line")) return words("%s (no one line)", file.text);
  if (*file.text) return words("%s:%.0f", file.text, number_at(entry, "line"));
  return number_at(entry, "ptx_line") ? words("PTX line %.0f", number_at(entry, "ptx_line")) : (Words){0};
}

Words words_of_text(const char *text, size_t most) {
  enum { ROOM = sizeof(Words) - 2 * sizeof "😀" };
  Words result = {0};
  size_t end = 0;
  for (size_t count = 1; *text; count++) {
    uint32_t point;
    size_t length = text_decode(text, &point), step = length ? length : 1;
    if (text[step] && (count >= most || end >= ROOM)) {
      memcpy(result.text + end, "…", sizeof "…");
      break;
    }
    if (length && !text_is_control(point)) memcpy(result.text + end, text, length), end += length;
    else result.text[end++] = *text == '\t' ? ' ' : '?';
    text += step;
  }
  return result;
}

int width_for(const char *text, int characters) {
  for (; *text; text++) characters += (*text & 0xc0) == 0x80;
  return characters;
}
