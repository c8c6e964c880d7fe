// Other processes' buffers, mapped into this one as objects of the kind MEMORY_IMPORTED. Any thread may call.
#pragma once
#include "device/memory.h"

// A context that imports a buffer again, without a pool, gets the same address and must close it as often. A buffer
// that has been freed, or whose process has ended or is another user's, is STATUS_INVALID_HANDLE.
Status import_open(Context *context, const MemoryShare *share, struct StreamPool *pool, void **start);

// False if no import starts there.
bool import_close(void *start);
