// The threads that run blocks and transfers: one for each multiprocessor of the model. They never end.
#pragma once
#include "device/status.h"

// Called once.
Status workers_start(void);
