// mma, ldmatrix, stmatrix and movmatrix, against the ISA's formulas for each element's row and column.
// FLAGS: -arch=sm_90 --extended-lambda
// ONE BUILD
#include "../expect.h"
#include <cuda_fp8.h>
#include <functional>

struct Lane {
  union {
    unsigned r[16];
    double f[8];
  } a, b, d;
};

#define IN(m) "r"(t.m.r[0]), "r"(t.m.r[1]), "r"(t.m.r[2]), "r"(t.m.r[3])
#define OUT(m, i) "+r"(t.m.r[i]), "+r"(t.m.r[i + 1]), "+r"(t.m.r[i + 2]), "+r"(t.m.r[i + 3])
#define IN64(m, i) "d"(t.m.f[i]), "d"(t.m.f[i + 1]), "d"(t.m.f[i + 2]), "d"(t.m.f[i + 3])
#define D2 "{%0,%1}"
#define D4 "{%0,%1,%2,%3}"
#define D8 "{%0,%1,%2,%3,%4,%5,%6,%7}"
#define A1 "{%8}"
#define A2 "{%8,%9}"
#define A4 "{%8,%9,%10,%11}"
#define B1 "{%12}"
#define B2 "{%12,%13}"

// C is in D's registers to begin with.
#define MMA(form, d_list, a_list, b_list)                                                                              \
  [] __device__(Lane &t) {                                                                                             \
    asm("mma.sync.aligned." form " " d_list "," a_list "," b_list "," d_list ";"                                       \
        : OUT(d, 0), OUT(d, 4)                                                                                         \
        : IN(a), IN(b));                                                                                               \
  }

template <class Step> __global__ void run(Lane *lanes, Step step) {
  Lane own = lanes[threadIdx.x];
  step(own);
  lanes[threadIdx.x].d = own.d;
}

struct Place {
  int row, column, product;
};
typedef std::function<Place(int group, int thread, int i)> Layout;

struct Type {
  int bits;
  std::function<unsigned long(int value)> encode;
  int low, high;
};

template <class T> Type floating() {
  return {8 * sizeof(T),
          [](int value) {
            T x = T(float(value));
            unsigned long bits = 0;
            memcpy(&bits, &x, sizeof x);
            return bits;
          },
          -4, 4};
}
static Type integer(int bits, bool is_signed) {
  int span = bits == 32 ? 1000 : 1 << bits;
  return {bits, [=](int value) { return value & ((1ul << bits) - 1); }, is_signed ? -span / 2 : 0,
          (is_signed ? span / 2 : span) - 1};
}

struct Matrix {
  Type type;
  int count; // In a lane.
  Layout layout;
  int values[4][256][256];
  int &at(int lane, int i) {
    Place place = layout(lane / 4, lane % 4, i);
    return values[place.product][place.row][place.column];
  }
  void pack(int lane, unsigned *registers) {
    memset(registers, 0, 64);
    for (int i = 0; i < count; i++) {
      unsigned long bits = type.encode(at(lane, i));
      registers[i * type.bits / 32] |= bits << i * type.bits % 32;
      if (type.bits == 64) registers[2 * i + 1] = bits >> 32;
    }
  }
};
struct Operand {
  Type type;
  int count;
  Layout layout;
};

template <class Step> void check(Step step, int depth, Operand left, Operand right, Operand sums) {
  static Matrix matrices[3];
  Matrix &a = matrices[0], &b = matrices[1], &c = matrices[2];
  Operand operands[] = {left, right, sums};
  Managed<Lane> lanes(32);
  for (int m = 0; m < 3; m++) {
    Matrix &x = matrices[m];
    x.type = operands[m].type, x.count = operands[m].count, x.layout = operands[m].layout;
    for (int i = 0; i < 32 * x.count; i++) x.at(i % 32, i / 32) = x.type.low + rand() % (x.type.high - x.type.low + 1);
  }
  for (int lane = 0; lane < 32; lane++)
    a.pack(lane, lanes[lane].a.r), b.pack(lane, lanes[lane].b.r), c.pack(lane, lanes[lane].d.r);
  run<<<1, 32>>>(lanes.data, step);
  FINISH();
  for (int lane = 0; lane < 32; lane++) {
    for (int i = 0; i < c.count; i++) {
      Place p = c.layout(lane / 4, lane % 4, i);
      for (int k = 0; k < depth; k++) c.at(lane, i) += a.values[p.product][p.row][k] * b.values[p.product][k][p.column];
    }
    unsigned want[16];
    c.pack(lane, want);
    for (int r = 0; r < 16; r++) EXPECT(lanes[lane].d.r[r], want[r]);
  }
}

