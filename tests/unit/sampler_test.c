// Whatever lanes hold, a fetch stays inside its texture, and every routine for it gives the same bits.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "builtins/texture.h"

// It defines `fail`, so it comes after ours.
#include <cmocka.h>

static unsigned below(unsigned limit) { return (unsigned)random() % limit; }

// No channel of any format is infinite or NaN, whose payloads may differ. The sanitiser guards the allocation's ends.
static Texture random_texture(void) {
  Texture texture = {.format = {below(3), .channels = (uint8_t)(1 << below(3))},
                     .axes = (uint8_t)below(4),
                     .level_count = 1 + below(3),
                     .normalised = below(2),
                     .seamless = below(2),
                     .greatest_level = 9};
  bool floats = texture.format.kind == CHANNEL_FLOAT;
  texture.format.channel_bytes = (uint8_t)(floats ? 2 << below(2) : 1 << below(3));
  if (!floats && texture.format.channel_bytes < 4) texture.reading = below(3);
  if (floats || texture.reading) texture.linear = below(2), texture.linear_levels = below(2);
  uint32_t size[3], count = 0;
  for (int axis = 0; axis < 3; axis++) size[axis] = 1 + below(20), texture.address_modes[axis] = below(4);
  if (texture.seamless) size[1] = size[0];
  for (uint32_t i = 0; i < texture.level_count; i++) {
    texture.levels[i] = (TextureLevel){count, {size[0], size[1], size[2]}, size[0], size[0] * size[1]};
    count += size[0] * size[1] * size[2];
    for (int axis = 0; axis < 3; axis++) size[axis] = (size[axis] + 1) / 2;
  }
  size_t bytes = (size_t)count * texel_bytes(texture.format);
  if (!bytes) abort();
  texture.texels = malloc(bytes);
  assert_non_null(texture.texels);
  for (size_t i = 0; i < bytes; i++) texture.texels[i] = (uint8_t)(i * 37 % 251 & 0xbf);
  return texture;
}

static TextureForm random_form(void) {
  TextureForm form = {0};
  form.cube = !below(3);
  form.axes = form.cube ? 3 : 1 + below(3);
  form.layered = (form.cube || form.axes < 3) && below(2);
  form.integers = !form.cube && !below(3);
  form.offsets = !form.cube && below(2);
  form.level = below(3);
  return form;
}

static void routines_agree(void **state) {
  (void)state;
  static const uint32_t edges[] = {0,          1,          0x80000000, 0x7fffffff, 0xffffffff,
                                   0x7f800000, 0xff800000, 0x7f7fffff, 0x4f000000, 0xcf000000};
  for (int round = 0; round < 3000; round++) {
    Texture texture = random_texture();
    Column operands[TEXTURE_MAX_OPERANDS], expected[4] = {0}, results[4] = {0};
    for (int i = 0; i < TEXTURE_MAX_OPERANDS; i++)
      for (int lane = 0; lane < WARP_SIZE; lane++) {
        if (below(2)) operands[i].f32[lane] = (float)below(4000) / 500 - 3;
        else operands[i].u32[lane] = below(2) ? edges[below(10)] : below(2) ? below(20) : (uint32_t)random() * 3;
      }
    texture_choose_routines(&texture, SIMD_BASELINE);
    bool usual = below(2);
    BuiltinCall call = {NULL, UINT32_MAX, usual ? texture.usual_form : texture_form_word(random_form()), operands,
                        expected};
    texture.general(&texture, &call);
    call.results = results;
    for (SimdLevel level = SIMD_BASELINE; level <= simd_level(); level++) {
      texture_choose_routines(&texture, level);
      memset(results, 0, sizeof results);
      (usual ? texture.usual : texture.general)(&texture, &call);
      assert_memory_equal(results, expected, sizeof results);
    }
    free(texture.texels);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(routines_agree)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
