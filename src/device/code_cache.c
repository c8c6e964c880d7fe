#include "device/code_cache.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/bits.h"
#include "device/build_id.h"
#include "device/compiler.h"
#include "device/device.h"
#include "native/native.h"

// Which LLVM the loader would choose is not known until it is loaded. So an entry names the one that made it, and
// is good for as long as that file stays the same.
typedef struct Header {
  Digest llvm;
  uint64_t object_offset;
  char llvm_path[];
} Header;

static struct {
  bool known;
  Digest runtime, jit;
} builds;

static void identify_builds(void) {
  char path[PATH_MAX];
  builds.known = build_id_at(&builds, &builds.runtime) && compiler_find(path) && build_id_of_file(path, &builds.jit);
}

static bool identify_llvm(const char *path, Digest *id) {
  struct stat status;
  if (stat(path, &status)) return false;
  const int64_t facts[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
  *id = digest_of(facts, sizeof facts);
  return true;
}

// A level that the host lacks must miss, so that the JIT gets to refuse it.
static uint32_t resolve(JitCpu cpu) { return jit_host_runs(cpu) ? jit_resolve_cpu(cpu) : JIT_CPU_HOST; }

Digest code_cache_key(Digest ptx, const JitRequest *request) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (device.settings.cache.enabled) pthread_once(&once, identify_builds);
  const char *name = ir_kernel(request->module)->name;
  const uint32_t choices[] = {resolve(request->cpu), request->options.disabled, request->options.verify,
                              request->count_slow_paths, request->notes_places};
  const Digest parts[] = {builds.runtime,
                          builds.jit,
                          ptx,
                          digest_of(name, strlen(name)),
                          digest_of(&request->specialisation, sizeof request->specialisation),
                          digest_of(choices, sizeof choices)};
  return digest_of(parts, sizeof parts);
}

static Digest debt_key(Digest key) { return digest_of(&key, sizeof key); }

bool code_cache_parse(const void *bytes, size_t size, CodeEntry *entry) {
  const Header *header = bytes;
  if (size <= sizeof *header) return false;
  uint64_t offset = header->object_offset;
  if (offset <= sizeof *header || offset >= size || offset % _Alignof(max_align_t) ||
      !memchr(header->llvm_path, 0, offset - sizeof *header))
    return false;
  *entry = (CodeEntry){header->llvm_path, header->llvm, (const char *)bytes + offset, size - offset};
  return true;
}

Program *code_cache_load(Digest key) {
  size_t size;
  void *bytes = builds.known ? cache_read(&device.settings.cache, key, &size) : NULL;
  Program *program = NULL;
  CodeEntry entry;
  Digest llvm;
  Error ignored;
  if (bytes && code_cache_parse(bytes, size, &entry) && identify_llvm(entry.llvm_path, &llvm) &&
      digest_equals(llvm, entry.llvm))
    program = native_load(entry.object, entry.object_size, &ignored);
  free(bytes);
  return program;
}

void code_cache_store(Digest key, const void *object, size_t size) {
  Digest jit, llvm;
  const char *llvm_path = compiler_llvm_path();
  // The JIT's file may have been replaced between the making of the key and its loading.
  if (!builds.known || !compiler_build_id(&jit) || !digest_equals(jit, builds.jit) || !identify_llvm(llvm_path, &llvm))
    return;
  size_t path_bytes = strlen(llvm_path) + 1, offset = align_up(sizeof(Header) + path_bytes, _Alignof(max_align_t));
  Header *header = calloc(1, offset + size);
  if (!header) return;
  header->llvm = llvm;
  header->object_offset = offset;
  memcpy(header->llvm_path, llvm_path, path_bytes);
  memcpy((char *)header + offset, object, size);
  cache_remove(&device.settings.cache, debt_key(key));
  cache_write(&device.settings.cache, key, header, offset + size);
  free(header);
}

uint64_t code_cache_debt(Digest key) {
  size_t size;
  uint64_t *stored = builds.known ? cache_read(&device.settings.cache, debt_key(key), &size) : NULL;
  uint64_t nanoseconds = stored && size == sizeof *stored ? *stored : 0;
  free(stored);
  return nanoseconds;
}

void code_cache_store_debt(Digest key, uint64_t nanoseconds) {
  if (builds.known) cache_write(&device.settings.cache, debt_key(key), &nanoseconds, sizeof nanoseconds);
}
