// Runs a kernel that a test writes in PTX, in the interpreter and compiled, on one block of THREADS.
// The kernel's body starts with the thread's index in `t` and in `x`, and leaves its result in `x` at the label END.
// `own` points to that result, and `spare` to zeroed words.
#pragma once
#include <dlfcn.h>
#include <stdio.h>

#include "front_end.h"
#include "interp/interp.h"
#include "jit/jit.h"
#include "native/native.h"
#include "one_block.h"

enum { THREADS = 40 }; // A whole warp and part of one.

typedef struct Text {
  FILE *out;
  char *bytes;
  size_t size;
} Text;

static inline void begin_module(Text *text) {
  text->out = open_memstream(&text->bytes, &text->size);
  fputs(HEADER, text->out);
}

static inline void begin_kernel(Text *text) {
  fputs(".entry k(.param .u64 words) {\n"
        ".reg .b32 t, x, y, z; .reg .b64 own, spare, a, b, c; .reg .pred p;\n"
        "ld.param.u64 spare, [words]; mov.u32 t, %tid.x; mad.wide.u32 own, t, 4, spare; add.u64 spare, spare, 1024;\n"
        "mov.u32 x, t;\n",
        text->out);
}

static inline IrModule *lower_kernel(Text *text) {
  fputs("END: st.global.u32 [own], x; ret; }", text->out);
  fclose(text->out);
  PtxModule *source = parse(text->bytes);
  free(text->bytes);
  Error error;
  IrModule *module = ptx_lower(source, source->kernels.at, &error);
  ptx_destroy(source);
  if (!module) complain("%s\n", error.message);
  return module;
}

static inline IrModule *finish_kernel(Text *text) {
  Error error;
  IrModule *module = lower_kernel(text);
  if (!ir_optimise(module, (IrOptions){.verify = true}, &error)) complain("%s\n", error.message);
  return module;
}

static inline JitRequest request_for(const IrModule *module) {
  return (JitRequest){.module = module, .specialisation = {.block_size = {THREADS, 1, 1}}, .options = {.verify = true}};
}

static inline void *compile(JitRequest request, size_t *size) {
  static JitCompile *entry;
  if (!entry) *(void **)&entry = dlsym(dlopen(HEDDLE_JIT_LIBRARY, RTLD_NOW), JIT_ENTRY);
  assert_non_null(entry);
  Error error;
  void *output = entry(&request, size, &error);
  if (!output) complain("%s\n", error.message);
  return output;
}

static inline Program *compiled(JitRequest request) {
  Error error;
  size_t size;
  void *object = compile(request, &size);
  Program *program = native_load(object, size, &error);
  free(object);
  if (!program) complain("%s\n", error.message);
  return program;
}

static inline Program *interpreted(const IrModule *module) {
  Error error;
  Program *program = interp_prepare(module, &error);
  if (!program) complain("%s\n", error.message);
  return program;
}

// Destroys the program.
static inline void expect_results(Program *program, const uint32_t expected[THREADS]) {
  static uint32_t words[1024];
  memset(words, 0, sizeof words);
  one_block_launch(THREADS, 1, 1);
  device.launch.program = program;
  memcpy(device.parameters, &(uintptr_t){(uintptr_t)words}, sizeof(uintptr_t));
  BlockStatus status = one_block_run(program->state_bytes(&device.launch) + 1, program->start);
  while (status == BLOCK_PARKED) status = program->resume(&device.block);
  assert_int_equal(device.fault, NO_FAULT);
  for (unsigned thread = 0; thread < THREADS; thread++)
    if (words[thread] != expected[thread])
      complain("%s: thread %u gives %#x, not %#x\n", program->form ? program->form : "interpreted", thread,
               words[thread], expected[thread]);
  program->destroy(program);
}

// Finishes the kernel.
static inline void expect_on_both(Text *text, const uint32_t expected[THREADS]) {
  IrModule *module = finish_kernel(text);
  expect_results(interpreted(module), expected);
  expect_results(compiled(request_for(module)), expected);
  ir_module_destroy(module);
}
