// A cache's entry, after one byte that chooses the layer. No checksum would let a mutation reach the inner ones, so
// they are given the bytes directly. Code is mapped and never run, and no file that an entry names is opened.
// LINKS: heddle-cc
// OPTIONS: -max_len=8192
#include <string.h>

#include "cc/job.h"
#include "device/code_cache.h"
#include "native/compiled.h"
#include "native/object.h"
#include "scratch.h"

static const Digest key = {0, 1};
static const char key_name[] = "00000000000000000000000000000001";

static const Cache *open_cache(void) {
  static Cache cache = {.enabled = true, .limit_bytes = 1 << 20};
  snprintf(cache.folder, sizeof cache.folder, "%s", scratch_folder());
  return &cache;
}

// Whatever is found must be just what would have been stored in those bytes.
static void read_frame(char *bytes, size_t size) {
  size_t found_size;
  Path path = scratch_file(key_name, bytes, size);
  char *found = cache_read(open_cache(), key, &found_size);
  if (!found) return;
  cache_write(open_cache(), key, found, found_size);
  free(found);
  char *again = malloc(size + 1);
  int file = open(path.text, O_RDONLY | O_CLOEXEC);
  FUZZ_REQUIRE(again && file >= 0 && read(file, again, size + 1) == (ssize_t)size && !memcmp(again, bytes, size));
  close(file);
  free(again);
}

// An object can only have come from our JIT, so the loader may call what it does not know a bug.
static void conclude(bool is_mapped, MappedObject mapped, const Error *error) {
  FUZZ_REQUIRE(is_mapped ? (uintptr_t)mapped.entry - (uintptr_t)mapped.start <= mapped.size : *error->message != 0);
  if (is_mapped) object_unmap(mapped);
  else if (error->kind != ERROR_INTERNAL) fuzz_check_refusal(error);
}

static void read_code(char *bytes, size_t size) {
  CodeEntry entry;
  if (!code_cache_parse(bytes, size, &entry)) return;
  FUZZ_REQUIRE(entry.llvm_path + strlen(entry.llvm_path) < (const char *)entry.object);
  MappedObject mapped;
  Error error = {0};
  bool is_mapped = object_map(entry.object, entry.object_size, COMPILED_KERNEL_SYMBOL, &mapped, &error);
  conclude(is_mapped, mapped, &error);
}

static uintptr_t find_symbol(const char *name, const void *context) { return *name ? (uintptr_t)context : 0; }

static void read_image(char *bytes, size_t size) {
  MappedObject mapped;
  Error error = {0};
  bool is_mapped = object_map_with_image(bytes, size, COMPILED_KERNEL_SYMBOL, find_symbol, &key, &mapped, &error);
  conclude(is_mapped, mapped, &error);
}

static void read_program(char *bytes, size_t size) {
  Job job = {0};
  Words files = {0};
  Text product = stored_parse(&job, (Text){bytes, size}, &files);
  if (product.at) {
    size_t accounted = 1 + product.size;
    VEC_EACH (file, &files) accounted += strlen(file) + 1 + sizeof(Digest);
    FUZZ_REQUIRE(accounted == size && product.at + product.size == bytes + size);
  }
  job_release(&job);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static void (*const layers[])(char *, size_t) = {read_frame, read_code, read_image, read_program};
  if (size < 2) return 0;
  char *bytes = malloc(size - 1);
  FUZZ_REQUIRE(bytes);
  layers[*data % 4](memcpy(bytes, data + 1, size - 1), size - 1);
  free(bytes);
  return 0;
}
