#include "cli/device_code.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "inject/binary.h"
#include "ptx/container.h"
#include "ptx/fatbin.h"

typedef struct Search {
  const char *path, *name;
  unsigned modules;
  bool has_relocatable;
  PtxVisitor *visit;
  void *context;
  Error *error;
  DeviceCode code; // What has been found of the current module.
} Search;

static bool add(Search *search, Bytes bytes, bool numbered) {
  char origin[sizeof search->error->message];
  DeviceCode *code = &search->code;
  uint32_t before = code->texts.count;
  snprintf(origin, sizeof origin, numbered ? "%s (module %u)" : "%s", search->name, search->modules + 1);
  if (!container_add(code, bytes.at, bytes.size, origin, search->error)) return false;
  if (code->texts.count > before && ptx_is_device_runtime(VEC_LAST(&code->texts))) code->texts.count--;
  search->modules += code->texts.count - before;
  // A module without PTX is normal: nvcc's link step adds one. It is the complaint only if all are so.
  if (code->lacking) fatbin_lacks_ptx(search->error, code->lacking);
  return true;
}

static bool visit_module(Search *search) {
  DeviceCode *code = &search->code;
  unsigned capability = code->capability;
  if (code->texts.count) search->visit(code->texts.at, code->texts.count, search->context);
  container_destroy(code);
  code->capability = capability;
  return true;
}

static bool has_ptx_entry(const char *fatbin) {
  Error error;
  for (FatbinEntry entry = {0}; fatbin_next(fatbin, &entry, &error);)
    if (entry.kind == FATBIN_PTX || entry.kind == FATBIN_LINKED_PTX) return true;
  return false;
}

// The linker lays fatbins end to end, with zeros between them for alignment.
static bool visit_fatbins(Search *search, Bytes bytes, bool relocatable) {
  for (size_t offset = 0, size; offset < bytes.size; offset += size) {
    size = 1;
    if (bytes.at[offset] == 0) continue;
    if (!(size = fatbin_size(bytes.at + offset, bytes.size - offset)))
      return error_set(search->error, ERROR_MALFORMED, "%s holds damaged device code. Build it again", search->path);
    // What nvcc's link step made of the relocatable code may keep a second copy of its text.
    if (search->has_relocatable && !relocatable && !has_ptx_entry(bytes.at + offset)) continue;
    if (!add(search, (Bytes){bytes.at + offset, size}, true)) return false;
    if (!relocatable) visit_module(search);
  }
  return visit_module(search);
}

static bool visit_binary(Search *search) {
  Binary binary;
  if (!binary_open(&binary, search->path, search->error)) return false;
  Bytes relocatable = binary_section(&binary, "__nv_relfatbin");
  search->has_relocatable = relocatable.size;
  bool sound =
      visit_fatbins(search, binary_section(&binary, ".nv_fatbin"), false) && visit_fatbins(search, relocatable, true);
  binary_close(&binary);
  return sound;
}

static bool is_hosts_binary(Bytes bytes) {
  if (bytes.size < SELFMAG || memcmp(bytes.at, ELFMAG, SELFMAG) != 0) return false;
  return bytes.size < sizeof(Elf64_Ehdr) || ((const Elf64_Ehdr *)bytes.at)->e_machine != EM_CUDA;
}

static bool visit_file(Search *search, Bytes bytes) {
  if (is_hosts_binary(bytes)) return visit_binary(search);
  if (fatbin_size(bytes.at, bytes.size)) return visit_fatbins(search, bytes, false);
  return add(search, bytes, false) && visit_module(search);
}

static bool map_file(const char *path, Bytes *bytes, Error *error) {
  struct stat status;
  int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return error_set(error, ERROR_SYSTEM, "cannot read %s: %s", path, strerror(errno));
  bool plain = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
  void *mapped = plain ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0) : MAP_FAILED;
  close(descriptor);
  if (mapped == MAP_FAILED)
    return error_set(error, ERROR_SYSTEM, "cannot read %s: it is empty, or not a regular file", path);
  *bytes = (Bytes){mapped, status.st_size};
  return true;
}

bool device_code_visit(const char *path, const char *name, unsigned capability, PtxVisitor *visit, void *context,
                       Error *error) {
  Bytes bytes = {"", 0};
  if (!map_file(path, &bytes, error)) return false;
  error_set(error, ERROR_NOT_FOUND, "%s holds no CUDA device code. If its kernels are in a shared library, name that",
            path);
  Search search = {
      .path = path, .name = name, .code.capability = capability, .visit = visit, .context = context, .error = error};
  bool sound = visit_file(&search, bytes);
  container_destroy(&search.code);
  munmap((void *)bytes.at, bytes.size);
  return sound && search.modules;
}
