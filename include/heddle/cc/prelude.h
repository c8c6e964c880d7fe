// What `heddle cc` includes before a CUDA source: the runtime's header, and the start-up code that clang leaves out.
#pragma once
#pragma clang system_header
#include <cuda_runtime.h>

#ifndef __CUDA_ARCH__
#define __HEDDLE_OWN __attribute__((weak, visibility("hidden")))
extern "C" {
// The linker marks the ends of these sections, in each program or shared library.
extern __HEDDLE_OWN char __start_heddle_managed[], __stop_heddle_managed[];
// Weak, because a linker that checks a library's references may come upon NVIDIA's runtime, which lacks it.
__attribute__((weak)) void __cudaRegisterManagedSection(void *, void *);

__attribute__((constructor, nodebug)) static void __heddle_register_managed() {
  if (__start_heddle_managed) __cudaRegisterManagedSection(__start_heddle_managed, __stop_heddle_managed);
}

#ifdef __CUDACC_RDC__
extern __HEDDLE_OWN char __start___nv_relfatbin[], __stop___nv_relfatbin[];
void **__cudaRegisterFatBinary(void *);
void __cudaUnregisterFatBinary(void **);

// Each object calls this with its own kernels and variables. All belong to one module, which is the whole section.
__HEDDLE_OWN __attribute__((nodebug)) void __cudaRegisterLinkedBinary(void (*__add_symbols)(void **)) {
  static struct {
    int __magic, __version;
    char *__start, *__stop;
  } __wrapper = {0x466243b1, 0x4844, __start___nv_relfatbin, __stop___nv_relfatbin};
  static struct _Module {
    void **__handle;
    ~_Module() { __cudaUnregisterFatBinary(__handle); }
  } __module = {__cudaRegisterFatBinary(&__wrapper)};
  __add_symbols(__module.__handle);
}
#endif
}
#undef __HEDDLE_OWN
#endif
