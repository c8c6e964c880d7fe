// How large device code may be. Each limit is far above what compilers write, and keeps a crafted or damaged input from
// taking time or memory out of proportion to its size. docs/limits.md states them, and a test holds it to this file.
#pragma once

enum {
  LIMIT_CODE_MEGABYTES = 512,    // Of a module's PTX, and of all that is unpacked from one input.
  LIMIT_TEXTS = 65536,           // That are linked as one module.
  LIMIT_INITIAL_MEGABYTES = 256, // Of a module's initial values, each up to its last byte that is not zero.
  LIMIT_VARIABLE_TERABYTES = 256,
  LIMIT_ALIGNMENT = 16777216,
  LIMIT_DIMENSIONS = 16,
  LIMIT_NESTING = 200,          // Of blocks, operands and expressions together.
  LIMIT_REGISTERS = 16777216,   // That one function declares.
  LIMIT_INSTRUCTIONS = 4194304, // Of a kernel and all that it may call, labels included.
  LIMIT_OPERANDS = 1048576,     // Of one instruction or list of targets.
  LIMIT_EXPANSION = 1048576,    // See `ptx_expand`.
  LIMIT_PARAMETERS = 32768,
  LIMIT_KERNEL_PARAMETER_BYTES = 32764, // CUDA's own.
  LIMIT_PARAMETER_KILOBYTES = 512,      // Of a function's parameters, and of its results: all of a GPU thread's memory.
  LIMIT_CALL_DEPTH = 8192,
  LIMIT_LOOP_NESTING = 512,    // After inlining, counting the loops that a tangle of gotos becomes.
  LIMIT_DEBUG_NESTING = 1024,  // Of DWARF's entries and types, and of inlined calls.
  LIMIT_DEBUG_EXPANSION = 256, // Bytes that reading DWARF may make or scan, for each of its own.
  LIMIT_NAME_MEGABYTES = 64,   // Of the files and inlined functions that one kernel names.
};
