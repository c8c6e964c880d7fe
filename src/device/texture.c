#include "device/texture.h"

TextureTable device_textures;
