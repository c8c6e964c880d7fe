#include "device/model.h"

#include "base/bits.h"
#include "device/host.h"
#include "device/model_file.h"

// A multiprocessor's registers are split among its schedulers, and given to a warp in units.
enum { SCHEDULERS = 4, REGISTER_UNIT = 256 };

// The limits are those of compute capability 8.0.
DeviceModel model_describe(const Settings *settings) {
  return (DeviceModel){
      .name = "Heddle CPU device",
      .capability = 80,
      .multiprocessors = settings->threads,
      .clock_kilohertz = 1000000,                                      // So that a cycle of clock() is a nanosecond.
      .memory_bytes = host_memory_bytes() / 4 * 3 / settings->devices, // The rest is for the host side of the program.
      .memory_kilohertz = 1600000,
      .memory_bus_bits = 128,
      .l2_cache_bytes = 4 << 20,
      .single_to_double_ratio = 2,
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

bool model_choose(const Settings *settings, const char *folder, DeviceModel *model, Error *error) {
  *model = model_describe(settings);
  model->is_real = settings->device;
  return !model->is_real || model_file_read(settings->device, folder, model, error);
}

bool model_check_timing(const DeviceModel *model, Error *error) {
  return model->timing.is_known ||
         error_set(error, ERROR_MALFORMED,
                   "the file of '%s' has no \"timing\"; copy that object from the nearest GPU in Heddle's devices "
                   "folder, and edit it",
                   model->name);
}

static uint64_t blocks_by_registers(const DeviceModel *model, uint64_t warps, uint64_t registers) {
  uint64_t per_warp = align_up(registers * WARP_SIZE, REGISTER_UNIT);
  if (per_warp * align_up(warps, SCHEDULERS) > model->registers_per_block) return 0;
  return model->registers_per_multiprocessor / SCHEDULERS / per_warp * SCHEDULERS / warps;
}

uint32_t model_occupancy(const DeviceModel *model, uint32_t threads, uint64_t shared_bytes, uint32_t registers) {
  if (!threads || threads > model->threads_per_block || shared_bytes > model->shared_bytes_per_block_optin) return 0;
  uint32_t warps = (threads + WARP_SIZE - 1) / WARP_SIZE;
  uint64_t blocks = min_u64(model->blocks_per_multiprocessor, model->threads_per_multiprocessor / WARP_SIZE / warps);
  uint32_t shared = align_up(shared_bytes + model->reserved_shared_bytes, model->capability >= 80 ? 128 : 256);
  shared = min_u64(shared, model->shared_bytes_per_multiprocessor); // Rounding must not shut out a block that fits.
  if (shared) blocks = min_u64(blocks, model->shared_bytes_per_multiprocessor / shared);
  return registers ? min_u64(blocks, blocks_by_registers(model, warps, registers)) : blocks;
}

uint64_t model_cycles(const DeviceModel *model, uint64_t nanoseconds) {
  const uint64_t millisecond = 1000000, rate = model->clock_kilohertz;
  return nanoseconds / millisecond * rate + nanoseconds % millisecond * rate / millisecond;
}
