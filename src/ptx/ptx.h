// The PTX front end. Parsing checks a module's syntax and finds its variables and kernels. A kernel's
// instructions are given meaning only when it is lowered, so one that Heddle lacks fails no other kernel.
#pragma once
#include <stddef.h>

#include "debuginfo/debuginfo.h"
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
  bool managed, has_linkage;
  bool external;          // Declared, and defined by none of the texts.
  const char *missing;    // An external one that it is, or that its initial value leads to. Kernels that use it fail.
  const uint8_t *initial; // The first `initial_size` bytes, with function pointers filled in. The rest are zero.
  uint64_t initial_size;
  VEC(PtxRelocation) relocations; // None names an external variable.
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
  uint32_t max_registers;     // From .maxnreg, or 0.
  uint32_t min_blocks;        // From .minnctapersm, or 0.
  const struct PtxFunction *definition;
} PtxKernel;

typedef struct PtxModule {
  Arena arena;
  const char *origin;
  unsigned version;      // 80 for .version 8.0. This and the target are the highest among its texts.
  unsigned target;       // 75 for sm_75.
  unsigned address_bits; // 64, or 32 for code that reaches only the first 4 GB.
  VEC(PtxVariable) variables;
  VEC(PtxKernel) kernels;
  VEC(struct PtxFunction *) functions; // In the order of their pointers, unless it has a family.
  struct PtxSyntax *syntax;            // The first text's.
  struct PtxDwarf *dwarf;              // A list of each text's.
  struct PtxFamily *family;            // See family.h. NULL for a module on its own.
  uint32_t first_lent_variable;        // Among its family's, if it is a lender.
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
// Two definitions of a name are an error. A name with none fails only the kernels that reach it.
PtxModule *ptx_link(const PtxText *texts, size_t count, Error *error);

// Whether it is NVIDIA's device runtime library. Linking leaves that out, since the device provides its functions.
bool ptx_is_device_runtime(PtxText text);

// The kernel whose address, as the module's code sees it, is `pointer`, or NULL.
const PtxKernel *ptx_kernel_at(const PtxModule *module, uint64_t pointer);

// The DWARF of the text that defines a function. It is empty if the text has none, and NULL on an error. The module
// owns it, and reads it on the first request.
const DebugInfo *ptx_debug_info(const struct PtxFunction *function, Error *error);

void ptx_destroy(PtxModule *module);

// Looks for the wrong names and operands that only lowering finds, in each function that a kernel may call, once.
// What Heddle merely lacks is left to fail the kernels that reach it.
bool ptx_check(const PtxModule *module, Error *error);

// Returns the kernel and all that it may call, ready for `ir_optimise`, or NULL on an error.
// The result does not point into `module`, and the caller destroys it.
IrModule *ptx_lower(const PtxModule *module, const PtxKernel *kernel, Error *error);

// The same, with each local variable as an object of its own where that is safe, and objects' names in the source.
IrModule *ptx_lower_for_checking(const PtxModule *module, const PtxKernel *kernel, Error *error);

// The same, with all that a debugger is to be told. The result points into `module`, which must outlive it.
IrModule *ptx_lower_for_debugging(const PtxModule *module, const PtxKernel *kernel, Error *error);

// `ptx_lower`, with a listing and the probes that name its entries.
IrModule *ptx_lower_for_measuring(const PtxModule *module, const PtxKernel *kernel, Error *error);
