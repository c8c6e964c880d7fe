// Tells one build of a library from another, by the note that the linker leaves in it.
#pragma once
#include "device/digest.h"

// For the loaded file that holds the address. Both return false if there is no such note.
bool build_id_at(const void *address, Digest *id);

// Does not load the file.
bool build_id_of_file(const char *path, Digest *id);
