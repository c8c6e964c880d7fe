// Functions' and variables' names as their authors wrote them.
#pragma once

typedef struct ReadableName {
  char text[1024];
} ReadableName;

// A name that is not mangled stays as it is. Needs a large stack.
ReadableName readable_name(const char *mangled);
