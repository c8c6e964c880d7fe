// What takes the place of nvJitLink's entry points. The linked "cubin" is the PTX of the inputs, together with what
// nvJitLink's optimiser makes of those that are LTO-IR. Its checks and its logs stay its own.
#pragma once

typedef enum LinkerCall {
  LINKER_CREATE,
  LINKER_DESTROY,
  LINKER_ADD_DATA,
  LINKER_ADD_FILE,
  LINKER_COMPLETE,
  LINKER_CUBIN_SIZE,
  LINKER_CUBIN,
  LINKER_PTX_SIZE,
  LINKER_PTX,
  LINKER_CALLS
} LinkerCall;

// One loaded copy of the library.
typedef struct Linker {
  const void *original[LINKER_CALLS];
} Linker;

typedef struct LinkerHook {
  const char *name;     // After "nvJitLink".
  const void *function; // NULL if the call is left alone. That for LINKER_CREATE takes the Linker as a fourth argument.
} LinkerHook;

extern const LinkerHook linker_hooks[LINKER_CALLS];
