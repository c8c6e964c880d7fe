// Indices that are nearly contiguous across a warp, at the places where they stop being so.
#include "../expect.h"

#include <vector>

#define BOTH __host__ __device__

BOTH int clamp(int x, int low, int high) { return x < low ? low : x > high ? high : x; }

// Each reads `in` for thread `i` of `n`, which stand in rows of `row`.
struct Clamped {
  BOTH static int read(const int *in, int i, int n, int row) {
    return in[clamp(i - 3, 0, n - 1)] * 3 + in[clamp(i + row, 0, n - 1)];
  }
};

struct Wrapped {
  BOTH static int read(const int *in, int i, int n, int row) {
    int before = i - row, after = i + 1;
    return in[before < 0 ? before + n : before] * 3 + in[after >= n ? after - n : after] * 5 + in[(i + n - 1) % n];
  }
};

struct Divided {
  BOTH static int read(const int *in, int i, int n, int row) {
    int y = i / row, x = i % row, centred = i - n / 2;
    return in[y] * 3 + in[x] * 5 + in[n / 2 + centred / row] * 7 + in[row + centred % row] * 11 +
           in[n / 2 + centred / 64] * 13 + in[(size_t)i % (size_t)row];
  }
};

// Lanes leave these loops at different times, with a clamped index alive throughout.
struct Remainder {
  BOTH static int read(const int *in, int i, int n, int row) {
    int sum = 0, own = clamp(i + 5, 0, n - 1);
    for (int k = i; k < n; k += 2 * row) sum += in[k] - in[clamp(k + 9, 0, n - 1)];
    for (int k = 0; k < in[i] % 7; k++) sum ^= in[(own + k) % n];
    return sum + in[own];
  }
};

struct Local {
  BOTH static int read(const int *in, int i, int n, int row) {
    short own[9];
    for (int k = 0; k < 9; k++) own[k] = (short)(i + k);
    if (i % 3) own[row % 9] = (short)in[i];
    if (i % 5 == 1) own[in[i] % 9] = -1;
    return own[n % 9] + own[row % 9] * 3 + own[i % 9] * 5;
  }
};

template <class Reader> __global__ void read_all(const int *in, int *out, int n, int row) {
  int i = (blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  if (i < n) out[i] = Reader::read(in, i, n, row);
}

template <class Reader> void check_reads(std::vector<dim3> blocks) {
  enum { N = 1003 };
  Managed<int> in(N), out(N + 1);
  for (int i = 0; i < N; i++) in[i] = i * 7919 % 10007;
  for (dim3 block : blocks)
    for (int row : {1, 31, 100, 333}) {
      memset(out, 0, N * sizeof(int));
      read_all<Reader><<<N / (block.x * block.y) + 1, block>>>(in, out, N, row);
      FINISH();
      for (int i = 0; i < N; i++) EXPECT(out[i], Reader::read(in, i, N, row));
      EXPECT(out[N], 0);
    }
}

template <class Field, int COUNT> struct Record {
  Field fields[COUNT];
};

// Reads the outer fields, and writes all but the second.
template <class Field, int COUNT> BOTH void update(Record<Field, COUNT> &to, const Record<Field, COUNT> &from) {
  Field first = from.fields[0], last = from.fields[COUNT - 1];
  for (int k = 0; k < COUNT; k++)
    if (k != 1) to.fields[k] = (Field)(first * k + last);
}

template <class R> __global__ void update_all(R *to, const R *from, const int *order, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  update(to[i], from[i]);
  if (order[i] % 4 || i < 64) update(to[n + order[i]], from[n - 1 - order[i]]);
}

template <class Field, int COUNT> void check_records() {
  enum { N = 203 };
  using R = Record<Field, COUNT>;
  Managed<R> from(N), to(2 * N + 1), wanted(2 * N + 1);
  Managed<int> order(N);
  for (int i = 0; i < N; i++) {
    order[i] = i < 32 ? i : 32 + i * 5 % (N - 32);
    for (int k = 0; k < COUNT; k++) from[i].fields[k] = (Field)((i * 13 + k * 5) % 100);
  }
  memset(to, 1, (2 * N + 1) * sizeof(R));
  memset(wanted, 1, (2 * N + 1) * sizeof(R));
  update_all<R><<<4, 64>>>(to, from, order, N);
  FINISH();
  for (int i = 0; i < N; i++) {
    update(wanted[i], from[i]);
    if (order[i] % 4 || i < 64) update(wanted[N + order[i]], from[N - 1 - order[i]]);
  }
  EXPECT(memcmp(to, wanted, (2 * N + 1) * sizeof(R)), 0);
}

int main() {
  check_reads<Clamped>({128, {16, 3}});
  check_reads<Divided>({128, 20});
  check_reads<Remainder>({64, {8, 8}});
  check_reads<Local>({72});
  // So many sizes that the kernel is compiled for any.
  check_reads<Wrapped>({128, {16, 4}, 1, 33, 40, 64, 65, 96, 1024, 7, {5, 7}, {32, 2}, {3, 50}});
  check_records<char, 3>();
  check_records<short, 7>();
  check_records<float, 3>();
  check_records<int, 6>();
  check_records<double, 5>();
}
