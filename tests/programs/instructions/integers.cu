// Integer and bit instructions on edge values, against the ISA's descriptions.
// FLAGS: -arch=sm_90
#include "forms.h"

using u128 = unsigned __int128;
static u32 saturated(i64 v) { return std::clamp<i64>(v, INT32_MIN, INT32_MAX); }
static i64 low24(u32 v) { return (int)(v << 8) >> 8; }
template <class F> u64 bits(unsigned count, F bit) {
  u64 result = 0;
  for (unsigned i = 0; i < count; i++) result |= (u64)(bit(i) & 1) << i;
  return result;
}
static u64 extract(u64 a, unsigned at, unsigned size, unsigned width, bool sign) {
  u64 fill = sign && size ? a >> std::min(at + size - 1, width - 1) : 0;
  return bits(width, [=](unsigned i) { return i < size && at + i < width ? a >> (at + i) : fill; });
}
static u32 permute(u32 a, u32 b, u32 selectors) {
  return bits(32, [=](unsigned i) {
    u32 s = selectors >> i / 8 * 4;
    return ((u64)b << 32 | a) >> ((s & 7) * 8 + (s & 8 ? 7 : i % 8));
  });
}
static u32 nth_set(u32 mask, int base, i64 offset) {
  if (!offset) return mask >> base & 1 ? base : -1;
  for (i64 at = base, left = llabs(offset); at >= 0 && at < 32; at += offset > 0 ? 1 : -1)
    if (mask >> at & 1 && !--left) return at;
  return ~0u;
}
static u32 top_bit(u64 v) { return v ? 63 - __builtin_clzll(v) : -1; }

FORM("add.sat.s32 d, a, b", saturated(sa + sb))
FORM("sub.sat.s32 d, a, b", saturated(sa - sb))
FORM("add.u16x2 d, a, b", (uint16_t)(a + b) | ((a >> 16) + (b >> 16)) << 16)
FORM("add.cc.u64 D, A, B; addc.cc.u64 D, A, C; addc.u64 D, 0, 0", ((u128)A + C + (A + B < A)) >> 64)
FORM("sub.cc.u32 d, a, b; subc.cc.u32 d, c, b; subc.u32 d, 0, 0", (u32) - (c < (u64)b + (a < b)))
FORM("mad.lo.cc.u32 a, a, b, c; madc.hi.u32 b, c, b, 0; mov.b64 D, {a, b}",
     (((u64)c * b >> 32) + (a * b + c < c)) << 32 | (a * b + c))
FORM("mul.hi.s64 D, A, B", (__int128)SA *SB >> 64)
FORM("mul.hi.u16 z, x, y", (u32)x *y >> 16)
FORM("mad.wide.s32 D, a, b, C", sa *sb + C)
FORM("mad.hi.sat.s32 d, a, b, c", saturated((sa * sb >> 32) + sc))
FORM("mul24.hi.s32 d, a, b", (u32)(low24(a) * low24(b) >> 16))
FORM("mul24.hi.u32 d, a, b", (A & 0xffffff) * (B & 0xffffff) >> 16)
FORM("mad24.lo.s32 d, a, b, c", (u32)(low24(a) * low24(b) + c))
FORM("sad.s32 d, a, b, c", (u32)(llabs(sa - sb) + c))
FORM("abs.s32 d, a", (u32)llabs(sa))
FORM("min.relu.s32 d, a, b", std::max(0ll, std::min(sa, sb)))
FORM("dp4a.s32.u32 d, a, b, c", (u32)(c + (int8_t)a * (b & 255) + (int8_t)(a >> 8) * (b >> 8 & 255) +
                                      (int8_t)(a >> 16) * (b >> 16 & 255) + (int8_t)(a >> 24) * (b >> 24)))