#define AT(row, column) [](int g, int t, int i) { return Place{row, column, 0}; }
#define QUAD_AT(row, column)                                                                                           \
  [](int g, int t, int i) {                                                                                            \
    int high = g / 4 * 4;                                                                                              \
    return Place{row, column, g % 4};                                                                                  \
  }

static void check_products() {
  Type f16 = floating<__half>(), bf16 = floating<__nv_bfloat16>(), f32 = floating<float>(), f64 = floating<double>();
  Type s32 = integer(32, true);
  Layout sums = AT(g + i / 2 * 8, 2 * t + i % 2);
  Layout halves_a = AT(g + i / 2 % 2 * 8, 2 * t + i % 2 + i / 4 * 8), halves_b = AT(2 * t + i % 2 + i / 2 * 8, g);
  Layout words_a = AT(g + i % 2 * 8, t + i / 2 * 4), words_b = AT(t + 4 * i, g);
  Layout bytes_a = AT(g + i / 4 % 2 * 8, 4 * t + i % 4 + i / 8 * 16), bytes_b = AT(4 * t + i % 4 + i / 4 * 16, g);
  check(MMA("m16n8k16.row.col.f16.f16.f16.f16", D2, A4, B2), 16, {f16, 8, halves_a}, {f16, 4, halves_b},
        {f16, 4, sums});
  check(MMA("m16n8k8.row.col.f32.bf16.bf16.f32", D4, A2, B1), 8, {bf16, 4, halves_a}, {bf16, 2, halves_b},
        {f32, 4, sums});
  check(MMA("m16n8k8.row.col.f32.tf32.tf32.f32", D4, A4, B2), 8, {f32, 4, words_a}, {f32, 2, words_b}, {f32, 4, sums});
  check(MMA("m16n8k32.row.col.f32.e4m3.e5m2.f32", D4, A4, B2), 32, {floating<__nv_fp8_e4m3>(), 16, bytes_a},
        {floating<__nv_fp8_e5m2>(), 8, bytes_b}, {f32, 4, sums});
  check(MMA("m8n8k16.row.col.s32.u8.s8.s32", D2, A1, B1), 16, {integer(8, false), 4, bytes_a},
        {integer(8, true), 4, bytes_b}, {s32, 2, sums});
  check(MMA("m16n8k64.row.col.s32.s4.u4.s32", D4, A4, B2), 64,
        {integer(4, true), 32, AT(g + i / 8 % 2 * 8, 8 * t + i % 8 + i / 16 * 32)},
        {integer(4, false), 16, AT(8 * t + i % 8 + i / 8 * 32, g)}, {s32, 4, sums});
  check(MMA("m16n8k256.row.col.s32.b1.b1.s32.and.popc", D4, A4, B2), 256,
        {integer(1, false), 128, AT(g + i / 32 % 2 * 8, 32 * t + i % 32 + i / 64 * 128)},
        {integer(1, false), 64, AT(32 * t + i % 32 + i / 32 * 128, g)}, {s32, 4, sums});
  check(
      [] __device__(Lane & t) {
        asm("mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64 " D4
            ", {%4,%5,%6,%7,%8,%9,%10,%11}, {%12,%13,%14,%15}, " D4 ";"
            : "+d"(t.d.f[0]), "+d"(t.d.f[1]), "+d"(t.d.f[2]), "+d"(t.d.f[3])
            : IN64(a, 0), IN64(a, 4), IN64(b, 0));
      },
      16, {f64, 8, words_a}, {f64, 4, words_b}, {f64, 4, sums});
  check(MMA("m8n8k4.row.col.f16.f16.f16.f16", D4, A2, B2), 4, {f16, 4, QUAD_AT(t + high, i)},
        {f16, 4, QUAD_AT(i, t + high)}, {f16, 8, QUAD_AT(t + high, i)});
  check(MMA("m8n8k4.col.row.f32.f16.f16.f32", D8, A2, B2), 4, {f16, 4, QUAD_AT(i + high, t)},
        {f16, 4, QUAD_AT(t, i + high)}, {f32, 8, QUAD_AT((t & 1) + (i & 2) + high, (i & 4) + (t & 2) + (i & 1))});
}

