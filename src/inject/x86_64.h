// All that injection knows about the processor.
#pragma once
#include <elf.h>
#include <stdint.h>
#include <string.h>

#define MACHINE_NAME "x86-64"
enum { MACHINE_ELF = EM_X86_64, FUNCTION_ALIGNMENT = 16, JUMP_BYTES = 14, THUNK_BYTES = 10 + JUMP_BYTES };

// jmp *0(%rip), followed by its target. It disturbs no register.
static const uint8_t jump_opcode[] = {0xff, 0x25, 0, 0, 0, 0};

static inline void write_jump(uint8_t *code, const void *target) {
  memcpy(code, jump_opcode, sizeof jump_opcode);
  memcpy(code + sizeof jump_opcode, (const void *)&target, sizeof target);
}

// Writes a function that returns `target(argument)`.
static inline void write_thunk(uint8_t *code, const void *target, const void *argument) {
  static const uint8_t move_to_rdi[] = {0x48, 0xbf};
  memcpy(code, move_to_rdi, sizeof move_to_rdi);
  memcpy(code + sizeof move_to_rdi, (const void *)&argument, sizeof argument);
  write_jump(code + THUNK_BYTES - JUMP_BYTES, target);
}

// Where a detour goes on to, and with what first argument.
typedef struct Detour {
  const void *argument, *target;
} Detour;

// Defines the exported function NAME(first, second), which asks `Detour CHOOSE(first, second, return_address)`
// where to go and then jumps there. The target sees the original caller's return address.
#define DEFINE_DETOUR(NAME, CHOOSE)                                                                                    \
  __asm__(".pushsection .text\n.globl " #NAME "\n.type " #NAME ", @function\n" #NAME ":\n"                             \
          ".cfi_startproc\nendbr64\n"                                                                                  \
          "mov (%rsp), %rdx\npush %rsi\n.cfi_adjust_cfa_offset 8\n"                                                    \
          "call " #CHOOSE "\n"                                                                                         \
          "pop %rsi\n.cfi_adjust_cfa_offset -8\nmov %rax, %rdi\njmp *%rdx\n"                                           \
          ".cfi_endproc\n.size " #NAME ", . - " #NAME "\n.popsection")
