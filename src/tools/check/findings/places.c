#include "tools/check/findings/places.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "tools/check/watch.h"
#include "tools/text.h"
#include "tools/trace.h"

enum { MOST_PLACES = 64, MOST_SOURCE_BYTES = 4096, IDENTITY_BYTES = 8192 };

// A kernel's calls, inlined or not, innermost first.
typedef struct Stack {
  const IrPlace *at[MOST_PLACES];
  uint32_t count;
} Stack;

static void spread(uint64_t rank, const uint32_t size[3], uint32_t index[3]) {
  for (int axis = 0; axis < 3 && size[axis]; axis++) index[axis] = rank % size[axis], rank /= size[axis];
}

Witness witness_of(const Deed *deed, uint64_t serial, uint32_t thread, const IrPlace *place) {
  static const char *const names[] = {
      [DEED_COPY] = "copy", [DEED_FILL] = "memset", [DEED_ALLOCATE] = "allocation", [DEED_FREE] = "free"};
  Witness witness = {.place = place, .serial = serial};
  if (!deed) return witness;
  witness.trace = deed->trace;
  witness.stream = deed->stream;
  witness.deed = deed->kind == DEED_ROUTINE ? deed->name : names[deed->kind];
  if (deed->kind != DEED_KERNEL) return witness;
  if (deed->code && !deed->code->is_quoted) deed->code->is_quoted = true;
  witness.kernel = deed->name;
  spread(serial - deed->serial, deed->grid_size, witness.block);
  spread(thread, deed->block_size, witness.thread);
  return witness;
}

Witness witness_of_caller(void) { return (Witness){.trace = trace_capture()}; }

static Stack stack_of(const Witness *witness) {
  Stack stack = {.count = 0};
  for (size_t i = 0; witness->place && i <= COUNT_OF(witness->callers); i++)
    for (const IrPlace *place = i ? witness->callers[i - 1] : witness->place; place; place = place->inlined_at) {
      stack.count -= stack.count == MOST_PLACES;
      stack.at[stack.count++] = place;
    }
  return stack;
}

static Spot spot_of_place(const IrPlace *place) {
  return (Spot){place->file && place->line ? source_named(place->file) : NULL, place->line, place->column,
                place->function};
}

static Spot spot_of_frame(const HostFrame *frame) {
  return (Spot){frame->file ? source_named(frame->file) : NULL, frame->line, frame->column, frame->function};
}

// An optimised launch leaves only the host's function that has the kernel's name.
static HostFrames host_frames(const Witness *witness) {
  HostFrames frames = *trace_frames(witness->trace);
  if (frames.count && witness->kernel && frames.at->function &&
      !strcmp(readable_name(frames.at->function).text, readable_name(witness->kernel).text))
    frames.at++, frames.count--;
  return frames;
}

static Spot device_spot(const Witness *witness) {
  Stack stack = stack_of(witness);
  for (uint32_t i = 0; i < stack.count; i++) {
    Spot spot = spot_of_place(stack.at[i]);
    if (spot.source && spot.source->author == AUTHOR_USER) return spot;
  }
  return (Spot){0};
}

Spot witness_spot(const Witness *witness) {
  Spot spot = device_spot(witness);
  if (spot.source) return spot;
  HostFrames frames = host_frames(witness);
  for (uint32_t i = 0; i < frames.count; i++)
    if (frames.at[i].file) return spot_of_frame(&frames.at[i]);
  return frames.count ? spot_of_frame(frames.at) : spot;
}

static bool lacks_lines(const Witness *witness) {
  Stack stack = stack_of(witness);
  for (uint32_t i = 0; i < stack.count; i++)
    if (stack.at[i]->file) return false;
  return witness->place;
}

char *witness_identity(const Witness *witness) {
  char *text = check_allocate(IDENTITY_BYTES);
  const char *kernel = witness->kernel ? witness->kernel : "";
  Spot spot = lacks_lines(witness) ? (Spot){0} : witness_spot(witness);
  if (spot.source) snprintf(text, IDENTITY_BYTES, "%s:%u %s", spot.source->path, spot.line, kernel);
  else if (witness->place) snprintf(text, IDENTITY_BYTES, "%u %s", witness->place->ptx_line, kernel);
  else snprintf(text, IDENTITY_BYTES, "%p %s", (const void *)witness->trace, kernel);
  return text;
}

