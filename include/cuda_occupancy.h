// Older Thrust includes this and uses nothing of it. The runtime has the occupancy calls.
#pragma once
#include <cuda_runtime.h>
