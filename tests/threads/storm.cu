// Sixteen threads use 64 streams in every way at once, and check every result. The argument is the number of rounds, or
// "planted" for a mistake that ThreadSanitizer must find.
#include "../programs/expect.h"
#include <atomic>
#include <pthread.h>
#include <string>
#include <thread>
#include <vector>

enum { THREADS = 16, STREAMS = 64, OWN = STREAMS / THREADS, COUNT = 256, BYTES = COUNT * sizeof(unsigned) };

__device__ unsigned offsets[THREADS];

__global__ void step(unsigned *values, unsigned by) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = values[i] * 3 + by;
}
__global__ void add_offset(unsigned *values, int thread) { values[threadIdx.x] += offsets[thread]; }
__global__ void fetch(unsigned *values, cudaTextureObject_t from) {
  values[threadIdx.x] = tex1Dfetch<unsigned>(from, threadIdx.x);
}
__global__ void count(unsigned *counter) { atomicAdd(counter, 1); }
__global__ void speak() { free(malloc(printf("%c\n", 'x'))); }
__global__ void write_then_tell(unsigned *value, volatile unsigned *flag) {
  *value = 1;
  __threadfence_system();
  *flag = 1;
}

static const char module_text[] = R"(
.version 7.0
.target sm_70
.address_size 64
.global .u32 kept = 5;
.visible .entry add_kept(.param .u64 values) {
  .reg .u32 %r<3>;
  .reg .u64 %rd<2>;
  ld.param.u64 %rd0, [values];
  mov.u32 %r0, %tid.x;
  mad.wide.u32 %rd1, %r0, 4, %rd0;
  ld.u32 %r1, [%rd1];
  ld.global.u32 %r2, [kept];
  add.u32 %r1, %r1, %r2;
  st.u32 [%rd1], %r1;
})";

static cudaStream_t streams[STREAMS];
static cudaEvent_t shared_events[4];
static cudaGraphExec_t shared_graph;
static unsigned *counter;
static std::atomic<unsigned> counted, callbacks_due, callbacks_made;
static pthread_barrier_t phase;

// Each way of working adds steps to one chain, which passes from stream to stream.
struct Chain {
  int thread;
  unsigned seed, factor = 1, term = 0; // Element i is i * factor + term.
  unsigned *values, *pinned;
  cudaStream_t stream;
  cudaEvent_t event;

  explicit Chain(int thread) : thread(thread), seed(thread + 1), stream(streams[thread * OWN]) {
    CUDA(cudaMalloc(&values, BYTES));
    CUDA(cudaMallocHost(&pinned, BYTES));
    CUDA(cudaEventCreate(&event));
    for (unsigned i = 0; i < COUNT; i++) pinned[i] = i;
    CUDA(cudaMemcpyAsync(values, pinned, BYTES, cudaMemcpyHostToDevice, stream));
  }
  ~Chain() {
    CUDA(cudaFree(values));
    CUDA(cudaFreeHost(pinned));
    CUDA(cudaEventDestroy(event));
  }

  unsigned random(unsigned limit) { return ((seed = seed * 1664525 + 1013904223) >> 16) % limit; }
  void expect_step(unsigned by) { factor *= 3, term = term * 3 + by; }

  void move_to(cudaStream_t next) {
    CUDA(cudaEventRecord(event, stream));
    CUDA(cudaStreamWaitEvent(next, event));
    stream = next;
  }

  void launch(unsigned *buffer) {
    unsigned by = random(1000), threads = 32 << random(3);
    step<<<COUNT / threads, threads, 0, stream>>>(buffer, by);
    expect_step(by);
  }

  void compare() const {
    for (unsigned i = 0; i < COUNT; i++) EXPECT(pinned[i], i * factor + term);
  }

  void check() {
    CUDA(cudaMemcpyAsync(pinned, values, BYTES, cudaMemcpyDeviceToHost, stream));
    CUDA(cudaEventRecord(event, stream));
    if (random(2)) CUDA(cudaEventSynchronize(event));
    else if (random(2)) CUDA(cudaStreamSynchronize(stream));
    else
      while (cudaEventQuery(event) == cudaErrorNotReady) std::this_thread::yield();
    compare();
  }

