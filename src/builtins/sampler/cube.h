// The geometry of cubemaps. Faces come in the order +x, -x, +y, -y, +z, -z.
#pragma once
#include "builtins/sampler/vectors.h"

// A vector in a face's own axes: along its rows, down its columns, and out through it.
typedef struct OnFace {
  Floats s, t, out;
} OnFace;

// The face that a direction points at. In a tie, z comes before y, and y before x.
SIMD_INLINE Ints face_of(const Floats *v) {
  Floats x = magnitude(v[0]), y = magnitude(v[1]), z = magnitude(v[2]);
  return choose((z >= x) & (z >= y), 4 - (v[2] < 0), choose(y >= x, 2 - (v[1] < 0), -(v[0] < 0)));
}

SIMD_INLINE OnFace onto_face(Ints face, const Floats *v) {
  Ints is_x = face < 2, is_z = face > 3, is_y = ~(is_x | is_z), back = (face & 1) == 1;
  return (OnFace){choose_floats(is_x, negate_if(~back, v[2]), negate_if(is_z & back, v[0])),
                  choose_floats(is_y, negate_if(back, v[2]), -v[1]),
                  negate_if(back, choose_floats(is_x, v[0], choose_floats(is_y, v[1], v[2])))};
}

SIMD_INLINE void off_face(Ints face, OnFace point, Floats *v) {
  Ints is_x = face < 2, is_z = face > 3, is_y = ~(is_x | is_z), back = (face & 1) == 1;
  Floats out = negate_if(back, point.out);
  v[0] = choose_floats(is_x, out, negate_if(is_z & back, point.s));
  v[1] = choose_floats(is_y, out, -point.t);
  v[2] = choose_floats(is_x, negate_if(~back, point.s), choose_floats(is_y, negate_if(back, point.t), out));
}

// Takes a texel just past a face's edge to the one that adjoins it on the next face, and a corner's to one of the
// three that meet there. Measured in half texels from the cube's centre, every position is a whole number.
SIMD_INLINE void cross_seam(Ints *face, Ints *x, Ints *y, Ints size) {
  Ints inside_x = clamp_index(*x, size), inside_y = clamp_index(*y, size);
  Ints over_x = *x - inside_x, over_y = (*y - inside_y) & (over_x == 0);
  OnFace point = {to_floats(2 * inside_x + 1 - size + over_x), to_floats(2 * inside_y + 1 - size + over_y),
                  to_floats(size + ((over_x | over_y) != 0))};
  Floats direction[3];
  off_face(*face, point, direction);
  *face = face_of(direction);
  point = onto_face(*face, direction);
  *x = clamp_index((truncated(point.s) + size) >> 1, size);
  *y = clamp_index((truncated(point.t) + size) >> 1, size);
}
