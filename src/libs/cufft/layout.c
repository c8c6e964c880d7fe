#include "layout.h"
#include "libs/common/bfloat.h"
#include <math.h>

// No memory is so large, and sums of a few such sizes are safe.
static const double too_many_elements = 0x1p56;

static int64_t count_along(const Problem *problem, Side side, int axis) {
  bool halved = axis == LAST_AXIS && problem->sides[side == INPUT ? OUTPUT : INPUT].real;
  return halved ? problem->lengths[axis] / 2 + 1 : problem->lengths[axis];
}

static cufftResult check_storage(const Problem *problem, Side side, const char *call) {
  const Storage *storage = &problem->sides[side];
  if (storage->stride < 1 || storage->distance < 0) return CUFFT_INVALID_VALUE;
  double elements = (double)storage->stride;
  for (int axis = 1; axis < AXES; axis++) {
    int64_t embedding = storage->embedding[axis], count = count_along(problem, side, axis);
    if (embedding < 1) return CUFFT_INVALID_SIZE;
    if (side == OUTPUT && embedding < count) {
      heddleExplain("%s: onembed has room for %lld elements where the output has %lld", call, (long long)embedding,
                    (long long)count);
      return CUFFT_INVALID_SIZE;
    }
    elements *= fmax((double)embedding, (double)count);
  }
  return elements + (double)storage->distance * (double)problem->lengths[0] < too_many_elements ? CUFFT_SUCCESS
                                                                                                : CUFFT_INVALID_SIZE;
}

cufftResult problem_check(const Problem *problem, const char *call) {
  if (problem->flaw) return problem->flaw;
  double elements = 1;
  for (int axis = 0; axis < AXES; axis++) {
    int64_t length = problem->lengths[axis];
    if (length < 1) return CUFFT_INVALID_SIZE;
    if (axis > 0 && problem->precision < SINGLE && length & (length - 1)) {
      heddleExplain("%s: cuFFT transforms 16-bit numbers only at lengths that are powers of two, not %lld", call,
                    (long long)length);
      return CUFFT_NOT_SUPPORTED;
    }
    elements *= (double)length;
  }
  if (elements >= too_many_elements) return CUFFT_INVALID_SIZE;
  if (!problem->advanced) return CUFFT_SUCCESS;
  cufftResult result = check_storage(problem, INPUT, call);
  return result ? result : check_storage(problem, OUTPUT, call);
}

size_t layout_element_bytes(const Layout *layout) {
  static const size_t bytes[] = {[HALF] = 2, [BFLOAT] = 2, [SINGLE] = 4, [DOUBLE] = 8};
  return bytes[layout->precision] * layout->parts;
}

Layout layout_of(const Problem *problem, Side side, bool in_place) {
  const Storage *storage = &problem->sides[side];
  Layout layout = {.precision = problem->precision, .parts = storage->real ? 1 : 2};
  size_t element = layout_element_bytes(&layout), pitch = element * (problem->advanced ? (size_t)storage->stride : 1);
  for (int axis = LAST_AXIS; axis >= 0; axis--) {
    size_t count = layout.counts[axis] = (size_t)count_along(problem, side, axis);
    layout.pitches[axis] = pitch;
    if (problem->advanced) pitch *= (size_t)storage->embedding[axis];
    else if (axis == LAST_AXIS && storage->real && in_place) pitch *= (count / 2 + 1) * 2; // Room for the spectrum.
    else pitch *= count;
  }
  if (problem->advanced) layout.pitches[0] = element * (size_t)storage->distance;
  return layout;
}

Layout layout_packed(Layout layout) {
  size_t pitch = layout_element_bytes(&layout);
  for (int axis = LAST_AXIS; axis >= 0; pitch *= layout.counts[axis--]) layout.pitches[axis] = pitch;
  return layout;
}

size_t layout_span(const Layout *layout) {
  size_t span = layout_element_bytes(layout);
  for (int axis = 0; axis < AXES; axis++) span += (layout->counts[axis] - 1) * layout->pitches[axis];
  return span;
}

typedef struct Extent {
  size_t count, pitch;
} Extent;

// The same bytes as few extents as can be, by rising pitch, of which the first is contiguous. The rest have a count
// of 1.
static void simplify(const Layout *layout, Extent extents[AXES + 1]) {
  Extent sorted[AXES];
  for (int axis = 0; axis < AXES; axis++) {
    int place = axis;
    for (; place > 0 && sorted[place - 1].pitch > layout->pitches[axis]; place--) sorted[place] = sorted[place - 1];
    sorted[place] = (Extent){layout->counts[axis], layout->pitches[axis]};
  }
  Extent *last = extents;
  *last = (Extent){layout_element_bytes(layout), 1};
  for (const Extent *next = sorted; next < sorted + AXES; next++) {
    if (next->count == 1 || next->pitch == 0) continue;
    if (next->pitch == last->count * last->pitch) last->count *= next->count;
    else *++last = *next;
  }
  for (; last < extents + AXES; last++) last[1] = (Extent){1, last->count * last->pitch};
}

char *layout_reach(const Layout *layout, heddleWorkRun *run, const char *name, const char *start,
                   heddleOperandUse use) {
  Extent extents[AXES + 1];
  simplify(layout, extents);
  heddleOperand operand = {
      name, start, extents[0].count, extents[1].count, extents[2].count, extents[1].pitch, extents[2].pitch, use};
  char *found = heddleReach(run, &operand);
  for (size_t i = 1; found && i < extents[3].count * extents[4].count; i++) {
    operand.start = start + i % extents[3].count * extents[3].pitch + i / extents[3].count * extents[4].pitch;
    if (!heddleReach(run, &operand)) return NULL;
  }
  return found;
}

#define EACH_PART(statement)                                                                                           \
  for (size_t count = layout->counts[LAST_AXIS]; count--; line += layout->pitches[LAST_AXIS])                          \
    for (size_t part = 0; part < layout->parts; part++, numbers++) (statement)

void layout_load(const Layout *layout, const char *line, double *numbers) {
  switch (layout->precision) {
  case HALF: EACH_PART(*numbers = ((const _Float16 *)line)[part]); break;
  case BFLOAT: EACH_PART(*numbers = from_bfloat(((const uint16_t *)line)[part])); break;
  case SINGLE: EACH_PART(*numbers = ((const float *)line)[part]); break;
  case DOUBLE: EACH_PART(*numbers = ((const double *)line)[part]); break;
  }
}

void layout_store(const Layout *layout, char *line, const double *numbers) {
  switch (layout->precision) {
  case HALF: EACH_PART(((_Float16 *)line)[part] = (_Float16)*numbers); break;
  case BFLOAT: EACH_PART(((uint16_t *)line)[part] = to_bfloat((float)*numbers)); break;
  case SINGLE: EACH_PART(((float *)line)[part] = (float)*numbers); break;
  case DOUBLE: EACH_PART(((double *)line)[part] = *numbers); break;
  }
}
