// A file to which a program's processes append lines for the command that started them. Its reader counts a line that
// it cannot parse as a loss.
#pragma once
#include <stdbool.h>
#include <stddef.h>

// The line ends in a newline. On a failure it notes a loss, and leaves `errno` set.
bool journal_append(const char *path, bool may_create, const char *line, size_t size);

// It needs no memory, and no room on the disk.
void journal_note_loss(const char *path);