  void call_back() {
    CUDA(cudaMemcpyAsync(pinned, values, BYTES, cudaMemcpyDeviceToHost, stream));
    callbacks_due.fetch_add(1, std::memory_order_relaxed);
    auto callback = [](void *chain) {
      ((Chain *)chain)->compare();
      callbacks_made.fetch_add(1, std::memory_order_relaxed);
    };
    CUDA(cudaLaunchHostFunc(stream, callback, this));
    CUDA(cudaStreamSynchronize(stream));
  }

  void pass_through(unsigned *buffer) {
    CUDA(cudaMemcpyAsync(buffer, values, BYTES, cudaMemcpyDefault, stream));
    CUDA(cudaMemsetAsync(values, 0, BYTES, stream));
    launch(buffer);
    CUDA(cudaMemcpyAsync(values, buffer, BYTES, cudaMemcpyDefault, stream));
  }

  void use_pool() {
    unsigned *buffer;
    CUDA(cudaMallocAsync(&buffer, BYTES << random(4), stream));
    pass_through(buffer);
    move_to(streams[random(STREAMS)]);
    CUDA(cudaFreeAsync(buffer, stream));
  }

  void use_buffer() {
    unsigned *buffer;
    CUDA(random(2) ? cudaMalloc(&buffer, BYTES << random(14)) : cudaMallocManaged(&buffer, BYTES));
    pass_through(buffer);
    CUDA(cudaStreamSynchronize(stream));
    CUDA(cudaFree(buffer));
  }

  void use_new_stream() {
    cudaStream_t before = stream, made;
    CUDA(cudaStreamCreateWithFlags(&made, random(2) ? cudaStreamNonBlocking : cudaStreamDefault));
    move_to(made);
    launch(values);
    move_to(before);
    CUDA(cudaStreamDestroy(made));
    CUDA(cudaEventDestroy(event));
    CUDA(cudaEventCreateWithFlags(&event, random(2) ? cudaEventDisableTiming : cudaEventDefault));
  }

  void use_default_stream() {
    cudaStream_t before = stream;
    move_to(random(2) ? cudaStreamLegacy : cudaStreamPerThread);
    launch(values);
    move_to(before);
  }

