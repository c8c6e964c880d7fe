// Moves one element for each lane between a value and memory, with short cuts for the common patterns.
#include "interp/values.h"

// The rows of a 16x16 block are half a warp, so each half may have its own pattern.
enum { HALF = WARP_SIZE / 2, HALF_MASK = (1 << HALF) - 1 };

// These arguments are constant in each transfer.
typedef struct Shape {
  bool stores, wide; // Wide addresses are i64. The others are i32, and are sign-extended.
  unsigned bytes;
} Shape;

SIMD_INLINE uint64_t address_of(Shape shape, const void *addresses, uint32_t lane) {
  return shape.wide ? ((const BitsI64 *)addresses)[lane] : (uint64_t)(int32_t)((const BitsI32 *)addresses)[lane];
}

// Whether each of `count` addresses is `step` more than the one before.
SIMD_INLINE bool is_regular(Shape shape, const void *addresses, uint32_t first, uint32_t count, uint32_t step) {
  uint64_t span = address_of(shape, addresses, first + count - 1) - address_of(shape, addresses, first);
  if (span != (uint64_t)(count - 1) * step) return false;
  WITH_ELEMENT(shape.wide ? 8 : 4, {
    const Element *run = (const Element *)addresses + first;
    Element differences = 0;
    // Unrolled first, this loop would not be vectorised.
    _Pragma("GCC unroll 1") for (uint32_t i = 0; i < count; i++) differences |= run[i] ^ (Element)(run[0] + i * step);
    return !differences;
  });
}

SIMD_INLINE void move(Shape shape, void *value, void *memory, size_t size) {
  if (shape.stores) program_copy(memory, value, size);
  else program_copy(value, memory, size);
}

SIMD_INLINE void move_lane(Shape shape, uint8_t *values, const void *addresses, uint64_t offset, uint32_t lane) {
  move(shape, values + (size_t)lane * shape.bytes, (void *)(uintptr_t)(address_of(shape, addresses, lane) + offset),
       shape.bytes);
}

// Copies `count` elements that are `step` elements apart in `from`.
PROGRAM_MEMORY SIMD_INLINE void copy_run(void *restrict to, const void *restrict from, unsigned bytes, uint32_t count,
                                         uint32_t step) {
  WITH_ELEMENT(bytes, {
    typedef Element Unaligned __attribute__((aligned(1)));
    _Pragma("GCC unroll 8") for (uint32_t i = 0; i < count; i++)((Unaligned *)to)[i] =
        ((const Unaligned *)from)[i * step];
  });
}

// Does nothing, and returns false, unless the lanes' elements are contiguous or they all load the same one.
SIMD_INLINE bool transfer_run(Shape shape, uint8_t *values, const void *addresses, uint64_t offset, uint32_t first,
                              uint32_t count) {
  void *run = values + (size_t)first * shape.bytes;
  void *memory = (void *)(uintptr_t)(address_of(shape, addresses, first) + offset);
  if (is_regular(shape, addresses, first, count, shape.bytes))
    copy_run(shape.stores ? memory : run, shape.stores ? run : memory, shape.bytes, count, 1);
  else if (!shape.stores && is_regular(shape, addresses, first, count, 0)) copy_run(run, memory, shape.bytes, count, 0);
  else return false;
  return true;
}

SIMD_INLINE void transfer_linear(Shape shape, uint8_t *values, const void *addresses, uint64_t offset, uint32_t mask) {
  if (mask == UINT32_MAX && transfer_run(shape, values, addresses, offset, 0, WARP_SIZE)) return;
  for (uint32_t first = 0; first < WARP_SIZE; first += HALF) {
    uint32_t half = mask >> first & HALF_MASK;
    if (half != HALF_MASK) {
      EACH_LANE (lane, half) move_lane(shape, values, addresses, offset, first + lane);
    } else if (!transfer_run(shape, values, addresses, offset, first, HALF)) {
      for (uint32_t lane = 0; lane < HALF; lane++) move_lane(shape, values, addresses, offset, first + lane);
    }
  }
}

// Lanes at one local address touch a row of neighbouring words, or two rows for eight bytes.
SIMD_INLINE void transfer_rows(Shape shape, const Lanes *lanes, void *values, uint32_t address, uint32_t mask) {
  BitsI32 *low = (BitsI32 *)lanes_local(lanes, 0, address), *high = (BitsI32 *)lanes_local(lanes, 0, address + 4);
  if (shape.bytes == 4) {
    value_copy(shape.stores ? (void *)low : values, shape.stores ? values : (void *)low, IR_I32, mask);
  } else if (shape.stores) {
    uint32_t words[2][WARP_SIZE];
    ALL_LANES (lane) {
      words[0][lane] = (uint32_t)((const BitsI64 *)values)[lane];
      words[1][lane] = (uint32_t)(((const BitsI64 *)values)[lane] >> 32);
    }
    value_copy(low, words[0], IR_I32, mask);
    value_copy(high, words[1], IR_I32, mask);
  } else {
    uint64_t pairs[WARP_SIZE];
    ALL_LANES (lane) pairs[lane] = (uint64_t)high[lane] << 32 | low[lane];
    value_copy(values, pairs, IR_I64, mask);
  }
}

