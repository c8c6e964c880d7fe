#include "device/model.h"

#include "base/bits.h"
#include "device/host.h"

// The limits are those of compute capability 8.0.
DeviceModel model_describe(const Settings *settings) {
  return (DeviceModel){
      .name = "Heddle CPU device",
      .capability = 80,
      .multiprocessors = settings->threads,
      .clock_kilohertz = 1000000,                  // So that a cycle of clock() is a nanosecond.
      .memory_bytes = host_memory_bytes() / 4 * 3, // The rest is for the host side of the program.
      .memory_kilohertz = 1600000,
      .memory_bus_bits = 128,
      .l2_cache_bytes = 4 << 20,
      .constant_bytes = 64 << 10,
      .max_grid_size = {INT32_MAX, 65535, 65535},
      .max_block_size = {1024, 1024, 64},
      .threads_per_block = 1024,
      .threads_per_multiprocessor = 2048,
      .blocks_per_multiprocessor = 32,
      .registers_per_block = 65536,
      .registers_per_multiprocessor = 65536,
      .shared_bytes_per_block = 48 << 10,
      .shared_bytes_per_block_optin = 163 << 10,
      .shared_bytes_per_multiprocessor = 164 << 10,
      .reserved_shared_bytes = 1 << 10,
      .local_bytes_per_thread = 512 << 10,
  };
}

uint32_t model_resident_blocks(const DeviceModel *model, uint32_t threads, uint64_t shared_bytes) {
  if (!threads || threads > model->threads_per_block || shared_bytes > model->shared_bytes_per_block_optin) return 0;
  uint64_t by_threads = model->threads_per_multiprocessor / align_up(threads, WARP_SIZE);
  uint64_t by_shared =
      model->shared_bytes_per_multiprocessor / align_up(shared_bytes + model->reserved_shared_bytes, 128);
  return min_u64(model->blocks_per_multiprocessor, min_u64(by_threads, by_shared));
}
