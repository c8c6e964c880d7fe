#include "inject/preload/compilers.h"

#include <sys/mman.h>

#include "inject/preload/jit_link.h"
#include "inject/preload/patch.h"
#include "inject/x86_64.h"

// NVRTC keeps the PTX from which it made the cubin, and its calls for the two have the same parameters.
static void patch_nvrtc(const Symbols *symbols, uintptr_t bias) {
  const Elf64_Sym *cubin = symbols_find_function(symbols, "nvrtcGetCUBIN");
  if (!cubin) return;
  const Elf64_Sym *cubin_size = symbols_find_function(symbols, "nvrtcGetCUBINSize");
  const Elf64_Sym *ptx = symbols_find_function(symbols, "nvrtcGetPTX"),
                  *ptx_size = symbols_find_function(symbols, "nvrtcGetPTXSize");
  if (cubin_size && ptx && ptx_size && patch_fits(cubin) && patch_fits(cubin_size) &&
      patch_function(bias + cubin_size->st_value, (const void *)(bias + ptx_size->st_value)))
    patch_function(bias + cubin->st_value, (const void *)(bias + ptx->st_value));
}

static const struct {
  const char *name; // After "nvJitLink".
  const void *function;
  Argument linker;
} linker_hooks[LINKER_CALLS] = {
    [LINKER_CREATE] = {"Create", linker_create, FOURTH_ARGUMENT},
    [LINKER_ADD_DATA] = {"AddData", linker_add_data, SIXTH_ARGUMENT},
    [LINKER_ADD_FILE] = {"AddFile", linker_add_file, FOURTH_ARGUMENT},
};

// Which call a symbol is, or LINKER_CALLS. Each has a name for every release, such as __nvJitLinkCreate_12_4.
static LinkerCall linker_call(const Symbols *symbols, size_t index) {
  static const char prefix[] = "nvJitLink";
  const char *name = symbol_name(symbols, index);
  name += strspn(name, "_");
  if (!symbol_is_function(&symbols->at[index]) || strncmp(name, prefix, strlen(prefix)) != 0) return LINKER_CALLS;
  name += strlen(prefix);
  size_t length = strcspn(name, "_");
  LinkerCall call = 0;
  while (call < LINKER_CALLS &&
         (strlen(linker_hooks[call].name) != length || strncmp(linker_hooks[call].name, name, length) != 0))
    call++;
  return call;
}

// Each of these entry points is a lone jump, so its code can still be called once the jump has been overwritten.
static bool survey_linker(const Symbols *symbols, uintptr_t bias, Linker *linker) {
  unsigned found = 0;
  for (size_t i = 0; i < symbols->count; i++) {
    LinkerCall call = linker_call(symbols, i);
    if (call == LINKER_CALLS) continue;
    linker->original[call] = sole_jump_target((const uint8_t *)(bias + symbols->at[i].st_value));
    if (!linker->original[call] || !patch_fits(&symbols->at[i])) return false;
    found |= 1u << call;
  }
  return found == (1u << LINKER_CALLS) - 1;
}

// A process may hold several releases, so each gets thunks that say which one was called.
static void patch_linker(const Symbols *symbols, uintptr_t bias) {
  Linker linker = {0};
  if (!survey_linker(symbols, bias, &linker)) return;
  struct {
    uint8_t thunks[LINKER_CALLS][THUNK_BYTES];
    Linker linker;
  } *own = mmap(NULL, sizeof *own, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (own == MAP_FAILED) return;
  own->linker = linker;
  for (LinkerCall call = 0; call < LINKER_CALLS; call++)
    write_thunk(own->thunks[call], linker_hooks[call].function, linker_hooks[call].linker, &own->linker);
  if (mprotect(own, sizeof *own, PROT_READ | PROT_EXEC) != 0) return;
  for (size_t i = 0; i < symbols->count; i++) {
    LinkerCall call = linker_call(symbols, i);
    if (call != LINKER_CALLS) patch_function(bias + symbols->at[i].st_value, own->thunks[call]);
  }
}

// Every library of every process comes here. Both compilers call dlopen, which rules out most.
void compilers_patch(const Binary *binary, uintptr_t bias) {
  Symbols dynamic = binary_symbols(binary, SHT_DYNSYM), all = binary_symbols(binary, SHT_SYMTAB);
  if (!symbols_import(&dynamic, "dlopen")) return;
  patch_nvrtc(all.count ? &all : &dynamic, bias);
  patch_linker(all.count ? &all : &dynamic, bias);
}
