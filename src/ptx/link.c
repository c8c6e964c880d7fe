#include "ptx/ptx.h"

PtxModule *ptx_link(const PtxText *texts, size_t count, Error *error) {
  if (count == 1) return ptx_parse(texts->at, texts->size, texts->origin, error);
  error_set(error, ERROR_UNSUPPORTED, "Heddle does not link device code; build without -rdc=true");
  return NULL;
}
