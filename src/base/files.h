// Folders and files that users name.
#pragma once
#include <stdbool.h>

#include "base/arena.h"

// Makes the folder and those above it, if they are missing. Within an attempt.
void make_folders(Arena *arena, const char *path);

bool file_is_regular(const char *path);
int descriptor_above_streams(int descriptor); // Moves one that has taken the place of a closed standard stream.
