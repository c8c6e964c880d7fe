// Which of libheddle.so's entry points a name means in each major version of the runtime.
#pragma once

// Returns NULL if Heddle lacks the call.
__attribute__((visibility("default"))) void *heddle_find_entry(const char *name, int major_version);
