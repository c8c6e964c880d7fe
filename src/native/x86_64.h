// The stubs and relocations of x86-64. Include machine.h instead.
#pragma once
#include <string.h>

enum { OBJECT_MACHINE = EM_X86_64 };

// jmp *target(%rip)
static inline Stub stub_to(uint64_t target) { return (Stub){{0xff, 0x25, 2, 0, 0, 0}, target}; }

static inline size_t relocation_bytes(uint32_t type) {
  switch (type) {
  case R_X86_64_64: return 8;
  case R_X86_64_32:
  case R_X86_64_PC32:
  case R_X86_64_PLT32:
  case R_X86_64_GOTPCREL:
  case R_X86_64_GOTPCRELX:
  case R_X86_64_REX_GOTPCRELX: return 4;
  default: return 0;
  }
}

static inline bool relocation_is_absolute(uint32_t type) { return type == R_X86_64_64 || type == R_X86_64_32; }

static inline void relocation_apply(uint32_t type, uint8_t *place, Referent symbol, uint64_t addend) {
  uint64_t value = addend;
  if (relocation_is_absolute(type)) value += symbol.address;
  else value += (type == R_X86_64_PC32 || type == R_X86_64_PLT32 ? symbol.nearby : symbol.slot) - (uintptr_t)place;
  memcpy(place, &value, relocation_bytes(type));
}
