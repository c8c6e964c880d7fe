// Enough of CUDA for the host compiler to run a random kernel. Blocks run in turn, and each thread is a fiber
// that gives way at a barrier, at a warp operation and in a spin. It shares no code with Heddle.
#pragma once
#include <algorithm>
#include <functional>
#include <ucontext.h>

#define __global__
#define __device__
#define __constant__
#define __shared__ static
#define NOINLINE __attribute__((noinline))
#define SPIN() host::wait(host::READY)
#define EXIT() host::wait(host::EXITED)

struct dim3 {
  u32 x, y, z;
};
static dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace host {
enum State { READY, AT_BARRIER, AT_WARP_OPERATION, EXITED };
constexpr size_t STACK_BYTES = 128 << 10, MOST_THREADS = 1024;

struct Thread {
  ucontext_t context;
  State state;
  u32 mask, offered;
  u32 received[32], present; // What each lane offered to a warp operation, and which lanes did.
};

static std::vector<Thread> threads;
static u32 current, barrier_count;
static ucontext_t scheduler;
static std::function<void()> body;

static void wait(State state) {
  threads[current].state = state;
  swapcontext(&threads[current].context, &scheduler);
}

static void finish_warp_operation(u32 thread) {
  Thread *warp = &threads[thread & ~31u];
  u32 lanes = std::min<u32>(32, threads.size() - (thread & ~31u)), mask = threads[thread].mask;
  u32 offers[32] = {}, present = 0;
  for (u32 lane = 0; lane < lanes; lane++) {
    if (!(mask >> lane & 1) || warp[lane].state == EXITED) continue;
    if (warp[lane].state != AT_WARP_OPERATION || warp[lane].mask != mask) return;
    offers[lane] = warp[lane].offered;
    present |= 1u << lane;
  }
  for (u32 lane = 0; lane < lanes; lane++) {
    if (!(present >> lane & 1)) continue;
    memcpy(warp[lane].received, offers, sizeof offers);
    warp[lane].present = present;
    warp[lane].state = READY;
  }
}

static void finish_barrier() {
  for (Thread &thread : threads)
    if (thread.state != AT_BARRIER && thread.state != EXITED) return;
  barrier_count = 0;
  for (Thread &thread : threads)
    if (thread.state == AT_BARRIER) barrier_count += thread.offered, thread.state = READY;
}

static dim3 position(u32 index, dim3 size) {
  return {index % size.x, index / size.x % size.y, index / size.x / size.y};
}

static void run_block() {
  alignas(16) static char stacks[MOST_THREADS][STACK_BYTES];
  threads.assign(blockDim.x * blockDim.y * blockDim.z, {});
  for (size_t i = 0; i < threads.size(); i++) {
    getcontext(&threads[i].context);
    threads[i].context.uc_stack = {stacks[i], 0, STACK_BYTES};
    makecontext(&threads[i].context, [] { body(), EXIT(); }, 0);
  }
  for (bool ran = true; ran;) {
    ran = false;
    for (current = 0; current < threads.size(); current++) {
      if (threads[current].state != READY) continue;
      threadIdx = position(current, blockDim);
      swapcontext(&scheduler, &threads[current].context);
      ran = true;
    }
    for (u32 i = 0; i < threads.size(); i++)
      if (threads[i].state == AT_WARP_OPERATION) finish_warp_operation(i);
    finish_barrier();
  }
  for (Thread &thread : threads)
    if (thread.state != EXITED) fputs("the generated kernel deadlocks\n", stderr), exit(1);
}

static void launch(dim3 grid, dim3 block, std::function<void()> kernel) {
  gridDim = grid, blockDim = block, body = kernel;
  for (u32 i = 0; i < grid.x * grid.y * grid.z; i++) blockIdx = position(i, grid), run_block();
}

static const Thread &exchange(u32 mask, u32 value) {
  threads[current].mask = mask, threads[current].offered = value;
  wait(AT_WARP_OPERATION);
  return threads[current];
}

// `source` is relative to the caller's group of `width` lanes. Outside the group, a lane keeps its own value.
static u32 shuffle(u32 mask, u32 value, int source, int width) {
  int lane = current % 32, from = source >= 0 && source < width ? lane / width * width + source : lane;
  const Thread &thread = exchange(mask, value);
  if (!(thread.present >> from & 1)) fputs("the generated kernel shuffles from an absent lane\n", stderr), exit(1);
  return thread.received[from];
}

template <class T> static T replace(T *address, T value) { return std::swap(*address, value), value; }
template <class To, class From> static To reinterpret(From from) { return __builtin_bit_cast(To, from); }
} // namespace host

