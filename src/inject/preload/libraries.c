#include "inject/preload/libraries.h"

#include <dlfcn.h>
#include <sys/stat.h>

#include "base/affixes.h"
#include "base/bits.h"
#include "base/log.h"
#include "inject/preload/patch.h"
#include "inject/preload/process.h"
#include "inject/stand_in.h"
#include "inject/x86_64.h"

static bool is_same_file(const char *first_path, const char *second_path) {
  struct stat first, second;
  return stat(first_path, &first) == 0 && stat(second_path, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

static bool find_replacement(const char *path, char ours[PATH_MAX]) {
  return !has_prefix(basename(path), "libcuda") && stand_in_find(process_library_folder(), path, ours) &&
         !is_same_file(path, ours);
}

bool libraries_is_replaced(const char *path) {
  char ours[PATH_MAX];
  return find_replacement(path, ours);
}

// NCCL's functions are not aligned, so a jump at a short one could run into the next.
static bool is_redirectable(const Symbols *symbols, size_t index) {
  const Elf64_Sym *entry = &symbols->at[index];
  const char *name = symbol_name(symbols, index);
  if (!symbol_is_function(entry) || !patch_fits(entry) ||
      !(has_prefix(name, "cu") || has_prefix(name, "nccl") || has_prefix(name, "nvml")))
    return false;
  for (size_t i = 0; entry->st_size < JUMP_BYTES && i < symbols->count; i++)
    if (symbols->at[i].st_value > entry->st_value && symbols->at[i].st_value < entry->st_value + JUMP_BYTES)
      return false;
  return true;
}

static bool redirect(const Symbols *symbols, uintptr_t bias, void *ours) {
  const void *lacks = dlsym(ours, "heddle_library_lacks");
  for (size_t i = 0; i < symbols->count; i++) {
    if (!is_redirectable(symbols, i)) continue;
    uintptr_t address = bias + symbols->at[i].st_value;
    const char *name = symbol_name(symbols, i);
    const void *target = dlsym(ours, name);
    if (!(target ? patch_function(address, target) : patch_to_report(address, lacks, name))) return false;
  }
  dlerror(); // The names that ours lacks are no error of the program's.
  return true;
}

bool libraries_replace(const Binary *binary, uintptr_t bias, const char *name) {
  char ours[PATH_MAX];
  if (!find_replacement(name, ours)) return false;
  Symbols dynamic = binary_symbols(binary, SHT_DYNSYM);
  void *library = dlopen(ours, RTLD_NOW | RTLD_LOCAL);
  if (!library) log_message("cannot load Heddle's replacement for %s: %s", name, dlerror());
  else if (!redirect(&dynamic, bias, library))
    log_message("cannot redirect %s to Heddle's replacement: %m. Put %s in LD_PRELOAD", name, ours);
  return true;
}

// Nothing in a library can be used before one of its `openers` has succeeded.
typedef struct StaticForm {
  const char *library;
  int unsupported_status;
  const char *openers[6];
} StaticForm;

static const StaticForm static_forms[] = {
    {"cublas", 15, {"cublasCreate_v2", "cublasInit", "cublasXtCreate"}},
    {"cublasLt", 15, {"cublasLtCreate"}},
    {"cufft", 16, {"cufftCreate", "cufftPlan1d", "cufftPlan2d", "cufftPlan3d", "cufftPlanMany"}},
    {"curand", 204, {"curandCreateGenerator"}},
    {"cusolver", 9, {"cusolverDnCreate", "cusolverSpCreate", "cusolverRfCreate"}},
    {"cusparse", 10, {"cusparseCreate"}},
};

static const StaticForm *form_opened_by(const char *function) {
  for (const StaticForm *form = static_forms; form < static_forms + COUNT_OF(static_forms); form++)
    for (const char *const *opener = form->openers; *opener; opener++)
      if (strcmp(*opener, function) == 0) return form;
  return NULL;
}

static int refuse_static_form(const char *function) {
  const StaticForm *form = form_opened_by(function);
  log_message("%s comes from NVIDIA's lib%s_static.a, which holds only machine code for a real GPU. Relink with `-l%s` "
              "in place of `-l%s_static`, so that Heddle's library can take its place",
              function, form->library, form->library, form->library);
  return form->unsupported_status;
}

// Some frameworks define the same names themselves, to load the shared library on first use. They lack libculibos.a,
// which every static form needs.
static bool holds_static_form(const Symbols *symbols) {
  for (size_t i = 0; i < symbols->count; i++)
    if (symbol_is_function(&symbols->at[i]) && has_prefix(symbol_name(symbols, i), "culibos")) return true;
  return false;
}

void libraries_bar_static_forms(const Binary *binary, uintptr_t bias) {
  if (!binary_section(binary, ".nvFatBinSegment").size) return;
  Symbols symbols = binary_symbols(binary, SHT_SYMTAB);
  if (!holds_static_form(&symbols)) return;
  for (size_t i = 0; i < symbols.count; i++) {
    const char *name = symbol_name(&symbols, i);
    if (has_prefix(name, "cu") && form_opened_by(name) && is_redirectable(&symbols, i))
      patch_to_report(bias + symbols.at[i].st_value, refuse_static_form, name);
  }
}
