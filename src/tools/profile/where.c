#include "tools/profile/where.h"

#include <string.h>

#include "tools/sources.h"
#include "tools/text.h"

Where where_of(const Listed *instruction) {
  Where where = {NULL, instruction->place->ptx_line};
  for (const IrPlace *place = instruction->place; place; place = place->inlined_at) {
    if (!place->file) continue;
    const Source *source = source_named(place->file);
    where = (Where){source->path, place->line};
    if (source->author == AUTHOR_USER && place->line) break;
  }
  return where;
}

int where_compare(Where a, Where b) {
  int order = a.file == b.file ? 0 : strcmp(a.file ? a.file : "", b.file ? b.file : "");
  return order ? order : (a.line > b.line) - (a.line < b.line);
}

json_t *where_record(Where where) {
  if (!where.file) return json_pack("{sn si sI}", "file", "line", 0, "ptx_line", (json_int_t)where.line);
  return json_pack("{so sI}", "file", json_of_text(where.file, strlen(where.file)), "line", (json_int_t)where.line);
}

Where where_recorded(const json_t *record) {
  const char *file = json_string_value(json_object_get(record, "file"));
  return (Where){file, (uint32_t)json_integer_value(json_object_get(record, file ? "line" : "ptx_line"))};
}
