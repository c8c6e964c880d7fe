// Whatever a program may hand over as device code: a fatbin, a cubin, an object or an archive.
// LINKS: heddle-ptx
// OPTIONS: -max_len=8192
#include <string.h>

#include "fuzz.h"
#include "ptx/container.h"

// What the linker packs must be read back as it was.
static void pack_and_read(const DeviceCode *code) {
  size_t size = container_pack(code, NULL);
  char *image = malloc(size);
  FUZZ_REQUIRE(image && container_pack(code, image) == size);
  DeviceCode again = {0};
  Error error;
  FUZZ_REQUIRE(container_add(&again, image, size, "packed", &error) && again.texts.count == code->texts.count);
  VEC_EACH (text, &again.texts) FUZZ_REQUIRE(strcmp(text.at, code->texts.at[text_index].at) == 0);
  container_destroy(&again);
  free(image);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  DeviceCode code = {.capability = 80, .reads_cubins = true, .reads_any_cubin = true};
  Error error = {0};
  if (container_add(&code, data, size, "fuzz.bin", &error)) {
    VEC_EACH (text, &code.texts) FUZZ_REQUIRE(!text.at[text.size]);
    if (code.texts.count > 1) pack_and_read(&code);
    container_nearest_registers(&code, "answer");
  } else {
    fuzz_check_refusal(&error);
  }
  container_destroy(&code);
  return 0;
}
