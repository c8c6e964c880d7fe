// What kernels print. It comes out in the order of launch, block, thread and call, through the program's own
// streams. Memory is bounded: a launch that prints tens of megabytes is written in parts, each in order.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The output of one running launch. A zeroed one is empty.
typedef struct Output {
  struct OutputRecord **records;
  size_t count, capacity, bytes;
} Output;

// Any worker may call. Returns false if memory runs out.
bool output_add(Output *output, uint64_t block, uint32_t thread, bool is_error, const char *text, size_t size);

// For the end of the launch. Leaves `output` empty.
void output_finish(Output *output);

// Writes the output of the launches that have finished.
void output_flush(void);
