// The JIT's one entry point. It lives in libheddle-jit.so with LLVM, and is loaded on first use.
#pragma once
#include <stddef.h>

#include "base/simd.h"
#include "ir/optimise.h"

// From the most capable to the least.
typedef enum JitCpu { JIT_CPU_HOST, JIT_CPU_AVX512, JIT_CPU_AVX2, JIT_CPU_BASELINE } JitCpu;

// Inline, because their callers must not load LLVM.
static inline JitCpu jit_resolve_cpu(JitCpu cpu) {
  return cpu == JIT_CPU_HOST ? (const JitCpu[]){JIT_CPU_BASELINE, JIT_CPU_AVX2, JIT_CPU_AVX512}[simd_level()] : cpu;
}
static inline bool jit_host_runs(JitCpu cpu) { return jit_resolve_cpu(cpu) >= jit_resolve_cpu(JIT_CPU_HOST); }

typedef enum JitOutput {
  JIT_OBJECT,   // For `native_load`.
  JIT_STEPPED,  // For `stepped_load`. It takes no specialisation.
  JIT_IR,       // The rest are text: the IR with its regions and each value's shape,
  JIT_LLVM,     // optimised LLVM IR,
  JIT_ASSEMBLY, // and machine code.
} JitOutput;

// What compiled code takes for granted. It may run only launches that match. Has no padding.
typedef struct JitSpecialisation {
  // {0, 1, 1} stands for any one-dimensional block, and {0, 0, 0} for any block. Such code is slower.
  uint32_t block_size[3];
  // Nonzero if a kernel can reach a buffer of JIT_HUGE_BUFFER_BYTES or more. Only in such a buffer can
  // neighbouring lanes both be in bounds with a 32-bit index that wraps between them.
  uint32_t huge_buffers;
  uint32_t huge_grid; // Nonzero if the grid has 2^31 threads or more along x.
} JitSpecialisation;

#define JIT_HUGE_BUFFER_BYTES (UINT64_C(1) << 31)

typedef struct JitRequest {
  const IrModule *module; // After `ir_optimise`. It is only read.
  JitSpecialisation specialisation;
  IrOptions options;
  JitCpu cpu; // Asking for an object that the host cannot run is an error.
  JitOutput output;
  bool count_slow_paths; // The code then needs `counts` in each Block.
  bool notes_places;     // The code keeps a Block's `position`: an IrPlace in the loop that it entered last.
  // With more than one thread, `fan_out` must call `work` with each number below `count`, each on a stack of
  // JIT_STACK_BYTES, and wait for them all.
  unsigned threads;
  void (*fan_out)(void (*work)(void *argument, unsigned number), void *argument, unsigned count);
} JitRequest;

// Returns `*size` bytes for the caller to free, or NULL on an error. Several threads may call at once.
// It needs a stack of JIT_STACK_BYTES.
typedef void *JitCompile(const JitRequest *request, size_t *size, Error *error);
__attribute__((visibility("default"))) JitCompile heddle_jit_compile;

#define JIT_LIBRARY "libheddle-jit.so"
#define JIT_ENTRY "heddle_jit_compile"
enum { JIT_STACK_BYTES = 256 << 20 };
