// Runs an executable's plan in a stream.
#pragma once
#include "device/graph/executable.h"

// The caller holds the executable's lock.
Status run_submit(Executable *executable, Stream *stream);
