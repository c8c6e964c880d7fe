// PTX texts, with a form feed between them. They are linked, and each kernel is prepared in every form.
// LINKS: heddle-ptx heddle-interp
// OPTIONS: -max_len=5000 -mutate_depth=3 -entropic_scale_per_exec_time=1
#include <string.h>

#include "kernels.h"
#include "mutate_tokens.h"

enum { MOST_TEXTS = 4 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  PtxText texts[MOST_TEXTS];
  size_t count = 0;
  for (const char *at = (const char *)data, *end = at + size; at < end && count < MOST_TEXTS; count++) {
    const char *feed = memchr(at, '\f', end - at);
    texts[count] = (PtxText){at, (feed ? feed : end) - at, "fuzz.ptx"};
    at = feed ? feed + 1 : end;
  }
  Error error = {0};
  PtxModule *module = ptx_link(texts, count, &error);
  if (!module) {
    fuzz_check_refusal(&error);
    return 0;
  }
  if (module->kernels.count > 1 && !ptx_check(module, &error)) fuzz_check_refusal(&error);
  for (uint32_t i = 0; i < module->kernels.count; i++) {
    const PtxKernel *kernel = &module->kernels.at[i];
    if (!prepare(module, kernel, ptx_lower, (IrOptions){0})) continue;
    prepare(module, kernel, ptx_lower_for_measuring, (IrOptions){.for_measuring = true});
    prepare_with_source(module, kernel);
  }
  ptx_destroy(module);
  return 0;
}
