#include "tools/check/findings/describe.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "tools/check/findings/places.h"

Phrase phrase(const char *format, ...) {
  Phrase result;
  va_list values;
  va_start(values, format);
  vsnprintf(result.text, sizeof result.text, format, values);
  va_end(values);
  return result;
}

Phrase describe_amount(uint64_t count, const char *unit) {
  return phrase("%" PRIu64 " %s%s", count, unit, count == 1 ? "" : "s");
}

Phrase describe_site(const char *lead, const Witness *witness) {
  Spot spot = witness_spot(witness);
  if (spot.source) return phrase("%s at %s:%u", lead, basename(spot.source->path), spot.line);
  return spot.function ? phrase("%s in %s", lead, function_name(spot.function, false).text) : (Phrase){""};
}

static Witness witness_of_provenance(Provenance provenance) {
  return (Witness){.place = provenance.place, .trace = provenance.trace};
}

// nvcc stores a float constant as an integer, so an integer's type says only how wide the element is.
Element describe_element(const Region *region, IrType type) {
  const IrObject *object = region->object;
  // A struct's size is not known, and to count in its fields would mislead.
  if (region->buffer && (region->buffer->element.bytes || region->buffer->element.name))
    return region->buffer->element.bytes ? region->buffer->element : (Element){0};
  if (object && object->element_bytes) return (Element){object->element_name, object->element_bytes};
  return (Element){type == IR_F32 ? "float" : type == IR_F64 ? "double" : NULL, ir_bytes(type)};
}

// NULL for what the compiler made, such as a frame that holds all of a function's variables.
static const char *variable_of(const Region *region, ReadableName *storage) {
  if (region->object && region->object->variable) return region->object->variable;
  const char *name = region->object ? region->object->name : region->buffer ? region->buffer->name : NULL;
  if (!name || (region->object && ir_is_local(region->space))) return NULL;
  *storage = readable_name(name);
  const char *colon = strrchr(storage->text, ':');
  return colon ? colon + 1 : storage->text;
}

static const char *adjective_of(const Region *region) {
  if (region->space == IR_SPACE_SHARED)
    return region->object && region->object->dynamic ? "dynamic shared " : "shared ";
  if (region->space == IR_SPACE_CONSTANT) return "constant ";
  if (!region->buffer) return "local ";
  MemoryKind kind = region->buffer->kind;
  return kind & MEMORY_ANY_MANAGED  ? "managed "
         : kind & MEMORY_PINNED     ? "pinned "
         : kind & MEMORY_REGISTERED ? "registered "
         : kind & MEMORY_VARIABLE   ? "device "
                                    : "";
}

static bool is_whole(const Region *region, Element element) {
  return element.bytes && region->size && region->size % element.bytes == 0 && (element.name || element.bytes > 1);
}

Phrase describe_region(const Region *region, IrType type) {
  if (!region->buffer && !region->object) {
    Phrase bytes = describe_amount(region->size, "byte");
    return region->space == IR_SPACE_SHARED  ? phrase("the block's %s of shared memory", bytes.text)
           : region->space == IR_SPACE_PARAM ? phrase("the kernel's %s of parameters", bytes.text)
                                             : phrase("the thread's %s of local memory", bytes.text);
  }
  ReadableName storage;
  const char *variable = variable_of(region, &storage), *adjective = adjective_of(region);
  Element element = describe_element(region, type);
  uint64_t count = is_whole(region, element) ? region->size / element.bytes : 0;
  Phrase tail = variable ? phrase(" `%s`", variable) : (Phrase){""};
  if (region->buffer && !variable) {
    Witness allocation = witness_of_provenance(region->buffer->allocated_at);
    tail = describe_site(region->buffer->kind & MEMORY_ANY_VARIABLE ? " loaded" : " allocated", &allocation);
  }
  bool is_array = count > 1 || (region->object && region->object->dynamic);
  const char *noun = variable ? is_array ? "array" : "variable" : region->buffer ? "buffer" : "storage";
  if (!count) return phrase("the %" PRIu64 "-byte %s%s%s", region->size, adjective, noun, tail.text);
  if (!element.name && count == 1) return phrase("the %u-byte %s%s%s", element.bytes, adjective, noun, tail.text);
  Phrase elements = phrase(" of %" PRIu64 " %u-byte elements", count, element.bytes);
  if (!element.name)
    return phrase("the %s%s%s%s", adjective, noun, variable ? tail.text : elements.text,
                  variable ? elements.text : tail.text);
  if (variable && !is_array) return phrase("the %s%s%s", adjective, element.name, tail.text);
  return phrase("the %" PRIu64 "-%s%s %s%s%s", count, strchr(element.name, ' ') ? "element " : "", element.name,
                adjective, noun, tail.text);
}

int64_t describe_offset(const Region *region, uint64_t address) {
  uint64_t offset = address - region->start;
  return region->buffer ? (int64_t)offset : (int32_t)offset;
}

Phrase describe_position(const Region *region, uint64_t address, IrType type) {
  Element element = describe_element(region, type);
  int64_t offset = describe_offset(region, address), bytes = element.bytes;
  Phrase whole = describe_region(region, type);
  if (!is_whole(region, element) || (!region->buffer && !region->object))
    return phrase("byte %" PRId64 " of %s", offset, whole.text);
  if (!offset && region->size == element.bytes) return whole;
  int64_t within = (offset % bytes + bytes) % bytes, index = (offset - within) / bytes;
  if (within) return phrase("byte %" PRId64 " of element %" PRId64 " of %s", within, index, whole.text);
  return phrase("element %" PRId64 " of %s", index, whole.text);
}

void describe_in_finding(Finding *finding, const Region *region, uint64_t address) {
  static const char *const spaces[] = {
      [IR_SPACE_GENERIC] = "global",  [IR_SPACE_GLOBAL] = "global", [IR_SPACE_CONSTANT] = "constant",
      [IR_SPACE_SHARED] = "shared",   [IR_SPACE_LOCAL] = "local",   [IR_SPACE_PARAM] = "parameter",
      [IR_SPACE_CALL_PARAM] = "local"};
  ReadableName storage;
  const char *variable = variable_of(region, &storage);
  finding_attach(finding, "object",
                 json_pack("{ss sI sI so*}", "space", spaces[region->space], "size", (json_int_t)region->size, "offset",
                           (json_int_t)describe_offset(region, address), "name",
                           variable ? json_of_text(variable, strlen(variable)) : NULL));
  const Buffer *buffer = region->buffer;
  if (!buffer || variable) return;
  Witness allocation = witness_of_provenance(buffer->allocated_at), release = witness_of_provenance(buffer->freed_at);
  if (buffer->freed && *describe_site("", &release).text) finding_note(finding, &release, "it was freed here");
  if (witness_spot(&allocation).source)
    finding_note(finding, &allocation, "it was allocated here, with %s", describe_amount(buffer->size, "byte").text);
}