  void use_graph() {
    cudaStream_t capturing;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CUDA(cudaStreamCreateWithFlags(&capturing, cudaStreamNonBlocking));
    CUDA(cudaStreamBeginCapture(capturing, cudaStreamCaptureModeThreadLocal));
    step<<<COUNT / 64, 64, 0, capturing>>>(values, 7);
    step<<<COUNT / 32, 32, 0, capturing>>>(values, 9);
    CUDA(cudaStreamEndCapture(capturing, &graph));
    CUDA(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    for (int i = 0; i < 2; i++) {
      CUDA(cudaGraphLaunch(executable, stream));
      expect_step(7), expect_step(9);
    }
    CUDA(cudaGraphExecDestroy(executable));
    CUDA(cudaGraphDestroy(graph));
    CUDA(cudaStreamDestroy(capturing));
  }

  void use_module() {
    cudaLibrary_t library;
    cudaKernel_t kernel;
    void *arguments[] = {&values};
    CUDA(cudaLibraryLoadData(&library, module_text, nullptr, nullptr, 0, nullptr, nullptr, 0));
    CUDA(cudaLibraryGetKernel(&kernel, library, "add_kept"));
    CUDA(cudaLaunchKernel((const void *)kernel, 1, COUNT, arguments, 0, stream));
    CUDA(cudaStreamSynchronize(stream));
    CUDA(cudaLibraryUnload(library));
    term += 5;
  }

  void use_variable() {
    unsigned offset = random(1000);
    CUDA(cudaMemcpyToSymbolAsync(offsets, &offset, sizeof offset, thread * sizeof offset, cudaMemcpyDefault, stream));
    add_offset<<<1, COUNT, 0, stream>>>(values, thread);
    term += offset;
  }

  void use_texture() {
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {values, cudaCreateChannelDesc<unsigned>(), BYTES};
    cudaTextureDesc description = {};
    cudaTextureObject_t texture;
    CUDA(cudaCreateTextureObject(&texture, &resource, &description, nullptr));
    fetch<<<1, COUNT, 0, stream>>>(pinned, texture);
    CUDA(cudaStreamSynchronize(stream));
    CUDA(cudaDestroyTextureObject(texture));
    compare();
  }

  // None of this is ordered with what the other threads do to the same objects.
  void use_shared_objects() {
    cudaStream_t any = streams[random(STREAMS)];
    CUDA(cudaStreamWaitEvent(any, shared_events[random(4)]));
    count<<<2, 32, 0, any>>>(counter);
    CUDA(cudaGraphLaunch(shared_graph, streams[random(STREAMS)]));
    CUDA(cudaEventRecord(shared_events[random(4)], any));
    counted.fetch_add(2 * 64, std::memory_order_relaxed);
    speak<<<1, 1, 0, any>>>();
    cudaError_t state = cudaStreamQuery(streams[random(STREAMS)]);
    EXPECT(state == cudaSuccess || state == cudaErrorNotReady, true);
    size_t free, total;
    cudaFuncAttributes attributes;
    CUDA(cudaMemGetInfo(&free, &total));
    CUDA(cudaFuncGetAttributes(&attributes, step));
  }

  // Waiting for the whole device is an error while any thread captures, so the two have a phase each.
  void do_something(bool captures) {
    switch (random(13)) {
    case 0: check(); break;
    case 1: call_back(); break;
    case 2: use_pool(); break;
    case 3: use_buffer(); break;
    case 4: use_new_stream(); break;
    case 5: use_default_stream(); break;
    case 6: captures ? use_graph() : CUDA(cudaDeviceSynchronize()); break;
    case 7: use_module(); break;
    case 8: use_variable(); break;
    case 9: use_texture(); break;
    case 10: use_shared_objects(); break;
    default: move_to(streams[random(STREAMS)]); launch(values);
    }
    CUDA(cudaGetLastError());
  }
};

static void make_shared_objects() {
  cudaGraph_t graph;
  CUDA(cudaMallocManaged(&counter, sizeof *counter));
  *counter = 0;
  for (cudaEvent_t &event : shared_events) CUDA(cudaEventCreate(&event));
  CUDA(cudaStreamBeginCapture(streams[1], cudaStreamCaptureModeThreadLocal));
  count<<<2, 32, 0, streams[1]>>>(counter);
  CUDA(cudaStreamEndCapture(streams[1], &graph));
  CUDA(cudaGraphInstantiateWithFlags(&shared_graph, graph, 0));
  CUDA(cudaGraphDestroy(graph));
}

// The threads also race to start CUDA.
static void work(int thread, int rounds) {
  for (int i = 0; i < OWN; i++)
    CUDA(cudaStreamCreateWithFlags(&streams[thread * OWN + i], i % 2 ? cudaStreamNonBlocking : cudaStreamDefault));
  Chain chain(thread);
  chain.launch(chain.values);
  if (pthread_barrier_wait(&phase) == PTHREAD_BARRIER_SERIAL_THREAD) make_shared_objects();
  for (bool captures : {true, false}) {
    pthread_barrier_wait(&phase);
    for (int i = 0; i < rounds; i++) chain.do_something(captures);
  }
  chain.check();
}

// The host writes a value that a kernel has written, and has told CUDA nothing of the order.
static void plant_race() {
  unsigned *words;
  CUDA(cudaMallocHost(&words, 128));
  volatile unsigned *flag = words + 16;
  *flag = 0;
  write_then_tell<<<1, 1>>>(words, flag);
  while (!*flag) std::this_thread::yield();
  volatile size_t size = sizeof *words;
  memset(words, 0, size);
  FINISH();
}

int main(int, char **argv) {
  if (!strcmp(argv[1], "planted")) return plant_race(), 0;
  pthread_barrier_init(&phase, nullptr, THREADS);
  std::vector<std::thread> threads;
  for (int i = 0; i < THREADS; i++) threads.emplace_back(work, i, atoi(argv[1]));
  for (std::thread &thread : threads) thread.join();
  FINISH();
  EXPECT(*counter, counted);
  EXPECT(callbacks_made, callbacks_due);
  printf("%u lines\n", counted / (2 * 64));
}
