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

// As `mov` encodes the registers.
typedef enum Argument { FIRST_ARGUMENT = 0xbf48, FOURTH_ARGUMENT = 0xb948, SIXTH_ARGUMENT = 0xb949 } Argument;

// Writes a function that calls `target` with its own arguments, and `value` as the one at `position`.
static inline void write_thunk(uint8_t *code, const void *target, Argument position, const void *value) {
  const uint16_t move = position;
  memcpy(code, &move, sizeof move);
  memcpy(code + sizeof move, (const void *)&value, sizeof value);
  write_jump(code + THUNK_BYTES - JUMP_BYTES, target);
}

// Where a function goes, if all that it does is jump there. Otherwise NULL.
static inline const uint8_t *sole_jump_target(const uint8_t *code) {
  static const uint8_t landing_pad[] = {0xf3, 0x0f, 0x1e, 0xfa};
  enum { NEAR_JUMP = 0xe9 };
  int32_t distance;
  if (memcmp(code, landing_pad, sizeof landing_pad) == 0) code += sizeof landing_pad;
  if (*code != NEAR_JUMP) return NULL;
  memcpy(&distance, code + 1, sizeof distance);
  return code + 1 + sizeof distance + distance;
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
