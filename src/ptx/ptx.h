// The PTX front end. Parsing checks a module's syntax and finds its variables and kernels. A kernel's
// instructions are given meaning only when it is lowered, so one that Heddle lacks fails no other kernel.
#pragma once
#include <stddef.h>

#include "ir/ir.h"

// Part of an initial value that holds (some bytes of) the address of a variable.
typedef struct PtxRelocation {
  uint64_t offset;
  uint32_t variable;
  int64_t addend;
  uint8_t first_byte, size; // Which bytes of the address go at `offset`.
} PtxRelocation;

// A variable in global or constant memory. Its position in the module's list is its IR_SYMBOL index.
typedef struct PtxVariable {
  const char *name;
  IrSpace space;
  uint64_t size;
  uint32_t alignment;
  bool managed;
  bool external;          // Declared here and defined elsewhere. A kernel that uses it fails to lower.
  const uint8_t *initial; // The first `initial_size` bytes, with function pointers filled in. The rest are zero.
  uint64_t initial_size;
  VEC(PtxRelocation) relocations;
} PtxVariable;

typedef struct PtxParameter {
  uint32_t offset, size;
} PtxParameter;

typedef struct PtxKernel {
  const char *name;
  VEC(PtxParameter) parameters;
  uint32_t parameter_bytes;
  uint32_t max_threads;       // From .maxntid, or 0.
  uint32_t required_block[3]; // From .reqntid, or zeros.
  const struct PtxFunction *definition;
} PtxKernel;

typedef struct PtxModule {
  Arena arena;
  const char *origin;
  unsigned version; // 80 for .version 8.0.
  unsigned target;  // 75 for sm_75.
  VEC(PtxVariable) variables;
  VEC(PtxKernel) kernels;
  struct PtxSyntax *syntax;
} PtxModule;

// Parses `size` bytes, which need no terminator and are not kept. Messages give `origin` as the text's name.
// Returns NULL on an error. The module never changes afterwards, so several threads may lower from it at once.
PtxModule *ptx_parse(const char *text, size_t size, const char *origin, Error *error);
typedef struct PtxText {
  const char *at;
  size_t size;
  const char *origin;
} PtxText;

// The same for one or more texts, as one module in which each one's external names refer to the others' definitions.
PtxModule *ptx_link(const PtxText *texts, size_t count, Error *error);

void ptx_destroy(PtxModule *module);

// Returns the kernel and all that it may call, ready for `ir_optimise`, or NULL on an error.
// The result does not point into `module`, and the caller destroys it.
IrModule *ptx_lower(const PtxModule *module, const PtxKernel *kernel, Error *error);
