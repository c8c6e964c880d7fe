// Thousands of entries are slow to compile as C functions, which other processors get.
#pragma once

// Defines the function `name`, unless another file does. It calls `target("name")`.
#define WEAK_ENTRY(name, target)                                                                                       \
  __asm__(".pushsection .rodata\n"                                                                                     \
          "1: .asciz \"" #name "\"\n"                                                                                  \
          ".popsection\n"                                                                                              \
          ".pushsection .text\n"                                                                                       \
          ".p2align 4\n"                                                                                               \
          ".weak " #name "\n"                                                                                          \
          ".type " #name ", @function\n" #name ":\n"                                                                   \
          "  leaq 1b(%rip), %rdi\n"                                                                                    \
          "  jmp " #target "@PLT\n"                                                                                    \
          ".size " #name ", . - " #name "\n"                                                                           \
          ".popsection");
