// What `heddle run --stats` shows: where each kernel's time went. Nothing here is called unless the user asked.
#pragma once
#include "exec/launch.h"
#include "jit/jit.h"

// The figures for one variant of a kernel. They outlast it, and are never freed. Any thread may add to them.
typedef struct Stats Stats;

// Copies the name. Returns NULL if memory runs out.
Stats *stats_create(const char *kernel, JitSpecialisation specialisation);

// Comes before any block runs the program. A time of 0 means that it came from the cache. Returns false if
// memory runs out.
bool stats_set_code(Stats *stats, const Program *program, uint64_t compile_nanoseconds);

// A worker's `Block.counts` for the program.
uint64_t *stats_counts(const Stats *stats, const Program *program, uint32_t worker);

void stats_add_blocks(Stats *stats, const Program *program, uint64_t blocks);
void stats_add_launch(Stats *stats, uint64_t nanoseconds);

// Writes the table to standard error.
void stats_report(void);
