// The order that streams, events and host functions promise, and the freedom that they leave.
#include "../expect.h"
#include <thread>
#include <vector>

__global__ void wait_for(volatile int *flag) {
  while (!*flag) {
  }
}
__global__ void set(volatile int *cell, int value) { *cell = value; }
__global__ void mix(unsigned *cell, unsigned digit) { *cell = *cell * 31 + digit; }

static void host_holds_a_stream(int *flag, unsigned *cell) {
  cudaStream_t held, free_running, follower;
  cudaEvent_t start, end;
  CUDA(cudaStreamCreate(&held) | cudaStreamCreateWithFlags(&free_running, cudaStreamNonBlocking));
  CUDA(cudaStreamCreateWithPriority(&follower, cudaStreamNonBlocking, -1));
  CUDA(cudaEventCreate(&start) | cudaEventCreate(&end));
  unsigned *staged, source = 5;
  CUDA(cudaMalloc(&staged, 4));
  *flag = 0, *cell = 1;
  CUDA(cudaEventRecord(start, held));
  wait_for<<<1, 1, 0, held>>>(flag);
  CUDA(cudaMemcpyAsync(staged, &source, 4, cudaMemcpyHostToDevice, held));
  source = 6; // Pageable memory has been read by now.
  mix<<<1, 1, 0, held>>>(cell, 2);
  mix<<<1, 1>>>(cell, 3); // The legacy stream follows `held`, and `held` follows it.
  mix<<<1, 1, 0, held>>>(cell, 4);
  CUDA(cudaEventRecord(end, held));
  CUDA(cudaStreamWaitEvent(follower, end));
  CUDA(cudaLaunchHostFunc(follower, [](void *cell) { *(unsigned *)cell += 1000000; }, cell));
  CUDA(cudaStreamDestroy(held));

  float milliseconds;
  EXPECT(cudaStreamQuery(follower), cudaErrorNotReady);
  EXPECT(cudaStreamQuery(0), cudaErrorNotReady);
  EXPECT(cudaEventElapsedTime(&milliseconds, start, end), cudaErrorNotReady);
  CUDA(cudaGetLastError());
  CUDA(cudaEventSynchronize(start));
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  EXPECT(*cell, 1);
  set<<<1, 1, 0, free_running>>>(flag, 1);
  CUDA(cudaStreamSynchronize(follower));
  EXPECT(*cell, ((31 + 2) * 31 + 3) * 31 + 4 + 1000000);
  CUDA(cudaEventElapsedTime(&milliseconds, start, end));
  EXPECT(milliseconds >= 19, true);
  CUDA(cudaMemcpy(&source, staged, 4, cudaMemcpyDeviceToHost));
  EXPECT(source, 5);
}

// Each step is on another stream, and there are more of them than a queue holds.
static void relay(unsigned *cell) {
  cudaStream_t streams[3] = {cudaStreamPerThread};
  cudaEvent_t baton;
  CUDA(cudaStreamCreate(&streams[1]) | cudaStreamCreateWithFlags(&streams[2], cudaStreamNonBlocking));
  CUDA(cudaEventCreateWithFlags(&baton, cudaEventDisableTiming));
  unsigned expected = *cell = 0;
  for (unsigned step = 0; step < 5000; step++) {
    cudaStream_t stream = streams[step % 3];
    CUDA(cudaStreamWaitEvent(stream, baton));
    mix<<<1, 1, 0, stream>>>(cell, step);
    CUDA(cudaEventRecord(baton, stream));
    expected = expected * 31 + step;
  }
  CUDA(cudaEventSynchronize(baton));
  EXPECT(*cell, expected);
  CUDA(cudaStreamDestroy(streams[1]) | cudaStreamDestroy(streams[2]) | cudaEventDestroy(baton));
}

int main() {
  int *flag;
  unsigned *cells;
  CUDA(cudaMallocHost(&flag, 4) | cudaMallocHost(&cells, 16));
  set<<<1, 1>>>(flag, 0); // Loading a kernel may wait for running ones, so all are loaded first.
  mix<<<1, 1>>>(cells, 0);
  FINISH();
  host_holds_a_stream(flag, cells);
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; i++) threads.emplace_back(relay, cells + i);
  for (std::thread &thread : threads) thread.join();

  EXPECT(cudaSetDevice(99), cudaErrorInvalidDevice);
  std::thread([] { CUDA(cudaGetLastError()); }).join();
  EXPECT(cudaGetLastError(), cudaErrorInvalidDevice);
}