// CUDA's own headers, such as those of the atomics, count as part of whoever calls them.
static bool is_in_algorithm(const Witness *witness) {
  Stack stack = stack_of(witness);
  for (uint32_t i = 0; i < stack.count; i++) {
    Spot spot = spot_of_place(stack.at[i]);
    Author author = spot.source ? spot.source->author : author_of_function(spot.function);
    if (author != AUTHOR_PLATFORM && (spot.source || spot.function)) return author == AUTHOR_ALGORITHMS;
  }
  return author_of_function(witness->kernel) == AUTHOR_ALGORITHMS;
}

bool witnesses_share_algorithm(const Witness *a, const Witness *b) {
  if (!a->kernel || !b->kernel || strcmp(a->kernel, b->kernel) != 0 || a->trace != b->trace || a->stream != b->stream)
    return false;
  Spot first = device_spot(a), second = device_spot(b);
  bool are_apart = first.source && second.source && (first.source != second.source || first.line != second.line);
  return !are_apart && is_in_algorithm(a) && is_in_algorithm(b);
}

ReadableName function_name(const char *mangled, bool with_template_arguments) {
  static const char anonymous[] = "(anonymous namespace)::";
  ReadableName full = readable_name(mangled), name;
  size_t length = 0;
  int depth = 0;
  for (const char *at = full.text; *at; at++) {
    if (!strncmp(at, anonymous, strlen(anonymous))) at += strlen(anonymous);
    if (!*at || (!depth && *at == '(')) break;
    depth += *at == '<';
    if (!depth && *at == ' ') length = 0;
    else if (!depth || with_template_arguments) name.text[length++] = *at;
    depth -= depth && *at == '>';
  }
  name.text[length] = '\0';
  return name;
}

static void set_text(json_t *object, const char *key, const char *text) {
  json_object_set_new(object, key, text ? json_of_text(text, strlen(text)) : json_null());
}

static json_t *spot_to_json(Spot spot, json_t *object) {
  set_text(object, "file", spot.source ? spot.source->path : NULL);
  json_object_set_new(object, "line", spot.source ? json_integer(spot.line) : json_null());
  if (spot.source && spot.column) json_object_set_new(object, "column", json_integer(spot.column));
  if (spot.function) set_text(object, "function", readable_name(spot.function).text);
  return object;
}

static json_t *device_stack(const Witness *witness) {
  Stack stack = stack_of(witness);
  json_t *list = json_array();
  for (uint32_t i = 0; i < stack.count; i++) {
    Spot spot = spot_of_place(stack.at[i]);
    json_t *frame = spot_to_json(spot, json_object());
    if (spot.source && spot.source->author) json_object_set_new(frame, "library", json_true());
    json_array_append_new(list, frame);
  }
  return list;
}

static json_t *triple(const uint32_t index[3]) { return json_pack("[iii]", index[0], index[1], index[2]); }

void witness_to_json(const Witness *witness, json_t *object) {
  Spot spot = witness_spot(witness);
  spot_to_json(spot, object);
  size_t length;
  const char *line = spot.source ? source_line(spot.source, spot.line, &length) : NULL;
  if (line) json_object_set_new(object, "source", json_of_text(line, min_u64(length, MOST_SOURCE_BYTES)));
  if (witness->kernel) set_text(object, "kernel", readable_name(witness->kernel).text);
  if (witness->operand) {
    set_text(object, "call", witness->deed);
    set_text(object, "operand", witness->operand);
  }
  if (witness->kernel && witness->place) {
    json_object_set_new(object, "block", triple(witness->block));
    json_object_set_new(object, "thread", triple(witness->thread));
  }
  if (witness->serial) json_object_set_new(object, "stream", json_integer(witness->stream));
  if (witness->place && lacks_lines(witness))
    json_object_set_new(object, "ptx_line", json_integer(witness->place->ptx_line));
  if (witness->place) json_object_set_new(object, "stack", device_stack(witness));
  HostFrames frames = host_frames(witness);
  json_t *list = json_array();
  for (uint32_t i = 0; i < frames.count; i++)
    json_array_append_new(list, spot_to_json(spot_of_frame(&frames.at[i]), json_object()));
  json_object_set_new(object, "host_stack", list);
}
