// A device that holds buffers and runs nothing. What a suite uses on it is the program's own memory.
#pragma once
#include <sys/mman.h>

#define LAUNCH(...) ((void)0)
template <class T> using Memory = T *;
static std::string open_device() { return "none"; }
static void finish() {}
template <class T> void write(T *to, const std::vector<T> &from) { memcpy(to, from.data(), from.size() * sizeof(T)); }
template <class T> void read(std::vector<T> &to, T *from) { memcpy(to.data(), from, to.size() * sizeof(T)); }
template <class T> T *upload(const std::vector<T> &from) {
  void *memory = mmap(nullptr, from.size() * sizeof(T), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  must(memory == MAP_FAILED, "allocate");
  write(static_cast<T *>(memory), from);
  return static_cast<T *>(memory);
}
