// The structures that both APIs define.
#pragma once

typedef struct CUuuid_st {
  char bytes[16];
} cudaUUID_t;