FORM("dp2a.hi.u32.s32 d, a, b, c", (u32)(c + x * (int8_t)(b >> 16) + (a >> 16) * (int8_t)(b >> 24)))
FORM("shr.s16 z, x, b", (uint16_t)((int16_t)x >> std::min(b, 15u)))
FORM("shl.b64 D, A, b", b < 64 ? A << b : 0)
FORM("shf.l.wrap.b32 d, a, b, c", ((u64)b << 32 | a) << c % 32 >> 32)
FORM("shf.r.clamp.b32 d, a, b, c", (u32)(((u64)b << 32 | a) >> std::min(c, 32u)))
FORM("cnot.b32 d, a", !a)
FORM("lop3.b32 d, a, b, c, (0xf0 & 0xcc | 0xaa) ^ 0xf0", ((a & b) | c) ^ a)
FORM("lop3.b32 d, a, b, c, 0xe8", (a & b) | (a & c) | (b & c))
FORM("lop3.b32 d, a, b, c, 0x69", ~(a ^ b ^ c))
FORM("bfe.s32 d, a, b, c", extract(a, b & 255, c & 255, 32, true))
FORM("and.b32 b, b, 255; and.b32 c, c, 255; bfe.u64 D, A, b, c", extract(A, b & 255, c & 255, 64, false))
FORM("bfi.b32 d, a, 0x5a5a5a5a, b, c",
     bits(32, [=](u32 i) { return i - b % 256 < c % 256 ? a >> (i - b % 256) : 0x5a5a5a5a >> i; }))
FORM("bfind.s64 d, A", top_bit(SA < 0 ? ~A : A))
FORM("bfind.shiftamt.u32 d, a", a ? 31 - top_bit(a) : ~0u)
FORM("bmsk.clamp.b32 d, a, b", bits(32, [=](u32 i) { return i >= a && i - a < b; }))
FORM("szext.wrap.s32 d, a, b", extract(a, 0, b % 32, 32, true))
FORM("and.b32 b, b, 31; fns.b32 d, a, b, c", nth_set(a, b % 32, sc))
FORM("prmt.b32 d, a, b, c", permute(a, b, c))
FORM("prmt.b32.f4e d, a, b, c", (u32)(((u64)b << 32 | a) >> c % 4 * 8))
FORM("prmt.b32.b4e d, a, b, c",
     permute(a, b, (0x5670 + c % 4 * 0x1111 - (c % 4 == 3) * 0x8880 - (c % 4 == 2) * 0x880 - (c % 4 == 1) * 0x80)))
FORM("setp.lo.u32 q, c, 9; setp.lt.xor.s32 q|p, a, b, !q", (sa >= sb) ^ (c >= 9))
FORM("set.hs.u32.u64 d, A, B", A >= B ? ~0u : 0)
FORM("slct.b64.s32 D, A, B, c", sc >= 0 ? A : B)
FORM("cvt.sat.s8.s32 d, a", (u32)std::clamp<i64>(sa, -128, 127))
FORM("cvt.sat.u32.s64 d, A", std::clamp<i64>(SA, 0, UINT32_MAX))
FORM("cvt.sat.s32.u32 d, a", std::min<u32>(a, INT32_MAX))
FORM("cvt.u64.s8 D, a", (int8_t)a)
FORM("cvt.pack.sat.u8.s32.b32 d, a, b, c", c << 16 | std::clamp<i64>(sa, 0, 255) << 8 | std::clamp<i64>(sb, 0, 255))
FORM("mov.b64 {_, x, y, z}, A; mov.b64 D, {z, y, x, x}; mov.b16 z, 0",
     A >> 48 | (A >> 32 & 0xffff) << 16 | (A >> 16 & 0xffff) * 0x1000100000000)

int main() {
  run_forms({0,
             1,
             2,
             7,
             16,
             31,
             32,
             33,
             64,
             255,
             0x8000,
             0x10003,
             0x7fffffff,
             0x80000000,
             0xffffffff,
             0xfffffffd,
             0x8000000000000000,
             0x7fffffffffffffff,
             ~0ull,
             0x123456789abcdef0,
             0xfedcba9876543a19},
            [](u64 got, u64 want) { return got == want; });
}
