// CUB includes this and uses nothing of it. For the type of an entry point, write decltype(&cuName).
#pragma once
#include <cuda.h>
