// The contract between the device, which owns memory and workers, and an engine, which runs one block.
#pragma once
#include <stddef.h>

#include "ir/device_calls.h"

struct IrPlace;
typedef struct Block Block;
typedef struct Lanes Lanes;

typedef enum Fault {
  FAULT_TRAP, // These four are in the order of IrTrap.
  FAULT_BAD_CALL,
  FAULT_BAD_BRANCH,
  FAULT_STACK_OVERFLOW,
  FAULT_BAD_BARRIER,    // A barrier number or thread count out of range.
  FAULT_DEADLOCK,       // Every thread of a block waits at a barrier or a collective that cannot complete.
  FAULT_BAD_TEXTURE,    // A texture or surface handle that names none.
  FAULT_SURFACE_BOUNDS, // A surface access out of bounds, with `.trap`.
  FAULT_PARTIAL_WARP,   // An operation of a whole warp that only some of its threads reached.
  FAULT_INTERRUPTED,    // See interruption.h. For this one, `fault` returns if the request is for another launch.
} Fault;

// What running code may ask of the device. `thread` is a rank within the block. Any worker may call.
typedef struct Services {
  // Queues output. The device writes it in the order of block, then thread, then call.
  void (*print)(Block *block, uint32_t thread, const char *text, size_t size);
  // Queues a failed assertion's message for standard error, and marks the launch as failed.
  void (*assertion)(Block *block, uint32_t thread, const char *text, size_t size);
  // The device heap. Allocation gives 0 when it is full.
  uint64_t (*allocate)(Block *block, uint64_t size);
  void (*release)(Block *block, uint64_t address);
  uint64_t (*clock)(Block *block, IrClock clock);
  // One lane's call of the device-side runtime. Operands are zero-extended, and pointers are generic.
  uint64_t (*device_call)(const Lanes *lanes, uint32_t lane, DeviceCall call, const uint64_t *operands);
  // Ends the launch and does not return. A wild access unwinds the same way, from wherever it happens, so
  // an engine holds no lock and owns no memory while it runs a block.
  void (*fault)(Block *block, Fault fault, uint32_t thread);
  // May be NULL. Asked before a builtin reads or writes a byte that the program points it to. If it says no, a read
  // gives zero and a write does nothing.
  bool (*admit)(const Lanes *lanes, uint32_t lane, uint64_t address, bool writes);
} Services;

typedef struct Launch {
  const struct Program *program;
  const Services *services;
  const uint8_t *parameters; // Aligned to 64.
  const uint64_t *symbols;   // The address of each IR_SYMBOL.
  uint32_t grid_size[3], block_size[3];
  uint32_t threads; // In a block.
  uint32_t dynamic_shared_bytes;
  uint32_t stack_bytes; // Local memory for each thread: a multiple of 16, at least the module's `stack_bytes`.
  uint32_t multiprocessor_count;
  uint32_t number;
  uint32_t parameter_bytes;
  const struct TextureTable *textures; // See exec/texture.h.
  uint64_t workspace; // For a cooperative launch, the address of the words that its grid waits on. Otherwise 0.
} Launch;

// Engines do not check shared and local addresses. Instead the device keeps everything of the program's at
// least BLOCK_GUARD_BYTES away from `shared` and `local`, so that a wild one faults. The BLOCK_SLACK_BYTES
// on either side of shared memory can be read and written. Those after it hold the reserved shared memory.
#define BLOCK_GUARD_BYTES (UINT64_C(1) << 31)
enum { BLOCK_SLACK_BYTES = 4096 };

// A resident block. Its three areas are aligned to 64, hold stale bytes at the start, and cost memory only
// where they are touched.
struct Block {
  const Launch *launch;
  uint8_t *shared;  // Static, then dynamic.
  uint8_t *local;   // `stack_bytes` for each thread, rounded up to whole warps. See lanes.h for the layout.
  uint8_t *state;   // The engine's, of the size that its program asks for.
  uint64_t *counts; // One for each of its program's slow paths, if it has any. Only this worker writes them.
  uint32_t index[3];
  uint32_t multiprocessor;
  const struct Watcher *watcher; // See schedule.h. This and the next are NULL until a tool sets them.
  void *watched;
  const void *volatile position; // The engine's, for its program's `locate`. It starts as NULL.
};

typedef enum BlockStatus {
  BLOCK_DONE,
  BLOCK_PARKED, // Its threads keep spinning. Run other blocks, then resume it on the same worker.
} BlockStatus;

// A place where compiled code does something slow, such as a gather.
typedef struct SlowPath {
  const char *what;
  const char *file; // Empty without line information.
  uint32_t line, ptx_line;
} SlowPath;

// A kernel, ready for one engine. Workers share it and never change it. They run it with the default
// floating-point environment.
typedef struct Program {
  BlockStatus (*start)(Block *block);
  BlockStatus (*resume)(Block *block); // NULL if its blocks never wait for others.
  size_t (*state_bytes)(const Launch *launch);
  void (*destroy)(struct Program *program);
  // Where a block was when it failed or last ran, or NULL if that is unknown. An engine that never knows has none.
  const struct IrPlace *(*locate)(const Block *block);
  const void *code; // Compiled instructions, at any of which a block may be abandoned.
  size_t code_bytes;
  const char *form;           // How compiled code runs, such as "structured, 32 lanes wide". NULL for the interpreter.
  const SlowPath *slow_paths; // Only if the JIT was asked to count them.
  uint32_t slow_path_count;
  uint32_t slowness; // It runs about 2 to this power times slower than others, so a worker's turns with it are longer.
} Program;
