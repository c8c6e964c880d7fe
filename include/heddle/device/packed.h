// Intrinsics on the bytes or halves of a word, and the fused minima and maxima. Include <cuda_runtime.h>, not this.
//
// Each is a template only so that a program pays to compile none but those that it calls.
#pragma once

namespace heddle {
template <class Part> HEDDLE_HOST_DEVICE int saturate_to(int x) {
  const int span = 1 << 8 * sizeof(Part), least = (Part)-1 < 0 ? -span / 2 : 0;
  return ::min(::max(x, least), least + span - 1);
}
} // namespace heddle

// `value` is an expression of the parts a, b and c, as ints, and of their type Part.
#define HEDDLE_PARTS(name, Type, parameters, value, gather)                                                            \
  template <class Part = Type> HEDDLE_HOST_DEVICE unsigned name parameters {                                           \
    unsigned result = 0;                                                                                               \
    _Pragma("unroll") for (unsigned at = 0; at < 32; at += 8 * sizeof(Part)) result += gather(value);                  \
    return result;                                                                                                     \
  }
#define HEDDLE_PLACE(value) (((unsigned)(value) & ((1u << 8 * sizeof(Part)) - 1)) << at)
#define HEDDLE_A ((int)(Part)(a >> at))
#define HEDDLE_B ((int)(Part)(b >> at))
#define HEDDLE_C ((int)(Part)(c >> at))
#define HEDDLE_SIZES(name, sign, parameters, value, gather)                                                            \
  HEDDLE_PARTS(name##2, sign short, parameters, value, gather)                                                         \
  HEDDLE_PARTS(name##4, sign char, parameters, value, gather)
#define HEDDLE_UNARY(name, value) HEDDLE_SIZES(name, signed, (unsigned a), value, HEDDLE_PLACE)
#define HEDDLE_BINARY(name, sign, value) HEDDLE_SIZES(name, sign, (unsigned a, unsigned b), value, HEDDLE_PLACE)
#define HEDDLE_SIGNS(name, suffix, value)                                                                              \
  HEDDLE_BINARY(name##s##suffix, signed, value) HEDDLE_BINARY(name##u##suffix, unsigned, value)
#define HEDDLE_ORDER(name, relation)                                                                                   \
  HEDDLE_SIGNS(__vcmp##name, , -(HEDDLE_A relation HEDDLE_B)) HEDDLE_SIGNS(__vset##name, , HEDDLE_A relation HEDDLE_B)

HEDDLE_UNARY(__vabs, __builtin_abs(HEDDLE_A))
HEDDLE_UNARY(__vabsss, heddle::saturate_to<Part>(__builtin_abs(HEDDLE_A)))
HEDDLE_UNARY(__vneg, -HEDDLE_A)
HEDDLE_UNARY(__vnegss, heddle::saturate_to<Part>(-HEDDLE_A))
HEDDLE_BINARY(__vadd, unsigned, HEDDLE_A + HEDDLE_B)
HEDDLE_BINARY(__vsub, unsigned, HEDDLE_A - HEDDLE_B)
HEDDLE_BINARY(__vhaddu, unsigned, (HEDDLE_A + HEDDLE_B) >> 1)
HEDDLE_BINARY(__vcmpeq, unsigned, -(HEDDLE_A == HEDDLE_B))
HEDDLE_BINARY(__vcmpne, unsigned, -(HEDDLE_A != HEDDLE_B))
HEDDLE_BINARY(__vseteq, unsigned, HEDDLE_A == HEDDLE_B)
HEDDLE_BINARY(__vsetne, unsigned, HEDDLE_A != HEDDLE_B)
HEDDLE_SIGNS(__vadd, s, heddle::saturate_to<Part>(HEDDLE_A + HEDDLE_B))
HEDDLE_SIGNS(__vsub, s, heddle::saturate_to<Part>(HEDDLE_A - HEDDLE_B))
HEDDLE_SIGNS(__vabsdiff, , __builtin_abs(HEDDLE_A - HEDDLE_B))
HEDDLE_SIGNS(__vavg, , (HEDDLE_A + HEDDLE_B + (HEDDLE_A + HEDDLE_B >= 0)) >> 1)
HEDDLE_SIGNS(__vmax, , ::max(HEDDLE_A, HEDDLE_B))
HEDDLE_SIGNS(__vmin, , ::min(HEDDLE_A, HEDDLE_B))
HEDDLE_ORDER(ge, >=)
HEDDLE_ORDER(gt, >)
HEDDLE_ORDER(le, <=)
HEDDLE_ORDER(lt, <)
HEDDLE_SIZES(__vsads, signed, (unsigned a, unsigned b), HEDDLE_A - HEDDLE_B, __builtin_abs)
HEDDLE_SIZES(__vsadu, unsigned, (unsigned a, unsigned b), HEDDLE_A - HEDDLE_B, __builtin_abs)

// `form` makes an expression from `pick`, which is min or max, from the operands' type and from the operands.
#define HEDDLE_OF_THREE(pick, Type, a, b, c) ::pick(::pick(a, b), c)
#define HEDDLE_OF_SUM(pick, Type, a, b, c) ::pick((Type)((unsigned)a + b), c)
#define HEDDLE_WORD(name, Type, parameters, value)                                                                     \
  template <class Part = Type> HEDDLE_HOST_DEVICE Type name parameters { return value; }
#define HEDDLE_HALVES(name, Type, value)                                                                               \
  HEDDLE_PARTS(name, Type, (unsigned a, unsigned b, unsigned c), value, HEDDLE_PLACE)
#define HEDDLE_FUSED(name, pick, form)                                                                                 \
  HEDDLE_WORD(name##_s32, int, (int a, int b, int c), form(pick, Part, a, b, c))                                       \
  HEDDLE_WORD(name##_s32_relu, int, (int a, int b, int c), ::max(form(pick, Part, a, b, c), 0))                        \
  HEDDLE_WORD(name##_u32, unsigned, (unsigned a, unsigned b, unsigned c), form(pick, Part, a, b, c))                   \
  HEDDLE_HALVES(name##_s16x2, short, form(pick, Part, HEDDLE_A, HEDDLE_B, HEDDLE_C))                                   \
  HEDDLE_HALVES(name##_s16x2_relu, short, ::max(form(pick, Part, HEDDLE_A, HEDDLE_B, HEDDLE_C), 0))                    \
  HEDDLE_HALVES(name##_u16x2, unsigned short, form(pick, Part, HEDDLE_A, HEDDLE_B, HEDDLE_C))
#define HEDDLE_WHICH(pick, relation, kind, sign)                                                                       \
  HEDDLE_WORD(__vib##pick##_##kind##32, sign, (sign a, sign b, bool *first), (*first = a relation b) ? a : b)          \
  HEDDLE_WORD(__vib##pick##_##kind##16x2, unsigned, (unsigned a, unsigned b, bool *high, bool *low),                   \
              (*high = (sign short)(a >> 16) relation(sign short)(b >> 16),                                            \
               *low = (sign short)a relation(sign short) b, __v##pick##kind##2(a, b)))
#define HEDDLE_EXTREME(pick, relation)                                                                                 \
  HEDDLE_FUSED(__vi##pick##3, pick, HEDDLE_OF_THREE)                                                                   \
  HEDDLE_FUSED(__viadd##pick, pick, HEDDLE_OF_SUM)                                                                     \
  HEDDLE_WORD(__vi##pick##_s32_relu, int, (int a, int b), ::max(::pick(a, b), 0))                                      \
  HEDDLE_WORD(__vi##pick##_s16x2_relu, unsigned, (unsigned a, unsigned b), __vmaxs2(__v##pick##s2(a, b), 0))           \
  HEDDLE_WHICH(pick, relation, s, signed)                                                                              \
  HEDDLE_WHICH(pick, relation, u, unsigned)
HEDDLE_EXTREME(max, >=)
HEDDLE_EXTREME(min, <=)

#undef HEDDLE_PARTS
#undef HEDDLE_PLACE
#undef HEDDLE_A
#undef HEDDLE_B
#undef HEDDLE_C
#undef HEDDLE_SIZES
#undef HEDDLE_UNARY
#undef HEDDLE_BINARY
#undef HEDDLE_SIGNS
#undef HEDDLE_ORDER
#undef HEDDLE_OF_THREE
#undef HEDDLE_OF_SUM
#undef HEDDLE_WORD
#undef HEDDLE_HALVES
#undef HEDDLE_FUSED
#undef HEDDLE_WHICH
#undef HEDDLE_EXTREME
