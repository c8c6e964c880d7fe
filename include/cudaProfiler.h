// cuProfilerStart() and cuProfilerStop() are declared with the rest of the driver.
#pragma once
#include "cuda.h"
