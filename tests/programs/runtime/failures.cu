// A kernel's failure is sticky and stops its other blocks, and the process's own signals stay the process's.
// Each case runs in a child, forked before the device is first used.
// NOT CLEAN: it makes mistakes on purpose.
#include "../expect.h"
#include <cassert>
#include <csignal>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

__global__ void store(int *to) { *to = 1; }
__global__ void insist(int value) { assert(value); }

__global__ void last_traps(volatile int *never) {
  if (blockIdx.x == gridDim.x - 1) __trap();
  while (!*never) {
  }
}

static int status_of(void (*child)()) {
  int status;
  if (!fork()) child(), exit(0);
  wait(&status);
  return status;
}

static void use_device() {
  Managed<int> cell(1);
  store<<<1, 1>>>(cell);
  FINISH();
  EXPECT(*cell, 1);
}

static void handler_set_later() {
  use_device();
  EXPECT(signal(SIGSEGV, [](int) { _exit(7); }) == SIG_ERR, false);
  store<<<1, 1>>>(nullptr);
  EXPECT(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
  EXPECT(cudaStreamQuery(0), cudaErrorIllegalAddress);
  puts("survived the kernel");
  fflush(stdout);
  *(volatile int *)nullptr = 0;
}

static void default_action() {
  rlimit no_core = {};
  setrlimit(RLIMIT_CORE, &no_core);
  signal(SIGSEGV, SIG_DFL);
  use_device();
  *(volatile int *)nullptr = 0;
}

static void trap_among_spinners() {
  Managed<int> never(1);
  last_traps<<<8, 32>>>(never);
  EXPECT(cudaDeviceSynchronize(), cudaErrorLaunchFailure);
}

static void failed_assertion() {
  insist<<<1, 1>>>(0);
  EXPECT(cudaDeviceSynchronize(), cudaErrorAssert);
  EXPECT(cudaFree(nullptr), cudaErrorAssert);
}

static void fork_after_use() {
  use_device();
  if (!fork()) {
    void *buffer;
    _exit(cudaMalloc(&buffer, 4));
  }
  int status;
  wait(&status);
  EXPECT(WEXITSTATUS(status), cudaErrorInitializationError);
}

int main() {
  EXPECT(status_of(handler_set_later), W_EXITCODE(7, 0));
  EXPECT(WTERMSIG(status_of(default_action)), SIGSEGV);
  EXPECT(status_of(trap_among_spinners), 0);
  EXPECT(status_of(failed_assertion), 0);
  EXPECT(status_of(fork_after_use), 0);
}
