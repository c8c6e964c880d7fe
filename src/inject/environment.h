// The environment that loads Heddle into a process. Nothing here allocates.
#pragma once
#include <stddef.h>

// Returns the name of a library that should be in `folder` and is not, or NULL.
const char *environment_missing_library(const char *folder);

// How many bytes `environment_cover` needs for the same arguments.
size_t environment_room(char *const *environment, const char *folder, char *const *settings);

// Returns `environment` with whatever it lacks to load the libraries in `folder`. The user's own entries stay,
// and an environment that is already covered comes back the same. If it had lost Heddle altogether, it gets
// `settings` too ("NAME=value", ending with NULL). The result points into the arguments and into `room`.
char **environment_cover(char *const *environment, const char *folder, char *const *settings, void *room);
