// The harness's device when nvcc builds it.
#pragma once

#define G
#include KERNELS
#define LAUNCH(kernel, g, b, ...) kernel<<<dim3((g).x, (g).y, (g).z), dim3((b).x, (b).y, (b).z)>>>(__VA_ARGS__)
template <class T> using Memory = T *;
static std::string open_device() { return "CUDA"; }
static void finish() { must(cudaDeviceSynchronize() | cudaGetLastError(), "kernel"); }
template <class T> void write(T *to, const std::vector<T> &from) {
  must(cudaMemcpy(to, from.data(), from.size() * sizeof(T), cudaMemcpyHostToDevice), "write");
}
template <class T> void read(std::vector<T> &to, T *from) {
  must(cudaMemcpy(to.data(), from, to.size() * sizeof(T), cudaMemcpyDeviceToHost), "read");
}
template <class T> T *upload(const std::vector<T> &from) {
  T *memory;
  must(cudaMalloc(&memory, from.size() * sizeof(T)), "allocate");
  write(memory, from);
  return memory;
}
