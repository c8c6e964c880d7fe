#include "cli/device_code.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "inject/binary.h"
#include "ptx/fatbin.h"

typedef struct Search {
  const char *path;
  unsigned capability, modules;
  PtxVisitor *visit;
  void *context;
  Error *error;
  PtxText *texts;
  size_t count;
} Search;

// Visits the texts that have been found as one module.
static void visit_texts(Search *search, bool sound) {
  if (sound && search->count) search->visit(search->texts, search->count, search->context);
  while (search->count) {
    const PtxText *text = &search->texts[--search->count];
    free((char *)text->at);
    free((char *)text->origin);
  }
}

static bool add_text(Search *search, const char *fatbin, size_t size) {
  Error cause;
  PtxText text = {0};
  char *at = fatbin_extract_ptx(fatbin, size, search->capability, &text.size, &cause), *origin;
  if (!(text.at = at)) {
    // A module without PTX is normal: nvcc's link step adds one. It is the complaint only if all are so.
    error_set(search->error, cause.kind, "%s: %s", search->path, cause.message);
    return cause.kind == ERROR_NOT_FOUND;
  }
  if (ptx_is_device_runtime(text)) {
    free(at);
    return true;
  }
  PtxText *texts = reallocarray(search->texts, search->count + 1, sizeof *texts);
  if (texts) search->texts = texts;
  if (!texts || asprintf(&origin, "%s (module %u)", search->path, ++search->modules) < 0) {
    free(at);
    return error_set(search->error, ERROR_NO_MEMORY, "out of memory");
  }
  text.origin = origin;
  texts[search->count++] = text;
  return true;
}

// The linker lays fatbins end to end, with zeros between them for alignment.
static bool visit_fatbins(Search *search, Bytes bytes, bool relocatable) {
  bool sound = true;
  for (size_t offset = 0, size; sound && offset < bytes.size; offset += size) {
    size = 1;
    if (bytes.at[offset] == 0) continue;
    size = fatbin_size(bytes.at + offset, bytes.size - offset);
    sound =
        size ? add_text(search, bytes.at + offset, size)
             : error_set(search->error, ERROR_MALFORMED, "%s holds damaged device code. Build it again", search->path);
    if (!relocatable) visit_texts(search, sound);
  }
  visit_texts(search, sound);
  return sound;
}

static bool visit_binary(Search *search) {
  Binary binary;
  if (!binary_open(&binary, search->path, search->error)) return false;
  bool sound = visit_fatbins(search, binary_section(&binary, ".nv_fatbin"), false) &&
               visit_fatbins(search, binary_section(&binary, "__nv_relfatbin"), true);
  binary_close(&binary);
  return sound;
}

static bool visit_file(Search *search, Bytes bytes) {
  if (bytes.size >= SELFMAG && memcmp(bytes.at, ELFMAG, SELFMAG) == 0) return visit_binary(search);
  if (fatbin_size(bytes.at, bytes.size)) return visit_fatbins(search, bytes, false);
  size_t length = strnlen(bytes.at, bytes.size);
  // Text that was saved from a C string may still end in its terminator.
  if (length + 1 < bytes.size || (bytes.size >= 2 && memcmp(bytes.at, "#!", 2) == 0))
    return error_set(search->error, ERROR_MALFORMED,
                     "%s is not an executable, a shared library, an object, a whole fatbin or PTX. Name one of those",
                     search->path);
  search->modules++;
  search->visit(&(PtxText){bytes.at, length, search->path}, 1, search->context);
  return true;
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

bool device_code_visit(const char *path, unsigned capability, PtxVisitor *visit, void *context, Error *error) {
  Bytes bytes = {"", 0};
  if (!map_file(path, &bytes, error)) return false;
  error_set(error, ERROR_NOT_FOUND, "%s holds no CUDA device code. If its kernels are in a shared library, name that",
            path);
  Search search = {.path = path, .capability = capability, .visit = visit, .context = context, .error = error};
  bool sound = visit_file(&search, bytes);
  free(search.texts);
  munmap((void *)bytes.at, bytes.size);
  return sound && search.modules;
}
