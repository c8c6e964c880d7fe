// The file in which checked processes leave their findings for `heddle check`. Each line is a JSON object, appended by
// one write, so a process that dies loses nothing that it has said.
#pragma once
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

// What one process knows of one mistake. A later entry replaces what it repeats of an earlier one.
typedef struct LogEntry {
  uint64_t process;
  const char *identity;
  uint64_t count;
  json_t *finding; // May be NULL.
  bool shown, suppressed;
} LogEntry;

// Returns false if there is no such file.
bool log_append(const char *path, LogEntry entry);

// Says that some of the process's work is unchecked, or some of its findings lost. It needs no memory.
void log_mark_incomplete(const char *path);

typedef struct Merged {
  json_t *findings; // In the order in which they were first made, with their counts summed.
  json_t *unseen;   // Those of them that nobody wrote to this process's standard error.
  size_t suppressed;
  bool is_incomplete; // A process has said so, or not all of the log could be read.
} Merged;

// The caller releases the two arrays.
Merged log_merge(const char *path);
