// Programs include this from habit: CUDA source has all of it already.
#pragma once
#include "cuda_runtime.h"
