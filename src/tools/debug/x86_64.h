// The registers of a thread under the debugger, on x86-64. The plugin knows this layout.
#pragma once
#include <stdint.h>

typedef struct DebugRegisters {
  uint64_t general[16]; // rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8 to r15.
  uint64_t counter, flags;
  uint64_t vectors[16][2]; // xmm0 to xmm15.
} DebugRegisters;
