// The runtime's types are declared beside its calls.
#pragma once
#include "cuda_runtime_api.h"