// Every register of an operand is the same in every lane. Returns D's first eight bytes.
template <class Step> unsigned long uniform(Step step, unsigned long a, unsigned long b, unsigned long c) {
  Managed<Lane> lanes(32);
  for (int i = 0; i < 32 * 8; i++)
    memcpy(&lanes[i / 8].a.f[i % 8], &a, 8), memcpy(&lanes[i / 8].b.f[i % 8], &b, 8),
        memcpy(&lanes[i / 8].d.f[i % 8], &c, 8);
  run<<<1, 32>>>(lanes.data, step);
  FINISH();
  memcpy(&c, &lanes[31].d, 8);
  return c;
}

static void check_edges() {
  auto saturating = MMA("m8n8k16.row.col.satfinite.s32.s8.s8.s32", D2, A1, B1);
  EXPECT(uniform(saturating, 0x01010101, 0x01010101, 0x800000007ffffff8), 0x800000107fffffff);
  auto halves = MMA("m16n8k8.row.col.f32.f16.f16.f32", D4, A2, B1);
  EXPECT((unsigned)uniform(halves, 0x00030003, 0x3c003c00, 0), 0x35c00000); // 24 times the least subnormal.
  EXPECT((unsigned)uniform(halves, 0xfc000000, 0x3c003c00, 0), 0xff800000);
  auto upward = [] __device__(Lane & t) {
    asm("mma.sync.aligned.m8n8k4.row.col.rp.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
        : "+d"(t.d.f[0]), "+d"(t.d.f[1])
        : "d"(t.a.f[0]), "d"(t.b.f[0]));
  };
  EXPECT(uniform(upward, 0x3000000000000000, 0x3ff0000000000000, 0x3ff0000000000000), 0x3ff0000000000004);
}

// Lane n names row 31 - n.
__global__ void move(unsigned *out) {
  __shared__ __align__(16) unsigned short cells[32][8];
  int lane = threadIdx.x;
  for (int i = 0; i < 8; i++) cells[31 - lane][i] = lane * 8 + i;
  __syncwarp();
  unsigned *own = out + 16 * lane, row = __cvta_generic_to_shared(cells[31 - lane]), r[7];
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
               : "r"(row)
               : "memory");
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.b16 {%0,%1}, [%2];"
               : "=r"(r[4]), "=r"(r[5])
               : "l"(cells[31 - lane])
               : "memory");
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(r[6]) : "r"(r[2]));
  asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1,%2,%3,%4};" ::"r"(row), "r"(r[0]), "r"(r[1]),
               "r"(r[2]), "r"(r[3])
               : "memory");
  __syncwarp();
  for (int i = 0; i < 7; i++) own[i] = r[i];
  for (int i = 0; i < 8; i++) own[8 + i] = cells[31 - lane][i];
}

static void check_moves() {
  Managed<unsigned> out(16 * 32);
  move<<<1, 32>>>(out);
  FINISH();
  for (int lane = 0; lane < 32; lane++) {
    unsigned *own = out + 16 * lane, plain = (lane / 4 * 8 + lane % 4 * 2) * 0x10001 + 0x10000,
             turned = (lane % 4 * 16 + lane / 4) * 0x10001 + 0x80000;
    for (int i = 0; i < 4; i++) EXPECT(own[i], plain + i * 0x400040);
    for (int i = 0; i < 3; i++) EXPECT(own[4 + i], turned + i * 0x400040);
    for (int i = 0; i < 8; i++) EXPECT(own[8 + i], lane / 8 * 64 + i * 8 + lane % 8);
  }
}

int main() {
  check_products();
  check_edges();
  check_moves();
}
