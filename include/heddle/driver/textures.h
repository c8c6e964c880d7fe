// Arrays, textures and surfaces, in the driver API. Include <cuda.h>, not this.
#pragma once