SIMD_INLINE void transfer_local(Shape shape, const Lanes *lanes, uint8_t *values, const uint32_t *addresses,
                                uint32_t offset, uint32_t mask) {
  uint32_t first = addresses[trailing_zeros(mask)];
  if (shape.bytes >= 4 && (first + offset) % 4 == 0 && !(mask & ~lanes_equal(addresses, first))) {
    transfer_rows(shape, lanes, values, first + offset, mask);
    return;
  }
  unsigned piece = shape.bytes < 4 ? shape.bytes : 4;
  EACH_LANE (lane, mask) {
    uint8_t *value = values + (size_t)lane * shape.bytes;
    uint32_t address = addresses[lane] + offset;
    if (address % piece == 0)
      for (unsigned i = 0; i < shape.bytes; i += piece)
        move(shape, value + i, lanes_local(lanes, lane, address + i), piece);
    else
      for (unsigned i = 0; i < shape.bytes; i++) move(shape, value + i, lanes_local(lanes, lane, address + i), 1);
  }
}

SIMD_INLINE void classify(const BitsI64 *addresses, uint64_t offset, uint32_t *restrict within, uint32_t *shared,
                          uint32_t *local) {
  uint32_t in_shared = 0, in_local = 0;
  ALL_LANES (lane) {
    uint64_t address = addresses[lane] + offset;
    uint32_t low = (uint32_t)address, window = (uint32_t)(address >> 32) ? 0 : low & -(uint32_t)IR_WINDOW_BYTES;
    within[lane] = low % IR_WINDOW_BYTES;
    in_shared |= lane_vote(lane, window == IR_SHARED_WINDOW);
    in_local |= lane_vote(lane, window == IR_LOCAL_WINDOW);
  }
  *shared = in_shared;
  *local = in_local;
}

#define TRANSFER(attributes, name)                                                                                     \
  attributes static void name(const Lanes *lanes __attribute__((unused)), void *values, const void *addresses,         \
                              uint64_t offset, uint32_t mask)

#define DEFINE_TRANSFERS(level, attributes, stores, bytes)                                                             \
  TRANSFER(attributes, global_##stores##_##bytes##_##level) {                                                          \
    transfer_linear((Shape){stores, true, bytes}, values, addresses, offset, mask);                                    \
  }                                                                                                                    \
  TRANSFER(attributes, shared_##stores##_##bytes##_##level) {                                                          \
    transfer_linear((Shape){stores, false, bytes}, values, addresses, offset, mask);                                   \
  }                                                                                                                    \
  TRANSFER(attributes, local_##stores##_##bytes##_##level) {                                                           \
    transfer_local((Shape){stores, false, bytes}, lanes, values, addresses, (uint32_t)offset, mask);                   \
  }

#define LIST_TRANSFERS(level, attributes, stores, bytes)                                                               \
  {global_##stores##_##bytes##_##level, shared_##stores##_##bytes##_##level, local_##stores##_##bytes##_##level,       \
   classify_##level},

#define DEFINE_CLASSIFY(level, attributes, name)                                                                       \
  attributes static void name##_##level(const void *addresses, uint64_t offset, uint32_t *within, uint32_t *shared,    \
                                        uint32_t *local) {                                                             \
    name(addresses, offset, within, shared, local);                                                                    \
  }

#define EACH_SIZE(X, stores)                                                                                           \
  SIMD_EACH(X, stores, 1) SIMD_EACH(X, stores, 2) SIMD_EACH(X, stores, 4) SIMD_EACH(X, stores, 8)

SIMD_EACH(DEFINE_CLASSIFY, classify)
EACH_SIZE(DEFINE_TRANSFERS, 0)
EACH_SIZE(DEFINE_TRANSFERS, 1)

const Transfers *interp_transfers(SimdLevel level, bool stores, unsigned element_bytes) {
  static const Transfers all[2][4 * SIMD_LEVEL_COUNT] = {{EACH_SIZE(LIST_TRANSFERS, 0)},
                                                         {EACH_SIZE(LIST_TRANSFERS, 1)}};
  return &all[stores][trailing_zeros(element_bytes) * SIMD_LEVEL_COUNT + level];
}