inline int __syncthreads_count(int vote) {
  host::threads[host::current].offered = vote != 0;
  host::wait(host::AT_BARRIER);
  return host::barrier_count;
}
inline int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0; }
inline int __syncthreads_and(int vote) { return __syncthreads_count(!vote) == 0; }
inline void __syncthreads() { __syncthreads_count(0); }
inline void __barrier_sync(u32) { __syncthreads(); }
inline void __threadfence() {}

inline u32 __ballot_sync(u32 mask, int vote) {
  const host::Thread &thread = host::exchange(mask, vote != 0);
  u32 ballot = 0;
  for (int lane = 0; lane < 32; lane++) ballot |= thread.received[lane] << lane;
  return ballot;
}
inline int __any_sync(u32 mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(u32 mask, int vote) { return __ballot_sync(mask, !vote) == 0; }
inline void __syncwarp(u32 mask) { host::exchange(mask, 0); }
inline u32 __shfl_sync(u32 mask, u32 x, int lane, int width = 32) {
  return host::shuffle(mask, x, lane % width, width);
}
inline u32 __shfl_up_sync(u32 mask, u32 x, int by, int width) {
  return host::shuffle(mask, x, (int)host::current % width - by, width);
}
inline u32 __shfl_down_sync(u32 mask, u32 x, int by, int width) {
  return host::shuffle(mask, x, host::current % width + by, width);
}
inline u32 __shfl_xor_sync(u32 mask, u32 x, int by, int width) {
  return host::shuffle(mask, x, host::current % width ^ by, width);
}

template <class T> inline T atomicAdd(T *at, T x) { return host::replace<T>(at, *at + x); }
template <class T> inline T atomicSub(T *at, T x) { return host::replace<T>(at, *at - x); }
template <class T> inline T atomicXor(T *at, T x) { return host::replace<T>(at, *at ^ x); }
template <class T> inline T atomicOr(T *at, T x) { return host::replace<T>(at, *at | x); }
template <class T> inline T atomicMax(T *at, T x) { return host::replace<T>(at, std::max(*at, x)); }
template <class T> inline T atomicMin(T *at, T x) { return host::replace<T>(at, std::min(*at, x)); }
template <class T> inline T atomicExch(T *at, T x) { return host::replace<T>(at, x); }
template <class T> inline T atomicCAS(T *at, T old, T x) { return host::replace<T>(at, *at == old ? x : *at); }

inline int __popc(u32 x) { return __builtin_popcount(x); }
inline int __popcll(u64 x) { return __builtin_popcountll(x); }
inline int __clz(u32 x) { return x ? __builtin_clz(x) : 32; }
inline int __ffs(u32 x) { return __builtin_ffs(x); }
inline u32 __umulhi(u32 a, u32 b) { return (u64)a * b >> 32; }
inline i32 __mulhi(i32 a, i32 b) { return (i64)a * b >> 32; }
inline u64 __umul64hi(u64 a, u64 b) { return (unsigned __int128)a * b >> 64; }
inline u32 __float_as_uint(float x) { return host::reinterpret<u32>(x); }
inline i64 __double_as_longlong(double x) { return host::reinterpret<i64>(x); }
template <class T> inline T __ldg(const T *at) { return *at; }
