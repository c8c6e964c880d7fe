// A device's file. A model that is accepted must be able to hold the largest block that it allows.
// LINKS: heddle-device
// OPTIONS: -max_len=4096
#include <string.h>

#include "base/bits.h"
#include "device/model_file.h"
#include "scratch.h"

static void use(const DeviceModel *model) {
  FUZZ_REQUIRE(*model->name && memchr(model->name, 0, sizeof model->name));
  FUZZ_REQUIRE(model_occupancy(model, model->threads_per_block, model->shared_bytes_per_block_optin, 0) > 0);
  FUZZ_REQUIRE(model_occupancy(model, 1, 0, 255) <= model->blocks_per_multiprocessor);
  FUZZ_REQUIRE(model_cycles(model, 1000000000) == model->clock_kilohertz * UINT64_C(1000));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static DeviceModel defaults;
  if (!*defaults.name) defaults = model_describe(&(Settings){.threads = 1, .devices = 1});
  DeviceModel model = defaults;
  Error error = {0};
  Path path = scratch_file("gpu.json", data, size);
  if (model_file_read(path.text, scratch_folder(), &model, &error)) {
    use(&model);
  } else {
    fuzz_check_refusal(&error);
    FUZZ_REQUIRE(strstr(error.message, path.text));
  }
  return 0;
}
