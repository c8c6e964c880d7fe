// The fiber switch.
#include "device/host.h"

#if defined(__x86_64__)
__asm__(".pushsection .text\n"
        ".globl host_switch_stack\n"
        ".hidden host_switch_stack\n"
        ".type host_switch_stack, @function\n"
        "host_switch_stack:\n"
        "  .cfi_startproc\n"
        "  push %rbp\n"
        "  .cfi_def_cfa_offset 16\n"
        "  .cfi_offset %rbp, -16\n"
        "  mov %rsp, %rbp\n"
        "  .cfi_def_cfa_register %rbp\n"
        "  mov %rdx, %rsp\n"
        "  call *%rsi\n"
        "  leave\n"
        "  .cfi_def_cfa %rsp, 8\n"
        "  ret\n"
        "  .cfi_endproc\n"
        ".size host_switch_stack, . - host_switch_stack\n"
        ".popsection");
#endif
