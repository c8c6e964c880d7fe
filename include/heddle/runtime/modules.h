// Modules and libraries of device code, in the runtime API. Include <cuda_runtime_api.h>, not this.
#pragma once
