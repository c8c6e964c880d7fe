// Decides whether Heddle can get into a program, before it starts.
#pragma once
#include <limits.h>

#include "base/error.h"

// As in the shell.
enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

// Finds `name` as execvp would. A name with a slash is not looked for, only copied. Allocates nothing.
bool program_find(const char *name, char path[PATH_MAX]);

// Fails if `path` is an executable that the dynamic loader will not load Heddle into, and that would need it.
// A `child` needs Heddle only if it holds CUDA code. The program that the user named must pass Heddle on, too.
// Allocates nothing for an ordinary executable or a script, so it may be called between fork and exec.
bool program_check(const char *path, bool child, Error *error);
