// Has most of what DWARF can describe. dwarf_seeds.py compiles it.
namespace n {
struct B {
  int x : 3;
  virtual int v() { return x; }
};
} // namespace n
struct S : n::B {
  float f[2][3];
  S *next;
  enum E { P, Q } e;
  union {
    int i;
    char c;
  };
  int S::*m;
};
__device__ int g[4];
__constant__ short c;
static __device__ __forceinline__ int in(int a) {
  int t = a * 2;
  return t + g[a];
}
extern "C" __device__ __noinline__ int f(S s, const volatile int &r) { return s.i + in(r); }
extern "C" __global__ void k(int *__restrict__ p, int (*fp)(int)) {
  __shared__ float tile[8];
  S s;
  int a[2] = {1, c};
  auto [u, w] = a;
  for (int i = 0; i < *p; i++) {
    typedef int T;
    T q = in(i);
    tile[i] = q + u;
  }
  *p = f(s, a[w]) + tile[1];
}
