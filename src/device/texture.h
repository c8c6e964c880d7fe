#pragma once
#include "exec/texture.h"

extern TextureTable device_textures;
