// How a value differs between the lanes of a vector. Most addresses and many other values need no vector at all.
#pragma once
#include "base/bits.h"
#include "ir/ir.h"

enum { MAX_RUNS = 4, MAX_WRAPS = 2, FULLY_KNOWN = 64 };

typedef enum ShapeKind {
  SHAPE_RUNS,    // For each run of lanes, one scalar plus a constant for each lane. Uniform values are a case of this.
  SHAPE_INDEXED, // An i64: a uniform base plus `scale` times the extension of a vector of i32.
  SHAPE_SUMMARY, // A vector of i1, with scalars that tell when it is surely all true or surely all false.
  SHAPE_VARYING,
} ShapeKind;

// A 32-bit value that was widened on the way to this one. Where it wraps around between a run's first lane and
// another, that lane is off by `scale` times 2^32.
typedef struct Wrap {
  int32_t steps[WARP_SIZE]; // The 32-bit value's, from the first lane of the run.
  uint64_t scale;
  uint64_t is_signed;
} Wrap;

// Shapes are interned, so equal ones are one object.
typedef struct Shape {
  uint8_t kind;
  uint8_t width, bits; // Lanes in the vector, and bits in each.
  uint8_t run;         // Lanes in each run: a power of two.
  uint8_t alignment;   // A lane's value less its offset is a multiple of 2^alignment, or is 0 if FULLY_KNOWN.
  uint8_t wrap_count;
  bool per_block;    // Uniform, and the same in all of a block's vectors.
  bool index_signed; // For SHAPE_INDEXED, as is `scale`.
  uint64_t scale;
  uint64_t offsets[WARP_SIZE];
  Wrap wraps[MAX_WRAPS];
} Shape;

typedef struct ShapeTable {
  Arena *arena;
  const IrModule *module;
  Map interned;
  unsigned width;
  bool track_uniform, track_offsets;
  bool generic_may_be_local;
} ShapeTable;

const Shape *shape_varying(ShapeTable *table);
const Shape *shape_uniform(ShapeTable *table, IrType type, bool per_block);
const Shape *shape_of_constant(ShapeTable *table, const IrInst *constant);

// The shape of a value that is one or the other, in all lanes alike. NULL stands for no value yet.
const Shape *shape_join(ShapeTable *table, IrType type, const Shape *a, const Shape *b);
const Shape *shape_per_warp(ShapeTable *table, const Shape *shape);

// The shape of any operation but a phi, from those of its first three operands.
const Shape *shape_of_result(ShapeTable *table, const IrInst *inst, const Shape *const *operands);

// Runs of `run` lanes with the steps of `model`, or with none if that is NULL.
const Shape *shape_with_steps(ShapeTable *table, IrType type, unsigned run, const Shape *model);
const Shape *shape_without_wraps(ShapeTable *table, const Shape *shape);

// The lowest and the highest of some steps.
typedef struct Steps {
  int64_t least, most;
} Steps;

Steps steps_between(const int64_t *steps, unsigned count);

// Those from `leader`, among the `run` lanes that start there.
Steps shape_steps(const Shape *shape, unsigned leader, unsigned run);

// The greatest distance between two lanes of one run.
uint64_t shape_spread(const Shape *shape, unsigned run);

// The longest runs, if any, in which the value is the same in every lane. Otherwise 0.
unsigned shape_steady_run(const Shape *shape);

// Whether a wrap can still come between the lanes of runs this short.
bool wrap_matters(const Wrap *wrap, unsigned width, unsigned run);

static inline bool shape_is_known(const Shape *shape) {
  return shape->kind == SHAPE_RUNS && shape->alignment == FULLY_KNOWN;
}
static inline bool shape_is_uniform(const Shape *shape) { return shape_steady_run(shape) == shape->width; }

// What `lane` adds to the value of `leader`, which is in the same run, wraps aside.
static inline int64_t shape_step(const Shape *shape, unsigned leader, unsigned lane) {
  return sign_extend(shape->offsets[lane] - shape->offsets[leader], shape->bits);
}
