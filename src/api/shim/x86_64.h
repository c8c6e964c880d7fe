// A shim's entry points are jumps, since they pass on arguments of every shape.
#pragma once

// Defines the exported function `name`. It jumps to `*target` if that is set, and otherwise calls `missing("name")`.
#define FORWARDING_ENTRY(name, target, missing)                                                                        \
  __asm__(".pushsection .rodata\n"                                                                                     \
          "1: .asciz \"" #name "\"\n"                                                                                  \
          ".popsection\n"                                                                                              \
          ".pushsection .text\n"                                                                                       \
          ".p2align 4\n"                                                                                               \
          ".globl " #name "\n"                                                                                         \
          ".type " #name ", @function\n" #name ":\n"                                                                   \
          "  movq " #target "(%rip), %rax\n"                                                                           \
          "  testq %rax, %rax\n"                                                                                       \
          "  jz 2f\n"                                                                                                  \
          "  jmp *%rax\n"                                                                                              \
          "2: leaq 1b(%rip), %rdi\n"                                                                                   \
          "  jmp " #missing "@PLT\n"                                                                                   \
          ".size " #name ", . - " #name "\n"                                                                           \
          ".popsection");
