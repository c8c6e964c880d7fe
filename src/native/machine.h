// What the loader of objects needs to know about the processor. On one that has no file here, it refuses every object.
#pragma once
#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Each symbol gets one of these, so that short references reach it wherever it lies.
typedef struct Stub {
  uint8_t jump[8];
  uint64_t target;
} Stub;

// The ways in which a relocation may mean its symbol.
typedef struct Referent {
  uint64_t address;
  uint64_t nearby; // The address if it is within the mapping, and otherwise its stub's.
  uint64_t slot;   // Where the address is stored.
} Referent;

// Each processor defines OBJECT_MACHINE, and these.
static inline Stub stub_to(uint64_t target);
static inline size_t relocation_bytes(uint32_t type); // 0 for a type that is unknown.
static inline bool relocation_is_absolute(uint32_t type);
static inline void relocation_apply(uint32_t type, uint8_t *place, Referent symbol, uint64_t addend);

#if defined(__x86_64__)
#include "native/x86_64.h"
#else
enum { OBJECT_MACHINE = EM_NONE };
static inline Stub stub_to(uint64_t target) { return (Stub){.target = target}; }
static inline size_t relocation_bytes(uint32_t type) { return (void)type, 0; }
static inline bool relocation_is_absolute(uint32_t type) { return (void)type, false; }
static inline void relocation_apply(uint32_t type, uint8_t *place, Referent symbol, uint64_t addend) {
  (void)type, (void)place, (void)symbol, (void)addend;
}
#endif
