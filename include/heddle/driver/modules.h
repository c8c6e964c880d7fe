// Modules and libraries of device code, in the driver API. Include <cuda.h>, not this.
#pragma once
