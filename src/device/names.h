// Kernels' names as their authors wrote them.
#pragma once

typedef struct ReadableName {
  char text[1024];
} ReadableName;

// Demangles with the C++ library, and gives the name as it is if the system has none. Needs a large stack.
ReadableName readable_name(const char *mangled);
