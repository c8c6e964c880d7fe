// The parts of the TEXTURE builtin. Each serves lanes that name one texture, of the kind that their form asks for.
#pragma once
#include "base/simd.h"
#include "builtins/builtins.h"
#include "exec/texture.h"
#include "ir/texture_form.h"

// The last step in making a texture. Fetches give the same bits at every level.
void texture_choose_routines(Texture *texture, SimdLevel level);

TextureRoutine surface_access;
