// What one run leaves in the cache for the next: the JIT's objects, and for a kernel that has none, how long it has
// been interpreted. Reading never loads LLVM. Any thread may call, on a stack of ours.
#pragma once
#include "device/digest.h"
#include "exec/launch.h"
#include "jit/jit.h"

// Stands for all that decides the object: the request, the PTX that its module came from, and these builds of Heddle.
Digest code_cache_key(Digest ptx, const JitRequest *request);

// Returns NULL if there is no object, or the LLVM that made it has changed.
Program *code_cache_load(Digest key);
void code_cache_store(Digest key, const void *object, size_t size);

// The parts of an entry, which point into it.
typedef struct CodeEntry {
  const char *llvm_path;
  Digest llvm; // What that file was like when it made the object.
  const void *object;
  size_t object_size;
} CodeEntry;

// False if they are not those of an entry. `bytes` is aligned as by malloc.
bool code_cache_parse(const void *bytes, size_t size, CodeEntry *entry);

// The time that earlier runs spent in the interpreter, or 0.
uint64_t code_cache_debt(Digest key);
void code_cache_store_debt(Digest key, uint64_t nanoseconds);
