#include "inject/runtime.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"

// In the order of strcmp.
static const char *const known_entries[] = {
#include "known_entries.inc"
};

static int compare_names(const void *name, const void *entry) { return strcmp(name, *(const char *const *)entry); }

static bool is_known_entry(const char *name) {
  return bsearch(name, known_entries, COUNT_OF(known_entries), sizeof *known_entries, compare_names);
}

static bool holds_string(Bytes bytes, const char *string) {
  return bytes.size && memmem(bytes.at, bytes.size, string, strlen(string) + 1);
}

bool runtime_is_inside(const Binary *binary) {
  Bytes constants = binary_section(binary, ".rodata");
  return holds_string(constants, "cudaErrorCudartUnloading") && holds_string(constants, "cuGetExportTable") &&
         holds_string(constants, "libcuda.so.1");
}

// Every library of every process comes here, so most are ruled out without reading their constants.
static bool may_hold_runtime(const Binary *binary, const Symbols *dynamic) {
  return symbols_import(dynamic, "dlopen") &&
         (symbols_import(dynamic, "dlvsym") || binary_section(binary, ".nvFatBinSegment").size);
}

// A dot marks a piece that the compiler split off a function. nvcc's device link writes the LinkedBinary ones.
static bool looks_like_entry(const Symbols *symbols, size_t index) {
  const char *name = symbol_name(symbols, index);
  return symbol_is_function(&symbols->at[index]) &&
         (strncmp(name, "cuda", 4) == 0 || strncmp(name, "__cuda", 6) == 0) && !strchr(name, '.') &&
         !strstr(name, "RegisterLinkedBinary");
}

static Runtime survey(Symbols symbols) {
  Runtime runtime = {.first = UINT64_MAX};
  bool second_properties = false, gets_kernels = false;
  for (size_t i = 0; i < symbols.count; i++) {
    const char *name = symbol_name(&symbols, i);
    if (!looks_like_entry(&symbols, i) || !is_known_entry(name)) continue;
    runtime.symbols = symbols;
    runtime.first = min_u64(runtime.first, symbols.at[i].st_value);
    runtime.last = max_u64(runtime.last, symbols.at[i].st_value);
    second_properties |= strcmp(name, "cudaGetDeviceProperties_v2") == 0;
    gets_kernels |= strcmp(name, "__cudaGetKernel") == 0;
  }
  runtime.major = second_properties ? 12 : gets_kernels ? 13 : 11;
  return runtime;
}

// The linker makes the entry points that a file uses local, so `strip -x` removes just those.
static bool keeps_local_functions(const Symbols *symbols) {
  for (size_t i = 0; i < symbols->count; i++)
    if (symbol_is_function(&symbols->at[i]) && ELF64_ST_BIND(symbols->at[i].st_info) == STB_LOCAL) return true;
  return false;
}

// These hold a stripped runtime too, but their users cannot relink them.
static bool is_nvidias_library(const char *path) {
  static const char *const prefixes[] = {"libcublas",   "libcudnn",    "libcufft",  "libcufile", "libcurand",
                                         "libcusolver", "libcusparse", "libnccl",   "libnpp",    "libnvjpeg",
                                         "libcupti",    "libcutensor", "libnvblas", "libnvshmem"};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (strncmp(basename(path), prefixes[i], strlen(prefixes[i])) == 0) return true;
  return false;
}

bool runtime_find(const Binary *binary, const char *name, Runtime *runtime, Error *error) {
  *runtime = (Runtime){0};
  Symbols dynamic = binary_symbols(binary, SHT_DYNSYM);
  if (!may_hold_runtime(binary, &dynamic) || !runtime_is_inside(binary)) return true;
  if (symbols_find_function(&dynamic, "heddle_find_entry")) return true; // Our own has the same strings.
  Symbols all = binary_symbols(binary, SHT_SYMTAB);
  if (symbols_find_function(&dynamic, "__cudaRegisterFatBinary")) *runtime = survey(dynamic);
  else if (keeps_local_functions(&all)) *runtime = survey(all);
  if (runtime->symbols.count) return true;
  if (is_nvidias_library(name))
    return error_set(error, ERROR_UNSUPPORTED,
                     "%s needs a real GPU, and Heddle has no replacement for it yet. Build the program without it",
                     name);
  return error_set(error, ERROR_UNSUPPORTED,
                   "%s holds a static CUDA runtime whose symbols were stripped, so Heddle cannot take its place. "
                   "Relink it with `-cudart shared`, or do not strip it",
                   name);
}

// The runtime's code is one piece. So this takes in the entry points of a runtime newer than our list, and
// leaves out a function of the user's that only has a similar name.
bool runtime_is_entry(const Runtime *runtime, size_t index) {
  uint64_t address = runtime->symbols.at[index].st_value;
  return address >= runtime->first && address <= runtime->last && looks_like_entry(&runtime->symbols, index);
}
