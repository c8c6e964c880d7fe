// Asynchronous copies. The C++ interface is libcu++'s <cuda/pipeline>.
#pragma once
#include <cuda_pipeline_primitives.h>
