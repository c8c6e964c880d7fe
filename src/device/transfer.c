#include "device/transfer.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "device/capture.h"
#include "device/tool.h"
#include "exec/displacement.h"

enum {
  UNIT_BYTES = 256 << 10,
  DIRECT_BYTES = 512 << 10, // Up to here, waking workers costs more than they save.
  MAX_STAGED_BYTES = 1 << 20,
};

static size_t total_bytes(const Transfer *transfer) { return transfer->width * transfer->height * transfer->depth; }
uint64_t transfer_units(const Transfer *transfer) { return (total_bytes(transfer) + UNIT_BYTES - 1) / UNIT_BYTES; }

static char *row_start(const Pitched *box, size_t row, size_t height) {
  return displaced(pitched_row(box, row, height));
}

static void fill(char *to, uint32_t pattern, size_t column, size_t size) {
  if (pattern == (pattern & 0xff) * 0x01010101) {
    memset(to, (uint8_t)pattern, size);
    return;
  }
  for (size_t i = 0; i < size && i < sizeof pattern; i++)
    to[i] = (char)(pattern >> 8 * ((column + i) % sizeof pattern));
  for (size_t done = sizeof pattern; done < size; done *= 2) memcpy(to + done, to, min_u64(done, size - done));
}

void transfer_run(const Transfer *transfer, uint64_t first, uint64_t count) {
  size_t done = first * UNIT_BYTES, end = min_u64((first + count) * UNIT_BYTES, total_bytes(transfer));
  for (size_t row = done / transfer->width, column = done % transfer->width; done < end; row++, column = 0) {
    size_t size = min_u64(transfer->width - column, end - done);
    char *to = row_start(&transfer->to, row, transfer->height) + column;
    if (transfer->from.start) memmove(to, row_start(&transfer->from, row, transfer->height) + column, size);
    else fill(to, transfer->value, column, size);
    done += size;
  }
}

// Moves the source into a buffer of the transfer's own.
static bool stage(Transfer *transfer) {
  Transfer packing = *transfer;
  packing.to = (Pitched){malloc(total_bytes(transfer)), transfer->width, transfer->width * transfer->height};
  if (!packing.to.start) return false;
  transfer_run(&packing, 0, transfer_units(&packing));
  transfer->from = packing.to;
  transfer->owns_source = true;
  return true;
}

Status transfer_submit(Stream *stream, Transfer transfer, TransferTiming timing) {
  TRY(capture_check_submission(stream));
  if (stream->capture) return capture_transfer(stream, &transfer);
  if (total_bytes(&transfer) <= DIRECT_BYTES && !tool && !meter) {
    Milestone end = stream_end(stream);
    if (timing == TRANSFER_WAITED || milestone_reached(end)) {
      TRY(milestone_synchronise(end));
      transfer_run(&transfer, 0, transfer_units(&transfer));
      return STATUS_OK;
    }
  }
  if (timing == TRANSFER_STAGED && total_bytes(&transfer) > MAX_STAGED_BYTES) timing = TRANSFER_WAITED;
  if (timing == TRANSFER_STAGED && !stage(&transfer)) return STATUS_NO_MEMORY;
  Operation *operation = stream_append(stream, OPERATION_TRANSFER);
  operation->transfer = transfer;
  operation->units = transfer_units(&transfer);
  Milestone done = stream_submit(stream);
  return timing == TRANSFER_WAITED ? milestone_synchronise(done) : STATUS_OK;
}
