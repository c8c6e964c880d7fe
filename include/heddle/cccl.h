// What a copy of CCCL (Thrust, CUB and libcu++) must know before it is included.
#pragma once

// Under clang it reads the toolkit's version from this, which <cuda.h> defines alike.
#define CUDA_VERSION 13000

// It uses these headers if it can find them. We have none, so it could find only an installed toolkit's.
#ifndef CCCL_DISABLE_NVFP6_SUPPORT
#define CCCL_DISABLE_NVFP6_SUPPORT
#endif
#ifndef CCCL_DISABLE_NVFP4_SUPPORT
#define CCCL_DISABLE_NVFP4_SUPPORT
#endif
#ifndef CCCL_DISABLE_NVTX
#define CCCL_DISABLE_NVTX
#endif

// CUB 1.17, which Debian ships, names this in code for launches from the device.
extern "C" __device__ cudaError_t __cudaDeviceSynchronizeDeprecationAvoidance();
